//! Trainable weights with their optimiser state.

use crate::gpu::{Gpu, Matrix, Program, Table};
use crate::ops::{self, AdamState, Clock};

/// Clones share the memory.
#[derive(Clone)]
pub struct Parameter {
    pub value: Table,
    pub gradient: Table,
    first: Table,
    second: Table,
}

impl Parameter {
    /// Weights in one binding, from row-major values.
    pub fn dense(gpu: &Gpu, cols: usize, values: &[f32]) -> Self {
        let parameter = Self::from_fn(|| Matrix::zeros(gpu, values.len() / cols, cols).into());
        parameter.value.write(values);
        parameter
    }

    fn from_fn(zeros: impl Fn() -> Table) -> Self {
        Self { value: zeros(), gradient: zeros(), first: zeros(), second: zeros() }
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.value.chunks()[0].overlaps(&other.value.chunks()[0])
    }

    pub(super) fn update(&self, program: &mut Program, rate: f32, clock: &Clock) {
        for index in 0..self.value.chunks().len() {
            let [value, gradient, first, second] =
                [&self.value, &self.gradient, &self.first, &self.second]
                    .map(|table| &table.chunks()[index]);
            ops::adam(program, &AdamState { value, gradient, first, second }, rate, clock);
        }
    }
}
