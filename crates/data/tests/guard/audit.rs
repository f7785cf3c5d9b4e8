//! The audit log.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use itertools::Itertools;
use vouch_data::audit::{self, Entry, Outcome, Risk};
use vouch_data::{Asker, Connection};
use vouch_query::Dialect;

use crate::fixture::Shop;
use crate::servers;

fn entries(shop: &Shop) -> Vec<Entry> {
    audit::entries(shop.database.home()).unwrap().try_collect().unwrap()
}

fn log_file(shop: &Shop) -> PathBuf {
    shop.database.home().join("audit").read_dir().unwrap().next().unwrap().unwrap().path()
}

#[test]
fn each_query_is_logged_with_its_risk_and_outcome() {
    let shop = Shop::on(Dialect::DuckDb);
    let cases = [
        ("SELECT count(*) AS n FROM customers", Risk::Low, Outcome::Done, "1 row of n"),
        ("SELECT title FROM products LIMIT 2", Risk::Low, Outcome::Done, "2 rows of title"),
        ("WITH a AS (FROM orders) SELECT device FROM a GROUP BY 1", Risk::Low, Outcome::Done, "3 rows"),
        ("SELECT * FROM (FROM products)", Risk::Medium, Outcome::Done, "5 rows of product_id, title, price"),
        ("SELECT count(email) FROM customers", Risk::High, Outcome::Done, "1 row"),
        ("FROM customers LIMIT 1", Risk::High, Outcome::Done, "1 row"),
        ("DROP TABLE orders", Risk::High, Outcome::Refused, "refused: only a SELECT"),
        ("SELECT sum(title) FROM products", Risk::Low, Outcome::Failed, "the query failed"),
    ];
    let asker = Asker { run: "a-run".into(), question: Some("Who is zqvx@example.org?".into()) };
    let mut connection = Connection::new(&shop.database).unwrap();
    for (sql, ..) in cases {
        connection.query(sql, &asker, &servers::limits()).ok();
    }
    for (entry, (sql, risk, outcome, summary)) in entries(&shop).into_iter().rev().zip_eq(cases) {
        assert_eq!((&entry.sql[..], entry.risk, entry.result.outcome), (sql, risk, outcome));
        assert!(entry.result.summary.starts_with(summary), "{entry:?}");
        assert!(
            entry.question.unwrap().starts_with("Who is email_")
                && entry.run.unwrap() == "a-run"
                && !entry.user.is_empty()
        );
    }
    assert_eq!(log_file(&shop).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn many_writers_lose_no_line() {
    let shop = Shop::on(Dialect::DuckDb);
    let sql = |writer: usize, at: usize| format!("SELECT {writer}, {at}, '{}'", "long ".repeat(2_000));
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let shop = &shop;
            scope.spawn(move || (0..10).for_each(|at| drop(shop.query(&sql(writer, at)).unwrap())));
        }
    });
    let done = entries(&shop).into_iter().filter(|entry| entry.result.outcome == Outcome::Done);
    assert_eq!(done.map(|entry| entry.sql).unique().count(), 60);
}

#[test]
fn a_line_that_was_cut_short_spoils_no_other() {
    let shop = Shop::on(Dialect::DuckDb);
    shop.text("SELECT 1");
    let whole = std::fs::read(log_file(&shop)).unwrap();
    let mut file = std::fs::File::create(log_file(&shop)).unwrap();
    file.write_all(&whole[..whole.len() - 20]).unwrap();
    shop.text(r#"SELECT '{"id":2}'"#);
    let outcomes = entries(&shop).into_iter().map(|entry| entry.result.outcome).collect_vec();
    assert_eq!(outcomes, [Outcome::Done, Outcome::Unfinished]);
}

#[test]
fn no_query_runs_unlogged() {
    let shop = Shop::on(Dialect::DuckDb);
    std::fs::create_dir_all(shop.database.home()).unwrap();
    std::fs::write(shop.database.home().join("audit"), "not a folder").unwrap();
    assert!(shop.query("SELECT 1").unwrap_err().to_string().contains("no query runs unless it is logged"));
}
