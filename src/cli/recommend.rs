//! `xgcn-gpu recommend`

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgGroup, Args};
use xgcn_gpu::io::{read_node_ids, write_field};
use xgcn_gpu::{Recommendation, Run, Side};

use super::options::Device;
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
    #[command(flatten)]
    device: Device,
}

impl Recommend {
    pub fn run(self, printer: Printer) -> Result<()> {
        let run = Run::load(&self.run)?;
        let names = self.nodes.as_ref().map_or(Ok(self.node), read_node_ids)?;
        let (mut sources, mut unknown) = (Vec::new(), Vec::new());
        let mut seen = std::collections::HashSet::new();
        for name in names.iter().filter(|&name| seen.insert(name)) {
            match run.source(name) {
                Some(node) => sources.push(node),
                None => unknown.push(name),
            }
        }
        if self.all {
            sources.extend(run.graph.sources().map(|node| node as u32));
        }

        let gpu = self.device.open(false)?;
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let opening =
            if printer.json { "{\"recommendations\":[" } else { "source\trank\ttarget\tscore\n" };
        // The opening waits for the first row, so that a failure leaves no half result.
        let mut before_row = opening;
        run.recommend(&gpu, &sources, self.k.get(), |row| {
            out.write_all(before_row.as_bytes())?;
            before_row = if printer.json { "," } else { "" };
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

fn write_row(out: &mut impl Write, row: &Recommendation) -> io::Result<()> {
    write_field(out, row.source)?;
    write!(out, "\t{}\t", row.rank)?;
    write_field(out, row.target)?;
    writeln!(out, "\t{}", row.score)
}
