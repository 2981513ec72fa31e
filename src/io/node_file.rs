//! Opening a table that has a row for each node. Content decides its format, never the name.

use std::io::{Cursor, Read};
use std::path::Path;

use super::fields::{Fields, Record, filled, first_line};
use super::formats::{PARQUET, is_binary};
use super::{Frame, Origin, npy, npz, parquet, sample, separator, source};
use crate::error::AtPath;
use crate::graph::SparseRows;
use crate::{Error, Result};

pub enum NodeFile {
    Matrix(SparseRows),
    Frame(Frame),
    Text(Vec<u8>),
}

impl NodeFile {
    pub fn open(origin: Origin) -> Result<Self> {
        let path = match origin {
            Origin::File(path) => path,
            Origin::Frame(frame) => return Ok(Self::Frame(frame)),
        };
        let fault = |cause: String| Error::file(&path, cause);
        let bytes = source::decompressed(source::open(&path)?);
        let (start, bytes) = bytes.and_then(|bytes| source::peek(bytes, 512)).at(&path)?;
        let whole = |mut bytes: source::Bytes| {
            let mut all = Vec::new();
            bytes.read_to_end(&mut all).at(&path).map(|_| all)
        };
        Ok(if start.starts_with(npy::MAGIC) {
            Self::Matrix(npy::read_matrix(bytes).map_err(fault)?)
        } else if start.starts_with(b"PK\x03\x04") {
            Self::Matrix(npz::read_values(Cursor::new(&whole(bytes)?[..])).map_err(fault)?)
        } else if start.starts_with(PARQUET) && is_binary(&start) {
            Self::Frame(parquet::as_frame(whole(bytes)?.into(), &path)?)
        } else {
            let text = whole(source::decoded(bytes))?;
            std::str::from_utf8(&text).map_err(|_| {
                fault("is neither UTF-8 text, Parquet, NumPy .npy nor SciPy .npz".into())
            })?;
            Self::Text(text)
        })
    }
}

/// Hands `each` the fields of every row that is neither empty nor a comment above the first.
pub fn each_row(
    mut text: &[u8],
    path: &Path,
    mut each: impl FnMut(&[&str]) -> Result<(), String>,
) -> Result<()> {
    const SAMPLE_BYTES: usize = 1 << 16;
    let rest = text.get(SAMPLE_BYTES..).unwrap_or_default();
    let separator = separator::choose(&text[..text.len() - rest.len() + first_line(rest).1])
        .map_err(|(line, cause)| {
            Error::line(path, line, cause.replace("pass --separator", "quote the ids"))
        })?;
    let (mut line, mut fields, mut has_begun) = (1, Fields::new(), false);
    while !text.is_empty() {
        let (len, with_ending) = first_line(text);
        if !has_begun && sample::is_comment(&text[..len]) {
            (text, line) = (&text[with_ending..], line + 1);
            continue;
        }
        let Record::Complete { bytes, lines } = separator.split(text, &mut fields) else {
            return Err(Error::line(path, line, super::rows::OPEN_QUOTE));
        };
        let row = filled(&fields).iter().map(|field| str::from_utf8(field).unwrap_or_default());
        let row: Vec<_> = row.collect();
        if !row.is_empty() {
            has_begun = true;
            each(&row).map_err(|cause| Error::line(path, line, cause))?;
        }
        (text, line) = (&text[bytes..], line + lines);
    }
    Ok(())
}
