//! From a dataset to a run.

use super::{Dataset, Record, Run};
use crate::gpu::Gpu;
use crate::models::Recipe;
use crate::rank::{DEFAULT_CUTS, Evaluator};
use crate::train::{Epoch, Trained, Trainer};
use crate::{Error, Result};

/// The device memory that training takes, in bytes, on `gpu` or else on a typical one.
pub fn memory_needed(gpu: Option<&Gpu>, data: &Dataset, recipe: &Recipe) -> Result<u64> {
    let planner = Gpu::planner(gpu);
    Trainer::new(&planner, &data.train, data.valid.as_ref(), recipe)?;
    Ok(planner.peak_bytes())
}

/// Trains, keeps the epoch that validated best, and measures it on the test edges.
pub fn train(
    gpu: &Gpu,
    data: Dataset,
    recipe: &Recipe,
    on_epoch: impl FnMut(&Epoch),
) -> Result<Run> {
    let Dataset { ids, train, valid, test, borrowed_test } = data;
    let Trained { embeddings, history, best_epoch } =
        Trainer::new(gpu, &train, valid.as_ref(), recipe)?.run(on_epoch)?;
    let known = train.with(&valid.map(|valid| valid.pairs()).unwrap_or_default());
    drop(train);
    let test = test
        .map(|test| {
            Evaluator::new(gpu, &embeddings, &known, &test, &DEFAULT_CUTS, recipe.seed)?.measure()
        })
        .transpose()?;
    let embeddings = embeddings.download()?;
    // The last step of an epoch can diverge after its loss was taken.
    if !embeddings.vectors.iter().flatten().all(|value| value.is_finite()) {
        return Err(Error::Diverged { epoch: best_epoch });
    }
    let record = Record {
        device: format!("{} ({})", gpu.info().name, gpu.info().driver),
        seed: recipe.seed,
        settings: recipe.settings(),
        best_epoch,
        valid: history[best_epoch - 1].valid.clone(),
        test,
        history,
    };
    Ok(Run { ids, graph: known.with(&borrowed_test), embeddings, record })
}
