//! Reading an edge list into a graph.

use std::io::Read;
use std::path::Path;

use super::collector::{Parsed, Rows};
use super::options::{Purpose, ReadOptions, Reading};
use super::rule::{both_ways, kind};
use super::summary::ReadSummary;
use super::{formats, packed, read};
use crate::Result;
use crate::graph::{EdgeRows, Graph, Ids, Kind, SortedEdges};
use crate::io::origin::Origin;

/// A graph as it was read, with the ids of its nodes.
#[derive(Clone)]
pub struct EdgeList {
    pub ids: Ids,
    pub graph: Graph,
    pub summary: ReadSummary,
}

impl EdgeList {
    /// The bundled synthetic social graph.
    pub(crate) fn demo() -> Result<Self> {
        const GRAPH: &[u8] = include_bytes!("../../../assets/demo.txt.gz");
        Self::read_from(GRAPH, "the demo graph", &Default::default())
    }

    /// Reads a file, a folder of parts, `-` for standard input, or a [`Frame`](crate::Frame).
    pub fn read(origin: impl Into<Origin>, options: &ReadOptions) -> Result<Self> {
        Self::read_beside(&origin.into(), options, None)
    }

    /// Reads a graph of this `kind`. [`Run::read_new_edges`](crate::Run::read_new_edges) also
    /// matches the way in which a run's own file was read.
    pub fn read_as(origin: impl Into<Origin>, options: &ReadOptions, kind: Kind) -> Result<Self> {
        Self::read_beside(&origin.into(), &options.of_kind(kind)?, None)
    }

    /// `name` stands for the file in errors.
    pub fn read_from(
        bytes: impl Read + Send,
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self> {
        options.check(None)?;
        let reading = Reading::new(name.as_ref(), options, Purpose::Graph, None);
        let parsed = formats::read_stream(Box::new(bytes), reading)?;
        Self::from_parsed(read::settled(parsed, reading)?, reading)
    }

    /// Reads edges to add to a graph. There may be none.
    pub(crate) fn read_additions(
        origin: &Origin,
        options: &ReadOptions,
        known: &Ids,
        kind: Kind,
    ) -> Result<Self> {
        Self::read_beside(origin, &options.of_kind(kind)?, Some(known))
    }

    /// Writes a file that [`read`](Self::read) opens without parsing, with its kind, weights and times.
    pub fn pack(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        packed::write(&self.ids, &self.graph, &self.summary, path.as_ref(), force)
    }

    fn read_beside(origin: &Origin, options: &ReadOptions, known: Option<&Ids>) -> Result<Self> {
        options.check(None)?;
        if let Origin::File(path) = origin
            && packed::is_at(path)
        {
            let (ids, mut graph, mut summary) = packed::read(path, options)?;
            if options.ignore_times {
                graph = graph.without_times();
                summary.time_column = None;
            }
            return Ok(Self { ids, graph, summary });
        }
        let reading = Reading::new(origin.name(), options, Purpose::Graph, known);
        Self::from_parsed(read::from_origin(origin, reading)?, reading)
    }

    fn from_parsed(parsed: Parsed, reading: Reading) -> Result<Self> {
        if reading.known.is_none() {
            read::require_edges(&parsed, reading)?;
        }
        let Parsed { rows, mut plan } = parsed;
        let row_count = rows.count();
        let Rows { mut edges, skipped, .. } = rows;
        let undated_rows = edges.fill_missing_times();
        let has_times = !edges.times.is_empty();
        let mut edges = SortedEdges::new(edges);

        let flag = reading.options.kind;
        plan.layout.is_both_ways =
            reading.known.is_none() && both_ways::fold(&mut edges, flag, plan.claim);
        let decided = kind::by_ids(flag, &plan, &edges).map_err(|cause| reading.fault(cause))?;
        let numbered = edges.number(matches!(decided, Some((Kind::Bipartite, _))));
        let mut ids = numbered.ids;
        let as_written = match decided {
            Some((Kind::Bipartite, _)) => {
                Graph::of_kind(Kind::Bipartite, numbered.links, ids.first_target())
            }
            _ => Graph::directed(numbered.links),
        };
        let (kind, kind_reason) = match decided {
            Some((kind, reason)) => (kind, reason.to_owned()),
            None => kind::by_returned_links(&as_written),
        };
        let graph =
            if kind == Kind::Undirected { as_written.into_undirected() } else { as_written };
        // A pair with a link in another row is a link, which can be held out and found again.
        let mut seen = numbered.seen;
        seen.retain(|&(pair, _)| !graph.outward().contains(pair));
        let (pairs, times) = seen.iter().copied().filter(|(_, time)| time.is_finite()).unzip();
        let dated = EdgeRows { pairs, weights: Vec::new(), times };
        let seen: Vec<_> = seen.into_iter().map(|(pair, _)| pair).collect();
        let graph =
            graph.with_attributes(numbered.attributes).with_seen(&seen).with_seen_times(dated);
        let summary = ReadSummary {
            nodes: graph.nodes(),
            edges: graph.edges(),
            kind,
            kind_reason,
            rows: row_count,
            self_loops: numbered.self_loops,
            duplicates: numbered.duplicates,
            skipped,
            columns: plan.described_columns(),
            unused_columns: plan.unused_columns(),
            time_column: plan.time_name().filter(|_| has_times),
            undated_rows,
            doubtful_time_column: plan.doubtful_time,
        };
        ids.layout = Some(Box::new(plan.layout));
        Ok(Self { ids, graph, summary })
    }
}
