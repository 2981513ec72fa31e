//! The tiling of a dense product, for the shaders that include one of `shaders/product/`.
//!
//! Every choice here follows from the shapes and the kernel family, so results repeat.

use crate::gpu::{Gpu, Kernel, Kernels, Matrix};

/// Bounds a thread's loop over k, and the rounding error of its sums.
const MAX_PART_STEPS: usize = 16_384;
const MIN_PART_STEPS: usize = 128;

/// An `m` x `k` matrix times a `k` x `n` matrix, at most one of them stored transposed.
#[derive(Clone, Copy)]
pub(super) struct Product<'a> {
    a: &'a Matrix,
    b: &'a Matrix,
    pub a_transposed: bool,
    b_transposed: bool,
    pub m: usize,
    pub k: usize,
    pub n: usize,
}

/// A workgroup of `down` x `across` threads, each with `row_quads` x `col_quads` blocks of 4 x 4.
struct Tiling {
    shader: &'static str,
    down: usize,
    across: usize,
    row_quads: usize,
    col_quads: usize,
    /// Quads of steps that are loaded at a time.
    staged_steps: usize,
    /// Enough workgroups to keep the device busy.
    wanted_groups: usize,
}

impl<'a> Product<'a> {
    pub fn new(a: &'a Matrix, a_transposed: bool, b: &'a Matrix, b_transposed: bool) -> Self {
        let shape = |matrix: &Matrix, transposed: bool| match transposed {
            true => (matrix.cols(), matrix.rows()),
            false => matrix.shape(),
        };
        let ((m, k), (b_rows, n)) = (shape(a, a_transposed), shape(b, b_transposed));
        assert!(k == b_rows && m > 0 && k > 0 && n > 0 && !(a_transposed && b_transposed));
        Self { a, b, a_transposed, b_transposed, m, k, n }
    }

    pub fn form(&self) -> &'static str {
        match (self.a_transposed, self.b_transposed) {
            (true, _) => "AtB",
            (_, true) => "ABt",
            _ => "AB",
        }
    }

    /// Into how many parts to cut the k range. Their results have to be summed.
    pub fn parts(&self, gpu: &Gpu) -> usize {
        let tiling = self.tiling(gpu);
        let (row_tiles, col_tiles) = self.tiles(&tiling);
        let for_speed = match self.a_transposed {
            true => (tiling.wanted_groups / (row_tiles * col_tiles)).min(self.k / MIN_PART_STEPS),
            false => 1,
        };
        let step_quads = self.k.div_ceil(4);
        step_quads
            .div_ceil(self.part_quads(&tiling, for_speed.max(self.k.div_ceil(MAX_PART_STEPS))))
    }

    /// The quads of steps in each of at most `parts` parts: whole stages of the kernel.
    fn part_quads(&self, tiling: &Tiling, parts: usize) -> usize {
        self.k.div_ceil(4).div_ceil(parts).next_multiple_of(tiling.staged_steps)
    }

    pub fn kernel(&self, gpu: &Gpu, shader: &'static str, parts: usize) -> Kernel {
        let tiling = self.tiling(gpu);
        let (row_tiles, col_tiles) = self.tiles(&tiling);
        Kernel::tiled(shader, parts * row_tiles * col_tiles, tiling.down * tiling.across)
            .flops(2 * self.m * self.k * self.n)
            .constant("PRODUCT", tiling.shader)
            .constant("A_TRANSPOSED", self.a_transposed)
            .constant("B_TRANSPOSED", self.b_transposed)
            .constant("DOWN", tiling.down)
            .constant("ACROSS", tiling.across)
            .constant("ROW_QUADS", tiling.row_quads)
            .constant("COL_QUADS", tiling.col_quads)
            .constant("STAGED_STEPS", tiling.staged_steps)
            .constant("MANY_SWEEPS", self.k.div_ceil(4) > tiling.staged_steps)
            .constant("UNEVEN_SWEEPS", !self.k.div_ceil(4).is_multiple_of(tiling.staged_steps))
            .number("m", self.m)
            .number("k", self.k)
            .number("n", self.n)
            .number("row_tiles", row_tiles)
            .number("col_tiles", col_tiles)
            .number("part_quads", self.part_quads(&tiling, parts))
            .input("a", self.a)
            .input("b", self.b)
    }

    fn tiles(&self, tiling: &Tiling) -> (usize, usize) {
        let (rows, cols) =
            (4 * tiling.down * tiling.row_quads, 4 * tiling.across * tiling.col_quads);
        (self.m.div_ceil(rows), self.n.div_ceil(cols))
    }

    fn tiling(&self, gpu: &Gpu) -> Tiling {
        match gpu.kernels() {
            Kernels::Tiled => self.gpu_tiling(),
            Kernels::Lavapipe => self.lavapipe_tiling(),
        }
    }

    fn gpu_tiling(&self) -> Tiling {
        let wanted_groups = 256;
        // 8 x 8 sums a thread halve the workgroup-memory traffic, but need a large product.
        let parts = if self.a_transposed { self.k / 2048 } else { 1 };
        let large = (self.m / 128) * (self.n / 128) * parts >= wanted_groups / 2;
        let quads = if large { 2 } else { 1 };
        Tiling {
            shader: "product/tiled",
            down: 16,
            across: 16,
            row_quads: quads,
            col_quads: quads,
            // Either way 16 KiB, WebGPU's base limit.
            staged_steps: 8 / quads,
            wanted_groups,
        }
    }

    fn lavapipe_tiling(&self) -> Tiling {
        const LONGEST_SWEEP: usize = 32;
        let quads = self.k.div_ceil(4);
        // The k of a transposed A follows the graph, and must not make a variant for each size.
        let sweep = match self.a_transposed {
            true => quads.min(LONGEST_SWEEP),
            false => quads.div_ceil(quads.div_ceil(LONGEST_SWEEP)),
        };
        Tiling {
            shader: "product/lavapipe",
            down: 1,
            across: if self.n <= 32 { 8 } else { 16 },
            // Tall tiles spread the cost of loading B. Waiting sums have to fit in 32 KiB.
            row_quads: if quads <= sweep && self.m >= 1024 { 64 } else { 32 },
            col_quads: 1,
            staged_steps: sweep,
            wanted_groups: 8,
        }
    }
}
