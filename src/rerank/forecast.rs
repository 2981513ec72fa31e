//! How many links a node is about to receive, as its activity foretells.
//!
//! Logs differ here. In one, links go to what is new; in another, to those who have been making
//! links themselves. So a Poisson regression learns the rule from each log's own past.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::activity::{ACTIVITY_FEATURES, Activity, activity};
use super::candidates::LEAST_CANDIDATES;
use crate::graph::{Graph, HeldOut, thinned};

/// Of one moment: the most targets that got a link, and the most that got none.
const MOST_TARGETS: usize = 4096;
const NEWTON_STEPS: usize = 10;
/// The penalty on the weights: this much for each link, and `LEAST_RIDGE` besides.
const RIDGE: f64 = 0.01;
const LEAST_RIDGE: f64 = 1.0;
/// Keeps a wild first step finite.
const MOST_LOG_RATE: f64 = 20.0;

/// All is zero for a graph without times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// One for each column of a node's activity.
    pub(crate) weights: [f32; ACTIVITY_FEATURES],
    /// The share of the links that went to the [`LEAST_CANDIDATES`] nodes which it ranks first.
    pub(crate) reach: f32,
}

/// Targets at some moments, with what they received afterwards.
#[derive(Default)]
pub struct Observations {
    rows: Vec<Observation>,
    moments: usize,
}

struct Observation {
    activity: [f32; ACTIVITY_FEATURES],
    received: f64,
    /// The mean of `received` over all targets at its moment.
    usual: f64,
    /// The targets that it stands for.
    weight: f64,
}

impl Forecast {
    /// The logarithm of the expected number of links, but for a constant.
    pub(super) fn log_rate(&self, activity: &[f32; ACTIVITY_FEATURES]) -> f32 {
        self.weights.iter().zip(activity).map(|(weight, value)| weight * value).sum()
    }

    /// What stands in where there is nothing to learn from: recent popularity.
    fn untrained() -> Self {
        let mut weights = [0.0; ACTIVITY_FEATURES];
        weights[Activity::ReceivedMedium as usize] = 1.0;
        Self { weights, reach: 1.0 }
    }
}

impl Observations {
    pub fn add(&mut self, graph: &Graph, followed: &HeldOut) {
        if followed.is_empty() {
            return;
        }
        let mut received = vec![0.0; graph.nodes()];
        for &source in followed.sources() {
            let targets = followed.targets(source);
            // A busy source counts for more than a quiet one, but not in proportion.
            let share = (targets.len() as f64).sqrt().recip();
            targets.iter().for_each(|&target| received[target as usize] += share);
        }
        let link_counts = graph.link_counts();
        let known: Vec<_> = graph.targets().filter(|&node| link_counts[node] > 0).collect();
        let usual = received.iter().sum::<f64>() / known.len() as f64;
        self.moments += 1;
        let activity = activity(graph);
        let (linked, others): (Vec<_>, Vec<_>) =
            known.into_iter().partition(|&node| received[node] > 0.0);
        for group in [linked, others] {
            let weight = group.len() as f64 / group.len().min(MOST_TARGETS) as f64;
            self.rows.extend(thinned(&group, MOST_TARGETS).map(|node| Observation {
                activity: activity[node],
                received: received[node],
                usual,
                weight,
            }));
        }
    }

    pub fn fit(&self) -> Forecast {
        let are_finite = |weights: &[f32; _]| weights.iter().all(|weight| weight.is_finite());
        let Some(weights) = self.weights().filter(are_finite) else { return Forecast::untrained() };
        let forecast = Forecast { weights, reach: 0.0 };
        Forecast { reach: self.reach(&forecast), ..forecast }
    }

    fn reach(&self, forecast: &Forecast) -> f32 {
        let mut ranked: Vec<_> =
            self.rows.iter().map(|row| (forecast.log_rate(&row.activity), row)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut places_left = (self.moments * LEAST_CANDIDATES) as f64;
        let mut reached = 0.0;
        for (_, row) in ranked {
            let places = row.weight.min(places_left);
            reached += places * row.received;
            places_left -= places;
        }
        (reached / self.links()) as f32
    }

    fn links(&self) -> f64 {
        self.rows.iter().map(|row| row.weight * row.received).sum()
    }

    /// By iteratively reweighted least squares. The last input is the constant.
    fn weights(&self) -> Option<[f32; ACTIVITY_FEATURES]> {
        let rows = &self.rows;
        let inputs = DMatrix::from_fn(ACTIVITY_FEATURES + 1, rows.len(), |column, row| {
            rows[row].activity.get(column).map_or(1.0, |&value| f64::from(value))
        });
        let mut ridge = DVector::repeat(inputs.nrows(), LEAST_RIDGE + RIDGE * self.links());
        ridge[ACTIVITY_FEATURES] = 0.0;

        // Each rate is relative to the usual one at its moment, and starts between that and its own.
        let starts = rows.iter().map(|row| (0.5 + 0.5 * row.received / row.usual).ln());
        let mut log_rates = DVector::from_iterator(rows.len(), starts);
        let mut weights = DVector::zeros(inputs.nrows());
        for _ in 0..NEWTON_STEPS {
            let mut scaled = inputs.clone();
            let mut wanted = DVector::zeros(rows.len());
            for (index, row) in rows.iter().enumerate() {
                let log_rate = log_rates[index].min(MOST_LOG_RATE);
                let expected = row.usual * log_rate.exp();
                scaled.column_mut(index).scale_mut(row.weight * expected);
                wanted[index] = row.weight * (expected * log_rate + row.received - expected);
            }
            let curvature = scaled * inputs.transpose() + DMatrix::from_diagonal(&ridge);
            weights = curvature.cholesky()?.solve(&(&inputs * wanted));
            log_rates = inputs.tr_mul(&weights);
        }
        Some(std::array::from_fn(|column| weights[column] as f32))
    }
}
