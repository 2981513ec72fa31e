//! A graph: its links, and what kind they are.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::history::Moment;
use super::{Attributes, Content, Csr, EdgeRows, Pair};

/// What a link means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Directed,
    Undirected,
    /// Sources and targets are separate sets of nodes, such as users and items.
    Bipartite,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Nodes, numbered from 0, and the links between them.
#[derive(Clone, Debug)]
pub struct Graph {
    kind: Kind,
    outward: Arc<Csr>,
    /// A bipartite graph numbers its sources first. Zero on other graphs.
    first_target: usize,
    attributes: Option<Arc<Attributes>>,
    /// Pairs whose value was too low for a link. They are neither learnt from nor offered.
    seen: Option<Arc<Csr>>,
    /// Their times, in a graph that has just been read.
    seen_times: Option<Arc<Attributes>>,
    pub(super) content: Option<Arc<Content>>,
    pub(super) smoothed_content: OnceLock<Arc<[Vec<f32>; 2]>>,
    inward: OnceLock<Csr>,
    both_ways: OnceLock<Csr>,
    pub(super) present: OnceLock<Option<Moment>>,
}

impl Graph {
    pub fn directed(links: Csr) -> Self {
        Self::of_kind(Kind::Directed, links, 0)
    }

    /// Each link may be given in one direction or in both.
    pub fn undirected(links: Csr) -> Self {
        Self::directed(links).into_undirected()
    }

    /// The links of an undirected graph have to be there in both directions.
    pub(crate) fn of_kind(kind: Kind, outward: impl Into<Arc<Csr>>, first_target: usize) -> Self {
        Self {
            kind,
            outward: outward.into(),
            first_target,
            attributes: None,
            seen: None,
            seen_times: None,
            content: None,
            smoothed_content: OnceLock::new(),
            inward: OnceLock::new(),
            both_ways: OnceLock::new(),
            present: OnceLock::new(),
        }
    }

    /// Keeps only the links.
    pub fn into_undirected(mut self) -> Self {
        self.inward.take();
        let links = self
            .both_ways
            .take()
            .unwrap_or_else(|| Arc::unwrap_or_clone(self.outward).symmetrised());
        Self::of_kind(Kind::Undirected, links, 0)
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// True of bipartite graphs too.
    pub fn is_directed(&self) -> bool {
        self.kind != Kind::Undirected
    }

    pub fn nodes(&self) -> usize {
        self.outward.rows()
    }

    /// An undirected pair counts once.
    pub fn edges(&self) -> usize {
        self.outward.entries() / if self.is_directed() { 1 } else { 2 }
    }

    /// The nodes that can be given recommendations.
    pub fn sources(&self) -> Range<usize> {
        0..if self.kind == Kind::Bipartite { self.first_target } else { self.nodes() }
    }

    /// The nodes that can be recommended.
    pub fn targets(&self) -> Range<usize> {
        self.first_target..self.nodes()
    }

    /// Each node's targets.
    pub fn outward(&self) -> &Csr {
        &self.outward
    }

    /// Each link once. An undirected one starts at its lower node.
    pub fn links(&self) -> impl Iterator<Item = Pair> {
        self.outward.pairs().filter(|[source, target]| self.is_directed() || source < target)
    }

    /// For each node, the links that start or end there.
    pub(crate) fn link_counts(&self) -> Vec<usize> {
        let mut counts: Vec<_> = self.outward.degrees().collect();
        if self.is_directed() {
            self.outward.columns().iter().for_each(|&target| counts[target as usize] += 1);
        }
        counts
    }

    /// For each node, its links, and one more if it has features. Nothing is known of a node with none.
    pub(super) fn evidence_counts(&self) -> Vec<usize> {
        let counts = self.link_counts().into_iter().enumerate();
        counts.map(|(node, links)| links + usize::from(self.is_described(node))).collect()
    }

    /// Those of `pairs` whose two nodes have features, or a link here or among `more`.
    pub(crate) fn between_known_nodes(&self, more: &[Pair], pairs: &[Pair]) -> Vec<Pair> {
        let mut counts = self.evidence_counts();
        more.as_flattened().iter().for_each(|&node| counts[node as usize] += 1);
        let are_known = |pair: &Pair| pair.iter().all(|&node| counts[node as usize] > 0);
        pairs.iter().copied().filter(are_known).collect()
    }

    pub(crate) fn shared_outward(&self) -> Arc<Csr> {
        self.outward.clone()
    }

    pub(crate) fn attributes(&self) -> Option<&Attributes> {
        self.attributes.as_deref()
    }

    /// The pairs whose value was too low for a link, if there are any.
    pub fn seen(&self) -> Option<&Csr> {
        self.seen.as_deref()
    }

    /// Adds to the pairs that were [`seen`](Self::seen).
    pub(crate) fn with_seen(self, pairs: &[Pair]) -> Self {
        if pairs.is_empty() {
            return self;
        }
        let added = self.as_stored(pairs);
        let seen = match self.seen() {
            Some(earlier) => earlier.union(&added),
            None => added,
        };
        self.with_stored_seen(seen)
    }

    /// In an undirected graph, `seen` has to hold each pair in both directions.
    pub(crate) fn with_stored_seen(self, seen: Csr) -> Self {
        Self { seen: Some(Arc::new(seen)), ..self }
    }

    pub(crate) fn with_seen_times(self, mut rows: EdgeRows) -> Self {
        if rows.times.is_empty() {
            return self;
        }
        rows.pairs.iter_mut().for_each(|pair| *pair = self.as_written(*pair));
        Self { seen_times: Some(Arc::new(Attributes::from_rows(self.nodes(), &rows))), ..self }
    }

    /// The pairs that had been [`seen`](Self::seen) by `time`, and any that have no time.
    pub(crate) fn seen_by(&self, time: f64) -> impl Iterator<Item = Pair> {
        let first_time = |pair| self.seen_times.as_ref()?.times_of(self.as_written(pair)).first();
        let pairs = self.seen().into_iter().flat_map(Csr::pairs);
        pairs.filter(move |&pair| first_time(pair).is_none_or(|&first| first <= time))
    }

    /// The number of targets in [`excluded`](Self::excluded), or a little more.
    pub fn most_excluded(&self, source: u32) -> usize {
        let seen = self.seen().map_or(0, |seen| seen.degree(source as usize));
        self.outward.degree(source as usize) + seen
    }

    /// The targets that a source is never offered, in order: its links, and those that it has seen.
    pub fn excluded(&self, source: u32) -> Cow<'_, [u32]> {
        let links = self.outward.row(source as usize);
        let seen = self.seen().map_or_default(|seen| seen.row(source as usize));
        if seen.is_empty() {
            return links.into();
        }
        let mut both = [links, seen].concat();
        both.sort();
        both.dedup();
        both.into()
    }

    /// The nodes that link to each node.
    pub fn inward(&self) -> &Csr {
        if self.is_directed() {
            self.inward.get_or_init(|| self.outward.transposed())
        } else {
            &self.outward
        }
    }

    /// Each node's neighbours, with directions dropped.
    pub fn both_ways(&self) -> &Csr {
        if self.is_directed() {
            self.both_ways.get_or_init(|| self.outward.union(self.inward()))
        } else {
            &self.outward
        }
    }

    pub fn with(&self, links: &[Pair]) -> Self {
        if links.is_empty() {
            return self.relinked(self.outward.clone());
        }
        self.changed(links, Csr::union)
    }

    pub fn without(&self, links: &[Pair]) -> Self {
        self.changed(links, Csr::difference)
    }

    /// If the inward links are at hand, changing them too is far cheaper than transposing again.
    fn changed(&self, links: &[Pair], change: fn(&Csr, &Csr) -> Csr) -> Self {
        let links = self.as_stored(links);
        let inward = self.inward.get().map(|inward| change(inward, &links.transposed()));
        Self {
            inward: inward.map_or_default(OnceLock::from),
            ..self.relinked(change(&self.outward, &links))
        }
    }

    /// The same links among `nodes` nodes, where node `i` has become `numbers[i]`. The numbers rise.
    pub(crate) fn renumbered(&self, numbers: &[u32], nodes: usize, first_target: usize) -> Self {
        let attributes =
            self.attributes.as_ref().map(|attributes| attributes.renumbered(numbers, nodes));
        let seen = self.seen().map(|seen| Arc::new(seen.renumbered(numbers, nodes)));
        let links = self.outward.renumbered(numbers, nodes);
        let content = self.content().map(|content| Arc::new(content.renumbered(numbers, nodes)));
        Self { seen, content, ..Self::of_kind(self.kind, links, first_target) }
            .with_attributes(attributes)
    }

    fn relinked(&self, links: impl Into<Arc<Csr>>) -> Self {
        Self {
            attributes: self.attributes.clone(),
            seen: self.seen.clone(),
            content: self.content.clone(),
            ..Self::of_kind(self.kind, links, self.first_target)
        }
    }

    pub(crate) fn with_attributes(self, mut attributes: Option<Attributes>) -> Self {
        if !self.is_directed() {
            attributes = attributes.map(Attributes::without_directions);
        }
        Self { attributes: attributes.map(Arc::new), present: OnceLock::new(), ..self }
    }

    pub fn has_weights(&self) -> bool {
        self.attributes.as_ref().is_some_and(|attributes| attributes.has_weights())
    }

    /// Whether links differ in [`strength`](Self::strength).
    pub fn has_strengths(&self) -> bool {
        self.has_weights() || self.has_times()
    }

    pub fn has_times(&self) -> bool {
        self.attributes.as_ref().is_some_and(|attributes| attributes.times().is_some())
    }

    /// A link's weight, or one if the graph has none.
    pub fn weight(&self, link: Pair) -> f32 {
        self.attributes.as_ref().map_or(1.0, |attributes| attributes.weight(self.as_written(link)))
    }

    /// The weight of each of a link's [`times`](Self::times), or without times, its only one.
    pub(crate) fn row_weights(&self, link: Pair) -> &[f32] {
        self.attributes().map_or_default(|attributes| attributes.weights_of(self.as_written(link)))
    }

    /// When a link first appeared, if the graph has times.
    pub fn time(&self, link: Pair) -> Option<f64> {
        self.times(link).first().copied()
    }

    /// Every time at which a link was made or repeated, from the earliest on.
    pub fn times(&self, link: Pair) -> &[f64] {
        self.attributes().map_or_default(|attributes| attributes.times_of(self.as_written(link)))
    }

    pub(crate) fn without_times(self) -> Self {
        let attributes = self.attributes().and_then(Attributes::without_times);
        self.with_attributes(attributes)
    }

    /// Gives `links`, which the graph has from elsewhere, the weights and times of `theirs`.
    pub(crate) fn describing(self, links: &[Pair], theirs: Option<&Attributes>) -> Self {
        let Some(own) = self.attributes() else { return self };
        let mut links: Vec<_> = links.iter().map(|&link| self.as_written(link)).collect();
        links.sort_unstable();
        links.dedup();
        if theirs.is_none() && links.iter().all(|&link| own.links().contains(link)) {
            return self;
        }
        let attributes = own.extended(&links, theirs);
        self.with_attributes(Some(attributes))
    }

    /// The attributes have an undirected link once, from its lower node.
    pub(super) fn as_written(&self, [source, target]: Pair) -> Pair {
        if self.is_directed() || source < target { [source, target] } else { [target, source] }
    }

    fn as_stored(&self, links: &[Pair]) -> Csr {
        let mirrored = if self.is_directed() { &[] } else { links };
        Csr::collect(self.nodes(), || {
            links.iter().copied().chain(mirrored.iter().map(|&[a, b]| [b, a]))
        })
    }
}
