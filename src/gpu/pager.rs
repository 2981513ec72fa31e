//! Keeping the buffers of a job that does not fit the device on the host, and bringing each over
//! when a dispatch needs it. The one that was used longest ago makes room.
//!
//! Transfers are queued, not waited for, so they run beside the kernels and the host's own copying.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use super::backend::{Backend, Download};
use super::counters::Counters;
use crate::Result;
use crate::host::{Spill, Store};

pub(super) type SlotId = u64;

struct Slot {
    bytes: usize,
    on_device: Option<wgpu::Buffer>,
    /// Absent for as long as the bytes are all zero.
    on_host: Option<Store>,
    /// The device has written to it since the host's copy was made.
    changed: bool,
    last_use: u64,
}

/// A queued submission, and what is let go once it has run.
struct Transfer {
    submission: Option<wgpu::SubmissionIndex>,
    bytes: u64,
    /// The bytes are those of an evicted buffer, not only of an upload's staging.
    frees_device: bool,
    write_back: Option<(SlotId, Download)>,
}

pub(super) struct Pager {
    cap: u64,
    spill: Spill,
    counters: Arc<Counters>,
    slots: HashMap<SlotId, Slot>,
    /// The slots on the device, by their last use.
    by_use: BTreeMap<u64, SlotId>,
    transfers: VecDeque<Transfer>,
    ticks: u64,
}

impl Pager {
    pub fn new(cap: u64, spill: Spill, counters: Arc<Counters>) -> Self {
        let (slots, by_use, transfers) = Default::default();
        Self { cap, spill, counters, slots, by_use, transfers, ticks: 0 }
    }

    pub fn add(&mut self, bytes: usize) -> SlotId {
        self.ticks += 1;
        let slot = Slot { bytes, on_device: None, on_host: None, changed: false, last_use: 0 };
        self.slots.insert(self.ticks, slot);
        self.ticks
    }

    pub fn remove(&mut self, backend: &Backend, id: SlotId) {
        self.slot(id).changed = false;
        self.evict(backend, id);
        self.slots.remove(&id);
    }

    fn slot(&mut self, id: SlotId) -> &mut Slot {
        self.slots.get_mut(&id).expect("a buffer has its slot")
    }

    pub fn on_device(&self, id: SlotId) -> Option<&wgpu::Buffer> {
        self.slots[&id].on_device.as_ref()
    }

    /// Brings over the buffers of one dispatch, each with whether the dispatch writes it. If any is
    /// missing, all earlier dispatches have to have been submitted.
    pub fn bring(&mut self, backend: &Backend, wanted: &[(SlotId, bool)]) -> Result<()> {
        let is_wanted = |id: &SlotId| wanted.iter().any(|(own, _)| own == id);
        for &(id, is_written) in wanted {
            if self.on_device(id).is_none() {
                self.make_room(backend, self.slots[&id].bytes as u64, is_wanted)?;
                self.upload(backend, id)?;
            }
            self.ticks += 1;
            let (now, slot) = (self.ticks, self.slot(id));
            slot.changed |= is_written;
            let earlier = std::mem::replace(&mut slot.last_use, now);
            self.by_use.remove(&earlier);
            self.by_use.insert(now, id);
        }
        Ok(())
    }

    /// A quarter of the cap is kept for buffers on their way out, so that leaving need not be waited for.
    fn make_room(
        &mut self,
        backend: &Backend,
        bytes: u64,
        is_wanted: impl Fn(&SlotId) -> bool,
    ) -> Result<()> {
        while self.counters.live() - self.in_transfer(true) + bytes > self.cap / 4 * 3
            && let Some(id) = self.by_use.values().copied().find(|id| !is_wanted(id))
        {
            self.evict(backend, id);
        }
        while (self.counters.live() + bytes > self.cap || self.in_transfer(false) > self.cap / 4)
            && self.finish_oldest(backend)?
        {}
        match self.counters.live() + bytes <= self.cap {
            true => Ok(()),
            false => Err(super::memory::too_little(self.cap, self.counters.live() + bytes)),
        }
    }

    fn in_transfer(&self, frees_device: bool) -> u64 {
        let alike = self.transfers.iter().filter(|transfer| transfer.frees_device == frees_device);
        alike.map(|transfer| transfer.bytes).sum()
    }

    fn upload(&mut self, backend: &Backend, id: SlotId) -> Result<()> {
        self.finish_write_back(backend, id)?;
        let (counters, slot) = (self.counters.clone(), self.slot(id));
        let bytes = slot.bytes as u64;
        counters.allocate(bytes);
        let raw = slot.on_device.insert(backend.storage(bytes));
        if let Some(store) = &slot.on_host {
            backend.queue.write_buffer(raw, 0, store);
            store.release();
            counters.count_upload(bytes);
            let submission = backend.queue.submit([]);
            self.transfers.push_back(Transfer {
                submission,
                bytes,
                frees_device: false,
                write_back: None,
            });
        }
        Ok(())
    }

    fn evict(&mut self, backend: &Backend, id: SlotId) {
        let Some(raw) = self.on_device(id).cloned() else { return };
        self.start_write_back(backend, id, &raw, true);
        let slot = self.slot(id);
        slot.on_device = None;
        let last_use = slot.last_use;
        self.by_use.remove(&last_use);
    }

    fn start_write_back(
        &mut self,
        backend: &Backend,
        id: SlotId,
        raw: &wgpu::Buffer,
        frees_device: bool,
    ) {
        let slot = self.slot(id);
        let (bytes, changed) = (slot.bytes as u64, std::mem::take(&mut slot.changed));
        let write_back = changed.then(|| (id, backend.start_download(raw, 0, bytes)));
        let submission = backend.queue.submit([]);
        self.transfers.push_back(Transfer { submission, bytes, frees_device, write_back });
    }

    /// Returns whether there was a transfer to finish.
    fn finish_oldest(&mut self, backend: &Backend) -> Result<bool> {
        let Some(transfer) = self.transfers.pop_front() else { return Ok(false) };
        backend.wait(transfer.submission)?;
        if transfer.frees_device {
            self.counters.free(transfer.bytes);
        }
        if let Some((id, download)) =
            transfer.write_back.filter(|(id, _)| self.slots.contains_key(id))
        {
            self.counters.count_download(transfer.bytes);
            let store = self.store(id)?;
            download.finish(store)?;
            store.release();
        }
        Ok(true)
    }

    fn finish_write_back(&mut self, backend: &Backend, id: SlotId) -> Result<()> {
        while self
            .transfers
            .iter()
            .any(|transfer| transfer.write_back.as_ref().is_some_and(|back| back.0 == id))
        {
            self.finish_oldest(backend)?;
        }
        Ok(())
    }

    fn store(&mut self, id: SlotId) -> Result<&mut Store> {
        let slot = self.slots.get_mut(&id).expect("a buffer has its slot");
        let store =
            slot.on_host.take().map_or_else(|| Store::zeros(&self.spill, slot.bytes), Ok)?;
        Ok(slot.on_host.insert(store))
    }

    /// Hands `work` the buffer's current bytes on the host. It may change them only if the buffer
    /// is not on the device.
    pub fn on_host<R>(
        &mut self,
        backend: &Backend,
        id: SlotId,
        work: impl FnOnce(&mut [u8]) -> R,
    ) -> Result<R> {
        if let Some(raw) = self.on_device(id).filter(|_| self.slots[&id].changed).cloned() {
            self.start_write_back(backend, id, &raw, false);
        }
        self.finish_write_back(backend, id)?;
        let store = self.store(id)?;
        let result = work(store);
        store.release();
        Ok(result)
    }

    /// Notes a write to the buffer on the device that no dispatch made.
    pub fn mark_changed(&mut self, id: SlotId) {
        self.slot(id).changed = true;
    }
}

impl Drop for Pager {
    fn drop(&mut self) {
        self.counters.free(self.in_transfer(true));
    }
}
