//! The options that say how edges are read.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::{DatasetInputs, FeatureInputs, Format, Kind, Origin, ReadOptions};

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
    #[arg(long, hide_short_help = true)]
    format: Option<Layout>,
    /// What stands between fields: space, tab, :: or one punctuation mark
    #[arg(long, hide_short_help = true)]
    separator: Option<crate::Separator>,
    /// Targets are lists of ids, with this between them
    #[arg(long, value_name = "SEPARATOR", hide_short_help = true)]
    list_separator: Option<crate::Separator>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header", hide_short_help = true)]
    header: bool,
    /// The first row is an edge
    #[arg(long, hide_short_help = true)]
    no_header: bool,
    /// The column of sources, by name or by number from 1
    #[arg(long, value_name = "COLUMN", requires = "target_column", hide_short_help = true)]
    source_column: Option<String>,
    /// The column of targets, by name or by number from 1
    #[arg(long, value_name = "COLUMN", requires = "source_column", hide_short_help = true)]
    target_column: Option<String>,
    /// The column of edge weights, for propagation and sampling
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    weight_column: Option<String>,
    /// The column of times or dates [default: one that plainly is]
    #[arg(long, value_name = "COLUMN")]
    time_column: Option<String>,
    /// Take no times from any column
    #[arg(long, conflicts_with = "time_column", hide_short_help = true)]
    ignore_times: bool,
    /// In dates like 01/02/2024, the day comes first
    #[arg(long, conflicts_with = "month_first", hide_short_help = true)]
    day_first: bool,
    /// In dates like 01/02/2024, the month comes first
    #[arg(long, hide_short_help = true)]
    month_first: bool,
    /// The column that says which rows are links: 1 or true for a link, and 0, -1 or false for none
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    label_column: Option<String>,
    /// A row with a lower rating is no link, and is never recommended
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    min_weight: Option<f64>,
    /// Take every row for a link, even one with a label of 0 or a negative rating
    #[arg(long, conflicts_with = "min_weight", hide_short_help = true)]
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
            ignore_times: self.ignore_times,
            list_separator: self.list_separator,
            label_column: self.label_column.clone(),
            min_weight: self.min_weight,
            every_row: self.every_row,
            day_first: (self.day_first || self.month_first).then_some(self.day_first),
        }
    }
}

#[derive(Args)]
pub struct FeatureFiles {
    /// A table of numbers, categories and tags about the nodes, or a matrix
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
    /// The same, for the sources of a bipartite graph
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    source_features: Option<PathBuf>,
    /// The same, for its targets
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    target_features: Option<PathBuf>,
}

impl FeatureFiles {
    pub fn into_inputs(self) -> FeatureInputs {
        FeatureInputs {
            nodes: self.features.map(Origin::from),
            sources: self.source_features.map(Origin::from),
            targets: self.target_features.map(Origin::from),
        }
    }
}

#[derive(Args)]
pub struct Splits {
    /// The edge list, or - for standard input
    edges: PathBuf,
    /// Edges that choose the best epoch [default: held out from EDGES]
    #[arg(long, value_name = "FILE")]
    valid: Option<PathBuf>,
    /// Edges to measure the result on [default: held out, unless --valid is given]
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Vectors to start from, of --dim columns, in any format that `export` writes
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    init: Option<PathBuf>,
    #[command(flatten)]
    features: FeatureFiles,
    #[command(flatten)]
    input: Input,
}

impl Splits {
    pub fn into_inputs(self) -> DatasetInputs {
        DatasetInputs {
            edges: self.edges.into(),
            valid: self.valid.map(Origin::from),
            test: self.test.map(Origin::from),
            init: self.init.map(Origin::from),
            features: self.features.into_inputs(),
            options: self.input.options(),
        }
    }
}
