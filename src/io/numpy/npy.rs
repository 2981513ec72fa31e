//! NumPy's .npy format.

use std::io::{self, Write};

use npyz::WriterBuilder;

use super::array::Array;
use crate::graph::SparseRows;
use crate::io::matrix::{Entries, ValueReader};
use crate::io::source::Bytes;

pub const MAGIC: &[u8] = b"\x93NUMPY";

pub fn read_matrix(bytes: Bytes) -> Result<SparseRows, String> {
    let mut array = Array::open(bytes, "array")?;
    let [rows, cols] = array.shape[..] else {
        return Err("the array is not a matrix of rows and columns".into());
    };
    let mut matrix = ValueReader::new([rows, cols], array.left)?;
    for at in 0..array.left {
        let place = if array.by_column { [at % rows, at / rows] } else { [at / cols, at % cols] };
        matrix.push(place, array.number()?)?;
    }
    array.finish().map(|()| matrix.finish())
}

/// Writes a row-major f32 matrix of `cols` columns.
pub fn write_npy(out: impl Write, cols: usize, values: &[f32]) -> io::Result<()> {
    let shape = [(values.len() / cols) as u64, cols as u64];
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()
}
