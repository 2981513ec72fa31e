//! A trained model with its graph: how one is used, saved and loaded.

mod baselines;
mod checksums;
mod cold_start;
mod content;
mod export;
mod files;
mod folder;
mod format;
mod placement;
mod ranking;
mod update;

pub use baselines::Baselines;
pub(crate) use checksums::{Checksums, checksum_of_rows};
pub(crate) use folder::Existing;
pub use folder::RunFolder;
pub(crate) use format::{FORMAT_VERSION, check_version, read_record};
pub(crate) use placement::place;
pub use ranking::{Ranking, Recommendation};

use serde::{Deserialize, Serialize};

use crate::gpu::KernelTime;
use crate::graph::{Graph, Ids, Side};
use crate::progress::Epoch;
use crate::ranking::{Embeddings, Group, Metrics, Scorer};
use crate::rerank::Reranker;
use crate::settings::Settings;
use crate::{Error, Result};

/// All that is needed to recommend.
#[non_exhaustive]
pub struct Run {
    pub ids: Ids,
    /// Every known link, including those that were held out for validation.
    pub graph: Graph,
    pub scorer: Scorer,
    /// The second stage, which orders what the embeddings and a walk propose.
    pub reranker: Option<Reranker>,
    pub record: Record,
}

/// How a run was trained and what it measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    pub device: String,
    pub seed: u32,
    pub settings: Settings,
    #[serde(rename = "inputs")]
    pub(crate) checksums: Option<Checksums>,
    /// Training was stopped before its end, so this is the best so far, with no metrics.
    #[serde(default)]
    pub interrupted: bool,
    /// Counted from 1. Zero for a model that learns nothing.
    pub best_epoch: usize,
    pub valid: Option<Metrics>,
    pub test: Option<Metrics>,
    /// On the test edges, or without any on the validation edges.
    pub baselines: Option<Baselines>,
    /// Tenths of the same edges' sources, by rising number of known targets.
    #[serde(default)]
    pub by_degree: Vec<Group>,
    pub history: Vec<Epoch>,
    /// Empty unless the device was opened with [`profile`](crate::GpuOptions::profile).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub profile: Vec<KernelTime>,
}

impl Record {
    /// The sources behind the test metrics, or without any, the validation metrics.
    pub(crate) fn measured_sources(&self) -> usize {
        self.by_degree.iter().map(|group| group.sources).sum()
    }
}

impl Run {
    /// The node number of an id that can be given recommendations.
    pub fn source(&self, id: &str) -> Option<u32> {
        self.ids.find(Side::Source, id)
    }

    /// Fails for a model that learns nothing.
    pub fn embeddings(&self) -> Result<&Embeddings> {
        match &self.scorer {
            Scorer::Embeddings(embeddings) => Ok(embeddings),
            Scorer::Heuristic(_) => {
                Err(Error::data("this run's model has no embeddings, since it learns nothing"))
            }
        }
    }
}
