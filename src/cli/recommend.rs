//! `xgcn-gpu recommend`

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde::Serialize;
use xgcn_gpu::io::{read_node_ids, write_field};
use xgcn_gpu::{Recommendation, Run, Side};

use super::options::{Device, one_standard_input};
use super::print::{Printer, notice};

#[derive(Args)]
#[command(group = ArgGroup::new("sources").required(true))]
pub struct Recommend {
    /// A run folder
    run: PathBuf,
    /// The nodes to recommend for
    #[arg(long, value_name = "ID", num_args = 1.., allow_negative_numbers = true, group = "sources")]
    node: Vec<String>,
    /// A file with one id a line, or - for standard input
    #[arg(long, value_name = "FILE", group = "sources")]
    nodes: Option<PathBuf>,
    /// Recommend for every source
    #[arg(long, group = "sources")]
    all: bool,
    /// Length of each list
    #[arg(short, default_value = "10")]
    k: NonZeroUsize,
    /// Offer only the ids in this file, one a line
    #[arg(long, value_name = "FILE")]
    allow: Option<PathBuf>,
    /// Never offer the ids in this file, one a line
    #[arg(long, value_name = "FILE")]
    bar: Option<PathBuf>,
    /// Name up to three of the shared neighbours
    #[arg(long)]
    explain: bool,
    /// Rank by the embeddings alone
    #[arg(long)]
    no_rerank: bool,
    #[command(flatten)]
    device: Device,
}

impl Recommend {
    pub fn run(self, printer: Printer) -> Result<()> {
        one_standard_input([&self.nodes, &self.allow, &self.bar].into_iter().flatten())?;
        let run = Run::load(&self.run)?;
        let names = self.nodes.as_ref().map_or(Ok(self.node), read_node_ids)?;
        let (mut sources, mut unknown) = (Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for name in names.iter().filter(|&name| seen.insert(name)) {
            match run.source(name) {
                Some(node) => sources.push(node),
                None => unknown.push(name),
            }
        }
        if self.all {
            sources.extend(run.graph.sources().map(|node| node as u32));
        }

        let mut ranking = run.ranking().rerank(!self.no_rerank).explain(self.explain);
        for (path, offered) in [(&self.allow, true), (&self.bar, false)] {
            if let Some(path) = path {
                let listed = read_targets(path, &run)?;
                ranking = ranking.only(|node| listed.contains(&node) == offered);
            }
        }

        let gpu = self.device.open(false)?;
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let opening = match (printer.json, self.explain) {
            (true, _) => "{\"recommendations\":[",
            (false, false) => "source\trank\ttarget\tscore\tshared\n",
            (false, true) => "source\trank\ttarget\tscore\tshared\tbecause\n",
        };
        // The opening waits for the first row, so that a failure leaves no half result.
        let mut before_row = opening;
        ranking.recommend(&gpu, &sources, self.k.get(), |row| {
            out.write_all(before_row.as_bytes())?;
            before_row = if printer.json { "," } else { "" };
            let row = Row { because: self.explain.then(|| row.because().collect()), row };
            match printer.json {
                true => serde_json::to_writer(&mut out, &row).map_err(io::Error::from)?,
                false => write_row(&mut out, &row)?,
            }
            anyhow::Ok(())
        })?;
        if before_row == opening {
            out.write_all(opening.as_bytes())?;
        }
        if printer.json {
            writeln!(out, "],\"unknown\":{}}}", serde_json::to_string(&unknown)?)?;
        }
        out.flush()?;

        for name in &unknown {
            match run.ids.find(Side::Target, name) {
                Some(_) => notice!("{name:?} is only a target in this bipartite graph"),
                None => notice!("{name:?} is not in the graph"),
            }
        }
        if !unknown.is_empty() {
            bail!("{} of {} ids got no recommendations", unknown.len(), seen.len());
        }
        Ok(())
    }
}

fn read_targets(path: &Path, run: &Run) -> Result<HashSet<u32>> {
    let names = read_node_ids(path)?;
    let found: Vec<_> = names.iter().map(|name| run.ids.find(Side::Target, name)).collect();
    let (unknown, path) = (found.iter().filter(|node| node.is_none()).count(), path.display());
    // A list in the wrong form would otherwise bar nothing.
    ensure!(
        unknown == 0 || unknown < names.len(),
        "{path}: none of its lines is the id of a target in the graph"
    );
    if unknown > 0 {
        notice!("warning: {path}: {unknown} of {} ids are not targets in the graph", names.len());
    }
    Ok(found.into_iter().flatten().collect())
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    row: Recommendation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Vec<&'a str>>,
}

fn write_row(out: &mut impl Write, Row { row, because }: &Row) -> io::Result<()> {
    write_field(out, row.source)?;
    write!(out, "\t{}\t", row.rank)?;
    write_field(out, row.target)?;
    write!(out, "\t{}\t{}", row.score, row.shared)?;
    if let Some(names) = because {
        out.write_all(b"\t")?;
        write_field(out, &names.join(", "))?;
    }
    writeln!(out)
}
