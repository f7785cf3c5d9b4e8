//! The sources that the page may name, by ids, and the few that are kept open.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, SystemTime};

use chrono::{Local, NaiveDate};
use serde::Serialize;
use vouch_analyst::{Analyst, DataError, DateOrder, Error, Options, Watch};
use vouch_evidence::Run;
use vouch_render::source_names;

use super::Fault;
use super::uploads::Uploads;
use crate::Failure;

const SAMPLE: &str = "sample:shop";
/// Each open source holds its data in memory, so only those used last stay open.
const MOST_OPEN: usize = 4;
/// How often a run that waits for another to read its source looks whether it was stopped.
const PATIENCE: Duration = Duration::from_millis(5);

#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    /// What is opened. It never leaves the server.
    #[serde(skip)]
    pub places: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Given,
    Sample,
    Upload,
}

impl Source {
    pub fn new(id: impl Into<String>, kind: Kind, places: &[String]) -> Self {
        Self { id: id.into(), name: source_names(places), kind, places: places.to_vec() }
    }
}

/// All that decides what an open source holds.
#[derive(PartialEq, Eq)]
struct Reading {
    source: String,
    dates: Option<DateOrder>,
    today: NaiveDate,
    changed: Vec<Option<SystemTime>>,
}

/// Empty until its source has been read.
type Slot = Arc<Mutex<Option<Arc<Analyst>>>>;

pub struct Sources {
    pub options: Options,
    pub uploads: Uploads,
    fixed: Vec<Source>,
    /// The one used last is at the end.
    open: Mutex<Vec<(Reading, Slot)>>,
}

impl Sources {
    pub fn new(given: &[String], options: Options, upload_limit: u64) -> Result<Self, Failure> {
        if given.iter().any(|place| place == "-") {
            return Err("the page cannot read standard input again and again. Save it as a file, and name that.".into());
        }
        let alone = given.iter().zip(1..).filter(|(place, _)| *place != SAMPLE);
        let mut fixed: Vec<Source> = alone
            .map(|(place, at)| Source::new(format!("given-{at}"), Kind::Given, std::slice::from_ref(place)))
            .collect();
        let checked = fixed.clone();
        if given.len() > 1 && !given.iter().any(|place| place.contains("://")) {
            fixed.insert(0, Source::new("given", Kind::Given, given));
        }
        fixed.push(Source::new("sample", Kind::Sample, &[SAMPLE.into()]));
        let uploads = Uploads::open(&options.home, upload_limit)?;
        let sources = Self { options, uploads, fixed, open: Mutex::default() };
        for source in &checked {
            match sources.analyst(source, None, &Watch::default()) {
                // The page asks about the dates.
                Ok(_) | Err(Error::Data(DataError::AmbiguousDates { .. })) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(sources)
    }

    pub fn list(&self) -> Vec<Source> {
        self.fixed.iter().cloned().chain(self.uploads.list()).collect()
    }

    pub fn named(&self, id: &str) -> Result<Source, Fault> {
        let found = self.fixed.iter().find(|source| source.id == id).cloned().or_else(|| self.uploads.get(id));
        found.ok_or_else(|| Fault::not_found("There is no such source on this server. Pick one, or drop a file."))
    }

    /// The source that a run was made on, if this server offers it. A stored run is no way to open any other.
    pub fn of(&self, run: &Run) -> Option<Source> {
        let is_same = |source: &Source| {
            source.places.iter().map(|place| identity(place)).eq(run.sources.iter().map(|place| identity(place)))
        };
        let upload = || self.uploads.get(Path::new(run.sources.first()?).parent()?.file_name()?.to_str()?);
        self.fixed.iter().find(|source| is_same(source)).cloned().or_else(|| upload().filter(is_same))
    }

    /// The source, opened once for all who use it. A file that has changed since is read again.
    pub fn analyst(&self, source: &Source, dates: Option<DateOrder>, watch: &Watch) -> Result<Arc<Analyst>, Error> {
        let changed = source.places.iter().map(|place| std::fs::metadata(place).and_then(|file| file.modified()).ok());
        let (dates, today) = (dates.or(self.options.dates), Local::now().date_naive());
        let slot = self.slot(Reading { source: source.id.clone(), dates, today, changed: changed.collect() });
        let mut held = loop {
            match slot.try_lock() {
                Ok(held) => break held,
                Err(TryLockError::Poisoned(held)) => break held.into_inner(),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PATIENCE),
            }
            watch.cancel.check()?;
        };
        if let Some(analyst) = &*held {
            return Ok(Arc::clone(analyst));
        }
        // The user's notes hold for all of the user's data, so that their masks do too.
        let notes_file = self.options.notes_file.clone().filter(|_| source.kind != Kind::Sample);
        let options = Options { dates, today, notes_file, ..self.options.clone() };
        Ok(Arc::clone(held.insert(Arc::new(Analyst::open(&source.places, options, watch)?))))
    }

    fn slot(&self, reading: Reading) -> Slot {
        let mut open = self.lock();
        let slot = open.iter().position(|(other, _)| *other == reading).map(|at| open.remove(at).1).unwrap_or_default();
        open.push((reading, Arc::clone(&slot)));
        let closed = (open.len() > MOST_OPEN).then(|| open.remove(0));
        // Closing a database takes a moment, which others need not wait for.
        drop((open, closed));
        slot
    }

    pub fn close(&self, id: &str) {
        self.lock().retain(|(reading, _)| reading.source != id);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(Reading, Slot)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What a place has in common with a run's record of it, which is absolute and holds no password.
fn identity(place: &str) -> String {
    match place.split_once("://") {
        Some((_, rest)) => rest.split('?').next().and_then(|rest| rest.rsplit('@').next()).unwrap_or(rest).to_owned(),
        None => std::fs::canonicalize(place)
            .or_else(|_| std::path::absolute(place))
            .unwrap_or_default()
            .display()
            .to_string(),
    }
}
