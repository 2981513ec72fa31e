//! Deciding what each column of a table of features is.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::cells::{labels_in, notation_of, quantities};
use super::features::{Features, TextColumn};
use crate::graph::{Component, Notation, Rule, Schema, strongest};
use crate::io::value::excerpt;
use crate::{Error, Result};

/// More columns of numbers than this are one vector.
const MOST_SINGLE_NUMBERS: usize = 16;
const KNOTS: usize = 9;
/// Of one rule. The commonest are kept.
const MOST_VALUES: usize = 1 << 16;
const TAG_SEPARATORS: [char; 3] = ['|', ';', ','];
/// A column of text holds numbers if this share of its cells do. The others count as blank.
const LEAST_SHARE_OF_NUMBERS: f64 = 0.9;

/// Why a column is left out.
type Unfit = &'static str;
const CONSTANT: Unfit = "it does not vary";
const FREE_TEXT: Unfit = "free text";

impl Features {
    /// The schema of these features, and a phrase for each column that says how it was understood.
    pub(crate) fn understand(&self) -> Result<(Schema, Vec<String>)> {
        let mut outcomes = Vec::new();
        if self.width() > MOST_SINGLE_NUMBERS {
            outcomes.push((format!("{} columns of numbers", self.width()), self.vector_rule()));
        } else {
            for place in 0..self.width() {
                let name = self.number_name(place);
                outcomes.push((
                    quoted(&name),
                    number_rule(&name, Notation::default(), self.numbers_at(place)),
                ));
            }
        }
        outcomes.extend(self.texts.iter().map(|column| (quoted(&column.name), text_rule(column))));

        let phrases = outcomes.iter().map(|(name, outcome)| match outcome {
            Ok(rule) => format!("{name}: {}", describe(rule)),
            Err(cause) => format!("{name}: left out, {cause}"),
        });
        let phrases: Vec<_> = phrases.collect();
        let rules: Vec<_> = outcomes.into_iter().filter_map(|(_, outcome)| outcome.ok()).collect();
        if phrases.is_empty() {
            return Err(Error::file(&self.name, "has only one column, and so no features"));
        }
        if rules.is_empty() {
            let cause =
                format!("has no numbers, categories or tags to use. {}", phrases.join("; "));
            return Err(Error::file(&self.name, cause));
        }
        Ok((Schema { rules }, phrases))
    }

    fn vector_rule(&self) -> Result<Rule, Unfit> {
        #[derive(Default)]
        struct Sums {
            blanks: f64,
            count: f64,
            values: f64,
            squares: f64,
        }
        // A hashed matrix has far more columns than it uses.
        let mut columns = HashMap::<u32, Sums>::new();
        for (&place, &value) in self.matrix.pattern.columns().iter().zip(&self.matrix.values) {
            let sums = columns.entry(place).or_default();
            if value.is_nan() {
                sums.blanks += 1.0;
                continue;
            }
            sums.count += 1.0;
            sums.values += f64::from(value);
            sums.squares += f64::from(value).powi(2);
        }
        let counts = columns.iter().map(|(&place, sums)| (place, sums.count as f32));
        let shared = counts.filter(|&(_, count)| count > 1.0).collect();
        let components = strongest(shared, MOST_VALUES).into_iter().filter_map(|(place, _)| {
            let Sums { blanks, count, values, squares } = columns[&place];
            let rows = self.rows() as f64 - blanks;
            // A sparse column is not centred, so that its zeros stay zeros.
            if 2.0 * count <= rows {
                let scale = rarity(count, rows) / (squares / count).sqrt();
                return Some(Component { place, centre: 0.0, scale: scale as f32 });
            }
            let mean = values / rows;
            let variance = squares / rows - mean * mean;
            let scale = variance.sqrt().recip() as f32;
            (variance > 1e-12 * mean * mean).then_some(Component {
                place,
                centre: mean as f32,
                scale,
            })
        });
        let components: Vec<_> =
            components.filter(|component| component.scale.is_finite()).collect();
        if components.is_empty() {
            return Err("no two rows have anything in common");
        }
        Ok(Rule::Vector { width: self.width(), names: self.names.clone(), components })
    }
}

/// The inverse document frequency of what `count` of the rows have.
fn rarity(count: f64, rows: f64) -> f64 {
    (rows / count).ln_1p()
}

fn quoted(name: &str) -> String {
    format!("`{}`", excerpt(name))
}

fn describe(rule: &Rule) -> String {
    match rule {
        Rule::Number { .. } => "a number".to_owned(),
        Rule::Labels { separator: None, values, .. } => format!("{} categories", values.len()),
        Rule::Labels { separator: Some(separator), values, .. } => {
            format!("{} tags, split at `{separator}`", values.len())
        }
        Rule::Vector { .. } => "one vector".to_owned(),
    }
}

/// The knots are quantiles, or all the values if there are few.
fn number_rule(name: &str, notation: Notation, mut values: Vec<f64>) -> Result<Rule, Unfit> {
    values.retain(|value| value.is_finite());
    values.sort_by(f64::total_cmp);
    let mut knots = values.clone();
    knots.dedup();
    if knots.len() > 2 * KNOTS {
        knots = (0..KNOTS).map(|knot| values[knot * (values.len() - 1) / (KNOTS - 1)]).collect();
        knots.dedup();
    }
    if knots.len() < 2 {
        return Err(CONSTANT);
    }
    Ok(Rule::Number { column: name.to_owned(), notation, knots })
}

fn text_rule(column: &TextColumn) -> Result<Rule, Unfit> {
    let filled = column.cells.iter().filter(|cell| !cell.is_empty()).count();
    if !column.holds_codes {
        let notation =
            notation_of(&column.cells).ok_or("its days and months cannot be told apart")?;
        let values = quantities(&column.cells, notation);
        let numbers = values.iter().filter(|value| value.is_finite()).count();
        if numbers as f64 >= LEAST_SHARE_OF_NUMBERS * filled as f64 {
            return number_rule(&column.name, notation, values);
        }
    }
    let is_common = |separator: &char| {
        50 * column.cells.iter().filter(|cell| cell.contains(*separator)).count() > filled
    };
    let as_tags = TAG_SEPARATORS.into_iter().find(is_common);
    let as_tags = as_tags.and_then(|separator| labels_rule(column, Some(separator)).ok());
    as_tags.map_or_else(|| labels_rule(column, None), Ok)
}

fn labels_rule(column: &TextColumn, separator: Option<char>) -> Result<Rule, Unfit> {
    let rows = column.cells.len();
    let mut counts = BTreeMap::<&str, usize>::new();
    for label in column.cells.iter().flat_map(|cell| labels_in(cell, separator)) {
        *counts.entry(label).or_default() += 1;
    }
    let all: usize = counts.values().sum();
    // What only one node has makes it like no other.
    let shared: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
    if 2 * shared.iter().map(|(_, count)| count).sum::<usize>() < all {
        return Err(if column.holds_codes { "it differs in most rows" } else { FREE_TEXT });
    }
    if shared.iter().all(|&(_, count)| count == rows) {
        return Err(CONSTANT);
    }
    let scored = (0..).zip(shared.iter().map(|&(_, count)| count as f32)).collect();
    let kept = strongest(scored, MOST_VALUES).into_iter().map(|(place, count)| {
        (shared[place as usize].0.to_owned(), rarity(count.into(), rows as f64) as f32)
    });
    let (values, weights) = kept.unzip();
    Ok(Rule::Labels { column: column.name.clone(), separator, values, weights })
}
