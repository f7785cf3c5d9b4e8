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
    assert_says(&report.summary.text, &["In May 2025, revenue came to", &run.findings[0].headline]);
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
