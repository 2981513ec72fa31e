//! Readers and writers. One reader, in `edges`, serves every command that takes edges.

mod edges;
mod frame;
mod header;
mod matrix;
mod nodes;
mod numpy;
mod origin;
mod output;
mod parquet;
mod source;
pub(crate) mod tensors;
mod text;
mod value;

pub use edges::{
    EdgeList, Format, PairList, ReadOptions, ReadSummary, describe_columns, parse_time,
    read_held_out,
};
pub use frame::{Column, Frame};
pub use nodes::{Features, Labels, read_node_ids};
pub use numpy::npy::write_npy;
pub use origin::Origin;
pub use output::{
    Cell, Contents, OutputFile, OutputFolder, SplitWriter, TableFile, TableFormat, TableWriter,
    aligned, discard_unfinished, run_files, write_edge, write_field,
};
pub use text::fields::Separator;
