//! The stages of a training, from top to bottom.
//!
//! Each graph that they see has the links of the one before, and more.
//!
//! | graph | has | serves |
//! |---|---|---|
//! | visible | the training links that are not hidden | the embeddings, and the second stage's first lesson |
//! | train | the hidden links too | validation |
//! | known | the validation links too | the final epochs, and the test |
//! | whole | the test links too, unless the user gave them apart | the saved run |

use std::ops::ControlFlow;
use std::sync::Arc;

use super::checkpoint::{Checkpoint, Results, Snapshot};
use super::checkpointer::Checkpointer;
use super::epochs::Trainer;
use super::hidden::{self, Hidden};
use super::link_learner::LinkLearner;
use super::trained::Trained;
use super::{Dataset, baselines, planning, second_stage};
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut, Ids, Pair};
use crate::models::Recipe;
use crate::progress::{Epoch, Observer, OnEpoch, Stage};
use crate::ranking::{BySource, DEFAULT_CUTS, Evaluation, Heuristic, Metrics, Scorer, Scoring};
use crate::rerank::{FeatureSet, Reranker, TwoStages};
use crate::run::{Record, Run};
use crate::{Error, Result};

/// Trains in memory, and measures the result on the test edges. `on_epoch` hears of each epoch of the
/// embeddings. [`Runner::train`](crate::Runner::train) also reads the files, keeps checkpoints and
/// reports every stage.
pub fn train(
    gpu: &Gpu,
    data: Dataset,
    recipe: &Recipe,
    on_epoch: impl FnMut(&Epoch),
) -> Result<Run> {
    train_in_memory(gpu, data, recipe, &OnEpoch::new(on_epoch))
}

pub fn train_in_memory(
    gpu: &Gpu,
    data: Dataset,
    recipe: &Recipe,
    observer: &dyn Observer,
) -> Result<Run> {
    let record = data.start_record(gpu, recipe)?;
    Pipeline::new(gpu, recipe, record, observer).run(data)
}

/// Stops after the test. Returns the record, and the test's metrics for each source.
pub fn train_and_test(
    gpu: &Gpu,
    data: Dataset,
    recipe: &Recipe,
    observer: &dyn Observer,
) -> Result<(Record, BySource)> {
    let mut pipeline = Pipeline::new(gpu, recipe, data.start_record(gpu, recipe)?, observer);
    pipeline.train_and_test(data)?;
    Ok((pipeline.results.record, pipeline.by_source))
}

/// The node2vec table that the recipe's model starts from, if it starts from one.
pub fn pretrained_table(
    gpu: &Gpu,
    data: &Dataset,
    recipe: &Recipe,
    observer: &dyn Observer,
) -> Result<Option<Arc<[f32]>>> {
    let mut pipeline = Pipeline::new(gpu, recipe, data.start_record(gpu, recipe)?, observer);
    let hidden = Hidden::new(&data.train, recipe);
    pipeline.plan(data, hidden.as_ref())?;
    pipeline.first_values(data, hidden::visible(&data.train, hidden.as_ref()))
}

pub(super) struct Pipeline<'a> {
    gpu: Gpu,
    recipe: &'a Recipe,
    observer: &'a dyn Observer,
    results: Results,
    pub checkpointer: Option<Checkpointer<'a>>,
    /// The stage that it was saved in restores it.
    checkpoint: Option<Checkpoint>,
    /// The stages before this one were finished before the checkpoint was saved.
    first_stage: Stage,
    /// The metrics of each source, from the last measurement.
    by_source: BySource,
}

/// A model as the test saw it.
struct Tested {
    ids: Ids,
    known: Graph,
    borrowed_test: Vec<Pair>,
    model: Model,
}

#[expect(clippy::large_enum_variant, reason = "a training has only one")]
enum Model {
    Heuristic(Heuristic),
    Trained { trained: Trained, reranker: Option<Reranker> },
}

impl<'a> Pipeline<'a> {
    pub fn new(gpu: &Gpu, recipe: &'a Recipe, record: Record, observer: &'a dyn Observer) -> Self {
        Self {
            gpu: gpu.clone(),
            recipe,
            observer,
            results: Results {
                record,
                reranker_weights: None,
                reranker_features: FeatureSet::PLAIN,
            },
            checkpointer: None,
            checkpoint: None,
            first_stage: Stage::Planning,
            by_source: BySource::default(),
        }
    }

    pub fn resume_from(&mut self, checkpoint: Checkpoint) {
        self.results = checkpoint.results().clone();
        self.first_stage = checkpoint.stage();
        self.checkpoint = Some(checkpoint);
    }

    pub fn run(mut self, data: Dataset) -> Result<Run> {
        let Tested { ids, known, borrowed_test, model } = self.train_and_test(data)?;
        let graph = known.with(&borrowed_test);
        let (scorer, reranker) = match model {
            Model::Heuristic(heuristic) => (Scorer::Heuristic(heuristic), None),
            Model::Trained { mut trained, mut reranker } => {
                if !borrowed_test.is_empty() {
                    trained.take_in_links(&self.gpu, &known, &graph)?;
                    drop(known);
                    reranker = self.reranker(&trained, &graph)?;
                }
                (Scorer::Embeddings(trained.into_embeddings()?), reranker)
            }
        };
        let record = Record { profile: self.gpu.profile(), ..self.results.record };
        Ok(Run { ids, graph, scorer, reranker, record })
    }

    fn train_and_test(&mut self, data: Dataset) -> Result<Tested> {
        if let Some(heuristic) = self.recipe.heuristic() {
            return self.measure_heuristic(heuristic, data);
        }
        let hidden = Hidden::new(&data.train, self.recipe);
        let known = self.plan(&data, hidden.as_ref())?;
        let mut trained = self.train_both_stages(&data, hidden.as_ref())?;
        let never_shown = hidden.map(|hidden| hidden.never_shown);
        if let Some(trained) = &trained {
            self.validate(trained, &data)?;
        }

        let known = known.or_else(|| data.known()).unwrap_or_else(|| data.train.clone());
        let Dataset { ids, train, test, borrowed_test, .. } = data;
        // With times, the links include those of new nodes, which the final epochs would move too slowly.
        let needs_links = self.recipe.final_epochs == 0 || known.has_times();
        if let Some(trained) = trained.as_mut().filter(|_| needs_links) {
            let learnt = never_shown.map(|links| train.without(&links));
            trained.take_in_links(&self.gpu, learnt.as_ref().unwrap_or(&train), &known)?;
        }
        drop(train);
        let trained = self.train_final_epochs(&known, trained)?;
        let reranker = self.reranker(&trained, &known)?;
        self.test(&trained, reranker.as_ref(), &known, test.as_ref())?;
        Ok(Tested { ids, known, borrowed_test, model: Model::Trained { trained, reranker } })
    }

    /// `None` if the checkpoint is from the final epochs, which have all that they need in it.
    fn train_both_stages(
        &mut self,
        data: &Dataset,
        hidden: Option<&Hidden>,
    ) -> Result<Option<Trained>> {
        if self.first_stage == Stage::FinalEpochs {
            return Ok(None);
        }
        let visible = hidden::visible(&data.train, hidden);
        let first_values = self.first_values(data, visible)?;
        let mut trained =
            self.train_embeddings(visible, data.valid.as_ref(), first_values.as_deref())?;
        if let Some(hidden) = hidden {
            self.train_second_stage(&mut trained, hidden)?;
        }
        Ok(Some(trained))
    }

    /// Whether the stage has to run. If so, the observer hears of it.
    fn begins(&self, stage: Stage) -> bool {
        let is_due = stage >= self.first_stage && !self.results.record.interrupted;
        if is_due {
            self.observer.stage(stage);
        }
        is_due
    }

    /// Makes the device stream if the training does not fit. Returns the graph of known links, which
    /// the plan needs, unless there is no memory to hold it until later.
    fn plan(&mut self, data: &Dataset, hidden: Option<&Hidden>) -> Result<Option<Graph>> {
        self.observer.stage(Stage::Planning);
        let known = data.known();
        let plan = planning::Plan { data, hidden, known: known.as_ref(), recipe: self.recipe };
        self.gpu = plan.fit_to(&self.gpu, self.observer)?;
        Ok(known.filter(|_| !self.gpu.is_streaming()))
    }

    /// The user's vectors, a node2vec table, or `None` for noise.
    fn first_values(&self, data: &Dataset, visible: &Graph) -> Result<Option<Arc<[f32]>>> {
        let node2vec = match self.recipe.pretraining() {
            Some(node2vec) if data.init.is_none() && self.begins(Stage::Pretraining) => node2vec,
            _ => return Ok(data.init.clone()),
        };
        let mut trainer = LinkLearner::trainer(&self.gpu, visible, data.valid.as_ref(), &node2vec)?;
        trainer.learner.start(None)?;
        trainer.run(Stage::Pretraining, self.observer, |_| match &self.checkpointer {
            Some(checkpointer) if checkpointer.is_asked_to_stop() => {
                Err(Error::StoppedInPretraining)
            }
            _ => Ok(ControlFlow::Continue(())),
        })?;
        let embeddings = trainer.finish()?.into_embeddings()?;
        Ok(Some(embeddings.vectors.source()[..].into()))
    }

    fn train_embeddings(
        &mut self,
        visible: &Graph,
        valid: Option<&HeldOut>,
        first_values: Option<&[f32]>,
    ) -> Result<Trained> {
        let is_due = self.begins(Stage::Embeddings);
        let mut trainer = LinkLearner::trainer(&self.gpu, visible, valid, self.recipe)?;
        if let Some(checkpoint) = self.checkpoint.take_if(|_| !is_due) {
            let trained = trainer.learner.into_trained(self.results.record.best_epoch);
            checkpoint.restore_trained(&trained)?;
            return Ok(trained);
        }
        self.run_epochs(Stage::Embeddings, &mut trainer, first_values)?;
        self.results.record.history = trainer.position.history.clone();
        self.results.record.best_epoch = trainer.position.best_epoch;
        self.finish(trainer, visible)
    }

    fn train_second_stage(&mut self, trained: &mut Trained, hidden: &Hidden) -> Result<()> {
        if !self.begins(Stage::SecondStage) {
            return Ok(());
        }
        let weights = second_stage::fit(&self.gpu, trained, hidden, self.recipe, self.observer)?;
        self.results.reranker_features = hidden.set;
        self.results.reranker_weights = Some(weights);
        self.offer_checkpoint(Snapshot::Before { stage: Stage::Validation, trained })
    }

    fn validate(&mut self, trained: &Trained, data: &Dataset) -> Result<()> {
        let Some(valid) = &data.valid else { return Ok(()) };
        if !self.begins(Stage::Validation) {
            return Ok(());
        }
        let reranker = self.reranker(trained, &data.train)?;
        let model = TwoStages { embeddings: &trained.embeddings, reranker: reranker.as_ref() };
        self.results.record.valid = Some(self.measure(&model, &data.train, valid)?);
        if data.test.is_none() {
            self.compare_with_baselines(model, &data.train, valid)?;
        }
        // Final epochs save a checkpoint of their own after their first step.
        if self.recipe.final_epochs == 0 && data.test.is_some() {
            self.offer_checkpoint(Snapshot::Before { stage: Stage::Test, trained })?;
        }
        Ok(())
    }

    fn train_final_epochs(&mut self, known: &Graph, trained: Option<Trained>) -> Result<Trained> {
        let epochs = self.recipe.final_epochs.min(self.results.record.history.len());
        let is_due = epochs > 0 && self.begins(Stage::FinalEpochs);
        let trained = match trained {
            Some(trained) if !is_due => return Ok(trained),
            other => other,
        };
        let mut trainer =
            LinkLearner::final_trainer(&self.gpu, known, self.recipe, epochs, trained)?;
        self.run_epochs(Stage::FinalEpochs, &mut trainer, None)?;
        self.finish(trainer, known)
    }

    /// Epochs teach nothing about a node without links, so its features give it its vectors.
    fn finish(&self, trainer: Trainer<LinkLearner>, graph: &Graph) -> Result<Trained> {
        let mut trained = trainer.finish()?;
        trained.take_in_links(&self.gpu, graph, graph)?;
        Ok(trained)
    }

    fn test(
        &mut self,
        trained: &Trained,
        reranker: Option<&Reranker>,
        known: &Graph,
        test: Option<&HeldOut>,
    ) -> Result<()> {
        let Some(test) = test else { return Ok(()) };
        if !self.begins(Stage::Test) {
            return Ok(());
        }
        let model = TwoStages { embeddings: &trained.embeddings, reranker };
        self.results.record.test = Some(self.measure(&model, known, test)?);
        self.compare_with_baselines(model, known, test)
    }

    /// A model that learns nothing has only the two stages that measure.
    fn measure_heuristic(&mut self, heuristic: Heuristic, data: Dataset) -> Result<Tested> {
        if let Some(valid) = &data.valid {
            self.observer.stage(Stage::Validation);
            self.results.record.valid = Some(self.measure(&heuristic, &data.train, valid)?);
        }
        let known = data.known().unwrap_or(data.train);
        if let Some(test) = &data.test {
            self.observer.stage(Stage::Test);
            self.results.record.test = Some(self.measure(&heuristic, &known, test)?);
        }
        let Dataset { ids, borrowed_test, .. } = data;
        Ok(Tested { ids, known, borrowed_test, model: Model::Heuristic(heuristic) })
    }

    fn run_epochs(
        &mut self,
        stage: Stage,
        trainer: &mut Trainer<LinkLearner>,
        first_values: Option<&[f32]>,
    ) -> Result<()> {
        match self.checkpoint.take() {
            Some(checkpoint) => checkpoint.restore_trainer(trainer)?,
            None => trainer.learner.start(first_values)?,
        }
        let has_ended =
            trainer.run(stage, self.observer, |trainer| match &mut self.checkpointer {
                Some(checkpointer) => checkpointer.offer(
                    &self.gpu,
                    &self.results,
                    Snapshot::During { stage, trainer },
                ),
                None => Ok(ControlFlow::Continue(())),
            })?;
        self.results.record.interrupted = !has_ended;
        Ok(())
    }

    fn offer_checkpoint(&mut self, snapshot: Snapshot) -> Result<()> {
        if let Some(checkpointer) = &mut self.checkpointer {
            let next = checkpointer.offer(&self.gpu, &self.results, snapshot)?;
            self.results.record.interrupted = next.is_break();
        }
        Ok(())
    }

    fn reranker(&self, trained: &Trained, graph: &Graph) -> Result<Option<Reranker>> {
        let Results { reranker_features, reranker_weights, .. } = &self.results;
        trained.reranker(&self.gpu, *reranker_features, reranker_weights.as_deref(), graph)
    }

    /// The test edges come last, so their groups by degree are the ones that stay.
    fn measure(
        &mut self,
        model: &dyn Scoring,
        graph: &Graph,
        held_out: &HeldOut,
    ) -> Result<Metrics> {
        let evaluation = Evaluation::measure(
            &self.gpu,
            model,
            graph,
            held_out,
            &DEFAULT_CUTS,
            self.recipe.seed,
        )?;
        self.results.record.by_degree = evaluation.by_degree;
        self.by_source = evaluation.by_source;
        Ok(evaluation.overall)
    }

    fn compare_with_baselines(
        &mut self,
        model: TwoStages,
        graph: &Graph,
        held_out: &HeldOut,
    ) -> Result<()> {
        if let Some(sample) = baselines::sample(graph, held_out, self.recipe) {
            let baselines = baselines::measure(&self.gpu, model, graph, &sample, self.recipe)?;
            self.results.record.baselines = Some(baselines);
        }
        Ok(())
    }
}
