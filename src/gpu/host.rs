//! The memory of the machine that the device is in.

/// The most memory that this process has held at once, where the system tells.
pub fn peak_host_bytes() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::resource::{UsageWho, getrusage};
        getrusage(UsageWho::RUSAGE_SELF).ok().map(|usage| 1024 * usage.max_rss() as u64)
    }
    #[cfg(not(target_os = "linux"))]
    None
}
