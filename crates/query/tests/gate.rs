//! What the gate learns from a query's text, and its limits. The cases that need an engine are in the data crate.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use vouch_query::gate::{self, Analysis, Filter};
use vouch_query::{Catalog, Column, ColumnRef, Dialect, Mask, Table, Value};

fn catalog(dialect: Dialect) -> Catalog {
    let table = |path: &[&str], name: &str, columns: &str| Table {
        name: name.into(),
        path: path.iter().map(|part| (*part).into()).collect(),
        columns: (columns.split(' '))
            .map(|name| Column {
                name: name.into(),
                mask: (name == "email").then_some(Mask::Email),
                ..Column::default()
            })
            .collect(),
        keys: vec![vec!["id".into()]],
        ..Table::default()
    };
    let tables = vec![
        table(&[], "orders", "id customer device revenue returned user"),
        table(&[], "customers", "id tier email"),
        table(&["sales", "Leads"], "sales.Leads", "id Stage"),
    ];
    Catalog { dialect, tables, ..Catalog::default() }
}

fn analyse(sql: &str) -> Analysis {
    gate::check(sql, &catalog(Dialect::DuckDb)).unwrap().analysis().clone()
}

fn refusal(sql: &str) -> String {
    gate::check(sql, &catalog(Dialect::DuckDb)).unwrap_err().0
}

fn names(columns: &[ColumnRef]) -> String {
    columns.iter().map(|at| &at.column).join(" ")
}

fn spelled(filters: &[Filter]) -> String {
    let one = |it: &Filter| {
        format!("{}{}{}", it.column.column, if it.negated { "!=" } else { "=" }, it.values.iter().join(","))
    };
    filters.iter().map(one).join(" ")
}

#[test]
fn columns_are_traced_through_steps_and_join_keys_do_not_count() {
    let analysis = analyse(
        "WITH j AS (SELECT c.tier AS t, o.* FROM orders o JOIN customers c ON c.id = o.customer WHERE returned = 1)
         SELECT t, sum(revenue) / 1000 FROM j GROUP BY 1 ORDER BY 2 LIMIT 5",
    );
    assert_eq!(analysis.tables, ["orders", "customers"]);
    assert_eq!(names(&analysis.columns), "tier revenue returned");
    let outputs = analysis.outputs.iter().map(|output| (names(&output.sources), output.aggregated)).collect_vec();
    assert_eq!(outputs, [("tier".into(), false), ("revenue".into(), true)]);
    assert_eq!(analysis.literals, [1, 1000, 5].map(Value::from));
}

#[test]
fn filters_belong_to_the_whole_result_or_to_one_column() {
    for (sql, whole, each) in [
        ("SELECT count(*) FROM orders WHERE device = 'a' AND NOT returned IN (1, 2)", "device=a returned!=1,2", ""),
        ("SELECT count(*) FROM orders WHERE device = 'a' OR lower(device) = 'b'", "device=a,b", ""),
        ("SELECT count(*) FROM orders WHERE device = 'a' OR returned = 1", "", ""),
        ("SELECT count(*) FROM orders WHERE NOT (device = 'a' AND revenue > 1)", "", ""),
        ("SELECT n FROM (SELECT device AS d, count(*) AS n FROM orders GROUP BY 1) WHERE d <> 'a'", "device!=a", ""),
        ("SELECT avg(revenue) FILTER (device = 'a'), count_if(device = 'b') FROM orders", "", "device=a; device=b"),
        ("SELECT sum(CASE WHEN device = 'a' THEN revenue ELSE 0 END), count(*) FROM orders", "", "device=a; "),
        ("SELECT (SELECT count(*) FROM orders WHERE device = 'a'), count(*) FROM orders", "", "device=a; "),
        ("SELECT count(*) FROM orders WHERE device = 'a' UNION SELECT count(*) FROM orders WHERE device = 'b'", "", ""),
        ("SELECT count(*) FROM customers c LEFT JOIN orders o ON c.id = customer AND device = 'a'", "", ""),
        ("SELECT count(*) FROM orders JOIN (FROM customers WHERE tier = 'a') c ON c.id = customer", "tier=a", ""),
        (
            "SELECT a.n, b.n FROM (SELECT count(*) n FROM orders WHERE device = 'a') a, (SELECT count(*) n FROM orders) b",
            "",
            "device=a; ",
        ),
    ] {
        let analysis = analyse(sql);
        let of_columns = analysis.outputs.iter().map(|output| spelled(&output.filters)).join("; ");
        assert_eq!((&spelled(&analysis.filters)[..], &of_columns[..]), (whole, each), "{sql}");
    }
}

#[test]
fn the_engine_is_given_the_table_and_column_that_the_gate_found() {
    let runs = |sql: &str, dialect| gate::check(sql, &catalog(dialect)).map(|checked| checked.sql().to_owned());
    assert_eq!(runs("select USER from orders", Dialect::DuckDb).unwrap(), r#"SELECT "USER" FROM "orders""#);
    assert_eq!(runs("select stage from leads", Dialect::Trino).unwrap(), r#"SELECT "stage" FROM "sales"."Leads""#);
    assert_eq!(
        runs(r#"select "sales.Leads".ID from "sales.Leads""#, Dialect::Postgres).unwrap(),
        r#"SELECT "sales.Leads"."id" FROM "sales"."Leads" AS "sales.Leads""#
    );
    let folded = runs(r#"select Stage from sales."Leads""#, Dialect::Postgres).unwrap_err();
    assert_eq!(folded.0, r#"there is no column named stage. Did you mean "Stage"?"#);
}

#[test]
fn a_lookup_knows_where_it_is_written() {
    let sql = "SELECT 'é'\r\nFROM customers /* ü */ WHERE email IN ('o''b', lower($$x$$)) AND 7 = email";
    let checked = gate::check(sql, &catalog(Dialect::DuckDb)).unwrap();
    let written = checked.lookups().iter().map(|lookup| &sql[lookup.bytes.clone()]).collect_vec();
    assert_eq!(written, ["'o''b'", "$$x$$", "7"]);
}

#[test]
fn a_metric_is_one_aggregate() {
    let columns = |sql| gate::metric_columns(sql, "orders", &catalog(Dialect::DuckDb)).map_err(|refusal| refusal.0);
    assert_eq!(columns("sum(revenue) FILTER (returned = 0) / count(*)").unwrap(), ["revenue", "returned"]);
    for (sql, why) in [
        ("revenue", "aggregate"),
        ("max(0.31)", "constant"),
        ("sum(revnue)", "Did you mean revenue?"),
        ("count(*) FROM customers UNION SELECT count(*)", "cannot be read"),
        ("count(*) -- all", "comment"),
    ] {
        assert!(columns(sql).unwrap_err().contains(why), "{sql}");
    }
}

#[test]
fn long_queries_pass() {
    let many = |count: usize, part: &dyn Fn(usize) -> String, between: &str| (0..count).map(part).join(between);
    let steps = many(500, &|at| format!("s{} AS (SELECT * FROM s{at})", at + 1), ", ");
    for sql in [
        format!("SELECT 1 FROM orders WHERE id IN ({})", many(20_000, &|at| at.to_string(), ", ")),
        format!("SELECT 1 FROM orders WHERE {}", many(600, &|at| format!("revenue = {at}"), " OR ")),
        format!("SELECT CASE {} END FROM orders", many(2_000, &|at| format!("WHEN revenue = {at} THEN 'a'"), " ")),
        many(1_000, &|at| format!("SELECT count(*) FROM orders WHERE id = {at}"), " UNION ALL "),
        format!("WITH s0 AS (FROM orders), {steps} FROM s500"),
        format!("{}orders{}", "FROM (".repeat(30) + "FROM ", ")".repeat(30)),
        format!("SELECT {}revenue{} FROM orders", "abs(1 + ".repeat(39), ")".repeat(39)),
    ] {
        analyse(&sql);
    }
}

#[test]
fn what_is_past_the_limits_is_refused() {
    for sql in [
        format!("SELECT {}1{}", "(".repeat(5_000), ")".repeat(5_000)),
        format!("SELECT 1{}", "+1".repeat(100_000)),
        format!("SELECT 1{}", "::INT".repeat(900)),
        format!("SELECT {}1", "- ".repeat(1_500)),
        format!("SELECT 1{}", " UNION SELECT 1, 2".repeat(10_000)),
        format!("SELECT {}1", "CASE WHEN true THEN ".repeat(1_000)),
    ] {
        assert!(refusal(&sql).contains("nested too deeply"), "{}", &sql[..40]);
    }
    assert!(refusal(&format!("SELECT '{}'", "a".repeat(2 << 20))).contains("longer than"));
    let doubled = (0..40).map(|at| format!("s{} AS (SELECT *, * FROM s{at})", at + 1)).join(", ");
    assert!(refusal(&format!("WITH s0 AS (FROM orders), {doubled} FROM s40")).contains("columns in all"));
}

/// A parser that tries two readings of each bracket would never finish these.
#[test]
fn broken_nesting_is_refused_without_backtracking() {
    for opening in [
        "(",
        "abs(",
        "CAST(",
        "(SELECT ",
        "(FROM (",
        "CASE WHEN ",
        "NOT (",
        "[",
        "ARRAY[",
        "position(",
        "a.b(",
        "INTERVAL ",
    ] {
        for start in ["SELECT ", "SELECT * FROM "] {
            for dialect in [Dialect::DuckDb, Dialect::Postgres, Dialect::Trino] {
                assert!(gate::check(&format!("{start}{}+", opening.repeat(38)), &catalog(dialect)).is_err());
            }
        }
    }
}

const WORDS: &str = "SELECT FROM WHERE GROUP BY ORDER ALL JOIN ON USING AS WITH UNION CASE WHEN THEN END IN NOT NULL OVER \
    FILTER LIMIT AND LIKE EXCLUDE VALUES ( ( ) ) , , . * - + = :: [ ] -> orders customers id email device t 1 0 'a' \"id\" \
    sum( count( lower( coalesce( if( lag( unnest( list_filter( range( INT";

proptest! {
    #![proptest_config(Config { cases: 4_000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_words_are_refused_or_print_as_a_query_with_the_same_masks(
        words in prop::collection::vec(prop::sample::select(WORDS.split_whitespace().collect_vec()), 1..6),
        frame in prop::sample::select(&["SELECT # FROM customers", "SELECT id # FROM orders t", "SELECT * FROM orders #", "SELECT if(#) FROM customers", "#"][..]),
        dialect in prop::sample::select(&[Dialect::DuckDb, Dialect::Postgres, Dialect::Trino][..]),
    ) {
        let catalog = catalog(dialect);
        if let Ok(checked) = gate::check(&frame.replace('#', &words.join(" ")), &catalog) {
            let masks = |analysis: &Analysis| analysis.outputs.iter().map(|output| output.mask).collect_vec();
            let again = gate::check(checked.sql(), &catalog).unwrap();
            prop_assert_eq!(masks(again.analysis()), masks(checked.analysis()));
        }
    }
}
