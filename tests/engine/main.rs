//! The library, from the reader to a trained run.

#[path = "../common/mod.rs"]
mod common;
mod failures;
mod formats;
mod gradients;
mod graphs;
mod heuristics;
mod jobs;
mod layers;
mod misreads;
mod node_files;
mod reader;
mod scheduling;
mod times;
mod training;
