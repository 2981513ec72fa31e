//! Node embeddings and link recommendations from an edge list, on any GPU.
//!
//! ```no_run
//! use xgcn_gpu::{Dataset, EdgeList, Error, Gpu, Recipe};
//!
//! let edges = EdgeList::read("follows.csv", &Default::default())?;
//! let gpu = Gpu::open(&Default::default())?;
//! let recipe = Recipe::default();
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
//! A [`Runner`] does whole jobs, as the command does, and tells an [`Observer`] how they go:
//!
//! ```no_run
//! use xgcn_gpu::{DatasetInputs, Message, Observer, Runner, TrainJob};
//!
//! struct Log;
//!
//! impl Observer for Log {
//!     fn warning(&self, message: &Message) {
//!         eprintln!("warning: {message}");
//!     }
//! }
//!
//! let mut job = TrainJob::new(DatasetInputs::new("follows.csv"));
//! job.settings.insert("dim".into(), 128.into());
//! job.out = Some("follows-run".into());
//! let run = Runner::new(Default::default(), Log).train(job, &false.into())?;
//! # Ok::<_, xgcn_gpu::Error>(())
//! ```
//!
//! The default features `cli` and `report` bring the command and the HTML pages. A library user can
//! leave them out.
//!
//! The items at the crate's root are the API. The hidden modules are the engine's layers, public
//! for the tests and benchmarks; they change freely.

mod classify;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compare;
#[doc(hidden)]
pub mod distributed;
mod doctor;
mod error;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod graph;
mod host;
#[doc(hidden)]
pub mod io;
mod job;
mod message;
#[doc(hidden)]
pub mod models;
#[doc(hidden)]
pub mod nn;
#[doc(hidden)]
pub mod ops;
mod progress;
#[doc(hidden)]
pub mod ranking;
#[cfg(feature = "report")]
mod report;
#[doc(hidden)]
pub mod rerank;
mod run;
mod settings;
#[doc(hidden)]
pub mod train;
#[doc(hidden)]
pub mod tune;

pub use error::{DeviceError, DeviceFault, Error, Result};
#[cfg(feature = "report")]
pub use report::Report;
#[doc(inline)]
pub use {
    classify::{Classification, ClassifySettings, ClassifySummary, ClassifyTask, classify},
    compare::{Comparison, ComparisonRow, Contender, Contest, GraphSize, Study, Trial, compare},
    doctor::{Check, Timing},
    gpu::{AdapterInfo, Gpu, GpuOptions, KernelTime, adapters, prepare_driver_environment},
    graph::{Graph, HeldOut, HeldOutNotes, Ids, Kind, PageRank, Side, Skipped, SyntheticGraph},
    host::Values,
    io::{
        Column, EdgeList, Features, Format, Frame, Labels, Origin, PairList, ReadOptions,
        ReadSummary, Separator, read_held_out,
    },
    job::{
        BenchJob, ClassifyInputs, ClassifyOutcome, DatasetInputs, Diagnosis, FeatureInputs,
        Inspection, Negatives, Output, Runner, ScoreJob, Scores, SplitJob, SplitSummary, Targets,
        TrainJob, Tuned, UpdateSummary,
    },
    message::{Argument, ArgumentValue, Choice, Message},
    models::{Limit, ModelKind, ModelSetting, Preset, PropagationMatrix, Readout, Recipe},
    nn::Loss,
    ops::{Activation, Precision},
    progress::{Epoch, Observer, Stage},
    ranking::{Embeddings, Evaluation, Group, Heuristic, Metrics, PairMetrics, Roles, Scorer},
    rerank::Reranker,
    run::{Baselines, Ranking, Recommendation, Record, Run, RunFolder},
    settings::{Settings, read_settings},
    train::{Dataset, memory_needed, train},
    tune::Finding,
};
