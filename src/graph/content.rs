//! What is known about nodes apart from their links.
//!
//! Users call these features. Here they are *content*, since the second stage has features of its own.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Graph, Schema, Side, SparseRows};

/// The steps of propagation behind each of [`Graph::smoothed_content`]. They are even, so that
/// in a bipartite graph content comes back to its own side.
const SMOOTHING_STEPS: [usize; 2] = [2, 6];

/// A short vector for each node: of length one, or zero where nothing is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    /// One, or one for each side of a bipartite graph. Their vectors lie side by side.
    encoders: Vec<Encoder>,
    vectors: Vec<f32>,
    /// Of the rows before they were compressed, which do not depend on the device.
    pub checksum: u32,
}

/// What turns the rows of one table of features into vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    /// Absent unless the graph is bipartite.
    pub side: Option<Side>,
    pub schema: Schema,
    pub dim: usize,
    /// A row for each of the schema's numbers, and one that is always added.
    #[serde(skip)]
    pub projection: Vec<f32>,
}

impl Encoder {
    pub fn projection_len(&self) -> Option<usize> {
        (self.schema.width() + 1).checked_mul(self.dim)
    }

    fn encode(&self, row: impl Iterator<Item = (u32, f32)>, vector: &mut [f32]) {
        vector.fill(0.0);
        let mut row = row.peekable();
        if row.peek().is_none() {
            return;
        }
        let constant = (self.projection.len() / self.dim - 1) as u32;
        for (column, value) in row.chain([(constant, 1.0)]) {
            add_scaled(vector, value, &self.projection[column as usize * self.dim..][..self.dim]);
        }
        normalise(vector);
    }
}

impl Content {
    /// Nothing is known of any node yet.
    pub fn new(encoders: Vec<Encoder>, nodes: usize, checksum: u32) -> Self {
        let mut content = Self { encoders, vectors: Vec::new(), checksum };
        content.vectors = vec![0.0; nodes * content.dim()];
        content
    }

    /// `None` unless the parts fit together and are finite. The encoders lack their projections, which
    /// follow one another in `projections`.
    pub fn from_parts(
        mut encoders: Vec<Encoder>,
        mut projections: &[f32],
        vectors: Vec<f32>,
        nodes: usize,
    ) -> Option<Self> {
        let are_finite = projections.iter().chain(&vectors).all(|value| value.is_finite());
        for encoder in &mut encoders {
            encoder.projection = projections.split_off(..encoder.projection_len()?)?.to_vec();
        }
        let is_sound = |encoder: &Encoder| encoder.dim > 0 && encoder.schema.is_sound();
        let are_sound = are_finite && !encoders.is_empty() && encoders.iter().all(is_sound);
        let content = Self { encoders, vectors, checksum: 0 };
        (are_sound && content.vectors.len() == nodes * content.dim()).then_some(content)
    }

    pub fn dim(&self) -> usize {
        self.encoders.iter().map(|encoder| encoder.dim).sum()
    }

    pub fn encoders(&self) -> &[Encoder] {
        &self.encoders
    }

    /// Row-major, with a row for each node.
    pub fn vectors(&self) -> &[f32] {
        &self.vectors
    }

    pub fn of(&self, node: usize) -> &[f32] {
        &self.vectors[node * self.dim()..][..self.dim()]
    }

    /// Gives each of `nodes` the vector of its row, by the encoder at this place. No node comes twice.
    pub fn describe(&mut self, encoder: usize, nodes: &[u32], rows: &SparseRows) {
        let dim = self.dim();
        let first: usize = self.encoders[..encoder].iter().map(|encoder| encoder.dim).sum();
        let encoder = &self.encoders[encoder];
        let mut row_of = vec![None; self.vectors.len() / dim];
        nodes.iter().zip(0u32..).for_each(|(&node, row)| row_of[node as usize] = Some(row));
        self.vectors.par_chunks_mut(dim).zip(row_of).for_each(|(vector, row)| {
            if let Some(row) = row {
                encoder.encode(rows.row(row as usize), &mut vector[first..][..encoder.dim]);
            }
        });
    }

    /// Among `nodes` nodes, where node `i` has become `numbers[i]`.
    pub(super) fn renumbered(&self, numbers: &[u32], nodes: usize) -> Self {
        let vectors = super::renumbered_rows(&self.vectors, self.dim(), numbers, nodes);
        Self { encoders: self.encoders.clone(), vectors, checksum: self.checksum }
    }
}

impl Graph {
    pub(crate) fn content(&self) -> Option<&Content> {
        self.content.as_deref()
    }

    #[doc(hidden)]
    pub fn with_content(mut self, content: Content) -> Self {
        self.content = Some(Arc::new(content));
        self.smoothed_content.take();
        self
    }

    /// Whether the node has features.
    pub fn is_described(&self, node: usize) -> bool {
        self.content().is_some_and(|content| content.of(node).iter().any(|&value| value != 0.0))
    }

    /// The content of each node's near and of its wide neighbourhood, in rows of length one or zero.
    /// It must not be asked for first inside a parallel loop.
    pub(crate) fn smoothed_content(&self) -> Option<&[Vec<f32>; 2]> {
        let content = self.content()?;
        Some(self.smoothed_content.get_or_init(|| {
            let [near_steps, wide_steps] = SMOOTHING_STEPS;
            let near = self.propagated(content.vectors(), near_steps);
            let wide = self.propagated(&near, wide_steps - near_steps);
            Arc::new([near, wide].map(|mut table| {
                table.par_chunks_mut(content.dim()).for_each(normalise);
                table
            }))
        }))
    }

    /// By the adjacency matrix with self-loops, normalised on both sides.
    fn propagated(&self, table: &[f32], steps: usize) -> Vec<f32> {
        let links = self.both_ways();
        let dim = table.len() / self.nodes();
        let scales: Vec<_> =
            links.degrees().map(|degree| (1.0 + degree as f32).powf(-0.5)).collect();
        let mut table = table.to_vec();
        let mut next = vec![0.0; table.len()];
        for _ in 0..steps {
            next.par_chunks_mut(dim).enumerate().for_each(|(node, sum)| {
                sum.fill(0.0);
                for other in links.row(node).iter().map(|&other| other as usize).chain([node]) {
                    add_scaled(sum, scales[node] * scales[other], &table[other * dim..][..dim]);
                }
            });
            std::mem::swap(&mut table, &mut next);
        }
        table
    }
}

fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}

fn normalise(vector: &mut [f32]) {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}
