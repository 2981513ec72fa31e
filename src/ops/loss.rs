//! Ranking losses. Each writes its gradients in the same pass as its value.

use super::Matmul;
use super::rows::each_row;
use crate::gpu::{Array, Kernel, Matrix, Program};

/// The vectors of a batch, or their gradients.
pub struct Triple<'a> {
    pub source: &'a Matrix,
    pub positive: &'a Matrix,
    pub negative: &'a Matrix,
}

/// The BPR loss, with one negative per source. `losses` sums to the batch's mean.
pub fn bpr(program: &mut Program, values: &Triple, gradients: &Triple, losses: &Array<f32>) {
    assert_eq!(values.negative.shape(), values.source.shape());
    program.push(
        kernel(program, "bpr", values, gradients, losses)
            .input("negative", values.negative)
            .output("d_negative", gradients.negative),
    );
}

/// Softmax cross-entropy against negatives that all sources share. `losses` sums to the mean.
pub fn shared_softmax(
    program: &mut Program,
    values: &Triple,
    gradients: &Triple,
    losses: &Array<f32>,
) {
    let logits = Matrix::zeros(program.gpu(), values.source.rows(), values.negative.rows());
    Matmul::a_bt(values.source, values.negative).record(program, &logits);
    program.push(
        kernel(program, "softmax", values, gradients, losses)
            .number("negatives", logits.cols())
            .output("logits", &logits),
    );
    Matmul::a_b(&logits, values.negative)
        .plus(1.0, gradients.source)
        .record(program, gradients.source);
    Matmul::at_b(&logits, values.source).record(program, gradients.negative);
}

/// Softmax cross-entropy within lists of logits, one list for each of `losses`, whose first row is
/// the right one. `losses` sums to the mean.
pub fn list_loss(program: &mut Program, logits: &Matrix, d_logits: &Matrix, losses: &Array<f32>) {
    assert!(
        logits.shape() == d_logits.shape()
            && logits.cols() == 1
            && logits.rows().is_multiple_of(losses.len())
    );
    program.push(
        (Kernel::each("list_loss", losses.len()).size("LENGTH", logits.rows() / losses.len()))
            .real("weight", 1.0 / losses.len() as f32)
            .input("logits", logits)
            .output("d_logits", d_logits)
            .output("losses", losses),
    );
}

/// The L2 penalty `weight / 2 * |x|^2`, with a term for each row.
pub fn penalty(program: &mut Program, x: &Matrix, weight: f32, d_x: &Matrix, losses: &Array<f32>) {
    assert!(x.shape() == d_x.shape() && losses.len() == x.rows());
    let kernel = each_row(program.gpu(), "penalty", x.rows(), x.quads()).real("weight", weight);
    program.push(kernel.input("x", x).output("d_x", d_x).output("losses", losses));
}

fn kernel(
    program: &Program,
    shader: &'static str,
    values: &Triple,
    gradients: &Triple,
    losses: &Array<f32>,
) -> Kernel {
    let shape = values.source.shape();
    assert!(
        [values.positive, gradients.source, gradients.positive].iter().all(|m| m.shape() == shape)
    );
    assert!(gradients.negative.shape() == values.negative.shape() && losses.len() == shape.0);
    each_row(program.gpu(), shader, shape.0, values.source.quads())
        .real("weight", 1.0 / shape.0 as f32)
        .input("source", values.source)
        .input("positive", values.positive)
        .output("d_source", gradients.source)
        .output("d_positive", gradients.positive)
        .output("losses", losses)
}
