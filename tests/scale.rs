//! Graphs of the paper's size. `make test-slow` runs these.
#![cfg(target_os = "linux")]

mod common;

use common::command::{Workspace, lists};

/// The largest resident size of any finished child process.
fn peak_child_bytes() -> u64 {
    let usage = nix::sys::resource::getrusage(nix::sys::resource::UsageWho::RUSAGE_CHILDREN);
    1024 * usage.unwrap().max_rss() as u64
}

#[test]
#[ignore = "takes minutes"]
fn slow_a_graph_of_pokecs_size_trains_and_recommends_in_6_gb() {
    let here = Workspace::new();
    here.run("generate --nodes 1600000 --edges 28000000 --directed --out graph.txt");
    let result = here.json("train graph.txt --out run --epochs 2 --epoch-share 0.01");
    println!("{result}");
    assert!(result["refreshes"] == 1 && result["test"]["recall@100"].as_f64().unwrap() > 0.1);
    let lists = lists(&here.run("recommend run --node 0 800000 1599999 -k 100"));
    assert!(lists.len() == 3 && lists.values().all(|list| list.len() == 100));
    println!("peak resident size: {} bytes", peak_child_bytes());
    assert!(peak_child_bytes() < 6_000_000_000);
}

/// It runs after the test above, whose bar its peak would spoil.
#[test]
#[ignore = "takes twenty minutes and 30 GB of disk"]
fn slow_twenty_million_nodes_stream_in_10_gb() {
    let here = Workspace::new();
    here.run("generate --nodes 20000000 --edges 200000000 --out graph.txt");
    here.run("pack graph.txt --out graph");
    let settings = "--dim 32 --epochs 1 --epoch-share 0.002 --smoothing 1 --final-epochs 0 --no-rerank --baseline-sources 0";
    let result = here.json(&format!("train graph --out run {settings} --gpu-memory 2GiB"));
    assert!(result["test"]["recall@100"].as_f64().unwrap() > 0.2);
    assert_eq!(lists(&here.run("recommend run --node 0 19999999 --gpu-memory 2GiB")).len(), 2);
    assert!(peak_child_bytes() < 10_000_000_000);
}
