//! Reading Parquet.

pub mod column;
pub mod file;
