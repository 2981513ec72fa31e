//! Two and three MPI ranks on this machine, beside one. `make test-mpi` runs these.

mod common;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::command::{QUICK, Workspace};
use serde_json::Value;

fn launcher(here: &Workspace, ranks: usize, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.current_dir(here.path("")).args([
        "--oversubscribe",
        "--bind-to",
        "none",
        "-n",
        &ranks.to_string(),
    ]);
    // Containers often run as root. No rank needs a network to reach another.
    command.envs([
        ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
        ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
        ("OMPI_MCA_btl", "^tcp"),
    ]);
    command.arg(env!("CARGO_BIN_EXE_xgcn-gpu")).args(shlex::split(arguments).unwrap());
    command
}

#[track_caller]
fn json(here: &Workspace, ranks: usize, arguments: &str) -> Value {
    let output = launcher(here, ranks, &format!("{arguments} --json")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn number(result: &Value, pointer: &str) -> f64 {
    result.pointer(pointer).and_then(Value::as_f64).unwrap()
}

fn graph(flags: &str) -> Workspace {
    let here = Workspace::new();
    here.run(&format!("generate --out graph.txt {flags}"));
    here
}

#[test]
fn recall_is_that_of_one_rank_and_the_run_opens_alone() {
    for (graph_flags, flags, counts) in [
        ("--directed", "", &[2, 3][..]),
        ("", "--preset paper --min-steps 9", &[3]),
        ("", "--gpu-memory 4MiB --table-precision f16 --min-steps 10", &[2]),
    ] {
        let here = graph(&format!("--nodes 8001 --edges 60000 {graph_flags}"));
        let train = format!(
            "train graph.txt {QUICK} --rerank-links 500 --baseline-sources 20 {flags} --force --out run"
        );
        let one = json(&here, 1, &train);
        for other in counts.iter().map(|&ranks| json(&here, ranks, &train)) {
            let gap = number(&other, "/test/recall@100") - number(&one, "/test/recall@100");
            assert!(
                gap.abs() < 0.01 && number(&other, "/received_bytes") > 0.0,
                "{flags}: {other} {one}"
            );
        }
        assert_eq!(here.run("recommend run --node 0 8000").lines().count(), 21);
    }
}

#[test]
fn a_log_with_times_gives_the_recall_of_one_rank() {
    let here = Workspace::new();
    here.write("log.csv", common::log::as_csv(&common::log::purchases(8000)));
    let train =
        format!("train log.csv {QUICK} --rerank-links 800 --baseline-sources 0 --force --out run");
    let [one, two] = [1, 2].map(|ranks| number(&json(&here, ranks, &train), "/test/recall@20"));
    assert!(one > 0.3 && (one - two).abs() < 0.05, "{one} {two}");
}

#[test]
fn features_give_the_recall_of_one_rank() {
    let here = Workspace::new();
    here.write("log.csv", common::shop::purchases());
    here.write("items.csv", common::shop::items(0..360));
    let train = format!(
        "train log.csv --features items.csv {QUICK} --baseline-sources 0 --force --out run"
    );
    let [one, two] = [1, 2].map(|ranks| number(&json(&here, ranks, &train), "/test/recall@50"));
    assert!(one > 0.6 && (one - two).abs() < 0.05, "{one} {two}");
    assert_eq!(here.run("recommend run --node 0").lines().count(), 11);
}

#[test]
fn memory_per_rank_falls_with_their_number() {
    let here = graph("--nodes 150000 --edges 300000");
    here.write("valid.txt", "0 149999\n");
    let train = "train graph.txt --valid valid.txt --preset paper --hidden 8 --gate-hidden 4 --batch 64 --dim 256 --epochs 1 --epoch-share 0 --baseline-sources 0 --force --out run";
    let [one, two, three] =
        [1, 2, 3].map(|ranks| number(&json(&here, ranks, train), "/peak_gpu_bytes"));
    // A rank holds its share of three tables, and room for a visiting chunk.
    let table = 150_000.0 * 256.0 * 4.0;
    assert!(one - two > 0.8 * table && two - three > 0.5 * table, "{one} {two} {three}");
}

#[test]
fn classification_is_that_of_one_rank() {
    let here = Workspace::new();
    here.write(
        "edges.txt",
        (0..600).map(|node| format!("{node} {}\n", (node + 3) % 600)).collect::<String>(),
    );
    let features =
        (0..600).map(|node| format!("{node},{},{},{}\n", node % 3 / 2, node % 3 % 2, node % 7));
    here.write("features.csv", features.collect::<String>());
    here.write(
        "labels.csv",
        (0..600).step_by(7).map(|node| format!("{node},c{}\n", node % 3)).collect::<String>(),
    );
    let classify = "classify edges.txt --features features.csv --labels labels.csv --dropout 0 --batch 50 --epochs 30 --inference-share 0.5 --force --out found.tsv";
    let [one, two, three] = [1, 2, 3].map(|ranks| {
        json(&here, ranks, classify);
        let found = here.text("found.tsv");
        let rows = common::command::rows(&found).into_iter();
        rows.map(|row| (row[1].to_owned(), row[2].parse::<f64>().unwrap())).collect::<Vec<_>>()
    });
    for other in [two, three] {
        assert!(
            other.len() == 600
                && one.iter().zip(other).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-3)
        );
    }
}

#[test]
fn a_killed_rank_ends_the_job_and_resuming_finishes_it() {
    let here = graph("--nodes 2000 --edges 16000");
    let train = "train graph.txt --dim 16 --hidden 16 --batch 128 --negatives 32 --epochs 12 --patience 12 --final-epochs 1 --baseline-sources 0 --rerank-links 200";
    json(&here, 2, &format!("{train} --out unbroken"));
    let mut job =
        launcher(&here, 2, &format!("{train} --out run")).stderr(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    let wait_until = |is_over: &mut dyn FnMut() -> bool| {
        while !is_over() {
            assert!(started.elapsed() < Duration::from_secs(120), "the job hangs");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    wait_until(&mut || here.path("run/checkpoint.zip").exists());
    let ranks = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", job.id())).unwrap();
    let last = ranks.split_whitespace().last().unwrap();
    assert!(Command::new("sh").args(["-c", "kill -9 $0", last]).status().unwrap().success());
    wait_until(&mut || job.try_wait().unwrap().is_some());
    assert!(!job.wait().unwrap().success() && !here.path("run/run.json").exists());

    std::fs::create_dir(here.path("other")).unwrap();
    here.write("other/checkpoint.zip", here.bytes("run/checkpoint.zip"));
    json(&here, 2, &format!("{train} --out run --resume"));
    assert!(here.bytes("run/model.safetensors") == here.bytes("unbroken/model.safetensors"));
    assert_eq!(json(&here, 3, &format!("{train} --out other --resume"))["epochs"], 12);
}

#[test]
fn a_failure_on_one_rank_is_an_error_on_all() {
    let here = graph("--nodes 100 --edges 400");
    here.write("taken", "");
    for (flags, message) in
        [("--out taken", "choose another --out"), ("--out run --model lightgcn", "only xgcn")]
    {
        let output = launcher(&here, 2, &format!("train graph.txt {flags}")).output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(message)
        );
    }
}
