//! Sequences of dispatches that are built once and replayed.

use std::sync::Arc;

use super::backend::Backend;
use super::buffer::{Buffer, Home};
use super::dispatch::{Bound, Dispatch};
use super::{Gpu, Kernel};
use crate::Result;

pub(super) const SUBMISSION_DISPATCHES: usize = 512;
/// Keeps a submission well under the two-second watchdog of a slow desktop GPU.
const SUBMISSION_FLOPS: u64 = 50_000_000_000;

#[derive(Clone)]
enum Step {
    Dispatch(Arc<Dispatch>),
    OnHost(Arc<dyn Fn() -> Result<()> + Send + Sync>),
}

/// Dispatches in order, with their pipelines and bind groups ready. Unless its tables are streamed
/// or shared among ranks, running a program allocates nothing and needs nothing from the host.
#[derive(Clone)]
pub struct Program {
    gpu: Gpu,
    steps: Vec<Step>,
    /// Keeps a planner's operands counted as live for as long as the program could run.
    planned: Vec<Arc<Buffer>>,
}

impl Program {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), steps: Vec::new(), planned: Vec::new() }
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

    /// A kernel on a chunk that another rank holds is that rank's work, and is left out here.
    pub fn push(&mut self, kernel: Kernel) {
        if kernel.groups == 0
            || kernel.buffers.iter().any(|buffer| matches!(buffer.home, Home::Elsewhere))
        {
            return;
        }
        self.gpu.0.counters.count_dispatch(kernel.buffers.iter().map(|buffer| buffer.bytes).sum());
        match &self.gpu.0.backend {
            Some(backend) => {
                self.steps.push(Step::Dispatch(Arc::new(Dispatch::new(&self.gpu, backend, kernel))))
            }
            None => self.planned.extend(kernel.buffers),
        }
    }

    /// Work that moves data between the dispatches before it and those after it.
    pub fn on_host(&mut self, work: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.steps.push(Step::OnHost(Arc::new(work)));
    }

    pub fn append(&mut self, other: &Self) {
        self.steps.extend_from_slice(&other.steps);
        self.planned.extend_from_slice(&other.planned);
    }

    /// Submits the program. The last submission may still be running when this returns.
    pub fn run(&self) -> Result<()> {
        self.repeat(1)
    }

    /// Submits the program `times` times, with many repeats to a submission.
    pub fn repeat(&self, times: usize) -> Result<()> {
        let backend = self.gpu.backend()?;
        backend.check()?;
        let mut queue =
            Submitter { gpu: &self.gpu, backend, waiting: Vec::new(), flops: 0, previous: None };
        for step in (0..times).flat_map(|_| &self.steps) {
            match step {
                Step::OnHost(work) => queue.submit().and_then(|()| work())?,
                Step::Dispatch(dispatch) => queue.add(dispatch)?,
            }
        }
        queue.submit()?;
        backend.check()
    }
}

struct Submitter<'a> {
    gpu: &'a Gpu,
    backend: &'a Backend,
    waiting: Vec<Bound<'a>>,
    flops: u64,
    previous: Option<wgpu::SubmissionIndex>,
}

impl<'a> Submitter<'a> {
    fn add(&mut self, dispatch: &'a Dispatch) -> Result<()> {
        // Making room can take away the operands of what is waiting.
        if self.waiting.len() == SUBMISSION_DISPATCHES
            || self.flops >= SUBMISSION_FLOPS
            || !dispatch.is_ready()
        {
            self.submit()?;
        }
        self.flops += dispatch.cost;
        self.waiting.push(dispatch.bind(self.backend)?);
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        let (batch, backend) = (std::mem::take(&mut self.waiting), self.backend);
        self.flops = 0;
        if batch.is_empty() {
            return Ok(());
        }
        if let Some(profiler) = &self.gpu.0.profiler {
            return profiler.run(backend, &batch);
        }
        let mut encoder = backend.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        batch.iter().for_each(|bound| bound.encode(&mut pass));
        drop(pass);
        // One submission runs while the next is encoded, and no more pile up.
        let earlier =
            std::mem::replace(&mut self.previous, backend.queue.submit([encoder.finish()]));
        earlier.map_or(Ok(()), |earlier| backend.wait(Some(earlier)))
    }
}
