//! Where a forward pass gets its rows from.

use super::{Tape, Var};
use crate::gpu::{Array, Matrix, Table, padded};
use crate::ops;

impl Tape {
    /// The width of [`features`](Self::features) for these tables.
    pub fn features_width(tables: &[Table]) -> usize {
        tables.iter().fold(0, |width, table| padded(width) + table.cols())
    }

    /// The nodes' rows of tables that are not trained, side by side, each starting on a quad.
    pub fn features(&mut self, tables: &[Table], nodes: &Array<u32>) -> Var {
        let out = Matrix::zeros(self.gpu(), nodes.len(), Self::features_width(tables));
        let mut first = 0;
        let mut wanted = Vec::new();
        for table in tables {
            wanted.push((table, out.slice_cols(first..first + table.cols())));
            first += padded(table.cols());
        }
        ops::gather_all(&mut self.forward, nodes, &wanted);
        Var::constant(out)
    }
}
