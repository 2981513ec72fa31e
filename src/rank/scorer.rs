//! What a run ranks by, on the host and ready on a device.

use super::{
    DEFAULT_CUTS, DeviceEmbeddings, EmbeddingRanker, Embeddings, Evaluator, Heuristic, Metrics,
    Ranker, Request, Reranker,
};
use crate::Result;
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut};

/// What a run ranks by.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scorer {
    Embeddings(Embeddings),
    Heuristic(Heuristic),
}

#[derive(Clone, Copy)]
pub enum DeviceScorer<'s> {
    Embeddings(&'s DeviceEmbeddings, Option<&'s Reranker>),
    Heuristic(Heuristic),
}

impl DeviceScorer<'_> {
    pub fn ranker<'a>(self, gpu: &Gpu, request: Request<'a>) -> Result<Box<dyn Ranker + 'a>> {
        Ok(match self {
            Self::Embeddings(vectors, None) => {
                Box::new(EmbeddingRanker::new(gpu, vectors, request)?)
            }
            Self::Embeddings(vectors, Some(reranker)) => reranker.ranker(gpu, vectors, request)?,
            Self::Heuristic(heuristic) => heuristic.ranker(request),
        })
    }

    pub fn measure(
        self,
        gpu: &Gpu,
        known: &Graph,
        held_out: &HeldOut,
        seed: u32,
    ) -> Result<Metrics> {
        Ok(self.evaluator(gpu, known, held_out, seed)?.measure()?.remove(0))
    }

    pub fn evaluator(
        self,
        gpu: &Gpu,
        known: &Graph,
        held_out: &HeldOut,
        seed: u32,
    ) -> Result<Evaluator> {
        Evaluator::new(gpu, self, known, &[held_out], &DEFAULT_CUTS, seed)
    }
}
