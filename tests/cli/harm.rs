//! No command loses, exposes or garbles what the user has.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::common::command::Workspace;

const TRAIN: &str = "train edges.txt --model popularity --force --out";

fn with_run() -> Workspace {
    let here = Workspace::new();
    here.write("edges.txt", "1 2\n2 3\n3 4\n");
    here.run(&format!("{TRAIN} run"));
    here
}

fn hidden_names(here: &Workspace) -> Vec<String> {
    let names = fs::read_dir(here.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with('.')).collect()
}

#[test]
fn force_spares_the_files_of_others() {
    let here = with_run();
    for (command, file) in [
        (TRAIN, "model.safetensors"),
        (TRAIN, "run.json"),
        (TRAIN, "checkpoint.zip"),
        ("split edges.txt --force --out", "train.txt"),
    ] {
        let folder = file.replace('.', "-");
        fs::create_dir(here.path(&folder)).unwrap();
        here.write(&format!("{folder}/{file}"), "mine");
        here.fails(1, &format!("{command} {folder}"), "will not be deleted");
        assert_eq!(here.text(&format!("{folder}/{file}")), "mine");
    }
    here.write("run/run.json", "damaged");
    here.run(&format!("{TRAIN} run"));
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_a_run() {
    let here = with_run();
    here.write("ids.csv", "1\n");
    here.write("labels.csv", "1,a\n4,b\n");
    std::os::unix::fs::symlink("ids.csv", here.path("link.csv")).unwrap();
    for (command, file) in [
        ("recommend run --nodes ids.csv", "ids.csv"),
        ("recommend run --all --bar link.csv", "ids.csv"),
        ("classify edges.txt --labels labels.csv", "labels.csv"),
        ("classify edges.txt --labels labels.csv", "edges.txt"),
        ("report run --test edges.txt", "edges.txt"),
        ("pack edges.txt", "edges.txt"),
        ("report run", "run/run.json"),
        ("pack edges.txt", "run/graph.safetensors"),
    ] {
        let before = here.bytes(file);
        here.fails(1, &format!("{command} --out {file} --force"), "choose another --out");
        assert_eq!(here.bytes(file), before);
    }
}

#[test]
fn what_replaces_a_private_output_is_private() {
    let here = with_run();
    here.run("recommend run --all --out lists.csv");
    let private = [
        ("run", 0o700),
        ("run/run.json", 0o600),
        ("run/graph.safetensors", 0o640),
        ("lists.csv", 0o600),
    ];
    for (name, mode) in private {
        fs::set_permissions(here.path(name), Permissions::from_mode(mode)).unwrap();
    }
    here.run("update run edges.txt --out run --force");
    here.run("recommend run --all --out lists.csv --force");
    for (name, mode) in private {
        assert_eq!(
            here.path(name).metadata().unwrap().permissions().mode() & 0o777,
            mode,
            "{name}"
        );
    }
}

#[test]
fn a_reader_sees_the_old_run_or_the_new_one() {
    let here = with_run();
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            while !is_done.load(Relaxed) {
                xgcn_gpu::Run::load(here.path("run")).unwrap();
            }
        });
        for node in 5..60 {
            here.write("new.txt", format!("1 {node}\n"));
            here.run("update run new.txt --out run --force");
        }
        is_done.store(true, Relaxed);
        reader.join().unwrap();
    });
}

#[test]
fn ctrl_c_leaves_nothing_hidden_and_a_kill_nothing_for_good() {
    let here = with_run();
    for (signal, command) in [
        ("INT", "recommend run --nodes - --out lists.csv"),
        ("INT", "update run - --out new"),
        ("KILL", "recommend run --nodes - --out lists.csv"),
    ] {
        // It waits for its standard input, with the output claimed.
        let mut child = Command::new(env!("CARGO_BIN_EXE_xgcn-gpu"))
            .current_dir(here.path(""))
            .args(command.split(' '))
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let _open_input = child.stdin.take();
        while hidden_names(&here).is_empty() {
            assert!(child.try_wait().unwrap().is_none());
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(!child.wait().unwrap().success());
        assert_eq!(hidden_names(&here).is_empty(), signal == "INT");
    }
    here.run("recommend run --all --out lists.csv");
    assert!(hidden_names(&here).is_empty());
}

#[test]
fn lists_of_ids_have_the_row_limit_and_may_bar_nothing() {
    let here = with_run();
    here.write("long.txt", "1\n".to_owned() + &"x".repeat((16 << 20) + 1));
    for command in
        ["recommend run --nodes", "recommend run --all --bar", "classify edges.txt --labels"]
    {
        here.fails(1, &format!("{command} long.txt"), "longer than 16 MiB");
    }
    here.write("gone.txt", "99\n");
    let (lists, warnings) = here.exits(0, "recommend run --all --bar gone.txt --quiet");
    assert!(lists == here.run("recommend run --all") && warnings.contains("1 of 1 ids"));
}
