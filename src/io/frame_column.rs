//! One column of a table in memory, as ids or as values.

use super::parquet_column::Fault;
use super::values::{Quantity, real_key, text_key};
use crate::graph::{Key, RawEdges};

/// One column of a [`Frame`](super::Frame).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Column {
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    /// Row `i` holds `texts[codes[i]]`, or nothing if there is no such text.
    Texts {
        codes: Vec<i64>,
        texts: Vec<String>,
        /// The texts spell integers, such as those too large for [`Column::Integers`].
        integers: bool,
    },
}

impl Column {
    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Texts { integers: false, .. })
    }

    pub(super) fn keys(&self, edges: &mut RawEdges) -> Result<Vec<Key>, Fault> {
        match self {
            Self::Integers(ids) => Ok(ids.iter().map(|&id| edges.integer_key(id.into())).collect()),
            Self::Reals(ids) => each(ids, |&id| Ok(real_key(id, edges)?)),
            Self::Texts { codes, texts, .. } => {
                let keys: Vec<_> = texts.iter().map(|id| text_key(id.as_bytes(), edges)).collect();
                each(codes, |&code| Ok((*decoded(&keys, code)?)?))
            }
        }
    }

    pub(super) fn push(&self, quantity: Quantity, edges: &mut RawEdges) -> Result<(), Fault> {
        let refused = |cause: String| format!("is wrong: {cause}");
        match self {
            Self::Integers(values) => {
                each(values, |&v| quantity.push(v as f64, edges).map_err(refused))
            }
            Self::Reals(values) => {
                each(values, |&value| quantity.push(value, edges).map_err(refused))
            }
            Self::Texts { codes, texts, .. } => each(codes, |&code| {
                quantity.push_text(decoded::<String>(texts, code)?, edges).map_err(refused)
            }),
        }
        .map(drop)
    }
}

fn decoded<T>(distinct: &[T], code: i64) -> Result<&T, &'static str> {
    distinct.get(code as usize).ok_or("is missing")
}

fn each<T, U>(
    rows: &[T],
    mut convert: impl FnMut(&T) -> Result<U, String>,
) -> Result<Vec<U>, Fault> {
    rows.iter()
        .enumerate()
        .map(|(row, value)| convert(value).map_err(|cause| (row, cause)))
        .collect()
}
