//! Readers and writers. One reader serves every command that takes edges.

mod columns;
mod dialect;
mod edges;
mod fields;
mod folder;
mod formats;
mod header;
mod kind;
mod lookalikes;
mod matrix;
mod matrix_market;
mod npy;
mod npz;
mod output;
mod pairs;
mod parquet;
mod parquet_column;
mod parquet_table;
mod rows;
mod sample;
mod separator;
mod source;
mod table;
mod text;
mod values;

pub use edges::{EdgeList, Format, ReadOptions, ReadSummary, read_held_out, read_node_ids};
pub use fields::Separator;
pub use folder::OutputFolder;
pub use npy::write_npy;
pub use output::{OutputFile, write_edges, write_field};
pub use pairs::PairList;
pub use table::{Cell, TableFormat, TableWriter};
