//! A graph saved as it was parsed, which opens far faster than its text.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::tensors::{self, tensor, values};
use super::{EdgeList, OutputFile, ReadOptions, ReadSummary};
use crate::graph::{Attributes, Csr};
use crate::{Error, Result};

/// The key of the one note in the file's header, which the library writes first.
const MARK: &str = "xgcn-gpu graph 1";
const START: &[u8] = b"{\"__metadata__\":{\"xgcn-gpu graph ";

pub const KIND_REASON: &str = "as it was packed";

#[derive(Serialize, Deserialize)]
struct About {
    summary: ReadSummary,
    first_target: usize,
    text_ids: [bool; 2],
    /// The CRC-32 of the arrays, in the order of their names.
    checksum: u32,
}

fn checksum<'a>(arrays: impl Iterator<Item = (&'a str, &'a [u8])>) -> u32 {
    let (mut arrays, mut sum) = (Vec::from_iter(arrays), flate2::Crc::new());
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

impl EdgeList {
    /// Writes a file that [`read`](Self::read) opens without parsing, with its kind, weights and times.
    pub fn pack(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        let (file, mut arrays) =
            (OutputFile::create(path.as_ref(), force)?, tensors::of_graph(&self.ids, &self.graph));
        if let Some((links, weights, times)) = self.graph.attributes().map(Attributes::parts) {
            arrays.extend([
                ("written_offsets", tensor(Dtype::U64, &[links.offsets().len()], links.offsets())),
                ("written_targets", tensor(Dtype::U32, &[links.entries()], links.columns())),
                ("weights", tensor(Dtype::F32, &[weights.len()], weights)),
                ("times", tensor(Dtype::F64, &[times.len()], times)),
            ]);
        }
        let about = About {
            summary: self.summary.clone(),
            first_target: self.ids.first_target(),
            text_ids: self.ids.written_as_text,
            checksum: checksum(arrays.iter().map(|(name, array)| (*name, array.data()))),
        };
        let notes = HashMap::from([(MARK.to_owned(), serde_json::json!(about).to_string())]);
        tensors::write(arrays, Some(notes), &file.staged(), path.as_ref())?;
        file.commit()
    }
}

pub fn read(path: &Path, options: &ReadOptions) -> Result<EdgeList> {
    let edges = decode(&tensors::map(path)?).ok_or_else(|| {
        Error::file(path, "is a damaged packed graph, or one of a later release; pack it again")
    })?;
    super::edges::check_kind(options, edges.graph.kind())?;
    let lacks = |column: &Option<String>, has: bool| column.is_some() && !has;
    if lacks(&options.weight_column, edges.graph.has_weights())
        || lacks(&options.time_column, edges.graph.has_times())
    {
        return Err(Error::file(
            path,
            "was packed without that column; pack it again with the flag",
        ));
    }
    Ok(edges)
}

fn decode(bytes: &[u8]) -> Option<EdgeList> {
    let (file, (_, header)) =
        (SafeTensors::deserialize(bytes).ok()?, SafeTensors::read_metadata(bytes).ok()?);
    let about: About = serde_json::from_str(header.metadata().as_ref()?.get(MARK)?).ok()?;
    if checksum(file.iter().map(|(name, array)| (name, array.data()))) != about.checksum {
        return None;
    }
    let (ids, graph) =
        tensors::to_graph(&file, about.summary.kind, about.first_target, about.text_ids)?;
    let attributes = match values(&file, "written_offsets") {
        Some(offsets) => {
            let links = Csr::from_parts(offsets, values(&file, "written_targets")?, ids.len());
            let links = links.filter(|links| links.rows() == ids.len())?;
            Some(Attributes::from_parts(links, values(&file, "weights")?, values(&file, "times")?)?)
        }
        None => None,
    };
    let summary = ReadSummary { kind_reason: KIND_REASON.into(), ..about.summary };
    Some(EdgeList { ids, graph: graph.with_attributes(attributes), summary })
}
