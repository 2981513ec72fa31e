//! Predicting for every node: the network on all or some of them, then a power iteration.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::ClassifySettings;
use super::network::Network;
use crate::Result;
use crate::gpu::{Gpu, Program, Table};
use crate::graph::{Graph, SparseRows};
use crate::models::adjacency::{self, Links};
use crate::nn::Tape;
use crate::ops::{self, SparseMatrix};

/// The size of the widest layer when the nodes go through the network in blocks.
const BLOCK_BYTES: usize = 16 << 20;

/// Each node's likeliest class, and its probability.
pub fn predict(
    gpu: &Gpu,
    graph: &Graph,
    network: &Network,
    settings: &ClassifySettings,
) -> Result<Vec<(u32, f32)>> {
    let start = own_logits(gpu, graph, network, settings)?;
    let (classes, restart) = (start.cols(), settings.restart as f32);
    let matrix = adjacency::normalised(gpu, graph, Links::BothWays, 0.5, classes);
    let [mass, spread] = [(); 2].map(|()| start.zeros_like(gpu));
    Program::of(gpu, |program| ops::copy_table(program, &start, &mass)).run()?;
    let step = Program::of(gpu, |program| {
        ops::spmm(program, &matrix, &mass, None, &spread);
        ops::combine_tables(program, &[(1.0 - restart, &spread), (restart, &start)], &mass);
    });
    step.repeat(settings.power_steps)?;
    let mut predictions = Vec::with_capacity(graph.nodes());
    for chunk in mass.chunks() {
        predictions.par_extend(chunk.read()?.par_chunks(classes).map(likeliest));
    }
    Ok(predictions)
}

/// Zero for the nodes that are left out. The others are scaled up to keep the mean.
fn own_logits(
    gpu: &Gpu,
    graph: &Graph,
    network: &Network,
    settings: &ClassifySettings,
) -> Result<Table> {
    let (classes, share) = (network.second.value().cols(), settings.inference_share);
    let (logits, mut rng) = (
        Table::zeros(gpu, graph.nodes(), classes),
        ChaCha8Rng::seed_from_u64(settings.seed.into()),
    );
    let block_rows = BLOCK_BYTES / (4 * classes.max(settings.hidden));
    for (first, block) in (0..graph.nodes())
        .step_by(block_rows)
        .flat_map(|first| logits.pieces(first..first + block_rows))
    {
        let mut chosen = Vec::new();
        let rows = (first..first + block.rows()).map(|node| {
            rng.random_bool(share).then(|| {
                chosen.push(node as u32);
                (chosen.len() as u32 - 1, share.recip() as f32)
            })
        });
        let placement = SparseRows::from_rows(block.rows(), rows);
        if chosen.is_empty() {
            continue;
        }
        let mut tape = Tape::inference(gpu);
        let (of_chosen, block) = (network.logits(&mut tape, &chosen).value.into(), block.into());
        let placement =
            SparseMatrix::between(gpu, &placement.pattern, [&of_chosen, &block], |_, at| {
                placement.values[at]
            });
        ops::spmm(tape.program(), &placement, &of_chosen, None, &block);
        tape.program().run()?;
    }
    Ok(logits)
}

/// Among equals, the first class.
fn likeliest(logits: &[f32]) -> (u32, f32) {
    let best =
        (0..logits.len()).fold(0, |best, at| if logits[at] > logits[best] { at } else { best });
    (best as u32, logits.iter().map(|logit| (logit - logits[best]).exp()).sum::<f32>().recip())
}
