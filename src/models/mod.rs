//! The models. Each states how a node becomes a vector; training and ranking are shared.

mod adjacency;
mod recipe;
mod refresh;
mod xgcn;

pub use recipe::{Limit, ModelKind, Preset, Recipe, Settings};

use crate::Result;
use crate::gpu::{Array, Gpu};
use crate::graph::Graph;
use crate::nn::{Tape, Var};
use crate::rank::{DeviceEmbeddings, Roles};

/// What the training loop needs from a model. Building one records programs and runs none.
pub trait Model {
    /// Runs once, before the first step.
    fn start(&self) -> Result<()>;

    /// The forward pass: the nodes' vectors as sources and as targets.
    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var>;

    /// Runs between epochs, counted from 1. Returns whether it refreshed the model's inputs.
    fn after_epoch(&mut self, _epoch: usize, _best_epoch: usize) -> Result<bool> {
        Ok(false)
    }
}

/// The tables that training writes a model's vectors to.
pub struct Outputs {
    /// After the latest epoch. A model may use it as scratch space between epochs.
    pub latest: DeviceEmbeddings,
    /// After the epoch that validated best.
    pub best: DeviceEmbeddings,
}

impl Outputs {
    fn new(gpu: &Gpu, graph: &Graph, dim: usize, two_roles: bool) -> Self {
        let tables = || DeviceEmbeddings::zeros(gpu, graph.nodes(), dim, two_roles);
        Self { latest: tables(), best: tables() }
    }
}

pub fn build(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> (Box<dyn Model>, Outputs) {
    let outputs = Outputs::new(gpu, graph, recipe.dim, recipe.roles && graph.is_directed());
    let model = match recipe.model {
        ModelKind::Xgcn => Box::new(xgcn::Xgcn::new(gpu, graph, recipe, &outputs)),
    };
    (model, outputs)
}
