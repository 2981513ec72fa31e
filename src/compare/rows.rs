//! Each contender's means over its seeds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Trial;
use crate::models::Recipe;
use crate::ranking::{BySource, Metrics};
use crate::settings::Settings;

/// A model's trials, and the failure that ended them if one did.
pub struct Contender {
    pub name: String,
    pub recipe: Recipe,
    pub trials: Vec<Trial>,
    pub error: Option<String>,
}

impl Contender {
    fn by_source(&self) -> Option<BySource> {
        BySource::mean_of(&self.trials.iter().map(|trial| &trial.by_source).collect::<Vec<_>>())
    }
}

/// Means over the seeds that finished. A model with none has only its name, settings and error.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ComparisonRow {
    pub model: String,
    pub error: Option<String>,
    pub seconds: Option<f64>,
    pub epoch_seconds: Option<f64>,
    pub peak_gpu_bytes: Option<u64>,
    /// Its margins are over sources, each with its mean over the seeds.
    pub test: Option<Metrics>,
    /// The sample standard deviation over the seeds. It needs two.
    pub test_spread: Option<Metrics>,
    /// How far it is above the first model, with margins from each source's difference.
    pub lead: Option<Metrics>,
    /// For each other model, the time to reach the best validation recall that it had with the
    /// same seed. Absent unless every seed reached it.
    pub seconds_to_reach: BTreeMap<String, Option<f64>>,
    pub settings: Settings,
    pub trials: Vec<Trial>,
}

/// A row for each contender, in order.
pub fn compare(contenders: &[Contender]) -> Vec<ComparisonRow> {
    let first = contenders.first().and_then(Contender::by_source);
    let rows = contenders.iter().enumerate().map(|(index, contender)| {
        let Contender { name, recipe, trials, error } = contender;
        let by_source = contender.by_source();
        let lead = by_source.as_ref().zip(first.as_ref()).and_then(|(own, first)| own.minus(first));
        let tests: Vec<_> = trials.iter().map(|trial| &trial.test).collect();
        let mut test = Metrics::combine(&tests, mean);
        if let Some((test, by_source)) = test.as_mut().zip(by_source) {
            test.overlay(by_source.means());
        }
        let others = contenders.iter().filter(|other| other.name != *name).map(|other| {
            let times = trials
                .iter()
                .zip(&other.trials)
                .map(|(own, theirs)| own.seconds_to_reach(theirs.best_recall()));
            (other.name.clone(), times.collect::<Option<Vec<_>>>().and_then(|times| mean(&times)))
        });
        ComparisonRow {
            model: name.clone(),
            error: error.clone(),
            seconds: mean(&trials.iter().map(|trial| trial.seconds).collect::<Vec<_>>()),
            epoch_seconds: mean(
                &trials.iter().filter_map(|trial| trial.epoch_seconds).collect::<Vec<_>>(),
            ),
            peak_gpu_bytes: trials.iter().map(|trial| trial.peak_gpu_bytes).max(),
            test,
            lead: lead.filter(|_| index > 0).map(|lead| lead.means()),
            test_spread: Metrics::combine(&tests, standard_deviation),
            seconds_to_reach: others.collect(),
            settings: recipe.settings(),
            trials: trials.clone(),
        }
    });
    rows.collect()
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn standard_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values).filter(|_| values.len() > 1)?;
    Some(
        (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
            / (values.len() - 1) as f64)
            .sqrt(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contender(name: &str, curves: &[&[(f64, f64)]]) -> Contender {
        let trials = curves.iter().map(|curve| Trial {
            seed: 0,
            seconds: 9.0,
            epochs: curve.len(),
            epoch_seconds: None,
            peak_gpu_bytes: 0,
            valid: Metrics::default(),
            test: serde_json::from_value(serde_json::json!({ "recall@100": curve[0].1 })).unwrap(),
            curve: curve.to_vec(),
            by_source: BySource::default(),
        });
        Contender {
            name: name.into(),
            recipe: Recipe::default(),
            trials: trials.collect(),
            error: None,
        }
    }

    #[test]
    fn times_and_deviations_are_taken_seed_by_seed() {
        let rows = compare(&[
            contender("strong", &[&[(1.0, 0.25), (2.0, 0.5)], &[(4.0, 0.75)]]),
            contender("weak", &[&[(1.0, 0.5), (2.0, 0.1)], &[(1.0, 0.5)]]),
            contender("failed", &[]),
        ]);
        assert_eq!(
            (rows[0].seconds_to_reach["weak"], rows[1].seconds_to_reach["strong"]),
            (Some(3.0), None)
        );
        assert_eq!(rows[0].test.as_ref().unwrap().recall(100), Some(0.5));
        assert_eq!(rows[0].test_spread.as_ref().unwrap().recall(100), Some(0.125f64.sqrt()));
        assert!(rows[2].test.is_none() && rows[0].seconds_to_reach["failed"].is_none());
    }
}
