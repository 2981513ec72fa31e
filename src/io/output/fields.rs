//! Writing ids as the fields of a text file.

use std::io::{self, Write};

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Text(&'a str),
    Count(usize),
    Number(f32),
}

/// Writes an id as a tab-separated field, quoted if it holds a tab, a quote or a line break.
pub fn write_field(out: &mut (impl Write + ?Sized), id: &str) -> io::Result<()> {
    write_quoted_if(out, id, id.contains(['\t', '"', '\n', '\r']))
}

fn write_quoted_if(out: &mut (impl Write + ?Sized), id: &str, quoted: bool) -> io::Result<()> {
    if quoted {
        write!(out, "\"{}\"", id.replace('"', "\"\""))
    } else {
        out.write_all(id.as_bytes())
    }
}

/// Writes a tab-separated edge that this crate's reader gives back exactly. `values` has any further
/// columns, each after its tab.
pub fn write_edge(
    out: &mut dyn Write,
    [source, target]: [&str; 2],
    values: &str,
) -> io::Result<()> {
    let is_fragile = |id: &str| {
        id.starts_with(['#', '%', '/', '\u{feff}'])
            || id.trim_ascii() != id
            || id.contains(['\t', '"', '\n', '\r'])
    };
    write_quoted_if(out, source, is_fragile(source))?;
    out.write_all(b"\t")?;
    write_quoted_if(out, target, is_fragile(target))?;
    writeln!(out, "{values}")
}
