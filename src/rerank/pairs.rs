//! Sources with their candidates: the pairs' features, and the scores that a network gives them.

use rayon::prelude::*;

use super::features::{Feature, FeatureSet, STRUCTURE_FEATURES};
use super::first_step::{FIRST_STEP_WORDS, FirstStep};
use crate::gpu::{Array, Gpu, Kernel, Matrix, Program, Table};
use crate::graph::Graph;
use crate::ops::{Query, RankedLists, gather};
use crate::ranking::DeviceEmbeddings;

/// The source's own links that a candidate's vector is compared with.
pub(super) const PROBES: usize = 16;
/// Candidates in a workgroup. They have one source.
pub const GROUP: usize = 32;

pub struct Pairs {
    pub query: Query,
    pub(super) set: FeatureSet,
    /// `width` nodes for each slot of the query. The source itself stands for no node.
    pub candidates: Array<u32>,
    pub width: usize,
    pub probes: Array<u32>,
    /// Present with activity. The host then writes these and the probes.
    pub(super) first_steps: Option<Array<u32>>,
    /// A row for each candidate.
    pub features: Matrix,
}

impl Pairs {
    /// With space for at least `width` candidates of each source.
    pub fn new(gpu: &Gpu, query: Query, width: usize, set: FeatureSet) -> Self {
        let slots = query.slots;
        let width = width.next_multiple_of(GROUP);
        let has_first_steps = set.has_activity();
        let probes = slots * width..slots * (width + PROBES);
        let first_step_words = if has_first_steps { slots * FIRST_STEP_WORDS } else { 0 };
        // One binding for all three leaves more for the graph.
        let words = Array::zeros(gpu, probes.end + first_step_words);
        Self {
            query,
            set,
            candidates: words.slice(0..probes.start),
            width,
            first_steps: has_first_steps.then(|| words.slice(probes.end..words.len())),
            probes: words.slice(probes),
            features: Matrix::zeros(gpu, slots * width, set.pair_columns()),
        }
    }

    /// For each new batch of sources. There are none unless the features include activity.
    pub fn write_first_steps(&self, graph: &Graph, sources: &[u32]) -> Vec<FirstStep> {
        let Some(first_steps) = &self.first_steps else { return Vec::new() };
        let steps: Vec<_> =
            sources.par_iter().map(|&source| FirstStep::of(graph, source)).collect();
        let mut words = vec![0; first_steps.len()];
        steps
            .iter()
            .zip(words.chunks_mut(FIRST_STEP_WORDS))
            .for_each(|(step, words)| step.write(words));
        first_steps.write(&words);
        self.probes.write(&steps.iter().flat_map(FirstStep::probes).collect::<Vec<_>>());
        steps
    }

    /// Makes the nodes of `lists` the first candidates. The next `from_host` stay, but for repeats.
    pub fn take_lists(&self, program: &mut Program, lists: &RankedLists, from_host: usize) {
        assert!(lists.slots() == self.query.slots && lists.k + from_host <= self.width);
        program.push(
            Kernel::each("rerank/list_nodes", self.candidates.len())
                .number("width", self.width)
                .number("k", lists.k)
                .number("from_host", from_host)
                .input("sources", &self.query.sources())
                .input("lengths", &lists.lengths)
                .input("lists", &lists.entries)
                .output("candidates", &self.candidates),
        );
    }

    /// Makes the nodes of `lists` the candidates from place `first` on, but for repeats.
    pub fn add_lists(&self, program: &mut Program, lists: &RankedLists, first: usize) {
        assert!(lists.slots() == self.query.slots && first + lists.k <= self.width);
        program.push(
            Kernel::each("rerank/further_nodes", lists.slots() * lists.k)
                .lookups(lists.slots() * lists.k * first / 16)
                .number("width", self.width)
                .number("k", lists.k)
                .number("first", first)
                .input("sources", &self.query.sources())
                .input("lengths", &lists.lengths)
                .input("lists", &lists.entries)
                .output("candidates", &self.candidates),
        );
    }

    /// Writes the features that come from the nodes' vectors as sources and as targets, and from
    /// their own features.
    pub fn affinity(
        &self,
        program: &mut Program,
        vectors: &DeviceEmbeddings,
        node_features: &Table,
    ) {
        let as_source = vectors.source();
        let as_target = vectors.target();
        let target_features = Feature::TargetClustering as usize;
        gather(
            program,
            node_features,
            &self.candidates,
            &self.features.slice_cols(target_features..target_features + node_features.cols()),
        );
        let own = self.query.sources();
        let [sources, source_features, probes] =
            [(as_source, &own), (node_features, &own), (as_target, &self.probes)].map(
                |(table, nodes)| {
                    let rows = Matrix::zeros(program.gpu(), nodes.len(), table.cols());
                    gather(program, table, nodes, &rows);
                    rows
                },
            );
        let count = self.candidates.len();
        let rows = self.rows_of_candidates(program, as_target);
        for kernel in rows.bind(|| Kernel::tiled("rerank/affinity", count / GROUP, GROUP)) {
            program.push(
                kernel
                    .constant("PROBES", PROBES)
                    .constant("ACTIVITY", self.first_steps.is_some())
                    .flops(3 * (PROBES + 1) * count * as_target.cols())
                    .input("sources", &sources)
                    .input("source_features", &source_features)
                    .input("probes", &probes)
                    .output(
                        "out",
                        &self.features.slice_cols(STRUCTURE_FEATURES..self.features.cols()),
                    ),
            );
        }
    }

    pub(super) fn rows_of_candidates(
        &self,
        program: &mut Program,
        table: &Table,
    ) -> CandidateRows<'_> {
        if !table.is_fetched_by_host() {
            return CandidateRows { pairs: self, table: table.clone(), is_gathered: false };
        }
        let rows = Matrix::zeros(program.gpu(), self.candidates.len(), table.cols());
        gather(program, table, &self.candidates, &rows);
        CandidateRows { pairs: self, table: rows.into(), is_gathered: true }
    }

    /// Each candidate with its score. `weights` has a row for each feature, then a row of biases,
    /// then the weights of the output.
    pub fn score(&self, program: &mut Program, weights: &Matrix) -> Array<[u32; 2]> {
        assert_eq!(weights.rows(), self.features.cols() + 2);
        let scored = Array::zeros(program.gpu(), self.candidates.len());
        program.push(
            Kernel::each("rerank/pair_network", scored.len())
                .constant("HIDDEN_QUADS", weights.quads())
                .flops(2 * scored.len() * weights.rows() * weights.cols())
                .size("QUADS", self.features.quads())
                .input("candidates", &self.candidates)
                .input("features", &self.features)
                .input("weights", weights)
                .output("scored", &scored),
        );
        scored
    }
}

/// Where a kernel finds each candidate's row of a table.
pub(super) struct CandidateRows<'a> {
    pairs: &'a Pairs,
    table: Table,
    /// A table that the host fetches from gives the candidates' rows, as one chunk in their order.
    is_gathered: bool,
}

impl CandidateRows<'_> {
    /// A kernel for each chunk.
    pub fn bind(&self, kernel: impl Fn() -> Kernel) -> Vec<Kernel> {
        let Pairs { candidates, width, .. } = self.pairs;
        let kernels = self.table.pieces(0..self.table.rows()).map(|(first_row, chunk)| {
            kernel()
                .bytes(16 * candidates.len() * (chunk.quads() + 2))
                .size("QUADS", chunk.quads())
                .number("width", *width)
                .number("first_row", first_row)
                .number("chunk_rows", chunk.rows())
                .optional("candidates", (!self.is_gathered).then_some(candidates))
                .input("chunk", &chunk)
        });
        kernels.collect()
    }
}
