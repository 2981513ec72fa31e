//! Random pairs that are not links, to measure scores against.

use hashbrown::HashSet;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Graph, Kind, Pair};

impl Graph {
    /// How many pairs of two different nodes are not links. An undirected pair counts once.
    pub(crate) fn unlinked_pairs(&self) -> usize {
        let nodes = self.nodes();
        let pairs = match self.kind() {
            Kind::Directed => nodes * (nodes - 1),
            Kind::Undirected => nodes * (nodes - 1) / 2,
            Kind::Bipartite => self.sources().len() * self.targets().len(),
        };
        pairs - self.edges()
    }

    /// `count` different ones of the [`unlinked_pairs`](Self::unlinked_pairs), each as likely as any other.
    pub(crate) fn negatives(&self, count: usize, seed: u32) -> Vec<Pair> {
        assert!(count <= self.unlinked_pairs());
        let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
        // The held-out edges are drawn with the same seed.
        rng.set_stream(1);
        let mut taken = HashSet::new();
        let drawn = std::iter::repeat_with(|| {
            [self.sources(), self.targets()].map(|nodes| rng.random_range(nodes) as u32)
        });
        let unlinked = drawn.filter(|&[a, b]| a != b && !self.outward().contains([a, b]));
        unlinked.filter(|&pair| taken.insert(self.as_written(pair))).take(count).collect()
    }
}
