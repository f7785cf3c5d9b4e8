//! Dates and times in their usual spellings.
//!
//! Trying a list of `strftime` patterns on each cell would be several times slower than splitting the file, so the
//! fields are read once and then matched by their shape.

use chrono::NaiveDate;

use super::form::{Parsed, Quirks, Scalar};
use crate::DateOrder;

const SECOND: i64 = 1_000_000;
pub(super) const DAY: i64 = 86_400 * SECOND;
/// A two-digit year below this is in the 2000s, and any other in the 1900s.
pub(super) const CENTURY_TURNS_AT: u32 = 50;
/// Four digits outside these years are part of a code. 9999 often stands for "no end".
const YEARS: [std::ops::RangeInclusive<u32>; 3] = [1..=1, 1000..=2999, 9999..=9999];

/// In English, German, French and Spanish. Three or more letters of one stand for it.
const MONTHS: [&str; 12] = [
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// A way to write a moment as one number. Each is believed only within a range that few other numbers keep to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    /// 20240131
    Digits,
    /// 202401
    MonthDigits,
    SpreadsheetDays,
    JulianDays,
    UnixSeconds,
    UnixMilliseconds,
}

impl Count {
    pub fn moment(self, number: f64) -> Option<Scalar> {
        // The range, the count at the start of 1970, and the microseconds in one step.
        let (range, epoch, step) = match self {
            Self::Digits => {
                let digits = (number.fract() == 0.0 && (1900e4..2100e4).contains(&number)).then_some(number as u32)?;
                return midnight(digits / 10_000, digits / 100 % 100, digits % 100).map(Scalar::Narrow);
            }
            Self::MonthDigits => return Self::Digits.moment(number * 100.0 + 1.0).filter(|_| number.fract() == 0.0),
            Self::SpreadsheetDays => (25_569.0..60_000.0, 25_569.0, DAY),
            Self::JulianDays => (2_415_020.0..2_488_070.0, 2_440_587.5, DAY),
            Self::UnixSeconds => (6e8..2.6e9, 0.0, SECOND),
            Self::UnixMilliseconds => (6e11..2.6e12, 0.0, SECOND / 1_000),
        };
        // A fraction of a day is written with too few digits to mean less than a second.
        let grain = if step == DAY { SECOND } else { 1 };
        range.contains(&number).then(|| instant(((number - epoch) * (step / grain) as f64).round() as i64 * grain))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Digits => "year, month and day",
            Self::MonthDigits => "year and month",
            Self::SpreadsheetDays => "a spreadsheet's day numbers",
            Self::JulianDays => "Julian day numbers",
            Self::UnixSeconds => "seconds since 1970, in UTC",
            Self::UnixMilliseconds => "milliseconds since 1970, in UTC",
        }
    }
}

pub(super) fn read(text: &str, order: DateOrder) -> Option<Parsed<'_>> {
    let mut reader = Reader { rest: text, quirks: Quirks::NONE };
    let mut micros = reader.iso_date().or_else(|| reader.date(order))?;
    if !reader.rest.is_empty() {
        reader.take(|c| matches!(c, 'T' | ' ' | ','));
        reader.eat("at ");
        micros += reader.time()?;
        micros -= reader.offset()?;
    }
    reader.finish(instant(micros))
}

pub(super) fn read_short_month(text: &str) -> Option<Parsed<'_>> {
    let mut reader = Reader { rest: text, quirks: Quirks::MONTH_ONLY };
    let (Field::Month(month), _, _, year @ Field::Digits(_, 2)) =
        (reader.field()?, reader.gap(), reader.eat("'"), reader.field()?)
    else {
        return None;
    };
    let first = midnight(reader.year(year)?, month, 1)?;
    reader.finish(instant(first))
}

pub(super) fn read_time(text: &str) -> Option<Parsed<'_>> {
    let mut reader = Reader { rest: text, quirks: Quirks::NONE };
    let micros = reader.time()?;
    reader.finish(Scalar::Narrow(micros))
}

fn instant(micros: i64) -> Scalar {
    if micros % DAY == 0 { Scalar::Narrow(micros) } else { Scalar::Instant(micros) }
}

fn midnight(year: u32, month: u32, day: u32) -> Option<i64> {
    let date = NaiveDate::from_ymd_opt(year as i32, month, day)?;
    YEARS.iter().any(|years| years.contains(&year)).then(|| i64::from(date.to_epoch_days()) * DAY)
}

fn abbreviates(word: &str, names: &str) -> bool {
    word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
}

#[derive(Clone, Copy)]
enum Field {
    /// A number, and how many digits it was written with.
    Digits(u32, usize),
    Month(u32),
}

struct Reader<'a> {
    rest: &'a str,
    quirks: Quirks,
}

impl<'a> Reader<'a> {
    fn iso_date(&mut self) -> Option<i64> {
        let &[a, b, c, d, b'-', e, f, b'-', g, h, ..] = self.rest.as_bytes() else { return None };
        let number = |digits: &[u8]| {
            digits.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + u32::from(digit - b'0')))
        };
        let date = midnight(number(&[a, b, c, d])?, number(&[e, f])?, number(&[g, h])?)?;
        self.rest = &self.rest["yyyy-mm-dd".len()..];
        Some(date)
    }

    fn date(&mut self, order: DateOrder) -> Option<i64> {
        use Field::{Digits, Month};
        self.skip_weekday();
        // `2024M01` and `2024-M01`, as statistical offices write a month.
        if let Some((year, month)) = self.rest.split_once('M').filter(|(_, month)| month.len() == 2)
            && let (Ok(year), Ok(month)) = (year.trim_end_matches('-').parse(), month.parse())
        {
            self.rest = "";
            self.quirks.add(Quirks::MONTH_ONLY);
            return midnight(year, month, 1);
        }
        let (first, gap, second) = (self.field()?, self.gap(), self.field()?);
        if matches!(self.rest, "" | "月") {
            self.rest = "";
            self.quirks.add(Quirks::MONTH_ONLY);
            return match (first, gap, second) {
                (Digits(year, 4), "-" | "/", Digits(month, 2)) | (Digits(year, 4), "年", Digits(month, _)) => {
                    midnight(year, month, 1)
                }
                (Digits(month, 1..=2), "/", Digits(year, 4)) | (Month(month), _, Digits(year, 4)) => {
                    midnight(year, month, 1)
                }
                _ => None,
            };
        }
        let (second_gap, third) = (self.gap(), self.field()?);
        self.eat("日");
        let is_punctuated = (gap == second_gap && matches!(gap.trim_end(), "-" | "/" | ".")) || gap == "年";
        let (year, month, day) = match (first, second, third) {
            (Digits(_, 4), Digits(month, 1..=2), Digits(day, 1..=2)) if is_punctuated => (first, month, day),
            (Digits(_, 4), Month(month), Digits(day, 1..=2)) => (first, month, day),
            (Digits(day, 1..=2), Month(month), _) | (Month(month), Digits(day, 1..=2), _) => (third, month, day),
            // 1.2.10 is a version, but 1/2/10 and 01.02.10 are dates.
            (Digits(a, wide_a @ 1..=2), Digits(b, wide_b @ 1..=2), Digits(_, wide_year))
                if is_punctuated && (gap == "/" || wide_year == 4 || wide_a + wide_b == 4) =>
            {
                self.quirks.add(Quirks::ORDERED);
                if order == DateOrder::DayFirst { (third, b, a) } else { (third, a, b) }
            }
            _ => return None,
        };
        midnight(self.year(year)?, month, day)
    }

    fn year(&mut self, field: Field) -> Option<u32> {
        match field {
            Field::Digits(year, 4) => Some(year),
            Field::Digits(year, 2) => {
                self.quirks.add(Quirks::SHORT_YEAR);
                Some(year + if year < CENTURY_TURNS_AT { 2000 } else { 1900 })
            }
            _ => None,
        }
    }

    fn skip_weekday(&mut self) {
        let start = self.rest;
        let word = self.take(char::is_alphabetic);
        if word.is_empty() || !abbreviates(&word.to_lowercase(), WEEKDAYS) {
            self.rest = start;
        } else {
            self.gap();
        }
    }

    fn field(&mut self) -> Option<Field> {
        if let Some((number, digits)) = self.digits() {
            ["st", "nd", "rd", "th"].iter().any(|ordinal| self.eat(ordinal));
            return Some(Field::Digits(number, digits));
        }
        let word = self.take(char::is_alphabetic).to_lowercase();
        MONTHS.iter().position(|names| abbreviates(&word, names)).map(|at| Field::Month(at as u32 + 1))
    }

    fn gap(&mut self) -> &'a str {
        self.take(|c| matches!(c, '-' | '/' | '.' | ',' | ' ' | '年' | '月'))
    }

    /// Microseconds since midnight.
    fn time(&mut self) -> Option<i64> {
        let (mut hour, 1..=2) = self.digits()? else { return None };
        let minute = self.sixtieths()?;
        let second = if self.rest.starts_with(':') { self.sixtieths()? } else { 0 };
        let mut micros = 0;
        if self.eat(".") || self.eat(",") {
            let fraction = self.take(|c| c.is_ascii_digit());
            let (kept, dropped) = fraction.split_at(fraction.len().min(6));
            micros = kept.parse::<i64>().ok()? * 10_i64.pow(6 - kept.len() as u32);
            if dropped.bytes().any(|digit| digit != b'0') {
                self.quirks.add(Quirks::NANOSECONDS);
            }
        }
        self.take(char::is_whitespace);
        if let Some(half) = ["am", "a.m.", "pm", "p.m."].iter().position(|half| self.eat(half)) {
            hour = (hour <= 12).then_some(hour % 12 + if half < 2 { 0 } else { 12 })?;
        }
        (hour < 24).then(|| i64::from(hour * 3_600 + minute * 60 + second) * SECOND + micros)
    }

    fn sixtieths(&mut self) -> Option<u32> {
        self.eat(":").then_some(())?;
        self.digits().filter(|(number, digits)| *number < 60 && *digits == 2).map(|(number, _)| number)
    }

    /// Microseconds ahead of UTC.
    fn offset(&mut self) -> Option<i64> {
        self.take(char::is_whitespace);
        ["z", "utc", "gmt"].iter().any(|zone| self.eat(zone));
        let Some(sign) = [("+", 1), ("-", -1)].iter().find(|(sign, _)| self.eat(sign)) else { return Some(0) };
        let (hours, minutes) = match self.digits()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 1..=2) => (hours, if self.rest.starts_with(':') { self.sixtieths()? } else { 0 }),
            _ => return None,
        };
        if hours + minutes > 0 {
            self.quirks.add(Quirks::OFFSET);
        }
        (hours < 24 && minutes < 60).then(|| sign.1 * i64::from(hours * 3_600 + minutes * 60) * SECOND)
    }

    fn digits(&mut self) -> Option<(u32, usize)> {
        let count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(count);
        let number = (1..=4)
            .contains(&count)
            .then(|| digits.bytes().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')))?;
        self.rest = rest;
        Some((number, count))
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Passes over `word` if it comes next, in either case.
    fn eat(&mut self, word: &str) -> bool {
        let found = self.rest.split_at_checked(word.len()).filter(|(next, _)| next.eq_ignore_ascii_case(word));
        found.map(|(_, rest)| self.rest = rest).is_some()
    }

    fn finish(self, value: Scalar) -> Option<Parsed<'static>> {
        self.rest.is_empty().then_some(Parsed { value, unit: "", quirks: self.quirks })
    }
}
