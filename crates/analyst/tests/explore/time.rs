//! Changes over time where the periods are few, patchy, or mixed up with something else.

use chrono::Datelike;

use super::*;

#[test]
fn three_years_are_enough_for_a_trend() {
    let run = explore(&sheet(600, 1, |random, at| {
        row! { "year": 2021 + at % 3, "salary": cents(50.0 + 4.0 * (at % 3) as f64 + 5.0 * noise(random)) }
    }));
    let headline = &found(&run, Kind::Trend, &["year", "salary"]).headline;
    assert!(headline.contains("rose") && headline.ends_with("in 2023."), "{headline}");
}

#[test]
fn a_second_count_of_periods_explains_like_any_number() {
    let run = explore(&sheet(360, 2, |random, at| {
        let week = at / 3 % 12 + 1;
        row! { "year": 2021 + at % 3, "week": week, "yield": cents(2.0 * week as f64 + 6.0 * noise(random)) }
    }));
    assert_eq!(run.findings[0].columns, ["yield", "week"]);
}

#[test]
fn a_rise_that_a_changing_mix_hides_is_found() {
    // Each service gets dearer, while parcels move to the cheap one.
    let run = explore(&sheet(3_000, 3, |random, at| {
        let year = (at % 10) as f64;
        let is_cheap = random.random_bool(0.2 + 0.06 * year);
        let fee = if is_cheap { 10.0 } else { 20.0 } + 0.4 * year + 5.0 * noise(random);
        row! { "year": 2010.0 + year, "service": if is_cheap { "economy" } else { "express" }, "fee": cents(fee) }
    }));
    let headline = &found(&run, Kind::Reversal, &["fee", "year", "service"]).headline;
    assert!(headline.contains("looks lower") && headline.ends_with("the other way round."), "{headline}");
}

#[test]
fn months_that_a_series_lacks_are_not_months_of_nothing() {
    let months = (0..72).filter(|at| !(30..35).contains(at)).collect_vec();
    let run = explore(&sheet(months.len(), 4, |random, at| {
        let (month, revenue) = (months[at], if months[at] == 35 { 20.0 } else { 100.0 });
        row! { "month": format!("{}-{:02}-01", 2015 + month / 12, month % 12 + 1), "revenue": cents(revenue + 0.1 * noise(random)) }
    }));
    let headline = &found(&run, Kind::Spike, &["month", "revenue"]).headline;
    assert!(headline.starts_with("In December 2017") && headline.contains("against 100 a month"), "{headline}");
}

#[test]
fn a_level_that_comes_back_has_not_stayed() {
    // The second table lacks its last days, so its last month is not whole.
    for days in [366, 360] {
        let run = explore(&sheet(days * 8, 5, |random, at| {
            let day = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 8);
            let is_winter = !(60..335).contains(&(at / 8));
            row! { "day": day, "score": cents(10.0 + f64::from(is_winter) + 0.5 * noise(random)) }
        }));
        assert!(run.findings.iter().all(|it| it.kind != Kind::Shift), "{:?}", headlines(&run));
    }
}

#[test]
fn a_finding_says_when_its_date_is_that_of_joining_and_years_since_then_are_none() {
    let run = explore(&sheet(1_500, 6, |random, _| {
        let since = random.random_range(0..1_500);
        let joined = NaiveDate::from_ymd_opt(2020, 1, 1).unwrap() + Days::new(since);
        let fee = 30.0 + since as f64 / 100.0 + 3.0 * noise(random);
        row! { "join_date": joined, "tenure": (1_500 - since) / 90, "fee": cents(fee) }
    }));
    let headline = &found(&run, Kind::Trend, &["fee", "join_date"]).headline;
    assert!(headline.ends_with(", going by join date."), "{headline}");
    super::definitions::assert_apart(&run, ["tenure", "join_date"]);
}

/// Twenty stores by year, each of its own size, times `factor` of the store and the year.
fn stores(years: usize, factor: impl Fn(usize, usize) -> f64) -> Run {
    explore(&sheet(20 * years, 7, |random, at| {
        let (store, year) = (at % 20, at / 20);
        let sales = (500.0 + 30.0 * store as f64) * factor(store, year) * (1.0 + 0.02 * noise(random));
        row! { "store": format!("Store {store}"), "year": 2000 + year, "sales": cents(sales) }
    }))
}

#[test]
fn a_dip_that_all_members_share_is_found_on_top_of_growth() {
    let run = stores(9, |_, year| 1.1_f64.powi(year as i32) * if year == 4 { 0.8 } else { 1.0 });
    assert!(found(&run, Kind::Spike, &["sales", "year"]).headline.starts_with("In 2004"));
}

#[test]
fn two_members_with_courses_of_their_own_are_both_told() {
    let run = stores(24, |store, year| match (store, year) {
        (3, 12..) => 1.6,
        (11, 5) => 0.3,
        _ => 1.0,
    });
    assert_eq!(found(&run, Kind::Shift, &["sales", "year", "store"]).values, ["Store 3"]);
    assert_eq!(found(&run, Kind::Spike, &["sales", "year", "store"]).values, ["Store 11"]);
}

#[test]
fn one_members_step_is_dated_apart_from_a_season_that_all_share() {
    let run = explore(&sheet(6 * 730, 8, |random, at| {
        let (day, unit) = (at / 6, at % 6);
        let sun = 2.0 - (day as f64 / 365.0 * std::f64::consts::TAU).cos();
        let output = 50.0 * sun * if unit == 4 && day >= 465 { 0.7 } else { 1.0 } * (1.0 + 0.02 * noise(random));
        let date = NaiveDate::from_ymd_opt(2023, 1, 1).unwrap() + Days::new(day as u64);
        row! { "day": date, "unit": format!("Unit {unit}"), "output": cents(output) }
    }));
    let headline = &found(&run, Kind::Shift, &["output", "day", "unit"]).headline;
    assert!(headline.starts_with("Around 10 April 2024"), "{headline}");
}

#[test]
fn seasons_that_span_two_years_are_years_and_no_months() {
    for label in [|year: usize| format!("{year}-{:02}", (year + 1) % 100), |year| format!("FY{year}")] {
        let run = explore(&sheet(10, 20, |random, at| {
            row! { "season": label(2001 + at), "attendance": (900.0 + 80.0 * at as f64 + 9.0 * noise(random)).round() }
        }));
        let headline = &found(&run, Kind::Trend, &["attendance", "season"]).headline;
        assert!(headline.contains(" in 2001 to ") && headline.ends_with(" in 2010."), "{headline}");
    }
}

#[test]
fn dates_that_are_out_of_order_are_in_no_average() {
    let run = explore(&sheet(1_200, 42, |random, at| {
        let (depot, sent) =
            (pick(random, &DEPOTS), NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 3));
        let days = if depot == "Cork" { 9 } else { 4 } + random.random_range(0..3);
        let delivered = if at % 20 == 0 { sent - Days::new(365) } else { sent + Days::new(days) };
        row! { "depot": depot, "sent_on": sent, "delivered_on": delivered }
    }));
    let headline = &found(&run, Kind::Gap, &["sent_on", "delivered_on", "depot"]).headline;
    assert!(headline.contains(" is 10 days ") || headline.contains(" is 9.9"), "{headline}");
    assert!(run.notes.last().unwrap().ends_with("leave out the values that are negative."));
}

#[test]
fn growth_that_takes_off_is_no_shift() {
    let run = explore(&sheet(180, 11, |_, at| {
        let branches = if at < 140 { at } else { 140 + 70 * (at - 140) };
        row! { "year": 1830 + at, "branches": branches }
    }));
    assert_eq!(run.findings.iter().map(|it| it.kind).collect_vec(), [Kind::Trend]);
}

#[test]
fn two_series_that_grow_alike_each_have_their_trend() {
    let mut levels = [100.0, 4_000.0];
    let run = explore(&sheet(120, 12, |random, at| {
        levels.iter_mut().for_each(|level| *level *= 1.02 + 0.02 * noise(random));
        row! { "year": 1900 + at, "exports": cents(levels[0]), "enrolment": levels[1].round() }
    }));
    for measure in ["exports", "enrolment"] {
        found(&run, Kind::Trend, &["year", measure]);
    }
}

#[test]
fn a_series_of_changes_has_no_losses() {
    let run = explore(&sheet(160, 13, |random, at| {
        let jobless = noise(random);
        let production = 0.6 - 1.5 * jobless + noise(random);
        row! { "year": 1860 + at, "production": cents(production), "jobless": cents(jobless) }
    }));
    assert!(!run.findings.is_empty() && run.findings.iter().all(|it| it.kind != Kind::Loss), "{:?}", headlines(&run));
}

#[test]
fn members_that_join_a_panel_are_no_change_in_the_others() {
    let cells =
        (0..40).cartesian_product(0..30).filter(|&(country, year)| country < 15 || year >= country - 12).collect_vec();
    let run = explore(&sheet(cells.len(), 14, |random, at| {
        let (country, year) = cells[at];
        let score = if country < 15 { 80.0 } else { 30.0 } + 0.3 * f64::from(year) + 0.5 * noise(random);
        row! { "country": format!("Land {country}"), "year": 1990 + year, "score": cents(score) }
    }));
    let headline = &found(&run, Kind::Trend, &["score", "year"]).headline;
    assert!(headline.starts_with("Average score for those recorded at both ends rose 11%"), "{headline}");
}

/// A row for each day of three years.
fn daily_sales(seed: u64, usual: impl Fn(NaiveDate) -> f64) -> Sheet {
    sheet(1_095, seed, |random, at| {
        let day = NaiveDate::from_ymd_opt(2021, 1, 1).unwrap() + Days::new(at as u64);
        row! { "day": day, "sales": cents(usual(day) + 3.0 * noise(random)) }
    })
}

#[test]
fn a_short_month_is_no_low_season() {
    let run = explore(&daily_sales(15, |day| {
        [104.0, 100.0, 115.0][usize::from(day.month() == 4) + 2 * usize::from(day.month() == 9)]
    }));
    let finding = found(&run, Kind::Season, &["sales", "day"]);
    assert!(finding.explanation.contains("the low point April"), "{}", finding.explanation);
}

#[test]
fn a_rush_that_comes_every_year_is_no_spike() {
    let run = explore(&daily_sales(16, |day| if day.month() == 3 && day.day() > 20 { 160.0 } else { 100.0 }));
    assert!(!run.findings.is_empty() && run.findings.iter().all(|it| it.kind != Kind::Spike), "{:?}", headlines(&run));
}

#[test]
fn hours_that_were_converted_name_their_zone() {
    let run = explore(&sheet(3_000, 17, |random, _| {
        let hour = if random.random_bool(0.8) { random.random_range(9..13) } else { random.random_range(0..24) };
        let day = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(random.random_range(0..200));
        row! { "sent_at": format!("{day} {hour:02}:30:00 -0500"), "depot": pick(random, &DEPOTS) }
    }));
    let headline = &found(&run, Kind::Season, &["sent_at"]).headline;
    assert!(headline.contains("from 14:00 UTC to 17:00 UTC"), "{headline}");
}

#[test]
fn a_flag_for_a_month_has_no_season() {
    let run = explore(&sheet(96, 31, |random, at| {
        let month = NaiveDate::from_ymd_opt(2015 + at as i32 / 12, at as u32 % 12 + 1, 1).unwrap();
        row! { "month": month, "claims": cents(100.0 + noise(random)), "dec": u8::from(at % 12 == 11) }
    }));
    assert_eq!(headlines(&run), [""; 0]);
}

#[test]
fn a_trend_does_not_start_from_a_few_rows() {
    let run = explore(&sheet(1_000, 32, |random, at| {
        // The first year has two rows, and the seven after it have all the others.
        let days = if at < 2 { 200 * at as u64 } else { random.random_range(366..2_922) };
        let day = NaiveDate::from_ymd_opt(2016, 1, 1).unwrap() + Days::new(days);
        row! { "sent_on": day, "rating": cents(50.0 + days as f64 / 100.0 + 4.0 * noise(random)) }
    }));
    let headline = &found(&run, Kind::Trend, &["rating", "sent_on"]).headline;
    assert!(!headline.contains(" in 2016 "), "{headline}");
}

#[test]
fn the_season_of_a_single_year_says_that_it_may_not_repeat() {
    let run = explore(&sheet(3_000, 33, |random, _| {
        let month = random.random_range(1..13);
        let delay = 20.0 + 6.0 * f64::from([2, 7, 11].contains(&month)) + 4.0 * noise(random);
        row! { "sent_on": NaiveDate::from_ymd_opt(2024, month, random.random_range(1..29)).unwrap(), "delay": cents(delay) }
    }));
    let finding = found(&run, Kind::Season, &["delay", "sent_on"]);
    assert_eq!(finding.values, ["February", "July", "November"]);
    assert!(finding.explanation.contains("repeat"), "{}", finding.explanation);
}

#[test]
fn a_few_periods_are_compared_as_a_scale() {
    let run = explore(&sheet(48, 34, |random, at| {
        row! { "year": 2019 + at % 4, "rating": cents(50.0 + 6.0 * (at % 4) as f64 + 4.0 * noise(random)) }
    }));
    found(&run, Kind::Relation, &["rating", "year"]);
}

#[test]
fn an_age_band_with_no_end_is_not_negative() {
    let run = explore(&sheet(400, 35, |random, at| {
        row! { "age": ["50-", "60-", "70-", "80-"][at % 4], "rating": cents(50.0 + 9.0 * f64::from(at % 4 == 3) + 4.0 * noise(random)) }
    }));
    assert_eq!(run.findings[0].values, ["80-"], "{:?}", headlines(&run));
}

#[test]
fn a_series_has_its_season_however_high_its_level() {
    let run = explore(&sheet(120, 34, |random, at| {
        let level = 400.0 + 0.15 * at as f64 + 3.0 * f64::from((3..6).contains(&(at % 12))) + 0.3 * noise(random);
        row! { "month": NaiveDate::from_ymd_opt(2010 + at as i32 / 12, at as u32 % 12 + 1, 1).unwrap(), "level": cents(level) }
    }));
    assert!(found(&run, Kind::Season, &["level", "month"]).headline.contains("from April to June"));
}

#[test]
fn years_too_uneven_for_a_series_are_compared_as_a_scale() {
    let run = explore(&sheet(150, 35, |random, at| {
        let age = at % 15 * 5 + 10;
        let rate = (age as f64 / 8.0).exp() * (1.0 + (at / 15) as f64 * 0.2) * (1.0 + 0.02 * noise(random));
        row! { "year": 1930 + at / 15 * 5, "age": age, "mortality": cents(rate) }
    }));
    assert!(found(&run, Kind::Relation, &["mortality", "year"]).headline.contains(" rises from "));
}
