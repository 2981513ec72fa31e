//! The run folder. docs/run-folder.md describes the format.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::Path;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::{Record, Run};
use crate::error::AtPath;
use crate::graph::{Csr, Graph, Ids, Kind};
use crate::io::OutputFolder;
use crate::ops::NODE_TRAITS;
use crate::rank::{Embeddings, Heuristic, Reranker, Roles, Scorer};
use crate::{Error, Result};

/// Each version only adds to the one before, so one reader opens them all.
pub(super) const FORMAT_VERSION: u32 = 2;
const MANIFEST: &str = "run.json";
const GRAPH: &str = "graph.safetensors";
const MODEL: &str = "model.safetensors";

pub(super) const CHECKPOINT: &str = "checkpoint.zip";

const _: () = assert!(
    cfg!(target_endian = "little") && usize::BITS == 64,
    "arrays are saved as they lie in memory"
);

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

/// A place for a run. While it is held, no other process can write there.
pub struct RunFolder {
    pub(super) output: OutputFolder,
    pub(super) force: bool,
    pub(super) resumes: bool,
}

impl RunFolder {
    /// Fails at once if the place cannot be written. `force` replaces an earlier run, finished or not.
    pub fn create(path: impl AsRef<Path>, force: bool) -> Result<Self> {
        let path = path.as_ref();
        let folder = Self::claim(path, force, false)?;
        match (force, path.join(CHECKPOINT).exists(), folder.holds_a_run()) {
            (false, true, _) => Err(Error::io(
                path,
                io::ErrorKind::AlreadyExists,
                "already exists, with an unfinished training; pass --resume to go on, or --force to start again",
            )),
            (false, _, true) => Err(Error::exists(path)),
            _ => Ok(folder),
        }
    }

    /// For [`train`](Self::train) to go on from the checkpoint there, or from the start if there is
    /// none. A finished run of the same training is kept. `force` replaces one of another.
    pub fn resume(path: impl AsRef<Path>, force: bool) -> Result<Self> {
        Self::claim(path.as_ref(), force, true)
    }

    fn claim(path: &Path, force: bool, resumes: bool) -> Result<Self> {
        Ok(Self {
            output: OutputFolder::create(path, true, &[MANIFEST, GRAPH, MODEL, CHECKPOINT])?,
            force,
            resumes,
        })
    }

    pub(super) fn holds_a_run(&self) -> bool {
        [MANIFEST, GRAPH, MODEL].iter().any(|name| self.output.path().join(name).exists())
    }

    /// Writes the run whole or not at all.
    pub fn save(self, run: &Run) -> Result<()> {
        let ((text, ends), links) = (run.ids.parts(), run.graph.outward());
        let graph = vec![
            ("offsets", tensor(Dtype::U64, &[links.offsets().len()], links.offsets())),
            ("targets", tensor(Dtype::U32, &[links.entries()], links.columns())),
            ("id_text", tensor(Dtype::U8, &[text.len()], text.as_bytes())),
            ("id_ends", tensor(Dtype::U64, &[ends.len()], ends)),
        ];
        let mut checksums = BTreeMap::from([self.write_tensors(GRAPH, graph)?]);
        let heuristic = match &run.scorer {
            Scorer::Heuristic(heuristic) => Some(*heuristic),
            Scorer::Embeddings(Embeddings { dim, vectors }) => {
                let roles = ["source", "target"].into_iter().zip(vectors.iter());
                let model = roles.map(|(role, values)| {
                    (role, tensor(Dtype::F32, &[run.graph.nodes(), *dim], values))
                });
                let reranker = run.reranker.iter().flat_map(|Reranker { weights, traits }| {
                    [
                        (
                            "reranker",
                            tensor(Dtype::F32, &[Reranker::ROWS, Reranker::HIDDEN], weights),
                        ),
                        ("traits", tensor(Dtype::F32, &[run.graph.nodes(), NODE_TRAITS], traits)),
                    ]
                });
                checksums.extend([self.write_tensors(MODEL, model.chain(reranker).collect())?]);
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
        self.output.write(MANIFEST, |out| Ok(serde_json::to_writer_pretty(out, &manifest)?))?;
        self.output.commit()
    }

    /// Returns the file's name and checksum.
    fn write_tensors(&self, name: &str, tensors: Vec<(&str, TensorView)>) -> Result<(String, u32)> {
        let (path, shown) = (self.output.staged().join(name), self.output.path().join(name));
        // The library makes its file private. A run is as readable as any other file of the user's.
        let usual = File::create(&path).and_then(|file| file.metadata()).at(&shown)?.permissions();
        safetensors::serialize_to_file(tensors, None, &path)
            .map_err(|cause| Error::file(&shown, cause))?;
        let file = File::options().read(true).write(true).open(&path).at(&shown)?;
        file.set_permissions(usual).and_then(|()| file.sync_all()).at(&shown)?;
        let mut summed = flate2::CrcReader::new(BufReader::with_capacity(1 << 20, file));
        io::copy(&mut summed, &mut io::sink()).at(&shown)?;
        Ok((name.to_owned(), summed.crc().sum()))
    }
}

fn tensor<'a, T: Pod>(dtype: Dtype, shape: &[usize], values: &'a [T]) -> TensorView<'a> {
    TensorView::new(dtype, shape.to_vec(), bytemuck::cast_slice(values))
        .expect("the shape fits the values")
}

impl Run {
    /// Writes the run whole or not at all. `force` replaces an earlier run.
    pub fn save(&self, path: impl AsRef<Path>, force: bool) -> Result<()> {
        RunFolder::create(path, force)?.save(self)
    }

    /// Opens a run folder of this release or of any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let folder = path.as_ref();
        let manifest = read_manifest(folder)?;
        let (ids, graph) = read_tensors(folder, GRAPH, &manifest, |file| {
            let text = String::from_utf8(values(file, "id_text")?).ok()?;
            let mut ids = Ids::from_parts(text, values(file, "id_ends")?, manifest.first_target)?;
            ids.written_as_text = manifest.text_ids;
            let links =
                Csr::from_parts(values(file, "offsets")?, values(file, "targets")?, ids.len())?;
            let two_sides = (1..ids.len()).contains(&manifest.first_target);
            let sound = links.rows() == ids.len()
                && !ids.is_empty()
                && two_sides == (manifest.kind == Kind::Bipartite);
            sound.then(|| (ids, Graph::of_kind(manifest.kind, links, manifest.first_target)))
        })?;
        let read_embeddings = |file: &SafeTensors| {
            let dim = *file.tensor("source").ok()?.shape().get(1)?;
            let vectors = Roles::new(values(file, "source")?, values(file, "target"));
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
    decode: impl FnOnce(&SafeTensors) -> Option<T>,
) -> Result<T> {
    let path = folder.join(name);
    let bytes = fs::read(&path).at(&path)?;
    let mut checksum = flate2::Crc::new();
    checksum.update(&bytes);
    if manifest.checksums.get(name) != Some(&checksum.sum()) {
        return Err(Error::file(&path, "is truncated or damaged: its checksum does not match"));
    }
    (SafeTensors::deserialize(&bytes).ok().and_then(|file| decode(&file)))
        .ok_or_else(|| Error::file(&path, "is damaged: its arrays do not fit the run"))
}

fn values<T: Pod>(file: &SafeTensors, name: &str) -> Option<Vec<T>> {
    let tensor = file.tensor(name).ok()?;
    (tensor.dtype().bitsize() == 8 * size_of::<T>())
        .then(|| bytemuck::pod_collect_to_vec(tensor.data()))
}
