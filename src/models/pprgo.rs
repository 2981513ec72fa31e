//! PPRGo (Bojchevski et al., 2020) for links: a trained table, averaged over PageRank neighbours.

use super::{FirstTable, Given, Model, Recipe, adjacency};
use crate::Result;
use crate::gpu::{Array, Gpu};
use crate::graph::Graph;
use crate::nn::{Parameter, Tape, Var};
use crate::ops::NeighbourLists;
use crate::rank::Roles;

pub struct PprGo {
    table: Parameter,
    neighbours: NeighbourLists,
    first: FirstTable,
}

impl PprGo {
    pub fn new(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> Self {
        let (table, first) = FirstTable::trained(gpu, graph, recipe);
        let (top, _) = adjacency::top_pagerank(gpu, graph, recipe);
        let neighbours = NeighbourLists::upload(gpu, graph.nodes(), recipe.neighbours, |node| {
            let share = 1.0 / top.degree(node) as f32;
            top.row(node).iter().map(move |&neighbour| (neighbour, share))
        });
        Self { table, neighbours, first }
    }
}

impl Model for PprGo {
    fn start(&self, given: Given) -> Result<()> {
        self.first.fill(given)
    }

    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var> {
        Roles::new(tape.neighbour_sums(&self.table, &self.neighbours, nodes), None)
    }
}
