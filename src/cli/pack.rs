//! `xgcn-gpu pack`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::input::{Input, protect_inputs};
use super::print::Printer;
use crate::io::OutputFile;

#[derive(Args)]
#[command(after_help = "Example:
  xgcn-gpu pack follows.csv.gz --out follows.graph
  xgcn-gpu train follows.graph --out run")]
pub struct Pack {
    /// The edge list, or - for standard input
    edges: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    input: Input,
}

impl Pack {
    pub fn run(self, printer: Printer) -> Result<()> {
        protect_inputs(&self.out, [&self.edges])?;
        drop(OutputFile::create(&self.out, self.force)?);
        let edges = self.input.read_graph(&self.edges)?;
        edges.pack(&self.out, self.force)?;
        printer.result(&edges.summary, format!("wrote {}", self.out.display()))
    }
}
