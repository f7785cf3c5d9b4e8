//! The sources of a run, opened as one database.

use std::path::PathBuf;
use std::sync::Arc;

use vouch_query::{Catalog, ColumnRef, Frame};

use crate::engine::Link;
use crate::{Cancel, Limits, Result};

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
pub struct Database {}

impl Database {
    pub fn open(_sources: &[String], _options: &OpenOptions, _cancel: &Cancel) -> Result<Self> {
        todo!()
    }

    /// The sources in a form that opens them again from any folder, and that holds no password.
    pub fn sources(&self) -> &[String] {
        todo!()
    }

    /// Each decision made in reading the sources.
    pub fn notes(&self) -> Vec<String> {
        todo!()
    }

    /// Every table with its columns' names and types, and the profiles made so far.
    pub fn catalog(&self) -> Arc<Catalog> {
        todo!()
    }

    /// The catalog, once these tables have their stats, roles, masks, keys and joins. Each is profiled once.
    pub fn profile(&self, _tables: &[String], _limits: &Limits) -> Result<Arc<Catalog>> {
        todo!()
    }

    /// The catalog, once the gate has what it needs of these tables: their masks, and keys where there are several.
    pub fn screen(&self, _tables: &[String], _limits: &Limits) -> Result<Arc<Catalog>> {
        todo!()
    }

    /// The masked rows that the profile of `table` was made from, with these columns of its parents beside them.
    pub fn frame(&self, _table: &str, _from_parents: &[ColumnRef], _limits: &Limits) -> Result<Arc<Frame>> {
        todo!()
    }

    /// A connection that no gate or mask guards.
    pub fn link(&self) -> Result<Box<dyn Link>> {
        todo!()
    }
}
