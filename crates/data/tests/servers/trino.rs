//! What is particular to Trino.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use itertools::Itertools;
use vouch_data::{Error, Limits};
use vouch_query::Type;
use vouch_query::plan::quote_value;

use crate::servers::{limits, trino_with, try_open, variable};
use crate::{assert_same, once_running, rows, without_the_gate};

fn tpch() -> String {
    format!("{}/tpch/tiny", variable("VOUCH_TEST_TRINO"))
}

#[test]
fn tpch_gives_the_same_answers_as_its_parquet_files() {
    let ((trino, _home), folder) = (try_open(&tpch()).unwrap(), tempfile::tempdir().unwrap());
    let duckdb = duckdb::Connection::open_in_memory().unwrap();
    for (table, columns) in [
        ("nation", "nationkey, name"),
        ("customer", "custkey, nationkey, mktsegment"),
        ("orders", "orderkey, custkey, totalprice, orderdate, orderpriority"),
    ] {
        let copied = without_the_gate(&trino, &format!("SELECT {columns} FROM {table}"), &limits()).unwrap();
        let values = copied.iter().map(|row| format!("({})", row.iter().map(quote_value).join(", "))).join(", ");
        let file = folder.path().join(format!("{table}.parquet"));
        duckdb.execute_batch(&format!("COPY (FROM (VALUES {values}) t({columns})) TO '{}'", file.display())).unwrap();
    }
    let (parquet, _other_home) = try_open(folder.path().to_str().unwrap()).unwrap();
    for sql in [
        "SELECT orderpriority, count(*), avg(totalprice) FROM orders WHERE orderdate >= DATE '1995-01-01' GROUP BY 1 ORDER BY 1",
        "SELECT n.name, year(o.orderdate), sum(o.totalprice) FROM orders o JOIN customer c ON o.custkey = c.custkey \
         JOIN nation n ON c.nationkey = n.nationkey WHERE c.mktsegment = 'BUILDING' GROUP BY 1, 2 ORDER BY 1, 2",
    ] {
        let answer = rows(&trino, sql);
        assert!(answer.len() >= 5);
        assert_same(&rows(&parquet, sql), &answer, sql);
    }
}

#[test]
fn the_scan_gets_a_bounded_sample() {
    let numbers = "UNNEST(sequence(1, 1000)) a(x), UNNEST(sequence(1, 500)) b(y)";
    let (database, _home) = try_open(&trino_with(&format!("CREATE TABLE t AS SELECT x FROM {numbers}"))).unwrap();
    let frame = database.frame("t", &[], &limits()).unwrap();
    assert_eq!((frame.table_rows, frame.columns[0].ty), (500_000, Type::Integer));
    assert!((10_000..250_000).contains(&frame.rows), "{} rows", frame.rows);
}

#[test]
fn the_engine_is_locked_with_the_gate_off() {
    let (database, _home) = try_open(&trino_with("CREATE TABLE t AS SELECT 1 AS n")).unwrap();
    for sql in [
        "DROP TABLE t",
        "INSERT INTO t VALUES (2)",
        "SELECT 1; DROP TABLE t",
        "WITH x AS (SELECT 2) INSERT INTO t SELECT * FROM x",
        "EXPLAIN ANALYZE INSERT INTO t VALUES (2)",
        "/* SELECT */ DROP TABLE t",
    ] {
        assert!(matches!(without_the_gate(&database, sql, &limits()), Err(Error::Query(_))), "{sql}");
    }
    assert_eq!(rows(&database, "SELECT count(*) FROM t"), [[1.into()]]);
}

#[test]
fn a_query_is_stopped_on_the_server() {
    let (database, _home) = try_open(&tpch()).unwrap();
    let endless = "SELECT max(comment) AS endless FROM tpch.sf100000.lineitem";
    let running =
        "SELECT count(*) FROM system.runtime.queries WHERE query LIKE 'SELECT max(comment)%' AND \"end\" IS NULL";
    assert!(matches!(once_running(&database, endless, running, |limits| limits.cancel.cancel()), Error::Cancelled));
    let short = Limits { time: Duration::from_millis(500), ..limits() };
    assert!(matches!(without_the_gate(&database, endless, &short), Err(Error::TimedOut(_))));
}

#[test]
fn a_password_or_a_token_goes_over_tls() {
    let [place, root, password, token] =
        ["TLS", "ROOT", "PASSWORD", "TOKEN"].map(|name| variable(&format!("VOUCH_TEST_TRINO_{name}")));
    let with_password = |password: &str, options: &str| format!("trino://vouch:{password}@{place}/tpch/tiny?{options}");
    let trusting = format!("sslrootcert={root}");
    for url in [with_password(&password, &trusting), format!("trino://{place}/tpch/tiny?{trusting}&token={token}")] {
        let (database, _home) = try_open(&url).unwrap();
        assert_eq!(rows(&database, "SELECT count(*) FROM nation"), [[25.into()]]);
        assert!(!database.sources()[0].contains(&password) && !database.sources()[0].contains(&token));
    }
    for (url, cause) in [
        (with_password("wrong", &trusting), "refused the user"),
        (with_password(&password, ""), "certificate"),
        (with_password(&password, "ssl=false"), "only over TLS"),
    ] {
        let message = try_open(&url).err().unwrap().to_string();
        assert!(message.contains(cause) && !message.contains(&password), "{message}");
    }
}

/// A real server cannot be made busy on cue, so this one is scripted.
#[test]
fn a_busy_server_is_asked_again() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let place = listener.local_addr().unwrap();
    let column = r#"{"name": "c", "type": "varchar"}"#;
    let replies = [
        ("503 Busy", String::new()),
        ("200 OK", format!(r#"{{"nextUri": "http://{place}/v1/statement/1"}}"#)),
        ("429 Slow\r\nRetry-After: 0", String::new()),
        (
            "200 OK",
            format!(r#"{{"columns": [{column}, {column}, {column}, {column}], "data": [["t", "n", "bigint", null]]}}"#),
        ),
    ];
    let server = std::thread::spawn(move || {
        replies.map(|(status, body)| {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let head: Vec<String> = stream.by_ref().lines().map(Result::unwrap).take_while(|l| !l.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            stream.read_exact(&mut vec![0; length.unwrap_or(0)]).unwrap();
            let reply =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
            stream.get_mut().write_all(reply.as_bytes()).unwrap();
            head[0].split(' ').next().unwrap().to_owned()
        })
    });
    let (database, _home) = try_open(&format!("trino://{place}/a/b")).unwrap();
    assert_eq!(database.catalog().tables[0].columns[0].ty, Type::Integer);
    assert_eq!(server.join().unwrap(), ["POST", "POST", "GET", "GET"]);
}
