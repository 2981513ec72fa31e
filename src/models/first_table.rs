//! The table that a model starts from.

use super::Recipe;
use crate::Result;
use crate::gpu::{Gpu, Program, Table};
use crate::graph::Graph;
use crate::nn::Parameter;
use crate::ops;

/// Row-major values for a model's first table, in place of noise.
pub type Given<'a> = Option<&'a [f32]>;

pub struct FirstTable {
    pub table: Table,
    noise: Program,
}

impl FirstTable {
    /// One that is not trained.
    pub fn frozen(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> Self {
        Self::of(gpu, recipe.table(gpu, graph), recipe.seed, 1.0)
    }

    pub fn trained(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> (Parameter, Self) {
        let parameter = Parameter::table(gpu, graph.nodes(), recipe.dim);
        let first =
            Self::of(gpu, parameter.value().clone(), recipe.seed, recipe.init_spread as f32);
        (parameter, first)
    }

    fn of(gpu: &Gpu, table: Table, seed: u32, spread: f32) -> Self {
        Self { noise: Program::of(gpu, |program| ops::noise(program, seed, spread, &table)), table }
    }

    pub fn fill(&self, given: Given) -> Result<()> {
        match given {
            Some(values) => self.table.write(values),
            None => self.noise.run()?,
        }
        Ok(())
    }
}
