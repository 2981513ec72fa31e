//! Reading an edge list into a graph, or into links held out from one.

use std::io::Read;
use std::path::Path;

use super::fields::{Fields, Record, Separator};
use super::formats::Reading;
use super::kind::{self, KindHint};
use super::values::Purpose;
use super::{Origin, ReadSummary, packed, source};
use crate::error::AtPath;
use crate::graph::{Graph, HeldOut, HeldOutNotes, Ids, Kind, RawEdges};
use crate::{Error, Result};

/// How the lines of a text file are laid out.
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

/// A graph as it was read, with the ids of its nodes.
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
    /// The bundled synthetic social graph.
    pub(crate) fn demo() -> Result<Self> {
        const GRAPH: &[u8] = include_bytes!("../../assets/demo.txt.gz");
        Self::read_from(GRAPH, "the demo graph", &Default::default())
    }

    /// Reads a file, a folder of Parquet parts, `-` for standard input, or a [`Frame`](super::Frame).
    pub fn read(origin: impl Into<Origin>, options: &ReadOptions) -> Result<Self> {
        let origin = origin.into();
        if let Origin::File(path) = &origin
            && packed::is_at(path)
        {
            return packed::read(path, options);
        }
        Self::from_parsed(origin.parse(options, Purpose::Graph)?, origin.name(), options)
    }

    /// Reads edges that belong to a graph of this `kind`.
    pub fn read_as(origin: impl Into<Origin>, options: &ReadOptions, kind: Kind) -> Result<Self> {
        check_kind(options, kind)?;
        Self::read(origin, &ReadOptions { kind: Some(kind), ..options.clone() })
    }

    /// `name` stands for the file in errors.
    pub fn read_from(
        bytes: impl Read + Send,
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let reading = Reading { path: name.as_ref(), options, purpose: Purpose::Graph };
        Self::from_parsed(reading.stream(Box::new(bytes))?, reading.path, options)
    }

    fn from_parsed(parsed: Parsed, path: &Path, options: &ReadOptions) -> Result<Self> {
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
    origin: impl Into<Origin>,
    options: &ReadOptions,
    ids: &Ids,
    graph: &Graph,
) -> Result<(HeldOut, HeldOutNotes)> {
    let origin = origin.into();
    check_kind(options, graph.kind())?;
    let parsed = origin.parse(options, Purpose::HeldOut)?;
    let (held_out, notes) = HeldOut::from_ids(&parsed.edges, ids, graph);
    match held_out.pairs().is_empty() {
        true => {
            Err(Error::file(origin.name(), "none of its edges is between two nodes of the graph"))
        }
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
