//! Top-K lists by dot products, on the device.

use std::borrow::Cow;

use super::{DeviceEmbeddings, Ranker, Request};
use crate::gpu::{Array, Gpu, Matrix, Program};
use crate::graph::NodeScores;
use crate::ops::{self, Query, RankedLists, TopK};
use crate::{Error, Result};

/// Runs a program on one batch after another. A second stage goes on from its program and lists.
pub struct EmbeddingRanker<'a> {
    pub(crate) request: Request<'a>,
    pub(crate) query: Query,
    pub(crate) lists: RankedLists,
    pub(crate) program: Program,
}

impl<'a> EmbeddingRanker<'a> {
    pub fn new(gpu: &Gpu, embeddings: &DeviceEmbeddings, request: Request<'a>) -> Result<Self> {
        let slots = request.batches.iter().map(|batch| batch.len()).max().unwrap_or(1);
        let links =
            request.batches.iter().map(|batch| request.known_count(batch)).max().unwrap_or(0);
        if 4 * (2 * slots + 1 + links) > gpu.binding_bytes() {
            return Err(Error::data(format!(
                "a source with {links} links is too large for this device"
            )));
        }
        let mut query = Query::with_capacity(gpu, slots, links);
        let lists = RankedLists::new(gpu, slots, request.k);
        query.allowed = request.allowed.map(|allowed| Array::upload(gpu, allowed.bits()));
        let vectors = Matrix::zeros(gpu, slots, embeddings.source().cols());
        let program = Program::of(gpu, |program| {
            ops::gather(program, embeddings.source(), &query.sources(), &vectors);
            let targets = embeddings.target();
            let candidates = request.known.targets();
            let seed = request.seed;
            TopK { query: &query, vectors: &vectors, targets, candidates, seed }
                .record(program, &lists);
        });
        Ok(Self { request, query, lists, program })
    }

    pub(crate) fn load(&self, batch: &[u32]) {
        self.query.write(&self.known_links(batch));
    }

    /// Makes `program` rank a batch into `lists`. Each run of it ranks again, with no transfer.
    pub fn record(&self, program: &mut Program, batch: &[u32]) {
        let known = Query::upload(program.gpu(), self.lists.slots(), &self.known_links(batch));
        ops::copy_words(program, &known.words, &self.query.words);
        program.append(&self.program);
    }

    fn known_links(&self, batch: &[u32]) -> Vec<(u32, Cow<'a, [u32]>)> {
        batch.iter().map(|&source| (source, self.request.known.excluded(source))).collect()
    }
}

impl Ranker for EmbeddingRanker<'_> {
    fn request(&self) -> &Request<'_> {
        &self.request
    }

    fn lists(&self, batch: &[u32]) -> Result<Vec<NodeScores>> {
        self.load(batch);
        self.program.run()?;
        let mut lists = self.lists.read()?;
        lists.truncate(batch.len());
        Ok(lists)
    }
}
