use crate::common::command::{QUICK, Workspace, lists};

const CAP: u64 = 4 << 20;
const SETTINGS: &str = "graph.txt --rerank-links 500 --baseline-sources 0 --min-steps 10";

fn graph(flags: &str) -> Workspace {
    let here = Workspace::new();
    here.run(&format!("generate --nodes 12000 --edges 80000 --out graph.txt {flags}"));
    here
}

fn recall(result: &serde_json::Value) -> f64 {
    result["test"]["recall@100"].as_f64().unwrap()
}

#[test]
fn a_capped_training_keeps_to_its_cap_and_its_recall_in_memory_and_on_disk() {
    let here = graph("--directed");
    let whole = here.json(&format!("train {SETTINGS} {QUICK} --out whole"));
    assert!(whole["peak_gpu_bytes"].as_u64().unwrap() > 4 * CAP);
    let capped = format!("train {SETTINGS} {QUICK} --gpu-memory {CAP} --json");
    let (result, notices) = here.exits(0, &format!("{capped} --out memory"));
    let result: serde_json::Value = serde_json::from_str(&result).unwrap();
    assert!(notices.matches("streams through").count() == 1 && notices.contains("host memory"));
    assert!(result["peak_gpu_bytes"].as_u64().unwrap() <= CAP);
    assert!((recall(&result) - recall(&whole)).abs() < 0.01, "{result} {whole}");

    let mut on_disk = here.command(&format!("{capped} --out disk"));
    let notices = on_disk
        .env("XGCN_SPILL", here.path("spill"))
        .assert()
        .success()
        .get_output()
        .stderr
        .clone();
    assert!(String::from_utf8(notices).unwrap().contains("on disk"));
    assert!(here.bytes("disk/model.safetensors") == here.bytes("memory/model.safetensors"));
    assert_eq!(std::fs::read_dir(here.path("spill")).unwrap().count(), 0);

    here.write("nodes.txt", (0..300).map(|node| format!("{}\n", 37 * node)).collect::<String>());
    here.write(
        "pairs.txt",
        (1..3000).map(|node| format!("{node} {}\n", 4 * node)).collect::<String>(),
    );
    for command in [
        "recommend whole --nodes nodes.txt",
        "evaluate whole --test pairs.txt",
        "score whole pairs.txt",
    ] {
        let (output, notices) = here.exits(0, &format!("{command} --gpu-memory {CAP}"));
        assert!(output == here.run(command) && notices.contains("streams through"), "{command}");
    }
}

#[test]
fn a_cap_that_the_second_stage_cannot_keep_is_refused_before_the_first_epoch() {
    let train = format!("train {SETTINGS} {QUICK} --gpu-memory 3MiB --out run");
    let (_, errors) = graph("--directed").exits(1, &train);
    assert!(errors.contains("raise --gpu-memory") && !errors.contains("epoch"), "{errors}");
}

#[test]
fn a_trained_table_streams_too() {
    let here = graph("");
    let train = format!("train {SETTINGS} {QUICK} --model lightgcn --force --out run");
    let [whole, capped] = [String::new(), format!("--gpu-memory {CAP}")]
        .map(|cap| here.json(&format!("{train} {cap}")));
    assert!(
        capped["peak_gpu_bytes"].as_u64().unwrap() <= CAP
            && (recall(&whole) - recall(&capped)).abs() < 0.01
    );
}

#[test]
fn tables_of_f16_take_less_memory_for_the_same_recall() {
    let here = graph("");
    let train = format!("train {SETTINGS} {QUICK} --no-rerank --force --out run");
    let [full, half, capped] =
        ["f32".to_owned(), "f16".to_owned(), format!("f16 --gpu-memory {CAP}")]
            .map(|flags| here.json(&format!("{train} --table-precision {flags}")));
    let saved = full["peak_gpu_bytes"].as_u64().unwrap() - half["peak_gpu_bytes"].as_u64().unwrap();
    assert_eq!(saved, 5 * 12_000 * 16 * 2);
    assert!([half, capped].iter().all(|other| (recall(other) - recall(&full)).abs() < 0.01));
    assert_eq!(lists(&here.run("recommend run --node 5"))["5"].len(), 10);
}

#[test]
fn a_packed_graph_trains_to_the_same_bytes() {
    let here = Workspace::new();
    let rows = (0..900).map(|at| format!("n{},n{},{},{at}\n", at % 97, at * at % 89, at % 5));
    here.write("edges.csv", "source,target,w,t\n".to_owned() + &rows.collect::<String>());
    let flags = "--weight-column w --time-column t --undirected";
    here.run(&format!("pack edges.csv {flags} --out edges.graph"));
    here.run(&format!("train edges.csv {flags} {QUICK} --out text"));
    here.run(&format!("train edges.graph {QUICK} --out packed"));
    for file in ["run.json", "graph.safetensors", "model.safetensors"] {
        assert!(
            here.bytes(&format!("text/{file}")) == here.bytes(&format!("packed/{file}")),
            "{file}"
        );
    }
    here.fails(2, "inspect edges.graph --directed", "does not fit the graph");
    here.fails(1, "evaluate text --test edges.graph", "packed graph");
    here.fails(1, "pack edges.csv --out edges.csv --force", "would be replaced");
    let mut damaged = here.bytes("edges.graph");
    *damaged.last_mut().unwrap() ^= 1;
    here.write("edges.graph", damaged);
    here.fails(1, "inspect edges.graph", "damaged");
}

#[test]
fn a_cap_that_cuts_no_table_changes_no_byte_of_either_stage() {
    let (here, _) = crate::trained("");
    let files = "split/train.txt --valid split/valid.txt --test split/test.txt";
    let (_, notices) =
        here.exits(0, &format!("train {files} {QUICK} --gpu-memory 8MiB --out capped"));
    assert!(notices.contains("streams through"), "{notices}");
    assert!(here.bytes("capped/model.safetensors") == here.bytes("run/model.safetensors"));
}
