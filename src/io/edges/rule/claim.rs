//! What a table's header says of the kind of graph.

use super::look::Look;
use super::sample::Sample;
use crate::graph::Kind;
use crate::io::edges::plan::Claim;
use crate::io::header::{Name, Role};

pub fn of(sample: &Sample, [source, target]: [usize; 2]) -> Claim {
    match sample.name(source).zip(sample.name(target)) {
        Some((source, target)) => {
            of_type_column(sample).unwrap_or_else(|| of_names(source, target))
        }
        None if has_ratings_and_times(sample) => Claim::PerhapsRatings,
        None => Claim::Nothing,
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
    let nouns_differ = have_nouns && source.noun != target.noun;
    let has_role = |role: Role| names.iter().any(|name| name.role == role);
    if source.is_id_space && target.is_id_space && nouns_differ {
        Claim::Kind(Kind::Bipartite, "its header names two id spaces")
    } else if has_role(Role::User) && has_role(Role::Item) {
        Claim::Kind(Kind::Bipartite, "its header pairs users with items")
    } else if !nouns_differ && names.iter().any(|name| name.end.is_some_and(|end| end.is_directed))
    {
        Claim::Kind(Kind::Directed, "its header names a direction")
    } else if has_role(Role::Peer) || have_nouns && !nouns_differ {
        Claim::OneSet
    } else if nouns_differ {
        Claim::DifferentNouns
    } else if names.iter().all(|name| name.role == Role::Node && name.noun.is_empty()) {
        Claim::PerhapsOneSet
    } else {
        Claim::Nothing
    }
}

fn has_ratings_and_times(sample: &Sample) -> bool {
    let ratings = Look::of(sample, 2).numbers;
    sample.width == 4
        && !ratings.is_empty()
        && ratings.iter().all(|rating| (0.0..=100.0).contains(rating))
        && Look::of(sample, 3).has_times()
}
