//! Matrices with one row per node, which may be larger than a binding, a device or a machine.

use std::ops::Range;

use super::buffer::Storage;
use super::{Gpu, Matrix, padded};
use crate::Result;
use crate::distributed::Ranks;
use crate::host::{Spill, Store, Values};

/// Tables cross to the host in pieces of about this many values, so that they need little memory there.
const PIECE_VALUES: usize = 1 << 22;

/// How a table's rows are cut into chunks, and which rank holds each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Chunking {
    pub chunk_rows: usize,
    /// Absent if every rank has the whole of its own table.
    chunks_per_rank: Option<usize>,
}

impl Chunking {
    /// Tables of one shape are all cut alike.
    pub fn of(gpu: &Gpu, rows: usize, cols: usize) -> Self {
        let most = (gpu.chunk_bytes() / (4 * padded(cols))).max(1);
        let ranks = gpu.ranks();
        let chunks_per_rank = ranks.are_several().then(|| rows.div_ceil(ranks.count * most));
        Self {
            chunk_rows: chunks_per_rank.map_or(most, |chunks| rows.div_ceil(ranks.count * chunks)),
            chunks_per_rank,
        }
    }

    pub fn is_shared(self) -> bool {
        self.chunks_per_rank.is_some()
    }

    /// The rank to ask for a row.
    pub fn owner(self, ranks: &Ranks, row: usize) -> usize {
        self.chunks_per_rank.map_or(ranks.own, |chunks| row / (chunks * self.chunk_rows))
    }

    /// The rows of a table of `rows` that `rank` holds.
    pub fn rows_of(self, rank: usize, rows: usize) -> Range<usize> {
        let start = |rank: usize| {
            self.chunks_per_rank.map(|chunks| rows.min(rank * chunks * self.chunk_rows))
        };
        start(rank).unwrap_or(0)..start(rank + 1).unwrap_or(rows)
    }
}

/// A matrix cut into chunks of whole rows. Clones share the memory.
///
/// No kernel sees two chunks of a table at once. Among several ranks, each holds a run of the chunks.
#[derive(Clone)]
pub struct Table {
    chunks: Vec<Matrix>,
    chunking: Chunking,
}

impl Table {
    pub fn zeros(gpu: &Gpu, rows: usize, cols: usize) -> Self {
        Self::stored_as(gpu, rows, cols, false)
    }

    /// With `is_half` it holds f16, which kernels read and write as f32.
    pub fn stored_as(gpu: &Gpu, rows: usize, cols: usize, is_half: bool) -> Self {
        assert!(rows > 0 && cols > 0);
        Self::chunked(gpu, rows, cols, Chunking::of(gpu, rows, cols), is_half)
    }

    fn chunked(gpu: &Gpu, rows: usize, cols: usize, chunking: Chunking, is_half: bool) -> Self {
        let own = chunking.rows_of(gpu.ranks().own, rows);
        let chunk = |first| {
            let storage = Storage { is_half, is_elsewhere: !own.contains(&first) };
            Matrix::chunk(gpu, chunking.chunk_rows.min(rows - first), cols, storage)
        };
        Self { chunks: (0..rows).step_by(chunking.chunk_rows).map(chunk).collect(), chunking }
    }

    pub fn upload(gpu: &Gpu, cols: usize, values: &[f32]) -> Self {
        let table = Self::zeros(gpu, values.len() / cols, cols);
        table.write(values);
        table
    }

    /// A table of the same shape and precision, cut at the same rows.
    pub fn zeros_like(&self, gpu: &Gpu) -> Self {
        Self::chunked(gpu, self.rows(), self.cols(), self.chunking, self.chunks[0].is_half())
    }

    pub fn rows(&self) -> usize {
        (self.chunks.len() - 1) * self.chunking.chunk_rows
            + self.chunks[self.chunks.len() - 1].rows()
    }

    pub fn cols(&self) -> usize {
        self.chunks[0].cols()
    }

    pub fn chunking(&self) -> Chunking {
        self.chunking
    }

    fn gpu(&self) -> &Gpu {
        self.chunks[0].gpu()
    }

    /// Whether its rows are not all on the device at once, so that scattered ones come through the host.
    pub fn is_fetched_by_host(&self) -> bool {
        self.chunking.is_shared() || self.gpu().is_streaming() && self.chunks.len() > 1
    }

    /// The rows that this rank holds.
    pub fn own_rows(&self) -> Range<usize> {
        self.chunking.rows_of(self.gpu().ranks().own, self.rows())
    }

    /// Whether the two share their memory.
    pub fn is(&self, other: &Self) -> bool {
        self.chunks[0].overlaps(&other.chunks[0])
    }

    pub fn chunks(&self) -> &[Matrix] {
        &self.chunks
    }

    /// The parts of the chunks that lie in `rows`, each with the table row that it starts at.
    pub fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Matrix)> + use<'_> {
        (0..).step_by(self.chunking.chunk_rows).zip(&self.chunks).filter_map(
            move |(first, chunk)| {
                let start = rows.start.max(first);
                let end = rows.end.min(first + chunk.rows());
                (start < end).then(|| (start, chunk.slice_rows(start - first..end - first)))
            },
        )
    }

    /// Those of [`pieces`](Self::pieces) that this rank holds, and so can run a kernel on.
    pub fn own_pieces(
        &self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (usize, Matrix)> + use<'_> {
        let own = self.own_rows();
        self.pieces(rows.start.max(own.start)..rows.end.min(own.end))
    }

    /// The chunks that this rank holds.
    pub fn own_chunks(&self) -> &[Matrix] {
        let own = self.own_rows();
        let chunk_rows = self.chunking.chunk_rows;
        &self.chunks[own.start.div_ceil(chunk_rows)..own.end.div_ceil(chunk_rows)]
    }

    /// All the rows, in pieces that are small enough to pass through the host.
    pub fn small_pieces(&self) -> impl Iterator<Item = (usize, Matrix)> {
        let rows = (PIECE_VALUES / self.cols()).max(1);
        (0..self.rows()).step_by(rows).flat_map(move |first| self.pieces(first..first + rows))
    }

    /// Each rank writes its own rows.
    pub fn write(&self, values: &[f32]) {
        let cols = self.cols();
        assert_eq!(values.len(), self.rows() * cols);
        for (first, piece) in self.small_pieces().filter(|_| !self.gpu().is_planner()) {
            piece.write(&values[first * cols..][..piece.rows() * cols]);
        }
    }

    /// Undoes [`download`](Self::download): only the first rank has to have the values.
    pub fn write_from_first_rank(&self, values: &Values) {
        let ranks = self.gpu().ranks();
        for (first, piece) in self.small_pieces() {
            let mut part = vec![0.0; piece.rows() * piece.cols()];
            if ranks.is_first() {
                part.copy_from_slice(
                    &values[first * piece.cols()..][..piece.rows() * piece.cols()],
                );
                values.release();
            }
            ranks.broadcast(0, &mut part);
            piece.write(&part);
        }
    }

    /// The values of one of [`pieces`](Self::pieces), on every rank.
    pub fn read_piece(&self, first: usize, piece: &Matrix) -> Result<Vec<f32>> {
        let ranks = self.gpu().ranks();
        let owner = self.chunking.owner(ranks, first);
        let mut values =
            if owner == ranks.own { piece.read()? } else { vec![0.0; piece.rows() * piece.cols()] };
        if self.chunking.is_shared() {
            ranks.broadcast(owner, &mut values);
        }
        Ok(values)
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(self.rows() * self.cols());
        for (first, piece) in self.small_pieces() {
            values.extend(self.read_piece(first, &piece)?);
        }
        Ok(values)
    }

    /// Like [`read`](Self::read), into a file if the job's tables lie in files or on several ranks.
    /// Only the first rank keeps the values. `None` if one is not finite.
    pub fn download(&self) -> Result<Option<Values>> {
        let gpu = self.gpu();
        let cols = self.cols();
        let mut is_finite = true;
        let spill = if self.chunking.is_shared() { Spill::disk() } else { gpu.spill() };
        let bytes = if gpu.ranks().is_first() { 4 * self.rows() * cols } else { 0 };
        // A full disk is no reason to lose a finished training.
        let mut store =
            Store::zeros(&spill, bytes).or_else(|_| Store::zeros(&Spill::Memory, bytes))?;
        for (first, piece) in self.small_pieces() {
            let values = self.read_piece(first, &piece)?;
            is_finite = values.iter().fold(is_finite, |all, value| all & value.is_finite());
            if gpu.ranks().is_first() {
                store[4 * first * cols..][..4 * values.len()]
                    .copy_from_slice(bytemuck::cast_slice(&values));
                store.release();
            }
        }
        Ok(is_finite.then(|| Values::stored(store)))
    }

    /// These of its own rows, with their padding, from a streamed table's copy on the host.
    pub fn rows_on_host(&self, rows: &[u32]) -> Result<Vec<f32>> {
        let width = padded(self.cols());
        let chunk_rows = self.chunking.chunk_rows;
        let mut values = vec![0.0; rows.len() * width];
        let mut by_chunk: Vec<_> = self.chunks.iter().map(|_| Vec::new()).collect();
        for (&row, into) in rows.iter().zip(values.chunks_mut(width)) {
            by_chunk[row as usize / chunk_rows].push((row as usize % chunk_rows, into));
        }
        for (chunk, wanted) in
            self.chunks.iter().zip(by_chunk).filter(|(_, wanted)| !wanted.is_empty())
        {
            chunk.read_rows_on_host(wanted)?;
        }
        Ok(values)
    }
}

/// A table of one chunk, for ops that serve batches and whole graphs alike.
impl From<Matrix> for Table {
    fn from(matrix: Matrix) -> Self {
        Self {
            chunking: Chunking { chunk_rows: matrix.rows().max(1), chunks_per_rank: None },
            chunks: vec![matrix],
        }
    }
}
