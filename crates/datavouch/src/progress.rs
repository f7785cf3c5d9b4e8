//! Progress on standard error, and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, Once, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use vouch_analyst::{Cancel, Event, Watch};
use vouch_render::text::{self, Terminal};

/// Work that ends sooner than this shows no spinner.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// What Ctrl-C cancels.
static CURRENT: Mutex<Option<Cancel>> = Mutex::new(None);

fn set_current(cancel: Option<Cancel>) -> Option<Cancel> {
    std::mem::replace(&mut CURRENT.lock().unwrap_or_else(PoisonError::into_inner), cancel)
}

pub struct Progress {
    cancel: Cancel,
    bar: ProgressBar,
    show_steps: bool,
    spinner: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(show_steps: bool) -> Self {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            // Without the handler Ctrl-C still ends the program, only with no stored run.
            let _ = ctrlc::set_handler(|| match set_current(None) {
                Some(cancel) => cancel.cancel(),
                None => std::process::exit(INTERRUPTED),
            });
        });
        let (cancel, bar, seen) = (Cancel::default(), ProgressBar::hidden(), io::stderr().is_terminal());
        set_current(Some(cancel.clone()));
        let spinner = seen.then(|| {
            let ((stop, stopped), bar) = (mpsc::channel(), bar.clone());
            let spin = move || {
                if stopped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}");
                    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(TICK);
                }
            };
            (stop, thread::spawn(spin))
        });
        Self { cancel, bar, show_steps: show_steps && seen, spinner }
    }

    pub fn watch(&self) -> Watch {
        let (bar, show_steps) = (self.bar.clone(), self.show_steps);
        Watch::new(self.cancel.clone(), move |event| match event {
            Event::Working { on } => bar.set_message(text::clean(&on)),
            Event::Step(step) if show_steps => {
                let width = terminal_size::terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0.into());
                let terminal = Terminal { width, colour: AutoStream::choice(&io::stderr()) != ColorChoice::Never };
                bar.suspend(|| eprintln!("{}", text::step(&step, &terminal).trim_end()));
            }
            Event::Step(_) => {}
        })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        set_current(None);
        if let Some((stop, thread)) = self.spinner.take() {
            drop(stop);
            let _ = thread.join();
        }
        self.bar.finish_and_clear();
    }
}
