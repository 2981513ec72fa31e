//! Timing the engine: the search for tile sizes, and the work that benchmarks time.

mod search;
pub mod workloads;

pub use search::{Finding, search};
