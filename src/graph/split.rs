//! Holding out edges: the latest if they have times, and otherwise random ones.

use std::collections::{HashMap, HashSet};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Chronology, Graph, Pair};

pub struct Split {
    pub train: Graph,
    pub valid: Vec<Pair>,
    pub test: Vec<Pair>,
}

/// The validation and test edges that training holds out for itself: at most 5% together.
pub fn default_hold_out(edges: usize) -> (usize, usize) {
    let most = edges / 20;
    (most.div_ceil(2).min(2000), (most / 2).min(5000))
}

/// Holds out up to `valid` and `test` edges, fewer if the graph cannot spare them. An undirected link
/// leaves in both directions.
///
/// With times, the test edges are the [latest](Chronology::latest), and the validation edges come
/// before them. Without, no node loses its last edge, unless it has features.
pub fn split(graph: &Graph, valid: usize, test: usize, seed: u32) -> Split {
    if graph.has_times() {
        by_time(graph, valid, test, seed)
    } else {
        at_random(graph, graph.evidence_counts(), valid, test, seed)
    }
}

/// Holds out random edges, whatever their times, and even the last of a node.
pub fn split_any_edges(graph: &Graph, valid: usize, test: usize, seed: u32) -> Split {
    at_random(graph, vec![usize::MAX; graph.nodes()], valid, test, seed)
}

/// Up to `count` links, which are all those of some random nodes that have features.
pub fn links_of_newcomers(graph: &Graph, count: usize, seed: u32) -> Vec<Pair> {
    /// No one node may give more than this share of them.
    const LEAST_NODES: usize = 8;
    let link_counts = graph.link_counts();
    let is_fit = |&node: &usize| {
        (1..=count / LEAST_NODES).contains(&link_counts[node]) && graph.is_described(node)
    };
    let mut links = Vec::new();
    for node in shuffled(graph.nodes(), seed).filter(is_fit) {
        if links.len() + link_counts[node] > count {
            break;
        }
        let own = node as u32;
        links.extend(graph.outward().row(node).iter().map(|&other| graph.as_written([own, other])));
        if graph.is_directed() {
            links.extend(graph.inward().row(node).iter().map(|&other| [other, own]));
        }
    }
    links.sort_unstable();
    links.dedup();
    links
}

impl Split {
    fn new(train: Graph, mut valid: Vec<Pair>, mut test: Vec<Pair>) -> Self {
        valid.sort_unstable();
        test.sort_unstable();
        Self { train, valid, test }
    }
}

fn by_time(graph: &Graph, valid: usize, test: usize, seed: u32) -> Split {
    let latest = |graph: &Graph, count: usize| match count {
        0 => Vec::new(),
        _ => Chronology::of(graph, seed).latest(count),
    };
    let test = latest(graph, test);
    let known = graph.without(&test);
    let valid = latest(&known, valid);
    Split::new(known.without(&valid), valid, test)
}

fn at_random(graph: &Graph, evidence: Vec<usize>, valid: usize, test: usize, seed: u32) -> Split {
    let links = graph.outward();
    let order = shuffled(links.entries(), seed).map(|entry| links.pair(entry));
    let mut held = spare_links(graph, evidence, order, valid.saturating_add(test));
    let train = graph.without(&held);
    let test = held.split_off(valid.min(held.len()));
    Split::new(train, held, test)
}

/// The first `count` links of `order` that can go while each node keeps one of those that it has `left`.
pub(super) fn spare_links(
    graph: &Graph,
    mut left: Vec<usize>,
    order: impl Iterator<Item = Pair>,
    count: usize,
) -> Vec<Pair> {
    let mut taken = HashSet::new();
    let can_go = |&[source, target]: &Pair| {
        let mirror_taken = !graph.is_directed() && taken.contains(&[target, source]);
        if mirror_taken || left[source as usize] <= 1 || left[target as usize] <= 1 {
            return false;
        }
        left[source as usize] -= 1;
        left[target as usize] -= 1;
        taken.insert([source, target])
    };
    order.filter(can_go).take(count).collect()
}

/// A Fisher-Yates shuffle of `0..len` that costs only as much as is taken from it.
fn shuffled(len: usize, seed: u32) -> impl Iterator<Item = usize> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
    let mut moved = HashMap::new();
    (0..len).map(move |place| {
        let chosen = rng.random_range(place..len);
        let displaced = moved.remove(&place).unwrap_or(place);
        if chosen == place { displaced } else { moved.insert(chosen, displaced).unwrap_or(chosen) }
    })
}
