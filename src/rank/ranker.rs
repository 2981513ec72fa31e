//! Top-K lists from embeddings, in batches of sources.

use super::DeviceEmbeddings;
use crate::gpu::{Gpu, Matrix, Program};
use crate::graph::Graph;
use crate::ops::{self, MAX_K, Query, RankedLists, TopK};
use crate::{Error, Result};

const MAX_BATCH_SOURCES: usize = 4096;
/// Keeps a batch's lists at 32 MiB.
const MAX_BATCH_ENTRIES: usize = 1 << 22;

/// Ranks one list of sources. Its memory does not grow with their number.
pub struct Ranker<'a> {
    known: &'a Graph,
    pub(super) batches: Vec<&'a [u32]>,
    pub(super) slots: usize,
    pub(super) query: Query,
    pub(super) lists: RankedLists,
    pub(super) program: Program,
}

impl<'a> Ranker<'a> {
    /// Lists hold neither the source nor its links in `known`. `seed` orders equal scores.
    pub fn new(
        gpu: &Gpu,
        embeddings: &DeviceEmbeddings,
        known: &'a Graph,
        sources: &'a [u32],
        k: usize,
        seed: u32,
    ) -> Result<Self> {
        let k = k.min(known.targets().len()).max(1);
        if k > MAX_K {
            return Err(Error::Usage(format!("a list holds at most {MAX_K} nodes; lower -k")));
        }
        let links_of = |batch: &[u32]| -> usize {
            batch.iter().map(|&source| known.outward().degree(source as usize)).sum()
        };
        let batches = batches(sources, MAX_BATCH_SOURCES.min(MAX_BATCH_ENTRIES / k), |batch| {
            4 * links_of(batch) <= gpu.chunk_bytes() / 2
        });
        let slots = batches.iter().map(|batch| batch.len()).max().unwrap_or(1);
        let links = batches.iter().map(|batch| links_of(batch)).max().unwrap_or(0);
        if 4 * (2 * slots + 1 + links) > gpu.binding_bytes() {
            return Err(Error::Data(format!(
                "a source with {links} links is too large for this device"
            )));
        }
        let (query, lists) =
            (Query::with_capacity(gpu, slots, links), RankedLists::new(gpu, slots, k));
        let vectors = Matrix::zeros(gpu, slots, embeddings.source().cols());
        let program = Program::of(gpu, |program| {
            ops::gather(program, embeddings.source(), &query.sources(), &vectors);
            let (targets, candidates) = (embeddings.target(), known.targets());
            TopK { query: &query, vectors: &vectors, targets, candidates, seed }
                .record(program, &lists);
        });
        Ok(Self { known, batches, slots, query, lists, program })
    }

    /// Each source's targets and scores, best first, a batch of sources at a time.
    pub fn lists(&self) -> impl Iterator<Item = Result<Vec<(u32, Vec<(u32, f32)>)>>> {
        self.batches.iter().map(|batch| {
            self.query.write(&self.known_links(batch));
            self.program.run()?;
            Ok(batch.iter().copied().zip(self.lists.read()?).collect())
        })
    }

    pub(super) fn known_links(&self, batch: &[u32]) -> Vec<(u32, &'a [u32])> {
        batch.iter().map(|&source| (source, self.known.outward().row(source as usize))).collect()
    }
}

/// Even batches of at most `longest` sources, halved until they fit or hold one source.
fn batches(sources: &[u32], longest: usize, fits: impl Fn(&[u32]) -> bool) -> Vec<&[u32]> {
    let even = sources.len().div_ceil(sources.len().div_ceil(longest).max(1)).max(1);
    let mut waiting: Vec<_> = sources.chunks(even).rev().collect();
    let mut batches = Vec::new();
    while let Some(batch) = waiting.pop() {
        if batch.len() == 1 || fits(batch) {
            batches.push(batch);
        } else {
            let (front, back) = batch.split_at(batch.len() / 2);
            waiting.extend([back, front]);
        }
    }
    batches
}
