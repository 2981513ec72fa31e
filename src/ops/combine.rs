//! Weighted sums of matrices, element by element. The result may be one of the terms.

use super::each_quad;
use crate::gpu::{Kernel, Matrix, Program, Table};

/// `out` = the sum of up to two scaled terms.
pub fn combine(program: &mut Program, terms: &[(f32, &Matrix)], out: &Matrix) {
    assert!(terms.iter().all(|(_, term)| term.shape() == out.shape()));
    program.push(kernel(terms, out));
}

pub fn combine_tables(program: &mut Program, terms: &[(f32, &Table)], out: &Table) {
    for (index, chunk) in out.chunks().iter().enumerate() {
        let terms: Vec<_> = terms.iter().map(|(by, term)| (*by, &term.chunks()[index])).collect();
        combine(program, &terms, chunk);
    }
}

pub fn clear(program: &mut Program, out: &Matrix) {
    combine(program, &[], out);
}

pub fn copy(program: &mut Program, from: &Matrix, to: &Matrix) {
    combine(program, &[(1.0, from)], to);
}

pub fn copy_table(program: &mut Program, from: &Table, to: &Table) {
    combine_tables(program, &[(1.0, from)], to);
}

/// Subtracts `row` from every row of `matrix`.
pub fn subtract_row(program: &mut Program, matrix: &Matrix, row: &Matrix) {
    assert_eq!(row.shape(), (1, matrix.cols()));
    program.push(kernel(&[(1.0, matrix), (-1.0, row)], matrix).constant("BROADCAST", true));
}

fn kernel(terms: &[(f32, &Matrix)], out: &Matrix) -> Kernel {
    assert!(terms.len() <= 2);
    let mut kernel = each_quad("combine", out).output("out", out);
    for (&(scale, term), (name, scale_name)) in
        terms.iter().zip([("a", "a_scale"), ("b", "b_scale")])
    {
        kernel = kernel.input(name, term).real(scale_name, scale);
    }
    kernel
}
