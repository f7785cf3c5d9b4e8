//! Habits of the systems that people export from.

use super::definitions::assert_apart;
use super::*;

fn day(random: &mut StdRng) -> NaiveDate {
    NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(random.random_range(0..366))
}

fn about<'a>(run: &'a Run, column: &str) -> Vec<&'a str> {
    let named = run.findings.iter().filter(|it| it.columns.iter().any(|own| own == column));
    named.map(|it| it.headline.as_str()).collect()
}

#[test]
fn amounts_in_several_currencies_are_compared_in_one() {
    let run = explore(&sheet(2_000, 1, |random, _| {
        let (depot, currency) = (pick(random, &DEPOTS), pick(random, &["EUR", "EUR", "JPY"]));
        let euros = 50.0 + 5.0 * noise(random) + 10.0 * f64::from(depot == "Cork");
        row! { "depot": depot, "currency": currency, "amount": cents(euros * if currency == "JPY" { 160.0 } else { 1.0 }) }
    }));
    assert!(found(&run, Kind::Gap, &["amount", "depot"]).headline.starts_with("Average amount in EUR is "));
    assert_apart(&run, ["amount", "currency"]);
}

#[test]
fn hourly_and_yearly_pay_are_two_measures() {
    let run = explore(&sheet(900, 1, |random, _| {
        let depot = pick(random, &DEPOTS);
        let is_hourly = random.random_bool(if depot == "Cork" { 0.7 } else { 0.2 });
        let pay =
            (30.0 + 2.0 * noise(random) + 5.0 * f64::from(depot == "Cork")) * if is_hourly { 1.0 } else { 2_000.0 };
        row! { "depot": depot, "basis": if is_hourly { "per hour" } else { "Annual" }, "pay": cents(pay) }
    }));
    let headlines = about(&run, "pay");
    assert!(headlines[0].starts_with("Average yearly pay is 69,921 where depot is Cork"), "{headlines:?}");
    assert!(headlines[1].starts_with("Average hourly pay is 3"), "{headlines:?}");
}

#[test]
fn the_dates_of_last_sales_show_no_trend() {
    let run = explore(&sheet(1_500, 2, |random, at| {
        let last =
            NaiveDate::from_ymd_opt(2024, 12, 31).unwrap() - Days::new((-90.0 * random.random::<f64>().ln()) as u64);
        row! { "sku": at, "last_sale_date": last, "on_hand": random.random_range(0..50) }
    }));
    assert_eq!(about(&run, "last_sale_date"), [""; 0]);
}

#[test]
fn a_running_total_is_no_measure() {
    let mut balance = 0;
    let run = explore(&sheet(700, 3, |random, at| {
        let (date, amount) =
            (NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 2), random.random_range(5..900));
        balance += amount;
        row! { "date": date, "amount": amount, "balance": balance }
    }));
    assert_eq!(about(&run, "balance"), [""; 0]);
}

#[test]
fn tickets_that_nobody_rated_are_not_satisfied() {
    let run = explore(&sheet(4_000, 4, |random, _| {
        let depot = pick(random, &DEPOTS);
        let rating = if random.random_bool(if depot == "Ayr" { 0.5 } else { 0.1 }) { "Bad" } else { "Good" };
        row! { "depot": depot, "satisfaction_score": if random.random_bool(0.7) { "Offered" } else { rating } }
    }));
    let headline = &found(&run, Kind::Gap, &["satisfaction_score", "depot"]).headline;
    let rate: f64 = headline.strip_prefix("The dissatisfaction rate is ").unwrap()[..2].parse().unwrap();
    assert!((42.0..58.0).contains(&rate), "{headline}");
}

#[test]
fn a_result_is_not_explained_by_the_scores_that_decide_it() {
    let run = explore(&sheet(600, 5, |random, _| {
        let [ours, theirs] = [0; 2].map(|_| random.random_range(0..5_u8));
        row! { "gf": ours, "ga": theirs, "result": ["L", "D", "W"][(ours.cmp(&theirs) as i8 + 1) as usize] }
    }));
    assert_eq!(about(&run, "gf"), [""; 0]);
}

#[test]
fn small_mailings_with_no_complaint_have_no_lower_rate() {
    let run = explore(&sheet(500, 6, |random, _| {
        let audience = pick(random, &["members", "everyone"]);
        let deliveries = random.random_range(1..4) * if audience == "members" { 100 } else { 3_000 };
        let complaints = (0..deliveries).filter(|_| random.random_bool(0.0006)).count();
        row! { "audience": audience, "deliveries": deliveries, "complaints": complaints }
    }));
    assert!(headlines(&run).iter().all(|it| !it.contains(" per ")), "{:?}", headlines(&run));
}

#[test]
fn a_step_in_the_middle_of_a_month_is_found_in_one_member() {
    let run = explore(&sheet(366 * 4, 7, |random, at| {
        let (date, depot) = (NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 4), DEPOTS[at % 4]);
        let level = if depot == "Bath" && at / 4 >= 227 { 600.0 } else { 1_000.0 };
        row! { "date": date, "depot": depot, "visits": (level * (0.1 * noise(random)).exp()).round() }
    }));
    let headline = &found(&run, Kind::Shift, &["visits", "date", "depot"]).headline;
    assert!(headline.starts_with("Around 15 August 2024"), "{headline}");
}

#[test]
fn the_last_month_is_not_fast_because_its_slow_cases_are_still_open() {
    let run = explore(&sheet(6_000, 8, |random, _| {
        let created = day(random);
        let resolved = created + Days::new((-20.0 * random.random::<f64>().ln()) as u64);
        let resolved = Some(resolved).filter(|it| it.format("%Y").to_string() == "2024").map(|it| it.to_string());
        row! { "created": created, "resolved": resolved.unwrap_or_default() }
    }));
    assert!(run.findings.iter().all(|it| it.kind != Kind::Season), "{:?}", headlines(&run));
}

#[test]
fn each_indicator_of_a_long_table_is_a_measure_of_its_own() {
    let run = explore(&sheet(600, 9, |random, at| {
        let (depot, (indicator, size)) = (pick(random, &DEPOTS), [("Output", 9_000.0), ("Staff", 40.0)][at % 2]);
        let value = size * (1.0 + 0.1 * noise(random) + 0.5 * f64::from(depot == "Ayr" && indicator == "Output"));
        row! { "depot": depot, "indicator": indicator, "value": cents(value) }
    }));
    assert!(
        found(&run, Kind::Gap, &["value", "depot"]).headline.starts_with("Average output is 13,"),
        "{:?}",
        headlines(&run)
    );
    assert_apart(&run, ["value", "indicator"]);
}

#[test]
fn a_count_to_date_gives_way_to_its_own_steps() {
    let mut totals = [0; 4];
    let run = explore(&sheet(4 * 400, 10, |random, at| {
        let date = NaiveDate::from_ymd_opt(2023, 1, 1).unwrap() + Days::new(at as u64 / 4);
        let new = random.random_range(20..40) * if at / 4 >= 212 { 2 } else { 1 };
        totals[at % 4] += new;
        row! { "date": date, "depot": DEPOTS[at % 4], "new_cases": new, "total_cases": totals[at % 4] }
    }));
    found(&run, Kind::Shift, &["new_cases", "date"]);
    assert_eq!(about(&run, "total_cases"), [""; 0]);
}

#[test]
fn a_made_up_price_sets_no_average() {
    let run = explore(&sheet(1_000, 11, |random, at| {
        let depot = pick(random, &DEPOTS);
        let price =
            if at == 7 { 123_456_789.0 } else { 500.0 + 30.0 * noise(random) + 300.0 * f64::from(depot == "Cork") };
        row! { "depot": depot, "price": price.round() }
    }));
    let headline = &found(&run, Kind::Gap, &["price", "depot"]).headline;
    let figures = headline.split([' ', ',']).filter_map(|word| word.parse::<f64>().ok()).collect_vec();
    assert!(matches!(figures[..], [790.0..810.0, 490.0..510.0]), "{headline}");
    assert!(
        run.notes.iter().any(|note| note.starts_with("Averages and comparisons of price leave out")),
        "{:?}",
        run.notes
    );
}

#[test]
fn those_who_joined_last_are_not_more_loyal() {
    let run = explore(&sheet(3_000, 12, |random, _| {
        let (since, life) = (random.random_range(1..1_000_u64), (-500.0 * random.random::<f64>().ln()) as u64);
        let created = NaiveDate::from_ymd_opt(2024, 12, 31).unwrap() - Days::new(since);
        row! { "created": created, "cancelled": life < since, "tenure_days": life.min(since) }
    }));
    assert_apart(&run, ["cancelled", "created"]);
}

#[test]
fn fees_written_with_a_minus_are_told_by_their_size() {
    let run = explore(&sheet(500, 13, |random, _| {
        let depot = pick(random, &DEPOTS);
        row! { "depot": depot, "fee": cents(-2.0 - random.random::<f64>() - 2.0 * f64::from(depot == "Ayr")) }
    }));
    assert!(run.findings[0].headline.starts_with("Average fee is 4."), "{:?}", headlines(&run));
}

#[test]
fn a_percentage_of_users_is_never_summed() {
    let run = explore(&sheet(4 * 20, 14, |random, at| {
        let online = 10.0 + 3.0 * (at / 4) as f64 + noise(random);
        row! { "country": DEPOTS[at % 4], "year": 2001 + at / 4, "Internet users (%)": cents(online) }
    }));
    assert!(run.findings[0].headline.starts_with("Average internet users rose from 1"), "{:?}", headlines(&run));
}

#[test]
fn a_deposit_of_a_few_months_explains_no_rent_away() {
    let run = explore(&sheet(1_500, 15, |random, _| {
        let depot = pick(random, &DEPOTS);
        let rent = (900.0 * (0.4 * noise(random) + 0.6 * f64::from(depot == "Cork")).exp()).round();
        row! { "depot": depot, "rent": rent, "bond": rent * f64::from(random.random_range(2..5)) }
    }));
    assert_eq!(run.findings[0].kind, Kind::Gap);
    assert_apart(&run, ["rent", "bond"]);
}
