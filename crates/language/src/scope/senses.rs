//! What each matched run of words means for the rows of one table.

use std::ops::Range;

use itertools::Itertools;
use vouch_query::names::WordList;
use vouch_query::{ColumnRef, Metric, Role, Type, Value, names};

use super::{Scope, label_columns};
use crate::lexicon::thesaurus::{self, ADJECTIVES, ANY_ROWS, LITERAL_ROWS, ROW_NOUNS};
use crate::lexicon::{Match, Meaning, cost};
use crate::question::{Field, Kind};
use crate::text::{Text, key};
use crate::vocabulary::{MEAN, MEDIAN, SUM};

/// A noun for the rows that the table itself does not give yields to any close match.
const ROW_NOUN_COST: u32 = 4;
/// A parse records the names that it used in one machine word.
pub const MOST_NAMES: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub enum Sense {
    /// A noun for the rows, in the singular.
    Rows(String),
    Field(Field),
    Opposite(Field),
    Dated(Field),
    /// The degree is 0 for `heavy`, 1 for `heavier` and 2 for `heaviest`.
    Adjective {
        field: Field,
        degree: usize,
        rises: bool,
    },
    /// A value in each of the ways that the data spells it.
    Value {
        field: Field,
        values: Vec<Value>,
        needs_column: bool,
    },
    Metric(Box<Metric>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub words: Range<usize>,
    pub sense: Sense,
    pub cost: u32,
    /// The words are not the name's own, so the reading says what they were taken for.
    pub is_loose: bool,
}

impl Sense {
    /// Adds a value that differs from this one only in its case or its spaces.
    fn takes_spelling_of(&mut self, other: &Self) -> bool {
        let (Self::Value { field, values, .. }, Self::Value { field: same, values: others, .. }) = (self, other) else {
            return false;
        };
        let [a, b] = [&values[0], &others[0]].map(|value| value.to_string().trim().to_lowercase());
        let is_spelling = field == same && a == b && !values.contains(&others[0]);
        values.extend(others.iter().filter(|_| is_spelling).cloned());
        is_spelling
    }

    fn is_denial(&self) -> bool {
        matches!(self, Self::Value { values, .. } if names::words(&values[0].to_string()).first().is_some_and(|it| it == "no"))
    }

    /// What it stands for, as a question may spell it.
    pub fn spelling(&self) -> String {
        let column = |field: &Field| field.expr.source_columns().iter().map(|at| &at.column).join(" times ");
        match self {
            Self::Rows(_) => "the rows".into(),
            Self::Field(field) if field.is_inherited => match &field.column {
                Some(at) => format!("{} {}", at.table, at.column),
                None => field.name.clone(),
            },
            Self::Field(field) | Self::Dated(field) | Self::Adjective { field, .. } => column(field),
            Self::Opposite(field) => format!("not {}", column(field)),
            Self::Value { field, values, .. } => format!("{} {}", column(field), values[0]),
            Self::Metric(metric) => metric.name.clone(),
        }
    }
}

impl Scope<'_> {
    /// The cheapest first.
    pub fn names(&self, text: &Text, matches: &[Match]) -> Vec<Name> {
        let mut found: Vec<Name> = matches.iter().filter_map(|found| self.name(text, found)).collect();
        for (at, word) in text.words.iter().enumerate() {
            let noun = names::singular(&word.text);
            // "Flights" are the rows, though a column holds the flight's number or the sort of purchase.
            let is_rows = |field: &Field| {
                (noun == self.table.row_noun && !field.is_measure() && !field.is_yes_or_no())
                    || (EVENTS.has(&noun) && field.kind == Kind::Category && !field.is_yes_or_no())
            };
            let is_beaten = |name: &Name| {
                name.words == (at..at + 1)
                    && match &name.sense {
                        Sense::Field(field) => noun != word.text && is_rows(field),
                        Sense::Value { .. } => name.cost > cost::SHORT_FORM && self.is_row_noun(&noun, true),
                        _ => false,
                    }
            };
            if found.iter().any(is_beaten) {
                found.retain(|name| !is_beaten(name));
                found.push(Name {
                    words: at..at + 1,
                    sense: Sense::Rows(noun.clone()),
                    cost: cost::SHORT_FORM,
                    is_loose: false,
                });
            }
            let is_matched = |name: &Name| {
                name.words == (at..at + 1)
                    && name.cost < ROW_NOUN_COST
                    && matches!(&name.sense, Sense::Field(field) if !field.is_number())
            };
            if self.is_row_noun(&noun, noun != word.text) && !found.iter().any(is_matched) {
                found.push(Name { words: at..at + 1, sense: Sense::Rows(noun), cost: ROW_NOUN_COST, is_loose: false });
            }
        }
        found.extend(self.revenue_names(text));
        let all = found.clone();
        found.retain(|name| !all.iter().any(|other| self.yields_to(name, other)));
        // "The median salary" is a sum of money, even in a table of salaries.
        let is_money = |name: &&Name| matches!(&name.sense, Sense::Field(field) if field.is_measure());
        let sums: Vec<Range<usize>> = found.iter().filter(is_money).map(|name| name.words.clone()).collect();
        for name in found.iter_mut().filter(|name| sums.contains(&name.words)) {
            let is_measured =
                name.words.start == 0 || text.length_to(name.words.start, &format!("{MEAN}|{MEDIAN}")).is_some();
            let is_sum = matches!(&name.sense, Sense::Rows(noun) if noun == "sale" || thesaurus::MONEY.has(noun));
            name.cost += u32::from(is_measured && is_sum);
        }
        found.sort_by_key(|name| name.cost);
        let mut kept: Vec<Name> = Vec::new();
        for name in found {
            if kept.iter_mut().any(|other| other.words == name.words && other.sense.takes_spelling_of(&name.sense)) {
                continue;
            }
            let is_same = |other: &Name| {
                matches!((&other.sense, &name.sense), (Sense::Rows(_), Sense::Rows(_))) || other.sense == name.sense
            };
            if kept.len() < MOST_NAMES && !kept.iter().any(|other| other.words == name.words && is_same(other)) {
                kept.push(name);
            }
        }
        kept
    }

    /// Does another name rule this one out, even where only this one would make a question?
    fn yields_to(&self, name: &Name, other: &Name) -> bool {
        let within = |a: &Name, b: &Name| b.words.start <= a.words.start && a.words.end <= b.words.end;
        let (is_same, is_whole) = (name.words == other.words, other.cost <= cost::SHORT_FORM + cost::ENDING);
        let is_partial = name.cost >= cost::QUALIFIER_UNSAID;
        match (&name.sense, &other.sense) {
            // A metric is the user's own definition.
            (_, Sense::Metric(_)) => is_same && other.cost <= name.cost && name != other,
            // Where "customers" names something in full, it never stands for `new_customer`.
            (Sense::Field(flag), Sense::Field(_) | Sense::Rows(_)) if flag.is_flag() && is_same => {
                is_partial && is_whole
            }
            // Nor does "booking" stand for `booking_changes`, where a row is one.
            (Sense::Field(field), Sense::Rows(_)) => is_same && name.cost >= cost::HEAD_UNSAID && field.is_measure(),
            // The "years" of "years of service" name no other column.
            (Sense::Field(a), Sense::Field(b)) if a != b && !is_same && within(name, other) => is_partial && is_whole,
            // And a column's own name is no long form of a word in another's: `popadults` of `pop`.
            (Sense::Field(_), Sense::Field(_)) if !is_same && within(other, name) && other.words.len() == 1 => {
                let [outer, inner] = [name, other].map(|it| key(&it.sense.spelling()));
                other.cost == 0
                    && name.cost >= cost::SHORT_FORM
                    && !outer.contains(&inner)
                    && inner.starts_with(outer.get(..3).unwrap_or(&outer))
            }
            // A table named `deaths` that has a column of deaths is named for what it measures.
            (Sense::Rows(noun), Sense::Field(field)) => {
                let is_counted = (field.is_flag() || field.is_measure() && !field.is_money()) && !field.is_inherited;
                let is_spread = field.is_measure() && noun.split(' ').any(|word| ["of", "per"].contains(&word));
                let counts_them = field.is_measure()
                    && is_whole
                    && thesaurus::HEAD_COUNTS.has(&field.name)
                    && field.name == names::plural(noun)
                    && *noun != self.table.row_noun;
                within(other, name)
                    && (is_spread
                        || counts_them
                        || is_counted && self.table.row_noun == "row" && !self.is_row_noun(noun, true))
            }
            // "No garage" speaks of the garage, and not of its finish, which has that value too.
            (Sense::Value { field, .. }, Sense::Field(lacked)) => {
                let is_rest = other.words == (name.words.start + 1..name.words.end) && other.cost <= cost::ENDING;
                is_rest && field != lacked && lacked.absence.is_some() && name.sense.is_denial()
            }
            _ => false,
        }
    }

    /// The words for revenue, where that has to be computed.
    fn revenue_names(&self, text: &Text) -> Vec<Name> {
        let names = text.words.iter().enumerate().filter(|(_, word)| REVENUE.has(&word.text));
        let names = names.filter_map(|(at, word)| {
            let field = self.line_revenue()?;
            let is_adjective = word.text == "selling";
            let sense =
                if is_adjective { Sense::Adjective { field, degree: 0, rises: true } } else { Sense::Field(field) };
            // An invoice's own total comes first, where that can be used.
            let cost = cost::SYNONYM + u32::from(word.text != "sales");
            Some(Name { words: at..at + 1, sense, cost, is_loose: true })
        });
        names.collect()
    }

    fn name(&self, text: &Text, found: &Match) -> Option<Name> {
        let last_word = names::singular(&text.words[found.words.end - 1].text);
        let is_summed = [SUM, MEAN, MEDIAN].iter().any(|class| text.length_to(found.words.start, class).is_some());
        let (table, sense) = match &found.meaning {
            // A table may be named for people, and have several rows for each.
            Meaning::Table(_) if last_word == "person" && self.row_noun() == "row" => return None,
            Meaning::Table(table) if *table == self.table.name => {
                let words = text.words[found.words.clone()].iter().map(|word| word.text.as_str());
                (table, Sense::Rows(names::singular(&words.collect::<Vec<_>>().join(" "))))
            }
            Meaning::Table(table) => (table, Sense::Field(self.parent(table)?)),
            // Beside revenue, the cost is what the seller paid.
            Meaning::Column(at)
                if last_word == "cost"
                    && at.column.to_lowercase().ends_with("price")
                    && is_summed
                    && self.earnings().is_some() =>
            {
                return None;
            }
            Meaning::Column(at) if self.reaches(&at.table) => (&at.table, self.column_sense(at, &last_word)?),
            Meaning::Column(_) => return None,
            Meaning::Opposite(at) => (&at.table, Sense::Opposite(self.field(at)?)),
            Meaning::Dated(at) => (&at.table, Sense::Dated(self.field(at)?)),
            Meaning::Adjective(place, degree, at) => (
                &at.table,
                Sense::Adjective { field: self.field(at)?, degree: *degree, rises: ADJECTIVES[*place].rises },
            ),
            // The label of a quarter is read as a period.
            Meaning::Value { column, .. } if self.field(column)?.clock.is_some() => return None,
            Meaning::Value { column, value, needs_column } => (
                &column.table,
                Sense::Value { field: self.field(column)?, values: vec![value.clone()], needs_column: *needs_column },
            ),
            Meaning::Metric(place) => {
                let metric = self.catalog.metrics.get(*place).filter(|metric| metric.table == self.table.name)?;
                (&metric.table, Sense::Metric(Box::new(metric.clone())))
            }
        };
        // Among several tables, a value is most likely the name of a row in one of them.
        let is_value = matches!(sense, Sense::Value { .. }) && self.catalog.tables.len() > 1;
        let is_own_name = is_value && matches!(&found.meaning, Meaning::Value { column, .. } if self.is_label(column));
        let is_one_of_many = u32::from(is_value);
        let is_loose =
            found.cost >= cost::SYNONYM && matches!(found.meaning, Meaning::Column(_) | Meaning::Opposite(_));
        let is_loose = is_loose && !matches!(&sense, Sense::Field(field) if field.name.ends_with(&last_word));
        Some(Name {
            words: found.words.clone(),
            sense,
            cost: found.cost
                + if is_own_name {
                    self.reaches(table).then_some(0)?
                } else {
                    *self.distances.get(table.as_str())? + is_one_of_many
                },
            is_loose,
        })
    }

    /// `customer` means the customer, with an id and a name, where `customer id` means that column.
    pub(super) fn column_sense(&self, at: &ColumnRef, last_word: &str) -> Option<Sense> {
        let (table, words) = (self.catalog.table(&at.table)?, names::words(&at.column));
        let stem = match words.split_last() {
            Some((last, stem)) if NAMES_A_THING.has(last) && last != last_word && !stem.is_empty() => stem,
            _ => return self.field(at).map(Sense::Field),
        };
        let is_id = |column: &&vouch_query::Column| {
            let is_named = |rest: &[String]| matches!(rest, [last] if NAMES_A_THING.has(last) && last != "name");
            column.role != Role::Amount
                && column.role != Role::Level
                && names::words(&column.name).strip_prefix(stem).is_some_and(is_named)
        };
        let noun = names::spoken(&stem.join(" "));
        let Some(id) = table.columns.iter().find(is_id).map(|column| ColumnRef::new(&table.name, &column.name)) else {
            return self.field(at).map(Sense::Field);
        };
        let leads_to = |join: &&vouch_query::Join| {
            join.child == id.table && matches!(&join.on[..], [(child, _)] if *child == id.column)
        };
        let parent =
            self.catalog.joins.iter().find(leads_to).map(|join| &join.parent).filter(|parent| self.reaches(parent));
        match parent.or((id.table != self.table.name && self.is_key_of_its_table(&id)).then_some(&id.table)) {
            Some(parent) if *parent != self.table.name => self.parent(parent).map(Sense::Field),
            _ if self.field(&id)?.is_unique => Some(Sense::Rows(noun)),
            _ => {
                let labels =
                    label_columns(table, stem).into_iter().filter(|label| names::words(&label.name).starts_with(stem));
                self.thing(noun, &id, &labels.collect::<Vec<_>>()).map(Sense::Field)
            }
        }
    }

    fn is_label(&self, at: &ColumnRef) -> bool {
        let labels = self
            .catalog
            .table(&at.table)
            .map(|table| label_columns(table, &names::words(&self.catalog.noun(&table.name))));
        labels.is_some_and(|labels| labels.iter().any(|label| label.name == at.column))
    }

    fn is_key_of_its_table(&self, at: &ColumnRef) -> bool {
        self.catalog
            .joins
            .iter()
            .any(|join| join.parent == at.table && matches!(&join.on[..], [(_, key)] if *key == at.column))
    }

    /// Could the rows be these things, though the table does not say so?
    fn is_row_noun(&self, noun: &str, is_plural: bool) -> bool {
        let terms: Vec<String> = self.table.columns.iter().flat_map(|column| names::terms(&column.name)).collect();
        if noun == "item" && self.table.row_noun != noun && terms.iter().filter(|term| *term == noun).count() > 1 {
            return false;
        }
        if LITERAL_ROWS.has(noun) || (ANY_ROWS.has(noun) && (is_plural || noun != "time")) {
            return true;
        }
        let is_unsold = thesaurus::SALES.has(noun) && self.has_sales_elsewhere();
        if is_unsold || (thesaurus::UNPAID.has(noun) && WordList("salary wage").has_any(&terms)) {
            return false;
        }
        let sort_of = |noun: &str| ROW_NOUNS.iter().position(|(nouns, _)| WordList(nouns).has(noun));
        let Some(sort) = sort_of(noun) else { return false };
        let own_sort = names::words(&self.row_noun()).iter().find_map(|word| sort_of(word));
        let is_suggested = WordList(ROW_NOUNS[sort].1).has_any(&terms) || terms.iter().any(|term| term == noun);
        // Where an id repeats, several rows may be one of these things.
        let repeats = self.table.with_role(Role::Entity).any(|column| {
            let terms = names::terms(&column.name);
            (column.ty == Type::Integer && terms == ["id"]) || terms.iter().any(|term| sort_of(term) == Some(sort))
        });
        let is_table = self.catalog.tables.iter().any(|table| {
            table.name != self.table.name
                && thesaurus::synonyms(noun).chain([noun]).any(|it| self.catalog.noun(&table.name) == it)
        });
        let is_in_own_name = names::terms(&self.table.name).iter().any(|term| WordList(ROW_NOUNS[sort].1).has(term));
        let fits = own_sort
            .map_or(is_suggested || is_in_own_name, |own| own == sort || (own < RELATED_SORTS && sort < RELATED_SORTS));
        fits && !repeats && !is_table
    }
}

const REVENUE: WordList = WordList("revenue revenues sales turnover takings spend spent spending selling");
/// Things that happen once, so that a few values in a column of that name are sorts of them.
const EVENTS: WordList = WordList("order purchase transaction sale delivery trip ride visit booking payment call meal");
/// The last word of a column that identifies something.
const NAMES_A_THING: WordList = WordList("id name key no number code");
/// The first sorts of row nouns, people and what they apply for, stand in for each other.
const RELATED_SORTS: usize = 2;
