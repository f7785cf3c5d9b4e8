//! Reads what steers an exploration or a report: a goal or a subject.

use std::ops::Range;

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_evidence::Status;
use vouch_query::names::WordList;
use vouch_query::{Catalog, ColumnRef, Expr, Role, Subject, Table, Value, names};

use crate::grammar::{Cue, Phrase};
use crate::lexicon::{self, Match, Matcher, Meaning, typos};
use crate::question::{Test, list};
use crate::scope::Scope;
use crate::text::{PAUSE, Text};
use crate::vocabulary::{
    AFTER_NUMBER, BARE_COUNT, CHANGE, COUNT, DAILY, GROWTH, MEAN, MONTHLY, TREND, WEEKLY, YEARLY, is_function_word,
    is_in,
};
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
    /// It is about how many rows there are.
    pub counts_rows: bool,
    /// How it was read, with the words that matched nothing.
    pub reading: String,
}

/// What people want of a measure, which points at nothing in the data.
const AIMS: WordList = WordList(
    "reduce lower improve boost raise maximize maximise minimize minimise optimize optimise understand learn explore \
     analyze analyse investigate study focus drives drive driving drivers driver factors factor affects affect \
     influences influence causes cause predicts predict ways way opportunities insights help keep stop prevent cut \
     speed matter matters fix things main",
);

const OF_SPEED: &str = "faster|quicker|sooner|slow|slower|slowest|speed up|how long|so long";
const GROUPED_BY: &str = "by|across|each|between|among|depend on|depends on|vary with|varies with";

/// Reads a goal. Unlike a question, it may hold words that match nothing.
pub fn goal(catalog: &Catalog, raw: &str, today: NaiveDate) -> Goal {
    let names = relevant_tables(catalog, raw);
    let tables: Vec<&Table> =
        names.iter().filter_map(|name| catalog.table(name)).filter(|table| table.is_profiled()).collect();
    let text = Text::new(raw.get(..raw.floor_char_boundary(crate::read::MOST_BYTES)).unwrap_or_default());
    let stray = |text: &Text, matches: &[Match]| {
        lexicon::stray(text, matches).into_iter().filter(|at| !AIMS.has(&text.words[*at].text)).collect_vec()
    };
    let (text, mut notes) =
        typos::mended(&text, &stray(&text, &Matcher::new(&text).matches(catalog, &tables, &[])), &tables);
    let matches = best_apart(catalog, &text, Matcher::new(&text).matches(catalog, &tables, &[]));
    let is_of_time = |word: &str| {
        [TREND, GROWTH, CHANGE, DAILY, WEEKLY, MONTHLY, YEARLY, "time|season|seasons"]
            .iter()
            .any(|class| is_in(class, word))
    };
    // To be on time is no change over time.
    let speaks_of_time = |at: usize| is_of_time(&text.words[at].text) && (at == 0 || text.words[at - 1].text != "on");
    let mut goal = Goal { about_time: (0..text.words.len()).any(speaks_of_time), ..Goal::default() };
    let column = |found: Match| match found.meaning {
        Meaning::Value { column, .. } if !text.follows(found.words.start, GROUPED_BY) => Some((found.words, column)),
        _ => None,
    };
    let events = lexicon::events(&text, &tables).into_iter().filter_map(column).collect_vec();
    for found in &matches {
        // "Churn" is the rate of a status, and not the date of leaving as well.
        if !events.iter().any(|(words, _)| words.start < found.words.end && found.words.start < words.end) {
            goal.add(catalog, found, is_a_group(&text, found.words.start, &matches), today);
        }
    }
    for (_, at) in events.iter().rev() {
        goal.targets.retain(|other| other != at);
        goal.targets.insert(0, at.clone());
        add_once(&mut goal.tables, &at.table);
    }
    goal.settle_counts(catalog, &text, &matches);
    if goal.targets.is_empty() && (0..text.words.len()).any(|at| text.length_from(at, OF_SPEED).is_some()) {
        let named = tables.iter().filter(|table| tables.len() == 1 || goal.tables.contains(&table.name));
        goal.targets.extend(named.filter_map(|table| Scope::new(catalog, table, today).time_taken()?.column.clone()));
    }
    let is_unknown = |at: &usize| events.iter().all(|(words, _)| !words.contains(at));
    let unknown = stray(&text, &matches)
        .into_iter()
        .filter(is_unknown)
        .map(|at| format!("“{}”", text.said(at..at + 1)))
        .collect_vec();
    notes.extend((!unknown.is_empty()).then(|| format!("{} matched no column or value", list(unknown))));
    goal.reading = [goal.in_words(catalog)].into_iter().chain(notes).join("; ");
    goal
}

/// The longest and then closest match for each run of words, with any that are as good, in the text's order.
fn best_apart(catalog: &Catalog, text: &Text, mut matches: Vec<Match>) -> Vec<Match> {
    // In "cut returns" the verb is no column.
    let is_aim = |found: &Match| found.words == (0..1) && text.words.len() > 1 && AIMS.has(&text.words[0].text);
    matches.retain(|found| {
        !is_aim(found) && !matches!(found.meaning, Meaning::Value { needs_column: true, .. } | Meaning::Dated(_))
    });
    matches.sort_by_key(|found| (std::cmp::Reverse(found.words.len()), found.cost));
    let tables = matches.iter().filter(|it| matches!(it.meaning, Meaning::Table(_))).cloned().collect_vec();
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
    let all = kept.clone();
    let is_a_table = |words: &Range<usize>| tables.iter().any(|it| it.words == *words);
    // "Customers" are a table sooner than a key, and "beauty scores" are one measure.
    kept.retain(|found| {
        let Meaning::Column(at) = &found.meaning else { return true };
        let is_key = catalog.joins.iter().any(|it| it.child == at.table && it.on.iter().any(|on| on.0 == at.column));
        let is_a_number = |it: &Match| matches!(&it.meaning, Meaning::Column(at) if catalog.column(at).is_some_and(|it| it.ty.is_number() && it.children.is_none() && it.role != Role::Entity));
        let trails = all.iter().any(|it| it.words.end == found.words.start && is_a_number(it))
            && text.length_from(found.words.start, AFTER_NUMBER).is_some();
        !(trails || (is_key && is_a_table(&found.words)) || text.words[found.words.start].text == "people" && found.cost > 0)
    });
    kept.extend(tables.into_iter().filter(|it| !all.contains(it) && all.iter().any(|kept| kept.words == it.words)));
    kept.sort_by_key(|found| found.words.start);
    kept
}

/// Does the name at this place follow `by`, alone or in a list?
fn is_a_group(text: &Text, start: usize, matches: &[Match]) -> bool {
    let is_listed = |found: &Match| found.words.end + 1 == start && is_a_group(text, found.words.start, matches);
    text.follows(start, GROUPED_BY)
        || (text.follows(start, "and|or|,")
            && matches.iter().find(|it| it.words.end + 1 == start).is_some_and(is_listed))
}

impl Goal {
    fn add(&mut self, catalog: &Catalog, found: &Match, is_a_group: bool, today: NaiveDate) {
        let (columns, value) = match &found.meaning {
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
                Role::Amount | Role::Level | Role::Outcome if !is_a_group => add_once(&mut self.targets, &at),
                Role::Category if column.children.is_some() && !is_a_group => add_once(&mut self.targets, &at),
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

    /// A table's name may only say whose measure is meant, as in "ticket ratings". It is counted where the goal asks
    /// how many or for more, or ends with it.
    fn settle_counts(&mut self, catalog: &Catalog, text: &Text, matches: &[Match]) {
        let asks = |at: usize| text.length_from(at, &format!("{COUNT}|{BARE_COUNT}|busiest|volume")).is_some();
        let asks_how_many = (0..text.words.len()).any(asks);
        let children = |at: &ColumnRef| catalog.children_at(at);
        let has_a_measure = self.targets.iter().any(|at| children(at).is_none());
        let is_counted = |at: &ColumnRef| {
            let said = matches.iter().filter(|it| it.meaning == Meaning::Column(at.clone())).map(|it| &it.words);
            said.into_iter().any(|words| {
                let is_last =
                    text.words[words.end..].iter().all(|word| is_function_word(&word.text) || word.text == PAUSE);
                text.follows(words.start, "more|fewer|most|never|no")
                    || text.length_from(words.end, "per").is_some()
                    || (is_last && !has_a_measure && !text.follows(words.start, MEAN))
            })
        };
        self.targets.retain(|at| {
            children(at).is_none_or(|it| asks_how_many || (it.is_flag && it.are_unwanted) || is_counted(at))
        });
        // "Which patients book the most appointments" counts those of each patient, and not those of each doctor.
        let is_named = |table: &String| matches.iter().any(|it| it.meaning == Meaning::Table(table.clone()));
        if self.targets.iter().any(|at| is_named(&at.table)) {
            self.targets.retain(|at| children(at).is_none() || is_named(&at.table));
        }
        let is_split =
            |it: &Match| matches!(it.meaning, Meaning::Table(_)) && text.length_from(it.words.end, "by|per").is_some();
        self.counts_rows = self.targets.is_empty() && (asks_how_many || matches.iter().any(is_split));
    }

    fn in_words(&self, catalog: &Catalog) -> String {
        let name = |at: &ColumnRef| match catalog.column(at).and_then(|it| it.event.as_ref()) {
            Some(event) if self.targets.contains(at) => format!("the {}", names::rate_name(&at.column, event)),
            _ => names::spoken(&at.column),
        };
        let spoken = |columns: &[ColumnRef]| list(columns.iter().map(name).unique());
        let parts = [
            (!self.targets.is_empty()).then(|| format!("what affects {}", spoken(&self.targets))),
            self.counts_rows.then(|| "the number of rows".into()),
            (!self.groups.is_empty()).then(|| format!("differences by {}", spoken(&self.groups))),
            (!self.values.is_empty())
                .then(|| format!("{} above all", list(self.values.iter().map(|value| value.name.clone())))),
            self.about_time.then(|| "changes over time".into()),
        ];
        let words = parts.into_iter().flatten().join(", ");
        match () {
            () if !words.is_empty() => words,
            () if catalog.tables.len() > 1 && !self.tables.is_empty() => {
                list(self.tables.iter().map(|it| names::plural(&catalog.noun(it))).unique())
            }
            () => "the goal names no column, so it steers nothing".into(),
        }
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
