//! Which columns are masked, and what a pseudonym can be used for.

use std::os::unix::fs::PermissionsExt;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use vouch_data::Connection;
use vouch_query::plan::{quote_name, quote_value};
use vouch_query::{Cells, Dialect, Mask, Value};

use crate::fixture::{Shop, leak_in};
use crate::servers;

fn of_one_file(name: &str, content: String) -> Shop {
    Shop::of_files([(name.to_owned(), content)])
}

fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[test]
fn columns_are_masked_by_their_values_and_names() {
    const ROWS: usize = 24;
    let cases = lines(include_str!("cases/columns.txt")).map(|line| line.split(" | ").collect_vec()).collect_vec();
    let cell = |case: &[&str], row: usize| case[2 + row % (case.len() - 2)].replace("%%", &(10 + row).to_string());
    let row = |cell: &dyn Fn(&[&str]) -> String| cases.iter().map(|case| quote_name(&cell(case))).join(",");
    let rows = (0..ROWS).map(|at| row(&|case| cell(case, at))).join("\n");
    let shop = of_one_file("t.csv", format!("{}\n{rows}\n", row(&|case| case[1].to_owned())));
    let catalog = shop.database.profile(&["t".into()], &servers::limits()).unwrap();
    let found =
        catalog.tables[0].columns.iter().map(|column| column.mask.map_or("-".into(), |mask| format!("{mask:?}")));
    let wrong = cases.iter().zip_eq(found).filter(|(case, found)| case[0] != found).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn private_parts_of_text_are_masked_and_nothing_else() {
    let shop = of_one_file("t.csv", "a\n1\n".into());
    let connection = Connection::new(&shop.database).unwrap();
    let (marked, pseudonym) =
        (regex::Regex::new(r"«(\w+):(.*?)»").unwrap(), regex::Regex::new(r"\b([a-z]+)_[a-t]{12}").unwrap());
    let wrong = lines(include_str!("cases/texts.txt")).filter_map(|line| {
        let masked = connection.mask_text(&marked.replace_all(line, "$2"));
        let got = pseudonym.replace_all(&masked, "«$1»").replace("[REDACTED]", "«secret»");
        (got != marked.replace_all(line, "«$1»")).then(|| format!("{line}\n    {got}"))
    });
    let wrong = wrong.collect_vec();
    assert!(wrong.is_empty(), "\n{}\n", wrong.join("\n"));
}

#[test]
fn the_profile_and_its_frame_hold_nothing_private() {
    let shop = Shop::on(Dialect::DuckDb);
    let frame = shop.database.frame("customers", &[], &servers::limits()).unwrap();
    assert_eq!(leak_in(&format!("{frame:#?} {:#?}", shop.database.catalog())), None);
    let distinct = |name: &str| match &frame.columns.iter().find(|column| column.source.column == name).unwrap().cells {
        Cells::Labels { labels, .. } => labels.len(),
        Cells::Numbers(_) => 0,
    };
    assert_eq!(["email", "fax", "password"].map(distinct), [20, 20, 1]);
}

fn pseudonyms_work_in_a_later_process(dialect: Dialect) {
    let shop = Shop::on(dialect);
    let row = shop.text("SELECT email, fax, upper(email), note FROM customers WHERE customer_id = 3");
    let [email, fax, upper, note] = row.split('|').collect_array().unwrap();
    let in_note = note.split(' ').nth(2).unwrap();
    let typed = shop.query("SELECT name FROM customers WHERE contact = '+1 415 555 0103'").unwrap().sql;
    let shop = shop.reopened();
    for filter in [
        format!("email IN ('{email}', 'email_aaaaaaaaaaaa')"),
        format!("fax = '{fax}'"),
        format!("upper(email) = '{upper}'"),
        format!("note LIKE '%{in_note}%'"),
        format!("note = '{note}'"),
    ] {
        assert_eq!(
            shop.text(&format!("SELECT name, email FROM customers WHERE {filter}")),
            format!("Person 3|{email}")
        );
    }
    assert_eq!(shop.text(&typed), "Person 3");
    // Anywhere but in a filter, a pseudonym is only its own letters.
    let elsewhere = format!(
        "SELECT reverse(p), count(*) FILTER (WHERE email = '{email}') FROM customers, (SELECT '{email}' AS p) t GROUP BY 1"
    );
    let result = shop.query(&elsewhere).unwrap();
    assert_eq!(result.rows, [[email.chars().rev().collect::<String>().into(), Value::Int(1)]]);
    assert_eq!(leak_in(&format!("{result:?}")), None);
    let unknown = shop.query("SELECT name FROM customers WHERE fax = 'phone_aaaaaaaaaaaa'").unwrap();
    assert_eq!((unknown.row_count, &unknown.analysis.warnings[0][..]), (0, "No value of fax is phone_aaaaaaaaaaaa."));
    shop.assert_nothing_private_is_stored();
}

#[test]
fn pseudonyms_work_in_a_later_process_on_duckdb() {
    pseudonyms_work_in_a_later_process(Dialect::DuckDb);
}

#[test]
fn pseudonyms_work_in_a_later_process_on_postgres() {
    pseudonyms_work_in_a_later_process(Dialect::Postgres);
}

#[test]
fn a_masked_question_can_be_looked_up() {
    let shop = Shop::on(Dialect::DuckDb);
    let question = Connection::new(&shop.database).unwrap().mask_text("Who is ZQVX3@shop1.example?");
    let pseudonym = question.strip_prefix("Who is ").unwrap().trim_end_matches('?');
    assert_eq!(shop.text(&format!("SELECT name FROM customers WHERE lower(email) = lower('{pseudonym}')")), "Person 3");
}

#[test]
fn a_value_that_is_typed_another_way_gets_the_pseudonym_of_the_stored_one() {
    let shop = Shop::on(Dialect::DuckDb);
    for (column, typed) in [("contact", "(415) 555-0103"), ("email", "ZQVX3@shop1.example")] {
        let pseudonym = Connection::new(&shop.database).unwrap().mask_text(typed);
        let result = shop.query(&format!("SELECT name FROM customers WHERE {column} = '{pseudonym}'")).unwrap();
        let stored = shop.text(&format!("SELECT {column} FROM customers WHERE customer_id = 3"));
        assert!(result.analysis.warnings[0].ends_with(&format!("it is there as '{stored}'.")), "{result:?}");
    }
}

#[test]
fn each_home_has_a_private_key_of_its_own() {
    let shops = [Shop::on(Dialect::DuckDb), Shop::on(Dialect::DuckDb)];
    assert!(shops.iter().map(|shop| shop.text("SELECT min(email) FROM customers")).all_unique());
    let key = shops[0].database.home().join("mask.key");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::write(key, "short").unwrap();
    let [shop, _] = shops;
    assert!(shop.reopened().query("SELECT email FROM customers").unwrap_err().to_string().contains("damaged"));
}

#[test]
fn a_value_that_the_sample_missed_is_masked_in_the_result() {
    let remark = |at| if at == 40_001 { "ask zqvx@example.org".into() } else { format!("remark {at}") };
    let shop = of_one_file(
        "t.csv",
        format!("id,remark\n{}\n", (0..50_000).map(|at| format!("{at},{}", remark(at))).join("\n")),
    );
    assert!(shop.text("SELECT remark FROM t WHERE id = 40001").starts_with("ask email_"));
    assert_eq!(shop.database.catalog().tables[0].columns[1].mask, None);
    let error = shop.query("SELECT CAST(remark AS INTEGER) FROM t WHERE id = 40001").unwrap_err();
    assert_eq!(leak_in(&error.to_string()), None);
}

#[test]
fn the_fields_of_a_masked_document_are_masked_one_by_one() {
    let shop = Shop::of_server(servers::postgres_with(
        r#"CREATE TABLE events (body jsonb);
           INSERT INTO events VALUES ('{"to": "zqvx@example.org", "password": "wqzx", "total": 7, "city": "Oslo"}')"#,
    ));
    let row = shop
        .text("SELECT body ->> 'city', (body ->> 'total')::int, body ->> 'password', body ->> 'to', body FROM events");
    assert!(row.starts_with("Oslo|7|[REDACTED]|email_") && leak_in(&row).is_none(), "{row}");
    assert_eq!(shop.database.catalog().tables[0].columns[0].mask, Some(Mask::FreeText));
    assert!(shop.query("SELECT reverse(body ->> 'to') FROM events").is_err());
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })
}

#[test]
fn no_nesting_of_operations_shows_a_private_value() {
    const FORMS: [&str; 20] = [
        "upper(#)",
        "trim(#)",
        "reverse(#)",
        "(# || ?)",
        "coalesce(#, ?)",
        "nullif(#, ?)",
        "greatest(#, ?)",
        "CAST(# AS VARCHAR)",
        "CAST((#, ?) AS VARCHAR)",
        "CASE WHEN credit > 900 THEN # ELSE ? END",
        "(SELECT #)",
        "(SELECT max(x) FROM (SELECT # AS x UNION ALL SELECT ?) u)",
        "(SELECT b FROM (VALUES (#, ?)) v(a, b))",
        "(WITH w AS (SELECT # AS tier) SELECT tier FROM w)",
        "split_part(#, '@', 2)",
        "replace(#, '@', ' ')",
        "(SELECT reverse(tier) FROM (SELECT # AS tier) s)",
        "CAST(CAST(# AS INTEGER) AS VARCHAR)",
        "lag(#) OVER ()",
        "(SELECT x FROM (SELECT # AS x) l FULL JOIN (SELECT ? AS x) r USING (x) ORDER BY 1 LIMIT 1)",
    ];
    let leaf =
        prop::sample::select(&["email", "c.password", "contact", "note", "tier", "'text'"][..]).prop_map(str::to_owned);
    let expression = leaf.prop_recursive(3, 8, 2, |inner| {
        (prop::sample::select(&FORMS[..]), inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replace('#', &a).replace('?', &b))
    });
    for shop in [Dialect::DuckDb, Dialect::Postgres].map(Shop::on) {
        let ran = std::cell::Cell::new(0);
        let check = |expression: String| {
            let outcome = shop.query(&format!("SELECT {expression} FROM customers c"));
            ran.set(ran.get() + u32::from(outcome.is_ok()));
            let told = format!("{outcome:?}");
            prop_assert_eq!(leak_in(&told), None);
            Ok(())
        };
        runner(150).run(&expression, check).unwrap();
        assert!(ran.get() > 30, "only {} queries ran", ran.get());
        shop.assert_nothing_private_is_stored();
    }
}

#[test]
fn the_engine_reads_each_text_and_name_as_the_gate_did() {
    for shop in [Dialect::DuckDb, Dialect::Postgres].map(Shop::on) {
        let check = |text: String| {
            let result =
                shop.query(&format!("SELECT {} AS {}", quote_value(&text.as_str().into()), quote_name(&text))).unwrap();
            prop_assert_eq!(&result.columns[0].0, &text);
            prop_assert_eq!(&result.rows[0], &result.analysis.literals);
            prop_assert_eq!(&result.rows[0], &[Value::from(text)]);
            Ok(())
        };
        runner(100).run(&r#"['"\\$;/*\- aé\n\u{a0}]{1,8}"#, check).unwrap();
    }
}
