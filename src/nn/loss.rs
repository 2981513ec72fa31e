//! Ranking losses on the tape.

use serde::{Deserialize, Serialize};

use super::{Tape, Var};

use crate::ops::{self, Triple};

/// What training minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// One negative for each edge.
    Bpr,
    /// Negatives that the whole batch shares.
    Softmax,
}

impl Tape {
    /// Adds `weight / 2 * |x|^2` to the loss.
    pub fn penalise(&mut self, x: &Var, weight: f32) {
        let (x, terms) = (x.clone(), self.loss_terms(x.value.rows()));
        self.push_rule(move |backward| {
            let d_x = backward.share_for(&x);
            ops::penalty(&mut backward.program, &x.value, weight, &d_x, &terms);
        });
    }

    /// Adds the mean cross-entropy of lists of `length` logits, whose first is the right one.
    pub fn list_loss(&mut self, logits: &Var, length: usize) {
        let (logits, terms) = (logits.clone(), self.loss_terms(logits.value.rows() / length));
        self.push_rule(move |backward| {
            let d_logits = backward.share_for(&logits);
            ops::list_loss(&mut backward.program, &logits.value, &d_logits, &terms);
        });
    }

    /// Adds the batch's mean ranking loss.
    pub fn loss(&mut self, loss: Loss, source: &Var, positive: &Var, negative: &Var) {
        let (vars, terms) =
            ([source, positive, negative].map(Var::clone), self.loss_terms(source.value.rows()));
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
    }
}
