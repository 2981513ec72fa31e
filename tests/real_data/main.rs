//! Accuracy and reading on real graphs. `make test-data` runs these; `XGCN_DATA` names their folder.

#[path = "../common/mod.rs"]
mod common;
mod features;
mod future;
#[cfg(target_os = "linux")]
mod gpu_kernels;

use std::io::Read;

use common::command::{Links, Workspace, links, rows, score};
use common::data;
use serde_json::Value;

fn path(name: &str) -> String {
    shlex::try_quote(data(name).to_str().unwrap()).unwrap().into_owned()
}

/// Trains into `run`, and returns the printed test metrics.
fn train(here: &Workspace, graph: &str, flags: &str) -> Value {
    let file = |part: &str| format!("{graph}/{part}.txt.gz");
    let valid = data(&file("valid")).exists().then(|| format!("--valid {}", path(&file("valid"))));
    let [train, test] = ["train", "test"].map(|part| path(&file(part)));
    let result = here.json(&format!(
        "train {train} {} --test {test} --out run {flags}",
        valid.unwrap_or_default()
    ));
    println!("{graph} {flags}: trained in {:.0} s", result["seconds"].as_f64().unwrap());
    result["test"].clone()
}

/// Lists the sources of the test links in `sources.txt`, and returns those links.
fn write_test_sources(here: &Workspace, graph: &str) -> Links {
    let file = std::fs::File::open(data(&format!("{graph}/test.txt.gz"))).unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    let held_out = links(&text);
    here.write(
        "sources.txt",
        held_out.keys().map(|source| format!("{source}\n")).collect::<String>(),
    );
    held_out
}

/// Test recall and NDCG, worked out from the output of `recommend`.
fn measure(here: &Workspace, graph: &str, cut: usize, flags: &str) -> (f64, f64) {
    let held_out = write_test_sources(here, graph);
    let (recall, ndcg) = score(
        &here.run(&format!("recommend run --nodes sources.txt -k {cut} {flags}")),
        &held_out,
        cut,
    );
    println!("{graph} {flags}: recall@{cut} {recall:.4}, ndcg@{cut} {ndcg:.4}");
    (recall, ndcg)
}

/// The metrics of a new run's lists, which have to match the printed ones.
fn train_and_measure(here: &Workspace, graph: &str, cut: usize, flags: &str) -> (f64, f64) {
    let printed = train(here, graph, flags);
    let (recall, ndcg) = measure(here, graph, cut, "");
    assert!((printed[format!("recall@{cut}")].as_f64().unwrap() - recall).abs() < 0.002);
    assert!((printed[format!("ndcg@{cut}")].as_f64().unwrap() - ndcg).abs() < 0.002);
    (recall, ndcg)
}

macro_rules! defaults {
    ($($name:ident: $graph:literal $flags:literal at $cut:literal keeps $floors:expr,)*) => {$(
        #[test]
        #[ignore = "needs XGCN_DATA"]
        fn $name() {
            let here = Workspace::new();
            let (recall, ndcg) = train_and_measure(&here, $graph, $cut, $flags);
            let found = [recall, ndcg, measure(&here, $graph, $cut, "--no-rerank").0];
            assert!(found.iter().zip($floors).all(|(found, floor)| *found >= floor));
            let pagerank = train(&Workspace::new(), $graph, &format!("{} --model ppr", $flags));
            let [its_recall, its_ndcg] = ["recall", "ndcg"].map(|name| pagerank[format!("{name}@{}", $cut)].as_f64().unwrap());
            assert!(recall > its_recall && ndcg > its_ndcg, "PageRank has {pagerank}");
        }
    )*};
}

// Recall, NDCG, and recall without the second stage. These floors catch a regression on any driver,
// whose rounding acts like another seed. docs/accuracy.md has the figures.
defaults! {
    default_on_lastfm_asia: "lastfm-asia" "" at 100 keeps [0.725, 0.350, 0.695],
    slow_default_on_deezer_hu: "deezer-hu" "" at 100 keeps [0.548, 0.232, 0.508],
    default_on_wiki_vote: "wiki-vote" "" at 100 keeps [0.585, 0.225, 0.555],
    slow_default_on_epinions: "epinions" "" at 100 keeps [0.648, 0.380, 0.480],
    slow_default_on_gowalla: "gowalla" "--format adjacency --bipartite" at 20 keeps [0.192, 0.153, 0.160],
}

macro_rules! bars {
    ($($name:ident: $graph:literal $flags:literal reaches $bar:literal,)*) => {$(
        #[test]
        #[ignore = "needs XGCN_DATA"]
        fn $name() {
            assert!(train_and_measure(&Workspace::new(), $graph, 100, $flags).0 >= $bar);
        }
    )*};
}

bars! {
    popularity_on_lastfm_asia: "lastfm-asia" "--model popularity" reaches 0.128,
    popularity_on_deezer_hu: "deezer-hu" "--model popularity" reaches 0.005,
    popularity_on_wiki_vote: "wiki-vote" "--model popularity" reaches 0.184,
    popularity_on_epinions: "epinions" "--model popularity" reaches 0.123,
    recent_popularity_on_college_msg: "future/college-msg" "--directed --model recent-popularity" reaches 0.305,
    adamic_adar_on_lastfm_asia: "lastfm-asia" "--model adamic-adar" reaches 0.624,
    adamic_adar_on_deezer_hu: "deezer-hu" "--model adamic-adar" reaches 0.456,
    adamic_adar_on_wiki_vote: "wiki-vote" "--model adamic-adar" reaches 0.263,
    adamic_adar_on_epinions: "epinions" "--model adamic-adar" reaches 0.364,
    ppr_on_lastfm_asia: "lastfm-asia" "--model ppr" reaches 0.707,
    ppr_on_deezer_hu: "deezer-hu" "--model ppr" reaches 0.504,
    ppr_on_wiki_vote: "wiki-vote" "--model ppr" reaches 0.272,
    slow_ppr_on_epinions: "epinions" "--model ppr" reaches 0.593,
    lightgcn_on_lastfm_asia: "lastfm-asia" "--model lightgcn" reaches 0.683,
    slow_pprgo_on_lastfm_asia: "lastfm-asia" "--model pprgo" reaches 0.599,
    slow_lightgcn_on_deezer_hu: "deezer-hu" "--model lightgcn" reaches 0.425,
    slow_lightgcn_on_wiki_vote: "wiki-vote" "--model lightgcn" reaches 0.439,
    slow_pprgo_on_deezer_hu: "deezer-hu" "--model pprgo" reaches 0.433,
    slow_pprgo_on_wiki_vote: "wiki-vote" "--model pprgo" reaches 0.407,
    slow_paper_on_lastfm_asia: "lastfm-asia" "--preset paper" reaches 0.45,
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn slow_every_baseline_clearly_beats_popularity() {
    let [train, valid, test] =
        ["train", "valid", "test"].map(|part| path(&format!("lastfm-asia/{part}.txt.gz")));
    let models =
        "popularity,randne,node2vec,ultragcn,simplex,graphsage,gat,gin,sgc,s2gc,sign,gbp,gamlp";
    let result = Workspace::new().json(&format!("bench {train} --valid {valid} --test {test} --models {models} --seeds 1 --epochs 5 --hidden 256"));
    let recall = |row: &Value| row["test"]["recall@100"].as_f64().unwrap();
    let (popularity, others) = result["rows"].as_array().unwrap().split_first().unwrap();
    others.iter().for_each(|row| assert!(recall(row) > 2.0 * recall(popularity), "{row}"));
}

/// `labels` names the training and the test labels.
fn mean_accuracy(
    here: &Workspace,
    graph: &str,
    seeds: u64,
    labels: impl Fn(u64) -> [String; 2],
) -> f64 {
    let [edges, features] =
        ["edges.txt.gz", "features.npz"].map(|file| path(&format!("{graph}/{file}")));
    let accuracies = (0..seeds).map(|seed| {
        let [train, test] = labels(seed);
        let command = format!(
            "classify {edges} --features {features} --labels {train} --test {test} --seed {seed}"
        );
        here.json(&command)["accuracy"].as_f64().unwrap()
    });
    let mean = accuracies.sum::<f64>() / seeds as f64;
    println!("{graph}: mean accuracy {mean:.4} of {seeds}");
    mean
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn classification_on_the_given_splits() {
    for (graph, bar) in [("pubmed", 0.73), ("cora", 0.82)] {
        let labels = |_| ["train", "test"].map(|part| path(&format!("{graph}/{part}.csv")));
        assert!(mean_accuracy(&Workspace::new(), graph, 5, labels) >= bar);
    }
}

/// As in the paper: 60 labels of any classes, 600 set aside, and the others as the test.
#[test]
#[ignore = "needs XGCN_DATA"]
fn classification_on_random_splits_of_pubmed() {
    let texts = ["train", "valid", "test"]
        .map(|part| std::fs::read_to_string(data(&format!("pubmed/{part}.csv"))).unwrap());
    let here = Workspace::new();
    let split = |seed| {
        let mut rows: Vec<_> = texts.iter().flat_map(|text| text.lines().skip(1)).collect();
        rand::seq::SliceRandom::shuffle(&mut rows[..], &mut common::rng(seed));
        here.write("train.csv", rows[..60].join("\n"));
        here.write("test.csv", rows[660..].join("\n"));
        ["train.csv", "test.csv"].map(String::from)
    };
    assert!(mean_accuracy(&here, "pubmed", 10, split) >= 0.74);
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn published_files_give_their_counts_or_their_refusal() {
    let expected = std::fs::read_to_string(data("formats/expected.tsv")).unwrap();
    assert!(rows(&expected).len() >= 17);
    for row in rows(&expected) {
        if row[5] == "refuse" {
            Workspace::new().fails(
                1,
                &format!("inspect {}", path(&format!("formats/{}", row[0]))),
                row[0],
            );
            continue;
        }
        let flags =
            if row[1].contains("adjacency") { "--format adjacency --bipartite" } else { "" };
        let found = Workspace::new()
            .json(&format!("inspect {} {flags}", path(&format!("formats/{}", row[0]))));
        assert!(row[6] == "any" || found["kind"] == row[6], "{}: {found}", row[0]);
        let edges = if found["kind"] == "undirected" { row[9] } else { row[8] };
        let counts = ["nodes", "edges", "self_loops"].map(|field| found[field].to_string());
        assert_eq!(counts, [row[7], edges, row[10]], "{}", row[0]);
    }
}
