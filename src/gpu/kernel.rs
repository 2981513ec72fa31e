//! The description of one dispatch: a shader, its constants, numbers and operands.

use std::sync::Arc;

use super::buffer::Buffer;
use super::shader::{Binding, Constant, Operand, Signature};
use super::{Array, Element, Matrix};

/// Threads in a workgroup of a kernel that has no tiles of its own.
const FLAT_THREADS: usize = 64;

/// Constants and the kinds of the operands select a compiled variant. Numbers and shapes do not,
/// so graphs of any size share their compiled kernels.
///
/// `shaders/common/prelude.wgsl` turns this description into the shader's declarations.
pub struct Kernel {
    pub(super) signature: Signature,
    /// The uniform block, in the order of `signature.numbers`.
    pub(super) words: Vec<u32>,
    pub(super) buffers: Vec<Arc<Buffer>>,
    pub(super) groups: usize,
    pub(super) label: String,
    pub(super) flops: u64,
    /// The flops that would take as long.
    pub(super) cost: u64,
}

impl Kernel {
    /// Calls the shader's `run(item)` for each of `items`.
    pub fn each(shader: &'static str, items: usize) -> Self {
        Self::each_in_groups(shader, items, FLAT_THREADS)
    }

    /// Like [`each`](Self::each), with a workgroup size of its own.
    pub fn each_in_groups(shader: &'static str, items: usize, threads: usize) -> Self {
        Self::tiled(shader, items.div_ceil(threads), threads)
            .constant("FLAT", true)
            .number("items", items)
    }

    /// Calls the shader's `run(group, thread)` for each thread of each workgroup.
    pub fn tiled(shader: &'static str, groups: usize, threads: usize) -> Self {
        let signature = Signature { shader, ..Default::default() };
        let label = shader.to_owned();
        Self { signature, words: Vec::new(), buffers: Vec::new(), groups, label, flops: 0, cost: 0 }
            .constant("THREADS", threads)
            .number("groups", groups)
    }

    /// The name under which a profile lists the dispatch.
    pub fn label(self, label: String) -> Self {
        Self { label, ..self }
    }

    /// The arithmetic done, for profiles and for keeping submissions short.
    pub fn flops(self, flops: usize) -> Self {
        Self { flops: flops as u64, cost: flops as u64, ..self }
    }

    /// The most scattered reads and writes, for keeping submissions short.
    pub fn lookups(self, lookups: usize) -> Self {
        const FLOPS_PER_LOOKUP: u64 = 500;
        Self { cost: FLOPS_PER_LOOKUP * lookups as u64, ..self }
    }

    /// A value that is fixed when the shader is compiled.
    pub fn constant(mut self, name: &'static str, value: impl Into<Constant>) -> Self {
        self.signature.constants.push((name, value.into()));
        self
    }

    /// A `const` of the shader. Use it for widths, since dividing by a constant is far cheaper.
    pub fn size(mut self, name: &'static str, value: usize) -> Self {
        self.signature.sizes.push((name, value));
        self
    }

    /// `p.NAME`, a `u32`.
    pub fn number(self, name: &'static str, value: usize) -> Self {
        self.word(name, "u32", u32::try_from(value).expect("kernels address one chunk at a time"))
    }

    /// `p.NAME`, an `f32`.
    pub fn real(self, name: &'static str, value: f32) -> Self {
        self.word(name, "f32", value.to_bits())
    }

    fn word(mut self, name: &'static str, ty: &'static str, bits: u32) -> Self {
        self.signature.numbers.push((name.into(), ty));
        self.words.push(bits);
        self
    }

    /// `NAME_get(row, quad)` for a matrix, `NAME_get(index)` for an array.
    pub fn input(self, name: &'static str, operand: &impl Bind) -> Self {
        self.bind(name, operand.view(), false)
    }

    /// An input that the shader can test for with `#if has.NAME`.
    pub fn optional(self, name: &'static str, operand: Option<&impl Bind>) -> Self {
        match operand {
            Some(operand) => self.input(name, operand),
            None => self,
        }
    }

    /// Like [`input`](Self::input), and `NAME_set(.., value)` as well.
    pub fn output(self, name: &'static str, operand: &impl Bind) -> Self {
        self.bind(name, operand.view(), true)
    }

    /// `NAME_add` and `NAME_swap`, which return the old value; `NAME_load` and `NAME_store`; and
    /// `NAME_claim`, which may replace a zero and returns whether it did.
    pub fn atomic(self, name: &'static str, array: &Array<u32>) -> Self {
        self.bind(name, View { element: "atomic<u32>", ..array.view() }, true)
    }

    fn bind(mut self, name: &'static str, view: View, writable: bool) -> Self {
        // Views of one buffer share a binding: WebGPU forbids aliased writable bindings.
        let shared = self.buffers.iter().position(|buffer| Arc::ptr_eq(buffer, &view.buffer));
        let binding = shared.unwrap_or_else(|| {
            self.buffers.push(view.buffer);
            self.signature.bindings.push(Binding { element: view.element, writable: false });
            self.buffers.len() - 1
        });
        assert_eq!(self.signature.bindings[binding].element, view.element);
        self.signature.bindings[binding].writable |= writable;
        let matrix = view.stride.is_some();
        self.signature.operands.push(Operand { name, binding, matrix, writable });
        for (suffix, value) in [("start", Some(view.start)), ("stride", view.stride)] {
            if let Some(value) = value {
                self.signature.numbers.push((format!("{name}_{suffix}").into(), "u32"));
                self.words.push(value as u32);
            }
        }
        self
    }
}

/// Where an operand lies in its buffer.
pub struct View {
    buffer: Arc<Buffer>,
    element: &'static str,
    start: usize,
    stride: Option<usize>,
}

pub trait Bind {
    fn view(&self) -> View;
}

impl<T: Element> Bind for Array<T> {
    fn view(&self) -> View {
        let element = if self.buffer.is_half { "half_quad" } else { T::WGSL };
        View { buffer: self.buffer.clone(), element, start: self.start, stride: None }
    }
}

impl Bind for Matrix {
    fn view(&self) -> View {
        View { start: self.start(), stride: Some(self.stride), ..self.storage.view() }
    }
}
