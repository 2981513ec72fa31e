//! A run's files. docs/run-folder.md describes the format.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufReader};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::{Record, Run};
use crate::error::AtPath;
use crate::graph::Kind;
use crate::host::Values;
use crate::io::OutputFolder;
use crate::io::tensors::{self, Tensors, tensor, values};
use crate::ops::NODE_TRAITS;
use crate::rank::{Embeddings, Heuristic, Reranker, Roles, Scorer};
use crate::{Error, Result};

/// Each version only adds to the one before, so one reader opens them all.
pub(super) const FORMAT_VERSION: u32 = 2;
pub(super) const MANIFEST: &str = "run.json";
pub(super) const GRAPH: &str = "graph.safetensors";
pub(super) const MODEL: &str = "model.safetensors";
pub(super) const CHECKPOINT: &str = "checkpoint.zip";
/// Vectors of fewer bytes are copied.
const LEAST_MAPPED_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u32,
    kind: Kind,
    first_target: usize,
    /// Present for a model that learns nothing, which has no model file.
    #[serde(skip_serializing_if = "Option::is_none")]
    heuristic: Option<Heuristic>,
    /// For sources and for targets: a typed column held the ids as text.
    #[serde(default)]
    text_ids: [bool; 2],
    /// The CRC-32 of each other file.
    checksums: BTreeMap<String, u32>,
    #[serde(flatten)]
    record: Record,
}

pub(super) fn write(output: &OutputFolder, run: &Run) -> Result<()> {
    let mut checksums =
        BTreeMap::from([write_tensors(output, GRAPH, tensors::of_graph(&run.ids, &run.graph))?]);
    let heuristic = match &run.scorer {
        Scorer::Heuristic(heuristic) => Some(*heuristic),
        Scorer::Embeddings(Embeddings { dim, vectors }) => {
            let roles = ["source", "target"].into_iter().zip(vectors.iter());
            let model = roles.map(|(role, values)| {
                (role, tensor(Dtype::F32, &[run.graph.nodes(), *dim], values))
            });
            let reranker = run.reranker.iter().flat_map(|Reranker { weights, traits }| {
                [
                    ("reranker", tensor(Dtype::F32, &[Reranker::ROWS, Reranker::HIDDEN], weights)),
                    ("traits", tensor(Dtype::F32, &[run.graph.nodes(), NODE_TRAITS], traits)),
                ]
            });
            checksums.extend([write_tensors(output, MODEL, model.chain(reranker).collect())?]);
            None
        }
    };
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        kind: run.graph.kind(),
        first_target: run.graph.targets().start,
        heuristic,
        text_ids: run.ids.written_as_text,
        checksums,
        record: run.record.clone(),
    };
    output.write(MANIFEST, |out| Ok(serde_json::to_writer_pretty(out, &manifest)?))
}

/// Returns the file's name and checksum.
fn write_tensors(output: &OutputFolder, name: &str, arrays: Tensors) -> Result<(String, u32)> {
    let shown = output.path().join(name);
    let file = tensors::write(arrays, None, &output.staged().join(name), &shown)?;
    Ok((name.to_owned(), checksum(file).at(&shown)?))
}

fn checksum(file: fs::File) -> io::Result<u32> {
    let mut summed = flate2::CrcReader::new(BufReader::with_capacity(1 << 20, file));
    io::copy(&mut summed, &mut io::sink()).map(|_| summed.crc().sum())
}

impl Run {
    /// Opens a run folder of this release or of any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let folder = path.as_ref();
        let manifest = read_manifest(folder)?;
        let (ids, graph) = read_tensors(folder, GRAPH, &manifest, |file, _| {
            tensors::to_graph(file, manifest.kind, manifest.first_target, manifest.text_ids)
        })?;
        let read_embeddings = |file: &SafeTensors, map: &Arc<Mmap>| {
            let dim = *file.tensor("source").ok()?.shape().get(1)?;
            let vectors = Roles::new(vectors(file, map, "source")?, vectors(file, map, "target"));
            let sound = dim > 0 && vectors.iter().all(|role| role.len() == dim * graph.nodes());
            let reranker = match values(file, "reranker") {
                Some(weights) => {
                    Some(Reranker::from_parts(weights, values(file, "traits")?, graph.nodes())?)
                }
                None => None,
            };
            sound.then_some((Scorer::Embeddings(Embeddings { dim, vectors }), reranker))
        };
        let (scorer, reranker) = match manifest.heuristic {
            Some(heuristic) => (Scorer::Heuristic(heuristic), None),
            None => read_tensors(folder, MODEL, &manifest, read_embeddings)?,
        };
        Ok(Self { ids, graph, scorer, reranker, record: manifest.record })
    }
}

pub(super) fn read_record(folder: &Path) -> Result<Record> {
    read_manifest(folder).map(|manifest| manifest.record)
}

fn read_manifest(folder: &Path) -> Result<Manifest> {
    let path = folder.join(MANIFEST);
    if !path.is_file() {
        return Err(Error::io(
            folder,
            io::ErrorKind::NotFound,
            &match folder.join(CHECKPOINT).exists() {
                true => {
                    "holds only a checkpoint; finish it with the same `train` command and --resume"
                        .to_owned()
                }
                false => format!("is not a run folder: it has no {MANIFEST}"),
            },
        ));
    }
    let text = fs::read(&path).at(&path)?;
    check_version(&text, &path)?;
    serde_json::from_slice(&text)
        .map_err(|cause| Error::file(&path, format!("is damaged: {cause}")))
}

/// `json` is from the file at `path`.
pub(super) fn check_version(json: &[u8], path: &Path) -> Result<()> {
    match serde_json::from_slice(json) {
        Ok(Version { format_version: 1..=FORMAT_VERSION }) => Ok(()),
        Ok(Version { format_version }) => Err(Error::file(
            path,
            format!(
                "has format version {format_version}, and this release reads 1 to {FORMAT_VERSION}; upgrade xgcn-gpu"
            ),
        )),
        Err(cause) => Err(Error::file(path, format!("is damaged: {cause}"))),
    }
}

fn read_tensors<T>(
    folder: &Path,
    name: &str,
    manifest: &Manifest,
    decode: impl FnOnce(&SafeTensors, &Arc<Mmap>) -> Option<T>,
) -> Result<T> {
    let path = folder.join(name);
    if manifest.checksums.get(name) != Some(&fs::File::open(&path).and_then(checksum).at(&path)?) {
        return Err(Error::file(&path, "is truncated or damaged: its checksum does not match"));
    }
    let map = Arc::new(tensors::map(&path)?);
    (SafeTensors::deserialize(&map).ok().and_then(|file| decode(&file, &map)))
        .ok_or_else(|| Error::file(&path, "is damaged: its arrays do not fit the run"))
}

fn vectors(file: &SafeTensors, map: &Arc<Mmap>, name: &str) -> Option<Values> {
    let bytes = file.tensor(name).ok().filter(|array| array.dtype() == Dtype::F32)?.data();
    // Windows cannot rename or replace a folder while a file in it is mapped.
    let is_mapped = bytes.len() >= LEAST_MAPPED_BYTES && !cfg!(windows);
    let mapped = Values::mapped(map, map.subslice_range(bytes)?.into()).filter(|_| is_mapped);
    mapped.or_else(|| values(file, name).map(Values::from))
}
