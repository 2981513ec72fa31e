//! Training a model.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::{DatasetInputs, Runner};
use crate::message::{Argument, message};
use crate::models::Recipe;
use crate::run::{Existing, Run, RunFolder};
use crate::settings::Settings;
use crate::train::train_in_memory;
use crate::{Error, Result};

/// What [`Runner::train`] is given.
#[non_exhaustive]
pub struct TrainJob {
    pub data: DatasetInputs,
    /// Laid over the preset that they name.
    pub settings: Settings,
    /// A run folder for checkpoints and the result. Without one, nothing is saved.
    pub out: Option<PathBuf>,
    /// Replace an earlier run there.
    pub force: bool,
    /// Go on from the checkpoint there.
    pub resume: bool,
}

impl TrainJob {
    pub fn new(data: DatasetInputs) -> Self {
        Self { data, settings: Settings::new(), out: None, force: false, resume: false }
    }

    fn existing(&self) -> Existing {
        match (self.resume, self.force) {
            (false, false) => Existing::Refuse,
            (false, true) => Existing::Replace,
            (true, false) => Existing::Resume,
            (true, true) => Existing::ResumeOrReplace,
        }
    }
}

impl Runner {
    /// With a run folder, setting `stop` ends training soon, as in [`RunFolder::train`].
    pub fn train(&self, job: TrainJob, stop: &AtomicBool) -> Result<Run> {
        let recipe = Recipe::resolve(&job.settings)?;
        self.warn_of_unused(&job.settings, &[&recipe]);
        if recipe.heuristic().is_some() && !job.data.features.is_empty() {
            let cause = "this model learns nothing, so it takes no ";
            return Err(Error::Usage(message![cause, Argument::named("features")]));
        }
        let existing = job.existing();
        // Only a check for now: a kill during the reading should leave nothing behind.
        if let Some(out) = &job.out {
            self.claim(out, existing)?;
        }
        let data = self.read_dataset(job.data, recipe.seed)?;
        let gpu = self.gpu()?;
        let run = match &job.out {
            Some(out) => {
                self.claim(out, existing)?.train_observed(gpu, data, &recipe, stop, &*self.observer)
            }
            None => train_in_memory(gpu, data, &recipe, &*self.observer),
        }?;
        self.warn_of_weak_results(&run.record);
        Ok(run)
    }

    fn claim(&self, out: &Path, existing: Existing) -> Result<RunFolder> {
        if self.ranks.is_first() {
            RunFolder::claim(out, existing)
        } else {
            Ok(RunFolder::follow(out, existing))
        }
    }

    /// Warns of each given setting that none of the recipes' models uses.
    pub(super) fn warn_of_unused(&self, given: &Settings, recipes: &[&Recipe]) {
        let [first, others @ ..] = recipes else { return };
        // A whole recipe, such as a run's record, lists every setting. Only its changes were meant.
        let preset = Recipe::preset(first.model, first.preset).settings();
        let is_whole = given.len() == preset.len();
        for (key, value) in given {
            let is_meant = !is_whole || preset.get(key) != Some(value);
            if is_meant && !recipes.iter().any(|recipe| recipe.uses(key)) {
                let subject = if others.is_empty() {
                    format!("{} does not use ", first.model)
                } else {
                    "none of these models uses ".into()
                };
                self.warn(message![subject, Argument::named(key), ", so it changes nothing"]);
            }
        }
    }
}
