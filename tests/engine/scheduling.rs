//! How work reaches a real GPU: in few dispatches, in short submissions, and with few waits.

use std::time::Duration;

use xgcn_gpu::gpu::{Kernels, Program, SUBMISSION_BUDGET, Table, Traffic};
use xgcn_gpu::graph::Csr;
use xgcn_gpu::ranking::{Evaluator, Request, Scoring};
use xgcn_gpu::rerank::TwoStages;
use xgcn_gpu::train::Step;
use xgcn_gpu::{Dataset, Error, Gpu, GpuOptions, Graph, HeldOut, Recipe, Roles, models, ops};

use crate::common::{gpu, open};
use crate::training::{dataset, small};

const POKEC_NODES: usize = 1_630_000;

fn tiled() -> GpuOptions {
    GpuOptions { kernels: Some(Kernels::Tiled), ..Default::default() }
}

/// Each node links to the next `degree`. A planner cares only for the size.
fn ring(nodes: usize, degree: u32) -> Graph {
    let links = |node: u32| (1..=degree).map(move |step| [node, (node + step) % nodes as u32]);
    Graph::directed(Csr::collect(nodes, || (0..nodes as u32).flat_map(links)))
}

/// What passed between the last two epochs of a training.
fn in_an_epoch(gpu: &Gpu, data: &Dataset, recipe: &Recipe) -> Traffic {
    let mut seen = Vec::new();
    xgcn_gpu::train(gpu, data.clone(), recipe, |_| seen.push(gpu.traffic())).unwrap();
    // No refresh follows the last epoch.
    let [.., before, after, _] = seen[..] else { panic!("too few epochs") };
    Traffic {
        dispatches: after.dispatches - before.dispatches,
        submissions: after.submissions - before.submissions,
        downloads: after.downloads - before.downloads,
        ..after
    }
}

/// The planner has bindings of only 128 MiB, so Pokec's tables come in four chunks each.
#[test]
fn a_default_step_is_15_dispatches_at_any_size() {
    let planner = Gpu::planner(None);
    let recipe = Recipe::default();
    for graph in [ring(2000, 10).into_undirected(), ring(2000, 10), ring(POKEC_NODES, 19)] {
        let (model, _) = models::build(&planner, &graph, &recipe, None).unwrap();
        assert_eq!(Step::new(&planner, &graph, &recipe, &*model).program.dispatches(), 15);
    }
}

#[test]
fn the_rest_of_an_epoch_is_at_most_50_dispatches() {
    let settings = "epochs = 3\nmin-steps = 1\nepoch-share = 0\nfinal-epochs = 0\nrerank = false";
    let recipe = Recipe::resolve(&settings.parse().unwrap()).unwrap();
    let Traffic { dispatches, submissions, .. } =
        in_an_epoch(&open(tiled()), &dataset(2000, true), &recipe);
    let without_the_step = dispatches + submissions - 15;
    assert!(without_the_step <= 50, "{dispatches} and one for each of {submissions} submissions");
}

#[test]
fn a_validation_at_pokecs_size_is_at_most_200_dispatches() {
    let planner = Gpu::planner(None);
    let tables = Roles::new(Table::zeros(&planner, POKEC_NODES, 64), None);
    let held_out = HeldOut::from_pairs(&Vec::from_iter((0..2000).map(|node| [node, 0])));
    let known = ring(POKEC_NODES, 1);
    let evaluator = Evaluator::new(&planner, &tables, &known, &held_out, 0);
    let dispatches = evaluator.unwrap().program().dispatches();
    assert!(dispatches <= 200, "{dispatches}");
}

#[test]
fn the_second_stage_ranks_no_spare_slots() {
    let run = xgcn_gpu::train(&gpu(), dataset(200, false), &small("epochs = 1"), |_| {}).unwrap();
    let planner = Gpu::planner(None);
    let tables = run.embeddings().unwrap().upload(&planner);
    let sources = vec![0; POKEC_NODES];
    let request = Request::new(&planner, &run.graph, &sources, 10, 0).unwrap();
    let scorer = TwoStages { embeddings: &tables, reranker: run.reranker.as_ref() };
    let ranker = scorer.ranker(&planner, request).unwrap();
    let batches = &ranker.request().batches;
    let slots = batches.len() * batches.iter().map(|batch| batch.len()).max().unwrap();
    // Equal batches leave less than one slot over for each.
    assert!(batches.len() > 400 && slots - POKEC_NODES < batches.len(), "{slots}");
}

#[test]
fn a_streamed_step_does_not_wait_for_the_device() {
    let downloads = |steps: usize| {
        let gpu = open(GpuOptions { memory: Some(3 << 20), ..Default::default() });
        let recipe = small(&format!("rerank = false\nepoch-share = 0\nmin-steps = {steps}"));
        let downloads = in_an_epoch(&gpu, &dataset(12_000, false), &recipe).downloads;
        assert!(gpu.peak_bytes() <= 3 << 20);
        downloads
    };
    // The one download that further steps add is that of the next 64 batches.
    assert_eq!(downloads(128) - downloads(64), 1);
}

#[test]
fn a_kernel_that_is_bound_by_memory_is_cut() {
    let planner = Gpu::planner(Some(&gpu()));
    let graph = ring(100_000, 100);
    let matrix = ops::SparseMatrix::upload(&planner, graph.outward(), 100_000, 256, |_, _| 1.0);
    let [x, out] = [(); 2].map(|()| Table::zeros(&planner, 100_000, 256));
    let product = Program::of(&planner, |program| ops::spmm(program, &matrix, &x, None, &out));
    // It is only 5 GFLOP, but gathers 10 GB.
    let gathers = xgcn_gpu::gpu::cost_of(0, 10 << 30);
    assert!(product.dispatches() as u32 * SUBMISSION_BUDGET >= gathers);
}

/// The long rows' partial sums come to 229 MB, and lavapipe binds 128 MiB.
#[test]
fn a_wide_sparse_product_binds_nothing_too_large() {
    let gpu = gpu();
    let matrix =
        ops::SparseMatrix::upload(&gpu, ring(2000, 1000).outward(), 2000, 4096, |_, _| 1.0);
    let [x, out] = [(); 2].map(|()| Table::zeros(&gpu, 2000, 4096));
    let product = Program::of(&gpu, |program| ops::spmm(program, &matrix, &x, None, &out));
    assert!(product.dispatches() > 2);
    gpu.finish().unwrap();
}

#[test]
fn where_work_is_cut_changes_no_byte() {
    let budget = Duration::from_micros(300);
    let data = dataset(500, true);
    let recipe = small("epochs = 1\nmin-steps = 5\nsmoothing = 1\nrerank-links = 100");
    for options in [GpuOptions::default(), tiled()] {
        let whole = open(options.clone());
        let cut = open(options).with_submission_budget(budget);
        let [first, second] = [&whole, &cut].map(|gpu| {
            let run = xgcn_gpu::train(gpu, data.clone(), &recipe, |_| {}).unwrap();
            let mut rows = Vec::new();
            let each = |row: xgcn_gpu::Recommendation| {
                rows.push((row.nodes, row.score));
                Ok::<_, Error>(())
            };
            run.recommend(gpu, &Vec::from_iter(0..100), 20, each).unwrap();
            (run.scorer, run.reranker, run.record.test, rows)
        });
        assert!(first == second);
        assert!(whole.traffic().longest_submission > 10 * budget);
        assert!(cut.traffic().longest_submission <= budget, "{:?}", cut.traffic());
    }
}
