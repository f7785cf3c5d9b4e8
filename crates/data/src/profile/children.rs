//! Counts each parent's children, so that the counts can be studied like its own columns.

use itertools::Itertools;
use vouch_query::{Catalog, Column, ColumnRef, Stats, Table, Value};

use super::{Profiler, is_local, stats};
use crate::Result;

/// With fewer rows a table is a list of groups, and its children are compared by it directly.
const FEWEST_PARENTS: u64 = 30;
const MOST_COUNTED: usize = 6;
/// To count them is to read the whole table, which past this many rows is too much to ask of a server.
const MOST_CHILDREN_ON_A_SERVER: u64 = 5_000_000;

impl Profiler<'_> {
    /// A column for each table of the parent's children: their number, or a flag where none has more than one.
    pub fn child_columns(&mut self, catalog: &Catalog, parent: &Table) -> Result<Vec<Column>> {
        let is_cheap = |[count, _]: &[Column; 2]| {
            let rows = count.children.as_ref().and_then(|it| catalog.table(&it.join.child)?.row_count);
            is_local(catalog) || rows.is_some_and(|rows| rows <= MOST_CHILDREN_ON_A_SERVER)
        };
        let columns = catalog.child_columns(&parent.name).into_iter().filter(is_cheap).take(MOST_COUNTED).collect_vec();
        if columns.is_empty() || parent.row_count < Some(FEWEST_PARENTS) {
            return Ok(Vec::new());
        }
        let counts = columns.iter().map(|[count, _]| ColumnRef::new(&parent.name, &count.name)).collect_vec();
        let most_rows = self.most_rows(catalog, parent)?;
        let frame = self.link.frame(catalog, &parent.name, &counts, most_rows, self.limits)?;
        let chosen = columns.into_iter().zip(&frame.columns).filter_map(|([count, flag], cells)| {
            let stats: Stats = stats::of(cells, &frame);
            // Every order has lines, and how many only restates its total.
            let are_parts = stats.min != Value::Int(0) && count.children.as_ref().is_some_and(|it| !it.are_events);
            let column = if stats.max == Value::Int(1) { flag } else { count };
            (stats.distinct > 1 && !are_parts).then_some(Column { stats: Some(stats), ..column })
        });
        Ok(chosen.collect())
    }
}
