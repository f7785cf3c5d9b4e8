//! Decides of a column of names whether it is counted, makes the groups, or only says whose rows are meant.

use std::rc::Rc;

use vouch_query::plan::{Grain, Part};
use vouch_query::{Type, names};

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, misfit};
use crate::grammar::{Cue, Mention, Phrase, Superlative};
use crate::question::{Facts, Field, Kind, Quantity, Statistic};

impl Draft<'_> {
    pub(super) fn take_name(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = &mention.field;
        let word = term.extreme.map(|extreme| extreme.word);
        let has_other_subject = self.has(Cue::Who)
            || self
                .terms
                .iter()
                .any(|other| other.start < term.start && other.field().is_some_and(|field| !field.is_continuous()));
        let has_per = self.terms.iter().any(|other| matches!(other.head, Head::Per(_)));
        let follows_more = mention.is_plural
            && matches!(self.phrases.get(term.start.wrapping_sub(1)), Some(Phrase::Cue(Cue::More(_))));
        let is_counted = term.count
            || follows_more
            || (term.distinct && term.extreme.is_some())
            || (word == Some(Superlative::Most)
                && mention.is_plural
                && (has_other_subject || !self.question.sides.is_empty()))
            || (mention.is_plural
                && (term.statistics == [Statistic::Sum] && !names::is_plural(&field.name)
                    || (!term.statistics.is_empty() && has_per)));
        let is_dated = field.clock.is_some()
            && word == Some(Superlative::Highest)
            && (field.kind == Kind::Moment
                || self.terms.iter().all(|other| other.number().is_none() && !other.aggregates()));
        match term.statistics[..] {
            // "Count of category" asks for the rows in each.
            _ if is_counted
                && !mention.is_plural
                && !term.distinct
                && field.kind == Kind::Category
                && !names::is_plural(&field.name) =>
            {
                self.measure(Quantity::Count, false, term.clone());
                self.add_key(field, Keyed::By, term.end);
            }
            _ if is_counted => self.measure(self.count_of(field, term)?, false, term.clone()),
            [] if is_dated => self.measure(Quantity::Of(Statistic::Max, field.clone()), true, term.clone()),
            [Statistic::Range] if field.clock.is_some() => {
                for end in [Statistic::Min, Statistic::Max] {
                    self.measure(
                        Quantity::Of(end, field.clone()),
                        false,
                        Term { statistics: vec![end], ..term.clone() },
                    );
                }
            }
            [statistic @ (Statistic::Mean | Statistic::Median)]
                if field.ty.is_number() && (field.is_time() || field.is_flag()) =>
            {
                self.measure(Quantity::Of(statistic, field.clone()), false, term.clone());
            }
            [] if term.which || term.extreme.is_some() || term.distinct => {
                self.add_subject(&self.as_key(field), term);
            }
            [] => self.take_bare_name(mention, term)?,
            _ => return misfit(format!("“{}” holds no numbers to sum up.", field.name)),
        }
        Ok(())
    }

    /// "Which day" asks for a date, where the day of the month is a column of its own.
    pub(super) fn add_subject(&mut self, field: &Field, term: &Term) {
        if field.kind == Kind::Part(Part::Day) && field.column.is_some() {
            let years = self.scope.period(Grain::Year).filter(|year| year.distinct > 1);
            for larger in years.into_iter().chain(self.scope.part(Part::Month)) {
                self.add_key(&larger, Keyed::Subject, term.start);
            }
        }
        self.add_key(field, Keyed::Subject, term.end);
    }

    /// "How many days" and "per day" mean dates, and not the numbers from 1 to 31.
    pub(super) fn whole_date(&self, field: &Field) -> Composed<Field> {
        if field.column.is_none() || !matches!(field.kind, Kind::Part(Part::Day | Part::Month)) {
            return Ok(self.as_key(field));
        }
        let years = self.scope.period(Grain::Year).filter(|year| year.distinct > 1);
        let larger = self.scope.part(Part::Month).filter(|month| month != field).into_iter().chain(years);
        let mut whole = Facts::clone(field);
        for (part, scale) in larger.zip([100, 10_000]) {
            if !part.ty.is_number() || !field.ty.is_number() {
                return misfit(format!("vouch cannot tell one {} from another here.", field.name));
            }
            whole = Facts::derived(&field.name, Kind::Thing, part.expr.clone() * scale + whole.expr, Type::Integer);
        }
        Ok(Rc::new(whole))
    }

    fn count_of(&self, field: &Field, term: &Term) -> Composed<Quantity> {
        let is_pinned = self.tests.iter().any(|(_, test)| test.values().len() == 1 && test.field() == Some(field));
        let is_key =
            self.terms.iter().any(|other| matches!(&other.head, Head::By(key) | Head::Per(key) if key == field));
        Ok(match () {
            () if term.distinct => Quantity::Distinct(self.as_key(field)),
            () if (field.distinct == 1 && field.ty == Type::Text) || field.affirmation.is_some() => {
                return misfit(format!("The column “{}” does not tell one from another.", field.name));
            }
            // "How many payments were cash?" counts the rows that hold that value.
            () if field.kind == Kind::Category && (is_pinned || is_key) => Quantity::Count,
            () => Quantity::count_of(&self.whole_date(field)?),
        })
    }
}
