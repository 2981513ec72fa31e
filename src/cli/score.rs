//! `xgcn-gpu score`

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::device::Device;
use super::input::Input;
use super::print::{Printer, alert, output};
use crate::io::write_field;
use crate::{Origin, PairMetrics, Run, ScoreJob, Scores};

#[derive(Args)]
#[command(after_help = "Examples:
  xgcn-gpu score run pairs.csv
  xgcn-gpu score run links.csv --negatives non-links.csv")]
pub struct Score {
    /// A run folder
    run: PathBuf,
    /// The pairs, or - for standard input. A third column of 1 and 0, or one named `label`, says which are links
    pairs: PathBuf,
    /// Pairs that are not links, to measure PAIRS against
    #[arg(long, value_name = "FILE")]
    negatives: Option<PathBuf>,
    /// The values of K for Hits@K
    #[arg(short, value_delimiter = ',', default_values = ScoreJob::DEFAULT_CUTS.map(|k| k.to_string()))]
    k: Vec<NonZeroUsize>,
    /// Score by the embeddings alone
    #[arg(long)]
    no_rerank: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    device: Device,
}

#[derive(Serialize)]
struct Row<'a> {
    source: Cow<'a, str>,
    target: Cow<'a, str>,
    score: Option<f32>,
}

#[derive(Serialize)]
struct Json<'a> {
    scores: Vec<Row<'a>>,
    unscored: usize,
    #[serde(flatten)]
    metrics: Option<PairMetrics>,
}

impl Score {
    pub fn run(self, printer: Printer) -> Result<()> {
        let job = ScoreJob {
            pairs: self.pairs.into(),
            negatives: self.negatives.map(Origin::from),
            options: self.input.options(),
            cuts: self.k.iter().map(|k| k.get()).collect(),
            rerank: !self.no_rerank,
        };
        let run = Run::load(&self.run)?;
        let Scores { pairs, scores, unscored, metrics } = self.device.runner().score(&run, job)?;
        let rows =
            pairs.ids().zip(scores).map(|([source, target], score)| Row { source, target, score });
        if printer.json {
            return printer.result(Json { scores: rows.collect(), unscored, metrics }, "");
        }
        let mut out = BufWriter::new(output());
        writeln!(out, "source\ttarget\tscore")?;
        for Row { source, target, score } in rows {
            for id in [source, target] {
                write_field(&mut out, &id)?;
                out.write_all(b"\t")?;
            }
            writeln!(out, "{}", score.map_or_default(|score| score.to_string()))?;
        }
        out.flush()?;
        if let Some(metrics) = &metrics {
            alert!("{}", describe(metrics));
        }
        Ok(())
    }
}

fn describe(metrics: &PairMetrics) -> String {
    let PairMetrics { positives, negatives, auc, average_precision, hits, mrr, mrr_per_source } =
        metrics;
    let mut hits: Vec<_> = hits.iter().collect();
    hits.sort_by_key(|(name, _)| name.len());
    let hits: String = hits.iter().map(|(name, share)| format!("{name} {share:.4}  ")).collect();
    let pool = if *mrr_per_source { "each source's own" } else { "all" };
    format!(
        "{positives} positives, {negatives} negatives\nauc {auc:.4}  ap {average_precision:.4}  {hits}mrr {mrr:.4} (among {pool} negatives)"
    )
}
