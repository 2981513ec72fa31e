//! Whole-graph metrics that stay on the device.

use super::{DeviceEmbeddings, Metrics, Ranker};
use crate::gpu::{Array, Gpu, Matrix, Program};
use crate::graph::{Graph, HeldOut};
use crate::ops::{self, Query};
use crate::{Error, Result};

/// Measures tables against one set of held-out links. Everything is uploaded once, so measuring
/// again after the tables change moves only the sums.
pub struct Evaluator {
    program: Program,
    totals: Matrix,
    cuts: Vec<usize>,
    sources: usize,
}

impl Evaluator {
    pub fn new(
        gpu: &Gpu,
        embeddings: &DeviceEmbeddings,
        known: &Graph,
        held_out: &HeldOut,
        cuts: &[usize],
        seed: u32,
    ) -> Result<Self> {
        let sources = held_out.sources();
        let longest =
            cuts.iter().max().ok_or_else(|| Error::Usage("no list length is given".into()))?;
        let ranker = Ranker::new(gpu, embeddings, known, &sources, *longest, seed)?;
        let device_cuts: Vec<_> = cuts.iter().map(|&cut| cut.min(known.nodes()) as u32).collect();
        let device_cuts = Array::upload(gpu, &device_cuts);
        let totals = Matrix::zeros(gpu, 1, 4 * cuts.len());
        let program = Program::of(gpu, |program| {
            ops::clear(program, &totals);
            for batch in &ranker.batches {
                let known = Query::upload(gpu, ranker.slots, &ranker.known_links(batch));
                let wanted: Vec<_> =
                    batch.iter().map(|&node| (node, held_out.targets(node))).collect();
                let wanted = Query::upload(gpu, ranker.slots, &wanted);
                ops::copy_words(program, &known.words, &ranker.query.words);
                program.append(&ranker.program);
                ops::ranking_metrics(program, &ranker.lists, &wanted, &device_cuts, &totals);
            }
        });
        Ok(Self { program, totals, cuts: cuts.to_vec(), sources: sources.len() })
    }

    pub fn measure(&self) -> Result<Metrics> {
        self.program.run()?;
        let mean = |sum: f32| f64::from(sum) / self.sources.max(1) as f64;
        let mut metrics = Metrics::default();
        for (&cut, sums) in self.cuts.iter().zip(self.totals.read()?.chunks(4)) {
            metrics.insert(cut, mean(sums[0]), mean(sums[1]));
        }
        Ok(metrics)
    }
}
