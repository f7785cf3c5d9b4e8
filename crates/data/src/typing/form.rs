//! The ways in which a cell can spell a value.

use std::borrow::Cow;

use vouch_query::{Type, calendar};

use super::missing;
use super::moment::{self, Count};
use super::number::{self, DecimalMark};
use crate::DateOrder;

/// A cell as a reader found it. Readers write dates, times and booleans as ISO text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Empty,
    Text(&'a str),
    Int(i64),
    Float(f64),
}

/// What a cell looks like by itself, which is enough to tell a header from the rows below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Missing,
    Word,
    Number,
    /// A date, a time or a boolean.
    Other,
}

impl<'a> Cell<'a> {
    pub fn is_empty(self) -> bool {
        self == Self::Empty
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) => text.into(),
            Self::Int(n) => n.to_string().into(),
            Self::Float(x) => x.to_string().into(),
        }
    }

    pub fn shape(self) -> Shape {
        match Form::ALL.iter().find(|form| {
            !matches!(form, Form::Counted(_) | Form::ShortMonth | Form::YearSpan) && form.read(self).is_some()
        }) {
            Some(Form::Number(_)) => Shape::Number,
            Some(_) => Shape::Other,
            None if missing::among_values(self) => Shape::Missing,
            None => Shape::Word,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// `2009-10` as a season or a financial year, which would otherwise pass for a month. It stays text.
    YearSpan,
    /// A moment written as one number.
    Counted(Count),
    Number(DecimalMark),
    Moment(DateOrder),
    /// `Jan-24`, as a spreadsheet shows a month. Only a heading can say that it is not a day.
    ShortMonth,
    Time,
    Boolean,
}

impl Form {
    /// A column takes the first of these that all of its cells fit.
    pub const ALL: [Self; 14] = [
        Self::YearSpan,
        Self::Counted(Count::Digits),
        Self::Counted(Count::MonthDigits),
        Self::Counted(Count::SpreadsheetDays),
        Self::Counted(Count::JulianDays),
        Self::Counted(Count::UnixSeconds),
        Self::Counted(Count::UnixMilliseconds),
        Self::Number(DecimalMark::Point),
        Self::Number(DecimalMark::Comma),
        Self::Moment(DateOrder::DayFirst),
        Self::Moment(DateOrder::MonthFirst),
        Self::ShortMonth,
        Self::Time,
        Self::Boolean,
    ];

    #[inline]
    pub fn read(self, cell: Cell<'_>) -> Option<Parsed<'_>> {
        match (self, cell) {
            (Self::Number(mark), Cell::Text(text)) => number::read(text, mark),
            (Self::Number(_), Cell::Int(n)) => Some(Parsed::new(Scalar::Narrow(n))),
            (Self::Number(_), Cell::Float(x)) => Scalar::number(x).map(Parsed::new),
            (Self::Moment(order), Cell::Text(text)) => moment::read(text, order),
            (Self::YearSpan, Cell::Text(text)) => {
                calendar::first_of_two_years(text).map(|year| Parsed::new(Scalar::Narrow(year.into())))
            }
            (Self::ShortMonth, Cell::Text(text)) => moment::read_short_month(text),
            (Self::Time, Cell::Text(text)) => moment::read_time(text),
            (Self::Boolean, Cell::Text(text)) => {
                let place = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word))?;
                Some(Parsed::new(Scalar::Narrow(place as i64)))
            }
            (Self::Counted(count), _) => {
                let number = Self::Number(DecimalMark::Point).read(cell).filter(Parsed::is_plain)?;
                count.moment(number.value.as_f64()).map(Parsed::new)
            }
            _ => None,
        }
    }

    /// The form that fits many of the same cells, and gives some of them another value.
    pub fn rival(self) -> Option<Self> {
        match self {
            Self::Number(DecimalMark::Point) => Some(Self::Number(DecimalMark::Comma)),
            Self::Number(DecimalMark::Comma) => Some(Self::Number(DecimalMark::Point)),
            Self::Moment(DateOrder::DayFirst) => Some(Self::Moment(DateOrder::MonthFirst)),
            Self::Moment(DateOrder::MonthFirst) => Some(Self::Moment(DateOrder::DayFirst)),
            _ => None,
        }
    }

    /// False for a cell that the rival is sure to read alike, which spares reading most cells twice.
    #[inline]
    pub fn can_differ(self, cell: Cell<'_>, parsed: &Parsed<'_>) -> bool {
        match (self, cell) {
            (Self::Number(_), Cell::Text(text)) => text.bytes().any(|byte| matches!(byte, b'.' | b',')),
            _ => parsed.quirks.has(Quirks::ORDERED),
        }
    }

    pub fn ty(self, is_wide: bool) -> Type {
        match (self, is_wide) {
            (Self::Number(_), false) => Type::Integer,
            (Self::Number(_), true) => Type::Decimal,
            (Self::Moment(_) | Self::Counted(_), false) => Type::Date,
            (Self::Moment(_) | Self::Counted(_), true) => Type::Timestamp,
            (Self::YearSpan, _) => Type::Text,
            (Self::ShortMonth, _) => Type::Date,
            (Self::Time, _) => Type::Time,
            (Self::Boolean, _) => Type::Boolean,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parsed<'a> {
    pub value: Scalar,
    /// The currency, percent sign or unit beside a number, or nothing.
    pub unit: &'a str,
    pub quirks: Quirks,
}

impl Parsed<'_> {
    pub fn new(value: Scalar) -> Self {
        Self { value, unit: "", quirks: Quirks::NONE }
    }

    pub fn is_plain(&self) -> bool {
        self.unit.is_empty() && self.quirks == Quirks::NONE
    }
}

/// Dates and times are counted in microseconds, from 1970 or from midnight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    /// A whole number, a date with no time, a time of day or a boolean.
    Narrow(i64),
    Fraction(f64),
    Instant(i64),
}

impl Scalar {
    pub fn number(x: f64) -> Option<Self> {
        let is_whole = x.abs() < 10f64.powi(number::MOST_DIGITS as i32) && (x as i64) as f64 == x;
        x.is_finite().then_some(if is_whole { Self::Narrow(x as i64) } else { Self::Fraction(x) })
    }

    pub fn is_wide(self) -> bool {
        !matches!(self, Self::Narrow(_))
    }

    pub fn as_i64(self) -> i64 {
        match self {
            Self::Narrow(n) | Self::Instant(n) => n,
            Self::Fraction(x) => x as i64,
        }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Narrow(n) | Self::Instant(n) => n as f64,
            Self::Fraction(x) => x,
        }
    }
}

/// A set of the liberties taken in reading a cell. Each is told in the notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Quirks(u8);

impl Quirks {
    pub const NONE: Self = Self(0);
    pub const THOUSANDS: Self = Self(1);
    pub const DECIMAL_COMMA: Self = Self(1 << 1);
    pub const ACCOUNTING_NEGATIVE: Self = Self(1 << 2);
    /// The order of day and month had to be known.
    pub const ORDERED: Self = Self(1 << 3);
    pub const SHORT_YEAR: Self = Self(1 << 4);
    pub const MONTH_ONLY: Self = Self(1 << 5);
    pub const OFFSET: Self = Self(1 << 6);
    pub const NANOSECONDS: Self = Self(1 << 7);

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
