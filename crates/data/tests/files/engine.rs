//! The embedded engine by itself, with no gate before it.

use std::time::Duration;

use vouch_data::{Error, Flow, Limits, Result, RowSink};
use vouch_query::{Expr, Plan, Type, Unit, Value};

use crate::fixture::{Collected, Folder, limits, rows};

const ENDLESS: &str = "SELECT sum(hash(a.range + b.range)) FROM range(10000000) a, range(10000000) b";

#[test]
fn nothing_can_be_changed_and_nothing_else_read() {
    let folder = Folder::with("data/t.csv", "n\n1\n");
    folder.write("secret.csv", "n\n2\n");
    folder.write_parquet("data/p.parquet", "SELECT 1 AS n");
    let [source, secret, new] =
        ["data/p.parquet", "secret.csv", "new.db"].map(|name| folder.path(name).display().to_string());
    let (before, database) = (std::fs::read(&source).unwrap(), folder.open("data"));
    let attempts = [
        "DELETE FROM t".to_owned(),
        "DROP VIEW p".into(),
        "CREATE TEMP TABLE t AS SELECT 5 AS n".into(),
        "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone".into(),
        "COMMIT; DELETE FROM t; SELECT 1".into(),
        "SELECT 1; SELECT 2".into(),
        "SET enable_external_access = true".into(),
        "SET TimeZone = 'Asia/Tokyo'".into(),
        "LOAD tpch".into(),
        format!("COPY (SELECT 9 AS n) TO '{source}' (USE_TMP_FILE false)"),
        format!("WITH done AS (COPY (SELECT 9 AS n) TO '{source}' (USE_TMP_FILE false)) SELECT * FROM done"),
        format!(
            "SELECT * FROM query('WITH done AS (COPY (SELECT 9 AS n) TO ''{source}'' (USE_TMP_FILE false)) FROM done')"
        ),
        format!("FROM enable_logging(storage = 'file', storage_path = '{source}')"),
        format!("ATTACH '{new}'"),
        format!("FROM read_csv('{secret}')"),
        format!("FROM read_text('{secret}')"),
        format!("FROM glob('{}')", folder.path("*").display()),
    ];
    let mut link = database.link().unwrap();
    for sql in attempts {
        assert!(link.rows(&sql, &limits(), &mut Collected::default()).is_err(), "{sql}");
        assert!(std::fs::read(&source).unwrap() == before, "{sql}");
    }
    assert_eq!(link.rows("FROM t UNION ALL FROM p;", &limits(), &mut Collected::default()).unwrap(), 2);
    assert!(!folder.path("new.db").exists());
}

#[test]
fn a_query_stops_at_its_time_limit_or_when_cancelled_and_the_link_lives_on() {
    let folder = Folder::with("t.csv", "n\n1\n");
    let mut link = folder.open("t.csv").link().unwrap();
    let brief = Limits { time: Duration::from_millis(20), ..limits() };
    assert!(matches!(link.rows(ENDLESS, &brief, &mut Collected::default()), Err(Error::TimedOut(_))));

    let patient = limits();
    let cancel = patient.cancel.clone();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(20));
        cancel.cancel();
    });
    assert!(matches!(link.rows(ENDLESS, &patient, &mut Collected::default()), Err(Error::Cancelled)));
    assert_eq!(link.rows("FROM t", &limits(), &mut Collected::default()).unwrap(), 1);
}

#[test]
fn queries_use_every_core_once_the_data_is_loaded() {
    let setting = "SELECT current_setting('threads')";
    let usual: i64 = duckdb::Connection::open_in_memory().unwrap().query_row(setting, [], |row| row.get(0)).unwrap();
    assert_eq!(rows(&Folder::with("t.csv", "n\n1\n").open("t.csv"), setting), usual.to_string());
}

#[test]
fn every_type_comes_back_as_a_value() {
    let database = Folder::with("t.csv", "n\n1\n").open("t.csv");
    let sql = "SELECT sum(n), 18446744073709551615::UBIGINT, 'b'::ENUM('a', 'b'), INTERVAL '1 day 90 minutes', [1, NULL], \
               TIMESTAMP_NS '2024-01-01 00:00:00.000000001', DATE 'infinity', TIME '13:05', hour(TIMESTAMPTZ '2024-01-01 05:00:00Z') FROM t";
    assert_eq!(
        rows(&database, sql),
        "1|18446744073709551615|b|1 day 01:30:00|[1, NULL]|2024-01-01 00:00:00.000000001|infinity|13:05:00|5"
    );
}

#[test]
fn rows_that_a_sink_does_not_want_are_still_counted() {
    struct First(usize);
    impl RowSink for First {
        fn columns(&mut self, _: &[(String, Type)]) -> Result<()> {
            Ok(())
        }
        fn row(&mut self, _: Vec<Value>) -> Result<Flow> {
            self.0 += 1;
            Ok(Flow::CountOnly)
        }
    }
    let (folder, mut first) = (Folder::with("t.csv", "n\n1\n"), First(0));
    assert_eq!(folder.open("t.csv").link().unwrap().rows("FROM range(9000)", &limits(), &mut first).unwrap(), 9_000);
    assert_eq!(first.0, 1);
}

#[test]
fn many_threads_share_one_database_and_one_profile() {
    let folder = Folder::with("t.csv", "n\n1\n2\n");
    let database = folder.open("t.csv");
    let work = || (rows(&database, "SELECT sum(n) FROM t"), database.frame("t", &[], &limits()).unwrap());
    let results = std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()));
    assert!(results.iter().all(|(sum, frame)| sum == "3" && std::sync::Arc::ptr_eq(frame, &results[0].1)));
}

#[test]
fn a_plan_finds_text_whose_lower_case_is_irregular() {
    let database = Folder::with("t.csv", "k,n\nİzmir,1\nΟΔΟΣ,2\nother,4\n").open("t.csv");
    for (text, found) in [("İzm", "1"), ("ΟΔΟΣ", "2"), ("THE", "4")] {
        let plan = Plan::table("t").filter(Expr::Contains(Box::new(Expr::column("t", "k")), text.into()));
        let sql = plan.output("n", Expr::column("t", "n"), Unit::Plain).to_sql(&database.catalog()).unwrap();
        assert_eq!(rows(&database, &sql), found);
    }
}
