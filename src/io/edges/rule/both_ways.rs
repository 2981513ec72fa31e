//! User-item graphs that were saved with each link from the user and from the item.

use std::hash::BuildHasher;

use hashbrown::HashMap;

use crate::graph::{Kind, SortedEdges};
use crate::io::edges::plan::Claim;

/// Fewer rows can look so by chance.
const LEAST_ROWS: usize = 8;

/// If the edges are of this sort, makes each start at its user, and returns true. The first row
/// starts at a user.
pub fn fold(edges: &mut SortedEdges, flag: Option<Kind>, claim: Claim) -> bool {
    let is_said_bipartite = match (flag, claim) {
        (Some(kind), _) | (None, Claim::Kind(kind, _)) if kind == Kind::Bipartite => true,
        (Some(_), _) | (None, Claim::Kind(..) | Claim::OneSet | Claim::MixedDirections) => {
            return false;
        }
        (None, _) => false,
    };
    let Some([first_user, _]) = edges.pairs().next() else { return false };
    if edges.rows() < LEAST_ROWS || !edges.has_equal_sides() {
        return false;
    }
    if let Some(boundary) = boundary(edges).filter(|_| is_symmetric(edges)) {
        edges.orient(|key| (key < boundary) == (first_user < boundary));
        return true;
    }
    // Any tree or grid has two sides as well, so only the word of the user or the file makes these two.
    if is_said_bipartite
        && let Some(is_user) = sides_by_order(edges).filter(|_| is_symmetric(edges))
    {
        edges.orient(|key| is_user.get(&key) == Some(&true));
        return true;
    }
    false
}

/// The key that every link crosses, as where the items' numbers follow the users'.
fn boundary(edges: &SortedEdges) -> Option<u32> {
    let (_, least_high) =
        edges.pairs().try_fold((0, u32::MAX), |(most_low, least_high), [a, b]| {
            let bounds = (a.min(b).max(most_low), a.max(b).min(least_high));
            (bounds.0 < bounds.1).then_some(bounds)
        })?;
    Some(least_high)
}

/// Whether each key is a user's, if a row between two new ids always starts at the user.
fn sides_by_order(edges: &SortedEdges) -> Option<HashMap<u32, bool>> {
    let mut is_user = HashMap::new();
    for [source, target] in edges.pairs() {
        let by_target = is_user.get(&target).is_none_or(|is_user: &bool| !is_user);
        let starts_at_user = *is_user.entry(source).or_insert(by_target);
        if *is_user.entry(target).or_insert(!starts_at_user) == starts_at_user {
            return None;
        }
    }
    Some(is_user)
}

fn is_symmetric(edges: &SortedEdges) -> bool {
    let hasher = foldhash::quality::FixedState::default();
    let imbalance = edges.pairs().fold(0u64, |sum, [a, b]| {
        sum.wrapping_add(hasher.hash_one((a, b))).wrapping_sub(hasher.hash_one((b, a)))
    });
    imbalance == 0
}
