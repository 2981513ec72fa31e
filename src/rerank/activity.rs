//! What times and weights say about each node: how busy it has been lately, and how old it is.

use hashbrown::HashMap;

use crate::graph::{Event, Graph};

/// The ages at which a row counts for half.
const HALF_LIVES: [f32; 3] = [0.1, 0.02, 0.004];
/// Added ahead of a logarithm, so that smaller values look alike.
const LEAST_ACTIVITY: f32 = 0.03;
const LEAST_AGE: f32 = 3e-4;

/// The columns of [`activity`], each a logarithm. A saved second stage depends on their order and
/// scales. Of a source, the network reads the first three.
///
/// A node *sends* the rows that start at it, and *receives* those that end there. *Slow*, *medium* and
/// *fast* are sums of their weights, which fade by each of the half-lives.
#[derive(Clone, Copy)]
pub enum Activity {
    SentMedium,
    AgeOfLastSent,
    AgeOfFirstRow,
    WeightSent,

    SentSlow,
    SentFast,
    AgeOfLastReceived,
    WeightReceived,

    ReceivedSlow,
    ReceivedMedium,
    ReceivedFast,
}

pub const ACTIVITY_FEATURES: usize = Activity::ReceivedFast as usize + 1;

/// The rows that start at one node, or those that end there.
#[derive(Clone, Copy)]
struct Tally {
    /// Their weights, fading by each of the half-lives.
    faded: [f32; 3],
    weight: f32,
    youngest: f32,
    oldest: f32,
}

impl Tally {
    const EMPTY: Self = Self { faded: [0.0; 3], weight: 0.0, youngest: 1.0, oldest: 0.0 };

    fn add(&mut self, event: &Event, fading: [f32; 3]) {
        self.faded.iter_mut().zip(fading).for_each(|(sum, share)| *sum += share * event.weight);
        self.weight += event.weight;
        self.youngest = self.youngest.min(event.age);
        self.oldest = self.oldest.max(event.age);
    }
}

/// A row for each node.
pub fn activity(graph: &Graph) -> Vec<[f32; ACTIVITY_FEATURES]> {
    tallied(graph, graph.nodes(), |node| Some(node as usize), graph.events())
}

/// A row for each of `nodes`, had the graph's log been `events`.
pub fn activity_of(
    graph: &Graph,
    nodes: &[usize],
    events: impl IntoIterator<Item = Event>,
) -> Vec<[f32; ACTIVITY_FEATURES]> {
    let rows: HashMap<_, _> = nodes.iter().map(|&node| node as u32).zip(0..).collect();
    tallied(graph, nodes.len(), |node| rows.get(&node).copied(), events)
}

fn tallied(
    graph: &Graph,
    rows: usize,
    row_of: impl Fn(u32) -> Option<usize>,
    events: impl IntoIterator<Item = Event>,
) -> Vec<[f32; ACTIVITY_FEATURES]> {
    let mut sent = vec![Tally::EMPTY; rows];
    let mut received = sent.clone();
    for event in events {
        let [source, target] = event.link.map(&row_of);
        if source.or(target).is_none() {
            continue;
        }
        let fading = HALF_LIVES.map(|half_life| (-event.age / half_life).exp2());
        let add = |tallies: &mut [Tally], row: Option<usize>| {
            if let Some(row) = row {
                tallies[row].add(&event, fading);
            }
        };
        add(&mut sent, source);
        add(&mut received, target);
        if !graph.is_directed() {
            add(&mut sent, target);
            add(&mut received, source);
        }
    }
    sent.iter().zip(&received).map(|(sent, received)| features(sent, received)).collect()
}

fn features(sent: &Tally, received: &Tally) -> [f32; ACTIVITY_FEATURES] {
    let amount = |value: f32| (value + LEAST_ACTIVITY).ln();
    let age = |value: f32| (value + LEAST_AGE).ln();
    // A node with no link would otherwise pass for the newest of all.
    let has_rows = sent.youngest.min(received.youngest) < 1.0;
    let first_row = if has_rows { sent.oldest.max(received.oldest) } else { 1.0 };
    let mut row = [0.0; ACTIVITY_FEATURES];
    for (column, value) in [
        (Activity::SentSlow, amount(sent.faded[0])),
        (Activity::SentMedium, amount(sent.faded[1])),
        (Activity::SentFast, amount(sent.faded[2])),
        (Activity::ReceivedSlow, amount(received.faded[0])),
        (Activity::ReceivedMedium, amount(received.faded[1])),
        (Activity::ReceivedFast, amount(received.faded[2])),
        (Activity::AgeOfFirstRow, age(first_row)),
        (Activity::AgeOfLastSent, age(sent.youngest)),
        (Activity::AgeOfLastReceived, age(received.youngest)),
        (Activity::WeightSent, sent.weight.ln_1p()),
        (Activity::WeightReceived, received.weight.ln_1p()),
    ] {
        row[column as usize] = value;
    }
    row
}
