//! Readers and writers. One reader serves every command that takes edges.

mod dialect;
mod edges;
mod fields;
mod header;
mod kind;
mod lookalikes;
mod npy;
mod output;
mod pairs;
mod rows;
mod sample;
mod separator;
mod source;
mod text;
mod values;

pub use edges::{EdgeList, Format, ReadOptions, ReadSummary, read_held_out, read_node_ids};
pub use fields::Separator;
pub use npy::write_npy;
pub use output::{OutputFile, OutputFolder, write_edges, write_field};
pub use pairs::PairList;
