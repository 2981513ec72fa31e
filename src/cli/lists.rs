//! Recommendations as a table or as JSON. Lists are formatted on all cores, and written as they come.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;

use crate::io::Cell::{Count, Number, Text};
use crate::io::{Cell, TableFormat, TableWriter};
use crate::{Gpu, Ranking, Recommendation};

/// The last is there only with `--explain`.
const COLUMNS: [(&str, Cell); 6] = [
    ("source", Text("")),
    ("rank", Count(0)),
    ("target", Text("")),
    ("score", Number(0.0)),
    ("shared", Count(0)),
    ("because", Text("")),
];

#[derive(Serialize)]
struct JsonRow<'a> {
    #[serde(flatten)]
    row: Recommendation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Vec<&'a str>>,
}

/// The lists to write.
pub struct Lists<'a> {
    pub ranking: Ranking<'a>,
    pub gpu: &'a Gpu,
    pub sources: &'a [u32],
    pub k: usize,
    pub explain: bool,
}

impl Lists<'_> {
    /// Returns the number of rows.
    pub fn write_table(&self, out: impl Write + Send, format: TableFormat) -> Result<usize> {
        let Self { ranking, gpu, sources, k, explain } = self;
        let width = COLUMNS.len() - usize::from(!explain);
        let mut table = TableWriter::new(out, format, &COLUMNS[..width])?;
        let mut rows = 0;
        if format == TableFormat::Parquet {
            ranking.recommend(gpu, sources, *k, |row| {
                rows += 1;
                anyhow::Ok(with_cells(&row, |cells| table.row(&cells[..width]))?)
            })?;
        } else {
            let as_lines = |list: Vec<Recommendation>| {
                let mut lines = Vec::new();
                for row in &list {
                    with_cells(row, |cells| format.write_line(&mut lines, &cells[..width]))?;
                }
                io::Result::Ok((list.len(), lines))
            };
            ranking.map_lists(gpu, sources, *k, as_lines, |formatted| {
                let (count, lines) = formatted?;
                rows += count;
                anyhow::Ok(table.lines(&lines)?)
            })?;
        }
        table.finish()?;
        Ok(rows)
    }

    pub fn write_json(&self, mut out: impl Write, unknown: &[&String]) -> Result<()> {
        let as_objects = |list: Vec<Recommendation>| {
            let mut text = Vec::new();
            for row in list {
                text.push(b',');
                let because = self.explain.then(|| row.because().collect());
                serde_json::to_writer(&mut text, &JsonRow { because, row })?;
            }
            serde_json::Result::Ok(text)
        };
        // The opening waits for the first row, so that an early failure prints nothing.
        let mut opening = Some("{\"recommendations\":[");
        self.ranking.map_lists(self.gpu, self.sources, self.k, as_objects, |text| {
            if let Some(objects) = text?.strip_prefix(b",") {
                out.write_all(opening.take().unwrap_or(",").as_bytes())?;
                out.write_all(objects)?;
            }
            anyhow::Ok(())
        })?;
        let unknown = serde_json::to_string(unknown)?;
        writeln!(out, "{}],\"unknown\":{unknown}}}", opening.unwrap_or_default())?;
        Ok(out.flush()?)
    }
}

fn with_cells<T>(row: &Recommendation, work: impl FnOnce([Cell; COLUMNS.len()]) -> T) -> T {
    let because = row.because().collect::<Vec<_>>().join(", ");
    work([
        Text(row.source),
        Count(row.rank),
        Text(row.target),
        Number(row.score),
        Count(row.shared),
        Text(&because),
    ])
}
