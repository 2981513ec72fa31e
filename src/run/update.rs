//! Taking new edges and nodes into a run, without training.

use super::{Record, Run, placement};
use crate::graph::{Csr, Graph, Ids, renumbered_rows};
use crate::io::{EdgeList, Origin, ReadOptions};
use crate::ranking::{Embeddings, Scorer};
use crate::{Error, Result};

impl Run {
    /// Reads edges for [`update`](Self::update), in the way in which the run's own file was read.
    /// There may be none.
    pub fn read_new_edges(
        &self,
        origin: impl Into<Origin>,
        options: &ReadOptions,
    ) -> Result<EdgeList> {
        EdgeList::read_additions(&origin.into(), options, &self.ids, self.graph.kind())
    }

    /// This run with the edges of `new` as well, which [`read_new_edges`](Self::read_new_edges) reads.
    ///
    /// New nodes get vectors from their neighbours'. An old node with new links moves a little, and
    /// any other keeps its vectors exactly. The metrics are dropped, since they no longer apply.
    pub fn update(&self, new: &EdgeList) -> Result<Self> {
        let kind = self.graph.kind();
        if new.graph.kind() != kind {
            return Err(Error::usage(format!(
                "the new edges are {}, and the graph is {kind}",
                new.graph.kind()
            )));
        }
        let (ids, [old_nodes, new_nodes]) = self.ids.union(&new.ids)?;
        let before = self.graph.renumbered(&old_nodes, ids.len(), ids.first_target());
        let added = new.graph.renumbered(&new_nodes, ids.len(), ids.first_target());
        let links: Vec<_> = added.links().collect();
        let seen: Vec<_> = added.seen().into_iter().flat_map(Csr::pairs).collect();
        let graph = before.with(&links).describing(&links, added.attributes()).with_seen(&seen);
        self.moved_to(ids, &old_nodes, &before, graph)
    }

    /// This run in `graph`, where node `i` has become `old_nodes[i]`. `before` is its own graph, so numbered.
    pub(crate) fn moved_to(
        &self,
        ids: Ids,
        old_nodes: &[u32],
        before: &Graph,
        graph: Graph,
    ) -> Result<Self> {
        let (scorer, reranker) = match &self.scorer {
            Scorer::Embeddings(Embeddings { dim, vectors }) => {
                let vectors = vectors
                    .map(|values| renumbered_rows(values, *dim, old_nodes, ids.len()).into());
                let mut embeddings = Embeddings { dim: *dim, vectors };
                let mut is_old = vec![false; ids.len()];
                for node in old_nodes.iter().map(|&node| node as usize) {
                    let [was, is] = [before, &graph]
                        .map(|graph| graph.content().map(|content| content.of(node)));
                    is_old[node] = was == is || graph.both_ways().degree(node) > 0;
                }
                placement::place(&mut embeddings, &is_old, before, &graph)?;
                let reranker = self.reranker.as_ref().map(|old| old.moved_to(&graph, &embeddings));
                (Scorer::Embeddings(embeddings), reranker)
            }
            heuristic => (heuristic.clone(), None),
        };
        let record = Record {
            checksums: None,
            interrupted: false,
            valid: None,
            test: None,
            baselines: None,
            by_degree: Vec::new(),
            ..self.record.clone()
        };
        Ok(Self { ids, graph, scorer, reranker, record })
    }
}
