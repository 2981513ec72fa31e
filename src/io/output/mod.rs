//! Writing files and folders so that they appear whole or not at all.

mod aligned;
mod fields;
mod file;
mod folder;
mod parquet;
pub mod run_files;
mod split;
mod staging;
mod table;

pub use aligned::aligned;
pub use fields::{Cell, write_edge, write_field};
pub use file::OutputFile;
pub use folder::{Contents, OutputFolder};
pub use split::SplitWriter;
pub use staging::discard_unfinished;
pub use table::{TableFile, TableFormat, TableWriter};
