//! Counts of the rows that were no links.

use indicatif::HumanCount;
use serde::{Deserialize, Serialize};

/// Rows of a file that are no links, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped {
    /// An id was blank, or `NULL` or the like among numbers.
    pub missing_id: usize,
    /// The weight or the label was blank or NaN.
    pub missing_value: usize,
    /// The label or the weight was 0, or the value was negative or below the least asked for.
    pub low_value: usize,
}

impl Skipped {
    pub fn total(&self) -> usize {
        self.missing_id + self.missing_value + self.low_value
    }

    /// A sentence for each cause that occurred.
    pub fn warnings(&self) -> impl Iterator<Item = String> + use<> {
        let causes = [
            (self.missing_id, "an id that is blank or NULL"),
            (self.missing_value, "a value that is blank or NaN"),
            (self.low_value, "a label or value that is 0, negative or too low for a link"),
        ];
        causes.into_iter().filter(|&(rows, _)| rows > 0).map(|(rows, cause)| {
            let noun = if rows == 1 { "row" } else { "rows" };
            format!("skipped {} {noun} with {cause}", HumanCount(rows as u64))
        })
    }
}

impl std::ops::AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.missing_id += other.missing_id;
        self.missing_value += other.missing_value;
        self.low_value += other.low_value;
    }
}
