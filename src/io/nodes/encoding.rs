//! Turning a table of features into sparse rows of numbers, by a schema.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::cells::{labels_in, quantities};
use super::features::{Features, TextColumn};
use crate::graph::{Component, NodeScores, Notation, Rule, Schema, SparseRows};
use crate::io::value::excerpt;
use crate::{Error, Result};

/// The length of a vector's block, where that of any other rule has one.
const VECTOR_LENGTH: f32 = 2.0;

/// The numbers that one rule gives a row, by rising place in its block.
type Block<'a> = Box<dyn Fn(usize) -> NodeScores + Sync + 'a>;

impl Features {
    /// Fails if a column of the schema is missing.
    pub(crate) fn encode(&self, schema: &Schema) -> Result<SparseRows> {
        let blocks: Vec<_> =
            schema.rules.iter().map(|rule| self.block(rule)).collect::<Result<_>>()?;
        let row = |row: usize| {
            let mut entries = Vec::new();
            let mut first = 0;
            for (rule, block) in schema.rules.iter().zip(&blocks) {
                let block = block(row);
                let wanted = if let Rule::Vector { .. } = rule { VECTOR_LENGTH } else { 1.0 };
                let squares = block.iter().map(|&(_, value)| f64::from(value).powi(2));
                let scale = (f64::from(wanted) / squares.sum::<f64>().sqrt()) as f32;
                let scaled = block.into_iter().map(|(place, value)| (first + place, value * scale));
                entries.extend(scaled.filter(|(_, value)| value.is_normal()));
                first += rule.width() as u32;
            }
            entries
        };
        let rows: Vec<_> = (0..self.rows()).into_par_iter().map(row).collect();
        Ok(SparseRows::from_rows(schema.width(), rows))
    }

    /// A sentence for each column with cells that hold something, but nothing that the schema knows.
    pub(crate) fn unread_cells(&self, schema: &Schema) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        for rule in &schema.rules {
            let Some(column) = rule.columns().first().and_then(|name| self.text_named(name)) else {
                continue;
            };
            let block = self.block(rule)?;
            let cells = column.cells.iter().enumerate();
            let mut unread = cells.filter(|&(row, cell)| !cell.is_empty() && block(row).is_empty());
            if let Some((_, example)) = unread.next() {
                sentences.push(format!(
                    "{} cells of `{}`, such as `{}`, hold nothing that the run knows, and count as blank",
                    1 + unread.count(), excerpt(&column.name), excerpt(example)
                ));
            }
        }
        Ok(sentences)
    }

    fn block<'a>(&'a self, rule: &'a Rule) -> Result<Block<'a>> {
        Ok(match rule {
            Rule::Number { column, notation, knots } => {
                let values = self.numbers_named(column, *notation)?;
                Box::new(move |row| between_knots(values[row], knots))
            }
            Rule::Labels { column, separator, values, weights } => {
                let cells = &self.text_named(column).ok_or_else(|| self.lacks(column))?.cells;
                Box::new(move |row| {
                    let labels = labels_in(&cells[row], *separator).into_iter();
                    let places = labels.filter_map(|label| {
                        values.binary_search_by(|value| value.as_str().cmp(label)).ok()
                    });
                    places.map(|place| (place as u32, weights[place])).collect()
                })
            }
            Rule::Vector { width, names, components } => {
                self.vector_block(&self.places_of(*width, names)?, components)
            }
        })
    }

    /// For each column of a vector, its place here. `None` if all are where they were.
    fn places_of(&self, width: usize, names: &[String]) -> Result<Option<Vec<u32>>> {
        if names.is_empty() || self.names.is_empty() || names == self.names {
            if self.width() != width {
                let cause =
                    format!("has {} columns of numbers, and the run had {width}", self.width());
                return Err(Error::file(&self.name, cause));
            }
            return Ok(None);
        }
        let places: HashMap<_, _> = self.names.iter().zip(0..).collect();
        let place = |name: &String| places.get(name).copied().ok_or_else(|| self.lacks(name));
        names.iter().map(place).collect::<Result<_>>().map(Some)
    }

    fn vector_block<'a>(
        &'a self,
        places: &Option<Vec<u32>>,
        components: &'a [Component],
    ) -> Block<'a> {
        let place_here = |component: &Component| {
            places.as_ref().map_or(component.place, |places| places[component.place as usize])
        };
        let indices: HashMap<_, _> = components.iter().map(place_here).zip(0u32..).collect();
        let centred = (0..).zip(components).filter(|(_, component)| component.centre != 0.0);
        let zeros: Vec<_> = centred.map(|(index, _)| (index, 0.0)).collect();
        Box::new(move |row| {
            let given = self.matrix.row(row);
            let given = given.filter_map(|(place, value)| Some((*indices.get(&place)?, value)));
            // A given value comes before the zero that would stand for it, and so is the one that stays.
            let mut entries: Vec<_> = given.chain(zeros.iter().copied()).collect();
            entries.sort_by_key(|&(index, _)| index);
            entries.dedup_by_key(|&mut (index, _)| index);
            entries.retain(|(_, value)| value.is_finite());
            for (index, value) in &mut entries {
                let Component { centre, scale, .. } = components[*index as usize];
                *value = (*value - centre) * scale;
            }
            entries
        })
    }

    fn text_named(&self, name: &str) -> Option<&TextColumn> {
        self.texts.iter().find(|column| column.name == name)
    }

    fn numbers_named(&self, name: &str, notation: Notation) -> Result<Vec<f64>> {
        if let Some(column) = self.text_named(name) {
            return Ok(quantities(&column.cells, notation));
        }
        let place = (0..self.width()).find(|&place| self.number_name(place) == name);
        place.map(|place| self.numbers_at(place)).ok_or_else(|| self.lacks(name))
    }

    fn lacks(&self, column: &str) -> Error {
        let shown = excerpt(column);
        let cause = match self.text_named(column) {
            Some(_) => format!("`{shown}` holds text, and the run takes only numbers there"),
            None => format!("has no column `{shown}`, which the run was trained with"),
        };
        Error::file(&self.name, cause)
    }
}

/// A value beyond the knots counts as the nearest one. A blank gives nothing.
fn between_knots(value: f64, knots: &[f64]) -> NodeScores {
    if !value.is_finite() {
        return Vec::new();
    }
    let upper = knots.partition_point(|&knot| knot < value).clamp(1, knots.len() - 1);
    let share = (value - knots[upper - 1]) / (knots[upper] - knots[upper - 1]);
    let share = share.clamp(0.0, 1.0) as f32;
    vec![(upper as u32 - 1, 1.0 - share), (upper as u32, share)]
}
