//! What the gate knows about the value of one expression.

use std::rc::Rc;

use sqlparser::tokenizer::Span;

use super::Filter;
use super::grain::{Fact, Slot, Tally};
use super::typed::Typed;
use crate::{Column, ColumnRef, Mask, Table, Type, Value};

/// A column of the catalog.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub table: &'a Table,
    pub column: &'a Column,
}

impl PartialEq for Source<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.column, other.column)
    }
}

impl Source<'_> {
    pub fn to_ref(self) -> ColumnRef {
        ColumnRef::new(&self.table.name, &self.column.name)
    }
}

#[derive(Clone, Default)]
pub(super) struct Flow<'a> {
    pub sources: Vec<Source<'a>>,
    /// The column whose value this is, at most trimmed or in another case.
    pub origin: Option<Source<'a>>,
    /// The value was trimmed, cast or put in another case.
    pub tidied: bool,
    /// The query made this value. It is neither a cell of a source nor a constant written out in full.
    pub computed: bool,
    /// A condition has ruled out nulls.
    pub present: bool,
    /// The value is, or is decided by, a row's rank.
    pub ranked: bool,
    pub ty: Option<Type>,
    pub mask: Option<Mask>,
    pub aggregated: bool,
    pub filters: Vec<Rc<Filter>>,
    pub typed: Typed,
    /// How a join has inflated this value.
    pub inflated: Option<Rc<str>>,
    pub local: Local,
}

/// The part of a [`Flow`] that has a meaning only inside its own SELECT.
#[derive(Clone, Default)]
pub(super) struct Local {
    /// The field that the expression is, or that it maps one to one.
    pub slot: Option<Slot>,
    /// Every field that it reads.
    pub reads: Vec<Slot>,
    /// The fields that give it its size, unlike those that only a condition reads.
    pub weighs: Vec<Slot>,
    /// Its sums and means, which are judged once the groups are known.
    pub tallies: Vec<Tally>,
    /// What holds on the rows where it is true.
    pub facts: Vec<Fact>,
    /// The constant that it is, and where that is written.
    pub literal: Option<(Value, Span)>,
    /// It holds an aggregate or a window of this SELECT.
    pub spans_rows: bool,
}

pub(super) fn add_new<T: PartialEq + Clone>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

impl<'a> Flow<'a> {
    pub fn column(source: Source<'a>) -> Self {
        Self {
            sources: vec![source],
            origin: Some(source),
            ty: Some(source.column.ty),
            mask: source.column.mask,
            typed: Typed::measured_if(true),
            ..Self::default()
        }
    }

    pub fn literal(value: Value, span: Span) -> Self {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).unwrap_or(f64::NAN);
        let ty = match value {
            Value::Null => None,
            Value::Bool(_) => Some(Type::Boolean),
            Value::Int(_) => Some(Type::Integer),
            Value::Float(_) => Some(Type::Decimal),
            Value::Text(_) => Some(Type::Text),
            Value::Date(_) => Some(Type::Date),
            Value::Timestamp(_) => Some(Type::Timestamp),
        };
        let typed = if value.is_null() { Typed::default() } else { Typed::constant(number) };
        Self { ty, typed, local: Local { literal: Some((value, span)), ..Local::default() }, ..Self::default() }
    }

    /// A new value made from these parts. The caller has dealt with their masks.
    pub fn computed_from<'f>(parts: impl IntoIterator<Item = &'f Self> + Clone) -> Self
    where
        'a: 'f,
    {
        let typed = Typed::function(parts.clone().into_iter().map(|part| &part.typed));
        let mut flow = Self { computed: true, typed, ..Self::default() };
        parts.into_iter().for_each(|part| flow.draw_on(part));
        flow
    }

    /// True or false, depending on these parts.
    pub fn test_of<'f>(parts: impl IntoIterator<Item = &'f Self>) -> Self
    where
        'a: 'f,
    {
        let (mut flow, mut measured) = (Self { computed: true, ty: Some(Type::Boolean), ..Self::default() }, false);
        for part in parts {
            flow.depend_on(part);
            measured |= part.typed.measured || !part.sources.is_empty();
        }
        Self { typed: Typed::measured_if(measured), ..flow }
    }

    /// Notes a part that steers this value, as a condition or a sort key does.
    pub fn depend_on(&mut self, part: &Self) {
        add_new(&mut self.sources, &part.sources);
        add_new(&mut self.local.reads, &part.local.reads);
        self.aggregated |= part.aggregated;
        self.ranked |= part.ranked;
        self.local.spans_rows |= part.local.spans_rows;
    }

    /// Notes a part that this value is made of.
    pub fn draw_on(&mut self, part: &Self) {
        self.depend_on(part);
        add_new(&mut self.filters, &part.filters);
        add_new(&mut self.local.weighs, &part.local.weighs);
        add_new(&mut self.local.tallies, &part.local.tallies);
        self.inflated = self.inflated.take().or_else(|| part.inflated.clone());
    }

    /// Narrows this value to the rows where `condition` holds.
    pub fn narrow_to(&mut self, condition: &Self) {
        self.depend_on(condition);
        add_new(&mut self.filters, &Fact::filters(&condition.local.facts));
    }

    /// No longer the field or the constant that it was made from.
    pub fn detach(&mut self) {
        (self.origin, self.local.slot, self.local.literal) = (None, None, None);
        self.local.facts.clear();
    }

    /// The value as a query further out sees it.
    pub fn exported(self) -> Self {
        Self { local: Local::default(), ..self }
    }

    pub fn constant(&self) -> Option<&Value> {
        self.local.literal.as_ref().map(|(value, _)| value)
    }

    pub fn text(&self) -> Option<&str> {
        self.constant()?.as_str()
    }
}
