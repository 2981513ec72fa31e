//! What the readers of sparse matrices share: a declared shape, and entries that become edges.

use super::edges::Parsed;
use super::formats::Reading;
use super::kind::KindHint;
use super::values::{Purpose, Quantity};
use crate::graph::{Key, Kind, RawEdges, Side};

const MOST_ROWS: u64 = 100_000_000;
const MOST_ENTRIES: u64 = 1 << 40;
/// Every declared row is a node, so a few bytes could otherwise ask for gigabytes.
const FREE_NODES: u64 = 1_000_000;
const NODES_PER_ENTRY: u64 = 100;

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
        if side > MOST_ROWS || entries > MOST_ENTRIES {
            return Err(format!(
                "it declares a matrix of {size} with {entries} entries; the limits are {MOST_ROWS} rows or columns and {MOST_ENTRIES} entries"
            ));
        }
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

    /// A stored zero is no link, as it is none in the matrix.
    pub fn push(&mut self, [row, column]: [u64; 2], value: f64) -> Result<(), String> {
        let key = |index: u64, side: u64| {
            Key::from_number(index).filter(|_| index.wrapping_sub(self.base) < side)
        };
        let (Some(source), Some(target)) = (key(row, self.shape[0]), key(column, self.shape[1]))
        else {
            return Err(format!(
                "the entry ({row}, {column}) is out of range in a matrix of {} by {}",
                self.shape[0], self.shape[1]
            ));
        };
        if value != 0.0 || self.quantity == Some(Quantity::Label) {
            self.pairs.push([source, target]);
            self.quantity.map_or(Ok(()), |quantity| quantity.push(value, &mut self.edges))?;
        }
        Ok(())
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
