//! Files that would parse without a fault, into a graph that nobody meant.

use super::fields::{Separator, number};
use super::rows::RAGGED_ADVICE;
use super::sample::{LineFault, Row};

fn refuse_if(suspect: bool, data: &[Row], cause: &str) -> Result<(), LineFault> {
    data.first().filter(|_| suspect).map_or(Ok(()), |first| Err((first.line, cause.to_owned())))
}

pub fn check_edges(
    header: Option<&Row>,
    data: &[Row],
    separator: Separator,
    columns: [usize; 2],
) -> Result<(), LineFault> {
    let all = |holds: &dyn Fn(&Row) -> bool| data.iter().all(holds);
    // Rows of equal width get past the check on widths, as `Ann Lee Bob Ray` would.
    let four_words = |row: &Row| {
        row.width() >= 4
            && (0..4).all(|at| number(row.field(at)).is_none() && !row.field(at).starts_with(b"{"))
    };
    let spaces_in_ids = header
        .map_or_else(|| all(&four_words), |header| all(&|row| row.width() > header.fields.len()));
    refuse_if(
        separator == Separator::Blanks && spaces_in_ids,
        data,
        &format!("too many fields. {RAGGED_ADVICE}"),
    )?;

    let opens = |row: &Row| {
        let first = row.field(0);

        [(b'(', b')'), (b'[', b']'), (b'{', b'}')].iter().any(|(open, close)| {
            first.first() == Some(open)
                && !first.contains(close)
                && row.fields.iter().any(|later| later.contains(close))
        })
    };
    refuse_if(
        all(&opens),
        data,
        "the rows look like tuples or JSON; save them as plain columns, or pass --format edges to keep the brackets in the ids",
    )?;

    let is_whole = |field: &[u8]| !field.is_empty() && field.iter().all(u8::is_ascii_digit);
    let written_two_ways = [columns, [columns[1], columns[0]]].into_iter().any(|[whole, float]| {
        all(&|row| {
            is_whole(row.field(whole)) && row.field(float).strip_suffix(b".0").is_some_and(is_whole)
        })
    });
    refuse_if(
        written_two_ways,
        data,
        "one column writes ids like 2 and the other like 2.0, which are different ids; save both as whole numbers, or pass --format edges",
    )
}

pub fn check_adjacency(data: &[Row], separator: Separator) -> Result<(), LineFault> {
    let is_list = |field: &[u8]| {
        field.iter().any(|byte| b" ,".contains(byte))
            && field.iter().all(|byte| b"0123456789 ,".contains(byte))
    };
    let list_in_one_field = separator != Separator::Blanks
        && data.iter().any(|row| row.width() == 2 && is_list(row.field(1)));
    let after_colon = data.iter().all(|row| row.field(0).ends_with(b":"));
    refuse_if(
        list_in_one_field || after_colon,
        data,
        "adjacency lines need one separator, after the source and between the targets",
    )
}
