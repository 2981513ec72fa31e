//! What several test programs need. Each uses a part of it.
#![allow(dead_code)]

pub mod command;
pub mod dense;
pub mod log;
pub mod shop;
pub mod watch;

use std::path::PathBuf;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use xgcn_gpu::{Gpu, GpuOptions};

/// Opens the adapter that `XGCN_DEVICE` names, or the best one. Without one, the test fails.
pub fn open(options: GpuOptions) -> Gpu {
    Gpu::open(&GpuOptions { device: std::env::var("XGCN_DEVICE").ok(), ..options }).unwrap()
}

pub fn gpu() -> Gpu {
    open(GpuOptions::default())
}

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A path in the folder of real data.
pub fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("XGCN_DATA").expect("XGCN_DATA names the data folder"))
        .join(name)
}

/// Property tests repeat from run to run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
