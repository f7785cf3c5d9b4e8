//! Turns a column into a few levels: its own values, or bins with round edges.

use itertools::Itertools;
use vouch_query::{Cells, FrameColumn, MISSING, Type, Value};

use super::{ABSENT, Level};

/// A number with no more values than this keeps them all, so that a cut can fall between any two.
const MOST_EXACT_VALUES: usize = 25;
const MOST_BINS: usize = 20;
/// Fewer rows than this in a bin make its mean mostly noise.
const ROWS_IN_A_BIN: usize = 6;
/// From this many rows, the tails get finer bins, as thresholds often lie far out.
const ROWS_FOR_TAILS: usize = 1_000;
/// The first rows are a fair sample, and this many place the edges well enough.
const ROWS_FOR_EDGES: usize = 4_000;

pub(super) struct Levels {
    pub levels: Vec<Level>,
    pub codes: Vec<u16>,
    pub is_binned: bool,
}

/// A dense code for each value of a column, and the values. Numbers are in their order.
pub(super) fn coded(column: &FrameColumn) -> (Vec<u32>, Vec<Value>) {
    match &column.cells {
        Cells::Labels { codes, labels } => (codes.clone(), labels.clone()),
        Cells::Numbers(numbers) => {
            let (codes, distinct) = coded_numbers(numbers);
            (codes, distinct.into_iter().map(|number| Value::from_number(number, column.ty)).collect())
        }
    }
}

pub(super) fn coded_numbers(numbers: &[f64]) -> (Vec<u32>, Vec<f64>) {
    let key = |number: f64| (number + 0.0).to_bits();
    let mut places: foldhash::HashMap<u64, u32> =
        numbers.iter().filter(|x| !x.is_nan()).map(|&x| (key(x), 0)).collect();
    let distinct = crate::stats::sorted(places.keys().map(|&bits| f64::from_bits(bits)));
    places.extend(distinct.iter().map(|&number| key(number)).zip(0..));
    (numbers.iter().map(|&number| places.get(&key(number)).copied().unwrap_or(MISSING)).collect(), distinct)
}

impl Levels {
    pub fn of_measure(values: &[f64]) -> Self {
        let is_whole = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        Self::of_numbers(values, if is_whole { Type::Integer } else { Type::Decimal })
    }

    /// The values that occur, sorted by `place` and then by their spelling.
    pub fn of_values(codes: &[u32], values: &[Value], place: impl Fn(usize) -> f64) -> Self {
        let mut rows = vec![0; values.len()];
        codes.iter().filter(|&&code| code != MISSING).for_each(|&code| rows[code as usize] += 1);
        let found = (0..values.len()).filter(|&at| rows[at] > 0).map(|at| (at, values[at].to_string()));
        let found = found.sorted_by(|a, b| place(a.0).total_cmp(&place(b.0)).then(a.1.cmp(&b.1)));
        let (mut renumbered, mut levels) = (vec![ABSENT; values.len()], Vec::new());
        for (at, label) in found.take(usize::from(ABSENT)) {
            renumbered[at] = levels.len() as u16;
            levels.push(Level { value: values[at].clone(), label, rows: rows[at] });
        }
        let codes = codes.iter().map(|&code| renumbered.get(code as usize).copied().unwrap_or(ABSENT)).collect();
        Self { levels, codes, is_binned: false }
    }

    pub fn of_numbers(numbers: &[f64], ty: Type) -> Self {
        let sample = crate::stats::sorted(numbers.iter().copied().filter(|x| !x.is_nan()).take(ROWS_FOR_EDGES));
        if sample.iter().dedup().count() <= MOST_EXACT_VALUES.min(sample.len() / 3).max(4) {
            let (codes, distinct) = coded_numbers(numbers);
            // Rare values that the sample missed, and values that only print alike, are better served by bins.
            let is_round = |number: &f64| (number * 1e4).round() / 1e4 == *number;
            if distinct.len() <= 2 * MOST_EXACT_VALUES && distinct.iter().all(is_round) {
                let values: Vec<Value> = distinct.iter().map(|&number| Value::from_number(number, ty)).collect();
                return Self::of_values(&codes, &values, |at| at as f64);
            }
        }
        let is_whole = sample.iter().all(|number| number.fract() == 0.0);
        let value = |edge: f64| {
            Value::from_number(edge, if is_whole && edge.abs() < 1e15 { Type::Integer } else { Type::Decimal })
        };
        Self::between(numbers, &round_edges(&without_dust(sample)), value)
    }

    /// A bin below the first edge, and one from each edge up.
    pub fn between(numbers: &[f64], edges: &[f64], value: impl Fn(f64) -> Value) -> Self {
        let least = numbers.iter().copied().fold(f64::INFINITY, f64::min);
        let level = |edge: f64| Level { value: value(edge), label: value(edge).to_string(), rows: 0 };
        let mut levels: Vec<Level> = [least].into_iter().chain(edges.iter().copied()).map(level).collect();
        let code = |number: &f64| {
            if number.is_nan() {
                return ABSENT;
            }
            let code = edges.iter().filter(|edge| *edge <= number).count();
            levels[code].rows += 1;
            code as u16
        };
        let codes = numbers.iter().map(code).collect();
        Self { levels, codes, is_binned: true }
    }
}

/// `0.3999995` is what arithmetic has made of `0.4`, and no edge belongs between the two.
fn without_dust(sorted: Vec<f64>) -> Vec<f64> {
    let between = |share: f64| crate::stats::quantile(&sorted, 1.0 - share) - crate::stats::quantile(&sorted, share);
    let spread = between(0.25).max(1e-6 * between(0.01));
    let scale = 10_f64.powf(4.0 - spread.log10().floor());
    let rounded = |number: f64| Some((number * scale).round() / scale).filter(|it| it.is_finite() && scale > 1.0);
    sorted.into_iter().map(|number| rounded(number).unwrap_or(number)).collect()
}

/// Near each quantile, the roundest number that splits the rows about as it does.
fn round_edges(sorted: &[f64]) -> Vec<f64> {
    let bins = (sorted.len() / ROWS_IN_A_BIN).clamp(2, MOST_BINS);
    let mut shares: Vec<(f64, f64)> = (1..bins).map(|bin| (bin as f64 / bins as f64, 0.4 / bins as f64)).collect();
    if sorted.len() >= ROWS_FOR_TAILS {
        shares.extend([0.02, 0.075, 0.925, 0.98].map(|share| (share, 0.007)));
    }
    let at = |share: f64| sorted.get((share * sorted.len() as f64) as usize).copied();
    let mut edges = Vec::new();
    for (low, high) in shares.into_iter().filter_map(|(share, slack)| at(share - slack).zip(at(share + slack))) {
        if low < high {
            edges.push(roundest(low, high));
            continue;
        }
        // Many rows share this value, so it gets a bin of its own.
        let (first, after) = (sorted.partition_point(|x| *x < low), sorted.partition_point(|x| *x <= low));
        let bounds = [first, after].into_iter().filter(|&at| at > 0 && at < sorted.len());
        edges.extend(bounds.map(|at| roundest(sorted[at - 1], sorted[at])));
    }
    edges.sort_by(f64::total_cmp);
    edges.dedup_by_key(|edge| sorted.partition_point(|x| x < edge));
    edges
}

/// The number with the fewest digits that is above `low` and at most `high`.
pub(crate) fn roundest(low: f64, high: f64) -> f64 {
    let largest = low.abs().max(high.abs()).log10().ceil() as i32;
    let steps = (largest - 12..=largest).rev().flat_map(|power| [(10.0, power - 1), (5.0, power - 1)]);
    let mut candidates = steps.map(|(step, power): (f64, i32)| {
        let scale = 10_f64.powi(power.abs());
        if power < 0 {
            (high * scale / step + 1e-9).floor() * step / scale
        } else {
            (high / scale / step).floor() * step * scale
        }
    });
    candidates.find(|candidate| *candidate > low && *candidate <= high).unwrap_or(high) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_is_as_round_as_it_can_be() {
        for (low, high, edge) in [(263.2, 268.9, 265.0), (0.21, 0.3, 0.3), (-3.0, 4.0, 0.0), (980.0, 1_430.0, 1_000.0)]
        {
            assert_eq!(roundest(low, high), edge);
        }
    }

    #[test]
    fn no_edge_parts_values_that_differ_by_a_rounding_error() {
        let numbers = (0..600).map(|n| f64::from(n % 7) / 10.0 + f64::from(n % 3 - 1) * 4e-7).collect_vec();
        let levels = Levels::of_numbers(&numbers, Type::Decimal).levels;
        assert!(levels.len() > 3 && levels[1..].iter().all(|it| it.label.len() <= 4), "{levels:?}");
    }

    #[test]
    fn a_common_value_gets_a_bin_of_its_own() {
        let numbers: Vec<f64> = (0..600).map(|n| if n % 3 == 0 { f64::from(n + 3) } else { 0.0 }).collect();
        assert_eq!(Levels::of_numbers(&numbers, Type::Integer).levels[0].rows, 400);
    }
}
