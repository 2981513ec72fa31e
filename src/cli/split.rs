//! `xgcn-gpu split`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::device::host_runner;
use super::input::Input;
use super::print::{Printer, notice, shell_path};
use crate::{Negatives, Output, SplitJob, SplitSummary};

#[derive(Args)]
#[command(after_help = "Examples:
  xgcn-gpu split follows.csv --valid 1000 --test 5000 --out parts
  xgcn-gpu split purchases.csv --at 2024-06-01 --out parts")]
pub struct Split {
    /// The edge list, or - for standard input
    edges: PathBuf,
    /// Validation edges to hold out [default: as `train` would; none with --at or --last]
    #[arg(long, value_name = "N")]
    valid: Option<usize>,
    /// Test edges to hold out [default: as `train` would]
    #[arg(long, value_name = "N")]
    test: Option<usize>,
    /// Test on the links made at this date or later; or a number, in the unit of the edges' times
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    at: Option<String>,
    /// Test on each source's last N links
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Hold out random edges, whatever their times, and even the last of a node, as most papers do
    #[arg(long)]
    any_edge: bool,
    /// Also write N random pairs that are not links to negatives.txt [default: as many as test edges]
    #[arg(long, value_name = "N")]
    negatives: Option<Option<usize>>,
    /// Seed of the choice
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// The folder for train.txt, valid.txt and test.txt
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace an earlier split
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    input: Input,
}

impl Split {
    pub fn run(self, printer: Printer) -> Result<()> {
        let summary = host_runner().split(SplitJob {
            edges: self.edges.into(),
            options: self.input.options(),
            valid: self.valid,
            test: self.test,
            at: self.at,
            last: self.last,
            any_edge: self.any_edge,
            negatives: self
                .negatives
                .map(|count| count.map_or(Negatives::AsManyAsTest, Negatives::Count)),
            seed: self.seed,
            out: Output { path: self.out.clone(), force: self.force },
        })?;
        let SplitSummary { train, valid, test, negatives, .. } = summary;
        let folder = self.out.display();
        let mut text =
            format!("wrote {train} training, {valid} validation and {test} test edges to {folder}");
        if negatives > 0 {
            text += &format!(", and {negatives} pairs that are not links");
        }
        printer.result(&summary, text)?;
        notice!("Next:\n  {}", train_command(&summary, &self.out));
        Ok(())
    }
}

fn train_command(summary: &SplitSummary, folder: &Path) -> String {
    let path = |name: &str| shell_path(&folder.join(name));
    let mut command = format!("xgcn-gpu train {} --{}", path(SplitJob::TRAIN_FILE), summary.kind);
    for name in &summary.value_columns {
        command += &format!(" --{name}-column {name}");
    }
    if summary.value_columns.is_empty() {
        command += " --no-header";
    }
    if summary.valid > 0 {
        command += &format!(" --valid {}", path(SplitJob::VALID_FILE));
    }
    if summary.test > 0 {
        command += &format!(" --test {}", path(SplitJob::TEST_FILE));
    }
    command + " --out RUN"
}
