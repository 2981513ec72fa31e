//! What a model gains over rankings that learn nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ranking::Metrics;

/// Metrics on one sample of the held-out sources. PageRank is too slow to measure on them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baselines {
    pub sources: usize,
    /// The ranking that `recommend` uses.
    pub model: Metrics,
    /// Present beside a second stage: the ranking without it.
    pub embeddings: Option<Metrics>,
    pub pagerank: Metrics,
    pub popularity: Metrics,
    /// Present if the links have times.
    #[serde(default)]
    pub recent_popularity: Option<Metrics>,
    /// The model's lead over each of the others, by name, with margins from the paired differences.
    #[serde(default)]
    pub leads: BTreeMap<String, Metrics>,
}

impl Baselines {
    /// Those that the command and the report show.
    #[cfg(feature = "report")]
    pub(crate) const METRICS: [&str; 3] = ["recall@20", "recall@100", "ndcg@100"];

    pub(crate) const EMBEDDINGS: &str = "its embeddings alone";
    pub(crate) const PAGERANK: &str = "personalised PageRank";
    pub(crate) const POPULARITY: &str = "popularity";
    pub(crate) const RECENT_POPULARITY: &str = "recent popularity";

    /// Each other ranking with its name.
    pub fn others(&self) -> impl Iterator<Item = (&'static str, &Metrics)> {
        let all = [
            (Self::EMBEDDINGS, self.embeddings.as_ref()),
            (Self::PAGERANK, Some(&self.pagerank)),
            (Self::POPULARITY, Some(&self.popularity)),
            (Self::RECENT_POPULARITY, self.recent_popularity.as_ref()),
        ];
        all.into_iter().filter_map(|(name, metrics)| Some((name, metrics?)))
    }

    /// How far the model is above `other` in the metric with this key, such as `recall@100`.
    pub fn lead_over(&self, other: &Metrics, key: &str) -> Option<f64> {
        Some(self.model.get(key)? - other.get(key)?)
    }

    /// For each other ranking: its name, and then the model's lead in each of the metrics.
    #[cfg(feature = "report")]
    pub(crate) fn lead_rows(&self) -> Vec<Vec<String>> {
        let rows = self.others().map(|(name, other)| {
            let cells = Self::METRICS.iter().map(|key| {
                let lead = self.lead_over(other, key).unwrap_or(0.0);
                match self.leads.get(name).and_then(|leads| leads.margin(key)) {
                    Some(margin) => format!("{lead:+.3} ± {margin:.3}"),
                    None => format!("{lead:+.3}"),
                }
            });
            std::iter::once(name.to_owned()).chain(cells).collect()
        });
        rows.collect()
    }
}
