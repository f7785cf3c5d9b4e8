use super::*;

#[test]
fn a_partial_month_is_compared_with_the_same_days() {
    let orders = orders(|_, _| true);
    let report = Table::of(&orders).report(Some("this month's revenue")).report.unwrap();
    assert_says(&report.period.unwrap(), &["1 to 18 June 2025, compared with 1 to 18 May 2025 and 1 to 18 June 2024"]);
    let (main, now) = (&report.key_numbers[0], revenue(&orders, "2025-06-01", "2025-06-18"));
    let value = |claim: &vouch_evidence::Claim| claim.figures()[0].value.as_f64().unwrap();
    assert_near(value(&main.value), now);
    assert_near(value(&main.changes[0]), now / revenue(&orders, "2025-05-01", "2025-05-18") - 1.0);
    assert_near(value(&main.changes[1]), now / revenue(&orders, "2024-06-01", "2024-06-18") - 1.0);
}

#[test]
fn a_whole_report_leads_with_the_latest_whole_month_and_ties_advice_to_findings() {
    let run = Table::of(&orders(|order, rng| {
        order.refunded |= order.channel == "shop" && rng.random_bool(0.3);
        true
    }))
    .report(None);
    let report = run.report.as_ref().unwrap();
    assert_says(&report.summary.text, &["In May 2025, revenue came to", "Over all periods", &run.findings[0].headline]);
    assert!(report.trend.is_some() && report.outliers.is_none());
    let advice = &report.recommendations[0];
    assert_eq!(Some(&advice.statement.text), run.findings[advice.finding].action.as_ref());
}

#[test]
fn a_period_without_data_says_what_the_data_covers() {
    let run = Table::of(&orders(|_, _| true)).report(Some("March 2019"));
    assert_eq!((run.status, &run.report), (Status::Unanswerable, &None));
    assert_says(&run.message.unwrap(), &["March 2019", "1 January 2023 to 18 June 2025"]);
}

#[test]
fn a_table_without_dates_is_summed_up_whole() {
    let run =
        Table::new("stores", "region,revenue", (1..=40).map(|at| format!("{},{at}.5", REGIONS[at % 4]))).report(None);
    let report = run.report.unwrap();
    assert_says(&report.summary.text, &["Revenue came to 840 over 40"]);
    assert!(report.period.is_none() && report.trend.is_none() && report.key_numbers[0].changes.is_empty());
}

#[test]
fn the_smallest_tables_give_a_report_or_say_why_not() {
    let tables: [(&str, &[&str]); 5] = [
        ("note", &["hello"]),
        ("day,sales", &["2024-01-01,5"]),
        ("day,sales", &["2024-01-01,5", "2024-01-02,0", "2024-01-03,-5"]),
        ("day,sales", &["2024-01-01,", "2024-02-01,", "2024-03-01,", "2024-04-01,"]),
        ("year,sales", &["2001,5", "2002,6", "2003,7", "2004,8", "2005,9"]),
    ];
    for (header, lines) in tables {
        let run = Table::new("tiny", header, lines.iter().map(ToString::to_string)).report(None);
        assert!(run.report.is_some() != (run.status == Status::Unanswerable), "{lines:?}: {:?}", run.message);
    }
}

#[test]
fn a_trend_that_is_also_a_finding_gives_its_figures_once() {
    let run = Table::of(&orders(|order, _| {
        order.revenue *= 1.0 + (order.day - date("2023-01-01")).num_days() as f64 / 900.0;
        true
    }))
    .report(None);
    let (trend, found) = (run.report.as_ref().unwrap().trend.as_ref().unwrap(), finding(&run, Kind::Trend));
    assert!(trend.chart.is_some());
    assert!(!trend.statement.text.contains(&found.claims[0].figures()[1].shown), "{}", trend.statement.text);
}

/// Sales of 10.5 each on the first of each month from January 2022.
fn monthly(name: &str, rows: impl IntoIterator<Item = usize>) -> Table {
    let month = |(at, rows)| vec![format!("{}-{:02}-01,10.5", 2022 + at / 12, at % 12 + 1); rows];
    Table::new(name, "month,sales", rows.into_iter().enumerate().flat_map(month))
}

#[test]
fn a_last_month_that_looks_cut_short_is_set_aside() {
    let rows = (0..18).map(|at| 60 + at * 7 % 11).chain([4]);
    let report = monthly("shop 24-b", rows).report(None).report.unwrap();
    assert_eq!(report.title, "Report on shop 24-b");
    assert_says(&report.period.unwrap(), &["are for June 2023", "July 2023 has far fewer rows"]);
}

#[test]
fn no_change_cites_the_earlier_value() {
    let report = monthly("sales", [30, 41, 35, 35]).report(None).report.unwrap();
    let level = &report.key_numbers[0].changes[0];
    assert_eq!((level.text(), level.verdict()), ("level with March 2022 (35)", vouch_evidence::Verdict::Correct));
}

#[test]
fn a_few_rows_a_month_are_reported_by_the_quarter() {
    let mut kept = 0;
    let few = orders(|_, _| {
        kept += 1;
        kept % 14 == 0
    });
    assert_says(&Table::of(&few).report(None).report.unwrap().period.unwrap(), &["are for Q1 2025"]);
}

#[test]
fn a_monthly_stock_is_averaged_over_a_year_and_its_movements_are_added() {
    // Each account stays for ten months, so from October 2022 there are always thirty.
    let stays = (0..108).flat_map(|account| (account / 3..(account / 3 + 10).min(36)).map(move |at| (account, at)));
    let line = |(account, at): (usize, usize)| {
        format!("{}-{:02}-01,A{account},{},{}", 2022 + at / 12, at % 12 + 1, 100.5 + (account % 3) as f64, account % 3)
    };
    let table = Table::new("subscriptions", "month,account_id,mrr,new_mrr", stays.map(line));
    let report = table.report(Some("mrr in 2023")).report.unwrap();
    assert_near(report.key_numbers[0].value.figures()[0].value.as_f64().unwrap(), 30.0 * 101.5);
    assert_says(&report.period.unwrap(), &["averaged and not added up"]);
    let run = table.ask("Why did mrr change in 2023 by account?");
    assert!(!answer(&run).text.contains("do not add up"), "{}", answer(&run).text);
    assert_says(&table.report(Some("total new mrr in 2023")).report.unwrap().summary.text, &["came to 360"]);
}
