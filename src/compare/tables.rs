//! A comparison as text, Markdown and CSV.

use std::fmt;
use std::io::{self, Write};

use bytesize::ByteSize;

use serde::Serialize;

use super::ComparisonRow;
use crate::Result;
use crate::gpu::AdapterInfo;
use crate::graph::Kind;
use crate::io::{Contents, OutputFolder, aligned};
use crate::ranking::{Metrics, VARIETY_LEGEND};

pub const COMPARISON_JSON: &str = "bench.json";
const CSV: &str = "bench.csv";
const MARKDOWN: &str = "bench.md";
pub const COMPARISON_FOLDER: Contents =
    Contents { what: "a comparison", files: &[COMPARISON_JSON, CSV, MARKDOWN], is_own: None };
const METRICS: [&str; 3] = ["recall@50", "recall@100", "ndcg@100"];
const VARIETY: [&str; 2] = ["coverage@20", "popular@20"];
const LEAD_TITLE: &str = "Paired differences. One that is smaller than its ± may be chance:";
const REACH_TITLE: &str =
    "Seconds for each row's model to reach the column's best validation recall@100 (- is never):";

/// What [`Runner::bench`](crate::Runner::bench) found. It displays as aligned tables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub adapter: AdapterInfo,
    pub graph: GraphSize,
    pub seeds: u32,
    pub rows: Vec<ComparisonRow>,
}

/// That of the graph that was trained on.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct GraphSize {
    pub nodes: usize,
    pub edges: usize,
    pub kind: Kind,
}

impl Comparison {
    pub(crate) fn save(&self, folder: OutputFolder) -> Result<()> {
        let Self { adapter, rows, .. } = self;
        folder.write(COMPARISON_JSON, |out| Ok(serde_json::to_writer_pretty(out, self)?))?;
        folder.write(CSV, |out| write_csv(out, rows, adapter))?;
        folder.write(MARKDOWN, |out| out.write_all(markdown(rows, adapter).as_bytes()))?;
        folder.commit()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&report(&self.rows, |cells| aligned(cells, 1)))
    }
}

fn metric(metrics: &Option<Metrics>, name: &str) -> Option<f64> {
    metrics.as_ref()?.get(name)
}

fn shown(value: Option<f64>, decimals: usize) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.decimals$}"))
}

fn results(rows: &[ComparisonRow]) -> Vec<Vec<String>> {
    let costs = ["s / epoch", "total s", "GPU memory"];
    let header = ["model"].into_iter().chain(METRICS).chain(VARIETY).chain(costs);
    let lines = rows.iter().map(|row| {
        let metrics = METRICS.into_iter().chain(VARIETY).map(|name| with_margin(&row.test, name));
        let memory = row.peak_gpu_bytes.map_or("-".to_owned(), |bytes| ByteSize(bytes).to_string());
        let costs = [shown(row.epoch_seconds, 2), shown(row.seconds, 1), memory];
        [row.model.clone()].into_iter().chain(metrics).chain(costs).collect()
    });
    std::iter::once(header.map(String::from).collect()).chain(lines).collect()
}

fn with_margin(metrics: &Option<Metrics>, name: &str) -> String {
    metrics.as_ref().and_then(|metrics| metrics.with_margin(name, 3)).unwrap_or("-".to_owned())
}

fn leads(rows: &[ComparisonRow]) -> Vec<Vec<String>> {
    let header =
        std::iter::once(format!("lead over {}", rows[0].model)).chain(METRICS.map(String::from));
    let lines = rows[1..].iter().map(|row| {
        std::iter::once(row.model.clone())
            .chain(METRICS.map(|name| with_margin(&row.lead, name)))
            .collect()
    });
    std::iter::once(header.collect()).chain(lines).collect()
}

fn reach_times(rows: &[ComparisonRow]) -> Vec<Vec<String>> {
    let header = std::iter::once(String::new()).chain(rows.iter().map(|row| row.model.clone()));
    let lines = rows.iter().map(|row| {
        let times = rows.iter().map(|other| {
            row.seconds_to_reach.get(&other.model).map_or(String::new(), |&time| shown(time, 1))
        });
        std::iter::once(row.model.clone()).chain(times).collect()
    });
    std::iter::once(header.collect()).chain(lines).collect()
}

fn report(rows: &[ComparisonRow], layout: impl Fn(&[Vec<String>]) -> String) -> String {
    let mut text = layout(&results(rows));
    text += &format!("\n± is a 95% interval over the test sources. {VARIETY_LEGEND}\n");
    if rows.len() > 1 {
        text += &format!("\n{LEAD_TITLE}\n\n{}", layout(&leads(rows)));
        text += &format!("\n{REACH_TITLE}\n\n{}", layout(&reach_times(rows)));
    }
    text.extend(
        rows.iter()
            .filter_map(|row| Some(format!("\n{} failed: {}\n", row.model, row.error.as_ref()?))),
    );
    text
}

fn settings(row: &ComparisonRow) -> String {
    let pairs = row.settings.iter().map(|(key, value)| format!("{key}={value}").replace('"', ""));
    pairs.collect::<Vec<_>>().join(" ")
}

fn markdown(rows: &[ComparisonRow], adapter: &AdapterInfo) -> String {
    let line = |cells: &Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut text = report(rows, |cells| {
        let rule = format!("|---|{}\n", "--:|".repeat(cells[0].len() - 1));
        line(&cells[0]) + &rule + &cells[1..].iter().map(line).collect::<String>()
    });
    let seeds = rows.iter().map(|row| row.trials.len()).max().unwrap_or(0);
    text += &format!(
        "\nTest metrics, as the mean of {seeds} seeds, on {} ({}, {}).\n\n",
        adapter.name, adapter.backend, adapter.driver
    );
    text.extend(rows.iter().map(|row| format!("- {}: `{}`\n", row.model, settings(row))));
    text
}

fn write_csv(out: &mut dyn Write, rows: &[ComparisonRow], adapter: &AdapterInfo) -> io::Result<()> {
    let number = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
    let cells = |row: &ComparisonRow| {
        let mut cells = vec![
            ("model".to_owned(), row.model.clone()),
            ("seeds".to_owned(), row.trials.len().to_string()),
        ];
        for name in METRICS {
            cells.push((name.to_owned(), number(metric(&row.test, name))));
            cells.push((format!("{name}_spread"), number(metric(&row.test_spread, name))));
        }
        cells.extend(rows.iter().map(|other| {
            (
                format!("seconds_to_reach_{}", other.model),
                number(row.seconds_to_reach.get(&other.model).copied().flatten()),
            )
        }));
        let rest = [
            ("epoch_seconds", number(row.epoch_seconds)),
            ("seconds", number(row.seconds)),
            ("peak_gpu_bytes", number(row.peak_gpu_bytes.map(|bytes| bytes as f64))),
            ("adapter", adapter.name.clone()),
            ("driver", adapter.driver.clone()),
            ("settings", settings(row)),
            ("error", row.error.clone().unwrap_or_default()),
        ];
        cells.extend(rest.map(|(name, value)| (name.to_owned(), value)));
        let margin = |metrics: &Option<Metrics>, name| {
            number(metrics.as_ref().and_then(|all| all.margin(name)))
        };
        for name in METRICS {
            cells.push((format!("{name}_margin"), margin(&row.test, name)));
            cells.push((format!("{name}_lead"), number(metric(&row.lead, name))));
            cells.push((format!("{name}_lead_margin"), margin(&row.lead, name)));
        }
        cells.extend(VARIETY.map(|name| (name.to_owned(), number(metric(&row.test, name)))));
        cells
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(cells(&rows[0]).iter().map(|(name, _)| name))?;
    for row in rows {
        writer.write_record(cells(row).iter().map(|(_, value)| value))?;
    }
    writer.flush()
}
