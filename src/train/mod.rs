//! From a [`Dataset`] to a [`Run`](crate::Run).
//!
//! `pipeline` lists the stages; start there. `epochs` is the loop that every model trains in, and
//! `link_learner` fits a model into it.

mod baselines;
mod checkpoint;
mod checkpointer;
pub(crate) mod compression;
mod dataset;
mod epochs;
mod hidden;
mod link_learner;
mod pipeline;
mod planning;
mod programs;
mod resume;
mod second_stage;
mod trained;

pub use dataset::Dataset;
pub use epochs::{Learner, Schedule, Trainer, Validation};
pub use link_learner::{LinkLearner, SELECTION_CUT};
pub use pipeline::train;
pub(crate) use pipeline::{pretrained_table, train_and_test, train_in_memory};
pub use planning::memory_needed;
pub use programs::{Embed, Step};
