//! Features of nodes, and nodes that have no links.

use std::collections::HashSet;
use std::sync::OnceLock;

use crate::common::command::{QUICK, Workspace, links, lists, rows};
use crate::common::shop::{self, CUSTOMERS, DEPARTMENTS, SOLD_ITEMS};

const ITEMS: u32 = SOLD_ITEMS + 60;
const BOTH_SIDES: &str = "--features items.csv --source-features users.csv --baseline-sources 0";

/// A copy of the shop's files and its run, and what the training said.
fn trained_shop() -> (Workspace, &'static str) {
    static SHOP: OnceLock<(Workspace, String)> = OnceLock::new();
    let (original, said) = SHOP.get_or_init(|| {
        let here = Workspace::lasting();
        here.write("log.csv", shop::purchases());
        here.write("items.csv", shop::items(0..ITEMS));
        here.write("users.csv", shop::customers(0..CUSTOMERS));
        let (_, said) = here.exits(0, &format!("train log.csv {BOTH_SIDES} {QUICK} --out run"));
        (here, said)
    });
    (original.copy(), said)
}

/// The share of the rows whose item is of its customer's department.
fn share_in_department(recommended: &str) -> f64 {
    let department = |id: &str| id.parse::<u32>().unwrap() % DEPARTMENTS;
    let rows = rows(recommended);
    let right = rows.iter().filter(|row| department(row[0]) == department(row[2]));
    right.count() as f64 / rows.len() as f64
}

fn among(here: &Workspace, run: &str, items: std::ops::Range<u32>, flags: &str) -> f64 {
    here.write("allowed.txt", items.map(|item| format!("{item}\n")).collect::<String>());
    share_in_department(
        &here.run(&format!("recommend {run} --all -k 5 --allow allowed.txt {flags}")),
    )
}

#[test]
fn each_column_is_explained() {
    let (_, said) = trained_shop();
    for phrase in [
        "features of 360 targets from items.csv",
        "`title`: left out, free text",
        "`price`: a number",
        "`colour`: 4 categories",
        "`tags`: 13 tags, split at `|`",
        "`currency`: left out, it does not vary",
        "`region_code`: 6 categories",
        "60 nodes have features and no link",
    ] {
        assert!(said.contains(phrase), "{phrase}: {said}");
    }
}

#[test]
fn items_without_links_are_offered_to_the_right_customers() {
    let (here, _) = trained_shop();
    for flags in ["", "--no-rerank"] {
        assert!(among(&here, "run", SOLD_ITEMS..ITEMS, flags) > 0.9, "{flags}");
    }
    let lists = lists(&here.run("recommend run --all -k 50"));
    let is_unsold = |item: &String| item.parse::<u32>().unwrap() >= SOLD_ITEMS;
    assert!(lists.values().filter(|list| list.iter().any(is_unsold)).count() > lists.len() / 2);
}

#[test]
fn an_update_takes_in_new_nodes_and_moves_no_other() {
    let (here, _) = trained_shop();
    here.write("new-items.csv", shop::items(ITEMS..ITEMS + 60));
    here.write("new-users.csv", shop::customers(CUSTOMERS..CUSTOMERS + 6));
    let summary =
        here.json("update run --target-features new-items.csv --features new-users.csv --out run2");
    assert_eq!([&summary["new_nodes"], &summary["described_nodes"]], [66, 66]);
    assert!(among(&here, "run2", ITEMS..ITEMS + 60, "") > 0.9);
    assert!(share_in_department(&here.run("recommend run2 --node 240 241 242 243 -k 10")) > 0.8);

    here.run("export run --out before.tsv");
    here.run("export run2 --out after.tsv");
    let after = here.text("after.tsv");
    let after: HashSet<_> = after.lines().collect();
    assert!(here.text("before.tsv").lines().all(|line| after.contains(line)));

    // A corrected row moves an item that has no link, here to the next department.
    here.write("fixed.csv", shop::items(301..302).replace("\n301,", "\n300,"));
    here.run("update run --features fixed.csv --out run3");
    here.write("pairs.csv", "user,item\n0,300\n1,300\n");
    let prefers_the_first = |run: &str| {
        let scores = here.json(&format!("score {run} pairs.csv"));
        scores["scores"][0]["score"].as_f64() > scores["scores"][1]["score"].as_f64()
    };
    assert!(prefers_the_first("run") && !prefers_the_first("run3"));
}

#[test]
fn the_order_of_rows_changes_no_byte_and_other_features_are_another_training() {
    let (here, _) = trained_shop();
    let items = shop::items(0..ITEMS);
    let (header, body) = items.split_once('\n').unwrap();
    let reversed: String = body.lines().rev().map(|line| format!("{line}\r\n")).collect();
    here.write("items.csv", format!("\u{feff}{header}\r\n{reversed}"));
    here.run(&format!("train log.csv {BOTH_SIDES} {QUICK} --out again"));
    assert!(here.bytes("run/model.safetensors") == here.bytes("again/model.safetensors"));

    here.write("items.csv", items.replace("red", "blue"));
    here.fails(
        1,
        &format!("train log.csv {BOTH_SIDES} {QUICK} --out run --resume"),
        "features have changed",
    );
}

#[test]
fn features_that_do_not_fit_are_refused_by_name() {
    let (here, _) = trained_shop();
    let train = "train log.csv --out other --features";
    for (text, code, message) in [
        ("id,kind\n1,a\n2,a\n3,b\n4,b\n", 1, "--source-features or --target-features"),
        ("item,kind\n1,a\n2,a\n1,b\n", 1, "two rows for the id \"1\""),
        ("item,kind\nx,a\ny,a\nz,b\n", 1, "has no row for 300 of 300 nodes"),
        ("item,title\n1,a\n2,b\n3,c\n", 1, "`title`: left out, free text"),
        ("item,kind\n1,a\n2,a,b\n", 1, "has to be quoted"),
        ("item,kind\n1,a\n,a\n", 1, "id is missing"),
    ] {
        here.write("bad.csv", text);
        here.fails(code, &format!("{train} bad.csv"), message);
    }
    here.fails(2, &format!("{train} items.csv --target-features items.csv"), "one side");
    here.fails(2, &format!("{train} items.csv --model ppr"), "takes no --features");
    here.fails(
        2,
        "train log.csv --directed --target-features items.csv --out other",
        "one set of nodes",
    );
    here.write("bad.csv", "item,price\n900,5\n");
    here.fails(1, "update run --features bad.csv --out other", "no column `colour`");
    here.fails(2, "update run --out other", "new edges, or --features");
    here.run("train log.csv --model popularity --out plain");
    here.fails(1, "update plain --features items.csv --out other", "train it with --features");
}

/// Wide features are compressed on the device, and under a cap their tables stream.
#[test]
fn streaming_gives_the_recall_of_a_whole_device() {
    let here = Workspace::new();
    here.run("generate --nodes 3000 --edges 12000 --out graph.txt");
    let neighbours = links(&here.text("graph.txt"));
    let mut table = String::from("id,words\n");
    for (node, others) in &neighbours {
        let words: Vec<_> = others.iter().chain([node]).map(|word| format!("w{word}")).collect();
        table += &format!("{node},{}\n", words.join("|"));
    }
    here.write("words.csv", table);
    let train = format!(
        "train graph.txt --features words.csv {QUICK} --rerank-links 200 --baseline-sources 0 --force --out run"
    );
    let [whole, capped] = ["", "--gpu-memory 6MiB"].map(|cap| here.json(&format!("{train} {cap}")));
    assert!(capped["peak_gpu_bytes"].as_u64().unwrap() <= 6 << 20);
    let [whole, capped] =
        [whole, capped].map(|result| result["test"]["recall@100"].as_f64().unwrap());
    assert!(whole > 0.8 && (whole - capped).abs() < 0.03, "{whole} {capped}");
}

#[test]
fn negatives_are_distinct_pairs_that_are_no_links() {
    let here = Workspace::new();
    here.write("path.txt", "a b\nb c\nc d\nd e\n");
    let split = "split path.txt --undirected --valid 0 --test 2 --out parts --force";
    here.fails(1, split, "last edge");
    assert_eq!(here.json(&format!("{split} --any-edge --negatives"))["negatives"], 2);
    here.run(&format!("{split} --any-edge --negatives 6"));
    let sorted = |line: &str| {
        line.split('\t').collect::<std::collections::BTreeSet<_>>().into_iter().collect::<String>()
    };
    let mut pairs: Vec<_> = here.text("parts/negatives.txt").lines().map(sorted).collect();
    pairs.sort();
    assert_eq!(pairs, ["ac", "ad", "ae", "bd", "be", "ce"]);
    here.fails(1, &format!("{split} --any-edge --negatives 7"), "only 6 pairs");
}

#[test]
fn a_log_with_times_is_split_trained_and_scored() {
    let here = Workspace::new();
    let log = crate::common::log::purchases(4000);
    here.write("log.csv", crate::common::log::as_csv(&log));
    let items = (0..450).map(|item| format!("i{item},kind{}\n", item % 4));
    here.write("items.csv", "item,kind\n".to_owned() + &items.collect::<String>());
    here.run("split log.csv --valid 0 --test 200 --negatives 2000 --out parts");
    here.run(&format!("train parts/train.txt --bipartite --features items.csv {QUICK} --rerank-links 400 --baseline-sources 0 --out run"));
    let metrics = here.json("score run parts/test.txt --negatives parts/negatives.txt");
    assert!(
        metrics["auc"].as_f64().unwrap() > 0.8
            && metrics["average_precision"].as_f64().unwrap() > 0.3,
        "{} {}",
        metrics["auc"],
        metrics["average_precision"]
    );
}
