//! Tables in memory, read by the rules that hold for a file.

use super::Column;
use super::columns;
use super::edges::Parsed;
use super::formats::Reading;
use super::header::Header;
use super::kind::KindHint;
use super::matrix::{Entries, MatrixReader, ValueReader};
use super::parquet_column::Fault;
use super::values::Purpose;
use crate::graph::{Kind, RawEdges, Side, SparseRows};
use crate::{Error, Result};

/// Rows in a block of edges, which is what threads share out.
const BLOCK_ROWS: usize = 1 << 18;

type Fetch = Box<dyn Fn(usize) -> Result<Column> + Send + Sync>;

/// A table of edges, features or labels. Only the columns that are needed are fetched.
#[non_exhaustive]
pub struct Frame {
    /// Stands for the table in messages.
    pub name: String,
    /// The kind of graph, where the table's maker knows it.
    pub kind: Option<Kind>,
    /// Nodes that belong to the graph even if no edge names them.
    pub nodes: Option<Column>,
    /// Makes the table the entries of a sparse matrix of this shape: row, column and value.
    pub matrix_shape: Option<[u64; 2]>,
    header: Vec<String>,
    fetch: Fetch,
}

impl Frame {
    /// `fetch` gives the column at a place in `header`.
    pub fn new(
        header: Vec<String>,
        fetch: impl Fn(usize) -> Result<Column> + Send + Sync + 'static,
    ) -> Self {
        let (name, fetch) = ("the table".to_owned(), Box::new(fetch));
        Self { name, kind: None, nodes: None, matrix_shape: None, header, fetch }
    }

    /// A table of a source and a target for each edge.
    pub fn of_pairs<Id: ToString>(pairs: impl IntoIterator<Item = [Id; 2]>) -> Self {
        let pairs = pairs.into_iter().map(|[a, b]| (a.to_string(), b.to_string()));
        let ids: [Vec<String>; 2] = <(_, _)>::from_iter(pairs).into();
        Self::new(["source", "target"].map(String::from).into(), move |at| {
            let (codes, texts) = ((0..ids[at].len() as i64).collect(), ids[at].clone());
            Ok(Column::Texts { codes, texts, integers: true })
        })
    }

    pub(super) fn parse(&self, reading: Reading) -> Result<Parsed> {
        let fault = |cause: String| self.fault(cause);
        if let Some(shape) = self.matrix_shape {
            let matrix = self.entries(|entries| MatrixReader::new(shape, entries, 0, reading))?;
            return Ok(matrix.finish(self.kind, 1));
        }
        let header = Header::new(&self.header);
        let ids = columns::of_ids(Some(&header), &[], reading.options).map_err(fault)?;
        let values = columns::of_values(Some(&header), &[], reading, ids).map_err(fault)?;
        let mut edges = RawEdges::default();
        let mut keys = |side: Side| {
            let (at, column) = (ids[side as usize], self.column(ids[side as usize])?);
            edges.written_as_text[side as usize] = column.is_text();
            column.keys(&mut edges).map_err(|fault| self.in_column(at, fault))
        };
        let (sources, targets) = (keys(Side::Source)?, keys(Side::Target)?);
        for (quantity, at) in &values {
            self.column(*at)?
                .push(*quantity, &mut edges)
                .map_err(|fault| self.in_column(*at, fault))?;
        }
        let lengths = [targets.len(), edges.weights.len(), edges.times.len()];
        if lengths.iter().enumerate().any(|(at, &len)| len != sources.len() && (at == 0 || len > 0))
        {
            return Err(fault("its columns differ in length".into()));
        }
        for (sources, targets) in sources.chunks(BLOCK_ROWS).zip(targets.chunks(BLOCK_ROWS)) {
            edges.push_block(sources.iter().zip(targets).map(|(&a, &b)| [a, b]).collect());
        }
        // Nothing says which side of a bipartite graph a lone node is on.
        let has_one_side = reading.options.kind != Some(Kind::Bipartite);
        if let Some(nodes) = &self.nodes
            && reading.purpose == Purpose::Graph
            && has_one_side
        {
            let keys = nodes.keys(&mut edges).map_err(|(_, cause)| format!("a node's id {cause}"));
            for key in keys.map_err(fault)? {
                edges.push_lone(Side::Source, key);
                edges.push_lone(Side::Target, key);
            }
        }
        Ok(Parsed {
            edges,
            hint: self
                .kind
                .map(KindHint::Stated)
                .or(header.kind_hint(ids))
                .unwrap_or(KindHint::None),
            columns: (self.header.len() > 2 || ids != [0, 1])
                .then(|| ids.map(|at| self.header[at].clone())),
            unused_columns: self.header.len().saturating_sub(2 + values.len()),
        })
    }

    pub(super) fn header(&self) -> &[String] {
        &self.header
    }

    pub(super) fn holds_text(&self, at: usize) -> Result<bool> {
        Ok(self.column(at)?.is_text())
    }

    /// A column of ids or labels.
    pub(super) fn texts(&self, at: usize) -> Result<Vec<String>> {
        let mut names = RawEdges::default();
        let keys = self.column(at)?.keys(&mut names).map_err(|fault| self.in_column(at, fault))?;
        Ok(keys.into_iter().map(|key| names.name(key).into_owned()).collect())
    }

    pub(super) fn reals(&self, at: usize) -> Result<Vec<f64>> {
        match self.column(at)? {
            Column::Integers(values) => Ok(values.into_iter().map(|value| value as f64).collect()),
            Column::Reals(values) => Ok(values),
            Column::Texts { .. } => {
                Err(self.fault(format!("`{}` holds no numbers", self.header[at])))
            }
        }
    }

    /// The matrix that [`matrix_shape`](Self::matrix_shape) makes of it.
    pub(super) fn values(&self) -> Result<SparseRows> {
        Ok(self
            .entries(|entries| ValueReader::new(self.matrix_shape.unwrap_or_default(), entries))?
            .finish())
    }

    fn entries<M: Entries>(&self, start: impl FnOnce(u64) -> Result<M, String>) -> Result<M> {
        let (Column::Integers(rows), Column::Integers(columns), values) =
            (self.column(0)?, self.column(1)?, self.reals(2)?)
        else {
            return Err(self.fault("the rows and columns of a matrix are integers".into()));
        };
        let mut matrix = start(values.len() as u64).map_err(|cause| self.fault(cause))?;
        for ((row, column), value) in rows.into_iter().zip(columns).zip(values) {
            matrix.push([row as u64, column as u64], value).map_err(|cause| self.fault(cause))?;
        }
        Ok(matrix)
    }

    fn column(&self, at: usize) -> Result<Column> {
        match at < self.header.len() {
            true => (self.fetch)(at),
            false => Err(self.fault(format!("has only {} columns", self.header.len()))),
        }
    }

    fn in_column(&self, at: usize, (row, cause): Fault) -> Error {
        self.fault(format!("row {row} (from 0): `{}` {cause}", self.header[at]))
    }

    fn fault(&self, cause: String) -> Error {
        Error::file(self.name.as_ref(), cause)
    }
}
