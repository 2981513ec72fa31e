//! From a file's bytes to UTF-8 text. Content decides, never the name.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Result;
use crate::error::AtPath;

pub type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Bytes<'static>> {
    match path == Path::new("-") {
        true => Ok(Box::new(io::stdin())),
        false => Ok(Box::new(File::open(path).at(path)?)),
    }
}

/// The first `len` bytes, and a reader that still starts with them.
pub fn peek(mut bytes: Bytes<'_>, len: u64) -> io::Result<(Vec<u8>, Bytes<'_>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(len).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

pub fn decompressed(bytes: Bytes<'_>) -> io::Result<Bytes<'_>> {
    let (magic, bytes) = peek(bytes, 4)?;
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        // A frame, or one to skip, as `pzstd` writes first.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(bytes)?)
        }
        _ => bytes,
    })
}

/// A byte-order mark selects UTF-16 or UTF-8, and is dropped.
pub fn decoded(bytes: Bytes<'_>) -> Bytes<'_> {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}
