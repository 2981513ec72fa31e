//! Pieces of training as programs, on random values, ready to be timed.

use std::time::Instant;

use crate::Result;
use crate::gpu::{Gpu, Matrix, Program, Table};
use crate::graph::Graph;
use crate::models::common::adjacency::{self, Direction};
use crate::models::xgcn::{PropagationConfig, Propagator};
use crate::models::{self, ModelConfig, Recipe};
use crate::ops::{self, Matmul, Precision};
use crate::ranking::{EmbeddingRanker, Ranker, Request, Roles};
use crate::train::Step;

pub fn seconds_per_run(program: &Program, repeats: usize) -> Result<f64> {
    program.gpu().finish()?;
    let started = Instant::now();
    program.repeat(repeats)?;
    program.gpu().finish()?;
    Ok(started.elapsed().as_secs_f64() / repeats as f64)
}

pub fn random_table(gpu: &Gpu, rows: usize, cols: usize) -> Result<Table> {
    filled(gpu, Table::zeros(gpu, rows, cols))
}

pub fn random_matrix(gpu: &Gpu, rows: usize, cols: usize) -> Result<Matrix> {
    Ok(filled(gpu, Matrix::zeros(gpu, rows, cols).into())?.chunks()[0].clone())
}

fn filled(gpu: &Gpu, table: Table) -> Result<Table> {
    Program::of(gpu, |program| ops::noise(program, table.rows() as u32, 0.3, &table)).run()?;
    Ok(table)
}

/// A layer's forward product, or with `over_rows` the gradient of its weights.
pub fn product(
    gpu: &Gpu,
    (rows, inputs, outputs): (usize, usize, usize),
    over_rows: bool,
    precision: Precision,
) -> Result<Program> {
    precision.check(gpu)?;
    let x = random_matrix(gpu, rows, inputs)?;
    let weights = random_matrix(gpu, inputs, outputs)?;
    let y = random_matrix(gpu, rows, outputs)?;
    let (product, out) =
        if over_rows { (Matmul::at_b(&x, &y), &weights) } else { (Matmul::a_b(&x, &weights), &y) };
    Ok(Program::of(gpu, |program| product.precision(precision, [1.0; 2]).record(program, out)))
}

/// The normalised adjacency, with directions dropped, times a table.
pub fn spmm(gpu: &Gpu, graph: &Graph, dim: usize) -> Result<Program> {
    let matrix = adjacency::normalised(gpu, graph, Direction::Both, 0.5, dim);
    let x = random_table(gpu, graph.nodes(), dim)?;
    let out = Table::zeros(gpu, graph.nodes(), dim);
    Ok(Program::of(gpu, |program| ops::spmm(program, &matrix, &x, None, &out)))
}

/// One propagation of xGCN's table.
pub fn propagation(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> Result<Program> {
    let table = random_table(gpu, graph.nodes(), recipe.dim)?;
    let scratch = Table::zeros(gpu, graph.nodes(), recipe.dim);
    let config = PropagationConfig::of(recipe);
    Ok(Propagator::new(gpu, graph, &config, &table, &scratch).program(recipe.self_weight))
}

/// One training step.
pub fn step(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> Result<Program> {
    recipe.precision.check(gpu)?;
    let (model, _) = models::build(gpu, graph, recipe, None)?;
    model.start(None)?;
    Ok(Step::new(gpu, graph, recipe, &*model).program)
}

/// The lists of the first `sources` nodes, left on the device.
pub fn top_100(gpu: &Gpu, graph: &Graph, dim: usize, sources: usize) -> Result<Program> {
    let tables = Roles::new(random_table(gpu, graph.nodes(), dim)?, None);
    let sources = Vec::from_iter(0..sources as u32);
    let ranker = EmbeddingRanker::new(gpu, &tables, Request::new(gpu, graph, &sources, 100, 0)?)?;
    let mut program = Program::new(gpu);
    for batch in &ranker.request().batches {
        ranker.record(&mut program, batch);
    }
    Ok(program)
}
