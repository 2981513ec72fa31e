//! One training loop for every model.

mod programs;
mod trainer;

pub use programs::Step;
pub use trainer::{Epoch, Trained, Trainer};
