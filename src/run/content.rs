//! The nodes' content, as arrays of a run's model file.

use safetensors::{Dtype, SafeTensors};

use crate::graph::Content;
use crate::io::tensors::{Tensors, tensor, values};

const VECTORS: &str = "content";
const ENCODERS: &str = "content_encoders";
const PROJECTIONS: &str = "content_projections";

pub struct SavedContent<'a> {
    content: &'a Content,
    /// As JSON.
    encoders: Vec<u8>,
    projections: Vec<f32>,
}

impl<'a> SavedContent<'a> {
    pub fn of(content: &'a Content) -> Self {
        let encoders = content.encoders();
        Self {
            content,
            encoders: serde_json::to_vec(encoders).expect("an encoder is plain values"),
            projections: encoders.iter().flat_map(|encoder| &encoder.projection).copied().collect(),
        }
    }

    pub fn tensors(&self) -> Tensors<'_> {
        let vectors = self.content.vectors();
        let dim = self.content.dim();
        vec![
            (VECTORS, tensor(Dtype::F32, &[vectors.len() / dim, dim], vectors)),
            (ENCODERS, tensor(Dtype::U8, &[self.encoders.len()], &self.encoders)),
            (PROJECTIONS, tensor(Dtype::F32, &[self.projections.len()], &self.projections)),
        ]
    }
}

pub fn is_in(file: &SafeTensors) -> bool {
    file.tensor(VECTORS).is_ok()
}

/// `None` if the arrays are damaged.
pub fn read(file: &SafeTensors, nodes: usize) -> Option<Content> {
    let encoders = serde_json::from_slice(file.tensor(ENCODERS).ok()?.data()).ok()?;
    Content::from_parts(encoders, &values(file, PROJECTIONS)?, values(file, VECTORS)?, nodes)
}
