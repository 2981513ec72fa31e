//! What a table's header says of the kind of graph.

use super::look::{Look, MOST_GRADES};
use super::sample::Sample;
use crate::graph::Kind;
use crate::io::edges::plan::Claim;
use crate::io::header::{Name, Role};

pub fn of(sample: &Sample, [source, target]: [usize; 2]) -> Claim {
    let names = sample.name(source).zip(sample.name(target));
    let by_names = names.map(|(source, target)| of_names(source, target));
    match of_type_column(sample).or(by_names).unwrap_or_default() {
        Claim::Nothing if has_ratings(sample) => Claim::PerhapsRatings,
        claim => claim,
    }
}

/// Gephi's `Type` column.
fn of_type_column(sample: &Sample) -> Option<Claim> {
    const REASON: &str = "its Type column says so";
    let column =
        sample.columns().find(|&at| sample.name(at).is_some_and(|name| name.is_any("type")))?;
    let types = Look::of(sample, column).distinct;
    let count =
        |wanted: &str| types.iter().filter(|cell| cell.eq_ignore_ascii_case(wanted)).count();
    match (count("directed"), count("undirected")) {
        (directed, undirected) if directed + undirected < types.len().max(1) => None,
        (_, 0) => Some(Claim::Kind(Kind::Directed, REASON)),
        (0, _) => Some(Claim::Kind(Kind::Undirected, REASON)),
        _ => Some(Claim::MixedDirections),
    }
}

fn of_names(source: &Name, target: &Name) -> Claim {
    let names = [source, target];
    let have_nouns = names.iter().all(|name| !name.noun.is_empty());
    let nouns_differ = have_nouns && !source.is_like(target);
    let has_role = |role: Role| names.iter().any(|name| name.role == role);
    // A manager is an employee too, and so is what `reports_to` names.
    let is_relative = |name: &&Name| name.role == Role::Peer || name.end.is_some();
    if source.is_id_space && target.is_id_space && nouns_differ {
        Claim::Kind(Kind::Bipartite, "its header names two id spaces")
    } else if has_role(Role::User) && has_role(Role::Item) {
        Claim::Kind(Kind::Bipartite, "its header pairs users with items")
    } else if !nouns_differ && names.iter().any(|name| name.end.is_some_and(|end| end.is_directed))
    {
        Claim::Kind(Kind::Directed, "its header names a direction")
    } else if have_nouns && !nouns_differ || names.iter().any(|name| name.noun == "friend") {
        Claim::OneSet
    } else if nouns_differ && (has_role(Role::Item) || !names.iter().any(is_relative)) {
        Claim::DifferentNouns
    } else if names.iter().all(|name| name.role == Role::Node && name.noun.is_empty()) {
        Claim::PerhapsOneSet
    } else {
        Claim::Nothing
    }
}

/// Whether the third column holds ratings: a few grades in many rows, or small numbers beside times.
fn has_ratings(sample: &Sample) -> bool {
    const MANY_ROWS: usize = 100;
    let third = Look::of(sample, 2);
    let all_up_to = |most: f64| third.every_number(|rating| (0.0..=most).contains(&rating));
    let has_grades =
        third.numbers.len() >= MANY_ROWS && (3..=MOST_GRADES).contains(&third.variety());
    has_grades && all_up_to(10.0)
        || sample.width == 4 && all_up_to(100.0) && Look::of(sample, 3).has_times()
}
