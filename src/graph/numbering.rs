//! From pairs of ids to numbered nodes and rows.

use core::fmt::NumBuffer;

use rayon::prelude::*;

use super::blocks::Block;
use super::raw_edges::members;
use super::{Attributes, Csr, IdType, Ids, Key, Pair, RawEdges, Side};

/// Edges whose keys are in the order of their ids. A small number is its own key, and text follows.
pub struct SortedEdges {
    edges: RawEdges,
    /// The places of the interned texts, in their order.
    by_name: Vec<u32>,
    first_text: u32,
    /// A bit for each key among the sources, and among the targets.
    bitmaps: [Vec<u64>; 2],
}

/// Numbered nodes, and the links as they were written.
pub struct Numbered {
    pub ids: Ids,
    pub links: Csr,
    /// Pairs whose value was too low for a link.
    pub seen: Vec<(Pair, f64)>,
    pub attributes: Option<Attributes>,
    pub self_loops: usize,
    pub duplicates: usize,
}

impl SortedEdges {
    pub fn new(mut edges: RawEdges) -> Self {
        let mut by_name: Vec<_> = (0..edges.names.len() as u32).collect();
        by_name.par_sort_unstable_by_key(|&index| edges.names.name(index));
        let mut first_text = Key::FIRST_TEXT;
        if !by_name.is_empty() {
            // Text follows the numbers without a gap, which keeps the bitmaps short.
            first_text = largest_number(&edges).map_or(0, |number| number + 1);
            let mut sorted_keys = vec![Key(0); by_name.len()];
            for (place, &index) in (first_text..).zip(&by_name) {
                sorted_keys[index as usize] = Key(place);
            }
            edges.rewrite_text_keys(&sorted_keys);
        }
        Self { bitmaps: bitmaps(&edges), edges, by_name, first_text }
    }

    pub fn rows(&self) -> usize {
        self.edges.len()
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.edges.blocks.iter().flat_map(Block::pairs)
    }

    /// The distinct keys of one side, in order.
    pub fn keys(&self, side: Side) -> impl DoubleEndedIterator<Item = u32> {
        members(&self.bitmaps[side as usize])
    }

    pub fn has(&self, side: Side, key: u32) -> bool {
        let word = self.bitmaps[side as usize].get(key as usize / 64);
        word.is_some_and(|word| word >> (key % 64) & 1 == 1)
    }

    pub fn has_equal_sides(&self) -> bool {
        self.bitmaps[0] == self.bitmaps[1]
    }

    /// Whether the key is the number that its id spells.
    pub fn is_small_number(&self, key: u32) -> bool {
        key < self.first_text
    }

    /// The value of an id like `7`, `007` or `7.0`.
    pub fn whole_number(&self, key: u32) -> Option<i128> {
        let Some(place) = key.checked_sub(self.first_text) else { return Some(key.into()) };
        let id = self.edges.names.name(self.by_name[place as usize]);
        id.strip_suffix(".0").unwrap_or(id).parse().ok()
    }

    /// Makes every pair start from its end for which `is_source` holds.
    pub fn orient(&mut self, is_source: impl Fn(u32) -> bool) {
        self.edges.change_rows(|[a, b]| Some(if is_source(a.0) { [a, b] } else { [b, a] }));
        self.edges.change_lone(Side::Source, |key| is_source(key.0).then_some(key));
        self.edges.change_lone(Side::Target, |key| (!is_source(key.0)).then_some(key));
        self.bitmaps = bitmaps(&self.edges);
    }

    /// Numbers the nodes. In a bipartite graph, sources and targets are separate sets of nodes.
    pub fn number(self, is_bipartite: bool) -> Numbered {
        let Self { mut edges, by_name, first_text, bitmaps: [sources, targets] } = self;
        let bitmaps =
            if is_bipartite { vec![sources, targets] } else { vec![union(sources, targets)] };
        let mut ids = Ids::default();
        for bitmap in &bitmaps {
            ids.start_targets();
            members(bitmap).for_each(|key| match key.checked_sub(first_text) {
                Some(place) => ids.push(edges.names.name(by_name[place as usize])),
                None => ids.push(key.format_into(&mut NumBuffer::new())),
            });
        }
        ids.types = edges.written_as_text.map(IdType::of_column);

        let sides: Vec<_> = bitmaps.into_iter().map(Ranks::new).collect();
        let first_target = ids.first_target() as u32;
        let target_side = &sides[sides.len() - 1];
        let numbers =
            |[source, target]: Pair| [sides[0].of(source), first_target + target_side.of(target)];
        let spans = edges.blocks.rewrite(|pairs| {
            pairs.iter_mut().fold((u32::MAX, 0, 0), |(low, high, loops), pair| {
                *pair = numbers(*pair);
                (low.min(pair[0]), high.max(pair[0]), loops + usize::from(pair[0] == pair[1]))
            })
        });
        let self_loops = spans.iter().map(|&(.., loops)| loops).sum();
        // Most files are sorted by source, so a thread can pass over most blocks.
        let links = Csr::collect_by_rows(ids.len(), |rows| {
            let in_reach = edges.blocks.iter().zip(&spans).filter(move |(_, (low, high, _))| {
                (*low as usize) < rows.end && *high as usize >= rows.start
            });
            in_reach.flat_map(|(block, _)| block.pairs()).filter(|[a, b]| a != b)
        });
        let has_attributes = !(edges.weights.is_empty() && edges.times.is_empty());
        let attributes = has_attributes.then(|| {
            let rows = edges.blocks.iter().flat_map(Block::pairs);
            Attributes::new(links.clone(), rows, &edges.weights, &edges.times)
        });
        let seen = edges.seen.iter().map(|&(pair, time)| (numbers(pair.map(|key| key.0)), time));
        Numbered {
            seen: seen.filter(|([a, b], _)| a != b).collect(),
            duplicates: edges.len() - self_loops - links.entries(),
            ids,
            links,
            attributes,
            self_loops,
        }
    }
}

fn largest_number(edges: &RawEdges) -> Option<u32> {
    let others =
        edges.lone.iter().flatten().chain(edges.seen.iter().flat_map(|(pair, _)| pair)).copied();
    let keys = edges.pairs().flatten().chain(others).map(|key| key.0);
    keys.filter(|&key| key < Key::FIRST_TEXT).max()
}

fn bitmaps(edges: &RawEdges) -> [Vec<u64>; 2] {
    rayon::join(|| edges.bitmap(Side::Source), || edges.bitmap(Side::Target)).into()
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

    fn of(&self, key: u32) -> u32 {
        self.dense.get(key as usize).copied().unwrap_or_else(|| self.counted(key))
    }

    fn counted(&self, key: u32) -> u32 {
        let (word, before) = self.words[key as usize / 64];
        before + (word & ((1 << (key % 64)) - 1)).count_ones()
    }
}
