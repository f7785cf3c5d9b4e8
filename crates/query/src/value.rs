//! One cell, its type, and the unit that it is shown in.

use std::fmt;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Boolean,
    Integer,
    /// Any number with a fraction, exact or floating.
    Decimal,
    #[default]
    Text,
    Date,
    Timestamp,
    /// A time of day. Its cells are text.
    Time,
    /// Lists, JSON, intervals and the like. Their cells are text.
    Other,
}

impl Type {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal)
    }

    pub fn is_moment(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }
}

/// What a number stands for, which decides how it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Plain,
    Count,
    /// A year, an id or a code: written as it is, with no rounding or thousands marks.
    Label,
    /// A fraction of one: 0.18 is written `18%`.
    Share,
    /// Already in hundredths: 18 is written `18%`.
    Percent,
    /// A difference of two shares: 0.06 is written `6 points`.
    Points,
    /// A ratio: 2.4 is written `2.4 times`.
    Times,
    /// Money, with the symbol that the source used.
    Currency(String),
    /// A word that follows the number, in the plural: `days`, `kg`.
    Named(String),
}

impl Unit {
    /// The unit of a difference between two values in this one.
    pub fn of_a_difference(&self) -> Self {
        match self {
            Self::Share => Self::Points,
            Self::Percent => Self::Named("points".into()),
            Self::Times => Self::Plain,
            other => other.clone(),
        }
    }
}

/// Dates are ISO text in JSON, so one that is read back is [`Value::Text`] until [`Value::with_type`] restores it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Date(NaiveDate),
    /// In UTC where the source gave an offset.
    Timestamp(NaiveDateTime),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(n) => Some(n as f64),
            Self::Float(x) => Some(x),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_timestamp(&self) -> Option<NaiveDateTime> {
        match self {
            Self::Date(day) => Some(day.and_time(NaiveTime::MIN)),
            Self::Timestamp(moment) => Some(*moment),
            _ => None,
        }
    }

    pub fn as_date(&self) -> Option<NaiveDate> {
        self.as_timestamp().map(|moment| moment.date())
    }

    /// Restores a date or timestamp from its ISO text.
    pub fn with_type(self, ty: Type) -> Self {
        match (&self, ty) {
            (Self::Text(text), Type::Date) => text.parse().map_or(self, Self::Date),
            (Self::Text(text), Type::Timestamp) => text.parse().map_or(self, Self::Timestamp),
            _ => self,
        }
    }

    /// The value behind one of [`crate::Cells::Numbers`].
    pub fn from_number(number: f64, ty: Type) -> Self {
        let moment = || DateTime::from_timestamp_micros((number * 1e6).round() as i64).map(|at| at.naive_utc());
        match ty {
            _ if number.is_nan() => Self::Null,
            Type::Integer => Self::Int(number as i64),
            Type::Date => moment().map_or(Self::Null, |at| Self::Date(at.date())),
            Type::Timestamp => moment().map_or(Self::Null, Self::Timestamp),
            Type::Time => moment().map_or(Self::Null, |at| Self::Text(at.time().to_string())),
            _ => Self::Float(number),
        }
    }
}

/// As the data spells it, unrounded. Null is empty.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(n) => n.fmt(f),
            Self::Float(x) => x.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Date(day) => day.fmt(f),
            Self::Timestamp(moment) => moment.fmt(f),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i32 => Int, i64 => Int, f64 => Float, &str => Text, String => Text);
value_from!(NaiveDate => Date, NaiveDateTime => Timestamp);
