//! A trained model with its graph: how one is made, used, saved and loaded.

mod comparison;
mod dataset;
mod export;
mod folder;
mod training;

pub use comparison::{ComparisonRow, Contender, Trial, compare};
pub use dataset::Dataset;
pub use folder::RunFolder;
pub use training::{memory_needed, train};

use serde::{Deserialize, Serialize};

use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut, Ids, Side};
use crate::models::Settings;
use crate::rank::{Embeddings, Evaluation, Metrics, Request, Scorer};
use crate::train::Epoch;
use crate::{Error, Result};

/// All that is needed to recommend.
#[non_exhaustive]
pub struct Run {
    pub ids: Ids,
    /// Every known link, including those that were held out for validation.
    pub graph: Graph,
    pub scorer: Scorer,
    pub record: Record,
}

/// How a run was trained and what it measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    pub device: String,
    pub seed: u32,
    pub settings: Settings,
    /// Counted from 1. Zero for a model that learns nothing.
    pub best_epoch: usize,
    pub valid: Option<Metrics>,
    pub test: Option<Metrics>,
    pub history: Vec<Epoch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recommendation<'a> {
    pub source: &'a str,
    /// From 1.
    pub rank: usize,
    pub target: &'a str,
    pub score: f32,
}

impl Run {
    /// The node number of an id that can be given recommendations.
    pub fn source(&self, id: &str) -> Option<u32> {
        self.ids.find(Side::Source, id)
    }

    /// Hands `each` the `k` best new targets of each source, in order. Memory does not grow with
    /// the number of sources.
    pub fn recommend<'a, E: From<Error>>(
        &'a self,
        gpu: &Gpu,
        sources: &[u32],
        k: usize,
        mut each: impl FnMut(Recommendation<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(node) =
            sources.iter().find(|&&node| !self.graph.sources().contains(&(node as usize)))
        {
            return Err(
                Error::Usage(format!("node number {node} is not a source in this graph")).into()
            );
        }
        let ranker = self
            .scorer
            .ranker(gpu, Request::new(gpu, &self.graph, sources, k, self.record.seed)?)?;
        for batch in &ranker.request().batches {
            for (&source, list) in batch.iter().zip(ranker.lists(batch)?) {
                for (rank, (target, score)) in (1..=k).zip(list) {
                    let (source, target) = (self.ids.name(source), self.ids.name(target));
                    each(Recommendation { source, rank, target, score })?;
                }
            }
        }
        Ok(())
    }

    /// Recall and NDCG of the lists that [`recommend`](Self::recommend) gives, at each length.
    pub fn evaluate(&self, gpu: &Gpu, held_out: &HeldOut, cuts: &[usize]) -> Result<Evaluation> {
        Evaluation::measure(
            gpu,
            &|request| self.scorer.ranker(gpu, request),
            &self.graph,
            held_out,
            cuts,
            self.record.seed,
        )
    }

    /// Fails for a model that learns nothing.
    pub fn embeddings(&self) -> Result<&Embeddings> {
        match &self.scorer {
            Scorer::Embeddings(embeddings) => Ok(embeddings),
            Scorer::Heuristic(_) => Err(Error::Data(
                "this run's model has no embeddings; xgcn, lightgcn and pprgo have".into(),
            )),
        }
    }
}
