//! Training progress: a bar on a terminal, a line per epoch elsewhere.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print::{is_quiet, notice};
use crate::Epoch;

pub struct Progress {
    bar: ProgressBar,
    best_recall: f64,
    refreshes: usize,
}

impl Progress {
    pub fn new(most_epochs: usize) -> Self {
        let style =
            ProgressStyle::with_template("{elapsed:>4} {bar:16} epoch {pos}/{len}  {wide_msg}");
        let bar =
            if is_quiet() { ProgressBar::hidden() } else { ProgressBar::new(most_epochs as u64) }
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(std::time::Duration::from_millis(500));
        Self { bar, best_recall: 0.0, refreshes: 0 }
    }

    pub fn show(&mut self, epoch: &Epoch) {
        self.refreshes += usize::from(epoch.refreshed);
        let mut message = format!("loss {:.3}  refreshes {}", epoch.loss, self.refreshes);
        if let Some(recall) = epoch.valid.as_ref().and_then(|valid| valid.recall(100)) {
            self.best_recall = self.best_recall.max(recall);
            message =
                format!("valid recall@100 {recall:.3} (best {:.3})  {message}", self.best_recall);
        }
        if self.bar.is_hidden() {
            notice!("epoch {:>3}  {:6.1} s  {message}", epoch.epoch, epoch.seconds);
        }
        self.bar.set_message(message);
        self.bar.set_position(epoch.epoch as u64);
    }
}
