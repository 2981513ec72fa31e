//! The kernel table: every variant of every kernel against a plain f64 twin, once whole, and once in
//! tiny chunks and short dispatches. Each shader that a row builds is also validated and translated by naga.

mod bags;
#[path = "../common/mod.rs"]
mod common;
mod content;
mod dense;
mod draws;
mod fast_path;
mod layers;
mod losses;
mod pairs;
mod ranking;
mod tables;
mod translate;

use std::collections::BTreeSet;
use std::time::Duration;

use xgcn_gpu::gpu::{FeatureLevel, Kernels, Program, Tuning};
use xgcn_gpu::{Gpu, GpuOptions};

/// Holds 25 rows of 20 columns, or 256 entries of a sparse matrix.
const TINY_CHUNK: usize = 2048;
/// Cuts any kernel that moves over 400 kB.
const TINY_BUDGET: Duration = Duration::from_micros(20);
static SHADERS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/shaders");

macro_rules! table {
    ($($(#[$mark:meta])? $module:ident::$case:ident checks $shaders:expr,)*) => {
        $(#[test]
        $(#[$mark])?
        fn $case() {
            check(|variant| $module::$case(variant), &$shaders);
        })*

        #[test]
        fn every_shader_has_a_row() {
            let checked: BTreeSet<_> = [$(&$shaders[..],)*].concat().into_iter().map(String::from).collect();
            // The files of these folders are included by the others, or are the engine's own.
            let is_kernel = |folder: &&include_dir::Dir| !["common", "product", "engine"].map(std::path::Path::new).contains(&folder.path());
            let files = SHADERS.dirs().filter(is_kernel).flat_map(|folder| folder.files());
            let names = files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
            assert_eq!(checked, names.collect());
        }
    };
}

table! {
    dense::products checks ["matmul", "reduce"],
    dense::large_products checks ["matmul"],
    dense::fused_products checks ["matmul"],
    dense::products_of_views checks ["matmul"],
    dense::sums checks ["reduce", "combine"],
    dense::adam checks ["adam", "end_step"],
    fast_path::half_precision checks ["matmul"],
    #[ignore = "needs an adapter with cooperative matrices"]
    fast_path::matrix_units checks ["matmul"],
    fast_path::networks checks ["chain"],
    #[ignore = "a software driver takes minutes to compile them"]
    fast_path::slow_tiles_do_not_change_a_bit checks [],
    losses::gate checks ["gate", "gate_backward"],
    losses::cosine checks ["cosine"],
    losses::bpr checks ["bpr"],
    losses::softmax checks ["softmax"],
    losses::huge_scores_stay_finite checks ["bpr", "softmax"],
    losses::penalty checks ["penalty"],
    bags::bag_and_scatter checks ["pick", "bag", "scatter"],
    bags::scatter_of_a_hub_repeats_to_the_bit checks ["scatter"],
    bags::sparse_adam checks ["adam"],
    layers::elementwise checks ["elementwise", "normalise_backward"],
    layers::dropout checks ["elementwise", "spmm"],
    layers::pool checks ["pool"],
    layers::attend checks ["attend"],
    layers::dots checks ["dots"],
    layers::score_losses checks ["score_loss"],
    layers::cross_entropy checks ["cross_entropy"],
    layers::skip_gram checks ["skip_gram"],
    draws::neighbours checks ["sample_neighbours"],
    draws::walks checks ["random_walk"],
    draws::picks_as_blocks checks ["unpack_picks"],
    bags::weight_decay checks ["adam"],
    tables::spmm checks ["spmm"],
    tables::spmm_of_a_row_of_200_000_entries checks ["spmm"],
    tables::tables_of_f16 checks ["combine"],
    tables::gather checks ["gather", "sequence"],
    tables::grid_past_65_535_workgroups checks ["sequence"],
    tables::noise checks ["noise"],
    tables::normalise checks ["normalise"],
    tables::whiten checks ["whiten"],
    tables::sampling checks ["sample"],
    tables::weighted_sampling checks ["sample"],
    ranking::top_k checks ["top_k_filter", "top_k_merge", "top_k_heap"],
    ranking::top_k_of_any_shape checks ["top_k_filter", "top_k_merge"],
    ranking::top_k_of_rising_scores checks ["top_k_merge"],
    ranking::equal_scores_rank_at_chance checks ["top_k_merge"],
    ranking::metrics checks ["metrics"],
    pairs::structure checks ["walk", "structure"],
    pairs::weighted_first_step checks ["walk", "structure"],
    pairs::succession checks ["succession"],
    pairs::the_walk_chooses_the_nodes_of_most_mass checks ["walk", "list_nodes"],
    pairs::the_walk_survives_hubs_and_repeats checks ["walk", "structure"],
    pairs::affinity_network_and_order checks ["affinity", "pair_network", "top_k_merge"],
    content::similarities_and_the_likest_targets checks ["similarity", "further_nodes"],
    pairs::node_features checks ["node_features"],
    pairs::lists_and_their_loss checks ["sample_lists", "list_loss"],
}

fn check(case: fn(&Variant), shaders: &[&str]) {
    let mut used = BTreeSet::new();
    // Lavapipe's variants need 64-bit integers, which other adapters may lack.
    let tiled =
        [FeatureLevel::Base, FeatureLevel::NoMatrixUnits].map(|level| (Kernels::Tiled, level));
    let device = common::gpu();
    let own_kernels = device.kernels();
    for (kernels, features) in tiled.into_iter().chain([(own_kernels, FeatureLevel::All)]) {
        for chunk_bytes in [None, Some(TINY_CHUNK)] {
            println!("{kernels:?} kernels, {features:?} features, chunks of {chunk_bytes:?} bytes");
            let checked = chunk_bytes.is_some();
            let tuning = Some(Tuning::default());
            let options = GpuOptions {
                kernels: Some(kernels),
                features,
                chunk_bytes,
                checked,
                tuning,
                ..Default::default()
            };
            let mut gpu = device.reconfigured(&options).unwrap();
            if chunk_bytes.is_some() {
                gpu = gpu.with_submission_budget(TINY_BUDGET);
            }
            let variant = Variant { gpu, options };
            case(&variant);
            for (name, source) in variant.gpu.shader_sources() {
                used.extend(name.rsplit('/').next());
                if !checked {
                    translate::to_every_back_end(name, &source, &variant);
                }
            }
        }
    }
    let is_for_this_adapter =
        |shader: &&&str| **shader != "top_k_heap" || own_kernels == Kernels::Lavapipe;
    let mut wanted = shaders.iter().filter(is_for_this_adapter);
    assert!(wanted.all(|shader| used.contains(shader)), "only {used:?} ran");
}

/// An open device, with the options that select its kernels.
struct Variant {
    gpu: Gpu,
    options: GpuOptions,
}

impl Variant {
    fn tuned(&self, tuning: Tuning) -> Gpu {
        self.gpu.reconfigured(&GpuOptions { tuning: Some(tuning), ..self.options.clone() }).unwrap()
    }
}

impl std::ops::Deref for Variant {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        &self.gpu
    }
}

/// Runs what `record` adds twice, since programs are replayed and must not depend on fresh buffers.
fn run_twice(gpu: &Gpu, record: impl FnOnce(&mut Program)) {
    Program::of(gpu, record).repeat(2).unwrap();
}

fn run_once(gpu: &Gpu, record: impl FnOnce(&mut Program)) {
    Program::of(gpu, record).run().unwrap();
}
