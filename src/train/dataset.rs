//! A graph divided into what a model learns from and what it is measured on.

use std::sync::Arc;

use crate::gpu::Gpu;
use crate::graph::{self, Graph, HeldOut, Ids, Pair};
use crate::io::{EdgeList, Features, Origin, ReadOptions, read_held_out};
use crate::message::{Argument, message};
use crate::models::Recipe;
use crate::ranking::Heuristic;
use crate::run::{Checksums, Record};
use crate::{Error, Result};

/// A graph to train on, with its validation and test edges.
#[derive(Clone)]
pub struct Dataset {
    pub ids: Ids,
    pub train: Graph,
    pub valid: Option<HeldOut>,
    pub test: Option<HeldOut>,
    /// Row-major vectors for the model to start from, `dim` values for each node. Without them a
    /// model starts from noise, or from [its own node2vec table](crate::Recipe::pretraining).
    pub init: Option<Arc<[f32]>>,
    /// The edges that were taken from the user's graph, and go back once measured. With times, they
    /// include those of nodes that came later, on which nothing is measured.
    borrowed_valid: Vec<Pair>,
    pub(super) borrowed_test: Vec<Pair>,
}

impl Dataset {
    /// Like [`new`](Self::new), reading the validation and the test edges. `warn` hears of those
    /// that skew the metrics.
    pub fn read(
        EdgeList { ids, graph, .. }: EdgeList,
        [valid, test]: [Option<Origin>; 2],
        options: &ReadOptions,
        seed: u32,
        mut warn: impl FnMut(String),
    ) -> Result<Self> {
        let mut read = |origin: Origin, known: &Graph| {
            let name = origin.name().to_owned();
            let (held_out, notes) = read_held_out(origin, options, &ids, known)?;
            notes.warnings(&name).for_each(&mut warn);
            Result::<_>::Ok(held_out)
        };
        let valid = valid.map(|valid| read(valid, &graph)).transpose()?;
        // Validation links are known by the time of the test.
        let test = test.map(|test| match &valid {
            Some(valid) => read(test, &valid.added_to(&graph)),
            None => read(test, &graph),
        });
        let test = test.transpose()?;
        Ok(Self::new(ids, graph, valid, test, seed))
    }

    /// Reads [`init`](Self::init) as [`Features`]. `warn` hears of nodes that have no vector.
    pub fn start_from(
        &mut self,
        origin: impl Into<Origin>,
        warn: impl FnMut(String),
    ) -> Result<()> {
        self.init = Some(Features::read(origin)?.into_vectors(&self.ids, warn)?.into());
        Ok(())
    }

    /// Without `valid`, holds out validation edges, and test edges too if there is no `test`.
    /// Times that say nothing, such as equal or shuffled ones, are dropped.
    pub fn new(
        ids: Ids,
        mut graph: Graph,
        valid: Option<HeldOut>,
        test: Option<HeldOut>,
        seed: u32,
    ) -> Self {
        if graph.has_times() && !graph.has_telling_times() {
            graph = graph.without_times();
        }
        if valid.is_some() {
            return Self {
                ids,
                train: graph,
                valid,
                test,
                init: None,
                borrowed_valid: Vec::new(),
                borrowed_test: Vec::new(),
            };
        }
        let (valid_edges, test_edges) = graph::default_hold_out(graph.edges());
        let split =
            graph::split(&graph, valid_edges, if test.is_some() { 0 } else { test_edges }, seed);
        drop(graph);
        let held_out = |pairs: Vec<Pair>| (!pairs.is_empty()).then(|| HeldOut::from_pairs(&pairs));
        Self {
            ids,
            valid: held_out(split.train.between_known_nodes(&[], &split.valid)),
            test: test
                .or_else(|| held_out(split.train.between_known_nodes(&split.valid, &split.test))),
            train: split.train,
            init: None,
            borrowed_valid: split.valid,
            borrowed_test: split.test,
        }
    }

    /// The training graph with the validation links. `None` if there are none.
    pub(super) fn known(&self) -> Option<Graph> {
        if self.borrowed_valid.is_empty() {
            return self.valid.as_ref().map(|valid| valid.added_to(&self.train));
        }
        Some(self.train.with(&self.borrowed_valid))
    }

    /// The record of a training that has yet to start. Fails if the recipe cannot be trained on this data.
    pub(super) fn start_record(&self, gpu: &Gpu, recipe: &Recipe) -> Result<Record> {
        recipe.validate()?;
        if self.train.edges() == 0 {
            return Err(Error::data("the graph has no edges to train on"));
        }
        if recipe.heuristic() == Some(Heuristic::RecentPopularity) && !self.train.has_times() {
            return Err(Error::Data(message![
                "recent-popularity needs times that are neither equal nor shuffled; name their column with ",
                Argument::named("time_column")
            ]));
        }
        let checksums = Checksums::of(
            &self.ids,
            &self.train,
            self.valid.as_ref(),
            self.test.as_ref(),
            self.init.as_deref(),
        );
        let ranks = gpu.ranks();
        ranks.check_alike("data or settings", || {
            serde_json::json!([checksums, recipe]).to_string()
        })?;
        let can_be_shared = recipe.properties().is_some_and(|model| model.runs_on_several_ranks);
        if ranks.are_several() && (!can_be_shared || recipe.batch < ranks.count) {
            return Err(Error::usage(
                "several ranks train only xgcn, with a batch of at least their number",
            ));
        }
        self.check_init(recipe)?;
        Ok(Record {
            device: format!("{} ({})", gpu.info().name, gpu.info().driver),
            seed: recipe.seed,
            settings: recipe.settings(),
            checksums: Some(checksums),
            interrupted: false,
            best_epoch: 0,
            valid: None,
            test: None,
            baselines: None,
            by_degree: Vec::new(),
            history: Vec::new(),
            profile: Vec::new(),
        })
    }

    fn check_init(&self, recipe: &Recipe) -> Result<()> {
        let Some(init) = &self.init else { return Ok(()) };
        let argument = Argument::named("init");
        if recipe.heuristic().is_some() {
            return Err(Error::Usage(message![
                "this model learns nothing, so it takes no ",
                argument
            ]));
        }
        if init.len() != self.train.nodes() * recipe.dim {
            let columns = init.len() / self.train.nodes();
            let cause = format!(" have {columns} columns, and dim is {}; pass ", recipe.dim);
            return Err(Error::Usage(message![
                "the vectors of ",
                argument,
                cause,
                Argument::number("dim", columns)
            ]));
        }
        Ok(())
    }
}
