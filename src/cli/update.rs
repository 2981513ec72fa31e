//! `xgcn-gpu update`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::device::host_runner;
use super::input::{FeatureFiles, Input};
use super::print::Printer;
use crate::{Origin, Run, RunFolder, UpdateSummary};

#[derive(Args)]
#[command(after_help = "Examples:
  xgcn-gpu update run new-follows.csv --out run2
  xgcn-gpu update run --features new-films.csv --out run2")]
pub struct Update {
    /// A run folder
    run: PathBuf,
    /// The new edges, or - for standard input. They may name new nodes
    edges: Option<PathBuf>,
    /// The run folder to write
    #[arg(long, value_name = "RUN2")]
    out: PathBuf,
    /// Replace an earlier run, once the new one is whole
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    features: FeatureFiles,
    #[command(flatten)]
    input: Input,
}

impl Update {
    pub fn run(self, printer: Printer) -> Result<()> {
        let started = Instant::now();
        let folder = RunFolder::create(&self.out, self.force)?;
        let old = Run::load(&self.run)?;
        let edges = self.edges.map(Origin::from);
        let features = self.features.into_inputs();
        let (run, summary) =
            host_runner().update_with_features(&old, edges, features, &self.input.options())?;
        folder.save(&run)?;

        let seconds = started.elapsed().as_secs_f64();
        let mut fields = json!(summary);
        fields["seconds"] = seconds.into();
        let UpdateSummary { new_nodes, new_edges, already_known, described_nodes, .. } = summary;
        let mut text = format!(
            "added {new_nodes} nodes and {new_edges} edges in {seconds:.1} s; {already_known} edges were known already"
        );
        if described_nodes > 0 {
            text += &format!("\nread the features of {described_nodes} nodes");
        }
        printer.result(fields, text)
    }
}
