//! The numbers of many dispatches in one buffer. DirectX 12 gives each buffer at least 64 KiB.

use std::num::NonZeroU64;
use std::sync::Mutex;

use wgpu::BufferUsages;

use super::backend::{Backend, locked};

const PAGE_BYTES: u64 = 64 << 10;
/// The most that one dispatch may have. Every Vulkan driver binds this much.
pub(super) const LARGEST_BLOCK_BYTES: usize = 16 << 10;

/// The page that is being filled, and the bytes that are taken. A page goes with its last block.
#[derive(Default)]
pub(super) struct Uniforms(Mutex<Option<(wgpu::Buffer, u64)>>);

pub(super) struct UniformBlock {
    page: wgpu::Buffer,
    offset: u64,
    bytes: u64,
}

impl UniformBlock {
    pub fn upload(backend: &Backend, words: &[u32]) -> Self {
        let bytes = size_of_val(words) as u64;
        let alignment = backend.device.limits().min_uniform_buffer_offset_alignment;
        let mut open = locked(&backend.uniforms.0);
        let (page, offset) = match open.take() {
            Some((page, taken)) if taken + bytes <= PAGE_BYTES => (page, taken),
            _ => (backend.buffer(PAGE_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST), 0),
        };
        *open = Some((page.clone(), (offset + bytes).next_multiple_of(alignment.into())));
        backend.write(&page, offset, bytemuck::cast_slice(words));
        Self { page, offset, bytes }
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.page,
            offset: self.offset,
            size: NonZeroU64::new(self.bytes),
        })
    }
}
