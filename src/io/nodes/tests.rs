//! Tables of features as people save them.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::Features;
use crate::Result;
use crate::graph::{Ids, Schema, Side, SparseRows};

fn read(text: &str, nodes: &[&str], schemas: &[&Schema]) -> Result<Features> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let nodes = Ids::of(nodes);
    let mut features = Features::read_table(file.path().to_owned().into(), &nodes, schemas)?;
    features.spell_ids_like(&nodes, Side::Target);
    Ok(features)
}

const NUMBERS: [&str; 4] = ["0", "1", "2", "3"];

fn encoded(text: &str) -> (Vec<String>, SparseRows) {
    let features = read(text, &NUMBERS, &[]).unwrap();
    let rows = features.encode(&features.understand().unwrap().0).unwrap();
    (features.ids().map(String::from).collect(), rows)
}

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let clean = encoded("id,price,tags\n0,1500,a|b\n1,2.5,a\n2,,b|c\n3,40,c\n");
    for text in [
        "0,1500,a|b\n1,2.5,a\n2,NA,b|c\n3,40,c\n",
        "id,price,tags\n0.0,1500,b|a\n1.0,2.5,a\n2.0,,b | c\n3.0,40,c|c\n",
        ",price,tags\n0,1500,a|b\n1,2.5,a\n2,,b|c\n3,40,c\n",
        ",tags,price\n0,a|b,1500\n1,a,2.5\n2,b|c,\n3,c,40\n",
        "price,tags,id\n1500,a|b,0\n2.5,a,1\n,b|c,2\n40,c,3\n",
        "id;price;tags\n0;1.500,0;a,b\n1;2,5;a\n2;;b,c\n3;40;c\n",
        "id\tprice\ttags\n0\t$1,500\t['a', 'b']\n1\t$2.50\t['a']\n2\t\t['b', 'c']\n3\t$40\t['c']\n",
    ] {
        assert_eq!(encoded(text), clean, "{text}");
    }
}

#[test]
fn a_vector_in_a_cell_is_its_columns() {
    let columns = encoded("id,x,y\n0,0.5,1\n1,0,2\n2,,\n3,-1,3\n");
    assert_eq!(encoded("id\tv\n0\t[0.5, 1]\n1\t[0, 2]\n2\t\n3\t[-1 3]\n"), columns);
}

#[test]
fn a_header_is_told_from_a_new_node() {
    for (text, first_id) in [
        ("newbie,20,Rome\nann,30,Oslo\n", "newbie"),
        ("who,age,city\nann,30,Oslo\n", "ann"),
        ("thing,0,1,2\nann,5,6,7\n", "ann"),
        ("0,1,id\n5,6,ann\n", "ann"),
    ] {
        assert_eq!(read(text, &["ann"], &[]).unwrap().ids().next().unwrap(), first_id, "{text}");
    }
}

#[test]
fn later_rows_are_read_as_the_first_were() {
    let first = "id,day,kind\n0,25/12/2023,7\n1,01/12/2024,x\n2,31/12/2024,7\n3,,x\n";
    let first = read(first, &NUMBERS, &[]).unwrap();
    let (schema, _) = first.understand().unwrap();
    let later = read("id,kind,day\n8,7,01/12/2024\n9,5,soon\n", &NUMBERS, &[&schema]).unwrap();
    let rows = later.encode(&schema).unwrap();
    assert_eq!(rows.to_dense(), [[0.0, 1.0, 0.0, 1.0, 0.0], [0.0; 5]].concat());
    let warnings = later.unread_cells(&schema).unwrap();
    assert!(warnings.len() == 2 && warnings[0].contains("`day`, such as `soon`"), "{warnings:?}");
}

#[test]
fn what_is_ambiguous_is_named() {
    let error = read("id,a,a\n0,1,2\n1,3,4\n", &NUMBERS, &[]).err().unwrap();
    assert!(error.to_string().contains("two columns named `a`"));
    let dates = read("id,day,n\n0,01/02/2024,1\n1,03/04/2024,2\n", &NUMBERS, &[]).unwrap();
    assert!(dates.understand().unwrap().1[1].contains("days and months"));
}

#[test]
fn any_table_is_refused_or_gives_finite_rows() {
    let cells = [
        "",
        "0",
        "1",
        "-2.5",
        "1e38",
        "NA",
        "a",
        "a|b",
        "1,5",
        "[1.5 2]",
        "2024-01-31",
        "id",
        "true",
        "é",
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut encoded = 0;
    for _ in 0..400 {
        let width = *[1, 3, 20].choose(&mut rng).unwrap();
        let kinds = rng.random_range(2..=cells.len());
        let line = |id: usize| {
            let row = (0..width).map(|_| *cells[..kinds].choose(&mut rng).unwrap());
            format!("{id}\t{}\n", row.collect::<Vec<_>>().join("\t"))
        };
        let text: String = (0..6).map(line).collect();
        let Ok(features) = read(&text, &NUMBERS, &[]) else { continue };
        let Ok((schema, _)) = features.understand() else { continue };
        let rows = features.encode(&schema).unwrap();
        assert!(rows.values.iter().all(|value| value.abs() <= 2.001), "{text}");
        encoded += 1;
    }
    assert!(encoded > 200, "{encoded}");
}
