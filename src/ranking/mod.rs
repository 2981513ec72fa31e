//! Ranking the whole graph for a source, and measuring the lists.

mod breakdown;
mod by_embeddings;
mod by_source;
mod embeddings;
mod evaluator;
mod heuristics;
mod metrics;
mod pair_metrics;
mod ranker;
mod scorer;
mod uncertainty;
mod variety;

pub use breakdown::{Evaluation, Group};
pub use by_embeddings::EmbeddingRanker;
pub use by_source::BySource;
pub use embeddings::{DeviceEmbeddings, Embeddings, Roles};
pub use evaluator::Evaluator;
pub use heuristics::Heuristic;
pub use metrics::{DEFAULT_CUTS, Metrics};
pub use pair_metrics::PairMetrics;
pub use ranker::{Ranker, Request};
pub use scorer::{Scorer, Scoring};
pub use variety::VARIETY_LEGEND;
