//! The settings that each model starts from.

use super::{Limit, ModelKind, Preset, PropagationMatrix, Readout, Recipe};
use crate::nn::Loss;
use crate::ops::{Activation, Precision};

impl Recipe {
    /// A model with one set of settings has it under both presets.
    pub fn preset(model: ModelKind, preset: Preset) -> Self {
        let paper = Self {
            model,
            preset,
            seed: 0,
            dim: 64,
            epochs: 200,
            patience: 30,
            final_epochs: 0,
            rerank: false,
            rerank_links: 8192,
            baseline_sources: 500,
            batch: 4096,
            epoch_share: 0.1,
            min_steps: 1,
            learning_rate: 1e-3,
            loss: Loss::Bpr,
            negatives: 512,
            precision: Precision::F32,
            hidden: 1024,
            hidden_layers: 2,
            activation: Activation::Tanh,
            gate_hidden: 32,
            skip: false,
            degree_inputs: false,
            second_hop: false,
            temperature: 0.0,
            averaging: 0.0,
            roles: false,
            whiten: false,
            self_weight: 0.0,
            degree_power: 0.5,
            smoothing: 0,
            refresh_period: 3,
            warmup_refreshes: Limit(10),
            refresh_tolerance: 3,
            max_refreshes: Limit::NONE,
            propagation: PropagationMatrix::Adjacency,
            layers: 2,
            readout: Readout::Last,
            l2: 0.0,
            init_spread: 0.1,
            neighbours: 32,
            restart: 0.3,
            push_tolerance: 1e-4,
        };
        // What the xGCN authors gave the models that train a table.
        let table =
            Self { batch: 1024, learning_rate: 5e-3, min_steps: 50, patience: 8, ..paper.clone() };
        match (model, preset) {
            (ModelKind::Xgcn, Preset::Paper) => paper,
            (ModelKind::Xgcn, Preset::Fast) => Self {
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
                ..paper
            },
            (ModelKind::Lightgcn, Preset::Paper) => Self {
                layers: 3,
                readout: Readout::Mean,
                l2: 1e-4,
                learning_rate: 1e-3,
                batch: 2048,
                epoch_share: 1.0,
                epochs: 1000,
                patience: 30,
                ..table
            },
            // Sparse steps gain more slowly, so noise in the validation recall stalls them for longer.
            (ModelKind::Pprgo, _) => Self { patience: 16, ..table },
            (ModelKind::Ppr, _) => Self { push_tolerance: 1e-6, ..table },
            _ => table,
        }
    }
}
