//! Keeping lavapipe's workers on separate cores.
//!
//! They sleep between dispatches, and Linux often wakes them all on the core that woke them, where
//! they stay for longer than a dispatch lasts. That halves the speed of a step on two cores.

use std::collections::BTreeMap;

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;

/// The name of each of this process's threads, by id.
pub(super) fn threads() -> BTreeMap<i32, String> {
    let tasks = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let named = tasks.filter_map(|task| {
        Some((
            task.file_name().to_str()?.parse().ok()?,
            std::fs::read_to_string(task.path().join("comm")).ok()?,
        ))
    });
    named.collect()
}

/// Pins the compute workers that were started since `earlier`, if there is one for each core.
/// Otherwise, or on any failure, the scheduler stays in charge.
pub(super) fn pin_new_workers(earlier: &BTreeMap<i32, String>) {
    let Ok(allowed) = sched_getaffinity(Pid::from_raw(0)) else { return };
    let cores: Vec<_> =
        (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
    let new: Vec<_> = threads().into_iter().filter(|(id, _)| !earlier.contains_key(id)).collect();
    for (worker, core) in compute_workers(&new, cores.len()).into_iter().zip(cores) {
        let mut only = CpuSet::new();
        let _ = only.set(core).and_then(|()| sched_setaffinity(Pid::from_raw(worker), &only));
    }
}

/// Compute workers have no name. As many start right after the rasteriser's, which have.
fn compute_workers(new: &[(i32, String)], cores: usize) -> Vec<i32> {
    let rasterises = |(_, name): &(i32, String)| name.starts_with("llvmpipe-");
    let after = new.iter().rposition(rasterises).map_or(new.len(), |last| last + 1);
    let one_for_each_core = new.iter().filter(|thread| rasterises(thread)).count() == cores;
    let workers = new.get(after..after + cores).filter(|_| one_for_each_core);
    workers.unwrap_or_default().iter().map(|(id, _)| *id).collect()
}

#[cfg(test)]
mod tests {
    use super::compute_workers;

    #[test]
    fn only_a_full_set_of_workers_is_pinned() {
        let names = ["own", "llvmpipe-0", "llvmpipe-1", "own", "own", "disk"];
        let new: Vec<_> = (10..).zip(names.map(String::from)).collect();
        assert_eq!(compute_workers(&new, 2), [13, 14]);
        assert!(compute_workers(&new, 3).is_empty() && compute_workers(&new[..4], 2).is_empty());
    }
}
