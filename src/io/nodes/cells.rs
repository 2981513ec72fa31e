//! What the text cells of a table of features hold.

use crate::io::edges::{day_comes_first, is_date, seconds};
use crate::io::value::{amount, is_null_marker, number, truth};

pub fn is_blank(cell: &str) -> bool {
    cell.is_empty() || is_null_marker(cell)
}

/// A data frame writes truth values as words.
pub fn plain_value(cell: &str) -> Option<f64> {
    number(cell.as_bytes())
        .or_else(|| cell.to_ascii_lowercase().parse::<bool>().ok().map(f64::from))
}

/// The number, truth value or date in each cell, or else NaN.
pub fn quantities(cells: &[String]) -> Vec<f64> {
    let dates = cells.iter().map(String::as_str).filter(|cell| is_date(cell));
    let day_first = day_comes_first(dates).unwrap_or(false);
    let quantity = |cell: &String| {
        amount(cell).or_else(|| truth(cell).map(f64::from)).or_else(|| seconds(cell, day_first))
    };
    cells.iter().map(|cell| quantity(cell).unwrap_or(f64::NAN)).collect()
}

/// A cell's category or tags, sorted and each once. A list may be written as in JSON or Python.
pub fn labels_in(cell: &str, separator: Option<char>) -> Vec<&str> {
    let parts = cell.split(|character| Some(character) == separator);
    let labels =
        parts.map(|part| part.trim_matches(|c: char| c.is_whitespace() || "[]\"'".contains(c)));
    // A data frame writes whole numbers so, once their column has a blank.
    let labels = labels.map(|label| label.strip_suffix(".0").unwrap_or(label));
    let mut labels: Vec<_> = labels.filter(|label| !label.is_empty()).collect();
    labels.sort_unstable();
    labels.dedup();
    labels
}
