//! The optimiser's step, and the count of steps.

use super::each_quad;
use super::rows::each_row;
use crate::gpu::{Array, Gpu, Matrix, Program};

/// Counts steps and sums their losses on the device, so that a step needs nothing from the host.
#[derive(Clone)]
pub struct Clock {
    pub step: Array<u32>,
    pub loss_total: Array<f32>,
}

impl Clock {
    pub fn new(gpu: &Gpu) -> Self {
        Self { step: Array::zeros(gpu, 1), loss_total: Array::zeros(gpu, 1) }
    }
}

/// A weight matrix with its gradient and Adam's two moments.
pub struct AdamState<'a> {
    pub value: &'a Matrix,
    pub gradient: &'a Matrix,
    pub first: &'a Matrix,
    pub second: &'a Matrix,
}

pub fn adam(program: &mut Program, state: &AdamState, rate: f32, clock: &Clock) {
    let AdamState { value, gradient, first, second } = *state;
    assert!([gradient, first, second].iter().all(|other| other.shape() == value.shape()));
    program.push(
        each_quad("adam", value)
            .real("rate", rate)
            .input("step", &clock.step)
            .input("gradient", gradient)
            .output("first", first)
            .output("second", second)
            .output("value", value),
    );
}

pub fn end_step(program: &mut Program, losses: &Array<f32>, clock: &Clock) {
    program.push(
        each_row(program.gpu(), "end_step", 1, losses.len())
            .number("len", losses.len())
            .input("losses", losses)
            .output("loss_total", &clock.loss_total)
            .output("step", &clock.step),
    );
}
