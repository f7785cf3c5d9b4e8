//! Small, planned studies: few rows in a group, blocks, and counts out of a total.

use super::*;

/// Twelve tasters, who differ widely, each rate both recipes twice. The new one gets `lift` more.
fn tasting(seed: u64, lift: f64) -> Sheet {
    sheet(48, seed, |random, at| {
        let (taster, is_new) = (at / 4, at % 2 == 1);
        let rating = 30.0 + 4.0 * (taster * 5 % 12) as f64 + lift * f64::from(is_new) + 2.0 * noise(random);
        row! { "taster": char::from(b'A' + taster as u8), "recipe": if is_new { "new" } else { "old" }, "rating": cents(rating) }
    })
}

#[test]
fn what_the_blocks_explain_is_no_noise() {
    found(&explore(&tasting(1, 4.0)), Kind::Gap, &["rating", "recipe"]);
}

#[test]
fn blocks_seldom_bring_out_a_gap_that_is_not_there() {
    let has_one =
        |seed: &u64| explore(&tasting(*seed, 0.0)).findings.iter().any(|it| it.columns.contains(&"recipe".into()));
    assert!((0..20).filter(has_one).count() <= 2);
}

#[test]
fn a_few_rows_beyond_all_others_are_a_gap() {
    let run = explore(&sheet(48, 2, |random, at| {
        let (plot, lift) = (char::from(b'A' + at as u8 / 4), if at < 4 { 12.0 } else { 0.0 });
        row! { "plot": plot, "yield": cents(40.0 + lift + 2.0 * noise(random)), "slope": cents(noise(random)) }
    }));
    let finding = found(&run, Kind::Gap, &["yield", "plot"]);
    assert_eq!(finding.values, ["A"]);
    assert!(finding.test.as_ref().unwrap().starts_with("Rank-sum test"));
}

#[test]
fn events_out_of_a_total_are_compared_as_a_share() {
    let run = explore(&sheet(60, 3, |random, at| {
        let (total, is_treated) = (random.random_range(60..900), at % 2 == 0);
        let deaths = (0..total).filter(|_| random.random_bool(if is_treated { 0.06 } else { 0.11 })).count();
        row! { "arm": if is_treated { "drug" } else { "placebo" }, "deaths": deaths, "n": total }
    }));
    assert!(run.findings[0].headline.starts_with("Deaths as a share of n is 11% "), "{:#?}", headlines(&run));
}

#[test]
fn frequencies_weigh_the_rows_of_a_table_with_years() {
    let run = explore(&sheet(20, 4, |_, at| {
        let (is_ayr, is_late) = (at % 2 == 0, at / 2 % 2 == 0);
        let cases = if is_ayr == is_late { 60 } else { 20 };
        row! { "year": 2020 + at / 4, "depot": DEPOTS[at % 2], "late": if is_late { "yes" } else { "no" }, "freq": cases }
    }));
    let headline = &found(&run, Kind::Gap, &["late", "depot"]).headline;
    assert!(headline.contains("75%") && headline.contains("25%"), "{headline}");
}

#[test]
fn a_flag_for_readings_under_a_limit_explains_nothing() {
    let run = explore(&sheet(300, 5, |random, _| {
        let depot = pick(random, &DEPOTS);
        let lead = (noise(random) + f64::from(depot == "Cork")).exp();
        row! { "site": depot, "zinc": cents(lead.max(0.6)), "censored": lead < 0.6 }
    }));
    found(&run, Kind::Gap, &["zinc", "site"]);
    assert!(run.findings.iter().all(|it| !it.columns.contains(&"censored".into())), "{:#?}", headlines(&run));
}

#[test]
fn failures_out_of_trials_are_one_measure() {
    let run = explore(&sheet(60, 6, |random, at| {
        let trials = random.random_range(60..900);
        let failures = (0..trials).filter(|_| random.random_bool([0.06, 0.09][at % 2])).count();
        row! { "depot": DEPOTS[at % 2], "failures": failures, "trials": trials }
    }));
    let reading = run.reading.unwrap();
    assert!(reading.contains("failures as a share of trials") && !reading.contains("per 100"), "{reading}");
}
