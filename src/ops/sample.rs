//! Drawing training edges and negatives on the device.

use std::ops::Range;

use super::Clock;
use crate::gpu::{Array, Gpu, Kernel, Program};
use crate::graph::Csr;

/// Node numbers: `edges` sources, then their targets, then `negatives` random targets.
#[derive(Clone)]
pub struct Batch {
    pub nodes: Array<u32>,
    pub edges: usize,
    pub negatives: usize,
}

impl Batch {
    pub fn new(gpu: &Gpu, edges: usize, negatives: usize) -> Self {
        Self { nodes: Array::zeros(gpu, 2 * edges + negatives), edges, negatives }
    }

    /// The sources, their targets, and the negatives.
    pub fn parts(&self) -> [Array<u32>; 3] {
        let (edges, all) = (self.edges, self.nodes.len());
        [0..edges, edges..2 * edges, 2 * edges..all].map(|part| self.nodes.slice(part))
    }
}

pub struct EdgeSampler {
    chunks: Vec<Array<[u32; 2]>>,
    /// With weights: for each edge of each chunk, the last of the 2^32 tickets that draw it.
    last_tickets: Vec<Array<u32>>,
    /// The tickets that draw an edge of each chunk.
    tickets: Vec<Range<usize>>,
    targets: Range<usize>,
}

impl EdgeSampler {
    /// Negatives are uniform over `targets`. They are not checked against the links, so a draw
    /// takes the same time on any graph, a complete one too.
    pub fn upload(gpu: &Gpu, links: &Csr, targets: Range<usize>) -> Self {
        assert!(links.entries() > 0 && !targets.is_empty());
        // Short chunks also keep the bias of a 32-bit draw within a chunk under a thousandth.
        let chunk_len = (gpu.chunk_bytes() / 8).min(1 << 22);
        let mut pairs = links.pairs();
        let chunks = (0..links.entries()).step_by(chunk_len).map(|first| {
            let chunk = Array::zeros(gpu, chunk_len.min(links.entries() - first));
            if !gpu.is_planner() {
                chunk.write(&pairs.by_ref().take(chunk_len).collect::<Vec<_>>());
            }
            chunk
        });
        let chunks: Vec<_> = chunks.collect();
        let tickets = tickets(&chunks.iter().map(Array::len).collect::<Vec<_>>()).collect();
        Self { chunks, last_tickets: Vec::new(), tickets, targets }
    }

    /// Draws each edge in proportion to its weight. `weights` goes through them in order.
    pub fn weighted<I: Iterator<Item = f32>>(mut self, gpu: &Gpu, weights: impl Fn() -> I) -> Self {
        let total: f64 = weights().map(f64::from).sum();
        if total == 0.0 {
            return self;
        }
        let mut ends = weights().scan(0.0, |sum, weight| {
            *sum += f64::from(weight);
            Some((*sum / total * 2f64.powi(32)) as usize)
        });
        let mut start = 0;
        for (chunk, tickets) in self.chunks.iter().zip(&mut self.tickets) {
            let ends: Vec<_> = ends.by_ref().take(chunk.len()).collect();
            *tickets = start..ends[ends.len() - 1];
            start = tickets.end;
            self.last_tickets.push(Array::upload(
                gpu,
                &ends.iter().map(|end| end.saturating_sub(1) as u32).collect::<Vec<_>>(),
            ));
        }
        self
    }

    /// Draws with replacement. The batch depends on the seed and the clock's step alone.
    pub fn sample(&self, program: &mut Program, seed: u32, clock: &Clock, batch: &Batch) {
        for (index, (chunk, tickets)) in self.chunks.iter().zip(&self.tickets).enumerate() {
            let (first_ticket, last_ticket) =
                if tickets.is_empty() { (1, 0) } else { (tickets.start, tickets.end - 1) };
            let negatives = if index == 0 { batch.negatives } else { 0 };
            program.push(
                Kernel::each("sample", batch.edges.max(negatives))
                    .number("seed", seed as usize)
                    .number("batch", batch.edges)
                    .number("negatives", negatives)
                    .number("edges", chunk.len())
                    .number("first_ticket", first_ticket)
                    .number("last_ticket", last_ticket)
                    .number("first_target", self.targets.start)
                    .number("targets", self.targets.len())
                    .input("step", &clock.step)
                    .input("edges", chunk)
                    .optional("last_tickets", self.last_tickets.get(index))
                    .output("nodes", &batch.nodes),
            );
        }
    }
}

/// Fills `rows` with lists of `length` row numbers from a table of `groups` groups of `group_rows`.
/// A list is the first row of a random group, and then a random run of its other rows.
pub fn sample_lists(
    program: &mut Program,
    (groups, group_rows): (usize, usize),
    length: usize,
    seed: u32,
    clock: &Clock,
    rows: &Array<u32>,
) {
    assert!(groups > 0 && (2..=group_rows).contains(&length));
    program.push(
        (Kernel::each("sample_lists", rows.len()).size("LENGTH", length))
            .number("seed", seed as usize)
            .number("groups_held", groups)
            .number("group_rows", group_rows)
            .input("step", &clock.step)
            .output("rows", rows),
    );
}

/// Shares the 2^32 tickets among chunks by length. The total may be past 2^32.
fn tickets(lengths: &[usize]) -> impl Iterator<Item = Range<usize>> {
    let total: usize = lengths.iter().sum();
    let ticket = move |edge: usize| (((edge as u128) << 32) / total as u128) as usize;
    lengths.iter().scan(0, move |first, length| {
        *first += length;
        Some(ticket(*first - length)..ticket(*first))
    })
}

#[cfg(test)]
mod tests {
    use super::tickets;

    #[test]
    fn tickets_cover_more_than_2_to_the_32_edges() {
        let shares: Vec<_> = tickets(&[1 << 33, 1 << 32, 1 << 32]).collect();
        assert_eq!(shares, [0..1 << 31, 1 << 31..3 << 30, 3 << 30..1 << 32]);
    }
}
