//! Randomness for the kernels of a step.

use crate::gpu::{Array, Kernel};

/// What a kernel's random choices follow from. `shaders/common/draw.wgsl` reads it.
#[derive(Clone)]
pub struct Draw {
    pub seed: u32,
    pub step: Array<u32>,
}

impl Draw {
    pub(super) fn bind(&self, kernel: Kernel) -> Kernel {
        kernel.number("seed", self.seed as usize).input("step", &self.step)
    }
}

/// The same elements fall for as long as the step stays.
#[derive(Clone)]
pub struct Dropout {
    pub rate: f32,
    pub draw: Draw,
}

impl Dropout {
    pub(super) fn bind(&self, kernel: Kernel) -> Kernel {
        self.draw.bind(kernel).real("dropout", self.rate)
    }
}
