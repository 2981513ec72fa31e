//! The users' names for the nodes.

use core::fmt::NumBuffer;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Key, Layout, check_node_count};
use crate::Result;

/// A bipartite graph can have one id on both sides, for two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Source,
    Target,
}

/// The type that one side's ids were given in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdType {
    /// Integers if all are plain ones, and otherwise text.
    #[default]
    AsWritten,
    /// Text, even where it spells a number.
    Text,
    /// Integers, joined by some text in an update.
    Mixed,
}

impl IdType {
    pub(crate) fn of_column(is_text: bool) -> Self {
        if is_text { Self::Text } else { Self::AsWritten }
    }
}

/// Ids by node number. Each side is sorted, small numbers first and then text by its bytes, so the
/// numbering does not depend on the order of a file's lines and needs no index to search.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    text: String,
    ends: Vec<usize>,
    /// Zero unless the graph is bipartite.
    first_target: usize,
    /// For sources and for targets.
    pub(crate) types: [IdType; 2],
    /// That of the file which they came from.
    pub(crate) layout: Option<Box<Layout>>,
}

impl Eq for Ids {}

/// How ids were written is no part of which they are.
impl PartialEq for Ids {
    fn eq(&self, other: &Self) -> bool {
        (self.parts(), self.first_target) == (other.parts(), other.first_target)
    }
}

impl Ids {
    /// `None` unless `ends` cuts `text` into ids.
    pub(crate) fn from_parts(text: String, ends: Vec<usize>, first_target: usize) -> Option<Self> {
        let sound = ends.is_sorted() && ends.iter().all(|&end| text.is_char_boundary(end));
        (sound && first_target <= ends.len()).then_some(Self {
            text,
            ends,
            first_target,
            ..Self::default()
        })
    }

    pub(crate) fn parts(&self) -> (&str, &[usize]) {
        (&self.text, &self.ends)
    }

    pub(super) fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.ends.push(self.text.len());
    }

    /// Makes the ids pushed from now on a side of their own.
    pub(super) fn start_targets(&mut self) {
        self.first_target = self.len();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn name(&self, node: u32) -> &str {
        let node = node as usize;
        &self.text[node.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[node]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|node| self.name(node))
    }

    pub fn find(&self, side: Side, id: &str) -> Option<u32> {
        let Range { mut start, mut end } = self.side(side);
        let wanted = order(id);
        while start < end {
            let middle = start.midpoint(end);
            match order(self.name(middle as u32)).cmp(&wanted) {
                std::cmp::Ordering::Equal => return Some(middle as u32),
                std::cmp::Ordering::Less => start = middle + 1,
                std::cmp::Ordering::Greater => end = middle,
            }
        }
        None
    }

    /// Whether every id of the side is a plain integer, unlike `007`, and was not given as text.
    pub fn are_integers(&self, side: Side) -> bool {
        let is_plain =
            |id: &str| id.parse::<i128>().is_ok_and(|n| n.format_into(&mut NumBuffer::new()) == id);
        self.id_type(side) != IdType::Text && self.of_side(side).rev().all(is_plain)
    }

    /// Whether the side's ids were integers until an update added text. Those stay integers.
    pub fn are_mixed(&self, side: Side) -> bool {
        self.id_type(side) == IdType::Mixed
    }

    fn id_type(&self, side: Side) -> IdType {
        let is_one_set_of_text = self.first_target == 0 && self.types.contains(&IdType::Text);
        if is_one_set_of_text { IdType::Text } else { self.types[side as usize] }
    }

    /// The ids of one side, in order: small numbers first.
    pub(crate) fn of_side(&self, side: Side) -> impl DoubleEndedIterator<Item = &str> {
        self.side(side).map(|node| self.name(node as u32))
    }

    /// In a bipartite graph, the source with this id, or else the target.
    pub fn find_either(&self, id: &str) -> Option<u32> {
        self.find(Side::Source, id).or_else(|| self.find(Side::Target, id))
    }

    /// Those of a graph that is not bipartite, from any order.
    pub(crate) fn of(ids: &[impl AsRef<str>]) -> Self {
        let mut sorted = Vec::from_iter(ids.iter().map(AsRef::as_ref));
        let mut all = Self::default();
        sorted.sort_unstable_by_key(|id| order(id));
        sorted.dedup();
        sorted.into_iter().for_each(|id| all.push(id));
        all
    }

    /// The same ids, as the sources of a bipartite graph that has no target yet.
    pub(crate) fn into_sources(mut self) -> Self {
        self.start_targets();
        self
    }

    /// Zero unless the graph is bipartite.
    pub fn first_target(&self) -> usize {
        self.first_target
    }

    /// The ids of both, and the new number of each one's nodes. Both are bipartite, or neither is.
    pub(crate) fn union(&self, other: &Self) -> Result<(Self, [Vec<u32>; 2])> {
        let both = [self, other];
        let mut all = Self::default();
        let mut numbers = [Vec::new(), Vec::new()];
        for ends in [both.map(|ids| ids.first_target), both.map(Self::len)] {
            all.start_targets();
            loop {
                let next = [0, 1].map(|at| {
                    (numbers[at].len() < ends[at])
                        .then(|| order(both[at].name(numbers[at].len() as u32)))
                });
                let Some(least) = next.into_iter().flatten().min() else { break };
                for (numbers, _) in
                    numbers.iter_mut().zip(next).filter(|(_, id)| *id == Some(least))
                {
                    numbers.push(all.len() as u32);
                }
                all.push(least.1);
            }
        }
        all.layout = self.layout.clone();
        all.types = self.types;
        for side in [Side::Source, Side::Target] {
            if self.are_integers(side) && !all.are_integers(side) {
                all.types[side as usize] = IdType::Mixed;
            }
        }
        check_node_count(all.len()).map(|()| (all, numbers))
    }

    pub(crate) fn side(&self, side: Side) -> Range<usize> {
        match side {
            Side::Source if self.first_target > 0 => 0..self.first_target,
            _ => self.first_target..self.len(),
        }
    }
}

fn order(id: &str) -> (u32, &str) {
    (Key::small_number(id.as_bytes()).unwrap_or(u32::MAX), id)
}
