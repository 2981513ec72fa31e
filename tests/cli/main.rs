//! The command, as a user runs it.

mod classifying;
#[path = "../common/mod.rs"]
mod common;
mod comparing;
#[cfg(target_os = "linux")]
mod drivers;
mod features;
mod files;
#[cfg(unix)]
mod harm;
mod misreads;
mod recommending;
mod resuming;
mod second_stage;
mod streaming;
mod times;
mod updating;
mod usage;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use common::command::{QUICK, Workspace};
use serde_json::Value;

type Trained = Arc<OnceLock<(Workspace, Value)>>;

/// A synthetic graph in `graph.txt`, divided into `split/`, and trained into `run`. Each kind of
/// graph is trained once, and every test gets a copy.
fn trained(generate_flags: &str) -> (Workspace, Value) {
    static ALL: Mutex<BTreeMap<String, Trained>> = Mutex::new(BTreeMap::new());
    let trained = ALL.lock().unwrap().entry(generate_flags.into()).or_default().clone();
    let (original, result) = trained.get_or_init(|| {
        let here = Workspace::lasting();
        here.run(&format!(
            "generate --nodes 600 --edges 5000 --seed 1 --out graph.txt {generate_flags}"
        ));
        here.run("split graph.txt --valid 100 --test 200 --seed 2 --out split");
        let result = here.json(&format!(
            "train split/train.txt --valid split/valid.txt --test split/test.txt --out run {QUICK}"
        ));
        (here, result)
    });
    (original.copy(), result.clone())
}
