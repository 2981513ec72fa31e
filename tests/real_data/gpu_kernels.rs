//! The kernels for real GPUs, from `train` to `recommend`, on drivers that need no GPU. SwiftShader
//! and the validation layer are those of Debian's Chromium.

use crate::common::command::{Workspace, score};
use crate::common::watch::watched;
use crate::{path, write_test_sources};

const GRAPH: &str = "lastfm-asia";
/// The default model, made narrow and short.
const BRIEF: &str = "--dim 16 --hidden 16 --batch 256 --negatives 32 --epochs 2 --final-epochs 1 \
                     --smoothing 3 --min-steps 20 --rerank-links 200 --baseline-sources 0";
const SWIFTSHADER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";
/// naga declares a layout for workgroup memory, which drivers ignore (wgpu's issue 7696).
const KNOWN_FINDING: &str = "VUID-StandaloneSpirv-None-10684";

/// Test recall, worked out from the lists. `inspect` gets the folder after each command.
fn recall(settings: &[(&str, &str)], flags: &str, inspect: impl Fn(&Workspace)) -> f64 {
    let here = Workspace::new();
    let held_out = write_test_sources(&here, GRAPH);
    let [train, valid] = ["train", "valid"].map(|part| path(&format!("{GRAPH}/{part}.txt.gz")));
    let commands = [
        format!("train {train} --valid {valid} --out run {flags}"),
        // The validation layer writes to standard output.
        "recommend run --nodes sources.txt -k 100 --out lists.tsv".to_owned(),
    ];
    for command in commands {
        let output = watched(&here, settings, &command);
        assert!(output.status.success(), "{output:?}");
        inspect(&here);
    }
    let (recall, _) = score(&here.text("lists.tsv"), &held_out, 100);
    println!("{GRAPH} with {settings:?}: recall@100 {recall:.4}");
    recall
}

/// Once renamed, two lavapipes are no longer told apart by their version.
fn best_adapter() -> String {
    Workspace::new().json("devices")["devices"][0]["name"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn they_match_lavapipes_under_validation_and_on_swiftshader() {
    let usual = recall(&[], BRIEF, |_| {});
    let adapter = best_adapter();
    let validated =
        [("XGCN_DEVICE", &*adapter), ("WATCH_RENAME", "1"), ("WATCH_VALIDATE", "findings.txt")];
    let under_validation = recall(&validated, BRIEF, |here| {
        let log = here.text("findings.txt");
        let mut findings = log.lines().filter(|line| line.contains("Validation Error"));
        assert!(findings.all(|line| line.contains(KNOWN_FINDING)), "{log}");
    });
    let swiftshader = [("VK_ICD_FILENAMES", SWIFTSHADER), ("XGCN_DEVICE", "SwiftShader")];
    let on_swiftshader = recall(&swiftshader, BRIEF, |_| {});
    assert!(usual > 0.7);
    assert!((under_validation - usual).abs() < 0.005 && (on_swiftshader - usual).abs() < 0.005);
}

/// The layer can fail to load in silence, and would then find nothing.
#[test]
#[ignore = "needs Debian's Chromium"]
fn validation_finds_missing_barriers() {
    let here = Workspace::new();
    here.write("edges.txt", "1 2\n2 3\n");
    let settings = [("WATCH_VALIDATE", "findings.txt"), ("WATCH_NO_BARRIERS", "1")];
    watched(&here, &settings, "train edges.txt --out run --model randne --dim 4");
    assert!(here.text("findings.txt").contains("SYNC-HAZARD-READ-AFTER-WRITE"));
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn slow_they_keep_the_default_recall() {
    let adapter = best_adapter();
    assert!(recall(&[("XGCN_DEVICE", &adapter), ("WATCH_RENAME", "1")], "", |_| {}) >= 0.725);
}
