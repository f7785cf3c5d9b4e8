//! What is particular to PostgreSQL.

use std::time::Duration;

use vouch_data::{Error, Limits};
use vouch_query::{Cardinality, Cells, Type, Value};

use crate::servers::{limits, postgres_execute, postgres_with, try_open, variable};
use crate::{once_running, rows, without_the_gate};

const ONE_ROW: &str = "CREATE TABLE t AS SELECT 1 AS n";
const SLEEPING: &str =
    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";

fn refusal(url: &str) -> String {
    try_open(url).err().expect("it opened").to_string()
}

#[test]
fn reads_schemas_views_comments_keys_and_every_type() {
    let url = postgres_with(
        r#"CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE SCHEMA "Old Sales";
        CREATE TABLE people (id int PRIMARY KEY, mood mood, owed numeric(12, 2), seen timestamptz, extra jsonb, tags text[]);
        CREATE TABLE "Old Sales"."Order ""Lines""" (person int REFERENCES people, "Net Price" real);
        CREATE VIEW glad AS SELECT id FROM people WHERE mood = 'glad';
        COMMENT ON TABLE people IS 'Who we know'; COMMENT ON COLUMN people.owed IS 'In euros';
        INSERT INTO people VALUES (1, 'glad', 12.50, '2024-03-01 01:30+02', '{"a": 1}', '{x,y}');
        INSERT INTO "Old Sales"."Order ""Lines""" VALUES (1, 2), (1, 0.5)"#,
    );
    let (database, _home) = try_open(&url).unwrap();
    let names: Vec<String> = database.catalog().tables.iter().map(|table| table.name.clone()).collect();
    assert_eq!(names, ["glad", "people", "Old Sales.Order \"Lines\""]);
    let catalog = database.profile(&names, &limits()).unwrap();
    let people = catalog.table("people").unwrap();
    let types: Vec<Type> = people.columns.iter().map(|column| column.ty).collect();
    assert_eq!(types, [Type::Integer, Type::Text, Type::Decimal, Type::Timestamp, Type::Other, Type::Other]);
    assert_eq!(
        (people.meaning.as_deref(), people.columns[2].meaning.as_deref()),
        (Some("Who we know"), Some("In euros"))
    );
    let join = catalog.joins.iter().find(|join| join.child == names[2]).unwrap();
    assert_eq!((&join.on[..], join.cardinality), (&[("person".into(), "id".into())][..], Cardinality::ManyToOne));

    let seen = Value::Timestamp("2024-02-29T23:30:00".parse().unwrap());
    let all = [1.into(), "glad".into(), 12.5.into(), seen, r#"{"a": 1}"#.into(), "{x,y}".into()];
    assert_eq!(rows(&database, "SELECT * FROM people"), [all]);
    assert_eq!(
        rows(&database, "SELECT extra->>'a', tags[2] FROM people JOIN glad USING (id)"),
        [["1".into(), "y".into()]]
    );
    assert_eq!(rows(&database, r#"SELECT sum("Net Price") FROM "Old Sales"."Order ""Lines""""#), [[2.5.into()]]);
}

#[test]
fn the_engine_is_locked_with_the_gate_off() {
    let (database, home) = try_open(&postgres_with(&format!("{ONE_ROW}; CREATE SEQUENCE s"))).unwrap();
    for sql in [
        "DELETE FROM t RETURNING n",
        "WITH gone AS (DELETE FROM t RETURNING n) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM t",
        "SELECT n INTO copied FROM t",
        "SELECT nextval('s')",
        "SELECT set_config('transaction_read_only', 'off', true)",
        "DROP TABLE t",
        &format!("COPY t TO '{}/out'", home.path().display()),
    ] {
        assert!(matches!(without_the_gate(&database, sql, &limits()), Err(Error::Query(_))), "{sql}");
    }
    assert_eq!(rows(&database, "SELECT count(*) FROM t"), [[1.into()]]);
}

#[test]
fn a_large_table_is_sampled_the_same_way_each_time() {
    let url = postgres_with("CREATE UNLOGGED TABLE t AS SELECT n FROM generate_series(1, 1000000) n; ANALYZE t");
    let [first, second] = [(); 2].map(|()| try_open(&url).unwrap().0.frame("t", &[], &limits()).unwrap());
    assert!(first.is_sample() && (10_000..300_000).contains(&first.rows), "{} rows", first.rows);
    let Cells::Numbers(numbers) = &first.columns[0].cells else { panic!("not numbers") };
    assert!(numbers.iter().any(|n| *n > 900_000.0), "the sample is only the first rows");
    assert!(first == second);
}

#[test]
fn a_query_is_stopped_on_the_server() {
    let url = postgres_with(ONE_ROW);
    let (database, _home) = try_open(&url).unwrap();
    let endless = "SELECT pg_sleep(100)";
    assert!(matches!(once_running(&database, endless, SLEEPING, |limits| limits.cancel.cancel()), Error::Cancelled));
    let short = Limits { time: Duration::from_millis(500), ..limits() };
    assert!(matches!(without_the_gate(&database, endless, &short), Err(Error::TimedOut(_))));
}

#[test]
fn a_lost_connection_is_told_as_one() {
    let url = postgres_with(ONE_ROW);
    let (database, _home) = try_open(&url).unwrap();
    let cut = |_: &Limits| postgres_execute(&url, &SLEEPING.replace("count(*)", "pg_terminate_backend(pid)"));
    let error = once_running(&database, "SELECT pg_sleep(100)", SLEEPING, cut);
    assert!(matches!(&error, Error::Connection(message) if message.contains("was lost")), "{error}");
}

#[test]
fn a_failure_to_connect_names_its_cause_and_no_password() {
    let url = postgres_with(ONE_ROW);
    let place = url.split_once('@').unwrap().1;
    let wrong = refusal(&format!("postgres://vouch:not/this@{place}"));
    assert!(wrong.contains("password authentication failed") && !wrong.contains("this"), "{wrong}");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert!(refusal(&format!("postgres://vouch@{closed}/db")).contains("refused"));
    assert!(refusal(&format!("{url}?ssl_mode=require")).contains("sslmode"));
    assert_eq!(try_open(&url).unwrap().0.sources(), [format!("postgres://vouch@{place}")]);
}

#[test]
fn tls_is_as_sslmode_asks() {
    let (url, root) = (postgres_with(ONE_ROW), variable("VOUCH_TEST_POSTGRES_ROOT"));
    let is_encrypted = |url: &str| {
        let (database, _home) = try_open(url).unwrap();
        let sql = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
        without_the_gate(&database, sql, &limits()).unwrap() == [[true.into()]]
    };
    assert!(is_encrypted(&url) && is_encrypted(&format!("{url}?sslmode=require")));
    assert!(!is_encrypted(&format!("{url}?sslmode=disable")));
    assert!(is_encrypted(&format!("{url}?sslmode=verify-full&sslrootcert={root}")));
    assert!(refusal(&format!("{url}?sslmode=verify-full")).contains("certificate"));

    let other_name = url.replace("127.0.0.1", "localhost");
    assert!(is_encrypted(&format!("{other_name}?sslmode=verify-ca&sslrootcert={root}")));
    assert!(refusal(&format!("{other_name}?sslmode=verify-full&sslrootcert={root}")).contains("certificate"));
    let other_root = variable("VOUCH_TEST_TRINO_ROOT");
    assert!(refusal(&format!("{url}?sslmode=verify-ca&sslrootcert={other_root}")).contains("certificate"));
}
