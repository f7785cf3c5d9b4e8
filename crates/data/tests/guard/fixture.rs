//! One small shop, the same on every engine.

use std::path::Path;

use itertools::Itertools;
use tempfile::TempDir;
use vouch_data::{Asker, Cancel, Connection, Database, OpenOptions, QueryResult, Result};
use vouch_query::Dialect;

use crate::servers;

/// Each private value of the shop holds one of these.
const PRIVATE: [&str; 6] = ["zqvx", "xvqz", "wqzx", "xzqw", "555 01", "41555501"];

pub struct Shop {
    pub database: Database,
    sources: Vec<String>,
    folder: TempDir,
}

struct Table {
    name: &'static str,
    /// As in CREATE TABLE.
    columns: &'static str,
    /// Cells are parted by `|`, and an empty one is null.
    rows: Vec<String>,
}

fn tables() -> Vec<Table> {
    let customer = |id: usize| {
        let (tier, opt_in) = (["gold", "silver", "bronze"][id % 3], ["yes", "no"][id % 2]);
        let referrer = if id > 1 { (id / 2).to_string() } else { String::new() };
        format!(
            "{id}|Person {id}|{tier}|{}|{referrer}|zqvx{id}@shop{}.example|+1 415 555 01{id:02}|41555501{id:02}|\
             open-wqzx{id}|write to zqvx.{id}@example.org on weekdays|{opt_in}",
            100 * id,
            id % 2
        )
    };
    let order = |id: usize| {
        let (device, returned) = (["desktop", "mobile", "tablet"][id % 3], u8::from(id.is_multiple_of(7)));
        let placed = format!("2024-{:02}-{:02} {:02}:30:00", 1 + id % 3, 1 + id % 28, id % 24);
        format!("{id}|{}|{device}|{returned}|{}.5|{placed}", 1 + id % 16, 10 + id * id % 97)
    };
    let line = |at: usize| format!("{}|{}|{}|{}", 1 + at / 2, 1 + at % 2, 1 + at % 5, 1 + at % 4);
    let target =
        |at: usize| format!("2024-{:02}-01|{}|{}", 1 + at / 3, ["desktop", "mobile", "tablet"][at % 3], 300 + at);
    vec![
        Table {
            name: "customers",
            columns: "customer_id INTEGER, name VARCHAR, tier VARCHAR, credit INTEGER, referrer INTEGER, \
                      email VARCHAR, contact VARCHAR, fax BIGINT, password VARCHAR, note VARCHAR, email_opt_in VARCHAR",
            rows: (1..=20).map(customer).collect(),
        },
        Table {
            name: "orders",
            columns: "order_id INTEGER, customer_id INTEGER, device VARCHAR, returned INTEGER, \
                      revenue DOUBLE PRECISION, placed TIMESTAMP",
            rows: (1..=60).map(order).collect(),
        },
        Table {
            name: "lines",
            columns: "order_id INTEGER, line INTEGER, product_id INTEGER, quantity INTEGER",
            rows: (0..120).map(line).collect(),
        },
        Table {
            name: "products",
            columns: "product_id INTEGER, title VARCHAR, price INTEGER",
            rows: (1..=5).map(|id| format!("{id}|Item {id}|{}", 7 * id)).collect(),
        },
        Table {
            name: "targets",
            columns: "starts DATE, device VARCHAR, target INTEGER",
            rows: (0..9).map(target).collect(),
        },
    ]
}

impl Table {
    fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.columns.split(", ").map(|column| column.split_once(' ').unwrap())
    }

    fn csv(&self) -> String {
        format!("{}\n{}\n", self.columns().map(|(name, _)| name).join(","), self.rows.join("\n").replace('|', ","))
    }

    fn statements(&self) -> String {
        let cell =
            |(cell, (_, ty))| if str::is_empty(cell) { "NULL".into() } else { format!("CAST('{cell}' AS {ty})") };
        let rows = self.rows.iter().map(|row| format!("({})", row.split('|').zip(self.columns()).map(cell).join(", ")));
        format!("CREATE TABLE {0} ({1}); INSERT INTO {0} VALUES {2};", self.name, self.columns, rows.format(", "))
    }
}

impl Shop {
    pub fn on(dialect: Dialect) -> Self {
        let statements = || tables().iter().map(Table::statements).join("");
        match dialect {
            Dialect::DuckDb => {
                Self::of_files(tables().iter().map(|table| (format!("{}.csv", table.name), table.csv())))
            }
            Dialect::Postgres => Self::of_server(servers::postgres_with(&statements())),
            Dialect::Trino => Self::of_server(servers::trino_with(&statements())),
        }
    }

    pub fn of_server(url: String) -> Self {
        Self::open(vec![url], TempDir::new().unwrap())
    }

    pub fn of_files(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let folder = TempDir::new().unwrap();
        let write = |(name, content): (String, String)| {
            std::fs::write(folder.path().join(&name), content).unwrap();
            folder.path().join(name).display().to_string()
        };
        Self::open(files.into_iter().map(write).collect(), folder)
    }

    fn open(sources: Vec<String>, folder: TempDir) -> Self {
        let options = OpenOptions { home: folder.path().join("home"), ..OpenOptions::default() };
        Self { database: Database::open(&sources, &options, &Cancel::default()).unwrap(), sources, folder }
    }

    /// As a later process would find it: with the same home, and nothing remembered.
    pub fn reopened(self) -> Self {
        Self::open(self.sources, self.folder)
    }

    pub fn query(&self, sql: &str) -> Result<QueryResult> {
        Connection::new(&self.database)?.query(sql, &Asker::default(), &servers::limits())
    }

    /// The result's cells as text, each row on a line.
    pub fn text(&self, sql: &str) -> String {
        let result = self.query(sql).unwrap_or_else(|error| panic!("{error}\n{sql}"));
        result.rows.iter().map(|row| row.iter().join("|")).join("\n")
    }

    pub fn assert_nothing_private_is_stored(&self) {
        assert_eq!(leak_in(&stored(self.database.home())), None);
    }
}

pub fn leak_in(text: &str) -> Option<&str> {
    text.lines().find(|line| PRIVATE.iter().any(|private| line.to_lowercase().contains(private)))
}

fn stored(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| stored(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
    }
}
