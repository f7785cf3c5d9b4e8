//! A bounded queue of work, each piece on a thread of its own that can be stopped.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use vouch_analyst::{Cancel, DataError, Error};

use super::{App, Fault, unguessable};

/// Enough that a few long runs hold up no one, and few enough that each gets its share of the cores.
const MOST_RUNNING: usize = 8;
/// Running and waiting together. Past this a request would wait longer than it takes to try again.
const MOST_ADMITTED: usize = 64;

pub struct Jobs {
    admitted: Mutex<HashMap<String, CancellationToken>>,
    workers: Arc<Semaphore>,
}

impl Default for Jobs {
    fn default() -> Self {
        Self { admitted: Mutex::default(), workers: Arc::new(Semaphore::new(MOST_RUNNING)) }
    }
}

impl Jobs {
    fn admitted(&self) -> MutexGuard<'_, HashMap<String, CancellationToken>> {
        self.admitted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A place in the queue. Dropping it, as when its client leaves, stops its work.
pub struct Job {
    pub id: String,
    app: Arc<App>,
    stopped: CancellationToken,
    cancel: Cancel,
}

impl Job {
    pub fn admit(app: &Arc<App>) -> Result<Self, Fault> {
        let mut admitted = app.jobs.admitted();
        if admitted.len() >= MOST_ADMITTED {
            return Err(Fault::new(StatusCode::TOO_MANY_REQUESTS, "busy", "vouch is busy. Try again in a moment."));
        }
        let (id, stopped) = (unguessable(), CancellationToken::new());
        admitted.insert(id.clone(), stopped.clone());
        Ok(Self { id, app: Arc::clone(app), stopped, cancel: Cancel::default() })
    }

    /// Waits for a free worker, and does `work` on it.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&App, Cancel) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let turn = self.stopped.run_until_cancelled(Arc::clone(&self.app.jobs.workers).acquire_owned()).await;
        let worker = turn.ok_or(Error::Data(DataError::Cancelled))?;
        let (app, cancel) = (Arc::clone(&self.app), self.cancel.clone());
        let mut done = std::pin::pin!(blocking(move || {
            let _worker = worker;
            work(&app, cancel)
        }));
        if let Some(result) = self.stopped.run_until_cancelled(&mut done).await {
            return result;
        }
        // A stopped run still gives what it has found.
        self.cancel.cancel();
        done.await
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.app.jobs.admitted().remove(&self.id);
    }
}

/// Does work that blocks away from the threads that serve. A panic fails only its own request.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Fault> + Send + 'static) -> Result<T, Fault> {
    let defect = |_| Fault::internal("vouch met a defect of its own. The terminal that it runs in has the details.");
    tokio::task::spawn_blocking(work).await.map_err(defect)?
}

pub async fn stop(State(app): State<Arc<App>>, Path(id): Path<String>) -> StatusCode {
    app.jobs.admitted().get(&id).inspect(|stopped| stopped.cancel());
    StatusCode::NO_CONTENT
}
