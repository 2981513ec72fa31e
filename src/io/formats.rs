//! Handing a file to the reader of its format. Content decides, never the name.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use super::edges::Parsed;
use super::source::{self, Bytes};
use super::values::Purpose;
use super::{ReadOptions, matrix_market, npz, parquet, text};
use crate::error::AtPath;
use crate::{Error, Result};

pub const PARQUET: &[u8] = b"PAR1";
/// Formats that are not read: where their mark lies, the mark, and what to say.
const OTHERS: [(usize, &[u8], &str); 6] = [
    (257, b"ustar", "this is a tar archive; unpack it, and name the edge list inside"),
    (4, b"1AY&SY", "this is a bzip2 file; unpack it, or pipe it in with `bzcat FILE |` and -"),
    (0, b"\xfd7zXZ", "this is an xz file; unpack it, or pipe it in with `xzcat FILE |` and -"),
    (0, b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"),
    (0, b"\x93NUMPY", "this is a NumPy array; save the edges as text, Parquet or a SciPy .npz"),
    (0, b"ARROW1", "this is an Arrow or Feather file; save it as Parquet"),
];

/// What every format's reader is told.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// Stands for the file in errors.
    pub path: &'a Path,
    pub options: &'a ReadOptions,
    pub purpose: Purpose,
}

impl Reading<'_> {
    /// Reads the file or folder at the path, or standard input.
    pub fn open(self) -> Result<Parsed> {
        let path = self.path;
        let starts_as_parquet = || {
            let start = File::open(path).and_then(|file| source::peek(Box::new(file), 512));
            start.is_ok_and(|(start, _)| start.starts_with(PARQUET) && is_binary(&start))
        };
        // On disk, only the columns that are needed have to be read.
        match path != Path::new("-") && (path.is_dir() || path.is_file() && starts_as_parquet()) {
            true => self.not_empty(parquet::read_files(self)?),
            false => self.stream(source::open(path)?),
        }
    }

    pub fn stream(self, bytes: Bytes) -> Result<Parsed> {
        let path = self.path;
        let (start, mut bytes) =
            source::decompressed(bytes).and_then(|bytes| source::peek(bytes, 512)).at(path)?;
        let has =
            |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
        let is_binary = is_binary(&start);
        if let Some((.., advice)) = OTHERS.iter().find(|(at, mark, _)| is_binary && has(*at, mark))
        {
            return Err(Error::file(path, advice));
        }
        if super::packed::starts(&start) {
            return Err(Error::file(
                path,
                "this is a packed graph, which serves only as the main edges, and only as a plain file",
            ));
        }
        let mut whole = || {
            let mut all = Vec::new();
            bytes.read_to_end(&mut all).at(path).map(|_| all)
        };
        self.not_empty(if has(0, b"PK\x03\x04") {
            npz::read(Cursor::new(whole()?), self)?
        } else if is_binary && has(0, PARQUET) {
            parquet::read_one(bytes::Bytes::from(whole()?), self, &[], &mut None)?
        } else {
            let (start, text) = source::peek(source::decoded(bytes), 32).at(path)?;
            match matrix_market::starts(&start) {
                true => matrix_market::read(text, self)?,
                false => text::read(text, self)?,
            }
        })
    }

    pub fn not_empty(self, parsed: Parsed) -> Result<Parsed> {
        match parsed.edges.is_empty() {
            true => Err(Error::file(self.path, "it holds no edges")),
            false => Ok(parsed),
        }
    }
}

/// Text can hold a format's mark by chance, but not control characters as well.
pub fn is_binary(start: &[u8]) -> bool {
    start.iter().any(|&byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}
