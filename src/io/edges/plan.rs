//! How the rows of one table are read.

use super::options::Purpose;
use crate::graph::{Kind, Layout};
use crate::io::text::fields::Separator;

/// Columns count from 0.
#[derive(Clone, Default)]
pub struct Plan {
    /// The part that a run remembers.
    pub layout: Layout,
    pub purpose: Purpose,
    pub label: Option<usize>,
    pub value: Option<(usize, ValueRole)>,
    /// The user chose the column of times, so every link has to have one.
    pub needs_times: bool,
    /// The name of a column of dates that is left out, since its days and months could be swapped.
    pub doubtful_time: Option<String>,
    pub list_separator: Option<Separator>,
    pub claim: Claim,
    /// Whether a flag, a header or the format says which column is the source's.
    pub is_order_stated: bool,
    /// The first rows, for a question that comes up later.
    pub preview: String,
}

/// What a column of numbers beside the ids is known to be, which decides the rows that are links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueRole {
    /// The user chose it. Only a value above zero is a link.
    ChosenWeight,
    /// Its name or its format makes it a weight. Likewise, but a blank is a link.
    Weight,
    /// A negative value is no link. Zero is one, since it often stands for "no rating".
    Rating,
    /// Its name is not known, so a negative value is asked about.
    Unknown,
}

/// What a file's format or its header says of the kind of graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Claim {
    /// With the reason.
    Kind(Kind, &'static str),
    /// Some rows say that they are directed, and others that they are not.
    MixedDirections,
    /// Names like `user_id,friend_id`.
    OneSet,
    /// Names like `source,target`, which user-item files have too.
    PerhapsOneSet,
    /// Names like `drug,disease`, or like `employee,buddy`.
    DifferentNouns,
    /// No telling names, and rows like user, item, rating.
    PerhapsRatings,
    #[default]
    Nothing,
}

impl Plan {
    /// The columns that are read besides the ids.
    pub fn value_columns(&self) -> impl Iterator<Item = usize> {
        [self.label, self.value.map(|(column, _)| column), self.layout.time].into_iter().flatten()
    }

    pub fn keeps_weights(&self) -> bool {
        self.purpose == Purpose::Graph && matches!(self.value, Some((_, ValueRole::ChosenWeight)))
    }

    /// The header's names for the source's column and the target's, or else their numbers unless
    /// they are the first two.
    pub fn described_columns(&self) -> Option<[String; 2]> {
        let ids = self.layout.ids;
        let are_unusual = self.layout.width > 0 && ids != [0, 1];
        self.layout.id_names().or(are_unusual.then(|| ids.map(|column| (column + 1).to_string())))
    }

    /// The header's name for the column of times, or else its number.
    pub fn time_name(&self) -> Option<String> {
        let column = self.layout.time?;
        Some(self.layout.header.get(column).cloned().unwrap_or_else(|| (column + 1).to_string()))
    }

    /// Those that give the graph nothing.
    pub fn unused_columns(&self) -> usize {
        let Layout { width, weight, min_weight, .. } = self.layout;
        let used = [
            self.label.is_some(),
            self.layout.time.is_some(),
            weight.is_some() || min_weight.is_some(),
        ];
        width.saturating_sub(2 + used.into_iter().filter(|&is_used| is_used).count())
    }
}
