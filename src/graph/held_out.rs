//! Links that a model is measured against.

use std::collections::HashMap;

use serde::Serialize;

use super::{Csr, Graph, Ids, MAX_NODES, Pair, RawEdges, Side};

/// A pair counts in the direction written, in an undirected graph too.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// Targets outside the graph are numbered from [`MAX_NODES`], so that they count as misses.
    links: Csr,
}

/// What stands between a held-out file and a fair measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct HeldOutNotes {
    /// Distinct pairs, without self-loops.
    pub pairs: usize,
    /// Left out of the metrics: the model has no list for them.
    pub unknown_sources: usize,
    /// Counted as misses.
    pub unknown_targets: usize,
    /// Links of the graph, which are never recommended. Counted as misses.
    pub already_known: usize,
}

impl HeldOut {
    pub fn from_pairs(nodes: usize, pairs: &[Pair]) -> Self {
        Self { links: Csr::from_pairs(nodes, pairs) }
    }

    pub fn from_ids(edges: &RawEdges, ids: &Ids, graph: &Graph) -> (Self, HeldOutNotes) {
        let mut keys: Vec<_> = edges.pairs().collect();
        keys.retain(|[source, target]| source != target || graph.kind() == super::Kind::Bipartite);
        keys.sort_unstable();
        keys.dedup();
        let mut notes = HeldOutNotes { pairs: keys.len(), ..Default::default() };
        let (mut pairs, mut strangers) = (Vec::new(), HashMap::new());
        for [source, target] in keys {
            let Some(source) = ids.find(Side::Source, &edges.name(source)) else {
                notes.unknown_sources += 1;
                continue;
            };
            let name = edges.name(target);
            let target = ids.find(Side::Target, &name).unwrap_or_else(|| {
                notes.unknown_targets += 1;
                let next = (MAX_NODES + strangers.len()) as u32;
                *strangers.entry(name).or_insert(next)
            });
            notes.already_known += usize::from(graph.outward().contains([source, target]));
            pairs.push([source, target]);
        }
        (Self::from_pairs(graph.nodes(), &pairs), notes)
    }

    pub fn len(&self) -> usize {
        self.links.entries()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The nodes with at least one held-out target.
    pub fn sources(&self) -> Vec<u32> {
        (0..)
            .zip(self.links.degrees())
            .filter(|&(_, degree)| degree > 0)
            .map(|(node, _)| node)
            .collect()
    }

    pub fn targets(&self, source: u32) -> &[u32] {
        self.links.row(source as usize)
    }

    /// The pairs between nodes of the graph.
    pub fn pairs(&self) -> Vec<Pair> {
        self.links.pairs().filter(|&[_, target]| (target as usize) < MAX_NODES).collect()
    }
}
