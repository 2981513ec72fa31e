//! Cells that hold several ids.

use crate::io::text::fields::Separator;

/// Bounds the search for a closing quote, so that a list of stray quotes takes linear time.
const LONGEST_QUOTED: usize = 256;

/// What stands inside the brackets of `[a, b]` or `{a, b}`.
pub fn inside_brackets(cell: &[u8]) -> Option<&[u8]> {
    match cell {
        [b'[', inside @ .., b']'] | [b'{', inside @ .., b'}'] => Some(inside),
        _ => None,
    }
}

/// The ids of `a b`, `a|b`, `["a", "b"]` or `['a', 'b']`.
pub fn items(cell: &[u8], separator: Separator) -> impl Iterator<Item = &[u8]> {
    let mut rest = inside_brackets(cell).unwrap_or(cell);
    let all = std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let ends_item = |at: usize| at == rest.len() || separator.at_start(&rest[at..]).is_some();
        let closing_quote = match *rest.first()? {
            quote @ (b'"' | b'\'') => (1..rest.len().min(LONGEST_QUOTED))
                .find(|&at| rest[at] == quote && ends_item(at + 1)),
            _ => None,
        };
        let (item, end) = match closing_quote {
            Some(at) => (&rest[1..at], at + 1),
            None => {
                let end = (0..=rest.len()).find(|&at| ends_item(at))?;
                (rest[..end].trim_ascii_end(), end)
            }
        };
        rest = &rest[end + separator.at_start(&rest[end..]).unwrap_or(0)..];
        Some(item)
    });
    all.filter(|item| !item.is_empty())
}
