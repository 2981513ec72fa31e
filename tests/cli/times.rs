//! Predicting the links that come next, on a synthetic log.

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::Value;
use xgcn_gpu::Run;

use crate::common::command::{QUICK, Workspace, lists, rows};
use crate::common::log::{as_csv, purchases};
use crate::common::rng;

const ROWS: u32 = 6000;
/// The time of the row that a hundred and fifty more follow.
const CUT: u32 = 1_600_000_000 + 60 * (ROWS - 150);

/// The log is in `log.csv`, cut into `split/`, and trained into `run`.
fn trained() -> (Workspace, Value) {
    static TRAINED: OnceLock<(Workspace, Value)> = OnceLock::new();
    let (original, result) = TRAINED.get_or_init(|| {
        let here = Workspace::lasting();
        here.write("log.csv", as_csv(&purchases(ROWS)));
        here.run(&format!("split log.csv --at {CUT} --out split"));
        let result =
            here.json(&format!("train split/train.txt --test split/test.txt --out run {QUICK}"));
        (here, result)
    });
    (original.copy(), result.clone())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn times_beat_recent_popularity_and_a_model_without_them() {
    let (here, result) = trained();
    let without = here.json(&format!(
        "train split/train.txt --test split/test.txt --ignore-times --out plain {QUICK}"
    ));
    let [own, plain] = [&result, &without].map(|result| number(&result["test"]["ndcg@20"]));
    assert!(own > 2.0 * plain, "{own} and {plain}");
    let lead = &result["baselines"]["leads"]["recent popularity"];
    assert!(number(&lead["ndcg@20"]) > number(&lead["ndcg_margin@20"]), "{lead}");
    assert!(without["baselines"]["recent_popularity"].is_null());
    assert_eq!(here.json("evaluate run --test split/test.txt")["ndcg@20"], own);
}

#[test]
fn scores_filters_long_lists_and_streaming_agree_with_the_lists() {
    let (here, _) = trained();
    let output = here.run("recommend run --node u1 u2 u399 -k 160");
    assert!(
        lists(&output)
            .values()
            .all(|list| { list.len() == 160 && list.iter().collect::<HashSet<_>>().len() == 160 })
    );
    assert_eq!(output, here.run("recommend run --node u1 u2 u399 -k 160 --gpu-memory 1MiB"));
    assert_eq!(
        lists(&here.run("recommend run --node u2 -k 500"))["u2"][..160],
        lists(&output)["u2"]
    );

    let pairs: String =
        rows(&output).iter().map(|row| format!("{},{}\n", row[0], row[2])).collect();
    here.write("pairs.csv", format!("user,item\n{pairs}"));
    let scored = here.run("score run pairs.csv");
    assert!(rows(&scored).iter().map(|row| row[2]).eq(rows(&output).iter().map(|row| row[3])));

    here.write("barred.txt", lists(&output)["u2"].join("\n"));
    let others = lists(&here.run("recommend run --node u2 -k 160 --bar barred.txt"));
    assert!(
        others["u2"].len() == 160
            && others["u2"].iter().all(|id| !lists(&output)["u2"].contains(id))
    );
}

#[test]
fn an_update_carries_the_times_on() {
    let (here, _) = trained();
    // An item that no user has yet sells fast, first with times and then without.
    let sales = (100..130).map(|user| [user, 9999, CUT + user]).collect::<Vec<_>>();
    here.write("dated.csv", as_csv(&sales));
    here.write(
        "undated.csv",
        "user,item\n".to_owned()
            + &sales.iter().map(|row| format!("u{},i9999\n", row[0])).collect::<String>(),
    );
    let old_sales: Vec<_> =
        sales.iter().map(|&[user, item, _]| [user, item, 1_600_000_000]).collect();
    here.write("old.csv", as_csv(&old_sales));
    let offers = |file: &str| {
        here.run(&format!("update run {file} --out updated --force"));
        here.run("recommend updated --all -k 30").matches("i9999").count()
    };
    let [dated, undated, old] = ["dated.csv", "undated.csv", "old.csv"].map(offers);
    assert!(dated > 100 && undated > 100 && old < 10, "{dated} {undated} {old}");

    here.run("update run log.csv --out whole");
    let whole = Run::load(here.path("whole")).unwrap();
    let log = xgcn_gpu::EdgeList::read(here.path("log.csv"), &Default::default()).unwrap();
    assert_eq!(whole.graph.events(), log.graph.events());
}

#[test]
fn shuffled_times_give_the_model_of_no_times() {
    let here = Workspace::new();
    let mut rows = purchases(2000);
    let mut times: Vec<_> = rows.iter().map(|row| row[2]).collect();
    times.shuffle(&mut rng(1));
    rows.iter_mut().zip(times).for_each(|(row, time)| row[2] = time);
    here.write("log.csv", as_csv(&rows));
    let (_, notices) = here.exits(0, &format!("train log.csv --out shuffled {QUICK}"));
    assert!(
        notices.contains("times come from column \"timestamp\"")
            && notices.contains("are not used")
    );
    here.run(&format!("train log.csv --ignore-times --out plain {QUICK}"));
    assert!(here.bytes("shuffled/model.safetensors") == here.bytes("plain/model.safetensors"));
    here.fails(1, "train log.csv --model recent-popularity --out other", "needs times");
}

#[test]
fn the_saved_vectors_know_the_users_who_came_last() {
    let here = Workspace::new();
    // Three groups that never link with each other. The test holds out all the links of three
    // newcomers, who end the log.
    let mut rng = rng(3);
    let mut log: Vec<_> = (0..3000)
        .map(|time| {
            let user = time / 20 + rng.random_range(0..100);
            [user, 3 * rng.random_range(0..40) + user % 3, time]
        })
        .collect();
    log.extend((0..24).map(|item| [900 + item % 3, item, 4000]));
    here.write("log.csv", as_csv(&log));
    for settings in [QUICK, &QUICK.replace("--final-epochs 1", "--model lightgcn")] {
        here.run(&format!("train log.csv --out run --force {settings}"));
        let output = here.run("recommend run --node u900 u901 u902 -k 10 --no-rerank");
        let group = |id: &str| id[1..].parse::<u32>().unwrap() % 3;
        let in_own_group =
            rows(&output).iter().filter(|row| group(row[0]) == group(row[2])).count();
        assert!(in_own_group >= 24, "{output}");
    }
}

#[test]
fn weights_reach_the_second_stage() {
    let here = Workspace::new();
    // Each user has heavy links to the items of its group, and as many light ones to any items.
    let mut text = "user,item,plays\n".to_owned();
    let mut rng = rng(2);
    for user in (0..300).flat_map(|user| [user; 8]) {
        let own = 6 * rng.random_range(0..30) + user % 6;
        text += &format!("u{user},i{own},50\nu{user},i{},1\n", rng.random_range(0..180));
    }
    here.write("plays.csv", text);
    here.run(&format!("train plays.csv --weight-column plays --out run {QUICK}"));
    // Two newcomers have the same links, to groups 0 and 1, with opposite weights.
    let rows = (0..8).flat_map(|item| [6 * item, 6 * item + 1]).map(|item| {
        let [first, second] = if item % 6 == 0 { [50, 1] } else { [1, 50] };
        format!("a,i{item},{first}\nb,i{item},{second}\n")
    });
    here.write("new.csv", "user,item,plays\n".to_owned() + &rows.collect::<String>());
    here.run("update run new.csv --out run --force");
    let lists = lists(&here.run("recommend run --node a b -k 10"));
    let in_group = |list: &[String], group: u32| {
        list.iter().filter(|id| id[1..].parse::<u32>().unwrap() % 6 == group).count()
    };
    assert!(in_group(&lists["a"], 0) >= 7 && in_group(&lists["b"], 1) >= 7, "{lists:?}");
}

#[test]
fn a_split_cuts_at_a_date_or_takes_last_links() {
    let here = Workspace::new();
    here.write(
        "log.csv",
        "from,to,date\na,b,2024-01-01\na,c,2024-01-02\nb,c,2024-01-03\nc,a,2024-01-04\n\
        a,b,2024-01-05\nb,a,2024-02-01\na,b,2024-02-02\nc,b,2024-02-03\n",
    );
    let pairs = |name: &str| {
        let text = here.text(&format!("parts/{name}.txt"));
        rows(&text).iter().map(|row| row[..2].concat()).collect::<Vec<_>>().join(" ")
    };
    here.run("split log.csv --directed --at 2024-02-01 --out parts");
    assert_eq!(["train", "valid", "test"].map(pairs), ["ab ab ac bc ca", "", "ba cb"]);
    here.run("split log.csv --directed --last 1 --out parts --force");
    assert_eq!(pairs("test"), "ac ba cb");
    here.write("equal.csv", "from,to,time\na,b,5\na,c,5\nb,c,5\nc,a,5\n");
    let (_, said) = here.exits(0, "split equal.csv --directed --last 1 --out parts --force");
    assert!(said.contains("may not be the sources' last links"), "{said}");
    here.fails(1, "split log.csv --directed --at 2030-01-01 --out other", "leaves no test edge");
    here.fails(2, "split log.csv --directed --at 01/02/2024 --out other", "a date like");
    here.fails(2, "split log.csv --at 5 --last 1 --out other", "only one of");
    here.fails(1, "split log.csv --directed --ignore-times --last 1 --out other", "no times");
}

#[test]
fn nothing_from_after_the_cut_reaches_the_training_file() {
    let here = Workspace::new();
    here.write("log.csv", "user,item,stars,time\na,x,4,1\na,y,1,2\na,x,5,8\nb,y,2,8\nb,x,5,9\n");
    here.run("split log.csv --weight-column stars --min-weight 4 --at 5 --out parts");
    assert_eq!(
        rows(&here.text("parts/train.txt")),
        [["a", "x", "4", "1", "1"], ["a", "y", "", "", "0"]]
    );
}

#[test]
fn an_update_finds_the_order_of_days_and_months_for_itself() {
    let (here, _) = trained();
    here.write("new.csv", "user,item,timestamp\nu1,new,25/08/2020\nu2,new,01/10/2020\n");
    here.run("update run new.csv --out run --force");
    let run = Run::load(here.path("run")).unwrap();
    assert_eq!(run.graph.time(run.pair("u2", "new").unwrap()), Some(1_601_510_400.0));
    here.write("new.csv", "user,item,timestamp\nu3,new,1601510400000\n");
    assert!(here.exits(0, "update run new.csv --out other").1.contains("is their unit the same"));
}

#[test]
fn a_weak_model_and_few_sources_are_warned_of() {
    let (here, _) = trained();
    let few = here.text("split/test.txt").lines().take(40).collect::<Vec<_>>().join("\n");
    here.write("few.txt", few);
    let (_, warnings) = here.exits(
        0,
        &format!("train split/train.txt --test few.txt --out weak --no-rerank -q {QUICK}"),
    );
    assert!(warnings.contains("recent popularity, which learns nothing, beats"), "{warnings}");
    assert!(warnings.contains("too few sources"), "{warnings}");
}

#[test]
fn intervals_paired_differences_and_coverage_match_the_lists() {
    let (here, _) = trained();
    let bench = here.json("bench split/train.txt --test split/test.txt --models recent-popularity,popularity --seeds 2");
    let test = here.text("split/test.txt");
    let mut wanted = BTreeMap::<_, HashSet<_>>::new();
    for row in rows(&test) {
        wanted.entry(row[0]).or_default().insert(row[1]);
    }
    here.write("sources.txt", wanted.keys().copied().collect::<Vec<_>>().join("\n"));
    let lists = lists(&here.run("recommend run --nodes sources.txt -k 20"));
    let recalls: Vec<_> = wanted
        .iter()
        .map(|(&source, targets)| {
            let hits = lists[source].iter().filter(|id| targets.contains(id.as_str())).count();
            hits as f64 / targets.len() as f64
        })
        .collect();
    let count = recalls.len() as f64;
    let mean = recalls.iter().sum::<f64>() / count;
    let variance =
        recalls.iter().map(|recall| (recall - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let found = here.json("evaluate run --test split/test.txt");
    assert!((number(&found["recall@20"]) - mean).abs() < 1e-9 && found["sources"] == recalls.len());
    assert!((number(&found["recall_margin@20"]) / (variance / count).sqrt() - 1.98).abs() < 0.01);
    let shown: HashSet<_> = lists.values().flatten().collect();
    let targets = Run::load(here.path("run")).unwrap().graph.targets().len();
    assert_eq!(found["coverage@20"], shown.len() as f64 / targets as f64);

    let [recent, popular] = [0, 1].map(|row| &bench["rows"][row]);
    let difference = number(&popular["test"]["recall@100"]) - number(&recent["test"]["recall@100"]);
    assert!((number(&popular["lead"]["recall@100"]) - difference).abs() < 1e-9);
    assert!(
        -difference > number(&popular["lead"]["recall_margin@100"]) && recent["lead"].is_null()
    );
    assert!(
        number(&popular["test"]["popular@20"]) > 0.25
            && number(&recent["test"]["popular@20"]) < 0.1
    );
}
