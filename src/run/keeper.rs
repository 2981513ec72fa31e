//! Training into a run folder, with checkpoints, so that nothing that happens loses much.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::checkpoint::{Checkpoint, Settled};
use super::folder::{CHECKPOINT, read_record};
use super::training::{self, new_record};
use super::{Dataset, Run, RunFolder};
use crate::error::AtPath;
use crate::gpu::Gpu;
use crate::models::Recipe;
use crate::train::{Epoch, Trainer};
use crate::{Error, Result};

/// Training goes on this many times as long as the last checkpoint took, before the next.
const WORK_PER_CHECKPOINT: f64 = 40.0;
/// A guess at the speed of the disk, until a checkpoint has shown it.
const BYTES_PER_SECOND: f64 = 500e6;

/// Saves the state of a training as it goes, and says when to stop.
pub(super) struct Keeper<'a> {
    folder: &'a RunFolder,
    stop: &'a AtomicBool,
    saved_at: Instant,
    cost: Option<Duration>,
}

impl Keeper<'_> {
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// Returns whether to go on.
    pub fn between_steps(&mut self, settled: &Settled, trainer: &Trainer) -> Result<bool> {
        let values: usize = trainer.tables().iter().map(|table| table.rows() * table.cols()).sum();
        let cost =
            self.cost.unwrap_or(Duration::from_secs_f64(4.0 * values as f64 / BYTES_PER_SECOND));
        let stop = self.is_stopped();
        if stop || self.saved_at.elapsed() > cost.mul_f64(WORK_PER_CHECKPOINT) {
            let (folder, began) = (&self.folder.output, Instant::now());
            Checkpoint::write(
                &folder.staged().join(CHECKPOINT),
                &folder.path().join(CHECKPOINT),
                settled,
                trainer,
            )?;
            folder.commit_file(CHECKPOINT)?;
            (self.cost, self.saved_at) = (Some(began.elapsed()), Instant::now());
        }
        Ok(!stop)
    }
}

impl RunFolder {
    /// Like [`train`](super::train), with checkpoints in the folder, and the run saved there.
    ///
    /// Setting `stop` ends training soon, with a checkpoint and a run that is marked as
    /// [`interrupted`](super::Record::interrupted). That run is saved too, unless it would replace
    /// a finished one.
    pub fn train(
        self,
        gpu: &Gpu,
        data: Dataset,
        recipe: &Recipe,
        stop: &AtomicBool,
        on_epoch: impl FnMut(&Epoch),
    ) -> Result<Run> {
        let (path, record) = (self.output.path(), new_record(gpu, &data, recipe)?);
        let refuse = |difference: String| {
            Error::file(
                path,
                format!(
                    "cannot be resumed: {difference}. Pass --force without --resume to start again"
                ),
            )
        };
        let finished = read_record(path).ok().filter(|earlier| !earlier.interrupted);
        let checkpoint = (self.resumes && path.join(CHECKPOINT).exists())
            .then(|| Checkpoint::open(path.join(CHECKPOINT)))
            .transpose()?;
        if let Some(checkpoint) = &checkpoint {
            checkpoint.settled().record.difference(&record).map(refuse).map_or(Ok(()), Err)?;
        } else if self.resumes && self.holds_a_run() {
            match read_record(path)
                .map(|earlier| (earlier.difference(&record), earlier.interrupted))
            {
                Ok((None, false)) => return Run::load(path),
                Ok((Some(difference), _)) if !self.force => return Err(refuse(difference)),
                Err(error) if !self.force => return Err(error),
                _ => {}
            }
        }
        let keeper = Keeper { folder: &self, stop, saved_at: Instant::now(), cost: None };
        let run =
            training::train_from(gpu, data, recipe, record, checkpoint, Some(keeper), on_epoch)?;
        if run.record.interrupted {
            if finished.is_some() {
                return Ok(run);
            }
            std::fs::copy(path.join(CHECKPOINT), self.output.staged().join(CHECKPOINT))
                .and_then(|_| {
                    std::fs::File::options()
                        .write(true)
                        .open(self.output.staged().join(CHECKPOINT))?
                        .sync_all()
                })
                .at(path)?;
        }
        self.save(&run)?;
        Ok(run)
    }
}
