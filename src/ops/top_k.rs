//! Scoring sources against a whole table and keeping the best, with no score matrix in memory.
//!
//! Targets go by in segments. The product keeps only scores that reach the source's bar, and a
//! merge moves those into the source's list and raises the bar. Soon almost nothing passes.

use std::ops::Range;

use super::exchange::merge_lists;
use super::product::Product;
use super::{Query, RankedLists};
use crate::gpu::{Array, Gpu, Kernel, Kernels, Matrix, Program, Table};

/// Bounds the loops that sort and measure a list.
pub const MAX_K: usize = 4096;
const CANDIDATE_BYTES: usize = 32 << 20;

pub struct TopK<'a> {
    /// The sources, each with the targets that it must not be offered. Nor is it offered itself.
    pub query: &'a Query,
    /// One row per slot of the query.
    pub vectors: &'a Matrix,
    pub targets: &'a Table,
    /// The rows of `targets` to rank.
    pub candidates: Range<usize>,
    /// Orders equal scores.
    pub seed: u32,
}

impl TopK<'_> {
    pub fn record(&self, program: &mut Program, lists: &RankedLists) {
        let gpu = program.gpu().clone();
        let slots = self.query.slots;
        assert!(self.vectors.rows() == slots && lists.lengths.len() == slots && lists.k <= MAX_K);
        // A whole segment can pass, so its length is also the room for candidates.
        let capacity = (gpu.workspace_bytes(CANDIDATE_BYTES) / (8 * slots))
            .min(longest_merge(&gpu))
            .min(self.candidates.len())
            .max(1);
        let candidates = Array::<[u32; 2]>::zeros(&gpu, slots * capacity);
        let (counts, bars) = (Array::<u32>::zeros(&gpu, slots), Array::<f32>::zeros(&gpu, slots));
        let merge = |stage: &'static str| {
            merge(stage, self.query, &candidates, self.seed, lists)
                .output("counts", &counts)
                .output("bars", &bars)
        };
        program.push(merge("start"));
        let shortest = if gpu.kernels() == Kernels::Lavapipe { 256 } else { 512 };
        let held = self.targets.own_rows();
        let own = self.candidates.start.max(held.start)..self.candidates.end.min(held.end);
        let mut first = own.start;
        while first < own.end {
            // Doubling what has been seen lets about k candidates pass in each segment.
            let len = (first - own.start).max(shortest).min(capacity);
            let end = own.end.min(first + len);
            for (first_target, piece) in self.targets.pieces(first..end) {
                program.push(
                    (Product::new(self.vectors, false, &piece, true).kernel(
                        &gpu,
                        "top_k_filter",
                        1,
                    ))
                    .number("capacity", capacity)
                    .number("first_target", first_target)
                    .input("bars", &bars)
                    .atomic("counts", &counts)
                    .output("candidates", &candidates),
                );
            }
            program.push(merge("merge"));
            first = end;
        }
        match self.targets.cut().is_shared() {
            true => merge_lists(program, self.query, self.seed, lists),
            false => program.push(merge("sort")),
        }
    }
}

/// Lists the best of each slot's equal share of `scored`, pairs of a node and its score.
pub fn best_of(
    program: &mut Program,
    query: &Query,
    scored: &Array<[u32; 2]>,
    seed: u32,
    lists: &RankedLists,
) {
    let (width, longest) = (scored.len() / query.slots, longest_merge(program.gpu()));
    program.push(merge("start", query, scored, seed, lists));
    for first in (0..width).step_by(longest) {
        let kernel = merge("merge", query, scored, seed, lists);
        program.push(kernel.number("first", first).number("end", width.min(first + longest)));
    }
    program.push(merge("sort", query, scored, seed, lists));
}

/// A merge's loop has to stay inside Mesa 22's limit.
fn longest_merge(gpu: &Gpu) -> usize {
    if gpu.info().lavapipe_version().is_some() { 1024 } else { 16_384 }
}

fn merge(
    stage: &'static str,
    query: &Query,
    candidates: &Array<[u32; 2]>,
    seed: u32,
    lists: &RankedLists,
) -> Kernel {
    (query.bind(Kernel::each("top_k_merge", query.slots)).constant("STAGE", stage))
        .number("k", lists.k)
        .number("capacity", candidates.len() / query.slots)
        .number("seed", seed as usize)
        .input("candidates", candidates)
        .output("lengths", &lists.lengths)
        .output("lists", &lists.entries)
}
