//! xGCN (Song et al., 2023): propagate a table that is never trained, refine it with a small network,
//! and refresh the table with the result.

mod network;
mod propagation;
mod refresh;

pub use propagation::{PropagationConfig, Propagator};

use super::common::adjacency::{self, Direction};
use super::common::{FirstTable, LossConfig};
use super::definition::{
    Architecture, Definition, FirstValues, Model, ModelInputs, Properties, Sizes, Vectors,
    model_config,
};
use super::{Limit, Preset, Recipe};
use crate::Result;
use crate::gpu::{Array, Gpu, Program, Table};
use crate::graph::{Csr, Graph};
use crate::nn::{Loss, Tape, Var};
use crate::ops::{self, Activation, Batch, Precision, SparseMatrix};
use crate::ranking::Roles;
use network::{Refiner, RefinerConfig};
use refresh::{Refresh, RefreshConfig, RefreshRule};

/// Without a share of its own row, noise would swap between the sides of a bipartite graph, and
/// never mix.
const SMOOTHING_SELF_WEIGHT: f64 = 0.5;

model_config! {
    pub struct Config {
        roles: bool,
        second_hop: bool,
        degree_inputs: bool,
        smoothing: usize,
        refresh_propagates: bool,
        table_precision: Precision,
        + propagation: PropagationConfig,
        + refiner: RefinerConfig,
        + refresh: RefreshConfig,
        + loss: LossConfig,
    }
}

impl Definition for Config {
    const SUMMARY: &str =
        "propagates a table over the graph, refines it with a small network, and repeats";

    fn preset(preset: Preset) -> Recipe {
        match preset {
            Preset::Paper => Recipe::BASE,
            Preset::Fast => Recipe {
                epochs: 60,
                patience: 8,
                final_epochs: 6,
                rerank: true,
                batch: 1024,
                min_steps: 50,
                learning_rate: 3e-3,
                loss: Loss::Softmax,
                hidden: 256,
                hidden_layers: 1,
                activation: Activation::Relu,
                skip: true,
                degree_inputs: true,
                second_hop: true,
                temperature: 0.1,
                averaging: 0.7,
                roles: true,
                whiten: true,
                degree_power: 0.25,
                smoothing: 10,
                refresh_period: 1,
                warmup_refreshes: Limit::NONE,
                ..Recipe::BASE
            },
        }
    }
}

impl Architecture for Config {
    fn properties(&self, sizes: Sizes) -> Properties {
        let negatives = self.loss.negatives();
        // Three tables and the degrees, each padded.
        let widest_input = 3 * sizes.dim + 16;
        Properties {
            vectors: if self.roles { Vectors::TwoIfDirected } else { Vectors::One },
            first_values: FirstValues::Noise,
            table_precision: self.table_precision,
            trains_a_table: false,
            runs_on_several_ranks: true,
            negatives,
            batch_rows: negatives.batch_rows(sizes.batch),
            widest_layer: self.refiner.widest_hidden_layer().max(widest_input),
        }
    }

    fn build(&self, inputs: &ModelInputs) -> Result<Box<dyn Model>> {
        let ModelInputs { gpu, graph, outputs, .. } = *inputs;
        let first = FirstTable::frozen(inputs);
        let table = &first.table;
        // Whatever a refresh reads is free once it has been read.
        let scratch = outputs.unaveraged.as_ref().unwrap_or(outputs.latest.source());
        let propagator = Propagator::new(gpu, graph, &self.propagation, table, scratch);
        let (network_inputs, update_hops) = self.network_inputs(inputs, table, &propagator);

        let self_weight = self.propagation.self_weight;
        let mut propagate = propagator.program(self_weight);
        propagate.append(&update_hops);
        let smooth_once = propagator.program(self_weight.max(SMOOTHING_SELF_WEIGHT));
        let mut smooth = Program::new(gpu);
        (0..self.smoothing).for_each(|_| smooth.append(&smooth_once));

        let refresh_from = |vectors: Vec<&Table>| {
            let share = 1.0 / vectors.len() as f32;
            let mean: Vec<_> = vectors.into_iter().map(|role| (share, role)).collect();
            let mut program = Program::new(gpu);
            ops::combine_tables(&mut program, &mean, table);
            program.append(if self.refresh_propagates { &propagate } else { &update_hops });
            program
        };
        let refresh_from_latest = match &outputs.unaveraged {
            Some(unaveraged) => refresh_from(vec![unaveraged]),
            None => refresh_from(outputs.latest.iter().collect()),
        };
        let refresh_from_best = refresh_from(outputs.best.iter().collect());
        Ok(Box::new(Xgcn {
            refiner: Refiner::new(inputs, &self.refiner, Tape::features_width(&network_inputs)),
            network_inputs,
            loss: self.loss.clone(),
            rule: RefreshRule::new(&self.refresh),
            first,
            smooth,
            propagate,
            update_hops,
            refresh_from_latest,
            refresh_from_best,
        }))
    }
}

impl Config {
    /// The tables that the network reads, and a program that updates the later ones from the first.
    fn network_inputs(
        &self,
        inputs: &ModelInputs,
        table: &Table,
        propagator: &Propagator,
    ) -> (Vec<Table>, Program) {
        let ModelInputs { gpu, graph, dim, outputs, .. } = *inputs;
        let mut tables = vec![table.clone()];
        let mut update_hops = Program::new(gpu);
        let mut add_hop = |matrix: &SparseMatrix| {
            let hop = inputs.new_table();
            ops::spmm(&mut update_hops, matrix, table, None, &hop);
            tables.push(hop);
        };
        if outputs.latest.has_two() {
            let power = self.propagation.degree_power;
            add_hop(&adjacency::normalised(gpu, graph, Direction::Outward, power, dim));
            add_hop(&adjacency::normalised(gpu, graph, Direction::Inward, power, dim));
        } else if self.second_hop {
            add_hop(&propagator.matrix);
        }
        if self.degree_inputs {
            tables.push(log_degrees(gpu, graph));
        }
        if let Some([near, _]) = graph.smoothed_content() {
            tables.push(content_input(gpu, near, graph.nodes()));
        }
        (tables, update_hops)
    }
}

/// The rows have length one. Scaled, their values are about as large as those of a whitened table.
fn content_input(gpu: &Gpu, rows: &[f32], nodes: usize) -> Table {
    let dim = rows.len() / nodes;
    let scale = (dim as f32 / 2.0).sqrt();
    Table::upload(gpu, dim, &rows.iter().map(|value| scale * value).collect::<Vec<_>>())
}

/// Each node's log out-degree and log in-degree, standardised over the graph.
fn log_degrees(gpu: &Gpu, graph: &Graph) -> Table {
    let standardised = |links: &Csr| {
        let logs: Vec<_> = links.degrees().map(|degree| (degree as f64).ln_1p()).collect();
        let mean = logs.iter().sum::<f64>() / logs.len() as f64;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / logs.len() as f64;
        logs.into_iter().map(move |log| ((log - mean) / (variance.sqrt() + 1e-6)) as f32)
    };
    let rows = standardised(graph.outward()).zip(standardised(graph.inward()));
    Table::upload(gpu, 2, &rows.flat_map(<[f32; 2]>::from).collect::<Vec<_>>())
}

struct Xgcn {
    /// The propagated table comes first.
    network_inputs: Vec<Table>,
    refiner: Refiner,
    loss: LossConfig,
    rule: RefreshRule,
    first: FirstTable,
    /// Turns noise into a table in which neighbours are alike.
    smooth: Program,
    /// It also updates the hops.
    propagate: Program,
    update_hops: Program,
    refresh_from_latest: Program,
    refresh_from_best: Program,
}

impl Model for Xgcn {
    fn start(&self, first_values: Option<&[f32]>) -> Result<()> {
        self.first.fill(first_values)?;
        if first_values.is_none() {
            self.smooth.run()?;
        }
        self.propagate.run()
    }

    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var> {
        let features = tape.features(&self.network_inputs, nodes);
        self.refiner.refine(tape, &features)
    }

    fn loss(&self, tape: &mut Tape, batch: &Batch) {
        self.loss.record(self, tape, batch);
    }

    fn after_epoch(&mut self, epoch: usize, best_epoch: usize) -> Result<bool> {
        match self.rule.after_epoch(epoch, best_epoch) {
            Some(Refresh::Latest) => self.refresh_from_latest.run()?,
            Some(Refresh::Best) => self.refresh_from_best.run()?,
            None => return Ok(false),
        }
        Ok(true)
    }

    fn continue_from_best(&self) -> Result<()> {
        self.refresh_from_best.run()
    }

    fn saved_table(&self) -> Option<&Table> {
        Some(&self.first.table)
    }

    fn resume(&mut self, refreshed_after: &[usize]) -> Result<()> {
        self.rule.resume(refreshed_after);
        self.update_hops.run()
    }
}
