//! Computes a plan's expression for each row of a frame, so that the search and the proof share one definition.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use vouch_query::plan::{Comparison, Function, Operator, Part};
use vouch_query::{Cells, Expr, Frame, Value};

pub(crate) const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// Numbers as in [`Cells::Numbers`], with 1 and 0 for a condition. None for what only an engine can compute.
pub(crate) fn evaluate(expr: &Expr, frame: &Frame) -> Option<Vec<f64>> {
    let of = |inner: &Expr| evaluate(inner, frame);
    let map = |inner: &Expr, apply: &dyn Fn(f64) -> f64| {
        Some(of(inner)?.into_iter().map(|x| if x.is_nan() { x } else { apply(x) }).collect())
    };
    let zip = |a: &Expr, b: &Expr, apply: &dyn Fn(f64, f64) -> f64| {
        let pairs = of(a)?.into_iter().zip(of(b)?);
        Some(pairs.map(|(a, b)| if a.is_nan() || b.is_nan() { f64::NAN } else { apply(a, b) }).collect())
    };
    match expr {
        Expr::Column(at) => match frame.cells(&at.table, &at.column)? {
            Cells::Numbers(numbers) => {
                Some(numbers.iter().map(|x| if x.is_finite() { *x } else { f64::NAN }).collect())
            }
            Cells::Labels { .. } => None,
        },
        Expr::Literal(value) => Some(vec![number_of(value)?; frame.rows]),
        Expr::Arithmetic(a, operator, b) => zip(a, b, &|a, b| match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide if b == 0.0 => f64::NAN,
            Operator::Divide => a / b,
        }),
        Expr::Compare(a, comparison, b) => {
            let by_label = match &**b {
                Expr::Literal(value) => {
                    by_label(a, frame, |label| holds(*comparison, label.to_string(), value.to_string()))
                }
                _ => None,
            };
            by_label.or_else(|| zip(a, b, &|a, b| holds(*comparison, a, b).into()))
        }
        Expr::In(inner, values) => of(&Expr::Any(values.iter().map(|it| inner.clone().equals(it.clone())).collect())),
        Expr::Contains(inner, text) => {
            by_label(inner, frame, |label| label.to_string().to_lowercase().contains(&text.to_lowercase()))
        }
        Expr::IsNull(inner) => {
            let values = by_label(inner, frame, |_| true).or_else(|| of(inner))?;
            Some(values.into_iter().map(|x| x.is_nan().into()).collect())
        }
        Expr::Not(inner) => map(inner, &|x| 1.0 - x),
        Expr::All(parts) => settled_by(0.0, parts, frame),
        Expr::Any(parts) => settled_by(1.0, parts, frame),
        Expr::Case(branches, otherwise) => {
            let mut values = otherwise.as_deref().map_or_else(|| Some(vec![f64::NAN; frame.rows]), of)?;
            for (when, then) in branches.iter().rev() {
                let chosen = values.iter_mut().zip(of(when)?).zip(of(then)?).filter(|((_, when), _)| *when == 1.0);
                chosen.for_each(|((value, _), then)| *value = then);
            }
            Some(values)
        }
        Expr::Part(part, moment) => map(moment, &|seconds| part_of(*part, seconds)),
        Expr::Period(grain, moment) => map(moment, &|seconds| seconds_of(grain.start_of(moment_of(seconds).date()))),
        Expr::Call(function, arguments) => match (function, &arguments[..]) {
            (Function::Floor, [x]) => map(x, &f64::floor),
            (Function::Abs, [x]) => map(x, &f64::abs),
            (Function::ToNumber | Function::Seconds, [x]) => of(x),
            (Function::Digits { start, length }, [text]) => {
                let places = usize::from(*start) - 1..usize::from(start + length) - 1;
                of_labels(text, frame, |label| label.as_str()?.get(places.clone())?.parse().ok())
            }
            (Function::ToDate, [x]) => map(x, &|x| (x / SECONDS_IN_A_DAY).floor() * SECONDS_IN_A_DAY),
            (Function::DaysBetween, [start, end]) => zip(start, end, &|start, end| (end - start) / SECONDS_IN_A_DAY),
            (Function::MakeDate, [year, month, day]) => {
                let parts = itertools::izip!(of(year)?, of(month)?, of(day)?);
                let date = |(y, m, d): (f64, f64, f64)| {
                    NaiveDate::from_ymd_opt(y as i32, m as u32, d as u32).filter(|_| !y.is_nan())
                };
                Some(parts.map(|parts| date(parts).map_or(f64::NAN, seconds_of)).collect())
            }
            _ => None,
        },
        _ => None,
    }
}

fn by_label(expr: &Expr, frame: &Frame, test: impl Fn(&Value) -> bool) -> Option<Vec<f64>> {
    let Expr::Case(spellings, Some(column)) = expr else {
        return of_labels(expr, frame, |label| Some(test(label).into()));
    };
    of_labels(column, frame, |label| {
        let is_of_label = column.clone().equals(label.clone());
        match spellings.iter().find(|(when, _)| *when == is_of_label) {
            Some((_, Expr::Literal(usual))) => Some(test(usual).into()),
            _ => Some(test(label).into()),
        }
    })
}

/// Reads each label once. None unless `expr` is a column of labels, as it is or in lower case.
fn of_labels(expr: &Expr, frame: &Frame, read: impl Fn(&Value) -> Option<f64>) -> Option<Vec<f64>> {
    let (at, is_lower) = match expr {
        Expr::Column(at) => (at, false),
        Expr::Call(Function::Lower, arguments) => match &arguments[..] {
            [Expr::Column(at)] => (at, true),
            _ => return None,
        },
        _ => return None,
    };
    let Cells::Labels { codes, labels } = frame.cells(&at.table, &at.column)? else {
        return None;
    };
    let read = |label: &Value| if is_lower { read(&label.to_string().to_lowercase().into()) } else { read(label) };
    let results: Vec<f64> = labels.iter().map(|label| read(label).unwrap_or(f64::NAN)).collect();
    Some(codes.iter().map(|&code| results.get(code as usize).copied().unwrap_or(f64::NAN)).collect())
}

/// SQL's AND and OR: one part with the `settling` value decides, and otherwise an unknown part leaves it unknown.
fn settled_by(settling: f64, parts: &[Expr], frame: &Frame) -> Option<Vec<f64>> {
    parts.iter().try_fold(vec![1.0 - settling; frame.rows], |mut results, part| {
        for (result, value) in results.iter_mut().zip(evaluate(part, frame)?) {
            if *result != settling && (value == settling || value.is_nan()) {
                *result = value;
            }
        }
        Some(results)
    })
}

fn holds<T: PartialOrd>(comparison: Comparison, a: T, b: T) -> bool {
    match comparison {
        Comparison::Equal => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less => a < b,
        Comparison::AtMost => a <= b,
        Comparison::Greater => a > b,
        Comparison::AtLeast => a >= b,
    }
}

fn number_of(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| Some(value.as_timestamp()?.and_utc().timestamp_micros() as f64 / 1e6))
}

pub(crate) fn moment_of(seconds: f64) -> NaiveDateTime {
    DateTime::from_timestamp(seconds.floor() as i64, 0).unwrap_or_default().naive_utc()
}

pub(crate) fn seconds_of(day: NaiveDate) -> f64 {
    day.and_time(NaiveTime::MIN).and_utc().timestamp() as f64
}

fn part_of(part: Part, seconds: f64) -> f64 {
    let moment = moment_of(seconds);
    match part {
        Part::Year => moment.year().into(),
        Part::Quarter => (moment.month0() / 3 + 1).into(),
        Part::Month => moment.month().into(),
        Part::Day => moment.day().into(),
        Part::DayOfYear => moment.ordinal().into(),
        Part::Weekday => moment.weekday().number_from_monday().into(),
        Part::Hour => moment.hour().into(),
    }
}
