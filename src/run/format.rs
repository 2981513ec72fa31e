//! A run's files. docs/run-folder.md describes the format.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::content::{self, SavedContent};
use super::files::{RunFiles, checksum};
use super::{Record, Run};
use crate::error::AtPath;
use crate::graph::{IdType, Kind};
use crate::host::Values;
use crate::io::OutputFolder;
use crate::io::run_files::{CHECKPOINT, GRAPH, MANIFEST, MODEL, READING};
use crate::io::tensors::{self, Tensors, tensor, values};
use crate::ranking::{Embeddings, Heuristic, Roles, Scorer};
use crate::rerank::{FeatureSet, Forecast, Reranker};
use crate::{Error, Result};

/// Each version only adds to the one before, so one reader opens them all.
pub(crate) const FORMAT_VERSION: u32 = 5;
/// Vectors of fewer bytes are copied.
const LEAST_MAPPED_BYTES: usize = 256 << 20;
/// A file that asks for more is damaged, and would keep a kernel busy for too long.
const MOST_LOOKUPS: usize = 1024;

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
    /// Likewise: the ids were integers until an update added text.
    #[serde(default)]
    mixed_ids: [bool; 2],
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
            let reranker = run.reranker.iter().flat_map(reranker_tensors);
            let content = run.graph.content().map(SavedContent::of);
            let arrays =
                model.chain(reranker).chain(content.iter().flat_map(SavedContent::tensors));
            checksums.extend([write_tensors(output, MODEL, arrays.collect())?]);
            None
        }
    };
    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        kind: run.graph.kind(),
        first_target: run.graph.targets().start,
        heuristic,
        text_ids: run.ids.types.map(|id_type| id_type == IdType::Text),
        mixed_ids: run.ids.types.map(|id_type| id_type == IdType::Mixed),
        checksums,
        record: run.record.clone(),
    };
    if let Some(layout) = &run.ids.layout {
        output.write(READING, |out| Ok(serde_json::to_writer_pretty(out, layout)?))?;
    }
    output.write(MANIFEST, |out| Ok(serde_json::to_writer_pretty(out, &manifest)?))
}

fn reranker_tensors(reranker: &Reranker) -> Tensors<'_> {
    let Reranker { set, weights, node_features } = reranker;
    let columns = set.node_columns();
    let mut arrays = vec![
        ("reranker", tensor(Dtype::F32, &[set.pair_columns() + 2, Reranker::HIDDEN], weights)),
        ("lookups", tensor(Dtype::U64, &[1], std::slice::from_ref(&set.lookups))),
        ("traits", tensor(Dtype::F32, &[node_features.len() / columns, columns], node_features)),
    ];
    if let Some(Forecast { weights, mixture, reach }) = &set.forecast {
        arrays.push(("forecast", tensor(Dtype::F32, &[weights.len()], weights)));
        arrays.push(("forecast_reach", tensor(Dtype::F32, &[1], std::slice::from_ref(reach))));
        arrays.extend(mixture.iter().map(|rules| {
            ("forecast_mixture", tensor(Dtype::F32, &[2, rules[0].len()], rules.as_flattened()))
        }));
    }
    arrays
}

fn read_reranker(file: &SafeTensors, weights: Vec<f32>, nodes: usize) -> Option<Reranker> {
    let forecast = match values::<f32>(file, "forecast") {
        Some(forecast) => Some(Forecast {
            weights: forecast.try_into().ok()?,
            mixture: match values::<f32>(file, "forecast_mixture") {
                Some(rules) => Some(rules.as_chunks().0.try_into().ok()?),
                None => None,
            },
            reach: *values(file, "forecast_reach")?.first()?,
        }),
        None => None,
    };
    let lookups = match values(file, "lookups").as_deref() {
        None => FeatureSet::PLAIN.lookups,
        Some(&[lookups @ 1..=MOST_LOOKUPS]) => lookups,
        Some(_) => return None,
    };
    let set = FeatureSet { forecast, lookups, has_content: content::is_in(file) };
    Reranker::from_parts(set, weights, values(file, "traits")?, nodes)
}

/// Returns the file's name and checksum.
fn write_tensors(output: &OutputFolder, name: &str, arrays: Tensors) -> Result<(String, u32)> {
    let shown = output.path().join(name);
    let file = tensors::write(arrays, None, &output.staged().join(name), &shown)?;
    Ok((name.to_owned(), checksum(&file).at(&shown)?))
}

impl Run {
    /// Opens a run folder of this release or of any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let files = RunFiles::open(path.as_ref());
        let manifest = read_manifest(&files)?;
        let id_types = [0, 1].map(|side| {
            if manifest.mixed_ids[side] {
                IdType::Mixed
            } else {
                IdType::of_column(manifest.text_ids[side])
            }
        });
        let (mut ids, mut graph) = files.tensors(GRAPH, &manifest.checksums, |file, _| {
            tensors::to_graph(file, manifest.kind, manifest.first_target, id_types)
        })?;
        ids.layout = files.layout()?;
        let read_embeddings = |file: &SafeTensors, map: &Arc<Mmap>| {
            let dim = *file.tensor("source").ok()?.shape().get(1)?;
            let vectors = Roles::new(vectors(file, map, "source")?, vectors(file, map, "target"));
            let sound = dim > 0 && vectors.iter().all(|role| role.len() == dim * graph.nodes());
            let reranker = match values(file, "reranker") {
                Some(weights) => Some(read_reranker(file, weights, graph.nodes())?),
                None => None,
            };
            let content =
                if content::is_in(file) { Some(content::read(file, graph.nodes())?) } else { None };
            sound.then_some((Scorer::Embeddings(Embeddings { dim, vectors }), reranker, content))
        };
        let (scorer, reranker, content) = match manifest.heuristic {
            Some(heuristic) => (Scorer::Heuristic(heuristic), None, None),
            None => files.tensors(MODEL, &manifest.checksums, read_embeddings)?,
        };
        if let Some(content) = content {
            graph = graph.with_content(content);
        }
        Ok(Self { ids, graph, scorer, reranker, record: manifest.record })
    }
}

fn read_manifest(files: &RunFiles) -> Result<Manifest> {
    let text = files.manifest_text()?;
    let path = files.folder.join(MANIFEST);
    check_version(&text, &path)?;
    serde_json::from_slice(&text)
        .map_err(|cause| Error::file(&path, format!("is damaged: {cause}")))
}

pub(crate) fn read_record(folder: &Path) -> Result<Record> {
    read_manifest(&RunFiles::open(folder)).map(|manifest| manifest.record)
}

/// Whether the folder holds a run or a checkpoint of this program's, even a damaged one.
pub(super) fn is_run_folder(folder: &Path) -> bool {
    const START_BYTES: u64 = 4096;
    let mentions = |name: &str, words: &[&str]| {
        let mut start = Vec::new();
        let read = File::open(folder.join(name))
            .and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
        read.is_ok()
            && words.iter().all(|word| memchr::memmem::find(&start, word.as_bytes()).is_some())
    };
    let has_only_a_checkpoint =
        [MANIFEST, GRAPH, MODEL].iter().all(|name| !folder.join(name).exists());
    mentions(MANIFEST, &["\"format_version\"", "\"first_target\""])
        || mentions(GRAPH, &["\"id_text\"", "\"id_ends\""])
        || has_only_a_checkpoint && mentions(CHECKPOINT, &["state.json", "format_version"])
}

/// `json` is from the file at `path`.
pub(crate) fn check_version(json: &[u8], path: &Path) -> Result<()> {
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

fn vectors(file: &SafeTensors, map: &Arc<Mmap>, name: &str) -> Option<Values> {
    let bytes = file.tensor(name).ok().filter(|array| array.dtype() == Dtype::F32)?.data();
    // Windows cannot rename or replace a folder while a file in it is mapped.
    let is_mapped = bytes.len() >= LEAST_MAPPED_BYTES && !cfg!(windows);
    let mapped = Values::mapped(map, map.subslice_range(bytes)?.into()).filter(|_| is_mapped);
    mapped.or_else(|| values(file, name).map(Values::from))
}
