//! What the second stage learns from: hidden links among their sources' other candidates.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::candidates::Candidates;
use super::given_pairs::GivenPairs;
use super::random_pairs::RandomPairs;
use super::{FeatureSet, FitInputs};
use crate::Result;
use crate::gpu::{Array, Gpu, Matrix, Program, Table};
use crate::graph::{HeldOut, Pair};
use crate::ops::{self, Matmul};
use crate::ranking::Request;

/// The rows of one link: its own features, then those of candidates that are not links.
pub const GROUP_ROWS: usize = 64;
/// The most links whose rows are gathered at once.
const BLOCK_LINKS: usize = 256;
/// The first links give the features' means and deviations. Their number must not follow the
/// device's memory.
const SCALING_LINKS: usize = 256;
/// Much of what follows a moment comes from a few busy sources, which must not outweigh the others.
const MOST_LINKS_OF_A_SOURCE: usize = 12;

pub struct Examples {
    pub set: FeatureSet,
    /// Standardised features.
    pub rows: Table,
    /// The hidden links that were among the candidates. Rows past theirs are unused.
    pub links: usize,
    /// Standardising takes a feature `x` to `x * scale + shift`.
    pub scales: Vec<f32>,
    pub shifts: Vec<f32>,
    /// Rows wait on the host until there are enough to give the scales.
    waiting: Vec<f32>,
}

impl Examples {
    pub fn with_capacity(gpu: &Gpu, set: FeatureSet, links: usize) -> Self {
        let groups = links * groups_of_a_link(set);
        let rows = Table::zeros(&gpu.alone(), groups.max(1) * GROUP_ROWS, set.pair_columns());
        Self { set, rows, links: 0, scales: Vec::new(), shifts: Vec::new(), waiting: Vec::new() }
    }

    pub fn collect(
        &mut self,
        gpu: &Gpu,
        inputs: &FitInputs,
        on_progress: impl FnMut(f64),
    ) -> Result<()> {
        self.collect_among_candidates(gpu, inputs, on_progress)?;
        if self.set.has_content {
            self.collect_among_random_pairs(gpu, inputs)?;
        }
        Ok(())
    }

    fn collect_among_random_pairs(&mut self, gpu: &Gpu, inputs: &FitInputs) -> Result<()> {
        let mut rng = ChaCha8Rng::seed_from_u64(inputs.seed.into());
        let random = RandomPairs::draw(inputs, &mut rng);
        let features = self.given_pairs(gpu, inputs, &random.pairs)?.features()?;
        let columns = self.rows.cols();
        for block in random.groups(GROUP_ROWS, &mut rng).chunks(self.block_links(gpu) * GROUP_ROWS)
        {
            let rows = block.iter().flat_map(|&row| &features[row * columns..][..columns]);
            self.add(gpu, &Matrix::upload(gpu, columns, &rows.copied().collect::<Vec<_>>()))?;
        }
        Ok(())
    }

    fn given_pairs<'a>(
        &self,
        gpu: &Gpu,
        inputs: &FitInputs<'a>,
        pairs: &'a [Pair],
    ) -> Result<GivenPairs<'a>> {
        GivenPairs::new(
            gpu,
            self.set,
            inputs.node_features,
            inputs.embeddings,
            inputs.visible,
            pairs,
        )
    }

    fn collect_among_candidates(
        &mut self,
        gpu: &Gpu,
        inputs: &FitInputs,
        mut on_progress: impl FnMut(f64),
    ) -> Result<()> {
        let mut rng = ChaCha8Rng::seed_from_u64(inputs.seed.into());
        let sources = drawn_sources(inputs.hidden, inputs.most_links, &mut rng);
        let candidates = self.candidates_of(gpu, inputs, &sources)?;
        let batches = &candidates.first_stage.request.batches;
        let mut rows_left = inputs.most_links * GROUP_ROWS;
        for (index, batch) in batches.iter().enumerate() {
            candidates.load(batch);
            candidates.program.run()?;
            let mut picked = pick_rows(&candidates, batch, inputs.hidden, &mut rng)?;
            picked.truncate(rows_left);
            rows_left -= picked.len();
            for block in picked.chunks(self.block_links(gpu) * GROUP_ROWS) {
                self.add(gpu, &gathered(gpu, &candidates.pairs.features, block)?)?;
            }
            on_progress((index + 1) as f64 / batches.len() as f64);
            if rows_left == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Allocates what [`collect`](Self::collect) does if it finds every link.
    pub fn plan(&mut self, planner: &Gpu, inputs: &FitInputs) -> Result<()> {
        if self.set.has_content {
            let random =
                RandomPairs::draw(inputs, &mut ChaCha8Rng::seed_from_u64(inputs.seed.into()));
            self.given_pairs(planner, inputs, &random.pairs)?;
        }
        let mut rng = ChaCha8Rng::seed_from_u64(inputs.seed.into());
        let sources = drawn_sources(inputs.hidden, inputs.most_links, &mut rng);
        let _candidates = self.candidates_of(planner, inputs, &sources)?;
        let block_rows = self.block_links(planner).min(inputs.most_links) * GROUP_ROWS;
        let _gathered = Matrix::zeros(planner, block_rows, self.rows.cols());
        let _uploaded = Matrix::zeros(planner, block_rows, self.rows.cols());
        self.links += inputs.most_links * groups_of_a_link(self.set);
        Ok(())
    }

    fn candidates_of<'a>(
        &self,
        gpu: &Gpu,
        inputs: &FitInputs<'a>,
        sources: &'a [u32],
    ) -> Result<Candidates<'a>> {
        let request = Request::new(gpu, inputs.visible, sources, 1, inputs.seed)?;
        Candidates::new(gpu, inputs.embeddings, self.set, inputs.node_features, request)
    }

    fn link_values(&self) -> usize {
        GROUP_ROWS * self.rows.cols()
    }

    fn block_links(&self, gpu: &Gpu) -> usize {
        BLOCK_LINKS.min(gpu.workspace_bytes(usize::MAX).div_ceil(4 * self.link_values()))
    }

    fn add(&mut self, gpu: &Gpu, raw: &Matrix) -> Result<()> {
        if !self.scales.is_empty() {
            return self.append(gpu, raw);
        }
        self.waiting.extend(raw.read()?);
        if self.waiting.len() >= SCALING_LINKS * self.link_values() {
            self.add_waiting(gpu)?;
        }
        Ok(())
    }

    /// It has to follow the last [`collect`](Self::collect).
    pub fn add_waiting(&mut self, gpu: &Gpu) -> Result<()> {
        let raw = std::mem::take(&mut self.waiting);
        if raw.is_empty() {
            return Ok(());
        }
        let first_links = &raw[..raw.len().min(SCALING_LINKS * self.link_values())];
        (self.scales, self.shifts) = standardisation(first_links, self.rows.cols());
        for block in raw.chunks(self.block_links(gpu) * self.link_values()) {
            self.append(gpu, &Matrix::upload(gpu, self.rows.cols(), block))?;
        }
        Ok(())
    }

    fn append(&mut self, gpu: &Gpu, raw: &Matrix) -> Result<()> {
        let columns = self.rows.cols();
        let mut diagonal = vec![0.0; columns * columns];
        for (feature, &scale) in self.scales.iter().enumerate() {
            diagonal[feature * (columns + 1)] = scale;
        }
        let diagonal = Matrix::upload(gpu, columns, &diagonal);
        let shifts = Matrix::upload(gpu, columns, &self.shifts);
        let first = self.links * GROUP_ROWS;
        self.links += raw.rows() / GROUP_ROWS;
        let mut program = Program::new(gpu);
        for (start, piece) in self.rows.pieces(first..first + raw.rows()) {
            let part = raw.slice_rows(start - first..start - first + piece.rows());
            Matmul::a_b(&part, &diagonal).bias(&shifts).record(&mut program, &piece);
        }
        program.run()
    }
}

/// With content, a link stands among candidates, and again among [`RandomPairs`].
fn groups_of_a_link(set: FeatureSet) -> usize {
    if set.has_content { 2 } else { 1 }
}

/// Up to `most` of the sources, in a random order.
fn drawn_sources(hidden: &HeldOut, most: usize, rng: &mut ChaCha8Rng) -> Vec<u32> {
    let mut sources = hidden.sources().to_vec();
    sources.shuffle(rng);
    sources.truncate(most);
    sources
}

/// For each hidden link among the batch's candidates, its row of features and those of some others.
fn pick_rows(
    candidates: &Candidates,
    batch: &[u32],
    hidden: &HeldOut,
    rng: &mut ChaCha8Rng,
) -> Result<Vec<u32>> {
    let has_times = candidates.first_stage.request.known.has_times();
    let width = candidates.pairs.width;
    let nodes = candidates.pairs.candidates.read()?;
    let node_in = |row: &u32| nodes[*row as usize];
    let mut picked = Vec::new();
    for (slot, &source) in batch.iter().enumerate() {
        let all = (slot * width..(slot + 1) * width).map(|row| row as u32);
        // The walk lists its candidates in no fixed order.
        let mut rows: Vec<_> = all.filter(|row| node_in(row) != source).collect();
        rows.sort_by_key(node_in);
        let is_link = |row: &u32| hidden.targets(source).binary_search(&node_in(row)).is_ok();
        let (mut links, mut others): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_link);
        if others.is_empty() {
            continue;
        }
        if has_times && links.len() > MOST_LINKS_OF_A_SOURCE {
            links.shuffle(rng);
            links.truncate(MOST_LINKS_OF_A_SOURCE);
        }
        for link in links {
            others.shuffle(rng);
            picked.push(link);
            picked.extend(others.iter().cycle().take(GROUP_ROWS - 1));
        }
    }
    Ok(picked)
}

fn gathered(gpu: &Gpu, features: &Matrix, picked: &[u32]) -> Result<Matrix> {
    let raw = Matrix::zeros(gpu, picked.len(), features.cols());
    let rows = Array::upload(gpu, picked);
    Program::of(gpu, |program| ops::gather(program, &features.clone().into(), &rows, &raw))
        .run()?;
    Ok(raw)
}

fn standardisation(rows: &[f32], columns: usize) -> (Vec<f32>, Vec<f32>) {
    let count = (rows.len() / columns) as f64;
    let scalings = (0..columns).map(|column| {
        let values = || rows[column..].iter().step_by(columns).map(|&value| f64::from(value));
        let mean = values().sum::<f64>() / count;
        let deviation = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        // The floor keeps a feature that hardly varies here from swamping the rest where it does.
        let scale = 1.0 / (deviation + 0.2);
        (scale as f32, (-mean * scale) as f32)
    });
    scalings.unzip()
}
