//! How the cells of one column are written, so that they line up and read alike.

use chrono::{Datelike, NaiveDateTime, NaiveTime, Timelike};
use itertools::Itertools;
use vouch_evidence::{Evidence, numbers};
use vouch_query::{Unit, Value, names};

use crate::plain::clean;

/// Past this many decimals, a column of tiny numbers is written with exponents.
const MOST_DECIMALS: usize = 10;
/// Past this size, the digits of a floating number are no longer its own.
const LARGEST_IN_FULL: f64 = 1e16;
/// Below this size, leading zeros are too many to count.
const SMALLEST_IN_FULL: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Rounded, in the column's unit, with periods by their names.
    Readable,
    /// As the query gave it, for someone who checks.
    Exact,
}

/// The period that each moment of a column stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    Second,
    Minute,
    Day,
    Month,
    Quarter,
    Year,
}

impl Grain {
    /// The coarsest period that all the moments start, unless the column's name speaks of a finer one.
    fn of(name: &str, moments: &[NaiveDateTime]) -> Self {
        let started = |at: &NaiveDateTime| match (at.time() == NaiveTime::MIN, at.day(), at.month0()) {
            (false, ..) if at.second() != 0 => Self::Second,
            (false, ..) => Self::Minute,
            (true, 2.., _) => Self::Day,
            (true, _, 0) => Self::Year,
            (true, _, 3 | 6 | 9) => Self::Quarter,
            _ => Self::Month,
        };
        let named = names::words(name).iter().rev().find_map(|word| match word.as_str() {
            "day" | "week" => Some(Self::Day),
            "month" => Some(Self::Month),
            "quarter" => Some(Self::Quarter),
            "year" => Some(Self::Year),
            _ => None,
        });
        // One or two dates may start a month by chance.
        let coarsest = named.unwrap_or(if moments.iter().unique().nth(2).is_some() { Self::Year } else { Self::Day });
        moments.iter().map(started).fold(coarsest, Self::min)
    }

    pub fn name(self, at: NaiveDateTime) -> String {
        let pattern = match self {
            Self::Quarter => return format!("Q{} {}", at.month0() / 3 + 1, at.year()),
            Self::Year => "%Y",
            Self::Month => "%b %Y",
            Self::Day => "%-d %b %Y",
            Self::Minute => "%-d %b %Y %H:%M",
            Self::Second => "%-d %b %Y %H:%M:%S",
        };
        at.format(pattern).to_string()
    }
}

#[derive(Clone, Debug)]
pub struct Format {
    pub unit: Unit,
    pub grain: Grain,
    pub is_number: bool,
    precision: Precision,
    decimals: usize,
}

impl Format {
    pub fn new(evidence: &Evidence, column: usize, precision: Precision) -> Self {
        let cells = || evidence.rows.iter().filter_map(|row| row.get(column));
        let numbers: Vec<f64> = cells().filter_map(Value::as_f64).filter(|number| number.is_finite()).collect();
        let moments: Vec<NaiveDateTime> = cells().filter_map(Value::as_timestamp).collect();
        let name = evidence.columns.get(column).map_or("", String::as_str);
        let aggregated = evidence.analysis.outputs.get(column).is_some_and(|output| output.aggregated);
        let is_whole = cells().all(|cell| !matches!(cell, Value::Float(_)));
        let unit = match evidence.units.get(column).cloned().unwrap_or_default() {
            // Whole numbers of no known meaning may be years or ids, which take no thousands marks.
            Unit::Plain if is_whole && (!aggregated || names::words(name).contains(&"year".into())) => Unit::Label,
            _ if precision == Precision::Exact && is_whole => Unit::Label,
            _ if precision == Precision::Exact => Unit::Plain,
            unit => unit,
        };
        let decimals = decimals(&numbers, &unit, precision);
        Self { unit, grain: Grain::of(name, &moments), is_number: !numbers.is_empty(), precision, decimals }
    }

    pub fn cell(&self, value: &Value) -> String {
        match (value, value.as_f64(), value.as_timestamp()) {
            (Value::Null, ..) if self.precision == Precision::Exact => "NULL".into(),
            (Value::Null, ..) => if self.is_number { "–" } else { "(missing)" }.into(),
            (Value::Text(text), ..) if text.trim().is_empty() && self.precision == Precision::Readable => {
                "(blank)".into()
            }
            (_, Some(number), _) if self.unit != Unit::Label => self.number(number),
            (_, _, Some(at)) if self.precision == Precision::Readable => self.grain.name(at),
            _ => clean(&value.to_string()),
        }
    }

    pub fn number(&self, number: f64) -> String {
        let scaled = number * scale(&self.unit);
        let vanishes = scaled != 0.0 && scaled.abs() < 0.5 * 10_f64.powi(-(self.decimals as i32));
        if !number.is_finite() || number.abs() >= LARGEST_IN_FULL || (vanishes && self.precision == Precision::Exact) {
            return format!("{number:.3e}");
        }
        let digits = match self.precision {
            Precision::Readable if vanishes => two_digits(scaled),
            Precision::Readable => numbers::grouped(scaled, self.decimals),
            Precision::Exact => format!("{scaled:.*}", self.decimals),
        };
        with_unit(&digits, &self.unit)
    }
}

/// A number that its column's decimals would show as zero.
fn two_digits(number: f64) -> String {
    let short = format!("{number:.1e}");
    match short.parse::<f64>() {
        Ok(rounded) if rounded.abs() >= SMALLEST_IN_FULL => rounded.to_string(),
        _ => short,
    }
}

/// What a cell is multiplied by to be written in its unit.
pub fn scale(unit: &Unit) -> f64 {
    if matches!(unit, Unit::Share | Unit::Points) { 100.0 } else { 1.0 }
}

/// Digits with the sign of their unit. A unit that is a word stands in the column's title.
pub fn with_unit(digits: &str, unit: &Unit) -> String {
    match unit {
        Unit::Share | Unit::Percent => format!("{digits}%"),
        Unit::Times => format!("{digits}×"),
        Unit::Currency(symbol) => match digits.strip_prefix('-') {
            Some(size) => format!("-{}{size}", clean(symbol)),
            None => format!("{}{digits}", clean(symbol)),
        },
        _ => digits.into(),
    }
}

/// A column's name for a reader, with its unit where that is a word.
pub fn title(name: &str, unit: &Unit) -> String {
    let title = crate::plain::titled(name);
    let word = match unit {
        Unit::Named(word) => clean(word),
        Unit::Points => "points".into(),
        _ => return title,
    };
    if names::words(name).contains(&word.to_lowercase()) { title } else { format!("{title} ({word})") }
}

/// The fewest decimals that lose nothing, up to what a typical number of the column deserves.
fn decimals(numbers: &[f64], unit: &Unit, precision: Precision) -> usize {
    let mut sizes: Vec<f64> = numbers.iter().map(|n| (n * scale(unit)).abs()).filter(|size| *size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    let Some(typical) = sizes.get(sizes.len() / 4) else { return 0 };
    let for_digits =
        |digits: i32| (digits - 1 - typical.log10().floor() as i32).clamp(0, MOST_DECIMALS as i32) as usize;
    let most = match (precision, unit) {
        (Precision::Exact, _) => for_digits(6).max(4),
        (_, Unit::Share | Unit::Percent | Unit::Points) => for_digits(2).max(1),
        _ if *typical >= 1000.0 => 0,
        _ => for_digits(3).max(2),
    };
    let is_round_at = |decimals: usize| {
        let shifted = |size: &f64| size * 10_f64.powi(decimals as i32);
        sizes.iter().map(shifted).all(|size| (size - size.round()).abs() <= (size * 1e-11).min(1e-3))
    };
    match (0..most).find(|decimals| is_round_at(*decimals)).unwrap_or(most) {
        1 if matches!(unit, Unit::Currency(_)) => 2,
        decimals => decimals,
    }
}

#[cfg(test)]
mod tests {
    use chrono::NaiveDate;

    use super::*;

    fn written(name: &str, unit: Unit, precision: Precision, cells: Vec<Value>) -> Vec<String> {
        let rows = cells.iter().map(|cell| vec![cell.clone()]).collect();
        let evidence = Evidence { columns: vec![name.into()], units: vec![unit], rows, ..Evidence::default() };
        let format = Format::new(&evidence, 0, precision);
        cells.iter().map(|cell| format.cell(cell)).collect()
    }

    #[test]
    fn a_column_shares_its_decimals() {
        let readable = |unit, cells: &[f64]| {
            written("x", unit, Precision::Readable, cells.iter().map(|cell| Value::Float(*cell)).collect())
        };
        assert_eq!(readable(Unit::Share, &[0.18, 0.1076]), ["18.0%", "10.8%"]);
        assert_eq!(readable(Unit::Currency("$".into()), &[-4.5, 12.0]), ["-$4.50", "$12.00"]);
        assert_eq!(readable(Unit::Plain, &[725_457.82, 391_721.9]), ["725,458", "391,722"]);
        assert_eq!(readable(Unit::Plain, &[0.000_123_4, 0.002]), ["0.000123", "0.002000"]);
    }

    #[test]
    fn only_zero_is_written_as_zero() {
        let first = |unit, small: f64, usual: f64| {
            let cells = [small, usual, usual, usual, usual].map(Value::Float).to_vec();
            written("x", unit, Precision::Readable, cells).remove(0)
        };
        assert_eq!(first(Unit::Plain, 7e-83, 0.0312), "7.0e-83");
        assert_eq!(first(Unit::Currency("$".into()), -0.4321, 5_000.0), "-$0.43");
        assert_eq!(first(Unit::Share, 0.000_12, 0.255), "0.012%");
        assert_eq!(first(Unit::Plain, 0.0, 0.25), "0.00");
    }

    #[test]
    fn exact_cells_keep_their_digits() {
        let cells = vec![2_297_200.860_3.into(), 1e-12.into(), Value::Null, 50.0.into(), 60.0.into()];
        assert_eq!(written("x", Unit::Share, Precision::Exact, cells)[..3], ["2297200.8603", "1.000e-12", "NULL"]);
        assert_eq!(written("id", Unit::Plain, Precision::Exact, vec![i64::MAX.into()]), [i64::MAX.to_string()]);
    }

    #[test]
    fn two_januaries_are_months_when_the_column_says_so() {
        let januaries = || [2023, 2024].map(|year| NaiveDate::from_ymd_opt(year, 1, 1).unwrap().into()).to_vec();
        assert_eq!(written("month", Unit::Plain, Precision::Readable, januaries()), ["Jan 2023", "Jan 2024"]);
        assert_eq!(written("year", Unit::Plain, Precision::Readable, januaries()), ["2023", "2024"]);
        assert_eq!(written("signed", Unit::Plain, Precision::Readable, januaries())[0], "1 Jan 2023");
    }
}
