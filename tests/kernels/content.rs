//! The second stage's kernels for the content of nodes.

use xgcn_gpu::Gpu;
use xgcn_gpu::graph::{Content, Encoder, Graph, Schema};
use xgcn_gpu::ranking::Request;
use xgcn_gpu::rerank::{ContentTables, FeatureSet, Pairs};

use crate::common::dense::{Dense, dot};
use crate::common::rng;
use crate::pairs::{query, random_graph};
use crate::run_twice;

const NODES: usize = 200;
const DIM: usize = 12;

/// Rows of length one, after these steps of propagation.
fn smoothed(graph: &Graph, content: &Dense, steps: usize) -> Dense {
    let links = graph.both_ways();
    let scale = |node: usize| (1.0 + links.degree(node) as f64).powf(-0.5);
    let table = (0..steps).fold(content.clone(), |table, _| {
        table.map(|node, column, _| {
            let others = links.row(node).iter().map(|&other| other as usize).chain([node]);
            others.map(|other| scale(node) * scale(other) * table.at(other, column)).sum()
        })
    });
    table.map(|node, _, value| value / dot(table.row(node), table.row(node)).sqrt())
}

pub fn similarities_and_the_likest_targets(gpu: &Gpu) {
    let graph = random_graph(NODES, 400, true);
    let own = smoothed(&graph, &Dense::random(&mut rng(1), NODES, DIM), 0);
    let [near, wide] = [2, 6].map(|steps| smoothed(&graph, &own, steps));
    let schema = Schema { rules: Vec::new() };
    let encoders = vec![Encoder { side: None, schema, dim: DIM, projection: Vec::new() }];
    let graph = graph
        .with_content(Content::from_parts(encoders, &[0.0; DIM], own.to_f32(), NODES).unwrap());

    // The last node has no link.
    let sources = [3, 70, NODES as u32 - 1];
    let pairs = Pairs::new(gpu, query(gpu, &graph, &sources), 32, FeatureSet::of(&graph));
    let earlier = |slot: usize| (0..24).map(move |place| (8 * place + slot) as u32);
    let rows = (0..sources.len()).flat_map(|slot| earlier(slot).chain([0; 8]));
    pairs.candidates.write(&rows.collect::<Vec<_>>());
    let request = Request::new(gpu, &graph, &sources, 1, 0).unwrap();
    let tables = ContentTables::upload(gpu, &graph).unwrap();
    run_twice(gpu, |program| {
        let lists = tables.likest(program, &pairs, &request, 8);
        pairs.add_lists(program, &lists, 24);
        tables.compare(program, &pairs);
    });

    let candidates = pairs.candidates.read().unwrap();
    let features = Dense::of(&pairs.features);
    let mut repeats = 0;
    for (slot, &source) in sources.iter().enumerate() {
        let product = |of_source: &Dense, of_target: &Dense, target: u32| {
            dot(of_source.row(source as usize), of_target.row(target as usize))
        };
        let mut likest: Vec<_> = (0..NODES as u32).collect();
        likest.retain(|&node| node != source && !graph.outward().contains([source, node]));
        likest.sort_by(|&a, &b| product(&near, &own, b).total_cmp(&product(&near, &own, a)));
        likest.truncate(8);
        for node in likest.iter_mut().filter(|node| earlier(slot).any(|other| other == **node)) {
            *node = source;
            repeats += 1;
        }
        assert_eq!(candidates[32 * slot + 24..][..8], likest);
        for (row, &target) in candidates.iter().enumerate().skip(32 * slot).take(32) {
            let wanted = [(&own, &own), (&near, &own), (&near, &near), (&wide, &wide)]
                .map(|(of_source, of_target)| 4.0 * product(of_source, of_target, target));
            let found = &features.row(row)[features.cols - 4..];
            assert!(
                found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-4),
                "{found:?} {wanted:?}"
            );
        }
    }
    assert!(repeats > 0);
}
