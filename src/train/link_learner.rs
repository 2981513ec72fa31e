//! A model that learns to predict links, as the training loop sees it.

use std::cell::OnceCell;

use super::epochs::{Learner, Schedule, Trainer, Validation};
use super::programs::{Embed, Step};
use super::trained::Trained;
use crate::Result;
use crate::gpu::{Gpu, Program, Table};
use crate::graph::{Graph, HeldOut};
use crate::models::{self, Model, Outputs, Recipe};
use crate::ops::{self, Clock};
use crate::progress::Epoch;
use crate::ranking::{Evaluator, Metrics};

/// Epochs are compared by validation recall at this length, and then by NDCG.
pub const SELECTION_CUT: usize = 100;

/// Making one allocates and records everything that training needs, and runs nothing.
pub struct LinkLearner {
    model: Box<dyn Model>,
    outputs: Outputs,
    step: Step,
    embed: Embed,
    validator: Option<Evaluator>,
    /// Whether final epochs will go on from the best weights. Only then are those kept.
    has_final_epochs: bool,
    best_weights: Vec<Table>,
    keep_as_best: Program,
    /// Present in the final epochs.
    restore_best: Option<Program>,
}

impl LinkLearner {
    pub fn trainer(
        gpu: &Gpu,
        graph: &Graph,
        valid: Option<&HeldOut>,
        recipe: &Recipe,
    ) -> Result<Trainer<Self>> {
        let learner = Self::new(gpu, graph, valid, recipe, None)?;
        // Nothing can show a gain without validation, so patience runs out at once.
        let most_epochs =
            if valid.is_some() { recipe.epochs } else { recipe.epochs.min(recipe.patience) };
        let schedule = learner.schedule(graph, recipe, most_epochs);
        Ok(Trainer::new(learner, schedule))
    }

    /// Goes on from `trained`, on a graph with more links. Without it, the trainer can only resume.
    pub(super) fn final_trainer(
        gpu: &Gpu,
        graph: &Graph,
        recipe: &Recipe,
        epochs: usize,
        trained: Option<Trained>,
    ) -> Result<Trainer<Self>> {
        let mut learner = Self::new(gpu, graph, None, recipe, trained)?;
        let mut restore_best = Program::new(gpu);
        ops::copy_tables(
            &mut restore_best,
            learner.latest_and_best().map(|(latest, best)| (best, latest)),
        );
        learner.restore_best = Some(restore_best);
        let schedule = learner.schedule(graph, recipe, epochs);
        Ok(Trainer::new(learner, schedule))
    }

    fn new(
        gpu: &Gpu,
        graph: &Graph,
        valid: Option<&HeldOut>,
        recipe: &Recipe,
        trained: Option<Trained>,
    ) -> Result<Self> {
        recipe.precision.check(gpu)?;
        let (earlier, earlier_weights) = trained.map(Trained::into_parts).unzip();
        let (model, outputs) = models::build(gpu, graph, recipe, earlier)?;
        let step = Step::new(gpu, graph, recipe, &*model);
        let embed = Embed::new(gpu, graph, recipe, &*model, &outputs);
        let evaluator = |valid| Evaluator::new(gpu, &outputs.latest, graph, valid, recipe.seed);
        let validator = valid.map(evaluator).transpose()?;
        let has_final_epochs = recipe.final_epochs > 0;
        let best_weights = match earlier_weights {
            Some(weights) => weights,
            None if has_final_epochs => {
                step.parameters.iter().map(|weights| weights.value().zeros_like(gpu)).collect()
            }
            None => Vec::new(),
        };
        let mut learner = Self {
            model,
            outputs,
            step,
            embed,
            validator,
            has_final_epochs,
            best_weights,
            keep_as_best: Program::new(gpu),
            restore_best: None,
        };
        learner.keep_as_best =
            Program::of(gpu, |program| ops::copy_tables(program, learner.latest_and_best()));
        Ok(learner)
    }

    fn schedule(&self, graph: &Graph, recipe: &Recipe, most_epochs: usize) -> Schedule {
        let examples = self.model.own_examples().unwrap_or(graph.outward().entries());
        let drawn = examples as f64 * recipe.epoch_share;
        let steps_per_epoch = recipe.min_steps.max((drawn / recipe.batch as f64).ceil() as usize);
        Schedule {
            steps_per_epoch,
            epochs_per_validation: 1,
            most_epochs,
            patience: recipe.patience,
        }
    }

    fn latest_and_best(&self) -> impl Iterator<Item = (&Table, &Table)> {
        let vectors = self.outputs.latest.iter().zip(self.outputs.best.iter());
        let weights = self.step.parameters.iter().map(|parameter| parameter.value());
        vectors.chain(weights.zip(&self.best_weights))
    }

    /// Every table that cannot be worked out again from the others, in a checkpoint's order.
    pub(super) fn tables(&self) -> Vec<&Table> {
        let mut tables = Vec::new();
        tables.extend(self.step.parameters.iter().flat_map(|parameter| parameter.with_moments()));
        tables.extend(&self.best_weights);
        tables.extend(self.outputs.best.iter());
        let has_running_mean = self.outputs.unaveraged.is_some();
        if has_running_mean {
            tables.extend(self.outputs.latest.iter());
        }
        tables.extend(self.model.saved_table());
        tables
    }

    /// `first_values` replace the noise that the model would start from.
    pub fn start(&self, first_values: Option<&[f32]>) -> Result<()> {
        let Some(restore_best) = &self.restore_best else { return self.model.start(first_values) };
        restore_best.run()?;
        self.model.continue_from_best()
    }

    /// In place of [`start`](Self::start), once the tables and the clock are as they were after `history`.
    pub(super) fn resume(&mut self, history: &[Epoch]) -> Result<()> {
        let refreshes = history.iter().filter(|epoch| epoch.refreshed);
        self.model.resume(&refreshes.map(|epoch| epoch.epoch).collect::<Vec<_>>())
    }

    /// Frees all but the best epoch's tables.
    pub(super) fn into_trained(self, best_epoch: usize) -> Trained {
        let frozen_table = self.model.frozen_table().filter(|_| self.has_final_epochs).cloned();
        Trained {
            embeddings: self.outputs.best,
            weights: self.best_weights,
            frozen_table,
            best_epoch,
            on_host: OnceCell::new(),
        }
    }
}

impl Trainer<LinkLearner> {
    /// The best so far, or before the first epoch has ended, what the steps have come to.
    pub(super) fn finish(self) -> Result<Trained> {
        let learner = self.learner;
        if self.position.best_epoch == 0 && learner.restore_best.is_none() {
            learner.embed.first.run()?;
            learner.keep_as_best.run()?;
        }
        Ok(learner.into_trained(self.position.best_epoch))
    }
}

impl Learner for LinkLearner {
    fn step(&self) -> &Program {
        &self.step.program
    }

    fn clock(&self) -> &Clock {
        &self.step.clock
    }

    fn validate(&mut self, epoch: usize, best: Option<&Epoch>) -> Result<Validation> {
        let has_earlier_vectors = epoch > 1 || self.restore_best.is_some();
        let embed = if has_earlier_vectors { &self.embed.later } else { &self.embed.first };
        embed.run()?;
        let Some(validator) = &self.validator else {
            return Ok(Validation { metrics: None, is_best: true });
        };
        let metrics = validator.measure()?;
        let quality =
            |metrics: &Metrics| (metrics.recall(SELECTION_CUT), metrics.ndcg(SELECTION_CUT));
        let best = best.and_then(|best| best.valid.as_ref());
        let is_best = best.is_none_or(|best| quality(&metrics) > quality(best));
        Ok(Validation { metrics: Some(metrics), is_best })
    }

    fn keep_as_best(&self) -> Result<()> {
        self.keep_as_best.run()
    }

    fn after_epoch(&mut self, epoch: usize, best_epoch: usize) -> Result<bool> {
        self.model.after_epoch(epoch, best_epoch)
    }
}
