//! Edges in a table in memory.

use super::matrix::MatrixReader;
use crate::Result;
use crate::graph::{Kind, Side};
use crate::io::edges::collector::{Collector, Parsed};
use crate::io::edges::options::{Purpose, Reading};
use crate::io::edges::plan::Claim;
use crate::io::edges::rule::planning;
use crate::io::edges::rule::sample::{SAMPLE_COLUMNS, SAMPLE_ROWS, Sample};
use crate::io::frame::{Column, Frame};
use crate::io::value::Value;

pub fn read_frame(frame: &Frame, reading: Reading) -> Result<Parsed> {
    if let Some(shape) = frame.matrix_shape {
        let matrix = frame.entries(|entries| MatrixReader::new(shape, entries, 0, reading))?;
        return Ok(matrix.finish(frame.kind));
    }
    let mut columns: Vec<_> = frame.header().iter().map(|_| None).collect();
    let sample = sample(frame, &mut columns)?;
    if sample.rows.is_empty() {
        return Ok(Parsed::default());
    }
    let mut plan =
        planning::of_table(&sample, None, reading).map_err(|cause| frame.fault(cause))?;
    if let Some(kind) = frame.kind {
        plan.claim = Claim::Kind(kind, "its maker says so");
    }
    for at in plan.layout.ids.into_iter().chain(plan.value_columns()) {
        if columns[at].is_none() {
            columns[at] = Some(frame.column(at)?);
        }
    }
    let mut lengths = columns.iter().flatten().map(Column::rows);
    let rows = lengths.next().unwrap_or(0);
    if lengths.any(|length| length != rows) {
        return Err(frame.fault("its columns differ in length"));
    }

    let mut collector = Collector::new(&plan);
    let mut keys = [Vec::new(), Vec::new()];
    for (side, &at) in plan.layout.ids.iter().enumerate() {
        let Some(column) = &columns[at] else { continue };
        let holds_lists = side == Side::Target as usize && plan.list_separator.is_some();
        if !holds_lists {
            collector.edges().written_as_text[side] = column.is_text();
            keys[side] = frame.keys(at, column, collector.edges())?;
        }
    }
    let [sources, targets] = keys;
    for (row, source) in sources.into_iter().enumerate() {
        let cell =
            |at: usize| columns[at].as_ref().map_or(Value::Missing, |column| column.value(row));
        let added = match targets.get(row) {
            Some(&target) => collector.add_pair([source, target], cell),
            None => collector.add_targets(source, plan.layout.ids[1], cell),
        };
        added.map_err(|cause| frame.fault(format!("row {row} (from 0): {cause}")))?;
    }
    add_lone_nodes(frame, &mut collector, reading)?;
    Ok(collector.finish())
}

/// Without the frame's own sample, it fetches the columns, and leaves them in `columns`.
fn sample(frame: &Frame, columns: &mut [Option<Column>]) -> Result<Sample> {
    let width = columns.len();
    // A data frame without names numbers its columns.
    let is_numbered = frame.header().iter().enumerate().all(|(at, name)| *name == at.to_string());
    let names = if is_numbered { Vec::new() } else { frame.header().to_vec() };
    if let Some(rows) = &frame.sample {
        return Ok(Sample::new(names, rows.clone(), width));
    }
    for (at, column) in columns.iter_mut().enumerate().take(SAMPLE_COLUMNS) {
        *column = Some(frame.column(at)?);
    }
    let rows = columns.iter().flatten().map(Column::rows).min().unwrap_or(0);
    let as_text =
        |row: usize| columns.iter().flatten().map(|column| column.value(row).to_text()).collect();
    let spread = (0..rows).step_by(rows.div_ceil(SAMPLE_ROWS).max(1));
    Ok(Sample::new(names, spread.map(as_text).collect(), width))
}

fn add_lone_nodes(frame: &Frame, collector: &mut Collector, reading: Reading) -> Result<()> {
    // Nothing says which side of a bipartite graph a lone node is on.
    let is_wanted =
        reading.purpose == Purpose::Graph && reading.options.kind != Some(Kind::Bipartite);
    let Some(nodes) = frame.nodes.as_ref().filter(|_| is_wanted) else { return Ok(()) };
    let edges = collector.edges();
    let keys =
        nodes.keys(edges).map_err(|(_, cause)| frame.fault(format!("a node's id {cause}")))?;
    for key in keys.into_iter().flatten() {
        edges.push_lone(Side::Source, key);
        edges.push_lone(Side::Target, key);
    }
    Ok(())
}
