//! Examples of a second kind, for a graph with content: hidden links beside random pairs.
//!
//! Candidates teach only the order of one source's best targets. Content says something of any pair,
//! so these teach scores that hold across sources, and for targets that no first stage would list.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{FitInputs, GROUP};
use crate::graph::Pair;

/// Each has [`GROUP`] random targets. The links share them all.
const MOST_SOURCES: usize = 2048;

pub struct RandomPairs {
    /// Hidden links, and then pairs that are no links.
    pub pairs: Vec<Pair>,
    links: usize,
}

impl RandomPairs {
    pub fn draw(inputs: &FitInputs, rng: &mut ChaCha8Rng) -> Self {
        let FitInputs { visible, hidden, most_links, .. } = *inputs;
        let mut pairs = hidden.pairs();
        pairs.shuffle(rng);
        pairs.truncate(most_links);
        let links = pairs.len();
        for _ in 0..MOST_SOURCES.min(2 * links) {
            let source = rng.random_range(visible.sources()) as u32;
            let is_no_link = |target: &u32| {
                *target != source
                    && !visible.outward().contains([source, *target])
                    && hidden.targets(source).binary_search(target).is_err()
            };
            let targets = (0..GROUP).map(|_| rng.random_range(visible.targets()) as u32);
            pairs.extend(targets.filter(is_no_link).map(|target| [source, target]));
        }
        Self { pairs, links }
    }

    /// Places in `pairs`: each link, and then others that make `group_rows` with it.
    pub fn groups(&self, group_rows: usize, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let others: Vec<_> = (self.links..self.pairs.len()).collect();
        if others.is_empty() {
            return Vec::new();
        }
        let mut places = Vec::new();
        for link in 0..self.links {
            places.push(link);
            places.extend((1..group_rows).filter_map(|_| others.choose(rng)));
        }
        places
    }
}
