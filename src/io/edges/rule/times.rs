//! Which column says when each link was made.

use super::earlier::same_column;
use super::look::Look;
use super::sample::Sample;
use crate::io::edges::dates;
use crate::io::edges::options::{Purpose, Reading};
use crate::io::edges::plan::Plan;
use crate::io::header::{Name, Role};
use crate::message::{Argument, Choice, Message};

/// Under these names, any numbers are times.
const TIMES: &str = "timestamp time_stamp ts time datetime date_time date created_at created \
    event_time unix_time unixtime";
/// A date with one of these in its name belongs to a node, or marks a link's end.
const OTHER_DATES: [&str; 12] = [
    "birth", "born", "dob", "releas", "publi", "signup", "sign_up", "regist", "join", "expir",
    "delet", "cancel",
];

/// Fills in the plan's time, once its other columns are settled. `asked_for` is the user's choice.
pub fn choose(
    plan: &mut Plan,
    asked_for: Option<usize>,
    sample: &Sample,
    reading: Reading,
) -> Result<(), Message> {
    let options = reading.options;
    plan.layout.day_first =
        options.day_first.or(reading.earlier.and_then(|layout| layout.day_first));
    let taken: Vec<_> = plan.layout.ids.into_iter().chain(plan.value_columns()).collect();
    let as_earlier = || {
        let earlier = reading.earlier?;
        same_column(sample, earlier, earlier.time?).filter(|column| !taken.contains(column))
    };
    let found = || as_earlier().or_else(|| plain_time(sample, &taken));
    let Some(column) = asked_for.or_else(found).filter(|_| !options.ignore_times) else {
        return Ok(());
    };
    let is_required = asked_for.is_some() && reading.purpose == Purpose::Graph;
    let day_first = plan.layout.day_first.or_else(|| dates::day_comes_first(sample.cells(column)));
    if day_first.is_none() {
        if is_required {
            return Err(ask_about_days(sample, column));
        }
        plan.doubtful_time = Some(sample.word(column));
        return Ok(());
    }
    // Times like 2024-12-31 leave the order open for a later file.
    if sample.cells(column).any(|cell| dates::seconds(cell, true) != dates::seconds(cell, false)) {
        plan.layout.day_first = day_first;
    }
    plan.layout.time = Some(column);
    plan.needs_times = is_required;
    Ok(())
}

/// The first column that holds dates or Unix times, or else any numbers under a time's name.
fn plain_time(sample: &Sample, taken: &[usize]) -> Option<usize> {
    let free = || sample.columns().filter(|column| !taken.contains(column));
    let is_named = |&column: &usize| sample.name(column).is_some_and(|name| name.is_any(TIMES));
    let holds_times = |&column: &usize| {
        let look = Look::of(sample, column);
        let name = sample.name(column);
        // A year is as often that of a film, and a large number under another name is an amount.
        let has_unix_times = look.has_times()
            && look.every_number(|number| number > 9999.0)
            && name.is_none_or(Name::mentions_time);
        name.is_none_or(could_date_a_link) && (has_unix_times || has_readable_dates(&look))
    };
    let named = || free().filter(is_named);
    named()
        .find(holds_times)
        .or_else(|| free().find(holds_times))
        .or_else(|| named().find(|&column| Look::of(sample, column).is_numeric()))
}

fn could_date_a_link(name: &Name) -> bool {
    let text = name.text.to_lowercase();
    matches!(name.role, Role::Attribute | Role::Unknown)
        && !OTHER_DATES.iter().any(|word| text.contains(word))
}

/// A time of day alone does not count.
fn has_readable_dates(look: &Look) -> bool {
    let is_readable =
        |cell: &&str| [true, false].iter().any(|&order| dates::seconds(cell, order).is_some());
    look.has_dates() && look.cells.iter().any(is_readable)
}

fn ask_about_days(sample: &Sample, column: usize) -> Message {
    let choices = [
        Choice::new([Argument::on("day_first")], "if 01/02/2024 is in February"),
        Choice::new([Argument::off("day_first")], "if it is in January"),
    ];
    let cause = format!(
        "the dates in column {} could start with the day or the month",
        sample.word(column)
    );
    sample.ask(cause, &choices)
}
