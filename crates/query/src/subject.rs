//! What an analysis or a report is about: a measure, the rows that count, and how the table tells time.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::calendar::Period;
use crate::names::WordList;
use crate::plan::{Function, Grain};
use crate::{Catalog, Column, ColumnRef, Expr, Join, Plan, Role, Table, Unit, Value, names};

/// Whatever is left out is chosen from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    pub table: String,
    pub via: Vec<Join>,
    pub measure: Option<Measure>,
    /// The period is not among these, as it is compared with others.
    pub filters: Vec<Expr>,
    /// The filters in words that can follow the measure's name: `for Germany`.
    pub scope: String,
    pub time: Option<ColumnRef>,
    pub period: Option<Period>,
    /// What the period is compared with, in place of the one before it.
    pub against: Option<Period>,
    pub grain: Option<Grain>,
    pub groups: Vec<ColumnRef>,
    /// What the question takes for granted.
    pub presumed: Option<Direction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Rose,
    Fell,
}

/// What a hypothesis says of its first set of rows, beside the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supposed {
    Higher,
    Lower,
    Different,
    Same,
}

impl Subject {
    /// A plan over the rows that pass the filters, in any period.
    pub fn rows(&self) -> Plan {
        Plan { via: self.via.clone(), filters: self.filters.clone(), ..Plan::table(&self.table) }
    }
}

/// One number for any set of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// As it is said inside a sentence: `revenue`, `average delay`, `orders`.
    pub name: String,
    /// An aggregate.
    pub expr: Expr,
    pub unit: Unit,
}

impl Measure {
    /// How many cases the rows stand for.
    pub fn count(table: &Table) -> Self {
        let expr = weight(table).map_or_else(Expr::count_rows, Expr::sum);
        let noun = if table.row_noun.is_empty() { "row" } else { &table.row_noun };
        Self { name: names::plural(noun), expr, unit: Unit::Count }
    }

    /// The mean of `value` over the cases that the rows stand for.
    pub fn mean(table: &Table, value: Expr) -> Expr {
        match weight(table).filter(|weight| *weight != value) {
            Some(weight) => (value.clone() * weight.clone()).sum() / weight.sum().only_where(&value.present()),
            None => value.mean(),
        }
    }

    /// The total of an amount, the mean of a level, the rate of an outcome or the number of different entities.
    pub fn of_column(catalog: &Catalog, at: &ColumnRef) -> Option<Self> {
        let (table, column) = (catalog.table(&at.table)?, catalog.column(at)?);
        let (spoken, unit) = (names::spoken(&column.name), column.unit.clone());
        let (name, expr, unit) = match (column.role, &column.event) {
            (Role::Amount | Role::Weight, _) => (spoken, at.expr().sum(), unit),
            (Role::Entity | Role::Identifier, _) => {
                let noun = spoken.strip_suffix(" id").or(spoken.strip_suffix(" ID")).unwrap_or(&spoken);
                (names::plural(noun), at.expr().count_distinct(), Unit::Count)
            }
            (_, Some(event)) => (
                names::rate_name(&column.name, event),
                Self::mean(table, at.expr().equals(event.clone()).indicator()),
                Unit::Share,
            ),
            _ if column.ty.is_number() => (format!("average {spoken}"), Self::mean(table, at.expr()), unit),
            _ => return None,
        };
        Some(Self { name, expr, unit })
    }
}

fn weight(table: &Table) -> Option<Expr> {
    table.with_role(Role::Weight).next().map(|column| Expr::column(&table.name, &column.name))
}

/// One way in which a table tells time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// A date or timestamp, or the number of a period.
    pub expr: Expr,
    /// One date, or a year and then its month, or one index.
    pub columns: Vec<ColumnRef>,
    /// The shortest period that it can tell apart. None for an index, which has no calendar.
    pub finest: Option<Grain>,
}

/// A date with one of these words says when a row began, which is the time that people mean.
const BEGINNINGS: WordList = WordList(
    "order created opened start started purchase purchased invoice transaction sale sold placed arrival loss \
     incident accident occurred",
);

/// A date with one of these words is a later step, or a fact about someone, and is the last choice.
const ASIDES: WordList = WordList(
    "birth birthday birthdate born dob built founded founding updated modified closed end ended due ship shipped \
     delivered expiration expiry expires processed resolved period",
);

impl Timeline {
    /// Every timeline of a table and its parents, the most natural first.
    pub fn all(catalog: &Catalog, table: &str) -> Vec<Self> {
        let mut tables = vec![(0, table)];
        tables.extend(catalog.parents(table, &[]).into_iter().map(|(parent, chain)| (chain.len(), parent)));
        let mut found: Vec<_> = (tables.into_iter())
            .filter_map(|(distance, name)| Some((distance, catalog.table(name)?)))
            .flat_map(|(distance, table)| Self::own(table).map(move |(rank, line)| ((distance, rank), line)))
            .collect();
        found.sort_by(|(a, first), (b, second)| (a, &first.columns).cmp(&(b, &second.columns)));
        found.into_iter().map(|(_, line)| line).collect()
    }

    /// The timeline that a column is, or is a part of.
    pub fn for_column(catalog: &Catalog, at: &ColumnRef) -> Option<Self> {
        Self::own(catalog.table(&at.table)?).map(|(_, line)| line).find(|line| line.columns.contains(at))
    }

    /// The first day of the quarter that a label such as `2024-Q1` or `Q1 2024` names.
    pub fn quarter_start(label: &str) -> Option<NaiveDate> {
        let (year, quarter) = quarter_places(label)?;
        let quarter: u32 = label[quarter..=quarter].parse().ok()?;
        NaiveDate::from_ymd_opt(label[year..year + 4].parse().ok()?, quarter * 3 - 2, 1)
    }

    /// Each with its rank, the lowest for the most natural.
    fn own(table: &Table) -> impl Iterator<Item = (u8, Self)> {
        let parts = Self::from_parts(table);
        let calendar: Vec<ColumnRef> = parts.iter().flat_map(|line| line.columns.clone()).collect();
        let singles = table.columns.iter().filter_map(move |column| {
            let at = ColumnRef::new(&table.name, &column.name);
            let words = names::words(&column.name);
            let has = |list: WordList| list.has_any(&words);
            let (rank, expr, finest) = if column.role == Role::Constant || calendar.contains(&at) {
                return None;
            } else if column.ty.is_moment() {
                let rank = if has(ASIDES) { 5 } else { u8::from(!has(BEGINNINGS)) + 1 };
                (rank, at.expr(), Some(Grain::Day))
            } else if is_year(column) {
                (if has(ASIDES) { 6 } else { 4 }, first_day([at.expr()]), Some(Grain::Year))
            } else if column.ty.is_number() && column.role == Role::Time {
                (7, at.expr(), None)
            } else {
                (3, quarter_starts(column, &at)?, Some(Grain::Quarter))
            };
            Some((rank, Self { expr, columns: vec![at], finest }))
        });
        parts.map(|line| (3, line)).into_iter().chain(singles)
    }

    /// A year and a month or quarter in columns whose names differ in that word alone. A day is left out, as a 31st of
    /// February would fail the whole query.
    fn from_parts(table: &Table) -> Option<Self> {
        table.columns.iter().filter(|column| is_year(column)).find_map(|year| {
            let rest = without(&year.name, &["year", "yr"]);
            let part = |words: &[&str], most: f64| {
                table.columns.iter().find(|column| {
                    let others = without(&column.name, words);
                    let fits = is_whole_within(column, 1.0, most) || (most == 12.0 && month_names(column).is_some());
                    others == rest && others != names::words(&column.name) && fits
                })
            };
            let month = part(&["month", "mo", "mon"], 12.0).map(|month| (month, Grain::Month));
            let (part, grain) = month.or_else(|| Some((part(&["quarter", "qtr"], 4.0)?, Grain::Quarter)))?;
            let names = month_names(part);
            let [year, part] = [year, part].map(|column| ColumnRef::new(&table.name, &column.name));
            let numbered = |(name, number): (Value, i64)| (part.expr().equals(name), Expr::from(number));
            let month = match names {
                Some(names) => Expr::Case(names.into_iter().map(numbered).collect(), None),
                None if grain == Grain::Month => part.expr(),
                None => part.expr() * 3 - 2,
            };
            Some(Self { expr: first_day([year.expr(), month]), columns: vec![year, part], finest: Some(grain) })
        })
    }
}

/// Each value with its month's number, where all name months.
fn month_names(column: &Column) -> Option<Vec<(Value, i64)>> {
    let stats = column.stats.as_ref().filter(|it| it.distinct > 1 && it.common.len() as u64 == it.distinct)?;
    let labels: Vec<String> = stats.common.iter().map(|(label, _)| label.to_string()).collect();
    let (_, places) = crate::roles::calendar_names(&labels).filter(|(part, _)| *part == crate::plan::Part::Month)?;
    Some(stats.common.iter().zip(places).map(|((label, _), place)| (label.clone(), place as i64 + 1)).collect())
}

/// The first day of a year, or of a year and a month.
fn first_day(parts: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Call(Function::MakeDate, parts.into_iter().chain(std::iter::repeat(1.into())).take(3).collect())
}

/// Where a label's year and its quarter's digit start.
fn quarter_places(label: &str) -> Option<(usize, usize)> {
    let quarter = label.find(['Q', 'q']).filter(|&q| label[q + 1..].starts_with(['1', '2', '3', '4']))?;
    let year = if quarter == 0 { label.len().checked_sub(4).filter(|year| *year >= 2)? } else { 0 };
    let is_year = label.get(year..year + 4)?.parse().is_ok_and(|year: u16| (1000..=2200).contains(&year));
    (is_year && label.len() <= "2024 Q1".len()).then_some((year, quarter + 1))
}

/// The first day of each row's quarter, where all labels are written alike.
fn quarter_starts(column: &Column, at: &ColumnRef) -> Option<Expr> {
    let places = |label: &Value| quarter_places(label.as_str()?);
    let stats = column.stats.as_ref().filter(|stats| stats.common.len() as u64 == stats.distinct)?;
    let (year, quarter) = places(&stats.min)?;
    let digits = |place: usize, length| at.expr().call(Function::Digits { start: place as u8 + 1, length });
    let are_alike = stats.common.iter().all(|(label, _)| places(label) == Some((year, quarter)));
    are_alike.then(|| first_day([digits(year, 4), digits(quarter, 1) * 3 - 2]))
}

fn without(name: &str, left_out: &[&str]) -> Vec<String> {
    names::words(name).into_iter().filter(|word| !left_out.contains(&word.as_str())).collect()
}

fn is_whole_within(column: &Column, least: f64, most: f64) -> bool {
    let within =
        |value: &Value| value.as_f64().is_some_and(|number| (least..=most).contains(&number) && number.fract() == 0.0);
    column.ty.is_number() && column.stats.as_ref().is_some_and(|stats| within(&stats.min) && within(&stats.max))
}

fn is_year(column: &Column) -> bool {
    let is_named = without(&column.name, &["year", "yr"]) != names::words(&column.name);
    let is_plain = is_whole_within(column, 1900.0, 2100.0) && names::words(&column.name).len() == 1;
    matches!(column.role, Role::Time | Role::TimePart | Role::Constant)
        && (is_plain || (is_named && is_whole_within(column, 1000.0, 2200.0)))
}
