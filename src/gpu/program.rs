//! Sequences of dispatches that are built once and replayed.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::BufferUsages;

use super::backend::{Backend, Compiled};
use super::buffer::Buffer;
use super::{Gpu, Kernel};
use crate::Result;

/// A dispatch has at most 65,535 workgroups per dimension, so longer grids fold at this width.
pub(super) const GRID_WIDTH: usize = 1 << 15;
pub(super) const SUBMISSION_DISPATCHES: usize = 512;
/// Keeps a submission well under the two-second watchdog of a slow desktop GPU.
const SUBMISSION_FLOPS: u64 = 50_000_000_000;

pub(super) struct Dispatch {
    pipeline: Compiled,
    bind_group: wgpu::BindGroup,
    groups: usize,
    pub label: String,
    pub flops: u64,
    cost: u64,
}

impl Dispatch {
    pub fn encode(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        let (width, height) = (self.groups.min(GRID_WIDTH), self.groups.div_ceil(GRID_WIDTH));
        pass.dispatch_workgroups(width as u32, height as u32, 1);
    }
}

/// Dispatches in order, with their pipelines and bind groups ready. Running a program allocates
/// and compiles nothing.
#[derive(Clone)]
pub struct Program {
    gpu: Gpu,
    dispatches: Vec<Arc<Dispatch>>,
    /// Keeps the operands counted as live for as long as the program can run.
    buffers: Vec<Arc<Buffer>>,
}

impl Program {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), dispatches: Vec::new(), buffers: Vec::new() }
    }

    /// A program of whatever `record` adds to it.
    pub fn of(gpu: &Gpu, record: impl FnOnce(&mut Self)) -> Self {
        let mut program = Self::new(gpu);
        record(&mut program);
        program
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn push(&mut self, kernel: Kernel) {
        let Kernel { signature, mut words, buffers, groups, label, flops, cost } = kernel;
        if groups == 0 {
            return;
        }
        if let Some(backend) = &self.gpu.0.backend {
            let pipeline =
                &self.gpu.0.shaders.variant(backend, self.gpu.kernels(), &signature).pipeline;
            words.resize(words.len().next_multiple_of(4), 0);
            let bytes = 4 * words.len() as u64;
            let numbers = backend.buffer(bytes, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            backend.queue.write_buffer(&numbers, 0, bytemuck::cast_slice(&words));
            self.gpu.0.counters.uploaded.fetch_add(bytes, Relaxed);
            let bound = std::iter::once(&numbers).chain(buffers.iter().flat_map(|b| &b.raw));
            let entries: Vec<_> = (0..)
                .zip(bound)
                .map(|(binding, raw)| wgpu::BindGroupEntry {
                    binding,
                    resource: raw.as_entire_binding(),
                })
                .collect();
            let bind_group = backend.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(&label),
                layout: &pipeline.layout,
                entries: &entries,
            });
            let pipeline = pipeline.compiled.clone();
            self.dispatches.push(Arc::new(Dispatch {
                pipeline,
                bind_group,
                groups,
                label,
                flops,
                cost,
            }));
        }
        self.buffers.extend(buffers);
    }

    pub fn append(&mut self, other: &Self) {
        self.dispatches.extend_from_slice(&other.dispatches);
        self.buffers.extend_from_slice(&other.buffers);
    }

    /// Submits the program. The last submission may still be running when this returns.
    pub fn run(&self) -> Result<()> {
        self.repeat(1)
    }

    /// Submits the program `times` times, with many repeats to a submission.
    pub fn repeat(&self, times: usize) -> Result<()> {
        let backend = self.gpu.backend()?;
        backend.check()?;
        let mut waiting = (0..times).flat_map(|_| &self.dispatches).peekable();
        let mut previous = None;
        while waiting.peek().is_some() {
            let (mut batch, mut flops) = (Vec::new(), 0);
            while batch.len() < SUBMISSION_DISPATCHES
                && flops < SUBMISSION_FLOPS
                && let Some(dispatch) = waiting.next()
            {
                flops += dispatch.cost;
                batch.push(dispatch.as_ref());
            }
            if let Some(profiler) = &self.gpu.0.profiler {
                profiler.run(backend, &batch)?;
            } else if let Some(earlier) = std::mem::replace(&mut previous, submit(backend, &batch))
            {
                // One submission runs while the next is encoded, and no more pile up.
                backend.wait(Some(earlier))?;
            }
        }
        backend.check()
    }
}

fn submit(backend: &Backend, batch: &[&Dispatch]) -> Option<wgpu::SubmissionIndex> {
    let mut encoder = backend.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    batch.iter().for_each(|dispatch| dispatch.encode(&mut pass));
    drop(pass);
    backend.queue.submit([encoder.finish()])
}
