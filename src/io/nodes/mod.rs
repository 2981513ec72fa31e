//! Files with a row for each node: features, labels and lists of ids.

mod cells;
mod encoding;
mod features;
mod file;
mod ids;
mod labels;
mod matching;
mod table;
#[cfg(test)]
mod tests;
mod understanding;

pub use features::Features;
pub use ids::read_node_ids;
pub use labels::Labels;
