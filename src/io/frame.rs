//! Edges in memory, read by the rules that hold for a file.

use super::columns;
use super::edges::Parsed;
use super::formats::Reading;
use super::header::Header;
use super::kind::KindHint;
use super::matrix::MatrixReader;
use super::values::{Purpose, Quantity, real_key, text_key};
use crate::graph::{Key, Kind, RawEdges, Side};
use crate::{Error, Result};

/// Rows in a block of edges, which is what threads share out.
const BLOCK_ROWS: usize = 1 << 18;

/// One column of a [`Frame`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Column {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    /// Row `i` holds `texts[codes[i]]`, or nothing if there is no such text.
    Texts {
        codes: Vec<i64>,
        texts: Vec<String>,
        /// The texts spell integers, such as those too large for [`Column::Integers`].
        integers: bool,
    },
}

type Fetch = Box<dyn Fn(usize) -> Result<Column> + Send + Sync>;

/// A table of edges. Only the columns that are needed are fetched.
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

/// A row, and what is wrong with it.
type Fault = (usize, String);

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
        let fault = |cause: String| Error::file(reading.path, cause);
        if let Some(shape) = self.matrix_shape {
            return self.parse_matrix(shape, reading)?.map_err(fault);
        }
        let header = Header::new(&self.header);
        let ids = columns::of_ids(Some(&header), &[], reading.options).map_err(fault)?;
        let values = columns::of_values(Some(&header), &[], reading, ids).map_err(fault)?;
        let in_column = |at: usize| {
            move |(row, cause): Fault| {
                fault(format!("row {row} (from 0): `{}` {cause}", self.header[at]))
            }
        };
        let mut edges = RawEdges::default();
        let mut keys = |side: Side| {
            let (at, column) = (ids[side as usize], self.column(ids[side as usize], reading)?);
            edges.written_as_text[side as usize] = column.is_text();
            column.keys(&mut edges).map_err(in_column(at))
        };
        let (sources, targets) = (keys(Side::Source)?, keys(Side::Target)?);
        for (quantity, at) in &values {
            self.column(*at, reading)?.push(*quantity, &mut edges).map_err(in_column(*at))?;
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

    fn column(&self, at: usize, reading: Reading) -> Result<Column> {
        match at < self.header.len() {
            true => (self.fetch)(at),
            false => {
                Err(Error::file(reading.path, format!("has only {} columns", self.header.len())))
            }
        }
    }

    fn parse_matrix(&self, shape: [u64; 2], reading: Reading) -> Result<Result<Parsed, String>> {
        let [rows, columns, values] = [0, 1, 2].map(|at| self.column(at, reading));
        let (Column::Integers(rows), Column::Integers(columns), Column::Reals(values)) =
            (rows?, columns?, values?)
        else {
            return Ok(Err("a matrix is two columns of integers and one of reals".into()));
        };
        Ok(MatrixReader::new(shape, values.len() as u64, 0, reading).and_then(|mut matrix| {
            for ((row, column), value) in rows.into_iter().zip(columns).zip(values) {
                matrix.push([row as u64, column as u64], value)?;
            }
            Ok(matrix.finish(self.kind, 1))
        }))
    }
}

impl Column {
    fn is_text(&self) -> bool {
        matches!(self, Self::Texts { integers: false, .. })
    }

    fn keys(&self, edges: &mut RawEdges) -> Result<Vec<Key>, Fault> {
        match self {
            Self::Integers(ids) => Ok(ids.iter().map(|&id| edges.integer_key(id.into())).collect()),
            Self::Reals(ids) => each(ids, |&id| Ok(real_key(id, edges)?)),
            Self::Texts { codes, texts, .. } => {
                let keys: Vec<_> = texts.iter().map(|id| text_key(id.as_bytes(), edges)).collect();
                each(codes, |&code| Ok((*decoded(&keys, code)?)?))
            }
        }
    }

    fn push(&self, quantity: Quantity, edges: &mut RawEdges) -> Result<(), Fault> {
        let refused = |cause: String| format!("is wrong: {cause}");
        match self {
            Self::Integers(values) => {
                each(values, |&v| quantity.push(v as f64, edges).map_err(refused))
            }
            Self::Reals(values) => {
                each(values, |&value| quantity.push(value, edges).map_err(refused))
            }
            Self::Texts { codes, texts, .. } => each(codes, |&code| {
                quantity.push_text(decoded::<String>(texts, code)?, edges).map_err(refused)
            }),
        }
        .map(drop)
    }
}

fn decoded<T>(distinct: &[T], code: i64) -> Result<&T, &'static str> {
    distinct.get(code as usize).ok_or("is missing")
}

fn each<T, U>(
    rows: &[T],
    mut convert: impl FnMut(&T) -> Result<U, String>,
) -> Result<Vec<U>, Fault> {
    rows.iter()
        .enumerate()
        .map(|(row, value)| convert(value).map_err(|cause| (row, cause)))
        .collect()
}
