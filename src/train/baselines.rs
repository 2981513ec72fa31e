//! Measuring a model beside rankings that learn nothing.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::Result;
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut, NodeSet};
use crate::models::{ModelKind, Recipe};
use crate::ranking::{DEFAULT_CUTS, Evaluation, Heuristic, Scoring};
use crate::rerank::TwoStages;
use crate::run::Baselines;

/// The links of some of the held-out sources, unless the recipe wants no comparison.
pub fn sample(graph: &Graph, held_out: &HeldOut, recipe: &Recipe) -> Option<HeldOut> {
    if recipe.baseline_sources == 0 {
        return None;
    }
    let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed.into());
    let drawn = held_out.sources().sample(&mut rng, recipe.baseline_sources);
    let drawn = NodeSet::new(graph.nodes(), drawn.copied());
    Some(held_out.filtered(|[source, _]| drawn.contains(source)))
}

pub fn measure(
    gpu: &Gpu,
    model: TwoStages,
    graph: &Graph,
    sample: &HeldOut,
    recipe: &Recipe,
) -> Result<Baselines> {
    let evaluate = |scoring: &dyn Scoring| {
        Evaluation::measure(gpu, scoring, graph, sample, &DEFAULT_CUTS, recipe.seed)
    };
    let own = evaluate(&model)?;
    let mut leads = BTreeMap::new();
    let mut compare = |name: &str, scoring: &dyn Scoring| {
        let other = evaluate(scoring)?;
        let lead = own.by_source.minus(&other.by_source);
        leads.extend(lead.map(|lead| (name.to_owned(), lead.means())));
        Result::<_>::Ok(other.overall)
    };
    let pagerank = Heuristic::Ppr(Recipe::preset(ModelKind::Ppr, recipe.preset).pagerank());
    let embeddings = model.reranker.map(|_| compare(Baselines::EMBEDDINGS, model.embeddings));
    let recent_popularity = graph
        .has_times()
        .then(|| compare(Baselines::RECENT_POPULARITY, &Heuristic::RecentPopularity));
    Ok(Baselines {
        sources: own.sources,
        embeddings: embeddings.transpose()?,
        pagerank: compare(Baselines::PAGERANK, &pagerank)?,
        popularity: compare(Baselines::POPULARITY, &Heuristic::Popularity)?,
        recent_popularity: recent_popularity.transpose()?,
        model: own.overall,
        leads,
    })
}
