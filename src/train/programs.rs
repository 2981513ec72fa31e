//! The two programs that a model's forward pass is recorded into.

use crate::Result;
use crate::gpu::{Array, Gpu, Program};
use crate::graph::Graph;
use crate::models::{Model, Recipe};
use crate::nn::{Parameter, Tape};
use crate::ops::{self, Batch, Clock, EdgeSampler};
use crate::rank::DeviceEmbeddings;

/// The size of the widest layer when a whole table goes through the network in blocks.
const BLOCK_BYTES: usize = 16 << 20;

/// One optimiser step: sample, forward, loss, backward, Adam. It needs nothing from the host.
pub struct Step {
    pub program: Program,
    pub batch: Batch,
    pub parameters: Vec<Parameter>,
    clock: Clock,
}

impl Step {
    pub fn new(gpu: &Gpu, graph: &Graph, recipe: &Recipe, model: &dyn Model) -> Self {
        let (clock, edges) = (Clock::new(gpu), recipe.batch);
        let batch = Batch::new(gpu, edges, recipe.batch_negatives());
        let mut tape = Tape::training(gpu);
        let vectors = model.encode(&mut tape, &batch.nodes);
        tape.loss(
            recipe.loss,
            &vectors.source().slice_rows(0..edges),
            &vectors.target().slice_rows(edges..2 * edges),
            &vectors.target().slice_rows(2 * edges..batch.nodes.len()),
        );
        let parameters = tape.parameters().to_vec();
        let program = Program::of(gpu, |program| {
            let sampler = EdgeSampler::upload(gpu, graph.outward(), graph.targets());
            sampler.sample(program, recipe.seed, &clock, &batch);
            program.append(&tape.into_step(recipe.learning_rate as f32, &clock));
        });
        Self { program, batch, parameters, clock }
    }

    /// Takes `steps` steps and returns their mean loss.
    pub fn run(&self, steps: usize) -> Result<f64> {
        self.clock.loss_total.write(&[0.0]);
        self.program.repeat(steps)?;
        Ok(f64::from(self.clock.loss_total.read()?[0]) / steps as f64)
    }
}

/// Writes every node's vectors to `out`, a block of nodes at a time.
pub fn embed_all(gpu: &Gpu, recipe: &Recipe, model: &dyn Model, out: &DeviceEmbeddings) -> Program {
    let nodes = out.source().rows();
    let block_rows = nodes.div_ceil(nodes.div_ceil(BLOCK_BYTES / (4 * recipe.widest_layer())));
    let block = Array::zeros(gpu, block_rows);
    let mut tape = Tape::inference(gpu);
    let vectors = model.encode(&mut tape, &block);
    let (whole_graph, forward) = tape.into_forward();
    Program::of(gpu, |program| {
        program.append(&whole_graph);
        for first in (0..nodes).step_by(block_rows) {
            ops::sequence(program, first, nodes - 1, &block);
            program.append(&forward);
            for (vectors, table) in vectors.iter().zip(out.iter()) {
                for (start, piece) in table.pieces(first..first + block_rows) {
                    let rows = start - first..start - first + piece.rows();
                    ops::copy(program, &vectors.value.slice_rows(rows), &piece);
                }
            }
        }
    })
}
