//! What a model gains over rankings that learn nothing.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::gpu::Gpu;
use crate::graph::{Graph, HeldOut, NodeSet};
use crate::models::{ModelKind, Recipe};
use crate::rank::{DeviceScorer, Heuristic, Metrics};

/// Metrics on one sample of the held-out sources. PageRank is too slow to measure on them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Baselines {
    pub sources: usize,
    /// The ranking that `recommend` uses.
    pub model: Metrics,
    /// Present beside a second stage: the ranking without it.
    pub embeddings: Option<Metrics>,
    pub pagerank: Metrics,
    pub popularity: Metrics,
}

impl Baselines {
    pub(super) fn measure(
        gpu: &Gpu,
        scorer: DeviceScorer,
        known: &Graph,
        held_out: &HeldOut,
        recipe: &Recipe,
    ) -> Result<Self> {
        let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed.into());
        let drawn = held_out.sources().sample(&mut rng, recipe.baseline_sources);
        let drawn = NodeSet::new(known.nodes(), drawn.copied());
        let sample = held_out.filtered(|[source, _]| drawn.contains(source));
        let measure = |scorer: DeviceScorer| scorer.measure(gpu, known, &sample, recipe.seed);
        let pagerank = Recipe::preset(ModelKind::Ppr, recipe.preset).pagerank();
        Ok(Self {
            sources: sample.sources().len(),
            model: measure(scorer)?,
            embeddings: match scorer {
                DeviceScorer::Embeddings(vectors, Some(_)) => {
                    Some(measure(DeviceScorer::Embeddings(vectors, None))?)
                }
                _ => None,
            },
            pagerank: measure(DeviceScorer::Heuristic(Heuristic::Ppr(pagerank)))?,
            popularity: measure(DeviceScorer::Heuristic(Heuristic::Popularity))?,
        })
    }
}
