//! Whether sources and targets are one set of ids or two, by what the edges show.
//!
//! If users and items are numbered apart, user 7 has no more to do with item 7 than with item 8.
//! So shifting every target by one leaves each count below about as it was. In one set of ids, the
//! shift breaks up what nodes have in common, and some count changes greatly.

use hashbrown::HashMap;

use crate::graph::{Pair, Side, SortedEdges};

/// Links whose ends are compared.
const SAMPLE_LINKS: usize = 3000;
/// Below this many links, finding nothing says nothing.
const FEW_LINKS: usize = 500;
const SHIFTS: [i32; 3] = [0, -1, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// With the reason.
    Apart(&'static str),
    OneSet,
    /// Both columns end at about one number, as users and items seldom do.
    SameRange,
    /// There was much that a shift could have changed, and it changed nothing.
    TwoSets,
    /// There is no sign of one set where there should be some.
    Doubtful,
    /// In a small file, user 1 with item 1 is likelier than several nodes linked to themselves.
    FewLinksWithLoops,
    TooFewLinks,
}

/// A count as the file has it, and after a shift each way.
#[derive(Clone, Copy, Debug)]
struct Count {
    actual: f64,
    shifted: [f64; 2],
}

impl Count {
    fn of(count_at: impl Fn(i32) -> usize) -> Self {
        let [actual, shifted @ ..] = SHIFTS.map(|shift| count_at(shift) as f64);
        Self { actual, shifted }
    }

    fn most_shifted(self) -> f64 {
        self.shifted[0].max(self.shifted[1])
    }

    /// The ratio stays near 1 in real user-item files. Three standard deviations allow for chance.
    fn falls_with_shift(self) -> bool {
        let chance = 3.0 * (self.actual + self.most_shifted()).sqrt();
        self.actual > 1.3 * self.most_shifted() + chance
    }

    fn rises_with_shift(self) -> bool {
        f64::midpoint(self.shifted[0], self.shifted[1]) > 5.0 * self.actual + 8.0
    }

    fn changes(self) -> bool {
        self.falls_with_shift() || self.rises_with_shift()
    }

    /// Whether it is large, and so plainly the same after a shift.
    fn stays(self) -> bool {
        self.most_shifted() >= 200.0 && self.actual < 1.15 * self.most_shifted()
    }
}

/// `trusts_ranges` lets equal ranges end the search, which spares a large graph two passes.
pub fn weigh(edges: &SortedEdges, trusts_ranges: bool) -> Evidence {
    let is_shared = |key: &u32| edges.has(Side::Target, *key);
    let shared = edges.keys(Side::Source).filter(is_shared).count();
    let smaller_side = edges.keys(Side::Source).count().min(edges.keys(Side::Target).count());
    if shared == 0 {
        return Evidence::Apart("no id is both a source and a target");
    }
    if 100 * shared < smaller_side {
        return Evidence::Apart("hardly any id is both a source and a target");
    }
    if !could_meet_by_chance(edges, shared) {
        // A few names, such as `Madonna`, belong to a person and to a film.
        return if 20 * shared < smaller_side { Evidence::Doubtful } else { Evidence::OneSet };
    }
    let has_same_range = have_same_range(edges);
    if has_same_range && trusts_ranges {
        return Evidence::SameRange;
    }

    let links = LinkCounts::of(edges);
    // Ids that were numbered as they first appeared run one way too, but are equal in the first few rows.
    if links.are_one_way && links.self_loops.actual == 0.0
        || links.self_loops.rises_with_shift()
        || links.self_loops.falls_with_shift() && 20.0 * links.self_loops.actual > shared as f64
        || links.returned.falls_with_shift()
        || links.shared_targets.changes()
    {
        Evidence::OneSet
    } else if has_same_range {
        Evidence::SameRange
    } else if edges.rows() >= FEW_LINKS {
        let lacks_loops = links.self_loops.actual == 0.0 && links.self_loops.most_shifted() >= 3.0;
        if links.shared_targets.stays() && !lacks_loops {
            Evidence::TwoSets
        } else {
            Evidence::Doubtful
        }
    } else if edges.rows() >= 8 && links.self_loops.actual >= 2.0 && !links.are_all_returned {
        Evidence::FewLinksWithLoops
    } else {
        Evidence::TooFewLinks
    }
}

/// Whether the `shared` ids of the two columns are counters, which two sets may well have in common.
fn could_meet_by_chance(edges: &SortedEdges, shared: usize) -> bool {
    const WIDEST_SPACING: u128 = 100;
    let is_shared = |key: &u32| edges.has(Side::Target, *key);
    let small_sources = || edges.keys(Side::Source).filter(|&key| edges.is_small_number(key));
    let small = Count::of(|shift| {
        let shifted = small_sources().map(|key| key.wrapping_add_signed(shift));
        shifted.filter(|key| edges.is_small_number(*key) && is_shared(key)).count()
    });
    if 2.0 * small.actual >= shared as f64 {
        return !small.falls_with_shift();
    }
    let numbers = edges.keys(Side::Source).filter(is_shared).map(|key| edges.whole_number(key));
    let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else { return false };
    let span =
        numbers.iter().max().zip(numbers.iter().min()).map(|(most, least)| most.abs_diff(*least));
    span.is_some_and(|span| span < WIDEST_SPACING * shared as u128)
}

fn have_same_range(edges: &SortedEdges) -> bool {
    const LEAST_RANGE: u128 = 20;
    let numbers = |side: Side| edges.keys(side).filter_map(|key| edges.whole_number(key));
    let first = numbers(Side::Source).min().unwrap_or(0);
    let [last_source, last_target] =
        [Side::Source, Side::Target].map(|side| numbers(side).max().unwrap_or(0));
    let range = last_source.max(last_target).abs_diff(first);
    // In a sparse graph, the last few ids may stand in one column only.
    let leeway =
        (range / 200).max(range.saturating_mul(4) / edges.rows().max(1) as u128).min(range / 20);
    range >= LEAST_RANGE && last_source.abs_diff(last_target) <= leeway
}

struct LinkCounts {
    /// Every link runs to a higher id, or every link to a lower one.
    are_one_way: bool,
    are_all_returned: bool,
    self_loops: Count,
    /// Among a sample of links: those that also run back, and the targets that both ends have.
    returned: Count,
    shared_targets: Count,
}

impl LinkCounts {
    fn of(edges: &SortedEdges) -> Self {
        const LEAST_ONE_WAY: usize = 20;
        let step = edges.rows().div_ceil(SAMPLE_LINKS).max(1);
        let mut sample = Vec::new();
        let mut near_loops = [const { Vec::new() }; 3];
        let mut rising = 0;
        let mut falling = 0;
        let mut until_next = 0;
        edges.pairs().for_each(|[source, target]| {
            if until_next == 0 {
                sample.push([source, target]);
                until_next = step;
            }
            until_next -= 1;
            rising += usize::from(source < target);
            falling += usize::from(source > target);
            if let Some(sources) =
                near_loops.get_mut(source.wrapping_sub(target).wrapping_add(1) as usize)
            {
                sources.push(source);
            }
        });
        for sources in &mut near_loops {
            sources.sort_unstable();
            sources.dedup();
        }
        let sample = without_hubs(sample);
        let targets = targets_near(&sample, edges);
        let targets_of = |node: u32| targets.get(&node).map_or_default(Vec::as_slice);
        // With the shift, a link's target becomes the source whose id is next to its own.
        let ends = |shift: i32| {
            let shifted = sample
                .iter()
                .map(move |&[source, target]| [source, target.wrapping_add_signed(shift)]);
            shifted.filter(|[source, target]| source != target)
        };
        let returned = Count::of(|shift| {
            let returns = |[source, target]: &Pair| {
                targets_of(*target).binary_search(&source.wrapping_add_signed(-shift)).is_ok()
            };
            ends(shift).filter(returns).count()
        });
        Self {
            are_one_way: rising.min(falling) == 0 && rising + falling >= LEAST_ONE_WAY,
            are_all_returned: returned.actual == ends(0).count() as f64,
            self_loops: Count::of(|shift| near_loops[(shift + 1) as usize].len()),
            returned,
            shared_targets: Count::of(|shift| {
                // The link's own target is in common wherever it links to itself, which says nothing.
                let of_link = |[source, target]: Pair| {
                    in_common(
                        targets_of(source),
                        targets_of(target),
                        target.wrapping_add_signed(-shift),
                    )
                };
                ends(shift).map(of_link).sum()
            }),
        }
    }
}

/// Keeps a few links of each node, so that no handful of nodes decides a count.
fn without_hubs(mut links: Vec<Pair>) -> Vec<Pair> {
    const MOST_LINKS: usize = 8;
    let mut counts = [HashMap::new(), HashMap::new()];
    links.retain(|link| {
        counts.iter_mut().zip(link).all(|(counts, &node)| {
            let count = counts.entry(node).or_insert(0);
            *count += 1;
            *count <= MOST_LINKS
        })
    });
    links
}

/// The sorted targets of each node that `sample` names, with any shift.
fn targets_near(sample: &[Pair], edges: &SortedEdges) -> HashMap<u32, Vec<u32>> {
    const FILTER_BITS: usize = 1 << 20;
    let near = |&[source, target]: &Pair| {
        SHIFTS.map(|shift| target.wrapping_add_signed(shift)).into_iter().chain([source])
    };
    let mut targets: HashMap<_, _> =
        sample.iter().flat_map(near).map(|node| (node, Vec::new())).collect();
    // Nearly every link fails this test, which is far cheaper than a lookup.
    let mut may_be_wanted = vec![false; FILTER_BITS];
    targets.keys().for_each(|&node| may_be_wanted[node as usize % FILTER_BITS] = true);
    edges.pairs().filter(|&[source, _]| may_be_wanted[source as usize % FILTER_BITS]).for_each(
        |[source, target]| {
            if let Some(list) = targets.get_mut(&source) {
                list.push(target);
            }
        },
    );
    for list in targets.values_mut() {
        list.sort_unstable();
        list.dedup();
    }
    targets
}

/// Capped, so that a few pairs of hubs decide nothing and cost little.
fn in_common(one: &[u32], other: &[u32], except: u32) -> usize {
    const MOST_LOOKED_UP: usize = 64;
    let (shorter, longer) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let looked_up = crate::graph::thinned(shorter, MOST_LOOKED_UP);
    looked_up.filter(|target| *target != except && longer.binary_search(target).is_ok()).count()
}
