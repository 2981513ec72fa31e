//! Deciding whether a graph is directed, undirected or bipartite.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::graph::{Csr, Graph, Kind};

/// What a file says, or suggests, about its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KindHint {
    Stated(Kind),
    Bipartite(&'static str),
    PerhapsRatings,
    None,
}

pub const RATINGS_QUESTION: &str = "the rows look like user, item, rating, time, but some ids are in \
    both columns. Pass --bipartite if users and items are numbered separately, or else --directed \
    or --undirected";

/// The kind and the reason for it, where the links' directions need not be looked at.
pub fn before_links(
    flag: Option<Kind>,
    hint: KindHint,
    ids_overlap: bool,
) -> Option<(Kind, String)> {
    let (kind, reason) = match (flag, hint) {
        (Some(kind), _) => (kind, "as asked"),
        (_, KindHint::Stated(kind)) => (kind, "the file says so"),
        (_, KindHint::Bipartite(reason)) => (Kind::Bipartite, reason),
        _ if !ids_overlap => (Kind::Bipartite, "no id is both a source and a target"),
        _ => return None,
    };
    Some((kind, reason.to_owned()))
}

/// Links that are almost never returned, or almost always, are undirected ones written one way or
/// both. Reading them so never offers a link that exists.
pub fn from_links(as_written: &Graph) -> (Kind, String) {
    let is_clear = |share: &f64| !(0.5..5.0).contains(share) && !(95.0..99.5).contains(share);
    if let Some(share) = estimated_share(as_written.outward()).filter(is_clear) {
        let kind = if (5.0..95.0).contains(&share) { Kind::Directed } else { Kind::Undirected };
        let decimals = usize::from(kind == Kind::Undirected);
        return (kind, format!("about {share:.decimals$}% of the linked pairs appear both ways"));
    }
    let pairs = as_written.both_ways().entries() / 2;
    let returned = as_written.edges() - pairs;
    let undirected = 100 * returned < pairs || 100 * returned > 99 * pairs;
    let share = 100.0 * returned as f64 / pairs.max(1) as f64;
    let kind = if undirected { Kind::Undirected } else { Kind::Directed };
    (kind, format!("{share:.1}% of the linked pairs appear both ways"))
}

/// On a large graph, the percentage from a sample that is good to a few tenths of a point. Far from
/// the limits, it saves transposing the graph.
fn estimated_share(links: &Csr) -> Option<f64> {
    const DRAWS: usize = 50_000;
    (links.entries() > 10 * DRAWS).then(|| {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let drawn = (0..DRAWS).map(|_| links.pair(rng.random_range(0..links.entries())));
        let returned = drawn.filter(|&[source, target]| links.contains([target, source])).count();
        100.0 * returned as f64 / (2 * DRAWS - returned) as f64
    })
}
