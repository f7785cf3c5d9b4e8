//! What every command works with: the settings in force, and the terminal.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use vouch_analyst::{Analyst, Options, Store, Watch};
use vouch_evidence::Run;
use vouch_render::text::Terminal;

use crate::cli::{Format, Settings};
use crate::config::{self, Config};
use crate::progress::Progress;
use crate::{Exit, Failure, output};

/// The width of text that goes to a pipe or a file.
const PIPE_WIDTH: usize = 100;

pub struct Context {
    pub options: Options,
    pub format: Format,
    /// Standard output.
    pub terminal: Terminal,
}

impl Context {
    /// An option wins over the environment, and that over the configuration file.
    pub fn new(settings: Settings) -> Result<Self, Failure> {
        let home = config::home()?;
        let config = Config::read(&home)?;
        let given = |value: Option<String>| value.filter(|text| !text.is_empty());
        let named = given(settings.model);
        // The file's address belongs to the file's model: another provider's key must not be sent there.
        let configured_url = config.base_url.filter(|_| named.is_none() || named == config.model);
        let seconds = settings.time_limit.or(config.time_limit.map(Into::into));
        let options = Options {
            notes_file: settings.notes,
            dates: settings.dates,
            model: named.or(config.model).filter(|_| !settings.no_model),
            base_url: given(settings.base_url).or(configured_url),
            budget: settings.budget.or(config.budget).map(Into::into).unwrap_or_default(),
            time_limit: seconds.map(|seconds| Duration::from_secs(seconds.into())),
            judge: !settings.no_judge && config.judge.unwrap_or(true),
            python: config::path_variable("VOUCH_PYTHON").or(config.python),
            ..Options::new(home)
        };
        let stdout = io::stdout();
        let measured = terminal_size::terminal_size_of(&stdout).filter(|_| stdout.is_terminal());
        let columns = || std::env::var("COLUMNS").ok()?.parse().ok();
        let terminal = Terminal {
            width: measured.map(|(width, _)| width.0.into()).or_else(columns).unwrap_or(PIPE_WIDTH),
            colour: AutoStream::choice(&stdout) != ColorChoice::Never,
        };
        Ok(Self { options, format: settings.format.or(config.format).unwrap_or_default(), terminal })
    }

    pub fn store(&self) -> Result<Store, Failure> {
        Ok(Store::open(&self.options.home)?)
    }

    /// Does `work` with progress on standard error, and lets Ctrl-C cancel it.
    pub fn watching<T>(&self, work: impl FnOnce(&Watch) -> T) -> T {
        let progress = Progress::start(self.options.model.is_some());
        work(&progress.watch())
    }

    pub fn open(&self, sources: &[String]) -> Result<Analyst, Failure> {
        Ok(self.watching(|watch| Analyst::open(sources, self.options.clone(), watch))?)
    }

    /// Opens the sources of an earlier run, or `others` in their place.
    pub fn reopen(&self, earlier: &Run, others: &[String]) -> Result<Analyst, Failure> {
        Ok(self.watching(|watch| Analyst::reopen(earlier, others, self.options.clone(), watch))?)
    }

    /// Makes one run on the sources, and prints it or saves it to `file`.
    pub fn analyse(
        &self,
        sources: &[String],
        file: Option<&Path>,
        work: impl FnOnce(&Analyst, &Watch) -> vouch_analyst::Result<Run>,
    ) -> Exit {
        let analyst = self.open(sources)?;
        let run = self.watching(|watch| work(&analyst, watch))?;
        output::deliver(&run, Some(&analyst), file, self)
    }
}
