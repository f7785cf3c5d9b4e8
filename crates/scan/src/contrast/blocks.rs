//! In a planned study, what the other factors explain is no part of the noise around a comparison.

use itertools::Itertools;

use super::Breakdown;
use crate::study::{ABSENT, Dimension, Study};

/// A larger table tells its differences from the noise as it is.
const MOST_ROWS: usize = 3_000;
const MOST_FACTORS: usize = 8;
/// A weaker factor takes out little, and may have been picked by chance.
const LEAST_STRENGTH: f64 = 0.3;
/// Two factors are crossed if their mixes are uneven by at most this share of what chance gives.
const UNEVEN: f64 = 0.05;
/// With more of a measure missing, its rows are no longer evenly mixed.
const KNOWN: f64 = 0.97;

/// Lowers the deflation of one target's breakdowns by the factors that each is crossed with, as an analysis of variance
/// does. Every subject who tried both drugs, or every field that had each seed, then counts on both sides alike.
pub(super) fn allow_for_blocks(study: &Study, breakdowns: &mut [Breakdown]) {
    let is_planned = |it: &Breakdown| {
        let (target, by) = it.parts(study);
        !by.is_binned && !target.is_binary && study.rows <= MOST_ROWS && it.all.rows >= KNOWN * study.rows as f64
    };
    // Blocks that all but fix the measure pass for its definition, and have no tallies.
    let fixing =
        breakdowns.iter().filter(|it| it.tallies.is_empty() && study.rows <= MOST_ROWS && !it.parts(study).1.is_binned);
    let fixing = fixing.map(|it| Breakdown::of_any(study, it.target, it.dimension)).collect_vec();
    let factors = breakdowns.iter().chain(&fixing).filter(|it| is_planned(it) && it.strength >= LEAST_STRENGTH);
    let factors = factors.sorted_by(|a, b| b.strength.total_cmp(&a.strength)).take(MOST_FACTORS).collect_vec();
    let left_over = |own: &Breakdown| {
        let (mut crossed, mut spread, mut freedom) = (vec![own.parts(study).1], own.all.spread(), own.all.rows - 1.0);
        for factor in factors.iter().filter(|_| is_planned(own) && own.deflation <= 1.1) {
            let by = factor.parts(study).1;
            if 2.0 * by.levels.len() as f64 <= freedom + 1.0 && crossed.iter().all(|other| are_crossed(by, other)) {
                crossed.push(by);
                spread -= factor.all.spread() - factor.tallies.iter().map(|it| it.spread()).sum::<f64>();
                freedom -= by.levels.len() as f64 - 1.0;
            }
        }
        // What is uneven in the mixes stays as noise, however much the blocks explain.
        (spread / freedom / (own.all.spread() / (own.all.rows - 1.0))).clamp(UNEVEN, 1.0)
    };
    let shares = breakdowns.iter().map(left_over).collect_vec();
    breakdowns.iter_mut().zip(shares).filter(|(_, share)| *share < 1.0).for_each(|(it, share)| it.deflation *= share);
}

/// Does each level of one have the same mix of the other?
fn are_crossed(a: &Dimension, b: &Dimension) -> bool {
    let (across, rows) = (b.levels.len(), a.codes.len() as f64);
    if a.levels.len() * across > a.codes.len() {
        return false;
    }
    let mut cells = vec![0.0_f64; a.levels.len() * across];
    for (&a, &b) in a.codes.iter().zip(&b.codes).filter(|(a, b)| **a != ABSENT && **b != ABSENT) {
        cells[usize::from(a) * across + usize::from(b)] += 1.0;
    }
    let expected = a.levels.iter().cartesian_product(&b.levels).map(|(a, b)| (a.rows * b.rows) as f64 / rows);
    let uneven: f64 = cells.iter().zip(expected).map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    uneven <= UNEVEN * ((a.levels.len() - 1) * (across - 1)) as f64
}
