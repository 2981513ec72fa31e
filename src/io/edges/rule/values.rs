//! Which columns say whether a row is a link, and give its weight.

use super::earlier::same_column;
use super::look::Look;
use super::sample::Sample;
use super::times;
use crate::graph::Layout;
use crate::io::edges::options::{Purpose, Reading};
use crate::io::edges::plan::{Plan, ValueRole};
use crate::io::header::{Name, Role};
use crate::message::{Argument, Message, message};

const LABELS: &str = "label link is_link linked click clicked is_click liked purchased bought";
const WEIGHTS: &str = "weight edge_weight count quantity qty";
const RATINGS: &str = "rating score value stars overall vote sign amount";

/// Whether a column of this name could make rows no links.
pub fn may_decide_links(name: &Name) -> bool {
    [LABELS, WEIGHTS, RATINGS].iter().any(|names| name.is_any(names))
}

/// Fills in the plan's label, value and time, once it has its ids.
pub fn choose(plan: &mut Plan, sample: &Sample, reading: Reading) -> Result<(), Message> {
    let options = reading.options;
    let ids = plan.layout.ids;
    // A held-out file need not have the columns that were chosen for the graph's own.
    let chosen = |column: &Option<String>, is_required: bool| {
        let Some(column) = column else { return Ok(None) };
        match sample.find(column) {
            Ok(at) if !ids.contains(&at) => Ok(Some(at)),
            _ if !is_required => Ok(None),
            Ok(_) => Err(format!("column `{column}` holds ids").into()),
            Err(cause) => Err(cause),
        }
    };
    let as_earlier = |column: fn(&Layout) -> Option<usize>| {
        let earlier = reading.earlier?;
        same_column(sample, earlier, column(earlier)?).filter(|at| !ids.contains(at))
    };
    let is_graph = reading.purpose == Purpose::Graph;
    let label = chosen(&options.label_column, reading.purpose != Purpose::HeldOut)?;
    plan.layout.label = label.or_else(|| as_earlier(|layout| layout.label));
    if reading.purpose == Purpose::Pairs {
        let is_third = sample.width == 3 && !ids.contains(&2) && Look::of(sample, 2).has_labels();
        plan.label =
            plan.layout.label.or_else(|| named_label(sample, ids)).or(is_third.then_some(2));
        return Ok(());
    }

    let weight = chosen(&options.weight_column, is_graph)?;
    plan.layout.weight = weight.or_else(|| as_earlier(|layout| layout.weight));
    plan.layout.min_weight = reading.min_weight();
    plan.layout.every_row = reading.takes_every_row();
    let time = chosen(&options.time_column, is_graph)?;
    plan.label = plan.layout.label;
    plan.value = plan.layout.weight.map(|column| (column, ValueRole::ChosenWeight));
    if !plan.layout.every_row {
        plan.label = plan.label.or_else(|| named_label(sample, ids));
        // Labels leave nothing for a value to say, unless the user sets a least one.
        if plan.label.is_none() || plan.layout.min_weight.is_some() {
            plan.value = plan.value.or_else(|| unchosen_value(sample, ids, time));
        }
    }
    // A later file may be plain pairs, which someone has filtered already.
    let could_be_value = |column: usize| {
        let look = Look::of(sample, column);
        !ids.contains(&column)
            && plan.label != Some(column)
            && look.is_numeric()
            && !look.has_times()
    };
    let needs_value = reading.known.is_none() || sample.columns().any(could_be_value);
    if plan.layout.min_weight.is_some() && plan.value.is_none() && needs_value {
        return Err(sample.ask(
            message![
                Argument::named("min_weight"),
                " needs a column of weights or ratings; name one with ",
                Argument::named("weight_column")
            ],
            &[],
        ));
    }
    times::choose(plan, time, sample, reading)
}

/// The first column of numbers beside the ids whose name passes.
fn named(sample: &Sample, ids: [usize; 2], passes: impl Fn(&Name) -> bool) -> Option<usize> {
    sample.columns().find(|&column| {
        !ids.contains(&column)
            && sample.name(column).is_some_and(&passes)
            && Look::of(sample, column).is_numeric()
    })
}

fn named_label(sample: &Sample, ids: [usize; 2]) -> Option<usize> {
    // With other values, it holds classes or captions.
    named(sample, ids, |name| name.is_any(LABELS))
        .filter(|&column| Look::of(sample, column).has_labels())
}

fn unchosen_value(
    sample: &Sample,
    ids: [usize; 2],
    time: Option<usize>,
) -> Option<(usize, ValueRole)> {
    let is_rating = |name: &Name| {
        name.is_any(RATINGS) || ["rating", "score"].iter().any(|word| name.noun.ends_with(word))
    };
    let third = || {
        let is_indexed = sample.names.first().is_some_and(String::is_empty);
        let column = 2 + usize::from(is_indexed);
        let look = Look::of(sample, column);
        let is_value = !ids.contains(&column)
            && time != Some(column)
            && look.is_numeric()
            && !look.has_times();
        // Fractions with more columns after them are coordinates or features as often.
        let is_one_of_many = look.has_fractions() && sample.width > column + 1;
        let role = match sample.name(column) {
            Some(name) if name.role != Role::Unknown => return None,
            Some(name) if !name.noun.is_empty() => ValueRole::Unknown,
            _ if is_one_of_many => ValueRole::Unknown,
            _ => ValueRole::Rating,
        };
        is_value.then_some((column, role))
    };
    let rating = || Some((named(sample, ids, is_rating)?, ValueRole::Rating));
    let weight = named(sample, ids, |name| name.is_any(WEIGHTS));
    weight.map(|column| (column, ValueRole::Weight)).or_else(rating).or_else(third)
}
