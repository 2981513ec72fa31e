//! What the readers of sparse matrices share: a declared shape, and entries that become edges or values.

use super::edges::Parsed;
use super::formats::Reading;
use super::kind::KindHint;
use super::values::{Purpose, Quantity};
use crate::graph::{Key, Kind, Pair, RawEdges, Side, SparseRows};

const MOST_ROWS: u64 = 100_000_000;
const MOST_ENTRIES: u64 = 1 << 40;
/// Every declared row is a node, so a few bytes could otherwise ask for gigabytes.
const FREE_NODES: u64 = 1_000_000;
const NODES_PER_ENTRY: u64 = 100;

/// Where a reader puts a matrix's entries.
pub trait Entries {
    fn push(&mut self, place: [u64; 2], value: f64) -> Result<(), String>;
}

fn out_of_range([row, column]: [u64; 2], [rows, cols]: [u64; 2]) -> String {
    format!("the entry ({row}, {column}) is out of range in a matrix of {rows} by {cols}")
}

fn check_limits([rows, cols]: [u64; 2], entries: u64) -> Result<(), String> {
    (rows.max(cols) <= MOST_ROWS && entries <= MOST_ENTRIES).ok_or_else(|| format!(
            "it declares a matrix of {rows} by {cols} with {entries} entries; the limits are {MOST_ROWS} rows or columns and {MOST_ENTRIES} entries"
        ))
}

/// Takes the entries as edges.
pub struct MatrixReader {
    shape: [u64; 2],
    /// The number of the first row and column, which is also their id.
    base: u64,
    /// What the entries' values are, if they are used.
    quantity: Option<Quantity>,
    purpose: Purpose,
    pairs: Vec<[Key; 2]>,
    edges: RawEdges,
}

impl MatrixReader {
    pub fn new(shape: [u64; 2], entries: u64, base: u64, reading: Reading) -> Result<Self, String> {
        let (side, size) = (shape[0].max(shape[1]), format!("{} by {}", shape[0], shape[1]));
        check_limits(shape, entries)?;
        if reading.purpose == Purpose::Graph && side > FREE_NODES + NODES_PER_ENTRY * entries {
            return Err(format!(
                "it declares a matrix of {size} with only {entries} entries, so nearly every node would have no link; save the entries as an edge list"
            ));
        }
        if reading.options.source_column.is_some() {
            return Err("a matrix has no columns to choose: its rows are the sources".into());
        }
        let mut quantity = None;
        for (wanted, column) in reading.purpose.chosen(reading.options) {
            if !["3", "value", "weight"].contains(&column.as_str())
                || quantity.replace(wanted).is_some()
            {
                return Err("a matrix has one column besides its ids, named `value` or 3".into());
            }
        }
        Ok(Self {
            shape,
            base,
            quantity,
            purpose: reading.purpose,
            pairs: Vec::new(),
            edges: RawEdges::default(),
        })
    }

    pub fn uses_values(&self) -> bool {
        self.quantity.is_some()
    }

    /// `stated` is the kind that the file gives a square matrix.
    pub fn finish(mut self, stated: Option<Kind>, value_columns: usize) -> Parsed {
        for (side, count) in [Side::Source, Side::Target].into_iter().zip(self.shape) {
            let declared =
                (self.base..self.base + count).filter(|_| self.purpose == Purpose::Graph);
            declared.filter_map(Key::from_number).for_each(|key| self.edges.push_lone(side, key));
        }
        self.edges.push_block(self.pairs);
        let hint = match self.shape[0] == self.shape[1] {
            true => stated.map_or(KindHint::None, KindHint::Stated),
            false => KindHint::Bipartite("the matrix is not square"),
        };
        let unused_columns = value_columns - usize::from(self.quantity.is_some());
        Parsed { edges: self.edges, hint, columns: None, unused_columns }
    }
}

impl Entries for MatrixReader {
    /// A stored zero is no link, as it is none in the matrix.
    fn push(&mut self, [row, column]: [u64; 2], value: f64) -> Result<(), String> {
        let key = |index: u64, side: u64| {
            Key::from_number(index).filter(|_| index.wrapping_sub(self.base) < side)
        };
        let (Some(source), Some(target)) = (key(row, self.shape[0]), key(column, self.shape[1]))
        else {
            return Err(out_of_range([row, column], self.shape));
        };
        if value != 0.0 || self.quantity == Some(Quantity::Label) {
            self.pairs.push([source, target]);
            self.quantity.map_or(Ok(()), |quantity| quantity.push(value, &mut self.edges))?;
        }
        Ok(())
    }
}

/// Keeps the entries as they are.
pub struct ValueReader {
    shape: [u64; 2],
    entries: Vec<(Pair, f32)>,
}

impl ValueReader {
    pub fn new(shape: [u64; 2], entries: u64) -> Result<Self, String> {
        check_limits(shape, entries)?;
        match shape[0] <= FREE_NODES + NODES_PER_ENTRY * entries {
            true => Ok(Self { shape, entries: Vec::new() }),
            false => Err(format!("it declares {} rows with only {entries} entries", shape[0])),
        }
    }

    pub fn finish(self) -> SparseRows {
        SparseRows::from_entries(self.shape.map(|side| side as usize), &self.entries)
    }
}

impl Entries for ValueReader {
    fn push(&mut self, place: [u64; 2], value: f64) -> Result<(), String> {
        if place[0] >= self.shape[0] || place[1] >= self.shape[1] {
            return Err(out_of_range(place, self.shape));
        }
        self.entries.extend((value != 0.0).then_some((place.map(|at| at as u32), value as f32)));
        Ok(())
    }
}
