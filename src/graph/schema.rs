//! How the columns of a table of features were understood, so that later rows can be read to match.

use serde::{Deserialize, Serialize};

/// Each rule turns a row's cells into a block of sparse numbers. The blocks lie side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// A value is shared between the two knots around it, so that close values are alike at any scale.
    Number { column: String, notation: Notation, knots: Vec<f64> },
    /// Categories, or with a separator, tags. The values are sorted, and the rarer ones weigh more.
    Labels { column: String, separator: Option<char>, values: Vec<String>, weights: Vec<f32> },
    /// Many columns of numbers together, such as word counts or the vector of a text.
    Vector {
        /// How many there are.
        width: usize,
        /// Empty for a matrix.
        names: Vec<String>,
        /// Those that are used, by rising place.
        components: Vec<Component>,
    },
}

/// How a column writes its numbers and dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notation {
    pub day_first: bool,
    /// Otherwise a comma marks thousands.
    pub decimal_comma: bool,
}

/// A value becomes `(value - centre) * scale`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Component {
    pub place: u32,
    pub centre: f32,
    pub scale: f32,
}

impl Rule {
    /// The numbers in its block.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { knots, .. } => knots.len(),
            Self::Labels { values, .. } => values.len(),
            Self::Vector { components, .. } => components.len(),
        }
    }

    /// The names of the columns that it reads.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::Number { column, .. } | Self::Labels { column, .. } => {
                std::slice::from_ref(column)
            }
            Self::Vector { names, .. } => names,
        }
    }

    fn is_sound(&self) -> bool {
        match self {
            Self::Number { knots, .. } => knots.len() > 1 && knots.is_sorted_by(|a, b| a < b),
            Self::Labels { values, weights, .. } => values.len() == weights.len(),
            Self::Vector { width, names, components } => {
                (names.is_empty() || names.len() == *width)
                    && components.iter().all(|component| (component.place as usize) < *width)
            }
        }
    }
}

impl Schema {
    pub fn width(&self) -> usize {
        self.rules.iter().map(Rule::width).sum()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.rules.iter().all(Rule::is_sound)
    }
}
