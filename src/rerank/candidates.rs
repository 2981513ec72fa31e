//! What the second stage looks at: candidates from the embeddings, from recent activity, from
//! content and from a walk, with their features.

use rayon::prelude::*;

use super::active_targets::ActiveTargets;
use super::{Candidacy, ContentTables, FeatureSet, Pairs, Succession, WALK_CANDIDATES, walk};
use crate::Result;
use crate::gpu::{Gpu, Kernels, Program, Table};
use crate::graph::best_first;
use crate::ops::Neighbourhoods;
use crate::ranking::{DeviceEmbeddings, EmbeddingRanker, Request};

/// A source has at least this many candidates, if the graph has as many to offer it. They are the same
/// for a list of any length, so that a short list is the start of a long one.
pub(super) const LEAST_CANDIDATES: usize = 160;
/// With times, either the embeddings or the active targets give those, and the other gives this many.
const FEWER_CANDIDATES: usize = 40;
const SUCCESSORS: usize = 24;
const ALIKE_IN_CONTENT: usize = 64;

pub struct Candidates<'a> {
    /// Holds the batches.
    pub first_stage: EmbeddingRanker<'a>,
    pub pairs: Pairs,
    /// Fills `pairs` for the batch that is loaded.
    pub program: Program,
    timed: Option<Timed<'a>>,
}

/// Where further candidates come from, if the graph has times.
struct Timed<'a> {
    active: ActiveTargets,
    succession: Succession<'a>,
}

impl<'a> Candidates<'a> {
    pub fn new(
        gpu: &Gpu,
        embeddings: &DeviceEmbeddings,
        set: FeatureSet,
        node_features: &[f32],
        request: Request<'a>,
    ) -> Result<Self> {
        let graph = Neighbourhoods::upload(gpu, request.known)?;
        let forecast = set.forecast_in(request.known);
        let (k, active_count) = match forecast {
            None => (LEAST_CANDIDATES, 0),
            Some(forecast) if !forecast.reaches_many() => (LEAST_CANDIDATES, FEWER_CANDIDATES),
            Some(_) => (FEWER_CANDIDATES, LEAST_CANDIDATES),
        };
        let active = forecast.map(|_| ActiveTargets::new(&request, node_features, active_count));
        let from_host = forecast.map_or(0, |_| active_count + SUCCESSORS);
        let k = k.min(request.known.targets().len());
        let content = ContentTables::upload(gpu, request.known);
        let alike =
            content.as_ref().map_or(0, |_| ALIKE_IN_CONTENT.min(request.known.targets().len()));
        let width = k + from_host + alike + WALK_CANDIDATES;

        let feature_bytes = if gpu.kernels() == Kernels::Lavapipe { 24 << 20 } else { 96 << 20 };
        // From a table that the host fetches from, each candidate's vector comes along too.
        let vector = fetched_values(embeddings, content.as_ref());
        let source_bytes = 4 * set.pair_columns().max(vector) * width;
        let most_sources = (gpu.workspace_bytes(feature_bytes) / source_bytes).max(1);
        let request = Request { k, ..request }.in_batches_of(gpu, most_sources);
        let first_stage = EmbeddingRanker::new(gpu, embeddings, request)?;

        let pairs = Pairs::new(gpu, first_stage.query.clone(), width, set);
        let mut program = first_stage.program.clone();
        pairs.take_lists(&mut program, &first_stage.lists, from_host);
        if let Some(content) = &content {
            let lists = content.likest(&mut program, &pairs, &first_stage.request, alike);
            pairs.add_lists(&mut program, &lists, k + from_host);
        }
        walk(&mut program, &graph, &pairs, Candidacy::AddedByWalk);
        let node_features = Table::upload(gpu, set.node_columns(), node_features);
        pairs.affinity(&mut program, embeddings, &node_features);
        if let Some(content) = &content {
            content.compare(&mut program, &pairs);
        }
        let timed = active.map(|active| Timed {
            active,
            succession: Succession::record(&mut program, first_stage.request.known, &pairs),
        });
        Ok(Self { first_stage, pairs, program, timed })
    }

    /// Gives the program its sources.
    pub fn load(&self, batch: &[u32]) {
        let request = &self.first_stage.request;
        let graph = request.known;
        self.first_stage.load(batch);
        let first_steps = self.pairs.write_first_steps(graph, batch);
        let Some(Timed { active, succession }) = &self.timed else { return };
        let lists = batch.par_iter().zip(succession.load(&first_steps));
        let rows = lists.flat_map_iter(|(&source, successors)| {
            let excluded = graph.excluded(source);
            let is_new = |node: &u32| *node != source && excluded.binary_search(node).is_err();
            // The source itself stands for no node, and holds the places of the other candidates.
            let mut row = vec![source; self.first_stage.lists.k];
            row.extend(active.best(is_new));
            let is_further =
                |node: &u32| is_new(node) && request.allows(*node) && !row.contains(node);
            let further = best_first(successors).filter(is_further);
            row.extend(further.take(SUCCESSORS).collect::<Vec<_>>());
            row.resize(self.pairs.width, source);
            row
        });
        let mut candidates: Vec<_> = rows.collect();
        // The slots past the batch have node 0 for their source.
        candidates.resize(self.pairs.candidates.len(), 0);
        self.pairs.candidates.write(&candidates);
    }
}

/// The values that the host fetches for each candidate.
fn fetched_values(embeddings: &DeviceEmbeddings, content: Option<&ContentTables>) -> usize {
    let tables = content.into_iter().flat_map(ContentTables::tables).chain([embeddings.target()]);
    tables.filter(|table| table.is_fetched_by_host()).map(Table::cols).sum()
}
