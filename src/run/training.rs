//! From a dataset to a run.

use super::{Dataset, Record, Run};
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut};
use crate::models::Recipe;
use crate::rank::{DEFAULT_CUTS, EmbeddingRanker, Evaluator, MakeRanker, Metrics, Scorer};
use crate::train::{Epoch, Trained, Trainer};
use crate::{Error, Result};

/// The device memory that training takes, in bytes, on `gpu` or else on a typical one.
/// Zero for a model that learns nothing.
pub fn memory_needed(gpu: Option<&Gpu>, data: &Dataset, recipe: &Recipe) -> Result<u64> {
    let planner = Gpu::planner(gpu);
    if recipe.heuristic().is_none() {
        Trainer::new(&planner, &data.train, data.valid.as_ref(), recipe)?;
    }
    Ok(planner.peak_bytes())
}

/// Trains, keeps the epoch that validated best, and measures it on the test edges.
pub fn train(
    gpu: &Gpu,
    data: Dataset,
    recipe: &Recipe,
    on_epoch: impl FnMut(&Epoch),
) -> Result<Run> {
    recipe.validate()?;
    let Dataset { ids, train, valid, test, borrowed_test } = data;
    if train.edges() == 0 {
        return Err(Error::Data("the graph has no edges to train on".into()));
    }
    let mut record = Record {
        device: format!("{} ({})", gpu.info().name, gpu.info().driver),
        seed: recipe.seed,
        settings: recipe.settings(),
        best_epoch: 0,
        valid: None,
        test: None,
        history: Vec::new(),
    };
    let measure = |ranker: MakeRanker,
                   known: &Graph,
                   held_out: &Option<HeldOut>|
     -> Result<Option<Metrics>> {
        let Some(held_out) = held_out else { return Ok(None) };
        Ok(Evaluator::new(gpu, ranker, known, &[held_out], &DEFAULT_CUTS, recipe.seed)?
            .measure()?
            .pop())
    };
    // Testing sees the validation links, as recommending will.
    let with_valid =
        |train: Graph| train.with(&valid.as_ref().map(HeldOut::pairs).unwrap_or_default());

    let (known, scorer) = if let Some(heuristic) = recipe.heuristic() {
        let scorer = Scorer::Heuristic(heuristic);
        record.valid = measure(&|request| scorer.ranker(gpu, request), &train, &valid)?;
        let known = with_valid(train);
        record.test = measure(&|request| scorer.ranker(gpu, request), &known, &test)?;
        (known, scorer)
    } else {
        let Trained { embeddings, history, best_epoch } =
            Trainer::new(gpu, &train, valid.as_ref(), recipe)?.run(on_epoch)?;
        record =
            Record { valid: history[best_epoch - 1].valid.clone(), best_epoch, history, ..record };
        let known = with_valid(train);
        record.test = measure(
            &|request| Ok(Box::new(EmbeddingRanker::new(gpu, &embeddings, request)?)),
            &known,
            &test,
        )?;
        let embeddings = embeddings.download()?;
        // The last step of an epoch can diverge after its loss was taken.
        if !embeddings.vectors.iter().flatten().all(|value| value.is_finite()) {
            return Err(Error::Diverged { epoch: best_epoch });
        }
        (known, Scorer::Embeddings(embeddings))
    };
    Ok(Run { ids, graph: known.with(&borrowed_test), scorer, record })
}
