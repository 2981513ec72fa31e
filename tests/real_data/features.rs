//! Links between nodes that have features.

use crate::common::command::Workspace;
use crate::path;

/// Hits@100 among the given negatives, and Recall@100 over the whole graph.
fn measure(graph: &str, flags: &str) -> (f64, f64) {
    let here = Workspace::new();
    let [train, test, negatives] =
        ["train", "test", "negatives"].map(|part| path(&format!("{graph}/links-{part}.txt.gz")));
    let features = path(&format!("{graph}/features.npz"));
    let trained = here.json(&format!(
        "train {train} --undirected --test {test} --features {features} {flags} --out run"
    ));
    let scored = here.json(&format!("score run {test} --negatives {negatives}"));
    let hits = scored["hits@100"].as_f64().unwrap();
    let recall = trained["test"]["recall@100"].as_f64().unwrap();
    println!("{graph} {flags}: hits@100 {hits:.4}, recall@100 {recall:.4}");
    (hits, recall)
}

// These floors catch a regression on any driver. docs/accuracy.md has the figures.
#[test]
#[ignore = "needs XGCN_DATA"]
fn cora_after_a_brief_training() {
    let (hits, recall) = measure("cora", "--epochs 2 --final-epochs 1");
    assert!(hits >= 0.88 && recall >= 0.75);
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn slow_cora() {
    let (hits, recall) = measure("cora", "");
    assert!(hits >= 0.88 && recall >= 0.76);
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn slow_pubmed() {
    let (hits, recall) = measure("pubmed", "");
    assert!(hits >= 0.81 && recall >= 0.55);
}
