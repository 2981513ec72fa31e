//! What a device's buffers hold, and what has crossed to and from it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Bytes that have crossed between host and device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    pub uploaded: u64,
    pub downloaded: u64,
}

#[derive(Default)]
pub(super) struct Counters {
    live: AtomicU64,
    peak: AtomicU64,
    widest_dispatch: AtomicU64,
    uploaded: AtomicU64,
    downloaded: AtomicU64,
}

impl Counters {
    pub fn allocate(&self, bytes: u64) {
        self.peak.fetch_max(self.live.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }

    pub fn free(&self, bytes: u64) {
        self.live.fetch_sub(bytes, Relaxed);
    }

    pub fn count_upload(&self, bytes: u64) {
        self.uploaded.fetch_add(bytes, Relaxed);
    }

    pub fn count_download(&self, bytes: u64) {
        self.downloaded.fetch_add(bytes, Relaxed);
    }

    pub fn count_dispatch(&self, bound_bytes: u64) {
        self.widest_dispatch.fetch_max(bound_bytes, Relaxed);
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
        Traffic { uploaded: self.uploaded.load(Relaxed), downloaded: self.downloaded.load(Relaxed) }
    }
}
