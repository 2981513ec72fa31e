//! Pairs of ids, as a reader finds them.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::blocks::{Block, Blocks};
use super::{Ids, Side, check_node_count};
use crate::Result;

/// An id before numbering. Most files use small numbers, which stand for themselves and need no
/// hashing; any other id is an index into the interned text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(super) u32);

impl Key {
    /// Also bounds the bitmaps that rank the keys, at 16 MiB.
    pub(super) const FIRST_TEXT: u32 = 1 << 27;

    pub fn from_number(number: u64) -> Option<Self> {
        (number < Self::FIRST_TEXT.into()).then_some(Self(number as u32))
    }

    /// The value of an id that is a small number and would be written back the same: not `007`.
    pub(super) fn small_number(id: &[u8]) -> Option<u32> {
        let plain = matches!(id, [b'0'] | [b'1'..=b'9', ..]) && id.len() <= 9;
        let digits = (plain && id.iter().all(u8::is_ascii_digit)).then_some(id)?;
        let number = digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
        (number < Self::FIRST_TEXT).then_some(number)
    }

    fn text_index(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_TEXT).map(|index| index as usize)
    }
}

/// Edges as they were read, with repeats and self-loops.
#[derive(Default)]
pub struct RawEdges {
    /// Keys, until they are numbered.
    pub(super) blocks: Blocks,
    /// Nodes that were listed without a link: sources, then targets.
    pub(super) lone: [Vec<Key>; 2],
    /// Pairs whose value was too low for a link, each with its time or NaN.
    pub seen: Vec<([Key; 2], f64)>,
    /// Empty, or one for each edge.
    pub weights: Vec<f32>,
    /// Likewise. NaN stands for a time that is missing.
    pub times: Vec<f64>,
    /// For sources and for targets: a typed column held the ids as text, even those that spell numbers.
    pub written_as_text: [bool; 2],
    pub(super) names: Ids,
    index: HashTable<u32>,
    hasher: RandomState,
}

impl RawEdges {
    pub fn key(&mut self, id: &str) -> Key {
        if let Some(number) = Key::small_number(id.as_bytes()) {
            return Key(number);
        }
        let Self { names, index, hasher, .. } = self;
        let rehash = |&known: &u32| hasher.hash_one(names.name(known));
        let entry = index.entry(hasher.hash_one(id), |&known| names.name(known) == id, rehash);
        let found = *entry.or_insert(names.len() as u32).get();
        if found as usize == names.len() {
            names.push(id);
        }
        Key(Key::FIRST_TEXT + found)
    }

    pub fn integer_key(&mut self, id: i128) -> Key {
        let small = u64::try_from(id).ok().and_then(Key::from_number);
        small.unwrap_or_else(|| self.key(id.format_into(&mut NumBuffer::new())))
    }

    pub fn name(&self, key: Key) -> Cow<'_, str> {
        key.text_index()
            .map_or_else(|| key.0.to_string().into(), |at| self.names.name(at as u32).into())
    }

    pub fn push_block(&mut self, pairs: Vec<[Key; 2]>) {
        self.blocks.push(pairs.into_iter().map(|[a, b]| [a.0, b.0]).collect());
    }

    pub fn push_lone(&mut self, side: Side, key: Key) {
        self.lone[side as usize].push(key);
    }

    /// Takes in edges that were read separately, as by another thread.
    pub fn absorb(&mut self, mut other: Self) -> Result<()> {
        check_node_count(self.names.len() + other.names.len())?;
        self.weights.extend(&other.weights);
        if !self.times.is_empty() || !other.times.is_empty() {
            // One part of a table may lack the column.
            self.times.resize(self.len(), f64::NAN);
            other.times.resize(other.len(), f64::NAN);
            self.times.extend(&other.times);
        }
        if !other.names.is_empty() {
            let own: Vec<_> = other.names.iter().map(|id| self.key(id)).collect();
            other.rewrite_text_keys(&own);
        }
        self.blocks.append(other.blocks);
        self.seen.extend(other.seen);
        self.lone.iter_mut().zip(other.lone).for_each(|(own, other)| own.extend(other));
        Ok(())
    }

    /// Gives the rows without a time that of the oldest row, and counts them. If most have none,
    /// no time is kept.
    pub fn fill_missing_times(&mut self) -> usize {
        let missing = self.times.iter().filter(|time| time.is_nan()).count();
        if 2 * missing > self.times.len() {
            self.times = Vec::new();
        }
        let oldest = self.times.iter().copied().fold(f64::INFINITY, f64::min);
        self.times.iter_mut().filter(|time| time.is_nan()).for_each(|time| *time = oldest);
        missing
    }

    pub(super) fn rewrite_text_keys(&mut self, new_keys: &[Key]) {
        let new = |key: Key| key.text_index().map_or(key, |index| new_keys[index]);
        self.blocks.rewrite(|pairs| {
            pairs.as_flattened_mut().iter_mut().for_each(|key| *key = new(Key(*key)).0)
        });
        let others =
            self.lone.iter_mut().flatten().chain(self.seen.iter_mut().flat_map(|(pair, _)| pair));
        others.for_each(|key| *key = new(*key));
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn pairs(&self) -> impl Iterator<Item = [Key; 2]> {
        self.blocks.iter().flat_map(Block::pairs).map(|pair| pair.map(Key))
    }

    /// The distinct ids in one column.
    pub fn keys(&self, side: Side) -> Vec<Key> {
        members(&self.bitmap(side)).map(Key).collect()
    }

    /// Every id that is not a small number, and perhaps some that no row has any more.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.names.iter()
    }

    /// Replaces each row by what `change` gives for it, and drops it for `None`.
    pub fn change_rows(&mut self, change: impl Fn([Key; 2]) -> Option<[Key; 2]>) {
        let mut is_kept = Vec::with_capacity(self.len());
        for block in std::mem::take(&mut self.blocks).iter() {
            let changed = block.pairs().map(|pair| change(pair.map(Key)));
            self.push_block(changed.inspect(|row| is_kept.push(row.is_some())).flatten().collect());
        }
        fn keep<T>(values: &mut Vec<T>, is_kept: &[bool]) {
            let mut is_kept = is_kept.iter();
            values.retain(|_| is_kept.next() == Some(&true));
        }
        keep(&mut self.weights, &is_kept);
        keep(&mut self.times, &is_kept);
        self.seen =
            self.seen.iter().filter_map(|&(pair, time)| Some((change(pair)?, time))).collect();
    }

    /// Likewise for the nodes that were listed without a link.
    pub fn change_lone(&mut self, side: Side, change: impl Fn(Key) -> Option<Key>) {
        let lone = &mut self.lone[side as usize];
        *lone = lone.iter().filter_map(|&key| change(key)).collect();
    }

    /// A bit for each key in one column.
    pub(super) fn bitmap(&self, side: Side) -> Vec<u64> {
        let column = side as usize;
        let paired =
            self.pairs().chain(self.seen.iter().map(|&(pair, _)| pair)).map(|pair| pair[column]);
        let mut bits = Vec::new();
        paired.chain(self.lone[column].iter().copied()).for_each(|Key(key)| {
            let word = key as usize / 64;
            if word >= bits.len() {
                bits.resize(word + 1, 0);
            }
            bits[word] |= 1 << (key % 64);
        });
        bits
    }
}

/// The places of the bits that are set, in order.
pub(super) fn members(bitmap: &[u64]) -> impl DoubleEndedIterator<Item = u32> {
    let words = bitmap.iter().enumerate().filter(|(_, word)| **word != 0);
    words.flat_map(|(at, &word)| {
        (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * at as u32 + bit)
    })
}
