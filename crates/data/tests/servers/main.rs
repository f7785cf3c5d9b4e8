//! PostgreSQL and Trino, against real servers.

mod plans;
mod postgres;
#[path = "../support/servers.rs"]
mod servers;
mod trino;

use std::time::Duration;

use vouch_data::{Asker, Connection, Database, Error, Flow, Limits, Result, RowSink};
use vouch_query::{Type, Value};

fn rows(database: &Database, sql: &str) -> Vec<Vec<Value>> {
    let result = Connection::new(database).unwrap().query(sql, &Asker::default(), &servers::limits());
    result.unwrap_or_else(|error| panic!("{error}\n{sql}")).rows
}

#[derive(Default)]
struct Kept(Vec<Vec<Value>>);

impl RowSink for Kept {
    fn columns(&mut self, _: &[(String, Type)]) -> Result<()> {
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.0.push(row);
        Ok(Flow::More)
    }
}

fn without_the_gate(database: &Database, sql: &str, limits: &Limits) -> Result<Vec<Vec<Value>>> {
    let mut kept = Kept::default();
    database.link()?.rows(sql, limits, &mut kept)?;
    Ok(kept.0)
}

/// Runs `endless`, does `act` once the server counts it in `running`, and gives the error that ended it.
fn once_running(database: &Database, endless: &str, running: &str, act: impl FnOnce(&Limits)) -> Error {
    let limits = servers::limits();
    let wait_for = |count: i64| {
        let now = || without_the_gate(database, running, &servers::limits()).unwrap()[0][0] == Value::Int(count);
        let reached = (0..600).any(|_| now() || (std::thread::sleep(Duration::from_millis(50)), false).1);
        assert!(reached, "the server never had {count} such queries");
    };
    std::thread::scope(|scope| {
        let query = scope.spawn(|| without_the_gate(database, endless, &limits));
        wait_for(1);
        act(&limits);
        let error = query.join().unwrap().unwrap_err();
        wait_for(0);
        error
    })
}

fn assert_same(want: &[Vec<Value>], got: &[Vec<Value>], what: &str) {
    let same = |(a, b): (&Value, &Value)| match (a.as_f64(), b.as_f64()) {
        // Trino's correlations and slopes are the least exact.
        (Some(a), Some(b)) => (a - b).abs() <= 1e-7 * a.abs().max(1.0),
        _ => a == b,
    };
    let alike =
        want.len() == got.len() && want.iter().zip(got).all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(same));
    assert!(alike, "{what}\nwanted {want:?}\ngot    {got:?}");
}
