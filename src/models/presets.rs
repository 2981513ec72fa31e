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
            table_precision: Precision::F32,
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
            refine: true,
            refresh_propagates: true,
            walks: 8,
            walk_length: 12,
            walk_p: 1.0,
            walk_q: 1.0,
            window: 5,
            walk_negatives: 4,
            pretraining_epochs: 20,
            negative_weight: 128.0,
            degree_weight: 0.8,
            similar_weight: 3.5,
            margin: 0.9,
            own_share: 0.5,
            fan: 20,
            outer_fan: 10,
            heads: 4,
        };
        // What the xGCN authors gave the models that train a table.
        let table =
            Self { batch: 1024, learning_rate: 5e-3, min_steps: 50, patience: 8, ..paper.clone() };
        let frozen = Self {
            learning_rate: 1e-3,
            hidden: 256,
            hidden_layers: 1,
            activation: Activation::Relu,
            ..table.clone()
        };
        // Two hops of samples make 231 rows for each node, and a batch has to fit one binding.
        let sampled = Self { batch: 256, ..frozen.clone() };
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
            (ModelKind::Randne, _) => {
                Self { epochs: 1, epoch_share: 0.0, min_steps: 1, layers: 10, ..table }
            }
            (ModelKind::Node2vec, _) => {
                Self { batch: 2048, epoch_share: 1.0, min_steps: 30, learning_rate: 1e-2, ..table }
            }
            // Its authors' negative weight of 128 is for millions of nodes, and holds back a small graph.
            (ModelKind::Ultragcn, _) => {
                Self { negative_weight: 4.0, learning_rate: 2e-2, l2: 1e-4, ..table }
            }
            (ModelKind::Simplex, _) => Self { negatives: 128, ..table },
            (ModelKind::Graphsage, _) => sampled,
            (ModelKind::Gat, _) => Self { activation: Activation::Tanh, ..sampled },
            (ModelKind::Gin, _) => Self { layers: 1, ..frozen },
            (ModelKind::Sgc | ModelKind::Sign | ModelKind::Gamlp, _) => frozen,
            (ModelKind::S2gc, _) => Self { restart: 0.05, ..frozen },
            (ModelKind::Gbp, _) => Self {
                layers: 4,
                restart: 0.1,
                hidden: 1024,
                hidden_layers: 2,
                activation: Activation::Tanh,
                ..frozen
            },
            (ModelKind::Lightgcn | ModelKind::Popularity | ModelKind::AdamicAdar, _) => table,
        }
    }
}
