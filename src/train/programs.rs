//! The two programs that a model's forward pass is recorded into.

use crate::gpu::{Array, Gpu, Matrix, Program};
use crate::graph::{Content, Graph};
use crate::models::{Model, Outputs, Recipe};
use crate::nn::{Parameter, Tape, Var};
use crate::ops::{self, Batch, BatchPart, BatchSize, Clock, EdgeSampler, Rate, WeightedSum};
use crate::ranking::Roles;

/// The size of the widest layer when a whole table goes through the network in blocks.
const BLOCK_BYTES: usize = 16 << 20;

/// One optimiser step: sample, forward, loss, backward, Adam.
pub struct Step {
    pub program: Program,
    pub batch: Batch,
    pub parameters: Vec<Parameter>,
    pub clock: Clock,
}

impl Step {
    pub fn new(gpu: &Gpu, graph: &Graph, recipe: &Recipe, model: &dyn Model) -> Self {
        let clock = Clock::new(gpu);
        let ranks = gpu.ranks();
        // The ranks divide one batch, so their number changes only the rounding.
        let edges = ranks.share(recipe.batch);
        let negatives = recipe.shared_negatives().map_or(edges.clone(), |count| 0..count);
        let draws_edges = model.own_examples().is_none();
        let edges_are_on_host = draws_edges && (gpu.is_streaming() || ranks.are_several());
        let new_batch = if edges_are_on_host { Batch::from_host } else { Batch::new };
        let batch = new_batch(gpu, edges.len(), negatives.len());
        let mut tape =
            Tape::training(gpu).drawing(recipe.seed, &clock).dividing(edges.len(), recipe.batch);
        model.loss(&mut tape, &batch);
        let parameters = tape.parameters().to_vec();

        let mut program = Program::new(gpu);
        if edges_are_on_host {
            let whole = BatchSize { edges: recipe.batch, negatives: recipe.batch_negatives() };
            let part = BatchPart { whole, edges, negatives };
            sampler(gpu, graph).sample_part(&mut program, recipe.seed, &clock, part, &batch);
        } else if draws_edges {
            sampler(gpu, graph).sample(&mut program, recipe.seed, &clock, &batch);
        }
        program.append(&tape.into_step(Rate::constant(recipe.learning_rate as f32), &clock));
        Self { program, batch, parameters, clock }
    }
}

fn sampler(gpu: &Gpu, graph: &Graph) -> EdgeSampler {
    let sampler = EdgeSampler::new(gpu, graph.shared_outward(), graph.targets());
    if !graph.has_weights() {
        return sampler;
    }
    sampler.weighted(|| graph.outward().pairs().map(|link| graph.weight_so_far(link)))
}

/// Programs that write every node's vectors to the outputs, a block of nodes at a time.
pub struct Embed {
    pub first: Program,
    /// Blends them into the running mean.
    pub later: Program,
}

impl Embed {
    pub fn new(
        gpu: &Gpu,
        graph: &Graph,
        recipe: &Recipe,
        model: &dyn Model,
        outputs: &Outputs,
    ) -> Self {
        let table = outputs.latest.source();
        // Every rank takes as many blocks as the first, which holds the most rows.
        let most_rows = table.chunking().rows_of(0, table.rows()).len();
        let widest_layer = recipe.widest_layer() + graph.content().map_or(0, Content::dim);
        let fitting_rows = gpu.workspace_bytes(BLOCK_BYTES).div_ceil(4 * widest_layer);
        let blocks = most_rows.div_ceil(fitting_rows);
        let block_rows = most_rows.div_ceil(blocks);
        let nodes = Array::zeros(gpu, block_rows);
        let mut tape = Tape::inference(gpu);
        let vectors = model.encode(&mut tape, &nodes);
        let (whole_graph, forward) = tape.into_forward();

        let first_row = table.own_rows().start;
        let program = |old_share: f32| {
            let mut program = whole_graph.clone();
            for first in (first_row..first_row + most_rows).step_by(block_rows) {
                ops::sequence(&mut program, first, table.rows() - 1, &nodes);
                program.append(&forward);
                ops::combine_all(&mut program, writes(&vectors, first, old_share, outputs));
            }
            program
        };
        Self { first: program(0.0), later: program(recipe.averaging as f32) }
    }
}

/// What moves the vectors of the block from node `first` into the outputs. The running mean keeps
/// `old_share` of what it had.
fn writes(
    vectors: &Roles<Var>,
    first: usize,
    old_share: f32,
    outputs: &Outputs,
) -> Vec<WeightedSum> {
    let block = first..first + vectors.source().value.rows();
    let rows_for = |vector: &Var, start: usize, piece: &Matrix| {
        vector.value.slice_rows(start - first..start - first + piece.rows())
    };
    let mut sums = Vec::new();
    for (vector, table) in vectors.iter().zip(outputs.latest.iter()) {
        for (start, out) in table.own_pieces(block.clone()) {
            let mut terms = vec![(1.0 - old_share, rows_for(vector, start, &out))];
            if old_share > 0.0 {
                terms.push((old_share, out.clone()));
            }
            sums.push(WeightedSum { terms, out });
        }
    }
    if let Some(table) = &outputs.unaveraged {
        let share = 1.0 / vectors.iter().count() as f32;
        for (start, out) in table.own_pieces(block) {
            let terms =
                vectors.iter().map(|vector| (share, rows_for(vector, start, &out))).collect();
            sums.push(WeightedSum { terms, out });
        }
    }
    sums
}
