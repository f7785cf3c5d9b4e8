//! Tells when a superlative picks single rows, and which of their columns to show.

use super::ranking::RANKED_AND_SUMMED;
use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, Measured, misfit};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Field, Intent, Places, Quantity, Rank, Statistic};

impl Draft<'_> {
    /// The field that single rows are ranked by, where the question asks for rows.
    pub(super) fn ranked_rows(&self, term: &Term, rank: Rank) -> Option<Field> {
        let first = &self.measures[0];
        let is_of_change = self.speaks_of_change();
        let field = first
            .quantity
            .field()
            .filter(|_| !is_of_change && (first.is_implied || first.quantity.adds_up() && !self.has_subject()))?;
        let is_next = |other: &Term| {
            other.start > term.end
                && (term.end + 1..other.start).all(|place| matches!(self.phrases[place], Phrase::Test(_)))
        };
        let has_it = self
            .links_before(term.start.min(self.phrases.len()))
            .iter()
            .any(|link| matches!(link, Link::With | Link::Have));
        let is_subject = |other: &Term| match other.head {
            Head::Rows { .. } if other.count => false,
            Head::Rows { is_plural, .. } if self.has_subject() => {
                let is_owner = !is_plural && has_it && other.link == Some(Link::Of) && other.start < term.start;
                is_next(other) || other.start == term.start || is_owner
            }
            Head::Rows { .. } => {
                other.which
                    || other.start == term.start
                    || is_next(other)
                    || (other.start < term.start && has_it)
                    || other.extreme.is_some()
            }
            _ => false,
        };
        let is_owner = self.has_subject()
            && term.link == Some(Link::Of)
            && !self.terms.iter().any(|other| other.which)
            && self.keys.iter().all(|key| key.place < term.start);
        let is_beside =
            |it: &Measured| it.quantity.field() != Some(field) && self.measures.iter().all(|it| !it.term.is_listed());
        let has_other_column = self.measures.len() > 1
            && self.measures.iter().all(|it| it.is_implied)
            && (term.link == Some(Link::Of) || self.measures.iter().any(is_beside));
        let is_unkeyed = self.keys.is_empty() && self.question.sides.is_empty();
        let is_for_rows = self.has(Cue::Who)
            || matches!(rank.places, Places::First(_))
            || has_other_column
            || (self.phrases.first() == Some(&Phrase::Link(Link::Relative)) && self.tests.len() == 1);
        let is_row_name =
            self.keys.iter().all(|key| key.how == Keyed::Subject) && self.keys.iter().any(|key| key.field.names_rows);
        (self.terms.iter().any(is_subject) || is_row_name || is_owner || (is_unkeyed && is_for_rows))
            .then(|| field.clone())
    }

    pub(super) fn rank_rows(&mut self, by: Field, rank: Rank) -> Composed {
        // "How many rooms does the cheapest house have?" sums nothing up.
        let is_cell = |it: &Measured| {
            it.is_implied || (it.term.count && it.term.statistics.is_empty() && it.quantity.field().is_some())
        };
        if !self.measures[1..].iter().all(is_cell)
            || !self.question.sides.is_empty()
            || self.question.cases.weight.is_some()
        {
            return misfit(RANKED_AND_SUMMED);
        }
        let asked = self.measures[1..].iter().filter_map(|measured| measured.quantity.field().cloned());
        let subjects = self.keys.iter().filter(|key| key.how == Keyed::Subject).map(|key| key.field.clone());
        let columns: Vec<Field> = subjects.chain(asked).collect();
        let is_grouped = self.keys.iter().any(|key| key.how != Keyed::Subject);
        if is_grouped
            || (!columns.is_empty() && columns.iter().all(|column| *column == by) && rank.places == Places::At(1))
        {
            // The top row of each group is the group's top value, under the row's name if it has one.
            let statistic = if rank.is_descending { Statistic::Max } else { Statistic::Min };
            self.measures.truncate(1);
            (self.measures[0].quantity, self.measures[0].is_implied) = (Quantity::Of(statistic, by), false);
            let labels = if is_grouped && !self.has_subject() { self.scope.row_labels() } else { Vec::new() };
            labels.iter().for_each(|label| self.add_key(label, Keyed::Subject, 0));
            return match (self.has_subject(), rank.places) {
                (true, _) => self.rank_subjects(rank),
                (false, Places::At(1)) => Ok(()),
                _ => misfit("No column names the rows, so vouch cannot list the top ones of each group."),
            };
        }
        self.question.intent = Intent::Rows { columns: self.row_columns(columns, Some(&by)), by: Some(by) };
        self.question.rank = Some(rank);
        self.measures.clear();
        self.keys.clear();
        Ok(())
    }

    /// The columns asked for. With none: what names a row, or else the whole row.
    pub(super) fn row_columns(&self, asked: Vec<Field>, by: Option<&Field>) -> Vec<Field> {
        let labels = self.scope.row_labels();
        let is_named = asked.iter().any(|field| !field.is_number());
        let mut columns = match (asked.is_empty(), labels.is_empty()) {
            (true, true) => self.scope.fields(),
            (true, false)
                if by.is_none()
                    && self.has(Cue::List)
                    && self.tests.iter().all(|(_, test)| test.values().len() == 1 || test.is_about_time()) =>
            {
                self.scope.fields()
            }
            _ if is_named => asked,
            _ => [labels, asked].concat(),
        };
        let tested = self.tests.iter().filter_map(|(_, test)| test.field().filter(|field| field.is_measure()));
        for field in by.into_iter().chain(tested) {
            if columns.iter().all(|column| column.expr != field.expr) {
                columns.push(field.clone());
            }
        }
        columns
    }
}
