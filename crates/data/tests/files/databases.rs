//! SQLite and DuckDB files.

use std::collections::BTreeMap;
use std::fs;

use vouch_query::Cardinality;

use crate::fixture::{Folder, assert_has, assert_noted, joins, rows, schema};

const SHOP: &str = "
    CREATE TABLE customers (id INTEGER PRIMARY KEY, zip VARCHAR(5));
    CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES Customers (ID), total DOUBLE);
    CREATE TABLE refunds (sale INTEGER PRIMARY KEY REFERENCES orders);
    CREATE VIEW large AS SELECT id FROM orders WHERE total > 5;
    INSERT INTO customers VALUES (1, '90210');
    INSERT INTO orders VALUES (1, 1, 2), (2, 1, 8);";

fn sqlite(folder: &Folder, sql: &str) -> rusqlite::Connection {
    let connection = rusqlite::Connection::open(folder.path("shop.db")).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

fn files(folder: &Folder) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

#[test]
fn both_kinds_give_their_tables_views_and_keys_and_are_left_as_they_were() {
    let (first, second) = (Folder::new(), Folder::new());
    drop(sqlite(&first, &format!("PRAGMA journal_mode = WAL; {SHOP}")));
    duckdb::Connection::open(second.path("shop.db")).unwrap().execute_batch(SHOP).unwrap();
    for folder in [first, second] {
        let before = files(&folder);
        let database = folder.open("shop.db");
        assert_eq!(
            schema(&database),
            "customers(id Integer, zip Text) orders(id Integer, buyer Integer, total Decimal) refunds(sale Integer) large(id Integer)"
        );
        assert_eq!(rows(&database, "FROM large"), "2");
        let catalog = database.profile(&["large".into(), "refunds".into()], &crate::fixture::limits()).unwrap();
        assert_eq!(joins(&catalog), ["orders.buyer>customers.id", "refunds.sale>orders.id"]);
        assert_eq!(
            catalog.joins.iter().map(|join| join.cardinality).collect::<Vec<_>>(),
            [Cardinality::ManyToOne, Cardinality::OneToOne]
        );
        drop(database);
        assert!(files(&folder) == before);
    }
}

#[test]
fn sqlite_values_decide_the_type_whatever_the_schema_says() {
    let folder = Folder::new();
    sqlite(&folder, "
        CREATE TABLE t (n INTEGER, mixed INTEGER, day TEXT, seen DATETIME, note VARCHAR);
        INSERT INTO t VALUES (1, 1, '2024-01-31', 1706702400, 'NULL'), (2.5, 'many', NULL, NULL, ' a '), ('', 2, '', NULL, '');
        CREATE TABLE imported (k TEXT, n TEXT);
        INSERT INTO imported VALUES ('A', '1'), ('B', '');
        CREATE VIEW broken AS SELECT no_such_function(n) FROM t;");
    let database = folder.open("shop.db");
    assert_eq!(
        schema(&database),
        "t(n Decimal, mixed Text, day Date, seen Timestamp, note Text) imported(k Text, n Integer)"
    );
    assert_eq!(rows(&database, "FROM t"), "1|1|2024-01-31|2024-01-31 12:00:00|NULL; 2.5|many|∅|∅| a ; ∅|2|∅|∅|");
    assert_noted(&database, "table broken");
}

#[test]
fn a_live_sqlite_file_gives_what_is_committed_and_a_locked_one_says_so() {
    let live = Folder::new();
    let writer =
        sqlite(&live, &format!("PRAGMA journal_mode = WAL; {SHOP} BEGIN; INSERT INTO orders VALUES (3, 1, 1);"));
    assert_eq!(rows(&live.open("shop.db"), "SELECT count(*) FROM orders"), "2");
    writer.execute_batch("COMMIT").unwrap();

    let locked = Folder::new();
    let _writer = sqlite(&locked, &format!("{SHOP} BEGIN EXCLUSIVE;"));
    assert_has(&locked.refusal("shop.db"), "locked");
}

#[test]
fn a_truncated_sqlite_file_is_refused() {
    let folder = Folder::new();
    drop(sqlite(&folder, SHOP));
    folder.write("cut.db", &fs::read(folder.path("shop.db")).unwrap()[..6_000]);
    assert_has(&folder.refusal("cut.db"), "cut off");
}
