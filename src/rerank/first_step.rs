//! A walk's first step in a graph with times or weights. It favours the source's recent and heavy links.

use super::pairs::PROBES;
use crate::graph::{Graph, Kind};

/// The most links that a first step follows. Path counts are bytes.
pub const MOST_FIRST_LINKS: usize = 255;
/// The number of links, and then two words for each.
pub const FIRST_STEP_WORDS: usize = 1 + 2 * MOST_FIRST_LINKS;
/// A link's share falls as one over this plus the number of newer links.
const RECENCY_OFFSET: f32 = 8.0;

// As in `shaders/common/visits.wgsl`.
const WHOLE_MASS: f32 = (1 << 22) as f32;
const FLAG_SHIFT: u32 = 24;
const STRENGTH_SHIFT: u32 = 27;
const MOST_STRENGTH: f32 = 31.0;

struct Link {
    neighbour: u32,
    is_outward: bool,
    is_inward: bool,
    last_time: f64,
    strength: f32,
}

/// A source's strongest links, from the strongest on.
pub struct FirstStep {
    source: u32,
    links: Vec<Link>,
    /// Its strongest targets, or without any, its strongest neighbours.
    pub(super) targets: Vec<u32>,
}

impl FirstStep {
    pub fn of(graph: &Graph, source: u32) -> Self {
        let neighbours = graph.both_ways().row(source as usize).iter();
        let mut links: Vec<_> =
            neighbours.map(|&neighbour| link(graph, source, neighbour)).collect();
        if graph.has_times() {
            links.sort_by(|a, b| b.last_time.total_cmp(&a.last_time));
            let mut newer = 0;
            for of_one_time in links.chunk_by_mut(|a, b| a.last_time == b.last_time) {
                let rank = newer as f32 + (of_one_time.len() - 1) as f32 / 2.0;
                of_one_time.iter_mut().for_each(|link| link.strength /= rank + RECENCY_OFFSET);
                newer += of_one_time.len();
            }
        }
        links.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let has_targets = graph.outward().degree(source as usize) > 0;
        let targets = links.iter().filter(|link| link.is_outward || !has_targets);
        let targets = targets.map(|link| link.neighbour).take(PROBES).collect();
        links.truncate(MOST_FIRST_LINKS);
        Self { source, links, targets }
    }

    /// The nodes whose vectors a candidate's is compared with.
    pub fn probes(&self) -> impl Iterator<Item = u32> {
        let own = if self.targets.is_empty() {
            std::slice::from_ref(&self.source)
        } else {
            &self.targets
        };
        own.iter().copied().cycle().take(PROBES)
    }

    /// What `shaders/rerank/walk.wgsl` reads. A link is its neighbour, and then its mass with its
    /// directions and its strength above that.
    pub fn write(&self, words: &mut [u32]) {
        let total: f32 = self.links.iter().map(|link| link.strength).sum();
        words[0] = self.links.len() as u32;
        for (link, words) in self.links.iter().zip(words[1..].chunks_mut(2)) {
            let mass = (WHOLE_MASS * (link.strength / total)) as u32;
            let directions = u32::from(link.is_outward) | u32::from(link.is_inward) << 1;
            let strength = (MOST_STRENGTH * (link.strength / self.links[0].strength)) as u32;
            words[0] = link.neighbour;
            words[1] = mass | directions << FLAG_SHIFT | strength << STRENGTH_SHIFT;
        }
    }
}

fn link(graph: &Graph, source: u32, neighbour: u32) -> Link {
    let both = [[source, neighbour], [neighbour, source]];
    let [is_outward, is_inward] = match graph.kind() {
        Kind::Directed => both.map(|pair| graph.outward().contains(pair)),
        Kind::Bipartite => [true, false],
        Kind::Undirected => [true, true],
    };
    let stored = [is_outward, is_inward && graph.is_directed()];
    let links =
        || both.into_iter().zip(stored).filter_map(|(pair, is_stored)| is_stored.then_some(pair));
    let times = links().filter_map(|pair| graph.times_so_far(pair).last().copied());
    Link {
        neighbour,
        is_outward,
        is_inward,
        last_time: times.fold(f64::NEG_INFINITY, f64::max),
        strength: links().map(|pair| graph.weight_so_far(pair)).sum::<f32>().max(f32::MIN_POSITIVE),
    }
}
