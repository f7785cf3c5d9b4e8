//! Stops a blocking call when its time is up or its run is cancelled.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, Limits, Result};

/// How often the limits are looked at. Work that ends does not wait for the next look.
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Runs `work`, and once a limit is passed calls `interrupt` from another thread until the work gives up.
pub(crate) fn watch<T>(limits: &Limits, interrupt: impl Fn() + Send, work: impl FnOnce() -> Result<T>) -> Result<T> {
    limits.cancel.check()?;
    let started = Instant::now();
    let overdue = move || started.elapsed() >= limits.time;
    let outcome = thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if limits.cancel.is_cancelled() || overdue() {
                    interrupt();
                }
            }
        });
        work()
    });
    match outcome {
        Err(_) if limits.cancel.is_cancelled() => Err(Error::Cancelled),
        Err(Error::Query(_)) if overdue() => Err(Error::TimedOut(limits.time)),
        outcome => outcome,
    }
}
