//! Picking rows from a table, and filling the lists that say which.

use super::each_quad;
use crate::gpu::{Array, Kernel, Matrix, Program, Table};

/// `out[i] = table[nodes[i]]`.
pub fn gather(program: &mut Program, table: &Table, nodes: &Array<u32>, out: &Matrix) {
    assert_eq!(out.shape(), (nodes.len(), table.cols()));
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
