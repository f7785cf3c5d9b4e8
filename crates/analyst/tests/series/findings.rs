use chrono::{Datelike, Months};

use super::*;

#[test]
fn chance_alone_gives_no_finding_and_no_fault() {
    let run = Table::of(&orders(|_, _| true)).explore();
    assert!(run.findings.iter().all(|finding| finding.columns.len() < 2), "{:#?}", run.findings);
    assert_eq!(run.data_quality, []);
}

#[test]
fn a_shift_in_one_group_is_dated_and_set_against_the_rest() {
    let run = Table::of(&orders(|order, _| {
        order.revenue *= if order.region == "West" && order.day >= date("2024-05-01") { 0.5 } else { 1.0 };
        true
    }))
    .explore();
    let shift = finding(&run, Kind::Shift);
    assert_says(&shift.headline, &["May 2024", "West", "fell"]);
    assert_says(&shift.explanation, &["stayed near"]);
    assert_eq!(shift.columns, ["revenue", "order_date", "region"]);
}

#[test]
fn a_spike_is_placed_to_the_day() {
    let run = Table::of(&orders(|order, _| {
        order.refunded |= order.is_between("2024-03-12", "2024-04-08");
        true
    }))
    .explore();
    assert_says(&finding(&run, Kind::Spike).headline, &["From 12 March to 8 April 2024", "refund rate jumped to 100%"]);
}

#[test]
fn a_yearly_peak_is_a_season_and_no_spike() {
    let run = Table::of(&orders(|order, rng| order.day.month() >= 11 || rng.random_bool(0.5))).explore();
    assert_eq!(finding(&run, Kind::Season).values, ["November", "December"]);
    assert!(run.findings.iter().all(|it| ![Kind::Spike, Kind::Shift, Kind::Trend].contains(&it.kind)));
}

/// Six warehouses of unlike size, month by month for ten years.
fn panel(column: &str, level: impl Fn(f64) -> f64) -> Table {
    let mut rng = StdRng::seed_from_u64(3);
    let lines = (0..6 * 120).map(|at: u32| {
        let (site, month) = (at % 6, at / 6);
        let value = f64::from(site + 1) * level(f64::from(month) / 12.0) * rng.random_range(0.98..1.02);
        format!("Site {site},{},{value:.1}", date("2010-01-01") + Months::new(month))
    });
    Table::new("sites", &format!("warehouse,month,{column}"), lines)
}

#[test]
fn boom_bust_and_recovery_are_told_in_turn() {
    let run = panel("sales", |years| {
        100.0 + 20.0 * years.min(3.5) - 20.0 * (years - 3.5).clamp(0.0, 3.0) + 25.0 * (years - 6.5).max(0.0)
    })
    .explore();
    assert_says(
        &finding(&run, Kind::Trend).headline,
        &["Sales rose from", "in 2013, fell", "in 2016, then rose", "in 2019."],
    );
}

#[test]
fn a_stock_is_added_across_members_and_never_across_time() {
    let run = panel("population", |years| 100.0 + 10.0 * years).explore();
    let figures = finding(&run, Kind::Trend).claims[0].figures();
    let first_year = figures[figures.len() - 2].value.as_f64().unwrap();
    assert!((first_year / (21.0 * 104.6) - 1.0).abs() < 0.01, "{first_year}");
}

fn claims(mut claim: impl FnMut(usize, f64) -> (usize, f64)) -> Run {
    let mut rng = StdRng::seed_from_u64(5);
    let lines = (0..3_000).map(|id| {
        let (user, amount) = claim(id, (5.0 + 2.0 * (rng.random::<f64>() + rng.random::<f64>())).exp());
        format!("{id},Person {user},{amount:.2}")
    });
    Table::new("claims", "claim_id,employee,amount", lines).explore()
}

#[test]
fn one_person_with_the_same_amount_again_and_again_is_named() {
    let run = claims(|id, amount| if id % 50 == 0 { (999, 750.0) } else { (id % 401, amount) });
    let repeats = finding(&run, Kind::Anomaly);
    assert_says(&repeats.headline, &["Person 999 has 60 claims", "750"]);
    assert_eq!(repeats.values, ["Person 999"]);
}

#[test]
fn amounts_held_under_a_limit_bunch_there() {
    let run = claims(|id, amount| {
        (id % 401, if (2_000.0..2_600.0).contains(&amount) { 1_999.0 - amount % 70.0 } else { amount })
    });
    assert_says(&finding(&run, Kind::Anomaly).headline, &["Amount bunches at 2,000", "against 0 from 2,000"]);
}

#[test]
fn a_placeholder_that_moves_the_main_measure_ranks_among_the_findings() {
    let run = claims(|id, amount| (id % 401, if id % 100 == 0 { 99_999.0 } else { amount }));
    assert_eq!(finding(&run, Kind::DataQuality).headline, "Amount is exactly 99999 for 30 claims.");
}

#[test]
fn a_gap_and_a_second_spelling_are_faults_and_no_findings() {
    let run = Table::of(&orders(|order, rng| {
        order.region = if order.region == "North" && rng.random_bool(0.05) { "NORTH" } else { order.region };
        !order.is_between("2024-04-03", "2024-04-21")
    }))
    .explore();
    let faults: String = run.data_quality.iter().map(|fault| fault.headline.as_str()).collect();
    assert_says(&faults, &["no orders from 3 to 21 April 2024", "“NORTH” for “North”"]);
    assert!(run.findings.iter().all(|finding| finding.kind != Kind::Spike));
}

#[test]
fn copied_rows_and_uneven_gaps_are_reported() {
    let line = |id: usize| {
        let weight =
            if id.is_multiple_of(4) && !id.is_multiple_of(3) { String::new() } else { (id * 37 % 991).to_string() };
        format!("P{id},{},{weight},{}", REGIONS[id % 4], id * 53 % 997)
    };
    let run = Table::new("parcels", "parcel_id,region,weight,cost", (0..1_000).chain(0..10).map(line)).explore();
    let faults: String = run.data_quality.iter().map(|it| format!("{} {}", it.headline, it.explanation)).collect();
    assert_says(&faults, &["10 parcels repeat another in every column.", "Weight is missing", "for North, against 0%"]);
}
