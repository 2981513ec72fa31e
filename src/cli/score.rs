//! `xgcn-gpu score`

use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::device::Device;
use super::input::{Input, one_standard_input};
use super::print::{Printer, alert, notice, output};
use crate::io::describe_columns;
use crate::io::write_field;
use crate::{PairList, PairMetrics, ReadOptions, Run};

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
    #[arg(short, value_delimiter = ',', default_value = "1,10,20,50,100")]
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
    source: &'a str,
    target: &'a str,
    /// Absent unless the pair is two different nodes of the graph.
    score: Option<f32>,
    /// `None` where the label is blank.
    #[serde(skip)]
    is_link: Option<bool>,
}

#[derive(Serialize)]
struct Scores<'a> {
    scores: &'a [Row<'a>],
    unscored: usize,
    #[serde(flatten)]
    metrics: Option<PairMetrics>,
}

impl Score {
    pub fn run(self, printer: Printer) -> Result<()> {
        one_standard_input([&self.pairs].into_iter().chain(&self.negatives))?;
        let run = Run::load(&self.run)?;
        let options = self.input.options();
        let without_labels = ReadOptions { label_column: None, ..options.clone() };
        let negatives = self.negatives.as_ref().map(|path| run.read_pairs(path, &without_labels));
        let negatives = negatives.transpose()?;
        let pairs = run.read_pairs(&self.pairs, &options)?;
        pairs.columns().inspect(|columns| notice!("{}", describe_columns(columns)));
        let ids: Vec<_> = [&pairs].into_iter().chain(&negatives).flat_map(PairList::ids).collect();
        let labels = pairs.labels().unwrap_or_else(|| pairs.ids().map(|_| true).collect());

        let numbers: Vec<_> = ids.iter().map(|[source, target]| run.pair(source, target)).collect();
        let scores = run
            .ranking()
            .rerank(!self.no_rerank)
            .scores_where_given(&self.device.open(false)?, &numbers)?;
        let rows = ids.iter().zip(scores).enumerate().map(|(index, ([source, target], score))| {
            let is_link = (!pairs.lacks_label(index)).then(|| labels.get(index) == Some(&true));
            Row { source, target, score, is_link }
        });
        let rows: Vec<_> = rows.collect();

        let unscored = numbers.iter().filter(|pair| pair.is_none()).count();
        if let Some(Row { source, target, .. }) = rows.iter().find(|row| row.score.is_none()) {
            alert!(
                "warning: {unscored} of {} pairs are not two different nodes of the graph, such as {source:?} and {target:?}. They get no score, and rank last",
                rows.len()
            );
        }
        let metrics = self.metrics(&rows);
        let trained =
            numbers.iter().flatten().filter(|&&pair| run.graph.outward().contains(pair)).count();
        if metrics.is_some() && trained > 0 {
            alert!(
                "warning: {trained} pairs are links that the run already knows, so the metrics are no fair test"
            );
        }
        print(printer, Scores { scores: &rows[..labels.len()], unscored, metrics })
    }

    fn metrics(&self, rows: &[Row]) -> Option<PairMetrics> {
        let [positives, negatives] = [true, false].map(|is_link| {
            let rows = rows.iter().filter(|row| row.is_link == Some(is_link));
            rows.map(|row| (row.source, row.score.unwrap_or(f32::NEG_INFINITY))).collect::<Vec<_>>()
        });
        PairMetrics::new(
            &positives,
            &negatives,
            &self.k.iter().map(|k| k.get()).collect::<Vec<_>>(),
        )
    }
}

fn print(printer: Printer, result: Scores) -> Result<()> {
    if printer.json {
        return printer.result(result, "");
    }
    let mut out = BufWriter::new(output());
    writeln!(out, "source\ttarget\tscore")?;
    for Row { source, target, score, .. } in result.scores {
        for id in [source, target] {
            write_field(&mut out, id)?;
            out.write_all(b"\t")?;
        }
        writeln!(out, "{}", score.map(|score| score.to_string()).unwrap_or_default())?;
    }
    out.flush()?;
    if let Some(PairMetrics { positives, negatives, auc, hits, mrr, mrr_per_source, .. }) =
        result.metrics
    {
        let mut hits: Vec<_> = hits.iter().collect();
        hits.sort_by_key(|(name, _)| name.len());
        let hits: String =
            hits.iter().map(|(name, share)| format!("{name} {share:.4}  ")).collect();
        let pool = if mrr_per_source { "each source's own" } else { "all" };
        alert!(
            "{positives} positives, {negatives} negatives\nauc {auc:.4}  {hits}mrr {mrr:.4} (among {pool} negatives)"
        );
    }
    Ok(())
}
