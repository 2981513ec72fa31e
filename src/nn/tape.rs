//! Recording a forward pass, and deriving the rest of a step from it.

use std::ops::Range;

use super::Parameter;
use crate::gpu::{Gpu, Matrix, Program};
use crate::ops::{self, Clock};

/// A value in a forward pass. It has a gradient if it depends on a parameter during training.
#[derive(Clone)]
pub struct Var {
    pub value: Matrix,
    pub gradient: Option<Matrix>,
}

impl Var {
    pub fn constant(value: Matrix) -> Self {
        Self { value, gradient: None }
    }

    pub fn slice_rows(&self, range: Range<usize>) -> Self {
        self.view(|matrix| matrix.slice_rows(range.clone()))
    }

    pub fn slice_cols(&self, range: Range<usize>) -> Self {
        self.view(|matrix| matrix.slice_cols(range.clone()))
    }

    fn view(&self, cut: impl Fn(&Matrix) -> Matrix) -> Self {
        Self { value: cut(&self.value), gradient: self.gradient.as_ref().map(cut) }
    }
}

type Rule = Box<dyn FnOnce(&mut Backward)>;

pub struct Tape {
    pub(super) forward: Program,
    /// `None` when only the forward pass is wanted.
    rules: Option<Vec<Rule>>,
    parameters: Vec<Parameter>,
}

impl Tape {
    pub fn training(gpu: &Gpu) -> Self {
        Self { rules: Some(Vec::new()), ..Self::inference(gpu) }
    }

    pub fn inference(gpu: &Gpu) -> Self {
        Self { forward: Program::new(gpu), rules: None, parameters: Vec::new() }
    }

    pub fn gpu(&self) -> &Gpu {
        self.forward.gpu()
    }

    /// The parameters that the recorded ops read.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The forward pass, and when training, the backward pass that fills every gradient.
    pub fn into_program(self) -> Program {
        let mut backward =
            Backward { program: self.forward, written: Vec::new(), pending: Vec::new() };
        for rule in self.rules.into_iter().flatten().rev() {
            rule(&mut backward);
            for (share, gradient) in std::mem::take(&mut backward.pending) {
                ops::combine(&mut backward.program, &[(1.0, &gradient), (1.0, &share)], &gradient);
            }
        }
        backward.program
    }

    /// Both passes, then an Adam step on every parameter.
    pub fn into_step(mut self, rate: f32, clock: &Clock) -> Program {
        let parameters = std::mem::take(&mut self.parameters);
        let mut program = self.into_program();
        parameters.iter().for_each(|parameter| parameter.update(&mut program, rate, clock));
        program
    }

    /// The result of an op.
    pub(super) fn output(&self, rows: usize, cols: usize) -> Var {
        let zeros = || Matrix::zeros(self.gpu(), rows, cols);
        Var { value: zeros(), gradient: self.rules.is_some().then(zeros) }
    }

    pub(super) fn train(&mut self, parameter: &Parameter) {
        if !self.parameters.iter().any(|known| known.is(parameter)) {
            self.parameters.push(parameter.clone());
        }
    }

    /// Records how to pass the gradient of `out` back to the op's inputs.
    pub(super) fn on_backward(
        &mut self,
        out: &Var,
        rule: impl FnOnce(&mut Backward, &Matrix) + 'static,
    ) {
        if let Some(gradient) = out.gradient.clone() {
            self.push_rule(move |backward| rule(backward, &gradient));
        }
    }

    pub(super) fn push_rule(&mut self, rule: impl FnOnce(&mut Backward) + 'static) {
        self.rules.as_mut().expect("only a training tape has gradients").push(Box::new(rule));
    }
}

/// The backward pass while it is recorded.
pub(super) struct Backward {
    pub program: Program,
    written: Vec<Matrix>,
    pending: Vec<(Matrix, Matrix)>,
}

impl Backward {
    /// Where a rule writes its share of `gradient`. The first share goes straight there, so
    /// gradients need no clearing; a later one goes to a spare matrix and is added after the rule.
    pub fn share_of(&mut self, gradient: &Matrix) -> Matrix {
        if !self.written.iter().any(|written| written.overlaps(gradient)) {
            self.written.push(gradient.clone());
            return gradient.clone();
        }
        assert!(
            self.written.iter().any(|written| written.contains(gradient)),
            "views half overlap"
        );
        let share = Matrix::zeros(self.program.gpu(), gradient.rows(), gradient.cols());
        self.pending.push((share.clone(), gradient.clone()));
        share
    }

    /// [`share_of`](Self::share_of) for kernels that write a gradient whether it is wanted or not.
    pub fn share_for(&mut self, var: &Var) -> Matrix {
        match &var.gradient {
            Some(gradient) => self.share_of(gradient),
            None => Matrix::zeros(self.program.gpu(), var.value.rows(), var.value.cols()),
        }
    }
}
