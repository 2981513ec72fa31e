//! Labelled nodes with their PageRank neighbours, in batches that stay the same in every epoch.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::ClassifySettings;
use crate::graph::{Csr, SparseRows};

pub struct Batch {
    pub classes: Vec<u32>,
    /// The PageRank neighbours of all of its nodes, each once and in order.
    pub neighbours: Vec<u32>,
    /// A row for each labelled node, and a column for each of `neighbours`.
    pub pagerank: SparseRows,
}

/// `labelled` holds nodes with their classes. `links` has to be symmetric.
pub fn batches(links: &Csr, labelled: &[(u32, u32)], settings: &ClassifySettings) -> Vec<Batch> {
    let mut labelled = labelled.to_vec();
    labelled.shuffle(&mut ChaCha8Rng::seed_from_u64(settings.seed.into()));
    let length = labelled.len().div_ceil(labelled.len().div_ceil(settings.batch).max(1)).max(1);
    let root_degree = |node: u32| (links.degree(node as usize).max(1) as f32).sqrt();
    let batch = |labelled: &[(u32, u32)]| {
        let (nodes, classes): (Vec<_>, Vec<_>) = labelled.iter().copied().unzip();
        let top = settings.pagerank().top(links, &nodes, settings.neighbours);
        let mut neighbours = top.pattern.columns().to_vec();
        neighbours.sort_unstable();
        neighbours.dedup();
        let column = |other: u32| neighbours.partition_point(|&earlier| earlier < other) as u32;
        // Scaled so, a random walk's PageRank is that of the symmetrically normalised graph.
        let rows = nodes.iter().enumerate().map(|(row, &node)| {
            top.row(row).map(move |(other, score)| {
                (column(other), score * root_degree(node) / root_degree(other))
            })
        });
        let pagerank = SparseRows::from_rows(neighbours.len(), rows);
        Batch { classes, neighbours, pagerank }
    };
    labelled.chunks(length).map(batch).collect()
}
