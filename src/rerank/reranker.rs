//! A trained second stage, and ranking by it.

use super::candidates::{Candidates, LEAST_CANDIDATES};
use super::lists::{BestCandidates, LongLists};
use super::{FeatureSet, node_features_on_host};
use crate::Result;
use crate::gpu::{Gpu, Matrix};
use crate::graph::Graph;
use crate::ranking::{DeviceEmbeddings, EmbeddingRanker, Embeddings, Ranker, Request, Scoring};

/// A trained second stage.
#[derive(Clone, Debug, PartialEq)]
pub struct Reranker {
    pub(crate) set: FeatureSet,
    /// Row-major: a row for each feature, the biases, and the weights of the output.
    pub(crate) weights: Vec<f32>,
    /// A row for each node, from the graph and the embeddings that it ranks by.
    pub(crate) node_features: Vec<f32>,
}

impl Reranker {
    pub(crate) const HIDDEN: usize = 32;

    fn weight_count(set: FeatureSet) -> usize {
        (set.pair_columns() + 2) * Self::HIDDEN
    }

    /// `None` unless the values are finite and as many as it takes.
    pub(crate) fn from_parts(
        set: FeatureSet,
        weights: Vec<f32>,
        node_features: Vec<f32>,
        nodes: usize,
    ) -> Option<Self> {
        let is_sound = weights.len() == Self::weight_count(set)
            && node_features.len() == nodes * set.node_columns()
            && weights.iter().chain(&node_features).all(|value| value.is_finite());
        is_sound.then_some(Self { set, weights, node_features })
    }

    /// The same network, for ranking in another graph.
    pub(crate) fn moved_to(&self, graph: &Graph, embeddings: &Embeddings) -> Self {
        let plain = node_features_on_host(graph, embeddings.vectors.target(), embeddings.dim);
        Self {
            set: self.set,
            weights: self.weights.clone(),
            node_features: self.set.complete(plain, graph),
        }
    }

    /// For a planner, to which only sizes matter.
    pub(crate) fn zeros(set: FeatureSet, nodes: usize) -> Self {
        Self {
            set,
            weights: vec![0.0; Self::weight_count(set)],
            node_features: vec![0.0; nodes * set.node_columns()],
        }
    }

    pub(super) fn upload(&self, gpu: &Gpu) -> Matrix {
        Matrix::upload(gpu, Self::HIDDEN, &self.weights)
    }

    fn ranker<'a>(
        &self,
        gpu: &Gpu,
        embeddings: &DeviceEmbeddings,
        request: Request<'a>,
    ) -> Result<Box<dyn Ranker + 'a>> {
        let Request { known, allowed, sources, k, seed, .. } = request;
        let most = request.batches.iter().map(|batch| batch.len()).max().unwrap_or(1);
        let candidates = Candidates::new(gpu, embeddings, self.set, &self.node_features, request)?;
        if k <= LEAST_CANDIDATES {
            return Ok(Box::new(BestCandidates::new(candidates, &self.upload(gpu), k)));
        }
        // Both rankers take these batches, so none may be larger than the second stage's.
        let batches = candidates.first_stage.request.batches.iter();
        let batches = batches.flat_map(|batch| batch.chunks(most)).collect();
        let all = candidates.pairs.width;
        Ok(Box::new(LongLists {
            second_stage: BestCandidates::new(candidates, &self.upload(gpu), all),
            embeddings: EmbeddingRanker::new(
                gpu,
                embeddings,
                Request { known, allowed, sources, batches, k, seed },
            )?,
        }))
    }
}

/// Embeddings on a device, with their second stage if they have one.
#[derive(Clone, Copy)]
pub struct TwoStages<'a> {
    pub embeddings: &'a DeviceEmbeddings,
    pub reranker: Option<&'a Reranker>,
}

impl Scoring for TwoStages<'_> {
    fn ranker<'a>(&self, gpu: &Gpu, request: Request<'a>) -> Result<Box<dyn Ranker + 'a>> {
        match self.reranker {
            Some(reranker) => reranker.ranker(gpu, self.embeddings, request),
            None => self.embeddings.ranker(gpu, request),
        }
    }
}
