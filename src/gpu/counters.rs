//! What a device's buffers hold, and what has been asked of it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::backend::locked;

/// What has passed between the host and the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// In bytes.
    pub uploaded: u64,
    pub downloaded: u64,
    /// The host waits for each of these.
    pub downloads: u64,
    pub submissions: u64,
    /// Those of kernels. One more ends each submission, to confirm that it ran.
    pub dispatches: u64,
    /// About how long an integrated GPU would take over the longest submission.
    pub longest_submission: Duration,
}

#[derive(Default)]
pub(super) struct Counters {
    live: AtomicU64,
    peak: AtomicU64,
    widest_dispatch: AtomicU64,
    traffic: Mutex<Traffic>,
}

impl Counters {
    pub fn allocate(&self, bytes: u64) {
        self.peak.fetch_max(self.live.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }

    pub fn free(&self, bytes: u64) {
        self.live.fetch_sub(bytes, Relaxed);
    }

    pub fn count_upload(&self, bytes: u64) {
        locked(&self.traffic).uploaded += bytes;
    }

    pub fn count_download(&self, bytes: u64) {
        let mut traffic = locked(&self.traffic);
        traffic.downloaded += bytes;
        traffic.downloads += 1;
    }

    pub fn count_submission(&self, dispatches: usize) {
        let mut traffic = locked(&self.traffic);
        traffic.submissions += 1;
        traffic.dispatches += dispatches as u64;
    }

    pub fn note_cost(&self, of_submission: Duration) {
        let mut traffic = locked(&self.traffic);
        traffic.longest_submission = traffic.longest_submission.max(of_submission);
    }

    pub fn note_bound(&self, bytes: u64) {
        self.widest_dispatch.fetch_max(bytes, Relaxed);
    }

    pub fn live(&self) -> u64 {
        self.live.load(Relaxed)
    }

    pub fn peak(&self) -> u64 {
        self.peak.load(Relaxed)
    }

    /// The most bytes that one dispatch has bound.
    pub fn widest_dispatch(&self) -> u64 {
        self.widest_dispatch.load(Relaxed)
    }

    pub fn traffic(&self) -> Traffic {
        *locked(&self.traffic)
    }
}
