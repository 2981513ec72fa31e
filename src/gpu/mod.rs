//! Adapters, buffers and recorded dispatches. No other module names `wgpu`.

mod adapter;
mod array;
mod backend;
mod buffer;
mod context;
mod counters;
mod dispatch;
mod features;
mod kernel;
mod matrix;
mod memory;
mod pager;
#[cfg(target_os = "linux")]
mod placement;
mod profile;
mod program;
mod scope;
mod shader;
mod table;
mod tuning;

pub use adapter::{AdapterInfo, adapters, prepare_driver_environment};
pub use array::{Array, Element};
pub use context::{Gpu, GpuOptions, Kernels};
pub use counters::Traffic;
pub use features::{FeatureLevel, OptionalFeatures};
pub use kernel::Kernel;
pub use matrix::{Matrix, padded};
pub use profile::KernelTime;
pub use program::Program;
pub use table::{Cut, Table};
pub use tuning::{Tile, Tuning};
