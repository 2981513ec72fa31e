//! `xgcn-gpu time`, the engine's side of `benches/peers`. It is hidden, and changes freely.
//!
//! It prepares one piece of work. Then, for each number on standard input, it repeats the work that
//! often and prints the seconds per repeat, so that a caller can interleave it with a peer.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::device::Device;
use super::input::Input;
use super::settings::SettingFlags;
use crate::gpu::Program;
use crate::ranking::{EmbeddingRanker, Evaluator, Ranker, Request};
use crate::tune::workloads;
use crate::{EdgeList, Gpu, HeldOut, Recipe, Roles};

#[derive(Args)]
pub struct Time {
    work: Work,
    /// The edge list; not read for `matmul`
    edges: PathBuf,
    /// Rows of the product, or sources to rank
    #[arg(long, default_value_t = 1000)]
    rows: usize,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    settings: SettingFlags<Recipe>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Work {
    Load,
    /// `rows` x `hidden` times `hidden` x `hidden`
    Matmul,
    Spmm,
    Propagation,
    Step,
    /// Top-100 lists, brought to the host
    Lists,
    /// Recall and NDCG of the top-100 lists
    Evaluation,
}

impl Time {
    pub fn run(self) -> Result<()> {
        let recipe = Recipe::resolve(&self.settings.settings()?)?;
        let gpu = Gpu::open(&self.device.options())?;
        let read = || EdgeList::read(&self.edges, &self.input.options());
        let serve_program =
            |program: Program| serve(|repeats| Ok(workloads::seconds_per_run(&program, repeats)?));
        match self.work {
            Work::Load => serve_call(|| read().map(drop)),
            Work::Matmul => serve_program(workloads::product(
                &gpu,
                (self.rows, recipe.hidden, recipe.hidden),
                false,
                recipe.precision,
            )?),
            Work::Spmm => serve_program(workloads::spmm(&gpu, &read()?.graph, recipe.dim)?),
            Work::Propagation => {
                serve_program(workloads::propagation(&gpu, &read()?.graph, &recipe)?)
            }
            Work::Step => serve_program(workloads::step(&gpu, &read()?.graph, &recipe)?),
            Work::Lists | Work::Evaluation => {
                let graph = read()?.graph;
                let tables =
                    Roles::new(workloads::random_table(&gpu, graph.nodes(), recipe.dim)?, None);
                let sources: Vec<_> = (0..self.rows.min(graph.nodes()) as u32).collect();
                if let Work::Lists = self.work {
                    let ranker = EmbeddingRanker::new(
                        &gpu,
                        &tables,
                        Request::new(&gpu, &graph, &sources, 100, 0)?,
                    )?;
                    return serve_call(|| {
                        ranker
                            .request()
                            .batches
                            .iter()
                            .try_for_each(|batch| ranker.lists(batch).map(drop))
                    });
                }
                let held_out = HeldOut::from_pairs(
                    &sources.iter().map(|&source| [source, source / 2]).collect::<Vec<_>>(),
                );
                let evaluator = Evaluator::new(&gpu, &tables, &graph, &held_out, 0)?;
                serve_call(|| evaluator.measure().map(drop))
            }
        }
    }
}

fn serve_call(work: impl Fn() -> crate::Result<()>) -> Result<()> {
    serve(|repeats| {
        let started = Instant::now();
        (0..repeats).try_for_each(|_| work())?;
        Ok(started.elapsed().as_secs_f64() / repeats as f64)
    })
}

fn serve(seconds_per_repeat: impl Fn(usize) -> Result<f64>) -> Result<()> {
    for line in io::stdin().lines() {
        writeln!(io::stdout(), "{}", seconds_per_repeat(line?.trim().parse()?)?)?;
    }
    Ok(())
}
