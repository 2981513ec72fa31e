//! What the readers of sparse matrices share: a declared shape, its limits, and entries.

use crate::graph::{Pair, SparseRows};

const MOST_ROWS: u64 = 100_000_000;
const MOST_ENTRIES: u64 = 1 << 40;
/// Every declared row is a node, so a few bytes could otherwise ask for gigabytes.
const FREE_NODES: u64 = 1_000_000;
const NODES_PER_ENTRY: u64 = 100;

/// Where a reader puts a matrix's entries.
pub trait Entries {
    fn push(&mut self, place: [u64; 2], value: f64) -> Result<(), String>;
}

pub fn out_of_range([row, column]: [u64; 2], [rows, cols]: [u64; 2]) -> String {
    format!("the entry ({row}, {column}) is out of range in a matrix of {rows} by {cols}")
}

pub fn check_limits([rows, cols]: [u64; 2], entries: u64) -> Result<(), String> {
    (rows.max(cols) <= MOST_ROWS && entries <= MOST_ENTRIES).ok_or_else(|| format!(
            "it declares a matrix of {rows} by {cols} with {entries} entries; the limits are {MOST_ROWS} rows or columns and {MOST_ENTRIES} entries"
        ))
}

/// Whether so few entries could hardly be meant for so many nodes.
pub fn is_nearly_empty(nodes: u64, entries: u64) -> bool {
    nodes > FREE_NODES + NODES_PER_ENTRY * entries
}

/// Keeps the entries as they are.
pub struct ValueReader {
    shape: [u64; 2],
    entries: Vec<(Pair, f32)>,
}

impl ValueReader {
    pub fn new(shape: [u64; 2], entries: u64) -> Result<Self, String> {
        check_limits(shape, entries)?;
        if is_nearly_empty(shape[0], entries) {
            return Err(format!("it declares {} rows with only {entries} entries", shape[0]));
        }
        Ok(Self { shape, entries: Vec::new() })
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
