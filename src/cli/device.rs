//! The choice of an adapter, and the notices that go with it.

use anyhow::Result;
use clap::Args;

use super::print::notice;
use crate::{Gpu, GpuOptions};

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Device {
    /// An adapter's number in `xgcn-gpu devices`, or part of its name [default: the best]
    #[arg(long, env = "XGCN_DEVICE")]
    device: Option<String>,
}

impl Device {
    pub fn options(&self) -> GpuOptions {
        GpuOptions { device: self.device.clone(), pin_workers: true, ..Default::default() }
    }

    pub fn open(&self, profile: bool) -> Result<Gpu> {
        let gpu = Gpu::open(&GpuOptions { profile, ..self.options() })?;
        gpu.info().notes().iter().for_each(|note| notice!("{note}"));
        Ok(gpu)
    }
}
