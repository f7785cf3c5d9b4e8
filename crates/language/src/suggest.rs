//! Questions worth asking, and the names that a question can use.

use std::cmp::Reverse;

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_query::plan::Grain;
use vouch_query::{Catalog, Role, Table, Type, names, roles};

use crate::lexicon::{Matcher, Meaning};
use crate::question::{Field, Kind, Quantity, Test};
use crate::scope::Scope;
use crate::text::Text;
use crate::{Declined, Reader};

const MOST_SUGGESTED: usize = 8;
const MOST_AFTER_DECLINING: usize = 3;
/// Questions are suggested for so many of the largest tables.
const MOST_TABLES: usize = 3;
/// A chart of more groups than this is no good first look.
const MOST_GROUPS: u64 = 25;
/// A trend takes at least so many periods.
const LEAST_PERIODS: i64 = 12;

/// Questions worth asking of the profiled tables, each of which the parser can answer.
pub fn suggestions(catalog: &Catalog, today: NaiveDate) -> Vec<String> {
    let approved = catalog.examples.iter().map(|example| example.question.clone()).take(MOST_AFTER_DECLINING);
    approved.chain(workable(catalog, today, "")).take(MOST_SUGGESTED).collect()
}

impl Declined {
    /// Keeps the rewordings that work, and adds questions about the columns that `text` names.
    pub fn with_suggestions(mut self, catalog: &Catalog, text: &str, today: NaiveDate) -> Self {
        self.suggestions.retain(|question| Reader::new(catalog, today).read(question).is_ok());
        let wanted = MOST_AFTER_DECLINING.saturating_sub(self.suggestions.len());
        if self.suggestions.len() < 2 {
            self.suggestions.extend(workable(catalog, today, text).take(wanted));
        }
        self
    }
}

fn workable<'a>(catalog: &'a Catalog, today: NaiveDate, text: &str) -> impl Iterator<Item = String> + 'a {
    let mut tables: Vec<&Table> =
        catalog.tables.iter().filter(|table| table.is_profiled() && table.row_count != Some(0)).collect();
    let text = Text::new(if text.len() > crate::read::MOST_BYTES { "" } else { text });
    let matches = Matcher::new(&text).matches(catalog, &tables[..tables.len().min(MOST_GROUPS as usize)], &[]);
    let named: Vec<_> = matches
        .iter()
        .filter_map(|found| if let Meaning::Column(at) = &found.meaning { Some(at) } else { None })
        .collect();
    let is_named = |table: &Table| {
        matches.iter().any(|found| found.meaning == Meaning::Table(table.name.clone()))
            || named.iter().any(|at| at.table == table.name)
    };
    tables.sort_by_key(|table| Reverse((is_named(table), roles::main_measure(table).is_some(), table.row_count)));
    let lists = tables.iter().take(MOST_TABLES).map(|table| {
        candidates(&Scope::new(catalog, table, today), &|field| {
            field.column.as_ref().is_some_and(|at| named.contains(&at))
        })
    });
    // One from each table in turn.
    let in_turn = lists.flat_map(|list| list.into_iter().enumerate()).sorted_by_key(|(place, _)| *place);
    in_turn
        .map(|(_, question)| question)
        .unique()
        .filter(move |question| Reader::new(catalog, today).read(question).is_ok())
}

fn candidates(scope: &Scope, is_named: &dyn Fn(&Field) -> bool) -> Vec<String> {
    let (table, cases) = (scope.table, scope.cases());
    let prominence = |field: &Field| {
        field
            .column
            .as_ref()
            .and_then(|at| table.column(&at.column))
            .map_or(0.0, |column| roles::prominence(table, column))
    };
    let usable = scope
        .fields()
        .into_iter()
        .zip(&table.columns)
        .filter(|(_, column)| column.mask.is_none() && !matches!(column.role, Role::Constant | Role::Weight));
    let mut fields: Vec<Field> = usable.map(|(field, _)| field).collect();
    fields.sort_by(|a, b| is_named(b).cmp(&is_named(a)).then(prominence(b).total_cmp(&prominence(a))));
    let measures: Vec<&Field> = fields.iter().filter(|field| field.is_measure()).collect();
    let groups = fields.iter().filter(|field| {
        field.kind == Kind::Category && field.event.is_none() && (2..=MOST_GROUPS).contains(&field.distinct)
    });
    let groups: Vec<&Field> = groups.sorted_by_key(|field| (!is_named(field), field.distinct < 3)).collect();
    let group = |place: usize| groups.get(place % groups.len().max(1)).map(|field| &field.name);
    let measure = measures.first().map(|field| Quantity::usual(field).name(&cases));
    let rate = fields
        .iter()
        .filter_map(Test::event)
        .map(|event| Quantity::rate(event).name(&cases))
        .find(|name| name.ends_with(" rate"));
    let things = fields.iter().find(|field| {
        !field.is_unique
            && field.ty == Type::Text
            && field.distinct > MOST_GROUPS
            && matches!(field.kind, Kind::Thing | Kind::Category)
            && !field.name.ends_with(" ID")
    });
    let periods = |grain: Grain| {
        scope
            .clock
            .as_ref()
            .filter(|clock| clock.finest <= grain)
            .and_then(|clock| clock.covered)
            .map_or(0, |covered| grain.between(covered.start, covered.end))
    };
    let has_trend = periods(Grain::Month).max(periods(Grain::Year)) >= LEAST_PERIODS;
    let counted = format!("number of {}", cases.plural());
    let followed = measure.as_ref().unwrap_or(&counted);
    let be = |name: &str| if names::is_plural(name) && !name.contains(" of ") { "are" } else { "is" };
    let questions = [
        measure
            .as_ref()
            .zip(group(0))
            .map(|(measure, group)| format!("What {} the {measure} by {group}?", be(measure))),
        rate.as_ref().zip(group(1)).map(|(rate, group)| format!("Which {group} has the highest {rate}?")),
        has_trend.then(|| format!("What is the trend in the {followed}?")),
        group(1).map(|group| format!("How many {} are there for each {group}?", cases.plural())),
        things.map(|things| format!("Show the top 10 {} by {followed}", things.plural())),
        measures
            .iter()
            .find(|field| field.is_continuous())
            .map(|field| format!("Show the distribution of {}", field.name)),
        measures
            .iter()
            .filter(|field| field.is_continuous())
            .next_tuple()
            .map(|(y, x)| format!("What is the relationship between {} and {}?", y.name, x.name)),
        measure.as_ref().zip(group(2)).map(|(measure, group)| format!("Which {group} has the lowest {measure}?")),
        Some(format!("How many {} are there?", cases.plural())).filter(|_| groups.is_empty()),
    ];
    questions.into_iter().flatten().collect()
}

/// The names of tables, columns and metrics, and the values of profiled categories, as a question may spell them.
pub fn completions(catalog: &Catalog) -> Vec<String> {
    let columns = || catalog.tables.iter().flat_map(|table| &table.columns);
    let named = catalog.tables.iter().map(|table| &table.name).chain(catalog.metrics.iter().map(|metric| &metric.name));
    let named = named.chain(columns().flat_map(|column| [&column.name].into_iter().chain(&column.synonyms))).cloned();
    let categories =
        columns().filter(|column| column.mask.is_none() && column.role != Role::Text).flat_map(|column| &column.stats);
    let values = categories.flat_map(|stats| &stats.common).filter_map(|(value, _)| value.as_str()).map(str::to_owned);
    named.chain(values).unique().collect()
}
