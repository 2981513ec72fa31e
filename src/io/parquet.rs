//! Parquet: one file, or a folder of parts.

use std::fs::File;
use std::path::Path;

use parquet::basic::{ConvertedType, SortOrder};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::{ChunkReader, FileReader, RowGroupReader, SerializedFileReader};
use walkdir::WalkDir;

use super::columns;
use super::edges::Parsed;
use super::formats::Reading;
use super::header::Header;
use super::kind::KindHint;
use super::values::Quantity;
use crate::error::AtPath;
use crate::graph::{Key, RawEdges};
use crate::{Error, Result};

const BATCH_ROWS: usize = 1 << 16;

pub fn read_files(reading: Reading) -> Result<Parsed> {
    // Spark and others leave `_SUCCESS` and hidden checksums beside the parts.
    let is_data = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['_', '.'])
    };
    let (mut all, mut names) = (None::<Parsed>, None);
    for entry in WalkDir::new(reading.path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_data)
    {
        let entry = entry.map_err(|cause| Error::file(reading.path, cause))?;
        if entry.file_type().is_file() {
            let path = entry.path();
            let part =
                read_one(File::open(path).at(path)?, Reading { path, ..reading }, &mut names)?;
            match &mut all {
                Some(all) => all.edges.absorb(part.edges)?,
                None => all = Some(part),
            }
        }
    }
    all.ok_or_else(|| Error::file(reading.path, "is a folder with no Parquet file in it"))
}

/// The columns that are read, by name, so that the parts of a folder may order them differently.
pub struct Chosen {
    ids: [String; 2],
    values: Vec<(Quantity, String)>,
}

pub fn read_one(
    bytes: impl ChunkReader + 'static,
    reading: Reading,
    chosen: &mut Option<Chosen>,
) -> Result<Parsed> {
    let path = reading.path;
    let fault = |cause: String| Error::file(path, cause);
    let file = SerializedFileReader::new(bytes)
        .map_err(|cause| fault(format!("is not a whole Parquet file ({cause})")))?;
    let fields = file.metadata().file_metadata().schema().get_fields();
    let names: Vec<_> = fields
        .iter()
        .map(|field| field.name())
        .filter(|name| !name.starts_with("__index_level_"))
        .collect();
    let header = Header::new(&names);
    let Chosen { ids, values } = match chosen {
        Some(chosen) => chosen,
        None => chosen.insert(choose(&header, reading).map_err(fault)?),
    };
    let (mut edges, mut row) = (RawEdges::default(), 0);
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group).map_err(|cause| fault(damaged(cause)))?;
        read_group(&*group, ids, values, &mut edges, &mut row, path)?;
    }
    let positions = ids.each_ref().map(|name| header.position(name).unwrap_or(0));
    Ok(Parsed {
        edges,
        hint: header.kind_hint(positions).unwrap_or(KindHint::None),
        columns: Some(ids.clone()),
        unused_columns: names.len().saturating_sub(2 + values.len()),
    })
}

fn choose(header: &Header, reading: Reading) -> Result<Chosen, String> {
    let ids = columns::of_ids(Some(header), &[], reading.options)?;
    let name = |column: usize| {
        header
            .name(column)
            .map(str::to_owned)
            .ok_or_else(|| format!("there is no column {}", column + 1))
    };
    let values = columns::of_values(Some(header), &[], reading, ids)?;
    Ok(Chosen {
        ids: [name(ids[0])?, name(ids[1])?],
        values: values
            .into_iter()
            .map(|(quantity, column)| Ok((quantity, name(column)?)))
            .collect::<Result<_, String>>()?,
    })
}

fn read_group(
    group: &dyn RowGroupReader,
    ids: &[String; 2],
    values: &[(Quantity, String)],
    edges: &mut RawEdges,
    row: &mut usize,
    path: &Path,
) -> Result<()> {
    let names = ids.iter().chain(values.iter().map(|(_, name)| name));
    let columns = names.map(|name| Column::open(group, name)).collect::<Result<Vec<_>, _>>();
    let mut columns = columns.map_err(|cause| Error::file(path, cause))?;
    loop {
        let fault =
            |(at, cause): Fault| Error::file(path, format!("row {}: {cause}", *row + at + 1));
        let batches = columns
            .iter_mut()
            .map(Column::next_batch)
            .collect::<Result<Vec<_>, _>>()
            .map_err(fault)?;
        let rows = batches[0].len();
        if batches.iter().any(|batch| batch.len() != rows) {
            return Err(Error::file(path, "is damaged: its columns differ in length"));
        }
        if rows == 0 {
            return Ok(());
        }
        let mut pairs = Vec::with_capacity(rows);
        for at in 0..rows {
            let mut key = |column: usize| {
                batches[column]
                    .key(at, edges)
                    .map_err(|cause| fault((at, format!("`{}` {cause}", ids[column]))))
            };
            pairs.push([key(0)?, key(1)?]);
            for ((quantity, _), batch) in values.iter().zip(&batches[2..]) {
                batch.push_value(at, *quantity, edges).map_err(|cause| fault((at, cause)))?;
            }
        }
        edges.push_block(pairs);
        *row += rows;
    }
}

fn damaged(cause: parquet::errors::ParquetError) -> String {
    format!("the file is damaged ({cause})")
}

/// A row of the batch, and what is wrong with it.
type Fault = (usize, String);

struct Column<'a> {
    name: &'a str,
    reader: ColumnReader,
    unsigned: bool,
}

enum Batch {
    Whole(Vec<i128>),
    Real(Vec<f64>),
    Text(Vec<ByteArray>),
}

impl<'a> Column<'a> {
    fn open(group: &dyn RowGroupReader, name: &'a str) -> Result<Self, String> {
        let columns = group.metadata().schema_descr().columns();
        let index = columns
            .iter()
            .position(|column| column.path().parts() == [name] && column.max_rep_level() == 0);
        let index = index.ok_or_else(|| format!("there is no column `{name}` of single values; pass --source-column and --target-column"))?;
        if columns[index].converted_type() == ConvertedType::DECIMAL {
            return Err(format!(
                "column `{name}` holds decimals; cast it to integers, floats or text"
            ));
        }
        let unsigned = columns[index].sort_order() == SortOrder::UNSIGNED;
        Ok(Self { name, reader: group.get_column_reader(index).map_err(damaged)?, unsigned })
    }

    fn next_batch(&mut self) -> Result<Batch, Fault> {
        let (name, unsigned) = (self.name, self.unsigned);
        Ok(match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => Batch::Whole(next(reader, name, i128::from)?),
            ColumnReader::Int32ColumnReader(reader) if unsigned => {
                Batch::Whole(next(reader, name, |value| value.cast_unsigned().into())?)
            }
            ColumnReader::Int64ColumnReader(reader) if unsigned => {
                Batch::Whole(next(reader, name, |value| value.cast_unsigned().into())?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                Batch::Whole(next(reader, name, i128::from)?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                Batch::Whole(next(reader, name, i128::from)?)
            }
            ColumnReader::Int96ColumnReader(reader) => {
                Batch::Whole(next(reader, name, |time| time.to_micros().into())?)
            }
            ColumnReader::FloatColumnReader(reader) => Batch::Real(next(reader, name, f64::from)?),
            ColumnReader::DoubleColumnReader(reader) => {
                Batch::Real(next(reader, name, |value| value)?)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                Batch::Text(next(reader, name, |text| text)?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(_) => {
                return Err((
                    0,
                    format!("column `{name}` holds raw bytes; cast it to text or numbers"),
                ));
            }
        })
    }
}

fn next<T: DataType, Out>(
    reader: &mut ColumnReaderImpl<T>,
    name: &str,
    convert: impl Fn(T::T) -> Out,
) -> Result<Vec<Out>, Fault> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    reader
        .read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)
        .map_err(|cause| (0, damaged(cause)))?;
    match levels.iter().position(|&level| level == 0) {
        Some(at) => Err((at, format!("`{name}` is null"))),
        None => Ok(values.into_iter().map(convert).collect()),
    }
}

impl Batch {
    fn len(&self) -> usize {
        match self {
            Self::Whole(values) => values.len(),
            Self::Real(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    fn key(&self, at: usize, edges: &mut RawEdges) -> Result<Key, &'static str> {
        let whole = match self {
            Self::Whole(values) => values[at],
            // A data frame turns a column of integers into floats once it has held a null.
            Self::Real(values) if values[at].fract() == 0.0 && values[at].abs() < 9e15 => {
                values[at] as i128
            }
            Self::Real(_) => {
                return Err(
                    "is not a whole number or text, so it is no id; pass --source-column and --target-column",
                );
            }
            Self::Text(values) => {
                return match std::str::from_utf8(values[at].data()) {
                    Ok("") => Err("is empty"),
                    Ok(id) if !id.contains('\0') => Ok(edges.key(id)),
                    _ => Err("is not UTF-8 text"),
                };
            }
        };
        let small = u64::try_from(whole).ok().and_then(Key::from_number);
        Ok(small.unwrap_or_else(|| edges.key(itoa::Buffer::new().format(whole))))
    }

    fn push_value(
        &self,
        at: usize,
        quantity: Quantity,
        edges: &mut RawEdges,
    ) -> Result<(), String> {
        match self {
            Self::Whole(values) => quantity.push(values[at] as f64, edges),
            Self::Real(values) => quantity.push(values[at], edges),
            Self::Text(values) => {
                quantity.push_text(&String::from_utf8_lossy(values[at].data()), edges)
            }
        }
    }
}
