//! The memory that a training takes, found by building it on a planner.

use super::Dataset;
use super::training::hide_links;
use crate::Result;
use crate::gpu::Gpu;
use crate::models::Recipe;
use crate::rank::{DeviceScorer, Reranker};
use crate::train::{Trainer, fit_reranker};

/// The device memory that training takes unstreamed, in bytes, on `gpu` or else on a typical one.
/// Zero for a model that learns nothing.
pub fn memory_needed(gpu: Option<&Gpu>, data: &Dataset, recipe: &Recipe) -> Result<u64> {
    recipe.validate()?;
    let planner = Gpu::planner(gpu);
    plan(&planner, data, recipe).map(|()| planner.peak_bytes())
}

/// The handle that the training fits on.
pub(super) fn fitted(gpu: &Gpu, data: &Dataset, recipe: &Recipe) -> Result<Gpu> {
    let (fitted, need) = gpu.fitted(|planner| plan(planner, data, recipe))?;
    if need > 0 && !fitted.is_streaming() {
        gpu.notice(&format!("training needs about {} of device memory", bytesize::ByteSize(need)));
    }
    Ok(fitted)
}

fn plan(planner: &Gpu, data: &Dataset, recipe: &Recipe) -> Result<()> {
    if recipe.heuristic().is_none() {
        let hidden = hide_links(&data.train, recipe);
        let seen = hidden.as_ref().map_or(&data.train, |(seen, _)| seen);
        if let Some(node2vec) = recipe.pretraining().filter(|_| data.init.is_none()) {
            Trainer::new(planner, seen, data.valid.as_ref(), &node2vec)?;
        }
        let trained = Trainer::new(planner, seen, data.valid.as_ref(), recipe)?.finish()?;
        if let Some((seen, links)) = &hidden {
            fit_reranker(planner, &trained, seen, links, recipe.seed)?;
        }
        if let Some(held_out) = data.test.as_ref().or(data.valid.as_ref()) {
            let stand_in = recipe.rerank.then(|| Reranker::zeros(seen.nodes()));
            DeviceScorer::Embeddings(&trained.embeddings, stand_in.as_ref())
                .evaluator(planner, seen, held_out, 0)?;
        }
    }
    Ok(())
}
