//! How a column's cells are written in a sentence: as percentages, in millions, in a larger unit.

use vouch_query::Unit;

use super::amount::{Amount, Form};
use super::measure::Measure;
use super::text::Words;
use crate::numbers;

/// A unit in a column's name, a larger one in a sentence, and how many of the first make the second.
const CONVERSIONS: [(&str, &str, f64); 14] = [
    ("kwh", "mwh", 1e3),
    ("kwh", "gwh", 1e6),
    ("mwh", "gwh", 1e3),
    ("hours hrs", "days", 24.0),
    ("hours hrs", "minutes", 1.0 / 60.0),
    ("months", "years", 12.0),
    ("g grams", "kg kilos kilograms", 1e3),
    ("kg", "tonnes", 1e3),
    ("mm", "cm centimetres centimeters", 10.0),
    ("metres meters", "km kilometres kilometers", 1e3),
    ("ms milliseconds", "seconds", 1e3),
    ("sec secs seconds", "minutes", 60.0),
    ("min mins minutes", "hours", 60.0),
    ("days", "weeks", 7.0),
];

/// How a cell is written as a percentage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Fraction,
    Hundredths,
    /// A source's own percentages, all of them below one.
    Either,
    Never,
}

impl Measure {
    /// Is it a quotient, which may be given as a percentage whatever its name?
    pub fn is_quotient(&self) -> bool {
        self.scale == Scale::Fraction
    }

    pub fn as_fraction(&self, cell: f64) -> f64 {
        if self.scale == Scale::Hundredths { cell / 100.0 } else { cell }
    }

    /// What a cell is divided by to give it in the unit that follows a figure: grams as `kg`.
    fn conversion(&self, unit: &str) -> f64 {
        let converts =
            |(own, said, _): &(&'static str, &'static str, f64)| self.is_named(Words(own)) && Words(said).has(unit);
        CONVERSIONS.into_iter().find(converts).map_or(1.0, |(.., by)| by)
    }

    /// Would a writer put a cell of this column in that form?
    pub fn suits(&self, amount: &Amount) -> bool {
        match amount.form {
            _ if self.is_named(Words("rank rnk")) => amount.is_whole() && amount.size < 100.0,
            Form::Percent | Form::Fraction => self.is_rate && !self.is_correlation,
            Form::Points => self.is_rate || !self.is_count,
            _ if self.is_count => amount.is_whole(),
            Form::Times => self.is_difference,
            Form::Money => !self.is_rate,
            Form::Plain => !self.is_rate || amount.size <= 1.0 || self.scale == Scale::Hundredths,
        }
    }

    /// Does the cell round to the amount, whatever the words around it say of its sign?
    pub fn shows(&self, amount: &Amount, cell: f64) -> bool {
        if !cell.is_finite() || amount.sign.is_some_and(|sign| sign * cell < 0.0) {
            return false;
        }
        let size = cell.abs();
        let as_share = |whole: f64| {
            (matches!(self.scale, Scale::Fraction | Scale::Either) && amount.fits(size * whole))
                || (matches!(self.scale, Scale::Hundredths | Scale::Either) && amount.fits(size * whole / 100.0))
        };
        match amount.form {
            Form::Percent if self.is_factor => {
                let change = (cell - 1.0) * 100.0;
                amount.shift.map_or(amount.fits(size * 100.0), |sign| sign * change > 0.0 && amount.fits(change.abs()))
            }
            Form::Percent => as_share(100.0),
            Form::Fraction => as_share(1.0),
            Form::Points => as_share(100.0) || (!self.is_rate && amount.fits(size)),
            Form::Times if self.is_change && self.is_rate && amount.is_spelled => {
                amount.fits(1.0 + self.as_fraction(cell))
            }
            Form::Money if self.is_count => false,
            Form::Times | Form::Money | Form::Plain => {
                amount.fits(size / self.conversion(&amount.unit))
                    || (self.magnitude != 1.0 && amount.fits(size * self.magnitude))
            }
        }
    }

    /// The cell that would be written as exactly this amount.
    pub fn in_own_scale(&self, amount: &Amount) -> f64 {
        let size = amount.size * amount.sign.unwrap_or(1.0);
        match (amount.form, self.scale) {
            (Form::Percent | Form::Points, Scale::Fraction) => size / 100.0,
            (Form::Fraction, Scale::Hundredths) => size * 100.0,
            _ if size.abs() >= self.magnitude && self.magnitude > 1.0 => size / self.magnitude,
            _ => size,
        }
    }

    /// A cell, written in the form of the amount that stood for it.
    pub fn written_like(&self, amount: &Amount, symbol: &str, cell: f64) -> String {
        if self.is_factor && amount.form == Form::Percent && amount.shift.is_some() {
            return numbers::in_prose(cell - 1.0, &Unit::Share);
        }
        let unit = match (amount.form, self.scale) {
            (Form::Points, Scale::Fraction) => Unit::Points,
            (Form::Percent | Form::Fraction, Scale::Fraction) => Unit::Share,
            (Form::Percent | Form::Fraction, Scale::Hundredths | Scale::Either) => Unit::Percent,
            (Form::Money, _) if !self.is_count => Unit::Currency(symbol.into()),
            (Form::Times, _) if !self.is_count => Unit::Times,
            _ => Unit::Plain,
        };
        numbers::in_prose(cell, &unit)
    }
}
