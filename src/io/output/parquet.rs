//! Rows into a Parquet file, a bounded group at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, FloatType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::fields::Cell;

const GROUP_CELLS: usize = 1 << 21;

pub struct ParquetTable<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    rows: usize,
}

/// Only the list of the column's kind is used.
#[derive(Default)]
struct Column {
    texts: Vec<ByteArray>,
    counts: Vec<i64>,
    numbers: Vec<f32>,
}

impl<W: Write + Send> ParquetTable<W> {
    pub fn new(out: W, columns: &[(&str, Cell)]) -> io::Result<Self> {
        let fields = columns.iter().map(|(name, kind)| {
            let field = match kind {
                Cell::Text(_) => Type::primitive_type_builder(name, Physical::BYTE_ARRAY)
                    .with_logical_type(Some(LogicalType::String)),
                Cell::Count(_) => Type::primitive_type_builder(name, Physical::INT64),
                Cell::Number(_) => Type::primitive_type_builder(name, Physical::FLOAT),
            };
            field.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
        });
        let schema = Type::group_type_builder("schema")
            .with_fields(fields.collect::<Result<_, _>>()?)
            .build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
        Ok(Self { file, columns: columns.iter().map(|_| Column::default()).collect(), rows: 0 })
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            match *cell {
                Cell::Text(text) => column.texts.push(text.into()),
                Cell::Count(count) => column.counts.push(count as i64),
                Cell::Number(number) => column.numbers.push(number),
            }
        }
        self.rows += 1;
        if self.rows * cells.len() >= GROUP_CELLS { self.write_group() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.write_group()?;
        }
        self.file.into_inner()?.flush()
    }

    fn write_group(&mut self) -> io::Result<()> {
        let mut group = self.file.next_row_group()?;
        for Column { texts, counts, numbers } in self.columns.iter_mut().map(std::mem::take) {
            let mut column = group.next_column()?.expect("the schema has every column");
            if !texts.is_empty() {
                column.typed::<ByteArrayType>().write_batch(&texts, None, None)?;
            } else if !counts.is_empty() {
                column.typed::<Int64Type>().write_batch(&counts, None, None)?;
            } else {
                column.typed::<FloatType>().write_batch(&numbers, None, None)?;
            }
            column.close()?;
        }
        self.rows = 0;
        Ok(group.close().map(drop)?)
    }
}
