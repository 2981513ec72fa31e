//! What other sources linked to just after, or just before, the targets that a source linked to last.
//!
//! Shared neighbours say that two films have the same viewers. This says that one is watched next.

use std::sync::OnceLock;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::Pairs;
use super::first_step::FirstStep;
use crate::gpu::{Array, Kernel, Program};
use crate::graph::{Graph, NodeScores, strongest, thinned};

/// How many links before and after one are looked at.
const WINDOW: usize = 20;
/// What a link before counts for, beside one as far after.
const EARLIER_SHARE: f32 = 0.5;
/// A link counts as one over this plus its distance.
const DISTANCE_OFFSET: usize = 2;
/// The most sources of a target whose order is looked at.
const MOST_SOURCES: usize = 64;
/// The share of a source's target falls as one over this plus the number of newer ones.
const RECENCY_OFFSET: f32 = 3.0;
const SUCCESSORS_OF_A_TARGET: usize = 32;
const SUCCESSORS_OF_A_SOURCE: usize = 255;
/// Their number, and then a node and the bits of its score for each.
const SOURCE_WORDS: usize = 1 + 2 * SUCCESSORS_OF_A_SOURCE;
/// Added to a target's total, so that one with few sources gives low scores.
const PRIOR_TOTAL: f32 = 3.0;

/// It works out only what the sources that it is asked about need, and keeps that.
pub struct Succession<'a> {
    graph: &'a Graph,
    /// For each source.
    orders: Vec<OnceLock<Box<Order>>>,
    /// For each target.
    successors: Vec<OnceLock<NodeScores>>,
    words: Array<u32>,
}

struct Order {
    /// A source's targets, from the oldest on.
    targets: Vec<u32>,
    /// For each entry of its row in the graph, the place among those.
    places: Vec<u32>,
}

impl<'a> Succession<'a> {
    /// Makes `program` write that feature of `pairs`.
    pub fn record(program: &mut Program, graph: &'a Graph, pairs: &Pairs) -> Self {
        let nodes = graph.nodes();
        let words = Array::zeros(program.gpu(), pairs.query.slots * SOURCE_WORDS);
        let columns = pairs.set.columns_before_content();
        program.push(
            Kernel::each("rerank/succession", pairs.candidates.len())
                .lookups(pairs.candidates.len())
                .number("width", pairs.width)
                .number("source_words", SOURCE_WORDS)
                .input("candidates", &pairs.candidates)
                .input("successors", &words)
                .output("out", &pairs.features.slice_cols(columns - 4..columns)),
        );
        let orders = std::iter::repeat_with(OnceLock::new).take(nodes).collect();
        Self { graph, orders, successors: vec![OnceLock::new(); nodes], words }
    }

    /// Gives the program the successors of each source of a batch. Returns them too.
    pub fn load(&self, first_steps: &[FirstStep]) -> Vec<NodeScores> {
        let lists: Vec<_> = first_steps.par_iter().map(|step| self.of_source(step)).collect();
        let mut words = vec![0; self.words.len()];
        words.par_chunks_mut(SOURCE_WORDS).zip(&lists).for_each(|(words, list)| {
            let entries = list.iter().flat_map(|&(node, score)| [node, score.to_bits()]);
            words[0] = list.len() as u32;
            words[1..].iter_mut().zip(entries).for_each(|(word, entry)| *word = entry);
        });
        self.words.write(&words);
        lists
    }

    fn of_source(&self, step: &FirstStep) -> NodeScores {
        let shares = (0..step.targets.len()).map(|newer| 1.0 / (newer as f32 + RECENCY_OFFSET));
        let total: f32 = shares.clone().sum();
        let mut sums = HashMap::<u32, f32>::new();
        for (&target, share) in step.targets.iter().zip(shares) {
            let successors =
                self.successors[target as usize].get_or_init(|| self.of_target(target));
            for &(node, score) in successors {
                *sums.entry(node).or_default() += score * share / total;
            }
        }
        strongest(sums.into_iter().collect(), SUCCESSORS_OF_A_SOURCE)
    }

    fn of_target(&self, target: u32) -> NodeScores {
        let mut sums = HashMap::<u32, f32>::new();
        let mut total = PRIOR_TOTAL;
        for source in thinned(self.graph.inward().row(target as usize), MOST_SOURCES) {
            let order = self.orders[source as usize].get_or_init(|| self.order_of(source));
            let row = self.graph.outward().row(source as usize);
            let place = order.places[row.partition_point(|&other| other < target)] as usize;
            let window = place.saturating_sub(WINDOW)..row.len().min(place + WINDOW + 1);
            for other in window.filter(|&other| other != place) {
                let side = if other < place { EARLIER_SHARE } else { 1.0 };
                let closeness = side / (other.abs_diff(place) + DISTANCE_OFFSET) as f32;
                *sums.entry(order.targets[other]).or_default() += closeness;
                total += closeness;
            }
        }
        let scores = sums.into_iter().map(|(node, sum)| (node, sum / total));
        strongest(scores.collect(), SUCCESSORS_OF_A_TARGET)
    }

    fn order_of(&self, source: u32) -> Box<Order> {
        let row = self.graph.outward().row(source as usize);
        let time = |target: u32| self.graph.time([source, target]).unwrap_or(f64::INFINITY);
        let mut dated: Vec<_> = row.iter().map(|&target| time(target)).zip(0..).collect();
        dated.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut places = vec![0; row.len()];
        (0..).zip(&dated).for_each(|(place, &(_, index))| places[index] = place);
        Box::new(Order { targets: dated.iter().map(|&(_, index)| row[index]).collect(), places })
    }
}
