//! What a forecast learns from: targets at past moments of a log, and what they received next.

use rayon::prelude::*;

use super::activity::{ACTIVITY_FEATURES, activity_of};
use crate::graph::{Event, Graph, Pair, thinned};

/// Few targets are busy at any one moment, so it takes many moments to see what makes them so.
const MOMENTS: usize = 12;
/// The ages of the oldest and the newest moment. The others are spread evenly between them.
const OLDEST_MOMENT: f32 = 0.7;
const NEWEST_MOMENT: f32 = 0.04;
/// The share of the log's rows that count as following a moment.
const HORIZON: f32 = 0.15;
/// Of one moment: the most targets that got a link, and the most that got none.
const MOST_TARGETS: usize = 1024;

pub struct Observation {
    pub activity: [f32; ACTIVITY_FEATURES],
    pub received: f64,
    /// The mean of `received` over all targets at its moment.
    pub usual: f64,
    /// The targets that it stands for.
    pub weight: f64,
}

/// The observations of each moment that a link between known nodes followed.
pub fn observations(graph: &Graph) -> Vec<Vec<Observation>> {
    let log = Log::of(graph);
    let spacing = (OLDEST_MOMENT - NEWEST_MOMENT) / (MOMENTS - 1) as f32;
    let moments = (0..MOMENTS).into_par_iter().map(|index| NEWEST_MOMENT + spacing * index as f32);
    moments.map(|moment| log.observations(moment)).filter(|rows| !rows.is_empty()).collect()
}

struct Log<'a> {
    graph: &'a Graph,
    events: Vec<Event>,
    /// For each node, the age of its first row. Negative if it has none.
    node_ages: Vec<f32>,
}

impl<'a> Log<'a> {
    fn of(graph: &'a Graph) -> Self {
        let events = graph.events();
        let mut node_ages = vec![-1.0f32; graph.nodes()];
        for event in &events {
            for node in event.link {
                node_ages[node as usize] = node_ages[node as usize].max(event.age);
            }
        }
        Self { graph, events, node_ages }
    }

    /// The links between known nodes that were first made soon after the moment, sorted.
    fn followed(&self, moment: f32) -> Vec<Pair> {
        let first_rows = self.events.chunk_by(|a, b| a.link == b.link).map(|rows| rows[0]);
        let mut links: Vec<_> = first_rows
            .filter(|row| (moment - HORIZON..moment).contains(&row.age))
            .map(|row| row.link)
            .filter(|link| link.iter().all(|&node| self.node_ages[node as usize] >= moment))
            .collect();
        if !self.graph.is_directed() {
            links.extend(links.clone().into_iter().map(|[a, b]| [b, a]));
        }
        links.sort_unstable();
        links
    }

    fn observations(&self, moment: f32) -> Vec<Observation> {
        let followed = self.followed(moment);
        if followed.is_empty() {
            return Vec::new();
        }
        let mut received = vec![0.0; self.graph.nodes()];
        for links in followed.chunk_by(|a, b| a[0] == b[0]) {
            // A busy source counts for more than a quiet one, but not in proportion.
            let share = (links.len() as f64).sqrt().recip();
            links.iter().for_each(|&[_, target]| received[target as usize] += share);
        }
        let known = self.graph.targets().filter(|&node| self.node_ages[node] >= moment);
        let (linked, others): (Vec<_>, Vec<_>) = known.partition(|&node| received[node] > 0.0);
        let usual = received.iter().sum::<f64>() / (linked.len() + others.len()) as f64;

        let mut nodes = Vec::new();
        let mut weights = Vec::new();
        for group in [linked, others] {
            nodes.extend(thinned(&group, MOST_TARGETS));
            weights.resize(nodes.len(), (group.len() as f64 / MOST_TARGETS as f64).max(1.0));
        }
        let past = self.events.iter().filter(|event| event.age >= moment);
        let past = past.map(|&event| Event { age: (event.age - moment) / (1.0 - moment), ..event });
        let rows = activity_of(self.graph, &nodes, past).into_iter().zip(nodes).zip(weights);
        rows.map(|((activity, node), weight)| Observation {
            activity,
            received: received[node],
            usual,
            weight,
        })
        .collect()
    }
}
