//! Loads rows of untyped cells into a table.
//!
//! Types are chosen from the first block and enforced on every later one. A block that does not fit is surveyed, and
//! the load starts again with wider types, so a clean file is read once and no value is ever coerced.

mod backlog;
mod block;
mod grid;
mod header;
mod pass;
mod plan;
mod totals;

use itertools::Itertools;
use vouch_query::Table;

pub(crate) use block::{BLOCK_BYTES, Block, Row};
pub(crate) use grid::{Grid, Position};
pub(crate) use header::{YEARS, headings};
use plan::Plan;

use crate::engine::Embedded;
use crate::typing::{self, Conventions, Outcome};
use crate::wording::{counted, listed};
use crate::{Cancel, Result};

/// The work of splitting one block, which any thread may do.
pub(crate) type Piece = Box<dyn FnOnce() -> Result<Block> + Send>;

/// A file, a sheet or a database's table. A loaded table is made of one or more.
pub(crate) trait Part {
    /// What notes and messages call it.
    fn label(&self) -> String;

    /// What its rows are counted in.
    fn row_word(&self) -> &'static str;

    /// Hands over its pieces from the start, until `take` returns false. It may be called again.
    fn read(&mut self, take: &mut dyn FnMut(Piece) -> bool) -> Result<()>;
}

pub(crate) struct Loaded {
    pub table: Table,
    pub notes: Vec<String>,
}

/// Loads `parts` as the table `name`, and calls it `label` in notes. None if they have no columns.
pub(crate) fn load(
    engine: &mut Embedded,
    (name, label): (&str, &str),
    parts: &mut [Box<dyn Part + '_>],
    conventions: Conventions,
    cancel: &Cancel,
) -> Result<Option<Loaded>> {
    let mut plan = Plan::new(conventions);
    let mut done = pass::run(engine, name, &plan, parts, 1, cancel)?;
    loop {
        plan.learn(done.lessons).map_err(|error| error.about(label))?;
        done = pass::run(engine, name, &plan, parts, usize::MAX, cancel)?;
        if done.lessons.is_empty() {
            break;
        }
    }
    let columns = plan.table_columns();
    if columns.is_empty() {
        return Ok(None);
    }
    if let Some(error) = plan.ambiguity(label) {
        return Err(error);
    }
    let notes = notes(&plan, &done).into_iter().map(|note| format!("{label}: {note}."));
    let notes = done.part_notes(label).chain(notes).collect();
    Ok(Some(Loaded {
        table: Table { name: name.into(), columns, row_count: Some(done.rows), ..Table::default() },
        notes,
    }))
}

fn notes(plan: &Plan, done: &pass::Pass) -> Vec<String> {
    let counts = done.counts;
    let by_count = [
        (counts.empty_rows, "skipped the empty rows".to_owned()),
        (counts.repeated_headers, format!("skipped {} of the header", counted(counts.repeated_headers, "repeat"))),
        (done.totals, format!("left out {} of totals", counted(done.totals, "row"))),
        (
            counts.short_rows,
            format!("read the absent last fields of {} as missing", counted(counts.short_rows, "short row")),
        ),
        (counts.trimmed_cells, format!("trimmed the spaces around {}", counted(counts.trimmed_cells, "value"))),
    ];
    let mut notes = by_count.into_iter().filter(|(count, _)| *count > 0).map(|(_, note)| note).collect_vec();
    let kept = plan.labels_of_data.iter().filter(|label| !label.is_empty()).sorted().collect_vec();
    if !kept.is_empty() {
        notes.push(format!("kept {} as data, since it does not sum up the rows before it", listed(kept)));
    }
    let outcomes = plan.columns.iter().zip(&plan.readings).zip(&done.tallies);
    let outcomes = outcomes.enumerate().filter(|(place, _)| plan.keeps(*place)).map(|(_, outcome)| outcome);
    let outcomes =
        outcomes.map(|(((heading, survey), reading), tally)| Outcome { heading, survey, reading, tally }).collect_vec();
    let unnamed = outcomes.iter().filter(|column| column.heading.is_unnamed).collect_vec();
    if !unnamed.is_empty() {
        notes.push(format!(
            "named {} where the header is blank",
            listed(unnamed.iter().map(|column| &column.heading.name))
        ));
    }
    notes.extend(typing::describe(&outcomes));
    notes
}
