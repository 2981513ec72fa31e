//! Parquet: one file, or a folder of parts.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{ChunkReader, FileReader, RowGroupReader, SerializedFileReader};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use walkdir::WalkDir;

use super::edges::Parsed;
use super::formats::Reading;
use super::header::Header;
use super::kind::KindHint;
use super::parquet_column::{Batch, Column, Fault, damaged};
use super::values::Quantity;
use super::{Frame, columns};
use crate::error::AtPath;
use crate::graph::RawEdges;
use crate::{Error, Result};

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
            let keys = partition_keys(path.strip_prefix(reading.path).unwrap_or(path));
            let part = read_one(
                File::open(path).at(path)?,
                Reading { path, ..reading },
                &keys,
                &mut names,
            )?;
            match &mut all {
                Some(all) => all.edges.absorb(part.edges)?,
                None => all = Some(part),
            }
        }
    }
    all.ok_or_else(|| Error::file(reading.path, "is a folder with no Parquet file in it"))
}

/// One file, whose columns are read as they are asked for.
pub fn as_frame(bytes: bytes::Bytes, path: &Path) -> Result<Frame> {
    let file = open(bytes, path)?;
    let (about, owned) = (file.metadata().file_metadata(), path.to_owned());
    // An index without a name comes first, as it does in a data frame's CSV.
    let index = about
        .schema()
        .get_fields()
        .iter()
        .map(|field| field.name())
        .find(|&name| name == "__index_level_0__");
    let names: Vec<_> = index.into_iter().chain(column_names(about)).map(String::from).collect();
    let header = names
        .iter()
        .map(|name| if Some(name.as_str()) == index { String::new() } else { name.clone() })
        .collect();
    let mut frame = Frame::new(header, move |at| {
        whole_column(&file, &names[at]).map_err(|cause| Error::file(&owned, cause))
    });
    frame.name = path.display().to_string();
    Ok(frame)
}

fn open<R: ChunkReader + 'static>(bytes: R, path: &Path) -> Result<SerializedFileReader<R>> {
    SerializedFileReader::new(bytes)
        .map_err(|cause| Error::file(path, format!("is not a whole Parquet file ({cause})")))
}

fn whole_column(file: &impl FileReader, name: &str) -> Result<super::Column, String> {
    let (mut wholes, mut reals, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for group in 0..file.num_row_groups() {
        let mut column = Column::open(&*file.get_row_group(group).map_err(damaged)?, name)?;
        loop {
            match column.next_batch().map_err(|(_, cause)| cause)? {
                batch if batch.len() == 0 => break,
                Batch::Whole(values) => wholes.extend(values),
                Batch::Real(values) => reals.extend(values),
                Batch::Text(values) => texts.extend(
                    values.iter().map(|text| String::from_utf8_lossy(text.data()).into_owned()),
                ),
            }
        }
    }
    let integers = texts.is_empty();
    Ok(match wholes.iter().map(|&whole| i64::try_from(whole)).collect() {
        _ if !reals.is_empty() => super::Column::Reals(reals),
        Ok(values) if integers => super::Column::Integers(values),
        _ => {
            texts.extend(wholes.iter().map(i128::to_string));
            super::Column::Texts { codes: (0..texts.len() as i64).collect(), texts, integers }
        }
    })
}

/// A folder named `key=value` gives every row in it that column.
fn partition_keys(part: &Path) -> Vec<[String; 2]> {
    let folders = part.parent().into_iter().flatten();
    let keys = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    keys.map(|(key, value)| {
        [key, value].map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned())
    })
    .collect()
}

/// The columns as a data frame shows them: its named index first, and an unnamed one not at all.
fn column_names(about: &FileMetaData) -> Vec<&str> {
    let pandas =
        about.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
    let pandas: Value = pandas
        .and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok())
        .unwrap_or_default();
    let place_in_index =
        |name: &str| pandas["index_columns"].as_array()?.iter().position(|column| column == name);
    let names = about.schema().get_fields().iter().map(|field| field.name());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with("__index_level_")).collect();
    names.sort_by_key(|name| place_in_index(name).unwrap_or(usize::MAX));
    names
}

/// The columns that are read, by name, so that the parts of a folder may order them differently.
pub struct Chosen {
    ids: [String; 2],
    values: Vec<(Quantity, String)>,
}

pub fn read_one(
    bytes: impl ChunkReader + 'static,
    reading: Reading,
    keys: &[[String; 2]],
    chosen: &mut Option<Chosen>,
) -> Result<Parsed> {
    let path = reading.path;
    let fault = |cause: String| Error::file(path, cause);
    let file = open(bytes, path)?;
    let mut names = column_names(file.metadata().file_metadata());
    let stored = names.len();
    names.extend(keys.iter().map(|[key, _]| key.as_str()));
    let header = Header::new(&names);
    let Chosen { ids, values } = match chosen {
        Some(chosen) => chosen,
        None => chosen.insert(choose(&header, stored..names.len(), reading).map_err(fault)?),
    };
    let (mut edges, mut row) = (RawEdges::default(), 0);
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group).map_err(|cause| fault(damaged(cause)))?;
        read_group(&*group, keys, ids, values, &mut edges, &mut row, path)?;
    }
    let positions = ids.each_ref().map(|name| header.position(name).unwrap_or(0));
    Ok(Parsed {
        edges,
        hint: header.kind_hint(positions).unwrap_or(KindHint::None),
        columns: Some(ids.clone()),
        unused_columns: names.len().saturating_sub(2 + values.len()),
    })
}

fn choose(header: &Header, mut keys: Range<usize>, reading: Reading) -> Result<Chosen, String> {
    let ids = columns::of_ids(Some(header), &[], reading.options)?;
    let guessed = reading.options.source_column.is_none()
        && !ids.iter().all(|&column| header.names_nodes(column));
    if guessed && keys.any(|key| !header.is_attribute(key)) {
        return Err("the folder is partitioned by a column that could hold ids; pass --source-column and --target-column".into());
    }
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
    keys: &[[String; 2]],
    ids: &[String; 2],
    values: &[(Quantity, String)],
    edges: &mut RawEdges,
    row: &mut usize,
    path: &Path,
) -> Result<()> {
    let names = ids.iter().chain(values.iter().map(|(_, name)| name));
    let value_of =
        |name: &String| keys.iter().find(|[key, _]| key == name).map(|[_, value]| value.as_str());
    let stored = names.clone().filter(|name| value_of(name).is_none());
    let columns = stored.map(|name| Column::open(group, name)).collect::<Result<Vec<_>, _>>();
    let mut columns = columns.map_err(|cause| Error::file(path, cause))?;
    loop {
        let fault =
            |(at, cause): Fault| Error::file(path, format!("row {}: {cause}", *row + at + 1));
        let mut batches = columns
            .iter_mut()
            .map(Column::next_batch)
            .collect::<Result<Vec<_>, _>>()
            .map_err(fault)?;
        let rows = batches
            .first()
            .ok_or_else(|| {
                Error::file(path, "both ids are names of its folders, so it holds neither")
            })?
            .len();
        for (at, value) in names.clone().map(value_of).enumerate() {
            // Writers name the folder of null keys so.
            if let Some(value) =
                value.map(|value| if value == "__HIVE_DEFAULT_PARTITION__" { "" } else { value })
            {
                batches.insert(at, Batch::Text(vec![value.into(); rows]));
            }
        }
        if batches.iter().any(|batch| batch.len() != rows) {
            return Err(Error::file(path, "is damaged: its columns differ in length"));
        }
        if rows == 0 {
            return Ok(());
        }
        for (column, is_text) in edges.written_as_text.iter_mut().enumerate() {
            *is_text =
                matches!(batches[column], Batch::Text(_)) && value_of(&ids[column]).is_none();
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
