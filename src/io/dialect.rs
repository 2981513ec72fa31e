//! Working out from a text file's first lines how the rest is laid out.

use super::fields::{Fields, Record, Separator, filled, first_line, number};
use super::header::Header;
use super::kind::KindHint;
use super::{Format, ReadOptions};
use crate::graph::Kind;

const SAMPLE_ROWS: usize = 1000;
/// A title above the header takes at most this many rows.
const TITLE_ROWS: usize = 10;

pub struct Dialect {
    pub separator: Separator,
    pub layout: Layout,
    pub header: bool,
    /// Where the data starts: its offset, and its line counted from 1.
    pub start: (usize, u64),
    pub hint: KindHint,
}

#[derive(Clone, Copy)]
pub enum Layout {
    /// `width` is what every row's width is checked against, unless the user named the format.
    Edges {
        columns: [usize; 2],
        width: Option<Width>,
    },
    Adjacency,
}

#[derive(Clone, Copy)]
pub struct Width {
    pub fields: usize,
    /// Without the empty fields at the end.
    pub filled: usize,
}

/// A line's number, and what is wrong with it.
pub type LineFault = (u64, String);

struct Row<'a> {
    fields: Fields<'a>,
    start: (usize, u64),
    end: (usize, u64),
}

pub fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b'%', ..] | [b'/', b'/', b' ', ..])
}

impl Dialect {
    /// `sample` is the start of the file, cut at the end of a line.
    pub fn sniff(sample: &[u8], options: &ReadOptions) -> Result<Self, LineFault> {
        let separator = choose_separator(sample);
        let rows = sample_rows(sample, separator);
        let adjacency = options.format == Some(Format::Adjacency);
        let header_at = find_header(&rows);
        let data = &rows[header_at.map_or(0, |at| at + 1)..];
        let header_row = header_at.map(|at| &rows[at]);
        let header = header_row.map(|row| Header::new(&row.fields));
        let columns = header.as_ref().map_or([0, 1], Header::columns);

        // Names with spaces make a blank-separated header no measure of the rows.
        let measure = header_row.filter(|_| separator != Separator::Blanks).or(data.first());
        let width = measure.filter(|_| options.format.is_none());
        let width =
            width.map(|row| Width { fields: row.fields.len(), filled: filled(&row.fields).len() });
        if separator == Separator::Blanks && options.format.is_none() {
            check_names_have_no_spaces(header_row, data)?;
        }
        let hint = if let Some(kind) = konect_kind(sample) {
            KindHint::Stated(kind)
        } else if separator == Separator::DoubleColon {
            KindHint::Bipartite("it is a `::` ratings file")
        } else if header.as_ref().is_some_and(|header| header.pairs_users_with_items(columns)) {
            KindHint::Bipartite("its header pairs users with items")
        } else if header.is_none() && !adjacency && look_like_ratings(data) {
            KindHint::PerhapsRatings
        } else {
            KindHint::None
        };
        Ok(Self {
            separator,
            layout: if adjacency { Layout::Adjacency } else { Layout::Edges { columns, width } },
            header: header.is_some(),
            start: header_row
                .map(|row| row.end)
                .or(rows.first().map(|row| row.start))
                .unwrap_or((0, 1)),
            hint,
        })
    }
}

/// The first rows that are neither comments nor empty.
fn sample_rows(sample: &[u8], separator: Separator) -> Vec<Row<'_>> {
    let (mut rows, mut at, mut line) = (Vec::new(), 0, 1);
    while at < sample.len() && rows.len() < SAMPLE_ROWS {
        let (rest, mut fields) = (&sample[at..], Fields::new());
        let (len, with_ending) = first_line(rest);
        let (bytes, lines) = match is_comment(&rest[..len]) {
            true => (with_ending, 1),
            false => match separator.split(rest, &mut fields) {
                Record::Complete { bytes, lines } => (bytes, lines),
                // Kept as a row, so that reading starts no later and reports it.
                _ => {
                    fields = vec![rest[..len].into()];
                    (with_ending, 1)
                }
            },
        };
        if !filled(&fields).is_empty() {
            rows.push(Row { fields, start: (at, line), end: (at + bytes, line + lines) });
        }
        (at, line) = (at + bytes, line + lines);
    }
    rows
}

/// The first separator that splits most rows, unless it leaves blank-separated ids in one field.
fn choose_separator(sample: &[u8]) -> Separator {
    let words = |field: &[u8]| -> Vec<Vec<u8>> {
        field
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty())
            .map(<[u8]>::to_vec)
            .collect()
    };
    let holds_an_edge = |field: &[u8]| match &words(field)[..] {
        [_, _, third, ..] if third.starts_with(b"{") => true,
        [a, b, ..] => number(a).is_some() && number(b).is_some(),
        _ => false,
    };
    let candidates = [
        Separator::Byte(b'\t'),
        Separator::DoubleColon,
        Separator::Byte(b';'),
        Separator::Byte(b','),
        Separator::Byte(b'|'),
    ];
    let fits = |&separator: &Separator| {
        let rows = sample_rows(sample, separator);
        let split: Vec<_> = rows.iter().filter(|row| row.fields.len() >= 2).collect();
        let mixed_blanks = separator == Separator::Byte(b'\t')
            && rows.iter().all(|row| {
                row.fields.len() < 2 || row.fields.iter().all(|field| words(field).len() <= 1)
            })
            && rows
                .iter()
                .any(|row| filled(&row.fields).iter().any(|field| words(field).len() != 1))
            && !rows.iter().any(|row| Header::new(&row.fields).has_usual_names());
        let edges_in_one_field = split.iter().filter(|row| holds_an_edge(&row.fields[0])).count();
        2 * split.len() >= rows.len().max(1)
            && 2 * edges_in_one_field <= split.len()
            && !mixed_blanks
    };
    candidates.into_iter().find(fits).unwrap_or(Separator::Blanks)
}

/// The index of the header row. Rows above it are a title.
fn find_header(rows: &[Row]) -> Option<usize> {
    let is_number = |field: &[u8]| number(field).is_some();
    (0..rows.len().min(TITLE_ROWS)).find(|&at| {
        let (title, fields, below) = (&rows[..at], filled(&rows[at].fields), &rows[at + 1..]);
        let only_text = fields.len() >= 2 && !fields.iter().any(|field| is_number(field));
        let above_numbers = |column: usize| {
            let mut values = below
                .iter()
                .filter_map(|row| filled(&row.fields).get(column))
                .filter(|v| !v.is_empty())
                .peekable();
            !fields[column].is_empty()
                && values.peek().is_some()
                && values.all(|value| is_number(value))
        };
        // `user1 user2` is a header above `7 8`, and an edge above `user1 user3`.
        let names_recur = below
            .iter()
            .any(|row| row.fields != rows[at].fields && Header::new(&row.fields).has_usual_names());
        let header = Header::new(fields);
        let named =
            header.is_indexed() && at == 0 || only_text && header.has_usual_names() && !names_recur;
        let could_be_an_edge = |row: &Row| match filled(&row.fields) {
            [source, target, ..] if is_number(source) && is_number(target) => true,
            words => words.len() == fields.len() && !(named && above_numbers(0)),
        };
        (named || only_text && (0..fields.len()).any(above_numbers))
            && !title.iter().any(could_be_an_edge)
    })
}

/// Rows of equal width get past the check on widths, as `Ann Lee Bob Ray` would.
fn check_names_have_no_spaces(header: Option<&Row>, data: &[Row]) -> Result<(), LineFault> {
    let Some(first) = data.first() else { return Ok(()) };
    let all_text = |row: &Row| {
        row.fields.iter().all(|field| number(field).is_none() && !field.starts_with(b"{"))
    };
    let suspect = match header {
        Some(header) => first.fields.len() > header.fields.len(),
        None => {
            first.fields.len() >= 4
                && data.iter().all(|row| {
                    row.fields.len() >= 4
                        && all_text(&Row { fields: row.fields[..4].to_vec(), ..*row })
                })
        }
    };
    match suspect {
        true => Err((
            first.start.1,
            format!("{} fields. {}", first.fields.len(), super::rows::RAGGED_ADVICE),
        )),
        false => Ok(()),
    }
}

/// KONECT files start with `% sym`, `% asym` or `% bip`.
fn konect_kind(sample: &[u8]) -> Option<Kind> {
    let line = sample[..first_line(sample).0].strip_prefix(b"%")?;
    match line.split(u8::is_ascii_whitespace).find(|word| !word.is_empty())? {
        b"sym" => Some(Kind::Undirected),
        b"asym" => Some(Kind::Directed),
        b"bip" => Some(Kind::Bipartite),
        _ => None,
    }
}

/// User, item, a small rating, and a Unix time.
fn look_like_ratings(rows: &[Row]) -> bool {
    rows.iter().all(|row| match filled(&row.fields) {
        [_, _, rating, time] => {
            number(rating).is_some_and(|rating| (0.0..=100.0).contains(&rating))
                && number(time).is_some_and(|time| time >= 1e8)
        }
        _ => false,
    })
}
