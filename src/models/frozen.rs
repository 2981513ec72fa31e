//! What the models share that put a network on a table which they do not train.

use super::{FirstTable, Given, Model};
use crate::Result;
use crate::gpu::{Array, Program, Table};
use crate::nn::{Tape, Var};
use crate::rank::Roles;

type Encode = Box<dyn Fn(&mut Tape, &Array<u32>) -> Var>;

pub struct Frozen {
    pub first: FirstTable,
    /// Works out whatever else `encode` reads, from the table.
    pub prepare: Program,
    pub encode: Encode,
}

impl Model for Frozen {
    fn start(&self, given: Given) -> Result<()> {
        self.first.fill(given)?;
        self.prepare.run()
    }

    fn continue_from_best(&self, given: Given) -> Result<()> {
        self.start(given)
    }

    fn table(&self) -> Option<&Table> {
        Some(&self.first.table)
    }

    fn resume(&mut self, _refreshed_after: &[usize]) -> Result<()> {
        self.prepare.run()
    }

    fn encode(&self, tape: &mut Tape, nodes: &Array<u32>) -> Roles<Var> {
        Roles::new((self.encode)(tape, nodes), None)
    }
}
