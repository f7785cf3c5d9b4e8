//! One Python step in isolation.
//!
//! The operating system confines the interpreter from before its first instruction, and there is no unconfined mode.
//! Inputs go in as Arrow files, and all that comes back is read as untrusted.

mod install;
mod interpreter;
mod process;
mod step;

std::cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod linux;
        use linux as platform;
    }
    _ => {
        mod elsewhere;
        use elsewhere as platform;
    }
}

use std::time::Duration;

pub use install::install;
pub use interpreter::Interpreter;
pub use step::{Outcome, ResultTable, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    /// Of address space, in bytes.
    pub memory: u64,
    /// All that the step writes, in bytes, whether or not it deletes it again.
    pub disk: u64,
}

/// Why no step can run on this machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}. {cure}")]
pub struct Unavailable {
    pub reason: String,
    pub cure: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The code raised an exception or broke a limit. The text is for whoever wrote the code.
    #[error("{0}")]
    Failed(String),
    #[error("interrupted")]
    Cancelled,
    #[error("the sandbox could not run: {0}")]
    Io(#[from] std::io::Error),
}

/// Says whether the caller has given up.
pub type Cancelled<'a> = &'a dyn Fn() -> bool;
