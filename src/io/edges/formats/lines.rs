//! Turning one block of lines into edges.

use std::borrow::Cow;

use super::records::{JsonObject, dictionary_value};
use super::shortcut::Shortcut;
use crate::graph::Side;
use crate::io::edges::collector::{Collector, Rows};
use crate::io::edges::plan::Plan;
use crate::io::edges::rule::question;
use crate::io::header::has_usual_names;
use crate::io::source;
use crate::io::text::fields::{Fields, OPEN_QUOTE, Record, Separator, filled, first_line};
use crate::io::text::sample::{LineFault, is_comment};
use crate::io::value::{Value, excerpt, has_digit, number};
use crate::message::{Argument, Choice, Message};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How a text file's lines are cut into cells, and what is done with those.
pub struct Dialect {
    pub syntax: Syntax,
    pub plan: Plan,
    /// What every row's width is checked against, unless the user has vouched for the rows.
    pub width: Option<Width>,
    /// Whether the first ids are all numbers.
    pub is_numeric: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Fields(Separator),
    /// Two ids, and a dictionary whose keys are the later names of the plan's header.
    Dictionaries(Separator),
    /// An object on each line, whose keys are the names of the plan's header.
    Json,
}

#[derive(Clone, Copy)]
pub struct Width {
    pub fields: usize,
    /// Without the empty fields at the end.
    pub filled: usize,
    /// Under a header, a row may leave out its last fields.
    pub is_of_header: bool,
}

impl Width {
    pub fn fits(self, fields: &Fields, separator: Separator) -> bool {
        let found = without_remark(fields, separator);
        let found_filled = filled(found).len();
        let may_be_short = self.is_of_header || found.len() < fields.len();
        found.len() == self.fields
            || found_filled == self.filled
            || may_be_short && found_filled < self.filled
    }
}

/// A remark may end a line that blanks separate.
pub fn without_remark<'a, 'b>(fields: &'a Fields<'b>, separator: Separator) -> &'a [Cow<'b, [u8]>] {
    let is_remark = |at: &usize| separator == Separator::Blanks && fields[*at].starts_with(b"#");
    &fields[..(2..fields.len()).find(is_remark).unwrap_or(fields.len())]
}

pub struct Block {
    pub rows: Rows,
    pub lines: u64,
    /// Less than the block's length if it ends inside quotes.
    pub bytes: usize,
}

/// Faults count lines from the block's start, from 0.
pub fn parse(text: &[u8], dialect: &Dialect) -> Result<Block, LineFault> {
    let plan = &dialect.plan;
    let mut collector = Collector::new(plan);
    let mut fields = Fields::new();
    let shortcut = match dialect.syntax {
        Syntax::Fields(separator) => {
            Shortcut::new(separator, dialect.width.map(|width| width.fields), plan)
        }
        _ => None,
    };
    let mut done = 0;
    let mut line = 0;
    while done < text.len() {
        let rest = &text[done..];
        if let Some(shortcut) = &shortcut
            && let Some(added) = shortcut.add_line(rest, &mut collector)
        {
            let bytes = added.map_err(|cause| (line, cause.into()))?;
            done += bytes;
            line += 1;
            continue;
        }
        match add_record(rest, dialect, &mut fields, &mut collector)
            .map_err(|cause| (line, cause))?
        {
            Record::Complete { bytes, lines } => {
                done += bytes;
                line += lines;
            }
            Record::Unfinished => break,
            Record::StrayQuote => return Err((line, OPEN_QUOTE.into())),
        }
    }
    Ok(Block { rows: collector.finish().rows, lines: line, bytes: done })
}

/// Takes what `text` starts with: a row, a comment or a byte-order mark.
fn add_record<'a>(
    text: &'a [u8],
    dialect: &Dialect,
    fields: &mut Fields<'a>,
    collector: &mut Collector,
) -> Result<Record, Message> {
    if text.starts_with(BYTE_ORDER_MARK) {
        // Files that were joined keep their marks.
        return Ok(Record::Complete { bytes: BYTE_ORDER_MARK.len(), lines: 0 });
    }
    let (Syntax::Fields(separator) | Syntax::Dictionaries(separator)) = dialect.syntax else {
        let (len, bytes) = first_line(text);
        add_object(&text[..len], &dialect.plan, collector)?;
        return Ok(Record::Complete { bytes, lines: 1 });
    };
    // Most rows start with a letter or a digit, and need no search for their end here.
    if (!text[0].is_ascii_alphanumeric() || text.starts_with(b"sep="))
        && let (len, bytes) = first_line(text)
        && is_comment(&text[..len])
    {
        check_comment(&text[..len], separator, dialect)?;
        return Ok(Record::Complete { bytes, lines: 1 });
    }
    let record = separator.split(text, fields);
    if let Record::Complete { bytes, .. } = record
        && !filled(fields).is_empty()
    {
        source::check_row(bytes)?;
        if dialect.plan.layout.is_adjacency {
            add_adjacency(filled(fields), collector)?;
        } else {
            add_row(fields, separator, dialect, collector)?;
        }
    }
    Ok(record)
}

/// `#rust,#go` among the data may be a comment or two hashtags.
fn check_comment(line: &[u8], separator: Separator, dialect: &Dialect) -> Result<(), String> {
    let Some(width) = dialect.width else { return Ok(()) };
    let marked = &line.trim_ascii_start()[1..];
    let mut fields = Fields::new();
    separator.split(marked, &mut fields);
    let starts_a_name =
        marked.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let is_number = |column: usize| fields.get(column).is_some_and(|field| number(field).is_some());
    let is_header = || {
        let names = dialect.plan.layout.header.iter().map(String::as_bytes);
        names.eq(fields.iter().map(|field| &**field)) || has_usual_names(&fields)
    };
    // Among numbers, `#1 2` is an edge commented out and `#some words` a remark; `#N/A,2` is neither.
    let is_harmless =
        dialect.is_numeric && is_number(0) == is_number(1) || line.starts_with(b"sep=");
    if starts_a_name && !is_harmless && fields.len() == width.fields && !is_header() {
        return Err("this could be a comment or an edge. Put a space after the comment mark, or quote the id".to_owned());
    }
    Ok(())
}

fn add_row(
    fields: &Fields,
    separator: Separator,
    dialect: &Dialect,
    collector: &mut Collector,
) -> Result<(), Message> {
    let plan = &dialect.plan;
    let field = |column: usize| fields.get(column).map_or(&[][..], |field| field);
    let repeats_name = |column: usize| {
        plan.layout.header.get(column).is_some_and(|name| name.as_bytes() == field(column))
    };
    if plan.layout.ids.into_iter().all(repeats_name) {
        return Ok(());
    }
    if let [only] = &fields[..] {
        return Err(format!(
            "an edge needs a source and a target, but this line has only `{}`",
            excerpt(only)
        )
        .into());
    }
    if let Some(width) = dialect.width.filter(|width| !width.fits(fields, separator)) {
        return Err(ragged(filled(fields), width, plan));
    }
    if dialect.syntax == Syntax::Dictionaries(separator) {
        return Ok(collector.add_row(|column| match column {
            0 | 1 => Value::of_text(field(column)),
            _ => dictionary_value(field(2), &plan.layout.header[column])
                .map_or(Value::Missing, Value::Text),
        })?);
    }
    // Blanks cut `2024-12-31 23:59` in two.
    let is_cut =
        |column: &usize| separator == Separator::Blanks && field(column + 1).get(2) == Some(&b':');
    let whole_time = plan
        .layout
        .time
        .filter(is_cut)
        .map(|column| [field(column), field(column + 1)].join(&b' '));
    Ok(collector.add_row(|column| match &whole_time {
        Some(time) if plan.layout.time == Some(column) => Value::Text(time),
        _ => Value::of_text(field(column)),
    })?)
}

/// Advises only the flags that fit the row.
fn ragged(fields: &[Cow<[u8]>], width: Width, plan: &Plan) -> Message {
    let found = fields.len();
    let is_fraction = |field: &[u8]| number(field).is_some_and(|value| value.fract() != 0.0);
    let is_like_target =
        |field: &Cow<[u8]>| has_digit(field) == has_digit(&fields[1]) && !is_fraction(field);
    let could_be_targets =
        plan.layout.header.is_empty() && fields.iter().skip(2).all(is_like_target);
    let could_be_values = match plan.layout.header.len() {
        0 => !could_be_targets || found.max(width.filled) == 3,
        columns => plan.layout.ids.iter().all(|&column| column + 1 < columns),
    };
    let mut choices = Vec::new();
    if could_be_targets {
        choices.push(question::as_adjacency());
    }
    if could_be_values {
        choices.push(Choice::new(
            [Argument::text("format", "edges")],
            "if the fields that vary come after the ids",
        ));
    }
    let cause = format!(
        "{found} fields, where the first row has {}. Quote any id that holds the separator",
        width.filled
    );
    question::ask(cause, &plan.preview, &choices)
}

fn add_adjacency(fields: &[impl AsRef<[u8]>], collector: &mut Collector) -> Result<(), String> {
    let cell = |column: usize| Value::of_text(fields[column].as_ref());
    // Some files write `source: target target`.
    let first = fields[0].as_ref();
    let source = collector.key(Value::of_text(first.strip_suffix(b":").unwrap_or(first)), 0)?;
    if let (Some(source), 1) = (source, fields.len()) {
        collector.edges().push_lone(Side::Source, source);
    }
    let mut targets = (1..fields.len()).filter(|&column| !fields[column].as_ref().is_empty());
    targets.try_for_each(|column| collector.add_targets(source, column, cell))
}

fn add_object(line: &[u8], plan: &Plan, collector: &mut Collector) -> Result<(), String> {
    if line.trim_ascii().is_empty() {
        return Ok(());
    }
    let object = JsonObject::parse(line)?;
    collector.add_row(|column| Value::of_text(object.get(&plan.layout.header[column])))
}
