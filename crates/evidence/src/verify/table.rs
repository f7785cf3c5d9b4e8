//! Evidence as the verifier sees it: the dimensions that name its rows, and the measures in them.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;
use vouch_query::gate::Filter;
use vouch_query::{Type, Unit, Value, names};

use super::amount;
use super::labels::side_of;
use super::measure::Measure;
use super::method::Source;
use super::period::{Field, Period, YEARS};
use super::text::{self, Token, Words};
use crate::Evidence;

/// Longer cells are free text, which no sentence repeats as a name.
const LONGEST_NAME: usize = 200;
const KEY_NAMES: Words =
    Words("id key code year yr quarter qtr month week weekday dow isodow hour rank decile bucket bin");
const TRUE: Words = Words("true yes y t 1");
const FALSE: Words = Words("false no n f 0");
/// Keys that have an order, from the least.
const SCALE: Words =
    Words("none no xs s small short low light m medium mid moderate l large long high heavy xl critical xxl");
const TOTALS: Words = Words("total all overall");

#[derive(Clone, Debug)]
pub enum Key {
    Missing,
    Flag(bool),
    Number(f64),
    Time(i32),
    Name { text: String, tokens: Vec<Token> },
}

impl Key {
    /// The words of a name. Any other key has none.
    pub fn tokens(&self) -> &[Token] {
        if let Self::Name { tokens, .. } = self { tokens } else { &[] }
    }
    /// Its place among its like, where they have an order.
    pub fn position(&self) -> Option<f64> {
        match self {
            Self::Time(time) => Some(f64::from(*time)),
            Self::Number(number) => Some(*number),
            // A band goes by its first number, and "under 18" comes before "18-24".
            Self::Name { tokens, .. } => {
                let Some(start) = tokens.iter().take(3).find_map(Token::number) else {
                    return text::place_in(SCALE, &tokens.first()?.word)
                        .map(|place| place as f64 - SCALE.0.len() as f64);
                };
                Some(if Words("< under below less up").has(&tokens[0].word) { start - 0.5 } else { start })
            }
            _ => None,
        }
    }
    /// The number and the side of a band that is open at one end: `under 30`, `100+`.
    pub fn bound(&self) -> Option<(f64, Ordering)> {
        let Self::Name { tokens, .. } = self else { return None };
        let amount = amount::amounts(tokens, &vec![false; tokens.len()]).into_iter().exactly_one().ok()?;
        Some((amount.size, side_of(tokens, &amount)?))
    }
}

/// One way to tell rows apart. A column of dates gives one for each field, so that "in 2024, March led" names a row.
pub struct Dimension {
    /// None for a filter, whose values hold for every row.
    pub column: Option<usize>,
    pub title: String,
    pub stems: Vec<String>,
    pub field: Option<Field>,
    pub keys: Vec<Key>,
    /// Each row's place in `keys`.
    pub of_row: Vec<usize>,
    /// A filter that leaves its values out.
    pub is_negated: bool,
}

impl Dimension {
    fn new(column: Option<usize>, title: &str, field: Option<Field>, (keys, of_row): (Vec<Key>, Vec<usize>)) -> Self {
        let words = names::words(title).into_iter().filter(|word| !Words("is has was flag name id of").has(word));
        let mut stems = words.map(|word| text::stem(&word)).collect_vec();
        // `OverTime` is one word.
        if stems.len() > 1 && text::GRAMMAR.has(&stems[0]) {
            stems.insert(0, text::stem(&names::words(title).concat()));
        }
        Self { column, title: title.into(), stems, field, keys, of_row, is_negated: false }
    }

    /// Names that differ only in a number, such as `tier_1` and `tier_2`, go by that number.
    fn numbered(mut self) -> Self {
        let split = |key: &Key| {
            let Key::Name { tokens, .. } = key else { return None };
            let number = tokens.iter().filter_map(Token::number).exactly_one().ok()?;
            let words = tokens.iter().filter(|token| token.number().is_none());
            words.clone().all(Token::is_content).then(|| (number, words.map(|word| word.stem.clone()).collect_vec()))
        };
        let parts: Vec<_> = self.keys.iter().map(split).collect::<Option<_>>().unwrap_or_default();
        if parts.len() > 1 && parts.iter().map(|(_, words)| words).all_equal() {
            self.stems.extend_from_slice(&parts[0].1);
            self.keys = parts.into_iter().map(|(number, _)| Key::Number(number)).collect();
        }
        self
    }

    pub fn holds(&self, row: usize, keys: &[usize]) -> bool {
        if self.column.is_some() { keys.contains(&self.of_row[row]) } else { !keys.is_empty() }
    }

    pub fn is_flag(&self) -> bool {
        self.keys.iter().any(|key| matches!(key, Key::Flag(_)))
    }

    pub fn key(&self, row: usize) -> Option<&Key> {
        self.of_row.get(row).map(|&at| &self.keys[at])
    }

    /// A row's place along the dimension, where it has an order.
    pub fn position(&self, row: usize) -> Option<f64> {
        self.key(row)?.position()
    }
}

pub struct Table<'a> {
    pub evidence: &'a Evidence,
    pub source: Source,
    pub dimensions: Vec<Dimension>,
    pub measures: Vec<Measure>,
    /// The words in the names of its columns, and of those that they come from.
    pub title_words: Vec<String>,
    axis: Option<usize>,
}

impl<'a> Table<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let source = Source::of(evidence);
        let (keys, measured) = split_columns(evidence);
        let mut dimensions: Vec<_> = keys.iter().flat_map(|&column| dimensions_of(evidence, column)).collect();
        let filters = evidence.analysis.filters.iter();
        let unshown = filters.filter(|filter| keys.iter().all(|&at| evidence.columns[at] != filter.column.column));
        dimensions.extend(unshown.filter_map(filter_dimension));
        let measures = measured.into_iter().map(|column| Measure::new(evidence, column, &source)).collect();
        let titles = evidence.columns.iter().chain(evidence.analysis.columns.iter().map(|source| &source.column));
        let title_words = titles.flat_map(|title| names::words(title)).collect();
        let is_ordered = |key: &Dimension| key.keys.len() > 1 && key.keys.iter().all(|key| key.position().is_some());
        let axis = dimensions.iter().position(|key| key.column.is_some() && key.field.is_none() && is_ordered(key));
        Self { evidence, source, dimensions, measures, title_words, axis }
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.evidence.rows.len()
    }

    /// The dimensions that are columns, with their places.
    pub fn keys(&self) -> impl Iterator<Item = (usize, &Dimension)> + Clone {
        self.dimensions.iter().enumerate().filter(|(_, dimension)| dimension.column.is_some())
    }

    pub fn number(&self, row: usize, measure: usize) -> Option<f64> {
        self.evidence.rows[row].get(self.measures[measure].column)?.as_f64().filter(|number| number.is_finite())
    }

    pub fn title(&self, measure: usize) -> &str {
        &self.evidence.columns[self.measures[measure].column]
    }

    pub fn measure_titled(&self, title: &str) -> Option<usize> {
        (0..self.measures.len()).find(|&at| self.title(at) == title)
    }

    pub fn unsound(&self, measure: usize) -> Option<&str> {
        self.evidence.analysis.outputs.get(self.measures[measure].column)?.unsound.as_deref()
    }

    /// Does the row sum up the others, as one from `ROLLUP` does?
    pub fn is_total(&self, row: usize) -> bool {
        self.keys().any(|(_, dimension)| match dimension.key(row) {
            Some(Key::Missing) => self.source.has_stem("rollup") || self.source.has_stem("cube"),
            Some(Key::Name { tokens, .. }) => tokens.first().is_some_and(|first| TOTALS.has(&first.word)),
            _ => false,
        })
    }

    /// When a row is, for putting rows in order. Empty where the table has no time.
    pub fn moment(&self, row: usize) -> Vec<i64> {
        let timed = self.keys().filter(|(_, dimension)| dimension.field.is_some());
        let fields = timed.map(|(_, dimension)| dimension).sorted_by_key(|dimension| dimension.field);
        fields.filter_map(|dimension| dimension.position(row)).map(|position| position as i64).collect()
    }

    /// Where a row is in time, or else along the key that has an order. Empty where there is neither.
    pub fn course_of(&self, row: usize) -> Vec<i64> {
        let along = || self.axis().and_then(|key| key.position(row)).map(|position| (position * 1e6) as i64);
        Some(self.moment(row)).filter(|moment| !moment.is_empty()).unwrap_or_else(|| along().into_iter().collect())
    }

    /// The key other than time along which the rows have an order.
    pub fn axis(&self) -> Option<&Dimension> {
        self.axis.map(|at| &self.dimensions[at])
    }

    /// The latest of these rows before `row`, or the latest at the same time of year.
    pub fn row_before(&self, row: usize, among: Vec<usize>, is_yearly: bool) -> Option<usize> {
        let is_in_step = |other: &usize| {
            let mut seasons = self.keys().filter(|(_, key)| matches!(key.field, Some(Field::Quarter | Field::Month)));
            !is_yearly || seasons.all(|(_, key)| key.of_row[*other] == key.of_row[row])
        };
        let earlier = among.into_iter().filter(|&other| self.moment(other) < self.moment(row));
        earlier.filter(is_in_step).max_by_key(|&other| self.moment(other))
    }

    /// ` for device = mobile`, or nothing where rows have no names.
    pub fn name_of(&self, row: usize) -> String {
        let columns = self.keys().filter_map(|(_, dimension)| dimension.column).dedup().take(3);
        let names =
            columns.map(|at| format!("{} = {}", self.evidence.columns[at], self.evidence.rows[row][at])).join(", ");
        if names.is_empty() { names } else { format!(" for {names}") }
    }

    /// `return_rate is 0.18 for device = mobile`.
    pub fn describe(&self, row: usize, measure: usize) -> String {
        let cell = match &self.evidence.rows[row][self.measures[measure].column] {
            Value::Null => "empty".into(),
            Value::Float(number) => format!("{number:.5e}")
                .parse()
                .map_or(*number, |short: f64| if number.abs() < 1e5 { short } else { number.round() })
                .to_string(),
            other => other.to_string(),
        };
        format!("{} is {cell}{}", self.title(measure), self.name_of(row))
    }
}

/// The columns that name rows, and those that hold numbers. A number that names its row is in both.
pub fn split_columns(evidence: &Evidence) -> (Vec<usize>, Vec<usize>) {
    let width = evidence.rows.iter().map(Vec::len).fold(evidence.columns.len(), usize::min);
    let cells = |at: usize| evidence.rows.iter().map(move |row| &row[at]);
    let is_number = |at: &usize| {
        cells(*at).any(|cell| cell.as_f64().is_some()) || evidence.types.get(*at).is_some_and(|ty| ty.is_number())
    };
    let lineage = &evidence.analysis.outputs;
    let is_grouped = lineage.iter().any(|output| output.aggregated);
    let first_summary = lineage.iter().position(|output| output.aggregated).unwrap_or(0);
    let is_key = |at: &usize| {
        let output = lineage.get(*at);
        let is_summary = output.is_some_and(|output| output.aggregated);
        let is_whole = cells(*at).all(|cell| cell.as_f64().is_none_or(|number| number.fract() == 0.0));
        let is_named_so = names::words(&evidence.columns[*at]).last().is_some_and(|word| KEY_NAMES.has(word));
        !is_number(at)
            || evidence.units.get(*at) == Some(&Unit::Label)
            || (is_grouped && !is_summary && *at < first_summary && output.is_some_and(|o| o.unsound.is_none()))
            || (is_named_so && is_whole && (!is_summary || *at == 0) && width > 1)
    };
    let mut keys: Vec<usize> = (0..width).filter(is_key).collect();
    if keys.is_empty() && width > 1 && evidence.rows.len() > 1 && cells(0).map(Value::to_string).all_unique() {
        keys.push(0);
    }
    (keys, (0..width).filter(is_number).collect())
}

fn coded<T: Eq + Hash + Clone>(cells: impl Iterator<Item = T>, key: impl Fn(&T) -> Key) -> (Vec<Key>, Vec<usize>) {
    let (mut keys, mut places) = (Vec::new(), HashMap::new());
    let of_row = cells.map(|cell| {
        *places.entry(cell).or_insert_with_key(|cell| {
            keys.push(key(cell));
            keys.len() - 1
        })
    });
    let of_row = of_row.collect();
    (keys, of_row)
}

fn dimensions_of(evidence: &Evidence, column: usize) -> Vec<Dimension> {
    let title = &evidence.columns[column];
    let cells: Vec<&Value> = evidence.rows.iter().map(|row| &row[column]).collect();
    let periods: Option<Vec<Period>> = (cells.iter())
        .map(|cell| if cell.is_null() { Some(Period::default()) } else { period_in(cell, title) })
        .collect();
    let Some(periods) = periods.filter(|_| cells.iter().any(|cell| !cell.is_null())) else {
        let is_number = evidence.types.get(column).copied().is_some_and(Type::is_number);
        return vec![Dimension::new(Some(column), title, None, keys_of(&cells, is_number, title)).numbered()];
    };
    let always = |field, value| periods.iter().all(|period| period.get(field).is_none_or(|own| own == value));
    let is_dated = periods.iter().any(|period| period.get(Field::Day).is_some());
    // A date stands for a whole month or year when every date is the first day of one.
    let is_monthly = is_dated && always(Field::Day, 1) && always(Field::Hour, 0);
    let is_told = |field: &Field| match field {
        Field::Hour => !is_dated || !always(Field::Hour, 0),
        Field::Weekday => !is_monthly,
        _ => true,
    };
    let fields = Field::ALL.into_iter().filter(is_told).filter(|&field| periods.iter().any(|p| p.get(field).is_some()));
    let of_field =
        |field| coded(periods.iter().map(|period| period.get(field)), |time| time.map_or(Key::Missing, Key::Time));
    fields.map(|field| Dimension::new(Some(column), title, Some(field), of_field(field))).collect()
}

fn period_in(cell: &Value, title: &str) -> Option<Period> {
    if let Some(moment) = cell.as_timestamp() {
        return Some(Period::of(moment));
    }
    let spelled = cell.as_str().filter(|text| text.len() < 24);
    if let Some(period) = spelled.and_then(|text| Period::spelled_by(&text::tokens(text))) {
        let quarter = period.get(Field::Month).map(|month| (month + 2) / 3);
        return Some(quarter.map_or(period, |quarter| period.with(Field::Quarter, quarter)))
            .filter(|period| *period != Period::default());
    }
    let number = cell.as_f64().or_else(|| spelled?.parse().ok()).filter(|number| number.fract() == 0.0)? as i32;
    let words = names::words(title);
    let named = |list| words.iter().any(|word| Words(list).has(word));
    let (field, number) = match number {
        0..=7 if named("weekday dow isodow dayofweek") || (named("day") && named("week")) => {
            (Field::Weekday, if number == 0 { 7 } else { number })
        }
        1..=31 if named("day") && (words.len() == 1 || named("month")) => (Field::Day, number),
        1..=12 if named("month mo mon mth m") => (Field::Month, number),
        1..=4 if named("quarter qtr q") => (Field::Quarter, number),
        0..=24 if named("hour hr h") => (Field::Hour, number),
        _ if YEARS.contains(&number) && named("year yr y fy season cohort decade vintage edition") => {
            (Field::Year, number)
        }
        _ => return None,
    };
    Some(Period::default().with(field, number))
}

fn keys_of(cells: &[&Value], is_number: bool, title: &str) -> (Vec<Key>, Vec<usize>) {
    let spelled = || cells.iter().map(|cell| (!cell.is_null()).then(|| cell.to_string()));
    let is_sex = names::words(title).iter().any(|word| Words("sex gender").has(word));
    let is_size = names::words(title).iter().any(|word| word == "size");
    let is_flag =
        !is_sex && spelled().flatten().map(|text| text.to_lowercase()).all(|text| TRUE.has(&text) || FALSE.has(&text));
    coded(spelled(), |cell| match cell {
        None => Key::Missing,
        Some(text) if is_flag => Key::Flag(TRUE.has(&text.to_lowercase())),
        Some(text) => match text.parse() {
            Ok(number) if is_number || text.bytes().all(|byte| byte.is_ascii_digit()) => Key::Number(number),
            _ => {
                let said = match text.as_str() {
                    "F" | "f" if is_sex => "female",
                    "M" | "m" if is_sex => "male",
                    "S" if is_size => "small",
                    "M" if is_size => "medium",
                    "L" if is_size => "large",
                    _ if text.len() > LONGEST_NAME => "",
                    // A regression's term, such as `C(device)[T.mobile]`, goes by its level.
                    _ => match text.split_once("[T.") {
                        Some((column, "True]" | "1]" | "yes]" | "Yes]")) => column.trim_start_matches("C("),
                        Some((_, level)) => level,
                        None => text,
                    },
                };
                Key::Name { tokens: text::tokens(said), text: text.clone() }
            }
        },
    })
}

/// A filter on dates is left to [`Source::covers`].
fn filter_dimension(filter: &Filter) -> Option<Dimension> {
    let (title, values) = (&filter.column.column, filter.values.iter().collect_vec());
    let is_year = |value: &Value| value.as_f64().is_some_and(|number| YEARS.contains(&(number as i32)));
    if values.iter().all(|value| is_year(value) || value.as_timestamp().is_some()) {
        return None;
    }
    let periods: Option<Vec<Period>> = values.iter().map(|value| period_in(value, title)).collect();
    let field = periods.iter().flatten().find_map(|period| Field::ALL.into_iter().rfind(|&f| period.get(f).is_some()));
    let keys = match periods.zip(field) {
        Some((periods, field)) => periods.iter().filter_map(|period| period.get(field)).map(Key::Time).collect(),
        None => keys_of(&values, values.iter().all(|value| value.as_f64().is_some()), title).0,
    };
    Some(Dimension { is_negated: filter.negated, ..Dimension::new(None, title, field, (keys, Vec::new())) })
}
