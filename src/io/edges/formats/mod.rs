//! The formats that edges come in.

mod dialect;
mod file;
mod folder;
mod foreign;
mod frame;
mod lines;
mod matrix;
mod matrix_market;
mod parquet;
mod records;
mod shortcut;
mod text;

pub use file::read_stream;
pub use folder::read_path;
pub use frame::read_frame;
