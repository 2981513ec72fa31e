//! NumPy's .npy format.

use std::io::{self, Write};

use npyz::WriterBuilder;

/// Writes a row-major f32 matrix of `cols` columns.
pub fn write_npy(out: impl Write, cols: usize, values: &[f32]) -> io::Result<()> {
    let shape = [(values.len() / cols) as u64, cols as u64];
    let mut writer =
        npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()
}
