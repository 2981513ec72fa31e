//! `xgcn-gpu evaluate`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use xgcn_gpu::Run;
use xgcn_gpu::rank::DEFAULT_CUTS;

use super::options::{Device, Input};
use super::print::{Printer, table};

#[derive(Args)]
pub struct Evaluate {
    /// A run folder
    run: PathBuf,
    /// The held-out edges
    #[arg(long, value_name = "FILE")]
    test: PathBuf,
    /// List lengths to measure, besides 20, 50 and 100
    #[arg(short, value_delimiter = ',')]
    k: Vec<NonZeroUsize>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    device: Device,
}

impl Evaluate {
    pub fn run(self, printer: Printer) -> Result<()> {
        let run = Run::load(&self.run)?;
        let held_out = self.input.read_held_out(&self.test, &run.ids, &run.graph)?;
        let cuts: Vec<_> = self.k.iter().map(|k| k.get()).chain(DEFAULT_CUTS).collect();
        let metrics = run.evaluate(&self.device.open(false)?, &held_out, &cuts)?;
        let mut rows = vec![["k", "recall", "ndcg"].map(String::from).to_vec()];
        for (cut, recall, ndcg) in metrics.rows() {
            rows.push(vec![cut.to_string(), format!("{recall:.4}"), format!("{ndcg:.4}")]);
        }
        printer.result(metrics, table(&rows, 0))
    }
}
