//! How much a measure is likely to matter, judged from its name and role.

use super::hints::*;
use super::leanings::{NO_LEAN, leaning};
use crate::names::{self, Event, WordList};
use crate::{Column, Role, Table, Unit, Value};

/// What happened before a row describes it.
const HISTORY: WordList = WordList("previous prev prior historical lag lagged baseline prevalent");
/// Whether a case had ended when the study did.
const FATES: WordList = WordList("status stat fstat fustat censor censored cens event");
const FOLLOW_UP: WordList = WordList("time days futime duration");
/// Beside a firm's own sales, these are the weather that it trades in.
const ECONOMY: WordList = WordList("unemployment inflation gdp");

/// The prominence of a number and of a flag whose names say nothing, and of what only describes a row.
const GENERIC: f64 = 0.35;
pub const GENERIC_FLAG: f64 = 0.2;
const TRAIT: f64 = 0.14;
/// The prominence that each digit of a name's leaning stands for.
const BY_LEANING: [f64; 10] = [0.1, 0.14, 0.22, GENERIC, 0.43, 0.52, 0.61, 0.7, 0.8, 0.9];
/// From this digit up, a name is more a result's than not.
const RESULT: f64 = 6.0;

/// From 0 to 1: an outcome first, then money or a measure of performance, and the rest far behind. It is zero for a
/// column that measures nothing.
pub fn prominence(table: &Table, column: &Column) -> f64 {
    if let Some(children) = &column.children {
        return match (children.are_unwanted, children.are_events, children.is_flag) {
            (true, ..) => 0.85,
            (_, true, false) => 0.62,
            (_, true, true) => GENERIC,
            (_, false, _) => 0.0,
        };
    }
    if is_a_fate(table, column) {
        return 1.0;
    }
    let terms = names::terms(&column.name);
    let lean = leaning(&terms);
    let Some(by_kind) = by_kind(table, column, &terms, lean) else { return 0.0 };
    let by_name = lean.map_or(by_kind, |lean| leaned(by_kind, lean));
    let is_target = matches!(&terms[..], [only] if TARGET.has(only))
        || (column.event.is_some() && terms.len() == 2 && terms[0] == "target");
    let by_name = match () {
        () if is_target => by_name.max(0.9),
        () if names_the_table(table, &terms) => (by_name * 2.2).min(1.0),
        () => by_name,
    };
    match () {
        () if HISTORY.has_any(&terms) && terms.len() > 1 => (by_name * 0.55).min(GENERIC_FLAG),
        () if SECONDARY.has_any(&terms) && !is_target => by_name * 0.55,
        () => by_name,
    }
}

/// The less that the kind of a column says, the more the words of its name do.
fn leaned(by_kind: f64, lean: f64) -> f64 {
    let trust = match (by_kind, lean) {
        // A flag that names no result is more often a trait than a number is.
        (GENERIC_FLAG | TRAIT, 1.5..4.0) => return by_kind,
        (GENERIC_FLAG, _) => 0.9,
        (GENERIC, _) => 0.7,
        (0.9.., _) => 0.25,
        _ => 0.35,
    };
    let by_leaning = BY_LEANING[lean.floor() as usize].midpoint(BY_LEANING[lean.ceil() as usize]);
    by_kind.powf(1.0 - trust) * by_leaning.powf(trust)
}

/// By its role and the kind of thing that it measures. None for a column that is never the thing to explain.
fn by_kind(table: &Table, column: &Column, terms: &[String], lean: Option<f64>) -> Option<f64> {
    let only = if let [only] = terms { only.as_str() } else { "" };
    let is_choice = terms.last().is_some_and(|last| ["choice", "outcome", "decision"].contains(&last.as_str()));
    // Beside nothing but measurements, a class is what they were taken to tell.
    let is_a_group = |it: &&Column| matches!(it.role, Role::Category | Role::OrderedCategory | Role::Time);
    let is_alone = || table.columns.iter().filter(is_a_group).count() == 1 && table.columns.len() > 4;
    let is_response = is_choice || (TARGET.has(only) && (!["class", "label", "y"].contains(&only) || is_alone()));
    let is_earned = |it: &Column| it.role == Role::Amount && EARNINGS.has_any(&names::terms(&it.name));
    let (distinct, is_result) = (column.stats.as_ref().map_or(0, |it| it.distinct), lean >= Some(RESULT));
    Some(match column.role {
        _ if is_apparatus(table, column) => return None,
        // What a patient had at the start is no outcome of the study.
        Role::Outcome if table.columns.iter().any(|it| is_a_fate(table, it)) => GENERIC,
        Role::Outcome => 1.0,
        Role::Category if column.event.is_some() => of_flag(column, terms),
        // Among many diagnoses, none is the one to be predicted.
        Role::Category if only == "diagnosis" && distinct > 3 => return None,
        Role::Category | Role::OrderedCategory if is_response => 0.9,
        Role::Category if is_cut_in_two(column) && lean > Some(NO_LEAN) => 0.9,
        // A few named steps of how well something went: `health` from poor to excellent. A grade is given beforehand.
        Role::Category | Role::OrderedCategory
            if is_result && only != "grade" && (column.role == Role::OrderedCategory || distinct <= 5) =>
        {
            0.45
        }
        Role::Amount | Role::Level if COORDINATE.has_any(terms) || is_on_a_map(table, column) => return None,
        Role::Amount | Role::Level if ECONOMY.has(only) && table.columns.iter().any(is_earned) => TRAIT,
        // `Sales support` from 1 to 5 is a rating, and no money.
        Role::Amount | Role::Level if terms.len() > 1 && EARNINGS.has(&terms[0]) && is_a_short_scale(column) => 0.25,
        Role::Amount | Role::Level => of_measure(terms, &column.unit),
        _ => return None,
    })
}

/// Does it mark the readings that were under an instrument's limit? Beside a time, such a flag is a study's outcome.
pub fn is_a_detection_flag(table: &Table, column: &Column) -> bool {
    let is_a_time = |it: &Column| FOLLOW_UP.has_any(&names::terms(&it.name)) || it.name.to_lowercase().contains("dur");
    column.event.is_some()
        && names::terms(&column.name).last().is_some_and(|last| WordList("cen cens censored").has(last))
        && !table.columns.iter().any(is_a_time)
}

/// Is it whether a case had ended, beside how long it was followed?
fn is_a_fate(table: &Table, column: &Column) -> bool {
    let is_named = |it: &Column, words: WordList| words.has(&it.name.to_lowercase());
    let is_a_length = |it: &Column| matches!(it.role, Role::Amount | Role::Level) && is_named(it, FOLLOW_UP);
    column.event.is_some() && is_named(column, FATES) && table.columns.iter().any(is_a_length)
}

/// Is it what a statistician adds to a table? A person's `weight` in the tens of thousands is a sampling weight.
pub fn is_apparatus(table: &Table, column: &Column) -> bool {
    let name = names::terms(&column.name).concat();
    let most = column.stats.as_ref().and_then(|stats| stats.max.as_f64());
    APPARATUS.has(&name)
        || APPARATUS.has(&names::singular(&name))
        || name.ends_with("fitted")
        || (name.ends_with("weight") && table.row_noun == "person" && most > Some(10_000.0))
}

/// `x` and `y`, or `xpos` and `ypos`, are a place, unless there is little else.
fn is_on_a_map(table: &Table, column: &Column) -> bool {
    let name = column.name.to_lowercase();
    let has_column =
        |axis: char, rest| table.columns.iter().any(|it| it.name.eq_ignore_ascii_case(&format!("{axis}{rest}")));
    let rest = name.strip_prefix(['x', 'y']).filter(|rest| !rest.starts_with(char::is_numeric));
    table.columns.len() > 4 && rest.is_some_and(|rest| has_column('x', rest) && has_column('y', rest))
}

fn is_a_short_scale(column: &Column) -> bool {
    column.stats.as_ref().is_some_and(|it| it.min == Value::Int(1) && matches!(it.max, Value::Int(4..=7)))
}

/// `price` in `house_prices`, and `smoke` in `smoking`.
fn names_the_table(table: &Table, terms: &[String]) -> bool {
    let stem = |word: &str| {
        let word = names::singular(word);
        let stem = ["iness", "ing", "er", "e", "y"].iter().find_map(|ending| word.strip_suffix(ending));
        stem.filter(|stem| stem.len() > 2).unwrap_or(&word).to_owned()
    };
    let of_table: Vec<String> =
        [names::terms(&table.name), names::words(&table.name)].concat().iter().map(|word| stem(word)).collect();
    let is_named = |term: String| {
        of_table
            .iter()
            .any(|word| *word == term || (term.len() > 3 && (word.ends_with(&term) || is_cut_from(&term, word))))
    };
    !terms.is_empty() && terms.iter().map(|term| stem(term)).all(is_named)
}

/// Is it the start of a word, or its first and last letters with some of those between: `bwght` for `birthweight`?
fn is_cut_from(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    let has_its_ends = short.chars().next() == word.chars().next() && short.chars().last() == word.chars().last();
    word.starts_with(short) || (has_its_ends && short.chars().all(|wanted| letters.any(|letter| letter == wanted)))
}

/// `income` as `<=50K` or `>50K`. Someone cuts a measure in two in order to predict its side.
fn is_cut_in_two(column: &Column) -> bool {
    let is_side = |value: &Value| {
        let label = value.to_string();
        label.starts_with(['<', '>']) || WordList("high low good bad above below").has_any(&names::words(&label))
    };
    column.stats.as_ref().is_some_and(|stats| stats.distinct == 2 && is_side(&stats.min) && is_side(&stats.max))
}

fn of_flag(flag: &Column, terms: &[String]) -> f64 {
    // `age75` and `type2` are cut from another column.
    let is_cut = flag.name.contains(|c: char| c.is_ascii_digit());
    match terms {
        [only] if ACTIONS.has(only) || FATES.has(only) => 0.8,
        [thing, last] if last == "status" && ENTITY.has(thing) && !ANY_PERSON.has(thing) => 0.9,
        _ if is_cut || TRAITS.has_any(terms) => TRAIT,
        _ if flag.name.ends_with('?') => 0.5,
        _ if is_rare(flag) => GENERIC,
        _ => GENERIC_FLAG,
    }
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
    let last = terms.iter().rfind(|term| *term != "percent").map(|last| names::singular(last)).unwrap_or_default();
    let is_rate_of_event = has("rate") && (has("open") || Event::named(&terms.join(" ")).is_some());
    let is_time_taken = terms.len() > 1 && WordList("time days hours minutes seconds ms").has_any(terms);
    // The price of something else, such as fuel, is a condition and no result.
    let is_input_price =
        has("price") && WordList("unit fuel petrol gas oil start opening ship shipping").has_any(terms);
    match () {
        () if has("profit") => 0.85,
        () if WordList("length height width depth").has_any(terms) && !has("stay") => 0.25,
        () if has("market") && has("cap") => 0.7,
        () if terms == ["duration"] || terms == ["time"] || terms == ["margin"] || terms == ["quality"] => 0.55,
        () if (EARNINGS.has_any(terms) || last == "gross") && WordList("global worldwide overall").has_any(terms) => {
            0.9
        }
        () if EARNINGS.has_any(terms) || last == "gross" || is_rate_of_event => 0.8,
        () if has("roas") || has("roi") || (has("final") && PERFORMANCE.has_any(terms)) => 0.75,
        () if PERFORMANCE.has_any(terms) || (is_time_taken && SERVICE.has_any(terms)) => 0.68,
        () if has("income") && !has("net") => 0.3,
        () if terms == ["balance"] => 0.7,
        () if has("rank") => 0.25,
        () if has("tax") => GENERIC,
        () if (has("value") && !has("total")) || is_input_price || (has("price") && has("percent")) => 0.45,
        () if MONEY.has_any(terms) || PRICE.has_any(terms) || terms == ["total"] => {
            if has("total") || has("gross") || has("salary") || has("wage") { 0.73 } else { 0.7 }
        }
        () if RESULTS.has_any(terms) || matches!(unit, Unit::Currency(_)) => 0.6,
        () if is_time_taken || has("mass") || has("weight") || has("rate") => 0.42,
        () if has("age") || has("education") || matches!(terms, [only] if TRAITS.has(only)) => TRAIT,
        () if DESCRIPTIVE.has_any(terms) && !has("temperature") => 0.19,
        () if matches!(terms, [only] if COUNTED.has(only) || AVERAGED.has(only)) => 0.55,
        () if has("total") || last == "count" => 0.42,
        () => GENERIC,
    }
}

/// Is it no word that is known to name a result or a circumstance?
pub(super) fn says_nothing(terms: &[String]) -> bool {
    of_measure(terms, &Unit::Plain) == GENERIC && leaning(terms).is_none_or(|lean| lean < 1.0 || lean == NO_LEAN)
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
