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

/// What one node holds during a push. It lies in one cache line, since each visit reads all of it.
#[derive(Clone, Copy, Default)]
struct Mass {
    settled: f32,
    residual: f32,
    /// The residual at which the node is pushed. Zero until the node is reached.
    limit: f32,
}

/// Working memory that is reused from source to source.
pub struct Push {
    masses: Vec<Mass>,
    reached: Vec<u32>,
    queue: VecDeque<u32>,
}

impl Push {
    pub fn new(nodes: usize) -> Self {
        Self { masses: vec![Mass::default(); nodes], reached: Vec::new(), queue: VecDeque::new() }
    }
}

impl PageRank {
    /// The scores of the nodes that the push reached. `links` has to be symmetric.
    pub fn scores(&self, links: &Csr, source: u32, push: &mut Push) -> NodeScores {
        let Push { masses, reached, queue } = push;
        let limit = |node: u32| self.tolerance * links.degree(node as usize).max(1) as f32;
        masses[source as usize] = Mass { settled: 0.0, residual: 1.0, limit: limit(source) };
        reached.push(source);
        queue.push_back(source);
        while let Some(node) = queue.pop_front() {
            let (mass, neighbours) = (&mut masses[node as usize], links.row(node as usize));
            let residual = std::mem::take(&mut mass.residual);
            mass.settled += self.restart * residual;
            let share = (1.0 - self.restart) * residual / neighbours.len() as f32;
            for &neighbour in neighbours {
                let mass = &mut masses[neighbour as usize];
                if mass.limit == 0.0 {
                    mass.limit = limit(neighbour);
                    reached.push(neighbour);
                }
                let before = mass.residual;
                mass.residual += share;
                if before < mass.limit && mass.residual >= mass.limit {
                    queue.push_back(neighbour);
                }
            }
        }
        // A push would settle this much of each residual in place, so it is sure to belong there.
        let score = |mass: Mass| mass.settled + self.restart * mass.residual;
        reached
            .drain(..)
            .map(|node| (node, score(std::mem::take(&mut masses[node as usize]))))
            .collect()
    }

    /// A row for each source: its `k` highest-scoring nodes, itself among them.
    pub fn top(&self, links: &Csr, sources: &[u32], k: usize) -> SparseRows {
        let pushes = PerThread::new(|| Push::new(links.rows()));
        let best =
            |&source: &u32| strongest(pushes.with(|push| self.scores(links, source, push)), k);
        SparseRows::from_rows(links.rows(), sources.par_iter().map(best).collect::<Vec<_>>())
    }
}
