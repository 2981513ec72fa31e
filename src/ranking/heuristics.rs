//! Rankings that learn nothing. Each looks only at a source's neighbourhood, on all cores.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Ranker, Request};
use crate::Result;
use crate::graph::{Csr, Graph, Kind, NodeScores, NodeSet, PageRank, Pair, PerThread};

/// A ranking that learns nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "name")]
#[non_exhaustive]
pub enum Heuristic {
    /// The number of links to the target.
    Popularity,
    /// The links to the target, repeats included, where each counts for less the older it is.
    RecentPopularity,
    /// Shared neighbours, each weighted by 1 / ln(degree), with directions dropped.
    AdamicAdar,
    /// Personalised PageRank, with directions dropped.
    Ppr(PageRank),
}

/// Scores of nodes that may make a source's list. All others score lower, or zero.
type Shortlist<'a> = Box<dyn Fn(u32) -> NodeScores + Sync + 'a>;

struct HeuristicRanker<'a> {
    request: Request<'a>,
    shortlist: Shortlist<'a>,
}

impl Heuristic {
    pub(super) fn on_host<'a>(self, request: Request<'a>) -> Box<dyn Ranker + 'a> {
        let of_everyone = || most_popular(&request, self.popularity(request.known));
        let shortlist = self.local_scores(request.known).unwrap_or_else(of_everyone);
        Box::new(HeuristicRanker { request, shortlist })
    }

    pub(crate) fn scores(self, graph: &Graph, pairs: &[Pair]) -> Vec<f32> {
        let Some(local_scores) = self.local_scores(graph) else {
            let popularity = self.popularity(graph);
            return pairs.iter().map(|&[_, target]| popularity[target as usize]).collect();
        };
        let wanted = Csr::from_pairs(graph.nodes(), pairs);
        let rows: Vec<_> = (0..graph.nodes())
            .into_par_iter()
            .map(|source| {
                let targets = wanted.row(source);
                let mut scores = vec![0.0; wanted.degree(source)];
                for (node, score) in
                    (!targets.is_empty()).then(|| local_scores(source as u32)).into_iter().flatten()
                {
                    targets
                        .binary_search(&node)
                        .into_iter()
                        .for_each(|place| scores[place] = score);
                }
                scores
            })
            .collect();
        let scores = rows.concat();
        pairs.iter().filter_map(|&pair| Some(scores[wanted.position(pair)?])).collect()
    }

    /// The score of each node, for a heuristic that gives every source the same.
    fn popularity(self, graph: &Graph) -> Vec<f32> {
        if self == Self::RecentPopularity {
            return graph.recent_popularity();
        }
        graph.inward().degrees().map(|degree| degree as f32).collect()
    }

    /// All scores above zero. `None` if they do not depend on the source.
    fn local_scores(self, graph: &Graph) -> Option<Shortlist<'_>> {
        Some(match self {
            Self::Popularity | Self::RecentPopularity => return None,
            Self::AdamicAdar => {
                let links = graph.both_ways();
                let sums = PerThread::new(|| vec![0.0; graph.nodes()]);
                Box::new(move |source| {
                    // A source and a target share no neighbour there, so its own targets stand in for it.
                    let starts = match graph.kind() {
                        Kind::Bipartite => links
                            .row(source as usize)
                            .iter()
                            .map(|&own| (own, rarity(links, own)))
                            .collect(),
                        _ => vec![(source, 1.0)],
                    };
                    sums.with(|sums| adamic_adar(links, &starts, sums))
                })
            }
            Self::Ppr(pagerank) => {
                let links = graph.both_ways();
                let pushes = PerThread::new(move || pagerank.workspace(links));
                Box::new(move |source| pushes.with(|push| pagerank.scores(links, source, push)))
            }
        })
    }
}

fn most_popular<'a>(request: &Request<'a>, scores: Vec<f32>) -> Shortlist<'a> {
    let graph = request.known;
    let k = request.k;
    let mut ranked: NodeScores =
        (0..).zip(scores).filter(|&(node, score)| score > 0.0 && request.allows(node)).collect();
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    Box::new(move |source| {
        // Enough to fill the list even if the source and all its links are among them.
        let lowest = ranked.get(k + graph.excluded(source).len()).map_or(0.0, |last| last.1);
        ranked.iter().copied().take_while(|&(_, score)| score >= lowest).collect()
    })
}

fn rarity(links: &Csr, node: u32) -> f32 {
    (links.degree(node as usize).max(2) as f32).ln().recip()
}

/// The weighted sum of the scores from each of `starts`. `sums` is zero before and after.
fn adamic_adar(links: &Csr, starts: &[(u32, f32)], sums: &mut [f32]) -> NodeScores {
    let mut reached = Vec::new();
    let shared = starts.iter().flat_map(|&(start, weight)| {
        links.row(start as usize).iter().map(move |&shared| (shared, weight))
    });
    for (shared, weight) in shared {
        let weight = weight * rarity(links, shared);
        for &node in links.row(shared as usize) {
            reached.extend((sums[node as usize] == 0.0).then_some(node));
            sums[node as usize] += weight;
        }
    }
    reached.into_iter().map(|node| (node, std::mem::take(&mut sums[node as usize]))).collect()
}

impl HeuristicRanker<'_> {
    fn list(&self, source: u32) -> NodeScores {
        let Request { known, k, seed, .. } = self.request;
        let hash = |node: u32| {
            let of_source =
                Xoshiro256PlusPlus::seed_from_u64(u64::from(seed) << 32 | u64::from(source))
                    .next_u64();
            Xoshiro256PlusPlus::seed_from_u64(of_source ^ u64::from(node)).next_u64()
        };
        let best_first = |a: &(u32, f32), b: &(u32, f32)| {
            b.1.total_cmp(&a.1).then_with(|| (hash(a.0), a.0).cmp(&(hash(b.0), b.0)))
        };
        let is_target = |node: u32| node != source && self.request.allows(node);
        let excluded = known.excluded(source);
        let is_new = |node: u32| excluded.binary_search(&node).is_err();

        let mut list = (self.shortlist)(source);
        list.retain(|&(node, score)| score > 0.0 && is_target(node));
        let enough = k + excluded.len();
        if list.len() > enough {
            list.select_nth_unstable_by(enough, best_first);
            list.truncate(enough);
        }
        list.retain(|&(node, _)| is_new(node));
        list.sort_unstable_by(best_first);
        list.truncate(k);
        if list.len() < k {
            // The rest all score zero. A seeded prime stride visits them in a scattered order, at a
            // cost that does not grow with the graph.
            let listed: hashbrown::HashSet<_> = list.iter().map(|&(node, _)| node).collect();
            let allowed = self.request.allowed.map(NodeSet::members);
            let start = hash(source) >> 1;
            let count = allowed.map_or(known.targets().len(), <[u32]>::len) as u64;
            let scattered = (0..count).map(|step| {
                let place = ((start + step * 2_654_435_761) % count) as usize;
                allowed.map_or((known.targets().start + place) as u32, |nodes| nodes[place])
            });
            let unscored = scattered
                .filter(|&node| is_target(node) && is_new(node) && !listed.contains(&node));
            list.extend(unscored.take(k - listed.len()).map(|node| (node, 0.0)));
        }
        list.shrink_to_fit();
        list
    }
}

impl Ranker for HeuristicRanker<'_> {
    fn request(&self) -> &Request<'_> {
        &self.request
    }

    fn lists(&self, batch: &[u32]) -> Result<Vec<NodeScores>> {
        Ok(batch.par_iter().map(|&source| self.list(source)).collect())
    }
}
