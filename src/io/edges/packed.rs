//! A graph saved as it was parsed, which opens far faster than its text.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use super::options::ReadOptions;
use super::summary::{PACKED_REASON, ReadSummary};
use crate::error::AtPath;
use crate::graph::{Graph, IdType, Ids, Layout};
use crate::io::output::OutputFile;
use crate::io::tensors;
use crate::{Error, Result};

/// The key of the one note in the file's header, which the library writes first.
const MARK: &str = "xgcn-gpu graph 1";
const START: &[u8] = b"{\"__metadata__\":{\"xgcn-gpu graph ";

#[derive(Serialize, Deserialize)]
struct About {
    summary: ReadSummary,
    first_target: usize,
    text_ids: [bool; 2],
    layout: Option<Box<Layout>>,
    /// The CRC-32 of the arrays, in the order of their names.
    checksum: u32,
}

fn checksum<'a>(arrays: impl Iterator<Item = (&'a str, &'a [u8])>) -> u32 {
    let mut arrays = Vec::from_iter(arrays);
    let mut sum = flate2::Crc::new();
    arrays.sort_by_key(|&(name, _)| name);
    arrays.into_iter().for_each(|(_, bytes)| sum.update(bytes));
    sum.sum()
}

pub fn starts(bytes: &[u8]) -> bool {
    bytes.get(8..).is_some_and(|header| header.starts_with(START))
}

pub fn is_at(path: &Path) -> bool {
    let mut start = [0; 64];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && starts(&start)
}

pub fn write(
    ids: &Ids,
    graph: &Graph,
    summary: &ReadSummary,
    path: &Path,
    force: bool,
) -> Result<()> {
    let file = OutputFile::create(path, force)?;
    let arrays = tensors::of_graph(ids, graph);
    let about = About {
        summary: summary.clone(),
        first_target: ids.first_target(),
        text_ids: ids.types.map(|id_type| id_type == IdType::Text),
        layout: ids.layout.clone(),
        checksum: checksum(arrays.iter().map(|(name, array)| (*name, array.data()))),
    };
    let notes = HashMap::from([(MARK.to_owned(), serde_json::json!(about).to_string())]);
    tensors::write(arrays, Some(notes), &file.staged(), path)?;
    file.commit()
}

pub fn read(path: &Path, options: &ReadOptions) -> Result<(Ids, Graph, ReadSummary)> {
    let map = std::fs::File::open(path).and_then(|file| tensors::map(&file)).at(path)?;
    let (ids, graph, summary) = decode(&map).ok_or_else(|| {
        Error::file(path, "is a damaged packed graph, or one of a later release; pack it again")
    })?;
    options.check(Some(graph.kind()))?;
    let layout = ids.layout.as_deref().cloned().unwrap_or_default();
    let lacks = [
        options.weight_column.is_some() && !graph.has_weights(),
        options.time_column.is_some() && !graph.has_times(),
        options.label_column.is_some() && layout.label.is_none(),
        options.min_weight.is_some() && options.min_weight != layout.min_weight,
        options.every_row && summary.skipped.low_value > 0 && !layout.every_row,
    ];
    if lacks.contains(&true) {
        return Err(Error::file(
            path,
            "was packed without that column or value; pack it again with the flag",
        ));
    }
    Ok((ids, graph, summary))
}

fn decode(bytes: &[u8]) -> Option<(Ids, Graph, ReadSummary)> {
    let file = SafeTensors::deserialize(bytes).ok()?;
    let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
    let about: About = serde_json::from_str(header.metadata().as_ref()?.get(MARK)?).ok()?;
    if checksum(file.iter().map(|(name, array)| (name, array.data()))) != about.checksum {
        return None;
    }
    let id_types = about.text_ids.map(IdType::of_column);
    let (mut ids, graph) =
        tensors::to_graph(&file, about.summary.kind, about.first_target, id_types)?;
    ids.layout = about.layout;
    let summary = ReadSummary { kind_reason: PACKED_REASON.into(), ..about.summary };
    Some((ids, graph, summary))
}
