//! Adapters, buffers and recorded dispatches. No other module names `wgpu`.

mod adapter;
mod backend;
mod buffer;
mod context;
mod features;
mod host;
mod kernel;
mod matrix;
#[cfg(target_os = "linux")]
mod placement;
mod profile;
mod program;
mod shader;
mod table;
mod tuning;

pub use adapter::{AdapterInfo, adapters, prepare_driver_environment};
pub use buffer::{Array, Element};
pub use context::{Gpu, GpuOptions, Kernels, Traffic};
pub use features::{FeatureLevel, OptionalFeatures};
pub use host::peak_host_bytes;
pub use kernel::Kernel;
pub use matrix::{Matrix, padded};
pub use profile::KernelTime;
pub use program::Program;
pub use table::Table;
pub use tuning::{Tile, Tuning};
