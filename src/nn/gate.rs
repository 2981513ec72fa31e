//! xGCN's sigmoid scaling on the tape.

use super::{Tape, Var};
use crate::gpu::Matrix;
use crate::ops::{self, Gate};

impl Tape {
    /// For each head of `x`, `sigmoid(logit) * (x + skip)`. `logits` has one column per head.
    pub fn gate(&mut self, x: &Var, skip: Option<&Matrix>, logits: &Var) -> Var {
        let out = self.output(x.value.rows(), x.value.cols());
        let values = Gate { x: &x.value, logits: &logits.value, out: &out.value };
        ops::gate(&mut self.forward, &values, skip);
        let (x, logits, gated) = (x.clone(), logits.clone(), out.value.clone());
        self.on_backward(&out, move |backward, d_out| {
            let (d_x, d_logits) = (backward.share_for(&x), backward.share_for(&logits));
            ops::gate_backward(
                &mut backward.program,
                &Gate { x: &x.value, logits: &logits.value, out: &gated },
                &Gate { x: &d_x, logits: &d_logits, out: d_out },
            );
        });
        out
    }
}
