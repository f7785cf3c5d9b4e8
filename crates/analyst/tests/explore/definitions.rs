//! Columns that someone made from others give no finding, and leave the real one first.

use super::*;

#[track_caller]
pub(super) fn assert_apart(run: &Run, pair: [&str; 2]) {
    let is_of_both = |it: &&Finding| pair.iter().all(|name| it.columns.iter().take(2).any(|column| column == name));
    assert_eq!(run.findings.iter().find(is_of_both).map(|it| &it.headline), None);
}

#[test]
fn a_column_named_after_another_is_made_from_it() {
    let run = explore(&sheet(600, 1, |random, _| {
        let depot = pick(random, &DEPOTS);
        let cost = 40.0 + 6.0 * noise(random) + 8.0 * f64::from(depot == "Ayr");
        row! { "depot": depot, "cost": cents(cost), "dcost": cents(cost - 40.0 + 9.0 * noise(random)) }
    }));
    assert_eq!(run.findings[0].columns, ["cost", "depot"]);
    assert_apart(&run, ["cost", "dcost"]);
}

#[test]
fn flags_that_are_cut_from_one_category_do_not_explain_each_other() {
    let run = explore(&sheet(900, 2, |random, _| {
        let kind = random.random_range(0..3);
        let fee = 9.0 + noise(random) + f64::from(kind == 0);
        row! { "boxed": u8::from(kind == 0), "rolled": u8::from(kind == 1), "fee": cents(fee) }
    }));
    found(&run, Kind::Gap, &["fee", "boxed"]);
    assert_apart(&run, ["boxed", "rolled"]);
}

#[test]
fn shares_of_one_whole_do_not_explain_each_other() {
    let run = explore(&sheet(500, 3, |random, _| {
        let parts = [0; 3].map(|_| random.random_range(1.0..9.0));
        let [road, rail, sea] = parts.map(|part| format!("{:.4}", part / parts.iter().sum::<f64>()));
        row! { "road": road, "rail": rail, "sea": sea, "depot": pick(random, &DEPOTS) }
    }));
    assert_eq!(headlines(&run), [""; 0]);
}

#[test]
fn a_flag_for_one_year_is_no_spike() {
    let run = explore(&sheet(800, 4, |random, at| {
        let year = 2015 + at % 8;
        row! { "year": year, "y18": u8::from(year == 2018), "fee": cents(9.0 + noise(random)) }
    }));
    assert_apart(&run, ["year", "y18"]);
}

#[test]
fn a_close_driver_with_a_lesser_one_is_no_formula() {
    let run = explore(&sheet(300, 5, |random, _| {
        let (distance, stops) = (random.random_range(5.0..400.0), random.random_range(1.0..20.0));
        let cost = 3.0 * (distance + 2.5 * stops + 8.0 * noise(random));
        row! { "distance": cents(distance), "stairs": cents(stops), "cost": cents(cost) }
    }));
    found(&run, Kind::Relation, &["cost", "distance"]);
}

#[test]
fn a_count_is_not_explained_by_a_part_of_itself() {
    let run = explore(&sheet(600, 6, |random, _| {
        let depot = pick(random, &DEPOTS);
        let all = random.random_range(0..if depot == "Ayr" { 7 } else { 4 });
        row! { "depot": depot, "complaints": all, "upheld": (0..all).filter(|_| random.random_bool(0.6)).count() }
    }));
    assert!(run.findings[0].values.contains(&"Ayr".into()), "{:?}", headlines(&run));
    assert_apart(&run, ["complaints", "upheld"]);
}

#[test]
fn that_the_members_of_a_panel_grow_older_is_no_trend() {
    let run = explore(&sheet(400, 7, |random, at| {
        let (person, year) = (at / 8, at % 8);
        row! {
            "person_id": person, "year": 2010 + year, "age": 20 + person * 7 % 40 + year,
            "wage": cents(20.0 + year as f64 + noise(random)),
        }
    }));
    found(&run, Kind::Trend, &["wage", "year"]);
    assert_apart(&run, ["age", "year"]);
}

#[test]
fn rows_that_add_up_the_others_are_left_out() {
    let run = explore(&sheet(60, 8, |_, at| {
        // Each total stands before its parts, where a reader of files does not look for it.
        let (year, place) = (at / 5, 4 - at % 5);
        let of_depot = |place: usize| (100 + 10 * year + year * place % 3) * (place + 1);
        let orders: usize = if place < 4 { of_depot(place) } else { (0..4).map(of_depot).sum() };
        row! { "year": 2010 + year, "depot": DEPOTS.get(place).unwrap_or(&"Total"), "orders": orders }
    }));
    assert!(found(&run, Kind::Trend, &["orders", "year"]).headline.contains("from 1,000 in 2010"));
    assert_eq!(run.notes.last().unwrap(), "Left out the rows where depot is Total, as they include the others.");
}

#[test]
fn a_share_and_a_growth_rate_follow_from_their_terms() {
    let run = explore(&sheet(400, 20, |random, _| {
        let [ours, theirs, opening] = [0; 3].map(|_| (4.0 + noise(random)).exp());
        let closing = opening * (0.4 * noise(random)).exp();
        row! {
            "ours": cents(ours), "theirs": cents(theirs), "score": cents(100.0 * ours / (ours + theirs)),
            "opening": cents(opening), "closing": cents(closing), "gain": cents(100.0 * (closing / opening - 1.0)),
        }
    }));
    [["score", "ours"], ["score", "theirs"], ["gain", "closing"]].into_iter().for_each(|pair| assert_apart(&run, pair));
}

#[test]
fn the_two_factors_of_a_product_may_still_bear_on_each_other() {
    let run = explore(&sheet(400, 21, |random, _| {
        let toll = random.random_range(1.0..9.0_f64);
        let rides = (900.0 / toll.sqrt() * (0.3 * noise(random)).exp()).round();
        row! { "toll": cents(toll), "rides": rides, "takings": cents(toll * rides) }
    }));
    assert!(run.findings.iter().any(|it| it.columns.iter().sorted().eq(["rides", "toll"])), "{:?}", headlines(&run));
    assert_apart(&run, ["takings", "rides"]);
}

#[test]
fn a_score_is_not_explained_by_the_items_that_it_adds_up() {
    let run = explore(&sheet(800, 41, |random, _| {
        let depot = pick(random, &DEPOTS);
        let checks = [(); 8].map(|()| u8::from(random.random_bool(if depot == "Ayr" { 0.7 } else { 0.5 })));
        let mut row = row! { "depot": depot, "score": checks.iter().sum::<u8>() };
        let names = ["lights", "brakes", "tyres", "horn", "mirrors", "doors", "belts", "wipers"];
        row.extend(names.iter().zip(checks).map(|(name, passed)| (name.to_string(), passed.to_string())));
        row
    }));
    let of_score = run.findings.iter().filter(|it| it.columns.contains(&"score".into())).collect_vec();
    assert_eq!(of_score.iter().map(|it| it.columns.join(" ")).collect_vec(), ["score depot"]);
}

#[test]
fn a_flag_that_names_its_cut_is_made_from_the_number() {
    let run = explore(&sheet(2_000, 31, |random, _| {
        let delay = if random.random_bool(0.25) { 60.0 + 12.0 * noise(random) } else { 3.0 * noise(random) }.round();
        row! { "delay": delay, "over15": u8::from(delay >= 15.0) }
    }));
    assert_apart(&run, ["delay", "over15"]);
}

#[test]
fn a_flag_for_a_reading_under_its_limit_is_part_of_the_reading() {
    let run = explore(&sheet(400, 32, |random, _| {
        let (lead, limit) = (noise(random).exp(), pick(random, &["0.4", "0.9"]).parse::<f64>().unwrap());
        row! { "lead": cents(lead.max(limit)), "lead_censored": u8::from(lead < limit) }
    }));
    assert_apart(&run, ["lead", "lead_censored"]);
}

#[test]
fn takings_are_not_told_to_follow_the_number_of_sales_behind_them() {
    let run = explore(&sheet(600, 41, |random, _| {
        let count = random.random_range(40..300);
        row! { "transaction_count": count, "takings": cents(f64::from(count) * (20.0 + 3.0 * noise(random))) }
    }));
    assert_eq!(headlines(&run), [""; 0]);
}

#[test]
fn a_type_is_no_band_of_a_measure_that_shares_its_name() {
    let run = explore(&sheet(600, 42, |random, at| {
        let minutes = 18.0 + 11.0 * f64::from(at % 2 == 0) + 5.0 * noise(random);
        row! { "clean_type": ["departure", "stayover"][at % 2], "clean_minutes": cents(minutes) }
    }));
    found(&run, Kind::Gap, &["clean_type", "clean_minutes"]);
}

#[test]
fn an_amount_in_proportion_to_the_size_of_its_row_is_no_finding() {
    let with_power = |power: f64| {
        explore(&sheet(900, 43, |random, at| {
            let day = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(at as u64 / 3);
            let footfall = random.random_range(200..700);
            let sales = 8.0 * f64::from(footfall).powf(power) * (0.35 * noise(random)).exp();
            row! { "date": day, "footfall": footfall, "net_sales": cents(sales) }
        }))
    };
    assert_eq!(headlines(&with_power(1.0)), [""; 0]);
    found(&with_power(0.5), Kind::Relation, &["net_sales", "footfall"]);
}
