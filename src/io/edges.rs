//! Reading an edge list into a graph, or into links held out from one.

use std::io::Read;
use std::path::Path;

use serde::Serialize;

use super::fields::{Fields, Record, Separator};
use super::formats::Reading;
use super::kind::{self, KindHint};
use super::source;
use super::values::Purpose;
use crate::error::AtPath;
use crate::graph::{Graph, HeldOut, HeldOutNotes, Ids, Kind, RawEdges};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One edge a line. Further columns are ignored.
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
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// A name in the header, or a number from 1. The two columns go together.
    pub source_column: Option<String>,
    pub target_column: Option<String>,
    /// Weights for propagation and sampling. Those of repeated edges add up.
    pub weight_column: Option<String>,
    /// Times, so that the newest edges are the ones held out.
    pub time_column: Option<String>,
    /// Which pairs of a [`PairList`](super::PairList) are links.
    pub label_column: Option<String>,
}

impl ReadOptions {
    pub(super) fn names_a_column(&self, purpose: Purpose) -> bool {
        [&self.source_column, &self.target_column]
            .into_iter()
            .flatten()
            .chain(purpose.chosen(self).map(|(_, column)| column))
            .any(|column| column.parse::<usize>().is_err())
    }
}

/// What was read, and what was dropped.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReadSummary {
    pub nodes: usize,
    /// Distinct, without self-loops. An undirected pair counts once.
    pub edges: usize,
    pub kind: Kind,
    pub kind_reason: String,
    /// Pairs in the file, before any was dropped.
    pub rows: usize,
    pub self_loops: usize,
    /// Rows that repeat an earlier one in the same direction.
    pub duplicates: usize,
    /// The header's names for the source and the target column.
    pub columns: Option<[String; 2]>,
    pub unused_columns: usize,
}

#[derive(Clone)]
pub struct EdgeList {
    pub ids: Ids,
    pub graph: Graph,
    pub summary: ReadSummary,
}

/// What every format's reader gives.
pub(super) struct Parsed {
    pub edges: RawEdges,
    pub hint: KindHint,
    pub columns: Option<[String; 2]>,
    pub unused_columns: usize,
}

impl EdgeList {
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let reading = Reading { path: path.as_ref(), options, purpose: Purpose::Graph };
        Self::from_parsed(reading.open()?, reading)
    }

    /// Reads edges that belong to a graph of this `kind`.
    pub fn read_as(path: impl AsRef<Path>, options: &ReadOptions, kind: Kind) -> Result<Self> {
        check_kind(options, kind)?;
        Self::read(path, &ReadOptions { kind: Some(kind), ..options.clone() })
    }

    /// `name` stands for the file in errors.
    pub fn read_from(
        bytes: impl Read + Send,
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let reading = Reading { path: name.as_ref(), options, purpose: Purpose::Graph };
        Self::from_parsed(reading.stream(Box::new(bytes))?, reading)
    }

    fn from_parsed(parsed: Parsed, Reading { path, options, .. }: Reading) -> Result<Self> {
        let Parsed { edges, hint, columns, unused_columns } = parsed;
        let (rows, mut decided) = (edges.len(), None);
        let numbered = edges.number(|ids_overlap| {
            decided = kind::before_links(options.kind, hint, ids_overlap);
            match &decided {
                None if hint == KindHint::PerhapsRatings => {
                    Err(Error::file(path, kind::RATINGS_QUESTION))
                }
                decided => Ok(matches!(decided, Some((Kind::Bipartite, _)))),
            }
        })?;
        let as_written = match numbered.first_target {
            0 => Graph::directed(numbered.links),
            first_target => Graph::of_kind(Kind::Bipartite, numbered.links, first_target),
        };
        let (kind, kind_reason) = decided.unwrap_or_else(|| kind::from_links(&as_written));
        if numbered.attributes.as_ref().is_some_and(|attributes| !attributes.are_usable()) {
            return Err(Error::file(path, "every weight is zero"));
        }
        let graph =
            if kind == Kind::Undirected { as_written.into_undirected() } else { as_written };
        let graph = graph.with_attributes(numbered.attributes);
        let summary = ReadSummary {
            nodes: graph.nodes(),
            edges: graph.edges(),
            kind,
            kind_reason,
            rows,
            self_loops: numbered.self_loops,
            duplicates: numbered.duplicates,
            columns,
            unused_columns,
        };
        Ok(Self { ids: numbered.ids, graph, summary })
    }
}

pub(super) fn check_kind(options: &ReadOptions, of_graph: Kind) -> Result<()> {
    match options.kind.filter(|&kind| kind != of_graph) {
        Some(kind) => {
            Err(Error::Usage(format!("--{kind} does not fit the graph, which is {of_graph}")))
        }
        None => Ok(()),
    }
}

/// Reads links between the nodes of `graph`, whose kind they take.
pub fn read_held_out(
    path: impl AsRef<Path>,
    options: &ReadOptions,
    ids: &Ids,
    graph: &Graph,
) -> Result<(HeldOut, HeldOutNotes)> {
    let path = path.as_ref();
    check_kind(options, graph.kind())?;
    let parsed = Reading { path, options, purpose: Purpose::HeldOut }.open()?;
    let (held_out, notes) = HeldOut::from_ids(&parsed.edges, ids, graph);
    match held_out.pairs().is_empty() {
        true => Err(Error::file(path, "none of its edges is between two nodes of the graph")),
        false => Ok((held_out, notes)),
    }
}

/// Reads one id a line. An id may be quoted.
pub fn read_node_ids(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let (path, mut text) = (path.as_ref(), String::new());
    let bytes = source::decompressed(source::open(path)?).at(path)?;
    source::decoded(bytes).read_to_string(&mut text).at(path)?;
    let (mut rest, mut line, mut fields, mut ids) = (text.as_bytes(), 1, Fields::new(), Vec::new());
    while !rest.is_empty() {
        // No text holds this separator, so a line is one field.
        let Record::Complete { bytes, lines } = Separator::Byte(0xff).split(rest, &mut fields)
        else {
            return Err(Error::line(path, line, super::rows::OPEN_QUOTE));
        };
        ids.extend(
            fields
                .iter()
                .filter(|id| !id.is_empty())
                .map(|id| String::from_utf8_lossy(id).into_owned()),
        );
        (rest, line) = (&rest[bytes..], line + lines);
    }
    Ok(ids)
}
