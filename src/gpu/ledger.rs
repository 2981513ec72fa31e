//! Noticing work that the system dropped.
//!
//! macOS kills a command buffer that holds up the display, and wgpu counts it as done. So every
//! submission passes its number through each of its command buffers, and ends with a dispatch that
//! confirms the number if it is the next one. A gap stops the count for good, and every download
//! brings the count along. Each pass is a command buffer, so a further pass takes a number too.

use wgpu::BufferUsages;

pub(super) const RECEIPT_BYTES: u64 = 4;

pub(super) struct Ledger {
    /// The number as the queue wrote it.
    posted: wgpu::Buffer,
    /// The two words of `shaders/engine/confirm.wgsl`.
    counts: wgpu::Buffer,
    confirm: EntryPoint,
    tally: EntryPoint,
}

struct EntryPoint {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
}

impl EntryPoint {
    fn new(device: &wgpu::Device, name: &str, counts: &wgpu::Buffer) -> Self {
        let module = wgpu::include_wgsl!("../../shaders/engine/confirm.wgsl");
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: None,
            module: &device.create_shader_module(module),
            entry_point: Some(name),
            compilation_options: Default::default(),
            cache: None,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: counts.as_entire_binding() }],
        });
        Self { pipeline, bind_group }
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bind_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

impl Ledger {
    pub fn new(device: &wgpu::Device) -> Self {
        let [posted, counts] = [RECEIPT_BYTES, 2 * RECEIPT_BYTES].map(|size| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        let [confirm, tally] =
            ["confirm", "tally"].map(|name| EntryPoint::new(device, name, &counts));
        Self { posted, counts, confirm, tally }
    }

    /// Follows a submission's uploads.
    pub fn announce(&self, queue: &wgpu::Queue, commands: &mut wgpu::CommandEncoder, number: u32) {
        queue.write_buffer(&self.posted, 0, &number.to_le_bytes());
        commands.copy_buffer_to_buffer(&self.posted, 0, &self.counts, RECEIPT_BYTES, RECEIPT_BYTES);
    }

    /// Follows its dispatches.
    pub fn confirm(&self, pass: &mut wgpu::ComputePass) {
        self.confirm.dispatch(pass);
    }

    /// Ends a pass that comes before the submission's own.
    pub fn tally(&self, pass: &mut wgpu::ComputePass) {
        self.tally.dispatch(pass);
    }

    /// Follows its downloads. The receipt is the submission's own number unless work was dropped.
    pub fn copy_receipt(&self, commands: &mut wgpu::CommandEncoder, to: &wgpu::Buffer, at: u64) {
        commands.copy_buffer_to_buffer(&self.counts, 0, to, at, RECEIPT_BYTES);
    }
}
