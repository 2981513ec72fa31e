//! How old each row of a graph's log is.
//!
//! An age is the share of the rows that came later, from 0 to 1. So no unit of time is assumed, and
//! a quiet week ages nothing.

use super::{Graph, Pair};

/// One time that a link was made or repeated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// An undirected link comes in one direction only.
    pub link: Pair,
    pub age: f32,
    /// Its weight, where the mean weight of a link is one. Without weights, one.
    pub weight: f32,
}

/// A time, and the number of rows up to it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    time: f64,
    rows: usize,
}

impl Moment {
    fn age(self, rank: f64) -> f32 {
        (1.0 - rank / self.rows as f64) as f32
    }
}

impl Graph {
    /// The oldest and the newest time of any row, held out or not.
    pub fn period(&self) -> Option<[f64; 2]> {
        Some(self.attributes()?.times()?.oldest_and_newest())
    }

    /// The time of the newest row that the graph knows of. If links were held out of it, that is
    /// when its newest link was made, so that it sees no later repeat either.
    pub fn present(&self) -> Option<f64> {
        Some(self.present_moment()?.time)
    }

    fn present_moment(&self) -> Option<Moment> {
        *self.present.get_or_init(|| {
            let time = self.find_present()?;
            let times = self.attributes()?.times()?.values().iter();
            Some(Moment { time, rows: times.filter(|&&other| other <= time).count() })
        })
    }

    fn find_present(&self) -> Option<f64> {
        let attributes = self.attributes()?;
        let times = attributes.times()?;
        if attributes.links().entries() == self.edges() {
            return Some(times.oldest_and_newest()[1]);
        }
        let links = attributes.links().pairs().enumerate();
        let own = links.filter(|&(_, link)| self.outward().contains(link));
        own.map(|(entry, _)| times.values()[times.span(entry).start]).reduce(f64::max)
    }

    /// A link's [`times`](Self::times) up to the [`present`](Self::present).
    pub fn times_so_far(&self, link: Pair) -> &[f64] {
        let times = self.times(link);
        let present = self.present().unwrap_or(f64::INFINITY);
        &times[..times.partition_point(|&time| time <= present)]
    }

    /// The part of a link's weight that its rows up to the [`present`](Self::present) have given it.
    pub fn weight_so_far(&self, link: Pair) -> f32 {
        let weights = self.row_weights(link);
        if weights.is_empty() || !self.has_times() {
            return self.weight(link);
        }
        weights[..self.times_so_far(link).len()].iter().sum()
    }

    /// How much a link counts when vectors are propagated: its weight, and more if it was used lately.
    pub fn strength(&self, link: Pair) -> f32 {
        /// The newest link counts about ten times as much as the oldest.
        const AGE_OFFSET: f32 = 0.1;
        let age = self.age_of_last_row(link);
        self.weight_so_far(link) / age.map_or(1.0, |age| age + AGE_OFFSET)
    }

    fn age_of_last_row(&self, link: Pair) -> Option<f32> {
        let attributes = self.attributes()?;
        let times = attributes.times()?;
        let first_row = times.span(attributes.links().position(self.as_written(link))?).start;
        let last_row = first_row + self.times_so_far(link).len().checked_sub(1)?;
        Some(self.present_moment()?.age(times.ranks()[last_row]))
    }

    /// The rows up to the [`present`](Self::present), with those of one link together and oldest
    /// first. Without times, each link is one row of age zero.
    pub fn events(&self) -> Vec<Event> {
        let undated = |link: Pair, weight: f32| Event { link, age: 0.0, weight };
        let Some(attributes) = self.attributes() else {
            return self.links().map(|link| undated(link, 1.0)).collect();
        };
        let weight_of = |row: usize| {
            attributes.weights().get(row).map_or(1.0, |weight| weight / attributes.mean_weight())
        };
        let links = attributes.links().pairs().enumerate();
        let links = links.filter(|&(_, link)| self.outward().contains(link));
        let Some((times, present)) = attributes.times().zip(self.present_moment()) else {
            let events = links.map(|(entry, link)| undated(link, weight_of(entry)));
            return events.collect();
        };
        let ranks = times.ranks();
        let mut events = Vec::new();
        for (entry, link) in links {
            let span = times.span(entry);
            for row in span.take_while(|&row| times.values()[row] <= present.time) {
                let age = present.age(ranks[row]);
                events.push(Event { link, age, weight: weight_of(row) });
            }
        }
        events
    }

    /// For each node, how many links were made to it lately.
    pub fn recent_popularity(&self) -> Vec<f32> {
        let mut sums = vec![0.0; self.nodes()];
        for Event { link: [source, target], age, .. } in self.events() {
            // The slower term orders the nodes that have had no link for long.
            let recency = 0.5f32.powf(age / 0.02) + 1e-3 * 0.5f32.powf(age / 0.1);
            sums[target as usize] += recency;
            if !self.is_directed() {
                sums[source as usize] += recency;
            }
        }
        sums
    }
}
