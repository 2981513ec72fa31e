//! `xgcn-gpu train`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::device::Device;
use super::input::Splits;
use super::interrupt;
use super::print::{Printer, notice, shell_path, shell_word};
use super::settings::{SettingFlags, model_list};
use super::terminal::Terminal;
use crate::distributed::Ranks;
use crate::io::aligned;
use crate::{Baselines, Gpu, GpuOptions, KernelTime, Metrics, Recipe, Run, Runner, TrainJob};

const EXAMPLES: &str = "Examples:
  xgcn-gpu train follows.csv --out run
  xgcn-gpu train purchases.parquet --bipartite --time-column date --out run";

#[derive(Debug, thiserror::Error)]
#[error("stopped after {epochs} epochs. {} is usable, and holds a checkpoint: add --resume to the same command to go on", out.display())]
pub struct Interrupted {
    out: PathBuf,
    epochs: usize,
}

#[derive(Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{}\n{EXAMPLES}", model_list()))]
pub struct Train {
    /// The run folder to write
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    /// Replace an earlier run, once the new one is whole
    #[arg(long)]
    force: bool,
    /// Go on from the checkpoint in RUN, with the same files and settings
    #[arg(long)]
    resume: bool,
    /// Print the time spent in each kernel
    #[arg(long, hide_short_help = true)]
    profile: bool,
    #[command(flatten)]
    splits: Splits,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    settings: SettingFlags<Recipe>,
}

impl Train {
    pub fn run(self, printer: Printer, ranks: &Ranks) -> Result<()> {
        let started = Instant::now();
        let job = TrainJob {
            data: self.splits.into_inputs(),
            settings: self.settings.settings()?,
            out: Some(self.out.clone()),
            force: self.force,
            resume: self.resume,
        };
        let options = GpuOptions { profile: self.profile, ..self.device.options() };
        let runner = Runner::new(options, Terminal { saves_on_interrupt: true }).among(ranks);
        let run = runner.train(job, interrupt::stop_flag())?;
        if run.record.interrupted {
            return Err(Interrupted { out: self.out, epochs: run.record.history.len() }.into());
        }

        let gpu = runner.gpu()?;
        let (mut fields, mut text) = summary(gpu, &run, started);
        if self.profile {
            fields["profile"] = json!(gpu.profile());
            text += &format!("\n{}", profile_table(&gpu.profile()));
        }
        printer.result(fields, text)?;
        let node = shell_word(run.ids.name(0));
        notice!("\nNext:\n  xgcn-gpu recommend {} --node={node} -k 10", shell_path(&self.out));
        Ok(())
    }
}

/// The result of a training, as JSON and as text.
pub fn summary(gpu: &Gpu, run: &Run, started: Instant) -> (Value, String) {
    let record = &run.record;
    let seconds = started.elapsed().as_secs_f64();
    let epochs = record.history.len();
    let best_epoch = record.best_epoch;
    let fields = json!({
        "device": record.device,
        "epochs": epochs,
        "best_epoch": best_epoch,
        "refreshes": record.history.iter().filter(|epoch| epoch.refreshed).count(),
        "seconds": seconds,
        "peak_gpu_bytes": gpu.peak_bytes(),
        "peak_host_bytes": crate::host::peak_host_bytes(),
        "ranks": gpu.ranks().count,
        "received_bytes": gpu.ranks().received_bytes(),
        "valid": record.valid,
        "test": record.test,
        "baselines": record.baselines,
    });
    let mut text = match epochs {
        0 => format!("this model learns nothing; done in {seconds:.1} s\n"),
        1 => format!("trained for 1 epoch; done in {seconds:.1} s\n"),
        _ => format!(
            "trained for {epochs} epochs and kept epoch {best_epoch}; done in {seconds:.1} s\n"
        ),
    };
    for (name, metrics) in [("valid", &record.valid), ("test ", &record.test)] {
        text.extend(metrics.as_ref().map(|metrics| format!("{name}  {metrics}\n")));
    }
    if let Some(metrics) = record.test.as_ref().or(record.valid.as_ref()) {
        text.extend(intervals(metrics, record.measured_sources()));
    }
    if let Some(baselines) = &record.baselines {
        let part = if record.test.is_some() { "test" } else { "validation" };
        text += &format!("\n{}", lead_table(baselines, part));
    }
    (fields, text)
}

/// A line to go under the last of the metrics.
fn intervals(metrics: &Metrics, sources: usize) -> Option<String> {
    let margins =
        Baselines::METRICS.map(|key| Some(format!("{key} ± {:.3}", metrics.margin(key)?)));
    let margins = margins.into_iter().collect::<Option<Vec<_>>>()?.join("  ");
    Some(format!("       95% intervals over its {sources} sources: {margins}\n"))
}

/// The baselines are measured on a sample, so this shows only differences. The model's own recall on
/// that sample would be a second, slightly different figure for it.
fn lead_table(baselines: &Baselines, part: &str) -> String {
    let mut header = vec![format!("its lead, on {} {part} sources, over", baselines.sources)];
    header.extend(Baselines::METRICS.map(String::from));
    let rows = [vec![header], baselines.lead_rows()].concat();
    aligned(&rows, 1)
}

fn profile_table(kernels: &[KernelTime]) -> String {
    let total: f64 = kernels.iter().map(|kernel| kernel.seconds).sum();
    let rows = kernels.iter().map(|KernelTime { kernel, dispatches, seconds, flops }| {
        vec![
            kernel.clone(),
            dispatches.to_string(),
            format!("{seconds:.3}"),
            format!("{:.1}%", 100.0 * seconds / total),
            if *flops > 0 {
                format!("{:.1}", *flops as f64 / seconds / 1e9)
            } else {
                String::new()
            },
        ]
    });
    let header = ["kernel", "dispatches", "seconds", "share", "GFLOP/s"].map(String::from).to_vec();
    aligned(&std::iter::once(header).chain(rows).collect::<Vec<_>>(), 1)
}
