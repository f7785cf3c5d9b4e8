//! Numbers that stand for "unknown", such as an age of `999`.

use crate::names::{self, WordList};
use crate::{Cells, Column, Frame, Role, Table};

/// A measure with fewer values is a scale or a code, on which any number may have a meaning.
pub const FEWEST_VALUES: u64 = 12;
/// Under such a name a negative number is a value like any other.
pub const SIGNED: WordList = WordList("difference change diff delta");
/// Sellers like their prices to end in nines.
const PRICED: WordList = WordList("price fare fee msrp");

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let has_many = |it: &Column| it.stats.as_ref().is_some_and(|stats| stats.distinct >= FEWEST_VALUES);
    for column in table.columns.iter_mut().filter(|it| it.role == Role::Level && has_many(it)) {
        if let Some(Cells::Numbers(values)) = frame.cells(&table.name, &column.name) {
            column.code = code(extremes(values), &names::terms(&column.name));
        }
    }
}

/// The lowest and the highest value, each with the nearest other value and how often it occurs.
pub type Extremes = [(f64, f64, usize); 2];

pub fn extremes(values: &[f64]) -> Extremes {
    let mut ends = [(f64::INFINITY, f64::INFINITY, 0); 2];
    for &value in values {
        for ((end, next, rows), value) in ends.iter_mut().zip([value, -value]) {
            if value < *end {
                (*next, *end, *rows) = (*end, value, 1);
            } else if value == *end {
                *rows += 1;
            } else if value < *next {
                *next = value;
            }
        }
    }
    [ends[0], (-ends[1].0, -ends[1].1, ends[1].2)]
}

fn is_all_nines(value: f64) -> bool {
    value.abs() >= 9.0 && 10_f64.powi((value.abs() + 1.0).log10().round() as i32) == value.abs() + 1.0
}

fn is_a_high_code(value: f64, terms: &[String]) -> bool {
    value > 9.0 && is_all_nines(value) && !PRICED.has_any(terms)
}

/// The least of a survey's codes such as `97`, `98` and `99`, where there are several, apart from all other values.
pub fn first_of_several(values: &[f64], [(low, ..), (high, next, _)]: Extremes, terms: &[String]) -> Option<f64> {
    let is_coded = is_a_high_code(high, terms) && next >= high - 2.0;
    let first = is_coded.then(|| values.iter().copied().filter(|it| *it >= high - 2.0).fold(high, f64::min))?;
    let most = values.iter().copied().filter(|it| *it < first).reduce(f64::max)?;
    (first.fract() == 0.0 && first - most >= most - low).then_some(first)
}

/// A value that looks like a code, repeats, and stands apart from all others.
pub fn code([(low, next_low, lows), (high, next_high, highs)]: Extremes, terms: &[String]) -> Option<f64> {
    let is_apart = |gap: f64| gap >= 0.5 * (next_high - next_low);
    if highs > 1 && is_a_high_code(high, terms) && is_apart(high - next_high) {
        return Some(high);
    }
    let is_a_code = lows > 1 && (low == -1.0 && !SIGNED.has_any(terms) || low < 0.0 && is_all_nines(low));
    (is_a_code && (next_low >= 0.0 || low < -9.0 && is_apart(next_low - low))).then_some(low)
}
