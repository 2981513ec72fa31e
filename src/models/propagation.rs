//! xGCN's propagation of its table over the graph, with directions dropped.

use super::{PropagationMatrix, Recipe, adjacency};
use crate::gpu::{Gpu, Program, Table};
use crate::graph::{Csr, Graph};
use crate::ops::{self, SparseMatrix};

pub struct Propagator {
    pub matrix: SparseMatrix,
    gpu: Gpu,
    table: Table,
    scratch: Table,
    /// The result of the first of two products.
    halfway: Option<Table>,
    /// The columns that are normalised and whitened, if any are. A node's bias is not passed on.
    whitened_cols: Option<usize>,
}

impl Propagator {
    pub fn new(gpu: &Gpu, graph: &Graph, recipe: &Recipe, table: &Table, scratch: &Table) -> Self {
        let matrix = match recipe.propagation {
            PropagationMatrix::Pagerank => adjacency::pagerank(gpu, graph, recipe),
            PropagationMatrix::None => {
                let own = Csr::diagonal(graph.nodes());
                SparseMatrix::upload(gpu, &own, graph.nodes(), recipe.dim, |_, _| 1.0)
            }
            _ => adjacency::normalised(
                gpu,
                graph,
                adjacency::Links::BothWays,
                recipe.degree_power,
                recipe.dim,
            ),
        };
        Self {
            matrix,
            gpu: gpu.clone(),
            table: table.clone(),
            scratch: scratch.clone(),
            halfway: (recipe.propagation == PropagationMatrix::SecondOrder)
                .then(|| table.zeros_like(gpu)),
            whitened_cols: recipe
                .whiten
                .then(|| recipe.dim - usize::from(recipe.temperature > 0.0)),
        }
    }

    /// Replaces the table by its propagation, plus `self_weight` times itself.
    pub fn program(&self, self_weight: f64) -> Program {
        let Self { matrix, table, scratch, .. } = self;
        let own_share = (self_weight > 0.0).then_some((self_weight as f32, table));
        Program::of(&self.gpu, |program| {
            if let Some(cols) = self.whitened_cols {
                ops::normalise(program, table, cols, table);
            }
            if let Some(halfway) = &self.halfway {
                ops::spmm(program, matrix, table, None, halfway);
            }
            ops::spmm(program, matrix, self.halfway.as_ref().unwrap_or(table), own_share, scratch);
            if let Some(cols) = self.whitened_cols {
                ops::normalise(program, scratch, cols, scratch);
                ops::whiten(program, scratch, table);
            } else {
                ops::copy_tables(program, [(scratch, table)]);
            }
        })
    }
}
