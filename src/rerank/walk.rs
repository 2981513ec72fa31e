//! A bounded walk from each source, and the features of its candidates that follow from it.

use super::Pairs;
use super::features::STRUCTURE_FEATURES;
use super::first_step::{FIRST_STEP_WORDS, MOST_FIRST_LINKS};
use super::pairs::{GROUP, PROBES};
use crate::gpu::{Array, Kernel, Kernels, Program};
use crate::ops::Neighbourhoods;

/// The candidates that a walk adds for its source.
pub const WALK_CANDIDATES: usize = 128;
/// The most neighbours of the source that the first step reaches.
const MOST_NEIGHBOURS: usize = 2048;
/// The most links that the second and the third step follow.
const BUDGETS: [usize; 2] = [4096, 2048];

/// Where a source's candidates come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Candidacy {
    Given,
    /// The walk fills the last [`WALK_CANDIDATES`], with nodes that the query lets the source be offered.
    AddedByWalk,
}

/// Writes the structure features of `pairs`, and the probes unless the host does.
pub fn walk(program: &mut Program, graph: &Neighbourhoods, pairs: &Pairs, candidacy: Candidacy) {
    let gpu = program.gpu().clone();
    // A hub's strongest links need not be among the neighbours that are sampled.
    let strongest = pairs.first_steps.as_ref().map_or(0, |_| MOST_FIRST_LINKS);
    let most_buckets = graph.nodes.min(MOST_NEIGHBOURS + strongest + BUDGETS.iter().sum::<usize>());
    // The table is at most half full, or has a bucket for every node.
    let capacity = graph.nodes.min(2 * most_buckets).next_power_of_two();
    let scratch_words = 1 + most_buckets + most_buckets.max(2 * BUDGETS[0]);
    // Lavapipe is fastest while the tables stay in a core's cache. A GPU needs many to be busy.
    let (at_once, threads) = match gpu.kernels() {
        Kernels::Lavapipe => (8 * rayon::current_num_threads().min(32), 16),
        Kernels::Tiled => (256, 128),
    };
    let query = &pairs.query;
    let slots = pairs.query.slots;
    let at_once = at_once.min(slots).min(gpu.workspace_bytes(usize::MAX).div_ceil(16 * capacity));
    let visits = Array::<[u32; 2]>::zeros(&gpu, at_once * 2 * capacity);
    let scratch = Array::<u32>::zeros(&gpu, at_once * scratch_words);
    for first_slot in (0..slots).step_by(at_once) {
        let sources = at_once.min(slots - first_slot);
        let kernel = |shader: &'static str, groups: usize, threads: usize| {
            graph
                .bind(Kernel::tiled(shader, groups, threads))
                .number("first_slot", first_slot)
                .number("capacity", capacity)
                .number("width", pairs.width)
                .input("sources", &query.sources())
        };
        let mut walk = kernel("rerank/walk", sources, threads)
            .size("MOST_NEIGHBOURS", MOST_NEIGHBOURS)
            .size("BUDGET2", BUDGETS[0])
            .size("BUDGET3", BUDGETS[1])
            .lookups(3 * sources * (MOST_NEIGHBOURS + BUDGETS.iter().sum::<usize>()))
            .size("PROBES", PROBES)
            .number("most_buckets", most_buckets)
            .number("scratch_words", scratch_words)
            .atomic("visits", &visits.words())
            .output("scratch", &scratch);
        walk = match &pairs.first_steps {
            Some(steps) => {
                walk.output("first_steps", steps).number("first_step_words", FIRST_STEP_WORDS)
            }
            None => walk.output("probes", &pairs.probes),
        };
        if candidacy == Candidacy::AddedByWalk {
            walk = query
                .bind(walk)
                .size("CHOSEN", WALK_CANDIDATES)
                .number("first_target", graph.first_target)
                .output("candidates", &pairs.candidates);
        }
        program.push(walk);
        program.push(
            kernel("rerank/structure", sources * pairs.width / GROUP, GROUP)
                .size("MOST_LINKS", pairs.set.lookups)
                .input("candidates", &pairs.candidates)
                .lookups(2 * sources * pairs.width * pairs.set.lookups)
                .input("visits", &visits)
                .output("features", &pairs.features.slice_cols(0..STRUCTURE_FEATURES)),
        );
    }
}
