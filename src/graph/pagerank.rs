//! Approximate personalised PageRank by the local push of Andersen, Chung and Lang (2006).

use std::collections::VecDeque;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Csr, NodeScores, PerThread, SparseRows, strongest};

/// A walk on an undirected graph that returns to its source with chance `restart` at each step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageRank {
    pub restart: f32,
    /// A node's score is low by less than this times its degree. A source costs its degree plus
    /// at most `1 / (restart * tolerance)` edge visits, whatever the size of the graph.
    pub tolerance: f32,
}

/// What each visit to a node reads.
#[derive(Clone, Copy)]
struct Mass {
    residual: f32,
    /// The residual at which the node is pushed. It is negated until the node is reached.
    limit: f32,
}

/// Working memory for one graph and tolerance, which is reused from source to source.
pub struct Push {
    masses: Vec<Mass>,
    settled: Vec<f32>,
    /// Room for every node, and one more.
    reached: Vec<u32>,
    queue: VecDeque<u32>,
}

impl PageRank {
    pub fn workspace(&self, links: &Csr) -> Push {
        let mass =
            |degree: usize| Mass { residual: 0.0, limit: -self.tolerance * degree.max(1) as f32 };
        Push {
            masses: links.degrees().map(mass).collect(),
            settled: vec![0.0; links.rows()],
            reached: vec![0; links.rows() + 1],
            queue: VecDeque::new(),
        }
    }

    /// The scores of the nodes that the push reached. `links` has to be symmetric.
    pub fn scores(&self, links: &Csr, source: u32, push: &mut Push) -> NodeScores {
        let Push { masses, settled, reached, queue } = push;
        let start = &mut masses[source as usize];
        *start = Mass { residual: 1.0, limit: start.limit.abs() };
        reached[0] = source;
        let mut reached_count = 1;
        queue.push_back(source);
        while let Some(node) = queue.pop_front() {
            let neighbours = links.row(node as usize);
            let residual = std::mem::take(&mut masses[node as usize].residual);
            settled[node as usize] += self.restart * residual;
            let share = (1.0 - self.restart) * residual / neighbours.len() as f32;
            for &neighbour in neighbours {
                let mass = &mut masses[neighbour as usize];
                // A branch on a first visit could not be predicted, and would wait for the cache.
                reached[reached_count] = neighbour;
                reached_count += usize::from(mass.limit.is_sign_negative());
                let before = mass.residual;
                *mass = Mass { residual: before + share, limit: mass.limit.abs() };
                if (before < mass.limit) & (mass.residual >= mass.limit) {
                    queue.push_back(neighbour);
                }
            }
        }
        let score = |&node: &u32| {
            let mass = &mut masses[node as usize];
            // A push would settle this much of the residual in place, so it is sure to belong there.
            let score = std::mem::take(&mut settled[node as usize]) + self.restart * mass.residual;
            *mass = Mass { residual: 0.0, limit: -mass.limit };
            (node, score)
        };
        reached[..reached_count].iter().map(score).collect()
    }

    /// A row for each source: its `k` highest-scoring nodes, itself among them.
    pub fn top(&self, links: &Csr, sources: &[u32], k: usize) -> SparseRows {
        let pushes = PerThread::new(|| self.workspace(links));
        let best =
            |&source: &u32| strongest(pushes.with(|push| self.scores(links, source, push)), k);
        SparseRows::from_rows(links.rows(), sources.par_iter().map(best).collect::<Vec<_>>())
    }
}
