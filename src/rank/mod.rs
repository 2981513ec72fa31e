//! Ranking the whole graph for a source, and measuring the lists.

mod embeddings;
mod evaluator;
mod metrics;
mod ranker;

pub use embeddings::{DeviceEmbeddings, Embeddings, Roles};
pub use evaluator::Evaluator;
pub use metrics::{DEFAULT_CUTS, Metrics};
pub use ranker::Ranker;
