use crate::common::command::{QUICK, Workspace, lists};
use crate::trained;

#[test]
fn exported_vectors_give_the_recommended_scores() {
    for (flags, targets) in [("--names", "v.npy"), ("--directed", "v.target.npy")] {
        let (here, _) = trained(flags);
        here.run("export run --out v.npy");
        let ids = here.text("v.npy.ids.txt");
        let vector = |file: &str, id: &str| {
            let bytes = here.bytes(file);
            let array = npyz::NpyFile::new(&bytes[..]).unwrap();
            assert_eq!(array.shape(), [600, 16]);
            array.into_vec::<f32>().unwrap()
                [16 * ids.lines().position(|line| line == id).unwrap()..][..16]
                .to_vec()
        };
        let source = ids.lines().nth(9).unwrap();
        let best =
            &here.json(&format!("recommend run --no-rerank --node {source}"))["recommendations"][0];
        let target = vector(targets, best["target"].as_str().unwrap());
        let product: f32 = vector("v.npy", source).iter().zip(target).map(|(a, b)| a * b).sum();
        assert!((f64::from(product) - best["score"].as_f64().unwrap()).abs() < 1e-4);
    }
}

#[test]
fn nothing_is_overwritten_without_force() {
    let (here, _) = trained("");
    here.run("export run --out v.npy");
    let train = format!("train graph.txt --out run {QUICK}");
    for (command, file) in [
        ("generate --nodes 50 --edges 200 --out graph.txt", "graph.txt"),
        ("split graph.txt --out split", "split/train.txt"),
        (&train, "run/model.safetensors"),
        ("export run --out v.npy", "v.npy"),
    ] {
        let before = here.bytes(file);
        here.fails(1, command, "--force");
        assert!(here.bytes(file) == before);
        here.run(&format!("{command} --force"));
        assert!(here.bytes(file) != before);
    }
    here.write("run/notes.txt", "mine");
    here.fails(1, &format!("{train} --force"), "notes.txt");
    here.fails(1, "train graph.txt --out graph.txt --force", "choose another --out");
    here.fails(1, "train graph.txt --out graph.txt/run", "graph.txt/run");
    let names = std::fs::read_dir(here.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with('.')).count(), 0);
}

#[test]
fn a_damaged_or_newer_run_is_refused_by_name() {
    let (here, _) = trained("");
    for file in ["run.json", "graph.safetensors", "model.safetensors"] {
        let path = format!("run/{file}");
        let whole = here.bytes(&format!("run/{file}"));
        here.write(&path, &whole[..whole.len() / 2]);
        here.fails(1, "recommend run --all", file);
        here.write(&path, whole);
    }
    here.write(
        "run/run.json",
        here.text("run/run.json").replace("\"format_version\": 5", "\"format_version\": 99"),
    );
    here.fails(1, "recommend run --all", "format version 99");
    here.fails(1, "recommend split --all", "not a run folder");
}

#[test]
fn a_run_of_each_format_still_opens_and_updates() {
    let here = Workspace::new();
    here.write("new.txt", "newcomer other\n");
    for version in 1..=5 {
        let fixture = format!("{}/tests/fixtures/run-format-{version}", env!("CARGO_MANIFEST_DIR"));
        let expected = std::fs::read_to_string(format!("{fixture}.tsv")).unwrap();
        let run = shlex::try_quote(&fixture).unwrap();
        assert_eq!(lists(&here.run(&format!("recommend {run} --all -k 3"))), lists(&expected));
        here.run(&format!("update {run} new.txt --out updated --force"));
        assert_eq!(lists(&here.run("recommend updated --node newcomer -k 3"))["newcomer"].len(), 3);
    }
}

#[test]
fn ids_survive_each_format_or_are_refused_by_name() {
    let here = Workspace::new();
    let ids = ["007", "9223372036854775808", "=cmd", "a\tb", "say \"hi\"", "two\nlines", "東京"];
    let quoted = ids.map(|id| format!("\"{}\"", id.replace('"', "\"\"")));
    here.write(
        "edges.csv",
        quoted.windows(2).map(|pair| pair.join(",") + "\n").collect::<String>(),
    );
    here.run(&format!("train edges.csv --no-header --out run {QUICK}"));
    for name in ["lists.tsv", "lists.parquet"] {
        assert_eq!(here.json(&format!("recommend run --all --out {name}"))["rows"], 30);
        let mut options = xgcn_gpu::ReadOptions::default();
        options.source_column = Some("source".into());
        options.target_column = Some("target".into());
        assert!(xgcn_gpu::EdgeList::read(here.path(name), &options).unwrap().ids.iter().eq(ids));
    }
    let rows = here.json("recommend run --all -k 1");
    assert!(rows["recommendations"].as_array().unwrap().iter().map(|row| &row["source"]).eq(&ids));
    here.run("export run --out v.tsv");
    let mut table =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(here.path("v.tsv")).unwrap();
    assert!(table.records().map(|row| row.unwrap()[0].to_owned()).eq(ids));
    here.run("recommend run --all --out lists.csv");
    assert!(here.text("lists.csv").contains("\n\"'=cmd\",1,"));
    here.fails(1, "export run --out v.npy", "\"two\\nlines\" holds a line break");
    here.fails(1, "export run --out v.w2v", "\"a\\tb\" holds white space");
}

#[test]
fn a_split_reads_back_exactly_and_never_replaces_its_input() {
    let here = Workspace::new();
    here.write("films.csv", "user,item\nann,Alien\nbob,1917\nbob,300\ncy,300\n");
    here.run("split films.csv --valid 0 --test 0 --out split");
    assert_eq!(here.json("inspect split/train.txt")["edges"], 4);
    here.write("rated.csv", "user,item,stars,day\nann,Alien,4.5,7\nbob,Alien,1,8\n");
    here.run("split rated.csv --weight-column stars --time-column day --out rated");
    assert_eq!(
        here.text("rated/train.txt"),
        "source\ttarget\tweight\ttime\nann\tAlien\t4.5\t7\nbob\tAlien\t1\t8\n"
    );
    here.fails(1, "split split/train.txt --out split --force", "its own split");
}

#[test]
fn a_forced_export_leaves_no_vectors_of_the_earlier_one() {
    let (here, _) = trained("--directed");
    here.run("export run --out v.npy");
    here.run(&format!("train graph.txt --undirected --out run --force {QUICK}"));
    here.run("export run --out v.npy --force");
    assert!(!here.path("v.target.npy").exists());
}

#[test]
#[cfg(unix)]
fn a_link_to_a_run_is_followed() {
    let here = Workspace::new();
    here.write("edges.txt", "1 2\n2 3\n");
    std::fs::create_dir(here.path("run")).unwrap();
    std::os::unix::fs::symlink("run", here.path("latest")).unwrap();
    here.run("train edges.txt --model ppr --out latest/");
    assert!(here.path("latest").is_symlink() && here.path("run/run.json").exists());
}
