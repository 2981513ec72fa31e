//! From equal weights and batches, training tracks PyTorch and PyTorch Geometric. `make test-slow`
//! runs these, with `XGCN_PYTHON` naming an interpreter that has both.

mod common;

use common::command::Workspace;
use serde_json::json;
use xgcn_gpu::gpu::{Program, Table};
use xgcn_gpu::graph::SyntheticGraph;
use xgcn_gpu::train::{Embed, Step};
use xgcn_gpu::{Recipe, io, models, ops};

const REFRESH_BEFORE: usize = 25;

/// `script` gets the first weights, the batches and losses of `steps` steps, and the last vectors.
fn check(script: &str, steps: usize, settings: &str, directed: bool) {
    let here = Workspace::new();
    let gpu = common::gpu();
    let recipe = Recipe::resolve(&settings.parse().unwrap()).unwrap();
    let nodes = if steps > 0 { 2000 } else { 60 };
    let graph = SyntheticGraph { nodes, edges: 8 * nodes, directed, seed: 1 }.generate().unwrap();
    here.write(
        "edges.txt",
        graph.outward().pairs().map(|[a, b]| format!("{a} {b}\n")).collect::<String>(),
    );
    let save = |name: &str, table: &Table| {
        let file = std::fs::File::create(here.path(&format!("{name}.npy"))).unwrap();
        io::write_npy(std::io::BufWriter::new(file), table.cols(), &table.read().unwrap()).unwrap();
    };

    let (mut model, outputs) = models::build(&gpu, &graph, &recipe, None).unwrap();
    let step = Step::new(&gpu, &graph, &recipe, &*model);
    let embed = Embed::new(&gpu, &graph, &recipe, &*model, &outputs).first;
    model.start(None).unwrap();
    let noise = Table::zeros(&gpu, graph.nodes(), recipe.dim);
    Program::of(&gpu, |program| ops::noise(program, recipe.seed, 1.0, &noise)).run().unwrap();
    save("noise", &noise);
    step.parameters
        .iter()
        .enumerate()
        .for_each(|(index, parameter)| save(&format!("parameter{index}"), parameter.value()));

    let mut losses = Vec::new();
    let mut batches = Vec::new();
    for index in 0..steps {
        if index == REFRESH_BEFORE {
            embed.run().unwrap();
            model.after_epoch(recipe.refresh_period, 1).unwrap();
        }
        step.program.run().unwrap();
        losses.push(step.clock.take_loss().unwrap());
        batches.push(step.batch.nodes.read().unwrap());
    }
    embed.run().unwrap();
    outputs
        .latest
        .iter()
        .enumerate()
        .for_each(|(role, table)| save(&format!("vectors{role}"), table));
    let record = json!({
        "settings": recipe.settings(), "directed": directed, "refresh_before": REFRESH_BEFORE,
        "losses": losses, "batches": batches,
    });
    here.write("record.json", record.to_string());

    let python = std::env::var_os("XGCN_PYTHON").expect("XGCN_PYTHON names an interpreter");
    let script = &format!("{}/tests/{script}", env!("CARGO_MANIFEST_DIR"));
    assert!(
        std::process::Command::new(python)
            .args(["-W", "ignore", script])
            .arg(here.path(""))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn the_default_model_tracks_pytorch() {
    check("parity.py", 50, "activation = 'tanh'", true);
}

#[test]
#[ignore = "needs PyTorch"]
fn slow_xgcn_tracks_pytorch() {
    // A unit at the kink of ReLU falls on either side by rounding, and Adam magnifies that.
    check("parity.py", 50, "activation = 'tanh'", false);
    check("parity.py", 50, "preset = 'paper'\nbatch = 256", false);
}

#[test]
#[ignore = "needs PyTorch Geometric"]
fn slow_lightgcn_tracks_pytorch_geometric() {
    check("parity.py", 50, "model = 'lightgcn'", false);
    check("parity.py", 50, "model = 'lightgcn'\npreset = 'paper'", true);
}

#[test]
#[ignore = "needs PyTorch Geometric"]
fn slow_layers_equal_those_of_pytorch_geometric() {
    // The fans take in every neighbour.
    let settings = "dim = 8\nhidden = 12\nlayers = 2\nfan = 59\nouter-fan = 59\nbatch = 4";
    for model in ["graphsage", "gat", "gin", "sgc", "s2gc", "sign"] {
        check("layers.py", 0, &format!("model = '{model}'\n{settings}"), false);
    }
}
