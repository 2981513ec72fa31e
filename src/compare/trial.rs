//! One timed training.

use std::cell::RefCell;
use std::time::Instant;

use serde::Serialize;

use crate::Result;
use crate::gpu::{Gpu, GpuOptions};
use crate::models::Recipe;
use crate::progress::{Epoch, Observer, OnEpoch, Stage};
use crate::ranking::{BySource, Metrics};
use crate::train::{Dataset, SELECTION_CUT, train_and_test};

/// One training.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    pub seed: u32,
    /// From the graph in memory to the test metrics.
    pub seconds: f64,
    pub epochs: usize,
    /// With its validation and refresh. Absent for a model that learns nothing.
    pub epoch_seconds: Option<f64>,
    pub peak_gpu_bytes: u64,
    pub valid: Metrics,
    pub test: Metrics,
    /// Seconds and validation Recall@100 after each epoch.
    pub curve: Vec<(f64, f64)>,
    #[serde(skip)]
    pub(super) by_source: BySource,
}

impl Trial {
    /// Each trial opens the device anew, so that one's memory or failure cannot touch another.
    pub fn run(
        options: &GpuOptions,
        data: &Dataset,
        recipe: &Recipe,
        on_epoch: impl FnMut(&Epoch),
    ) -> Result<Self> {
        Self::observed(options, data.clone(), recipe, &OnEpoch::new(on_epoch))
    }

    pub(super) fn observed(
        options: &GpuOptions,
        data: Dataset,
        recipe: &Recipe,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let gpu = Gpu::open(options)?;
        // The baselines are contenders of their own.
        let recipe = Recipe { baseline_sources: 0, ..recipe.clone() };
        let stopwatch = Stopwatch { observer, started: Instant::now(), curve: RefCell::default() };
        let (record, by_source) = train_and_test(&gpu, data, &recipe, &stopwatch)?;
        let seconds = stopwatch.started.elapsed().as_secs_f64();
        // The first epoch also pays for set-up, so it counts only if it is the only one.
        let epoch_seconds = match &record.history[..] {
            [first, .., last] => Some((last.seconds - first.seconds) / (last.epoch - 1) as f64),
            epochs => epochs.first().map(|only| only.seconds),
        };
        let mut curve = stopwatch.curve.into_inner();
        if curve.is_empty() {
            curve.push((seconds, recall(record.valid.as_ref())));
        }
        Ok(Self {
            seed: recipe.seed,
            seconds,
            epochs: record.history.len(),
            epoch_seconds,
            peak_gpu_bytes: gpu.peak_bytes(),
            valid: record.valid.unwrap_or_default(),
            test: record.test.unwrap_or_default(),
            curve,
            by_source,
        })
    }

    pub(super) fn best_recall(&self) -> f64 {
        self.curve.iter().map(|&(_, recall)| recall).fold(0.0, f64::max)
    }

    pub(super) fn seconds_to_reach(&self, wanted: f64) -> Option<f64> {
        self.curve.iter().find_map(|&(seconds, recall)| (recall >= wanted).then_some(seconds))
    }
}

fn recall(metrics: Option<&Metrics>) -> f64 {
    metrics.and_then(|metrics| metrics.recall(SELECTION_CUT)).unwrap_or(0.0)
}

/// Notes when each epoch ends, and passes progress on.
struct Stopwatch<'a> {
    observer: &'a dyn Observer,
    started: Instant,
    curve: RefCell<Vec<(f64, f64)>>,
}

impl Observer for Stopwatch<'_> {
    fn stage(&self, stage: Stage) {
        self.observer.stage(stage);
    }

    fn progress(&self, share: f64) {
        self.observer.progress(share);
    }

    fn epoch(&self, stage: Stage, epoch: &Epoch) {
        if stage == Stage::Embeddings {
            let seconds = self.started.elapsed().as_secs_f64();
            self.curve.borrow_mut().push((seconds, recall(epoch.valid.as_ref())));
        }
        self.observer.epoch(stage, epoch);
    }
}
