//! Graphs on the host: ids, compressed rows, held-out links, splits and the generator.

mod attributes;
mod blocks;
mod chronology;
mod communities;
mod content;
mod csr;
mod generate;
mod held_out;
mod history;
mod ids;
mod layout;
mod links;
mod negatives;
mod node_set;
mod numbering;
mod pagerank;
mod per_thread;
mod raw_edges;
mod schema;
mod shared;
mod skipped;
mod sparse_rows;
mod split;
mod telling_times;

pub use attributes::{Attributes, EdgeRows, Times};
pub use chronology::{Chronology, FEW_SOURCES};
pub use communities::communities;
pub use content::{Content, Encoder};
pub use csr::Csr;
pub use generate::{SyntheticGraph, readable_name};
pub use held_out::{HeldOut, HeldOutNotes};
pub use history::Event;
pub use ids::{IdType, Ids, Side};
pub use layout::Layout;
pub use links::{Graph, Kind};
pub use node_set::NodeSet;
pub use numbering::{Numbered, SortedEdges};
pub use pagerank::{PageRank, Push};
pub use per_thread::PerThread;
pub use raw_edges::{Key, RawEdges};
pub use schema::{Component, Notation, Rule, Schema};
pub use shared::{Shared, SharedNeighbours};
pub use skipped::Skipped;
pub use sparse_rows::{SparseRows, best_first, strongest};
pub use split::{Split, default_hold_out, links_of_newcomers, split, split_any_edges};

/// Node numbers are `u32`, and the upper half stands for held-out targets outside the graph.
pub const MAX_NODES: usize = 1 << 31;

fn check_node_count(nodes: usize) -> crate::Result<()> {
    (nodes <= MAX_NODES)
        .ok_or_else(|| crate::Error::data(format!("a graph has at most {MAX_NODES} nodes")))
}

/// A source and a target, by node number.
pub type Pair = [u32; 2];

/// Nodes, each with a score.
pub type NodeScores = Vec<(u32, f32)>;

/// All of `items`, or at most `most` that are evenly spread.
pub fn thinned<T: Copy>(items: &[T], most: usize) -> impl ExactSizeIterator<Item = T> {
    let count = items.len().min(most);
    (0..count).map(move |at| items[if count < items.len() { at * items.len() / most } else { at }])
}

/// `nodes` rows of `dim` values, where row `i` of `values` has become row `numbers[i]`. The others are zero.
pub fn renumbered_rows(values: &[f32], dim: usize, numbers: &[u32], nodes: usize) -> Vec<f32> {
    let mut renumbered = vec![0.0; nodes * dim];
    for (&node, row) in numbers.iter().zip(values.chunks(dim)) {
        renumbered[node as usize * dim..][..dim].copy_from_slice(row);
    }
    renumbered
}
