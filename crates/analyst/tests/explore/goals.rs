//! How the words of `--goal` are read.

use super::*;

fn reading(goal: &str) -> String {
    let request = Explore { goal: Some(goal.into()), ..Explore::default() };
    explore_all(&[("parcels", &with_a_gap(2_000, 1))], &request).reading.unwrap()
}

#[test]
fn an_event_a_count_and_a_number_after_by_are_each_read_as_meant() {
    for (goal, read) in [
        ("stop people returning parcels", "what affects the return rate"),
        ("fees by depot and attempts", "what affects fee, differences by depot and attempts"),
        ("parcels by depot", "the number of rows, differences by depot"),
    ] {
        assert!(reading(goal).starts_with(&format!("Read the goal as: {read}")), "{goal}: {}", reading(goal));
    }
}

#[test]
fn a_named_column_that_shows_nothing_is_said_to() {
    assert!(reading("returns by service and depot").ends_with("no clear difference in the return rate by service."));
}
