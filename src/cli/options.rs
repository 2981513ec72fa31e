//! Options that several commands share, and the notices that go with them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use indicatif::HumanCount;
use xgcn_gpu::{
    Dataset, EdgeList, Format, Gpu, GpuOptions, Graph, HeldOut, Ids, Kind, ReadOptions, ReadSummary,
};

use super::print::notice;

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
    separator: Option<xgcn_gpu::Separator>,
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Layout {
    /// One edge a line; further columns are ignored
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
        let mut options = ReadOptions::default();
        options.kind = flags.into_iter().find_map(|(given, kind)| given.then_some(kind));
        options.separator = self.separator;
        options.header = (self.header || self.no_header).then_some(self.header);
        (options.source_column, options.target_column) =
            (self.source_column.clone(), self.target_column.clone());
        (options.weight_column, options.time_column) =
            (self.weight_column.clone(), self.time_column.clone());
        options.format = self.format.map(|layout| match layout {
            Layout::Edges => Format::Edges,
            Layout::Adjacency => Format::Adjacency,
        });
        options
    }

    pub fn read_graph(&self, path: &Path) -> Result<EdgeList> {
        let edges = EdgeList::read(path, &self.options())?;
        notice!("{}", describe(&edges.summary));
        Ok(edges)
    }

    pub fn read_held_out(&self, path: &Path, ids: &Ids, graph: &Graph) -> Result<HeldOut> {
        let (held_out, notes) = xgcn_gpu::read_held_out(path, &self.options(), ids, graph)?;
        for (count, what) in [
            (notes.unknown_sources, "have a source that is not in the graph, and are left out"),
            (notes.unknown_targets, "have a target that is not in the graph, and count as misses"),
            (
                notes.already_known,
                "are known links, which are never recommended, and count as misses",
            ),
        ] {
            if count > 0 {
                notice!("warning: {}: {count} of {} edges {what}", path.display(), notes.pairs);
            }
        }
        Ok(held_out)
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
    #[command(flatten)]
    input: Input,
}

impl Splits {
    pub fn read(&self, seed: u32) -> Result<Dataset> {
        one_standard_input(
            [Some(&self.edges), self.valid.as_ref(), self.test.as_ref()].into_iter().flatten(),
        )?;
        let EdgeList { ids, graph, .. } = self.input.read_graph(&self.edges)?;
        let read = |path: &Option<PathBuf>, known: &Graph| {
            path.as_ref().map(|path| self.input.read_held_out(path, &ids, known)).transpose()
        };
        let valid = read(&self.valid, &graph)?;
        // Validation links are known by the time of the test.
        let with_valid =
            valid.as_ref().filter(|_| self.test.is_some()).map(|valid| graph.with(&valid.pairs()));
        let test = read(&self.test, with_valid.as_ref().unwrap_or(&graph))?;
        let data = Dataset::new(ids, graph, valid, test, seed);
        if self.valid.is_none() {
            describe_hold_out(&data, self.test.is_none());
        }
        Ok(data)
    }
}

pub fn one_standard_input<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> xgcn_gpu::Result<()> {
    match paths.filter(|path| path.as_os_str() == "-").count() {
        0 | 1 => Ok(()),
        _ => Err(xgcn_gpu::Error::Usage("only one file can come from standard input".into())),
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

pub fn describe_columns([source, target]: &[String; 2]) -> String {
    format!("links go from column {source:?} to column {target:?}")
}

pub fn describe(summary: &ReadSummary) -> String {
    let ReadSummary { kind, kind_reason, .. } = summary;
    let [nodes, edges] = [summary.nodes, summary.edges].map(|count| HumanCount(count as u64));
    let others = [Kind::Directed, Kind::Undirected, Kind::Bipartite]
        .into_iter()
        .filter(|other| other != kind);
    let flags = others.map(|other| format!("--{other}")).collect::<Vec<_>>().join(" or ");
    let mut text =
        format!("{nodes} nodes, {edges} edges, {kind} ({kind_reason}; {flags} changes this)");
    text.extend(summary.columns.as_ref().map(|columns| format!("\n{}", describe_columns(columns))));
    let dropped: Vec<_> = [
        (summary.unused_columns, "unused column"),
        (summary.self_loops, "self-loop"),
        (summary.duplicates, "duplicate"),
    ]
    .into_iter()
    .filter(|&(count, _)| count > 0)
    .map(|(count, what)| {
        format!("{} {what}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
    })
    .collect();
    if !dropped.is_empty() {
        text += &format!("\ndropped: {}", dropped.join(", "));
    }
    text
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct Device {
    /// An adapter's number in `xgcn-gpu devices`, or part of its name [default: the best]
    #[arg(long, env = "XGCN_DEVICE")]
    device: Option<String>,
}

impl Device {
    pub fn options(&self) -> GpuOptions {
        GpuOptions { device: self.device.clone(), pin_workers: true, ..Default::default() }
    }

    pub fn open(&self, profile: bool) -> Result<Gpu> {
        let gpu = Gpu::open(&GpuOptions { profile, ..self.options() })?;
        let info = gpu.info();
        notice!("device: {} ({}, {})", info.name, info.backend, info.driver);
        if info.is_software() {
            notice!("note: this is a software adapter, so the work runs on the CPU");
        }
        if info.is_old_lavapipe() {
            notice!(
                "note: Mesa 25 or newer is many times faster than this driver; `make setup` looks for it"
            );
        }
        Ok(gpu)
    }
}
