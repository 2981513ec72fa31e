//! The layers of a dense network, one after another: in one dispatch where the network is narrow.

use super::{Activation, Matmul, Precision};
use crate::gpu::{Kernel, Matrix, Program};

const FUSED_WIDTH: usize = 256;
const FUSED_ROWS: usize = 16;
/// Past this many rows, the tiles of a plain product reuse the weights better than fusing saves.
const MOST_FUSED_ROWS: usize = 8192;

/// One product of a chain. Its input is the output of the link before.
pub struct Link {
    pub weights: Matrix,
    pub activation: Activation,
    /// Going forward, the bias, in the buffer of the weights. Going backward, what `activation`
    /// gave in the forward pass.
    pub extra: Matrix,
    pub out: Matrix,
}

/// `out = activation(x weights + bias)` for each link.
pub fn chain_forward(program: &mut Program, x: &Matrix, links: &[Link], precision: Precision) {
    if fuse(program, x, links, precision, false) {
        return;
    }
    for (x, link) in inputs(x, links).zip(links) {
        let product = Matmul::a_b(x, &link.weights).precision(precision, [1.0; 2]);
        product.bias(&link.extra).activation(link.activation).record(program, &link.out);
    }
}

/// `out = (gradient weights^T) * slope` for each link.
pub fn chain_backward(
    program: &mut Program,
    gradient: &Matrix,
    links: &[Link],
    precision: Precision,
) {
    if fuse(program, gradient, links, precision, true) {
        return;
    }
    for (gradient, link) in inputs(gradient, links).zip(links) {
        let product =
            Matmul::a_bt(gradient, &link.weights).precision(precision, [loss_scale(gradient), 1.0]);
        product.slope(link.activation, &link.extra).record(program, &link.out);
    }
}

/// The gradient of a layer's weights, with that of its bias as the last row.
pub fn layer_gradient(
    program: &mut Program,
    x: &Matrix,
    d_out: &Matrix,
    precision: Precision,
    d_layer: &Matrix,
) {
    Matmul::at_b(x, d_out)
        .precision(precision, [1.0, loss_scale(d_out)])
        .with_column_sums()
        .record(program, d_layer);
}

/// A mean loss shrinks gradients with the batch, to where f16 would flush them. This undoes that
/// for as long as they are f16. It is a power of two, so it costs no accuracy.
fn loss_scale(gradient: &Matrix) -> f32 {
    4.0 * gradient.rows().next_power_of_two() as f32
}

fn inputs<'a>(first: &'a Matrix, links: &'a [Link]) -> impl Iterator<Item = &'a Matrix> {
    std::iter::once(first).chain(links.iter().map(|link| &link.out))
}

/// Records the fused kernel and returns true, if it suits the chain.
fn fuse(
    program: &mut Program,
    x: &Matrix,
    links: &[Link],
    precision: Precision,
    backward: bool,
) -> bool {
    // Three backward links would pass WebGPU's eight bindings.
    let suits = (2..=if backward { 2 } else { 3 }).contains(&links.len())
        && inputs(x, links).all(|matrix| matrix.cols() <= FUSED_WIDTH)
        && x.rows() <= MOST_FUSED_ROWS
        && precision == Precision::F32;
    if !(suits && program.gpu().fuses_networks()) {
        return false;
    }
    let mut kernel = Kernel::tiled("chain", x.rows().div_ceil(FUSED_ROWS), 256)
        .label(format!(
            "chain {} {}",
            if backward { "backward" } else { "forward" },
            links[0].out.cols()
        ))
        .flops(
            links.iter().map(|link| 2 * x.rows() * link.weights.rows() * link.weights.cols()).sum(),
        )
        .constant("BACKWARD", backward)
        .constant("LAYERS", links.len())
        .number("rows", x.rows())
        .input("x", x);
    let names = [
        ["K0", "N0", "ACTIVATION0", "weights0", "extra0", "out0"],
        ["K1", "N1", "ACTIVATION1", "weights1", "extra1", "out1"],
        ["K2", "N2", "ACTIVATION2", "weights2", "extra2", "out2"],
    ];
    for ((input, link), [k, n, activation, weights, extra, out]) in
        inputs(x, links).zip(links).zip(names)
    {
        let (rows, from, to) = (x.rows(), input.cols(), link.out.cols());
        let shapes = if backward { [(to, from), (rows, to)] } else { [(from, to), (1, to)] };
        assert!([link.weights.shape(), link.extra.shape()] == shapes && link.out.rows() == rows);
        kernel =
            (kernel.constant(k, from).constant(n, to).constant(activation, link.activation.name()))
                .input(weights, &link.weights)
                .input(extra, &link.extra)
                .output(out, &link.out);
    }
    program.push(kernel);
    true
}
