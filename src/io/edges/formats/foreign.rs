//! Formats that are not read, and how to convert each.

use crate::io::source::is_binary;
use crate::io::text::sample::is_comment;

/// Where a format's mark lies, the mark, and what to say.
const BINARY: [(usize, &[u8], &str); 7] = [
    (257, b"ustar", "this is a tar archive; unpack it, and name the edge list inside"),
    (4, b"1AY&SY", "this is a bzip2 file; unpack it, or pipe it in with `bzcat FILE |` and -"),
    (0, b"\xfd7zXZ", "this is an xz file; unpack it, or pipe it in with `xzcat FILE |` and -"),
    (0, b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"),
    (0, b"\x93NUMPY", "this is a NumPy array; save the edges as text, Parquet or a SciPy .npz"),
    (0, b"ARROW1", "this is an Arrow or Feather file; save it as Parquet"),
    (0, b"SQLite format 3", "this is an SQLite database; export the table as CSV"),
];

pub const JSON_DOCUMENT: &str = "this is one JSON document. Save an object for each link on a line \
    of its own, as `to_json(orient=\"records\", lines=True)` does in pandas";

pub fn binary(start: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let (.., advice) = BINARY.iter().find(|(at, mark, _)| is_binary(start) && has(*at, mark))?;
    Some(advice)
}

pub fn text(start: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(start).to_lowercase();
    let lines = start.lines().filter(|line| !is_comment(line.as_bytes()));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    let first = *words.first()?;
    let follows = |word: &str, next: &str| words.array_windows().any(|pair| pair == &[word, next]);
    let opens_gml = follows("graph", "[") || words.contains(&"graph[");
    let opens_dot = words.iter().take(4).any(|word| word.ends_with('{'));
    let (format, call) = if first.starts_with('<') && start.contains("<graphml") {
        ("GraphML", "read_graphml('FILE')")
    } else if first.starts_with('<') && start.contains("<gexf") {
        ("GEXF", "read_gexf('FILE')")
    } else if ["*vertices", "*network"].contains(&first) {
        ("Pajek", "read_pajek('FILE')")
    } else if opens_gml && ["graph", "graph[", "creator", "version"].contains(&first) {
        ("GML", "read_gml('FILE')")
    } else if opens_dot && ["graph", "graph{", "digraph", "digraph{", "strict"].contains(&first) {
        ("Graphviz DOT", "nx_pydot.read_dot('FILE')")
    } else if ["<?xml", "<!doctype", "<html"].iter().any(|mark| first.starts_with(mark)) {
        return Some("this is XML or a web page, not an edge list".into());
    } else if ["[", "{"].contains(&first) || first.starts_with("[{") {
        return Some(JSON_DOCUMENT.into());
    } else {
        return None;
    };
    Some(format!(
        "this is a {format} file. Convert it to an edge list, which does not keep whether the graph is directed. With networkx and pandas:\n  \
        python -c \"import networkx as nx; nx.to_pandas_edgelist(nx.{call}).to_csv('edges.csv', index=False)\""
    ))
}
