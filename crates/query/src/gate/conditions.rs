//! Comparisons, and what they say about the rows that pass them.

use std::rc::Rc;

use sqlparser::ast::{Expr, InTarget};

use super::flow::{Flow, add_new};
use super::grain::Fact;
use super::query::Checker;
use super::scope::Clause;
use super::{Checked, Filter, Lookup, Match, masked, refuse};
use crate::{Mask, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relates {
    Equal,
    Unequal,
    /// `<` or `>`.
    Beyond,
    AtMost,
    AtLeast,
}

impl<'a> Checker<'a> {
    /// An expression that is used as true or false.
    pub fn test(&mut self, condition: &mut Expr) -> Checked<Flow<'a>> {
        as_test(self.expr(condition)?)
    }

    pub fn compare(&mut self, a: &Flow<'a>, relates: Relates, b: &Flow<'a>) -> Checked<Flow<'a>> {
        let mut flow = self.compare_to(a, relates, b)?;
        let reversed = match relates {
            Relates::AtMost => Relates::AtLeast,
            Relates::AtLeast => Relates::AtMost,
            same => same,
        };
        flow.local.facts.extend(self.compare_to(b, reversed, a)?.local.facts);
        let links = |a: &Flow, b: &Flow| match (a.local.slot, b.local.slot) {
            (Some(a), Some(b)) => a.relation != b.relation,
            (Some(_), None) => b.origin.is_some() && b.local.reads.is_empty(),
            _ => false,
        };
        if relates == Relates::Equal && self.scope().clause == Clause::Rows && (links(a, b) || links(b, a)) {
            // The keys of a join are not what a query is about.
            flow.sources.clear();
        }
        Ok(flow)
    }

    /// Looks at one side alone. A pseudonym on the `subject` side is not looked up, as IN and BETWEEN would then
    /// compare its true value with more than one thing.
    pub fn compare_to(&mut self, subject: &Flow<'a>, relates: Relates, other: &Flow<'a>) -> Checked<Flow<'a>> {
        masked::allow_comparison(subject, other)?;
        let is_equality = matches!(relates, Relates::Equal | Relates::Unequal);
        if let Some(secret) = [subject, other].into_iter().find(|side| !is_equality && side.mask == Some(Mask::Secret))
        {
            return Err(masked::refusal(secret, "a comparison of order"));
        }
        self.look_up(subject, other, if is_equality { Match::Exact } else { Match::Part });
        self.warn_of_last_day(subject, relates, other);
        let mut flow = Flow::test_of([subject, other]);
        let facts = &mut flow.local.facts;
        if let Some(field) = subject.local.slot {
            facts.push(Fact::Present(field));
            if relates == Relates::Equal && !other.local.spans_rows {
                facts.push(Fact::Fixes { field, by: other.local.reads.clone() });
            }
            if subject.ranked && other.constant().and_then(Value::as_f64).is_some_and(|rank| rank <= 2.0) {
                facts.push(Fact::Picks(field.relation));
            }
        }
        if let ([field], Some(bound), false) = (&subject.local.reads[..], other.local.reads.first(), is_equality)
            && bound.relation != field.relation
        {
            facts.push(Fact::Bounds { field: *field, by: bound.relation });
        }
        match (subject.origin, other.constant()) {
            (Some(source), Some(value)) if is_equality && !value.is_null() => {
                let (values, negated) = (vec![value.clone()], relates == Relates::Unequal);
                facts.push(Fact::Narrows(Rc::new(Filter { column: source.to_ref(), values, negated })));
            }
            _ => {}
        }
        Ok(flow)
    }

    /// Notes a constant that is compared with, or sought in, the values of source columns.
    pub fn look_up(&mut self, subject: &Flow<'a>, constant: &Flow<'a>, how: Match) {
        let Some((value, span)) = &constant.local.literal else { return };
        let matters = value.as_str().is_some() || (subject.mask.is_some() && value.as_f64().is_some());
        if matters && !subject.computed && !subject.sources.is_empty() {
            let as_stored = subject.origin.is_some() && !subject.tidied && !constant.tidied;
            let how = if how == Match::Exact && !as_stored { Match::Loose } else { how };
            let columns = subject.sources.iter().map(|source| source.to_ref()).collect();
            let lookup = Lookup { value: value.clone(), bytes: 0..0, columns, mask: subject.mask, how };
            self.notes.lookups.push((*span, lookup));
        }
    }

    fn warn_of_last_day(&mut self, subject: &Flow, relates: Relates, bound: &Flow) {
        let (Some(source), Some(Type::Timestamp)) = (subject.origin, subject.ty) else { return };
        let day = match bound.constant() {
            Some(Value::Date(day)) => Some(*day),
            Some(Value::Text(text)) => text.parse().ok(),
            _ => None,
        };
        let Some((day, next)) = day.and_then(|day| Some((day, day.succ_opt()?))) else { return };
        let name = &source.column.name;
        self.notes.warn(match relates {
            Relates::AtMost => {
                format!(
                    "{name} has times of day, so a bound of {day} leaves out that day after midnight. Use < '{next}'."
                )
            }
            Relates::Equal => format!("{name} has times of day, so = '{day}' matches midnight alone. Cast it to DATE."),
            _ => return,
        });
    }

    pub fn between(&mut self, subject: &mut Expr, low: &mut Expr, high: &mut Expr) -> Checked<Flow<'a>> {
        let (subject, low, high) = (self.expr(subject)?, self.expr(low)?, self.expr(high)?);
        let from = self.compare_to(&subject, Relates::AtLeast, &low)?;
        Ok(both(from, self.compare_to(&subject, Relates::AtMost, &high)?))
    }

    pub fn is_in(&mut self, subject: &mut Expr, target: &mut InTarget, negated: bool) -> Checked<Flow<'a>> {
        let subject = self.expr(subject)?;
        let flow = match target {
            InTarget::List(items) => self.is_among(&subject, items, negated)?,
            InTarget::Subquery(query) => {
                let rows = self.query(query)?;
                let mut flow = Flow::test_of([&subject]);
                for field in &rows.fields {
                    masked::allow_comparison(&subject, &field.flow)?;
                    if negated && !field.flow.present {
                        add_new(&mut self.notes.excluded, field.flow.origin.as_slice());
                    }
                }
                flow.typed.measured |= rows.has_data;
                flow
            }
            _ => refuse!("IN needs a list or a subquery in brackets."),
        };
        Ok(if negated { not(flow) } else { flow })
    }

    pub fn is_among(&mut self, subject: &Flow<'a>, items: &mut [Expr], negated: bool) -> Checked<Flow<'a>> {
        let (mut flow, mut values, count) = (Flow::test_of([subject]), Vec::new(), items.len());
        for item in items {
            let item = self.expr(item)?;
            let equal = self.compare_to(subject, Relates::Equal, &item)?;
            if count == 1 {
                return Ok(equal);
            }
            flow.depend_on(&equal);
            flow.typed.measured |= equal.typed.measured;
            values.extend(item.constant().cloned());
        }
        if negated && values.contains(&Value::Null) {
            self.notes.warn("NOT IN keeps no rows when its list holds NULL. Take it out, and test IS NOT NULL.".into());
        }
        flow.local.facts.extend(subject.local.slot.map(Fact::Present));
        if let Some(source) = subject.origin.filter(|_| values.len() == count) {
            flow.local.facts.push(Fact::Narrows(Rc::new(Filter { column: source.to_ref(), values, negated: false })));
        }
        Ok(flow)
    }

    /// LIKE, or with `is_like` false a regular expression.
    pub fn search(&mut self, subject: &Flow<'a>, pattern: &Flow<'a>, is_like: bool) -> Checked<Flow<'a>> {
        let operation = if is_like { "LIKE" } else { "a regular expression" };
        let ending = pattern.text().and_then(|pattern| pattern.strip_prefix('%')).filter(|_| is_like);
        masked::allow_search(subject, pattern, ending, operation)?;
        self.look_up(subject, pattern, Match::Part);
        Ok(Flow::test_of([subject, pattern]))
    }
}

pub(super) fn as_test(mut flow: Flow) -> Checked<Flow> {
    if flow.mask.is_some() {
        return Err(masked::refusal(&flow, "use as a condition"));
    }
    if let (Some(source), Some(Type::Boolean)) = (flow.origin, flow.ty) {
        let filter = Filter { column: source.to_ref(), values: vec![Value::Bool(true)], negated: false };
        flow.local.facts = vec![Fact::Narrows(Rc::new(filter))];
    }
    Ok(flow)
}

pub(super) fn both<'a>(a: Flow<'a>, b: Flow<'a>) -> Flow<'a> {
    let mut flow = Flow::test_of([&a, &b]);
    flow.local.facts = a.local.facts;
    flow.local.facts.extend(b.local.facts);
    flow
}

pub(super) fn one_of<'a>(a: Flow<'a>, b: Flow<'a>) -> Flow<'a> {
    let mut flow = Flow::test_of([&a, &b]);
    // A band's open end is written `x < t.until OR t.until IS NULL`.
    let bounds = a.local.facts.iter().chain(&b.local.facts).filter(|fact| matches!(fact, Fact::Bounds { .. }));
    flow.local.facts.extend(bounds.take(1).cloned());
    if let ([a], [b]) = (&Fact::filters(&a.local.facts)[..], &Fact::filters(&b.local.facts)[..])
        && a.column == b.column
        && !(a.negated || b.negated)
    {
        let values = a.values.iter().chain(&b.values).cloned().collect();
        flow.local.facts.push(Fact::Narrows(Rc::new(Filter { values, ..Filter::clone(a) })));
    }
    flow
}

pub(super) fn not(test: Flow) -> Flow {
    let mut flow = Flow::test_of([&test]);
    // Only a test of one column turns into its opposite.
    if let ([filter], [_]) = (&Fact::filters(&test.local.facts)[..], &test.sources[..]) {
        flow.local.facts.push(Fact::Narrows(Rc::new(Filter { negated: !filter.negated, ..Filter::clone(filter) })));
    }
    flow
}
