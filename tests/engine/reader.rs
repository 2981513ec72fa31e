use std::collections::BTreeSet;
use std::io::Write;

use proptest::collection::vec;
use proptest::prelude::*;
use xgcn_gpu::{EdgeList, Format, Kind, ReadOptions, Side};

use crate::common::seeded;

fn read_as(
    bytes: impl AsRef<[u8]>,
    kind: Option<Kind>,
    format: Option<Format>,
) -> Result<EdgeList, String> {
    let mut options = ReadOptions::default();
    options.kind = kind;
    options.format = format;
    EdgeList::read_from(bytes.as_ref(), "edges", &options)
        .map_err(|error| xgcn_gpu::cli::with_flags(&error.message()))
}

fn named(edges: &EdgeList) -> BTreeSet<[String; 2]> {
    edges
        .graph
        .outward()
        .pairs()
        .map(|pair| pair.map(|node| edges.ids.name(node).to_owned()))
        .collect()
}

#[track_caller]
fn assert_reads(bytes: impl AsRef<[u8]>, expected: &[[&str; 2]]) {
    let text = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let edges = read_as(bytes, Some(Kind::Directed), None)
        .unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(
        named(&edges),
        expected.iter().map(|pair| pair.map(String::from)).collect(),
        "{text:?}"
    );
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, message: &str) {
    let error = read_as(bytes, None, None).err().expect("the file is refused");
    assert!(error.contains(message), "{error}");
}

#[test]
fn every_way_of_saving_gives_the_same_edges() {
    let plain = "1 2\n2 3\n3 10\n";
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(plain.as_bytes()).unwrap();
    let utf16: Vec<_> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        plain,
        "1\t2\r\n2\t3\r\n3\t10",
        "1,2\r2,3\r3,10\r",
        "\u{feff}source,target\n1,2\n2,3\n3,10\n",
        "# a comment\n\n  1   2  \n% another\n2\t3\n#9 9\n3 10 # a remark\n\n",
        "alpha;beta\n1;2\n;\n2;3\n3;10\n",
        "\"from\",\"to\"\n\"1\",\"2\"\n2, 3\n3 ,10\n",
        "My graph,,\n,,\nSource,Target,Weight\n1,2,0.5\n2,3,\n3,10\n",
        "Who follows whom\n\nfollower followee\n1 2\n2 3\n3 10\n",
        ",a,b\n0,1,2\n1,2,3\n2,3,10\n",
        "Id,Target,Source\n7,2,1\n8,3,2\n9,10,3\n",
        "1 2 {'w': 1, 'x': 2}\n2 3 {}\n3 10 {'w': 1, 'x': 2}\n",
        "1 2 0,5\n2 3 1,5\n3 10 2,5\n",
        "user_id,friend_id,source\n1,2,web\n2,3,web\n3,10,app\n",
        "sender,receiver,subject\n1,2,hi\n2,3,yo\n3,10,hi\n",
        "userId,itemId,start,end\n1,2,100,200\n2,3,120,250\n3,10,130,260\n",
        "id,from_account,to_account\n7,1,2\n8,2,3\n9,3,10\n",
        "id,friend_id,weight\n1,2,7\n2,3,8\n3,10,9\n",
        "source,target\n1,2\n\u{feff}source,target\n2,3\n3,10\n",
        "1,2,a;b\n2,3,c;d\n3,10,e;f\n",
        "sep=;\n1;2\n2;3\n3;10\n",
        "My graph,\n1,2\n2,3\n3,10\n",
        "1 -> 2\n2 -> 3\n3 -> 10\n",
        "1 2\t5\n2 3\t5\n3 10\t5\n",
        "1::2::5\n2::3::4\n3::10::1\n",
        "1,2,\n2,3,\n3,10,\n1,2,\n4,4,\n",
    ];
    for bytes in texts
        .map(|text| text.as_bytes().to_vec())
        .into_iter()
        .chain([gzipped.finish().unwrap(), utf16])
    {
        assert_reads(bytes, &[["1", "2"], ["2", "3"], ["3", "10"]]);
    }
}

#[test]
fn ids_come_back_as_given() {
    let ids = [
        "007",
        "7",
        "9223372036854775808",
        "Zoë",
        "東京",
        "-1",
        "1.0",
        "0",
        "134217728",
        "99999999",
        "nan",
    ];
    let pairs: Vec<_> = ids.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    assert_reads(pairs.iter().map(|[a, b]| format!("{a} {b}\n")).collect::<String>(), &pairs);
    assert_reads(
        "\"Lee, Ann\",Bob Ray\n\"a \"\"b\"\"\",\" c\nd\"\n",
        &[["Lee, Ann", "Bob Ray"], ["a \"b\"", " c\nd"]],
    );
    assert_reads(
        "\"Weird Al\" Y\tBob\nBob\tAnn Lee\n",
        &[["\"Weird Al\" Y", "Bob"], ["Bob", "Ann Lee"]],
    );
}

#[test]
fn a_first_row_is_an_edge_unless_it_is_clearly_a_header() {
    assert_reads("alice bob\nbob carol\n", &[["alice", "bob"], ["bob", "carol"]]);
    assert_reads("alice 1\n2 3\n", &[["alice", "1"], ["2", "3"]]);
    assert_reads("user1 user2\nuser2 user3\n", &[["user1", "user2"], ["user2", "user3"]]);
    assert_reads("user1 user2\nalice bob\n", &[["alice", "bob"]]);
    assert_reads("who,whom,times\nalice,bob,3\n", &[["alice", "bob"]]);
    assert_reads("a,b\nsource,target\nb,c\n", &[["a", "b"], ["source", "target"], ["b", "c"]]);
    assert_reads("a,b,1\nnode,target,1\nb,c,2\n", &[["a", "b"], ["node", "target"], ["b", "c"]]);
}

#[test]
fn marks_inside_ids_are_not_taken_for_the_separator() {
    assert_reads("a b 0,5\nb c 1,2\n", &[["a", "b"], ["b", "c"]]);
    assert_reads("+1 555 01\t+1 555 02\n", &[["+1 555 01", "+1 555 02"]]);
    assert_reads("source,target\n1 2,3 4\n", &[["1 2", "3 4"]]);
    assert_reads("user_a,user_b\nstd::vec,core::ptr\n", &[["std::vec", "core::ptr"]]);
    assert_reads("u v\ngi|1 gi|2\n", &[["gi|1", "gi|2"]]);
}

#[test]
fn a_file_that_reads_two_ways_names_the_flag_that_settles_it() {
    let with = |text: &str, set: fn(&mut ReadOptions)| {
        let mut options = ReadOptions::default();
        set(&mut options);
        named(&EdgeList::read_from(text.as_bytes(), "edges", &options).unwrap())
            .pop_first()
            .unwrap()
    };
    for text in ["std::vec,core::ptr\n", "gi|1 gi|2\n"] {
        assert_refused(text, "--separator");
    }
    assert_eq!(
        with("gi|1 gi|2\n", |options| options.separator = "space".parse().ok()),
        ["gi|1", "gi|2"]
    );
    assert_refused("id,buyer,shop\n1,10,11\n", "--source-column");
    let by_name_and_number = |options: &mut ReadOptions| {
        (options.source_column, options.target_column) = (Some("shop".into()), Some("2".into()))
    };
    assert_eq!(with("id,buyer,shop\n1,10,11\n", by_name_and_number), ["11", "10"]);
    assert_eq!(with("a,b\nc,d\n", |options| options.header = Some(true)), ["c", "d"]);
    assert_eq!(with("from,to\nx,y\n", |options| options.header = Some(false)), ["from", "to"]);
    assert_refused("(1, 2)\n(2, 3)\n", "tuples");
    assert_refused("a,b\n#2020,a\n", "could be a comment or an edge");
    assert_refused("1,2\n#N/A,2\n", "could be a comment or an edge");
    let adjacency = |text| read_as(text, Some(Kind::Directed), Some(Format::Adjacency));
    assert!(
        adjacency("0\t1 2\n1\t2\n").is_err_and(|error| error.contains("--list-separator space"))
    );
    assert_eq!(named(&adjacency("0: 1 2\n").unwrap()), named(&adjacency("0 1 2\n").unwrap()));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    assert_refused(
        "# note\n1 2\r\n3\r\n4 5\n",
        "edges, line 3: an edge needs a source and a target",
    );
    assert_refused(b"a,b\nZo\xeb,c\n", "line 2: the id in column 1 is not UTF-8");
    assert_refused("a,b\n\"c\nd\",e\n\"f,g\nh,i\n", "line 4: a quote opens");
    assert_refused("1 2\n3 4 5 6\n", "line 2: 4 fields");
    assert_refused("Ann Lee Bob Ray\nBob Ray Cy Fox\n", "--format");
    assert_refused("go,rust\n#rust,#go\n", "line 2: this could be a comment or an edge");
    assert_refused("# nothing\n", "no edges");
    assert_refused("", "no edges");
    assert_refused([0x1f, 0x8b, 8, 0, 0, 0], "edges: ");
    assert_refused(b"\x89PNG\0\0", "not a text file");
}

#[test]
fn lines_are_counted_across_blocks() {
    let lines: String = (0..1_500_000).map(|row| format!("{} n{}\r\n", row, row % 1000)).collect();
    assert!(lines.len() > 16 << 20);
    assert_eq!(read_as(&lines, None, None).unwrap().summary.edges, 1_500_000);
    assert_refused(lines + "oops\r\n", "line 1500001:");
}

#[test]
fn a_large_graph_gets_the_kind_that_a_count_would_give() {
    for (one_in, kind, share) in [
        (2, Kind::Directed, "about 50%"),
        (50, Kind::Directed, "2.0%"),
        (125, Kind::Undirected, "0.8%"),
        (1000, Kind::Undirected, "about 0.1%"),
    ] {
        let returned = (0..600_000).step_by(one_in).map(|node| (node + 1, node));
        let text: String = (0..600_000)
            .map(|node| (node, node + 1))
            .chain(returned)
            .map(|(a, b)| format!("{a} {b}\n"))
            .collect();
        let summary = read_as(text, None, None).unwrap().summary;
        assert!(summary.kind == kind && summary.kind_reason.starts_with(share), "{summary:?}");
    }
}

#[test]
fn adjacency_lines_keep_nodes_without_neighbours() {
    let edges =
        read_as("0 0 1 \n1\n2 1\n", Some(Kind::Bipartite), Some(Format::Adjacency)).unwrap();
    assert_eq!((edges.summary.nodes, edges.summary.edges, edges.graph.targets()), (5, 3, 3..5));
    assert_eq!(
        [Side::Source, Side::Target].map(|side| edges.ids.find(side, "1")),
        [Some(1), Some(4)]
    );
}

#[test]
fn the_kind_follows_the_first_rule_that_applies() {
    for (text, kind, edges) in [
        ("% asym unweighted\n1 2\n2 3\n", Kind::Directed, 2),
        ("% bip unweighted\n1 1\n1 2\n", Kind::Bipartite, 2),
        ("1::1::5::978300760\n1::2::5::978300760\n", Kind::Bipartite, 2),
        ("userId,movieId\n1,2\n2,1\n", Kind::Bipartite, 2),
        ("a x\nb x\n", Kind::Bipartite, 2),
        ("1 2\n2 3\n", Kind::Undirected, 2),
        ("1 2\n2 1\n2 3\n3 2\n", Kind::Undirected, 2),
        ("1 2\n2 1\n2 3\n", Kind::Directed, 3),
    ] {
        let summary = read_as(text, None, None).unwrap().summary;
        assert_eq!((summary.kind, summary.edges), (kind, edges), "{text:?}");
    }
    assert_refused("1\t2\t5\t881250949\n2\t3\t4\t881250950\n", "--bipartite");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn written_edges_are_read_back_exactly(ids in vec("[0-9]{1,10}|[ab,;:#%\" \t\n'{é]{1,5}", 6), pairs in vec([0..6u32, 0..6u32], 1..12)) {
        let mut text = b"source\ttarget\n".to_vec();
        for pair in &pairs {
            xgcn_gpu::io::write_edge(&mut text, pair.map(|node| ids[node as usize].as_str()), "").unwrap();
        }
        let edges = read_as(&text, Some(Kind::Bipartite), None).unwrap();
        prop_assert_eq!(named(&edges), pairs.iter().map(|pair| pair.map(|node| ids[node as usize].clone())).collect());
        for node in edges.graph.targets() {
            prop_assert_eq!(edges.ids.find(Side::Target, edges.ids.name(node as u32)), Some(node as u32));
        }
    }

    #[test]
    fn any_text_is_read_or_refused_by_name(text in "[0-9a,;:#%\" \t\r\n{]{0,60}") {
        match read_as(&text, None, None) {
            Ok(edges) => prop_assert!(edges.summary.rows >= edges.summary.edges),
            Err(error) => prop_assert!(error.starts_with("edges")),
        }
    }
}
