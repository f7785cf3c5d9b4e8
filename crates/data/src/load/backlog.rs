//! Work that the pool shares with one more thread, which has a job of its own and helps when it would else wait.
//!
//! The pool leaves that thread a core. Were they to compete, it would fall behind and they would all wait for it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::Scope;

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

#[derive(Default)]
pub(super) struct Backlog<'a>(Mutex<State<'a>>);

#[derive(Default)]
struct State<'a> {
    jobs: VecDeque<Job<'a>>,
    /// The threads of the pool that are at work on it.
    workers: usize,
}

impl<'a> Backlog<'a> {
    pub fn add<'s>(&'s self, pool: &Scope<'s>, job: impl FnOnce() + Send + 'a) {
        let mut state = self.state();
        state.jobs.push_back(Box::new(job));
        if state.workers + 1 < rayon::current_num_threads() {
            state.workers += 1;
            pool.spawn(|_| std::iter::from_fn(|| self.next_or_leave()).for_each(|job| job()));
        }
    }

    /// Does the oldest job on this thread. False if all have been begun.
    pub fn help(&self) -> bool {
        let job = self.state().jobs.pop_front();
        job.map(|job| job()).is_some()
    }

    fn next_or_leave(&self) -> Option<Job<'a>> {
        let mut state = self.state();
        state.workers -= usize::from(state.jobs.is_empty());
        state.jobs.pop_front()
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn each_job_is_done_once_whatever_the_number_of_cores() {
        for cores in [1, 2, 8] {
            let done: Vec<_> = (0..500).map(|_| AtomicUsize::new(0)).collect();
            let backlog = Backlog::default();
            rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap().scope(|pool| {
                for count in &done {
                    backlog.add(pool, move || _ = count.fetch_add(1, Ordering::Relaxed));
                    assert!(backlog.state().workers < cores);
                }
                while backlog.help() {}
            });
            assert!(done.iter().all(|count| count.load(Ordering::Relaxed) == 1));
            assert_eq!(backlog.state().workers, 0);
        }
    }
}
