//! Tables in memory.

use super::matrix::Entries;
use super::value::Value;
use crate::graph::{Key, Kind, RawEdges};
use crate::message::Message;
use crate::{Error, Result};

type Fetch = Box<dyn Fn(usize) -> Result<Column> + Send + Sync>;

/// A table of edges, features or labels, whose columns are fetched one at a time.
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
    /// Some rows from all over the table, in order and as text. They show which columns hold
    /// ids, so that the others need not be fetched.
    pub sample: Option<Vec<Vec<String>>>,
    header: Vec<String>,
    fetch: Fetch,
}

/// One column of a [`Frame`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Column {
    Integers(Vec<i64>),
    /// NaN stands for a missing value.
    Reals(Vec<f64>),
    /// Likewise. As ids, these are refused from 2^24 on, where they are no longer exact.
    Singles(Vec<f32>),
    /// Row `i` holds `texts[codes[i]]`, or nothing if there is no such text.
    Texts {
        codes: Vec<i64>,
        texts: Vec<String>,
        /// The texts spell integers, such as those too large for [`Column::Integers`].
        integers: bool,
    },
}

impl Frame {
    /// `fetch` gives the column at a place in `header`.
    pub fn new(
        header: Vec<String>,
        fetch: impl Fn(usize) -> Result<Column> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: "the table".to_owned(),
            kind: None,
            nodes: None,
            matrix_shape: None,
            sample: None,
            header,
            fetch: Box::new(fetch),
        }
    }

    /// A table of a source and a target for each edge.
    pub fn of_pairs<Id: ToString>(pairs: impl IntoIterator<Item = [Id; 2]>) -> Self {
        let pairs = pairs.into_iter().map(|[a, b]| (a.to_string(), b.to_string()));
        let ids: [Vec<String>; 2] = <(_, _)>::from_iter(pairs).into();
        Self::new(["source", "target"].map(String::from).into(), move |at| {
            let codes = (0..ids[at].len() as i64).collect();
            Ok(Column::Texts { codes, texts: ids[at].clone(), integers: true })
        })
    }

    pub(super) fn header(&self) -> &[String] {
        &self.header
    }

    pub(super) fn column(&self, at: usize) -> Result<Column> {
        if at >= self.header.len() {
            return Err(self.fault(format!("has only {} columns", self.header.len())));
        }
        (self.fetch)(at)
    }

    /// The id in each row of `column`, which is the one at `at`.
    pub(super) fn keys(
        &self,
        at: usize,
        column: &Column,
        edges: &mut RawEdges,
    ) -> Result<Vec<Option<Key>>> {
        column.keys(edges).map_err(|(row, cause)| {
            self.fault(format!("row {row} (from 0): `{}` {cause}", self.header[at]))
        })
    }

    /// A column of ids or labels. A missing one is empty.
    pub(super) fn texts(&self, at: usize) -> Result<Vec<String>> {
        let mut names = RawEdges::default();
        let keys = self.keys(at, &self.column(at)?, &mut names)?;
        Ok(keys.into_iter().map(|key| key.map_or_default(|key| names.name(key).into())).collect())
    }

    /// A column of ids, none of which may be missing.
    pub(super) fn ids(&self, at: usize) -> Result<Vec<String>> {
        let ids = self.texts(at)?;
        match ids.iter().position(String::is_empty) {
            Some(row) => {
                Err(self.fault(format!("row {row} (from 0): `{}` is missing", self.header[at])))
            }
            None => Ok(ids),
        }
    }

    pub(super) fn reals(&self, at: usize) -> Result<Vec<f64>> {
        self.reals_of(at, self.column(at)?)
    }

    /// The numbers of `column`, which is the one at `at`.
    pub(super) fn reals_of(&self, at: usize, column: Column) -> Result<Vec<f64>> {
        match column {
            Column::Integers(values) => Ok(values.into_iter().map(|value| value as f64).collect()),
            Column::Reals(values) => Ok(values),
            Column::Singles(values) => Ok(values.into_iter().map(f64::from).collect()),
            Column::Texts { .. } => {
                Err(self.fault(format!("`{}` holds no numbers", self.header[at])))
            }
        }
    }

    /// Reads it as a matrix. `start` gets the number of entries.
    pub(super) fn entries<M: Entries>(
        &self,
        start: impl FnOnce(u64) -> Result<M, String>,
    ) -> Result<M> {
        let (Column::Integers(rows), Column::Integers(columns)) =
            (self.column(0)?, self.column(1)?)
        else {
            return Err(self.fault("the rows and columns of a matrix are integers"));
        };
        let values = self.reals(2)?;
        let mut matrix = start(values.len() as u64).map_err(|cause| self.fault(cause))?;
        for ((row, column), value) in rows.into_iter().zip(columns).zip(values) {
            matrix.push([row as u64, column as u64], value).map_err(|cause| self.fault(cause))?;
        }
        Ok(matrix)
    }

    pub(super) fn fault(&self, cause: impl Into<Message>) -> Error {
        Error::file(self.name.as_ref(), cause)
    }
}

impl Column {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Reals(values) => values.len(),
            Self::Singles(values) => values.len(),
            Self::Texts { codes, .. } => codes.len(),
        }
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Texts { integers: false, .. })
    }

    #[inline]
    pub(super) fn value(&self, row: usize) -> Value<'_> {
        match self {
            Self::Integers(values) => Value::Whole(values[row].into()),
            Self::Reals(values) if values[row].is_nan() => Value::Missing,
            Self::Reals(values) => Value::Real(values[row]),
            Self::Singles(values) if values[row].is_nan() => Value::Missing,
            Self::Singles(values) => Value::Single(values[row]),
            Self::Texts { codes, texts, .. } => texts
                .get(codes[row] as usize)
                .map_or(Value::Missing, |text| Value::of_text(text.as_bytes())),
        }
    }

    /// The id in each row. A fault comes with its row.
    pub(super) fn keys(
        &self,
        edges: &mut RawEdges,
    ) -> Result<Vec<Option<Key>>, (usize, &'static str)> {
        // Each distinct text is looked up once.
        let of_texts: Vec<_> = match self {
            Self::Texts { texts, .. } => {
                texts.iter().map(|text| Value::of_text(text.as_bytes()).key(edges)).collect()
            }
            _ => Vec::new(),
        };
        let mut keys = Vec::with_capacity(self.rows());
        for row in 0..self.rows() {
            let key = match self {
                Self::Texts { codes, .. } => {
                    *of_texts.get(codes[row] as usize).unwrap_or(&Ok(None))
                }
                _ => self.value(row).key(edges),
            };
            keys.push(key.map_err(|cause| (row, cause))?);
        }
        Ok(keys)
    }
}
