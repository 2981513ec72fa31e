//! xGCN: propagate a table that is never trained, refine it with a small network, refresh.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::refresh::{Refresh, RefreshRule};
use super::{Model, Outputs, PropagationMatrix, Recipe, adjacency};
use crate::Result;
use crate::gpu::{Array, Gpu, Program, Table, padded};
use crate::graph::Graph;
use crate::nn::{Mlp, MlpShape, Tape, Var};
use crate::ops::{self, Activation};
use crate::rank::{DeviceEmbeddings, Roles};

pub struct Xgcn {
    /// The propagated table comes first.
    inputs: Vec<Table>,
    network: Mlp,
    scaling: Mlp,
    two_roles: bool,
    skip: bool,
    rule: RefreshRule,
    start: Program,
    refresh_from_latest: Program,
    refresh_from_best: Program,
}

impl Xgcn {
    pub fn new(gpu: &Gpu, graph: &Graph, recipe: &Recipe, outputs: &Outputs) -> Self {
        let table = Table::zeros(gpu, graph.nodes(), recipe.dim);
        let propagate = propagation(gpu, graph, recipe, &table, outputs.latest.source());
        let two_roles = outputs.latest.has_two();

        let mut inputs = vec![table.clone()];
        let mut prepare_inputs = propagate.clone();
        if two_roles {
            let (outward, inward) = (graph.outward(), graph.inward());
            for (rows, columns) in [(outward, inward), (inward, outward)] {
                let matrix = adjacency::normalised(gpu, rows, columns, recipe.dim);
                let side = Table::zeros(gpu, graph.nodes(), recipe.dim);
                ops::spmm(&mut prepare_inputs, &matrix, &table, None, &side);
                inputs.push(side);
            }
        }
        inputs.extend(recipe.degree_inputs.then(|| adjacency::log_degrees(gpu, graph)));

        let start = Program::of(gpu, |program| {
            ops::noise(program, recipe.seed, 1.0, &table);
            (0..recipe.smoothing).for_each(|_| program.append(&propagate));
            program.append(&prepare_inputs);
        });
        let refresh_from = |vectors: &DeviceEmbeddings| {
            Program::of(gpu, |program| {
                let share = if two_roles { 0.5 } else { 1.0 };
                let mean: Vec<_> = vectors.iter().map(|role| (share, role)).collect();
                ops::combine_tables(program, &mean, &table);
                program.append(&prepare_inputs);
            })
        };

        let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed.into());
        let heads = if two_roles { 2 } else { 1 };
        let shape = MlpShape {
            inputs: Tape::features_width(&inputs),
            hidden: &vec![recipe.hidden; recipe.hidden_layers],
            activation: Activation::Tanh,
            heads,
            outputs: recipe.dim,
            precision: recipe.precision,
        };
        let scaling = MlpShape { hidden: &[recipe.gate_hidden], heads: 1, outputs: heads, ..shape };
        Self {
            network: Mlp::new(gpu, &shape, &mut rng),
            scaling: Mlp::new(gpu, &scaling, &mut rng),
            inputs,
            two_roles,
            skip: recipe.skip,
            rule: RefreshRule::new(recipe),
            start,
            refresh_from_latest: refresh_from(&outputs.latest),
            refresh_from_best: refresh_from(&outputs.best),
        }
    }
}

/// Replaces `table` by its propagation over the graph with directions dropped.
pub fn propagation(
    gpu: &Gpu,
    graph: &Graph,
    recipe: &Recipe,
    table: &Table,
    scratch: &Table,
) -> Program {
    let matrix = match recipe.propagation {
        PropagationMatrix::Pagerank => adjacency::pagerank(gpu, graph, recipe),
        _ => adjacency::normalised(gpu, graph.both_ways(), graph.both_ways(), recipe.dim),
    };
    let own_share = (recipe.self_weight > 0.0).then_some((recipe.self_weight as f32, table));
    Program::of(gpu, |program| {
        if recipe.whiten {
            ops::normalise(program, table, table);
        }
        let mut input = table.clone();
        if recipe.propagation == PropagationMatrix::SecondOrder {
            input = Table::zeros(gpu, table.rows(), table.cols());
            ops::spmm(program, &matrix, table, None, &input);
        }
        ops::spmm(program, &matrix, &input, own_share, scratch);
        if recipe.whiten {
            ops::normalise(program, scratch, scratch);
            ops::whiten(program, scratch, table);
        } else {
            ops::copy_table(program, scratch, table);
        }
    })
}

impl Model for Xgcn {
    fn start(&self) -> Result<()> {
        self.start.run()
    }

    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var> {
        let dim = self.inputs[0].cols();
        let features = tape.features(&self.inputs, nodes);
        let refined = tape.mlp(&self.network, &features);
        let logits = tape.mlp(&self.scaling, &features);
        let skip = self.skip.then(|| features.value.slice_cols(0..dim));
        let out = tape.gate(&refined, skip.as_ref(), &logits);
        let head = |index: usize| out.slice_cols(index * padded(dim)..index * padded(dim) + dim);
        Roles::new(head(0), self.two_roles.then(|| head(1)))
    }

    fn after_epoch(&mut self, epoch: usize, best_epoch: usize) -> Result<bool> {
        match self.rule.after_epoch(epoch, best_epoch) {
            Some(Refresh::Latest) => self.refresh_from_latest.run()?,
            Some(Refresh::Best) => self.refresh_from_best.run()?,
            None => return Ok(false),
        }
        Ok(true)
    }
}
