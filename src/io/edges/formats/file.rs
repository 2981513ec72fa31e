//! Handing a file to the reader of its format. Content decides, never the name.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use super::matrix::MatrixReader;
use super::parquet::{self, PartitionKeys};
use super::{foreign, matrix_market, text};
use crate::Result;
use crate::error::AtPath;
use crate::io::edges::collector::Parsed;
use crate::io::edges::options::Reading;
use crate::io::edges::packed;
use crate::io::edges::rule::values;
use crate::io::header::Name;
use crate::io::numpy::npz;
use crate::io::parquet::file as parquet_file;
use crate::io::source::{self, Bytes};

/// Enough to tell any format by.
const START_BYTES: u64 = 512;

/// Reads a file, or standard input.
pub fn read(reading: Reading, keys: &PartitionKeys) -> Result<Parsed> {
    let path = reading.path;
    let (start, bytes) = source::peek(source::open(path)?, START_BYTES).at(path)?;
    if parquet_file::starts(&start) && path != Path::new("-") && path.is_file() {
        // On disk, only the columns that are needed have to be read.
        return parquet::read(File::open(path).at(path)?, keys, reading);
    }
    let matters = |name: &Name| name.names_nodes() || values::may_decide_links(name);
    if let Some(key) = keys.iter().map(|[key, _]| Name::new(key)).find(matters) {
        return Err(reading.fault(format!(
            "the column `{}` is in the name of its folder, and only Parquet parts are read so; save it in the files",
            key.text
        )));
    }
    read_stream(bytes, reading)
}

pub fn is_parquet(path: &Path) -> bool {
    let start = File::open(path).and_then(|file| source::peek(Box::new(file), START_BYTES));
    start.is_ok_and(|(start, _)| parquet_file::starts(&start))
}

pub fn read_stream(bytes: Bytes, reading: Reading) -> Result<Parsed> {
    let path = reading.path;
    let bytes = source::decompressed(bytes).at(path)?;
    let (start, mut bytes) = source::peek(bytes, START_BYTES).at(path)?;
    if let Some(advice) = foreign::binary(&start) {
        return Err(reading.fault(advice));
    }
    if packed::starts(&start) {
        return Err(reading.fault(
            "this is a packed graph, which serves only as the main edges, and only as a plain file",
        ));
    }
    let mut whole = || {
        let mut all = Vec::new();
        bytes.read_to_end(&mut all).at(path).map(|_| all)
    };
    if start.starts_with(npz::MAGIC) {
        let begin = |shape, entries| MatrixReader::new(shape, entries, 0, reading);
        let matrix = npz::read_matrix(Cursor::new(&whole()?[..]), begin);
        return Ok(matrix.map_err(|cause| reading.fault(cause))?.finish(None));
    }
    if parquet_file::starts(&start) {
        return parquet::read(bytes::Bytes::from(whole()?), &[], reading);
    }
    let (start, text) = source::peek(source::decoded(bytes), START_BYTES).at(path)?;
    if let Some(advice) = foreign::text(&start) {
        return Err(reading.fault(advice));
    }
    if matrix_market::starts(&start) {
        matrix_market::read(text, reading)
    } else {
        text::read(text, reading)
    }
}
