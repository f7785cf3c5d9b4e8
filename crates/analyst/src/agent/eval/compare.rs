//! Whether a result holds the gold one, whatever its columns are called and however an engine spells a value.

use std::cmp::Ordering;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use itertools::Itertools;
use vouch_query::Value;

pub type Rows = Vec<Vec<Value>>;

/// Engines sum in different orders and precisions.
const TOLERANCE: f64 = 1e-5;
/// Columns that hold the same values can be paired in many ways, of which the first few are the likely ones.
const MOST_PAIRINGS: usize = 200;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Cell {
    Missing,
    Number(f64),
    Moment(NaiveDateTime),
    Text(String),
}

impl Cell {
    /// SQLite has neither dates nor booleans, and a month is as often `2024-03` as its first day.
    fn new(value: &Value) -> Self {
        let moment = |text: &str| {
            let day = [text.to_owned(), format!("{text}-01")].iter().find_map(|day| day.parse::<NaiveDate>().ok());
            day.map(|day| day.and_time(NaiveTime::MIN)).or_else(|| text.replacen(' ', "T", 1).parse().ok())
        };
        match value {
            Value::Null => Self::Missing,
            Value::Bool(flag) => Self::Number(u8::from(*flag).into()),
            Value::Text(text) => match text.trim() {
                "" => Self::Missing,
                text if let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite()) => {
                    Self::Number(number)
                }
                text => moment(text).map_or_else(|| Self::Text(text.into()), Self::Moment),
            },
            other => match other.as_timestamp() {
                Some(moment) => Self::Moment(moment),
                None => other.as_f64().filter(|number| number.is_finite()).map_or(Self::Missing, Self::Number),
            },
        }
    }

    fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            // Ids are compared exactly, however large.
            (Self::Number(a), Self::Number(b)) if a.fract() != 0.0 || b.fract() != 0.0 => {
                (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(TOLERANCE)
            }
            _ => self == other,
        }
    }
}

/// Each gold column must have its own among those of `rows`, which may have more. Repeated rows count once.
pub fn holds(rows: &Rows, gold: &Rows, ordered: bool) -> bool {
    let (Some(first), Some(first_gold)) = (rows.first(), gold.first()) else {
        return rows.is_empty() && gold.is_empty();
    };
    let agree = |columns: &[usize], gold_columns: &[usize], sorted: bool| {
        same_rows(&projected(rows, columns, sorted), &projected(gold, gold_columns, sorted))
    };
    let candidates = |gold_at: usize| (0..first.len()).filter(|at| agree(&[*at], &[gold_at], true)).collect_vec();
    let all = (0..first_gold.len()).collect_vec();
    let in_order = |columns: &[usize]| {
        agree(columns, &all, false) || all.iter().any(|at| sorted_alike(rows, columns[*at], gold, *at))
    };
    let pairings = all.iter().copied().map(candidates).multi_cartesian_product().take(MOST_PAIRINGS);
    let mut pairings = pairings.filter(|columns| columns.iter().all_unique());
    pairings.any(|columns| agree(&columns, &all, true) && (!ordered || in_order(&columns)))
}

/// Whether the gold is sorted by this column, and the rows likewise. Engines are free to order ties
/// and missing values as they like.
fn sorted_alike(rows: &Rows, column: usize, gold: &Rows, gold_column: usize) -> bool {
    let keys = |rows: &Rows, at: usize| {
        let cells = rows.iter().map(|row| Cell::new(&row[at])).filter(|cell| *cell != Cell::Missing);
        cells.dedup_by(|a, b| a.equals(b)).collect_vec()
    };
    let (ours, theirs) = (keys(rows, column), keys(gold, gold_column));
    let is_key = theirs.is_sorted() || theirs.iter().rev().is_sorted();
    is_key && !matches!(theirs[..], [] | [Cell::Text(_)]) && ours.len() == theirs.len() && same(&ours, &theirs)
}

fn same_rows(a: &[Vec<Cell>], b: &[Vec<Cell>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
}

fn same(a: &[Cell], b: &[Cell]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.equals(b))
}

fn projected(rows: &Rows, columns: &[usize], sorted: bool) -> Vec<Vec<Cell>> {
    let mut rows = rows.iter().map(|row| columns.iter().map(|at| Cell::new(&row[*at])).collect_vec()).collect_vec();
    if sorted {
        // Numbers are sorted coarsely, so that noise in their last digits cannot reorder rows that tie.
        let coarse = |cell: &Cell| {
            if let Cell::Number(number) = cell { Cell::Number(f64::from(*number as f32)) } else { cell.clone() }
        };
        let by = |a: &Vec<Cell>, b: &Vec<Cell>| {
            a.iter().map(coarse).partial_cmp(b.iter().map(coarse)).filter(|order| order.is_ne())
        };
        rows.sort_by(|a, b| by(a, b).or_else(|| a.partial_cmp(b)).unwrap_or(Ordering::Equal));
    }
    rows.dedup_by(|a, b| same(a, b));
    rows
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rows(rows: serde_json::Value) -> Rows {
        serde_json::from_value(rows).unwrap()
    }

    #[test]
    fn further_columns_and_other_spellings_are_allowed() {
        let gold = rows(json!([["2024-03", 1, 0.333333], ["2024-04", 0, 2]]));
        let ours = rows(json!([[2.0, "x", false, "2024-04-01 00:00:00"], [1.0 / 3.0, "y", true, "2024-03-01"]]));
        assert!(holds(&ours, &gold, false));
        assert!(!holds(&ours, &gold, true));
    }

    #[test]
    fn ties_may_come_in_any_order() {
        let gold = rows(json!([["a", 9], ["c", 2], ["b", 2]]));
        assert!(holds(&rows(json!([["a", 9], ["b", 2], ["c", 2]])), &gold, true));
        assert!(!holds(&rows(json!([["b", 2], ["c", 2], ["a", 9]])), &gold, true));
    }

    #[test]
    fn values_must_stay_in_their_rows() {
        let gold = rows(json!([["a", 1], ["b", 2]]));
        for wrong in [json!([["a", 2], ["b", 1]]), json!([["a", 1]]), json!([["a"], ["b"]]), json!([])] {
            assert!(!holds(&rows(wrong), &gold, false));
        }
        assert!(!holds(&rows(json!([[10_000_001]])), &rows(json!([[10_000_002]])), false));
    }
}
