//! Delimited text: its fields, its first rows, and its separator.

pub mod fields;
pub mod sample;
pub mod separator;
