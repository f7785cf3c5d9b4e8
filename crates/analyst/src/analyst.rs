//! A set of open sources, ready for any number of runs.

use vouch_data::{Connection, Database, Limits, OpenOptions};
use vouch_evidence::Run;

use crate::{Error, Options, Result, Store, Watch};

pub struct Analyst {
    pub(crate) database: Database,
    pub(crate) options: Options,
    pub(crate) store: Store,
}

impl Analyst {
    pub fn open(sources: &[String], options: Options, watch: &Watch) -> Result<Self> {
        watch.working("Reading the data");
        let store = Store::open(&options.home)?;
        let open = OpenOptions {
            home: options.home.clone(),
            notes_file: options.notes_file.clone(),
            dates: options.dates,
            today: options.today,
        };
        Ok(Self { database: Database::open(sources, &open, &watch.cancel)?, options, store })
    }

    /// Opens the sources of an earlier run, or `others` in their place, the way that run read them.
    pub fn reopen(earlier: &Run, others: &[String], mut options: Options, watch: &Watch) -> Result<Self> {
        let sources = if others.is_empty() { &earlier.sources[..] } else { others };
        if others.is_empty() && sources.iter().any(|source| source == "-") {
            let id = &earlier.id;
            return Err(Error::Request(format!("run {id} read standard input, which is gone. Name the data again.")));
        }
        options.notes_file = options.notes_file.or_else(|| earlier.notes_file.clone().map(Into::into));
        options.dates = options.dates.or_else(|| earlier.dates.as_deref()?.parse().ok());
        Self::open(sources, options, watch)
    }

    /// A stored run on these same sources. One on other data proves nothing here, and is not this caller's to read.
    pub fn earlier_run(&self, name: &str) -> Result<Run> {
        let run = Some(self.store.load(name)?).filter(|run| run.sources == self.database.sources());
        run.ok_or_else(|| Error::Request(format!("run {name} was made on other data.")))
    }

    /// The limits of work that is no run.
    pub(crate) fn limits(&self, watch: &Watch) -> Limits {
        Limits { time: self.options.time(), cancel: watch.cancel.clone() }
    }

    /// A user's text as it may be stored: with its contact details and secrets masked.
    pub fn masked(&self, text: &str) -> Result<String> {
        Ok(Connection::new(&self.database)?.mask_text(text))
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn store(&self) -> &Store {
        &self.store
    }
}
