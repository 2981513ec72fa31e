//! The models. Each states how a node becomes a vector; training and ranking are shared.

pub mod adjacency;
mod lightgcn;
mod pprgo;
mod presets;
mod propagation;
mod recipe;
mod refresh;
mod xgcn;

pub use recipe::{Limit, ModelKind, Preset, PropagationMatrix, Readout, Recipe, Settings};

pub use propagation::Propagator;

use crate::Result;
use crate::gpu::{Array, Gpu, Program, Table};
use crate::graph::{Graph, Kind};
use crate::nn::{Parameter, Tape, Var};
use crate::ops;
use crate::rank::{DeviceEmbeddings, Roles};

/// What the training loop needs from a model. Building one records programs and runs none.
pub trait Model {
    /// Runs once, before the first step.
    fn start(&self) -> Result<()>;

    /// Runs in place of [`start`](Self::start), with trained weights and the best vectors in place.
    fn continue_from_best(&self) -> Result<()> {
        Ok(())
    }

    /// What the model holds besides its parameters, and a checkpoint has to save.
    fn table(&self) -> Option<&Table> {
        None
    }

    /// Runs in place of [`start`](Self::start), once the parameters and the table are restored.
    fn resume(&mut self, _refreshed_after: &[usize]) -> Result<()> {
        Ok(())
    }

    /// The forward pass: the nodes' vectors as sources and as targets.
    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var>;

    /// Runs between epochs, counted from 1. Returns whether it refreshed the model's inputs.
    fn after_epoch(&mut self, _epoch: usize, _best_epoch: usize) -> Result<bool> {
        Ok(false)
    }
}

/// The tables that training writes a model's vectors to.
pub struct Outputs {
    /// After the latest epoch, or the running mean over epochs.
    pub latest: DeviceEmbeddings,
    /// Beside a running mean: the mean of each node's one or two vectors in the latest epoch alone.
    pub unaveraged: Option<Table>,
    /// After the epoch that validated best.
    pub best: DeviceEmbeddings,
}

/// `None` for a model that learns nothing. `best` is there if the model has been trained before.
pub fn build(
    gpu: &Gpu,
    graph: &Graph,
    recipe: &Recipe,
    best: Option<DeviceEmbeddings>,
) -> Option<(Box<dyn Model>, Outputs)> {
    let outputs = |two_roles: bool| {
        let tables = || DeviceEmbeddings::zeros(gpu, graph.nodes(), recipe.dim, two_roles);
        let unaveraged =
            (recipe.averaging > 0.0).then(|| Table::zeros(gpu, graph.nodes(), recipe.dim));
        Outputs { latest: tables(), unaveraged, best: best.unwrap_or_else(tables) }
    };
    Some(match recipe.model {
        ModelKind::Xgcn => {
            // A node of a bipartite graph has only one role.
            let outputs = outputs(recipe.roles && graph.kind() == Kind::Directed);
            (Box::new(xgcn::Xgcn::new(gpu, graph, recipe, &outputs)), outputs)
        }
        ModelKind::Lightgcn => {
            (Box::new(lightgcn::LightGcn::new(gpu, graph, recipe)), outputs(false))
        }
        ModelKind::Pprgo => (Box::new(pprgo::PprGo::new(gpu, graph, recipe)), outputs(false)),
        ModelKind::Popularity | ModelKind::AdamicAdar | ModelKind::Ppr => return None,
    })
}

/// A trainable vector for each node, and the program that fills it with its first values.
fn random_table(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> (Parameter, Program) {
    let table = Parameter::table(gpu, graph.nodes(), recipe.dim);
    let spread = recipe.init_spread as f32;
    let start = Program::of(gpu, |program| ops::noise(program, recipe.seed, spread, table.value()));
    (table, start)
}
