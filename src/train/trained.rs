//! What is left on the device once the epochs have ended.

use std::cell::OnceCell;

use crate::gpu::{Gpu, Table};
use crate::graph::Graph;
use crate::models::Earlier;
use crate::ranking::{DeviceEmbeddings, Embeddings};
use crate::rerank::{self, FeatureSet, Reranker};
use crate::run;
use crate::{Error, Result};

pub struct Trained {
    /// Those of the best epoch.
    pub embeddings: DeviceEmbeddings,
    /// These two are kept only for final epochs to go on from.
    pub weights: Vec<Table>,
    pub frozen_table: Option<Table>,
    pub best_epoch: usize,
    /// The embeddings, from the first time that the host has needed them.
    pub on_host: OnceCell<Embeddings>,
}

impl Trained {
    /// In a checkpoint's order.
    pub fn tables(&self) -> Vec<&Table> {
        self.embeddings.iter().chain(&self.weights).chain(&self.frozen_table).collect()
    }

    /// What the model takes over in the final epochs, and the weights.
    pub fn into_parts(self) -> (Earlier, Vec<Table>) {
        (Earlier { best: self.embeddings, frozen_table: self.frozen_table }, self.weights)
    }

    fn download(&self) -> Result<Embeddings> {
        // The last step of an epoch can diverge after its loss was taken.
        self.embeddings.download()?.ok_or(Error::Diverged { epoch: self.best_epoch })
    }

    pub fn downloaded(&self) -> Result<&Embeddings> {
        if let Some(embeddings) = self.on_host.get() {
            return Ok(embeddings);
        }
        let embeddings = self.download()?;
        Ok(self.on_host.get_or_init(|| embeddings))
    }

    pub fn into_embeddings(mut self) -> Result<Embeddings> {
        self.take_from_host()
    }

    fn take_from_host(&mut self) -> Result<Embeddings> {
        self.on_host.take().map_or_else(|| self.download(), Ok)
    }

    /// Moves the vectors from a graph to one with more links, as an update would. Nodes that have
    /// features and no link get theirs anew.
    pub fn take_in_links(&mut self, gpu: &Gpu, before: &Graph, after: &Graph) -> Result<()> {
        if before.edges() == after.edges() && after.content().is_none() {
            return Ok(());
        }
        let mut embeddings = self.take_from_host()?;
        if gpu.ranks().is_first() {
            let counts = after.link_counts().into_iter().enumerate();
            let is_old: Vec<_> =
                counts.map(|(node, links)| links > 0 || !after.is_described(node)).collect();
            run::place(&mut embeddings, &is_old, before, after)?;
        }
        for (table, values) in self.embeddings.iter().zip(embeddings.vectors.iter()) {
            table.write_from_first_rank(values);
        }
        Ok(())
    }

    pub fn node_features(&self, gpu: &Gpu, graph: &Graph, set: FeatureSet) -> Result<Vec<f32>> {
        let features =
            rerank::node_features(gpu, graph, self.embeddings.target(), || self.downloaded())?;
        let features = set.complete(features, graph);
        let are_finite = features.iter().all(|value| value.is_finite());
        are_finite.then_some(features).ok_or(Error::Diverged { epoch: self.best_epoch })
    }

    /// The second stage with these weights, if there are any, for ranking in `graph`.
    pub fn reranker(
        &self,
        gpu: &Gpu,
        set: FeatureSet,
        weights: Option<&[f32]>,
        graph: &Graph,
    ) -> Result<Option<Reranker>> {
        let Some(weights) = weights else { return Ok(None) };
        Ok(Some(Reranker {
            set,
            weights: weights.to_vec(),
            node_features: self.node_features(gpu, graph, set)?,
        }))
    }
}
