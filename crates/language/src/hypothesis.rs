//! Reads a hypothesis as a comparison of two sets of rows.

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_evidence::Status;
use vouch_query::{Catalog, ColumnRef, Direction, Measure, names, roles};

use crate::grammar::Phrase;
use crate::question::{Intent, Kind, Quantity, Test};
use crate::text::Text;
use crate::vocabulary::is_in;
use crate::{Condition, Declined, Reader, Understood};

/// Verbs of a claim, and what each comes to in a comparison.
const VERBS: [(&str, &str); 4] = [
    ("reduce|reduces|cut|cuts|lowers|decrease|decreases", "have lower"),
    ("increase|increases|raises|boost|boosts", "have higher"),
    ("improve|improves", "have better"),
    ("need|needs|require|requires|suffer|suffers|produce|produces|generate|generates|cause|causes", "have"),
];

/// A plain comparison: the measure is higher, or lower, in one set of rows than in another.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub table: String,
    /// A mean or a rate, unless the user asked for a total or a count.
    pub measure: Measure,
    /// The column that is measured. None for a count of rows.
    pub column: Option<ColumnRef>,
    /// For a rate, the rows in which the event happened.
    pub event: Option<Condition>,
    pub first: Condition,
    /// The rest, where the user named no second set.
    pub second: Condition,
    /// They hold for both sets.
    pub filters: Vec<Condition>,
    /// `Rose` where the first is said to be higher. None where they are only said to differ.
    pub direction: Option<Direction>,
    pub reading: String,
}

/// Reads a hypothesis such as "mobile users return more than desktop users". One that is not understood as it stands
/// is tried in plainer words, which its reading then gives.
pub fn hypothesis(catalog: &Catalog, text: &str, today: NaiveDate) -> Result<Comparison, Declined> {
    let words = names::words(text);
    let read = |text: &str| compared(catalog, text, &words, today);
    read(text).or_else(|mut declined| {
        declined.suggestions.retain(|suggestion| read(suggestion).is_ok());
        if declined.status != Status::NeedsModel || text.len() > crate::read::MOST_BYTES {
            return Err(declined);
        }
        let plain = VERBS.iter().fold(text.to_owned(), |text, (verbs, plain)| replaced(&text, verbs, plain));
        let judged = |text: &String| {
            let with = |better, worse| replaced(&replaced(text, "better", better), "worse", worse);
            let read_as = |text: &str| {
                read(text).ok().map(|it| Comparison { reading: format!("{}; read as “{text}”", it.reading), ..it })
            };
            let upwards = with("higher", "lower");
            let comparison = read_as(&upwards)?;
            let is_turned = upwards != *text && !roles::more_is_better(&comparison.measure.name)?;
            if is_turned { read_as(&with("lower", "higher")) } else { Some(comparison) }
        };
        [plain.clone(), without_echo(&plain)].iter().find_map(judged).ok_or(declined)
    })
}

/// The text with other words for the first of a class, unless that opens it.
fn replaced(text: &str, class: &str, with: &str) -> String {
    let text = Text::new(text);
    let at = text.words.iter().skip(1).position(|word| is_in(class, &word.text) && !word.is_quoted);
    at.map_or_else(|| text.raw.clone(), |at| text.replacing(at + 1..at + 2, with))
}

/// Without a plural that ends both sides: "Android users … than iOS users" compares Android with iOS.
fn without_echo(raw: &str) -> String {
    let text = Text::new(raw);
    let than = text.words.iter().position(|word| word.text == "than").unwrap_or(0);
    let last = text.words.iter().rposition(|word| word.text.starts_with(char::is_alphabetic)).unwrap_or(0);
    let is_echoed =
        |at: &usize| text.words[*at].text == text.words[last].text && names::is_plural(&text.words[last].text);
    let Some(first) = (1..than).find(is_echoed).filter(|_| last > than + 1) else { return raw.to_owned() };
    Text::new(&text.replacing(last..last + 1, "")).replacing(first..first + 1, "").split_whitespace().join(" ")
}

/// `words` are the user's own, where `text` may be plainer.
fn compared(catalog: &Catalog, text: &str, words: &[String], today: NaiveDate) -> Result<Comparison, Declined> {
    // A larger group has the larger total whatever its members do, so they are compared row by row.
    let reader = Reader::new(catalog, today);
    let by_row = reader.adjusting(|phrases| [phrases, vec![Phrase::PerRow]].concat());
    let Understood { mut question, reading } = by_row.read(text).or_else(|_| reader.read(text))?;
    if let ([key], []) = (&question.groups[..], &question.sides[..])
        && let Some(event) = Test::event(key).filter(|_| key.is_flag())
    {
        (question.sides, question.groups) = (vec![event.clone(), event.negated()], Vec::new());
    }
    let is_plain = matches!(question.intent, Intent::Summary | Intent::Difference | Intent::Change(_))
        && question.groups.is_empty()
        && question.thresholds.is_empty()
        && question.rank.is_none();
    if matches!(question.intent, Intent::Change(_)) {
        question.sides.reverse();
    }
    let measure =
        question.measures.iter().exactly_one().ok().and_then(|quantity| Some((quantity, question.measure(quantity)?)));
    let (true, Some((quantity, measure)), [first, second]) = (is_plain, measure, &question.sides[..]) else {
        let message = format!(
            "That was read as {reading}, which is not a comparison of two groups. Word it as “A has a higher X than B”."
        );
        return Err(Declined::new(Status::NeedsModel, message));
    };
    if let Quantity::Distinct(field) = quantity
        && field.kind != Kind::Thing
    {
        return Err(Declined::new(Status::NeedsModel, format!("“{}” holds no numbers to compare.", field.name)));
    }
    // There are more tickets among the many accounts than among the few, whatever each account does.
    let parents = catalog.parents(&question.table, &[]);
    let owners = parents.keys().filter_map(|parent| names::words(parent).pop()).find(|it| words.contains(it));
    if let Some(owners) = owners.filter(|_| quantity.is_count() && first.field().is_some_and(|it| it.is_inherited)) {
        let message = format!(
            "That compares how many {} each of the {owners} has, which no column holds. Compare an average or a rate.",
            question.cases.plural()
        );
        return Err(Declined::new(Status::NeedsModel, message));
    }
    let event = if let Quantity::Share(_, event) = quantity { Some(event) } else { None };
    Ok(Comparison {
        table: question.table.clone(),
        measure,
        column: quantity.field().or(event.and_then(Test::field)).and_then(|field| field.column.clone()),
        event: event.map(Condition::from),
        first: first.into(),
        second: second.into(),
        filters: question.filters.iter().map(Condition::from).collect(),
        direction: question.presumed,
        reading,
    })
}
