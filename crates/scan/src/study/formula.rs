//! Finds the measures that are sums or products of others.

use super::{Measure, VariableId};

/// Enough rows to tell arithmetic from a close fit, and the fewest that can.
const ROWS: std::ops::RangeInclusive<usize> = 15..=400;
const MOST_TERMS: usize = 24;
/// A formula with more terms than this must be exact, as so many can come close to anything.
const FEW_TERMS: usize = 5;
const EXACT: f64 = 0.0005;
/// Rounding and small extras leave this much of a computed column's variance unexplained.
const SLACK: f64 = 0.012;

/// The places in `others` of the two or more measures that `result` is computed from.
pub(super) fn terms(result: &Measure, others: &[&Measure]) -> Vec<usize> {
    let first = |is_kept: &dyn Fn(usize) -> bool| -> Vec<usize> {
        let known = (0..result.values.len().min(5 * ROWS.end())).filter(|&row| !result.values[row].is_nan());
        known.filter(|&row| is_kept(row)).take(*ROWS.end()).collect()
    };
    // An empty cell in one term would hide the formula.
    let (known, whole) = (first(&|_| true), first(&|row| others.iter().all(|it| !it.values[row].is_nan())));
    let rows = if 2 * whole.len() > known.len() { whole } else { known };
    if rows.len() < *ROWS.start() {
        return Vec::new();
    }
    // A product is a sum of logarithms.
    let found = [false, true].into_iter().find_map(|in_logs| {
        let is_usable = |row: &&usize| !in_logs || result.values[**row] > 0.0;
        let rows: Vec<usize> = rows.iter().filter(is_usable).copied().collect();
        let column = |measure: &Measure| {
            let values: Vec<f64> = rows.iter().map(|&row| measure.values[row]).collect();
            let takes_log = in_logs && values.iter().all(|value| *value > 0.0 || value.is_nan());
            standardised(values.into_iter().map(|value| if takes_log { value.ln() } else { value }).collect())
        };
        (rows.len() >= *ROWS.start()).then(|| fit(column(result), others.iter().map(|it| column(it)).collect()))?
    });
    found.unwrap_or_default()
}

/// The shares that add up to 1 in each row, if there are such.
pub(super) fn parts_of_a_whole(measures: &[&Measure]) -> Vec<VariableId> {
    let rows = measures.first().map_or(0, |it| it.values.len().min(*ROWS.end()));
    let is_share = |it: &&&Measure| it.values[..rows].iter().all(|value| (0.0..=1.0).contains(value));
    let shares: Vec<&&Measure> = measures.iter().filter(is_share).collect();
    let adds_up = (0..rows).all(|row| (shares.iter().map(|it| it.values[row]).sum::<f64>() - 1.0).abs() < 0.02);
    shares.iter().filter(|_| adds_up).map(|it| it.id).collect()
}

/// With a mean of 0 and a length of 1. A missing value is put at the mean.
fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let known = || values.iter().filter(|value| !value.is_nan());
    let mean = known().sum::<f64>() / known().count() as f64;
    values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - mean });
    let length = dot(&values, &values).sqrt().max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value /= length);
    values
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Least squares, adding the best term at each step while that helps.
fn fit(mut left: Vec<f64>, mut candidates: Vec<Vec<f64>>) -> Option<Vec<usize>> {
    let (mut chosen, mut near, mut after_the_first) = (Vec::new(), None, None);
    while chosen.len() < MOST_TERMS.min(left.len() / 7) {
        let before = dot(&left, &left);
        let gain = |term: &Vec<f64>| {
            Some(dot(term, term)).filter(|it| *it > 1e-6).map_or(0.0, |size| dot(term, &left).powi(2) / size)
        };
        let Some((best, gain)) = candidates.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else {
            break;
        };
        if before < 1e-6 || gain < if chosen.len() < FEW_TERMS { 0.18 } else { 0.08 } * before {
            break;
        }
        let term = candidates[best].clone();
        let size = dot(&term, &term);
        for column in candidates.iter_mut().chain([&mut left]) {
            let slope = dot(column, &term) / size;
            column.iter_mut().zip(&term).for_each(|(value, term)| *value -= slope * term);
        }
        chosen.push(best);
        let left_over = dot(&left, &left);
        after_the_first = after_the_first.or(Some(left_over));
        // Where one term does nearly all, a second that helps a little is a driver.
        if chosen.len() <= FEW_TERMS && left_over <= SLACK && after_the_first > Some(5.0 * left_over) {
            near = Some(chosen.clone());
        }
    }
    if dot(&left, &left) > EXACT {
        chosen = near?;
    }
    (chosen.len() >= 2).then_some(chosen)
}
