//! Epochs, validation, early stopping and the best table.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::programs::{Embed, Step};
use crate::gpu::{Gpu, Program, Table};
use crate::graph::{Graph, HeldOut};
use crate::models::{self, Model, Outputs, Recipe};
use crate::rank::{DEFAULT_CUTS, DeviceEmbeddings, DeviceScorer, Embeddings, Evaluator, Metrics};
use crate::{Error, Result, ops};

/// Epochs are compared by validation recall at this length, and then by NDCG.
pub const SELECTION_CUT: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// Counted from 1.
    pub epoch: usize,
    pub loss: f64,
    /// Absent on a graph too small to hold any edge out.
    pub valid: Option<Metrics>,
    /// Whether a refresh followed the epoch.
    pub refreshed: bool,
    /// Since training began. It is not saved, so that equal runs save equal bytes.
    #[serde(skip)]
    pub seconds: f64,
}

pub struct Trained {
    pub embeddings: DeviceEmbeddings,
    /// The weights of the best epoch, if the recipe has final epochs to go on from them.
    weights: Vec<Table>,
    pub history: Vec<Epoch>,
    pub best_epoch: usize,
}

impl Trained {
    pub fn download(&self) -> Result<Embeddings> {
        let embeddings = self.embeddings.download()?;
        // The last step of an epoch can diverge after its loss was taken.
        let is_finite = embeddings.vectors.iter().flatten().all(|value| value.is_finite());
        is_finite.then_some(embeddings).ok_or(Error::Diverged { epoch: self.best_epoch })
    }
}

pub struct Trainer {
    model: Box<dyn Model>,
    outputs: Outputs,
    step: Step,
    embed: Embed,
    best_weights: Vec<Table>,
    /// Present if the model has been trained before.
    restore_best: Option<Program>,
    keep_as_best: Program,
    validator: Option<Evaluator>,
    steps_per_epoch: usize,
    most_epochs: usize,
    patience: usize,
}

impl Trainer {
    /// Allocates and records everything that training needs, and runs nothing.
    pub fn new(gpu: &Gpu, graph: &Graph, valid: Option<&HeldOut>, recipe: &Recipe) -> Result<Self> {
        Self::build(gpu, graph, valid, recipe, None)
    }

    /// Goes on from the best epoch of `trained` on a graph with more links, for the final epochs.
    pub fn continuing(gpu: &Gpu, graph: &Graph, recipe: &Recipe, trained: Trained) -> Result<Self> {
        let most_epochs = recipe.final_epochs.min(trained.history.len());
        Ok(Self { most_epochs, ..Self::build(gpu, graph, None, recipe, Some(trained))? })
    }

    fn build(
        gpu: &Gpu,
        graph: &Graph,
        valid: Option<&HeldOut>,
        recipe: &Recipe,
        earlier: Option<Trained>,
    ) -> Result<Self> {
        recipe.precision.check(gpu)?;
        let (best, earlier_weights) =
            earlier.map(|earlier| (earlier.embeddings, earlier.weights)).unzip();
        let continues = best.is_some();
        let (model, outputs) = models::build(gpu, graph, recipe, best)
            .ok_or_else(|| Error::Usage("this model learns nothing".into()))?;
        let ranker = DeviceScorer::Embeddings(&outputs.latest, None);
        let validator = valid
            .map(|valid| Evaluator::new(gpu, ranker, graph, &[valid], &DEFAULT_CUTS, recipe.seed))
            .transpose()?;
        let drawn = graph.outward().entries() as f64 * recipe.epoch_share;
        let step = Step::new(gpu, graph, recipe, &*model);
        let weights = step.parameters.iter().map(|parameter| parameter.value());
        let best_weights = earlier_weights.unwrap_or_else(|| {
            weights
                .clone()
                .filter(|_| recipe.final_epochs > 0)
                .map(|table| table.zeros_like(gpu))
                .collect()
        });
        let latest_and_best = || {
            outputs.latest.iter().zip(outputs.best.iter()).chain(weights.clone().zip(&best_weights))
        };
        Ok(Self {
            embed: Embed::new(gpu, recipe, &*model, &outputs),
            restore_best: continues.then(|| {
                Program::of(gpu, |program| {
                    latest_and_best()
                        .for_each(|(latest, best)| ops::copy_table(program, best, latest));
                })
            }),
            keep_as_best: Program::of(gpu, |program| {
                latest_and_best().for_each(|(latest, best)| ops::copy_table(program, latest, best));
            }),
            best_weights,
            step,
            steps_per_epoch: recipe.min_steps.max((drawn / recipe.batch as f64).ceil() as usize),
            // Nothing can show a gain without validation, so patience runs out at once.
            most_epochs: if valid.is_some() {
                recipe.epochs
            } else {
                recipe.epochs.min(recipe.patience)
            },
            patience: recipe.patience,
            model,
            outputs,
            validator,
        })
    }

    /// What [`run`](Self::run) would leave on the device, for a planner.
    pub fn skip(self) -> Trained {
        Trained {
            embeddings: self.outputs.best,
            weights: self.best_weights,
            history: Vec::new(),
            best_epoch: 0,
        }
    }

    pub fn run(mut self, mut on_epoch: impl FnMut(&Epoch)) -> Result<Trained> {
        let started = Instant::now();
        match &self.restore_best {
            Some(restore) => restore.run().and_then(|()| self.model.continue_from_best())?,
            None => self.model.start()?,
        }
        let mut history: Vec<Epoch> = Vec::new();
        let mut best_epoch = 0;
        for epoch in 1.. {
            let loss = self.step.run(self.steps_per_epoch)?;
            if !loss.is_finite() {
                return Err(Error::Diverged { epoch });
            }
            let has_mean = epoch > 1 || self.restore_best.is_some();
            (if has_mean { &self.embed.later } else { &self.embed.first }).run()?;
            let valid = self
                .validator
                .as_ref()
                .map(Evaluator::measure)
                .transpose()?
                .and_then(|mut sets| sets.pop());
            if best_epoch == 0 || improves(valid.as_ref(), history[best_epoch - 1].valid.as_ref()) {
                self.keep_as_best.run()?;
                best_epoch = epoch;
            }
            let done = epoch == self.most_epochs || epoch - best_epoch >= self.patience;
            let refreshed = !done && self.model.after_epoch(epoch, best_epoch)?;
            let seconds = started.elapsed().as_secs_f64();
            history.push(Epoch { epoch, loss, valid, refreshed, seconds });
            on_epoch(&history[epoch - 1]);
            if done {
                break;
            }
        }
        Ok(Trained {
            embeddings: self.outputs.best,
            weights: self.best_weights,
            history,
            best_epoch,
        })
    }
}

fn improves(latest: Option<&Metrics>, best: Option<&Metrics>) -> bool {
    let quality = |metrics: &Metrics| (metrics.recall(SELECTION_CUT), metrics.ndcg(SELECTION_CUT));
    latest.zip(best).is_none_or(|(latest, best)| quality(latest) > quality(best))
}
