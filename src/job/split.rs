//! Dividing an edge list into training, validation and test files.

use std::path::Path;

use serde::Serialize;

use super::{Output, Runner};
use crate::graph::{self, Chronology, Csr, Graph, Kind, Pair, Skipped, Split};
use crate::io::{Contents, EdgeList, Origin, OutputFolder, ReadOptions, SplitWriter, parse_time};
use crate::message::{Argument, message};
use crate::{Error, Result};

const FOLDER: Contents = Contents {
    what: "a split",
    files: &[
        SplitJob::TRAIN_FILE,
        SplitJob::VALID_FILE,
        SplitJob::TEST_FILE,
        SplitJob::NEGATIVES_FILE,
    ],
    is_own: Some(holds_every_part),
};

/// Others name their files so too, but seldom all three. The negatives may be absent.
fn holds_every_part(folder: &Path) -> bool {
    let parts = [SplitJob::TRAIN_FILE, SplitJob::VALID_FILE, SplitJob::TEST_FILE];
    parts.iter().all(|name| folder.join(name).is_file())
}

/// What [`Runner::split`] is given.
#[non_exhaustive]
pub struct SplitJob {
    pub edges: Origin,
    pub options: ReadOptions,
    /// Edges to hold out. By default, as many as training would; but with `at` or `last`, no
    /// validation edges, since training can then hold out its own.
    pub valid: Option<usize>,
    pub test: Option<usize>,
    /// In place of `test`: the test edges are the links made at this time or later. It is a date, or
    /// a number in the unit of the edges' own times.
    pub at: Option<String>,
    /// In place of `test`: the test edges are each source's last links, up to this many.
    pub last: Option<usize>,
    /// Hold out random edges, whatever their times, and even the last of a node.
    pub any_edge: bool,
    /// Pairs that are not links, to write as well.
    pub negatives: Option<Negatives>,
    pub seed: u32,
    /// The folder for the files.
    pub out: Output,
}

/// How many pairs that are not links a split writes.
#[derive(Clone, Copy, Debug)]
pub enum Negatives {
    AsManyAsTest,
    Count(usize),
}

/// The edges in each file of a split.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SplitSummary {
    pub train: usize,
    pub valid: usize,
    pub test: usize,
    pub negatives: usize,
    pub kind: Kind,
    pub skipped: Skipped,
    /// Those of `weight`, `time` and `label` that follow the ids. Without any, there is no header.
    pub value_columns: Vec<&'static str>,
}

impl SplitJob {
    pub const TRAIN_FILE: &str = "train.txt";
    pub const VALID_FILE: &str = "valid.txt";
    pub const TEST_FILE: &str = "test.txt";
    pub const NEGATIVES_FILE: &str = "negatives.txt";

    pub fn new(edges: impl Into<Origin>, out: Output) -> Self {
        Self {
            edges: edges.into(),
            options: ReadOptions::default(),
            valid: None,
            test: None,
            at: None,
            last: None,
            any_edge: false,
            negatives: None,
            seed: 0,
            out,
        }
    }

    fn check(&self) -> Result<()> {
        let ways = [self.test.is_some(), self.at.is_some(), self.last.is_some()];
        if ways.into_iter().filter(|&is_given| is_given).count() > 1 {
            let [test, at, last] = ["test", "at", "last"].map(Argument::named);
            return Err(Error::Usage(message!["pass only one of ", test, ", ", at, " and ", last]));
        }
        if self.any_edge && (self.at.is_some() || self.last.is_some()) {
            let [at, last] = ["at", "last"].map(Argument::named);
            let cause = " draws edges at random, so it goes with neither ";
            return Err(Error::Usage(message![Argument::on("any_edge"), cause, at, " nor ", last]));
        }
        match self.edges.path().filter(|edges| is_inside(edges, &self.out.path)) {
            Some(edges) => Err(Error::unfit_output(edges, "would be replaced by its own split;")),
            None => Ok(()),
        }
    }
}

/// The test edges that `at` or `last` asks for, if one of them does.
fn latest_links(
    graph: &Graph,
    at: Option<f64>,
    last: Option<usize>,
    seed: u32,
) -> Result<Option<Vec<Pair>>> {
    if at.is_none() && last.is_none() {
        return Ok(None);
    }
    if !graph.has_times() {
        let cause = "the edges have no times to be split by; name their column with ";
        return Err(Error::Data(message![cause, Argument::named("time_column")]));
    }
    let chronology = Chronology::of(graph, seed);
    let links = match at {
        Some(time) => chronology.since(time),
        None => chronology.last_of_sources(usize::MAX, last.unwrap_or(0)),
    };
    if links.is_empty() || links.len() == graph.edges() {
        let part = if links.is_empty() { "test" } else { "training" };
        let argument = Argument::named(if at.is_some() { "at" } else { "last" });
        let [oldest, newest] = graph.period().unwrap_or_default();
        let cause = format!(
            " leaves no {part} edge; the times run from {oldest} to {newest}, and a date counts as seconds since 1970"
        );
        return Err(Error::Data(message![argument, cause]));
    }
    Ok(Some(links))
}

fn negatives(graph: &Graph, count: usize, seed: u32) -> Result<Csr> {
    let unlinked = graph.unlinked_pairs();
    if count > unlinked {
        let cause = format!("only {unlinked} pairs are not links; lower ");
        return Err(Error::Data(message![cause, Argument::named("negatives")]));
    }
    Ok(Csr::from_pairs(graph.nodes(), &graph.negatives(count, seed)))
}

fn held_out(graph: &Graph, valid: usize, test: usize, seed: u32) -> Result<Split> {
    let split = graph::split(graph, valid, test, seed);
    let spared = split.valid.len() + split.test.len();
    if spared < valid.saturating_add(test) {
        let limit = if graph.has_times() {
            "leaving none to train on"
        } else {
            "taking a node's last edge"
        };
        let cause = format!("only {spared} edges could be held out without {limit}; lower ");
        return Err(Error::Data(message![
            cause,
            Argument::named("valid"),
            " or ",
            Argument::named("test")
        ]));
    }
    Ok(split)
}

impl Runner {
    /// Holds edges out by the rules of training, and writes the parts.
    pub fn split(&self, job: SplitJob) -> Result<SplitSummary> {
        job.check()?;
        let folder = OutputFolder::create(&job.out.path, job.out.force, FOLDER)?;
        let asks_for_times =
            job.at.is_some() || job.last.is_some() || job.options.time_column.is_some();
        let EdgeList { ids, mut graph, summary } = self.read_graph(job.edges, &job.options)?;
        if graph.has_times() && !asks_for_times && !graph.has_telling_times() {
            self.notice_unused_times();
            graph = graph.without_times();
        }
        if job.last.is_some() && graph.has_times() && !graph.has_telling_times() {
            self.warn(
                "the times look equal or shuffled, so these may not be the sources' last links",
            );
        }
        let day_first =
            job.options.day_first.or(ids.layout.as_ref().and_then(|layout| layout.day_first));
        let at =
            job.at.map(|text| parse_time(&text, day_first, Argument::named("at"))).transpose()?;
        let split = match latest_links(&graph, at, job.last, job.seed)? {
            Some(test) => {
                let rest = held_out(&graph.without(&test), job.valid.unwrap_or(0), 0, job.seed)?;
                Split { test, ..rest }
            }
            None => {
                let (usual_valid, usual_test) = graph::default_hold_out(graph.edges());
                let valid = job.valid.unwrap_or(usual_valid);
                let test = job.test.unwrap_or(usual_test);
                if valid.saturating_add(test) >= graph.edges() && job.any_edge {
                    let cause = format!("the graph has only {} edges; lower ", graph.edges());
                    return Err(Error::Data(message![
                        cause,
                        Argument::named("valid"),
                        " or ",
                        Argument::named("test")
                    ]));
                }
                if job.any_edge {
                    graph::split_any_edges(&graph, valid, test, job.seed)
                } else {
                    held_out(&graph, valid, test, job.seed)?
                }
            }
        };

        let negatives = job.negatives.map(|wanted| match wanted {
            Negatives::AsManyAsTest => negatives(&graph, split.test.len(), job.seed),
            Negatives::Count(count) => negatives(&graph, count, job.seed),
        });
        let negatives = negatives.transpose()?.map(Graph::directed);

        // A file has no repeat from the time of a later file.
        let before_test = match at {
            Some(time) => Some(time.next_down()),
            None if graph.has_times() => graph.without(&split.test).present(),
            None => None,
        };
        let before_valid = if split.valid.is_empty() { before_test } else { split.train.present() };
        let writer = |until: Option<f64>| SplitWriter { ids: &ids, graph: &graph, until };
        let links = |pairs: &[Pair]| Csr::from_pairs(graph.nodes(), pairs);
        let seen = graph.seen_by(at.map_or(f64::INFINITY, f64::next_down));
        folder.write(SplitJob::TRAIN_FILE, |out| {
            writer(before_valid).write(out, split.train.outward(), seen)
        })?;
        folder.write(SplitJob::VALID_FILE, |out| {
            writer(before_test).write(out, &links(&split.valid), std::iter::empty())
        })?;
        folder.write(SplitJob::TEST_FILE, |out| {
            writer(None).write(out, &links(&split.test), std::iter::empty())
        })?;
        if let Some(graph) = &negatives {
            let writer = SplitWriter { ids: &ids, graph, until: None };
            folder.write(SplitJob::NEGATIVES_FILE, |out| {
                writer.write(out, graph.outward(), std::iter::empty())
            })?;
        }
        folder.commit()?;
        let left_out = nodes_in_no_pair(&graph);
        if left_out > 0 {
            self.warn(format!("{left_out} nodes have no edge, so they are in none of the files"));
        }
        Ok(SplitSummary {
            train: split.train.edges(),
            valid: split.valid.len(),
            test: split.test.len(),
            negatives: negatives.map_or(0, |graph| graph.edges()),
            kind: graph.kind(),
            skipped: summary.skipped,
            value_columns: writer(None).value_columns(),
        })
    }
}

fn is_inside(file: &Path, folder: &Path) -> bool {
    match (file.canonicalize(), folder.canonicalize()) {
        (Ok(file), Ok(folder)) => file.starts_with(folder),
        _ => false,
    }
}

fn nodes_in_no_pair(graph: &Graph) -> usize {
    let mut is_in_a_pair: Vec<_> = graph.link_counts().into_iter().map(|count| count > 0).collect();
    for node in graph.seen().into_iter().flat_map(Csr::pairs).flatten() {
        is_in_a_pair[node as usize] = true;
    }
    is_in_a_pair.into_iter().filter(|&is_in_a_pair| !is_in_a_pair).count()
}
