//! From pairs of ids, as a reader finds them, to numbered nodes and rows.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::blocks::{Block, Blocks};
use super::{Attributes, Csr, Ids, check_node_count};
use crate::Result;

/// An id before numbering. Most files use small numbers, which stand for themselves and need no
/// hashing; any other id is an index into the interned text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u32);

impl Key {
    /// Also bounds the bitmaps that rank the keys, at 16 MiB.
    const FIRST_TEXT: u32 = 1 << 27;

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
    blocks: Blocks,
    /// Nodes that were listed without a link: sources, then targets.
    lone: [Vec<Key>; 2],
    /// Empty, or one for each edge.
    pub weights: Vec<f32>,
    pub times: Vec<f64>,
    /// For sources and for targets: a typed column held the ids as text, even those that spell numbers.
    pub written_as_text: [bool; 2],
    names: Ids,
    index: HashTable<u32>,
    hasher: RandomState,
}

/// Numbered nodes, and the links as they were written.
pub struct Numbered {
    pub ids: Ids,
    pub links: Csr,
    pub attributes: Option<Attributes>,
    /// Zero unless sources and targets were numbered apart.
    pub first_target: usize,
    pub self_loops: usize,
    pub duplicates: usize,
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

    pub fn push_lone(&mut self, side: super::Side, key: Key) {
        self.lone[side as usize].push(key);
    }

    /// Takes in edges that were read separately, as by another thread.
    pub fn absorb(&mut self, mut other: Self) -> Result<()> {
        check_node_count(self.names.len() + other.names.len())?;
        self.weights.extend(&other.weights);
        self.times.extend(&other.times);
        if !other.names.is_empty() {
            let own: Vec<_> = other.names.iter().map(|id| self.key(id)).collect();
            other.rewrite_text_keys(&own);
        }
        self.blocks.append(other.blocks);
        self.lone.iter_mut().zip(other.lone).for_each(|(own, other)| own.extend(other));
        Ok(())
    }

    fn rewrite_text_keys(&mut self, new_keys: &[Key]) {
        let new = |key: Key| key.text_index().map_or(key, |index| new_keys[index]);
        self.blocks.rewrite(|pairs| {
            pairs.as_flattened_mut().iter_mut().for_each(|key| *key = new(Key(*key)).0)
        });
        self.lone.iter_mut().flatten().for_each(|key| *key = new(*key));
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

    /// Numbers the nodes. `apart` learns whether any id is both a source and a target, and says
    /// whether the two are separate sets of nodes.
    pub fn number(mut self, apart: impl FnOnce(bool) -> Result<bool>) -> Result<Numbered> {
        let mut by_name: Vec<_> = (0..self.names.len() as u32).collect();
        by_name.par_sort_unstable_by_key(|&index| self.names.name(index));
        let mut first_text = Key::FIRST_TEXT;
        if !by_name.is_empty() {
            // Text follows the numbers without a gap, which keeps the bitmaps short.
            first_text = self.largest_number().map_or(0, |number| number + 1);
            let mut sorted_keys = vec![Key(0); by_name.len()];
            for (place, &index) in (first_text..).zip(&by_name) {
                sorted_keys[index as usize] = Key(place);
            }
            self.rewrite_text_keys(&sorted_keys);
        }
        let (sources, targets) = rayon::join(|| self.keys_on(0), || self.keys_on(1));
        let overlap = sources.iter().zip(&targets).any(|(a, b)| a & b != 0);
        let sides = match apart(overlap)? {
            true => vec![Ranks::new(sources), Ranks::new(targets)],
            false => vec![Ranks::new(union(sources, targets))],
        };

        let (mut ids, mut first_target) = (Ids::default(), 0);
        for side in &sides {
            ids.start_targets();
            first_target = ids.len();
            side.keys().for_each(|key| match key.0.checked_sub(first_text) {
                Some(place) => ids.push(self.names.name(by_name[place as usize])),
                None => ids.push(key.0.format_into(&mut NumBuffer::new())),
            });
        }
        ids.written_as_text = self.written_as_text;
        let (rows, target_side) = (self.len(), &sides[sides.len() - 1]);
        let has_attributes = !(self.weights.is_empty() && self.times.is_empty());
        let spans = self.blocks.rewrite(|pairs| {
            pairs.iter_mut().fold((u32::MAX, 0, 0), |(low, high, loops), pair| {
                *pair =
                    [sides[0].of(Key(pair[0])), first_target as u32 + target_side.of(Key(pair[1]))];
                (low.min(pair[0]), high.max(pair[0]), loops + usize::from(pair[0] == pair[1]))
            })
        });
        let kept = rows - spans.iter().map(|&(.., loops)| loops).sum::<usize>();
        // Most files are sorted by source, so a thread can pass over most blocks.
        let links = Csr::collect_by_rows(ids.len(), |rows| {
            let in_reach = self.blocks.iter().zip(&spans).filter(move |(_, (low, high, _))| {
                (*low as usize) < rows.end && *high as usize >= rows.start
            });
            in_reach.flat_map(|(block, _)| block.pairs()).filter(|[a, b]| a != b)
        });
        Ok(Numbered {
            attributes: has_attributes.then(|| {
                Attributes::new(
                    links.clone(),
                    self.blocks.iter().flat_map(Block::pairs),
                    &self.weights,
                    &self.times,
                )
            }),
            self_loops: rows - kept,
            duplicates: kept - links.entries(),
            ids,
            links,
            first_target,
        })
    }

    fn largest_number(&self) -> Option<u32> {
        let keys = self.pairs().flatten().chain(self.lone.iter().flatten().copied());
        keys.map(|key| key.0).filter(|&key| key < Key::FIRST_TEXT).max()
    }

    /// A bitmap of the keys in one column.
    fn keys_on(&self, column: usize) -> Vec<u64> {
        let mut bits = Vec::new();
        self.pairs().map(|pair| pair[column]).chain(self.lone[column].iter().copied()).for_each(
            |Key(key)| {
                let word = key as usize / 64;
                if word >= bits.len() {
                    bits.resize(word + 1, 0);
                }
                bits[word] |= 1 << (key % 64);
            },
        );
        bits
    }
}

fn union(mut a: Vec<u64>, b: Vec<u64>) -> Vec<u64> {
    a.resize(a.len().max(b.len()), 0);
    a.iter_mut().zip(b).for_each(|(a, b)| *a |= b);
    a
}

/// The place of each key among those present.
struct Ranks {
    /// Each word of a bitmap, with the count before it.
    words: Vec<(u64, u32)>,
    /// The places of the lowest keys, as far as these lie close together. Looking up beats counting.
    dense: Vec<u32>,
}

impl Ranks {
    fn new(bits: Vec<u64>) -> Self {
        let mut before = 0;
        let counted = bits.into_iter().map(|word| {
            before += word.count_ones();
            (word, before - word.count_ones())
        });
        let mut ranks = Self { words: counted.collect(), dense: Vec::new() };
        let dense_keys = (64 * ranks.words.len()).min(2 * before as usize);
        ranks.dense = (0..dense_keys as u32).map(|key| ranks.counted(key)).collect();
        ranks
    }

    fn of(&self, Key(key): Key) -> u32 {
        self.dense.get(key as usize).copied().unwrap_or_else(|| self.counted(key))
    }

    fn counted(&self, key: u32) -> u32 {
        let (word, before) = self.words[key as usize / 64];
        before + (word & ((1 << (key % 64)) - 1)).count_ones()
    }

    fn keys(&self) -> impl Iterator<Item = Key> {
        let words = (0u32..).zip(&self.words).filter(|(_, (word, _))| *word != 0);
        words.flat_map(|(at, &(word, _))| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| Key(64 * at + bit))
        })
    }
}
