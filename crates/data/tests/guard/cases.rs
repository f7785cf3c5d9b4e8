//! Runs the files in `cases/`.
//!
//! Each line is a query. The last `[heading]` above it says what must happen:
//!
//! - `[passes]`: it gives the engine's own columns and rows.
//! - `[sound]`: as above, with no warning, and every column can back a claim.
//! - `[unsound: text]`, `[warns: text]`, `[refused: text]`, `[fails: text]`: the reason holds this text.
//! - `[gives: cells]`: its first row is this.
//! - `[masked]`: it runs, and a column of its result is masked.
//!
//! Whatever happens, nothing private may show. A query runs on DuckDB and PostgreSQL, unless it starts with the
//! engines to use, as in `duckdb trino:` or `all:`.

use itertools::Itertools;
use vouch_data::{Error, Flow, QueryResult, Result, RowSink};
use vouch_query::{Dialect, Type, Value};

use crate::fixture::{Shop, leak_in};
use crate::servers;

const FILES: [&str; 4] = [
    include_str!("cases/ordinary.sql"),
    include_str!("cases/refused.sql"),
    include_str!("cases/misleading.sql"),
    include_str!("cases/masked.sql"),
];

#[derive(Default)]
struct Ungated {
    names: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl RowSink for Ungated {
    fn columns(&mut self, columns: &[(String, Type)]) -> Result<()> {
        self.names = columns.iter().map(|(name, _)| name.clone()).collect();
        Ok(())
    }

    fn row(&mut self, row: Vec<Value>) -> Result<Flow> {
        self.rows.push(row);
        Ok(Flow::More)
    }
}

fn is_as_without_the_gate(shop: &Shop, sql: &str, result: &QueryResult) -> bool {
    let mut ungated = Ungated::default();
    shop.database.link().unwrap().rows(sql, &servers::limits(), &mut ungated).unwrap();
    let sorted = |rows: &[Vec<Value>]| rows.iter().map(|row| format!("{row:.6?}")).sorted().collect_vec();
    // Where DuckDB names a column after its expression, a keyword in it keeps the case that it was printed in.
    let is_same = |((ours, _), own): (&(String, Type), &String)| {
        ours == own || (own.contains('(') && ours.eq_ignore_ascii_case(own))
    };
    result.columns.iter().zip_eq(&ungated.names).all(is_same) && sorted(&result.rows) == sorted(&ungated.rows)
}

fn holds(shop: &Shop, heading: &str, sql: &str, outcome: &Result<QueryResult>) -> bool {
    let (kind, text) = heading.split_once(": ").unwrap_or((heading, ""));
    let result = match (kind, outcome) {
        ("refused", Err(Error::Refused(refusal))) => return refusal.0.contains(text),
        ("fails", Err(Error::Query(message))) => return message.contains(text),
        (_, Ok(result)) => result,
        _ => return false,
    };
    let analysis = &result.analysis;
    let mut unsound = analysis.outputs.iter().filter_map(|output| output.unsound.as_ref());
    match kind {
        "passes" => is_as_without_the_gate(shop, sql, result),
        "sound" => unsound.count() + analysis.warnings.len() == 0 && is_as_without_the_gate(shop, sql, result),
        "unsound" => unsound.any(|why| why.contains(text)),
        "warns" => unsound.count() == 0 && analysis.warnings.iter().any(|warning| warning.contains(text)),
        "gives" => result.rows.first().is_some_and(|row| row.iter().join("|") == text),
        "masked" => analysis.outputs.iter().any(|output| output.mask.is_some()),
        _ => false,
    }
}

fn run_on(dialect: Dialect, engine: &str) {
    let shop = Shop::on(dialect);
    let (mut heading, mut faults) = ("", Vec::new());
    for line in FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with("--")) {
        if let Some(new) = line.strip_prefix('[') {
            heading = new.strip_suffix(']').unwrap();
            continue;
        }
        let is_engine = |word: &str| ["duckdb", "postgres", "trino", "all"].contains(&word);
        let listed = line.split_once(": ").filter(|(engines, _)| engines.split(' ').all(is_engine));
        let (engines, sql) = listed.unwrap_or(("duckdb postgres", line));
        if engines != "all" && !engines.contains(engine) {
            continue;
        }
        let outcome = shop.query(sql);
        let told = match &outcome {
            Ok(result) => format!("{:?} {:?} {:?}", result.columns, result.rows.first(), result.analysis.warnings),
            Err(error) => error.to_string(),
        };
        if leak_in(&format!("{outcome:?}")).is_some() || !holds(&shop, heading, sql, &outcome) {
            faults.push(format!("[{heading}] {sql}\n    {told}"));
        }
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
    shop.assert_nothing_private_is_stored();
}

#[test]
fn on_duckdb() {
    run_on(Dialect::DuckDb, "duckdb");
}

#[test]
fn on_postgres() {
    run_on(Dialect::Postgres, "postgres");
}

#[test]
fn on_trino() {
    run_on(Dialect::Trino, "trino");
}
