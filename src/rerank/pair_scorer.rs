//! The second stage's scores of given pairs.

use super::{Candidacy, GROUP, Pairs, Reranker, Succession, walk};
use crate::Result;
use crate::gpu::{Array, Gpu, Program, Table};
use crate::graph::{Graph, Pair};
use crate::ops::{Neighbourhoods, Query};
use crate::ranking::DeviceEmbeddings;

/// The most groups that are scored at once.
const MOST_GROUPS: usize = 1024;

/// Making one allocates everything, and runs nothing.
pub struct PairScorer<'a> {
    known: &'a Graph,
    wanted: &'a [Pair],
    /// Places in `wanted`. A group has up to [`GROUP`] pairs of one source, which share its walk.
    groups: Vec<Vec<usize>>,
    pairs: Pairs,
    succession: Option<Succession<'a>>,
    program: Program,
    scored: Array<[u32; 2]>,
}

impl<'a> PairScorer<'a> {
    /// Each of `wanted` is two different nodes.
    pub fn new(
        gpu: &Gpu,
        reranker: &Reranker,
        embeddings: &DeviceEmbeddings,
        known: &'a Graph,
        wanted: &'a [Pair],
    ) -> Result<Self> {
        let mut order: Vec<_> = (0..wanted.len()).collect();
        order.sort_by_key(|&index| wanted[index][0]);
        let by_source = order.chunk_by(|&a, &b| wanted[a][0] == wanted[b][0]);
        let groups: Vec<_> = by_source.flat_map(|same| same.chunks(GROUP)).map(Vec::from).collect();

        let group_bytes = 4 * GROUP * reranker.set.pair_columns().max(embeddings.target().cols());
        let most = MOST_GROUPS.min(gpu.workspace_bytes(usize::MAX).div_ceil(group_bytes));
        let batches = groups.len().div_ceil(most).max(1);
        let slots = groups.len().div_ceil(batches).max(1);
        let pairs = Pairs::new(gpu, Query::with_capacity(gpu, slots, 0), GROUP, reranker.set);
        let mut program = Program::new(gpu);
        walk(&mut program, &Neighbourhoods::upload(gpu, known)?, &pairs, Candidacy::Given);
        let node_features =
            Table::upload(gpu, reranker.set.node_columns(), &reranker.node_features);
        pairs.affinity(&mut program, embeddings, &node_features);
        let succession = reranker
            .set
            .forecast_in(known)
            .map(|_| Succession::record(&mut program, known, &pairs));
        let scored = pairs.score(&mut program, &reranker.upload(gpu));
        Ok(Self { known, wanted, groups, pairs, succession, program, scored })
    }

    /// The score of each pair, in the order given.
    pub fn scores(&self) -> Result<Vec<f32>> {
        let mut scores = vec![0.0; self.wanted.len()];
        for batch in self.groups.chunks(self.pairs.query.slots) {
            self.load(batch);
            self.program.run()?;
            for (group, entries) in batch.iter().zip(self.scored.read()?.chunks(GROUP)) {
                for (&index, &[_, bits]) in group.iter().zip(entries) {
                    scores[index] = f32::from_bits(bits);
                }
            }
        }
        Ok(scores)
    }

    fn load(&self, batch: &[Vec<usize>]) {
        let mut sources = Vec::new();
        let mut candidates = Vec::new();
        for group in batch {
            let [source, _] = self.wanted[group[0]];
            sources.push((source, []));
            candidates.extend(group.iter().map(|&index| self.wanted[index][1]));
            // The source itself stands for no node.
            candidates.resize(sources.len() * GROUP, source);
        }
        self.pairs.query.write(&sources);
        self.pairs.candidates.write(&candidates);
        let sources: Vec<_> = sources.iter().map(|&(source, _)| source).collect();
        let first_steps = self.pairs.write_first_steps(self.known, &sources);
        if let Some(succession) = &self.succession {
            succession.load(&first_steps);
        }
    }
}
