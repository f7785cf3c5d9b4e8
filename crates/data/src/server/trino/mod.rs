//! Trino. It takes one statement a request, and only a query is sent.

mod client;

use itertools::Itertools;
use vouch_query::plan::{quote_name, quote_value};
use vouch_query::{Catalog, Column, Dialect, Table, Type, Value};

use self::client::Client;
use super::address::Address;
use super::{Remote, Rows, Size, say_farewell, value_of, wait};
use crate::{Error, Flow, Limits, Result, RowSink};

pub(super) struct Trino {
    client: Client,
    catalog: String,
    schema: String,
}

impl Trino {
    pub fn new(address: &Address) -> Result<Self> {
        let [catalog, schema] = &address.path[..] else {
            return Err(Error::Source("write a Trino source as trino://USER@HOST:PORT/CATALOG/SCHEMA".into()));
        };
        let (catalog, schema) = (catalog.to_lowercase(), schema.to_lowercase());
        Ok(Self { client: Client::new(address, &catalog, &schema)?, catalog, schema })
    }

    /// `next` always holds the address at which the query can be cancelled.
    async fn query(
        &self,
        sql: &str,
        limits: &Limits,
        sink: &mut dyn RowSink,
        next: &mut Option<String>,
    ) -> Result<u64> {
        let mut page = self.client.start(sql, limits.time).await?;
        let (mut types, mut count, mut flow) = (None, 0, Flow::More);
        loop {
            *next = page.next_uri;
            if let Some(error) = page.error {
                let timed_out = error.error_name == "EXCEEDED_TIME_LIMIT";
                return Err(if timed_out { Error::TimedOut(limits.time) } else { Error::Query(error.message) });
            }
            if let Some(columns) = page.columns.filter(|_| types.is_none()) {
                let columns: Vec<_> =
                    columns.into_iter().map(|column| (column.name, type_of(&column.r#type))).collect();
                sink.columns(&columns)?;
                types = Some(columns.into_iter().map(|(_, ty)| ty).collect_vec());
            }
            for row in page.data.unwrap_or_default() {
                count += 1;
                if flow == Flow::More {
                    flow = sink.row(
                        row.into_iter().zip(types.iter().flatten()).map(|(cell, ty)| value(cell, *ty)).collect(),
                    )?;
                }
            }
            let Some(address) = next else { return Ok(count) };
            page = self.client.follow(address).await?;
        }
    }
}

impl Remote for Trino {
    fn catalog(&self, limits: &Limits) -> Result<Catalog> {
        let sql = format!(
            "SELECT table_name, column_name, data_type, comment FROM {}.information_schema.columns \
             WHERE table_schema = {} ORDER BY table_name, ordinal_position",
            quote_name(&self.catalog),
            quote_value(&self.schema.as_str().into())
        );
        let rows = Rows::of(self, &sql, limits)?;
        let tables = rows.chunk_by(|a, b| a[0] == b[0]).map(|rows| {
            let columns = rows.iter().map(|row| Column {
                name: row[1].to_string(),
                ty: type_of(row[2].as_str().unwrap_or_default()),
                meaning: row[3].as_str().filter(|comment| !comment.is_empty()).map(str::to_owned),
                ..Column::default()
            });
            let name = rows[0][0].to_string();
            let path = vec![self.catalog.clone(), self.schema.clone(), name.clone()];
            Table { name, path, columns: columns.collect(), ..Table::default() }
        });
        Ok(Catalog { dialect: Dialect::Trino, tables: tables.collect(), ..Catalog::default() })
    }

    fn rows(&self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64> {
        // In Trino's grammar a statement that starts so is a query all through: WITH cannot hold a write.
        let first = sql.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
        let first = first.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        if !["SELECT", "WITH", "VALUES"].iter().any(|word| first.eq_ignore_ascii_case(word)) {
            return Err(Error::Query("only a SELECT may run".into()));
        }
        let mut next = None;
        let outcome = wait(limits, self.query(sql, limits, sink, &mut next));
        if let Some(address) = next {
            say_farewell(self.client.cancel(&address));
        }
        outcome
    }

    fn size(&self, path: &str, limits: &Limits) -> Result<Size> {
        let counted = Rows::of(self, &format!("SELECT count(*) FROM {path}"), limits)?;
        let rows = counted.first().and_then(|row| row[0].as_f64()).unwrap_or_default() as u64;
        Ok(Size { rows, can_be_sampled: true })
    }
}

fn type_of(name: &str) -> Type {
    match name.split(['(', ' ']).next().unwrap_or_default() {
        "boolean" => Type::Boolean,
        "tinyint" | "smallint" | "integer" | "bigint" => Type::Integer,
        "real" | "double" | "decimal" => Type::Decimal,
        "varchar" | "char" | "uuid" => Type::Text,
        "date" => Type::Date,
        "timestamp" => Type::Timestamp,
        "time" if !name.ends_with("zone") => Type::Time,
        _ => Type::Other,
    }
}

fn value(cell: serde_json::Value, ty: Type) -> Value {
    match cell {
        serde_json::Value::Null => Value::Null,
        serde_json::Value::String(text) => value_of(&text, ty),
        other => value_of(&other.to_string(), ty),
    }
}
