//! What Ctrl-C does.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::print::notice;
use crate::io::discard_unfinished;

/// The exit status that shells give a command which Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

static CAN_STOP: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C end the process, and leave no partial output behind.
pub fn handle() {
    // Only a second command in one process fails here, and the first one's handler serves it.
    let _ = ctrlc::set_handler(|| {
        if CAN_STOP.load(Relaxed) && !STOP.swap(true, Relaxed) {
            notice!("stopping and saving; press Ctrl-C again to quit at once");
        } else {
            discard_unfinished();
            std::process::exit(INTERRUPTED.into());
        }
    });
}

/// From now on, the first Ctrl-C only sets the returned flag.
pub fn stop_flag() -> &'static AtomicBool {
    CAN_STOP.store(true, Relaxed);
    &STOP
}
