//! From the Arrow arrays that DuckDB returns to values and frames.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int64Type, IntervalMonthDayNano,
    IntervalMonthDayNanoType, IntervalUnit, TimeUnit, UInt64Type,
};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use chrono::{DateTime, NaiveDate};
use vouch_query::{Cells, Type, Value};

use crate::engine::frame::{ColumnBuilder, LARGEST_EXACT};

const SECONDS_IN_A_DAY: f64 = 86_400.0;

pub(super) fn type_of(data_type: &DataType) -> Type {
    match data_type {
        DataType::Boolean => Type::Boolean,
        // The sum of integers is a 128-bit integer, which arrives as a decimal with no fraction.
        DataType::Decimal128(_, 0) => Type::Integer,
        _ if data_type.is_integer() => Type::Integer,
        _ if data_type.is_numeric() => Type::Decimal,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Dictionary(..) | DataType::Null => Type::Text,
        DataType::Date32 => Type::Date,
        DataType::Timestamp(..) => Type::Timestamp,
        DataType::Time32(_) | DataType::Time64(_) => Type::Time,
        _ => Type::Other,
    }
}

pub(super) fn values(array: &ArrayRef) -> Result<Vec<Value>, ArrowError> {
    fn each<T>(cells: impl IntoIterator<Item = Option<T>>, value: impl Fn(T) -> Value) -> Vec<Value> {
        cells.into_iter().map(|cell| cell.map_or(Value::Null, &value)).collect()
    }
    Ok(match array.data_type() {
        DataType::Boolean => each(array.as_boolean(), Value::Bool),
        DataType::UInt64 => each(array.as_primitive::<UInt64Type>(), |n| {
            i64::try_from(n).map_or_else(|_| n.to_string().into(), Value::Int)
        }),
        whole if whole.is_integer() => each(cast(array, &DataType::Int64)?.as_primitive::<Int64Type>(), Value::Int),
        // By way of its digits, so that 0.1 does not become 0.10000000149.
        DataType::Float32 => {
            each(array.as_primitive::<Float32Type>(), |x| Value::Float(x.to_string().parse().unwrap_or(x.into())))
        }
        DataType::Float64 => each(array.as_primitive::<Float64Type>(), Value::Float),
        DataType::Decimal128(_, scale) => each(array.as_primitive::<Decimal128Type>(), |n| match i64::try_from(n) {
            Ok(whole) if *scale == 0 => Value::Int(whole),
            _ => Value::Float(n as f64 / 10f64.powi((*scale).into())),
        }),
        DataType::Utf8 => each(array.as_string::<i32>(), Value::from),
        DataType::Date32 => each(array.as_primitive::<Date32Type>(), |days| {
            NaiveDate::from_epoch_days(days).map_or_else(|| infinity(days.into()), Value::Date)
        }),
        DataType::Timestamp(unit, _) => each(cast(array, &DataType::Int64)?.as_primitive::<Int64Type>(), |ticks| {
            let per_second = ticks_per_second(*unit);
            let nanoseconds = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
            let moment = DateTime::from_timestamp(ticks.div_euclid(per_second), nanoseconds as u32);
            moment.map_or_else(|| infinity(ticks), |at| Value::Timestamp(at.naive_utc()))
        }),
        DataType::Interval(IntervalUnit::MonthDayNano) => {
            each(array.as_primitive::<IntervalMonthDayNanoType>(), interval)
        }
        _ => {
            let formatter =
                ArrayFormatter::try_new(array, &FormatOptions::new().with_null("NULL").with_display_error(true))?;
            let nulls = array.logical_nulls();
            let rows =
                (0..array.len()).map(|row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then_some(row));
            each(rows, |row| formatter.value(row).to_string().into())
        }
    })
}

/// Adds an array to a column of a frame. The common types skip the detour through [`Value`].
pub(super) fn extend(column: &mut ColumnBuilder, array: &ArrayRef) -> Result<(), ArrowError> {
    match (&mut column.cells, array.data_type()) {
        (Cells::Labels { .. }, DataType::Utf8) => {
            for cell in array.as_string::<i32>() {
                match cell {
                    Some(text) => column.push_text(text),
                    None => column.push(Value::Null),
                }
            }
        }
        (Cells::Numbers(numbers), DataType::Float64) => {
            let cells = array.as_primitive::<Float64Type>().iter();
            numbers.extend(cells.map(|x| x.filter(|x| x.is_finite()).unwrap_or(f64::NAN)));
        }
        (Cells::Numbers(numbers), DataType::Int64)
            if array.as_primitive::<Int64Type>().values().iter().all(|n| n.unsigned_abs() <= LARGEST_EXACT) =>
        {
            numbers.extend(array.as_primitive::<Int64Type>().iter().map(|n| n.map_or(f64::NAN, |n| n as f64)));
        }
        (Cells::Numbers(numbers), DataType::Date32) => {
            let finite = |days: &i32| days.unsigned_abs() < i32::MAX.unsigned_abs();
            let cells = array.as_primitive::<Date32Type>().iter();
            numbers.extend(
                cells.map(|days| days.filter(finite).map_or(f64::NAN, |days| f64::from(days) * SECONDS_IN_A_DAY)),
            );
        }
        _ => values(array)?.into_iter().for_each(|value| column.push(value)),
    }
    Ok(())
}

fn ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

fn infinity(sign: i64) -> Value {
    if sign < 0 { "-infinity" } else { "infinity" }.into()
}

/// As DuckDB writes one: `2 months 3 days 04:05:06`.
fn interval(span: IntervalMonthDayNano) -> Value {
    let counted = [(span.months, "month"), (span.days, "day")].into_iter().filter(|(count, _)| *count != 0);
    let mut parts: Vec<String> = counted
        .map(|(count, unit)| format!("{count} {unit}{}", if count.unsigned_abs() == 1 { "" } else { "s" }))
        .collect();
    if span.nanoseconds != 0 || parts.is_empty() {
        let sign = if span.nanoseconds < 0 { "-" } else { "" };
        let (seconds, fraction) =
            (span.nanoseconds.unsigned_abs() / 1_000_000_000, span.nanoseconds.unsigned_abs() % 1_000_000_000);
        let fraction = format!(".{fraction:09}");
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        parts.push(format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    parts.join(" ").into()
}
