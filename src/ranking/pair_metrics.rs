//! How well scores tell given links from given pairs that are not links.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use serde::Serialize;

/// Equal scores count as if their order were drawn at random.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairMetrics {
    pub positives: usize,
    pub negatives: usize,
    /// The chance that a positive scores above a negative.
    pub auc: f64,
    /// The mean, over the positives, of the share of positives among the pairs that score as high or higher.
    pub average_precision: f64,
    /// Under keys like `hits@10`: the share of positives with fewer than that many negatives above.
    #[serde(flatten)]
    pub hits: BTreeMap<String, f64>,
    /// The mean of one over a positive's rank among negatives.
    pub mrr: f64,
    /// Whether those are its own source's negatives, as when every positive's source has some.
    pub mrr_per_source: bool,
}

impl PairMetrics {
    /// From the source and the score of each pair. `None` unless there are both kinds.
    pub fn new<Source: Hash + Eq>(
        positives: &[(Source, f32)],
        negatives: &[(Source, f32)],
        cuts: &[usize],
    ) -> Option<Self> {
        let mut sorted: Vec<_> = negatives.iter().collect();
        sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
        let all: Vec<_> = sorted.iter().map(|(_, score)| *score).collect();
        let mut by_source = HashMap::<_, Vec<_>>::new();
        sorted.iter().for_each(|(source, score)| by_source.entry(source).or_default().push(*score));
        let mrr_per_source = positives.iter().all(|(source, _)| by_source.contains_key(source));

        let mean = |per_source: bool, value: &dyn Fn(usize, usize) -> f64| {
            let values = positives.iter().map(|(source, score)| {
                let pool = if per_source { &by_source[source] } else { &all };
                let [below, not_above] =
                    [f32::lt, f32::le].map(|test| pool.partition_point(|other| test(other, score)));
                value(pool.len() - not_above, not_above - below)
            });
            values.sum::<f64>() / positives.len() as f64
        };
        let hits = |cut: usize| {
            mean(false, &|above, tied| {
                cut.saturating_sub(above).min(tied + 1) as f64 / (tied + 1) as f64
            })
        };
        let sums = (1..=all.len() + 1).scan(0.0, |sum, rank| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        });
        let harmonic: Vec<f64> = [0.0].into_iter().chain(sums).collect();
        (!positives.is_empty() && !negatives.is_empty()).then(|| Self {
            positives: positives.len(),
            negatives: negatives.len(),
            auc: 1.0
                - mean(false, &|above, tied| above as f64 + tied as f64 / 2.0) / all.len() as f64,
            average_precision: average_precision(positives, &all),
            hits: cuts.iter().map(|&cut| (format!("hits@{cut}"), hits(cut))).collect(),
            mrr: mean(mrr_per_source, &|above, tied| {
                (harmonic[above + tied + 1] - harmonic[above]) / (tied + 1) as f64
            }),
            mrr_per_source,
        })
    }
}

/// `negatives` are sorted.
fn average_precision<Source>(positives: &[(Source, f32)], negatives: &[f32]) -> f64 {
    let mut scores: Vec<_> = positives.iter().map(|(_, score)| *score).collect();
    scores.sort_by(f32::total_cmp);
    let precisions = scores.iter().map(|score| {
        let [right, wrong] = [&scores[..], negatives]
            .map(|pool| pool.len() - pool.partition_point(|other| other < score));
        right as f64 / (right + wrong) as f64
    });
    precisions.sum::<f64>() / scores.len() as f64
}

#[cfg(test)]
mod tests {
    use super::PairMetrics;

    #[test]
    fn a_worked_example() {
        let negatives = [("a", 1.0), ("a", 3.0), ("b", 5.0), ("b", 0.0)];
        let pooled = PairMetrics::new(&[("a", 4.0), ("c", 1.0)], &negatives, &[1, 2, 3]).unwrap();
        assert_eq!(pooled.average_precision, (1.0 / 2.0 + 2.0 / 5.0) / 2.0);
        assert_eq!(pooled.auc, (3.0 + 1.5) / 8.0);
        assert_eq!(pooled.hits.values().copied().collect::<Vec<_>>(), [0.0, 0.5, 0.75]);
        assert!(!pooled.mrr_per_source && (pooled.mrr - (0.5 + 7.0 / 24.0) / 2.0).abs() < 1e-12);
        let apart = PairMetrics::new(&[("a", 4.0), ("b", 1.0)], &negatives, &[1]).unwrap();
        assert!(apart.mrr_per_source && apart.mrr == 0.75);
    }

    #[test]
    fn constant_scores_measure_at_chance() {
        let metrics = PairMetrics::new(&[(0, 1.0)], &[(1, 1.0); 99], &[10]).unwrap();
        assert_eq!((metrics.auc, metrics.hits["hits@10"]), (0.5, 0.1));
        assert!(metrics.mrr < 0.06 && PairMetrics::new(&[(0, 1.0)], &[], &[10]).is_none());
    }
}
