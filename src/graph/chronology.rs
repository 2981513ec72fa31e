//! A graph's links in the order in which they were made, and the ways to take its latest ones.

use hashbrown::HashSet;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::split::spare_links;
use super::{Graph, Pair};

/// A mean over fewer sources than this says little.
pub const FEW_SOURCES: usize = 100;

pub struct Chronology<'a> {
    graph: &'a Graph,
    /// Each link once, with the time that made it.
    newest_first: Vec<(f64, Pair)>,
}

impl<'a> Chronology<'a> {
    /// `seed` orders the links of one time, and turns an undirected link one way or the other.
    pub fn of(graph: &'a Graph, seed: u32) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
        let mut links: Vec<_> = graph.links().collect();
        links.shuffle(&mut rng);
        if !graph.is_directed() {
            links.iter_mut().filter(|_| rng.random()).for_each(|link| link.reverse());
        }
        let dated = links.into_par_iter().map(|link| (graph.time(link).unwrap_or(0.0), link));
        let mut newest_first: Vec<_> = dated.collect();
        newest_first.par_sort_by(|a, b| b.0.total_cmp(&a.0));
        Self { graph, newest_first }
    }

    /// The links from the newest on.
    pub fn links(&self) -> impl Iterator<Item = Pair> {
        self.newest_first.iter().map(|&(_, link)| link)
    }

    /// The links that were made at `time` or later.
    pub fn since(&self, time: f64) -> Vec<Pair> {
        self.links().take(self.newest_first.partition_point(|link| link.0 >= time)).collect()
    }

    /// Up to `count` links to measure a model on. They are all that followed one moment, unless those
    /// come from a handful of sources. Then they are the last links of many sources.
    pub fn latest(&self, count: usize) -> Vec<Pair> {
        let count = count.min(self.newest_first.len().saturating_sub(1));
        let newest: Vec<_> = self.links().take(count).collect();
        let sources = source_count(&self.graph.without(&newest).between_known_nodes(&[], &newest));
        if sources >= FEW_SOURCES {
            return newest;
        }
        let of_many = self.last_of_sources(count, usize::MAX);
        let is_better = of_many.len() == count && source_count(&of_many) > 2 * sources;
        if is_better { of_many } else { newest }
    }

    /// Up to `count` links, of which a source gives at most `each`. First comes every source's last
    /// link, then the one before it, and so on. No node loses its last edge, unless it has features.
    pub fn last_of_sources(&self, count: usize, each: usize) -> Vec<Pair> {
        let mut later_links = vec![0; self.graph.nodes()];
        let with_depth = self.links().map(|link| {
            later_links[link[0] as usize] += 1;
            (later_links[link[0] as usize], link)
        });
        let mut by_depth: Vec<_> = with_depth.filter(|&(depth, _)| depth <= each).collect();
        by_depth.par_sort_by_key(|&(depth, _)| depth);
        spare_links(
            self.graph,
            self.graph.evidence_counts(),
            by_depth.into_iter().map(|(_, link)| link),
            count,
        )
    }
}

fn source_count(links: &[Pair]) -> usize {
    links.iter().map(|&[source, _]| source).collect::<HashSet<_>>().len()
}
