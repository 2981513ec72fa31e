//! What a reading found.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::graph::{Kind, Skipped};
use crate::message::{Argument, Message, message};

pub const PACKED_REASON: &str = "as it was packed";

/// What was read, and what was dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReadSummary {
    pub nodes: usize,
    /// Distinct, without self-loops. An undirected pair counts once.
    pub edges: usize,
    pub kind: Kind,
    pub kind_reason: String,
    /// Pairs in the file, before any was dropped.
    pub rows: usize,
    pub self_loops: usize,
    /// Rows that repeat an earlier one in the same direction.
    pub duplicates: usize,
    /// Rows that are no links. [`Skipped::warnings`] describes them.
    #[serde(default)]
    pub skipped: Skipped,
    /// The header's names for the source and the target column, or their numbers if they are not the first two.
    pub columns: Option<[String; 2]>,
    pub unused_columns: usize,
    /// The name or the number of the column that gave the links their times.
    #[serde(default)]
    pub time_column: Option<String>,
    /// Links whose cell in a column of times held none.
    #[serde(default)]
    pub undated_rows: usize,
    /// A column of dates that was left out, since its days and months could be swapped.
    #[serde(default)]
    pub doubtful_time_column: Option<String>,
}

pub fn describe_columns([source, target]: &[String; 2]) -> String {
    format!("links go from column {source:?} to column {target:?}")
}

impl ReadSummary {
    /// A few lines for the user, with the arguments that would change the graph's kind.
    pub fn message(&self) -> Message {
        let ReadSummary { kind, kind_reason, .. } = self;
        let nodes = with_commas(self.nodes);
        let edges = with_commas(self.edges);
        let mut message =
            Message::from(format!("{nodes} nodes, {edges} edges, {kind} ({kind_reason}"));
        if kind_reason != PACKED_REASON {
            let kinds = [Kind::Directed, Kind::Undirected, Kind::Bipartite];
            let others = kinds.into_iter().filter(|other| other != kind);
            for (joint, other) in ["; ", " or "].into_iter().zip(others) {
                message = message![message, joint, Argument::text("kind", other)];
            }
            message = message.then(" changes this");
        }
        message = message.then(")");
        if let Some(columns) = &self.columns {
            message = message![message, "\n", describe_columns(columns)];
        }
        if let Some(times) = self.describe_times() {
            message = message![message, "\n", times];
        }
        let dropped = self.dropped();
        if dropped.is_empty() {
            return message;
        }
        message![message, "\ndropped: ", dropped.join(", ")]
    }

    pub(crate) fn describe_times(&self) -> Option<Message> {
        let source = format!("times come from column {:?} (", self.time_column.as_ref()?);
        Some(message![source, Argument::on("ignore_times"), " leaves them out)"])
    }

    /// Why some or all links have no time, though a column seems to hold times.
    pub(crate) fn time_warning(&self) -> Option<Message> {
        if let Some(column) = &self.doubtful_time_column {
            return Some(message![
                format!(
                    "the dates in column {column} could start with the day or the month, so they are left out; pass "
                ),
                Argument::on("day_first"),
                " or ",
                Argument::off("day_first")
            ]);
        }
        let outcome = if self.time_column.is_some() {
            "they count as the oldest"
        } else {
            "no times are used"
        };
        let rows = with_commas(self.undated_rows);
        (self.undated_rows > 0)
            .then(|| format!("{rows} of the rows have no readable time, so {outcome}").into())
    }

    fn dropped(&self) -> Vec<String> {
        // With times, a repeat counts as activity.
        let duplicates = if self.time_column.is_some() { 0 } else { self.duplicates };
        let counts = [
            (self.unused_columns, "unused column"),
            (self.self_loops, "self-loop"),
            (duplicates, "duplicate"),
        ];
        let described = counts.into_iter().filter_map(|(count, what)| match count {
            0 => None,
            1 => Some(format!("1 {what}")),
            _ => Some(format!("{} {what}s", with_commas(count))),
        });
        described.collect()
    }
}

impl fmt::Display for ReadSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.message().fmt(f)
    }
}

fn with_commas(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), count % 1000),
    }
}
