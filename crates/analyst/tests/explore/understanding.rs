//! What the scan makes of a table's columns and design.

use super::*;

#[test]
fn a_lone_flag_is_the_target_among_traits_and_people_are_called_people() {
    let survey = sheet(1_500, 1, |random, _| {
        let (sex, married) = (pick(random, &["F", "M"]), random.random_bool(0.5));
        let chance = 0.2 + 0.3 * f64::from(sex == "F") + 0.2 * f64::from(married);
        row! {
            "sex": sex, "married": u8::from(married), "age": 30 + 15 * u32::from(married) + random.random_range(0..30),
            "newsletter": u8::from(random.random_bool(chance)),
        }
    });
    let run = explore_all(&[("survey", &survey)], &Explore::default());
    assert!(run.reading.as_ref().unwrap().starts_with("Took the newsletter share"), "{:?}", run.reading);
    assert!(found(&run, Kind::Gap, &["newsletter", "sex"]).headline.contains("for females, against"));
    assert!(found(&run, Kind::Gap, &["newsletter", "married"]).headline.contains("for married people"));
}

#[test]
fn a_choice_among_several_is_a_target() {
    let run = explore(&sheet(1_000, 2, |random, _| {
        let depot = pick(random, &DEPOTS);
        let choice = if depot == "Ayr" && random.random_bool(0.5) { "express" } else { pick(random, &SERVICES) };
        row! { "depot": depot, "choice": choice, "distance": cents(50.0 + 9.0 * noise(random) + 9.0 * f64::from(depot == "Bath")) }
    }));
    assert_eq!(run.findings[0].columns, ["choice", "depot"]);
}

#[test]
fn labels_of_quarters_tell_time() {
    for label in [|year, quarter| format!("{year}-Q{quarter}"), |year, quarter| format!("Q{quarter} {year}")] {
        let run = explore(&sheet(96, 3, |random, at| {
            let quarter: String = label(2019 + at / 16, at / 4 % 4 + 1);
            row! { "quarter": quarter, "depot": DEPOTS[at % 4], "revenue": cents(100.0 + at as f64 + noise(random)) }
        }));
        let headline = &found(&run, Kind::Trend, &["quarter", "revenue"]).headline;
        assert!(headline.starts_with("Revenue rose") && headline.contains("in 2019 to"), "{headline}");
    }
}

#[test]
fn a_gap_that_the_mix_cancels_out_is_found() {
    // Ayr has most of the economy parcels, which are seldom returned, and does worse in each service.
    let cells = [("Ayr", "economy", 900, 117), ("Ayr", "freight", 300, 126), ("Bath", "economy", 420, 25)];
    let cells = cells.into_iter().chain([("Bath", "freight", 780, 242)]);
    let rows = cells.flat_map(|(depot, service, all, back)| (0..all).map(move |at| (depot, service, at < back)));
    let rows = rows.collect_vec();
    let run = explore(&sheet(rows.len(), 4, |_, at| {
        row! { "depot": rows[at].0, "service": rows[at].1, "returned": u8::from(rows[at].2) }
    }));
    found(&run, Kind::Gap, &["service", "returned"]);
    found(&run, Kind::Reversal, &["depot", "service", "returned"]);
}

#[test]
fn a_series_that_swings_often_has_its_peaks_told() {
    let run = explore(&sheet(120, 5, |random, at| {
        let month = format!("{}-{:02}-01", 2010 + at / 12, at % 12 + 1);
        row! { "month": month, "price": cents(50.0 + 10.0 * (at as f64 / 7.0).sin() + noise(random)) }
    }));
    assert!(found(&run, Kind::Trend, &["month", "price"]).headline.contains("then"));
}

#[test]
fn a_class_cut_from_a_number_is_no_finding() {
    let run = explore(&sheet(600, 6, |random, _| {
        let weight = 20.0 + 4.0 * noise(random);
        row! { "weight": format!("{weight:.0}"), "weight_class": if weight < 16.2 { "light" } else { "heavy" } }
    }));
    assert_eq!(headlines(&run), [""; 0]);
}

#[test]
fn the_busy_hours_are_named() {
    let run = explore(&sheet(3_000, 7, |random, at| {
        let hour = if random.random_bool(0.3) { 12 } else { random.random_range(8..20) };
        row! { "parcel_id": at, "sent_at": format!("2024-03-{:02} {hour:02}:30:00", random.random_range(1..29)) }
    }));
    assert!(found(&run, Kind::Season, &["sent_at"]).headline.contains("highest in the hour from 12:00"));
}

#[test]
fn members_of_a_panel_differ_however_steady_each_is() {
    let run = explore(&sheet(120, 8, |random, at| {
        let level = 20.0 + 3.0 * (at % 12) as f64 + 1.5 * noise(random);
        row! { "year": 2010 + at / 12, "branch": format!("Branch {}", at % 12), "satisfaction": cents(level) }
    }));
    found(&run, Kind::Gap, &["branch", "satisfaction"]);
}

#[test]
fn the_largest_of_a_few_members_has_its_share_told() {
    let run = explore(&sheet(96, 9, |random, at| {
        let revenue = [500.0, 200.0, 180.0, 120.0][at % 4] + 10.0 * noise(random);
        row! { "year": 2000 + at / 4, "depot": DEPOTS[at % 4], "revenue": cents(revenue) }
    }));
    assert!(found(&run, Kind::Concentration, &["depot", "revenue"]).headline.starts_with("Ayr accounts for 50%"));
}

#[test]
fn with_no_telling_name_the_column_that_several_bear_on_is_the_target() {
    let run = explore(&sheet(700, 21, |random, _| {
        let [a, b, c] = [0; 3].map(|_| noise(random));
        row! { "alpha": cents(a), "beta": cents(b), "gamma": cents(c), "omega": cents(a + b + c + 1.5 * noise(random)) }
    }));
    assert!(run.reading.as_ref().unwrap().starts_with("Took omega"), "{:?}", run.reading);
}

#[test]
fn a_measure_that_is_cut_in_two_is_the_target() {
    let run = explore(&sheet(900, 22, |random, _| {
        let age = random.random_range(20..70);
        let income = if random.random_bool(f64::from(age) / 100.0) { ">40K" } else { "<=40K" };
        row! { "age": age, "income": income, "hours": 30 + age / 10 + random.random_range(0..12) }
    }));
    assert_eq!(run.findings[0].columns, ["income", "age"]);
}

#[test]
fn a_named_row_far_above_the_rest_is_named() {
    let run = explore(&sheet(52, 23, |random, at| {
        let port = format!("Port {}{}", char::from(b'A' + at as u8 / 2), ["ton", "ford"][at % 2]);
        row! { "port": port, "rating": cents(if at == 7 { 60.0 } else { 20.0 + 2.0 * noise(random) }) }
    }));
    let finding = found(&run, Kind::Concentration, &["rating", "port"]);
    assert!(finding.headline.starts_with("Port Dford leads in rating, with 60 against"), "{}", finding.headline);
}

#[test]
fn quarters_have_a_season() {
    let run = explore(&sheet(40, 24, |random, at| {
        let revenue = 100.0 + 2.0 * at as f64 + 30.0 * f64::from(at % 4 == 3) + noise(random);
        row! { "quarter": format!("{}-Q{}", 2012 + at / 4, at % 4 + 1), "revenue": cents(revenue) }
    }));
    assert!(found(&run, Kind::Season, &["quarter", "revenue"]).headline.starts_with("Revenue ran highest in Q4"));
}

#[test]
fn a_long_climb_to_a_plateau_is_no_shift() {
    let run = explore(&sheet(150, 25, |random, at| {
        let height = f64::from(at.min(70) as u8) - 0.4 * f64::from(at.saturating_sub(70) as u8);
        row! { "year": 1870 + at, "output": cents(10.0 + height + 0.3 * noise(random)) }
    }));
    found(&run, Kind::Trend, &["year", "output"]);
    assert!(run.findings.iter().all(|it| it.kind != Kind::Shift), "{:?}", headlines(&run));
}

#[test]
fn a_log_with_a_row_a_day_has_its_mix_followed() {
    let run = explore(&sheet(900, 26, |random, at| {
        let service = if at > 450 && random.random_bool(0.6) { "express" } else { pick(random, &SERVICES) };
        row! { "day": NaiveDate::from_ymd_opt(2021, 1, 1).unwrap() + Days::new(at as u64), "service": service }
    }));
    found(&run, Kind::Shift, &["day", "service"]);
}

#[test]
fn a_relation_matters_by_its_slope() {
    let run = explore(&sheet(2_000, 27, |random, _| {
        let distance = random.random_range(0.0..500.0);
        row! { "distance": cents(distance), "price": cents(50.0 + 0.2 * distance + 8.0 * noise(random)) }
    }));
    let why = &found(&run, Kind::Relation, &["price", "distance"]).why_it_matters;
    let slope = why.strip_prefix("As a rule of thumb, expect average price to be ").unwrap();
    let slope: f64 = slope.strip_suffix(" higher for each rise of 100 in distance.").unwrap().parse().unwrap();
    assert!((slope - 20.0).abs() < 0.5, "{why}");
}

#[test]
fn a_few_customers_with_most_of_the_rows_are_told_where_there_is_no_amount() {
    let run = explore(&sheet(3_000, 17, |random, at| {
        let customer = if at % 2 == 0 { random.random_range(0..20) } else { random.random_range(20..200) };
        row! { "parcel_id": at, "customer_id": customer, "service": pick(random, &SERVICES) }
    }));
    let headline = &found(&run, Kind::Concentration, &["customer_id"]).headline;
    assert_eq!(headline, "The top 20 customers, just 10% of them, account for 50% of all parcels.");
}
