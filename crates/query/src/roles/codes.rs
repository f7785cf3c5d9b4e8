//! Numbers that stand for "unknown", such as an age of `999`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::names::{self, WordList};
use crate::plan::Comparison;
use crate::{Cells, Column, Frame, Role, Table};

/// A measure with fewer values is a scale, on which `-1` may have a meaning.
pub const FEWEST_VALUES: u64 = 12;
/// With fewer than this, no value stands apart from the others.
const FEWEST_ON_A_SCALE: u64 = 4;
/// Under such a name a negative number is a value like any other.
pub const SIGNED: WordList = WordList("difference change diff delta");
/// Sellers like their prices to end in nines.
const PRICED: WordList = WordList("price fare fee msrp");
/// Among people who are all well above zero in one of these, a zero was never measured.
const OF_A_BODY: WordList = WordList("age bmi height glucose");
const WELL_ABOVE_ZERO: f64 = 10.0;

/// One number, or the least of a survey's several, such as `97`, `98` and `99`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Code(pub f64);

impl Code {
    /// A value that looks like a code, repeats, and stands apart from all others. `values` are some of the column's, and
    /// `ends` their extremes.
    pub fn among(values: &[f64], ends: Extremes, column: &Column) -> Option<Self> {
        let (distinct, terms) = (column.stats.as_ref()?.distinct, names::terms(&column.name));
        let [(low, next_low, lows), (high, next_high, highs)] = ends;
        let is_a_scale = distinct < FEWEST_VALUES;
        let is_apart = |gap: f64| gap >= if is_a_scale { 5.0 } else { 0.5 } * (next_high - next_low);
        let is_low_code = match low {
            0.0 => !is_a_scale && next_low >= WELL_ABOVE_ZERO && terms.last().is_some_and(|it| OF_A_BODY.has(it)),
            -1.0 => !is_a_scale && next_low >= 0.0 && !SIGNED.has_any(&terms),
            _ => low < 0.0 && is_all_nines(low) && (next_low >= 0.0 || low < -9.0 && is_apart(next_low - low)),
        };
        let is_high_code = high > 9.0 && is_all_nines(high) && !PRICED.has_any(&terms);
        match () {
            () if distinct < FEWEST_ON_A_SCALE => None,
            () if is_high_code && highs > 1 && is_apart(high - next_high) => Some(Self(high)),
            () if is_low_code && lows > 1 => Some(Self(low)),
            () if is_high_code => first_of_several(values, ends, is_a_scale).map(Self),
            () => None,
        }
    }

    pub fn is_several(self) -> bool {
        self.0 > 0.0 && !is_all_nines(self.0)
    }

    pub fn marks(self, value: f64) -> bool {
        if self.is_several() { value >= self.0 } else { value == self.0 }
    }

    /// How a real value compares with its number.
    pub fn of_real_values(self) -> Comparison {
        if self.is_several() { Comparison::Less } else { Comparison::NotEqual }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, if self.is_several() { " or more" } else { "" })
    }
}

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    for column in table.columns.iter_mut().filter(|it| it.role == Role::Level) {
        if let Some(Cells::Numbers(values)) = frame.cells(&table.name, &column.name) {
            column.code = Code::among(values, extremes(values), column);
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

/// The least of the two or three highest values, where they are neighbours and apart from all others.
fn first_of_several(values: &[f64], [(low, ..), (high, next, _)]: Extremes, is_a_scale: bool) -> Option<f64> {
    let last_three = || values.iter().copied().filter(|it| *it >= high - 2.0);
    let first = (next >= high - 2.0).then(|| last_three().fold(high, f64::min))?;
    let most = values.iter().copied().filter(|it| *it < first).reduce(f64::max).filter(|most| *most > low)?;
    (first.fract() == 0.0 && first - most >= if is_a_scale { 5.0 } else { 1.0 } * (most - low)).then_some(first)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::Stats;

    fn code_in(name: &str, real: impl Iterator<Item = i32>, extra: &[f64]) -> Option<String> {
        let values = real.map(f64::from).chain(extra.iter().copied()).collect_vec();
        let distinct = values.iter().unique_by(|it| it.to_bits()).count() as u64;
        let stats = Some(Stats { distinct, ..Stats::default() });
        let column = Column { name: name.into(), stats, ..Column::default() };
        Code::among(&values, extremes(&values), &column).map(|code| code.to_string())
    }

    #[test]
    fn finds_codes_that_stand_apart() {
        for code in [999.0, -1.0, -99.0, 0.0] {
            assert_eq!(code_in("age", 18..78, &[code, f64::NAN, code]), Some(code.to_string()));
        }
        assert_eq!(code_in("weight", 20..220, &[999.0; 3]).unwrap(), "999");
    }

    #[test]
    fn finds_codes_beside_a_short_scale() {
        assert_eq!(code_in("trust", 1..6, &[99.0, 99.0]).unwrap(), "99");
        assert_eq!(code_in("trust", 1..8, &[98.0, 99.0]).unwrap(), "98 or more");
        assert_eq!(code_in("trust", 0..5, &[-9.0, -9.0]).unwrap(), "-9");
    }

    #[test]
    fn leaves_values_that_may_be_meant() {
        assert_eq!(code_in("unit_price", 20..220, &[999.0; 3]), None);
        assert_eq!(code_in("age", 18..78, &[95.0, 99.0, 99.0]), None);
        assert_eq!(code_in("age", 18..78, &[-0.5, -1.0, -1.0]), None);
        assert_eq!(code_in("age", 0..78, &[0.0]), None);
        assert_eq!(code_in("mood", -1..3, &[-1.0]), None);
        assert_eq!(code_in("seats", [10, 25, 50].into_iter(), &[99.0, 99.0]), None);
        assert_eq!(code_in("confidence", [80, 90, 95].into_iter(), &[98.0, 99.0, 99.0]), None);
    }
}
