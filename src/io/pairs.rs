//! Reading pairs to score: all of them, in the order given, with their labels.

use std::borrow::Cow;

use super::edges::check_kind;
use super::{Origin, ReadOptions};

use super::values::Purpose;
use crate::Result;
use crate::graph::{Kind, RawEdges};

/// Pairs of ids to score, in the order given.
pub struct PairList {
    edges: RawEdges,
    columns: Option<[String; 2]>,
}

impl PairList {
    /// The pairs take the `kind` of the graph that they belong to.
    pub fn read(origin: impl Into<Origin>, options: &ReadOptions, kind: Kind) -> Result<Self> {
        check_kind(options, kind)?;
        let parsed = origin.into().parse(options, Purpose::Pairs)?;
        Ok(Self { edges: parsed.edges, columns: parsed.columns })
    }

    /// The header's names for the source and the target column.
    pub fn columns(&self) -> Option<&[String; 2]> {
        self.columns.as_ref()
    }

    pub fn ids(&self) -> impl Iterator<Item = [Cow<'_, str>; 2]> {
        self.edges.pairs().map(|pair| pair.map(|key| self.edges.name(key)))
    }

    /// Whether each pair is a link, if the file has labels.
    pub fn labels(&self) -> Option<Vec<bool>> {
        (!self.edges.weights.is_empty())
            .then(|| self.edges.weights.iter().map(|&label| label > 0.0).collect())
    }
}
