//! Reading a list of ids.

use std::io::Read;
use std::path::Path;

use crate::error::AtPath;
use crate::io::source;
use crate::io::text::fields::{Fields, OPEN_QUOTE, Record, Separator};
use crate::{Error, Result};

/// No UTF-8 text holds this byte, so a line is one field.
const NO_SEPARATOR: Separator = Separator::Byte(0xff);

/// Reads one id a line. An id may be quoted.
pub fn read_node_ids(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let path = path.as_ref();
    let bytes = source::decompressed(source::open(path)?).at(path)?;
    let mut text = String::new();
    source::decoded(bytes).read_to_string(&mut text).at(path)?;

    let mut rest = text.as_bytes();
    let mut line = 1;
    let mut fields = Fields::new();
    let mut ids = Vec::new();
    while !rest.is_empty() {
        let Record::Complete { bytes, lines } = NO_SEPARATOR.split(rest, &mut fields) else {
            return Err(Error::line(path, line, OPEN_QUOTE));
        };
        source::check_row(bytes).map_err(|cause| Error::line(path, line, cause))?;
        let filled = fields.iter().filter(|id| !id.is_empty());
        ids.extend(filled.map(|id| String::from_utf8_lossy(id).into_owned()));
        rest = &rest[bytes..];
        line += lines;
    }
    Ok(ids)
}
