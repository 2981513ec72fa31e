//! Candidates that are the same for every source: the nodes whose recent activity promises most links.

use super::features::FORECAST_COLUMN;
use crate::graph::{best_first, strongest};
use crate::ranking::Request;

pub struct ActiveTargets {
    /// Targets that may be offered, the most promising first. There are enough for any source of the
    /// request, whatever links it has.
    nodes: Vec<u32>,
    count: usize,
}

impl ActiveTargets {
    /// Each source is to get `count` of them.
    pub fn new(request: &Request, node_features: &[f32], count: usize) -> Self {
        let graph = request.known;
        let most_excluded = request.sources.iter().map(|&source| graph.most_excluded(source)).max();
        let enough = count + most_excluded.unwrap_or(0) + 1;
        let rows = node_features.chunks(node_features.len() / graph.nodes());
        let mut scored: Vec<_> = (0..).zip(rows.map(|row| row[FORECAST_COLUMN])).collect();
        scored.retain(|&(node, _)| request.allows(node));
        Self { nodes: best_first(strongest(scored, enough)).collect(), count }
    }

    /// The candidates of a source to which `is_new` says what may be offered.
    pub fn best(&self, is_new: impl Fn(&u32) -> bool) -> impl Iterator<Item = u32> {
        self.nodes.iter().copied().filter(is_new).take(self.count)
    }
}
