//! The metrics of each epoch, summed on the device.

use super::metrics::ACCURACIES;
use super::{DEFAULT_CUTS, DeviceEmbeddings, EmbeddingRanker, Metrics, Request};
use crate::Result;
use crate::gpu::{Array, Gpu, Matrix, Program};
use crate::graph::{Graph, HeldOut};
use crate::ops::{self, Query};

/// Measures embeddings against held-out links. Everything is uploaded once, so measuring again after
/// the tables change moves only the sums.
pub struct Evaluator {
    program: Program,
    totals: Matrix,
    sources: usize,
}

impl Evaluator {
    pub fn new(
        gpu: &Gpu,
        embeddings: &DeviceEmbeddings,
        known: &Graph,
        held_out: &HeldOut,
        seed: u32,
    ) -> Result<Self> {
        let [.., longest] = DEFAULT_CUTS;
        let request = Request::new(gpu, known, held_out.sources(), longest, seed)?;
        let ranker = EmbeddingRanker::new(gpu, embeddings, request)?;
        let cuts = Array::upload(gpu, &DEFAULT_CUTS.map(|cut| cut as u32));
        let totals = Matrix::zeros(gpu, 1, 4 * DEFAULT_CUTS.len());
        let mut program = Program::of(gpu, |program| ops::clear(program, &totals));
        for batch in &ranker.request.batches {
            ranker.record(&mut program, batch);
            let wanted: Vec<_> = batch.iter().map(|&node| (node, held_out.targets(node))).collect();
            let wanted = Query::upload(gpu, ranker.lists.slots(), &wanted);
            ops::ranking_metrics(&mut program, &ranker.lists, &wanted, &cuts, &totals);
        }
        Ok(Self { program, totals, sources: held_out.sources().len() })
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Recall and NDCG at the default cuts.
    pub fn measure(&self) -> Result<Metrics> {
        self.program.run()?;
        let mut totals = self.totals.read()?;
        // Unlike devices may round differently, and the ranks have to stop at the same epoch.
        self.program.gpu().ranks().broadcast(0, &mut totals);
        let mut metrics = Metrics::default();
        for (cut, sums) in DEFAULT_CUTS.into_iter().zip(totals.chunks(4)) {
            for (name, &sum) in ACCURACIES.into_iter().zip(sums) {
                metrics.insert(name, cut, f64::from(sum) / self.sources.max(1) as f64);
            }
        }
        Ok(metrics)
    }
}
