//! The formulas and rules of a business give no finding, and leave the real one standing.

use super::definitions::assert_apart;
use super::*;

#[test]
fn two_results_of_the_same_terms_restate_each_other() {
    let run = explore(&sheet(900, 1, |random, _| {
        let (depot, seats) = (pick(random, &DEPOTS), random.random_range(24..34));
        let empty = random.random_range(0..5) + 2 * u32::from(depot == "Bath");
        let occupancy = 100.0 * f64::from(seats - empty) / f64::from(seats);
        row! { "depot": depot, "seats": seats, "taken": seats - empty, "empty": empty, "occupancy": cents(occupancy) }
    }));
    assert_eq!(run.findings[0].columns, ["occupancy", "depot"]);
    assert_apart(&run, ["occupancy", "empty"]);
}

#[test]
fn a_price_for_each_unit_of_area_does_not_hide_that_area_sets_the_price() {
    let run = explore(&sheet(600, 2, |random, _| {
        let (area, rate) = (random.random_range(40.0..200.0_f64).round(), 3_000.0 + 500.0 * noise(random));
        row! { "area": area, "price": (area * rate).round(), "price_per_sqm": rate.round() }
    }));
    assert_eq!(run.findings[0].columns, ["price", "area"]);
}

#[test]
fn a_group_that_is_never_charged_is_no_finding() {
    let run = explore(&sheet(1_200, 3, |random, _| {
        let (client, depot) = (pick(random, &["Internal", "Acme", "Birch", "Cole"]), pick(random, &DEPOTS));
        let billed =
            (300.0 + 30.0 * noise(random) + 90.0 * f64::from(depot == "Ayr")) * f64::from(client != "Internal");
        row! { "client": client, "depot": depot, "billed": cents(billed) }
    }));
    found(&run, Kind::Gap, &["billed", "depot"]);
    assert_apart(&run, ["billed", "client"]);
}

#[test]
fn the_first_week_is_a_part_of_the_revenue() {
    let run = explore(&sheet(500, 4, |random, _| {
        let revenue = 1_000.0 * noise(random).exp();
        row! { "revenue": cents(revenue), "first_week": cents(revenue * random.random_range(0.15..0.6)) }
    }));
    assert_apart(&run, ["revenue", "first_week"]);
}

#[test]
fn a_meter_reading_gives_way_to_the_usage() {
    let mut meters = [0; 40];
    let run = explore(&sheet(960, 5, |random, at| {
        let (account, month) = (at % 40, at as u32 / 40);
        let usage = random.random_range(10..20) + 30 * u32::from(account < 10);
        meters[account] += usage;
        row! {
            "account": 500 + account, "month": format!("{}-{:02}-01", 2023 + month / 12, month % 12 + 1),
            "segment": if account < 10 { "trade" } else { "home" }, "current_read": meters[account], "usage": usage,
        }
    }));
    found(&run, Kind::Gap, &["usage", "segment"]);
    assert!(run.findings.iter().all(|it| !it.columns.contains(&"current_read".into())), "{:#?}", headlines(&run));
}

#[test]
fn cases_that_are_still_open_show_no_change_over_time() {
    let run = explore(&sheet(3_000, 6, |random, _| {
        let (filed, days) = (random.random_range(0..1_000), (-200.0 * random.random::<f64>().ln()) as u64);
        let is_closed = filed + days < 1_000;
        row! {
            "filed": NaiveDate::from_ymd_opt(2022, 1, 1).unwrap() + Days::new(filed),
            "status": if is_closed { "Closed" } else { "Pending" },
            "days_to_close": if is_closed { days.to_string() } else { String::new() },
        }
    }));
    assert!(run.findings.iter().all(|it| !it.columns.contains(&"filed".into())), "{:#?}", headlines(&run));
}

#[test]
fn a_code_that_is_filled_only_after_a_fault_gives_a_fault_rate() {
    let run = explore(&sheet(3_000, 7, |random, _| {
        let depot = pick(random, &DEPOTS);
        let is_faulty = random.random_bool(if depot == "Derby" { 0.15 } else { 0.02 });
        row! { "depot": depot, "fault_code": if is_faulty { pick(random, &["E10", "E22"]) } else { "" } }
    }));
    assert!(found(&run, Kind::Gap, &["fault_code", "depot"]).headline.starts_with("The fault rate is 1"));
    assert_eq!(run.data_quality.len(), 0);
}

#[test]
fn one_huge_amount_is_told_apart_and_sets_no_average() {
    let run = explore(&sheet(1_000, 8, |random, at| {
        let depot = if at == 0 { "Bath" } else { pick(random, &DEPOTS) };
        let amount = if at == 0 { 20_000.0 } else { 50.0 + 5.0 * noise(random) + 100.0 * f64::from(depot == "Ayr") };
        row! { "depot": depot, "amount": cents(amount) }
    }));
    let gap = &found(&run, Kind::Gap, &["amount", "depot"]).headline;
    assert!(gap.starts_with("Average amount is 150 where depot is Ayr, against 50"), "{gap}");
    found(&run, Kind::Anomaly, &["amount"]);
}

#[test]
fn spellings_of_a_group_count_as_one_and_a_gap_by_age_is_no_what_if() {
    let run = explore(&sheet(1_000, 9, |random, _| {
        let (depot, age) = (pick(random, &["Ayr", "Ayr", "AYR", "Bath", "Cork"]), random.random_range(20..80));
        let is_in_ayr = depot.eq_ignore_ascii_case("ayr");
        let cost = 50.0 + 3.0 * noise(random) + 20.0 * f64::from(is_in_ayr) + 20.0 * f64::from(age >= 60);
        row! { "depot": depot, "age": age, "cost": cents(cost) }
    }));
    let gap = found(&run, Kind::Gap, &["cost", "depot"]);
    assert_eq!(gap.values, ["Ayr"]);
    assert!(gap.why_it_matters.starts_with("If "), "{}", gap.why_it_matters);
    assert!(found(&run, Kind::Threshold, &["cost", "age"]).why_it_matters.contains("the gap adds"));
}

#[test]
fn a_small_percentage_and_a_small_price_are_given_as_they_stand() {
    for name in ["mortality_pct", "rate"] {
        let run = explore(&sheet(400, 10, |random, _| {
            let depot = pick(random, &DEPOTS);
            let value = 0.1 + 0.01 * noise(random) + 0.3 * f64::from(depot == "Cork");
            vec![("depot".into(), depot.into()), (name.into(), format!("{value:.3}"))]
        }));
        assert!(run.findings[0].headline.contains(" is 0.4 where depot is Cork"), "{:?}", headlines(&run));
    }
}

#[test]
fn a_code_for_an_unknown_income_is_in_no_band_of_incomes() {
    let run = explore(&sheet(2_000, 11, |random, _| {
        let income = random.random_range(10_000..90_000);
        let score = 9.0 - f64::from(income) / 10_000.0 + 0.3 * noise(random);
        row! { "income": if random.random_bool(0.15) { -9 } else { income }, "score": cents(score) }
    }));
    let finding = found(&run, Kind::Relation, &["score", "income"]);
    assert!(finding.headline.starts_with("Average score falls from 7."), "{}", finding.headline);
}

#[test]
fn a_year_and_the_name_of_a_month_are_one_date() {
    let run = explore(&sheet(72, 12, |random, at| {
        let sales = 1_000.0 + 20.0 * noise(random) + 500.0 * f64::from(at >= 41);
        row! { "year": 2019 + at / 12, "month": vouch_query::calendar::MONTHS[at % 12], "sales": cents(sales) }
    }));
    assert!(run.findings[0].headline.starts_with("In June 2022"), "{:?}", headlines(&run));
}

#[test]
fn a_total_over_some_things_grows_with_their_number() {
    let run = explore(&sheet(600, 21, |random, _| {
        let cards = random.random_range(1..12);
        let balance: f64 = (0..cards).map(|_| 500.0 * noise(random).exp()).sum();
        row! { "num_cards": cards, "total_balance_cards": cents(balance) }
    }));
    assert_apart(&run, ["num_cards", "total_balance_cards"]);
}

#[test]
fn the_parts_of_a_total_may_bear_on_each_other() {
    let run = explore(&sheet(200, 11, |random, _| {
        let skill = noise(random);
        let [coursework, exam] = [(); 2].map(|()| (30.0 + 4.0 * skill + 4.0 * noise(random)).round());
        row! { "coursework": coursework, "exam": exam, "total": coursework + exam }
    }));
    assert_eq!(run.findings[0].columns.iter().sorted().collect_vec(), ["coursework", "exam"]);
    assert_apart(&run, ["total", "exam"]);
}

#[test]
fn parts_that_grow_at_each_others_cost_do_not() {
    let run = explore(&sheet(200, 12, |random, _| {
        let (games, won) = (random.random_range(30..39), random.random_range(10..22));
        row! { "won": won, "lost": games - won, "games": games }
    }));
    assert_apart(&run, ["won", "lost"]);
}

#[test]
fn an_index_of_two_measures_does_not_hide_how_they_go_together() {
    let run = explore(&sheet(400, 13, |random, _| {
        let height = (170.0 + 9.0 * noise(random)).round();
        let weight = (0.6 * height - 30.0 + 11.0 * noise(random)).round();
        row! { "height": height, "weight": weight, "bmi": cents(1e4 * weight / (height * height)) }
    }));
    assert_eq!(run.findings[0].columns.iter().sorted().collect_vec(), ["height", "weight"]);
    assert_apart(&run, ["bmi", "weight"]);
}

#[test]
fn a_fee_does_not_explain_the_sum_that_it_is_charged_on() {
    let run = explore(&sheet(900, 14, |random, _| {
        let (channel, amount) = (pick(random, &["card", "cheque"]), (4.0 + 0.7 * noise(random)).exp());
        let fee = 0.3 + amount * if channel == "card" { 0.03 } else { 0.004 };
        row! { "channel": channel, "gift_amount": cents(amount), "processing_fee": cents(fee) }
    }));
    assert!(run.findings.iter().all(|it| !it.columns.starts_with(&["gift_amount".into(), "processing_fee".into()])));
}

#[test]
fn in_dated_rows_an_output_is_not_told_to_follow_the_base_of_its_rate() {
    let run = explore(&sheet(900, 15, |random, at| {
        let (hours, rate) = (random.random_range(6.0..10.0), 12.0 * (0.3 * noise(random)).exp());
        let day = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 3);
        row! { "day": day, "engine_hours": cents(hours), "diesel": cents(hours * rate), "litres_per_hour": cents(rate) }
    }));
    assert_apart(&run, ["diesel", "engine_hours"]);
}
