//! The machine's own memory and disk, for what does not fit a device.

mod memory;
mod store;
mod values;

use std::path::PathBuf;

pub use memory::{free_host_bytes, host_bytes, peak_host_bytes};
pub use store::{Spill, Store};
pub use values::Values;

/// `XGCN_CACHE`, or else a folder in the user's cache folder.
pub fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("XGCN_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("xgcn-gpu")))
}
