//! How much memory the machine has, and how much this process has taken.

/// The most memory that this process has held at once, where the system tells.
pub fn peak_host_bytes() -> Option<u64> {
    cfg_select! {
        target_os = "linux" => {
            use nix::sys::resource::{UsageWho, getrusage};
            getrusage(UsageWho::RUSAGE_SELF).ok().map(|usage| 1024 * usage.max_rss() as u64)
        }
        _ => None,
    }
}

/// The machine's memory, or the share that this process's container may use.
pub fn host_bytes() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory))
}

/// What this process could still take of that. Cached files count as free.
pub fn free_host_bytes() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let in_container =
        system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    // On macOS, `available_memory` includes what other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(unused.min(in_container.unwrap_or(u64::MAX)))
}
