//! Two columns that measure one thing are compared row by row.

use super::*;

/// Two columns that go together, the second `gap` above the first.
fn twins([first, second]: [&str; 2], gap: f64) -> Run {
    explore(&sheet(300, 1, |random, _| {
        let level = 100.0 + 20.0 * noise(random);
        let mut column = |name: &str, gap: f64| (name.to_owned(), cents(level + gap + 6.0 * noise(random)));
        vec![column(first, 0.0), column(second, gap)]
    }))
}

fn is_paired(run: &Run) -> bool {
    run.findings.iter().any(|it| it.test.as_ref().is_some_and(|test| test.starts_with("Sign test")))
}

#[test]
fn the_later_column_is_told_against_the_earlier() {
    for names in [["score_2022", "score_2023"], ["score_before", "score_after"], ["pre_score", "post_score"]] {
        let run = twins(names, -5.0);
        let finding = found(&run, Kind::Gap, &names);
        assert_eq!(finding.columns, [names[1], names[0]]);
        assert!(finding.explanation.contains("it is lower in 7"), "{}", finding.explanation);
    }
}

#[test]
fn of_two_parties_the_higher_comes_first() {
    let run = twins(["score_home", "score_away"], 5.0);
    assert_eq!(found(&run, Kind::Gap, &["score_home", "score_away"]).columns, ["score_away", "score_home"]);
}

#[test]
fn level_columns_bounds_and_different_quantities_are_no_pair() {
    assert!(!is_paired(&twins(["score_2022", "score_2023"], 0.0)));
    assert!(!is_paired(&twins(["min_score", "max_score"], 5.0)));
    assert!(!is_paired(&twins(["box_length", "box_width"], 5.0)));
}
