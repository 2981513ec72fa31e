//! The two columns that a header pairs, such as `user` with `item` or `from` with `to`.

use crate::graph::Side;
use crate::io::header::{Name, Role};

/// Whether the names are those of a link's source and its target, in this order.
fn go_together(source: &Name, target: &Name) -> bool {
    match (source.end, target.end) {
        (Some(from), Some(to)) => {
            (from.side, to.side) == (Side::Source, Side::Target)
                && from.family == to.family
                && (source.noun == target.noun || source.is_id_space)
        }
        (Some(from), None) => {
            from.is_directed && from.side == Side::Source && target.role == Role::User
        }
        (None, Some(to)) => to.is_directed && to.side == Side::Target && source.role == Role::User,
        (None, None) => {
            source.role == Role::User && (target.role == Role::Item || target.noun == "friend")
        }
    }
}

/// The pairs among `candidates`, each a column and its name. Titles count only where ids make none.
pub fn all(candidates: &[(usize, &Name)]) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for &(source, source_name) in candidates {
        for &(target, target_name) in candidates {
            if go_together(source_name, target_name) {
                let titles = usize::from(source_name.is_title) + usize::from(target_name.is_title);
                pairs.push((titles, [source, target]));
            }
        }
    }
    // Names like `protein1,protein2` go together too, but later ones are features as often.
    if let [(first, first_name), (second, second_name), ..] = candidates
        && first_name.end.or(second_name.end).is_none()
        && first_name.is_like(second_name)
        && first_name.is_title == second_name.is_title
        && candidates[2..].iter().all(|(_, later)| !later.is_like(first_name) || later.is_title)
    {
        pairs.push((2 * usize::from(first_name.is_title), [*first, *second]));
    }
    let fewest_titles = pairs.iter().map(|&(titles, _)| titles).min();
    pairs
        .into_iter()
        .filter(|&(titles, _)| Some(titles) == fewest_titles)
        .map(|(_, pair)| pair)
        .collect()
}

/// Whether two columns that the values chose are named as target and then source.
pub fn are_reversed(first: &Name, second: &Name) -> bool {
    let sides = [first, second].map(|name| name.end.map(|end| end.side));
    sides == [Some(Side::Target), Some(Side::Source)]
}
