//! Which measure is explained, and what is told of the columns that bear on it.

use super::*;

/// Scores by route and shift. `lift` is what the night shift adds on each route.
fn scores(seed: u64, lift: impl Fn(&str) -> f64) -> Sheet {
    sheet(1_500, seed, |random, _| {
        let (route, shift) = (pick(random, &["coast", "coast", "hills"]), pick(random, &["day", "night"]));
        let score = 60.0 + lift(route) * f64::from(shift == "night") + 8.0 * noise(random);
        row! { "route": route, "shift": shift, "depot": pick(random, &DEPOTS), "score": cents(score) }
    })
}

#[test]
fn a_gap_that_runs_the_other_way_in_a_part_says_so() {
    let run = explore(&scores(1, |route| if route == "coast" { 12.0 } else { -6.0 }));
    let finding = found(&run, Kind::Segment, &["score", "shift", "route"]);
    assert!(finding.headline.ends_with("otherwise it is the other way round."), "{}", finding.headline);
}

#[test]
fn a_gap_that_holds_everywhere_is_told_plainly() {
    let run = explore(&scores(2, |_| 8.0));
    assert_eq!(run.findings.iter().map(|it| (it.kind, it.columns.len())).collect_vec(), [(Kind::Gap, 2)]);
}

#[test]
fn the_column_in_which_separate_causes_meet_is_the_main_measure() {
    let run = explore(&sheet(600, 3, |random, _| {
        let [qa, zu, ko] = [(); 3].map(|()| noise(random));
        let vy = qa + zu + ko + noise(random);
        row! { "qa": cents(qa), "vy": cents(vy), "zu": cents(zu), "ko": cents(ko) }
    }));
    assert_eq!(run.findings.iter().map(|it| it.columns[0].as_str()).collect_vec(), ["vy"; 3]);
}

#[test]
fn a_box_that_is_ticked_or_left_empty_is_a_group() {
    let run = explore(&sheet(600, 4, |random, _| {
        let is_fragile = random.random_bool(0.3);
        let fee = 20.0 + 6.0 * f64::from(is_fragile) + 4.0 * noise(random);
        row! { "depot": pick(random, &DEPOTS), "fragile": if is_fragile { "x" } else { "" }, "fee": cents(fee) }
    }));
    found(&run, Kind::Gap, &["fee", "fragile"]);
}

#[test]
fn the_groups_that_fall_short_of_something_wanted_are_named() {
    let depots = ["Ayr", "Bath", "Cork", "Derby", "Ely", "Fife", "Goole", "Hull"];
    let run = explore(&sheet(2_400, 5, |random, at| {
        let satisfaction = [62.0, 63.0, 73.0, 74.0, 75.0, 76.0, 77.0, 78.0][at % 8] + 8.0 * noise(random);
        row! { "depot": depots[at % 8], "satisfaction": cents(satisfaction) }
    }));
    assert_eq!(
        found(&run, Kind::Gap, &["satisfaction", "depot"]).values.iter().sorted().collect_vec(),
        ["Ayr", "Bath"]
    );
}

#[test]
fn one_group_that_climbs_over_a_few_months_is_a_trend() {
    let run = explore(&sheet(1_600, 6, |random, _| {
        let (depot, day) = (pick(random, &DEPOTS), random.random_range(0..152));
        let fee = 40.0 + 0.08 * day as f64 * f64::from(depot == "Cork") + 5.0 * noise(random);
        let sent_on = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap() + Days::new(day);
        row! { "sent_on": sent_on, "depot": depot, "fee": cents(fee) }
    }));
    assert_eq!(found(&run, Kind::Trend, &["fee", "sent_on", "depot"]).values, ["Cork"]);
}

#[test]
fn one_kind_among_several_may_be_the_smallest_by_far() {
    let run = explore(&sheet(150, 8, |random, at| {
        let (kind, usual) = [("wren", 9.0), ("finch", 22.0), ("robin", 19.0)][at % 3];
        row! { "kind": kind, "mass": cents(usual * (1.0 + 0.14 * noise(random))) }
    }));
    assert_eq!(found(&run, Kind::Gap, &["mass", "kind"]).values, ["wren"]);
}

#[test]
fn a_group_that_follows_a_stronger_driver_says_that_it_cannot_be_told_from_it() {
    let run = explore(&sheet(3_000, 9, |random, _| {
        let weight = random.random_range(1.0..90.0);
        let service = if weight >= 65.0 { "freight" } else { pick(random, &SERVICES[..2]) };
        row! { "weight": cents(weight), "service": service, "damaged": u8::from(random.random_bool(weight / 150.0)) }
    }));
    let explanation = &found(&run, Kind::Gap, &["damaged", "service"]).explanation;
    assert!(explanation.contains("cannot be told apart from the difference by weight"), "{explanation}");
}

#[test]
fn only_a_true_step_is_called_one() {
    let is_called_a_step = |width: f64| {
        let run = explore(&sheet(6_000, 10, |random, _| {
            let weight = random.random_range(0.0..100.0_f64);
            let fee = 15.0 + 12.0 * ((weight - 25.0) / width + 0.5).clamp(0.0, 1.0) + 5.0 * noise(random);
            row! { "weight": cents(weight), "fee": cents(fee) }
        }));
        found(&run, Kind::Threshold, &["fee", "weight"]).explanation.contains("in one step")
    };
    assert_eq!([0.1, 30.0].map(is_called_a_step), [true, false]);
}

#[test]
fn means_that_would_round_alike_are_told_apart() {
    let run = explore(&sheet(300, 21, |random, at| {
        let diameter = 25.01 + 0.02 * f64::from(at % 4 == 2) + 0.01 * noise(random);
        row! { "depot": DEPOTS[at % 4], "diameter": format!("{diameter:.4}") }
    }));
    let headline = &found(&run, Kind::Gap, &["diameter", "depot"]).headline;
    assert!(headline.contains(" 25.03 ") && headline.contains(" 25.01 "), "{headline}");
}

/// Returns of 42 and of `others` in 100 parcels each, with the service given again under `copies` more names.
fn returns_by_service(others: usize, copies: usize) -> Sheet {
    sheet(200, 0, |_, at| {
        let (service, returns) = if at < 100 { ("express", 42) } else { ("economy", others) };
        let copies = (0..copies).map(|copy| (["mode", "lane", "tariff"][copy].to_owned(), format!("{service} {copy}")));
        row! { "service": service, "returned": at % 100 < returns }.into_iter().chain(copies).collect()
    })
}

#[test]
fn the_budget_goes_to_the_comparisons_that_a_table_allows() {
    // Fisher's test gives 0.010 for 24 returns, and 0.078 for 29.
    for copies in [0, 3] {
        assert_eq!(explore(&returns_by_service(24, copies)).findings.len(), 1);
        assert_eq!(headlines(&explore(&returns_by_service(29, copies))), [""; 0]);
    }
}

#[test]
fn a_weak_driver_is_told_only_beside_a_clear_one() {
    let with_lift = |lift: f64| {
        explore(&sheet(400, 0, |_, at| {
            // Each mix of shift and route has the same spread, so nothing differs but what is planted.
            let (is_night, is_coast, spread) = (at % 2 == 0, at / 2 % 2 == 0, (at / 4) as f64 / 4.0);
            let score = 50.0 + spread + lift * f64::from(is_night) + 1.8 * f64::from(is_coast);
            row! {
                "shift": if is_night { "night" } else { "day" }, "route": if is_coast { "coast" } else { "hills" },
                "depot": DEPOTS[at / 4 % 4], "score": cents(score),
            }
        }))
    };
    assert_eq!(headlines(&with_lift(0.0)), [""; 0]);
    found(&with_lift(4.0), Kind::Gap, &["score", "route"]);
}

#[test]
fn a_group_that_has_its_columns_name_is_not_named_twice() {
    let run = explore(&sheet(300, 22, |random, at| {
        let score = 50.0 + 8.0 * f64::from(at % 2 == 0) + 5.0 * noise(random);
        row! { "treatment": ["treatment", "placebo"][at % 2], "score": cents(score) }
    }));
    let headline = &run.findings[0].headline;
    assert!(
        headline.contains(" in the treatment group, ") && headline.ends_with(" in the placebo group."),
        "{headline}"
    );
}

#[test]
fn a_code_beside_a_short_scale_is_not_averaged() {
    let run = explore(&sheet(600, 23, |random, at| {
        let answer = random.random_range(1..4) + 2 * usize::from(at % 4 == 0);
        row! { "depot": DEPOTS[at % 4], "satisfaction": if at % 15 == 0 { 99 } else { answer } }
    }));
    let headline = &found(&run, Kind::Gap, &["satisfaction", "depot"]).headline;
    assert!(["is 3.9", "is 4"].iter().any(|it| headline.contains(it)), "{headline}");
}

#[test]
fn a_driver_that_is_nearly_always_zero_is_told() {
    let run = explore(&sheet(3_000, 24, |random, _| {
        let knocks = if random.random_bool(0.08) { random.random_range(1..200) } else { 0 };
        let is_damaged = random.random_bool(if knocks > 0 { 0.35 } else { 0.04 });
        row! { "depot": pick(random, &DEPOTS), "knocks": knocks, "damaged": is_damaged }
    }));
    assert_eq!(run.findings[0].columns, ["damaged", "knocks"], "{:?}", headlines(&run));
}
