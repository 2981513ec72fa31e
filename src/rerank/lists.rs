//! Lists in the order of the second stage.

use hashbrown::HashSet;

use super::candidates::Candidates;
use crate::Result;
use crate::gpu::Matrix;
use crate::graph::NodeScores;
use crate::ops::{self, RankedLists};
use crate::ranking::{EmbeddingRanker, Ranker, Request};

/// Lists the candidates that the network scores highest.
pub struct BestCandidates<'a> {
    candidates: Candidates<'a>,
    lists: RankedLists,
}

impl<'a> BestCandidates<'a> {
    pub fn new(mut candidates: Candidates<'a>, weights: &Matrix, k: usize) -> Self {
        let Candidates { first_stage, pairs, program, .. } = &mut candidates;
        let scored = pairs.score(program, weights);
        let lists = RankedLists::new(program.gpu(), pairs.query.slots, k);
        ops::best_of(program, &pairs.query, &scored, first_stage.request.seed, &lists);
        first_stage.request.k = k;
        Self { candidates, lists }
    }
}

impl Ranker for BestCandidates<'_> {
    fn request(&self) -> &Request<'_> {
        &self.candidates.first_stage.request
    }

    fn lists(&self, batch: &[u32]) -> Result<Vec<NodeScores>> {
        self.candidates.load(batch);
        self.candidates.program.run()?;
        let mut lists = self.lists.read()?;
        lists.truncate(batch.len());
        Ok(lists)
    }
}

/// Lists all the candidates of the second stage, and then goes on in the order of the embeddings.
pub struct LongLists<'a> {
    pub second_stage: BestCandidates<'a>,
    /// It has the length that was asked for.
    pub embeddings: EmbeddingRanker<'a>,
}

impl Ranker for LongLists<'_> {
    fn request(&self) -> &Request<'_> {
        self.embeddings.request()
    }

    fn lists(&self, batch: &[u32]) -> Result<Vec<NodeScores>> {
        let starts = self.second_stage.lists(batch)?;
        let joined = starts.into_iter().zip(self.embeddings.lists(batch)?);
        Ok(joined.map(|(start, rest)| continued(start, rest, self.request().k)).collect())
    }
}

/// The scores of the rest are shifted, so that they fall on from the last of the start.
fn continued(mut list: NodeScores, mut rest: NodeScores, k: usize) -> NodeScores {
    let listed: HashSet<_> = list.iter().map(|&(node, _)| node).collect();
    rest.retain(|(node, _)| !listed.contains(node));
    if let (Some(&(_, last)), Some(&(_, first))) = (list.last(), rest.first()) {
        list.extend(rest.into_iter().map(|(node, score)| (node, last - (first - score))));
    }
    list.truncate(k);
    list
}
