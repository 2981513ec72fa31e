//! Scoring sources against a whole table and keeping the best, with no score matrix in memory.
//!
//! Targets go by in segments. The product keeps only scores that reach the source's bar, and a
//! merge moves those into the source's list and raises the bar. Soon almost nothing passes.

use std::ops::Range;

use super::product::Product;
use super::{Query, RankedLists};
use crate::gpu::{Array, Kernel, Kernels, Matrix, Program, Table};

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
        // A whole segment can pass, so its length is also the room for candidates and the merge's
        // longest loop, which has to stay inside Mesa 22's limit.
        let longest = if gpu.info().lavapipe_version().is_some() { 1024 } else { 16_384 };
        let capacity =
            (CANDIDATE_BYTES / (8 * slots)).min(longest).min(self.candidates.len()).max(1);
        let candidates = Array::<[u32; 2]>::zeros(&gpu, slots * capacity);
        let (counts, bars) = (Array::<u32>::zeros(&gpu, slots), Array::<f32>::zeros(&gpu, slots));
        let merge = |stage: &'static str| {
            Kernel::each("top_k_merge", slots)
                .constant("STAGE", stage)
                .number("sources", slots)
                .number("k", lists.k)
                .number("capacity", capacity)
                .number("seed", self.seed as usize)
                .input("query", &self.query.words)
                .input("candidates", &candidates)
                .output("counts", &counts)
                .output("bars", &bars)
                .output("lengths", &lists.lengths)
                .output("lists", &lists.entries)
        };
        program.push(merge("start"));
        let shortest = if gpu.kernels() == Kernels::Lavapipe { 256 } else { 512 };
        let mut first = self.candidates.start;
        while first < self.candidates.end {
            // Doubling what has been seen lets about k candidates pass in each segment.
            let len = (first - self.candidates.start).max(shortest).min(capacity);
            let end = self.candidates.end.min(first + len);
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
        program.push(merge("sort"));
    }
}
