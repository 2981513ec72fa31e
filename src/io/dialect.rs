//! Working out from a text file's first lines how the rest is laid out.

use super::fields::{Separator, filled, first_line, is_dictionary, number};
use super::formats::Reading;
use super::header::Header;
use super::kind::KindHint;
use super::sample::{self, LineFault, Row};
use super::values::Quantity;
use super::{Format, columns, lookalikes, separator};
use crate::graph::Kind;

/// A title above the table takes at most this many rows.
const TITLE_ROWS: usize = 10;

pub struct Dialect {
    pub separator: Separator,
    pub layout: Layout,
    pub header: Option<Header>,
    /// The columns that are read besides the ids.
    pub values: Vec<(Quantity, Place)>,
    /// Whether the first ids are all numbers.
    pub numeric: bool,
    /// Where the data starts: its offset, and its line counted from 1.
    pub start: (usize, u64),
    pub hint: KindHint,
}

pub enum Place {
    Column(usize),
    /// In the dictionary that ends a line of networkx's.
    Key(String),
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

impl Dialect {
    /// `sample` is the start of the file, cut at the end of a line.
    pub fn sniff(sample: &[u8], reading: Reading) -> Result<Self, LineFault> {
        let Reading { options, purpose, .. } = reading;
        let separator = options.separator.map_or_else(|| separator::choose(sample), Ok)?;
        let rows = sample::rows(sample, separator);
        let adjacency = options.format == Some(Format::Adjacency);
        // networkx writes each edge's attributes as a dictionary, so its keys name the columns.
        let has_dictionaries =
            rows.first().is_some_and(|row| row.width() == 3 && is_dictionary(row.field(2)));
        let header_at = match options.header {
            Some(true) if !rows.is_empty() => find_header(&rows).or(Some(0)),
            Some(_) => None,
            None => find_header(&rows)
                .or((options.names_a_column(purpose) && !has_dictionaries).then_some(0))
                .filter(|_| !rows.is_empty()),
        };
        let first_data =
            header_at.map_or_else(|| if adjacency { 0 } else { title_rows(&rows) }, |at| at + 1);
        let (header_row, data) = (header_at.map(|at| &rows[at]), &rows[first_data..]);
        let header = header_row.map(|row| Header::new(&row.fields));
        let line = header_row.or(data.first()).map_or(1, |row| row.line);
        let columns =
            columns::of_ids(header.as_ref(), data, options).map_err(|cause| (line, cause))?;

        let values = match has_dictionaries {
            true => purpose
                .chosen(options)
                .map(|(quantity, key)| {
                    (quantity, Place::Key(if key == "3" { "weight" } else { key }.to_owned()))
                })
                .collect(),
            false => (columns::of_values(header.as_ref(), data, reading, columns)
                .map_err(|cause| (line, cause))?)
            .into_iter()
            .map(|(quantity, column)| (quantity, Place::Column(column)))
            .collect(),
        };

        let checked = options.format.is_none() && options.source_column.is_none();
        match adjacency {
            true => lookalikes::check_adjacency(data, separator),
            false if checked => lookalikes::check_edges(header_row, data, separator, columns),
            false => Ok(()),
        }?;
        // Names with spaces make a blank-separated header no measure of the rows.
        let measure = header_row.filter(|_| separator != Separator::Blanks).or(data.first());
        let width = measure
            .filter(|_| checked)
            .map(|row| Width { fields: row.fields.len(), filled: row.width() });
        let numeric = data.iter().all(|row| row.has_numbers_in(columns));
        let hint = if let Some(kind) = konect_kind(sample) {
            KindHint::Stated(kind)
        } else if separator == Separator::DoubleColon {
            KindHint::Bipartite("it is a `::` ratings file")
        } else if let Some(hint) = header.as_ref().and_then(|header| header.kind_hint(columns)) {
            hint
        } else if header.is_none() && !adjacency && look_like_ratings(data) {
            KindHint::PerhapsRatings
        } else {
            KindHint::None
        };
        let layout = if adjacency { Layout::Adjacency } else { Layout::Edges { columns, width } };
        let start = first_data.checked_sub(1).map_or((0, 1), |last_skipped| rows[last_skipped].end);
        Ok(Self { separator, layout, header, values, numeric, start, hint })
    }
}

/// The index of the header row. Rows above it are a title.
fn find_header(rows: &[Row]) -> Option<usize> {
    // An export of no rows. `user1 item2` alone is an edge.
    if let [only] = rows
        && !only.fields.concat().iter().any(u8::is_ascii_digit)
    {
        return Header::new(&only.fields).has_usual_names().then_some(0);
    }
    (0..rows.len().saturating_sub(1).min(TITLE_ROWS)).find(|&at| {
        let (title, fields, below) = (&rows[..at], filled(&rows[at].fields), &rows[at + 1..]);
        // Files that were joined repeat their header.
        let below = || below.iter().filter(|row| row.fields != rows[at].fields);
        let only_text = fields.len() >= 2 && fields.iter().all(|field| number(field).is_none());
        let above_numbers = |column: usize| {
            let mut values =
                below().map(|row| row.field(column)).filter(|value| !value.is_empty()).peekable();
            !fields[column].is_empty()
                && values.peek().is_some()
                && values.all(|value| number(value).is_some())
        };
        // `user1 user2` is a header above `7 8`, and an edge above `user3 user4`.
        let looks_like_data = || {
            2 * below().filter(|row| Header::new(&row.fields).has_usual_names()).count()
                > below().count()
                || fields[..2].iter().all(|name| below().any(|row| row.fields.contains(name)))
        };
        let header = Header::new(fields);
        let named = header.is_indexed() && at == 0
            || only_text && header.has_usual_names() && !looks_like_data();
        let could_be_an_edge = |row: &Row| {
            row.has_numbers_in([0, 1])
                || row.width() == fields.len() && !(named && above_numbers(0))
        };
        (named || only_text && (0..fields.len()).any(above_numbers))
            && !title.iter().any(could_be_an_edge)
    })
}

/// With no header, a title is a lone cell of text above rows of numbers.
fn title_rows(rows: &[Row]) -> usize {
    let is_title = |row: &&Row| {
        row.width() == 1 && number(row.field(0)).is_none() && !row.field(0)[0].is_ascii_digit()
    };
    let title = rows.iter().take(TITLE_ROWS).take_while(is_title).count();
    if title < rows.len() && rows[title..].iter().all(|row| row.has_numbers_in([0, 1])) {
        title
    } else {
        0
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
    rows.iter().all(|row| {
        row.width() == 4
            && number(row.field(2)).is_some_and(|rating| (0.0..=100.0).contains(&rating))
            && number(row.field(3)).is_some_and(|time| time >= 1e8)
    })
}
