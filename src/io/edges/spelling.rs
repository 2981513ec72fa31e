//! Among ids that are numbers, `1.0` is `1`, and `NULL` is no id. Among text, each is as written.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::collector::Rows;
use super::options::{Purpose, Reading};
use crate::Result;
use crate::graph::{Ids, Key, RawEdges, Side};
use crate::io::value::{LARGEST_EXACT_FLOAT, excerpt, is_null_marker, number};

const SIDES: [Side; 2] = [Side::Source, Side::Target];
/// From here on, a spreadsheet shows and saves a number rounded, as in `1.23457E+11`.
const LEAST_ROUNDED: f64 = 1e11;

/// How a set of ids writes its whole numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// `7`
    Plain,
    /// `7.0`, as a data frame writes a column that has held a null.
    Float,
}

fn is_integer(id: &str) -> bool {
    let digits = id.strip_prefix('-').unwrap_or(id);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of `7.0` or `1e+05`.
fn whole_float(id: &str) -> Option<f64> {
    let is_float =
        id.starts_with(|c: char| c.is_ascii_digit() || c == '-') && id.contains(['.', 'e', 'E']);
    number(id).filter(|value| is_float && value.fract() == 0.0)
}

/// `None` unless there are ids, and all but the null markers are whole numbers.
fn style_of(ids: impl Iterator<Item = impl AsRef<str>>) -> Option<Style> {
    let mut style = None;
    for id in ids {
        let id = id.as_ref();
        if id.strip_suffix(".0").is_some_and(is_integer) {
            style = style.or(Some(Style::Float));
        } else if is_integer(id) || whole_float(id).is_some() {
            style = Some(Style::Plain);
        } else if !id.is_empty() && !is_null_marker(id) {
            return None;
        }
    }
    style
}

fn known_style(known: &Ids, side: Side) -> Option<Style> {
    if known.are_mixed(side) { Some(Style::Plain) } else { style_of(known.of_side(side).rev()) }
}

/// Gives each number one spelling, that of the known graph if there is one, and drops the rows with
/// a null marker among numbers.
pub fn settle(rows: &mut Rows, reading: Reading) -> Result<()> {
    let edges = &mut rows.edges;
    let known_ends_in_float = |known: &Ids| {
        SIDES.iter().any(|&side| known.of_side(side).next().is_some_and(|id| id.ends_with(".0")))
    };
    let is_suspect = |id: &str| is_null_marker(id) || whole_float(id).is_some();
    if !edges.texts().any(is_suspect) && !reading.known.is_some_and(known_ends_in_float) {
        return Ok(());
    }
    let keys = SIDES.map(|side| edges.keys(side));
    let mut styles = SIDES.map(|side| match reading.known {
        Some(known) => known_style(known, side),
        None => style_of(keys[side as usize].iter().rev().map(|&key| edges.name(key))),
    });
    // The two columns may be one set of ids.
    if reading.known.is_none() && styles.contains(&Some(Style::Plain)) {
        styles = styles.map(|style| style.map(|_| Style::Plain));
    }

    let mut changes = [HashMap::new(), HashMap::new()];
    for side in SIDES {
        let Some(style) = styles[side as usize] else { continue };
        for &key in &keys[side as usize] {
            let new_key = respelled(key, side, style, edges, reading)?;
            if new_key != Some(key) {
                changes[side as usize].insert(key, new_key);
            }
        }
    }
    if changes.iter().all(HashMap::is_empty) {
        return Ok(());
    }
    let changed = |side: Side, key: Key| *changes[side as usize].get(&key).unwrap_or(&Some(key));
    let before = edges.len();
    edges.change_rows(|[source, target]| {
        Some([changed(Side::Source, source)?, changed(Side::Target, target)?])
    });
    SIDES.into_iter().for_each(|side| edges.change_lone(side, |key| changed(side, key)));
    rows.skipped.missing_id += before - edges.len();
    Ok(())
}

/// `None` drops the id's rows.
fn respelled(
    key: Key,
    side: Side,
    style: Style,
    edges: &mut RawEdges,
    reading: Reading,
) -> Result<Option<Key>> {
    let id = edges.name(key).into_owned();
    if reading.known.is_some_and(|known| known.find(side, &id).is_some()) {
        return Ok(Some(key));
    }
    if is_null_marker(&id) {
        return Ok((reading.purpose == Purpose::Pairs).then_some(key));
    }
    let plain = match (id.strip_suffix(".0").filter(|whole| is_integer(whole)), whole_float(&id)) {
        (Some(whole), _) => whole.to_owned(),
        (None, Some(value)) => {
            if value.abs() >= if id.contains('E') { LEAST_ROUNDED } else { LARGEST_EXACT_FLOAT } {
                return Err(reading.fault(format!(
                    "the id `{}` has been rounded, so different ids may have become one; export the ids again as text",
                    excerpt(&id)
                )));
            }
            (value as i64).to_string()
        }
        (None, None) if is_integer(&id) => id,
        (None, None) => return Ok(Some(key)),
    };
    Ok(Some(match style {
        Style::Plain => edges.key(&plain),
        Style::Float => edges.key(&format!("{plain}.0")),
    }))
}

/// What writes a whole number as the ids of one side of a graph do. Any other id stays as it is.
pub fn speller(known: &Ids, side: Side) -> impl Fn(Cow<str>) -> Cow<str> {
    let style = known_style(known, side);
    move |id| {
        let plain = id.strip_suffix(".0").unwrap_or(&id);
        match style.filter(|_| is_integer(plain) && known.find(side, &id).is_none()) {
            Some(Style::Plain) => plain.to_owned().into(),
            Some(Style::Float) => format!("{plain}.0").into(),
            None => id,
        }
    }
}
