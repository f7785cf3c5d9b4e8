//! Holds each test to SciPy or statsmodels. `tests/reference.py` writes the cases.

use serde_json::Value;

use super::*;
use crate::contrast::Within;
use crate::tally::Tally;

fn cases(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../tests/reference.json")).unwrap();
    all[name].as_array().filter(|cases| !cases.is_empty()).unwrap().clone()
}

macro_rules! read {
    ($case:ident.$field:ident) => {
        serde_json::from_value($case[stringify!($field)].clone()).unwrap()
    };
}

#[track_caller]
fn assert_close(got: f64, wanted: f64) {
    assert!((got - wanted).abs() <= 1e-6 * wanted.abs(), "got {got:e}, wanted {wanted:e}");
}

fn tally(scores: &[f64]) -> Tally {
    scores.iter().map(|&score| Tally { rows: 1.0, score, score_squared: score * score, value: score }).sum()
}

/// Each group's tally of ranks, and the skewness of all ranks.
fn ranked(groups: &[Vec<f64>]) -> (Vec<Tally>, f64) {
    let ranks = ranks(&groups.concat());
    let mut left = &ranks[..];
    (groups.iter().map(|group| tally(left.split_off(..group.len()).unwrap())).collect(), skewness(&ranks))
}

#[test]
fn exact_tests_agree() {
    for case in cases("fisher") {
        let [group, rest]: [[u64; 2]; 2] = read!(case.table);
        assert_close(fisher(group, rest), read!(case.p));
    }
    for case in cases("binomial") {
        assert_close(binomial(read!(case.events), read!(case.trials), read!(case.chance)), read!(case.p));
    }
}

#[test]
fn rank_sums_agree() {
    for case in cases("rank_sum") {
        let groups: Vec<Vec<f64>> = read!(case.groups);
        let (tallies, _) = ranked(&groups);
        let all = tallies[0] + tallies[1];
        assert_close(rank_sum(tallies[0].effect(all), tallies[0].rows, all.rows, 0.0), read!(case.p));
    }
}

#[test]
fn a_small_group_among_heavy_ties_is_not_overrated() {
    for case in cases("tied_tail") {
        let (groups, exact): (Vec<Vec<f64>>, f64) = (read!(case.groups), read!(case.p));
        let (tallies, skew) = ranked(&groups);
        let all = tallies[0] + tallies[1];
        let [plain, allowed] =
            [0.0, skew].map(|skew| rank_sum(tallies[0].effect(all), tallies[0].rows, all.rows, skew));
        assert!(plain < exact / 5.0 && allowed > exact, "{plain:e}, {allowed:e} against {exact:e}");
    }
}

#[test]
fn exact_rank_sums_agree() {
    for case in cases("exact_rank_sum") {
        let groups: Vec<Vec<f64>> = read!(case.groups);
        let (tallies, _) = ranked(&groups);
        assert_close(tallies[0].exactly_against_rest(tallies[0] + tallies[1], 1.0).unwrap(), read!(case.p));
    }
}

#[test]
fn the_analysis_of_variance_agrees() {
    for case in cases("variance") {
        let groups: Vec<Vec<f64>> = read!(case.groups);
        assert_close(Tally::differ(&ranked(&groups).0, 1.0), read!(case.p));
    }
}

#[test]
fn the_f_tail_agrees_with_scipy() {
    for (ratio, between, within, expected) in [(4.2, 11.0, 22.0, 2.0393116e-03), (60.0, 6.0, 300.0, 1.4951984e-48)] {
        assert_close(variance_ratio(ratio, between, within), expected);
    }
}

#[test]
fn rank_correlations_agree() {
    for case in cases("spearman") {
        let (x, y): (Vec<f64>, Vec<f64>) = (read!(case.x), read!(case.y));
        let r = correlation(&ranks(&x), &ranks(&y));
        assert_close(r, read!(case.r));
        assert_close(correlation_test(r, x.len() as f64), read!(case.p));
        assert_close(skewness(&y), read!(case.skew));
    }
    for case in cases("student") {
        assert_close(student(read!(case.t), read!(case.freedom)), read!(case.p));
    }
}

#[test]
fn the_stratified_test_agrees() {
    for case in cases("stratified") {
        let tables: Vec<[[usize; 2]; 2]> = read!(case.tables);
        let side = |[events, others]: [usize; 2]| tally(&[vec![1.0; events], vec![0.0; others]].concat());
        let strata: Vec<[Tally; 2]> = tables.into_iter().map(|table| table.map(side)).collect();
        assert_close(Within::of(&strata, 1.0).unwrap().p, read!(case.p));
    }
}

#[test]
fn five_rows_in_perfect_order_are_one_order_in_sixty() {
    assert_close(correlation_test(1.0, 5.0), 2.0 / 120.0);
}
