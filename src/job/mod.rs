//! Whole jobs, from inputs to outputs. The command and the Python package are thin layers over these.
//!
//! Each file has one job: what it is given, what it returns, and a method of [`Runner`].

mod bench;
mod classify;
mod device;
mod evaluate;
mod features;
mod generate;
mod inspect;
mod reading;
mod score;
mod split;
mod train;
mod update;
mod verdict;

pub use bench::BenchJob;
pub use classify::{ClassifyInputs, ClassifyOutcome};
pub use device::{Diagnosis, Tuned};
pub use evaluate::Targets;
pub use features::FeatureInputs;
pub use inspect::Inspection;
pub use reading::DatasetInputs;
pub(crate) use reading::protect_inputs;
pub use score::{ScoreJob, Scores};
pub use split::{Negatives, SplitJob, SplitSummary};
pub use train::TrainJob;
pub use update::UpdateSummary;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::distributed::Ranks;
use crate::gpu::{Gpu, GpuOptions};
use crate::message::Message;
use crate::progress::Observer;

/// Runs jobs on one device, and tells one [`Observer`] how they go.
pub struct Runner {
    options: GpuOptions,
    ranks: Ranks,
    observer: Arc<dyn Observer + Send + Sync>,
    gpu: OnceLock<Gpu>,
}

/// A file or a folder that a job writes.
#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    /// Replace what the same kind of job wrote there before.
    pub force: bool,
}

impl Runner {
    /// The device is opened when a job first needs it.
    pub fn new(options: GpuOptions, observer: impl Observer + Send + Sync + 'static) -> Self {
        Self {
            options,
            ranks: Ranks::default(),
            observer: Arc::new(observer),
            gpu: OnceLock::new(),
        }
    }

    /// On a device that is open already.
    pub fn on(gpu: Gpu, observer: impl Observer + Send + Sync + 'static) -> Self {
        let runner = Self::new(gpu.options().clone(), observer);
        runner.adopt(gpu);
        runner
    }

    fn notice(&self, message: impl Into<Message>) {
        self.observer.notice(&message.into());
    }

    fn warn(&self, message: impl Into<Message>) {
        self.observer.warning(&message.into());
    }
}
