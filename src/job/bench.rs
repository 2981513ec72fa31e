//! Comparing models on one split.

use std::num::NonZeroU32;

use super::{DatasetInputs, Output, Runner};
use crate::compare::{
    COMPARISON_FOLDER, Comparison, Contender, Contest, GraphSize, Study, compare,
};
use crate::io::OutputFolder;
use crate::message::{Argument, message};
use crate::models::{ModelKind, Recipe};
use crate::settings::Settings;
use crate::{Error, Result};

/// What [`Runner::bench`] is given.
#[non_exhaustive]
pub struct BenchJob {
    pub data: DatasetInputs,
    /// Each as `NAME` or `NAME:PRESET`. If the links have times, `recent-popularity` joins the
    /// default ones.
    pub models: Vec<String>,
    /// If there are any, their variants of xGCN take the place of `models`.
    pub studies: Vec<Study>,
    /// Trainings of each model, with seeds counted from that of the settings.
    pub seeds: NonZeroU32,
    /// They apply to every model.
    pub settings: Settings,
    /// A folder for the results as JSON, CSV and Markdown.
    pub out: Option<Output>,
}

impl BenchJob {
    pub const DEFAULT_MODELS: [&str; 6] =
        ["xgcn", "lightgcn", "pprgo", "ppr", "adamic-adar", "popularity"];
    pub const DEFAULT_SEEDS: NonZeroU32 = NonZeroU32::new(3).unwrap();

    pub fn new(data: DatasetInputs) -> Self {
        Self {
            data,
            models: Self::DEFAULT_MODELS.map(String::from).into(),
            studies: Vec::new(),
            seeds: Self::DEFAULT_SEEDS,
            settings: Settings::new(),
            out: None,
        }
    }

    fn contenders(&self) -> Result<Vec<Contender>> {
        let recipes = if self.studies.is_empty() { self.named_models()? } else { self.variants()? };
        let mut contenders: Vec<Contender> = Vec::new();
        for (name, recipe) in recipes {
            if contenders.iter().any(|earlier| earlier.name == name) {
                return Err(Error::usage(format!("{name} is named twice")));
            }
            recipe.validate()?;
            contenders.push(Contender { name, recipe, trials: Vec::new(), error: None });
        }
        Ok(contenders)
    }

    fn named_models(&self) -> Result<Vec<(String, Recipe)>> {
        self.models.iter().map(|name| named_model(name.trim(), &self.settings)).collect()
    }

    fn variants(&self) -> Result<Vec<(String, Recipe)>> {
        let mut settings = self.settings.clone();
        settings.entry("preset").or_insert("paper".into());
        let base = Recipe::resolve(&settings)?;
        if base.model != ModelKind::Xgcn {
            return Err(Error::usage("a study varies xGCN, and no other model"));
        }
        Ok(self.studies.iter().flat_map(|study| study.variants(&base)).collect())
    }
}

fn named_model(name: &str, settings: &Settings) -> Result<(String, Recipe)> {
    let mut settings = settings.clone();
    for (key, value) in ["model", "preset"].into_iter().zip(name.splitn(2, ':')) {
        settings.insert(key.to_owned(), value.into());
    }
    Ok((name.to_owned(), Recipe::resolve(&settings)?))
}

impl Runner {
    /// A model that fails has the error in its row, and the others go on.
    pub fn bench(&self, job: BenchJob) -> Result<Comparison> {
        let mut contenders = job.contenders()?;
        let seed = contenders.first().ok_or_else(|| Error::usage("no model is named"))?.recipe.seed;
        let recipes: Vec<_> = contenders.iter().map(|contender| &contender.recipe).collect();
        self.warn_of_unused(&job.settings, &recipes);
        let claim = |out: &Output| OutputFolder::create(&out.path, out.force, COMPARISON_FOLDER);
        // Only a check for now: a folder claimed this early would be left behind by a kill.
        job.out.as_ref().map(claim).transpose()?;

        let data = self.read_dataset(job.data, seed)?;
        if data.train.has_times()
            && job.studies.is_empty()
            && job.models == BenchJob::DEFAULT_MODELS
        {
            let (name, recipe) = named_model("recent-popularity", &job.settings)?;
            contenders.push(Contender { name, recipe, trials: Vec::new(), error: None });
        }
        if data.valid.is_none() || data.test.is_none() {
            let both = message![Argument::named("valid"), " and ", Argument::named("test")];
            let cause = "a comparison needs validation and test edges: pass both ";
            return Err(Error::Data(message![cause, both, ", or neither and a larger graph"]));
        }
        self.warn_of_few_sources(data.test.as_ref().map_or(0, |test| test.sources().len()));
        let adapter = self.gpu()?.info().clone();
        let mut contest = Contest::new(&self.options, &data, seed);
        for contender in &mut contenders {
            self.run_trials(contender, job.seeds.get(), &mut contest)?;
        }

        let graph = GraphSize {
            nodes: data.train.nodes(),
            edges: data.train.edges(),
            kind: data.train.kind(),
        };
        let comparison =
            Comparison { adapter, graph, seeds: job.seeds.get(), rows: compare(&contenders) };
        if let Some(out) = &job.out {
            comparison.save(claim(out)?)?;
        }
        Ok(comparison)
    }

    fn run_trials(
        &self,
        contender: &mut Contender,
        seeds: u32,
        contest: &mut Contest,
    ) -> Result<()> {
        for offset in 0..seeds {
            let seed = contender.recipe.seed.wrapping_add(offset);
            self.notice(format!("{}, seed {seed}", contender.name));
            let recipe = Recipe { seed, ..contender.recipe.clone() };
            let outcome = contest.observed_trial(&recipe, &*self.observer);
            // Cancelling the runner's device ends the whole comparison.
            self.gpu()?.check()?;
            match outcome {
                Ok(trial) => contender.trials.push(trial),
                Err(error) => {
                    self.warn(message![format!("{} failed: ", contender.name), error.message()]);
                    contender.error = Some(error.to_string());
                    break;
                }
            }
        }
        Ok(())
    }
}
