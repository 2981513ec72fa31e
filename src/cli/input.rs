//! The options that say how edges are read, and the notices that go with them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use same_file::Handle;

use super::print::{notice, warn};
use crate::{Dataset, EdgeList, Format, HeldOut, Kind, Origin, ReadOptions, Run};

#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// Links have a direction
    #[arg(long, group = "kind")]
    directed: bool,
    /// A link goes both ways, however it is written
    #[arg(long, group = "kind")]
    undirected: bool,
    /// Source and target ids are separate sets, such as users and items
    #[arg(long, group = "kind")]
    bipartite: bool,
    /// How lines are laid out, where the file leaves it open
    #[arg(long)]
    format: Option<Layout>,
    /// What stands between fields: space, tab, :: or one punctuation mark
    #[arg(long)]
    separator: Option<crate::Separator>,
    /// Targets are lists of ids, with this between them
    #[arg(long, value_name = "SEPARATOR")]
    list_separator: Option<crate::Separator>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is an edge
    #[arg(long)]
    no_header: bool,
    /// The column of sources, by name or by number from 1
    #[arg(long, value_name = "COLUMN", requires = "target_column")]
    source_column: Option<String>,
    /// The column of targets, by name or by number from 1
    #[arg(long, value_name = "COLUMN", requires = "source_column")]
    target_column: Option<String>,
    /// The column of edge weights, for propagation and sampling
    #[arg(long, value_name = "COLUMN")]
    weight_column: Option<String>,
    /// The column of times or dates, so that the newest edges are held out
    #[arg(long, value_name = "COLUMN")]
    time_column: Option<String>,
    /// In dates like 01/02/2024, the day comes first
    #[arg(long, conflicts_with = "month_first")]
    day_first: bool,
    /// In dates like 01/02/2024, the month comes first
    #[arg(long)]
    month_first: bool,
    /// The column that says which rows are links: 1 or true for a link, and 0, -1 or false for none
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// A row whose weight or rating is lower is no link, and its pair is never recommended
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    min_weight: Option<f64>,
    /// Take every row for a link, even one with a label of 0 or a negative rating
    #[arg(long, conflicts_with = "min_weight")]
    every_row: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Layout {
    /// One edge a line, however wide the line is
    Edges,
    /// `source target target ...`
    Adjacency,
}

impl Input {
    pub fn options(&self) -> ReadOptions {
        let flags = [
            (self.directed, Kind::Directed),
            (self.undirected, Kind::Undirected),
            (self.bipartite, Kind::Bipartite),
        ];
        ReadOptions {
            kind: flags.into_iter().find_map(|(given, kind)| given.then_some(kind)),
            format: self.format.map(|layout| match layout {
                Layout::Edges => Format::Edges,
                Layout::Adjacency => Format::Adjacency,
            }),
            separator: self.separator,
            header: (self.header || self.no_header).then_some(self.header),
            source_column: self.source_column.clone(),
            target_column: self.target_column.clone(),
            weight_column: self.weight_column.clone(),
            time_column: self.time_column.clone(),
            list_separator: self.list_separator,
            label_column: self.label_column.clone(),
            min_weight: self.min_weight,
            every_row: self.every_row,
            day_first: (self.day_first || self.month_first).then_some(self.day_first),
        }
    }

    pub fn read_graph(&self, path: &Path) -> Result<EdgeList> {
        let edges = EdgeList::read(path, &self.options())?;
        notice!("{}", edges.summary);
        warn_of_skipped(path, &edges);
        Ok(edges)
    }

    pub fn read_held_out(&self, path: &Path, run: &Run) -> Result<HeldOut> {
        Ok(run.read_held_out(path, &self.options(), warn)?)
    }
}

#[derive(Args)]
pub struct Splits {
    /// The edge list, or - for standard input
    edges: PathBuf,
    /// Edges that choose the best epoch [default: held out from EDGES]
    #[arg(long, value_name = "FILE")]
    valid: Option<PathBuf>,
    /// Edges to measure the result on [default: held out from EDGES, unless --valid is given]
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Vectors to start from, of --dim columns, in any format that `export` writes
    #[arg(long, value_name = "FILE")]
    init: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Splits {
    pub fn read(&self, seed: u32) -> Result<Dataset> {
        one_standard_input(
            [Some(&self.edges), self.valid.as_ref(), self.test.as_ref(), self.init.as_ref()]
                .into_iter()
                .flatten(),
        )?;
        let edges = self.input.read_graph(&self.edges)?;
        let held_out = [&self.valid, &self.test].map(|path| path.as_ref().map(Origin::from));
        let mut data = Dataset::read(edges, held_out, &self.input.options(), seed, warn)?;
        self.init.as_ref().map_or(Ok(()), |path| data.start_from(path, warn))?;
        if self.valid.is_none() {
            describe_hold_out(&data, self.test.is_none());
        }
        Ok(data)
    }
}

pub fn warn_of_skipped(path: &Path, edges: &EdgeList) {
    edges.summary.skipped.warnings().for_each(|text| warn(format!("{}: {text}", path.display())));
}

/// Fails if writing `out` would replace a file that the command reads, by whatever name.
pub fn protect_inputs(
    out: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    // Opening a named pipe would wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(replaced) = open(out) else { return Ok(()) };
    for input in inputs {
        let input = input.as_ref();
        let read = if input == Path::new("-") { Handle::stdin().ok() } else { open(input) };
        ensure!(
            read.as_ref() != Some(&replaced),
            "{} is an input of this command, and would be replaced; choose another --out",
            out.display()
        );
    }
    Ok(())
}

pub fn one_standard_input<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> crate::Result<()> {
    let refuse = |cause: &str| Err(crate::Error::Usage(cause.into()));
    match paths.filter(|path| path.as_os_str() == "-").count() {
        0 => Ok(()),
        _ if super::print::follows() => {
            refuse("only the first rank gets standard input; name a file")
        }
        1 => Ok(()),
        _ => refuse("only one file can come from standard input"),
    }
}

fn describe_hold_out(data: &Dataset, own_test: bool) {
    let edges = |held_out: &Option<HeldOut>| held_out.as_ref().map_or(0, HeldOut::len);
    match (edges(&data.valid), if own_test { edges(&data.test) } else { 0 }) {
        (0, _) => {
            notice!("note: the graph can spare no edge for validation, so the last epoch is kept")
        }
        (valid, test) => notice!("holding out {valid} validation and {test} test edges"),
    }
}
