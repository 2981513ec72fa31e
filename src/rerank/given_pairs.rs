//! The features and the scores of given pairs, which need not be candidates.

use super::{Candidacy, ContentTables, FeatureSet, GROUP, Pairs, Reranker, Succession, walk};
use crate::Result;
use crate::gpu::{Array, Gpu, Program, Table};
use crate::graph::{Graph, Pair};
use crate::ops::{Neighbourhoods, Query};
use crate::ranking::DeviceEmbeddings;

/// The most groups that are scored at once.
const MOST_GROUPS: usize = 1024;

/// Making one allocates everything, and runs nothing.
pub struct GivenPairs<'a> {
    known: &'a Graph,
    wanted: &'a [Pair],
    /// Places in `wanted`. A group has up to [`GROUP`] pairs of one source, which share its walk.
    groups: Vec<Vec<usize>>,
    pairs: Pairs,
    succession: Option<Succession<'a>>,
    program: Program,
}

impl<'a> GivenPairs<'a> {
    /// Each of `wanted` is two different nodes.
    pub fn new(
        gpu: &Gpu,
        set: FeatureSet,
        node_features: &[f32],
        embeddings: &DeviceEmbeddings,
        known: &'a Graph,
        wanted: &'a [Pair],
    ) -> Result<Self> {
        let mut order: Vec<_> = (0..wanted.len()).collect();
        order.sort_by_key(|&index| wanted[index][0]);
        let by_source = order.chunk_by(|&a, &b| wanted[a][0] == wanted[b][0]);
        let groups: Vec<_> = by_source.flat_map(|same| same.chunks(GROUP)).map(Vec::from).collect();

        let content = ContentTables::upload(gpu, known);
        let tables = content.iter().flat_map(ContentTables::tables).chain([embeddings.target()]);
        let group_bytes = 4 * GROUP * set.pair_columns().max(tables.map(Table::cols).sum());
        let most = MOST_GROUPS.min(gpu.workspace_bytes(usize::MAX).div_ceil(group_bytes));
        let batches = groups.len().div_ceil(most).max(1);
        let slots = groups.len().div_ceil(batches).max(1);
        let pairs = Pairs::new(gpu, Query::with_capacity(gpu, slots, 0), GROUP, set);
        let mut program = Program::new(gpu);
        walk(&mut program, &Neighbourhoods::upload(gpu, known)?, &pairs, Candidacy::Given);
        let node_features = Table::upload(gpu, set.node_columns(), node_features);
        pairs.affinity(&mut program, embeddings, &node_features);
        if let Some(content) = &content {
            content.compare(&mut program, &pairs);
        }
        let succession =
            set.forecast_in(known).map(|_| Succession::record(&mut program, known, &pairs));
        Ok(Self { known, wanted, groups, pairs, succession, program })
    }

    /// A row for each pair, in the order given.
    pub fn features(&self) -> Result<Vec<f32>> {
        self.rows(self.pairs.features.cols(), || self.pairs.features.read())
    }

    /// `read` gives `columns` values for each row of a batch that has run.
    fn rows(&self, columns: usize, read: impl Fn() -> Result<Vec<f32>>) -> Result<Vec<f32>> {
        let mut rows = vec![0.0; self.wanted.len() * columns];
        for batch in self.groups.chunks(self.pairs.query.slots) {
            self.load(batch);
            self.program.run()?;
            for (group, values) in batch.iter().zip(read()?.chunks(GROUP * columns)) {
                for (&index, row) in group.iter().zip(values.chunks(columns)) {
                    rows[index * columns..][..columns].copy_from_slice(row);
                }
            }
        }
        Ok(rows)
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

/// Making one allocates everything, and runs nothing.
pub struct PairScorer<'a> {
    given: GivenPairs<'a>,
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
        let Reranker { set, node_features, .. } = reranker;
        let mut given = GivenPairs::new(gpu, *set, node_features, embeddings, known, wanted)?;
        let scored = given.pairs.score(&mut given.program, &reranker.upload(gpu));
        Ok(Self { given, scored })
    }

    /// The score of each pair, in the order given.
    pub fn scores(&self) -> Result<Vec<f32>> {
        let read =
            || Ok(self.scored.read()?.iter().map(|&[_, bits]| f32::from_bits(bits)).collect());
        self.given.rows(1, read)
    }
}
