//! Checking an adapter against values that the host works out, and timing its main kernels.

mod arithmetic;
mod timings;
mod training;

use serde::Serialize;

use crate::Result;
use crate::gpu::Gpu;
use crate::ops::Precision;

pub use timings::{Timing, timings};

/// What one check came to.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub passed: bool,
    /// What was measured, or the error that ended the check.
    pub detail: String,
}

/// What a check that ran to its end found.
struct Verdict {
    passed: bool,
    detail: String,
}

impl Verdict {
    /// A NaN does not pass.
    fn of_error(error: f64, tolerance: f64) -> Self {
        Self { passed: error <= tolerance, detail: format!("error {error:.1e}") }
    }
}

impl Check {
    fn new(name: &'static str, outcome: Result<Verdict>) -> Self {
        match outcome {
            Ok(Verdict { passed, detail }) => Self { name, passed, detail },
            Err(error) => Self { name, passed: false, detail: error.to_string() },
        }
    }
}

/// Runs every check, whether or not those before it passed.
pub fn checks(gpu: &Gpu) -> Vec<Check> {
    let mut checks = vec![Check::new("dense products", arithmetic::dense(gpu, Precision::F32))];
    // A software adapter only emulates f16, and takes long to compile it.
    if gpu.features().f16 && !gpu.info().is_software() {
        checks.push(Check::new("dense products in f16", arithmetic::dense(gpu, Precision::F16)));
    }
    checks.push(Check::new("sparse product", arithmetic::sparse(gpu)));
    checks.push(Check::new("loss and gradients", arithmetic::gradients(gpu)));
    match training::train(gpu) {
        Ok(run) => checks.extend([
            Check::new("training learns", Ok(training::learns(&run))),
            Check::new("training repeats", training::repeats(gpu, &run)),
            Check::new("top-K lists", training::lists(gpu, &run)),
            Check::new("second stage", training::second_stage(gpu, &run)),
        ]),
        Err(error) => checks.push(Check::new("training", Err(error))),
    }
    checks
}
