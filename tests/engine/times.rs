//! Reading times, the ages that follow from them, and holding out the latest links.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use xgcn_gpu::graph::{Pair, split};
use xgcn_gpu::rerank::FeatureSet;
use xgcn_gpu::{EdgeList, Graph, Kind, ReadOptions};

use crate::common::log::{USERS, as_csv, purchases};
use crate::common::{rng, seeded};

fn read(text: &str, change: impl FnOnce(&mut ReadOptions)) -> EdgeList {
    let mut options = ReadOptions::default();
    change(&mut options);
    EdgeList::read_from(text.as_bytes(), "log", &options).unwrap()
}

fn graph_of(rows: &[[u32; 3]]) -> Graph {
    read(&as_csv(rows), |_| {}).graph
}

fn timed(rows: &[[u32; 3]], kind: Kind) -> Graph {
    timed_edges(rows, kind).graph
}

fn timed_edges(rows: &[[u32; 3]], kind: Kind) -> EdgeList {
    let lines: String = rows.iter().map(|[a, b, time]| format!("{a},{b},{time}\n")).collect();
    read(&format!("from,to,time\n{lines}"), |options| options.kind = Some(kind))
}

fn sources(links: &[Pair]) -> usize {
    links.iter().map(|link| link[0]).collect::<HashSet<_>>().len()
}

#[test]
fn only_a_column_that_is_plainly_a_time_is_taken() {
    for (header, values, taken) in [
        ("timestamp", ["1", "2"], Some("timestamp")),
        ("rating,unixReviewTime", ["5,1600000000", "4,1600000001"], Some("unixReviewTime")),
        ("InvoiceDate", ["2024-01-31", "2024-02-01"], Some("InvoiceDate")),
        ("signup_date,bought", ["2020-01-01,2024-01-31"; 2], Some("bought")),
        ("time,date", ["1030,2024-01-31"; 2], Some("date")),
        ("release_date", ["2020-01-01"; 2], None),
        ("year", ["1999", "2004"], None),
        ("watch_time", ["31", "420"], None),
        ("revenue", ["1600000000", "1700000000"], None),
        ("time", ["10:30:00", "11:00:00"], None),
    ] {
        let text = format!("user,item,{header}\na,x,{}\nb,y,{}\n", values[0], values[1]);
        let edges = read(&text, |_| {});
        assert_eq!(edges.summary.time_column.as_deref(), taken, "{header}");
        assert_eq!(edges.graph.has_times(), taken.is_some(), "{header}");
        assert!(!read(&text, |options| options.ignore_times = true).graph.has_times());
    }
    assert_eq!(
        read("a b 1600000000\nb c 1600000009\n", |_| {}).graph.time([1, 2]),
        Some(1600000009.0)
    );
}

#[test]
fn a_column_that_nobody_chose_never_stops_the_reading() {
    let edges = read("user,item,date\na,x,2024-01-02\nb,x,\nc,x,2024-01-01\n", |_| {});
    assert_eq!(edges.summary.undated_rows, 1);
    assert_eq!(edges.graph.time([1, 3]), edges.graph.time([2, 3]));

    let doubtful = "user,item,date\na,x,01/02/2024\nb,x,03/04/2024\n";
    let edges = read(doubtful, |_| {});
    assert!(edges.summary.doubtful_time_column.is_some() && !edges.graph.has_times());
    assert!(read(doubtful, |options| options.day_first = Some(true)).graph.has_times());
}

#[test]
fn an_earlier_graph_has_no_later_weight() {
    let text = "user,item,plays,time\na,x,1,10\nb,x,5,20\nb,y,5,30\na,x,999,40\n";
    let graph = read(text, |options| options.weight_column = Some("plays".into())).graph;
    assert_eq!(graph.weight_so_far([0, 2]), 1000.0);
    assert_eq!(graph.without(&[[1, 3]]).weight_so_far([0, 2]), 1.0);
}

#[test]
fn an_age_is_the_share_of_later_rows_and_no_later_repeat_is_seen() {
    let rows = [[0, 1, 10], [1, 2, 20], [0, 1, 20], [2, 3, 5000], [0, 1, 6000]];
    let graph = timed(&rows, Kind::Directed);
    let ages = |graph: &Graph| -> Vec<_> {
        graph.events().iter().map(|event| (event.link, (30.0 * event.age).round())).collect()
    };
    let whole = [([0, 1], 27.0), ([0, 1], 18.0), ([0, 1], 3.0), ([1, 2], 18.0), ([2, 3], 9.0)];
    assert_eq!(ages(&graph), whole);
    let earlier = graph.without(&[[2, 3]]);
    assert_eq!(ages(&earlier), [([0, 1], 25.0), ([0, 1], 10.0), ([1, 2], 10.0)]);
    assert_eq!(ages(&earlier.with(&[[2, 3]])), whole);
}

#[test]
fn equal_and_shuffled_times_tell_nothing() {
    let mut rows = purchases(4000);
    assert!(graph_of(&rows).has_telling_times());
    let in_two_steps: Vec<_> = rows.iter().map(|&[a, b, time]| [a, b, time / 120_000]).collect();
    assert!(graph_of(&in_two_steps).has_telling_times());
    let equal: Vec<_> = rows.iter().map(|&[a, b, _]| [a, b, 7]).collect();
    assert!(!graph_of(&equal).has_telling_times());
    let of_items: Vec<_> = rows.iter().map(|&[a, b, _]| [a, b, b]).collect();
    assert!(!graph_of(&of_items).has_telling_times());
    for seed in 0..10 {
        let mut times: Vec<_> = rows.iter().map(|row| row[2]).collect();
        times.shuffle(&mut rng(seed));
        rows.iter_mut().zip(times).for_each(|(row, time)| row[2] = time);
        assert!(!graph_of(&rows).has_telling_times(), "{seed}");
    }
}

#[test]
fn the_latest_links_come_from_many_sources() {
    let mut rows = purchases(16_000);
    let graph = graph_of(&rows);
    let parts = split(&graph, 300, 300, 0);
    let times = |links: &[Pair]| -> Vec<_> {
        links.iter().map(|&link| graph.time(link).unwrap() as u32).collect()
    };
    assert!(parts.train.present().unwrap() < f64::from(*times(&parts.valid).iter().min().unwrap()));
    assert!(times(&parts.valid).iter().max() < times(&parts.test).iter().min());

    // Each user now does everything in one sitting, as people rate films.
    rows.iter_mut().for_each(|row| row[2] = 10_000 * row[0] + row[1]);
    let graph = graph_of(&rows);
    let parts = split(&graph, 300, 300, 0);
    assert!(sources(&parts.test) == 300 && sources(&parts.valid) > 290);
    for &[user, item] in &parts.test {
        let mut earlier = parts.train.outward().row(user as usize).iter();
        assert!(earlier.all(|&other| graph.time([user, other]) < graph.time([user, item])));
    }
}

#[test]
fn the_forecast_learns_that_young_items_sell() {
    let graph = graph_of(&purchases(8000));
    let set = FeatureSet::fitted_to(&graph);
    let rows = set.complete(vec![0.0; 4 * graph.nodes()], &graph);
    let forecast = |node: usize| rows[(node + 1) * set.node_columns() - 1];
    let first_sale = |item: usize| {
        let buyers = graph.inward().row(item).iter();
        buyers.map(|&user| graph.time([user, item as u32]).unwrap() as u32).min()
    };
    let mut items: Vec<_> = (USERS as usize..graph.nodes()).collect();
    items.sort_by_key(|&item| first_sale(item));
    let best_of_old =
        items[..items.len() - 50].iter().map(|&item| forecast(item)).fold(f32::MIN, f32::max);
    assert!(items[items.len() - 20..].iter().all(|&item| forecast(item) > best_of_old));
}

/// As in an election: votes go to those who stand now, and those who vote a lot stand later.
#[test]
fn the_forecast_finds_targets_of_two_kinds() {
    const ROUNDS: u32 = 200;
    let newcomer = |round: u32| 1000 + round;
    let veteran = |round: u32| 2000 + round;
    let mut rng = rng(3);
    let mut rows = Vec::new();
    for round in 0..ROUNDS {
        for _ in 0..10 {
            let mut voter = || rng.random_range(0..500);
            rows.extend([[voter(), newcomer(round)], [voter(), newcomer(round + 1)]]);
            rows.extend([[voter(), veteran(round)], [veteran(round + 10), newcomer(round)]]);
        }
    }
    let rows: Vec<_> = rows.iter().zip(0..).map(|(&[a, b], time)| [a, b, time]).collect();
    let edges = timed_edges(&rows, Kind::Directed);
    let set = FeatureSet::fitted_to(&edges.graph);
    let features = set.complete(vec![0.0; 4 * edges.graph.nodes()], &edges.graph);
    let forecast = |id: u32| {
        let node = edges.ids.find_either(&id.to_string()).unwrap() as usize;
        features[(node + 1) * set.node_columns() - 1]
    };
    let past = (0..ROUNDS - 2).flat_map(|round| [newcomer(round), veteran(round)]);
    let best_of_others = past.chain(0..500).map(forecast).fold(f32::MIN, f32::max);
    let mut next = (ROUNDS..ROUNDS + 10).map(veteran).chain([newcomer(ROUNDS)]);
    assert!(next.all(|id| forecast(id) > best_of_others + 1.0));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn ages_follow_neither_the_unit_nor_how_rows_are_written(rows in vec([0..8u32, 8..16u32, 0..20u32], 1..30)) {
        let graph = timed(&rows, Kind::Undirected);
        let rewritten = rows.iter().rev().flat_map(|&[a, b, time]| [[a, b], [b, a]].map(|[a, b]| [a, b, 1000 * time * time + 5]));
        prop_assert_eq!(graph.events(), timed(&rewritten.collect::<Vec<_>>(), Kind::Undirected).events());
    }

    #[test]
    fn a_split_by_time_loses_no_link(rows in vec([0..8u32, 8..16u32, 0..20u32], 1..40), valid in 0..9usize, test in 0..9usize) {
        for kind in [Kind::Directed, Kind::Undirected] {
            let graph = timed(&rows, kind);
            let parts = split(&graph, valid, test, 1);
            prop_assert!(parts.train.edges() > 0);
            prop_assert_eq!(parts.train.edges() + parts.valid.len() + parts.test.len(), graph.edges());
            prop_assert_eq!(parts.train.with(&parts.valid).with(&parts.test).events(), graph.events());
        }
    }
}
