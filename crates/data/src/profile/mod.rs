//! Learns what a table holds from a frame of its rows: masks, stats, roles and keys.

mod children;
mod joins;
mod keys;
mod stats;

use itertools::Itertools;
use rayon::prelude::*;
use vouch_query::plan::quote_name;
use vouch_query::{Catalog, ColumnRef, Dialect, Frame, Plan, Table, Type, Unit, Value, roles};

use crate::engine::{FrameBuilder, Link};
use crate::masks::Masks;
use crate::{Flow, Limits, Result, RowSink};

/// A sample this large shows a difference of one point in a rate.
const PROFILE_ROWS: usize = 100_000;
/// A wide table gives up rows to stay within this many cells, which is 32 MB of numbers.
const PROFILE_CELLS: usize = 4_000_000;
/// A table of long texts gives up rows to stay within this many bytes of them.
const TEXT_BYTES: f64 = 32e6;
/// The length of a table's texts is judged by this many rows, and no sample is smaller.
const FEWEST_ROWS: usize = 200;
/// Enough rows to tell what kind of thing a column holds.
const SCREEN_ROWS: usize = 2_000;
/// Sampling a file passes over all of it, which past this many rows would slow every query.
const MOST_ROWS_SAMPLED_TO_SCREEN: u64 = 200_000;

pub(crate) struct Profiler<'a> {
    pub link: Box<dyn Link>,
    pub masks: &'a Masks,
    pub limits: &'a Limits,
}

impl Profiler<'_> {
    /// `table` with its masks, and with its keys if they are wanted or come free.
    pub fn screen(&mut self, catalog: &Catalog, table: &Table, with_keys: bool) -> Result<Table> {
        let (mut table, is_local) = (table.clone(), is_local(catalog));
        let (columns, most_rows) = (own_columns(&table), self.most_rows(catalog, &table)?.min(SCREEN_ROWS));
        let frame = match table.row_count {
            Some(rows) if is_local && rows > MOST_ROWS_SAMPLED_TO_SCREEN => {
                self.first_rows(catalog, &table, most_rows, rows)?
            }
            _ => self.link.frame(catalog, &table.name, &columns, most_rows, self.limits)?,
        };
        self.masks.detect(&mut table, &frame);
        self.find_keys(&mut table, &frame, with_keys && is_local)?;
        Ok(table)
    }

    /// `table` with all that its rows show, and the masked frame of those rows.
    pub fn profile(&mut self, catalog: &Catalog, table: &Table) -> Result<(Table, Frame)> {
        let mut table = table.clone();
        let most_rows = self.most_rows(catalog, &table)?;
        let mut frame = self.link.frame(catalog, &table.name, &own_columns(&table), most_rows, self.limits)?;
        table.row_count = Some(frame.table_rows);
        self.masks.detect(&mut table, &frame);
        self.find_keys(&mut table, &frame, is_local(catalog) && catalog.tables.len() > 1)?;
        let masks = self.masks;
        frame
            .columns
            .par_iter_mut()
            .zip(&table.columns)
            .try_for_each(|(cells, column)| masks.hide(cells, column.mask))?;
        let columns = table.columns.par_iter_mut().zip(&frame.columns);
        columns.for_each(|(column, cells)| column.stats = Some(stats::of(cells, &frame)));
        if frame.is_sample() && is_local(catalog) {
            self.make_ranges_exact(&mut table)?;
        }
        roles::assign(&mut table, &frame);
        Ok((table, frame))
    }

    /// The masked rows that [`Self::profile`] reads, with columns of screened parents beside them.
    pub fn frame(&mut self, catalog: &Catalog, table: &Table, from_parents: &[ColumnRef]) -> Result<Frame> {
        let columns = [&own_columns(table), from_parents].concat();
        let most_rows = self.most_rows(catalog, table)?;
        let mut frame = self.link.frame(catalog, &table.name, &columns, most_rows, self.limits)?;
        let masks = self.masks;
        frame.columns.par_iter_mut().try_for_each(|cells| {
            let mask = catalog.column(&cells.source).and_then(|column| column.mask);
            masks.hide(cells, mask)
        })?;
        Ok(frame)
    }

    fn most_rows(&mut self, catalog: &Catalog, table: &Table) -> Result<usize> {
        let by_cells = (PROFILE_CELLS / table.columns.len().max(1)).clamp(SCREEN_ROWS, PROFILE_ROWS);
        let texts = table.columns.iter().filter(|column| column.ty == Type::Text).collect_vec();
        if texts.is_empty() || !is_local(catalog) || table.row_count.is_some_and(|rows| rows <= SCREEN_ROWS as u64) {
            return Ok(by_cells);
        }
        let cells = texts.iter().map(|column| quote_name(&column.name)).join(", ");
        let bytes = self.one_row(&format!(
            "SELECT avg(strlen(texts)) FROM (SELECT concat({cells}) AS texts FROM {} LIMIT {FEWEST_ROWS})",
            quote_name(&table.name)
        ))?;
        let bytes_a_row = bytes.first().and_then(Value::as_f64).unwrap_or_default();
        Ok(((TEXT_BYTES / bytes_a_row) as usize).clamp(FEWEST_ROWS, by_cells))
    }

    fn first_rows(&mut self, catalog: &Catalog, table: &Table, rows: usize, table_rows: u64) -> Result<Frame> {
        let columns = own_columns(table);
        let plan = Plan::table(&table.name).limit(rows as u64);
        let plan = columns.iter().fold(plan, |plan, at| plan.output(&at.column, at.expr(), Unit::Plain));
        let mut builder = FrameBuilder::new(&table.name, &columns);
        self.link.rows(&plan.to_sql(catalog)?, self.limits, &mut builder)?;
        Ok(builder.finish(table_rows))
    }

    /// A sample misses the first and last day, which decide what "the latest month" is.
    fn make_ranges_exact(&mut self, table: &mut Table) -> Result<()> {
        let ranged = table.columns.iter_mut().filter(|column| column.ty.is_number() || column.ty.is_moment());
        let ranged = ranged.filter(|column| column.mask.is_none()).collect_vec();
        if ranged.is_empty() {
            return Ok(());
        }
        let ends = ranged.iter().map(|column| format!("min({0}), max({0})", quote_name(&column.name))).join(", ");
        let ends = self.one_row(&format!("SELECT {ends} FROM {}", quote_name(&table.name)))?;
        let is_finite = |end: &Value| end.as_f64().is_some_and(f64::is_finite) || end.as_date().is_some();
        for (stats, (min, max)) in
            ranged.into_iter().flat_map(|column| &mut column.stats).zip(ends.into_iter().tuples())
        {
            if is_finite(&min) && is_finite(&max) {
                (stats.min, stats.max) = (min, max);
            }
        }
        Ok(())
    }

    /// The first row of a query, which is empty if there is none.
    fn one_row(&mut self, sql: &str) -> Result<Vec<Value>> {
        let mut row = FirstRow::default();
        self.link.rows(sql, self.limits, &mut row)?;
        Ok(row.0)
    }
}

/// Only here may a whole table be read for its profile. A server's tables are sampled and no more.
pub(crate) fn is_local(catalog: &Catalog) -> bool {
    catalog.dialect == Dialect::DuckDb
}

fn own_columns(table: &Table) -> Vec<ColumnRef> {
    table.columns.iter().map(|column| ColumnRef::new(&table.name, &column.name)).collect()
}

#[derive(Default)]
struct FirstRow(Vec<Value>);

impl RowSink for FirstRow {
    fn columns(&mut self, _: &[(String, Type)]) -> Result<()> {
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.0 = row;
        Ok(Flow::CountOnly)
    }
}
