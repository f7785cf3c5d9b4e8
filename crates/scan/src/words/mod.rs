//! Groups and measures as a person would say them.

mod phrase;

use std::ops::Range;

use vouch_evidence::{Piece, Sentence, numbers};
use vouch_query::names::{self, WordList};
use vouch_query::plan::Part;
use vouch_query::roles::hints;
use vouch_query::{Unit, Value, calendar};

use crate::study::{Dimension, Measure, Nature, Order, Study};
pub use phrase::Phrase;
pub(crate) use phrase::names_a_sort;

/// Values that mean nothing without their column's name.
const VAGUE: WordList = WordList(
    "none other others unknown missing low medium high small large good bad fair poor average typical normal \
     excellent more less upper lower single multiple true false very not no yes above below full partial major minor \
     strongly agree disagree neutral somewhat never rarely sometimes often always per",
);
/// Things that a row has, where other flags say what it is.
const POSSESSIONS: WordList = WordList(
    "plan insurance support card billing service discount coupon warranty subscription account loan mortgage partner \
     dependents children security backup protection promotion tenure",
);

/// Flags that can stand before a noun: `remote employees`. Participles can too.
const ADJECTIVES: WordList =
    WordList("remote local urban rural single private public native active new online late overdue premium foreign");
/// Does a category's value only say that there is none?
pub(crate) fn is_blank(label: &str) -> bool {
    names::words(label)
        .first()
        .is_none_or(|word| WordList("no not none unknown other na n nk dk null missing").has(word))
}

pub(crate) fn is_adjective(name: &str) -> bool {
    ADJECTIVES.has(name) || (name.len() > 5 && name.ends_with("ed") && !name.ends_with("eed") && !name.contains(' '))
}

pub(crate) fn is_possession(name: &str) -> bool {
    name.rsplit(' ').next().is_some_and(|last| POSSESSIONS.has(last))
}

/// The share of rows with a value that says little alone: `share with high quality`, `share with grade B`.
pub(crate) fn share_with(name: &str, value: &str) -> String {
    let value = unnumbered(value);
    match WordList("low medium high small large good bad fair poor excellent full partial more less fewer single multiple upper lower").has(&value.to_lowercase()) {
        true => format!("share with {} {name}", value.to_lowercase()),
        _ if name.starts_with('“') => format!("share answering “{value}” to {name}"),
        false if name.ends_with("choice") => format!("share choosing {value}"),
        false if value.len() <= 3 && !value.contains(char::is_lowercase) => format!("share with {name} {value}"),
        false => format!("share with {name} “{value}”"),
    }
}

/// A sentence with a further clause in place of its full stop.
pub(crate) fn continued(mut sentence: Sentence, clause: Sentence) -> Sentence {
    if let Some(Piece::Words(end)) = sentence.0.last_mut() {
        end.truncate(end.trim_end_matches('.').len());
    }
    sentence.0.extend(clause.0);
    sentence
}

/// A name for a column of a result.
pub fn column(name: &str) -> String {
    // PostgreSQL cuts longer names short.
    let name: String = names::words(name).join("_").chars().take(48).collect();
    if name.is_empty() { "value".into() } else { name }
}

pub(crate) fn capitalised(text: &str) -> String {
    Sentence::from(text).capitalised().to_string()
}

/// A measure's average inside a sentence: `the return rate`, `average price`.
pub(crate) fn named(measure: &Measure) -> String {
    let takes_the = measure.is_flag() || measure.label.starts_with("number of ");
    if takes_the { format!("the {}", measure.label) } else { measure.label.clone() }
}

/// A verb such as `is` or `rises`, in the form that follows the measure's name.
pub(crate) fn agreeing<'a>(measure: &Measure, verb: &'a str) -> &'a str {
    let is_plural = names::is_plural(measure.label.split(" per ").next().unwrap_or_default())
        && !measure.label.contains(" of ")
        && !measure.is_flag();
    match (verb, is_plural) {
        ("is", true) => "are",
        (_, true) => verb.trim_end_matches('s'),
        _ => verb,
    }
}

/// Words for after `rises`: `with age`, `through the day`.
pub(crate) fn along(by: &Dimension) -> String {
    if by.part == Some(Part::Hour) { "through the day".into() } else { format!("with {}", by.name) }
}

impl Study {
    /// A measure's average at the start of a sentence: `The return rate`, `Average price`.
    pub fn subject(&self, measure: &Measure) -> String {
        capitalised(&named(measure))
    }

    /// The same with a verb that agrees with it: `Average sales rise`.
    pub fn says(&self, measure: &Measure, verb: &str) -> String {
        format!("{} {}", self.subject(measure), agreeing(measure, verb))
    }

    /// What a share of `counted` cases is of, and words for after a share of their total.
    pub(crate) fn whole(&self, counted: f64) -> (&'static str, &'static str) {
        let all = if self.weight.is_some() { self.rows as u64 } else { self.frame.table_rows };
        if counted < 0.9 * all as f64 { ("those that can be compared", " among them") } else { ("the whole", "") }
    }

    /// The row noun after a figure.
    pub(crate) fn counted(&self, count: Option<f64>) -> String {
        if count == Some(1.0) { self.table.row_noun.clone() } else { self.nouns() }
    }

    /// The name of a dimension that is held fixed. A date column stands for time.
    pub(crate) fn name_as_cause<'a>(&self, by: &'a Dimension) -> &'a str {
        if matches!(by.levels[0].value, Value::Date(_)) { "time" } else { &by.name }
    }

    /// The name of a measure's total, where a share of it means something.
    pub(crate) fn shared_total(&self, measure: &Measure) -> Option<String> {
        let summed = self.summed(measure);
        let is_named = !summed.is_flag() || summed.more_is_better.is_some();
        (summed.adds_up() && is_named && !summed.values.iter().any(|value| *value < 0.0))
            .then(|| self.total_name(summed))
    }

    /// What a measure adds up to: `total cost`, `returns`.
    pub fn total_name(&self, measure: &Measure) -> String {
        match (&measure.nature, measure.label.strip_suffix(" rate")) {
            (Nature::Flag { .. }, Some("survival")) => "survivors".into(),
            (Nature::Flag { .. }, Some("churn")) => format!("churned {}", self.nouns()),
            (Nature::Flag { .. }, Some(event @ ("late" | "bad" | "on-time"))) => format!("{event} {}", self.nouns()),
            (Nature::Flag { .. }, Some(event))
                if WordList("attrition fraud damage spam disease retention late").has_any(&names::words(event)) =>
            {
                format!("{event} cases")
            }
            // `30% of tips` would be read as money.
            (Nature::Flag { .. }, Some(event)) if hints::MONEY.has(event) => format!("{} with a {event}", self.nouns()),
            (Nature::Flag { .. }, Some(event)) => names::plural(event),
            (Nature::Flag { .. }, None) => format!("matching {}", self.nouns()),
            _ if measure.name.starts_with("total") => measure.name.clone(),
            _ => format!("total {}", measure.name.replace(" total", " value")),
        }
    }
}

/// Is it a number whose name takes a plural verb?
pub(crate) fn is_many(by: &Dimension) -> bool {
    by.order == Order::Numeric
        && names::is_plural(&by.name)
        && ![" of ", " per ", " in "].iter().any(|word| by.name.contains(word))
}

/// Does a value say what it is without its column's name?
pub(crate) fn is_telling(label: &str) -> bool {
    let first_word = label.split([' ', '_']).next().unwrap_or_default().to_lowercase();
    let is_acronym = label.len() > 1 && label.chars().all(|c| c.is_ascii_uppercase());
    let is_word = label.len() > 2
        && label.starts_with(char::is_alphabetic)
        && !label.contains(|c: char| c.is_ascii_digit() || c == '_');
    (is_word || is_acronym) && (!VAGUE.has(&first_word) || first_word == "other")
}

/// A label without the number that a statistics package puts before it: `2. Married`.
pub(crate) fn unnumbered(label: &str) -> &str {
    label
        .split_once(". ")
        .filter(|(number, _)| number.len() < 3 && number.parse::<u8>().is_ok())
        .map_or(label, |(_, rest)| rest)
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn either(labels: &[&str], joiner: &str) -> String {
    match labels {
        [most @ .., last] if !most.is_empty() => format!("{} {joiner} {last}", most.join(", ")),
        _ => labels.concat(),
    }
}

/// Neighbouring levels of an ordered dimension: `under 10`, `10 to 20`, `4 or more`.
pub(crate) fn range(by: &Dimension, levels: Range<usize>) -> String {
    let (is_first, is_last) = (levels.start == 0, levels.end == by.levels.len());
    let text = |level: usize| match &by.levels[level].value {
        _ if by.order != Order::Numeric => unnumbered(&by.levels[level].label).to_owned(),
        Value::Date(day) => calendar::day_name(*day),
        value => value.as_f64().map_or_else(|| value.to_string(), |number| exactly(number, &by.unit)),
    };
    let is_time = by.unit == Unit::Label;
    let (from, is_date) = (text(levels.start), matches!(by.levels[0].value, Value::Date(_)));
    match (is_first, is_last) {
        _ if !by.is_binned && levels.len() == 1 => from,
        _ if by.order != Order::Numeric => format!("{from} to {}", text(levels.end - 1)),
        (_, true) if is_date => format!("from {from} on"),
        (_, true) => format!("{from} or {}", if is_time { "later" } else { "more" }),
        (true, false) if by.is_binned => format!("{} {}", if is_time { "before" } else { "under" }, text(levels.end)),
        (true, false) => format!("{} or {}", text(levels.end - 1), if is_time { "earlier" } else { "less" }),
        (false, false) => format!("{from} to {}", text(levels.end - usize::from(!by.is_binned))),
    }
}

/// A cut point, which must not be rounded.
pub(crate) fn exactly(number: f64, unit: &Unit) -> String {
    let digits = |number: f64| numbers::grouped(number, 8).trim_end_matches('0').trim_end_matches('.').to_owned();
    match unit {
        Unit::Label => number.to_string(),
        _ if number != 0.0 && number.abs() < 1e-8 => format!("{number:e}"),
        Unit::Share => format!("{}%", digits(number * 100.0)),
        Unit::Percent => format!("{}%", digits(number)),
        Unit::Currency(symbol) if number < 0.0 => format!("-{symbol}{}", digits(-number)),
        Unit::Currency(symbol) => format!("{symbol}{}", digits(number)),
        Unit::Named(word) if number == 1.0 => format!("1 {}", names::singular(word)),
        Unit::Named(word) => format!("{} {word}", digits(number)),
        _ => digits(number),
    }
}
