//! The sources of a run, opened as one database.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use vouch_query::plan::PlanError;
use vouch_query::{Catalog, Column, ColumnRef, Frame, Table};

use crate::engine::{Engine, Link};
use crate::masks::Masks;
use crate::notes_file::{self, NotesFile};
use crate::profile::{self, Profiler};
use crate::sources::{self, Opened};
use crate::typing::Conventions;
use crate::{Cancel, Error, Limits, Result, server};

/// Frames are kept up to this many cells in all, about 200 MB. Any other is read again when it is wanted.
const MOST_CELLS_KEPT: usize = 25_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    pub fn name(self) -> &'static str {
        match self {
            Self::DayFirst => "day-first",
            Self::MonthFirst => "month-first",
        }
    }
}

impl std::str::FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = [Self::DayFirst, Self::MonthFirst];
        known.into_iter().find(|order| order.name() == name).ok_or("use day-first or month-first")
    }
}

#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// The folder for all that vouch stores.
    pub home: PathBuf,
    pub notes_file: Option<PathBuf>,
    pub dates: Option<DateOrder>,
    /// The last day of the sample's dates.
    pub today: chrono::NaiveDate,
}

/// Shared by any number of runs, each with a connection of its own.
pub struct Database {
    engine: Box<dyn Engine>,
    home: PathBuf,
    masks: Masks,
    sources: Vec<String>,
    notes: Vec<String>,
    known: Mutex<Known>,
    /// Held while tables are screened or profiled, so that no two runs do the same work. What is already known can
    /// be read meanwhile.
    learning: Mutex<()>,
}

#[derive(Default)]
struct Known {
    catalog: Arc<Catalog>,
    depths: HashMap<String, Depth>,
    frames: HashMap<String, Arc<Frame>>,
    /// By a parent's name and how many joins were known.
    child_columns: HashMap<(String, usize), Vec<Column>>,
}

/// How far a table has been looked into. Each depth includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    Masks,
    Keys,
    Profile,
}

impl Database {
    pub fn open(sources: &[String], options: &OpenOptions, cancel: &Cancel) -> Result<Self> {
        let notes_file = options.notes_file.as_deref().map(NotesFile::read).transpose()?;
        let Opened { engine, mut catalog, sources, mut notes, folders } = match sources {
            [] => return Err(Error::Source("no data was named. Name a file, or try sample:shop.".into())),
            [url] if server::is_url(url) => {
                let server::Server { engine, catalog, source } = server::open(url, cancel)?;
                Opened { engine, catalog, sources: vec![source], notes: Vec::new(), folders: Vec::new() }
            }
            _ if sources.iter().any(|source| server::is_url(source)) => {
                return Err(Error::Source("a server is queried in place, so its URL must be the only source.".into()));
            }
            _ => {
                let decimal_mark = notes_file.as_ref().and_then(NotesFile::decimal_mark);
                sources::open(
                    sources,
                    options,
                    Conventions { dates: options.dates, decimal_mark, separator: None },
                    cancel,
                )?
            }
        };
        let masks = Masks::new(&options.home);
        notes.extend(notes_file::add_masks_from(&folders, options.notes_file.as_deref(), &mut catalog)?);
        if let Some(file) = notes_file {
            let (limits, is_local) =
                (Limits { time: Duration::MAX, cancel: cancel.clone() }, profile::is_local(&catalog));
            // A server's table may be too large to read whole, so there the user's word is taken.
            file.apply(&mut catalog, |table, key| {
                Ok(!is_local
                    || Profiler { link: engine.connect()?, masks: &masks, limits: &limits }
                        .is_unique(&table.name, key)?)
            })?;
        }
        let known = Mutex::new(Known { catalog: Arc::new(catalog), ..Known::default() });
        Ok(Self { engine, home: options.home.clone(), masks, sources, notes, known, learning: Mutex::default() })
    }

    /// The sources in a form that opens them again from any folder, and that holds no password.
    pub fn sources(&self) -> &[String] {
        &self.sources
    }

    /// Each decision made in reading the sources.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().map(|note| self.masks.sweep(note)).collect()
    }

    /// Every table with its columns' names and types, and the profiles made so far.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.known().catalog.clone()
    }

    /// The catalog, once these tables have their stats, roles, masks, keys and joins. Each is profiled once.
    pub fn profile(&self, tables: &[String], limits: &Limits) -> Result<Arc<Catalog>> {
        self.learn(tables, Depth::Profile, limits)
    }

    /// As [`Self::profile`], with columns for how many children each row of these tables has. Plans and frames can
    /// read those, and SQL cannot.
    pub fn profile_with_children(&self, tables: &[String], limits: &Limits) -> Result<Arc<Catalog>> {
        let held = self.profile(tables, limits)?;
        let mut catalog = Arc::clone(&held);
        let is_parent = |table: &Table| held.joins.iter().any(|join| join.parent == table.name);
        for at in held.tables.iter().positions(|table| tables.contains(&table.name) && is_parent(table)) {
            let key = (held.tables[at].name.clone(), held.joins.len());
            let known = self.known().child_columns.get(&key).cloned();
            let columns = known.map_or_else(|| self.profiler(limits)?.child_columns(&held, &held.tables[at]), Ok)?;
            Arc::make_mut(&mut catalog).tables[at].columns.extend(columns.clone());
            self.known().child_columns.insert(key, columns);
        }
        Ok(catalog)
    }

    /// The catalog, once the gate has what it needs of these tables: their masks, and keys where there are several.
    pub fn screen(&self, tables: &[String], limits: &Limits) -> Result<Arc<Catalog>> {
        self.learn(tables, if tables.len() > 1 { Depth::Keys } else { Depth::Masks }, limits)
    }

    /// The masked rows that the profile of `table` was made from, with these columns of its parents, or counts of its
    /// children, beside them.
    pub fn frame(&self, table: &str, from_parents: &[ColumnRef], limits: &Limits) -> Result<Arc<Frame>> {
        self.profile(&[table.to_owned()], limits)?;
        if let Some(frame) = self.known().frames.get(table).filter(|_| from_parents.is_empty()) {
            return Ok(frame.clone());
        }
        let parents = from_parents.iter().map(|column| column.table.clone()).collect_vec();
        let catalog = self.learn(&parents, Depth::Masks, limits)?;
        Ok(Arc::new(self.profiler(limits)?.frame(&catalog, table_in(&catalog, table)?, from_parents)?))
    }

    /// A connection that no gate or mask guards.
    pub fn link(&self) -> Result<Box<dyn Link>> {
        self.engine.connect()
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn masks(&self) -> &Masks {
        &self.masks
    }

    fn learn(&self, tables: &[String], depth: Depth, limits: &Limits) -> Result<Arc<Catalog>> {
        if self.shallower(tables, depth).is_empty() {
            return Ok(self.catalog());
        }
        let _learning = self.learning.lock().unwrap_or_else(PoisonError::into_inner);
        let (names, before) = (self.shallower(tables, depth), self.catalog());
        let mut profiler = self.profiler(limits)?;
        let mut learned = HashMap::default();
        let mut frames = self.known().frames.clone();
        let mut cells_kept: usize = frames.values().map(|frame| cells(frame)).sum();
        for name in &names {
            let table = table_in(&before, name)?;
            if depth < Depth::Profile {
                learned.insert(name, profiler.screen(&before, table, depth == Depth::Keys)?);
                continue;
            }
            let (table, frame) = profiler.profile(&before, table)?;
            learned.insert(name, table);
            cells_kept += cells(&frame);
            if cells_kept <= MOST_CELLS_KEPT {
                frames.insert(name.clone(), Arc::new(frame));
            }
        }
        let mut catalog = Catalog::clone(&before);
        for table in &mut catalog.tables {
            if let Some(learned) = learned.remove(&table.name) {
                *table = learned;
            }
        }
        if depth >= Depth::Keys {
            profiler.infer_joins(&mut catalog, &names, &frames)?;
        }
        let mut known = self.known();
        known.depths.extend(names.iter().map(|name| (name.clone(), depth)));
        (known.catalog, known.frames) = (Arc::new(catalog), frames);
        Ok(known.catalog.clone())
    }

    /// Those of `tables` that have not been looked into as far as `depth`.
    fn shallower(&self, tables: &[String], depth: Depth) -> Vec<String> {
        let (known, mut seen) = (self.known(), HashSet::default());
        tables.iter().filter(|name| known.depths.get(*name) < Some(&depth) && seen.insert(*name)).cloned().collect()
    }

    fn profiler<'a>(&'a self, limits: &'a Limits) -> Result<Profiler<'a>> {
        Ok(Profiler { link: self.link()?, masks: &self.masks, limits })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn table_in<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Table> {
    Ok(catalog.table(name).ok_or_else(|| PlanError::UnknownTable(name.into()))?)
}

fn cells(frame: &Frame) -> usize {
    frame.rows * frame.columns.len()
}
