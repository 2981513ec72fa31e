//! What every way of ranking offers.

use crate::gpu::{Gpu, Program};
use crate::graph::{Graph, NodeScores, NodeSet};
use crate::ops::{MAX_K, RankedLists};
use crate::{Error, Result};

const MAX_BATCH_SOURCES: usize = 4096;
/// Keeps a batch's lists at 32 MiB.
const MAX_BATCH_ENTRIES: usize = 1 << 22;

/// The lists that are wanted, in batches, so that memory does not grow with their number.
pub struct Request<'a> {
    /// A list holds neither its source nor the source's links here.
    pub known: &'a Graph,
    /// If given, no other node is offered.
    pub allowed: Option<&'a NodeSet>,
    pub batches: Vec<&'a [u32]>,
    pub k: usize,
    /// Orders equal scores.
    pub seed: u32,
}

impl<'a> Request<'a> {
    pub fn new(
        gpu: &Gpu,
        known: &'a Graph,
        sources: &'a [u32],
        k: usize,
        seed: u32,
    ) -> Result<Self> {
        let k = k.min(known.targets().len()).max(1);
        if k > MAX_K {
            return Err(Error::Usage(format!("a list holds at most {MAX_K} nodes; lower -k")));
        }
        let most = (gpu.workspace_bytes(8 * MAX_BATCH_ENTRIES) / (8 * k * gpu.ranks().count))
            .clamp(1, MAX_BATCH_SOURCES);
        let count = sources.len().div_ceil(most).max(1);
        let mut waiting: Vec<_> =
            sources.chunks(sources.len().div_ceil(count).max(1)).rev().collect();
        let mut request = Self { known, allowed: None, batches: Vec::new(), k, seed };
        // A batch is halved until its known links fit in a chunk.
        while let Some(batch) = waiting.pop() {
            if batch.len() == 1 || 4 * request.known_count(batch) <= gpu.chunk_bytes() / 2 {
                request.batches.push(batch);
            } else {
                let (front, back) = batch.split_at(batch.len() / 2);
                waiting.extend([back, front]);
            }
        }
        Ok(request)
    }

    /// Cuts longer batches into about equal parts.
    pub(super) fn in_batches_of(self, most: usize) -> Self {
        let parts =
            |batch: &'a [u32]| batch.chunks(batch.len().div_ceil(batch.len().div_ceil(most)));
        Self { batches: self.batches.into_iter().flat_map(parts).collect(), ..self }
    }

    pub(super) fn allows(&self, node: u32) -> bool {
        self.known.targets().contains(&(node as usize))
            && self.allowed.is_none_or(|allowed| allowed.contains(node))
    }

    pub(super) fn known_count(&self, batch: &[u32]) -> usize {
        batch.iter().map(|&source| self.known.outward().degree(source as usize)).sum()
    }
}

pub trait Ranker {
    fn request(&self) -> &Request<'_>;

    /// The targets and scores of each source of a batch, best first.
    fn lists(&self, batch: &[u32]) -> Result<Vec<NodeScores>>;

    /// The lists of a batch on the device. They are there once `program` has run this far.
    fn record(&self, program: &mut Program, batch: &[u32]) -> Result<RankedLists> {
        program.gpu().check()?;
        let lists = RankedLists::new(program.gpu(), batch.len(), self.request().k);
        lists.write(&self.lists(batch)?);
        Ok(lists)
    }
}
