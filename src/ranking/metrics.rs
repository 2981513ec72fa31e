//! Metrics by name.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The list lengths that every report includes.
pub const DEFAULT_CUTS: [usize; 3] = [20, 50, 100];

pub(super) const ACCURACIES: [&str; 2] = ["recall", "ndcg"];

/// Fractions, under keys like `recall@100`.
///
/// | key | for lists of length K |
/// |---|---|
/// | `recall@K`, `ndcg@K` | the means over sources |
/// | `recall_margin@K`, `ndcg_margin@K` | half the width of their 95% intervals |
/// | `coverage@K` | the share of all targets that are in some source's list |
/// | `popular@K` | the share of the lists' entries that go to the most linked 1% of the targets |
///
/// The metrics of an epoch have only the first row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics(BTreeMap<String, f64>);

impl Metrics {
    pub(super) fn insert(&mut self, name: &str, cut: usize, value: f64) {
        self.0.insert(format!("{name}@{cut}"), value);
    }

    pub(super) fn insert_margin(&mut self, name: &str, cut: usize, margin: f64) {
        self.insert(&format!("{name}_margin"), cut, margin);
    }

    /// Takes over each value of `other`.
    pub(crate) fn overlay(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Half the width of the 95% interval of a metric such as `recall@100`. It needs two sources.
    pub fn margin(&self, name: &str) -> Option<f64> {
        self.get(&name.replace('@', "_margin@"))
    }

    /// A metric with its margin, such as `0.732 ± 0.016`.
    pub(crate) fn with_margin(&self, name: &str, decimals: usize) -> Option<String> {
        let value = self.get(name)?;
        let margin = self.margin(name).map(|margin| format!(" ± {margin:.decimals$}"));
        Some(format!("{value:.decimals$}{}", margin.unwrap_or_default()))
    }

    /// Applies `statistic` to the values that each metric takes in `all`.
    pub(crate) fn combine(all: &[&Self], statistic: fn(&[f64]) -> Option<f64>) -> Option<Self> {
        let combined = all.first()?.0.keys().map(|name| {
            let values: Vec<_> = all.iter().filter_map(|metrics| metrics.get(name)).collect();
            Some((name.clone(), statistic(&values)?))
        });
        combined.collect::<Option<_>>().map(Self)
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    pub fn recall(&self, cut: usize) -> Option<f64> {
        self.get(&format!("recall@{cut}"))
    }

    pub fn ndcg(&self, cut: usize) -> Option<f64> {
        self.get(&format!("ndcg@{cut}"))
    }

    /// Each cut with its recall and NDCG, shortest first.
    pub fn rows(&self) -> Vec<(usize, f64, f64)> {
        let cuts = self.0.keys().filter_map(|key| key.strip_prefix("recall@")?.parse().ok());
        let mut rows: Vec<_> =
            cuts.filter_map(|cut| Some((cut, self.recall(cut)?, self.ndcg(cut)?))).collect();
        rows.sort_by_key(|row| row.0);
        rows
    }
}

impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.rows();
        let recalls = rows.iter().map(|(cut, recall, _)| format!("recall@{cut} {recall:.4}"));
        let ndcgs = rows.iter().map(|(cut, _, ndcg)| format!("ndcg@{cut} {ndcg:.4}"));
        f.write_str(&recalls.chain(ndcgs).collect::<Vec<_>>().join("  "))
    }
}
