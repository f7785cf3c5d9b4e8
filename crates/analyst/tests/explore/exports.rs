//! What the exports of business systems hold: experiments, open cases, optional fields, codes and computed columns.

use super::definitions::assert_apart;
use super::*;

fn experiment(lift: f64) -> Run {
    explore(&sheet(60_000, 1, |random, at| {
        let (variant, plan) = (["control", "treatment"][at % 2], pick(random, &["basic", "plus"]));
        let chance = 0.04 + 0.03 * f64::from(plan == "plus") + lift * f64::from(variant == "treatment");
        row! { "user_id": at, "variant": variant, "plan": plan, "converted": u8::from(random.random_bool(chance)) }
    }))
}

#[test]
fn the_small_effect_of_an_experiment_is_told_and_so_is_none() {
    assert_eq!(found(&experiment(0.01), Kind::Gap, &["converted", "variant"]).values, ["treatment"]);
    let reading = experiment(0.0).reading.unwrap();
    assert!(reading.ends_with("found no clear difference in the conversion rate by variant."), "{reading}");
}

#[test]
fn deals_that_are_still_open_are_not_lost() {
    let run = explore(&sheet(4_000, 2, |random, at| {
        let day = NaiveDate::from_ymd_opt(2023, 1, 1).unwrap() + Days::new(at as u64 * 730 / 4_000);
        let source = ["web", "referral"][at % 2];
        let is_won = at / 2 % 10 < if source == "web" { 2 } else { 6 };
        let stage = match at >= 3_000 && at / 20 % 3 > 0 {
            true => pick(random, &["Proposal", "Negotiation"]),
            false if is_won => "Closed Won",
            false => "Closed Lost",
        };
        row! { "deal_id": at, "created": day, "source": source, "stage": stage, "is_won": stage == "Closed Won" }
    }));
    assert_eq!(headlines(&run), ["The win rate is 60% where source is referral, against 20% where it is web."]);
    assert!(run.findings[0].explanation.contains("of those that can be compared"), "{}", run.findings[0].explanation);
    assert!(run.notes[0].ends_with("still open: Negotiation and Proposal."), "{:?}", run.notes);
}

#[test]
fn an_empty_optional_field_is_a_group() {
    let run = explore(&sheet(2_000, 3, |random, at| {
        let order = if at % 5 == 0 { String::new() } else { format!("P{at}") };
        let chance = if order.is_empty() { 0.2 } else { 0.04 };
        row! { "invoice_id": at, "po_number": order, "disputed": random.random_bool(chance) }
    }));
    let headline = &found(&run, Kind::Gap, &["disputed", "po_number"]).headline;
    assert!(headline.starts_with("The dispute rate") && headline.contains("invoices without PO number"), "{headline}");
}

#[test]
fn a_payslip_explains_nothing_and_a_cost_centre_is_no_amount() {
    let run = explore(&sheet(800, 4, |random, _| {
        let place = random.random_range(0..4);
        let (salary, overtime) =
            (30_000.0 + 6_000.0 * noise(random) + 5_000.0 * f64::from(place == 0), 250.0 * noise(random));
        row! {
            "cost_centre": 4_100 + 100 * place, "salary": cents(salary), "tax": cents(salary / 60.0 + 0.2 * overtime),
            "net_pay": cents(salary / 15.0 + overtime),
        }
    }));
    assert_eq!(found(&run, Kind::Gap, &["salary", "cost_centre"]).values, ["4100"]);
    assert_apart(&run, ["salary", "tax"]);
    assert_apart(&run, ["salary", "net_pay"]);
}

#[test]
fn one_bad_hour_is_named_and_a_time_under_a_name_for_a_length_is_one() {
    let run = explore(&sheet(3_000, 5, |random, at| {
        let (hour, day) = (8 + at % 10, NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 10));
        let seconds = if hour == 12 { 420 } else { 240 } + random.random_range(0..120);
        row! { "start": format!("{day} {hour:02}:00:00"), "handle_time": format!("00:{:02}:{:02}", seconds / 60, seconds % 60) }
    }));
    let headline = &run.findings[0].headline;
    assert!(headline.contains("minutes between 12:00 and 13:00, against 4.99 minutes"), "{headline}");
}

#[test]
fn a_handful_of_giant_customers_are_told_apart_from_the_merely_large() {
    let run = explore(&sheet(3_000, 6, |random, at| {
        let customer = if at % 2 == 0 { random.random_range(0..3) } else { random.random_range(3..150) };
        row! { "invoice_id": at, "customer_id": customer, "amount": cents(100.0 + 10.0 * noise(random)) }
    }));
    assert!(run.findings[0].headline.starts_with("The top 3 customers, just 2% of them"), "{:?}", headlines(&run));
}

#[test]
fn a_yield_for_each_hectare_is_never_summed() {
    let run = explore(&sheet(120, 7, |random, at| {
        let (year, field) = (2012 + at / 10, at % 10);
        let tonnes = if year == 2019 { 5.0 } else { 8.0 } + 0.05 * noise(random);
        row! { "year": year, "field": format!("Field {field}"), "yield_t_ha": cents(tonnes) }
    }));
    let headline = &found(&run, Kind::Spike, &["yield_t_ha", "year"]).headline;
    assert!(headline.contains("average yield dropped") && headline.contains("t/ha"), "{headline}");
}

#[test]
fn two_endings_that_exclude_each_other_and_a_levy_explain_nothing() {
    let run = explore(&sheet(4_000, 8, |random, _| {
        let (ward, cost) = (pick(random, &DEPOTS), (7.0 + 0.5 * noise(random)).exp());
        let died = random.random_bool(if ward == "Ayr" { 0.15 } else { 0.05 });
        row! {
            "ward": ward, "died": died, "readmitted": !died && random.random_bool(0.2),
            "cost": cents(cost), "surcharge": cents(if random.random_bool(0.6) { cost / 4.0 } else { 0.0 }),
        }
    }));
    found(&run, Kind::Gap, &["died", "ward"]);
    assert_apart(&run, ["died", "readmitted"]);
    assert_apart(&run, ["cost", "surcharge"]);
}

#[test]
fn a_column_that_holds_the_time_between_two_dates_speaks_for_it() {
    let run = explore(&sheet(900, 9, |random, _| {
        let (depot, sent) = (
            pick(random, &DEPOTS),
            NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(random.random_range(0..300)),
        );
        let days = random.random_range(1..6) + 3 * u64::from(depot == "Cork");
        row! { "depot": depot, "sent": sent, "arrived": sent + Days::new(days), "days_on_road": days }
    }));
    assert_eq!(run.findings[0].columns, ["days_on_road", "depot"]);
}

#[test]
fn a_site_is_not_blamed_for_one_of_its_machines() {
    let run = explore(&sheet(8_000, 10, |random, _| {
        let (site, number) = (pick(random, &DEPOTS), random.random_range(1..6));
        let chance = if (site, number) == ("Ayr", 3) { 0.4 } else { 0.04 };
        row! { "site": site, "machine": format!("{site}-{number}"), "failed": random.random_bool(chance) }
    }));
    assert_eq!(found(&run, Kind::Gap, &["failed", "machine"]).values, ["Ayr-3"]);
    assert_apart(&run, ["failed", "site"]);
}

#[test]
fn a_tariff_and_an_outcome_that_cannot_happen_are_no_findings() {
    let run = explore(&sheet(3_000, 11, |random, _| {
        let (distance, scanned) = (random.random_range(1.0..30.0), random.random_bool(0.8));
        row! {
            "distance": cents(distance), "fare": cents(3.0 + distance * random.random_range(1.0..2.0)),
            "scanned": scanned, "refunded": !scanned && random.random_bool(0.3),
        }
    }));
    assert_apart(&run, ["fare", "distance"]);
    assert_apart(&run, ["refunded", "scanned"]);
}

#[test]
fn days_are_no_share_of_a_budget() {
    let run = explore(&sheet(300, 12, |random, _| {
        let depot = pick(random, &DEPOTS);
        let days = random.random_range(100..200) + 80 * u32::from(depot == "Bath");
        row! { "depot": depot, "budget": random.random_range(100_000..900_000), "actual_days": days }
    }));
    assert!(headlines(&run).iter().all(|it| !it.contains("share of budget")), "{:?}", headlines(&run));
    found(&run, Kind::Gap, &["actual_days", "depot"]);
}

#[test]
fn money_out_is_not_netted_against_money_in() {
    let run = explore(&sheet(600, 13, |random, at| {
        let (payee, amount) = match at % 30 {
            0 => ("Employer", 2_000.0),
            1 => ("Landlord", -900.0),
            _ => (pick(random, &["Grocer", "Baker"]), -40.0),
        };
        row! { "payee": payee, "amount": cents(amount * (0.05 * noise(random)).exp()) }
    }));
    let finding = found(&run, Kind::Gap, &["amount", "payee"]);
    assert!(finding.headline.starts_with("Average money out is "), "{}", finding.headline);
    assert_eq!(finding.values, ["Landlord"]);
}

#[test]
fn a_journal_lacks_no_credits_and_its_line_numbers_explain_nothing() {
    let run = explore(&sheet(1_200, 14, |random, at| {
        let depot = pick(random, &DEPOTS);
        let amount = cents(100.0 + 10.0 * noise(random) + 30.0 * f64::from(depot == "Ayr" || at % 2 == 0));
        let (debit, credit) = if at % 2 == 0 { (&*amount, "") } else { ("", &*amount) };
        let posted =
            pick(random, if at % 2 == 0 { &["manual", "batch"] } else { &["manual", "batch", "batch", "batch"] });
        row! { "journal_id": at / 2, "line": at % 2 + 1, "depot": depot, "source": posted, "debit": debit, "credit": credit }
    }));
    found(&run, Kind::Gap, &["credit", "depot"]);
    assert!(run.findings.iter().all(|it| !it.columns.contains(&"line".into())), "{:?}", headlines(&run));
    assert!(!serde_json::to_string(&run).unwrap().contains("is missing"));
}

#[test]
fn a_step_is_placed_where_it_falls_and_not_at_the_edge_of_a_bin() {
    let run = explore(&sheet(6_000, 15, |random, _| {
        let tenure = random.random_range(1..120);
        row! { "tenure": tenure, "churned": random.random_bool(if tenure < 17 { 0.5 } else { 0.1 }) }
    }));
    let headline = &found(&run, Kind::Threshold, &["churned", "tenure"]).headline;
    assert!(headline.contains("under 17,"), "{headline}");
}

#[test]
fn a_count_is_told_for_a_round_number_of_its_chances() {
    let run = explore(&sheet(400, 16, |random, _| {
        let (depot, units) = (pick(random, &DEPOTS), random.random_range(200..2_000));
        let defects = (0..units).filter(|_| random.random_bool(if depot == "Bath" { 0.05 } else { 0.02 })).count();
        row! { "depot": depot, "units": units, "defects": defects }
    }));
    assert!(run.findings[0].headline.starts_with("Defects per 100 units are "), "{:?}", headlines(&run));
}

#[test]
fn an_export_that_was_pasted_in_twice_is_a_finding() {
    let mut doubled =
        sheet(400, 31, |random, _| row! { "depot": pick(random, &DEPOTS), "fee": cents(20.0 + noise(random)) });
    doubled.0.extend_from_within(1..);
    assert!(explore(&doubled).findings.iter().any(|it| it.headline.contains("repeat another in every column")));
}

#[test]
fn the_codes_of_a_survey_are_left_out_together() {
    let run = explore(&sheet(900, 32, |random, at| {
        let depot = pick(random, &DEPOTS);
        let score =
            [98, 99].get(at % 30).copied().unwrap_or(random.random_range(0..15) + 5 * i32::from(depot == "Ayr"));
        row! { "depot": depot, "score": score }
    }));
    assert!(run.notes.iter().any(|it| it.ends_with("the values that are 98 or more.")), "{:?}", run.notes);
    assert!(
        found(&run, Kind::Gap, &["score", "depot"]).headline.starts_with("Average score is 11.7"),
        "{:?}",
        headlines(&run)
    );
}
