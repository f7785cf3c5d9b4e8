//! Two columns of numbers set against each other: "price vs weight".

use itertools::Itertools;
use vouch_evidence::ChartKind;

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, misfit};
use crate::grammar::{Cue, Link, Mention};
use crate::question::{Field, Intent, Kind};

fn named(term: &Term) -> Option<&Field> {
    match &term.head {
        Head::Field(Mention { field, .. }) | Head::By(field) | Head::Per(field) => Some(field),
        _ => None,
    }
}

impl Draft<'_> {
    /// With a relation, the question is whole.
    pub(super) fn take_relation(&mut self) -> Composed<bool> {
        let Some((y, x)) = self.related() else { return Ok(false) };
        if x.is_inherited && y.is_inherited {
            return misfit("Both columns belong to another table.");
        }
        for term in self.terms.clone() {
            // Each point is one row, so "for each model" adds nothing.
            if let Some(key) = named(&term).filter(|field| **field != x && **field != y && field.kind != Kind::Thing) {
                self.add_key(&self.as_key(key), Keyed::By, term.start);
            }
        }
        (self.question.intent, self.question.presumed) = (Intent::Relation(y, x), None);
        Ok(true)
    }

    fn related(&self) -> Option<(Field, Field)> {
        let is_drawn = self.question.chart == Some(ChartKind::Scatter);
        let is_named = is_drawn || self.has(Cue::Relation);
        let fields = || self.terms.iter().filter_map(named).unique_by(|field| &field.name).cloned();
        let continuous = fields().filter(|field| field.is_continuous()).collect_tuple();
        let picks_or_counts = |term: &Term| {
            term.extreme.is_some()
                || term.which
                || matches!(term.head, Head::Quantity(_))
                || (term.count && term.number().is_none())
        };
        let has_statistic = self.terms.iter().any(|term| !term.statistics.is_empty());
        if self.terms.iter().any(picks_or_counts) || (has_statistic && !is_drawn && !(is_named && continuous.is_some()))
        {
            return None;
        }
        if is_named {
            return continuous.or_else(|| {
                fields().filter(|it| it.is_number() || (it.ty.is_number() && it.is_time())).collect_tuple()
            });
        }
        let is_series =
            fields().any(|field| field.is_time()) || self.has(Cue::OverTime) || self.question.chart.is_some();
        continuous.filter(|_| !is_series && self.hints_at_relation())
    }

    /// "A vs B", "A by B" and "how does A change with B" do; "compare A and B" and "is A higher than B" do not.
    fn hints_at_relation(&self) -> bool {
        let is_of_totals = [Cue::Ratio, Cue::Difference, Cue::Than].into_iter().any(|cue| self.has(cue))
            || (self.has(Cue::Compare) && self.has_link(Link::And))
            || (self.more().is_some() && !self.question.sides.is_empty());
        let is_by_measure =
            self.terms.iter().any(|term| matches!(&term.head, Head::By(field) if field.is_continuous()));
        let moves_with = self.speaks_of_change() && self.has_link(Link::With);
        (self.compares() || self.has(Cue::Change(None)) || moves_with || is_by_measure) && !is_of_totals
    }
}
