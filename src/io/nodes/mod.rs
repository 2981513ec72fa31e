//! Files with a row for each node: features, labels and lists of ids.

mod features;
mod file;
mod ids;
mod labels;

pub use features::Features;
pub use ids::read_node_ids;
pub use labels::Labels;
