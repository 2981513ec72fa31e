//! `xgcn-gpu evaluate`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::device::Device;
use super::input::Input;
use super::print::Printer;
use crate::Run;
use crate::io::aligned;
use crate::ranking::VARIETY_LEGEND;

#[derive(Args)]
#[command(after_help = "Example:
  xgcn-gpu evaluate run --test later-follows.csv -k 10")]
pub struct Evaluate {
    /// A run folder
    run: PathBuf,
    /// The held-out edges
    #[arg(long, value_name = "FILE")]
    test: PathBuf,
    /// List lengths to measure, besides 20, 50 and 100
    #[arg(short, value_delimiter = ',')]
    k: Vec<NonZeroUsize>,
    /// Rank by the embeddings alone
    #[arg(long)]
    no_rerank: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    device: Device,
}

impl Evaluate {
    pub fn run(self, printer: Printer) -> Result<()> {
        let run = Run::load(&self.run)?;
        let runner = self.device.runner();
        let test = runner.read_held_out(&run, self.test, &self.input.options())?;
        let cuts: Vec<_> = self.k.iter().map(|k| k.get()).collect();
        let evaluation = runner.evaluate(&run.ranking().rerank(!self.no_rerank), &test, &cuts)?;
        let mut overall =
            vec![["k", "recall", "ndcg", "coverage", "popular"].map(String::from).to_vec()];
        let mut groups = vec![["group", "sources", "edges"].map(String::from).to_vec()];
        for (cut, ..) in evaluation.overall.rows() {
            let cell = |name: &String| evaluation.overall.with_margin(&format!("{name}@{cut}"), 4);
            let cells = overall[0][1..].iter().filter_map(cell);
            overall.push(std::iter::once(cut.to_string()).chain(cells).collect());
            groups[0].push(format!("recall@{cut}"));
        }
        for group in evaluation.by_degree.iter().chain(&evaluation.by_reverse_link) {
            let counts = [group.group.clone(), group.sources.to_string(), group.edges.to_string()];
            let recalls =
                group.metrics.rows().into_iter().map(|(_, recall, _)| format!("{recall:.4}"));
            groups.push(counts.into_iter().chain(recalls).collect());
        }
        let legend = format!(
            "± is a 95% interval over the {} sources. {VARIETY_LEGEND}",
            evaluation.sources
        );
        let text = format!("{}\n{legend}\n\n{}", aligned(&overall, 0), aligned(&groups, 1));
        printer.result(evaluation, text)
    }
}
