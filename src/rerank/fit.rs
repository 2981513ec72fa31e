//! Fitting the second stage's network to links that the embeddings have not seen.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::examples::{Examples, GROUP_ROWS};
use super::features::TARGET_FORECAST;
use super::{Feature, FeatureSet, Reranker, Similarity};
use crate::gpu::{Array, Gpu, Program, Table};
use crate::graph::{Graph, HeldOut};
use crate::message::{Argument, message};
use crate::nn::{Mlp, MlpShape, Tape};
use crate::ops::{self, Activation, Clock, Precision, Rate};
use crate::ranking::DeviceEmbeddings;
use crate::{Error, Result};

/// A step draws this many lists, each a link and then candidates that are not links.
const LISTS: usize = 256;
const LIST_ROWS: usize = 32;
const LEARNING_RATE: f32 = 1e-2;
const MOST_STEPS: usize = 500;
/// Few links get few steps, so that the network stays near its start rather than learn them by heart.
const LINKS_PER_STEP: usize = 10;
/// The first hidden unit starts as this sum of features, raised to where ReLU passes all of it.
const START: [(Feature, f32); 2] = [(Feature::PageRank, 0.3), (Feature::EmbeddingScore, 0.5)];
/// With activity, the target's forecast is part of that sum.
const START_FORECAST: f32 = 0.5;
/// And with content, the likeness of the two neighbourhoods.
const START_SIMILARITY: f32 = 1.0;
const START_BIAS: f32 = 20.0;
const HIDDEN: usize = Reranker::HIDDEN;
/// What follows a moment differs from one to the next, so the network must not fit any too closely.
const WEIGHT_DECAY_WITH_TIMES: f32 = 1.5e-2;

/// What the network is fitted on. Nothing else here may have seen the `hidden` links.
pub struct FitInputs<'a> {
    pub embeddings: &'a DeviceEmbeddings,
    pub node_features: &'a [f32],
    pub visible: &'a Graph,
    pub hidden: &'a HeldOut,
    /// The most of them that become examples.
    pub most_links: usize,
    pub seed: u32,
}

/// A network that gathers examples from one or more graphs, and then learns from them.
pub struct Fitting {
    gpu: Gpu,
    examples: Examples,
    has_times: bool,
    seed: u32,
}

impl Fitting {
    /// All the graphs together give up to `most_links` examples.
    pub fn new(gpu: &Gpu, set: FeatureSet, has_times: bool, most_links: usize, seed: u32) -> Self {
        let examples = Examples::with_capacity(gpu, set, most_links);
        Self { gpu: gpu.clone(), examples, has_times, seed }
    }

    /// `on_progress` hears what share of these examples has been collected.
    pub fn collect(&mut self, inputs: &FitInputs, on_progress: impl FnMut(f64)) -> Result<()> {
        if inputs.most_links == 0 {
            return Ok(());
        }
        self.examples.collect(&self.gpu, inputs, on_progress)
    }

    /// The network's weights.
    pub fn finish(mut self) -> Result<Vec<f32>> {
        self.examples.add_waiting(&self.gpu)?;
        if self.examples.links < LINKS_PER_STEP {
            let set = self.examples.set;
            let features = set.pair_columns();
            return Ok(first_weights(
                vec![0.0; (features + 1) * HIDDEN],
                set,
                &vec![1.0; features],
            ));
        }
        let weights = Network::new(&self).train(&self.examples)?;
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::Data(message![
                "the second stage diverged; pass ",
                Argument::off("rerank")
            ]));
        }
        Ok(weights)
    }

    /// Allocates the most that collecting from each of `all` and finishing can.
    pub fn plan(mut self, all: &[FitInputs]) -> Result<()> {
        for inputs in all.iter().filter(|inputs| inputs.most_links > 0) {
            self.examples.plan(&self.gpu, inputs)?;
        }
        if self.examples.links > 0 {
            Network::new(&self);
        }
        Ok(())
    }
}

/// All the weights, from those of the hidden layer, such that the network starts as [`START`].
fn first_weights(mut weights: Vec<f32>, set: FeatureSet, scales: &[f32]) -> Vec<f32> {
    weights.iter_mut().step_by(HIDDEN).for_each(|weight| *weight = 0.0);
    let mut start = START.map(|(feature, weight)| (feature as usize, weight)).to_vec();
    if set.has_activity() {
        start.push((TARGET_FORECAST, START_FORECAST));
    }
    if set.has_content {
        start.push((set.column_of(Similarity::Near), START_SIMILARITY));
    }
    for (column, weight) in start {
        weights[column * HIDDEN] = weight / scales[column];
    }
    weights[scales.len() * HIDDEN] = START_BIAS;
    weights.extend((0..HIDDEN).map(|unit| f32::from(unit == 0)));
    weights
}

struct Network {
    hidden_layer: Table,
    output_layer: Table,
    step: Program,
    steps: usize,
}

impl Network {
    fn new(fitting: &Fitting) -> Self {
        let Fitting { ref gpu, ref examples, has_times, seed } = *fitting;
        let weight_decay = if has_times { WEIGHT_DECAY_WITH_TIMES } else { 0.0 };
        let shape = MlpShape {
            inputs: examples.set.pair_columns(),
            hidden: &[HIDDEN],
            activation: Activation::Relu,
            heads: 1,
            outputs: 1,
            precision: Precision::F32,
        };
        let mlp = Mlp::new(gpu, &shape, &mut ChaCha8Rng::seed_from_u64(seed.into()));
        let rows = Array::zeros(gpu, LISTS * LIST_ROWS);
        let clock = Clock::new(gpu);
        let mut tape = Tape::training(gpu);
        let features = tape.features(std::slice::from_ref(&examples.rows), &rows);
        let logits = tape.mlp(&mlp, &features);
        tape.list_loss(&logits, LIST_ROWS);
        let hidden_layer = tape.parameters()[0].value().clone();
        let output_layer = tape.parameters()[1].value().clone();

        let steps = MOST_STEPS.min(examples.links / LINKS_PER_STEP);
        let mut step = Program::new(gpu);
        ops::sample_lists(&mut step, (examples.links, GROUP_ROWS), LIST_ROWS, seed, &clock, &rows);
        let rate = Rate::falling_to_zero(LEARNING_RATE, steps).with_weight_decay(weight_decay);
        step.append(&tape.into_step(rate, &clock));
        Self { hidden_layer, output_layer, step, steps }
    }

    fn train(&self, examples: &Examples) -> Result<Vec<f32>> {
        let mut weights = first_weights(self.hidden_layer.read()?, examples.set, &examples.scales);
        // The output's own bias cannot change an order.
        weights.push(0.0);
        let features = examples.set.pair_columns();
        let (hidden_layer, output_layer) = weights.split_at((features + 1) * HIDDEN);
        self.hidden_layer.write(hidden_layer);
        self.output_layer.write(output_layer);
        self.step.repeat(self.steps)?;

        // The standardisation moves into the weights, so that the network takes raw features.
        let mut weights = self.hidden_layer.read()?;
        let (of_features, biases) = weights.split_at_mut(features * HIDDEN);
        for (feature, row) in of_features.chunks_mut(HIDDEN).enumerate() {
            for (weight, bias) in row.iter_mut().zip(&mut *biases) {
                *bias += examples.shifts[feature] * *weight;
                *weight *= examples.scales[feature];
            }
        }
        weights.extend(&self.output_layer.read()?[..HIDDEN]);
        Ok(weights)
    }
}
