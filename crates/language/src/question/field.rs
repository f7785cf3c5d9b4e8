//! Something that each row has: a column, or what is derived from columns.

use std::rc::Rc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use vouch_query::calendar::{MONTHS, Period, WEEKDAYS, day_name};
use vouch_query::plan::{Grain, Part};
use vouch_query::roles::codes::Code;
use vouch_query::{ColumnRef, Expr, Type, Unit, Value, names};

use crate::lexicon::thesaurus;
use crate::vocabulary::ORDINAL_ENDING;

/// A column of numbers with no more values than this can name groups as well as be measured.
const FEW_NUMBERS: u64 = 15;
const SEASONS: names::WordList = names::WordList("spring summer fall autumn winter");
/// Customer names are customers, but first names are not firsts.
const PARTS_OF_A_NAME: names::WordList = names::WordList("first last middle full given family common short display");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Adds up.
    Amount,
    /// Is averaged.
    Level,
    #[default]
    Category,
    /// An order, a customer: something with an id or a name of its own.
    Thing,
    Moment,
    Period(Grain),
    Part(Part),
}

pub type Field = Rc<Facts>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// As it is said in a sentence.
    pub name: String,
    pub kind: Kind,
    pub expr: Expr,
    /// The columns that show it in a table. The first `named_by` of them make its label.
    pub shown: Vec<(String, Expr)>,
    pub named_by: usize,
    /// What sorts it, where its values have an order of their own.
    pub order: Option<Expr>,
    pub column: Option<ColumnRef>,
    pub ty: Type,
    pub unit: Unit,
    /// The column that gives each row's currency or unit, where that is not the same for all.
    #[serde(default)]
    pub unit_from: Option<ColumnRef>,
    pub distinct: u64,
    pub range: Option<(f64, f64)>,
    pub has_gaps: bool,
    /// A number that probably stands for "unknown".
    pub code: Option<Code>,
    /// No two rows share a value.
    pub is_unique: bool,
    /// It is the name of each row, though a few may share one.
    pub names_rows: bool,
    /// It comes from a parent table, so each of its values is repeated for every child.
    pub is_inherited: bool,
    /// The value whose share is its rate.
    pub event: Option<Value>,
    /// The value that says no, or none.
    pub absence: Option<Value>,
    /// The value that says yes, beside others such as `No` and `Unknown`.
    #[serde(default)]
    pub affirmation: Option<Value>,
    /// Of months or weekdays: the value of each from January or Monday.
    pub calendar: Vec<Value>,
    pub clock: Option<Clock>,
}

/// How a field tells the date.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    pub name: String,
    pub moment: Expr,
    pub finest: Grain,
    /// The year, where that is a column of its own.
    pub year: Option<Expr>,
    pub column: ColumnRef,
    /// The days from the first row to the last, as the profile has them.
    pub covered: Option<Period>,
    /// False where the profile read a sample, or knows only the years.
    pub is_covered_exactly: bool,
}

impl Facts {
    /// A field of which nothing is known but what it computes.
    pub fn derived(name: impl Into<String>, kind: Kind, expr: Expr, ty: Type) -> Self {
        let name = name.into();
        Self {
            shown: vec![(header(&name), expr.clone())],
            name,
            kind,
            expr,
            named_by: 1,
            order: None,
            column: None,
            ty,
            unit: Unit::Plain,
            unit_from: None,
            distinct: u64::MAX,
            range: None,
            has_gaps: false,
            code: None,
            is_unique: false,
            names_rows: false,
            is_inherited: false,
            event: None,
            absence: None,
            affirmation: None,
            calendar: Vec::new(),
            clock: None,
        }
    }

    pub fn is_measure(&self) -> bool {
        matches!(self.kind, Kind::Amount | Kind::Level)
    }

    /// A measure, or a category of numbers that has a mean, such as a grade from one to five.
    pub fn is_number(&self) -> bool {
        self.is_measure() || (self.kind == Kind::Category && self.ty.is_number() && !self.is_flag())
    }

    /// A measure with too many values to name groups.
    pub fn is_continuous(&self) -> bool {
        self.is_measure() && self.distinct > FEW_NUMBERS
    }

    pub fn is_money(&self) -> bool {
        matches!(self.unit, Unit::Currency(_)) || thesaurus::MONEY.has_any(&names::words(&names::singular(&self.name)))
    }

    /// Can "the number of" it be its value? Of `rooms` it can, and of `flipper_length` not.
    pub fn counts_things(&self) -> bool {
        let is_count = |word: &String| names::is_plural(word) || ["number", "count"].contains(&word.as_str());
        !self.is_money() && (self.kind != Kind::Level || names::words(&self.name).iter().any(is_count))
    }

    /// Is it each row's own key or name?
    pub fn tells_rows_apart(&self) -> bool {
        self.is_unique || self.names_rows
    }

    pub fn is_flag(&self) -> bool {
        self.event.is_some() && self.absence.is_some()
    }

    /// Its own name says what is so, as `returned` does and `outcome` does not.
    pub fn is_yes_or_no(&self) -> bool {
        self.event.as_ref().is_some_and(names::is_yes)
    }

    pub fn is_time(&self) -> bool {
        matches!(self.kind, Kind::Moment | Kind::Period(_) | Kind::Part(_))
    }

    /// Can it stand in a question only to say whose rows are meant?
    pub fn is_owner(&self) -> bool {
        self.kind == Kind::Thing
            || self.distinct == 1
            || names::is_plural(&self.name)
            || thesaurus::is_qualifier(&self.name)
    }

    pub fn header(&self) -> &str {
        &self.shown[0].0
    }

    pub fn plural(&self) -> String {
        let thing = self.name.strip_suffix(" name").filter(|thing| !PARTS_OF_A_NAME.has(thing));
        if self.name.contains(" of ") { self.name.clone() } else { names::plural(thing.unwrap_or(&self.name)) }
    }

    /// The period that one of its values stands for.
    pub fn period_of(&self, value: &Value) -> Option<Period> {
        let Kind::Period(grain) = self.kind else { return None };
        let year = || NaiveDate::from_ymd_opt(value.as_f64()? as i32, 1, 1);
        Some(Period::of(grain, value.as_date().or_else(year)?))
    }

    /// Does a value say what it is without the field's name, as `Texas` does and `4` does not?
    pub fn speaks_for_itself(&self, value: &Value) -> bool {
        let is_word = value.as_str().is_some_and(|text| text.chars().filter(|c| c.is_alphabetic()).count() > 2);
        (is_word && !names::is_yes(value) && !names::is_no(value))
            || matches!(self.kind, Kind::Period(_) | Kind::Moment)
            || !self.calendar.is_empty()
    }

    /// One of its values in words.
    pub fn value_name(&self, value: &Value) -> String {
        let place = self.calendar.iter().position(|other| other == value).filter(|_| self.ty.is_number());
        match (value, place, self.period_of(value)) {
            (Value::Null, ..) => "missing".into(),
            (Value::Bool(is_set), ..) => if *is_set { "yes" } else { "no" }.into(),
            (_, _, Some(period)) => period.name(),
            _ if self.ty == Type::Date
                && let Some(day) = value.as_date() =>
            {
                day_name(day)
            }
            (_, Some(place), _) if self.kind == Kind::Part(Part::Month) => MONTHS[place].into(),
            (_, Some(place), _) => WEEKDAYS[place].into(),
            _ => value.to_string(),
        }
    }

    /// The rows that hold a value, as a label: `Texas`, `grade 4`, `not returned`.
    pub fn label(&self, value: &Value) -> String {
        match value {
            Value::Null => format!("no recorded {}", self.name),
            _ if self.speaks_for_itself(value) => self.value_name(value),
            _ if self.is_flag() && self.is_yes_or_no() => self.flag_label(self.event.as_ref() == Some(value)),
            Value::Text(text)
                if ORDINAL_ENDING
                    .split('|')
                    .any(|end| text.strip_suffix(end).is_some_and(|n| n.parse::<u8>().is_ok())) =>
            {
                format!("{text} {}", self.name)
            }
            _ => format!("{} {}", self.name, self.value_name(value)),
        }
    }

    /// `smokers`, `those that were returned`, `those without a plan`.
    fn flag_label(&self, is_set: bool) -> String {
        let name = ["is ", "has "].iter().find_map(|verb| self.name.strip_prefix(verb)).unwrap_or(&self.name);
        let (last, not) = (name.rsplit(' ').next().unwrap_or(name), if is_set { "" } else { "not " });
        let is_person = thesaurus::is_person(&[last.into()]) || (last.ends_with("er") && !last.ends_with("letter"));
        match () {
            () if SEASONS.has(name) => {
                if is_set {
                    name.into()
                } else {
                    format!("all but {name}")
                }
            }
            () if is_person && is_set => names::plural(name),
            () if is_person && name.starts_with("new ") => format!("returning {}", names::plural(last)),
            () if is_person && last == name => format!("non-{}", names::plural(name)),
            () if is_person => format!("other {}", names::plural(last)),
            () if thesaurus::DONE_BY_ONESELF.has(name) => format!("those that have {not}{name}"),
            () if ["ed", "ous", "ive"].iter().any(|end| last.ends_with(end)) || self.name.starts_with("is ") => {
                format!("those that are {not}{name}")
            }
            () => format!("those {} {name}", if is_set { "with" } else { "without" }),
        }
    }
}

/// A result column's name, which SQL takes without quotes.
pub fn header(name: &str) -> String {
    let words = names::words(name);
    if words.is_empty() { "value".into() } else { words.join("_") }
}
