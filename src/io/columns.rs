//! Which columns of a table are read.

use super::formats::Reading;
use super::header::Header;
use super::sample::Row;
use super::values::{Purpose, Quantity};
use super::{Format, ReadOptions};

fn find(header: Option<&Header>, column: &str) -> Result<usize, String> {
    let by_number = column.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    (by_number.or_else(|| header?.position(column)))
        .ok_or_else(|| format!("no column is named `{column}`"))
}

/// The source's column and the target's. `data` is the first rows, if they are text.
pub fn of_ids(
    header: Option<&Header>,
    data: &[Row],
    options: &ReadOptions,
) -> Result<[usize; 2], String> {
    let arrows = data.first().is_some_and(|row| [&b"->"[..], b"--", b"=>"].contains(&row.field(1)));
    match (&options.source_column, &options.target_column, header) {
        (Some(source), Some(target), _) => Ok([find(header, source)?, find(header, target)?]),
        (None, None, None) => Ok([0, if arrows { 2 } else { 1 }]),
        (None, None, Some(header)) => header.columns().ok_or_else(|| {
            "the first column could hold sources or row numbers; pass --source-column and --target-column".to_owned()
        }),
        _ => Err("--source-column and --target-column go together".to_owned()),
    }
}

pub fn of_values(
    header: Option<&Header>,
    data: &[Row],
    reading: Reading,
    ids: [usize; 2],
) -> Result<Vec<(Quantity, usize)>, String> {
    let adjacency = reading.options.format == Some(Format::Adjacency);
    let chosen = reading.purpose.chosen(reading.options).map(|(quantity, column)| {
        match find(header, column) {
            _ if adjacency => Err("adjacency lines hold nothing but ids".to_owned()),
            Ok(at) if ids.contains(&at) => Err(format!(
                "column `{column}` holds ids; pass --source-column and --target-column"
            )),
            found => found.map(|at| (quantity, at)),
        }
    });
    let mut values = chosen.collect::<Result<Vec<_>, _>>()?;
    if reading.purpose == Purpose::Pairs && values.is_empty() && !adjacency {
        let third_holds_labels = !data.is_empty()
            && data.iter().all(|row| row.width() == 3 && Quantity::Label.reads(row.field(2)));
        let labels =
            header.and_then(|header| header.position("label")).or(third_holds_labels.then_some(2));
        values.extend(labels.filter(|at| !ids.contains(at)).map(|at| (Quantity::Label, at)));
    }
    Ok(values)
}
