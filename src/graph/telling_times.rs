//! Whether a graph's times say anything about which links come next.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Event, Graph};

impl Graph {
    /// Whether a node's rows lie closer together in time than they would by chance. They do in any
    /// real log, since nodes come, go and act in bursts. Equal or shuffled times fail the test,
    /// and so do those that date the target and not the link.
    pub fn has_telling_times(&self) -> bool {
        /// The standard deviation of the difference between the logarithms of two random gaps.
        const DEVIATION: f64 = 1.8;
        const LEAST_EFFECT: f64 = 0.02;
        if !self.has_times() {
            return false;
        }
        let mut events = self.events();
        if self.is_directed() && are_dates_of_targets(&events, self.nodes()) {
            return false;
        }
        events.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let by_chance = log_gaps(&events, self.nodes());
        // The sort is stable, so rows of one time stay in a random order.
        events.par_sort_by(|a, b| a.age.total_cmp(&b.age));
        let by_time = log_gaps(&events, self.nodes());
        by_chance.into_iter().zip(by_time).any(|((chance, gaps), (found, _))| {
            chance - found > (LEAST_EFFECT * gaps).max(3.0 * DEVIATION * gaps.sqrt())
        })
    }
}

/// For sources and for targets: the summed logarithms of the distances between a node's
/// consecutive rows, and the number of those distances.
fn log_gaps(events: &[Event], nodes: usize) -> [(f64, f64); 2] {
    [0, 1].map(|side| {
        let mut last_row = vec![None; nodes];
        let mut sum = 0.0;
        let mut gaps = 0.0;
        for (row, event) in events.iter().enumerate() {
            if let Some(earlier) = last_row[event.link[side] as usize].replace(row) {
                sum += ((row - earlier) as f64).ln();
                gaps += 1.0;
            }
        }
        (sum, gaps)
    })
}

/// Whether nearly every row has the age of the row before it that ends at the same target.
fn are_dates_of_targets(events: &[Event], nodes: usize) -> bool {
    let mut last_age = vec![None; nodes];
    let mut same = 0usize;
    let mut all = 0usize;
    for event in events {
        if let Some(earlier) = last_age[event.link[1] as usize].replace(event.age) {
            same += usize::from(earlier == event.age);
            all += 1;
        }
    }
    100 * same > 99 * all
}
