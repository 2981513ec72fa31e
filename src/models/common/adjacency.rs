//! The graph as a matrix for models to propagate with.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::gpu::Gpu;
use crate::graph::{Csr, Graph, Pair};
use crate::ops::SparseMatrix;

/// Which of a node's links make its row of a matrix.
#[derive(Clone, Copy)]
pub enum Direction {
    Outward,
    Inward,
    Both,
    /// With a link of weight one to the node itself.
    BothWithLoops,
}

/// `D_row^(power - 1) A D_col^-power`, where a degree is the sum of the links' weights. Its products
/// will be with tables of `width` columns.
pub fn normalised(
    gpu: &Gpu,
    graph: &Graph,
    direction: Direction,
    power: f64,
    width: usize,
) -> SparseMatrix {
    let pattern = match direction {
        Direction::Outward => Cow::Borrowed(graph.outward()),
        Direction::Inward => Cow::Borrowed(graph.inward()),
        Direction::Both => Cow::Borrowed(graph.both_ways()),
        Direction::BothWithLoops => {
            Cow::Owned(graph.both_ways().union(&Csr::diagonal(graph.nodes())))
        }
    };
    let transposed = match direction {
        Direction::Outward => graph.inward(),
        Direction::Inward => graph.outward(),
        Direction::Both | Direction::BothWithLoops => &pattern,
    };
    let weight = |link: Pair| weight_of(graph, direction, link);
    // An upload that only counts memory asks for no value.
    let scales = LazyLock::new(|| {
        let degrees = if graph.has_strengths() {
            Degrees::weighted(&pattern, weight)
        } else {
            Degrees::counted(&pattern, transposed)
        };
        (inverse_powers(degrees.of_rows, 1.0 - power), inverse_powers(degrees.of_columns, power))
    });
    SparseMatrix::upload(gpu, &pattern, graph.nodes(), width, |row, at| {
        let (row_scales, column_scales) = &*scales;
        let column = pattern.columns()[at];
        weight([row as u32, column]) * row_scales[row] * column_scales[column as usize]
    })
}

#[inline]
fn weight_of(graph: &Graph, direction: Direction, [row, column]: Pair) -> f32 {
    if !graph.has_strengths() || row == column {
        return 1.0;
    }
    let one_way =
        |link: Pair| if graph.outward().contains(link) { graph.strength(link) } else { 0.0 };
    match direction {
        Direction::Outward => graph.strength([row, column]),
        Direction::Inward => graph.strength([column, row]),
        Direction::Both | Direction::BothWithLoops => {
            one_way([row, column]).max(one_way([column, row]))
        }
    }
}

struct Degrees {
    of_rows: Vec<f64>,
    of_columns: Vec<f64>,
}

impl Degrees {
    fn counted(pattern: &Csr, transposed: &Csr) -> Self {
        let degrees = |links: &Csr| links.degrees().map(|degree| degree as f64).collect();
        Self { of_rows: degrees(pattern), of_columns: degrees(transposed) }
    }

    fn weighted(pattern: &Csr, weight: impl Fn(Pair) -> f32) -> Self {
        let mut of_rows = vec![0.0; pattern.rows()];
        let mut of_columns = of_rows.clone();
        for link @ [row, column] in pattern.pairs() {
            let weight = f64::from(weight(link));
            of_rows[row as usize] += weight;
            of_columns[column as usize] += weight;
        }
        Self { of_rows, of_columns }
    }
}

fn inverse_powers(degrees: Vec<f64>, power: f64) -> Vec<f32> {
    degrees.into_iter().map(|degree| (degree.max(1e-30) as f32).powf(-power as f32)).collect()
}
