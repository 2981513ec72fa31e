//! The models. Each states how a node becomes a vector; training and ranking are shared.

pub mod adjacency;
mod first_table;
mod frozen;
mod hops;
mod lightgcn;
mod node2vec;
mod pprgo;
mod presets;
mod propagation;
mod randne;
mod recipe;
mod refresh;
mod sampled;
mod shapes;
mod simplex;
mod ultragcn;
mod xgcn;

pub use recipe::{Limit, ModelKind, Preset, PropagationMatrix, Readout, Recipe, Settings};

pub use first_table::Given;
pub use propagation::Propagator;
pub(crate) use recipe::check_range;

use first_table::FirstTable;
use frozen::Frozen;

use crate::gpu::{Array, Gpu, Table};
use crate::graph::{Graph, Kind};
use crate::nn::{Tape, Var};
use crate::ops::Batch;
use crate::rank::{DeviceEmbeddings, Roles};
use crate::{Error, Result};

/// What the training loop needs from a model. Building one records programs and runs none.
pub trait Model {
    /// Runs once, before the first step.
    fn start(&self, given: Given) -> Result<()>;

    /// Runs in place of [`start`](Self::start), with trained weights and the best vectors in place.
    fn continue_from_best(&self, _given: Given) -> Result<()> {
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

    /// Adds a step's loss to the tape.
    fn loss(&self, tape: &mut Tape, batch: &Batch, recipe: &Recipe) {
        let vectors = self.encode(tape, &batch.nodes);
        let (sources, _) = vectors.source().split_rows(batch.edges);
        let (positives, negatives) =
            vectors.target().split_rows(batch.edges).1.split_rows(batch.edges);
        tape.loss(recipe.loss, &sources, &positives, &negatives);
    }

    /// For a model whose loss draws examples of its own, not edges: how many stand for the graph.
    fn own_examples(&self) -> Option<usize> {
        None
    }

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

/// `best` is there if the model has been trained before.
pub fn build(
    gpu: &Gpu,
    graph: &Graph,
    recipe: &Recipe,
    best: Option<DeviceEmbeddings>,
) -> Result<(Box<dyn Model>, Outputs)> {
    let outputs = |two_roles: bool| {
        let tables =
            || Roles::new(recipe.table(gpu, graph), two_roles.then(|| recipe.table(gpu, graph)));
        let unaveraged = (recipe.averaging > 0.0).then(|| recipe.table(gpu, graph));
        Outputs { latest: tables(), unaveraged, best: best.unwrap_or_else(tables) }
    };
    let model: Box<dyn Model> = match recipe.model {
        ModelKind::Xgcn => {
            // A node of a bipartite graph has only one role.
            let outputs = outputs(recipe.roles && graph.kind() == Kind::Directed);
            return Ok((Box::new(xgcn::Xgcn::new(gpu, graph, recipe, &outputs)), outputs));
        }
        ModelKind::Lightgcn => Box::new(lightgcn::LightGcn::new(gpu, graph, recipe)),
        ModelKind::Pprgo => Box::new(pprgo::PprGo::new(gpu, graph, recipe)),
        ModelKind::Randne => Box::new(randne::randne(gpu, graph, recipe)),
        ModelKind::Node2vec => Box::new(node2vec::Node2vec::new(gpu, graph, recipe)?),
        ModelKind::Ultragcn => Box::new(ultragcn::UltraGcn::new(gpu, graph, recipe)),
        ModelKind::Simplex => Box::new(simplex::SimpleX::new(gpu, graph, recipe)),
        ModelKind::Graphsage => Box::new(sampled::network(gpu, graph, recipe, sampled::graphsage)?),
        ModelKind::Gat => Box::new(sampled::network(gpu, graph, recipe, sampled::gat)?),
        ModelKind::Gin => Box::new(sampled::network(gpu, graph, recipe, sampled::gin)?),
        ModelKind::Sgc => Box::new(hops::sgc(gpu, graph, recipe)),
        ModelKind::S2gc => Box::new(hops::s2gc(gpu, graph, recipe)),
        ModelKind::Sign => Box::new(hops::sign(gpu, graph, recipe)),
        ModelKind::Gbp => Box::new(hops::gbp(gpu, graph, recipe)),
        ModelKind::Gamlp => Box::new(hops::gamlp(gpu, graph, recipe)),
        ModelKind::Popularity | ModelKind::AdamicAdar | ModelKind::Ppr => {
            return Err(Error::Usage("this model learns nothing".into()));
        }
    };
    Ok((model, outputs(recipe.model == ModelKind::Simplex)))
}
