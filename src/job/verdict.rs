//! What a user should know before trusting a model's metrics.

use super::Runner;
use crate::graph::FEW_SOURCES;
use crate::run::{Baselines, Record};

const METRIC: &str = "recall@100";
/// A baseline that is this far ahead is worth a warning, even if chance could explain it.
const NOTABLE_LEAD: f64 = 0.01;

impl Runner {
    pub(super) fn warn_of_weak_results(&self, record: &Record) {
        self.warn_of_few_sources(record.measured_sources());
        let Some(baselines) = &record.baselines else { return };
        for (name, leads) in
            baselines.leads.iter().filter(|(name, _)| *name != Baselines::EMBEDDINGS)
        {
            let Some((lead, margin)) = leads.get(METRIC).zip(leads.margin(METRIC)) else {
                continue;
            };
            if -lead > margin.min(NOTABLE_LEAD) {
                self.warn(format!(
                    "{name}, which learns nothing, beats this model by {:.3} ± {margin:.3} in {METRIC}",
                    -lead
                ));
            }
        }
    }

    pub(super) fn warn_of_few_sources(&self, sources: usize) {
        if (1..FEW_SOURCES).contains(&sources) {
            self.warn(format!(
                "too few sources were measured ({sources}) for the metrics to say much; see their intervals"
            ));
        }
    }
}
