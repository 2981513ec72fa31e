//! How alike a source and a candidate are in content, and the candidates that this suggests.

use super::Pairs;
use super::pairs::GROUP;
use crate::gpu::{Gpu, Kernel, Matrix, Program, Table};
use crate::graph::Graph;
use crate::ops::{self, RankedLists, TopK};
use crate::ranking::Request;

/// The last features of a pair, in a graph with content. Each is a cosine.
#[derive(Clone, Copy)]
pub enum Similarity {
    /// Between the two nodes' own content.
    Own,
    /// Between the source's near neighbourhood and the candidate itself.
    NearToOwn,
    Near,
    Wide,
}

pub const SIMILARITIES: usize = Similarity::Wide as usize + 1;

/// A graph's content on the device: each node's own, and that of its near and its wide neighbourhood.
pub struct ContentTables {
    own: Table,
    near: Table,
    wide: Table,
}

impl ContentTables {
    /// `None` for a graph without content.
    pub fn upload(gpu: &Gpu, graph: &Graph) -> Option<Self> {
        let content = graph.content()?;
        let [near, wide] = graph.smoothed_content()?;
        let upload = |values: &[f32]| Table::upload(gpu, content.dim(), values);
        Some(Self { own: upload(content.vectors()), near: upload(near), wide: upload(wide) })
    }

    pub(super) fn tables(&self) -> [&Table; 3] {
        [&self.own, &self.near, &self.wide]
    }

    /// The `k` targets whose content is most like each source's neighbourhood. They need no link.
    pub fn likest(
        &self,
        program: &mut Program,
        pairs: &Pairs,
        request: &Request,
        k: usize,
    ) -> RankedLists {
        let query = &pairs.query;
        let lists = RankedLists::new(program.gpu(), query.slots, k);
        let vectors = &of_sources(program, pairs, &self.near);
        let candidates = request.known.targets();
        TopK { query, vectors, targets: &self.own, candidates, seed: request.seed }
            .record(program, &lists);
        lists
    }

    /// Writes each [`Similarity`] of `pairs`.
    pub fn compare(&self, program: &mut Program, pairs: &Pairs) {
        let columns = pairs.features.cols();
        let out = pairs.features.slice_cols(columns - SIMILARITIES..columns);
        let [own, near, wide] = self.tables().map(|table| of_sources(program, pairs, table));
        for (table, comparisons) in [
            (&self.own, &[(Similarity::Own, &own), (Similarity::NearToOwn, &near)][..]),
            (&self.near, &[(Similarity::Near, &near)]),
            (&self.wide, &[(Similarity::Wide, &wide)]),
        ] {
            let rows = pairs.rows_of_candidates(program, table);
            for &(similarity, sources) in comparisons {
                let count = pairs.candidates.len();
                for kernel in rows.bind(|| Kernel::tiled("rerank/similarity", count / GROUP, GROUP))
                {
                    program.push(
                        kernel
                            .flops(2 * count * table.cols())
                            .number("column", similarity as usize)
                            .input("sources", sources)
                            .output("out", &out),
                    );
                }
            }
        }
    }
}

fn of_sources(program: &mut Program, pairs: &Pairs, table: &Table) -> Matrix {
    let rows = Matrix::zeros(program.gpu(), pairs.query.slots, table.cols());
    ops::gather(program, table, &pairs.query.sources(), &rows);
    rows
}
