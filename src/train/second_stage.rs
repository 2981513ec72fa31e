//! Training the second stage, one lesson after another.

use std::borrow::Cow;

use super::hidden::Hidden;
use super::trained::Trained;
use crate::Result;
use crate::gpu::Gpu;
use crate::graph::Graph;
use crate::models::Recipe;
use crate::progress::Observer;
use crate::ranking::DeviceEmbeddings;
use crate::rerank::{FitInputs, Fitting, Reranker};

/// The network's weights. The vectors take in the links that each lesson shows.
pub fn fit(
    gpu: &Gpu,
    trained: &mut Trained,
    hidden: &Hidden,
    recipe: &Recipe,
    observer: &dyn Observer,
) -> Result<Vec<f32>> {
    let mut fitting = fitting(gpu, hidden, recipe);
    let mut graph = Cow::Borrowed(&hidden.visible);
    for (index, lesson) in hidden.lessons.iter().enumerate() {
        if !lesson.shown.is_empty() {
            let later = graph.with(&lesson.shown);
            trained.take_in_links(gpu, &graph, &later)?;
            graph = Cow::Owned(later);
        }
        let inputs = FitInputs {
            embeddings: &trained.embeddings,
            node_features: &trained.node_features(gpu, &graph, hidden.set)?,
            visible: &graph,
            hidden: &lesson.wanted,
            most_links: lesson.most_examples,
            seed: recipe.seed,
        };
        let lessons = hidden.lessons.len() as f64;
        fitting.collect(&inputs, |share| observer.progress((index as f64 + share) / lessons))?;
    }
    fitting.finish()
}

/// Allocates the most that [`fit`] can.
pub fn plan(
    planner: &Gpu,
    embeddings: &DeviceEmbeddings,
    hidden: &Hidden,
    train: &Graph,
    stand_in: &Reranker,
    recipe: &Recipe,
) -> Result<()> {
    // The graphs of later lessons are parts of the training graph.
    let largest = if hidden.lessons.len() > 1 { train } else { &hidden.visible };
    let lessons = hidden.lessons.iter().map(|lesson| FitInputs {
        embeddings,
        node_features: &stand_in.node_features,
        visible: largest,
        hidden: &lesson.wanted,
        most_links: lesson.most_examples,
        seed: recipe.seed,
    });
    fitting(planner, hidden, recipe).plan(&lessons.collect::<Vec<_>>())
}

fn fitting(gpu: &Gpu, hidden: &Hidden, recipe: &Recipe) -> Fitting {
    let most_links = hidden.lessons.iter().map(|lesson| lesson.most_examples).sum();
    Fitting::new(gpu, hidden.set, hidden.visible.has_times(), most_links, recipe.seed)
}
