//! Trainable weights.

use rand::{Rng, RngExt};

use crate::gpu::{Gpu, Matrix, Table};
use crate::ops::AdamState;

/// Clones share the memory.
#[derive(Clone)]
pub struct Parameter(pub(super) AdamState);

impl Parameter {
    /// Weights in one binding, from row-major values.
    pub fn dense(gpu: &Gpu, cols: usize, values: &[f32]) -> Self {
        let state = AdamState::new(|| Matrix::zeros(gpu, values.len() / cols, cols).into());
        state.value.write(values);
        Self(state)
    }

    /// Dense weights that start uniform within 1 / sqrt(rows), as in PyTorch.
    pub fn uniform(gpu: &Gpu, rows: usize, cols: usize, rng: &mut impl Rng) -> Self {
        let bound = (rows as f32).powf(-0.5);
        Self::dense(
            gpu,
            cols,
            &(0..rows * cols).map(|_| rng.random_range(-bound..bound)).collect::<Vec<_>>(),
        )
    }

    /// A row for each node, at first zero. Every rank holds all of it.
    pub fn table(gpu: &Gpu, nodes: usize, dim: usize) -> Self {
        Self(AdamState::new(|| Table::zeros(&gpu.alone(), nodes, dim)))
    }

    pub fn value(&self) -> &Table {
        &self.0.value
    }

    /// The weights and Adam's two moments.
    pub fn with_moments(&self) -> [&Table; 3] {
        [&self.0.value, &self.0.first, &self.0.second]
    }

    pub fn gradient(&self) -> &Table {
        &self.0.gradient
    }
}
