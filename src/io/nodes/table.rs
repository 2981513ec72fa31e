//! The columns of a table of features, from text or from a frame.

use std::collections::HashSet;
use std::path::Path;

use super::cells::{is_blank, plain_value};
use super::features::{Features, TextColumn};
use super::file::each_row;
use crate::graph::{Ids, Pair, Rule, Schema, SparseRows};
use crate::io::frame::{Column, Frame};
use crate::io::header::{Header, Name};
use crate::io::value::{excerpt, has_digit};
use crate::{Error, Result};

/// What a table's cells may hold.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    Numbers,
    /// Text and blanks too.
    Any {
        /// The graph's nodes, which help to find the header and the column of ids.
        nodes: &'a Ids,
        /// Those of a trained run that the rows are for.
        schemas: &'a [&'a Schema],
    },
}

impl<'a> Cells<'a> {
    fn known_rules(self) -> impl Iterator<Item = &'a Rule> {
        let schemas = if let Self::Any { schemas, .. } = self { schemas } else { &[] };
        schemas.iter().flat_map(|schema| &schema.rules)
    }

    fn is_known(self, name: &str) -> bool {
        self.known_rules().flat_map(Rule::columns).any(|column| column == name)
    }

    /// Whether the column holds names even if they are numbers, as `zip_code` does.
    fn holds_codes(self, name: &str) -> bool {
        let has_labels =
            |rule: &Rule| matches!(rule, Rule::Labels { column, .. } if column == name);
        matches!(self, Self::Any { .. })
            && (self.known_rules().any(has_labels) || Name::new(name).is_code())
    }

    /// Whether a cell beside an index without a name is an id.
    fn is_text_id(self, cell: &str) -> bool {
        let is_text = plain_value(cell).is_none();
        match self {
            Self::Numbers => is_text,
            Self::Any { nodes, .. } => is_text && nodes.find_either(cell).is_some(),
        }
    }

    fn is_header(self, row: &[String]) -> bool {
        let [first, others @ ..] = row else { return false };
        let is_text = |cell: &String| plain_value(cell).is_none();
        if first.is_empty() || Header::new(&[first]).id_column().is_some() {
            return true;
        }
        let Self::Any { nodes, schemas } = self else { return others.iter().any(is_text) };
        if row.iter().any(|cell| cell == "id" || self.is_known(cell)) {
            return true;
        }
        if !is_text(first) || nodes.find_either(first).is_some() {
            return false;
        }
        // A data frame numbers the columns that have no names.
        let are_numbered = others.len() > 1
            && others.iter().zip(0..).all(|(cell, place)| cell.parse() == Ok(place));
        let are_names = schemas.is_empty() && others.iter().all(is_text);
        are_numbered || are_names || Name::new(first).is_usual && !has_digit(first)
    }

    /// The column of ids, and those of features. A row number and an export's `side` are none. Nor
    /// is a `label` among numbers, which would give the answers of a classification away.
    fn columns(self, names: &[String], second_has_ids: bool) -> (usize, Vec<usize>) {
        let header = Header::new(names);
        let has_index = names.first().is_some_and(String::is_empty);
        let after_an_index =
            has_index && (second_has_ids || header.names_nodes(1) && !self.is_known(&names[1]));
        let mut id = header.id_column().unwrap_or(after_an_index.into());
        let mut label = header.position("label");
        if let Self::Any { nodes, .. } = self {
            label = None;
            let of_edges = nodes.layout.as_ref().and_then(|layout| layout.id_names());
            let named = of_edges.iter().flatten().filter_map(|name| header.position(name)).min();
            // With ids first, a later column of nodes is a feature, such as an item's seller.
            let has_ids_first = header.names_nodes(id) && !header.names[id].is_title;
            if header.id_column().is_none() && !has_ids_first {
                id = named.unwrap_or(id);
            }
        }
        let is_export = matches!(names, [first, second, ..] if first == "id" && second == "side");
        let skipped = [Some(id), label, is_export.then_some(1)];
        let is_kept = |&at: &usize| !skipped.contains(&Some(at)) && !names[at].is_empty();
        (id, (0..names.len()).filter(is_kept).collect())
    }
}

/// An index without a name may only number the rows, beside a first column of distinct integers.
fn checked(features: Features, cells: Cells) -> Result<Features> {
    let rows = features.rows();
    let mut seen = HashSet::new();
    let first = |row| {
        let entry = features.matrix.row(row).next();
        entry.filter(|&(column, _)| column == 0).map_or(0.0, |(_, value)| value)
    };
    // Past 2^24, distinct ids round to one float.
    let could_be_id =
        |value: f32| value.fract() == 0.0 && (value.abs() > 16e6 || seen.insert(value.to_bits()));
    let has_index = features.id_name.as_deref() == Some("");
    let is_a_feature = features.names.first().is_some_and(|name| cells.is_known(name));
    if has_index && !is_a_feature && rows > 2 && (0..rows).map(first).all(could_be_id) {
        let cause = "the ids could be its index or its first column; name the right one `id`";
        return Err(Error::file(&features.name, cause));
    }
    Ok(features)
}

pub fn of_frame(frame: &Frame, cells: Cells) -> Result<Features> {
    let header = frame.header();
    let second = (header.len() > 1).then(|| frame.column(1)).transpose()?;
    let second = second.filter(|column| column.is_text() && column.rows() > 0);
    let second_has_ids = second.is_some_and(|column| {
        matches!(cells, Cells::Numbers) || cells.is_text_id(&column.value(0).to_text())
    });
    let (id, columns) = cells.columns(header, second_has_ids);
    let ids = frame.ids(id)?;
    let mut entries = Vec::<(Pair, f32)>::new();
    let mut names = Vec::new();
    let mut texts = Vec::new();
    for at in columns {
        let name = &header[at];
        let column = frame.column(at)?;
        let holds_codes = cells.holds_codes(name);
        if holds_codes
            || matches!(cells, Cells::Any { .. }) && matches!(column, Column::Texts { .. })
        {
            let cells = (0..ids.len()).map(|row| unless_blank(&column.value(row).to_text()));
            texts.push(TextColumn { name: name.clone(), holds_codes, cells: cells.collect() });
            continue;
        }
        let values = (0..ids.len() as u32).zip(frame.reals_of(at, column)?);
        let values = values.filter(|&(_, value)| value != 0.0);
        entries.extend(values.map(|(row, value)| ([row, names.len() as u32], value as f32)));
        names.push(name.clone());
    }
    let matrix = SparseRows::from_entries([ids.len(), names.len()], &entries);
    let id_name = Some(header[id].clone());
    checked(
        Features { name: frame.name.clone().into(), id_name, ids: Some(ids), names, matrix, texts },
        cells,
    )
}

fn unless_blank(cell: &str) -> String {
    if is_blank(cell) { String::new() } else { cell.to_owned() }
}

/// What the first rows of a text say about the others.
struct Shape {
    /// Numbers stand in for the names of a table without a header.
    names: Vec<String>,
    has_header: bool,
    skips_first_row: bool,
    id: usize,
    columns: Vec<usize>,
}

impl Shape {
    fn of(text: &[u8], path: &Path, cells: Cells) -> Self {
        let mut first_rows = Vec::<Vec<String>>::new();
        // Only the first two rows are wanted here, so the error that ends the reading is no fault.
        let _ = each_row(text, path, |row| {
            first_rows.push(row.iter().map(|&field| field.to_owned()).collect());
            if first_rows.len() < 2 { Ok(()) } else { Err(String::new()) }
        });
        let first = first_rows.first().map_or(&[][..], Vec::as_slice);
        let second = first_rows.last().map_or(&[][..], Vec::as_slice);
        let is_text = |field: &String| plain_value(field).is_none();
        let is_word2vec =
            matches!(first, [rows, dim] if !is_text(rows) && dim.parse() == Ok(second.len() - 1));
        let has_header = cells.is_header(first);
        if has_header {
            let (id, columns) =
                cells.columns(first, second.get(1).is_some_and(|cell| cells.is_text_id(cell)));
            return Self { names: first.to_vec(), has_header, skips_first_row: true, id, columns };
        }
        let mut width = if is_word2vec { second.len() } else { first.len() };
        if let Cells::Any { .. } = cells {
            // The first row may end in blanks. A fault shows when the rows are read.
            let _ = each_row(text, path, |row| {
                width = width.max(row.len());
                Ok(())
            });
        }
        let names = (0..width).map(Features::name_of_column).collect();
        Self {
            names,
            has_header,
            skips_first_row: is_word2vec,
            id: 0,
            columns: (1..width).collect(),
        }
    }

    fn each_row(
        &self,
        text: &[u8],
        path: &Path,
        mut each: impl FnMut(&[&str]) -> Result<(), String>,
    ) -> Result<()> {
        let mut skips = self.skips_first_row;
        each_row(text, path, |row| if std::mem::take(&mut skips) { Ok(()) } else { each(row) })
    }

    /// For each column, whether it holds more than numbers and blanks.
    fn text_columns(&self, text: &[u8], path: &Path, cells: Cells) -> Result<Vec<bool>> {
        let mut are_text: Vec<_> = self.names.iter().map(|name| cells.holds_codes(name)).collect();
        if let Cells::Any { .. } = cells {
            self.each_row(text, path, |row| {
                for (is_text, cell) in are_text.iter_mut().zip(row) {
                    *is_text = *is_text || plain_value(cell).is_none() && !is_blank(cell);
                }
                Ok(())
            })?;
        }
        Ok(are_text)
    }
}

pub fn of_text(text: &[u8], path: &Path, cells: Cells) -> Result<Features> {
    let shape = Shape::of(text, path, cells);
    let width = shape.names.len();
    let takes_blanks = matches!(cells, Cells::Any { .. });
    let are_text = shape.text_columns(text, path, cells)?;
    let (text_places, numbers): (Vec<_>, Vec<_>) =
        shape.columns.iter().partition(|&&at| are_text[at]);
    let text_column = |&at: &usize| {
        let name = shape.names[at].clone();
        TextColumn { holds_codes: cells.holds_codes(&name), name, cells: Vec::new() }
    };
    let mut texts: Vec<_> = text_places.iter().map(text_column).collect();

    let mut ids = Vec::new();
    let mut entries = Vec::new();
    shape.each_row(text, path, |row| {
        if row.len() > width || row.len() < width && !takes_blanks {
            let advice = if row.len() > width {
                "a cell with the separator in it has to be quoted"
            } else {
                "a missing one has to be filled in"
            };
            return Err(format!("it has {} values, not {width}; {advice}", row.len()));
        }
        let cell = |at: usize| row.get(at).copied().unwrap_or_default();
        for (column, &at) in (0..).zip(&numbers) {
            let value =
                plain_value(cell(at)).or(takes_blanks.then_some(f64::NAN)).ok_or_else(|| {
                    format!("`{}` in column {} is not a number", excerpt(cell(at)), at + 1)
                })?;
            entries.extend((value != 0.0).then_some(([ids.len() as u32, column], value as f32)));
        }
        for (column, &at) in texts.iter_mut().zip(&text_places) {
            column.cells.push(unless_blank(cell(at)));
        }
        if cell(shape.id).is_empty() {
            return Err("its id is missing".to_owned());
        }
        ids.push(cell(shape.id).to_owned());
        Ok(())
    })?;
    let is_matrix = !shape.has_header && texts.is_empty();
    let named = if is_matrix { &[][..] } else { &numbers };
    checked(
        Features {
            name: path.to_owned(),
            id_name: shape.has_header.then(|| shape.names[shape.id].clone()),
            names: named.iter().map(|&at| shape.names[at].clone()).collect(),
            matrix: SparseRows::from_entries([ids.len(), numbers.len()], &entries),
            ids: Some(ids),
            texts,
        },
        cells,
    )
}
