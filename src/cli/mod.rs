//! The command line: arguments in, tables and progress out.

mod bench;
mod bench_tables;
mod demo;
mod devices;
mod evaluate;
mod export;
mod generate;
mod inspect;
mod options;
mod print;
mod progress;
mod recommend;
mod score;
mod settings;
mod split;
mod time;
mod train;
mod tune;
mod update;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use print::{Printer, notice};

/// Node embeddings and link recommendations from an edge list, on any GPU
#[derive(Parser)]
#[command(version, after_help = "Start with `xgcn-gpu demo`, or `xgcn-gpu train EDGES --out RUN`.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List the adapters, best first
    Devices,
    /// Train on a bundled synthetic graph and show some recommendations
    Demo(demo::Demo),
    /// Show what is read from an edge list, and the memory that training needs
    Inspect(inspect::Inspect),
    /// Write a synthetic social graph
    Generate(generate::Generate),
    /// Divide an edge list into training, validation and test files
    Split(split::Split),
    /// Train a model and save it in a run folder
    Train(train::Train),
    /// List the best new links for nodes
    Recommend(recommend::Recommend),
    /// Score given pairs, and measure AUC, Hits@K and MRR
    Score(score::Score),
    /// Take in new edges and nodes without a full training
    Update(update::Update),
    /// Measure recall and NDCG on held-out edges
    Evaluate(evaluate::Evaluate),
    /// Write the embeddings and their ids
    Export(export::Export),
    /// Compare models on one split
    Bench(bench::Bench),
    /// Find the fastest tile sizes for an adapter, and keep them. Results do not change
    Tune(tune::Tune),
    #[command(hide = true)]
    Time(time::Time),
}

pub fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let printer = Printer { json };
    let outcome = match command {
        Command::Devices => devices::run(printer),
        Command::Demo(command) => command.run(printer),
        Command::Inspect(command) => command.run(printer),
        Command::Generate(command) => command.run(printer),
        Command::Split(command) => command.run(printer),
        Command::Train(command) => command.run(printer),
        Command::Recommend(command) => command.run(printer),
        Command::Score(command) => command.run(printer),
        Command::Update(command) => command.run(printer),
        Command::Evaluate(command) => command.run(printer),
        Command::Export(command) => command.run(printer),
        Command::Bench(command) => command.run(printer),
        Command::Tune(command) => command.run(printer),
        Command::Time(command) => command.run(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    if error.is::<train::Interrupted>() {
        notice!("{error}");
        return ExitCode::from(train::INTERRUPTED);
    }
    notice!("error: {error:#}");
    ExitCode::from(if matches!(error.downcast_ref(), Some(xgcn_gpu::Error::Usage(_))) {
        2
    } else {
        1
    })
}
