//! Device memory, and typed one-dimensional views of it.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::Gpu;
use crate::Result;

/// Transfers go in pieces of this size, so that staging memory stays small.
const TRANSFER_BYTES: usize = 16 << 20;

/// One allocation. It starts as zeros.
pub(super) struct Buffer {
    pub gpu: Gpu,
    pub raw: Option<wgpu::Buffer>,
    bytes: u64,
}

impl Buffer {
    fn new(gpu: &Gpu, bytes: usize) -> Self {
        // A binding cannot be empty.
        let bytes = bytes.max(16) as u64;
        let counters = &gpu.0.counters;
        counters.peak.fetch_max(counters.live.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let raw = gpu.0.backend.as_ref().map(|backend| backend.buffer(bytes, usage));
        Self { gpu: gpu.clone(), raw, bytes }
    }

    fn write(&self, offset: usize, data: &[u8]) {
        let (Some(backend), Some(raw)) = (&self.gpu.0.backend, &self.raw) else { return };
        self.gpu.0.counters.uploaded.fetch_add(data.len() as u64, Relaxed);
        for (at, piece) in (offset..).step_by(TRANSFER_BYTES).zip(data.chunks(TRANSFER_BYTES)) {
            backend.queue.write_buffer(raw, at as u64, piece);
            // Staging memory is freed only once its copy has run.
            if piece.len() >= TRANSFER_BYTES / 4 {
                backend.queue.submit([]);
                // A failure is kept by the backend, and the next run or read reports it.
                let _ = backend.wait(None);
            }
        }
    }

    fn read(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        let backend = self.gpu.backend()?;
        let raw = self.raw.as_ref().expect("a device allocates its buffers");
        self.gpu.0.counters.downloaded.fetch_add(into.len() as u64, Relaxed);
        for (at, piece) in (offset..).step_by(TRANSFER_BYTES).zip(into.chunks_mut(TRANSFER_BYTES)) {
            backend.read(raw, at as u64, piece)?;
        }
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.gpu.0.counters.live.fetch_sub(self.bytes, Relaxed);
    }
}

/// A type that shaders can index.
pub trait Element: Pod {
    const WGSL: &'static str;
}

impl Element for u32 {
    const WGSL: &'static str = "u32";
}

impl Element for f32 {
    const WGSL: &'static str = "f32";
}

impl Element for [u32; 2] {
    const WGSL: &'static str = "vec2u";
}

impl Element for [f32; 4] {
    const WGSL: &'static str = "vec4f";
}

/// A run of elements in one binding. Clones and slices share the memory.
#[derive(Clone)]
pub struct Array<T> {
    pub(super) buffer: Arc<Buffer>,
    pub(super) start: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    pub fn zeros(gpu: &Gpu, len: usize) -> Self {
        let buffer = Arc::new(Buffer::new(gpu, len * size_of::<T>()));
        Self { buffer, start: 0, len, element: PhantomData }
    }

    pub fn upload(gpu: &Gpu, data: &[T]) -> Self {
        let array = Self::zeros(gpu, data.len());
        array.write(data);
        array
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Self { start: self.start + range.start, len: range.len(), ..self.clone() }
    }

    /// Overwrites the start of the array, ahead of any work submitted later.
    pub fn write(&self, data: &[T]) {
        assert!(data.len() <= self.len);
        self.buffer.write(self.start * size_of::<T>(), bytemuck::cast_slice(data));
    }

    /// Waits for all submitted work, then downloads the array.
    pub fn read(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(self.len);
        self.buffer.read(self.start * size_of::<T>(), bytemuck::cast_slice_mut(&mut data))?;
        Ok(data)
    }
}

impl Array<[u32; 2]> {
    /// The same memory, a word at a time.
    pub fn words(&self) -> Array<u32> {
        Array {
            buffer: self.buffer.clone(),
            start: 2 * self.start,
            len: 2 * self.len,
            element: PhantomData,
        }
    }
}
