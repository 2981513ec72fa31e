//! How many links a node is about to receive, as its activity foretells.
//!
//! Logs differ here. In one, links go to what is new; in another, to those who have been making
//! links themselves; in a third, to both. So Poisson regressions learn the rules from each log's own past.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::activity::{ACTIVITY_FEATURES, Activity};
use super::candidates::LEAST_CANDIDATES;
use super::observations::{Observation, observations};
use crate::graph::Graph;

const NEWTON_STEPS: usize = 6;
/// Of expectation-maximisation, each with one Newton step.
const MIXTURE_STEPS: usize = 12;
/// The penalty on the weights: this much for each link, and `LEAST_RIDGE` besides.
const RIDGE: f64 = 0.01;
const LEAST_RIDGE: f64 = 1.0;
/// Keeps a wild first step finite.
const MOST_LOG_RATE: f64 = 20.0;
/// In a large graph, the most active targets seldom get this share of the links.
const LEAST_REACH: f32 = 0.15;
/// The mixture starts with one rule for the targets that received a row within this age, and one for the others.
const RECENT_AGE: f64 = 0.01;

/// A weight for each column of a node's activity, and a constant. It gives the logarithm of a rate.
type Rule = [f32; RULE_VALUES];
const RULE_VALUES: usize = ACTIVITY_FEATURES + 1;

/// The sum of the rates of three rules. One was fitted alone, and the other two as a mixture, in which
/// each explains links of another kind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// The rule that was fitted alone. Its constant is zero.
    pub(crate) weights: [f32; ACTIVITY_FEATURES],
    #[serde(default)]
    pub(crate) mixture: Option<[Rule; 2]>,
    /// The share of the links that went to the [`LEAST_CANDIDATES`] nodes which it ranks first.
    pub(crate) reach: f32,
}

impl Forecast {
    /// For a graph without times.
    pub const NONE: Self = Self { weights: [0.0; _], mixture: None, reach: 0.0 };

    pub fn fit(graph: &Graph) -> Self {
        let moments = observations(graph);
        let places = moments.len() * LEAST_CANDIDATES;
        let rows: Vec<_> = moments.into_iter().flatten().collect();
        let regression = Regression::new(&rows);
        let (alone, mixture) = rayon::join(|| regression.alone(), || regression.mixture());
        let Some([weights @ .., constant]) = alone else { return Self::recent_popularity() };
        let mixture = mixture.map(|rules| {
            rules.map(|mut rule| {
                rule[ACTIVITY_FEATURES] -= constant;
                rule
            })
        });
        let forecast = Self { weights, mixture, reach: 0.0 };
        Self { reach: forecast.reach_among(&rows, places), ..forecast }
    }

    /// Whether the targets that it ranks first got a good share of the links after past moments.
    pub(super) fn reaches_many(&self) -> bool {
        self.reach >= LEAST_REACH
    }

    /// What stands in where there is nothing to learn from.
    fn recent_popularity() -> Self {
        let mut weights = [0.0; ACTIVITY_FEATURES];
        weights[Activity::ReceivedMedium as usize] = 1.0;
        Self { weights, mixture: None, reach: 1.0 }
    }

    /// The logarithm of the expected number of links, but for a constant.
    pub(super) fn log_rate(&self, activity: &[f32; ACTIVITY_FEATURES]) -> f32 {
        let dot =
            |weights: &[f32]| -> f32 { activity.iter().zip(weights).map(|(a, b)| a * b).sum() };
        let mixed = self.mixture.iter().flatten().map(|rule| dot(rule) + rule[ACTIVITY_FEATURES]);
        mixed.fold(dot(&self.weights), |a, b| a.max(b) + (-(a - b).abs()).exp().ln_1p())
    }

    /// The share of the links that went to the first `places` targets, over all moments.
    fn reach_among(&self, rows: &[Observation], places: usize) -> f32 {
        let mut ranked: Vec<_> =
            rows.iter().map(|row| (self.log_rate(&row.activity), row)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut places_left = places as f64;
        let mut reached = 0.0;
        for (_, row) in ranked {
            let places = row.weight.min(places_left);
            reached += places * row.received;
            places_left -= places;
        }
        (reached / link_count(rows)) as f32
    }
}

fn link_count(rows: &[Observation]) -> f64 {
    rows.iter().map(|row| row.weight * row.received).sum()
}

/// Poisson regression by iteratively reweighted least squares. A rate is relative to the usual one at its moment.
struct Regression<'a> {
    rows: &'a [Observation],
    /// A row for each observation: its activity, and a one.
    inputs: DMatrix<f64>,
    ridge: f64,
}

impl<'a> Regression<'a> {
    fn new(rows: &'a [Observation]) -> Self {
        let inputs = DMatrix::from_fn(rows.len(), RULE_VALUES, |row, column| {
            rows[row].activity.get(column).map_or(1.0, |&value| f64::from(value))
        });
        Self { rows, inputs, ridge: LEAST_RIDGE + RIDGE * link_count(rows) }
    }

    fn alone(&self) -> Option<Rule> {
        rule(&self.fit(&DVector::repeat(self.rows.len(), 1.0), self.ridge)?)
    }

    fn mixture(&self) -> Option<[Rule; 2]> {
        let ridge = self.ridge / 2.0;
        let sigmoid = |value: f64| 1.0 / (1.0 + (-value).exp());
        let both = |shares: DVector<f64>| [shares.map(|share| 1.0 - share), shares];
        let log_ages = self.inputs.column(Activity::AgeOfLastReceived as usize);
        let recency = log_ages.map(|log_age| sigmoid(2.0 * (RECENT_AGE.ln() - log_age)));
        let [of_first, of_second] = both(recency.map(|share| 0.05 + 0.9 * share));
        let mut first = self.fit(&of_first, ridge)?;
        let mut second = self.fit(&of_second, ridge)?;
        for _ in 0..MIXTURE_STEPS {
            let first_rates = &self.inputs * first;
            let second_rates = &self.inputs * second;
            let [of_first, of_second] = both((&second_rates - &first_rates).map(sigmoid));
            first = self.newton_step(&first_rates, &of_first, ridge)?;
            second = self.newton_step(&second_rates, &of_second, ridge)?;
        }
        Some([rule(&first)?, rule(&second)?])
    }

    /// The weights that explain the given share of what each observation received.
    fn fit(&self, shares: &DVector<f64>, ridge: f64) -> Option<DVector<f64>> {
        // Each rate starts between the usual one and its own.
        let starts = shares.map_with_location(|index, _, share| {
            let row = &self.rows[index];
            (0.5 + 0.5 * share * row.received / row.usual).ln()
        });
        let first = self.newton_step(&starts, shares, ridge)?;
        (1..NEWTON_STEPS).try_fold(first, |weights, _| {
            self.newton_step(&(&self.inputs * weights), shares, ridge)
        })
    }

    fn newton_step(
        &self,
        log_rates: &DVector<f64>,
        shares: &DVector<f64>,
        ridge: f64,
    ) -> Option<DVector<f64>> {
        let mut curvatures = DVector::zeros(self.rows.len());
        let mut wanted = DVector::zeros(self.rows.len());
        for (index, row) in self.rows.iter().enumerate() {
            let log_rate = log_rates[index].min(MOST_LOG_RATE);
            let expected = row.usual * log_rate.exp();
            let received = shares[index] * row.received;
            curvatures[index] = row.weight * expected;
            wanted[index] = row.weight * (expected * log_rate + received - expected);
        }
        let mut scaled = self.inputs.clone();
        scaled.column_iter_mut().for_each(|mut column| column.component_mul_assign(&curvatures));
        let mut penalties = DVector::repeat(RULE_VALUES, ridge);
        penalties[ACTIVITY_FEATURES] = 0.0;
        let hessian = self.inputs.tr_mul(&scaled) + DMatrix::from_diagonal(&penalties);
        Some(hessian.cholesky()?.solve(&self.inputs.tr_mul(&wanted)))
    }
}

fn rule(weights: &DVector<f64>) -> Option<Rule> {
    let rule: Rule = std::array::from_fn(|index| weights[index] as f32);
    rule.iter().all(|weight| weight.is_finite()).then_some(rule)
}
