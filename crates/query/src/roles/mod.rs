//! What each column is for, judged from its values with its name as a hint.

pub mod codes;
pub mod hints;
mod leanings;
mod mixed_units;
mod numbered;
mod numbers;
mod order;
mod prominence;
mod row_noun;
mod running;
mod spellings;
mod stages;
mod total_names;
mod totals;

pub use leanings::{NO_LEAN, leaning};
pub use mixed_units::{UnitColumn, has_converted, period_named};
pub use numbers::{is_measure, time_part};
pub use order::{calendar_names, natural_order};
pub use prominence::{GENERIC_FLAG, is_a_detection_flag, is_apparatus, main_measure, more_is_better, prominence};
pub use running::METERS;
pub use stages::is_open_stage;

use crate::names::{self, Event, is_no, is_yes};
use crate::{Cells, Column, Frame, Mask, Role, Stats, Table, Type, Unit, Value};

/// A category has no order, and a status no event, when it has more values than this.
const FEW_VALUES: u64 = 40;
/// Ids with no more values than this are read as categories: five stores, a dozen products.
const FEW_IDS: u64 = 25;
/// Text longer than this on average is prose, unless a few phrases repeat.
const PROSE_LENGTH: f64 = 45.0;

/// Sets each column's role, unit and event, and the table's row noun. The columns' stats must be there.
pub fn assign(table: &mut Table, frame: &Frame) {
    for column in &mut table.columns {
        let cells = frame.cells(&table.name, &column.name);
        let Some(stats) = &column.stats else { continue };
        let seen = Seen { column, stats, terms: names::terms(&column.name), cells };
        let role = if column.role_is_declared { column.role } else { seen.role() };
        let event = column.event.clone().or_else(|| seen.event(role));
        let unit = if column.unit == Unit::Plain { seen.unit(role) } else { column.unit.clone() };
        let open = if role == Role::Outcome { stages::open(&seen.terms, seen.values()) } else { Vec::new() };
        (column.role, column.event, column.unit, column.open) = (role, event, unit, open);
    }
    numbered::mark(table, frame);
    mark_weight(table);
    unmark_false_shares(table);
    mixed_units::mark(table, frame);
    running::mark(table, frame);
    codes::mark(table, frame);
    totals::mark(table, frame);
    spellings::mark(table, frame);
    if table.row_noun.is_empty() || table.row_noun == "row" {
        table.row_noun = row_noun::of(table);
    }
}

/// What there is to judge one column by.
struct Seen<'a> {
    column: &'a Column,
    stats: &'a Stats,
    terms: Vec<String>,
    cells: Option<&'a Cells>,
}

impl Seen<'_> {
    fn role(&self) -> Role {
        match self.column.ty {
            _ if self.stats.distinct <= 1 && self.stats.rows > 1 => Role::Constant,
            Type::Date | Type::Timestamp => Role::Time,
            Type::Time => Role::TimePart,
            Type::Other => Role::Text,
            _ if self.column.mask == Some(Mask::FreeText) || self.column.mask == Some(Mask::Secret) => Role::Text,
            _ if self.column.mask.is_some() => self.id_role(),
            _ if self.is_outcome() => Role::Outcome,
            _ if self.is_flag() => Role::Category,
            Type::Integer | Type::Decimal => self.number_role(),
            Type::Boolean | Type::Text => self.text_role(),
        }
    }

    fn present(&self) -> u64 {
        self.stats.rows.saturating_sub(self.stats.missing)
    }

    /// A few repeats are duplicates in the data, and do not make an id an entity.
    fn is_unique(&self) -> bool {
        self.stats.distinct as f64 >= 0.97 * self.present() as f64
    }

    fn last_term(&self) -> &str {
        self.terms.last().map_or("", String::as_str)
    }

    /// Its values, where they are few.
    fn values(&self) -> Vec<Value> {
        match self.cells {
            _ if self.stats.distinct > FEW_VALUES => Vec::new(),
            Some(Cells::Labels { labels, .. }) => labels.clone(),
            _ if self.stats.distinct == 2 => vec![self.stats.min.clone(), self.stats.max.clone()],
            _ => Vec::new(),
        }
    }

    fn is_flag(&self) -> bool {
        // A `sex` of 0 or 1 is a code, and says neither yes nor no.
        let is_code = self.column.ty.is_number() && hints::CODED.has(self.last_term());
        // A count may happen never to pass 1.
        let is_count = matches!(&self.terms[..], [first, _, ..] if first == "number");
        !is_code
            && !is_count
            && matches!(&self.values()[..], [a, b] if (is_yes(a) && is_no(b)) || (is_no(a) && is_yes(b)))
    }

    fn is_outcome(&self) -> bool {
        let is_target = matches!(&self.terms[..], [only] if hints::TARGET.has(only));
        // `previous default` is history, and `return policy` is about something else.
        let is_named = Event::named(&self.column.name).is_some()
            && !hints::SECONDARY.has_any(&self.terms)
            && (Event::named(self.last_term()).or_else(|| Event::named(&self.terms.concat())).is_some()
                || self.terms.ends_with(&["on".into(), "time".into()])
                || self.terms.first().is_some_and(|first| first.ends_with("ed") || first == "late")
                || matches!(&self.terms[..], [_, within] if within.starts_with(char::is_numeric) && within.ends_with(['d', 'm']))
                || names::WordList("flag status show ind indicator payment event").has(self.last_term()));
        let values = self.values();
        if self.is_flag() {
            return is_named || is_target;
        }
        let is_an_ending = matches!(&self.terms[..], [how, reason] if reason == "reason" && names::WordList("end stop close exit").has(how));
        let is_status = (hints::STATUS.has(self.last_term()) || is_an_ending || names::is_a_rating(&self.column.name))
            && values.len() <= 10;
        // An event's word inside a longer label, as in `admit after surgery`, is part of a name.
        let is_event = |label: &String| names::words(label).len() <= 2 && Event::named(label).is_some();
        // Beside `Mid`, `Late` is a stage and no failing.
        let are_stages = values.iter().any(|it| names::WordList("mid middle").has(&it.to_string().to_lowercase()));
        let events = values.iter().map(Value::to_string).filter(|it| !are_stages && is_event(it)).count();
        let has_none = values.iter().any(is_no) && !self.column.ty.is_number();
        match values.len() {
            2 if self.column.ty == Type::Text => {
                is_named || events == 2 || (events == 1 && is_status) || (is_target && self.last_term() != "class")
            }
            3.. => (is_status && events > 0) || (is_named && (has_none || events > 0)),
            _ => false,
        }
    }

    fn event(&self, role: Role) -> Option<Value> {
        let mut values = self.values();
        if self.is_flag() {
            return values.into_iter().find(is_yes);
        }
        values.sort_by_key(Value::to_string);
        // `Remote` and `Not remote` are a flag in other words.
        if let [a, b] = &values[..] {
            let denies = |no: &Value, yes: &Value| {
                let (no, yes) = (names::words(&no.to_string()), names::words(&yes.to_string()));
                no.split_first().is_some_and(|(not, rest)| ["no", "not", "non"].contains(&not.as_str()) && rest == yes)
            };
            if let Some((_, yes)) = [(a, b), (b, a)].into_iter().find(|(no, yes)| denies(no, yes)) {
                return Some(yes.clone());
            }
        }
        if role != Role::Outcome {
            return None;
        }
        let known = values.iter().filter_map(|value| Some((Event::named(&value.to_string())?.0, value)));
        let rarer = || self.stats.common.get(1).filter(|_| values.len() == 2).map(|(value, _)| value);
        known.min_by_key(|(place, _)| *place).map(|(_, value)| value).or_else(rarer).cloned()
    }

    fn id_role(&self) -> Role {
        match self.stats.distinct {
            _ if self.is_unique() => Role::Identifier,
            few if few <= FEW_IDS && self.present() >= 8 * few => Role::Category,
            _ => Role::Entity,
        }
    }

    fn text_role(&self) -> Role {
        let (distinct, present) = (self.stats.distinct, self.present());
        let is_varied = distinct > FEW_VALUES || 2 * distinct > present;
        let is_long = self.stats.mean_length.is_some_and(|length| length > PROSE_LENGTH);
        let labels: Vec<String> = self.values().iter().map(Value::to_string).collect();
        if hints::PROSE.has(self.last_term()) && (is_varied || distinct > 12) || (is_long && is_varied) {
            Role::Text
        } else if hints::PLACE_CODE.has_any(&self.terms) {
            Role::Category
        } else if natural_order(&self.column.name, &labels).is_some() {
            Role::OrderedCategory
        } else if hints::ID.has(self.last_term()) && !self.is_code_of_a_group()
            || (self.is_unique() && present > FEW_IDS)
        {
            self.id_role()
        } else if distinct > 2 * FEW_VALUES
            && (hints::ENTITY.has(self.last_term()) || 4 * distinct > present || distinct > 1000)
        {
            Role::Entity
        } else {
            Role::Category
        }
    }

    /// `country code` names a group, where `order code` names a thing.
    fn is_code_of_a_group(&self) -> bool {
        self.last_term() == "code" && hints::GROUPING.has_any(&self.terms) && !self.is_unique()
    }
}

/// Beside `discount percent`, a `discount` under 1 is a small amount of money.
fn unmark_false_shares(table: &mut Table) {
    let shares = || table.columns.iter().filter(|column| column.unit == Unit::Share);
    let without_percent = |column: &Column| {
        let (percent, rest): (Vec<_>, Vec<_>) =
            names::terms(&column.name).into_iter().partition(|term| term == "percent");
        (!percent.is_empty()).then_some(rest)
    };
    let twins: Vec<Vec<String>> = shares().filter_map(without_percent).collect();
    for column in table.columns.iter_mut().filter(|column| column.unit == Unit::Share) {
        if twins.contains(&names::terms(&column.name)) {
            column.unit = Unit::Plain;
        }
    }
}

/// A count beside nothing but categories says how many cases each row stands for.
fn mark_weight(table: &mut Table) {
    let is_category = |column: &Column| {
        matches!(
            column.role,
            Role::Category | Role::OrderedCategory | Role::Outcome | Role::Constant | Role::Identifier
        )
    };
    let groups = table.columns.iter().filter(|column| is_category(column) && column.role != Role::Identifier).count();
    // A table of frequencies may also be cut by a number, such as a year or age in steps of five.
    let has_frequency = table.columns.iter().any(|column| names::terms(&column.name) == ["frequency"]);
    let is_cut = |column: &Column| {
        let is_few =
            column.stats.as_ref().is_some_and(|stats| stats.distinct <= FEW_IDS && 4 * stats.distinct <= stats.rows);
        has_frequency
            && matches!(column.role, Role::Level | Role::Time | Role::TimePart)
            && is_few
            && names::terms(&column.name) != ["frequency"]
    };
    let mut others = table.columns.iter_mut().filter(|column| !is_category(column) && !is_cut(column));
    if let (Some(column), None) = (others.next(), others.next()) {
        let is_named = matches!(&names::terms(&column.name)[..], [only] if hints::WEIGHT.has(only) && only != "weight");
        let least = column.stats.as_ref().and_then(|stats| stats.min.as_f64());
        if is_named && groups >= 2 && !column.role_is_declared && least.is_some_and(|least| least >= 0.0) {
            (column.role, column.unit) = (Role::Weight, Unit::Count);
        }
    }
}

#[cfg(test)]
mod tests;
