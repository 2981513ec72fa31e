//! Node embeddings and link recommendations from an edge list, on any GPU.
//!
//! ```no_run
//! use xgcn_gpu::{Dataset, EdgeList, Error, Gpu, Recipe};
//!
//! let edges = EdgeList::read("follows.csv", &Default::default())?;
//! let (gpu, recipe) = (Gpu::open(&Default::default())?, Recipe::default());
//! let data = Dataset::new(edges.ids, edges.graph, None, None, recipe.seed);
//! let run = xgcn_gpu::train(&gpu, data, &recipe, |epoch| eprintln!("loss {}", epoch.loss))?;
//! run.save("follows-run", false)?;
//!
//! let alice = run.source("alice").expect("alice is in the graph");
//! run.recommend(&gpu, &[alice], 10, |row| {
//!     println!("{} {}", row.target, row.score);
//!     Ok::<_, Error>(())
//! })?;
//! # Ok::<_, Error>(())
//! ```
//!
//! Edges in memory come as a [`Frame`]; `docs/example.rs` runs without a file.
//!
//! The items at the crate's root are the API. The hidden modules are the engine's layers, public
//! for the tests and benchmarks; they change freely.

mod classify;
#[doc(hidden)]
pub mod cli;
mod doctor;
mod error;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod graph;
mod host;
#[doc(hidden)]
pub mod io;
#[doc(hidden)]
pub mod models;
#[doc(hidden)]
pub mod nn;
#[doc(hidden)]
pub mod ops;
#[doc(hidden)]
pub mod rank;
mod ranks;
mod report;
mod run;
#[doc(hidden)]
pub mod train;
#[doc(hidden)]
pub mod tune;

pub use error::{Error, Result};
#[doc(inline)]
pub use {
    classify::{Classification, ClassifySettings, ClassifySummary, ClassifyTask, classify},
    gpu::{AdapterInfo, Gpu, GpuOptions, KernelTime, adapters, prepare_driver_environment},
    graph::{Graph, HeldOut, HeldOutNotes, Ids, Kind, PageRank, Side, Skipped},
    host::Values,
    io::{
        Column, EdgeList, Features, Format, Frame, Labels, Origin, PairList, ReadOptions,
        ReadSummary, Separator, read_held_out,
    },
    models::{Limit, ModelKind, Preset, PropagationMatrix, Readout, Recipe, Settings},
    nn::Loss,
    ops::{Activation, Precision},
    rank::{
        Embeddings, Evaluation, Group, Heuristic, Metrics, PairMetrics, Reranker, Roles, Scorer,
    },
    report::Report,
    run::{
        Baselines, ComparisonRow, Contender, Contest, Dataset, Ranking, Recommendation, Record,
        Run, RunFolder, Study, Trial, compare, memory_needed, train,
    },
    train::Epoch,
};
