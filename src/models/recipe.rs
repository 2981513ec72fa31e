//! Every training setting, declared once for flags, TOML keys and the Rust API.

use serde::{Deserialize, Serialize};

use crate::graph::PageRank;
use crate::nn::Loss;
use crate::ops::{Activation, MAX_SCATTER_ROWS, Precision};
use crate::rank::Heuristic;
use crate::{Error, Result};

/// Settings by their TOML keys, laid over a preset by [`Recipe::resolve`].
pub type Settings = toml::Table;

/// The models. docs/models.md describes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ModelKind {
    #[default]
    Xgcn,
    Lightgcn,
    Pprgo,
    Popularity,
    AdamicAdar,
    Ppr,
}

/// The settings to start from: our own, or those of the paper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    #[default]
    Fast,
    Paper,
}

/// What xGCN propagates its table with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PropagationMatrix {
    Adjacency,
    /// The normalised adjacency, squared.
    SecondOrder,
    /// Each node's top PageRank neighbours, weighted by their share of the score.
    Pagerank,
}

/// Which of LightGCN's layers make a node's vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Readout {
    Last,
    Mean,
}

/// A count, or -1 for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit(pub i64);

impl Limit {
    pub const NONE: Self = Self(-1);

    pub fn count(self) -> usize {
        usize::try_from(self.0).unwrap_or(usize::MAX)
    }
}

macro_rules! recipe {
    ($(#[doc = $help:literal] $name:ident: $type:ty $(where $range:expr)?,)*) => {
        /// A model and how to train it. Start from [`Recipe::preset`] or [`Recipe::resolve`].
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case", deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Recipe {
            $(#[doc = $help] pub $name: $type,)*
        }

        impl Recipe {
            /// The key and the description of each setting.
            pub fn keys() -> impl Iterator<Item = (String, &'static str)> {
                [$((stringify!($name), $help),)*]
                    .into_iter()
                    .map(|(name, help)| (name.replace('_', "-"), help.trim()))
            }

            /// Refuses values that no run could use.
            pub fn validate(&self) -> Result<()> {
                $($(if !$range.contains(&self.$name) {
                    let (key, range) = (stringify!($name).replace('_', "-"), $range);
                    let (low, high, value) = (range.start(), range.end(), self.$name);
                    return Err(Error::Usage(format!("{key} must be from {low} to {high}, not {value}")));
                })?)*
                self.check_batch_size()
            }
        }
    };
}

recipe! {
    /// The model: xgcn, lightgcn, pprgo, popularity, adamic-adar or ppr
    model: ModelKind,
    /// The settings to start from: fast or paper
    preset: Preset,
    /// Seed of every random choice
    seed: u32,
    /// Length of a node's vector
    dim: usize where 1..=1024,
    /// Most epochs to train
    epochs: usize where 1..=1_000_000,
    /// Stop after this many epochs without a better validation recall
    patience: usize where 1..=1_000_000,
    /// Epochs at the end on all known links, the validation links too
    final_epochs: usize where 0..=1_000_000,
    /// Train a second stage that orders candidates by the graph around them: true or false
    rerank: bool,
    /// Most links that the second stage learns from; never more than a tenth of all
    rerank_links: usize where 1..=1 << 20,
    /// Held-out sources on which popularity and PageRank are measured beside the model
    baseline_sources: usize,
    /// Edges in a step
    batch: usize where 1..=1 << 20,
    /// Share of the edges that an epoch draws
    epoch_share: f64 where 0.0..=1000.0,
    /// Fewest steps in an epoch
    min_steps: usize where 1..=1_000_000,
    /// Adam's learning rate
    learning_rate: f64 where 0.0..=1e30,
    /// The loss: softmax or bpr
    loss: Loss,
    /// Negatives that a batch shares, for the softmax loss
    negatives: usize where 1..=1 << 15,
    /// What the network's products read: f32, or f16 for matrix units
    precision: Precision,
    /// Width of the network's hidden layers
    hidden: usize where 1..=4096,
    /// Hidden layers of the network
    hidden_layers: usize where 0..=16,
    /// What follows each hidden layer: relu or tanh
    activation: Activation,
    /// Hidden width of the scaling network
    gate_hidden: usize where 1..=4096,
    /// Add a node's input vector to the network's output: true or false
    skip: bool,
    /// Give the network each node's log degrees: true or false
    degree_inputs: bool,
    /// With one vector a node, give the network the table propagated once more: true or false
    second_hop: bool,
    /// Above 0, a score is a cosine divided by this, plus a bias. At 0, vectors are scaled by a sigmoid
    temperature: f64 where 0.0..=1000.0,
    /// Share of the earlier epochs in a running mean of the vectors
    averaging: f64 where 0.0..=0.999,
    /// On a directed graph, learn a source and a target vector per node: true or false
    roles: bool,
    /// Normalise rows and whiten the table at each propagation: true or false
    whiten: bool,
    /// Share of a node's own row in a propagation
    self_weight: f64 where 0.0..=100.0,
    /// A neighbour's weight falls with this power of its degree; 0.5 is symmetric
    degree_power: f64 where 0.0..=1.0,
    /// Extra propagations of the random table before training
    smoothing: usize where 0..=1000,
    /// Epochs between warm-up refreshes (the paper's T)
    refresh_period: usize where 1..=1_000_000,
    /// Warm-up refreshes (the paper's K); -1 for no limit
    warmup_refreshes: Limit,
    /// Epochs without gain that pass before a later refresh (the paper's T_tol)
    refresh_tolerance: usize,
    /// Most refreshes in all; -1 for no limit
    max_refreshes: Limit,
    /// xGCN's propagation matrix: adjacency, second-order or pagerank
    propagation: PropagationMatrix,
    /// LightGCN's propagation layers
    layers: usize where 0..=100,
    /// LightGCN's vectors: the last layer, or the mean of all
    readout: Readout,
    /// Weight of LightGCN's L2 penalty on a batch's rows of the table
    l2: f64 where 0.0..=1000.0,
    /// Standard deviation of a trained table at the start
    init_spread: f64 where 0.0..=1000.0,
    /// PageRank neighbours of a node, for pprgo and the pagerank propagation
    neighbours: usize where 1..=256,
    /// Chance that a PageRank walk returns to its source at each step
    restart: f64 where 0.01..=1.0,
    /// Bound on PageRank's error, per unit of degree. Smaller is slower
    push_tolerance: f64 where 1e-9..=1.0,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::preset(ModelKind::default(), Preset::default())
    }
}

impl Recipe {
    /// The preset that `settings` names, with the other settings laid over it.
    pub fn resolve(settings: &Settings) -> Result<Self> {
        let chosen = Self::default().with(settings)?;
        let recipe = Self::preset(chosen.model, chosen.preset).with(settings)?;
        recipe.validate()?;
        Ok(recipe)
    }

    pub fn settings(&self) -> Settings {
        Settings::try_from(self).expect("settings are plain values")
    }

    fn with(self, settings: &Settings) -> Result<Self> {
        settings.iter().try_fold(self, |recipe, (key, value)| {
            let mut merged = recipe.settings();
            merged.insert(key.clone(), value.clone());
            (merged.try_into()).map_err(|cause: toml::de::Error| {
                Error::Usage(format!("{key}: {}", cause.message()))
            })
        })
    }

    pub fn pagerank(&self) -> PageRank {
        PageRank { restart: self.restart as f32, tolerance: self.push_tolerance as f32 }
    }

    /// What ranks the nodes, if the model learns nothing.
    pub fn heuristic(&self) -> Option<Heuristic> {
        match self.model {
            ModelKind::Popularity => Some(Heuristic::Popularity),
            ModelKind::AdamicAdar => Some(Heuristic::AdamicAdar),
            ModelKind::Ppr => Some(Heuristic::Ppr(self.pagerank())),
            _ => None,
        }
    }

    /// Negatives drawn for one step.
    pub fn batch_negatives(&self) -> usize {
        match self.loss {
            Loss::Bpr => self.batch,
            Loss::Softmax => self.negatives,
        }
    }

    /// A bound on the columns of any matrix with a row per node of a batch.
    pub fn widest_layer(&self) -> usize {
        match self.model {
            ModelKind::Xgcn => self.hidden.max(self.gate_hidden).max(3 * self.dim + 16),
            _ => (self.dim + 3).max(2 * self.neighbours),
        }
    }

    /// A batch is not chunked, so each of its matrices has to fit the smallest binding.
    fn check_batch_size(&self) -> Result<()> {
        let rows = 2 * self.batch + self.batch_negatives();
        if matches!(self.model, ModelKind::Lightgcn | ModelKind::Pprgo) && rows > MAX_SCATTER_ROWS {
            let cause =
                format!("a step of this model draws at most {MAX_SCATTER_ROWS} nodes; lower batch");
            return Err(Error::Usage(cause));
        }
        let activations = rows * self.widest_layer();
        let logits = if self.loss == Loss::Softmax { self.batch * (self.negatives + 3) } else { 0 };
        match 4 * activations.max(logits) <= 127 << 20 {
            true => Ok(()),
            false => Err(Error::Usage(
                "a layer of one batch would pass 127 MiB; lower batch, negatives, hidden or dim"
                    .into(),
            )),
        }
    }
}
