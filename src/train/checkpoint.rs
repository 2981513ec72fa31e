//! What a training needs to go on, in one file: a zip archive, whose checksums guard each part.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::epochs::{Learner, Position, Trainer};
use super::link_learner::LinkLearner;
use super::trained::Trained;
use crate::error::AtPath;
use crate::gpu::Table;
use crate::message::{Argument, message};
use crate::progress::Stage;
use crate::rerank::FeatureSet;
use crate::run::{FORMAT_VERSION, Record, check_version};
use crate::{Error, Result};

const STATE: &str = "state.json";

/// What the finished stages have given, besides tables.
#[derive(Clone, Serialize, Deserialize)]
pub struct Results {
    pub record: Record,
    pub reranker_weights: Option<Vec<f32>>,
    #[serde(default, deserialize_with = "feature_set")]
    pub reranker_features: FeatureSet,
}

/// Format 4 has a word in place of the plain set.
fn feature_set<'de, D: Deserializer<'de>>(saved: D) -> Result<FeatureSet, D::Error> {
    match serde_json::Value::deserialize(saved)? {
        word if word == "plain" => Ok(FeatureSet::PLAIN),
        fields => FeatureSet::deserialize(fields).map_err(serde::de::Error::custom),
    }
}

/// The part of a training that is on the device.
#[derive(Clone, Copy)]
pub enum Snapshot<'a> {
    During { stage: Stage, trainer: &'a Trainer<LinkLearner> },
    Before { stage: Stage, trained: &'a Trained },
}

impl<'a> Snapshot<'a> {
    pub fn tables(self) -> Vec<&'a Table> {
        match self {
            Self::During { trainer, .. } => trainer.learner.tables(),
            Self::Before { trained, .. } => trained.tables(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct State {
    format_version: u32,
    /// Where to go on. It may be absent, as in every checkpoint of format 2.
    stage: Option<Stage>,
    #[serde(rename = "settled")]
    results: Results,
    position: Position,
    step: u32,
    loss_total: f32,
}

impl State {
    fn of(results: &Results, snapshot: Snapshot) -> Result<Self> {
        let (Snapshot::During { stage, .. } | Snapshot::Before { stage, .. }) = snapshot;
        let mut state = Self {
            format_version: FORMAT_VERSION,
            stage: Some(stage),
            results: results.clone(),
            position: Position::default(),
            step: 0,
            loss_total: 0.0,
        };
        if let Snapshot::During { trainer, .. } = snapshot {
            let clock = trainer.learner.clock();
            state.position = trainer.position.clone();
            state.step = clock.step.read()?[0];
            state.loss_total = clock.loss_total.read()?[0];
        }
        Ok(state)
    }
}

pub struct Checkpoint {
    path: PathBuf,
    archive: ZipArchive<BufReader<File>>,
    state: State,
}

/// The error for a checkpoint or a run that cannot be resumed.
pub fn cannot_resume(path: &Path, cause: String) -> Error {
    let advice = message!["; pass ", Argument::on("force"), " without ", Argument::on("resume")];
    Error::file(path, message![cause, advice, " to start again"])
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    cannot_resume(path, format!("is truncated or damaged ({cause})"))
}

fn table_name(index: usize) -> String {
    format!("table{index}")
}

impl Checkpoint {
    /// Fails, rather than save a state that is not finite. `name` stands for the file in errors.
    pub fn write(
        out: impl Write,
        name: &Path,
        results: &Results,
        snapshot: Snapshot,
    ) -> Result<()> {
        let state = State::of(results, snapshot)?;
        let failed = |cause: ZipError| Error::Io { path: name.to_owned(), cause: cause.into() };
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .large_file(true);
        let mut archive = ZipWriter::new_stream(out);
        archive.start_file(STATE, options).map_err(failed)?;
        let json = serde_json::to_vec(&state).expect("the state is plain values");
        archive.write_all(&json).at(name)?;
        for (index, table) in snapshot.tables().into_iter().enumerate() {
            archive.start_file(table_name(index), options).map_err(failed)?;
            for (first, piece) in table.small_pieces() {
                let values = table.read_piece(first, &piece)?;
                // Without an early exit, the test runs on many values at once.
                let are_finite = values.iter().fold(true, |all, value| all & value.is_finite());
                if !are_finite || !state.loss_total.is_finite() {
                    return Err(Error::Diverged { epoch: state.position.epochs() + 1 });
                }
                archive.write_all(bytemuck::cast_slice(&values)).at(name)?;
            }
        }
        archive.finish().map_err(failed)?.into_inner().flush().at(name)
    }

    pub fn open(path: PathBuf) -> Result<Self> {
        let file = BufReader::new(File::open(&path).at(&path)?);
        let mut archive = ZipArchive::new(file).map_err(|cause| damaged(&path, cause))?;
        let mut text = Vec::new();
        archive
            .by_name(STATE)
            .and_then(|mut state| Ok(state.read_to_end(&mut text)?))
            .map_err(|cause| damaged(&path, cause))?;
        check_version(&text, &path)?;
        let state = serde_json::from_slice(&text).map_err(|cause| damaged(&path, cause))?;
        Ok(Self { path, archive, state })
    }

    pub fn results(&self) -> &Results {
        &self.state.results
    }

    /// The first stage that was not finished.
    pub fn stage(&self) -> Stage {
        let has_embeddings = !self.state.results.record.history.is_empty();
        self.state.stage.unwrap_or(if has_embeddings {
            Stage::FinalEpochs
        } else {
            Stage::Embeddings
        })
    }

    /// Brings a new trainer to where the saved one was.
    pub fn restore_trainer(mut self, trainer: &mut Trainer<LinkLearner>) -> Result<()> {
        self.fill(trainer.learner.tables())?;
        let clock = trainer.learner.clock();
        clock.step.write(&[self.state.step]);
        clock.loss_total.write(&[self.state.loss_total]);
        trainer.learner.resume(&self.state.position.history)?;
        trainer.position = self.state.position;
        Ok(())
    }

    pub fn restore_trained(mut self, trained: &Trained) -> Result<()> {
        self.fill(trained.tables())
    }

    fn fill(&mut self, tables: Vec<&Table>) -> Result<()> {
        let path = &self.path;
        for (index, table) in tables.into_iter().enumerate() {
            let mut saved =
                self.archive.by_name(&table_name(index)).map_err(|cause| damaged(path, cause))?;
            for (_, piece) in table.small_pieces() {
                let mut values = vec![0f32; piece.rows() * piece.cols()];
                saved
                    .read_exact(bytemuck::cast_slice_mut(&mut values))
                    .map_err(|cause| damaged(path, cause))?;
                piece.write(&values);
            }
            // Reading past the end checks the checksum.
            if saved.read(&mut [0]).map_err(|cause| damaged(path, cause))? > 0 {
                return Err(damaged(path, "a table is too long"));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_feature_sets_of_format_4_are_read() {
        assert_eq!(feature_set(json!("plain")).unwrap(), FeatureSet::PLAIN);
        let saved = json!({"with-activity": {"weights": vec![0.5; 11], "reach": 0.25}});
        let set = feature_set(saved).unwrap();
        let forecast = set.forecast.unwrap();
        assert_eq!((set.lookups, forecast.reach, forecast.mixture), (64, 0.25, None));
        assert_eq!(feature_set(json!(set)).unwrap(), set);
    }
}
