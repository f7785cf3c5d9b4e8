//! `explore` with no model, on generated tables: it finds what was planted, and nothing in noise.

use chrono::{Days, NaiveDate};
use itertools::Itertools;
use rand::prelude::*;
use vouch_analyst::{Analyst, Explore, Options, Watch};
use vouch_evidence::{Finding, Kind, Outcome, Run, Status, StepKind};

/// A table's header and rows, as text.
#[derive(Clone)]
struct Sheet(Vec<Vec<String>>);

macro_rules! row {
    ($($name:literal: $value:expr),* $(,)?) => { vec![$(($name.to_string(), $value.to_string())),*] };
}

// Declared after the macro, which it uses.
mod children;
mod companions;
mod cross_tables;
mod definitions;
mod designs;
mod drivers;
mod exports;
mod goals;
mod habits;
mod hypotheses;
mod joins;
mod lesser;
mod pairs;
mod rules;
mod time;
mod understanding;

type Row = Vec<(String, String)>;

fn sheet(rows: usize, seed: u64, mut make: impl FnMut(&mut StdRng, usize) -> Row) -> Sheet {
    let mut random = StdRng::seed_from_u64(seed);
    let rows = (0..rows).map(|at| make(&mut random, at)).collect_vec();
    let header = rows[0].iter().map(|(name, _)| name.clone()).collect();
    Sheet(
        [header]
            .into_iter()
            .chain(rows.into_iter().map(|row| row.into_iter().map(|(_, cell)| cell).collect()))
            .collect(),
    )
}

fn explore_all(sheets: &[(&str, &Sheet)], request: &Explore) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let write = |(name, sheet): &(&str, &Sheet)| {
        let path = folder.path().join(format!("{name}.csv"));
        std::fs::write(&path, sheet.0.iter().map(|row| row.join(",") + "\n").join("")).unwrap();
        path.display().to_string()
    };
    let (sources, watch) = (sheets.iter().map(write).collect_vec(), Watch::default());
    let run = Analyst::open(&sources, Options::new(folder.path().join("home")), &watch)
        .unwrap()
        .explore(request, &watch)
        .unwrap();
    let failed = run.steps.iter().filter(|step| step.kind == StepKind::Failed).collect_vec();
    assert!(failed.is_empty(), "{failed:?}");
    run
}

fn explore(sheet: &Sheet) -> Run {
    explore_all(&[("parcels", sheet)], &Explore::default())
}

fn headlines(run: &Run) -> Vec<&str> {
    run.findings.iter().map(|finding| finding.headline.as_str()).collect()
}

#[track_caller]
fn found<'a>(run: &'a Run, kind: Kind, columns: &[&str]) -> &'a Finding {
    let is_it = |it: &&Finding| it.kind == kind && it.columns.iter().sorted().eq(columns.iter().sorted());
    run.findings.iter().find(is_it).unwrap_or_else(|| panic!("no {kind:?} of {columns:?} in {:#?}", headlines(run)))
}

fn pick<'a>(random: &mut StdRng, labels: &[&'a str]) -> &'a str {
    labels.choose(random).unwrap()
}

/// Bell-shaped, with a standard deviation of one.
fn noise(random: &mut StdRng) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

fn cents(amount: f64) -> String {
    format!("{amount:.2}")
}

const DEPOTS: [&str; 4] = ["Ayr", "Bath", "Cork", "Derby"];
const SERVICES: [&str; 3] = ["economy", "express", "freight"];

/// Unrelated columns, but for the chance that a parcel is returned, which follows its depot, service and attempts.
fn parcels(rows: usize, seed: u64, chance: impl Fn(&str, &str, u32) -> f64) -> Sheet {
    sheet(rows, seed, |random, at| {
        let (depot, service, attempts) = (pick(random, &DEPOTS), pick(random, &SERVICES), random.random_range(0..7));
        let day = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(random.random_range(0..700));
        row! {
            "parcel_id": at, "sent_on": day, "depot": depot, "service": service, "attempts": attempts,
            "fee": cents((3.0 + noise(random)).exp()),
            "returned": u8::from(random.random_bool(chance(depot, service, attempts))),
        }
    })
}

fn with_a_gap(rows: usize, seed: u64) -> Sheet {
    parcels(rows, seed, |depot, _, _| if depot == "Cork" { 0.3 } else { 0.1 })
}

#[test]
fn a_gap_has_its_test_its_chart_and_its_hypothesis() {
    let run = explore(&with_a_gap(2_000, 1));
    let finding = found(&run, Kind::Gap, &["depot", "returned"]);
    assert!(finding.headline.starts_with("The return rate is ") && finding.why_it_matters.ends_with("fewer returns."));
    assert_eq!(finding.values, ["Cork"]);
    assert!(finding.test.as_ref().unwrap().starts_with("Fisher's exact test"));
    let hypothesis = &run.hypotheses[finding.hypothesis.unwrap()];
    assert_eq!(hypothesis.outcome, Outcome::Supported);
    assert!(hypothesis.questions.iter().all(|question| question.ends_with('?')));
    assert!(hypothesis.evidence.contains(&finding.chart.as_ref().unwrap().evidence));
    assert!(run.reading.unwrap().contains("return rate"));
}

#[test]
fn finds_a_threshold_at_its_cut() {
    let run = explore(&parcels(2_000, 2, |_, _, attempts| if attempts >= 5 { 0.4 } else { 0.1 }));
    assert!(found(&run, Kind::Threshold, &["attempts", "returned"]).headline.contains("5 or more"));
}

#[test]
fn finds_a_relation() {
    let run = explore(&parcels(3_000, 3, |_, _, attempts| 0.05 + 0.1 * f64::from(attempts)));
    assert!(found(&run, Kind::Relation, &["attempts", "returned"]).headline.contains("with no attempts to "));
}

#[test]
fn a_segment_stands_for_both_of_its_conditions() {
    let run = explore(&parcels(
        4_000,
        4,
        |depot, service, _| if (depot, service) == ("Bath", "express") { 0.6 } else { 0.1 },
    ));
    assert_eq!(run.findings[0].headline, found(&run, Kind::Segment, &["depot", "service", "returned"]).headline);
}

#[test]
fn a_gap_that_turns_round_is_told_as_a_reversal() {
    let run = explore(&sheet(2_000, 5, |random, _| {
        let depot = pick(random, &DEPOTS[..2]);
        let is_freight = random.random_bool(if depot == "Ayr" { 0.85 } else { 0.15 });
        let cost = 50.0 + 30.0 * f64::from(is_freight) - 6.0 * f64::from(depot == "Ayr") + 8.0 * noise(random);
        row! { "depot": depot, "service": if is_freight { "freight" } else { "economy" }, "cost": cents(cost) }
    }));
    assert!(found(&run, Kind::Reversal, &["depot", "service", "cost"]).headline.contains("the other way round"));
    assert!(!run.findings.iter().any(|it| it.kind == Kind::Gap && it.columns == ["cost", "depot"]));
}

#[test]
fn finds_where_money_is_lost() {
    let run = explore(&sheet(1_500, 6, |random, _| {
        let (depot, service) = (pick(random, &DEPOTS), pick(random, &SERVICES));
        let usual = if (depot, service) == ("Derby", "freight") { -40.0 } else { 25.0 };
        row! { "depot": depot, "service": service, "profit": cents(usual + 15.0 * noise(random)) }
    }));
    assert!(found(&run, Kind::Loss, &["depot", "service", "profit"]).headline.contains(" lose "));
}

#[test]
fn counts_cases_by_their_weight() {
    let cells = [("Ayr", "yes", 300), ("Ayr", "no", 700), ("Bath", "yes", 100), ("Bath", "no", 900)];
    let run =
        explore(&sheet(4, 0, |_, at| row! { "depot": cells[at].0, "damaged": cells[at].1, "count": cells[at].2 }));
    let headline = &found(&run, Kind::Gap, &["depot", "damaged"]).headline;
    assert!(headline.contains("30%") && headline.contains("10%"), "{headline}");
}

#[test]
fn a_table_of_few_different_rows_is_no_table_of_copies() {
    let run = explore(&sheet(600, 16, |random, _| {
        let depot = pick(random, &DEPOTS);
        row! { "depot": depot, "returned": random.random_bool(if depot == "Ayr" { 0.5 } else { 0.1 }) }
    }));
    assert_eq!(found(&run, Kind::Gap, &["depot", "returned"]).values, ["Ayr"]);
}

#[test]
fn says_nothing_that_is_true_by_definition() {
    let run = explore(&sheet(800, 7, |random, _| {
        let (town, quantity, price) =
            (random.random_range(0..8), random.random_range(1..9), (2.0 + 0.5 * noise(random)).exp());
        let (revenue, delay) = (f64::from(quantity) * price, 10.0 * noise(random));
        row! {
            "town": format!("Town {town}"), "county": DEPOTS[town / 2], "quantity": quantity, "unit_price": cents(price),
            "revenue": cents(revenue), "tax": cents(revenue * 0.2), "delay": cents(delay), "late": delay > 5.0,
        }
    }));
    assert_eq!(headlines(&run), [""; 0]);
    assert!(run.message.unwrap().contains("comparisons"));
}

#[test]
fn unrelated_columns_seldom_give_a_finding() {
    let relates = |run: Run| run.findings.iter().any(|finding| finding.columns.len() > 1);
    let fooled = (0..20).filter(|&seed| relates(explore(&parcels(300, 100 + seed, |_, _, _| 0.1)))).count();
    assert!(fooled <= 2, "{fooled} of 20");
}

#[test]
fn the_lines_of_one_order_count_as_one() {
    let orders = parcels(100, 8, |_, _, _| 0.3).0;
    let lines = sheet(2_000, 9, |random, at| {
        let order = &orders[1 + at / 20];
        let fee = order[5].parse::<f64>().unwrap() * (1.0 + 0.02 * noise(random));
        row! { "order_id": order[0], "depot": order[2], "service": order[3], "fee": cents(fee), "returned": order[6] }
    });
    let run = explore(&lines);
    assert!(
        run.findings.iter().all(|it| it.columns.len() == 1 || it.columns.contains(&"order_id".into())),
        "{:?}",
        headlines(&run)
    );
}

#[test]
fn the_order_of_rows_and_columns_changes_nothing() {
    for seed in 0..4 {
        let table = parcels(600, seed, |depot, service, attempts| {
            0.05 + 0.3 * f64::from(depot == "Cork")
                + 0.25 * f64::from(service == "freight")
                + 0.05 * f64::from(attempts)
        });
        let (mut random, mut shuffled) = (StdRng::seed_from_u64(seed), table.clone());
        let mut order = (0..table.0[0].len()).collect_vec();
        order.shuffle(&mut random);
        shuffled.0[1..].shuffle(&mut random);
        shuffled.0.iter_mut().for_each(|row| *row = order.iter().map(|&at| row[at].clone()).collect());
        let told = |run: Run| run.findings.into_iter().map(|it| (it.headline, it.explanation, it.test)).collect_vec();
        let plain = told(explore(&table));
        assert!(plain.len() >= 2);
        assert_eq!(plain, told(explore(&shuffled)), "seed {seed}");
    }
}

#[test]
fn twenty_rows_are_enough_and_fewer_say_why_not() {
    let table = |rows| {
        sheet(
            rows,
            10,
            |random, at| row! { "depot": DEPOTS[at % 2], "revenue": cents(100.0 + 60.0 * (at % 2) as f64 + 10.0 * noise(random)) },
        )
    };
    found(&explore(&table(20)), Kind::Gap, &["depot", "revenue"]);
    for rows in [1, 5] {
        let run = explore(&table(rows));
        assert_eq!(run.status, Status::Done);
        assert!(run.message.unwrap().contains("at least"));
    }
}

#[test]
fn finds_one_driver_among_many_columns() {
    let run = explore(&sheet(300, 11, |random, _| {
        let readings = (0..200).map(|_| noise(random)).collect_vec();
        let mut row = row! { "revenue": cents(100.0 + 15.0 * readings[137] + 15.0 * noise(random)) };
        row.extend(readings.iter().enumerate().map(|(at, reading)| (format!("probe_{at}"), cents(*reading))));
        row
    }));
    assert_eq!(run.findings[0].columns, ["revenue", "probe_137"]);
}

#[test]
fn explains_a_fact_table_by_its_parent() {
    let senders = sheet(200, 12, |_, at| row! { "sender_id": at, "depot": DEPOTS[at % 4] });
    let parcels = sheet(1_500, 13, |random, at| {
        let sender = random.random_range(0..200);
        row! { "parcel_id": at, "sender_id": sender, "fee": cents(20.0 + 10.0 * f64::from(sender % 4 == 1) + 3.0 * noise(random)) }
    });
    let run = explore_all(&[("senders", &senders), ("parcels", &parcels)], &Explore::default());
    assert_eq!(found(&run, Kind::Gap, &["depot", "fee"]).values, ["Bath"]);
}

#[test]
fn a_rare_costly_group_is_not_lost_to_the_sample() {
    let run = explore(&sheet(250_000, 14, |random, at| {
        let is_rare = at % 40_000 == 7;
        row! { "depot": if is_rare { "Elgin" } else { DEPOTS[at % 4] }, "cost": if is_rare { 200_000 } else { random.random_range(10..30) } }
    }));
    assert_eq!(found(&run, Kind::Concentration, &["cost", "depot"]).values, ["Elgin"]);
}

#[test]
fn a_goal_picks_the_target() {
    let table = sheet(1_500, 15, |random, _| {
        let (depot, service) = (pick(random, &DEPOTS), pick(random, &SERVICES));
        let distance = 100.0 + 15.0 * f64::from(service == "freight") + 20.0 * noise(random);
        row! { "depot": depot, "service": service, "distance": cents(distance), "returned": random.random_bool(if depot == "Cork" { 0.4 } else { 0.1 }) }
    });
    assert_eq!(explore(&table).findings[0].columns, ["returned", "depot"]);
    let run =
        explore_all(&[("parcels", &table)], &Explore { goal: Some("reduce distance".into()), ..Explore::default() });
    assert_eq!(run.findings[0].columns, ["distance", "service"]);
    assert!(run.reading.unwrap().contains("distance"));
}
