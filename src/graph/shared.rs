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

impl<'a> SharedNeighbours<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, marks: vec![0; graph.nodes()] }
    }

    /// For each target, the neighbours that it shares with `source`, with directions dropped. In a
    /// bipartite graph there are none, so it is the source's items that share a user with the target.
    pub fn of(&mut self, source: u32, targets: &[u32], names: usize) -> Vec<Shared> {
        let links = self.graph.both_ways();
        let own = links.row(source as usize);
        let rarest = |mut nodes: Vec<u32>| {
            let count = nodes.len();
            nodes.truncate(if names == 0 { 0 } else { count });
            nodes.sort_by_key(|&node| links.degree(node as usize));
            nodes.truncate(names);
            Shared { count, named: nodes }
        };
        let mut found = vec![Vec::new(); targets.len()];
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
                    found.extend(
                        (0..)
                            .zip(items)
                            .filter(|(bit, _)| bits >> bit & 1 == 1)
                            .map(|(_, &item)| item),
                    );
                }
                users().flatten().for_each(|&user| self.marks[user as usize] = 0);
            }
        } else {
            own.iter().for_each(|&node| self.marks[node as usize] = 1);
            for (&target, found) in targets.iter().zip(&mut found) {
                let theirs = links.row(target as usize);
                // Searching a hub's list beats reading it.
                match theirs.len() > 16 * own.len() {
                    true => {
                        found.extend(own.iter().filter(|node| theirs.binary_search(node).is_ok()))
                    }
                    false => {
                        found.extend(theirs.iter().filter(|&&node| self.marks[node as usize] == 1))
                    }
                }
            }
            own.iter().for_each(|&node| self.marks[node as usize] = 0);
        }
        found.into_iter().map(rarest).collect()
    }
}
