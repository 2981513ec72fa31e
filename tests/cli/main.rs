//! The command, as a user runs it.

mod classifying;
#[path = "../common/mod.rs"]
mod common;
mod comparing;
mod files;
mod recommending;
mod resuming;
mod second_stage;
mod streaming;
mod updating;
mod usage;

use common::command::{QUICK, Workspace};

/// A synthetic graph in `graph.txt`, divided into `split/`, and trained into `run`.
fn trained(generate_flags: &str) -> (Workspace, serde_json::Value) {
    let here = Workspace::new();
    here.run(&format!(
        "generate --nodes 600 --edges 5000 --seed 1 --out graph.txt {generate_flags}"
    ));
    here.run("split graph.txt --valid 100 --test 200 --seed 2 --out split");
    let result = here.json(&format!(
        "train split/train.txt --valid split/valid.txt --test split/test.txt --out run {QUICK}"
    ));
    (here, result)
}
