//! PostgreSQL. Every query runs alone, in a read-only transaction with a statement timeout.

mod catalog;
mod settings;

use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::TryStreamExt;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Kind, Type as Wire};
use tokio_postgres::{Client, SimpleQueryMessage};
use vouch_query::plan::quote_value;
use vouch_query::{Catalog, Type, Value};

use self::settings::Settings;
use super::address::Address;
use super::{Remote, Rows, Size, root_cause, say_farewell, value_of, wait};
use crate::{Error, Flow, Limits, Result, RowSink};

/// Idle connections kept for the next query. A busy web page opens more, and closes them again.
const MOST_IDLE: usize = 4;

pub(super) struct Postgres {
    settings: Settings,
    idle: Mutex<Vec<Client>>,
}

impl Postgres {
    pub fn new(address: &Address) -> Result<Self> {
        Ok(Self { settings: Settings::new(address)?, idle: Mutex::default() })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Client>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn client(&self) -> Result<Client> {
        if let Some(client) = std::iter::from_fn(|| self.idle().pop()).find(|client| !client.is_closed()) {
            return Ok(client);
        }
        let Settings { config, tls, connect_time, place } = &self.settings;
        let failed = |cause: &str| Error::Connection(format!("cannot connect to PostgreSQL at {place}: {cause}"));
        let attempt = tokio::time::timeout(*connect_time, config.connect(tls.clone())).await;
        let attempt = attempt.map_err(|_| failed("it did not answer. Check the host, the port and the firewall."))?;
        let (client, connection) = attempt.map_err(|error| failed(&why_no_connection(&error)))?;
        tokio::spawn(connection);
        Ok(client)
    }

    async fn query(&self, client: &Client, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64> {
        let failed = |error| self.failure(&error, limits);
        // Local settings hold behind a connection pooler too, and keep the server's reading of text the gate's.
        let begin = format!(
            "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL TimeZone = 'UTC'; \
             SET LOCAL DateStyle = 'ISO, MDY'; SET LOCAL extra_float_digits = 3; \
             SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off",
            limits.time.as_millis().clamp(1, i32::MAX as u128)
        );
        client.batch_execute(&begin).await.map_err(failed)?;
        // Preparing refuses a second statement, which could end the transaction.
        let statement = client.prepare(sql).await.map_err(failed)?;
        let columns: Vec<_> = statement.columns().iter().map(|c| (c.name().to_owned(), type_of(c.type_()))).collect();
        // COPY, DO and SET can act outside the transaction, and none of them has columns.
        if columns.is_empty() {
            return Err(Error::Query("only a query that returns rows may run".into()));
        }
        sink.columns(&columns)?;
        // The simple protocol sends every type as text, enums, arrays and extensions' own included.
        let mut messages = std::pin::pin!(client.simple_query_raw(sql).await.map_err(failed)?);
        let (mut count, mut flow) = (0, Flow::More);
        while let Some(message) = messages.try_next().await.map_err(failed)? {
            let SimpleQueryMessage::Row(row) = message else { continue };
            count += 1;
            if flow == Flow::More {
                let cell = |(at, (_, ty)): (usize, &(String, Type))| {
                    Ok(row.try_get(at).map_err(failed)?.map_or(Value::Null, |text| value_of(text, *ty)))
                };
                flow = sink.row(columns.iter().enumerate().map(cell).collect::<Result<_>>()?)?;
            }
        }
        client.batch_execute("ROLLBACK").await.map_err(failed)?;
        Ok(count)
    }

    fn failure(&self, error: &tokio_postgres::Error, limits: &Limits) -> Error {
        match error.as_db_error() {
            Some(told) if *told.code() == SqlState::QUERY_CANCELED && told.message().contains("timeout") => {
                Error::TimedOut(limits.time)
            }
            Some(told) if told.severity() != "FATAL" => {
                Error::Query(told.hint().map_or(told.message().into(), |hint| format!("{}. {hint}", told.message())))
            }
            _ => Error::Connection(format!(
                "the connection to PostgreSQL at {} was lost ({}). Check that the server is up, and try again.",
                self.settings.place,
                root_cause(error)
            )),
        }
    }
}

impl Remote for Postgres {
    fn catalog(&self, limits: &Limits) -> Result<Catalog> {
        catalog::read(self, limits)
    }

    fn rows(&self, sql: &str, limits: &Limits, sink: &mut dyn RowSink) -> Result<u64> {
        let client = wait(limits, self.client())?;
        let outcome = wait(limits, self.query(&client, sql, limits, sink));
        match &outcome {
            Ok(_) => {
                let mut idle = self.idle();
                idle.push(client);
                idle.truncate(MOST_IDLE);
            }
            Err(Error::Query(_) | Error::Connection(_)) => {}
            Err(_) => say_farewell(client.cancel_token().cancel_query(self.settings.tls.clone())),
        }
        outcome
    }

    /// The planner's estimate reads no rows, and exists for views and for tables that were never analysed.
    fn size(&self, path: &str, limits: &Limits) -> Result<Size> {
        let plan = Rows::of(self, &format!("EXPLAIN (FORMAT JSON) SELECT 1 FROM {path}"), limits)?;
        let plan = plan.first().and_then(|row| serde_json::from_str::<serde_json::Value>(row[0].as_str()?).ok());
        let rows = plan.and_then(|plan| plan[0]["Plan"]["Plan Rows"].as_f64()).unwrap_or_default() as u64;
        let name = quote_value(&path.into());
        let stored = Rows::of(
            self,
            &format!("SELECT 1 FROM pg_class WHERE oid = {name}::regclass AND relkind IN ('r', 'p', 'm')"),
            limits,
        )?;
        Ok(Size { rows, can_be_sampled: !stored.is_empty() })
    }
}

fn why_no_connection(error: &tokio_postgres::Error) -> String {
    const PASSWORD: &str = "Give the right password in the URL, in PGPASSWORD or in ~/.pgpass.";
    let cause = error.as_db_error().map_or_else(|| root_cause(error), |told| told.message().to_owned());
    let cure = match error.code() {
        Some(&SqlState::INVALID_PASSWORD) => PASSWORD,
        Some(_) => "Check the user and the database's name.",
        None if cause.contains("password") => PASSWORD,
        None if error.to_string().contains("TLS") => "Check sslmode, and name the server's root with sslrootcert.",
        None => "Check the host and the port, and that the server is running.",
    };
    format!("{cause}. {cure}")
}

fn type_of(wire: &Wire) -> Type {
    match (wire.kind(), wire) {
        (Kind::Domain(base), _) => type_of(base),
        (Kind::Enum(_), _) => Type::Text,
        (_, &Wire::BOOL) => Type::Boolean,
        (_, &Wire::INT2 | &Wire::INT4 | &Wire::INT8) => Type::Integer,
        (_, &Wire::FLOAT4 | &Wire::FLOAT8 | &Wire::NUMERIC) => Type::Decimal,
        (_, &Wire::DATE) => Type::Date,
        (_, &Wire::TIMESTAMP | &Wire::TIMESTAMPTZ) => Type::Timestamp,
        (_, &Wire::TIME) => Type::Time,
        (_, &Wire::TEXT | &Wire::VARCHAR | &Wire::BPCHAR | &Wire::CHAR | &Wire::NAME | &Wire::UUID) => Type::Text,
        _ if wire.name() == "citext" => Type::Text,
        _ => Type::Other,
    }
}
