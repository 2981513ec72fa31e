//! Ops on the tape that relate a batch's rows to blocks as tall, such as one for each neighbour.

use super::{Tape, Var};
use crate::gpu::Array;
use crate::ops::{self, Attended, Attention, Pool, Pooling};

impl Tape {
    /// Over the first `counts[i]` blocks of row `i`.
    pub fn pool(&mut self, pooling: Pooling, x: &Var, counts: &Array<u32>) -> Var {
        let out = self.output_of([x], counts.len(), x.value.cols());
        let pool =
            Pool { pooling, x: x.value.clone(), counts: counts.clone(), out: out.value.clone() };
        pool.forward(&mut self.forward);
        self.pass_back(&out, x, move |program, d_out, d_x| pool.backward(program, d_out, d_x));
        out
    }

    /// See [`Attention::forward`].
    pub fn attend(
        &mut self,
        x: &Var,
        keys: &Var,
        queries: &Var,
        counts: Option<&Array<u32>>,
    ) -> Var {
        let vars = [x, keys, queries].map(Var::clone);
        let out = self.output_of(&vars, queries.value.rows(), x.value.cols());
        let [x, keys, queries] = vars.each_ref().map(|var| var.value.clone());
        let values = Attended { x, keys, queries };
        let attention = Attention::forward(&mut self.forward, values, counts.cloned(), &out.value);
        self.on_backward(&out, move |backward, d_out| {
            let [x, keys, queries] = vars.each_ref().map(|var| backward.share_for(var));
            attention.backward(&mut backward.program, d_out, &Attended { x, keys, queries });
        });
        out
    }

    /// A column: the dot product of each row of `others` with its row of `x`.
    pub fn dots(&mut self, x: &Var, others: &Var) -> Var {
        let vars = [x, others].map(Var::clone);
        let out = self.output_of(&vars, others.value.rows(), 1);
        ops::dots(&mut self.forward, [&x.value, &others.value], &out.value);
        self.on_backward(&out, move |backward, d_out| {
            let gradients = vars.each_ref().map(|var| backward.share_for(var));
            let values = vars.each_ref().map(|var| &var.value);
            ops::dots_backward(&mut backward.program, values, d_out, gradients.each_ref());
        });
        out
    }
}
