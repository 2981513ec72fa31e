use crate::common::command::{QUICK, Workspace, rows};
use crate::trained;

const TEAMS: [&str; 3] = ["red", "=blue", "dark green"];

/// Three rings of 30 nodes. One node in two has its team's feature, and node 90 has no link.
fn teams() -> Workspace {
    let here = Workspace::new();
    let links =
        (0..90).flat_map(|node| [3, 6].map(|step| format!("{node} {}\n", (node + step) % 90)));
    here.write("edges.txt", links.collect::<String>());
    let row =
        |node: usize| [0, 1, 2].map(|team| u8::from(node % 3 == team && node.is_multiple_of(2)));
    let features =
        (0..91).map(|node| format!("{node},{}\n", row(node).map(|v| v.to_string()).join(",")));
    here.write("features.csv", "id,a,b,c\n".to_owned() + &features.collect::<String>());
    let labels = |nodes: std::ops::Range<usize>| {
        nodes.map(|n| format!("{n},{}\n", TEAMS[n % 3])).collect::<String>()
    };
    here.write("train.csv", "node,label\n".to_owned() + &labels(0..12));
    here.write("test.csv", labels(12..91));
    here
}

const CLASSIFY: &str = "classify edges.txt --features features.csv --labels train.csv";

#[test]
fn labels_spread_to_nodes_without_features_and_reach_nodes_without_links() {
    let here = teams();
    let result = here.json(&format!("{CLASSIFY} --test test.csv --out found.tsv"));
    assert_eq!(result["accuracy"], 1.0);
    let found = here.text("found.tsv");
    assert!(found.starts_with("node\tlabel\tprobability\n") && rows(&found).len() == 91);
    for (node, row) in rows(&found).iter().enumerate() {
        assert!(
            row[..2] == [&node.to_string(), TEAMS[node % 3]]
                && row[2].parse::<f32>().unwrap() > 0.34
        );
    }
    here.run(&format!("{CLASSIFY} --out again.tsv"));
    assert_eq!(here.text("again.tsv"), found);

    let accuracy = |flags| {
        here.json(&format!("{CLASSIFY} --test test.csv {flags}"))["accuracy"].as_f64().unwrap()
    };
    assert!(
        accuracy("--power-steps 0") < 0.7
            && accuracy("--inference-share 0.4 --power-steps 8") > 0.95
    );
    assert!(accuracy("--batch 5 --epochs 40") > 0.95);
    let stopped =
        here.json(&format!("{CLASSIFY} --valid test.csv --learning-rate 0.1 --epochs 9999"));
    assert!(stopped["epochs"].as_u64().unwrap() < 9999 && stopped["valid_accuracy"] == 1.0);
}

#[test]
fn files_as_people_save_them_give_the_same_labels() {
    let here = teams();
    here.run(&format!("{CLASSIFY} --epochs 10 --out clean.csv"));
    assert!(here.text("clean.csv").contains("\"'=blue\""));
    let features = here.text("features.csv");
    let labels = here.text("train.csv");
    let indexed = |text: &str| -> String {
        let place = |row: usize| row.checked_sub(1).map(|row| row.to_string()).unwrap_or_default();
        text.lines().enumerate().map(|(row, line)| format!("{},{line}\n", place(row))).collect()
    };
    let changes: [&dyn Fn(&str) -> String; 7] = [
        &|text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n").replace(',', ";")),
        &|text| text.lines().skip(1).map(|line| line.replace(',', "\t") + "\n").collect(),
        &|text| {
            format!(
                "# a note\n{}",
                text.replace("id,a,b,c", ",0,1,2").replace("node,label", "who,team")
            )
        },
        &|text| {
            text.lines()
                .take(1)
                .chain(text.lines().rev().take(text.lines().count() - 1))
                .collect::<Vec<_>>()
                .join("\n")
        },
        &indexed,
        &|text| indexed(&text.replace("id,", "user,")),
        &|text| {
            text.replace("id,", "paper,")
                .replace(",1\n", ",True\n")
                .replace("label\n", "label\n40,NaN\n41,\n")
        },
    ];
    for change in changes {
        here.write("features.csv", change(&features));
        here.write("train.csv", change(&labels));
        here.run(&format!("{CLASSIFY} --epochs 10 --out other.csv --force"));
        assert!(here.text("other.csv") == here.text("clean.csv"), "{}", change(&labels));
    }
}

#[test]
fn bad_features_and_labels_are_named() {
    for (file, content, message) in [
        ("features.csv", "id,a\n0,1\n1,x\n", "line 3: `x` in column 2"),
        ("features.csv", "id,a,b\n0,1,2\n1,1,\n", "line 3: it has 2 values"),
        ("features.csv", "id,a\n0,1\n0,2\n", "two rows for the id \"0\""),
        ("features.csv", ",doc,b\n0,2,1\n1,0,1\n2,1,1\n", "name the right one `id`"),
        ("train.csv", "0,a\n1,NA\n", "`NA` could be a label"),
        ("train.csv", "0,0\n1,1\n2,-1\n", "`-1` could be a label"),
        ("features.csv", "id,a\nnobody,1\n", "no row for 90 of 90 nodes"),
        ("features.csv", "", "no value"),
        ("train.csv", "0,a\n0,b\n", "two labels"),
        ("train.csv", "0,a\n1,a\n", "1 different labels"),
        ("train.csv", "x,a\ny,b\n", "labels no node"),
    ] {
        let here = teams();
        here.write(file, content);
        here.fails(1, CLASSIFY, message);
    }
    teams().fails(2, &format!("{CLASSIFY} --dropout 1"), "dropout must be");
}

#[test]
fn init_takes_every_export_and_a_frozen_model_uses_it() {
    let (here, _) = trained("--names");
    let train = format!("train graph.txt --model sgc {QUICK} --force --out");
    for ending in ["npy", "parquet", "tsv", "csv", "w2v"] {
        here.run(&format!("export run --out v.{ending}"));
        here.run(&format!("{train} {ending} --init v.{ending}"));
        assert!(
            here.bytes(&format!("{ending}/model.safetensors"))
                == here.bytes("npy/model.safetensors")
        );
    }
    // No link is new to the vectors, so none moves them.
    here.run(&format!("train graph.txt --valid graph.txt --model lightgcn --layers 0 --learning-rate 0 {QUICK} --init v.npy --out same"));
    here.run("export same --out same.npy");
    assert!(here.bytes("same.npy") == here.bytes("v.npy"));
    here.fails(2, "train graph.txt --init v.npy --out wide", "pass --dim 16");
}
