//! One column of a Parquet row group, a batch at a time, as ids or as values.

use parquet::basic::{ConvertedType, LogicalType, SortOrder, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescriptor;

use super::values::{Quantity, real_key, text_key};
use crate::graph::{Key, RawEdges};

const BATCH_ROWS: usize = 1 << 16;

pub fn damaged(cause: parquet::errors::ParquetError) -> String {
    format!("the file is damaged ({cause})")
}

/// A row of the batch, and what is wrong with it.
pub type Fault = (usize, String);

pub struct Column<'a> {
    name: &'a str,
    reader: ColumnReader,
    unsigned: bool,
    /// What a stored integer counts, if not ones: seconds for a time, or a decimal's last place.
    unit: Option<f64>,
    is_uuid: bool,
    is_decimal: bool,
}

pub enum Batch {
    Whole(Vec<i128>),
    Real(Vec<f64>),
    Text(Vec<ByteArray>),
}

impl<'a> Column<'a> {
    pub fn open(group: &dyn RowGroupReader, name: &'a str) -> Result<Self, String> {
        let columns = group.metadata().schema_descr().columns();
        let index = columns
            .iter()
            .position(|column| column.path().parts() == [name] && column.max_rep_level() == 0);
        let index = index.ok_or_else(|| format!("there is no column `{name}` of single values; pass --source-column and --target-column"))?;
        let column = &columns[index];
        Ok(Self {
            name,
            reader: group.get_column_reader(index).map_err(damaged)?,
            unsigned: column.sort_order() == SortOrder::UNSIGNED,
            unit: unit_of(column),
            is_uuid: column.logical_type_ref() == Some(&LogicalType::Uuid),
            is_decimal: column.converted_type() == ConvertedType::DECIMAL,
        })
    }

    pub fn next_batch(&mut self) -> Result<Batch, Fault> {
        Ok(match (self.next_as_stored()?, self.unit) {
            (Batch::Whole(counts), Some(unit)) => {
                Batch::Real(counts.into_iter().map(|count| count as f64 * unit).collect())
            }
            (batch, _) => batch,
        })
    }

    fn next_as_stored(&mut self) -> Result<Batch, Fault> {
        let Self { name, unsigned, is_uuid, is_decimal, .. } = *self;
        Ok(match &mut self.reader {
            ColumnReader::FixedLenByteArrayColumnReader(reader) if is_decimal => {
                Batch::Whole(next(reader, name, |bytes| big_endian(bytes.data()))?)
            }
            ColumnReader::ByteArrayColumnReader(reader) if is_decimal => {
                Batch::Whole(next(reader, name, |bytes| big_endian(bytes.data()))?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) if is_uuid => {
                Batch::Text(next(reader, name, |bytes| uuid(bytes.data()))?)
            }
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
                Batch::Real(next(reader, name, |time| time.to_micros() as f64 / 1e6)?)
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
                    format!(
                        "column `{name}` is of a type that is not read; cast it to text, integers or float32"
                    ),
                ));
            }
        })
    }
}

fn unit_of(column: &ColumnDescriptor) -> Option<f64> {
    match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::DATE, _) => Some(86_400.0),
        (ConvertedType::TIMESTAMP_MILLIS, _) => Some(1e-3),
        (ConvertedType::TIMESTAMP_MICROS, _) => Some(1e-6),
        (ConvertedType::DECIMAL, _) if column.type_scale() > 0 => {
            Some(0.1f64.powi(column.type_scale()))
        }
        (_, Some(LogicalType::Timestamp(time))) => Some(match time.unit {
            TimeUnit::MILLIS => 1e-3,
            TimeUnit::MICROS => 1e-6,
            _ => 1e-9,
        }),
        _ => None,
    }
}

/// In two's complement.
fn big_endian(bytes: &[u8]) -> i128 {
    let sign = -i128::from(bytes.first().is_some_and(|&first| first >= 0x80));
    bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte))
}

fn uuid(bytes: &[u8]) -> ByteArray {
    let digits = bytes.iter().enumerate().map(|(at, byte)| {
        format!("{}{byte:02x}", if [4, 6, 8, 10].contains(&at) { "-" } else { "" })
    });
    digits.collect::<String>().into_bytes().into()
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
    pub fn len(&self) -> usize {
        match self {
            Self::Whole(values) => values.len(),
            Self::Real(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    pub fn key(&self, at: usize, edges: &mut RawEdges) -> Result<Key, &'static str> {
        match self {
            Self::Whole(values) => Ok(edges.integer_key(values[at])),
            Self::Real(values) => real_key(values[at], edges),
            Self::Text(values) => text_key(values[at].data(), edges),
        }
    }

    pub fn push_value(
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
