//! Links that a model is measured against.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::{Attributes, Csr, EdgeRows, Graph, Ids, Key, MAX_NODES, Pair, RawEdges, Side, Skipped};

/// A pair counts in the direction written, in an undirected graph too.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// The nodes with at least one held-out target, in order. Each has a row of `links`.
    sources: Vec<u32>,
    /// Targets outside the graph are numbered from [`MAX_NODES`], so that they count as misses.
    links: Csr,
    /// Pairs of the graph's nodes whose value was too low for a link.
    seen: Vec<Pair>,
    /// The times of the links, if their file had any.
    attributes: Option<Arc<Attributes>>,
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
    /// Pairs that the graph has as links or has seen, which are never recommended. Counted as misses.
    pub already_known: usize,
    /// Rows that are no links.
    pub skipped: Skipped,
}

impl HeldOutNotes {
    /// A sentence for each thing that skews the metrics of the edges that `name` stands for.
    pub fn warnings(&self, name: &std::path::Path) -> impl Iterator<Item = String> {
        let counts = [
            (self.unknown_sources, "have a source that is not in the graph, and are left out"),
            (self.unknown_targets, "have a target that is not in the graph, and count as misses"),
            (
                self.already_known,
                "are known links, which are never recommended, and count as misses",
            ),
        ];
        let skewed = counts.into_iter().filter(|&(count, _)| count > 0);
        let skewed =
            skewed.map(move |(count, what)| format!("{count} of {} edges {what}", self.pairs));
        self.skipped.warnings().chain(skewed).map(move |text| format!("{}: {text}", name.display()))
    }
}

impl HeldOut {
    pub fn from_pairs(pairs: &[Pair]) -> Self {
        let mut sources: Vec<_> = pairs.iter().map(|&[source, _]| source).collect();
        sources.sort_unstable();
        sources.dedup();
        let row = |source: u32| sources.partition_point(|&earlier| earlier < source) as u32;
        let rows: Vec<_> = pairs.iter().map(|&[source, target]| [row(source), target]).collect();
        let links = Csr::from_pairs(sources.len(), &rows);
        Self { links, sources, seen: Vec::new(), attributes: None }
    }

    pub fn from_ids(edges: &RawEdges, ids: &Ids, graph: &Graph) -> (Self, HeldOutNotes) {
        let mut keys: Vec<_> = edges.pairs().collect();
        keys.retain(|[source, target]| source != target || graph.kind() == super::Kind::Bipartite);
        keys.sort_unstable();
        keys.dedup();
        let mut notes = HeldOutNotes { pairs: keys.len(), ..Default::default() };
        let mut pairs = Vec::new();
        let mut strangers = HashMap::new();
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
            let is_seen = graph.seen().is_some_and(|seen| seen.contains([source, target]));
            notes.already_known +=
                usize::from(is_seen || graph.outward().contains([source, target]));
            pairs.push([source, target]);
        }
        let nodes_of = |&[source, target]: &[Key; 2]| {
            let source = ids.find(Side::Source, &edges.name(source))?;
            let target = ids.find(Side::Target, &edges.name(target))?;
            (source != target).then_some([source, target])
        };
        let seen = edges.seen.iter().filter_map(|(keys, _)| nodes_of(keys)).collect();
        let attributes = (graph.has_times() && edges.times.iter().any(|time| time.is_finite()))
            .then(|| {
                let dated = edges.pairs().zip(&edges.times).filter(|(_, time)| time.is_finite());
                let (pairs, times) = dated
                    .filter_map(|(keys, &time)| Some((graph.as_written(nodes_of(&keys)?), time)))
                    .unzip();
                let rows = EdgeRows { pairs, weights: Vec::new(), times };
                Arc::new(Attributes::from_rows(graph.nodes(), &rows))
            });
        (Self { seen, attributes, ..Self::from_pairs(&pairs) }, notes)
    }

    /// `graph` with these links, and with the pairs that were seen beside them.
    pub fn added_to(&self, graph: &Graph) -> Graph {
        let pairs = self.pairs();
        let linked = graph.with(&pairs).describing(&pairs, self.attributes.as_deref());
        let mut seen = self.seen.clone();
        seen.retain(|&pair| !linked.outward().contains(pair));
        linked.with_seen(&seen)
    }

    pub fn len(&self) -> usize {
        self.links.entries()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn sources(&self) -> &[u32] {
        &self.sources
    }

    pub fn targets(&self, source: u32) -> &[u32] {
        self.sources.binary_search(&source).map_or(&[], |row| self.links.row(row))
    }

    /// The pairs between nodes of the graph.
    pub fn pairs(&self) -> Vec<Pair> {
        self.all_pairs().filter(|&[_, target]| (target as usize) < MAX_NODES).collect()
    }

    pub fn filtered(&self, keep: impl Fn(Pair) -> bool) -> Self {
        Self::from_pairs(&self.all_pairs().filter(|&pair| keep(pair)).collect::<Vec<_>>())
    }

    fn all_pairs(&self) -> impl Iterator<Item = Pair> {
        self.links.pairs().map(|[row, target]| [self.sources[row as usize], target])
    }
}
