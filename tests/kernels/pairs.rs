//! The second stage's kernels.

use std::collections::BTreeSet;

use rand::RngExt;
use xgcn_gpu::gpu::{Array, Matrix, Program};
use xgcn_gpu::graph::{Csr, NodeSet};
use xgcn_gpu::ops::{self, Clock, Neighbourhoods, Query, RankedLists};
use xgcn_gpu::rerank::{
    self, Candidacy, Feature, FeatureSet, PAIR_FEATURES, Pairs, Succession, WALK_CANDIDATES,
};
use xgcn_gpu::{EdgeList, Gpu, Graph, Kind, ReadOptions, Roles};

use crate::common::dense::{Dense, dot};
use crate::common::rng;
use crate::run_twice;

pub fn random_graph(nodes: usize, edges: usize, directed: bool) -> Graph {
    let mut rng = rng(3);
    // The last node has no link.
    let pairs = (0..edges).map(|_| [(); 2].map(|()| rng.random_range(0..nodes as u32 - 1)));
    let mut pairs: Vec<_> = pairs.filter(|[a, b]| a != b).collect();
    (0..edges / 5).for_each(|at| pairs.push([pairs[at][1], pairs[at][0]]));
    let links = Csr::from_pairs(nodes, &pairs);
    if directed { Graph::directed(links) } else { Graph::undirected(links) }
}

pub fn query(gpu: &Gpu, graph: &Graph, sources: &[u32]) -> Query {
    let known: Vec<_> =
        sources.iter().map(|&node| (node, graph.outward().row(node as usize))).collect();
    Query::upload(gpu, sources.len(), &known)
}

fn walk(program: &mut Program, graph: &Graph, pairs: &Pairs, candidacy: Candidacy) {
    let graph = Neighbourhoods::upload(program.gpu(), graph).unwrap();
    rerank::walk(program, &graph, pairs, candidacy);
}

/// The walk's mass after two and after three steps, where no budget cuts it short.
fn masses(links: &Csr, source: usize) -> [Vec<f64>; 2] {
    let step = |from: &[f64], skipped: usize| -> Vec<f64> {
        let arriving = |node: usize| {
            links.row(node).iter().map(|&other| other as usize).filter(|&other| other != skipped)
        };
        (0..links.rows())
            .map(|node| arriving(node).map(|other| from[other] / links.degree(other) as f64).sum())
            .collect()
    };
    let start: Vec<_> = (0..links.rows()).map(|node| f64::from(node == source)).collect();
    let near = step(&step(&start, usize::MAX), source);
    let far = step(&near, source);
    [near, far]
}

fn structure_twin(graph: &Graph, source: usize, target: usize) -> Vec<f64> {
    let links = graph.both_ways();
    let [near, far] = masses(graph.both_ways(), source);
    let has =
        |links: &Csr, from: usize, to: usize| f64::from(links.contains([from as u32, to as u32]));
    let count = |first: &Csr, second: &Csr, node: usize| -> f64 {
        first.row(source).iter().map(|&via| has(second, via as usize, node)).sum()
    };
    let out = graph.outward();
    let into = graph.inward();
    let paths = |node: usize| {
        [(out, out), (out, into), (into, out), (into, into)].map(|(a, b)| count(a, b, node))
    };
    let shared_with = |node: usize| count(links, links, node);
    let degree = |node: usize| links.degree(node) as f64;
    let scale = |node: usize| (degree(node) * degree(source).max(1.0)).powf(-0.5);
    let around =
        || links.row(target).iter().map(|&node| node as usize).filter(|&node| node != source);
    let sum = |term: &dyn Fn(usize) -> f64| around().map(term).sum::<f64>();
    let peak = |term: &dyn Fn(usize) -> f64| around().map(term).fold(0.0, f64::max);
    let shared = |term: &dyn Fn(usize) -> f64| sum(&|node| has(links, source, node) * term(node));
    let cosine = |node: usize| shared_with(node) * scale(node);
    let directed =
        |node: usize, kind: usize| paths(node)[kind] * scale(node) * has(out, node, target);
    let degrees = |node: usize| {
        [
            out.degree(node),
            into.degree(node),
            out.degree(node) + into.degree(node) - links.degree(node),
        ]
        .map(|count| count as f64)
    };
    let three = sum(&|node| near[node] / degree(node));
    let four = sum(&|node| far[node] / degree(node));
    let features = [
        &[
            1e6 * (near[target] + 0.7 * three + 0.5 * four),
            1e4 * near[target],
            1e4 * far[target],
            3.0 * shared_with(target),
        ][..],
        &paths(target).map(|count| 3.0 * count),
        &[
            shared(&|_| 3.0),
            shared(&|node| 10.0 / degree(node).ln_1p()),
            shared(&|node| 100.0 / degree(node)),
            3.0 * shared(&shared_with),
        ],
        &[
            1e5 * three,
            1e4 * sum(&|node| near[node] / degree(node).sqrt()),
            30.0 * sum(&cosine),
            1e5 * four,
        ],
        &[
            3000.0 * sum(&|node| cosine(node).powi(3)),
            300.0 * sum(&|node| directed(node, 1).powi(2)),
            30.0 * sum(&|node| directed(node, 0)),
            30.0 * shared(&|node| shared_with(node) / degree(node)),
        ],
        &[
            30.0 * peak(&cosine),
            100.0 * peak(&|node| has(links, source, node) / degree(node)),
            3.0 * sum(&|node| {
                f64::from(shared_with(node) > 0.0) * (1.0 - has(links, source, node))
            }),
            6.0 * f64::from(graph.is_directed()) * has(out, target, source),
        ],
        &degrees(target),
        &[100.0 * near[source]],
        &degrees(source),
        &[1000.0 * far[source]],
    ];
    features.concat().into_iter().map(f64::ln_1p).collect()
}

/// On a graph this sparse, the walk is exact.
pub fn structure(gpu: &Gpu) {
    const NODES: usize = 128;
    for directed in [false, true] {
        let graph = random_graph(NODES, 230, directed);
        let sources = (90..NODES as u32).collect::<Vec<_>>();
        let pairs = Pairs::new(gpu, query(gpu, &graph, &sources), NODES, FeatureSet::PLAIN);
        pairs
            .candidates
            .write(&(0..pairs.candidates.len()).map(|at| (at % NODES) as u32).collect::<Vec<_>>());
        run_twice(gpu, |program| walk(program, &graph, &pairs, Candidacy::Given));
        let found = Dense::of(&pairs.features);
        let probes = pairs.probes.read().unwrap();
        for (slot, &source) in sources.iter().enumerate() {
            for target in (0..NODES).filter(|&target| target != source as usize) {
                for (column, wanted) in
                    structure_twin(&graph, source as usize, target).into_iter().enumerate()
                {
                    let found = found.at(slot * NODES + target, column);
                    assert!(
                        (found - wanted).abs() < 2e-3,
                        "feature {column} of ({source}, {target}): {found}, not {wanted}"
                    );
                }
            }
            let own = [
                graph.outward().row(source as usize),
                graph.inward().row(source as usize),
                &[source],
            ];
            let own = own.into_iter().find(|nodes| !nodes.is_empty()).unwrap();
            assert_eq!(
                probes[16 * slot..][..16].iter().collect::<BTreeSet<_>>(),
                own.iter().collect()
            );
        }
    }
}

/// The first step follows each link by its weight over eight plus the number of newer ones.
pub fn weighted_first_step(gpu: &Gpu) {
    const NODES: usize = 32;
    let text = "from,to,w,time\n0,1,1,50\n2,0,2,40\n0,3,3,30\n1,4,1,1\n2,4,1,1\n3,5,1,1\n3,6,1,1\n";
    let mut options = ReadOptions::default();
    options.kind = Some(Kind::Directed);
    options.weight_column = Some("w".into());
    let graph = EdgeList::read_from(text.as_bytes(), "log", &options).unwrap().graph;
    let set = FeatureSet::of(&graph);
    let pairs = Pairs::new(gpu, query(gpu, &graph, &[0]), NODES, set);
    pairs.candidates.write(&[2, 4, 5]);
    pairs.write_first_steps(&graph, &[0]);
    let own_features = Dense::random(&mut rng(1), graph.nodes(), set.node_columns());
    let vectors = Roles::new(Dense::random(&mut rng(2), graph.nodes(), 7).table(gpu), None);
    run_twice(gpu, |program| {
        walk(program, &graph, &pairs, Candidacy::Given);
        pairs.affinity(program, &vectors, &own_features.table(gpu));
    });

    let strengths = [1.0 / 8.0, 2.0 / 9.0, 3.0 / 10.0];
    let [first, second, third] = strengths.map(|strength| strength / strengths.iter().sum::<f64>());
    let found = Dense::of(&pairs.features);
    for (row, feature, wanted) in [
        (0, Feature::LinksToSource, 6.0 * (1.0 + (31.0 * second / third).floor())),
        (1, Feature::MassAfterTwoSteps, 1e4 * (first + second) / 2.0),
        (1, Feature::TwoStepPaths, 6.0),
        (1, Feature::PathsInOut, 3.0),
        (2, Feature::MassAfterTwoSteps, 1e4 * third / 3.0),
    ] {
        assert!(
            (found.at(row, feature as usize) - wanted.ln_1p()).abs() < 2e-3,
            "{}",
            feature as usize
        );
    }
    let activity = [own_features.row(4), &own_features.row(0)[4..7], &[0.0]].concat();
    let written = &found.row(1)[Feature::TargetClustering as usize..];
    assert!(
        written.len() == activity.len()
            && written.iter().zip(activity).all(|(a, b)| (a - b).abs() < 1e-6)
    );
    assert_eq!(pairs.probes.read().unwrap(), [3, 1].repeat(8));
}

/// Source 0 has linked to 2. Source 1 linked to 3, then to 2, and then to 4.
pub fn succession(gpu: &Gpu) {
    let mut options = ReadOptions::default();
    options.kind = Some(Kind::Directed);
    let text = "from,to,time\n1,3,1\n1,2,2\n1,4,3\n0,2,4\n";
    let graph = EdgeList::read_from(text.as_bytes(), "log", &options).unwrap().graph;
    let pairs = Pairs::new(gpu, query(gpu, &graph, &[0]), 32, FeatureSet::of(&graph));
    pairs.candidates.write(&[4, 1, 3]);
    run_twice(gpu, |program| {
        Succession::record(program, &graph, &pairs).load(&pairs.write_first_steps(&graph, &[0]));
    });
    let found = Dense::of(&pairs.features);
    for (row, closeness) in [1.0 / 3.0, 0.0, 0.5 / 3.0].into_iter().enumerate() {
        assert!((found.at(row, found.cols - 1) - f64::ln_1p(1e4 * closeness / 3.5)).abs() < 1e-3);
    }
}

/// The candidates of each source, sorted, when the first stage has listed the nodes 1 to 5.
fn chosen(gpu: &Gpu, graph: &Graph, sources: &[u32], allowed: Option<&NodeSet>) -> Vec<Vec<u32>> {
    let mut query = query(gpu, graph, sources);
    query.allowed = allowed.map(|allowed| Array::upload(gpu, allowed.bits()));
    let pairs = Pairs::new(gpu, query, 5 + WALK_CANDIDATES, FeatureSet::PLAIN);
    let lists = RankedLists::new(gpu, sources.len(), 5);
    lists.write(&vec![(1..=5).map(|node| (node, 0.0)).collect(); sources.len()]);
    run_twice(gpu, |program| {
        pairs.take_lists(program, &lists, 0);
        walk(program, graph, &pairs, Candidacy::AddedByWalk);
    });
    assert!(pairs.features.read().unwrap().iter().all(|value| value.is_finite()));
    let candidates = pairs.candidates.read().unwrap();
    let lists = candidates.chunks(pairs.width).zip(sources).map(|(row, source)| {
        let mut row: Vec<_> = row.iter().copied().filter(|node| node != source).collect();
        row.sort_unstable();
        assert!(row.starts_with(&[1, 2, 3, 4, 5]) && row.is_sorted_by(|a, b| a < b));
        assert!(row[5..].iter().all(|&node| !graph.outward().contains([*source, node])
            && allowed.is_none_or(|set| set.contains(node))));
        row.split_off(5)
    });
    lists.collect()
}

pub fn the_walk_chooses_the_nodes_of_most_mass(gpu: &Gpu) {
    let graph = random_graph(400, 1500, false);
    let sources = (10..30).collect::<Vec<_>>();
    let allowed = NodeSet::new(400, (0..400).filter(|node| node % 7 != 0));
    let mut full_lists = 0;
    for (&source, list) in sources.iter().zip(chosen(gpu, &graph, &sources, Some(&allowed))) {
        let [near, far] = masses(graph.both_ways(), source as usize);
        let mass = |node: u32| 0.7 * near[node as usize] + 0.5 * far[node as usize];
        let lowest = list.iter().map(|&node| mass(node)).fold(1.0, f64::min);
        let offered =
            |&node: &u32| node > 5 && node != source && !graph.outward().contains([source, node]);
        let mut left_out =
            allowed.members().iter().copied().filter(offered).filter(|node| !list.contains(node));
        let bar = if list.len() >= WALK_CANDIDATES - 2 { 1.02 * lowest } else { 0.0 };
        assert!(lowest > 0.0 && left_out.all(|node| mass(node) <= bar), "{source}");
        full_lists += usize::from(bar > 0.0);
    }
    assert!(full_lists > 10);
}

/// Seats collide, every budget is used up, and the source has more links than it can seat.
pub fn the_walk_survives_hubs_and_repeats(gpu: &Gpu) {
    const NODES: u32 = 60_000;
    let spokes = (10..NODES)
        .flat_map(|node| [[6 + node % 2, node], [node, 10 + (node * 7 + 1) % (NODES - 10)]]);
    let graph = Graph::directed(Csr::from_pairs(
        NODES as usize,
        &spokes.filter(|[a, b]| a != b).collect::<Vec<_>>(),
    ));
    let [first, second] = [(); 2].map(|()| chosen(gpu, &graph, &[6, 7, 500, 50_001], None));
    assert!(
        first == second && first.iter().all(|list| list.len() > WALK_CANDIDATES - 20),
        "{first:?}"
    );
}

pub fn affinity_network_and_order(gpu: &Gpu) {
    let mut rng = rng(2);
    let sources = [3, 0, 1200];
    let width = 1056;
    let pairs = Pairs::new(
        gpu,
        Query::upload(gpu, 3, &sources.map(|source| (source, &[7][..]))),
        width,
        FeatureSet::PLAIN,
    );
    let candidates: Vec<_> = (0..3 * width as u32).map(|at| at % width as u32).collect();
    let probes: Vec<u32> = (0..48).map(|_| rng.random_range(0..1201)).collect();
    pairs.candidates.write(&candidates);
    pairs.probes.write(&probes);
    let [as_source, as_target, own_features] =
        [7, 7, 4].map(|cols| Dense::random(&mut rng, 1201, cols));
    let structure = Dense::random(&mut rng, 3 * width, PAIR_FEATURES);
    let weights = Dense::random(&mut rng, PAIR_FEATURES + 2, 32);
    pairs.features.write(&structure.to_f32());
    let lists = RankedLists::new(gpu, 3, 50);
    run_twice(gpu, |program| {
        pairs.affinity(
            program,
            &Roles::new(as_source.table(gpu), Some(as_target.table(gpu))),
            &own_features.table(gpu),
        );
        let scored = pairs.score(program, &weights.matrix(gpu));
        ops::best_of(program, &pairs.query, &scored, 0, &lists);
    });

    let features = structure.map(|row, column, value| {
        let slot = row / width;
        let own = as_target.row(candidates[row] as usize);
        let closeness = probes[16 * slot..][..16].iter().map(|&probe| {
            -0.5 * own
                .iter()
                .zip(as_target.row(probe as usize))
                .map(|(a, b)| (a - b).powi(2))
                .sum::<f64>()
        });
        match column {
            32 => dot(as_source.row(sources[slot] as usize), own),
            33 => closeness.sum::<f64>() / 16.0,
            34 => closeness.fold(f64::MIN, f64::max),
            35 => closeness.map(f64::exp).sum::<f64>().ln(),
            36..40 => own_features.at(sources[slot] as usize, column - 36),
            40.. => own_features.at(candidates[row] as usize, column - 40),
            _ => value,
        }
    });
    Dense::of(&pairs.features).assert_near(&features, 1e-5);
    let units = weights.transposed();
    let score = |row: usize| -> f64 {
        let unit = |unit: &[f64]| {
            (dot(features.row(row), unit) + unit[PAIR_FEATURES]).max(0.0) * unit[PAIR_FEATURES + 1]
        };
        units.values.chunks(units.cols).map(unit).sum()
    };
    for (slot, list) in lists.read().unwrap().into_iter().enumerate() {
        let offered = (0..width as u32).filter(|&node| node != 7 && node != sources[slot]);
        let mut wanted: Vec<_> =
            offered.map(|node| (node, score(slot * width + node as usize))).collect();
        wanted.sort_by(|a, b| b.1.total_cmp(&a.1));
        assert!(
            list.len() == 50
                && list.iter().zip(wanted).all(|(found, wanted)| found.0 == wanted.0
                    && (f64::from(found.1) - wanted.1).abs() < 1e-3)
        );
    }
}

pub fn lists_and_their_loss(gpu: &Gpu) {
    let rows = Array::zeros(gpu, 3000 * 4);
    run_twice(gpu, |program| ops::sample_lists(program, (3, 10), 4, 1, &Clock::new(gpu), &rows));
    let mut drawn = [0; 30];
    for list in rows.read().unwrap().chunks(4) {
        assert!(list[0] % 10 == 0 && list.iter().all(|row| row / 10 == list[0] / 10));
        assert_eq!(list.iter().collect::<BTreeSet<_>>().len(), 4);
        list.iter().for_each(|&row| drawn[row as usize] += 1);
    }
    assert!(
        drawn.chunks(10).all(|group| (900..1100).contains(&group[0])
            && group[1..].iter().all(|count| (260..410).contains(count))),
        "{drawn:?}"
    );

    let logits = Dense::random(&mut rng(1), 35, 1)
        .map(|row, _, value| if row < 5 { 1e4 + value } else { value });
    let logits = Dense::from_f32(1, &logits.to_f32());
    let twin = |logits: &Dense| -> f64 {
        logits
            .values
            .chunks(5)
            .map(|list| list.iter().map(|logit| (logit - list[0]).exp()).sum::<f64>().ln() / 7.0)
            .sum()
    };
    let d_logits = Matrix::zeros(gpu, 35, 1);
    let losses = Array::zeros(gpu, 7);
    run_twice(gpu, |program| ops::list_loss(program, &logits.matrix(gpu), &d_logits, &losses));
    assert!((f64::from(losses.read().unwrap().iter().sum::<f32>()) - twin(&logits)).abs() < 1e-5);
    Dense::of(&d_logits).assert_near(&logits.slopes(twin), 1e-4);
}

/// The graph has hubs past both sample sizes, and nodes with no link.
pub fn node_features(gpu: &Gpu) {
    const NODES: usize = 300;
    let mut rng = rng(9);
    let mut links: Vec<_> = (0..900).map(|_| [0; 2].map(|_| rng.random_range(2..290))).collect();
    links.extend((2..200).flat_map(|node| [[0, node], [node + 50, 1]]));
    links.retain(|[source, target]| source != target);
    let graph = Graph::directed(Csr::from_pairs(NODES, &links));
    let vectors = Dense::random(&mut rng, NODES, 18);
    let mut chunks = Vec::new();
    run_twice(gpu, |program| {
        let graph = Neighbourhoods::sorted(gpu, &graph).unwrap();
        chunks = rerank::record_node_features(program, &graph, &vectors.table(gpu));
    });
    let found: Vec<_> = chunks.iter().flat_map(|chunk| chunk.read().unwrap()).collect();
    let on_host = xgcn_gpu::rerank::node_features_on_host(&graph, &vectors.to_f32(), vectors.cols);
    Dense::from_f32(4, &found).assert_near(&Dense::from_f32(4, &on_host), 1e-5);
}
