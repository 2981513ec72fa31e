//! A set of a graph's nodes.

#[derive(Clone, Debug)]
pub struct NodeSet {
    members: Vec<u32>,
    bits: Vec<u32>,
}

impl NodeSet {
    /// The members are below `nodes`, in any order.
    pub fn new(nodes: usize, members: impl IntoIterator<Item = u32>) -> Self {
        let mut set = Self { members: Vec::new(), bits: vec![0; nodes.div_ceil(32)] };
        members.into_iter().for_each(|node| set.bits[node as usize / 32] |= 1 << (node % 32));
        set.members = (0..nodes as u32).filter(|&node| set.contains(node)).collect();
        set
    }

    pub fn contains(&self, node: u32) -> bool {
        self.bits[node as usize / 32] >> (node % 32) & 1 == 1
    }

    /// In order.
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    /// A bit for each node of the graph.
    pub fn bits(&self) -> &[u32] {
        &self.bits
    }
}
