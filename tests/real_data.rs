//! Accuracy and reading on real graphs. `make test-data` runs these; `XGCN_DATA` names their folder.

mod common;

use std::io::Read;

use common::command::{Workspace, links, rows, score};
use common::data;

fn path(name: &str) -> String {
    shlex::try_quote(data(name).to_str().unwrap()).unwrap().into_owned()
}

/// Test Recall@100, worked out from the output of `recommend`. It has to match the printed metrics.
fn test_recall(graph: &str, flags: &str) -> f64 {
    let here = Workspace::new();
    let [train, valid, test] =
        ["train", "valid", "test"].map(|part| path(&format!("{graph}/{part}.txt.gz")));
    let result =
        here.json(&format!("train {train} --valid {valid} --test {test} --out run {flags}"));
    let mut text = String::new();
    let file = std::fs::File::open(data(&format!("{graph}/test.txt.gz"))).unwrap();
    flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    let held_out = links(&text);
    here.write(
        "sources.txt",
        held_out.keys().map(|source| format!("{source}\n")).collect::<String>(),
    );
    let (recall, ndcg) =
        score(&here.run("recommend run --nodes sources.txt -k 100"), &held_out, 100);
    println!(
        "{graph} {flags}: recall@100 {recall:.4}, ndcg@100 {ndcg:.4}, {:.0} s",
        result["seconds"].as_f64().unwrap()
    );
    assert!((result["test"]["recall@100"].as_f64().unwrap() - recall).abs() < 0.002);
    assert!((result["test"]["ndcg@100"].as_f64().unwrap() - ndcg).abs() < 0.002);
    recall
}

macro_rules! bars {
    ($($name:ident: $graph:literal $flags:literal reaches $bar:literal,)*) => {$(
        #[test]
        #[ignore = "needs XGCN_DATA"]
        fn $name() {
            assert!(test_recall($graph, $flags) >= $bar);
        }
    )*};
}

bars! {
    default_on_lastfm_asia: "lastfm-asia" "" reaches 0.665,
    default_on_deezer_hu: "deezer-hu" "" reaches 0.46,
    default_on_wiki_vote: "wiki-vote" "" reaches 0.48,
    default_on_epinions: "epinions" "" reaches 0.41,
    popularity_on_lastfm_asia: "lastfm-asia" "--model popularity" reaches 0.128,
    popularity_on_deezer_hu: "deezer-hu" "--model popularity" reaches 0.005,
    popularity_on_wiki_vote: "wiki-vote" "--model popularity" reaches 0.184,
    popularity_on_epinions: "epinions" "--model popularity" reaches 0.123,
    adamic_adar_on_lastfm_asia: "lastfm-asia" "--model adamic-adar" reaches 0.624,
    adamic_adar_on_deezer_hu: "deezer-hu" "--model adamic-adar" reaches 0.456,
    adamic_adar_on_wiki_vote: "wiki-vote" "--model adamic-adar" reaches 0.263,
    adamic_adar_on_epinions: "epinions" "--model adamic-adar" reaches 0.364,
    ppr_on_lastfm_asia: "lastfm-asia" "--model ppr" reaches 0.707,
    ppr_on_deezer_hu: "deezer-hu" "--model ppr" reaches 0.504,
    ppr_on_wiki_vote: "wiki-vote" "--model ppr" reaches 0.272,
    ppr_on_epinions: "epinions" "--model ppr" reaches 0.593,
    lightgcn_on_lastfm_asia: "lastfm-asia" "--model lightgcn" reaches 0.683,
    pprgo_on_lastfm_asia: "lastfm-asia" "--model pprgo" reaches 0.599,
    slow_lightgcn_on_deezer_hu: "deezer-hu" "--model lightgcn" reaches 0.425,
    slow_lightgcn_on_wiki_vote: "wiki-vote" "--model lightgcn" reaches 0.439,
    slow_pprgo_on_deezer_hu: "deezer-hu" "--model pprgo" reaches 0.433,
    slow_pprgo_on_wiki_vote: "wiki-vote" "--model pprgo" reaches 0.407,
    slow_paper_on_lastfm_asia: "lastfm-asia" "--preset paper" reaches 0.45,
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
