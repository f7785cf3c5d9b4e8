//! What the sources hold.

use vouch_evidence::{Command, Run};
use vouch_query::{Catalog, names};

use crate::{Analyst, Error, Result, Watch};

/// A source with more tables than this has them listed, and profiled only when they are named.
const MOST_PROFILED_UNASKED: usize = 50;

impl Analyst {
    /// Profiles the named tables, or with none named all of them.
    pub fn profile(&self, tables: &[String], watch: &Watch) -> Result<Run> {
        self.inquire(Command::Profile, None, watch, |inquiry| {
            let listed = self.database.catalog();
            let wanted: Vec<String> = match tables {
                [] if listed.tables.len() > MOST_PROFILED_UNASKED => {
                    inquiry.run.message = Some("The tables are only listed. Profile one with --table NAME.".into());
                    Vec::new()
                }
                [] => listed.tables.iter().map(|table| table.name.clone()).collect(),
                named => named.iter().map(|name| table_named(&listed, name)).collect::<Result<_>>()?,
            };
            let mut catalog = Catalog::clone(&*inquiry.profile(&wanted)?);
            if !tables.is_empty() {
                catalog.tables.retain(|table| wanted.contains(&table.name));
                catalog.joins.retain(|join| wanted.contains(&join.child) || wanted.contains(&join.parent));
            }
            inquiry.run.suggestions = vouch_language::suggestions(&catalog, self.options.today);
            inquiry.run.profile = Some(catalog);
            Ok(())
        })
    }

    /// The names and values that a question may hold, for completion. It profiles the tables, unless there are many.
    pub fn vocabulary(&self, watch: &Watch) -> Result<Vec<String>> {
        let listed = self.database.catalog();
        let few = listed.tables.iter().filter(|_| listed.tables.len() <= MOST_PROFILED_UNASKED);
        let few: Vec<String> = few.map(|table| table.name.clone()).collect();
        Ok(vouch_language::completions(&*self.database.profile(&few, &self.limits(watch))?))
    }
}

/// The catalog's spelling of a table's name, given in any case.
pub(crate) fn table_named(catalog: &Catalog, name: &str) -> Result<String> {
    let known = || catalog.tables.iter().map(|table| table.name.as_str());
    let found = known().find(|table| *table == name).or_else(|| known().find(|table| table.eq_ignore_ascii_case(name)));
    found.map(str::to_owned).ok_or_else(|| {
        Error::Request(match names::nearest(name, known(), 1)[..] {
            [near] => format!("there is no table {name}. Did you mean {near}?"),
            _ => format!("there is no table {name}. `vouch profile` lists them."),
        })
    })
}
