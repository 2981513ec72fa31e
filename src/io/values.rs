//! What the values in a table's columns stand for: ids, weights, times and labels.

use super::ReadOptions;
use crate::graph::{Key, RawEdges};

/// What a file is read for, which decides the columns that count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Graph,
    HeldOut,
    Pairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Weight,
    Time,
    /// Kept as a weight of 1 or 0.
    Label,
}

impl Purpose {
    /// The columns that the user has chosen, by name or number.
    pub fn chosen(self, options: &ReadOptions) -> impl Iterator<Item = (Quantity, &String)> {
        let columns = [
            (Self::Graph, Quantity::Weight, &options.weight_column),
            (Self::Graph, Quantity::Time, &options.time_column),
            (Self::Pairs, Quantity::Label, &options.label_column),
        ];
        let own = columns.into_iter().filter(move |(purpose, ..)| *purpose == self);
        own.filter_map(|(_, quantity, column)| Some((quantity, column.as_ref()?)))
    }
}

impl Quantity {
    /// Adds the value of the latest edge.
    pub fn push_text(self, text: &str, edges: &mut RawEdges) -> Result<(), String> {
        let value = self.parse(text).ok_or_else(|| self.refusal(text))?;
        self.push(value, edges)
    }

    pub fn push(self, value: f64, edges: &mut RawEdges) -> Result<(), String> {
        match self {
            Self::Time if value.is_finite() => edges.times.push(value),
            Self::Weight if (0.0..=1e20).contains(&value) => edges.weights.push(value as f32),
            Self::Label if [1.0, 0.0, -1.0].contains(&value) => {
                edges.weights.push(value.max(0.0) as f32)
            }
            _ => return Err(self.refusal(&value.to_string())),
        }
        Ok(())
    }

    pub fn reads(self, field: &[u8]) -> bool {
        self.push_text(&String::from_utf8_lossy(field), &mut RawEdges::default()).is_ok()
    }

    fn parse(self, text: &str) -> Option<f64> {
        text.parse().ok().or_else(|| match self {
            Self::Label => text.to_ascii_lowercase().parse::<bool>().ok().map(f64::from),
            Self::Time => {
                let text = text.trim_end_matches(" UTC");
                let civil = || {
                    text.parse::<jiff::civil::DateTime>()
                        .and_then(|time| jiff::tz::Offset::UTC.to_timestamp(time))
                };
                Some(
                    text.parse::<jiff::Timestamp>()
                        .or_else(|_| civil())
                        .ok()?
                        .as_duration()
                        .as_secs_f64(),
                )
            }
            // `1,000` could be one or a thousand.
            Self::Weight => {
                let (whole, fraction) = text.split_once(',')?;
                (fraction.len() != 3 || whole == "0")
                    .then(|| format!("{whole}.{fraction}").parse().ok())?
            }
        })
    }

    fn refusal(self, text: &str) -> String {
        let wanted = match self {
            Self::Weight => {
                "a weight, which is a number from 0 to 1e20 with no mark between thousands"
            }
            Self::Time => {
                "a time, which is a number or a date like 2024-12-31 or 2024-12-31T23:59:00Z"
            }
            Self::Label => "a label, which is 1 or true for a link, and 0, -1 or false for none",
        };
        format!("`{}` is not {wanted}", super::rows::excerpt(text.as_bytes()))
    }
}

/// A data frame turns a column of integers into floats once it has held a null.
pub fn real_key(id: f64, edges: &mut RawEdges) -> Result<Key, &'static str> {
    match id.fract() == 0.0 && id.abs() < 9e15 {
        true => Ok(edges.integer_key(id as i128)),
        false if id.is_nan() => Err("is missing"),
        false => Err(
            "is not a whole number or text, so it is no id; pass --source-column and --target-column",
        ),
    }
}

pub fn text_key(id: &[u8], edges: &mut RawEdges) -> Result<Key, &'static str> {
    match std::str::from_utf8(id) {
        Ok("") => Err("is empty"),
        Ok(id) if !id.contains('\0') => Ok(edges.key(id)),
        _ => Err("is not UTF-8 text"),
    }
}
