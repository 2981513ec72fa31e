//! Matrices with one row per node, which may be larger than a binding.

use std::ops::Range;

use super::{Gpu, Matrix, padded};
use crate::Result;

/// A matrix cut into chunks of whole rows. Clones share the memory.
///
/// No kernel sees two chunks of a table at once.
#[derive(Clone)]
pub struct Table {
    chunks: Vec<Matrix>,
    chunk_rows: usize,
}

impl Table {
    pub fn zeros(gpu: &Gpu, rows: usize, cols: usize) -> Self {
        assert!(rows > 0 && cols > 0);
        let chunk_rows = Self::rows_per_chunk(gpu, cols);
        let chunks = (0..rows)
            .step_by(chunk_rows)
            .map(|first| Matrix::zeros(gpu, chunk_rows.min(rows - first), cols))
            .collect();
        Self { chunks, chunk_rows }
    }

    pub fn upload(gpu: &Gpu, cols: usize, values: &[f32]) -> Self {
        let table = Self::zeros(gpu, values.len() / cols, cols);
        table.write(values);
        table
    }

    /// A table of the same shape, cut at the same rows.
    pub fn zeros_like(&self, gpu: &Gpu) -> Self {
        let chunks = self.chunks.iter().map(|chunk| Matrix::zeros(gpu, chunk.rows(), chunk.cols()));
        Self { chunks: chunks.collect(), chunk_rows: self.chunk_rows }
    }

    /// Tables of one width are all cut at the same rows.
    pub fn rows_per_chunk(gpu: &Gpu, cols: usize) -> usize {
        (gpu.chunk_bytes() / (4 * padded(cols))).max(1)
    }

    pub fn rows(&self) -> usize {
        self.chunks.iter().map(Matrix::rows).sum()
    }

    pub fn cols(&self) -> usize {
        self.chunks[0].cols()
    }

    /// Whether the two share their memory.
    pub fn is(&self, other: &Self) -> bool {
        self.chunks[0].overlaps(&other.chunks[0])
    }

    pub fn chunks(&self) -> &[Matrix] {
        &self.chunks
    }

    /// The parts of the chunks that lie in `rows`, each with the table row that it starts at.
    pub fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Matrix)> {
        (0..).step_by(self.chunk_rows).zip(&self.chunks).filter_map(move |(first, chunk)| {
            let (start, end) = (rows.start.max(first), rows.end.min(first + chunk.rows()));
            (start < end).then(|| (start, chunk.slice_rows(start - first..end - first)))
        })
    }

    pub fn write(&self, values: &[f32]) {
        assert_eq!(values.len(), self.rows() * self.cols());
        for (chunk, values) in self.chunks.iter().zip(values.chunks(self.chunk_rows * self.cols()))
        {
            chunk.write(values);
        }
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(self.rows() * self.cols());
        for chunk in &self.chunks {
            values.extend(chunk.read()?);
        }
        Ok(values)
    }
}

/// A table of one chunk, for ops that serve batches and whole graphs alike.
impl From<Matrix> for Table {
    fn from(matrix: Matrix) -> Self {
        Self { chunk_rows: matrix.rows().max(1), chunks: vec![matrix] }
    }
}
