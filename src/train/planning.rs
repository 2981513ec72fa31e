//! The device memory that a training takes, found by building each of its stages on a planner.

use bytesize::ByteSize;

use super::hidden::{self, Hidden};
use super::link_learner::LinkLearner;
use super::trained::Trained;
use super::{Dataset, baselines, second_stage};
use crate::Result;
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut};
use crate::models::Recipe;
use crate::progress::Observer;
use crate::ranking::{DEFAULT_CUTS, Evaluation};
use crate::rerank::{self, Reranker, TwoStages};

/// The device memory that training takes unstreamed, in bytes, on `gpu` or else on a typical one.
/// Zero for a model that learns nothing.
pub fn memory_needed(gpu: Option<&Gpu>, data: &Dataset, recipe: &Recipe) -> Result<u64> {
    recipe.validate()?;
    if recipe.heuristic().is_some() {
        return Ok(0);
    }
    let hidden = Hidden::new(&data.train, recipe);
    let known = data.known();
    let planner = Gpu::planner(gpu);
    Plan { data, hidden: hidden.as_ref(), known: known.as_ref(), recipe }.build(&planner)?;
    Ok(planner.peak_bytes())
}

pub(super) struct Plan<'a> {
    pub data: &'a Dataset,
    pub hidden: Option<&'a Hidden>,
    pub known: Option<&'a Graph>,
    pub recipe: &'a Recipe,
}

impl Plan<'_> {
    /// A handle on which the training fits.
    pub fn fit_to(&self, gpu: &Gpu, observer: &dyn Observer) -> Result<Gpu> {
        let (fitted, bytes) = gpu.fitted(|planner| self.build(planner))?;
        if !fitted.is_streaming() {
            observer.notice(&format!("training needs {} of device memory", ByteSize(bytes)).into());
        }
        Ok(fitted)
    }

    /// Allocates what each stage does, for as long as the stage does.
    fn build(&self, planner: &Gpu) -> Result<()> {
        let Self { data, hidden, recipe, .. } = *self;
        let visible = hidden::visible(&data.train, hidden);
        let known = self.known.unwrap_or(&data.train);
        let valid = data.valid.as_ref();
        let stand_in = hidden.map(|hidden| Reranker::zeros(hidden.set, visible.nodes()));

        if let Some(node2vec) = recipe.pretraining().filter(|_| data.init.is_none()) {
            LinkLearner::trainer(planner, visible, valid, &node2vec)?;
        }
        let mut trained =
            LinkLearner::trainer(planner, visible, valid, recipe)?.learner.into_trained(0);
        if let Some((hidden, stand_in)) = hidden.zip(stand_in.as_ref()) {
            second_stage::plan(
                planner,
                &trained.embeddings,
                hidden,
                &data.train,
                stand_in,
                recipe,
            )?;
        }
        if let Some(valid) = valid {
            self.measure(planner, &trained, stand_in.as_ref(), &data.train, valid)?;
        }
        if recipe.final_epochs > 0 {
            let trainer = LinkLearner::final_trainer(planner, known, recipe, 1, Some(trained))?;
            trained = trainer.learner.into_trained(0);
        }
        if hidden.is_some() {
            rerank::plan_node_features(planner, known, trained.embeddings.target())?;
        }
        if let Some(test) = &data.test {
            self.measure(planner, &trained, stand_in.as_ref(), known, test)?;
        }
        Ok(())
    }

    fn measure(
        &self,
        planner: &Gpu,
        trained: &Trained,
        reranker: Option<&Reranker>,
        graph: &Graph,
        held_out: &HeldOut,
    ) -> Result<()> {
        let model = TwoStages { embeddings: &trained.embeddings, reranker };
        Evaluation::ranker(planner, &model, graph, held_out, &DEFAULT_CUTS, 0)?;
        if let Some(sample) = baselines::sample(graph, held_out, self.recipe) {
            Evaluation::ranker(planner, &trained.embeddings, graph, &sample, &DEFAULT_CUTS, 0)?;
        }
        Ok(())
    }
}
