//! The graph as matrices and features for models to use.

use super::Recipe;
use crate::gpu::{Gpu, Table};
use crate::graph::{Csr, Graph};
use crate::ops::SparseMatrix;

/// `D_row^(power - 1) A D_col^-power` for the links of `rows`, whose transpose is `columns`.
pub fn normalised(gpu: &Gpu, rows: &Csr, columns: &Csr, power: f64, width: usize) -> SparseMatrix {
    let scales = |csr: &Csr, power: f64| -> Vec<f32> {
        csr.degrees().map(|degree| (degree.max(1) as f32).powf(-power as f32)).collect()
    };
    let (row_scales, column_scales) = (scales(rows, 1.0 - power), scales(columns, power));
    SparseMatrix::upload(gpu, rows, columns.rows(), width, |row, at| {
        row_scales[row] * column_scales[rows.columns()[at] as usize]
    })
}

/// Each node's log out-degree and log in-degree, standardised over the graph.
pub fn log_degrees(gpu: &Gpu, graph: &Graph) -> Table {
    let [outward, inward] = [graph.outward(), graph.inward()].map(|links| {
        let logs: Vec<_> = links.degrees().map(|degree| (degree as f64).ln_1p()).collect();
        let mean = logs.iter().sum::<f64>() / logs.len() as f64;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / logs.len() as f64;
        logs.into_iter().map(move |log| ((log - mean) / (variance.sqrt() + 1e-6)) as f32)
    });
    Table::upload(gpu, 2, &outward.zip(inward).flat_map(<[f32; 2]>::from).collect::<Vec<_>>())
}

/// Each node's top PageRank neighbours, with a score for each. A planner gets only the size right.
pub fn top_pagerank(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> (Csr, Vec<f32>) {
    if !gpu.is_planner() {
        return recipe.pagerank().top(graph.both_ways(), recipe.neighbours);
    }
    let (nodes, k) = (graph.nodes() as u32, recipe.neighbours.min(graph.nodes()));
    let pairs =
        || (0..nodes).flat_map(|node| (0..k as u32).map(move |neighbour| [node, neighbour]));
    (Csr::collect(graph.nodes(), pairs), vec![1.0; graph.nodes() * k])
}

/// [`top_pagerank`] as a matrix whose rows sum to one.
pub fn pagerank(gpu: &Gpu, graph: &Graph, recipe: &Recipe) -> SparseMatrix {
    let (top, scores) = top_pagerank(gpu, graph, recipe);
    let sums: Vec<f32> = (0..top.rows()).map(|row| scores[top.span(row)].iter().sum()).collect();
    SparseMatrix::upload(gpu, &top, graph.nodes(), recipe.dim, |row, at| scores[at] / sums[row])
}
