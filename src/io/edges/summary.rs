//! What a reading found.

use std::fmt;

use indicatif::HumanCount;
use serde::{Deserialize, Serialize};

use crate::graph::{Kind, Skipped};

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
}

pub fn describe_columns([source, target]: &[String; 2]) -> String {
    format!("links go from column {source:?} to column {target:?}")
}

impl fmt::Display for ReadSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ReadSummary { kind, kind_reason, .. } = self;
        let [nodes, edges] = [self.nodes, self.edges].map(|count| HumanCount(count as u64));
        let others = [Kind::Directed, Kind::Undirected, Kind::Bipartite]
            .into_iter()
            .filter(|other| other != kind);
        let flags = others.map(|other| format!("--{other}")).collect::<Vec<_>>().join(" or ");
        let mut text = match kind_reason.as_str() {
            PACKED_REASON => {
                format!("{nodes} nodes, {edges} edges, {kind} ({kind_reason})")
            }
            _ => format!(
                "{nodes} nodes, {edges} edges, {kind} ({kind_reason}; {flags} changes this)"
            ),
        };
        text.extend(
            self.columns.as_ref().map(|columns| format!("\n{}", describe_columns(columns))),
        );
        let dropped: Vec<_> = [
            (self.unused_columns, "unused column"),
            (self.self_loops, "self-loop"),
            (self.duplicates, "duplicate"),
        ]
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, what)| {
            format!("{} {what}{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
        })
        .collect();
        if !dropped.is_empty() {
            text += &format!("\ndropped: {}", dropped.join(", "));
        }
        f.write_str(&text)
    }
}
