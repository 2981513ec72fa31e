//! Taking new edges and features into a run.

use serde::Serialize;

use super::{FeatureInputs, Runner};
use crate::graph::{Graph, Skipped};
use crate::io::{EdgeList, Origin, ReadOptions, describe_columns};
use crate::message::{Argument, message};
use crate::run::Run;
use crate::{Error, Result};

/// Past this share of new edges, a full training is worth its time.
const LARGE_SHARE: f64 = 0.2;
/// A time that is this many lengths of the log ahead more likely has another unit.
const FAR_AHEAD: f64 = 100.0;

/// The graph after an update, and what was new in it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct UpdateSummary {
    pub nodes: usize,
    pub edges: usize,
    pub new_nodes: usize,
    pub new_edges: usize,
    pub already_known: usize,
    /// The rows of features.
    pub described_nodes: usize,
    pub skipped: Skipped,
}

impl Runner {
    /// Reads new edges, and makes [the run that has them too](Run::update). It needs no device.
    pub fn update(
        &self,
        old: &Run,
        edges: impl Into<Origin>,
        options: &ReadOptions,
    ) -> Result<(Run, UpdateSummary)> {
        let origin = edges.into();
        let name = origin.name().to_owned();
        let mut options = options.clone();
        options.ignore_times |= !old.graph.has_times() && options.time_column.is_none();
        let given = old.read_new_edges(origin, &options)?;
        self.warn_of_skipped(&name, &given);
        if let Some(columns) = &given.summary.columns {
            self.notice(describe_columns(columns));
        }
        self.describe_new_times(&old.graph, &given);
        let run = old.update(&given)?;
        let new_edges = run.graph.edges() - old.graph.edges();
        if new_edges as f64 > LARGE_SHARE * run.graph.edges() as f64 {
            self.warn("much of the graph is new, so a full training would give better lists");
        }
        let summary = UpdateSummary {
            nodes: run.graph.nodes(),
            edges: run.graph.edges(),
            new_nodes: run.graph.nodes() - old.graph.nodes(),
            new_edges,
            already_known: given.graph.edges() - new_edges,
            described_nodes: 0,
            skipped: given.summary.skipped,
        };
        Ok((run, summary))
    }

    /// Like [`update`](Self::update), with new edges, new features or both. A row of features adds its
    /// node if that is new, and otherwise replaces the node's features.
    pub fn update_with_features(
        &self,
        old: &Run,
        edges: Option<Origin>,
        features: FeatureInputs,
        options: &ReadOptions,
    ) -> Result<(Run, UpdateSummary)> {
        self.check_standard_input(features.origins().chain(&edges))?;
        let linked = edges.map(|edges| self.update(old, edges, options)).transpose()?;
        if features.is_empty() {
            let advice = message!["an update needs new edges, or ", Argument::named("features")];
            return linked.ok_or(Error::Usage(advice));
        }
        let (linked, summary) = linked.unzip();
        let (run, described_nodes) = self.add_features(linked.as_ref().unwrap_or(old), features)?;
        let summary = UpdateSummary {
            nodes: run.graph.nodes(),
            edges: run.graph.edges(),
            new_nodes: run.graph.nodes() - old.graph.nodes(),
            described_nodes,
            ..summary.unwrap_or_default()
        };
        Ok((run, summary))
    }

    fn describe_new_times(&self, old: &Graph, given: &EdgeList) {
        let Some([oldest, newest]) = old.period().filter(|_| given.graph.edges() > 0) else {
            return;
        };
        let Some([_, newest_given]) = given.graph.period() else {
            return self.notice("the new edges have no times, so they count as the newest");
        };
        if let Some(times) = given.summary.describe_times() {
            self.notice(times);
        }
        if newest_given < oldest || newest_given - newest > FAR_AHEAD * (newest - oldest) {
            self.warn("the new edges' times are far from all the others; is their unit the same?");
        }
    }
}
