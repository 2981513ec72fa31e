//! What a reader is told.

use std::path::Path;

use crate::graph::{Ids, Kind, Layout};
use crate::io::text::fields::Separator;
use crate::message::{Argument, Message, message};
use crate::{Error, Result};

/// How the lines of a text file are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One edge a line, however wide the line is and whatever its ids look like.
    Edges,
    /// `source target target ...`
    Adjacency,
}

/// Anything left as `None` is worked out from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    pub kind: Option<Kind>,
    pub format: Option<Format>,
    pub separator: Option<Separator>,
    /// Makes each target a list of ids, with this between them.
    pub list_separator: Option<Separator>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// A name in the header, or a number from 1. The two columns go together.
    pub source_column: Option<String>,
    pub target_column: Option<String>,
    /// Weights for propagation and sampling. Those of repeated edges add up.
    pub weight_column: Option<String>,
    /// When each link was made. By default, a column that is plainly a time.
    pub time_column: Option<String>,
    /// No column gives times.
    pub ignore_times: bool,
    /// Says which rows are links: 1 or true for a link, and 0, -1 or false for none.
    pub label_column: Option<String>,
    /// A row whose weight or rating is lower is no link, and its pair is never offered.
    pub min_weight: Option<f64>,
    /// No column but those chosen here decides which rows are links.
    pub every_row: bool,
    /// Whether `01/02/2024` is the first of February.
    pub day_first: Option<bool>,
}

impl ReadOptions {
    /// These options for a graph of this kind. Fails if they ask for another.
    pub(super) fn of_kind(&self, kind: Kind) -> Result<Self> {
        self.check(Some(kind))?;
        Ok(Self { kind: Some(kind), ..self.clone() })
    }

    pub(super) fn check(&self, of_graph: Option<Kind>) -> Result<()> {
        let refuse = |cause: Message| Err(Error::Usage(cause));
        let named = Argument::named;
        if let (Some(kind), Some(of_graph)) = (self.kind, of_graph)
            && kind != of_graph
        {
            let cause = format!(" does not fit the graph, which is {of_graph}");
            return refuse(message![Argument::text("kind", kind), cause]);
        }
        if self.source_column.is_some() != self.target_column.is_some() {
            return refuse(message![
                named("source_column"),
                " and ",
                named("target_column"),
                " go together"
            ]);
        }
        if self.min_weight.is_some_and(|least| !least.is_finite()) {
            return refuse(message![named("min_weight"), " has to be a finite number"]);
        }
        let contradictions = [
            (self.min_weight.is_some() && self.every_row, "min_weight", "every_row"),
            (self.time_column.is_some() && self.ignore_times, "time_column", "ignore_times"),
        ];
        if let Some((_, one, other)) = contradictions.into_iter().find(|&(are_both, ..)| are_both) {
            return refuse(message![named(one), " and ", named(other), " contradict each other"]);
        }
        Ok(())
    }
}

/// What a file is read for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Links with their weights and times.
    #[default]
    Graph,
    /// Links to measure a model on.
    HeldOut,
    /// Pairs to score. Every row is kept, with its label.
    Pairs,
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// Stands for the file in errors.
    pub path: &'a Path,
    pub options: &'a ReadOptions,
    pub purpose: Purpose,
    /// The ids of the graph that the file belongs to.
    pub known: Option<&'a Ids>,
    /// That of the graph's own file, or of a folder's first part.
    pub earlier: Option<&'a Layout>,
}

impl<'a> Reading<'a> {
    pub fn new(
        path: &'a Path,
        options: &'a ReadOptions,
        purpose: Purpose,
        known: Option<&'a Ids>,
    ) -> Self {
        let earlier = known.and_then(|ids| ids.layout.as_deref());
        Self { path, options, purpose, known, earlier }
    }

    /// The columns that the user has named and that the file must have, so it has a header.
    pub fn named_columns(self) -> impl Iterator<Item = &'a String> {
        let options = self.options;
        let of_graph = [&options.weight_column, &options.time_column];
        let of_graph = of_graph.into_iter().filter(move |_| self.purpose == Purpose::Graph);
        let label = (self.purpose != Purpose::HeldOut).then_some(&options.label_column);
        let columns = [&options.source_column, &options.target_column].into_iter().chain(of_graph);
        columns.chain(label).flatten().filter(|column| column.parse::<usize>().is_err())
    }

    pub fn min_weight(self) -> Option<f64> {
        let earlier = self.earlier.filter(|_| !self.options.every_row);
        self.options.min_weight.or(earlier.and_then(|layout| layout.min_weight))
    }

    pub fn takes_every_row(self) -> bool {
        let did = self.earlier.is_some_and(|layout| layout.every_row);
        self.options.every_row || did && self.options.min_weight.is_none()
    }

    pub fn fault(self, cause: impl Into<Message>) -> Error {
        Error::file(self.path, cause)
    }
}
