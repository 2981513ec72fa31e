//! Epochs, validation, early stopping and the best table.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::programs::{Step, embed_all};
use crate::gpu::{Gpu, Program};
use crate::graph::{Graph, HeldOut};
use crate::models::{self, Model, Outputs, Recipe};
use crate::rank::{
    DEFAULT_CUTS, DeviceEmbeddings, EmbeddingRanker, Evaluator, MakeRanker, Metrics,
};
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
    pub history: Vec<Epoch>,
    pub best_epoch: usize,
}

pub struct Trainer {
    model: Box<dyn Model>,
    outputs: Outputs,
    step: Step,
    embed: Program,
    keep_as_best: Program,
    validator: Option<Evaluator>,
    steps_per_epoch: usize,
    most_epochs: usize,
    patience: usize,
}

impl Trainer {
    /// Allocates and records everything that training needs, and runs nothing.
    pub fn new(gpu: &Gpu, graph: &Graph, valid: Option<&HeldOut>, recipe: &Recipe) -> Result<Self> {
        recipe.validate()?;
        recipe.precision.check(gpu)?;
        let (model, outputs) = models::build(gpu, graph, recipe)
            .ok_or_else(|| Error::Usage("this model learns nothing".into()))?;
        let ranker: MakeRanker =
            &|request| Ok(Box::new(EmbeddingRanker::new(gpu, &outputs.latest, request)?));
        let validator = valid
            .map(|valid| Evaluator::new(gpu, ranker, graph, &[valid], &DEFAULT_CUTS, recipe.seed))
            .transpose()?;
        let drawn = graph.outward().entries() as f64 * recipe.epoch_share;
        Ok(Self {
            step: Step::new(gpu, graph, recipe, &*model),
            embed: embed_all(gpu, recipe, &*model, &outputs.latest),
            keep_as_best: Program::of(gpu, |program| {
                for (latest, best) in outputs.latest.iter().zip(outputs.best.iter()) {
                    ops::copy_table(program, latest, best);
                }
            }),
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

    pub fn run(mut self, mut on_epoch: impl FnMut(&Epoch)) -> Result<Trained> {
        let started = Instant::now();
        self.model.start()?;
        let mut history: Vec<Epoch> = Vec::new();
        let mut best_epoch = 0;
        for epoch in 1.. {
            let loss = self.step.run(self.steps_per_epoch)?;
            if !loss.is_finite() {
                return Err(Error::Diverged { epoch });
            }
            self.embed.run()?;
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
        Ok(Trained { embeddings: self.outputs.best, history, best_epoch })
    }
}

fn improves(latest: Option<&Metrics>, best: Option<&Metrics>) -> bool {
    let quality = |metrics: &Metrics| (metrics.recall(SELECTION_CUT), metrics.ndcg(SELECTION_CUT));
    latest.zip(best).is_none_or(|(latest, best)| quality(latest) > quality(best))
}
