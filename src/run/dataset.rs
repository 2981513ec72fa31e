//! A graph divided into what a model learns from and what it is measured on.

use crate::graph::{self, Graph, HeldOut, Ids, Pair};

#[derive(Clone)]
pub struct Dataset {
    pub ids: Ids,
    pub train: Graph,
    pub valid: Option<HeldOut>,
    pub test: Option<HeldOut>,
    /// Test edges that were taken from the user's graph, and go back once measured.
    pub(super) borrowed_test: Vec<Pair>,
}

impl Dataset {
    /// Without `valid`, holds out validation edges, and test edges too if there is no `test`.
    pub fn new(
        ids: Ids,
        graph: Graph,
        valid: Option<HeldOut>,
        test: Option<HeldOut>,
        seed: u32,
    ) -> Self {
        if valid.is_some() {
            return Self { ids, train: graph, valid, test, borrowed_test: Vec::new() };
        }
        let (valid_edges, test_edges) = graph::default_hold_out(graph.edges());
        let split =
            graph::split(&graph, valid_edges, if test.is_some() { 0 } else { test_edges }, seed);
        let held_out = |pairs: &[Pair]| (!pairs.is_empty()).then(|| HeldOut::from_pairs(pairs));
        Self {
            ids,
            train: split.train,
            valid: held_out(&split.valid),
            test: test.or_else(|| held_out(&split.test)),
            borrowed_test: split.test,
        }
    }
}
