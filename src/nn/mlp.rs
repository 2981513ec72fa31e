//! Dense networks.

use rand::{Rng, RngExt};

use super::{Parameter, Tape, Var};
use crate::gpu::{Gpu, Matrix, padded};
use crate::ops::{Activation, Matmul};

pub struct MlpShape<'a> {
    pub inputs: usize,
    pub hidden: &'a [usize],
    pub activation: Activation,
    /// The last layer is linear. It gives `heads` vectors of `outputs` columns side by side, each
    /// starting on a quad.
    pub heads: usize,
    pub outputs: usize,
}

#[derive(Clone)]
pub struct Mlp {
    /// Each layer's weights, inputs by outputs, with the bias as one more row.
    layers: Vec<Parameter>,
    activation: Activation,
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
        Self { layers: layers.collect(), activation: shape.activation }
    }
}

fn weights_and_bias(layer: &Parameter) -> (Matrix, Matrix) {
    let matrix = &layer.value().chunks()[0];
    let inputs = matrix.rows() - 1;
    (matrix.slice_rows(0..inputs), matrix.slice_rows(inputs..inputs + 1))
}

impl Tape {
    /// The network is one op, so that each activation and its slope fuse into a product.
    pub fn mlp(&mut self, mlp: &Mlp, x: &Var) -> Var {
        let mut out = x.clone();
        for (index, layer) in mlp.layers.iter().enumerate() {
            let activation =
                |active: bool| if active { mlp.activation } else { Activation::Identity };
            out = self.layer(
                layer,
                &out,
                activation(index > 0),
                activation(index + 1 < mlp.layers.len()),
            );
        }
        out
    }

    /// Inside a network, a gradient is that of the value before its activation. `before` is the
    /// activation that made `x`.
    fn layer(&mut self, layer: &Parameter, x: &Var, before: Activation, after: Activation) -> Var {
        let (weights, bias) = weights_and_bias(layer);
        let out = self.output(x.value.rows(), weights.cols());
        Matmul::a_b(&x.value, &weights)
            .bias(&bias)
            .activation(after)
            .record(&mut self.forward, &out.value);
        self.train(layer);
        let (x, layer_gradient) = (x.clone(), layer.gradient().chunks()[0].clone());
        self.on_backward(&out, move |backward, d_out| {
            let d_layer = backward.share_of(&layer_gradient);
            Matmul::at_b(&x.value, d_out)
                .with_column_sums()
                .record(&mut backward.program, &d_layer);
            if let Some(gradient) = &x.gradient {
                let d_x = backward.share_of(gradient);
                Matmul::a_bt(d_out, &weights)
                    .slope(before, &x.value)
                    .record(&mut backward.program, &d_x);
            }
        });
        out
    }
}
