//! Ranking the whole graph for a source, and measuring the lists.

mod breakdown;
mod by_embeddings;
mod candidates;
mod embeddings;
mod evaluator;
mod heuristics;
mod long_lists;
mod metrics;
mod pair_metrics;
mod ranker;
mod reranker;
mod scorer;
mod traits;

pub use breakdown::{Evaluation, Group};
pub use by_embeddings::EmbeddingRanker;
pub use candidates::Candidates;
pub use embeddings::{DeviceEmbeddings, Embeddings, Roles};
pub use evaluator::Evaluator;
pub use heuristics::Heuristic;
pub use metrics::{DEFAULT_CUTS, Metrics};
pub use pair_metrics::PairMetrics;
pub use ranker::{Ranker, Request};
pub use reranker::Reranker;
pub use scorer::{DeviceScorer, Scorer};
pub use traits::{node_traits, traits_on_host};
