//! Drivers that drop work, lose the device or have little memory free. `tests/watch` plays them.

use std::process::Output;

use crate::common::command::{QUICK, Workspace};
use crate::common::watch::{command, submissions, watched};

const TRAIN: &str =
    "train split/train.txt --valid split/valid.txt --out run --resume --min-steps 5";

#[track_caller]
fn assert_fails(output: &Output, message: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && errors.contains(message), "{errors}");
    assert!(!errors.contains("panicked"), "{errors}");
}

#[test]
fn any_dropped_submission_of_a_ranking_is_an_error() {
    let (here, _) = crate::trained("");
    let recommend = "recommend run --node 1 2 3 -k 3";
    let sound = watched(&here, &[], recommend);
    assert!(sound.status.success() && submissions(&sound) >= 3);
    for fault in ["WATCH_DROP", "WATCH_DROP_COPIES"] {
        for number in 1..=submissions(&sound) {
            let output = watched(&here, &[(fault, &number.to_string())], recommend);
            assert_fails(&output, "dropped some of the device's work");
            assert!(output.stdout.is_empty());
        }
    }
}

/// The fault strikes ever later in the same training, which resumes from what the last one left.
fn assert_a_training_survives(fault: &str, message: &str) {
    let (here, _) = crate::trained("");
    let train = format!("{TRAIN} {QUICK}");
    std::fs::remove_dir_all(here.path("run")).unwrap();
    here.run(&train.replace("--out run", "--out unbroken"));
    let mut failures_with_a_checkpoint = 0;
    for number in (0..).map(|turn| 1 << turn) {
        let had_checkpoint = here.path("run/checkpoint.zip").exists();
        let output = watched(&here, &[(fault, &number.to_string())], &train);
        if submissions(&output) < number {
            assert!(output.status.success());
            break;
        }
        assert_fails(&output, message);
        assert!(!here.path("run/model.safetensors").exists());
        assert!(here.path("run/checkpoint.zip").exists() || !had_checkpoint);
        failures_with_a_checkpoint += usize::from(had_checkpoint);
    }
    assert!(failures_with_a_checkpoint > 0);
    assert!(here.bytes("run/model.safetensors") == here.bytes("unbroken/model.safetensors"));
}

#[test]
fn dropped_work_ends_a_training_and_keeps_its_checkpoint() {
    assert_a_training_survives("WATCH_DROP", "dropped some of the device's work");
}

#[test]
fn a_dropped_pass_ends_a_profiled_training() {
    let (here, _) = crate::trained("");
    let train = format!("train split/train.txt --out profiled --profile --min-steps 5 {QUICK}");
    for number in ["6", "40", "90"] {
        let output = watched(&here, &[("WATCH_DROP_PASS", number)], &format!("{train} --force"));
        assert_fails(&output, "dropped some of the device's work");
    }
}

#[test]
fn dropped_work_is_not_timed() {
    let here = Workspace::new();
    here.write("edges.txt", "1 2\n2 3\n");
    let timed = |settings: &[(&str, &str)]| {
        command(&here, settings, "time spmm edges.txt").write_stdin("3\n").output().unwrap()
    };
    let sound = timed(&[]);
    assert!(sound.status.success() && !sound.stdout.is_empty());
    // The last submission only fetches the receipt.
    let with_the_work = (submissions(&sound) - 1).to_string();
    assert_fails(&timed(&[("WATCH_DROP", &with_the_work)]), "dropped some of the device's work");
}

#[test]
fn a_lost_device_ends_a_training_and_keeps_its_checkpoint() {
    assert_a_training_survives("WATCH_LOSE", "the device was lost");
}

#[test]
fn the_cap_follows_what_the_driver_has_free() {
    let (here, _) = crate::trained("");
    let notices = |free: u64| {
        let output = watched(&here, &[("WATCH_FREE", &free.to_string())], "recommend run --all");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(notices(10 << 20).contains("streams through 8.0 MiB"));
    assert!(!notices(1 << 30).contains("streams"));
}

#[test]
fn doctor_passes_a_sound_adapter_and_fails_a_broken_one() {
    let here = Workspace::new();
    let report = here.json("doctor");
    assert_eq!(report["passed"], true);
    assert!(report["checks"].as_array().unwrap().len() >= 7);
    assert!(report["timings"][0]["seconds"].as_f64().unwrap() > 0.0);

    // Here every submission is confirmed, so only the values can show the fault.
    let output = watched(&here, &[("WATCH_DROP", "kernels")], "doctor");
    assert_fails(&output, "cannot be trusted");
    let report = String::from_utf8(output.stdout).unwrap();
    for check in ["dense", "sparse", "loss", "training learns", "top-K", "second stage"] {
        assert!(report.contains(&format!("FAILED  {check}")), "{report}");
    }
}
