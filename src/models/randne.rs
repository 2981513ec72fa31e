//! RandNE (Zhang et al., 2018): a Gaussian table with orthogonal columns, propagated. Nothing is trained.

use std::slice;

use super::adjacency::{self, Links};
use super::{FirstTable, Frozen, Readout, Recipe};
use crate::gpu::{Gpu, Program};
use crate::graph::Graph;
use crate::nn::Propagation;
use crate::ops;

pub fn randne(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> Frozen {
    let first = FirstTable::frozen(gpu, graph, recipe);
    let [vectors, orthogonal] = [(); 2].map(|()| first.table.zeros_like(gpu));
    let prepare = Program::of(gpu, |program| {
        ops::copy_tables(program, [(&first.table, &vectors)]);
        ops::whiten(program, &vectors, &orthogonal);
        let matrix =
            adjacency::normalised(gpu, graph, Links::BothWays, recipe.degree_power, recipe.dim);
        let sum = recipe.readout == Readout::Mean;
        Propagation::new(gpu, matrix, &vectors, recipe.layers.max(1), sum).record(
            program,
            &orthogonal,
            &vectors,
        );
    });
    let encode = Box::new(move |tape: &mut super::Tape, nodes: &_| {
        tape.features(slice::from_ref(&vectors), nodes)
    });
    Frozen { first, prepare, encode }
}
