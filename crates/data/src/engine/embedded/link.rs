//! One connection to the locked DuckDB.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use duckdb::{ArrowStream, Connection};
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use vouch_query::plan::{PlanError, quote_name};
use vouch_query::{Catalog, ColumnRef, Frame, Plan, Type, Unit};

use super::{Rows, values};
use crate::engine::{FrameBuilder, Link, watch};
use crate::scratch::Scratch;
use crate::{Error, Flow, Limits, Result, RowSink};

/// The column of a sample that keeps its rows in the table's order through a join.
const POSITION: &str = "\"vouch position\"";

/// The functions that may stand in FROM. They make rows from their arguments alone.
const GENERATORS: [&str; 5] = ["range", "generate_series", "unnest", "json_each", "json_tree"];

pub(super) struct EmbeddedLink {
    pub connection: Connection,
    pub rows: Arc<HashMap<String, Rows>>,
    /// The database stays open, and may spill, for as long as any connection does.
    pub _scratch: Arc<Scratch>,
}

impl EmbeddedLink {
    /// Runs one query in a read-only transaction.
    fn read<T>(&self, sql: &str, limits: &Limits, take: impl FnOnce(ArrowStream) -> Result<T>) -> Result<T> {
        let handle = self.connection.interrupt_handle();
        self.connection.execute_batch("BEGIN TRANSACTION READ ONLY")?;
        let outcome = watch(limits, || handle.interrupt(), || take(self.connection.prepare(sql)?.stream_arrow([])?));
        let ended = self.connection.execute_batch("ROLLBACK");
        outcome.and_then(|taken| Ok(ended.map(|()| taken)?))
    }

    /// A read-only transaction stops neither a COMMIT with a write after it, nor a COPY or a log aimed at a source
    /// file, which the engine may open. So the query's tree, as DuckDB's own parser gives it, is searched for them.
    fn require_one_select(&self, sql: &str) -> Result<()> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Parsed {
            statements: Vec<IgnoredAny>,
            error_type: String,
            error_message: String,
        }
        let mut parse = self.connection.prepare_cached("SELECT json_serialize_sql(?::VARCHAR)")?;
        let tree: String = parse.query_row([sql], |row| row.get(0))?;
        let parsed: Parsed = serde_json::from_str(&tree).map_err(|cause| Error::Query(cause.to_string()))?;
        match parsed.statements[..] {
            [_] if only_reads(&tree) => Ok(()),
            _ if parsed.error_type == "parser" => Err(Error::Query(parsed.error_message)),
            _ => {
                Err(Error::Query("the data is read-only, so only one SELECT from its tables can run at a time".into()))
            }
        }
    }

    fn count(&self, table: &str, limits: &Limits) -> Result<u64> {
        self.read(&format!("SELECT count(*) FROM {}", quote_name(table)), limits, |mut batches| {
            let Some(batch) = batches.next().transpose()? else { return Ok(0) };
            Ok(values::values(batch.column(0))?[0].as_f64().unwrap_or_default() as u64)
        })
    }
}

impl Link for EmbeddedLink {
    fn rows(&mut self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64> {
        self.require_one_select(sql)?;
        self.read(sql, limits, |batches| {
            sink.columns(&columns(&batches.get_schema()))?;
            let (mut count, mut flow) = (0, Flow::More);
            for batch in batches {
                let batch = batch?;
                count += batch.num_rows() as u64;
                if flow == Flow::More {
                    flow = hand_over(&batch, sink)?;
                }
            }
            Ok(count)
        })
    }

    fn frame(
        &mut self,
        catalog: &Catalog,
        table: &str,
        columns: &[ColumnRef],
        most_rows: usize,
        limits: &Limits,
    ) -> Result<Frame> {
        let rows = self.rows.get(table).ok_or_else(|| PlanError::UnknownTable(table.into()))?;
        let table_rows = match catalog.table(table).and_then(|table| table.row_count) {
            Some(known) => known,
            None => self.count(table, limits)?,
        };
        let sql = sample_sql(catalog, table, rows, columns, most_rows as f64 / table_rows as f64)?;
        let mut builder = FrameBuilder::new(table, columns);
        self.read(&sql, limits, |batches| {
            builder.columns(&self::columns(&batches.get_schema()))?;
            for batch in batches {
                let batch = batch?;
                let pairs = builder.columns.par_iter_mut().zip(batch.columns());
                pairs.try_for_each(|(column, array)| values::extend(column, array))?;
                builder.rows += batch.num_rows();
            }
            Ok(())
        })?;
        Ok(builder.finish(table_rows))
    }
}

/// Quotes in the query's own text are escaped in the tree, so no name or constant can pass for one of these keys.
fn only_reads(tree: &str) -> bool {
    let mut calls = tree.split(r#""type":"TABLE_FUNCTION""#).skip(1);
    !tree.contains(r#""type":"COPY_QUERY_NODE""#)
        && calls.all(|call| {
            let name = call.split(r#""function_name":""#).nth(1).and_then(|rest| rest.split('"').next());
            name.is_some_and(|name| GENERATORS.contains(&name))
        })
}

/// Each row is kept or not by a hash of its position. Unlike `USING SAMPLE`, that gives the same rows on any number
/// of threads, and unlike a sample of blocks it leaves no gaps in a table that is sorted by time.
fn sample_sql(catalog: &Catalog, table: &str, rows: &Rows, columns: &[ColumnRef], share: f64) -> Result<String> {
    let outputs = columns.iter().enumerate();
    let plan = outputs
        .fold(Plan::table(table), |plan, (at, column)| plan.output(format!("c{at}"), column.expr(), Unit::Plain));
    let (select, name) = (plan.to_sql(catalog)?, quote_name(table));
    let is_joined = columns.iter().any(|column| column.table != table || catalog.children_at(column).is_some());
    if share >= 1.0 && !is_joined {
        return Ok(select);
    }
    let Rows { columns, from, position } = rows;
    let kept = if share < 1.0 {
        format!("WHERE hash({POSITION}) < {}::UBIGINT", (share * u64::MAX as f64) as u64)
    } else {
        String::new()
    };
    let order = if is_joined { format!("ORDER BY {name}.{POSITION}") } else { String::new() };
    Ok(format!(
        "WITH {name} AS (SELECT * FROM (SELECT {columns}, {position} AS {POSITION} FROM {from}) {kept}) {select} {order}"
    ))
}

pub(super) fn columns(schema: &Schema) -> Vec<(String, Type)> {
    schema.fields().iter().map(|field| (field.name().clone(), values::type_of(field.data_type()))).collect()
}

fn hand_over(batch: &RecordBatch, sink: &mut dyn RowSink) -> Result<Flow> {
    let mut columns: Vec<_> =
        batch.columns().iter().map(|array| values::values(array).map(Vec::into_iter)).try_collect()?;
    for _ in 0..batch.num_rows() {
        if sink.row(columns.iter_mut().filter_map(Iterator::next).collect())? == Flow::CountOnly {
            return Ok(Flow::CountOnly);
        }
    }
    Ok(Flow::More)
}
