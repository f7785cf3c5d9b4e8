//! `--hypothesis`, in the ways that people word one.

use Outcome::{Contradicted, Inconclusive, Supported};

use super::*;

/// Cork has more returns, weight raises the fee, express parcels take less time, and the second year has more parcels.
fn table() -> Sheet {
    sheet(3_000, 1, |random, at| {
        let (depot, service, weight) = (pick(random, &DEPOTS), pick(random, &SERVICES), random.random_range(1.0..30.0));
        let first = NaiveDate::from_ymd_opt(if random.random_bool(0.6) { 2025 } else { 2024 }, 1, 1).unwrap();
        row! {
            "parcel_id": at, "sent_on": first + Days::new(random.random_range(0..365)), "depot": depot,
            "service": service, "weight": cents(weight), "fee": cents(10.0 + weight / 2.0 + noise(random)),
            "transit_hours": cents(40.0 + 4.0 * noise(random) - 8.0 * f64::from(service == "express")),
            "insured": pick(random, &["yes", "no"]),
            "returned": u8::from(random.random_bool(if depot == "Cork" { 0.3 } else { 0.1 })),
        }
    })
}

pub(super) fn supposing(sheets: &[(&str, &Sheet)], statement: &str) -> Run {
    explore_all(sheets, &Explore { hypothesis: Some(statement.into()), ..Explore::default() })
}

#[track_caller]
fn check(cases: &[(&str, Outcome, &str)]) {
    let table = table();
    for (statement, outcome, reading) in cases {
        let run = supposing(&[("parcels", &table)], statement);
        assert_eq!(run.hypotheses.first().map(|it| it.outcome), Some(*outcome), "{statement}: {:?}", run.message);
        assert!(run.reading.as_ref().unwrap().starts_with(reading), "{statement}: {:?}", run.reading);
        assert!(run.findings[0].explanation.contains("95% interval from"));
    }
}

#[test]
fn two_sets_are_compared() {
    check(&[
        ("Cork has a higher return rate than Ayr", Supported, "return rate, for Cork against Ayr"),
        ("Ayr has a higher return rate than Cork", Contradicted, "return rate, for Ayr against Cork"),
        ("Cork shoppers suffer a worse return rate than Ayr shoppers", Supported, "return rate, for Cork against Ayr"),
        ("Cork has a better return rate than Ayr", Contradicted, "return rate"),
        ("express has a higher fee than economy", Inconclusive, "average fee"),
        ("parcels from Cork are less likely to be returned", Contradicted, "return rate, for Cork against the rest"),
        (
            "in Bath, express is faster than freight",
            Supported,
            "average transit hours, for express against freight, where",
        ),
        ("returns are more common in Cork", Supported, "return rate, for Cork against the rest"),
        ("Ayr does not have more returns than Cork", Supported, "return rate, for Ayr against Cork"),
    ]);
}

#[test]
fn a_relation_is_tested_on_the_two_halves_of_a_number() {
    check(&[
        ("heavier parcels cost more", Supported, "average fee, for weight above"),
        ("the fee falls with weight", Contradicted, "average fee, for weight above"),
        ("the fee is lower when the weight is lower", Supported, "average fee, for weight at most"),
    ]);
}

#[test]
fn a_change_is_tested_on_two_stretches_of_one_length() {
    check(&[
        ("the number of parcels has grown over time", Supported, "number of parcels, for 2025 against 2024"),
        ("parcels fell in 2025", Contradicted, "number of parcels, for 2025 against 2024"),
        ("fees have risen since June 2025", Inconclusive, "average fee, for Q4 2025 against Q2 2025"),
    ]);
}

#[test]
fn the_highest_must_beat_the_next() {
    check(&[
        ("Cork has the highest return rate", Supported, "return rate, for Cork against the highest other depot"),
        ("express is the fastest service", Supported, "average transit hours, for express against the lowest other"),
        ("freight is the fastest service", Contradicted, "average transit hours"),
    ]);
    // It is well above the rest as a whole, and level with economy.
    let run = supposing(&[("parcels", &table())], "freight is the slowest service");
    assert_eq!((run.hypotheses[0].outcome, &run.findings[0].values[1][..]), (Inconclusive, "economy"));
}

#[test]
fn no_difference_takes_a_narrow_interval() {
    check(&[
        ("insured makes no difference to the fee", Supported, "average fee"),
        ("there is no difference in the return rate between Ayr and Bath", Inconclusive, "return rate, for Ayr"),
        ("the return rate does not depend on the depot", Contradicted, "return rate, for the highest depot"),
    ]);
}

#[test]
fn a_word_that_could_change_the_sense_is_never_passed_over() {
    let table = table();
    for statement in [
        "Cork has a higher fee at night",
        "Cork loses more weight",
        "Cork has more damage than Ayr",
        "Cork has a higher fee than Paris",
        "insured Cork parcels have a higher fee than Ayr",
        "there were more parcels in 2025 than in March 2024",
    ] {
        let run = supposing(&[("parcels", &table)], statement);
        assert_eq!((run.status, run.hypotheses.len()), (Status::NeedsModel, 0), "{statement}: {:?}", run.reading);
    }
}

#[test]
fn most_is_a_count_against_all_the_rest() {
    check(&[
        ("most returned parcels are from Cork", Inconclusive, "number of parcels, for Cork against the rest, where"),
        ("most parcels are express", Contradicted, "number of parcels, for express against the rest"),
    ]);
}

#[test]
fn a_size_for_the_gap_is_declined() {
    for statement in ["Cork has twice the return rate of Ayr", "express is 5 hours faster than freight"] {
        let run = supposing(&[("parcels", &table())], statement);
        assert!(run.hypotheses.is_empty() && run.message.unwrap().ends_with("Leave the size out."), "{statement}");
    }
}

/// The web has many small orders at a thin margin, and the shop a few large ones.
fn orders() -> Sheet {
    sheet(2_000, 2, |random, at| {
        let is_web = random.random_bool(0.8);
        let sales = if is_web { 50.0 } else { 90.0 } + 10.0 * noise(random);
        row! {
            "order_id": at, "channel": if is_web { "web" } else { "shop" }, "sales": cents(sales),
            "profit": cents(sales * (if is_web { 0.1 } else { 0.2 } + 0.05 * noise(random))),
        }
    })
}

#[test]
fn earnings_are_a_total_unless_the_rows_are_named() {
    for (statement, outcome, measure) in [
        ("web has higher sales than shop", Supported, "total sales"),
        ("web orders have higher sales than shop orders", Contradicted, "average sales"),
        ("web has higher average sales than shop", Contradicted, "average sales"),
        ("shop has a higher profit margin than web", Supported, "profit margin"),
    ] {
        let run = supposing(&[("orders", &orders())], statement);
        assert_eq!(run.hypotheses[0].outcome, outcome, "{statement}");
        assert!(run.reading.as_ref().unwrap().starts_with(measure), "{statement}: {:?}", run.reading);
    }
}

#[test]
fn a_code_for_unknown_does_not_decide_a_comparison() {
    let patients = sheet(400, 7, |random, at| {
        let (ward, least) = [("Elm", 20), ("Oak", 40)][at % 2];
        row! { "ward": ward, "age": if at % 10 == 0 { 999 } else { least + random.random_range(0..30) } }
    });
    let run = supposing(&[("patients", &patients)], "Oak has a higher age than Elm");
    assert_eq!(run.hypotheses[0].outcome, Supported);
    assert!(run.reading.as_ref().unwrap().contains("age is not 999"), "{:?}", run.reading);
}
