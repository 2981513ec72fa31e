//! xGCN: propagate a table that is never trained, refine it with a small network, refresh.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::refresh::{Refresh, RefreshRule};
use super::{Model, Outputs, Propagator, Recipe, adjacency};
use crate::Result;
use crate::gpu::{Array, Gpu, Program, Table, padded};
use crate::graph::Graph;
use crate::nn::{Mlp, MlpShape, Tape, Var};
use crate::ops::{self, Activation, Cosine, SparseMatrix};
use crate::rank::Roles;

/// Without a share of its own row, noise would swap between the sides of a bipartite graph, and
/// never mix.
const SMOOTHING_SELF_WEIGHT: f64 = 0.5;

pub struct Xgcn {
    /// The propagated table comes first.
    inputs: Vec<Table>,
    network: Mlp,
    scaling: Mlp,
    two_roles: bool,
    skip: bool,
    cosine: Option<Cosine>,
    rule: RefreshRule,
    start: Program,
    /// Works out the further inputs from the propagated table.
    hops: Program,
    refresh_from_latest: Program,
    refresh_from_best: Program,
}

impl Xgcn {
    pub fn new(gpu: &Gpu, graph: &Graph, recipe: &Recipe, outputs: &Outputs) -> Self {
        let table = Table::zeros(gpu, graph.nodes(), recipe.dim);
        // Whatever a refresh reads is free once it has been read.
        let scratch = outputs.unaveraged.as_ref().unwrap_or(outputs.latest.source());
        let propagator = Propagator::new(gpu, graph, recipe, &table, scratch);
        let two_roles = outputs.latest.has_two();

        let mut inputs = vec![table.clone()];
        let mut hops = Program::new(gpu);
        let mut add_hop = |matrix: &SparseMatrix| {
            let hop = Table::zeros(gpu, graph.nodes(), recipe.dim);
            ops::spmm(&mut hops, matrix, &table, None, &hop);
            inputs.push(hop);
        };
        if two_roles {
            for links in [adjacency::Links::Outward, adjacency::Links::Inward] {
                add_hop(&adjacency::normalised(gpu, graph, links, recipe.degree_power, recipe.dim));
            }
        } else if recipe.second_hop {
            add_hop(&propagator.matrix);
        }
        inputs.extend(recipe.degree_inputs.then(|| adjacency::log_degrees(gpu, graph)));

        let mut prepare_inputs = propagator.program(recipe.self_weight);
        prepare_inputs.append(&hops);

        let smooth = propagator.program(recipe.self_weight.max(SMOOTHING_SELF_WEIGHT));
        let start = Program::of(gpu, |program| {
            ops::noise(program, recipe.seed, 1.0, &table);
            (0..recipe.smoothing).for_each(|_| program.append(&smooth));
            program.append(&prepare_inputs);
        });
        let refresh_from = |tables: Vec<&Table>| {
            Program::of(gpu, |program| {
                let mean: Vec<_> =
                    tables.iter().map(|&role| (1.0 / tables.len() as f32, role)).collect();
                ops::combine_tables(program, &mean, &table);
                program.append(&prepare_inputs);
            })
        };
        let latest = outputs
            .unaveraged
            .as_ref()
            .map_or_else(|| outputs.latest.iter().collect(), |own| vec![own]);

        let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed.into());
        let heads = if two_roles { 2 } else { 1 };
        let shape = MlpShape {
            inputs: Tape::features_width(&inputs),
            hidden: &vec![recipe.hidden; recipe.hidden_layers],
            activation: recipe.activation,
            heads,
            outputs: recipe.dim,
            precision: recipe.precision,
        };
        let scaling = MlpShape {
            hidden: &[recipe.gate_hidden],
            activation: Activation::Tanh,
            heads: 1,
            outputs: heads,
            ..shape
        };
        Self {
            network: Mlp::new(gpu, &shape, &mut rng),
            scaling: Mlp::new(gpu, &scaling, &mut rng),
            inputs,
            two_roles,
            skip: recipe.skip,
            cosine: (recipe.temperature > 0.0)
                .then_some(Cosine { dim: recipe.dim, temperature: recipe.temperature as f32 }),
            rule: RefreshRule::new(recipe),
            start,
            hops,
            refresh_from_latest: refresh_from(latest),
            refresh_from_best: refresh_from(outputs.best.iter().collect()),
        }
    }
}

impl Model for Xgcn {
    fn start(&self) -> Result<()> {
        self.start.run()
    }

    fn continue_from_best(&self) -> Result<()> {
        self.refresh_from_best.run()
    }

    fn table(&self) -> Option<&Table> {
        self.inputs.first()
    }

    fn resume(&mut self, refreshed_after: &[usize]) -> Result<()> {
        self.rule.resume(refreshed_after);
        self.hops.run()
    }

    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var> {
        let dim = self.inputs[0].cols();
        let features = tape.features(&self.inputs, nodes);
        let refined = tape.mlp(&self.network, &features);
        let logits = tape.mlp(&self.scaling, &features);
        let skip = self.skip.then(|| features.value.slice_cols(0..dim));
        let out = tape.gate(&refined, skip.as_ref(), &logits, self.cosine);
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
