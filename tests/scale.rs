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
