//! Reading delimited text in bounded blocks, on all cores.

use std::io::Read;

use rayon::prelude::*;

use super::dialect::{Dialect, Layout};
use super::edges::Parsed;
use super::fields::first_line;
use super::formats::Reading;
use super::rows::{self, OPEN_QUOTE};
use super::source::Bytes;
use crate::error::AtPath;
use crate::graph::RawEdges;
use crate::{Error, Result};

/// Also how much is read at a time.
pub const MAX_LINE_BYTES: usize = 16 << 20;
pub const LONG_ROW: &str = "a row is longer than 16 MiB";
const SAMPLE_BYTES: usize = 1 << 20;
const TASK_BYTES: usize = 1 << 20;

pub fn read(mut text: Bytes, reading: Reading) -> Result<Parsed> {
    let path = reading.path;
    let mut buffer = Vec::new();
    let mut fill = |buffer: &mut Vec<u8>| -> Result<bool> {
        Ok(text.by_ref().take(MAX_LINE_BYTES as u64).read_to_end(buffer).at(path)? < MAX_LINE_BYTES)
    };
    let mut ended = fill(&mut buffer)?;
    if buffer.iter().take(1024).any(|&byte| byte == 0) {
        return Err(Error::file(
            path,
            "this is not a text file; save it as UTF-8 text with one edge a line",
        ));
    }
    if !ended && whole_lines(&buffer) == 0 {
        return Err(Error::line(path, 1, LONG_ROW));
    }
    let sample = tasks(&buffer, SAMPLE_BYTES).next().unwrap_or_default();
    let dialect =
        Dialect::sniff(sample, reading).map_err(|(line, cause)| Error::line(path, line, cause))?;

    let (mut edges, (mut done, mut line)) = (RawEdges::default(), dialect.start);
    loop {
        let lines =
            &buffer[done..if ended { buffer.len() } else { whole_lines(&buffer).max(done) }];
        // A quoted id may hold line breaks, so text with quotes cannot be cut at any line.
        let task_bytes =
            if memchr::memchr(b'"', lines).is_some() { lines.len() } else { TASK_BYTES };
        let parts: Vec<_> = tasks(lines, task_bytes).collect();
        for block in parts.par_iter().map(|part| rows::parse(part, &dialect)).collect::<Vec<_>>() {
            let block = block.map_err(|(at, cause)| Error::line(path, line + at, cause))?;
            (done, line) = (done + block.bytes, line + block.lines);
            edges.absorb(block.edges)?;
        }
        match buffer.len() - done {
            0 if ended => break,
            _ if ended => return Err(Error::line(path, line, OPEN_QUOTE)),
            MAX_LINE_BYTES.. => return Err(Error::line(path, line, LONG_ROW)),
            _ => buffer.drain(..std::mem::take(&mut done)).for_each(drop),
        }
        ended = fill(&mut buffer)?;
    }
    let unused_columns = match dialect.layout {
        Layout::Edges { width: Some(width), .. } => {
            width.filled.saturating_sub(2 + dialect.values.len())
        }
        _ => 0,
    };
    let columns = match (dialect.layout, &dialect.header) {
        (Layout::Edges { columns, .. }, Some(header)) => {
            Some(columns.map(|at| header.name(at).unwrap_or_default().to_owned()))
        }
        _ => None,
    };
    Ok(Parsed { edges, hint: dialect.hint, columns, unused_columns })
}

/// The length of the lines that are sure to be complete. A last `\r` may yet get its `\n`.
fn whole_lines(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map_or(0, |at| at + 1)
}

/// Pieces of about `bytes` bytes that end where lines do.
fn tasks(mut text: &[u8], bytes: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let near = bytes.min(text.len());
        text.split_off(..near + first_line(&text[near..]).1).filter(|piece| !piece.is_empty())
    })
}
