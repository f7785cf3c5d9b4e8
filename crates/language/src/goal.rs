//! Reads what steers an exploration or a report: a goal or a subject.

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_evidence::Status;
use vouch_query::names::WordList;
use vouch_query::{Catalog, ColumnRef, Expr, Role, Subject, Table, Value, names};

use crate::grammar::{Cue, Phrase};
use crate::lexicon::{self, Match, Matcher, Meaning, typos};
use crate::question::{Test, list};
use crate::scope::Scope;
use crate::text::Text;
use crate::vocabulary::{CHANGE, DAILY, GROWTH, MONTHLY, TREND, WEEKLY, YEARLY, is_in};
use crate::{Declined, Reader, Understood, relevant_tables};

/// A test of a row, with its words.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub expr: Expr,
    /// The rows that pass, as a label: `mobile`, `price above 100`.
    pub name: String,
    /// The same as a clause: `device is mobile`.
    pub clause: String,
    /// The categories that it singles out, as the data spells them.
    pub values: Vec<Value>,
}

impl From<&Test> for Condition {
    fn from(test: &Test) -> Self {
        Self { expr: test.expr(), name: test.label(), clause: test.clause(), values: test.values() }
    }
}

/// What a goal such as "reduce returns on mobile" points at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Goal {
    /// The outcomes and measures that it names, in its own order.
    pub targets: Vec<ColumnRef>,
    /// The other columns that it names, those of `values` included.
    pub groups: Vec<ColumnRef>,
    pub values: Vec<Condition>,
    /// The tables that it names, or whose columns it names.
    pub tables: Vec<String>,
    /// It speaks of trends, seasons or change.
    pub about_time: bool,
    /// How it was read, with the words that matched nothing.
    pub reading: String,
}

/// What people want of a measure, which points at nothing in the data.
const AIMS: WordList = WordList(
    "reduce lower improve boost raise maximize maximise minimize minimise optimize optimise understand learn explore \
     analyze analyse investigate study focus drives drive driving drivers driver factors factor affects affect \
     influences influence causes cause predicts predict ways way opportunities insights help keep stop prevent cut",
);

/// Reads a goal. Unlike a question, it may hold words that match nothing.
pub fn goal(catalog: &Catalog, raw: &str, today: NaiveDate) -> Goal {
    let names = relevant_tables(catalog, raw);
    let tables: Vec<&Table> =
        names.iter().filter_map(|name| catalog.table(name)).filter(|table| table.is_profiled()).collect();
    let mut text = Text::new(raw.get(..raw.floor_char_boundary(crate::read::MOST_BYTES)).unwrap_or_default());
    let stray = |text: &Text, matches: &[Match]| -> Vec<usize> {
        let is_stray = |at: &usize| {
            lexicon::is_unknown(&text.words[*at])
                && !AIMS.has(&text.words[*at].text)
                && matches.iter().all(|found| !found.words.contains(at))
        };
        (0..text.words.len()).filter(is_stray).collect()
    };
    let mut notes = Vec::new();
    for at in stray(&text, &Matcher::new(&text).matches(catalog, &tables, &[])).into_iter().rev() {
        if let Some(word) = typos::mend(&text.words[at].text, &tables) {
            notes.push(format!("“{}” is read as “{word}”", text.said(at..at + 1)));
            text = Text::new(&text.replacing(at..at + 1, &word));
        }
    }
    let matches = best_apart(&text, Matcher::new(&text).matches(catalog, &tables, &[]));
    let is_of_time = |word: &str| {
        [TREND, GROWTH, CHANGE, DAILY, WEEKLY, MONTHLY, YEARLY, "time|season|seasons"]
            .iter()
            .any(|class| is_in(class, word))
    };
    // To be on time is no change over time.
    let speaks_of_time = |at: usize| is_of_time(&text.words[at].text) && (at == 0 || text.words[at - 1].text != "on");
    let mut goal = Goal { about_time: (0..text.words.len()).any(speaks_of_time), ..Goal::default() };
    matches.iter().for_each(|found| goal.add(catalog, &found.meaning, today));
    let unknown: Vec<String> =
        stray(&text, &matches).into_iter().map(|at| format!("“{}”", text.said(at..at + 1))).collect();
    notes.extend((!unknown.is_empty()).then(|| format!("{} matched no column or value", list(unknown))));
    goal.reading = [goal.in_words()].into_iter().chain(notes).join("; ");
    goal
}

/// The longest and then closest match for each run of words, with any that are as good, in the text's order.
fn best_apart(text: &Text, mut matches: Vec<Match>) -> Vec<Match> {
    // In "cut returns" the verb is no column.
    let is_aim = |found: &Match| found.words == (0..1) && text.words.len() > 1 && AIMS.has(&text.words[0].text);
    matches.retain(|found| {
        !is_aim(found) && !matches!(found.meaning, Meaning::Value { needs_column: true, .. } | Meaning::Dated(_))
    });
    matches.sort_by_key(|found| (std::cmp::Reverse(found.words.len()), found.cost));
    let mut kept: Vec<Match> = Vec::new();
    for found in matches {
        let is_beaten = |other: &Match| {
            other.words.start < found.words.end
                && found.words.start < other.words.end
                && (other.words != found.words || other.cost < found.cost)
        };
        if !kept.iter().any(is_beaten) {
            kept.push(found);
        }
    }
    kept.sort_by_key(|found| found.words.start);
    kept
}

impl Goal {
    fn add(&mut self, catalog: &Catalog, meaning: &Meaning, today: NaiveDate) {
        let (columns, value) = match meaning {
            Meaning::Table(table) => return add_once(&mut self.tables, table),
            Meaning::Column(at) | Meaning::Opposite(at) | Meaning::Dated(at) | Meaning::Adjective(.., at) => {
                (vec![at.clone()], None)
            }
            Meaning::Value { column, value, .. } => (vec![column.clone()], Some(value)),
            Meaning::Metric(place) => (Expr::Metric(Box::new(catalog.metrics[*place].clone())).source_columns(), None),
        };
        for at in columns {
            let Some((table, column)) = catalog.table(&at.table).zip(catalog.column(&at)) else { continue };
            add_once(&mut self.tables, &at.table);
            match column.role {
                Role::Amount | Role::Level | Role::Outcome => add_once(&mut self.targets, &at),
                Role::Time | Role::TimePart => self.about_time = true,
                Role::Identifier | Role::Constant | Role::Weight | Role::Text => {}
                _ => add_once(&mut self.groups, &at),
            }
            if let (Some(value), Some(field)) =
                (value.filter(|_| column.role != Role::Outcome), Scope::new(catalog, table, today).field(&at))
            {
                add_once(&mut self.values, &Condition::from(&Test::Is(field, vec![value.clone()])));
            }
        }
    }

    fn in_words(&self) -> String {
        let spoken = |columns: &[ColumnRef]| list(columns.iter().map(|at| names::spoken(&at.column)).unique());
        let parts = [
            (!self.targets.is_empty()).then(|| format!("what affects {}", spoken(&self.targets))),
            (!self.groups.is_empty()).then(|| format!("differences by {}", spoken(&self.groups))),
            (!self.values.is_empty())
                .then(|| format!("{} above all", list(self.values.iter().map(|value| value.name.clone())))),
            self.about_time.then(|| "changes over time".into()),
        ];
        let words = parts.into_iter().flatten().join(", ");
        if words.is_empty() { "the goal names no column, so it steers nothing".into() } else { words }
    }
}

fn add_once<T: Clone + PartialEq>(items: &mut Vec<T>, item: &T) {
    if !items.contains(item) {
        items.push(item.clone());
    }
}

/// Reads the subject of a report, such as "this month's sales", and says how it was read.
pub fn about(catalog: &Catalog, text: &str, today: NaiveDate) -> Result<(Subject, String), Declined> {
    let reader = Reader::new(catalog, today).adjusting(|phrases| [phrases, vec![Phrase::Cue(Cue::Report)]].concat());
    let Understood { question, reading } = reader.read(text)?;
    let declined = || {
        Declined::new(
            Status::NeedsModel,
            format!("That was read as {reading}, which is a question and not the subject of a report."),
        )
    };
    Ok((question.analysis().ok_or_else(declined)?.1, reading))
}
