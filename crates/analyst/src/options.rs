//! The settings that hold for every run on a set of sources.

use std::path::PathBuf;
use std::time::Duration;

use chrono::{Local, NaiveDate};
use vouch_data::DateOrder;

#[derive(Clone, Debug)]
pub struct Options {
    /// The folder for all that vouch stores.
    pub home: PathBuf,
    pub notes_file: Option<PathBuf>,
    pub dates: Option<DateOrder>,
    /// `PROVIDER:NAME`. With none, nothing leaves this machine.
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub budget: Budget,
    /// Replaces the budget's time.
    pub time_limit: Option<Duration>,
    pub judge: bool,
    /// The interpreter for the sandbox, in place of the one that vouch installs.
    pub python: Option<PathBuf>,
    /// The day that "last month" counts back from.
    pub today: NaiveDate,
}

impl Options {
    pub fn new(home: impl Into<PathBuf>) -> Self {
        Self {
            home: home.into(),
            notes_file: None,
            dates: None,
            model: None,
            base_url: None,
            budget: Budget::default(),
            time_limit: None,
            judge: true,
            python: None,
            today: Local::now().date_naive(),
        }
    }

    /// How long one run may take.
    pub fn time(&self) -> Duration {
        self.time_limit.unwrap_or(self.budget.time)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub model_calls: u32,
    pub queries: u32,
    pub time: Duration,
    pub python_time: Duration,
    pub python_bytes: u64,
}

impl Budget {
    pub const QUICK: Self = Self::new(8, 15, 2, 15, 2);
    pub const STANDARD: Self = Self::new(20, 40, 5, 60, 4);
    pub const DEEP: Self = Self::new(60, 150, 20, 180, 4);

    const fn new(model_calls: u32, queries: u32, minutes: u64, python_seconds: u64, python_gib: u64) -> Self {
        let (time, python_time) = (Duration::from_mins(minutes), Duration::from_secs(python_seconds));
        Self { model_calls, queries, time, python_time, python_bytes: python_gib << 30 }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::STANDARD
    }
}
