//! One training loop for every model.

mod programs;
mod trainer;

pub use programs::{Step, embed_all};
pub use trainer::{Epoch, SELECTION_CUT, Trained, Trainer};
