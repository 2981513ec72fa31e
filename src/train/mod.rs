//! One training loop for every model.

mod examples;
mod programs;
mod second_stage;
mod trainer;

pub use programs::{Embed, Step};
pub use second_stage::fit_reranker;
pub use trainer::{Epoch, Position, SELECTION_CUT, Trained, Trainer};
