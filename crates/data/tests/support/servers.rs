//! Fresh tables on the real servers that `make test` starts.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use vouch_data::{Cancel, Database, Limits, OpenOptions, Result};

pub fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set. `make test` starts the servers and sets it."))
}

pub fn limits() -> Limits {
    Limits { time: Duration::from_mins(2), cancel: Cancel::default() }
}

/// The folder is vouch's home, and must outlive the database.
pub fn try_open(source: &str) -> Result<(Database, TempDir)> {
    let home = TempDir::new().unwrap();
    let options = OpenOptions { home: home.path().into(), ..OpenOptions::default() };
    Ok((Database::open(&[source.to_owned()], &options, &Cancel::default())?, home))
}

fn fresh_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    format!("t{seconds}_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Runs statements as the database's owner, past vouch.
pub fn postgres_execute(url: &str, statements: &str) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        client.batch_execute(statements).await.unwrap();
    });
}

/// The URL of a new PostgreSQL database in which `statements` have run.
pub fn postgres_with(statements: &str) -> String {
    let (server, name) = (variable("VOUCH_TEST_POSTGRES"), fresh_name());
    postgres_execute(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
    let url = format!("{server}/{name}");
    postgres_execute(&url, statements);
    url
}

/// The URL of a new Trino schema in which `statements`, split at `;`, have run.
pub fn trino_with(statements: &str) -> String {
    let (server, name) = (variable("VOUCH_TEST_TRINO"), fresh_name());
    let address = format!("http://{}/v1/statement", server.split_once('@').unwrap().1);
    let client = reqwest::blocking::Client::new();
    let create = format!("CREATE SCHEMA memory.{name}");
    for statement in [create.as_str()].into_iter().chain(statements.split(';')).filter(|s| !s.trim().is_empty()) {
        let request = client.post(&address).header("X-Trino-Catalog", "memory").header("X-Trino-Schema", &name);
        let mut request = Some(request.body(statement.to_owned()));
        while let Some(next) = request {
            let page: serde_json::Value = next.header("X-Trino-User", "vouch").send().unwrap().json().unwrap();
            assert!(page["error"].is_null(), "{statement}: {}", page["error"]["message"]);
            request = page["nextUri"].as_str().map(|next| client.get(next));
        }
    }
    format!("{server}/memory/{name}")
}
