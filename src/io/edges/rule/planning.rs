//! From a sample to a plan. Flags come first, then the way an earlier file was read, then the rule.

use super::columns::{self, Chosen};
use super::sample::Sample;
use super::{claim, list_cells, shapes, values};
use crate::graph::Layout;
use crate::io::edges::options::{Format, Reading};
use crate::io::edges::plan::Plan;
use crate::io::text::fields::Separator;

/// `separator` is that of a text file.
pub fn of_table(
    sample: &Sample,
    separator: Option<Separator>,
    reading: Reading,
) -> Result<Plan, String> {
    if sample.width < 2 {
        return Err(
            sample.ask("an edge needs a source and a target, but it has only one column", &[])
        );
    }
    let options = reading.options;
    let insists = options.format == Some(Format::Edges);
    let as_earlier = reading.earlier.and_then(|earlier| ids_as_in(earlier, sample));
    let Chosen { ids, is_order_stated } = match (&options.source_column, &options.target_column) {
        (Some(source), Some(target)) => {
            Chosen { ids: [sample.find(source)?, sample.find(target)?], is_order_stated: true }
        }
        _ if let Some(ids) = as_earlier => {
            Chosen { ids, is_order_stated: !sample.names.is_empty() }
        }
        _ if sample.starts_with_ids => {
            shapes::refuse_tuples(sample)?;
            Chosen { ids: [0, 1], is_order_stated: false }
        }
        _ => {
            if separator == Some(Separator::Blanks) && !insists {
                shapes::refuse_ids_with_spaces(sample)?;
            }
            let others = [&options.weight_column, &options.time_column, &options.label_column];
            let taken = others.into_iter().flatten().filter_map(|column| sample.find(column).ok());
            columns::choose(
                sample,
                &taken.filter(|_| sample.width > 2).collect::<Vec<_>>(),
                insists,
            )?
        }
    };
    if ids[0] == ids[1] {
        return Err("--source-column and --target-column name one column".into());
    }
    let layout = Layout {
        header: sample.names.clone(),
        width: sample.width,
        ids,
        separator: separator.map(Separator::spelling),
        ..Layout::default()
    };
    let mut plan =
        Plan { claim: claim::of(sample, ids), is_order_stated, ..start(layout, sample, reading) };
    if as_earlier == Some(ids) {
        // The earlier file has settled whether these cells are lists.
        let earlier =
            reading.earlier.and_then(|earlier| earlier.list_separator.as_ref()?.parse().ok());
        plan.list_separator = plan.list_separator.or(earlier);
    } else if plan.list_separator.is_none() && !insists {
        list_cells::refuse(sample, ids)?;
    }
    plan.layout.list_separator = plan.list_separator.map(Separator::spelling);
    values::choose(&mut plan, sample, reading)?;
    Ok(plan)
}

/// For lines of `source target target ...`.
pub fn of_adjacency(
    sample: &Sample,
    separator: Separator,
    reading: Reading,
) -> Result<Plan, String> {
    let options = reading.options;
    let has_values = options.weight_column.is_some() || options.time_column.is_some();
    if (has_values || options.min_weight.is_some()) && reading.known.is_none() {
        return Err("adjacency lines hold nothing but ids".into());
    }
    if options.list_separator.is_none() && sample.rows.iter().all(|row| row.len() <= 2) {
        list_cells::refuse(sample, [0, 1])?;
    }
    let separator = Some(separator.spelling());
    let layout = Layout { ids: [0, 1], separator, is_adjacency: true, ..Layout::default() };
    Ok(Plan { is_order_stated: true, ..start(layout, sample, reading) })
}

fn start(layout: Layout, sample: &Sample, reading: Reading) -> Plan {
    Plan {
        layout,
        purpose: reading.purpose,
        list_separator: reading.options.list_separator,
        preview: sample.preview(),
        ..Plan::default()
    }
}

fn ids_as_in(earlier: &Layout, sample: &Sample) -> Option<[usize; 2]> {
    let [source, target] = earlier.ids.map(|column| values::same_column(sample, earlier, column));
    Some([source?, target?]).filter(|&ids| ids[0] != ids[1] && columns::could_hold_ids(sample, ids))
}
