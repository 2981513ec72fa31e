//! The message with which the reader stops where a table can be read in more than one way.

use crate::io::value::excerpt;

/// Flags for one reading, and when it is the right one.
pub struct Choice {
    flags: String,
    meaning: String,
}

impl Choice {
    pub fn new(flags: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self { flags: flags.into(), meaning: meaning.into() }
    }
}

/// With no `choices`, no flag would help.
pub fn ask(cause: &str, preview: &str, choices: &[Choice]) -> String {
    let mut text = cause.to_owned();
    if !preview.is_empty() {
        text += &format!(". It starts:{preview}");
    }
    if !choices.is_empty() {
        text += if choices.len() == 1 { "\nPass:" } else { "\nPass one of:" };
    }
    let width = choices.iter().map(|choice| choice.flags.len()).max().unwrap_or(0);
    for Choice { flags, meaning } in choices {
        text += &format!("\n  {flags:width$}  {meaning}");
    }
    text
}

/// The first few rows, each on a line of its own.
pub fn preview<Cell: AsRef<[u8]>>(rows: impl Iterator<Item = impl AsRef<[Cell]>>) -> String {
    const ROWS: usize = 4;
    const COLUMNS: usize = 8;
    let line = |row: &[Cell]| {
        let more = (row.len() > COLUMNS).then(|| "...".to_owned());
        let cells: Vec<_> = row.iter().take(COLUMNS).map(excerpt).chain(more).collect();
        format!("\n  {}", cells.join(" | "))
    };
    rows.take(ROWS).map(|row| line(row.as_ref())).collect()
}

/// How a flag names a column: by its name where that is safe in a shell, and otherwise by number.
pub fn column_word(header: &[String], column: usize) -> String {
    let is_safe = |name: &&String| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
            && header.iter().filter(|other| other == name).count() == 1
    };
    header.get(column).filter(is_safe).cloned().unwrap_or_else(|| (column + 1).to_string())
}

pub fn column_flags(header: &[String], ids: [usize; 2]) -> String {
    let [source, target] = ids.map(|column| column_word(header, column));
    format!("--source-column {source} --target-column {target}")
}
