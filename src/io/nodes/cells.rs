//! What the text cells of a table of features hold.

use crate::graph::Notation;
use crate::io::edges::{day_comes_first, is_date, seconds};
use crate::io::value::{is_null_marker, number, truth};

pub fn is_blank(cell: &str) -> bool {
    cell.is_empty() || is_null_marker(cell)
}

/// A data frame writes truth values as words.
pub fn plain_value(cell: &str) -> Option<f64> {
    number(cell.as_bytes())
        .or_else(|| cell.to_ascii_lowercase().parse::<bool>().ok().map(f64::from))
}

/// `None` if the cells' dates could have either the day or the month first.
pub fn notation_of(cells: &[String]) -> Option<Notation> {
    let dates = cells.iter().map(String::as_str).filter(|cell| is_date(cell));
    let is_decimal = |(whole, rest): (&str, &str)| {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        whole == "0" || whole.contains('.') || (1..).contains(&digits) && digits != 3
    };
    let decimal_comma = cells.iter().filter_map(|cell| cell.split_once(',')).any(is_decimal);
    Some(Notation { day_first: day_comes_first(dates)?, decimal_comma })
}

/// The amount, truth value or date in each cell, or else NaN.
pub fn quantities(cells: &[String], notation: Notation) -> Vec<f64> {
    let amount = |cell: &str| {
        let bare = cell.trim_matches(['$', '€', '£', '¥', '%', ' ']);
        if notation.decimal_comma && bare.contains(',') {
            number(bare.replace('.', "").replace(',', "."))
        } else {
            number(bare.replace(',', ""))
        }
    };
    let quantity = |cell: &String| {
        let date = || seconds(cell, notation.day_first);
        amount(cell).or_else(|| truth(cell).map(f64::from)).or_else(date)
    };
    cells.iter().map(|cell| quantity(cell).unwrap_or(f64::NAN)).collect()
}

/// The numbers of a list, as JSON, Python or NumPy writes one.
pub fn numbers_in(cell: &str) -> Option<Vec<f32>> {
    let inside = cell.strip_prefix('[')?.strip_suffix(']')?;
    let parts = inside.split(|c: char| c.is_whitespace() || c == ',' || c == '"');
    parts.filter(|part| !part.is_empty()).map(|part| Some(number(part)? as f32)).collect()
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
