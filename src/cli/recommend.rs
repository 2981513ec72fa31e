//! `xgcn-gpu recommend`

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde::Serialize;
use serde_json::json;
use xgcn_gpu::io::{Cell, OutputFile, TableFormat, TableWriter, read_node_ids};
use xgcn_gpu::{Error, Recommendation, Run, Side};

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
    /// Write to this .tsv, .csv or .parquet file, not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace an existing file
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    device: Device,
}

impl Recommend {
    pub fn run(self, printer: Printer) -> Result<()> {
        one_standard_input([&self.nodes, &self.allow, &self.bar].into_iter().flatten())?;
        let file = self.out.as_ref().map(|path| {
            let format = TableFormat::of(path).ok_or_else(|| {
                Error::Usage(format!(
                    "{}: the name has to end in .tsv, .csv or .parquet",
                    path.display()
                ))
            })?;
            OutputFile::create(path, self.force).map(|file| (file, format))
        });
        let (file, run) = (file.transpose()?, Run::load(&self.run)?);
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
        let list = |each: &mut dyn FnMut(Recommendation) -> io::Result<()>| {
            ranking.recommend(&gpu, &sources, self.k.get(), |row| anyhow::Ok(each(row)?))
        };
        let stdout = BufWriter::with_capacity(1 << 16, io::stdout());
        match file {
            Some((file, format)) => {
                let mut rows = 0;
                file.write(|out| {
                    rows =
                        write_table(out, format, self.explain, list).map_err(io::Error::other)?;
                    Ok(())
                })?;
                file.commit()?;
                printer.result(
                    json!({ "rows": rows, "unknown": unknown }),
                    format!("wrote {rows} recommendations"),
                )?;
            }
            None if printer.json => write_json(stdout, self.explain, &unknown, list)?,
            None => drop(write_table(stdout, TableFormat::Tsv, self.explain, list)?),
        }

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

/// What `list` hands each recommendation to.
type Each<'a> = &'a mut dyn FnMut(Recommendation) -> io::Result<()>;

/// Returns the number of rows.
fn write_table(
    out: impl Write + Send,
    format: TableFormat,
    explain: bool,
    list: impl FnOnce(Each) -> Result<()>,
) -> Result<usize> {
    use Cell::{Count, Number, Text};
    let (text, count, width) = (Text(""), Count(0), if explain { 6 } else { 5 });
    let columns = [
        ("source", text),
        ("rank", count),
        ("target", text),
        ("score", Number(0.0)),
        ("shared", count),
        ("because", text),
    ];
    let (mut table, mut rows) = (TableWriter::new(out, format, &columns[..width])?, 0);
    list(&mut |row| {
        let because = row.because().collect::<Vec<_>>().join(", ");
        rows += 1;
        table.row(
            &[
                Text(row.source),
                Count(row.rank),
                Text(row.target),
                Number(row.score),
                Count(row.shared),
                Text(&because),
            ][..width],
        )
    })?;
    table.finish()?;
    Ok(rows)
}

fn write_json(
    mut out: impl Write,
    explain: bool,
    unknown: &[&String],
    list: impl FnOnce(Each) -> Result<()>,
) -> Result<()> {
    // The opening waits for the first row, so that a failure leaves no half result.
    let mut opening = Some("{\"recommendations\":[");
    list(&mut |row| {
        out.write_all(opening.take().unwrap_or(",").as_bytes())?;
        Ok(serde_json::to_writer(
            &mut out,
            &Row { because: explain.then(|| row.because().collect()), row },
        )?)
    })?;
    writeln!(
        out,
        "{}],\"unknown\":{}}}",
        opening.unwrap_or_default(),
        serde_json::to_string(unknown)?
    )?;
    Ok(out.flush()?)
}
