//! What the second stage knows about each node by itself. It is worked out once for a run.

use rayon::prelude::*;

use super::Embeddings;
use crate::graph::{Graph, PerThread, thinned};
use crate::ops::NODE_TRAITS;

/// At most this many of a node's neighbours are looked at, and `LINKS` links of each.
const NEIGHBOURS: usize = 16;
const LINKS: usize = 128;

/// For each node: how often its neighbours link with each other, their mean degree, how close
/// their vectors lie to its own, and its vector's squared length.
pub fn node_traits(graph: &Graph, embeddings: &Embeddings) -> Vec<f32> {
    let (links, dim) = (graph.both_ways(), embeddings.dim);
    let targets = &embeddings.vectors.target()[..];
    let vector = |node: usize| &targets[node * dim..][..dim];
    let marks = PerThread::new(|| vec![false; graph.nodes()]);
    let traits = |node: usize, is_neighbour: &mut Vec<bool>| -> [f32; NODE_TRAITS] {
        let own = links.row(node);
        own.iter().for_each(|&other| is_neighbour[other as usize] = true);
        let (mut closed, mut degree, mut distance) = (0.0, 0.0, 0.0);
        let share = 1.0 / thinned(own, NEIGHBOURS).len() as f32;
        for other in thinned(own, NEIGHBOURS).map(|other| other as usize) {
            let onward = thinned(links.row(other), LINKS);
            let weight = links.degree(other) as f32 / onward.len() as f32;
            closed += share
                * weight
                * onward.filter(|&third| is_neighbour[third as usize]).count() as f32;
            degree += share * links.degree(other) as f32;
            distance += share
                * vector(node).iter().zip(vector(other)).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
        }
        own.iter().for_each(|&other| is_neighbour[other as usize] = false);
        // A node with few neighbours is drawn towards a usual value of a tenth.
        let count = own.len() as f32;
        let clustering = (closed * count + 0.2) / (count * (count - 1.0) + 2.0);
        [
            (50.0 * clustering).ln_1p(),
            degree.ln_1p(),
            -0.5 * distance,
            vector(node).iter().map(|a| a * a).sum(),
        ]
    };
    let rows: Vec<_> = (0..graph.nodes())
        .into_par_iter()
        .map(|node| marks.with(|marks| traits(node, marks)))
        .collect();
    rows.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Csr;
    use crate::rank::Roles;

    #[test]
    fn a_triangle_with_a_tail() {
        let graph = Graph::undirected(Csr::from_pairs(5, &[[0, 1], [0, 2], [1, 2], [0, 3]]));
        let embeddings =
            Embeddings { dim: 1, vectors: Roles::new(vec![2.0, 1.0, 2.0, 5.0, 3.0].into(), None) };
        let traits = node_traits(&graph, &embeddings);
        let of_the_centre =
            [(50.0f32 * 2.2 / 8.0).ln_1p(), (5.0f32 / 3.0).ln_1p(), -5.0 / 3.0, 4.0];
        assert!(
            traits.iter().zip(of_the_centre).all(|(found, wanted)| (found - wanted).abs() < 1e-5)
        );
        assert_eq!(traits[17..], [0.0, 0.0, 9.0]);
    }
}
