//! The input's parts become the arrays of a sound zip file, so that no checksum hides the parser.
#![no_main]

mod read;

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else { return };
    let names = if choice < 128 { ["indptr", "indices"] } else { ["row", "col"] };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, part) in
        ["format", "shape", "data"].iter().chain(&names).zip(rest.split(|&byte| byte == b'~'))
    {
        let header = part.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        archive.start_file(format!("{name}.npy"), options).unwrap();
        archive
            .write_all(&[b"\x93NUMPY\x01\x00", &(header as u16).to_le_bytes()[..], part].concat())
            .unwrap();
    }
    read::read(archive.finish().unwrap().get_ref(), choice);
});
