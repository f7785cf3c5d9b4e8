//! Groups and measures as a person would say them.

use std::ops::Range;

use itertools::Itertools;
use vouch_evidence::{Piece, Sentence, numbers};
use vouch_query::names::{self, WordList};
use vouch_query::plan::Part;
use vouch_query::roles::hints::{EARNINGS, MONEY, PERSON, TRAITS};
use vouch_query::{Expr, Unit, Value, calendar};

use crate::study::{Dimension, Measure, Nature, Order, Study};

/// A group whose name has more characters than this is not named twice in one finding.
const LONG_SUBJECT: usize = 48;

/// Who or what a row is down to: `for supplier Acme`.
const PARTIES: WordList = WordList(
    "carrier airline supplier vendor owner agent rep manager team campaign company operator manufacturer firm product",
);
/// Things that one is "in".
const PLACES: WordList = WordList(
    "country state city region continent county district province territory neighborhood neighbourhood location market \
     department division zone area island store branch office site warehouse",
);
/// Columns whose values can stand before a noun: `mobile orders`.
const SORTS: WordList =
    WordList("species device channel category type segment plan contract sex gender brand tier platform genre");
/// Values that mean nothing without their column's name.
const VAGUE: WordList = WordList(
    "none other others unknown missing low medium high small large good bad fair poor average typical normal excellent \
     more less upper lower single multiple true false very not no yes above below full partial major minor",
);
/// Things that a row has, where other flags say what it is.
const POSSESSIONS: WordList = WordList(
    "plan insurance support card billing service discount coupon warranty subscription account loan mortgage partner \
     dependents children security backup protection promotion tenure",
);

/// Flags that can stand before a noun: `remote employees`. Participles can too.
const ADJECTIVES: WordList =
    WordList("remote local urban rural single private public native active new online late overdue premium foreign");
/// Flags that say what kind of person a row is.
const KINDS_OF_PERSON: WordList = WordList("student smoker owner homeowner citizen member veteran immigrant parent");

/// Some rows of a study, and the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// `for mobile orders`, `in Texas`, `where age is under 10`.
    pub inside: String,
    /// `for the rest`, `elsewhere`.
    pub outside: String,
    /// `mobile orders`, `orders in Texas`.
    pub subject: String,
    /// `device is mobile`.
    pub clause: String,
    /// The two as keys of a table: `mobile` and `the rest`.
    pub label: String,
    pub rest: String,
    /// What splits them.
    pub by: String,
}

impl Phrase {
    /// Its subject, for a second mention.
    pub(crate) fn briefly(&self, study: &Study) -> String {
        if self.subject.len() > LONG_SUBJECT { format!("these {}", study.nouns()) } else { self.subject.clone() }
    }

    /// Which side of `condition` a row is on, and null where that is unknown.
    pub(crate) fn key(&self, condition: Expr) -> Expr {
        Expr::Case(vec![(condition.clone(), self.label.as_str().into()), (!condition, self.rest.as_str().into())], None)
    }
}

/// Does a category's value only say that there is none?
pub(crate) fn is_blank(label: &str) -> bool {
    names::words(label).first().is_none_or(|word| WordList("no not none unknown other na n null missing").has(word))
}

pub(crate) fn is_adjective(name: &str) -> bool {
    ADJECTIVES.has(name) || (name.len() > 5 && name.ends_with("ed") && !name.ends_with("eed") && !name.contains(' '))
}

pub(crate) fn is_possession(name: &str) -> bool {
    name.rsplit(' ').next().is_some_and(|last| POSSESSIONS.has(last))
}

/// People of one sex, and the others. They may be children, unless the data says `women`.
fn people_of(sex: &str) -> Option<(&'static str, &'static str)> {
    match sex.to_lowercase().as_str() {
        "f" | "female" => Some(("females", "males")),
        "m" | "male" => Some(("males", "females")),
        "woman" | "women" => Some(("women", "men")),
        "man" | "men" => Some(("men", "women")),
        "girl" => Some(("girls", "boys")),
        "boy" => Some(("boys", "girls")),
        _ => None,
    }
}

/// The share of rows with a value that says little alone: `share with high quality`, `share of grade B`.
pub(crate) fn share_with(name: &str, value: &str) -> String {
    let value = unnumbered(value);
    match WordList("low medium high small large good bad fair poor excellent full partial").has(&value.to_lowercase()) {
        true => format!("share with {} {name}", value.to_lowercase()),
        false => format!("share of {name} {value}"),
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
    if measure.is_flag() { format!("the {}", measure.label) } else { measure.label.clone() }
}

impl Study {
    /// Words for the rows at these levels. Levels of a number must be neighbours.
    pub fn phrase(&self, by: &Dimension, levels: &[usize]) -> Phrase {
        let (first, last) = (levels.iter().min().map_or(0, |it| *it), levels.iter().max().map_or(0, |it| *it));
        let is_range = by.order == Order::Numeric
            || (by.order == Order::Ranked && levels.len() > 2 && last - first + 1 == levels.len());
        let labels = levels.iter().map(|&level| unnumbered(&by.levels[level].label)).collect_vec();
        let label = if is_range { range(by, first..last + 1) } else { either(&labels, "or") };
        let other = (by.levels.len() == 2 && !is_range).then(|| unnumbered(&by.levels[1 - first].label));
        let nouns = self.nouns();
        let placed = |inside: String, outside: &str| (format!("{nouns} {inside}"), inside, outside.to_owned());
        let having = |what: String, outside: &str| {
            (format!("{nouns} {what}"), format!("for {nouns} {what}"), outside.to_owned())
        };
        let is_flag = other.is_some() && by.is_yes_or_no();
        let said = if is_flag { yes_or_no(&by.levels[first].value) } else { &label };
        let clause = format!("{} {} {said}", by.name.trim_start_matches("is "), if is_many(by) { "are" } else { "is" });
        let is_telling = !is_range && !is_flag && by.levels.iter().all(|level| is_telling(unnumbered(&level.label)));
        let last_word = by.name.rsplit(' ').next().unwrap_or_default();
        // A few states are those of a process.
        let is_place = PLACES.has(last_word)
            && (last_word != "state" || by.levels.len() > 8)
            && !is_range
            && !is_flag
            && labels.iter().chain(&other).all(|label| self::is_telling(label) && !is_blank(label));
        let has_noun = !["row", "case"].contains(&self.table.row_noun.as_str());
        let is_adjunct = levels.len() == 1
            && SORTS.has(last_word)
            && label.split(' ').count() <= 2
            && has_noun
            && self.table.row_noun != "person"
            && !label.to_lowercase().contains(&self.table.row_noun);
        let (flag, is_yes) = (by.name.trim_start_matches("is "), is_flag && names::is_yes(&by.levels[first].value));
        let is_person = PERSON.has(&self.table.row_noun);
        let sexes = match other {
            _ if self.table.row_noun != "person" => None,
            Some(other) if WordList("sex gender").has(&by.name) => people_of(other).and(people_of(&label)),
            _ if is_yes => people_of(flag),
            _ => None,
        };
        let (subject, inside, outside) = match () {
            () if is_range && matches!(by.levels[first].value, Value::Date(_)) => {
                placed(label.clone(), "at other times")
            }
            () if by.part == Some(Part::Hour) && is_range => placed(hours(by, first..last + 1), "at other hours"),
            () if by.part == Some(Part::Month) && !is_range => {
                placed(format!("in {}", either(&labels, "and")), "in other months")
            }
            () if by.name == "year" && by.part == Some(Part::Year) && !by.is_binned && levels.len() == 1 => {
                let other = (by.levels.len() == 2).then(|| &by.levels[1 - first].label);
                placed(format!("in {label}"), &format!("in {}", other.map_or("other years", String::as_str)))
            }
            () if by.part == Some(Part::Quarter) && !is_range => {
                let quarters = labels.iter().map(|label| format!("Q{label}"));
                placed(format!("in {}", Sentence::list(quarters)), "in other quarters")
            }
            () if by.part == Some(Part::Weekday) && !is_range => {
                placed(format!("on {}", either(&labels, "and")), "on other days")
            }
            () if let Some(things) = things_counted(by) => {
                let count = match label.as_str() {
                    "0" | "under 1" => "no".into(),
                    _ => label.replace("or less", "or fewer").replace("under", "fewer than"),
                };
                having(
                    format!("with {count} {}", if count == "1" { names::singular(things) } else { things.into() }),
                    "for the rest",
                )
            }
            () if is_range && by.name == "age" && by.unit == Unit::Plain && is_person => {
                having(format!("aged {label}"), "for the rest")
            }
            () if is_range
                && by.order == Order::Numeric
                && by.levels.len() > 2
                && (first == 0) != (last + 1 == by.levels.len()) =>
            {
                let sides =
                    if by.unit == Unit::Label { ["after that", "before that"] } else { ["above that", "below that"] };
                placed(format!("where {clause}"), sides[usize::from(first > 0)])
            }
            () if let Some((own, others)) = sexes => (own.into(), format!("for {own}"), format!("for {others}")),
            () if is_yes && is_person && KINDS_OF_PERSON.has(flag) => {
                (names::plural(flag), format!("for {}", names::plural(flag)), "for the rest".into())
            }
            () if is_yes && is_adjective(flag) && has_noun && (is_person || !TRAITS.has(flag)) => {
                (format!("{flag} {nouns}"), format!("for {flag} {nouns}"), "for the rest".into())
            }
            () if is_flag && (by.name.starts_with("has ") || is_possession(&by.name)) => {
                let [with, without] =
                    if names::is_yes(&by.levels[first].value) { ["with", "without"] } else { ["without", "with"] };
                having(format!("{with} {}", by.name.trim_start_matches("has ")), &format!("for those {without}"))
            }
            () if is_flag => placed(format!("where {clause}"), "otherwise"),
            () if is_place => placed(
                format!("in {}", either(&labels, "and")),
                &other.map_or("elsewhere".into(), |other| format!("in {other}")),
            ),
            () if !is_range
                && !is_flag
                && labels.iter().all(|it| it.to_lowercase().starts_with(&format!("{last_word} "))) =>
            {
                placed(format!("for {}", either(&labels, "and")), "for the rest")
            }
            () if PARTIES.has(&by.name) && !is_range && !is_flag => {
                let parties = if labels.len() == 1 { by.name.clone() } else { names::plural(&by.name) };
                placed(format!("for {parties} {}", either(&labels, "and")), "for the rest")
            }
            () if is_telling && is_adjunct => {
                let subject = format!("{label} {nouns}");
                (
                    subject.clone(),
                    format!("for {subject}"),
                    other.map_or("for the rest".into(), |other| format!("for {other} ones")),
                )
            }
            () => placed(
                format!("where {clause}"),
                &other.map_or("for the rest".into(), |other| format!("where it is {other}")),
            ),
        };
        let own = format!(" whose {} ", self.table.row_noun);
        let subject = if is_person && !is_flag {
            subject.replacen(" where ", " whose ", 1).replacen(&own, " whose ", 1)
        } else {
            subject
        };
        let rest = other.unwrap_or(if label == "the rest" { "all others" } else { "the rest" }).to_owned();
        Phrase { inside, outside, subject, clause, label, rest, by: by.name.clone() }
    }

    /// A measure's average at the start of a sentence: `The return rate`, `Average price`.
    pub fn subject(&self, measure: &Measure) -> String {
        capitalised(&named(measure))
    }

    /// The same with a verb that agrees with it: `Average sales rise`.
    pub fn says(&self, measure: &Measure, verb: &str) -> String {
        let is_plural = names::is_plural(measure.label.split(" per ").next().unwrap_or_default())
            && !measure.label.contains(" of ")
            && !measure.is_flag();
        let verb = match verb {
            "is" if is_plural => "are",
            _ if is_plural => verb.trim_end_matches('s'),
            _ => verb,
        };
        format!("{} {verb}", self.subject(measure))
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
                if WordList("attrition fraud damage spam disease retention").has_any(&names::words(event)) =>
            {
                format!("{event} cases")
            }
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

/// `calls` for `number of calls`, where the dimension is a small count.
fn things_counted(by: &Dimension) -> Option<&str> {
    let things = ["number of ", "no ", "nr ", "total of ", "total "]
        .iter()
        .find_map(|start| by.name.strip_prefix(start))
        .unwrap_or(&by.name);
    let is_count = by.order == Order::Numeric
        && by.unit == Unit::Plain
        && by.levels.iter().all(|it| matches!(it.value, Value::Int(0..1_000)));
    let is_money = by.is_named(EARNINGS) || by.is_named(MONEY);
    (is_count && !is_money && names::is_plural(things) && things.split(' ').count() <= 3 && !things.contains(" in "))
        .then_some(things)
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

fn yes_or_no(value: &Value) -> &'static str {
    if names::is_yes(value) { "yes" } else { "no" }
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

fn hours(by: &Dimension, levels: Range<usize>) -> String {
    let hour = |level: usize| format!("{:0>2}:00", by.levels[level].label);
    match (levels.start == 0, levels.end == by.levels.len()) {
        (_, true) => format!("from {} on", hour(levels.start)),
        (true, false) => format!("before {}", hour(levels.end)),
        (false, false) => format!("between {} and {}", hour(levels.start), hour(levels.end)),
    }
}

/// A cut point, which must not be rounded.
pub(crate) fn exactly(number: f64, unit: &Unit) -> String {
    let digits = |number: f64| numbers::grouped(number, 8).trim_end_matches('0').trim_end_matches('.').to_owned();
    match unit {
        Unit::Label => number.to_string(),
        Unit::Share => format!("{}%", digits(number * 100.0)),
        Unit::Percent => format!("{}%", digits(number)),
        Unit::Currency(symbol) if number < 0.0 => format!("-{symbol}{}", digits(-number)),
        Unit::Currency(symbol) => format!("{symbol}{}", digits(number)),
        Unit::Named(word) if number == 1.0 => format!("1 {}", names::singular(word)),
        Unit::Named(word) => format!("{} {word}", digits(number)),
        _ => digits(number),
    }
}
