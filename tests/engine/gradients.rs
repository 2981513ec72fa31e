//! The derived backward pass of whole models, against finite differences of their own loss.

use rand::RngExt;
use xgcn_gpu::gpu::Array;
use xgcn_gpu::graph::SyntheticGraph;
use xgcn_gpu::nn::Tape;
use xgcn_gpu::{Recipe, models};

use crate::common::{gpu, rng};

const EDGES: usize = 11;

/// With tanh, since a step across the kink of ReLU would spoil a difference.
fn check(settings: &str, directed: bool) {
    let settings = format!(
        "dim = 6\nhidden = 9\ngate-hidden = 5\nsmoothing = 1\nactivation = 'tanh'\n{settings}"
    );
    let recipe = Recipe::resolve(&settings.parse().unwrap()).unwrap();
    let graph = SyntheticGraph { nodes: 40, edges: 150, directed, seed: 1 }.generate().unwrap();
    let (gpu, mut rng) = (gpu(), rng(1));
    let (model, _) = models::build(&gpu, &graph, &recipe, None).unwrap();
    model.start(None).unwrap();

    let nodes: Vec<u32> = (0..3 * EDGES).map(|_| rng.random_range(0..40)).collect();
    let mut tape = Tape::training(&gpu);
    let vectors = model.encode(&mut tape, &Array::upload(&gpu, &nodes));
    let [positive, negative] =
        [1, 2].map(|part| vectors.target().slice_rows(part * EDGES..(part + 1) * EDGES));
    tape.loss(recipe.loss, &vectors.source().slice_rows(0..EDGES), &positive, &negative);
    let (parameters, losses) = (tape.parameters().to_vec(), tape.losses().to_vec());
    let program = tape.into_both_passes();
    let loss = || {
        program.run().unwrap();
        losses.iter().flat_map(|terms| terms.read().unwrap()).map(f64::from).sum::<f64>()
    };

    assert!(!parameters.is_empty());
    for (index, parameter) in parameters.iter().enumerate() {
        loss();
        let (values, gradient) =
            (parameter.value().read().unwrap(), parameter.gradient().read().unwrap());
        let length = gradient.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
        // The gradient's own direction tests its length, and random ones test what it leaves out.
        for blend in [0.0, 1.0, 1.0] {
            let spread = blend / (values.len() as f32).sqrt();
            let direction: Vec<_> = gradient
                .iter()
                .map(|slope| slope / length + spread * rng.random_range(-2.0..2.0))
                .collect();
            let [above, below, _] = [0.02, -0.02, 0.0].map(|step| {
                parameter.value().write(
                    &values.iter().zip(&direction).map(|(v, d)| v + step * d).collect::<Vec<_>>(),
                );
                loss()
            });
            let derived =
                f64::from(gradient.iter().zip(&direction).map(|(g, d)| g * d).sum::<f32>());
            let measured = (above - below) / 0.04;
            assert!(
                (measured - derived).abs() < 0.01 * f64::from(length) + 1e-5,
                "parameter {index}: {derived}, not {measured}"
            );
        }
    }
}

#[test]
fn xgcn_fast() {
    check("", false);
}

#[test]
fn xgcn_fast_with_two_roles() {
    check("", true);
}

#[test]
fn xgcn_paper() {
    check("preset = 'paper'", true);
}

#[test]
fn lightgcn_at_every_depth() {
    for layers in 0..4 {
        check(&format!("model = 'lightgcn'\nlayers = {layers}\ninit-spread = 1"), false);
    }
}

#[test]
fn lightgcn_with_the_mean_of_layers_and_l2() {
    check("model = 'lightgcn'\npreset = 'paper'\nbatch = 11\nl2 = 0.05\ninit-spread = 1", true);
}

#[test]
fn pprgo() {
    check("model = 'pprgo'\nneighbours = 7\ninit-spread = 1", true);
}
