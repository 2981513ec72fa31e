//! Arrays in safetensors files, and a graph as such arrays.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::error::AtPath;
use crate::graph::{Attributes, Csr, Graph, IdType, Ids, Kind, Times};
use crate::{Error, Result};

const _: () = assert!(
    cfg!(target_endian = "little") && usize::BITS == 64,
    "arrays are saved as they lie in memory"
);

pub type Tensors<'a> = Vec<(&'static str, TensorView<'a>)>;

pub fn tensor<'a, T: Pod>(dtype: Dtype, shape: &[usize], values: &'a [T]) -> TensorView<'a> {
    TensorView::new(dtype, shape.to_vec(), bytemuck::cast_slice(values))
        .expect("the shape fits the values")
}

pub fn values<T: Pod>(file: &SafeTensors, name: &str) -> Option<Vec<T>> {
    let tensor = file.tensor(name).ok()?;
    (tensor.dtype().bitsize() == 8 * size_of::<T>())
        .then(|| bytemuck::pod_collect_to_vec(tensor.data()))
}

/// Writes and syncs the file at `path`. `shown` stands for it in errors.
pub fn write(
    tensors: Tensors,
    notes: Option<HashMap<String, String>>,
    path: &Path,
    shown: &Path,
) -> Result<File> {
    // The library makes its file private. Ours is as readable as any other file of the user's.
    let usual = File::create(path).and_then(|file| file.metadata()).at(shown)?.permissions();
    safetensors::serialize_to_file(tensors, notes, path)
        .map_err(|cause| Error::file(shown, cause.to_string()))?;
    let file = File::options().read(true).write(true).open(path).at(shown)?;
    file.set_permissions(usual).and_then(|()| file.sync_all()).at(shown).map(|()| file)
}

pub fn map(file: &File) -> std::io::Result<memmap2::Mmap> {
    // SAFETY: this crate replaces files by renaming, and never changes one in place.
    unsafe { memmap2::Mmap::map(file) }
}

pub fn of_graph<'a>(ids: &'a Ids, graph: &'a Graph) -> Tensors<'a> {
    let (text, ends) = ids.parts();
    let links = graph.outward();
    let mut arrays = vec![
        ("offsets", tensor(Dtype::U64, &[links.offsets().len()], links.offsets())),
        ("targets", tensor(Dtype::U32, &[links.entries()], links.columns())),
        ("id_text", tensor(Dtype::U8, &[text.len()], text.as_bytes())),
        ("id_ends", tensor(Dtype::U64, &[ends.len()], ends)),
    ];
    if let Some(seen) = graph.seen() {
        arrays.extend([
            ("seen_offsets", tensor(Dtype::U64, &[seen.offsets().len()], seen.offsets())),
            ("seen_targets", tensor(Dtype::U32, &[seen.entries()], seen.columns())),
        ]);
    }
    if let Some(attributes) = graph.attributes() {
        let links = attributes.links();
        let weights = attributes.weights();
        arrays.extend([
            ("written_offsets", tensor(Dtype::U64, &[links.offsets().len()], links.offsets())),
            ("written_targets", tensor(Dtype::U32, &[links.entries()], links.columns())),
            ("weights", tensor(Dtype::F32, &[weights.len()], weights)),
        ]);
        if let Some(times) = attributes.times() {
            arrays.extend([
                ("time_offsets", tensor(Dtype::U64, &[times.offsets().len()], times.offsets())),
                ("times", tensor(Dtype::F64, &[times.values().len()], times.values())),
            ]);
        }
    }
    arrays
}

/// `None` unless the arrays of [`of_graph`] make a graph of this kind.
pub fn to_graph(
    file: &SafeTensors,
    kind: Kind,
    first_target: usize,
    id_types: [IdType; 2],
) -> Option<(Ids, Graph)> {
    let text = String::from_utf8(values(file, "id_text")?).ok()?;
    let mut ids = Ids::from_parts(text, values(file, "id_ends")?, first_target)?;
    ids.types = id_types;
    let links = Csr::from_parts(values(file, "offsets")?, values(file, "targets")?, ids.len())?;
    let two_sides = (1..ids.len()).contains(&first_target);
    let sound =
        links.rows() == ids.len() && !ids.is_empty() && two_sides == (kind == Kind::Bipartite);
    let mut graph = sound.then(|| Graph::of_kind(kind, links, first_target))?;
    if let Some(offsets) = values(file, "seen_offsets") {
        let seen = Csr::from_parts(offsets, values(file, "seen_targets")?, ids.len());
        let seen = seen.filter(|seen| seen.rows() == ids.len())?;
        graph = graph.with_stored_seen(seen);
    }
    if let Some(offsets) = values(file, "written_offsets") {
        let links = Csr::from_parts(offsets, values(file, "written_targets")?, ids.len());
        let links = links.filter(|links| links.rows() == ids.len())?;
        graph = graph.with_attributes(Some(to_attributes(file, links)?));
    }
    Some((ids, graph))
}

fn to_attributes(file: &SafeTensors, links: Csr) -> Option<Attributes> {
    let mut times = None;
    if let Some(all) = values::<f64>(file, "times").filter(|all| !all.is_empty()) {
        // Without offsets, each link has one time.
        let offsets = values(file, "time_offsets").unwrap_or_else(|| (0..=all.len()).collect());
        times = Some(Times::from_parts(offsets, all)?);
    }
    Attributes::from_parts(links, values(file, "weights")?, times)
}
