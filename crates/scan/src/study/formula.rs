//! Finds the measures that are sums or products of others.

use super::Measure;

/// Enough rows to tell arithmetic from a close fit, and the fewest that can.
const ROWS: std::ops::RangeInclusive<usize> = 15..=400;
const MOST_TERMS: usize = 5;
/// Rounding and small extras leave this much of a computed column's variance unexplained.
const SLACK: f64 = 0.012;

/// The places in `others` of the two or more measures that `result` is computed from.
pub(super) fn terms(result: &Measure, others: &[&Measure]) -> Vec<usize> {
    let rows: Vec<usize> =
        (0..result.values.len()).filter(|&row| !result.values[row].is_nan()).take(*ROWS.end()).collect();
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
    let mut chosen = Vec::new();
    while chosen.len() < MOST_TERMS.min(left.len() / 7) {
        let before = dot(&left, &left);
        let gain = |term: &Vec<f64>| {
            Some(dot(term, term)).filter(|it| *it > 1e-6).map_or(0.0, |size| dot(term, &left).powi(2) / size)
        };
        let Some((best, gain)) = candidates.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) else {
            break;
        };
        if before < 1e-6 || gain < 0.18 * before {
            break;
        }
        let term = candidates[best].clone();
        let size = dot(&term, &term);
        for column in candidates.iter_mut().chain([&mut left]) {
            let slope = dot(column, &term) / size;
            column.iter_mut().zip(&term).for_each(|(value, term)| *value -= slope * term);
        }
        chosen.push(best);
    }
    (chosen.len() >= 2 && dot(&left, &left) <= SLACK).then_some(chosen)
}
