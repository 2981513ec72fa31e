//! A tape: a model states its forward pass once, and the backward pass and the optimiser's step
//! are derived from it. Recording runs nothing; it yields programs to replay.

mod arithmetic;
mod blocks;
mod gate;
mod inputs;
mod loss;
mod mlp;
mod parameter;
mod sparse;
mod tables;
mod tape;

pub use loss::Loss;
pub use mlp::{Mlp, MlpShape};
pub use parameter::Parameter;
pub use tables::{Propagation, TableVar};
pub use tape::{Tape, Var};
