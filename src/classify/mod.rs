//! Node classification by PPRGo (Bojchevski et al., 2020).

mod batches;
mod fit;
mod network;
mod predict;
mod settings;
mod task;

use std::time::Instant;

use serde::Serialize;
pub use settings::ClassifySettings;
pub use task::ClassifyTask;

use crate::gpu::{Array, Gpu, Table};
use crate::graph::{Graph, Ids, SparseRows};
use crate::{Dataset, Epoch, Recipe, Result};

/// A label for every node.
#[non_exhaustive]
pub struct Classification {
    pub ids: Ids,
    /// Those of the training labels, the most frequent first.
    pub labels: Vec<String>,
    /// For each node, a place in `labels` and the probability of that label.
    pub predictions: Vec<(u32, f32)>,
    pub summary: ClassifySummary,
}

/// What a classification measured and cost.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassifySummary {
    /// On the test labels.
    pub accuracy: Option<f64>,
    pub valid_accuracy: Option<f64>,
    pub epochs: usize,
    pub best_epoch: usize,
    /// PageRank, and the embeddings if there were no features.
    pub preprocessing_seconds: f64,
    pub training_seconds: f64,
    pub inference_seconds: f64,
    pub peak_gpu_bytes: u64,
    /// Of the whole process, on Linux.
    pub peak_host_bytes: Option<u64>,
}

/// Trains on the task's labels, and predicts one for every node. Without features it first trains
/// xGCN's embeddings, whose epochs `on_epoch` hears of.
pub fn classify(
    gpu: &Gpu,
    task: ClassifyTask,
    settings: &ClassifySettings,
    on_epoch: impl FnMut(&Epoch),
) -> Result<Classification> {
    settings.validate()?;
    gpu.ranks().check_alike("data or settings", || {
        serde_json::json!([task.checksum(), settings]).to_string()
    })?;
    let ClassifyTask { ids, graph, features, labels, train, valid, test } = task;
    let mut started = Instant::now();
    let mut lap = || std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64();

    let features =
        features.map_or_else(|| embeddings(gpu, &ids, &graph, settings.seed, on_epoch), Ok)?;
    gpu.notice(&format!(
        "{} features; {} nodes with {} different labels to learn from",
        features.cols,
        train.len(),
        labels.len()
    ));
    // A label that training never saw has no logit, so it counts only against the accuracy.
    let known: Vec<_> =
        valid.iter().copied().filter(|&(_, class)| (class as usize) < labels.len()).collect();
    let batches = [&train, &known]
        .map(|labelled| batches::batches(gpu.ranks(), graph.both_ways(), labelled, settings));
    if batches[0].iter().any(|batch| batch.whole < gpu.ranks().count) {
        return Err(crate::Error::Usage(
            "a batch has fewer labelled nodes than there are ranks".into(),
        ));
    }
    let most_neighbours = batches.iter().flatten().map(|batch| batch.neighbours.len()).max();
    settings.check_batch(most_neighbours.unwrap_or(0), labels.len())?;
    let (gpu, _) = &gpu.fitted(|planner| {
        let _training = Array::<f32>::zeros(
            planner,
            batches
                .iter()
                .flatten()
                .map(|batch| batch.device_words(&features, labels.len(), settings))
                .sum(),
        );
        predict::spread(
            planner,
            &graph,
            &Table::zeros(planner, graph.nodes(), labels.len()),
            settings,
        );
        Ok(())
    })?;
    let preprocessing_seconds = lap();

    let seen = batches[0].iter().flat_map(|batch| batch.neighbours.iter().copied());
    let network = network::Network::new(gpu, &features, seen, labels.len(), settings)?;
    let (epochs, best_epoch) = fit::fit(gpu, &network, [&batches[0], &batches[1]], settings)?;
    let training_seconds = lap();

    let predictions = predict::predict(gpu, &graph, &network, settings)?;
    if !predictions.iter().all(|(_, probability)| probability.is_finite()) {
        return Err(crate::Error::Diverged { epoch: best_epoch });
    }
    let accuracy = |labelled: &[(u32, u32)]| {
        let right = labelled.iter().filter(|&&(node, class)| predictions[node as usize].0 == class);
        (!labelled.is_empty()).then(|| right.count() as f64 / labelled.len() as f64)
    };
    let summary = ClassifySummary {
        accuracy: accuracy(&test),
        valid_accuracy: accuracy(&valid),
        epochs,
        best_epoch,
        preprocessing_seconds,
        training_seconds,
        inference_seconds: lap(),
        peak_gpu_bytes: gpu.peak_bytes(),
        peak_host_bytes: crate::host::peak_host_bytes(),
    };
    Ok(Classification { ids, labels, predictions, summary })
}

fn embeddings(
    gpu: &Gpu,
    ids: &Ids,
    graph: &Graph,
    seed: u32,
    on_epoch: impl FnMut(&Epoch),
) -> Result<SparseRows> {
    let recipe =
        Recipe { seed, rerank: false, roles: false, baseline_sources: 0, ..Recipe::default() };
    let run = crate::train(
        gpu,
        Dataset::new(ids.clone(), graph.clone(), None, None, seed),
        &recipe,
        on_epoch,
    )?;
    let mut vectors = run.embeddings()?.vectors.source().to_vec();
    vectors.resize(graph.nodes() * recipe.dim, 0.0);
    gpu.ranks().broadcast(0, &mut vectors);
    Ok(SparseRows::from_dense(recipe.dim, &vectors))
}
