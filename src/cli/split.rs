//! `xgcn-gpu split`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::input::Input;
use super::print::{Printer, notice, shell_path};
use crate::EdgeList;
use crate::graph::{Csr, Pair};
use crate::io::{OutputFolder, write_edges};

const FILES: &[&str] = &["train.txt", "valid.txt", "test.txt"];

#[derive(Args)]
#[command(after_help = "Example:
  xgcn-gpu split follows.csv --valid 1000 --test 5000 --out parts")]
pub struct Split {
    /// The edge list, or - for standard input
    edges: PathBuf,
    /// Validation edges to hold out [default: as `train` would]
    #[arg(long, value_name = "N")]
    valid: Option<usize>,
    /// Test edges to hold out [default: as `train` would]
    #[arg(long, value_name = "N")]
    test: Option<usize>,
    /// Seed of the choice
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// The folder for train.txt, valid.txt and test.txt
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace an earlier split
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    input: Input,
}

impl Split {
    pub fn run(self, printer: Printer) -> Result<()> {
        let inside = self
            .edges
            .canonicalize()
            .and_then(|edges| Ok(edges.starts_with(self.out.canonicalize()?)));
        ensure!(
            !inside.unwrap_or(false),
            "{} would be replaced by its own split; choose another --out",
            self.edges.display()
        );
        let folder = OutputFolder::create(&self.out, self.force, FILES)?;
        let EdgeList { ids, graph, .. } = self.input.read_graph(&self.edges)?;
        let (usual_valid, usual_test) = crate::graph::default_hold_out(graph.edges());
        let (valid, test) = (self.valid.unwrap_or(usual_valid), self.test.unwrap_or(usual_test));
        let split = crate::graph::split(&graph, valid, test, self.seed);
        let spared = split.valid.len() + split.test.len();
        ensure!(
            spared == valid.saturating_add(test),
            "only {spared} edges could be held out without taking a node's last edge; lower --valid or --test"
        );
        let held = |pairs: &[Pair]| Csr::from_pairs(graph.nodes(), pairs);
        let values = |link: Pair| {
            let weight = graph.has_weights().then(|| graph.weight(link).to_string());
            weight
                .into_iter()
                .chain(graph.time(link).map(|time| time.to_string()))
                .map(|value| format!("\t{value}"))
                .collect::<String>()
        };
        let columns = [("weight", graph.has_weights()), ("time", graph.has_times())]
            .into_iter()
            .filter(|(_, has)| *has);
        let columns: Vec<_> = columns.map(|(name, _)| name).collect();
        // A first row with a number in it cannot be taken for text above numbers, which is a header.
        let has_number = |pair: &Pair| {
            pair.iter().any(|&node| ids.name(node).parse::<f64>().is_ok_and(f64::is_finite))
        };
        for (file, links) in
            FILES.iter().zip([split.train.outward(), &held(&split.valid), &held(&split.test)])
        {
            let first = links.pairs().find(has_number);
            let ordered =
                first.into_iter().chain(links.pairs().filter(|&pair| Some(pair) != first));
            folder.write(file, |out| {
                if !columns.is_empty() {
                    writeln!(out, "source\ttarget\t{}", columns.join("\t"))?;
                }
                write_edges(out, ordered, |node| ids.name(node), values)
            })?;
        }
        let unlinked = graph.both_ways().degrees().filter(|&degree| degree == 0).count();
        if unlinked > 0 {
            notice!("note: {unlinked} nodes have no edge, so they are in none of the files");
        }
        folder.commit()?;
        let (train, kind) = (split.train.edges(), graph.kind());
        printer.result(
            json!({ "train": train, "valid": valid, "test": test, "kind": kind }),
            format!(
                "wrote {train} training, {valid} validation and {test} test edges to {}",
                self.out.display()
            ),
        )?;
        let path = |index: usize| shell_path(&self.out.join(FILES[index]));
        let held_out = [("--valid", 1, valid), ("--test", 2, test)]
            .into_iter()
            .filter(|&(.., edges)| edges > 0);
        let held_out: String =
            held_out.map(|(flag, index, _)| format!(" {flag} {}", path(index))).collect();
        let columns: String =
            columns.iter().map(|name| format!(" --{name}-column {name}")).collect();
        notice!("Next:\n  xgcn-gpu train {} --{kind}{columns}{held_out} --out RUN", path(0));
        Ok(())
    }
}
