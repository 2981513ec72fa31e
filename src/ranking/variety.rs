//! How much of the catalogue a ranking shows, and how much it leans on the most popular targets.

use std::cmp::Reverse;

use super::Metrics;
use crate::graph::{Graph, NodeSet};

/// One target in this many is popular.
const TARGETS_PER_POPULAR: usize = 100;
pub const VARIETY_LEGEND: &str = "Coverage is the share of all targets that their lists show.
Popular is the share of the lists that goes to the most linked 1% of the targets.";

pub struct Variety {
    popular: NodeSet,
    targets: usize,
    /// For each node, the best place that it has had in a list.
    best_places: Vec<u32>,
    /// For each place: the lists that reach it, and those that have a popular target there.
    entries: Vec<[usize; 2]>,
}

impl Variety {
    pub fn new(graph: &Graph) -> Self {
        let mut received = vec![0u32; graph.nodes()];
        graph.outward().columns().iter().for_each(|&target| received[target as usize] += 1);
        let mut targets: Vec<_> = graph.targets().map(|node| node as u32).collect();
        let count = targets.len().div_ceil(TARGETS_PER_POPULAR);
        targets.select_nth_unstable_by_key(count - 1, |&node| {
            (Reverse(received[node as usize]), node)
        });
        Self {
            popular: NodeSet::new(graph.nodes(), targets[..count].iter().copied()),
            targets: targets.len(),
            best_places: vec![u32::MAX; graph.nodes()],
            entries: Vec::new(),
        }
    }

    pub fn push(&mut self, list: &[(u32, f32)]) {
        self.entries.resize(self.entries.len().max(list.len()), [0; 2]);
        for (place, &(node, _)) in list.iter().enumerate() {
            let best = &mut self.best_places[node as usize];
            *best = (place as u32).min(*best);
            self.entries[place][0] += 1;
            self.entries[place][1] += usize::from(self.popular.contains(node));
        }
    }

    pub fn add_to(&self, metrics: &mut Metrics, cuts: &[usize]) {
        for &cut in cuts {
            let length = cut.min(self.entries.len());
            let shown = self.best_places.iter().filter(|&&place| (place as usize) < length).count();
            let [all, popular] = [0, 1]
                .map(|at| self.entries[..length].iter().map(|counts| counts[at]).sum::<usize>());
            metrics.insert("coverage", cut, shown as f64 / self.targets as f64);
            metrics.insert("popular", cut, popular as f64 / all.max(1) as f64);
        }
    }
}
