//! What the targets share: reading with the options that one byte chooses.

use xgcn_gpu::{EdgeList, Format, Kind, ReadOptions};

pub fn read(bytes: &[u8], choice: u8) {
    // Handing work to another thread would take longer than the work. Only the first call counts.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    let mut options = ReadOptions::default();
    options.kind = [None, Some(Kind::Directed), Some(Kind::Undirected), Some(Kind::Bipartite)]
        [usize::from(choice & 3)];
    options.weight_column = (choice & 4 > 0).then(|| "3".to_owned());
    match choice >> 3 & 15 {
        1 => options.format = Some(Format::Adjacency),
        2 => options.format = Some(Format::Edges),
        3 => options.header = Some(true),
        4 => options.header = Some(false),
        5 => options.time_column = Some("time".to_owned()),
        6 => (options.source_column, options.target_column) = (Some("2".into()), Some("to".into())),
        7 => options.separator = "::".parse().ok(),
        8 => options.list_separator = ",".parse().ok(),
        9 => options.min_weight = Some(2.0),
        10 => options.time_column = Some("3".to_owned()),
        11 => options.label_column = Some("3".to_owned()),
        _ => {}
    }
    if let Ok(EdgeList { ids, graph, summary }) = EdgeList::read_from(bytes, "input", &options) {
        assert!(ids.len() == graph.nodes() && summary.edges <= summary.rows);
        assert!(
            graph.outward().pairs().all(|link| link[0] != link[1] && graph.weight(link) >= 0.0)
        );
    }
}
