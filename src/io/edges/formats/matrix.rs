//! The entries of a sparse matrix as edges.

use crate::graph::{Key, Kind, Layout, Side};
use crate::io::edges::collector::{Collector, Parsed};
use crate::io::edges::options::{Purpose, Reading};
use crate::io::edges::plan::{Claim, Plan, ValueRole};
use crate::io::matrix::{Entries, check_limits, is_nearly_empty, out_of_range};
use crate::io::value::Value;

/// The place of the values, as if the entries were a table.
const VALUES: usize = 2;

pub struct MatrixReader {
    shape: [u64; 2],
    /// The number of the first row and column, which is also their id.
    base: u64,
    purpose: Purpose,
    /// Whether a stored zero is a row. Where nothing heeds the values, it is no entry at all.
    keeps_zeros: bool,
    is_value_chosen: bool,
    collector: Collector,
}

impl MatrixReader {
    pub fn new(shape: [u64; 2], entries: u64, base: u64, reading: Reading) -> Result<Self, String> {
        let Reading { options, purpose, .. } = reading;
        let [rows, cols] = shape;
        check_limits(shape, entries)?;
        if purpose == Purpose::Graph && is_nearly_empty(rows.max(cols), entries) {
            return Err(format!(
                "it declares a matrix of {rows} by {cols} with only {entries} entries, so nearly every node would have no link; save the entries as an edge list"
            ));
        }
        if options.source_column.is_some() {
            return Err("a matrix has no columns to choose: its rows are the sources".into());
        }
        let plan = plan(reading)?;
        let is_value_chosen = plan.label.or(plan.layout.time).is_some() || plan.keeps_weights();
        let keeps_zeros = plan.value_columns().next().is_some();
        Ok(Self {
            shape,
            base,
            purpose,
            keeps_zeros,
            is_value_chosen,
            collector: Collector::new(&plan),
        })
    }

    pub fn needs_values(&self) -> bool {
        self.is_value_chosen
    }

    /// `stated` is the kind that the file gives a square matrix.
    pub fn finish(mut self, stated: Option<Kind>) -> Parsed {
        if self.purpose == Purpose::Graph {
            for (side, count) in [Side::Source, Side::Target].into_iter().zip(self.shape) {
                let declared = (self.base..self.base + count).filter_map(Key::from_number);
                declared.for_each(|key| self.collector.edges().push_lone(side, key));
            }
        }
        let mut parsed = self.collector.finish();
        parsed.plan.claim = match stated {
            _ if self.shape[0] != self.shape[1] => {
                Claim::Kind(Kind::Bipartite, "the matrix is not square")
            }
            Some(kind) => Claim::Kind(kind, "the file says so"),
            None => Claim::PerhapsOneSet,
        };
        parsed
    }
}

fn plan(reading: Reading) -> Result<Plan, String> {
    let Reading { options, purpose, .. } = reading;
    let is_chosen = |column: &Option<String>, is_heeded: bool| match column {
        Some(_) if !is_heeded => Ok(false),
        Some(name) if !["3", "value", "weight"].contains(&name.as_str()) => {
            Err("a matrix has one column besides its ids, named `value` or 3")
        }
        _ => Ok(column.is_some()),
    };
    let is_graph = purpose == Purpose::Graph;
    let is_label = is_chosen(&options.label_column, purpose != Purpose::HeldOut)?;
    let is_weight = is_chosen(&options.weight_column, is_graph)?;
    let is_time = is_chosen(&options.time_column, is_graph)?;
    let every_row = reading.takes_every_row();
    let role = if is_weight {
        Some(ValueRole::ChosenWeight)
    } else {
        (!is_time && !every_row && purpose != Purpose::Pairs).then_some(ValueRole::Weight)
    };
    Ok(Plan {
        layout: Layout {
            ids: [0, 1],
            min_weight: reading.min_weight(),
            every_row,
            time: is_time.then_some(VALUES),
            ..Layout::default()
        },
        purpose,
        label: is_label.then_some(VALUES),
        value: role.map(|role| (VALUES, role)),
        needs_times: is_time,
        is_order_stated: true,
        ..Plan::default()
    })
}

impl Entries for MatrixReader {
    fn push(&mut self, [row, column]: [u64; 2], value: f64) -> Result<(), String> {
        let key = |index: u64, side: u64| {
            Key::from_number(index).filter(|_| index.wrapping_sub(self.base) < side)
        };
        let ids = [key(row, self.shape[0]), key(column, self.shape[1])];
        if ids.contains(&None) {
            return Err(out_of_range([row, column], self.shape));
        }
        if value == 0.0 && !self.keeps_zeros {
            return Ok(());
        }
        self.collector.add_pair(ids, |_| Value::Real(value))
    }
}
