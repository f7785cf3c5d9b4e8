//! Changes over time where the periods are few, patchy, or mixed up with something else.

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
