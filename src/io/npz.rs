//! Sparse matrices as `scipy.sparse.save_npz` writes them: a zip file of NumPy arrays.

use std::io::{BufReader, Read, Seek};

use npyz::{DType, Endianness, NpyHeader, TypeChar};
use zip::ZipArchive;

use super::edges::Parsed;
use super::formats::Reading;
use super::matrix::MatrixReader;
use super::source;
use crate::{Error, Result};

const HEADER_BYTES: u64 = 512;

pub fn read<R: Read + Seek + Clone + Send>(bytes: R, reading: Reading) -> Result<Parsed> {
    let archive = ZipArchive::new(bytes)
        .map_err(|cause| format!("this zip or .npz file is truncated or damaged: {cause}"));
    archive
        .and_then(|archive| read_matrix(archive, reading))
        .map_err(|cause| Error::file(reading.path, cause))
}

fn read_matrix<R: Read + Seek + Clone + Send>(
    archive: ZipArchive<R>,
    reading: Reading,
) -> Result<Parsed, String> {
    let has = |name: &str| archive.index_for_name(name).is_some();
    if has("xl/workbook.xml") {
        return Err("this is an Excel workbook; save the sheet as CSV".into());
    }
    if !has("format.npy") || !has("shape.npy") {
        return Err("this zip file is not a matrix from scipy.sparse.save_npz; unpack it, and name the edge list inside".into());
    }
    // Each array that is read side by side with others needs an archive of its own.
    let [mut first, mut second, mut third] = [(); 3].map(|()| archive.clone());
    let format = Array::open(&mut first, "format")?.text()?;
    let mut sizes = Array::open(&mut first, "shape")?;
    if sizes.left != 2 {
        return Err("the array is not a matrix of rows and columns".into());
    }
    let shape = [sizes.index()?, sizes.index()?];
    drop(sizes);
    let [outer, inner] = match format.as_str() {
        "csr" | "csc" => ["indptr", "indices"],
        "coo" => ["row", "col"],
        other => {
            return Err(format!("the matrix is in {other:?} format; save it after `.tocsr()`"));
        }
    };
    let (mut outer, mut inner) =
        (Array::open(&mut first, outer)?, Array::open(&mut second, inner)?);
    let mut values = Array::open(&mut third, "data")?;
    let mut matrix = MatrixReader::new(shape, values.left, 0, reading)?;
    let misfit = || "the file is damaged: its arrays do not fit together".to_owned();
    if format == "coo" {
        while values.left > 0 {
            matrix.push([outer.index()?, inner.index()?], values.number()?)?;
        }
    } else {
        let (by_column, mut start) = (format == "csc", outer.index()?);
        if start != 0 || outer.left != shape[usize::from(by_column)] {
            return Err(misfit());
        }
        for line in 0..outer.left {
            let end = outer.index()?;
            for _ in 0..end.checked_sub(start).ok_or_else(misfit)? {
                let other = inner.index()?;
                matrix.push(
                    if by_column { [other, line] } else { [line, other] },
                    values.number()?,
                )?;
            }
            start = end;
        }
    }
    [outer, inner, values].into_iter().try_for_each(Array::finish)?;
    Ok(matrix.finish(None, 1))
}

/// One array, read an element at a time, so that its declared length allocates nothing.
struct Array<'a> {
    name: &'static str,
    bytes: BufReader<source::Bytes<'a>>,
    left: u64,
    kind: TypeChar,
    size: usize,
    big_endian: bool,
}

impl<'a> Array<'a> {
    fn open<R: Read + Seek + Send>(
        archive: &'a mut ZipArchive<R>,
        name: &'static str,
    ) -> Result<Self, String> {
        let file = archive.by_name(&format!("{name}.npy")).map_err(|cause| damaged(name, cause))?;
        let (start, bytes) =
            source::peek(Box::new(file), HEADER_BYTES).map_err(|cause| damaged(name, cause))?;
        // The library's parser takes long over nested brackets, believes any declared length, and
        // overflows on the product of a shape.
        let text = start
            .get(10..)
            .unwrap_or_default()
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        let brackets = text.iter().filter(|byte| b"([{".contains(byte));
        let shape = text.iter().skip_while(|&&byte| byte != b'(').take_while(|&&byte| byte != b')');
        let has_axes = shape.skip_while(|&&byte| byte != b',').any(u8::is_ascii_digit);
        let declared =
            start.get(8..10).map(|length| usize::from(length[0]) + 256 * usize::from(length[1]));
        if !start.starts_with(b"\x93NUMPY\x01")
            || !brackets.eq(b"{(")
            || has_axes
            || declared != Some(text.len() + 1)
        {
            return Err(damaged(name, "it is not a plain NumPy array"));
        }
        let mut bytes = BufReader::new(bytes);
        let header = NpyHeader::from_reader(&mut bytes).map_err(|cause| damaged(name, cause))?;
        match (header.dtype(), header.shape()) {
            (DType::Plain(of), [] | [_]) => Ok(Self {
                name,
                bytes,
                left: header.len(),
                kind: of.type_char(),
                size: of.num_bytes().unwrap_or(0),
                big_endian: of.endianness() == Endianness::Big,
            }),
            _ => Err(damaged(name, "it is not a list of numbers")),
        }
    }

    fn number(&mut self) -> Result<f64, String> {
        self.left =
            self.left.checked_sub(1).ok_or_else(|| damaged(self.name, "it is too short"))?;
        let mut word = [0; 8];
        let unknown =
            || format!("`{}` holds neither integers nor floats of 32 or 64 bits", self.name);
        let own = word.get_mut(..self.size).filter(|own| !own.is_empty()).ok_or_else(unknown)?;
        self.bytes.read_exact(own).map_err(|cause| damaged(self.name, cause))?;
        if self.big_endian {
            own.reverse();
        }
        let (bits, spare) = (u64::from_le_bytes(word), 64 - 8 * self.size);
        match (self.kind, self.size) {
            (TypeChar::Bool | TypeChar::Uint, _) => Ok(bits as f64),
            (TypeChar::Int, _) => Ok(((bits << spare).cast_signed() >> spare) as f64),
            (TypeChar::Float, 4) => Ok(f32::from_bits(bits as u32).into()),
            (TypeChar::Float, 8) => Ok(f64::from_bits(bits)),
            _ => Err(unknown()),
        }
    }

    fn index(&mut self) -> Result<u64, String> {
        let number = self.number()?;
        match number >= 0.0 && self.kind != TypeChar::Float {
            true => Ok(number as u64),
            false => Err(damaged(self.name, format!("{number} is not an index"))),
        }
    }

    /// A short word, in bytes or in UTF-32.
    fn text(self) -> Result<String, String> {
        let letters = self.bytes.take(64).bytes().filter(|byte| !matches!(byte, Ok(0)));
        letters
            .map(|byte| byte.map(char::from))
            .collect::<Result<_, _>>()
            .map_err(|cause| damaged(self.name, cause))
    }

    /// Reading past the end checks the array's checksum.
    fn finish(mut self) -> Result<(), String> {
        match (self.left, self.bytes.read(&mut [0])) {
            (0, Ok(0)) => Ok(()),
            (_, Err(cause)) => Err(damaged(self.name, cause)),
            _ => Err(damaged(self.name, "it is too long")),
        }
    }
}

fn damaged(array: &str, cause: impl std::fmt::Display) -> String {
    format!("the array `{array}` is damaged: {cause}")
}
