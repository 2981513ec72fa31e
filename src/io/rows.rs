//! Turning one block of lines into edges.

use super::dialect::{Dialect, Layout, Place, Width};
use super::fields::{Fields, Record, Separator, filled, first_line, number};
use super::header::Header;
use super::sample::{LineFault, is_comment};
use super::values::Quantity;
use crate::graph::{Key, RawEdges, Side};

pub const RAGGED_ADVICE: &str = "Quote ids that hold the separator, or pass --format adjacency for \
    `source target target ...` lines, or --source-column and --target-column to read two columns whatever the rest holds";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
pub const OPEN_QUOTE: &str = "a quote opens a field and is never closed";

#[derive(Default)]
pub struct Block {
    pub edges: RawEdges,
    pub lines: u64,
    /// Less than the block's length if it ends inside quotes.
    pub bytes: usize,
}

/// Faults count lines from the block's start, from 0.
pub fn parse(text: &[u8], dialect: &Dialect) -> Result<Block, LineFault> {
    let (mut block, mut pairs, mut fields) = (Block::default(), Vec::new(), Fields::new());
    let two_columns = match dialect.layout {
        Layout::Edges { columns, width } => {
            columns == [0, 1] && dialect.values.is_empty() && width.is_none_or(|w| w.fields == 2)
        }
        Layout::Adjacency => false,
    };
    while block.bytes < text.len() {
        let rest = &text[block.bytes..];
        let (bytes, lines) =
            if two_columns && let Some((pair, bytes)) = two_numbers(rest, dialect.separator) {
                pairs.push(pair);
                (bytes, 1)
            } else if rest.starts_with(BYTE_ORDER_MARK) {
                // Files that were joined keep their marks.
                (BYTE_ORDER_MARK.len(), 0)
            } else if let (len, with_ending) = first_line(rest)
                && is_comment(&rest[..len])
            {
                check_comment(&rest[..len], dialect).map_err(|cause| (block.lines, cause))?;
                (with_ending, 1)
            } else {
                match dialect.separator.split(rest, &mut fields) {
                    Record::Complete { bytes, lines } => {
                        add_row(&fields, dialect, &mut block.edges, &mut pairs)
                            .map_err(|cause| (block.lines, cause))?;
                        (bytes, lines)
                    }
                    Record::Unfinished => break,
                    Record::StrayQuote => return Err((block.lines, OPEN_QUOTE.to_owned())),
                }
            };
        block.bytes += bytes;
        block.lines += lines;
    }
    block.edges.push_block(pairs);
    Ok(block)
}

/// The fast path, for the lines of nearly every large file: two small numbers and nothing else.
fn two_numbers(text: &[u8], separator: Separator) -> Option<([Key; 2], usize)> {
    let (source, first) = leading_number(text)?;
    let start = first + separator.at_start(&text[first..])?;
    let (target, second) = leading_number(&text[start..])?;
    match text[start + second..] {
        [b'\n', ..] => Some(([source, target], start + second + 1)),
        [b'\r', b'\n', ..] => Some(([source, target], start + second + 2)),
        _ => None,
    }
}

/// Up to eight digits with no leading zero, read from one word without a branch for each.
fn leading_number(text: &[u8]) -> Option<(Key, usize)> {
    const ONES: u64 = u64::MAX / 255;
    let values = u64::from_le_bytes(*text.first_chunk()?) ^ (ONES * u64::from(b'0'));
    let not_digits = (values | values.wrapping_add(ONES * 6)) & (ONES * 0xf0);
    let len = not_digits.trailing_zeros() as usize / 8;
    if len == 0 || len > 1 && text[0] == b'0' {
        return None;
    }
    let digits = values << (64 - 8 * len);
    let twos = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some((Key::from_number((fours & 0xffff) * 10_000 + (fours >> 32))?, len))
}

/// `#rust,#go` among the data may be a comment or two hashtags.
fn check_comment(line: &[u8], dialect: &Dialect) -> Result<(), String> {
    let Layout::Edges { width: Some(width), .. } = dialect.layout else { return Ok(()) };
    let (marked, mut fields) = (&line.trim_ascii_start()[1..], Fields::new());
    dialect.separator.split(marked, &mut fields);
    let starts_a_name =
        marked.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let is_number = |column: usize| fields.get(column).is_some_and(|field| number(field).is_some());
    // Among numbers, `#1 2` is an edge commented out and `#some words` a remark; `#N/A,2` is neither.
    let harmless =
        dialect.numeric && is_number(0) == is_number(1) || Header::new(&fields).has_usual_names();
    match starts_a_name && !harmless && fields.len() == width.fields && !line.starts_with(b"sep=") {
        true => Err("this could be a comment or an edge. Put a space after the comment mark, or quote the id".to_owned()),
        false => Ok(()),
    }
}

fn add_row(
    all_fields: &Fields,
    dialect: &Dialect,
    edges: &mut RawEdges,
    pairs: &mut Vec<[Key; 2]>,
) -> Result<(), String> {
    let fields = filled(all_fields);
    if fields.is_empty() {
        return Ok(());
    }
    let mut key = |column: usize| match fields.get(column).map(|field| std::str::from_utf8(field)) {
        None if all_fields.len() == 1 => Err(format!(
            "an edge needs a source and a target, but this line has only `{}`",
            excerpt(&fields[0])
        )),
        None | Some(Ok("")) => Err(format!("the id in column {} is empty", column + 1)),
        Some(Ok(id)) if !id.contains('\0') => Ok(edges.key(id)),
        Some(_) => Err("this is not UTF-8 text; save the file as UTF-8".to_owned()),
    };
    match dialect.layout {
        Layout::Edges { columns: [source, target], width } => {
            let repeats = |header: &Header, column: usize| {
                header.name(column).is_some_and(|name| {
                    fields.get(column).is_some_and(|field| name.as_bytes() == &**field)
                })
            };
            if dialect
                .header
                .as_ref()
                .is_some_and(|header| repeats(header, source) && repeats(header, target))
            {
                return Ok(());
            }
            pairs.push([key(source)?, key(target)?]);
            width.map_or(Ok(()), |width| check_width(all_fields, width, dialect))?;
            dialect.values.iter().try_for_each(|(quantity, place)| {
                let text = match place {
                    Place::Column(column) => fields
                        .get(*column)
                        .map(|field| &**field)
                        .ok_or_else(|| format!("column {} is empty", column + 1)),
                    Place::Key(key) => fields
                        .get(2)
                        .and_then(|dictionary| entry(dictionary, key))
                        .ok_or_else(|| format!("the edge has no `{key}`")),
                };
                let mut text = String::from_utf8_lossy(text?);
                // Blanks cut `2024-12-31 23:59` in two.
                if let (Quantity::Time, Place::Column(column), Separator::Blanks) =
                    (quantity, place, dialect.separator)
                    && let Some(clock) =
                        fields.get(column + 1).filter(|next| next.get(2) == Some(&b':'))
                {
                    text = format!("{text} {}", String::from_utf8_lossy(clock)).into();
                }
                quantity.push_text(&text, edges)
            })
        }
        Layout::Adjacency => {
            let source = key(0)?;
            for column in (1..fields.len()).filter(|&column| !fields[column].is_empty()) {
                pairs.push([source, key(column)?]);
            }
            if fields.len() == 1 {
                edges.push_lone(Side::Source, source);
            }
            Ok(())
        }
    }
}

/// The value under `key` in `{'weight': np.float64(0.5), 'day': '2024-12-31'}`, without its wrapping.
fn entry<'a>(dictionary: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let label = format!("'{key}':");
    let rest = &dictionary[memchr::memmem::find(dictionary, label.as_bytes())? + label.len()..];
    let value = rest.split(|byte| b",}".contains(byte)).next()?.trim_ascii();
    let wrapped = value.strip_suffix(b")").and_then(|call| call.split(|&byte| byte == b'(').nth(1));
    wrapped.unwrap_or(value).split(|&byte| byte == b'\'').find(|part| !part.is_empty())
}

fn check_width(fields: &Fields, width: Width, dialect: &Dialect) -> Result<(), String> {
    // A remark may end a line.
    let remark = fields
        .iter()
        .skip(2)
        .position(|field| field.starts_with(b"#") && dialect.separator == Separator::Blanks);
    let fields = &fields[..remark.map_or(fields.len(), |at| at + 2)];
    let found = filled(fields).len();
    let short_under_header =
        dialect.header.is_some() && dialect.separator != Separator::Blanks && found < width.filled;
    match fields.len() == width.fields
        || found == width.filled
        || short_under_header
        || remark.is_some() && found < width.filled
    {
        true => Ok(()),
        false => Err(format!(
            "{found} fields, where the first row has {}. {RAGGED_ADVICE}",
            width.filled
        )),
    }
}

pub fn excerpt(field: &[u8]) -> String {
    String::from_utf8_lossy(field).chars().take(40).flat_map(char::escape_debug).collect()
}
