//! Some of a graph's links as a text file that reads back the same.

use std::io::{self, Write};

use super::write_edge;
use crate::graph::{Csr, Graph, Ids, Pair};

pub struct SplitWriter<'a> {
    pub ids: &'a Ids,
    pub graph: &'a Graph,
    /// A link has a row for each of its times, up to this one.
    pub until: Option<f64>,
}

impl SplitWriter<'_> {
    /// The columns after the ids. Without any, the files have no header.
    pub fn value_columns(&self) -> Vec<&'static str> {
        let graph = self.graph;
        let columns = [
            ("weight", graph.has_weights()),
            ("time", graph.has_times()),
            ("label", graph.seen().is_some()),
        ];
        columns.into_iter().filter(|&(_, has)| has).map(|(name, _)| name).collect()
    }

    /// The pairs of `seen` get the label 0, so that a run keeps them too.
    pub fn write(
        &self,
        out: &mut dyn Write,
        links: &Csr,
        mut seen: impl Iterator<Item = Pair>,
    ) -> io::Result<()> {
        let ids = self.ids;
        let columns = self.value_columns();
        if !columns.is_empty() {
            writeln!(out, "source\ttarget\t{}", columns.join("\t"))?;
        }
        // A first row with a number in it cannot be taken for text above numbers, which is a header.
        let has_number = |pair: &Pair| {
            pair.iter().any(|&node| ids.name(node).parse::<f64>().is_ok_and(f64::is_finite))
        };
        let first = links.pairs().find(has_number);
        let ordered = first.into_iter().chain(links.pairs().filter(|&pair| Some(pair) != first));
        for link in ordered {
            for values in self.values_of(link) {
                write_edge(out, link.map(|node| ids.name(node)), &values)?;
            }
        }
        let no_link = "\t".repeat(columns.len()) + "0";
        seen.try_for_each(|pair| write_edge(out, pair.map(|node| ids.name(node)), &no_link))
    }

    /// What follows the ids in each of a link's rows.
    fn values_of(&self, link: Pair) -> Vec<String> {
        let graph = self.graph;
        let times = graph.times(link);
        let weights = graph.row_weights(link);
        let row = |row: usize| {
            let label = graph.seen().map(|_| "1".to_owned());
            let values =
                [weights.get(row).map(f32::to_string), times.get(row).map(f64::to_string), label];
            values.into_iter().flatten().map(|value| format!("\t{value}")).collect()
        };
        let rows = times.partition_point(|&time| time <= self.until.unwrap_or(f64::INFINITY));
        (0..rows.max(1)).map(row).collect()
    }
}
