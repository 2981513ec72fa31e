//! What every way of ranking offers.

use crate::gpu::Gpu;
use crate::graph::{Graph, NodeScores, NodeSet};
use crate::message::{Argument, message};
use crate::ops::MAX_K;
use crate::{Error, Result};

const MAX_BATCH_SOURCES: usize = 4096;
/// Keeps a batch's lists at 32 MiB.
const MAX_BATCH_ENTRIES: usize = 1 << 22;

/// The lists that are wanted, in batches, so that memory does not grow with their number.
pub struct Request<'a> {
    /// A list holds neither its source nor what this graph excludes for it.
    pub known: &'a Graph,
    /// If given, no other node is offered.
    pub allowed: Option<&'a NodeSet>,
    pub sources: &'a [u32],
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
            return Err(Error::Usage(message![
                format!("a list holds at most {MAX_K} nodes; lower "),
                Argument::named("k")
            ]));
        }
        let request = Self { known, allowed: None, sources, batches: Vec::new(), k, seed };
        Ok(request.in_batches_of(gpu, MAX_BATCH_SOURCES))
    }

    /// Cuts the sources anew, into equal batches of at most `most`. The device ranks as many slots
    /// as the longest has, so a shorter batch wastes work.
    pub(crate) fn in_batches_of(self, gpu: &Gpu, most: usize) -> Self {
        let list_bytes = 8 * self.k * gpu.ranks().count;
        let fitting = gpu.workspace_bytes(8 * MAX_BATCH_ENTRIES) / list_bytes;
        let count = self.sources.len().div_ceil(most.min(fitting).clamp(1, MAX_BATCH_SOURCES));
        let length = self.sources.len().div_ceil(count.max(1)).max(1);
        let mut waiting: Vec<_> = self.sources.chunks(length).rev().collect();
        let mut batches = Vec::new();
        // A batch is halved until its known links fit in a chunk.
        while let Some(batch) = waiting.pop() {
            if batch.len() == 1 || 4 * self.known_count(batch) <= gpu.chunk_bytes() / 2 {
                batches.push(batch);
            } else {
                let (front, back) = batch.split_at(batch.len() / 2);
                waiting.extend([back, front]);
            }
        }
        Self { batches, ..self }
    }

    pub(crate) fn allows(&self, node: u32) -> bool {
        self.known.targets().contains(&(node as usize))
            && self.allowed.is_none_or(|allowed| allowed.contains(node))
    }

    pub(crate) fn known_count(&self, batch: &[u32]) -> usize {
        batch.iter().map(|&source| self.known.most_excluded(source)).sum()
    }
}

pub trait Ranker: Sync {
    fn request(&self) -> &Request<'_>;

    /// The targets and scores of each source of a batch, best first.
    fn lists(&self, batch: &[u32]) -> Result<Vec<NodeScores>>;
}

impl dyn Ranker + '_ {
    /// Hands `receive` each batch with its lists. The next batch is ranked meanwhile.
    pub fn each_batch<E: From<Error>>(
        &self,
        mut receive: impl FnMut(&[u32], Vec<NodeScores>) -> Result<(), E>,
    ) -> Result<(), E> {
        let batches = &self.request().batches;
        let mut ranked = batches.first().map(|batch| self.lists(batch));
        for (index, batch) in batches.iter().enumerate() {
            let lists = ranked.take().expect("each batch is ranked ahead")?;
            rayon::in_place_scope(|scope| {
                if let Some(next) = batches.get(index + 1) {
                    scope.spawn(|_| ranked = Some(self.lists(next)));
                }
                receive(batch, lists)
            })?;
        }
        Ok(())
    }
}
