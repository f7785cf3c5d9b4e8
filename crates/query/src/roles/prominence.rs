//! How much a measure is likely to matter, judged from its name and role.

use super::hints::*;
use crate::names::{self, Event, WordList};
use crate::{Column, Role, Table, Unit};

/// From 0 to 1: an outcome first, then money or a measure of performance, and the rest far behind. It is zero for a
/// column that measures nothing.
pub fn prominence(table: &Table, column: &Column) -> f64 {
    let terms = names::terms(&column.name);
    let names_the_table = || {
        let of_table: Vec<String> = names::terms(&table.name).iter().map(|word| names::singular(word)).collect();
        let is_named = |term: &String| {
            let term = names::singular(term);
            of_table.iter().any(|word| *word == term || (term.len() > 4 && word.ends_with(&term)))
        };
        terms.iter().all(is_named)
    };
    let by_name = match column.role {
        Role::Outcome => 1.0,
        Role::Category if column.event.is_some() && matches!(&terms[..], [only] if ACTIONS.has(only)) => 0.75,
        Role::Category if column.event.is_some() => {
            if is_rare(column) {
                0.3
            } else {
                0.2
            }
        }
        Role::Amount | Role::Level if COORDINATE.has_any(&terms) => return 0.0,
        Role::Amount | Role::Level => of_measure(&terms, &column.unit),
        _ => return 0.0,
    };
    let is_target = matches!(&terms[..], [only] if TARGET.has(only) && only != "y") || names_the_table();
    let by_name = if is_target { f64::max(by_name, 0.9) } else { by_name };
    if SECONDARY.has_any(&terms) && terms != ["target"] { by_name * 0.55 } else { by_name }
}

/// Something that seldom happens is more often a result than a trait.
fn is_rare(flag: &Column) -> bool {
    let Some(stats) = &flag.stats else { return false };
    stats.common.iter().any(|(value, rows)| {
        Some(value) == flag.event.as_ref() && (0.02..0.2).contains(&(*rows as f64 / stats.rows as f64))
    })
}

fn of_measure(terms: &[String], unit: &Unit) -> f64 {
    let has = |word: &str| terms.iter().any(|term| term == word);
    let is_rate_of_event = has("rate") && Event::named(&terms.join(" ")).is_some();
    let is_time_taken = terms.len() > 1 && WordList("time days hours minutes seconds ms").has_any(terms);
    match () {
        () if has("profit") => 0.85,
        () if WordList("length height width depth").has_any(terms) && !has("stay") => 0.25,
        () if EARNINGS.has_any(terms) || is_rate_of_event => 0.8,
        () if PERFORMANCE.has_any(terms) || (is_time_taken && SERVICE.has_any(terms)) => 0.68,
        () if has("income") && !has("net") => 0.36,
        () if has("value") || has("tax") || (has("unit") && has("price")) => 0.45,
        () if MONEY.has_any(terms) || PRICE.has_any(terms) || terms == ["total"] => {
            if has("total") {
                0.73
            } else {
                0.7
            }
        }
        () if RESULTS.has_any(terms)
            || matches!(terms, [only] if Event::named(only).is_some())
            || matches!(unit, Unit::Currency(_)) =>
        {
            0.6
        }
        () if is_time_taken || has("mass") || has("weight") => 0.4,
        () if DESCRIPTIVE.has_any(terms) => 0.25,
        () if matches!(terms, [only] if COUNTED.has(only) || AVERAGED.has(only)) => 0.55,
        () => 0.35,
    }
}

/// The amount or level that people most likely mean when they name none.
pub fn main_measure(table: &Table) -> Option<&Column> {
    let measures = table.columns.iter().filter(|column| matches!(column.role, Role::Amount | Role::Level));
    let scored = measures.map(|column| (prominence(table, column), column)).filter(|(score, _)| *score > 0.0);
    scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.name.cmp(&a.1.name))).map(|(_, column)| column)
}

/// Is more of this measure good? None where its name does not say.
pub fn more_is_better(name: &str) -> Option<bool> {
    let terms = names::terms(name);
    match (WANTED.has_any(&terms), UNWANTED.has_any(&terms)) {
        (_, true) => Some(false),
        (true, false) => Some(true),
        (false, false) => Event::named(name).filter(|_| terms.contains(&"rate".into())).map(|(_, event)| event.is_good),
    }
}
