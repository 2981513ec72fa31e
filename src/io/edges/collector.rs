//! Taking rows by a plan: which are links, and with what weight and time.

use super::options::Purpose;
use super::plan::{Plan, ValueRole};
use super::{dates, lists};
use crate::Result;
use crate::graph::{Key, RawEdges, Skipped};
use crate::io::value::{Value, amount, excerpt, is_null_marker, number, truth};

const LARGEST_WEIGHT: f64 = 1e20;
/// Rows in a block of edges, which is what threads share out.
const BLOCK_ROWS: usize = 1 << 18;

/// What has been read of a table.
#[derive(Default)]
pub struct Rows {
    pub edges: RawEdges,
    pub skipped: Skipped,
    pub values: ValuesMet,
}

/// What a column that nobody chose has held. Some mixes need a question.
#[derive(Clone, Copy, Default)]
pub struct ValuesMet {
    pub negative: bool,
    pub zero: bool,
    pub one: bool,
    pub other: bool,
}

/// A table that has been read, and how.
#[derive(Default)]
pub struct Parsed {
    pub rows: Rows,
    pub plan: Plan,
}

impl Rows {
    /// Takes in rows that were read separately, as by another thread.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        self.skipped += other.skipped;
        self.values.negative |= other.values.negative;
        self.values.zero |= other.values.zero;
        self.values.one |= other.values.one;
        self.values.other |= other.values.other;
        self.edges.absorb(other.edges)
    }

    /// Links or not.
    pub fn count(&self) -> usize {
        self.edges.len() + self.skipped.total()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Link { weight: f64 },
    TooLow,
    NoValue,
}

const PLAIN_LINK: Verdict = Verdict::Link { weight: 1.0 };

pub struct Collector {
    plan: Plan,
    rows: Rows,
    block: Vec<[Key; 2]>,
    last_source: (Vec<u8>, Option<Key>),
}

impl Collector {
    pub fn new(plan: &Plan) -> Self {
        Self {
            plan: plan.clone(),
            rows: Rows::default(),
            block: Vec::new(),
            last_source: Default::default(),
        }
    }

    pub fn edges(&mut self) -> &mut RawEdges {
        &mut self.rows.edges
    }

    /// `cell` gives the row's value in a column.
    #[inline(always)]
    pub fn add_row<'a>(&mut self, cell: impl Fn(usize) -> Value<'a>) -> Result<(), String> {
        let [source_column, target_column] = self.plan.layout.ids;
        let source = match cell(source_column) {
            // Many files are sorted by source, and comparing costs far less than looking up.
            Value::Text(id) if id == self.last_source.0 => self.last_source.1,
            Value::Text(id) => {
                self.last_source.1 = self.key(Value::Text(id), source_column)?;
                id.clone_into(&mut self.last_source.0);
                self.last_source.1
            }
            id => self.key(id, source_column)?,
        };
        self.add_targets(source, target_column, cell)
    }

    /// Adds a pair for the target in `column`, or for each of a list there.
    #[inline(always)]
    pub fn add_targets<'a>(
        &mut self,
        source: Option<Key>,
        column: usize,
        cell: impl Fn(usize) -> Value<'a>,
    ) -> Result<(), String> {
        let (Some(separator), Value::Text(list)) = (self.plan.list_separator, cell(column)) else {
            let target = self.key(cell(column), column)?;
            return self.add_pair([source, target], cell);
        };
        for id in lists::items(list, separator) {
            let target = self.key(Value::Text(id), column)?;
            self.add_pair([source, target], &cell)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn key(&mut self, id: Value, column: usize) -> Result<Option<Key>, String> {
        id.key(&mut self.rows.edges)
            .map_err(|cause| format!("the id in column {} {cause}", column + 1))
    }

    /// For a row whose ids have their keys already.
    #[inline(always)]
    pub fn add_pair<'a>(
        &mut self,
        ids: [Option<Key>; 2],
        cell: impl Fn(usize) -> Value<'a>,
    ) -> Result<(), String> {
        if self.plan.purpose == Purpose::Pairs {
            return self.add_pair_to_score(ids, cell);
        }
        let [Some(source), Some(target)] = ids else {
            self.rows.skipped.missing_id += 1;
            return Ok(());
        };
        let mut verdict =
            self.plan.label.map_or(Ok(PLAIN_LINK), |column| by_label(cell(column)))?;
        if let Some((column, role)) = self.plan.value
            && verdict == PLAIN_LINK
        {
            verdict = self.by_value(cell(column), role)?;
        }
        let day_first = self.plan.layout.day_first == Some(true);
        match verdict {
            Verdict::Link { weight } => {
                if self.plan.keeps_weights() {
                    self.rows.edges.weights.push(weight as f32);
                }
                if let Some(column) = self.plan.layout.time {
                    let time = match time(cell(column), day_first) {
                        Some(time) => time,
                        None if self.plan.needs_times => {
                            return Err(not_a_time(cell(column), day_first));
                        }
                        None => f64::NAN,
                    };
                    self.rows.edges.times.push(time);
                }
                self.add_link([source, target]);
            }
            Verdict::TooLow => {
                self.rows.skipped.low_value += 1;
                let time = self.plan.layout.time.and_then(|column| time(cell(column), day_first));
                self.rows.edges.seen.push(([source, target], time.unwrap_or(f64::NAN)));
            }
            Verdict::NoValue => self.rows.skipped.missing_value += 1,
        }
        Ok(())
    }

    /// For a row that has nothing but its ids.
    #[inline(always)]
    pub fn add_link(&mut self, pair: [Key; 2]) {
        self.block.push(pair);
        if self.block.len() == BLOCK_ROWS {
            self.rows.edges.push_block(std::mem::take(&mut self.block));
        }
    }

    /// Every row keeps its place. Its label is kept as a weight of 1, 0 or NaN.
    fn add_pair_to_score<'a>(
        &mut self,
        ids: [Option<Key>; 2],
        cell: impl Fn(usize) -> Value<'a>,
    ) -> Result<(), String> {
        if let Some(column) = self.plan.label {
            self.rows.edges.weights.push(match by_label(cell(column))? {
                Verdict::Link { .. } => 1.0,
                Verdict::TooLow => 0.0,
                Verdict::NoValue => f32::NAN,
            });
        }
        let pair = ids.map(|id| id.unwrap_or_else(|| self.rows.edges.key("")));
        self.add_link(pair);
        Ok(())
    }

    #[inline(always)]
    fn by_value(&mut self, cell: Value, role: ValueRole) -> Result<Verdict, String> {
        let least = self.plan.layout.min_weight;
        let is_asked_for = role == ValueRole::ChosenWeight || least.is_some();
        let value = match as_number(cell) {
            Some(value) if is_asked_for && value > LARGEST_WEIGHT => None,
            value => value,
        };
        let Some(value) = value else {
            return if is_asked_for { Err(not_a_weight(cell)) } else { Ok(PLAIN_LINK) };
        };
        let is_weight = matches!(role, ValueRole::ChosenWeight | ValueRole::Weight);
        if value.is_nan() {
            let is_stored_weight = is_weight && matches!(cell, Value::Real(_) | Value::Single(_));
            return Ok(if is_asked_for || is_stored_weight {
                Verdict::NoValue
            } else {
                PLAIN_LINK
            });
        }
        let met = &mut self.rows.values;
        met.negative |= value < 0.0;
        met.zero |= value == 0.0;
        met.one |= value == 1.0;
        met.other |= value != 0.0 && value != 1.0;
        let is_too_low = value < least.unwrap_or(0.0) || is_weight && value <= 0.0;
        Ok(if is_too_low { Verdict::TooLow } else { Verdict::Link { weight: value } })
    }

    pub fn finish(mut self) -> Parsed {
        self.rows.edges.push_block(self.block);
        Parsed { rows: self.rows, plan: self.plan }
    }
}

/// NaN for a cell with no value, and `None` for one with something else.
#[inline(always)]
fn as_number(cell: Value) -> Option<f64> {
    match cell {
        Value::Missing => Some(f64::NAN),
        // Converting all 128 bits takes a call.
        Value::Whole(whole) if let Ok(small) = i64::try_from(whole) => Some(small as f64),
        Value::Whole(whole) => Some(whole as f64),
        Value::Real(real) | Value::Time(real) => Some(real),
        Value::Single(real) => Some(real.into()),
        Value::Text(&[digit @ b'0'..=b'9']) => Some((digit - b'0').into()),
        Value::Text(text) => text_as_number(text),
    }
}

fn text_as_number(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?;
    let in_words = || truth(text).map(f64::from);
    amount(text).or_else(in_words).or_else(|| is_null_marker(text).then_some(f64::NAN))
}

fn by_label(cell: Value) -> Result<Verdict, String> {
    match as_number(cell) {
        Some(label) if label.is_nan() => Ok(Verdict::NoValue),
        Some(1.0) => Ok(PLAIN_LINK),
        Some(0.0 | -1.0) => Ok(Verdict::TooLow),
        _ => Err(refusal(
            cell,
            "a label, which is 1 or true for a link, and 0, -1 or false for none",
        )),
    }
}

fn time(cell: Value, day_first: bool) -> Option<f64> {
    let seconds = match cell {
        Value::Text(text) => {
            number(text).or_else(|| dates::seconds(str::from_utf8(text).ok()?, day_first))
        }
        _ => as_number(cell),
    };
    seconds.filter(|seconds| seconds.is_finite())
}

fn not_a_time(cell: Value, day_first: bool) -> String {
    let example = if day_first { "31/12/2024" } else { "12/31/2024" };
    refusal(
        cell,
        &format!("a time, which is a number or a date like {example} or 2024-12-31T23:59:00Z"),
    )
}

fn not_a_weight(cell: Value) -> String {
    refusal(cell, "a weight, which is a number up to 1e20 with no mark between thousands")
}

fn refusal(cell: Value, wanted: &str) -> String {
    match cell {
        Value::Missing => format!("a blank is not {wanted}"),
        _ => format!("`{}` is not {wanted}", excerpt(cell.to_text())),
    }
}
