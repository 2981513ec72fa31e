//! Picking rows from a table, and filling the lists that say which.

use super::each_quad;
use super::exchange::gather_through_host;
use crate::gpu::{Array, Kernel, Matrix, Program, Table};

/// `out[i] = table[nodes[i]]`.
pub fn gather(program: &mut Program, table: &Table, nodes: &Array<u32>, out: &Matrix) {
    assert_eq!(out.shape(), (nodes.len(), table.cols()));
    match table.is_spread() {
        true => gather_through_host(program, table, nodes, out),
        false => gather_on_device(program, table, nodes, out),
    }
}

/// Rows that another rank holds are left as they are.
pub(super) fn gather_on_device(
    program: &mut Program,
    table: &Table,
    nodes: &Array<u32>,
    out: &Matrix,
) {
    for (first_row, chunk) in table.pieces(0..table.rows()) {
        program.push(
            each_quad("gather", out)
                .number("first_row", first_row)
                .number("chunk_rows", chunk.rows())
                .input("nodes", nodes)
                .input("chunk", &chunk)
                .output("out", out),
        );
    }
}

/// `out[i] = min(first + i, last)`.
pub fn sequence(program: &mut Program, first: usize, last: usize, out: &Array<u32>) {
    let kernel = Kernel::each("sequence", out.len()).number("first", first).number("last", last);
    program.push(kernel.output("out", out));
}

/// Copies `words` to the start of `out`.
pub fn copy_words(program: &mut Program, words: &Array<u32>, out: &Array<u32>) {
    assert!(words.len() <= out.len());
    program.push(Kernel::each("sequence", words.len()).input("words", words).output("out", out));
}
