//! Vectors for new nodes, and moves for old ones, from the vectors of their neighbours.
//!
//! A ridge regression learns, from the old nodes, how a node's vectors follow from its neighbours'.
//! That suits every model, and leaves all nodes in the space that they were trained in.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::cold_start;
use crate::graph::{Graph, Kind, thinned};
use crate::ranking::Embeddings;
use crate::{Error, Result};

const FITTED_NODES: usize = 8192;
/// A hub's mean is taken over this many of its neighbours.
const MOST_NEIGHBOURS: usize = 256;
const RIDGE: f64 = 1e-4;

struct Placer<'a> {
    embeddings: &'a mut Embeddings,
    placed: Vec<bool>,
    /// The mean vector of each role.
    centres: Vec<Vec<f32>>,
}

/// `before` and `after` number their nodes alike. `embeddings` holds the vectors of the nodes that
/// `is_old` marks, and gets the others'. Old nodes move only if their links changed, and one
/// that gets its first links counts as new. A new node without links is left to [`cold_start`].
pub fn place(
    embeddings: &mut Embeddings,
    is_old: &[bool],
    before: &Graph,
    after: &Graph,
) -> Result<()> {
    // Both graphs' transposes are made here, so that no parallel loop waits for one.
    let earlier_links = before.both_ways();
    let links = after.both_ways();
    let is_newly_linked = |node: usize| earlier_links.degree(node) == 0 && links.degree(node) > 0;
    let is_old: Vec<_> =
        (0..after.nodes()).map(|node| is_old[node] && !is_newly_linked(node)).collect();
    let mut placed = is_old.clone();
    cold_start::place(embeddings, &mut placed, after, after.sources())?;
    if after.kind() == Kind::Bipartite {
        cold_start::place(embeddings, &mut placed, after, after.targets())?;
    }
    if before.edges() == after.edges() && !placed.contains(&false) {
        return Ok(());
    }

    let old_in =
        |nodes: Range<usize>| -> Vec<usize> { nodes.filter(|&node| is_old[node]).collect() };
    let dim = embeddings.dim;
    let old = old_in(0..after.nodes());
    let centres = embeddings.vectors.iter().map(|values| {
        let sums = (0..dim).map(|column| {
            thinned(&old, FITTED_NODES).map(|node| values[node * dim + column]).sum::<f32>()
        });
        sums.map(|sum| sum / thinned(&old, FITTED_NODES).count() as f32).collect()
    });
    let mut placer = Placer { centres: centres.collect(), embeddings, placed };
    let of_sources = placer.fit(before, &old_in(after.sources()))?;
    let of_targets = (after.kind() == Kind::Bipartite)
        .then(|| placer.fit(before, &old_in(after.targets())))
        .transpose()?;
    let predict = |placer: &Placer, graph: &Graph, node: usize| {
        let weights = of_targets.as_ref().filter(|_| after.targets().contains(&node));
        weights.unwrap_or(&of_sources) * DVector::from_vec(placer.inputs(graph, node))
    };

    // New nodes go in waves, outward from the old. A wave may link with itself, so it goes twice.
    let mut queued = placer.placed.clone();
    let mut wave = old.clone();
    let mut unreached = 0..after.nodes();
    loop {
        let neighbours = wave.iter().flat_map(|&node| links.row(node)).map(|&node| node as usize);
        let mut is_fresh = |node: &usize| !std::mem::replace(&mut queued[*node], true);
        wave = neighbours.filter(&mut is_fresh).collect();
        if wave.is_empty() {
            let Some(first_of_a_new_component) = unreached.find(is_fresh) else { break };
            wave.push(first_of_a_new_component);
        }
        for _ in 0..2 {
            let vectors: Vec<_> =
                wave.par_iter().map(|&node| predict(&placer, after, node)).collect();
            wave.iter().zip(vectors).for_each(|(&node, vectors)| placer.write(node, 0.0, &vectors));
        }
    }
    let entries =
        |graph: &Graph, node: usize| graph.outward().degree(node) + graph.inward().degree(node);
    let changed = old.into_par_iter().filter(|&node| entries(before, node) != entries(after, node));
    let moves: Vec<_> = changed
        .map(|node| (node, predict(&placer, after, node) - predict(&placer, before, node)))
        .collect();
    moves.iter().for_each(|(node, by)| placer.write(*node, 1.0, by));
    Ok(())
}

impl Placer<'_> {
    /// For each kind of link and each role: the direction and the length of the neighbours' mean.
    fn inputs(&self, graph: &Graph, node: usize) -> Vec<f32> {
        let dim = self.embeddings.dim;
        let mut inputs = vec![1.0];
        let relations = match graph.kind() {
            Kind::Directed => &[graph.outward(), graph.inward()][..],
            _ => &[graph.both_ways()],
        };
        for links in relations {
            let placed = thinned(links.row(node), MOST_NEIGHBOURS)
                .filter(|&other| self.placed[other as usize]);
            let placed: Vec<_> = placed.collect();
            for (values, centre) in self.embeddings.vectors.iter().zip(&self.centres) {
                let mut sum = vec![0.0; dim];
                for &other in &placed {
                    let offsets = values[other as usize * dim..][..dim].iter().zip(centre);
                    sum.iter_mut()
                        .zip(offsets)
                        .for_each(|(sum, (value, centre))| *sum += value - centre);
                }
                let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
                inputs.extend(sum.iter().map(|value| value / length));
                inputs.push(length / placed.len().max(1) as f32);
            }
            inputs.push((links.degree(node) as f32).ln_1p());
        }
        inputs
    }

    /// The matrix that takes a node's inputs to its vectors, one role after the other.
    fn fit(&self, graph: &Graph, old: &[usize]) -> Result<DMatrix<f32>> {
        let dim = self.embeddings.dim;
        // A node with no link has a vector that nothing has shaped.
        let has_links = |node: &usize| graph.both_ways().degree(*node) > 0;
        let linked: Vec<_> = old.iter().copied().filter(has_links).collect();
        let nodes: Vec<_> = thinned(&linked, FITTED_NODES).collect();
        let columns = |values: Vec<f32>| {
            DMatrix::from_vec(values.len() / nodes.len(), nodes.len(), values).cast::<f64>()
        };
        let own_vectors = |&node: &usize| {
            self.embeddings.vectors.iter().flat_map(move |values| &values[node * dim..][..dim])
        };
        let inputs =
            columns(nodes.par_iter().flat_map_iter(|&node| self.inputs(graph, node)).collect());
        let outputs = columns(nodes.iter().flat_map(own_vectors).copied().collect());
        let ridge =
            DMatrix::identity(inputs.nrows(), inputs.nrows()) * (0.1 + RIDGE * nodes.len() as f64);
        let gram = (&inputs * inputs.transpose() + ridge).cholesky().ok_or_else(|| {
            Error::data("the run's vectors are too long to compute with; train again")
        })?;
        Ok(gram.solve(&(inputs * outputs.transpose())).transpose().cast())
    }

    fn write(&mut self, node: usize, kept: f32, added: &DVector<f32>) {
        let dim = self.embeddings.dim;
        let own = self
            .embeddings
            .vectors
            .iter_mut()
            .flat_map(|values| &mut values.to_mut()[node * dim..][..dim]);
        own.zip(added).for_each(|(value, added)| *value = kept * *value + added);
        self.placed[node] = true;
    }
}
