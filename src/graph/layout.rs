//! How a graph's file was read, so that later files can be read to match.

use serde::{Deserialize, Serialize};

/// Columns count from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// The header's names. Empty if the file had none.
    pub header: Vec<String>,
    /// The number of columns. Zero for a matrix and for adjacency lines.
    pub width: usize,
    /// The source's column and the target's.
    pub ids: [usize; 2],
    /// The columns that the user chose for weights and for labels.
    pub weight: Option<usize>,
    pub label: Option<usize>,
    pub time: Option<usize>,
    pub separator: Option<String>,
    pub list_separator: Option<String>,
    pub is_adjacency: bool,
    pub min_weight: Option<f64>,
    pub every_row: bool,
    pub day_first: Option<bool>,
    /// A user-item graph had each link from the user and from the item.
    pub is_both_ways: bool,
}

impl Layout {
    /// The header's names for the source's column and the target's.
    pub fn id_names(&self) -> Option<[String; 2]> {
        let [source, target] = self.ids.map(|column| self.header.get(column).cloned());
        Some([source?, target?])
    }
}
