//! From a dataset to a run.

use super::baselines::Baselines;
use super::{Dataset, Record, Run};
use crate::gpu::Gpu;
use crate::graph::{self, Graph, HeldOut};
use crate::models::Recipe;
use crate::rank::{DeviceScorer, Embeddings, Metrics, Reranker, Scorer};
use crate::train::{Epoch, Trained, Trainer, fit_reranker};
use crate::{Error, Result};

/// The device memory that training takes, in bytes, on `gpu` or else on a typical one.
/// Zero for a model that learns nothing.
pub fn memory_needed(gpu: Option<&Gpu>, data: &Dataset, recipe: &Recipe) -> Result<u64> {
    recipe.validate()?;
    let planner = Gpu::planner(gpu);
    if recipe.heuristic().is_none() {
        learn(&planner, &data.train, data.valid.as_ref(), recipe, |trainer| Ok(trainer.skip()))?;
    }
    Ok(planner.peak_bytes())
}

/// Trains, goes on from the epoch that validated best, and measures the result on the test edges.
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
        baselines: None,
        history: Vec::new(),
    };
    let measure = |scorer: DeviceScorer,
                   known: &Graph,
                   held_out: &Option<HeldOut>|
     -> Result<Option<Metrics>> {
        held_out
            .as_ref()
            .map(|held_out| scorer.measure(gpu, known, held_out, recipe.seed))
            .transpose()
    };
    let compare = |scorer: DeviceScorer, known: &Graph, held_out: &Option<HeldOut>| {
        let wanted = held_out.as_ref().filter(|_| recipe.baseline_sources > 0);
        wanted.map(|held_out| Baselines::measure(gpu, scorer, known, held_out, recipe)).transpose()
    };
    // Testing sees the validation links, as recommending will.
    let with_valid =
        |train: Graph| train.with(&valid.as_ref().map(HeldOut::pairs).unwrap_or_default());

    let (graph, scorer, reranker) = if let Some(heuristic) = recipe.heuristic() {
        let scorer = DeviceScorer::Heuristic(heuristic);
        record.valid = measure(scorer, &train, &valid)?;
        let known = with_valid(train);
        record.test = measure(scorer, &known, &test)?;
        (known.with(&borrowed_test), Scorer::Heuristic(heuristic), None)
    } else {
        let (mut trained, reranker) =
            learn(gpu, &train, valid.as_ref(), recipe, |trainer| trainer.run(on_epoch))?;
        (record.history, record.best_epoch) = (trained.history.clone(), trained.best_epoch);
        let adapted = |graph: &Graph, embeddings: &Embeddings| {
            reranker.as_ref().map(|fitted| fitted.adapted(graph, embeddings))
        };
        let second_stage = adapted(&train, &trained.download()?);
        let scorer = DeviceScorer::Embeddings(&trained.embeddings, second_stage.as_ref());
        record.valid = measure(scorer, &train, &valid)?;
        if test.is_none() {
            record.baselines = compare(scorer, &train, &valid)?;
        }
        let known = with_valid(train);
        if recipe.final_epochs > 0 {
            trained = Trainer::continuing(gpu, &known, recipe, trained)?.run(|_| {})?;
        }
        let embeddings = trained.download()?;
        let second_stage = adapted(&known, &embeddings);
        let scorer = DeviceScorer::Embeddings(&trained.embeddings, second_stage.as_ref());
        record.test = measure(scorer, &known, &test)?;
        record.baselines = compare(scorer, &known, &test)?.or(record.baselines);
        let graph = known.with(&borrowed_test);
        let second_stage =
            if borrowed_test.is_empty() { second_stage } else { adapted(&graph, &embeddings) };
        (graph, Scorer::Embeddings(embeddings), second_stage)
    };
    Ok(Run { ids, graph, scorer, reranker, record })
}

/// Both stages. The links that the second learns from are hidden from the first.
fn learn(
    gpu: &Gpu,
    graph: &Graph,
    valid: Option<&HeldOut>,
    recipe: &Recipe,
    run: impl FnOnce(Trainer) -> Result<Trained>,
) -> Result<(Trained, Option<Reranker>)> {
    if !recipe.rerank {
        return Ok((run(Trainer::new(gpu, graph, valid, recipe)?)?, None));
    }
    let links = recipe.rerank_links.min(graph.edges() / 10);
    let graph::Split { train: seen, valid: mut hidden, .. } =
        graph::split(graph, links, 0, !recipe.seed);
    if !graph.is_directed() {
        // Seen from its other end, a link is one more example.
        let mirrored: Vec<_> = hidden.iter().map(|&[a, b]| [b, a]).collect();
        hidden.extend(mirrored.into_iter().take(recipe.rerank_links - links));
    }
    let trained = run(Trainer::new(gpu, &seen, valid, recipe)?)?;
    let reranker = fit_reranker(gpu, &trained, &seen, &HeldOut::from_pairs(&hidden), recipe.seed)?;
    Ok((trained, Some(reranker)))
}
