//! Dense networks.

use rand::{Rng, RngExt};

use super::{Parameter, Tape, Var};
use crate::gpu::{Gpu, Matrix, padded};
use crate::ops::{self, Activation, Link, Precision};

pub struct MlpShape<'a> {
    pub inputs: usize,
    pub hidden: &'a [usize],
    pub activation: Activation,
    /// The last layer is linear. It gives `heads` vectors of `outputs` columns side by side, each
    /// starting on a quad.
    pub heads: usize,
    pub outputs: usize,
    pub precision: Precision,
}

#[derive(Clone)]
pub struct Mlp {
    /// Each layer's weights, inputs by outputs, with the bias as one more row.
    layers: Vec<Parameter>,
    activation: Activation,
    precision: Precision,
}

impl Mlp {
    /// Weights and biases start uniform within 1 / sqrt(inputs), as in PyTorch.
    pub fn new(gpu: &Gpu, shape: &MlpShape, rng: &mut impl Rng) -> Self {
        let hidden = shape.hidden.iter().map(|&width| (1, width));
        let mut inputs = shape.inputs;
        let layers = hidden.chain([(shape.heads, shape.outputs)]).map(|(heads, width)| {
            let (cols, bound) = ((heads - 1) * padded(width) + width, (inputs as f32).powf(-0.5));
            // Columns between heads start at zero, get no gradient, and so stay at zero.
            let values: Vec<_> = (0..(inputs + 1) * cols)
                .map(|at| match at % cols % padded(width) < width {
                    true => rng.random_range(-bound..bound),
                    false => 0.0,
                })
                .collect();
            inputs = cols;
            Parameter::dense(gpu, cols, &values)
        });
        Self { layers: layers.collect(), activation: shape.activation, precision: shape.precision }
    }
}

fn weights_and_bias(layer: &Parameter) -> (Matrix, Matrix) {
    let matrix = &layer.value().chunks()[0];
    let inputs = matrix.rows() - 1;
    (matrix.slice_rows(0..inputs), matrix.slice_rows(inputs..inputs + 1))
}

impl Tape {
    /// The network is one op, so that its layers, activations and slopes can fuse. Inside it, a
    /// gradient is that of the value before its activation.
    pub fn mlp(&mut self, mlp: &Mlp, x: &Var) -> Var {
        let (mlp, depth) = (mlp.clone(), mlp.layers.len());
        // The input, then each layer's output. All but the two ends are activated.
        let mut values = vec![x.clone()];
        let activation = move |at: usize| {
            if (1..depth).contains(&at) { mlp.activation } else { Activation::Identity }
        };
        let mut links = Vec::new();
        for layer in &mlp.layers {
            self.train(layer);
            let (weights, bias) = weights_and_bias(layer);
            let out = self.output(x.value.rows(), weights.cols());
            links.push(Link {
                weights,
                activation: activation(values.len()),
                extra: bias,
                out: out.value.clone(),
            });
            values.push(out);
        }
        ops::chain_forward(&mut self.forward, &x.value, &links, mlp.precision);

        let out = values[depth].clone();
        self.on_backward(&out, move |backward, d_out| {
            let inputs = mlp.layers.iter().zip(&values).enumerate().rev();
            let links: Vec<_> = inputs
                .clone()
                .filter_map(|(at, (layer, x))| {
                    let out = backward.share_of(x.gradient.as_ref()?);
                    Some(Link {
                        weights: weights_and_bias(layer).0,
                        activation: activation(at),
                        extra: x.value.clone(),
                        out,
                    })
                })
                .collect();
            ops::chain_backward(&mut backward.program, d_out, &links, mlp.precision);
            let d_outs = std::iter::once(d_out).chain(links.iter().map(|link| &link.out));
            for ((_, (layer, x)), d_out) in inputs.zip(d_outs) {
                let d_layer = backward.share_of(&layer.gradient().chunks()[0]);
                ops::layer_gradient(
                    &mut backward.program,
                    &x.value,
                    d_out,
                    mlp.precision,
                    &d_layer,
                );
            }
        });
        out
    }
}
