//! The second stage: a small network that reorders the best few hundred targets of a source, by
//! signals such as mutual friends.
//!
//! `candidates` gathers those targets, from the embeddings, from `active_targets`, by `similarity`
//! of content and from a `walk`.
//! `pairs` works out their `features`, and `reranker` scores them. `fit` trains the network on `examples`.

mod active_targets;
mod activity;
mod candidates;
mod examples;
mod features;
mod first_step;
mod fit;
mod forecast;
mod given_pairs;
mod lists;
mod node_features;
mod node_features_kernel;
mod observations;
mod pairs;
mod random_pairs;
mod reranker;
mod similarity;
mod succession;
mod walk;

pub use features::{Feature, FeatureSet, NODE_FEATURES, PAIR_FEATURES};
pub use fit::{FitInputs, Fitting};
pub use forecast::Forecast;
pub use given_pairs::PairScorer;
pub use node_features::{node_features, node_features_on_host, plan_node_features};
pub use node_features_kernel::record_node_features;
pub use pairs::{GROUP, Pairs};
pub use reranker::{Reranker, TwoStages};
pub use similarity::{ContentTables, Similarity};
pub use succession::Succession;
pub use walk::{Candidacy, WALK_CANDIDATES, walk};
