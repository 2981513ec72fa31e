//! Sums over rows, in a fixed order.

use super::each_quad;
use crate::gpu::{Matrix, Program};

/// The most rows that one thread adds in a stage of [`column_sums`].
const FAN_IN: usize = 64;

/// Adds `scale` times the sum of the rows of `x` to the single row `totals`.
pub fn column_sums(program: &mut Program, x: &Matrix, scale: f32, totals: &Matrix) {
    assert_eq!(totals.rows(), 1);
    let mut rest = x.clone();
    while rest.rows() > FAN_IN {
        let fewer = Matrix::zeros(program.gpu(), rest.rows().div_ceil(FAN_IN), rest.cols());
        sum_blocks(program, &rest, 1.0, None, &fewer);
        rest = fewer;
    }
    sum_blocks(program, &rest, scale, Some((1.0, totals)), totals);
}

/// Cuts `x` into blocks as tall as `out`, and writes `scale` times their sum plus the addend.
pub(super) fn sum_blocks(
    program: &mut Program,
    x: &Matrix,
    scale: f32,
    addend: Option<(f32, &Matrix)>,
    out: &Matrix,
) {
    assert_eq!(x.cols(), out.cols());
    program.push(
        each_quad("reduce", out)
            .number("rows", out.rows())
            .number("x_rows", x.rows())
            .real("scale", scale)
            .real("addend_scale", addend.map_or(0.0, |(scale, _)| scale))
            .input("x", x)
            .optional("addend", addend.map(|(_, addend)| addend))
            .output("out", out),
    );
}
