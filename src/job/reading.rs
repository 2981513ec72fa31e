//! Reading a job's inputs, with the notices and warnings that go with them.

use std::path::Path;

use same_file::Handle;

use super::{FeatureInputs, Runner};
use crate::graph::HeldOut;
use crate::io::{EdgeList, Origin, ReadOptions};
use crate::message::message;
use crate::progress::Stage;
use crate::train::Dataset;
use crate::{Error, Result};

/// Where a [`Dataset`] comes from.
#[non_exhaustive]
pub struct DatasetInputs {
    pub edges: Origin,
    /// Edges that choose the best epoch. Without them, some of `edges` are held out.
    pub valid: Option<Origin>,
    /// Edges to measure the result on.
    pub test: Option<Origin>,
    /// Vectors to start from.
    pub init: Option<Origin>,
    pub features: FeatureInputs,
    pub options: ReadOptions,
}

impl DatasetInputs {
    pub fn new(edges: impl Into<Origin>) -> Self {
        Self {
            edges: edges.into(),
            valid: None,
            test: None,
            init: None,
            features: FeatureInputs::default(),
            options: ReadOptions::default(),
        }
    }
}

impl Runner {
    /// Reads an edge list, and says what was read and skipped.
    pub fn read_graph(&self, origin: impl Into<Origin>, options: &ReadOptions) -> Result<EdgeList> {
        let origin = origin.into();
        let name = origin.name().to_owned();
        self.observer.stage(Stage::Reading);
        let edges = EdgeList::read(origin, options)?;
        self.notice(edges.summary.message());
        self.warn_of_skipped(&name, &edges);
        Ok(edges)
    }

    pub(super) fn warn_of_skipped(&self, name: &Path, edges: &EdgeList) {
        for warning in edges.summary.skipped.warnings() {
            self.warn(format!("{}: {warning}", name.display()));
        }
        if let Some(warning) = edges.summary.time_warning() {
            self.warn(message![format!("{}: ", name.display()), warning]);
        }
    }

    pub(super) fn notice_unused_times(&self) {
        self.notice(
                "note: the times are not used, since they look equal, shuffled, or like dates of the targets",
            );
    }

    /// `seed` chooses the edges to hold out.
    pub(super) fn read_dataset(&self, inputs: DatasetInputs, seed: u32) -> Result<Dataset> {
        let DatasetInputs { edges, valid, test, init, features, options } = inputs;
        let optional = [&valid, &test, &init].into_iter().flatten().chain(features.origins());
        self.check_standard_input(optional.chain([&edges]))?;
        let holds_out_valid = valid.is_none();
        let holds_out_test = test.is_none();
        let mut edges = self.read_graph(edges, &options)?;
        if !features.is_empty() {
            (edges.ids, edges.graph) =
                self.describe_nodes(&edges.ids, &edges.graph, features, seed)?;
        }
        let had_times = edges.graph.has_times();
        let mut data = Dataset::read(edges, [valid, test], &options, seed, |text| self.warn(text))?;
        if had_times && !data.train.has_times() {
            self.notice_unused_times();
        }
        if let Some(init) = init {
            data.start_from(init, |text| self.warn(text))?;
        }
        if holds_out_valid {
            let test = data.test.as_ref().filter(|_| holds_out_test).map_or(0, HeldOut::len);
            self.notice(match &data.valid {
                Some(valid) => {
                    format!("holding out {} validation and {test} test edges", valid.len())
                }
                None => {
                    "note: the graph can spare no edge for validation, so the last epoch is kept"
                        .into()
                }
            });
        }
        Ok(data)
    }

    pub(crate) fn check_standard_input<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Origin>,
    ) -> Result<()> {
        let is_standard_input = |origin: &&Origin| origin.path() == Some(Path::new("-"));
        match inputs.into_iter().filter(is_standard_input).count() {
            0 => Ok(()),
            _ if !self.ranks.is_first() => {
                Err(Error::usage("only the first rank gets standard input; name a file"))
            }
            1 => Ok(()),
            _ => Err(Error::usage("only one file can come from standard input")),
        }
    }
}

/// Fails if writing `out` would replace a file that the job reads, by whatever name.
pub fn protect_inputs<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a Origin>) -> Result<()> {
    // Opening a named pipe would wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(replaced) = open(out) else { return Ok(()) };
    for input in inputs.into_iter().filter_map(Origin::path) {
        let read = if input == Path::new("-") { Handle::stdin().ok() } else { open(input) };
        if read.as_ref() == Some(&replaced) {
            return Err(Error::unfit_output(
                out,
                "is an input of this command, and would be replaced;",
            ));
        }
    }
    Ok(())
}
