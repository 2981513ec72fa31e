//! Vectors for nodes that have features and no link.
//!
//! A linear map takes a node's content to its vector. It is fitted so that the vector scores high with
//! the nodes that link to such content, by one Newton step on the softmax loss from zero. A plain
//! regression on the linked nodes' vectors ranks worse, since it ignores which content draws many links.

use std::ops::Range;

use nalgebra::{DMatrix, DVector, DVectorView};
use rayon::prelude::*;

use crate::graph::{Content, Csr, Graph, thinned};
use crate::ranking::Embeddings;
use crate::{Error, Result};

const FITTED_NODES: usize = 8192;
const FITTED_LINKS: usize = 1 << 15;
/// As a share of the mean variance.
const RIDGE: f64 = 0.03;
/// Beside that of the linked nodes' vectors. Where content says much, the step would give longer vectors
/// than any that was trained, and their nodes would fill every list.
const MOST_SPREAD: f32 = 0.8;

/// Places those nodes of one side that need it, and marks them as `placed`.
pub fn place(
    embeddings: &mut Embeddings,
    placed: &mut [bool],
    graph: &Graph,
    side: Range<usize>,
) -> Result<()> {
    let Some(content) = graph.content() else { return Ok(()) };
    let described = side.filter(|&node| graph.is_described(node));
    let (linked, unlinked): (Vec<_>, Vec<_>) =
        described.partition(|&node| graph.both_ways().degree(node) > 0);
    let examples: Vec<_> = linked.into_iter().filter(|&node| placed[node]).collect();
    let wanted: Vec<_> = unlinked.into_iter().filter(|&node| !placed[node]).collect();
    if wanted.is_empty() || examples.is_empty() {
        return Ok(());
    }

    let Embeddings { dim, vectors } = embeddings;
    let dim = *dim;
    let fit = Fit { content, examples: &examples, placed, dim };
    let maps = if vectors.has_two() {
        vec![
            fit.map(vectors.source(), graph.outward(), vectors.target())?,
            fit.map(vectors.target(), graph.inward(), vectors.source())?,
        ]
    } else {
        vec![fit.map(vectors.source(), graph.both_ways(), vectors.source())?]
    };
    for (values, map) in vectors.iter_mut().zip(maps) {
        let rows = values.to_mut().par_chunks_mut(dim).enumerate();
        rows.filter(|(node, _)| wanted.binary_search(node).is_ok()).for_each(|(node, vector)| {
            let own = DVectorView::from(content.of(node));
            vector.copy_from_slice((&map.weights * own + &map.constant).as_slice());
        });
    }
    wanted.into_iter().for_each(|node| placed[node] = true);
    Ok(())
}

struct LinearMap {
    weights: DMatrix<f32>,
    constant: DVector<f32>,
}

struct Fit<'a> {
    content: &'a Content,
    /// The nodes of the side that have features, links and vectors, in order.
    examples: &'a [usize],
    placed: &'a [bool],
    dim: usize,
}

impl Fit<'_> {
    /// For the role that has the vectors `own`. They are scored with the `partners` at the other end of `links`.
    fn map(&self, own: &[f32], links: &Csr, partners: &[f32]) -> Result<LinearMap> {
        let contents = |nodes: &[usize]| columns(self.content.vectors(), self.content.dim(), nodes);
        let nodes: Vec<_> = thinned(self.examples, FITTED_NODES).collect();
        let vectors = columns(own, self.dim, &nodes);
        let usual_vector = vectors.column_mean();
        let usual_content = contents(&nodes).column_mean();
        let centred_contents = |nodes: &[usize]| centred(contents(nodes), &usual_content);

        let entries = (0..links.entries()).step_by(links.entries().div_ceil(FITTED_LINKS));
        let pairs = entries.map(|entry| links.pair(entry).map(|node| node as usize));
        let pairs = pairs.filter(|&[node, other]| {
            self.examples.binary_search(&node).is_ok() && self.placed[other]
        });
        let (ends, other_ends): (Vec<_>, Vec<_>) = pairs.map(<(_, _)>::from).unzip();
        let partners = columns(partners, self.dim, &other_ends);
        let gradient = &partners * centred_contents(&ends).transpose() / ends.len().max(1) as f32;
        let contents = centred_contents(&nodes);
        let mut weights = inverse_moments(&partners)? * gradient * inverse_moments(&contents)?;
        let most_spread = MOST_SPREAD * centred(vectors, &usual_vector).norm();
        let spread = (&weights * contents).norm();
        if spread > most_spread {
            weights *= most_spread / spread;
        }
        Ok(LinearMap { constant: usual_vector - &weights * usual_content, weights })
    }
}

/// A column for each of the nodes, from its row of `table`.
fn columns(table: &[f32], dim: usize, nodes: &[usize]) -> DMatrix<f32> {
    let values = nodes.iter().flat_map(|&node| &table[node * dim..][..dim]);
    DMatrix::from_iterator(dim, nodes.len(), values.copied())
}

fn centred(mut columns: DMatrix<f32>, centre: &DVector<f32>) -> DMatrix<f32> {
    columns.column_iter_mut().for_each(|mut column| column -= centre);
    columns
}

/// The inverse of the columns' second moments, with a ridge.
fn inverse_moments(columns: &DMatrix<f32>) -> Result<DMatrix<f32>> {
    let dim = columns.nrows();
    let moments = (columns * columns.transpose()).cast::<f64>() / columns.ncols().max(1) as f64;
    let ridge = 1e-6 + RIDGE * moments.trace() / dim as f64;
    let factors = (moments + DMatrix::identity(dim, dim) * ridge).cholesky();
    let cause = "the run's vectors are too long to compute with; train again";
    Ok(factors.ok_or_else(|| Error::data(cause))?.inverse().cast())
}
