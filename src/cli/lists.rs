//! Recommendations as a table or as JSON, written as they come.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use crate::Recommendation;
use crate::io::{Cell, TableFormat, TableWriter};

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    row: Recommendation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Vec<&'a str>>,
}

/// What `list` hands each recommendation to.
type Each<'a> = &'a mut dyn FnMut(Recommendation) -> io::Result<()>;

/// Returns the number of rows.
pub fn write_table(
    out: impl Write + Send,
    format: TableFormat,
    explain: bool,
    list: impl FnOnce(Each) -> Result<()>,
) -> Result<usize> {
    use Cell::{Count, Number, Text};
    let (text, count, width) = (Text(""), Count(0), if explain { 6 } else { 5 });
    let columns = [
        ("source", text),
        ("rank", count),
        ("target", text),
        ("score", Number(0.0)),
        ("shared", count),
        ("because", text),
    ];
    let (mut table, mut rows) = (TableWriter::new(out, format, &columns[..width])?, 0);
    list(&mut |row| {
        let because = row.because().collect::<Vec<_>>().join(", ");
        rows += 1;
        table.row(
            &[
                Text(row.source),
                Count(row.rank),
                Text(row.target),
                Number(row.score),
                Count(row.shared),
                Text(&because),
            ][..width],
        )
    })?;
    table.finish()?;
    Ok(rows)
}

pub fn write_json(
    mut out: impl Write,
    explain: bool,
    unknown: &[&String],
    list: impl FnOnce(Each) -> Result<()>,
) -> Result<()> {
    // The opening waits for the first row, so that a failure leaves no half result.
    let mut opening = Some("{\"recommendations\":[");
    list(&mut |row| {
        out.write_all(opening.take().unwrap_or(",").as_bytes())?;
        Ok(serde_json::to_writer(
            &mut out,
            &Row { because: explain.then(|| row.because().collect()), row },
        )?)
    })?;
    writeln!(
        out,
        "{}],\"unknown\":{}}}",
        opening.unwrap_or_default(),
        serde_json::to_string(unknown)?
    )?;
    Ok(out.flush()?)
}
