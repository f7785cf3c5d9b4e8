//! What is told only where the list has room: two measures that go hand in hand, and a mean far above its median.

use super::definitions::assert_apart;
use super::*;

/// `second` gives another column from a fish's length.
fn fish(name: &str, second: impl Fn(&mut StdRng, f64) -> f64) -> Sheet {
    sheet(200, 1, |random, _| {
        let length = 30.0 + 5.0 * noise(random);
        let mut row = row! { "body_length": cents(length) };
        row.push((name.into(), cents(second(random, length))));
        row
    })
}

#[test]
fn two_measures_that_go_hand_in_hand_say_so() {
    let run = explore(&fish("fin_length", |random, length| 0.3 * length + 0.5 * noise(random)));
    let finding = found(&run, Kind::Relation, &["body_length", "fin_length"]);
    assert!(finding.headline.ends_with(": the two go hand in hand."), "{}", finding.headline);
    assert!(finding.test.is_some() && finding.chart.is_some());
}

#[test]
fn a_converted_or_adjusted_measure_is_no_twin() {
    assert_apart(&explore(&fish("inches", |_, length| length / 2.54)), ["body_length", "inches"]);
    let adjusted = fish("adjusted_length", |random, length| length + 1.5 * noise(random));
    assert_apart(&explore(&adjusted), ["body_length", "adjusted_length"]);
}

#[test]
fn a_mean_far_above_its_median_is_told_and_passes_for_no_pattern() {
    let mut waits = Vec::new();
    let run = explore(&sheet(301, 2, |random, _| {
        waits.push((3.0 + 1.2 * noise(random)).exp().round());
        row! { "depot": pick(random, &DEPOTS), "delay": waits[waits.len() - 1] }
    }));
    waits.sort_by(f64::total_cmp);
    let headline = &found(&run, Kind::Concentration, &["delay"]).headline;
    assert!(headline.ends_with(&format!(", but the median is only {}.", waits[150])), "{headline}");
    assert!(run.reading.unwrap().contains("no pattern in average delay"));
}

#[test]
fn a_bell_curve_has_no_such_finding() {
    let run = explore(&sheet(
        300,
        3,
        |random, _| row! { "depot": pick(random, &DEPOTS), "delay": cents(30.0 + 6.0 * noise(random)) },
    ));
    assert_eq!(headlines(&run), [""; 0]);
}
