//! What the values of one column look like.

use hashbrown::HashSet;

use super::sample::Sample;
use crate::io::edges::dates::is_date;
use crate::io::value::{amount, is_null_marker, truth};

/// Fewer rows say nothing of how values are spread.
pub const FEW_ROWS: usize = 5;
/// A rating has at most as many values as 0 to 10.
pub const MOST_GRADES: usize = 11;

pub struct Look<'a> {
    /// Those that have a value.
    pub cells: Vec<&'a str>,
    pub distinct: HashSet<&'a str>,
    /// Empty unless every cell is a number or a truth value.
    pub numbers: Vec<f64>,
}

impl<'a> Look<'a> {
    pub fn of(sample: &'a Sample, column: usize) -> Self {
        let cells = sample.cells(column).filter(|cell| !cell.is_empty() && !is_null_marker(cell));
        let cells: Vec<_> = cells.collect();
        let as_number = |cell: &&str| amount(cell).or_else(|| truth(cell).map(f64::from));
        let numbers = cells.iter().map(as_number).collect::<Option<_>>().unwrap_or_default();
        Self { distinct: cells.iter().copied().collect(), cells, numbers }
    }

    pub fn variety(&self) -> usize {
        self.distinct.len()
    }

    pub fn is_numeric(&self) -> bool {
        !self.numbers.is_empty()
    }

    pub fn every_number(&self, holds: impl Fn(f64) -> bool) -> bool {
        self.is_numeric() && self.numbers.iter().all(|&number| holds(number))
    }

    pub fn has_dates(&self) -> bool {
        const LOOKED_AT: usize = 20;
        let looked_at = &self.cells[..self.cells.len().min(LOOKED_AT)];
        2 * looked_at.iter().filter(|cell| is_date(cell)).count() > looked_at.len()
    }

    pub fn has_fractions(&self) -> bool {
        self.numbers.iter().any(|number| number.fract() != 0.0)
    }

    /// Whether it is all `->` or the like.
    pub fn has_only_marks(&self) -> bool {
        self.variety() == 1 && !self.cells[0].chars().any(char::is_alphanumeric)
    }

    /// Whether it holds JSON's objects, or arrays of more than plain values.
    pub fn has_records(&self) -> bool {
        let is_record = |cell: &&str| {
            let inside = cell.strip_prefix('[').map(str::trim_start);
            inside.is_some_and(|inside| inside.starts_with(['{', '[']))
                || cell.starts_with('{') && cell.contains("\":")
        };
        self.cells.iter().any(is_record)
    }

    pub fn has_prose(&self) -> bool {
        const WORDS: usize = 15;
        self.cells.iter().map(|cell| cell.split(' ').count()).sum::<usize>()
            > WORDS * self.cells.len()
    }

    /// Whether every cell is 1, 0 or -1, or a truth value.
    pub fn has_labels(&self) -> bool {
        self.every_number(|number| [1.0, 0.0, -1.0].contains(&number))
    }

    /// Years, days like 20241231, or Unix times from 1973 on, in seconds down to nanoseconds.
    pub fn has_times(&self) -> bool {
        let all_within =
            |least: f64, most: f64| self.every_number(|time| (least..most).contains(&time));
        let is_day = |day: f64| (1.0..=31.0).contains(&(day % 100.0)) && day % 1e4 < 1232.0;
        if self.cells.iter().any(|cell| cell.starts_with('0')) {
            return false;
        }
        all_within(1900.0, 2100.0)
            || all_within(1900e4, 2100e4) && self.every_number(is_day)
            || [1.0, 1e3, 1e6, 1e9].iter().any(|unit| all_within(1e8 * unit, 4e9 * unit))
    }

    pub fn is_sorted(&self) -> bool {
        self.numbers.len() >= FEW_ROWS && self.numbers.is_sorted()
    }

    pub fn has_row_numbers(&self) -> bool {
        self.is_sorted() && self.variety() == self.cells.len()
    }

    /// Whether equal values stand together, as the sources of many files do.
    pub fn is_grouped(&self) -> bool {
        self.cells.chunk_by(|a, b| a == b).count() == self.variety()
    }

    /// Ratings have a few small values, and counts are very often 0 or 1.
    pub fn has_ratings_or_counts(&self) -> bool {
        const LEAST_ROWS: usize = 20;
        let rows = self.numbers.len();
        let are_ratings = self.variety() <= MOST_GRADES
            && rows >= 4 * self.variety()
            && self.every_number(|number| number.abs() <= 100.0);
        let are_counts = 4 * self.numbers.iter().filter(|&&number| number <= 1.0).count() >= rows;
        rows >= LEAST_ROWS && (are_ratings || are_counts)
    }

    /// Whether the two columns draw on one set of ids.
    pub fn shares_ids_with(&self, other: &Self) -> bool {
        const SMALL: f64 = 10_000.0;
        let shared: Vec<_> = self.distinct.intersection(&other.distinct).collect();
        // Any two columns of small numbers have some in common.
        let by_chance = |id: &&&&str| amount(id).is_some_and(|number| number < SMALL);
        let telling = shared.len() - shared.iter().filter(by_chance).count();
        let larger = self.variety().max(other.variety()).max(1);
        2 * shared.len() >= larger || 20 * telling >= larger
    }
}
