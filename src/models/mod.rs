//! The models. Each has one file, with its settings, its presets and its forward pass.
//!
//! `definition` has the traits that such a file implements, and `lightgcn` is a short example.
//! `common` has the parts that several models share.

mod choices;
pub mod common;
mod definition;
mod recipe;

mod adamic_adar;
mod gamlp;
mod gat;
mod gbp;
mod gin;
mod graphsage;
mod lightgcn;
mod node2vec;
mod popularity;
mod ppr;
mod pprgo;
mod randne;
mod recent_popularity;
mod s2gc;
mod sgc;
mod sign;
mod simplex;
mod ultragcn;
pub mod xgcn;

pub use choices::{Limit, Preset, PropagationMatrix, Readout};
pub use definition::{Earlier, Model, ModelConfig, ModelSetting, Outputs, build};
pub use recipe::Recipe;

use definition::{Entry, model_list};

model_list! {
    #[default]
    Xgcn => Entry::trained::<xgcn::Config>(),
    Lightgcn => Entry::trained::<lightgcn::Config>(),
    Pprgo => Entry::trained::<pprgo::Config>(),
    Popularity => Entry::untrained::<popularity::Config>(),
    AdamicAdar => Entry::untrained::<adamic_adar::Config>(),
    Ppr => Entry::untrained::<ppr::Config>(),
    Randne => Entry::trained::<randne::Config>(),
    Node2vec => Entry::trained::<node2vec::Config>(),
    Ultragcn => Entry::trained::<ultragcn::Config>(),
    Simplex => Entry::trained::<simplex::Config>(),
    Graphsage => Entry::trained::<graphsage::Config>(),
    Gat => Entry::trained::<gat::Config>(),
    Gin => Entry::trained::<gin::Config>(),
    Sgc => Entry::trained::<sgc::Config>(),
    S2gc => Entry::trained::<s2gc::Config>(),
    Sign => Entry::trained::<sign::Config>(),
    Gbp => Entry::trained::<gbp::Config>(),
    Gamlp => Entry::trained::<gamlp::Config>(),
    RecentPopularity => Entry::untrained::<recent_popularity::Config>(),
}

/// The settings of every model.
pub const SHARED_SETTINGS: [&str; 3] = ["model", "preset", "seed"];

/// Those that the training pipeline reads, for any model that learns.
pub const TRAINING_SETTINGS: [&str; 12] = [
    "dim",
    "epochs",
    "patience",
    "final-epochs",
    "rerank",
    "rerank-links",
    "baseline-sources",
    "batch",
    "epoch-share",
    "min-steps",
    "learning-rate",
    "averaging",
];
