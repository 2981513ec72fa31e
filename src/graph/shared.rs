//! The nodes that connect a source with the targets offered to it.

use super::{Graph, Kind};

/// Finds what pairs share, for one source after another.
pub struct SharedNeighbours<'a> {
    graph: &'a Graph,
    /// For each node, which of up to 64 of the source's neighbours it is or is linked with.
    marks: Vec<u64>,
}

/// The shared nodes of one pair.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    pub count: usize,
    /// Those with the fewest links, which say the most about the pair.
    pub named: Vec<u32>,
}

impl Shared {
    /// Only counts the nodes, unless some are to be named.
    fn add(&mut self, nodes: impl Iterator<Item = u32>, names: usize) {
        if names == 0 {
            self.count += nodes.count();
        } else {
            self.named.extend(nodes);
            self.count = self.named.len();
        }
    }
}

impl<'a> SharedNeighbours<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, marks: vec![0; graph.nodes()] }
    }

    /// For each target, the neighbours that it shares with `source`, with directions dropped. In a
    /// bipartite graph there are none, so it is the source's items that share a user with the target.
    pub fn of(&mut self, source: u32, targets: &[u32], names: usize) -> Vec<Shared> {
        let links = self.graph.both_ways();
        let own = links.row(source as usize);
        let mut found = vec![Shared::default(); targets.len()];
        if self.graph.kind() == Kind::Bipartite {
            for items in own.chunks(64) {
                let users = || items.iter().map(|&item| links.row(item as usize));
                for (bit, users) in users().enumerate() {
                    users.iter().for_each(|&user| self.marks[user as usize] |= 1 << bit);
                }
                for (&target, found) in targets.iter().zip(&mut found) {
                    let bits = links
                        .row(target as usize)
                        .iter()
                        .fold(0, |bits, &user| bits | self.marks[user as usize]);
                    let linked = (0..).zip(items).filter(|(bit, _)| bits >> bit & 1 == 1);
                    found.add(linked.map(|(_, &item)| item), names);
                }
                users().flatten().for_each(|&user| self.marks[user as usize] = 0);
            }
        } else {
            own.iter().for_each(|&node| self.marks[node as usize] = 1);
            for (&target, found) in targets.iter().zip(&mut found) {
                let theirs = links.row(target as usize);
                // Searching a hub's list beats reading it.
                if theirs.len() > 16 * own.len() {
                    let is_theirs = |node: &u32| theirs.binary_search(node).is_ok();
                    found.add(own.iter().copied().filter(is_theirs), names);
                } else {
                    let is_own = |node: &u32| self.marks[*node as usize] == 1;
                    found.add(theirs.iter().copied().filter(is_own), names);
                }
            }
            own.iter().for_each(|&node| self.marks[node as usize] = 0);
        }
        for shared in &mut found {
            shared.named.sort_by_key(|&node| links.degree(node as usize));
            shared.named.truncate(names);
        }
        found
    }
}
