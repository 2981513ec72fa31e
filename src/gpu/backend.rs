//! An open wgpu device: creation, compilation, transfers and its errors.

use std::sync::{Arc, LazyLock, OnceLock, mpsc};

use wgpu::{BufferUsages, Features};

use crate::{Error, Result};

pub(super) struct Backend {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// wgpu reports failures through callbacks. The first is the cause, the rest follow from it.
    failure: Arc<OnceLock<String>>,
    checked: bool,
}

/// Compiles on another core while recording goes on, or on first use if that comes sooner.
pub(super) type Compiled =
    Arc<LazyLock<wgpu::ComputePipeline, Box<dyn FnOnce() -> wgpu::ComputePipeline + Send>>>;

pub(super) struct Pipeline {
    pub compiled: Compiled,
    pub layout: wgpu::BindGroupLayout,
}

/// A copy to the host that has been submitted.
pub(super) struct Download {
    staging: wgpu::Buffer,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Download {
    /// Its submission, or a later one, has to have been waited for.
    pub fn finish(self, into: &mut [u8]) -> Result<()> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::Device(format!("reading from the device failed: {cause}"))
        };
        self.mapped.recv().map_err(|e| failed(&e))?.map_err(|e| failed(&e))?;
        into.copy_from_slice(&self.staging.get_mapped_range(..).map_err(|e| failed(&e))?);
        Ok(())
    }
}

impl Backend {
    pub fn open(adapter: &wgpu::Adapter, features: Features, checked: bool) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: adapter.limits(),
            // SAFETY: cooperative matrices are the one experimental feature asked for, and only
            // `--precision f16` uses them.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| Error::Device(format!("the adapter cannot be opened: {cause}")))?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => {
                    "the device is out of memory; pass a --gpu-memory below what it has free"
                        .to_owned()
                }
                other => format!("the device reported an error: {other}"),
            });
        }));
        device.set_device_lost_callback(move |_, cause| {
            on_loss.get_or_init(|| format!("the device was lost: {cause}"));
        });
        Ok(Self { device, queue, failure, checked })
    }

    pub fn fail(&self, cause: &str) {
        self.failure.get_or_init(|| cause.to_owned());
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Device(cause.clone())))
    }

    /// Waits for one submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.check()?;
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        polled.map(drop).map_err(|cause| Error::Device(cause.to_string()))
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// What a kernel can bind.
    pub fn storage(&self, size: u64) -> wgpu::Buffer {
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn read(&self, buffer: &wgpu::Buffer, offset: u64, into: &mut [u8]) -> Result<()> {
        let download = self.start_download(buffer, offset, into.len() as u64);
        self.wait(None)?;
        download.finish(into)
    }

    pub fn start_download(&self, buffer: &wgpu::Buffer, offset: u64, size: u64) -> Download {
        let staging = self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, size);
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        Download { staging, mapped }
    }

    /// Binding 0 is the uniform block; one storage binding follows for each entry of `writable`.
    pub fn compile(&self, label: &'static str, source: &str, writable: &[bool]) -> Pipeline {
        let storage = writable.iter().map(|w| wgpu::BufferBindingType::Storage { read_only: !w });
        let entries: Vec<_> = (0..)
            .zip(std::iter::once(wgpu::BufferBindingType::Uniform).chain(storage))
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            })
            .collect();
        let label = Some(label);
        let layout = (self.device).create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let checks = wgpu::ShaderRuntimeChecks {
            bounds_checks: self.checked,
            ..wgpu::ShaderRuntimeChecks::unchecked()
        };
        let (device, source) =
            (self.device.clone(), wgpu::ShaderSource::Wgsl(source.to_owned().into()));
        let compiled: Compiled = Arc::new(LazyLock::new(Box::new(move || {
            let descriptor = wgpu::ShaderModuleDescriptor { label, source };
            // SAFETY: the shaders are compiled into this crate. Their loops are bounded, their divisors
            // are sizes above zero, and their indices come from shapes that the ops assert and from
            // node numbers that are checked when a graph is built or loaded.
            let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })));
        let ahead = Arc::downgrade(&compiled);
        rayon::spawn(move || {
            ahead.upgrade().iter().for_each(|compiled| _ = LazyLock::force(compiled))
        });
        Pipeline { compiled, layout }
    }
}
