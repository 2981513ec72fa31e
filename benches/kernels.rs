//! Times each kernel at the shapes that training uses. `XGCN_DEVICE` chooses the adapter.
//! Products report floating-point operations as their elements.

use std::cell::LazyCell;
use std::sync::LazyLock;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group};
use xgcn_gpu::gpu::{Array, Matrix, Program, Table};
use xgcn_gpu::graph::{Graph, SyntheticGraph};
use xgcn_gpu::ops::{self, Activation, Batch, Clock, Matmul, Query, RankedLists, Triple};
use xgcn_gpu::rerank;
use xgcn_gpu::tune::workloads;
use xgcn_gpu::{Gpu, GpuOptions};

const NODES: usize = 500_000;
const ENTRIES: usize = 10_000_000;
const DIM: usize = 64;
/// The rows of a `fast` batch.
const ROWS: usize = 2560;

static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    Gpu::open(&GpuOptions {
        device: std::env::var("XGCN_DEVICE").ok(),
        pin_workers: true,
        ..Default::default()
    })
    .unwrap()
});
static GRAPH: LazyLock<Graph> = LazyLock::new(|| {
    SyntheticGraph { nodes: NODES, edges: ENTRIES / 2, directed: false, seed: 0 }
        .generate()
        .unwrap()
});

fn table(rows: usize, cols: usize) -> Table {
    workloads::random_table(&GPU, rows, cols).unwrap()
}

fn matrix(rows: usize, cols: usize) -> Matrix {
    workloads::random_matrix(&GPU, rows, cols).unwrap()
}

/// `record` runs only if the benchmark is selected.
fn time(
    criterion: &mut Criterion,
    family: &str,
    name: &str,
    elements: usize,
    record: impl FnOnce(&mut Program),
) {
    let program = LazyCell::new(|| {
        let program = Program::of(&GPU, record);
        program.run().and_then(|()| GPU.finish()).unwrap();
        program
    });
    let mut group = criterion.benchmark_group(family);
    group.throughput(Throughput::Elements(elements as u64)).sampling_mode(SamplingMode::Flat);
    group.bench_function(name, |bencher| {
        let program = &*program;
        bencher.iter_custom(|repeats| {
            Duration::from_secs_f64(
                repeats as f64 * workloads::seconds_per_run(program, repeats as usize).unwrap(),
            )
        });
    });
}

fn products(c: &mut Criterion) {
    for (rows, inputs, outputs) in
        [(ROWS, 66, 256), (ROWS, 256, 256), (ROWS, 256, DIM), (4096, 1024, 1024)]
    {
        let shape = format!("{rows}x{inputs}x{outputs}");
        let flops = 2 * rows * inputs * outputs;
        let operands = || (matrix(rows, inputs), matrix(inputs, outputs), matrix(rows, outputs));
        time(c, "matmul", &format!("plain {shape}"), flops, |program| {
            let (x, weights, y) = operands();
            Matmul::a_b(&x, &weights).record(program, &y);
        });
        time(c, "matmul", &format!("forward {shape}"), flops, |program| {
            let (x, weights, y) = operands();
            Matmul::a_b(&x, &weights)
                .bias(&matrix(1, outputs))
                .activation(Activation::Tanh)
                .record(program, &y);
        });
        time(c, "matmul", &format!("d_input {shape}"), flops, |program| {
            let (x, weights, d_y) = operands();
            Matmul::a_bt(&d_y, &weights)
                .activation_backward(Activation::Tanh, &x)
                .record(program, &matrix(rows, inputs));
        });
        time(c, "matmul", &format!("d_weights {shape}"), flops, |program| {
            let (x, _, d_y) = operands();
            Matmul::at_b(&x, &d_y).with_column_sums().record(program, &matrix(inputs + 1, outputs));
        });
    }
}

fn networks(c: &mut Criterion) {
    let shapes = [(66, 256), (256, 256), (256, DIM)];
    let flops = shapes.iter().map(|(inputs, outputs)| 2 * ROWS * inputs * outputs).sum();
    for precision in [ops::Precision::F32, ops::Precision::F16]
        .into_iter()
        .filter(|precision| precision.check(&GPU).is_ok())
    {
        time(c, "chain", &format!("forward {precision:?}"), flops, |program| {
            let layers = shapes.map(|(inputs, outputs)| ops::Layer {
                weights: matrix(inputs, outputs),
                activation: Activation::Tanh,
                extra: matrix(1, outputs),
                out: matrix(ROWS, outputs),
            });
            let chain = ops::Chain { input: matrix(ROWS, 66), layers: layers.into(), precision };
            ops::chain_forward(program, &[chain]);
        });
    }
}

fn whole_tables(c: &mut Criterion) {
    time(c, "table", "spmm", 2 * ENTRIES * DIM, |program| {
        program.append(&workloads::spmm(&GPU, &GRAPH, DIM).unwrap());
    });
    time(c, "table", "normalise", NODES * DIM, |program| {
        ops::normalise(program, &table(NODES, DIM), DIM, &table(NODES, DIM))
    });
    time(c, "table", "whiten", NODES * DIM, |program| {
        ops::whiten(program, &table(NODES, DIM), &table(NODES, DIM))
    });
    time(c, "table", "copy", NODES * DIM, |program| {
        ops::copy_tables(program, [(&table(NODES, DIM), &table(NODES, DIM))])
    });
    time(c, "table", "noise", NODES * DIM, |program| {
        ops::noise(program, 0, 1.0, &table(NODES, DIM))
    });
}

fn second_stage(c: &mut Criterion) {
    const SOURCES: usize = 512;
    let known: Vec<_> = (0..SOURCES).map(|node| (node as u32, GRAPH.outward().row(node))).collect();
    let pairs = rerank::Pairs::new(
        &GPU,
        ops::Query::upload(&GPU, SOURCES, &known),
        rerank::WALK_CANDIDATES,
        rerank::FeatureSet::PLAIN,
    );
    time(c, "pairs", "walk and structure", SOURCES, |program| {
        pairs.take_lists(program, &ops::RankedLists::new(&GPU, SOURCES, 1), 0);
        rerank::walk(
            program,
            &ops::Neighbourhoods::upload(&GPU, &GRAPH).unwrap(),
            &pairs,
            rerank::Candidacy::AddedByWalk,
        );
    });
    time(c, "pairs", "affinity", SOURCES, |program| {
        let vectors = table(NODES, DIM);
        pairs.affinity(
            program,
            &xgcn_gpu::Roles::new(vectors, None),
            &table(NODES, rerank::NODE_FEATURES),
        );
    });
    time(c, "pairs", "network", SOURCES, |program| {
        drop(pairs.score(program, &matrix(rerank::PAIR_FEATURES + 2, 32)))
    });
    time(c, "pairs", "lists and their loss", 8192, |program| {
        ops::sample_lists(program, (1000, 64), 32, 0, &Clock::new(&GPU), &Array::zeros(&GPU, 8192));
        ops::list_loss(program, &matrix(8192, 1), &matrix(8192, 1), &Array::zeros(&GPU, 256));
    });
}

fn batches(c: &mut Criterion) {
    let sampled = |program: &mut Program| {
        let batch = Batch::new(&GPU, 1024, 512);
        ops::EdgeSampler::new(&GPU, GRAPH.outward().clone().into(), 0..NODES).sample(
            program,
            0,
            &Clock::new(&GPU),
            &batch,
        );
        batch.nodes
    };
    time(c, "batch", "sample", ROWS, |program| drop(sampled(program)));
    time(c, "batch", "sample and gather", ROWS * DIM, |program| {
        let nodes = sampled(program);
        ops::gather(program, &table(NODES, DIM), &nodes, &matrix(ROWS, DIM));
    });
    for (name, backward) in [("gate", false), ("gate backward", true)] {
        time(c, "batch", name, ROWS * DIM, |program| {
            let [x, logits, out, d_x, d_logits] =
                &[DIM, 1, DIM, DIM, 1].map(|cols| matrix(ROWS, cols));
            let values = ops::Gate { x, logits, out };
            if backward {
                ops::gate_backward(program, &values, &ops::Gate { x: d_x, logits: d_logits, out })
            } else {
                ops::gate(program, &values, Some(d_x))
            }
        });
    }
    time(c, "batch", "cosine, both ways", ROWS * DIM, |program| {
        let [x, logits, out, d_x, d_logits] = &[DIM, 1, DIM, DIM, 1].map(|cols| matrix(ROWS, cols));
        let op = ops::Cosine { dim: DIM, temperature: 0.1 };
        let values = ops::Gate { x, logits, out };
        op.forward(program, &values, None);
        op.backward(program, &values, None, &ops::Gate { x: d_x, logits: d_logits, out });
    });
    for (name, edges, negatives) in [("bpr", 4096, 4096), ("softmax", 1024, 512)] {
        time(c, "batch", name, edges, |program| {
            let [[source, positive, negative], gradients] =
                &[(); 2].map(|()| [edges, edges, negatives].map(|rows| matrix(rows, DIM)));
            let into =
                Triple { source: &gradients[0], positive: &gradients[1], negative: &gradients[2] };
            let loss = if name == "bpr" { ops::bpr } else { ops::shared_softmax };
            loss(
                program,
                &Triple { source, positive, negative },
                &into,
                &Array::zeros(&GPU, edges),
            );
        });
    }
    time(c, "batch", "adam", 1024 * 1024, |program| {
        let state = ops::AdamState::new(|| Table::zeros(&GPU, 1024, 1024));
        let clock = Clock::new(&GPU);
        ops::adam(
            program,
            &[ops::AdamStep { state: &state, touched: None }],
            ops::Rate::constant(1e-3),
            &clock,
        );
        ops::end_step(program, &[Array::zeros(&GPU, 4096)], &clock);
    });
    time(c, "batch", "penalty", ROWS * DIM, |program| {
        ops::penalty(
            program,
            &matrix(ROWS, DIM),
            1e-4,
            &matrix(ROWS, DIM),
            &Array::zeros(&GPU, ROWS),
        );
    });
    for name in ["bag", "scatter"] {
        time(c, "batch", name, 20 * ROWS * DIM, |program| {
            let neighbours =
                |node| GRAPH.outward().row(node).iter().map(|&neighbour| (neighbour, 0.1));
            let nodes = sampled(program);
            let picks =
                ops::NeighbourLists::upload(&GPU, NODES, 20, neighbours).picks(program, &nodes);
            match name {
                "bag" => ops::bag(program, &table(NODES, DIM), &picks, &matrix(ROWS, DIM)),
                _ => drop(ops::scatter(
                    program,
                    &matrix(ROWS, DIM),
                    &picks,
                    ops::ScatterMode::Replace,
                    &table(NODES, DIM),
                )),
            }
        });
    }
}

fn ranking(c: &mut Criterion) {
    let sources = 1024;
    let targets = 50_000;
    let query = || {
        Query::upload(
            &GPU,
            sources,
            &(0..sources).map(|node| (node as u32, GRAPH.outward().row(node))).collect::<Vec<_>>(),
        )
    };
    time(c, "ranking", "top-100", 2 * sources * targets * DIM, |program| {
        let vectors = matrix(sources, DIM);
        let table = table(targets, DIM);
        let top_k = ops::TopK {
            query: &query(),
            vectors: &vectors,
            targets: &table,
            candidates: 0..targets,
            seed: 0,
        };
        top_k.record(program, &RankedLists::new(&GPU, sources, 100));
    });
    time(c, "ranking", "metrics", sources, |program| {
        let lists = RankedLists::new(&GPU, sources, 100);
        lists.write(&vec![(0..100).map(|target| (target, 0.0)).collect(); sources]);
        ops::ranking_metrics(
            program,
            &lists,
            &query(),
            &Array::upload(&GPU, &[20, 50, 100]),
            &matrix(1, 12),
        );
    });
}

criterion_group! {
    name = kernels;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = products, networks, whole_tables, batches, second_stage, ranking
}

fn main() {
    // SAFETY: no other thread exists yet.
    unsafe { xgcn_gpu::prepare_driver_environment() };
    kernels();
}
