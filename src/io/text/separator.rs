//! Telling which separator a text file uses.

use super::fields::Separator::{self, Blanks, Byte, DoubleColon};
use super::sample::{self, Row};
use crate::io::header::has_usual_names;

const TAB: Separator = Byte(b'\t');
const COMMA: Separator = Byte(b',');

struct Reading<'a> {
    separator: Separator,
    rows: Vec<Row<'a>>,
}

impl Reading<'_> {
    fn mostly(&self, holds: impl Fn(&Row) -> bool) -> bool {
        2 * self.rows.iter().filter(|row| holds(row)).count() >= self.rows.len().max(1)
    }

    fn is_even(&self) -> bool {
        self.rows.iter().all(|row| row.fields.len() == self.rows[0].fields.len())
    }

    fn is_nearly_even(&self) -> bool {
        let odd = self.rows.iter().filter(|row| row.fields.len() != self.rows[0].fields.len());
        odd.count() <= self.rows.len() / 10
    }

    /// Whether each row is an id without a comma or semicolon, and then one field.
    fn ends_in_one_field(&self) -> bool {
        let is_plain = |id: &[u8]| !id.iter().any(|byte| b",;".contains(byte));
        self.rows.iter().all(|row| row.fields.len() == 2 && is_plain(row.field(0)))
    }

    /// Whether the rows end in what `a b 0,5` does: a number with a decimal comma.
    fn has_decimal_commas(&self) -> bool {
        let is_decimal = |field: &[u8]| field.iter().all(|byte| b"0123456789,-".contains(byte));
        self.separator != COMMA
            && self.mostly(|row| {
                let has_comma = |column: usize| row.field(column).contains(&b',');
                let mut with_commas =
                    (0..row.width()).filter(|&column| has_comma(column)).peekable();
                with_commas.peek().is_some()
                    && with_commas.all(|column| column >= 2 && is_decimal(row.field(column)))
            })
    }
}

/// Among the separators that split most rows, the one with the best evidence. Ids often hold
/// spaces, so blanks win only with evidence of their own. Fails with those that are level.
pub fn choose(sample: &[u8]) -> Result<Separator, Vec<Separator>> {
    let mut readings: Vec<_> = [TAB, Byte(b';'), COMMA, Byte(b'|'), DoubleColon, Blanks]
        .into_iter()
        .filter(|&separator| may_occur(separator, sample))
        .map(|separator| Reading { separator, rows: sample::rows(sample, separator) })
        .filter(|reading| reading.mostly(|row| row.fields.len() >= 2))
        .collect();
    let has_header =
        |reading: &Reading| reading.rows.iter().take(3).any(|row| has_usual_names(&row.fields));
    if let Some(reading) = readings.iter().find(|reading| has_header(reading)) {
        return Ok(reading.separator);
    }
    if let Some(tabs) = readings.first().filter(|reading| reading.separator == TAB) {
        return Ok(if tabs_are_blanks(tabs) { Blanks } else { TAB });
    }
    let evidence: [&dyn Fn(&Reading) -> bool; 3] = [
        &|reading| reading.mostly(|row| row.has_numbers_in([0, 1])),
        &|reading| {
            reading.separator == Blanks && reading.mostly(|row| row.field(2).starts_with(b"{"))
        },
        &|reading| reading.has_decimal_commas(),
    ];
    if let Some(reading) =
        evidence.iter().find_map(|holds| readings.iter().find(|reading| holds(reading)))
    {
        return Ok(reading.separator);
    }
    let commas = readings.iter().find(|reading| matches!(reading.separator, Byte(b',' | b';')));
    if let Some(commas) = commas {
        // Commas that leave rows of many widths may stand inside a field, as in `u1 p1,p2,p3`.
        let may_be_lists = !commas.is_nearly_even();
        readings.retain(|reading| {
            reading.separator != Blanks || may_be_lists && reading.ends_in_one_field()
        });
    }
    if readings.iter().any(Reading::is_even) {
        readings.retain(Reading::is_even);
    }
    match &readings[..] {
        [] => Ok(Blanks),
        [only] => Ok(only.separator),
        several => Err(several.iter().map(|reading| reading.separator).collect()),
    }
}

/// Spares splitting the sample by marks that it does not have.
fn may_occur(separator: Separator, sample: &[u8]) -> bool {
    match separator {
        Blanks => true,
        Byte(byte) => memchr::memchr(byte, sample).is_some(),
        DoubleColon => memchr::memchr(b':', sample).is_some(),
    }
}

/// Some files mix tabs and spaces, between lines or within them, as in `1 2<tab>5`.
fn tabs_are_blanks(tabs: &Reading) -> bool {
    let words = |field: &[u8]| field.split(|&byte| byte == b' ').count();
    let two_numbers =
        |field: &[u8]| words(field) == 2 && field.iter().all(|byte| b"0123456789 ".contains(byte));
    let needs_blanks =
        |row: &Row| row.fields.len() == 1 && words(row.field(0)) > 1 || two_numbers(row.field(0));
    let allows_blanks = |row: &Row| {
        let is_one_id =
            |column: usize| words(row.field(column)) == 1 && !row.field(column).is_empty();
        row.fields.len() == 1
            || (is_one_id(0) || two_numbers(row.field(0))) && (1..row.width()).all(is_one_id)
    };
    tabs.rows.iter().any(needs_blanks) && tabs.rows.iter().all(allows_blanks)
}
