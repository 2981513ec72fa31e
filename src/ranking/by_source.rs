//! Recall and NDCG of each source, from which means, intervals and paired differences follow.

use statrs::statistics::Statistics;

use super::uncertainty::margin;
use super::{Metrics, metrics};

/// Two of these can be compared if they have the same cuts and sources.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BySource {
    cuts: Vec<usize>,
    /// For each source, and then each cut: the recall and the NDCG.
    values: Vec<[f64; 2]>,
}

impl BySource {
    pub(super) fn new(cuts: &[usize]) -> Self {
        Self { cuts: cuts.to_vec(), values: Vec::new() }
    }

    /// Adds a source with this list. `wanted` is sorted. `shaders/ranking/metrics.wgsl` does the same
    /// after each epoch, when the lists stay on the device.
    pub(super) fn push(&mut self, list: &[(u32, f32)], wanted: &[u32]) {
        let discount = |place: usize| 1.0 / (place as f64 + 2.0).log2();
        let is_hit = |&place: &usize| wanted.binary_search(&list[place].0).is_ok();
        let hits: Vec<_> = (0..list.len()).filter(is_hit).collect();
        for &cut in &self.cuts {
            let hits = &hits[..hits.partition_point(|&place| place < cut)];
            let gain = hits.iter().fold(0.0, |gain, &place| gain + discount(place));
            let ideal: f64 = (0..cut.min(wanted.len())).map(discount).sum();
            self.values.push([hits.len() as f64 / wanted.len() as f64, gain / ideal]);
        }
    }

    pub fn sources(&self) -> usize {
        self.values.len() / self.cuts.len().max(1)
    }

    /// The means over the sources, with their margins.
    pub fn means(&self) -> Metrics {
        let mut means = Metrics::default();
        for (column, &cut) in self.cuts.iter().enumerate() {
            for (measure, name) in metrics::ACCURACIES.into_iter().enumerate() {
                let rows = self.values.chunks(self.cuts.len());
                let values: Vec<_> = rows.map(|row| row[column][measure]).collect();
                let mean = if values.is_empty() { 0.0 } else { values.as_slice().mean() };
                means.insert(name, cut, mean);
                if let Some(margin) = margin(&values) {
                    means.insert_margin(name, cut, margin);
                }
            }
        }
        means
    }

    /// How far each source's values are above those in `other`, if the two can be compared.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, -1.0)
    }

    /// Each source's mean over several trainings.
    pub fn mean_of(all: &[&Self]) -> Option<Self> {
        let first = all.first()?;
        let share = 1.0 / all.len() as f64;
        all.iter().try_fold(first.minus(first)?, |sum, one| sum.plus_scaled(one, share))
    }

    fn plus_scaled(&self, other: &Self, scale: f64) -> Option<Self> {
        if self.cuts != other.cuts || self.values.len() != other.values.len() {
            return None;
        }
        let pairs = self.values.iter().zip(&other.values);
        let values = pairs.map(|(own, theirs)| [0, 1].map(|at| own[at] + scale * theirs[at]));
        Some(Self { cuts: self.cuts.clone(), values: values.collect() })
    }
}
