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
