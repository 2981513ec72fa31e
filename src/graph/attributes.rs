//! The weights and times of a graph's edges.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Csr, Pair};

/// Values by link. A graph shares them with the graphs that are cut from it.
#[derive(Debug)]
pub struct Attributes {
    links: Csr,
    /// Empty, or one for each of a link's [rows](Self::rows_of).
    weights: Vec<f32>,
    /// Of a whole link.
    mean_weight: f32,
    times: Option<Times>,
}

/// Every time at which each link was made or repeated.
#[derive(Clone, Debug)]
pub struct Times {
    /// Where each link's times start, and then their number.
    offsets: Vec<usize>,
    /// Those of one link are distinct, and rise.
    values: Vec<f64>,
    ranks: OnceLock<Vec<f64>>,
}

/// Rows of a table of edges. Each list of values is empty, or has one for each pair.
#[derive(Default)]
pub struct EdgeRows {
    pub pairs: Vec<Pair>,
    pub weights: Vec<f32>,
    pub times: Vec<f64>,
}

impl Times {
    /// `None` unless each link has at least one time, and all are finite.
    pub fn from_parts(offsets: Vec<usize>, values: Vec<f64>) -> Option<Self> {
        let is_sound = offsets.first() == Some(&0)
            && offsets.last() == Some(&values.len())
            && offsets.is_sorted_by(|a, b| a < b)
            && values.iter().all(|time| time.is_finite());
        is_sound.then_some(Self { offsets, values, ranks: OnceLock::new() })
    }

    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Where a link's times lie in [`values`](Self::values).
    pub fn span(&self, entry: usize) -> Range<usize> {
        self.offsets[entry]..self.offsets[entry + 1]
    }

    pub fn oldest_and_newest(&self) -> [f64; 2] {
        let times = || self.values.iter().copied();
        [times().fold(f64::INFINITY, f64::min), times().fold(f64::NEG_INFINITY, f64::max)]
    }

    /// For each of [`values`](Self::values), the number of earlier ones and half that of equal ones.
    pub fn ranks(&self) -> &[f64] {
        self.ranks.get_or_init(|| {
            let mut in_order: Vec<_> = self.values.iter().copied().zip(0usize..).collect();
            in_order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut ranks = vec![0.0; in_order.len()];
            let mut earlier = 0;
            for equal in in_order.chunk_by(|a, b| a.0 == b.0) {
                let rank = earlier as f64 + equal.len() as f64 / 2.0;
                equal.iter().for_each(|&(_, index)| ranks[index] = rank);
                earlier += equal.len();
            }
            ranks
        })
    }
}

impl Attributes {
    /// From a value for each of `rows`, which are entries of `links` or else are left out. Rows of one
    /// link and time become one, with the sum of their weights.
    pub fn new(
        links: Csr,
        rows: impl Iterator<Item = Pair>,
        row_weights: &[f32],
        row_times: &[f64],
    ) -> Self {
        let entries = rows.enumerate().filter_map(|(row, pair)| Some((row, links.position(pair)?)));
        if row_times.is_empty() {
            let mut sums = vec![0.0; links.entries()];
            for (row, entry) in entries {
                sums[entry] += f64::from(row_weights[row]);
            }
            return Self::of(links, sums.iter().map(|&sum| sum as f32).collect(), None);
        }
        let mut dated: Vec<_> = entries.map(|(row, entry)| (entry, row_times[row], row)).collect();
        dated.par_sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2))
        });
        let mut offsets = vec![0; links.entries() + 1];
        let mut values = Vec::new();
        let mut weights = Vec::new();
        for of_one_time in dated.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (entry, time, _) = of_one_time[0];
            values.push(time);
            offsets[entry + 1] = values.len();
            if !row_weights.is_empty() {
                let sum: f64 =
                    of_one_time.iter().map(|&(.., row)| f64::from(row_weights[row])).sum();
                weights.push(sum as f32);
            }
        }
        Self::of(links, weights, Some(Times { offsets, values, ranks: OnceLock::new() }))
    }

    pub fn from_rows(nodes: usize, rows: &EdgeRows) -> Self {
        let links = Csr::from_pairs(nodes, &rows.pairs);
        Self::new(links, rows.pairs.iter().copied(), &rows.weights, &rows.times)
    }

    /// Rows that give these attributes again.
    fn to_rows(&self) -> EdgeRows {
        let entries = self.links.pairs().enumerate();
        let pairs = entries.flat_map(|(entry, link)| self.rows_of(entry).map(move |_| link));
        EdgeRows {
            pairs: pairs.collect(),
            weights: self.weights.clone(),
            times: self.times.as_ref().map_or_default(|times| times.values.clone()),
        }
    }

    /// `None` unless there are no times or some for each link, and no weights or one for each row.
    pub fn from_parts(links: Csr, weights: Vec<f32>, times: Option<Times>) -> Option<Self> {
        let rows = times.as_ref().map_or(links.entries(), |times| times.values.len());
        let is_sound = (weights.is_empty() || weights.len() == rows)
            && times.as_ref().is_none_or(|times| times.offsets.len() == links.entries() + 1);
        is_sound.then(|| Self::of(links, weights, times))
    }

    fn of(links: Csr, weights: Vec<f32>, times: Option<Times>) -> Self {
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let mean_weight =
            if weights.is_empty() { 1.0 } else { (total / links.entries() as f64) as f32 };
        Self { links, weights, mean_weight, times }
    }

    /// A link has a row for each of its times, or without times, one.
    pub fn rows_of(&self, entry: usize) -> Range<usize> {
        self.times.as_ref().map_or(entry..entry + 1, |times| times.span(entry))
    }

    /// The numbers rise, so the links keep their order.
    pub fn renumbered(&self, numbers: &[u32], nodes: usize) -> Self {
        Self::of(self.links.renumbered(numbers, nodes), self.weights.clone(), self.times.clone())
    }

    /// `None` if nothing is left.
    pub fn without_times(&self) -> Option<Self> {
        let rows = || EdgeRows { times: Vec::new(), ..self.to_rows() };
        self.has_weights().then(|| Self::from_rows(self.links.rows(), &rows()))
    }

    pub fn links(&self) -> &Csr {
        &self.links
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub fn times(&self) -> Option<&Times> {
        self.times.as_ref()
    }

    pub fn has_weights(&self) -> bool {
        !self.weights.is_empty()
    }

    pub fn mean_weight(&self) -> f32 {
        self.mean_weight
    }

    /// Those of the link's rows. Empty for a link from elsewhere.
    pub fn weights_of(&self, link: Pair) -> &[f32] {
        let entry = self.has_weights().then(|| self.links.position(link)).flatten();
        entry.map_or_default(|entry| &self.weights[self.rows_of(entry)])
    }

    /// A link from elsewhere has the mean weight.
    pub fn weight(&self, link: Pair) -> f32 {
        self.weights_of(link).iter().copied().reduce(|a, b| a + b).unwrap_or(self.mean_weight)
    }

    pub fn times_of(&self, link: Pair) -> &[f64] {
        let found = self.times.as_ref().and_then(|times| Some((times, self.links.position(link)?)));
        found.map_or_default(|(times, entry)| &times.values[times.span(entry)])
    }

    /// Makes each link start at its lower node, so that it counts once however it was written.
    pub fn without_directions(self) -> Self {
        if self.links.pairs().all(|[source, target]| source < target) {
            return self;
        }
        let mut rows = self.to_rows();
        rows.pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        Self::from_rows(self.links.rows(), &rows)
    }

    /// These attributes with those of `links` too, which `theirs` may describe. Where it does not, a
    /// new link has the mean weight and the newest time.
    pub fn extended(&self, links: &[Pair], theirs: Option<&Self>) -> Self {
        let mut rows = self.to_rows();
        let [_, newest] = self.times().map_or_default(Times::oldest_and_newest);
        for &link in links {
            // A time that the link has already adds no repeat.
            let stand_in = [self.times_of(link).first().copied().unwrap_or(newest)];
            let times =
                theirs.map(|theirs| theirs.times_of(link)).filter(|times| !times.is_empty());
            let times = times.unwrap_or(&stand_in);
            rows.pairs.extend(times.iter().map(|_| link));
            if self.times.is_some() {
                rows.times.extend(times);
            }
            if self.has_weights() {
                let given = theirs.map_or_default(|theirs| theirs.weights_of(link));
                rows.weights.extend(given);
                if given.is_empty() && !self.links.contains(link) {
                    rows.weights.push(self.mean_weight);
                }
                rows.weights.resize(rows.pairs.len(), 0.0);
            }
        }
        Self::from_rows(self.links.rows(), &rows)
    }
}
