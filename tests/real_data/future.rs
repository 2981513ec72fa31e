//! The links that come next, in real logs that were cut at a moment.

use serde_json::Value;

use crate::common::command::{Workspace, lists};
use crate::{path, train_and_measure};

macro_rules! logs {
    ($($name:ident: $log:literal $kind:literal keeps $floor:literal,)*) => {$(
        #[test]
        #[ignore = "needs XGCN_DATA"]
        fn $name() {
            let log = concat!("future/", $log);
            let (recall, _) = train_and_measure(&Workspace::new(), log, 100, $kind);
            assert!(recall >= $floor);
        }
    )*};
}

// These floors catch a regression on any driver. docs/accuracy.md has the figures.
logs! {
    college_msg: "college-msg" "--directed" keeps 0.455,
    slow_bitcoin_otc: "bitcoin-otc" "--directed" keeps 0.62,
    slow_math_answers: "math-answers" "--directed" keeps 0.28,
    slow_as_links: "as-links" "--undirected" keeps 0.35,
    slow_wiki_elec: "wiki-elec" "--directed" keeps 0.19,
    slow_wikinews: "wikinews" "--bipartite" keeps 0.28,
    slow_movielens_small: "movielens-small" "--bipartite" keeps 0.28,
}

#[test]
#[ignore = "needs XGCN_DATA"]
fn slow_each_users_next_films() {
    let here = Workspace::new();
    here.run(&format!("train {} --min-weight 4 --out run", path("movielens/train.csv.gz")));
    let metrics: Value =
        here.json(&format!("evaluate run --test {} -k 10", path("movielens/test.csv.gz")));
    let lists = lists(&here.run("recommend run --all -k 10"));
    let films = lists.values().flatten().collect::<std::collections::HashSet<_>>().len();
    println!("movielens: ndcg@10 {}, {films} films", metrics["ndcg@10"]);
    assert!(metrics["ndcg@10"].as_f64().unwrap() >= 0.112 && films >= 474);
}
