//! Ranking losses on the tape.

use serde::{Deserialize, Serialize};

use super::{Tape, Var};
use crate::gpu::Array;
use crate::ops::{self, Triple};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// One negative for each edge.
    Bpr,
    /// Negatives that the whole batch shares.
    Softmax,
}

impl Tape {
    /// Ends the forward pass. The returned terms sum to the batch's mean loss.
    pub fn loss(&mut self, loss: Loss, source: &Var, positive: &Var, negative: &Var) -> Array<f32> {
        let losses = Array::zeros(self.gpu(), source.value.rows());
        let (vars, terms) = ([source, positive, negative].map(Var::clone), losses.clone());
        self.push_rule(move |backward| {
            let gradients = vars.each_ref().map(|var| backward.share_for(var));
            let [source, positive, negative] = &gradients;
            let gradients = Triple { source, positive, negative };
            let [source, positive, negative] = vars.each_ref().map(|var| &var.value);
            let op = match loss {
                Loss::Bpr => ops::bpr,
                Loss::Softmax => ops::shared_softmax,
            };
            op(&mut backward.program, &Triple { source, positive, negative }, &gradients, &terms);
        });
        losses
    }
}
