//! A Parquet file's columns, as a data frame shows them.

use std::path::Path;

use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{ChunkReader, FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::column::{BATCH_ROWS, Column as StoredColumn, damaged};
use crate::io::frame::{Column, Frame};
use crate::io::source;
use crate::io::value::Value;
use crate::{Error, Result};

pub fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1") && source::is_binary(bytes)
}

pub fn open<R: ChunkReader + 'static>(bytes: R, path: &Path) -> Result<SerializedFileReader<R>> {
    SerializedFileReader::new(bytes)
        .map_err(|cause| Error::file(path, format!("is not a whole Parquet file ({cause})")))
}

/// A named index comes first, and an unnamed one not at all.
pub fn column_names(about: &FileMetaData) -> Vec<&str> {
    let pandas =
        about.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
    let pandas: serde_json::Value = pandas
        .and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok())
        .unwrap_or_default();
    let place_in_index =
        |name: &str| pandas["index_columns"].as_array()?.iter().position(|column| column == name);
    let names = about.schema().get_fields().iter().map(|field| field.name());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with("__index_level_")).collect();
    names.sort_by_key(|name| place_in_index(name).unwrap_or(usize::MAX));
    names
}

/// One file, whose columns are read as they are asked for.
pub fn as_frame(bytes: bytes::Bytes, path: &Path) -> Result<Frame> {
    const UNNAMED_INDEX: &str = "__index_level_0__";
    let file = open(bytes, path)?;
    let about = file.metadata().file_metadata();
    // An index without a name comes first, as it does in a data frame's CSV.
    let mut stored = about.schema().get_fields().iter().map(|field| field.name());
    let index = stored.find(|&name| name == UNNAMED_INDEX);
    let names: Vec<_> = index.into_iter().chain(column_names(about)).map(String::from).collect();
    let header = names.iter().map(|name| name.replace(UNNAMED_INDEX, "")).collect();
    let owned_path = path.to_owned();
    let mut frame = Frame::new(header, move |at| {
        whole_column(&file, &names[at]).map_err(|cause| Error::file(&owned_path, cause))
    });
    frame.name = path.display().to_string();
    Ok(frame)
}

fn whole_column(file: &impl FileReader, name: &str) -> Result<Column, String> {
    let schema = file.metadata().file_metadata().schema();
    if let Some(field) =
        schema.get_fields().iter().find(|field| field.name() == name && field.is_group())
    {
        let only = Type::group_type_builder(schema.name()).with_fields(vec![field.clone()]);
        return lists_as_text(file, only.build().map_err(damaged)?);
    }
    let mut batches = Vec::new();
    for group in 0..file.num_row_groups() {
        let mut column = StoredColumn::open(&*file.get_row_group(group).map_err(damaged)?, name)?;
        while let batch = column.next_batch(BATCH_ROWS)?
            && batch.rows() > 0
        {
            batches.push(batch);
        }
    }
    let values =
        || batches.iter().flat_map(|batch| (0..batch.rows()).map(move |row| batch.value(row)));
    let as_integer = |value: Value| match value {
        Value::Whole(whole) => i64::try_from(whole).ok(),
        _ => None,
    };
    let as_real = |value: Value| match value {
        Value::Missing => Some(f64::NAN),
        Value::Whole(whole) => Some(whole as f64).filter(|&real| real as i128 == whole),
        Value::Real(real) | Value::Time(real) => Some(real),
        Value::Single(real) => Some(real.into()),
        Value::Text(_) => None,
    };
    let as_single = |value: Value| match value {
        Value::Missing => Some(f32::NAN),
        Value::Single(real) => Some(real),
        _ => None,
    };
    if let Some(integers) = values().map(as_integer).collect() {
        return Ok(Column::Integers(integers));
    }
    if let Some(singles) = values().map(as_single).collect() {
        return Ok(Column::Singles(singles));
    }
    let are_integers = values().all(|value| matches!(value, Value::Whole(_)));
    if !are_integers && let Some(reals) = values().map(as_real).collect() {
        return Ok(Column::Reals(reals));
    }
    let texts: Vec<_> = values().map(Value::to_text).collect();
    Ok(Column::Texts { codes: (0..texts.len() as i64).collect(), texts, integers: are_integers })
}

/// The one column of `projection`, which holds lists. Each is written like `["a", "b"]`.
fn lists_as_text(file: &impl FileReader, projection: Type) -> Result<Column, String> {
    let mut texts = Vec::new();
    for row in file.get_row_iter(Some(projection)).map_err(damaged)? {
        let cell = row.map_err(damaged)?.into_columns().pop();
        let filled = cell.map(|(_, field)| field).filter(|field| *field != Field::Null);
        texts.push(filled.map_or_default(|field| field.to_string()));
    }
    Ok(Column::Texts { codes: (0..texts.len() as i64).collect(), texts, integers: false })
}
