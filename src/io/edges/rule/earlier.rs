//! Finding in a table the columns that an earlier file was read by.

use super::look::Look;
use super::sample::Sample;
use crate::graph::{Ids, Layout, Side};

/// The column that answers to one of the earlier file's: by its name, or else by its place.
pub fn same_column(sample: &Sample, earlier: &Layout, column: usize) -> Option<usize> {
    match earlier.header.get(column) {
        // Two columns may have one name.
        Some(name) if sample.names.get(column) == Some(name) => Some(column),
        Some(name) if !sample.names.is_empty() => {
            sample.names.iter().position(|own| own.eq_ignore_ascii_case(name))
        }
        _ => (sample.names.is_empty() && sample.width == earlier.width).then_some(column),
    }
}

/// The columns that answer to the earlier file's ids, unless their values rule that out.
pub fn same_ids(sample: &Sample, earlier: &Layout) -> Option<[usize; 2]> {
    let [source, target] = earlier.ids.map(|column| same_column(sample, earlier, column));
    let ids = [source?, target?];
    let has_dates = ids.iter().any(|&column| Look::of(sample, column).has_dates());
    (ids[0] != ids[1] && !has_dates).then_some(ids)
}

/// The rows whose cells in these columns are a source and a target of the graph.
pub fn known_rows(sample: &Sample, [source, target]: [usize; 2], known: &Ids) -> usize {
    let is_known = |side: Side, id: &str| known.find(side, id).is_some();
    let pairs = sample.cells(source).zip(sample.cells(target));
    pairs
        .filter(|&(source, target)| {
            is_known(Side::Source, source) && is_known(Side::Target, target)
        })
        .count()
}
