//! Decides of a column of names whether it is counted, makes the groups, or only says whose rows are meant.

use std::rc::Rc;

use vouch_query::plan::{Grain, Part};
use vouch_query::{Type, names};

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, misfit, unclear};
use crate::grammar::{Cue, Link, Mention, Phrase, Superlative};
use crate::question::{Facts, Field, Kind, Quantity, Statistic};

/// "The profits of the regions" names groups only where there are no more than this.
const MOST_GROUPS_UNASKED: u64 = 12;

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
    fn add_subject(&mut self, field: &Field, term: &Term) {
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

    /// A column of names with no word that says what to do with it.
    fn take_bare_name(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = self.as_key(&mention.field);
        let is_measure = |other: &&Term| other.aggregates() || other.field().is_some_and(|it| it.is_measure());
        let measure_before = self.terms.iter().filter(is_measure).any(|other| other.start < term.start);
        let has_threshold = self.phrases.iter().any(|phrase| matches!(phrase, Phrase::Threshold(..)));
        let follows_extreme = self.terms.iter().any(|other| {
            other.extreme.is_some()
                && other.end < term.start
                && (other.end + 1..term.start).all(|place| matches!(self.phrases[place], Phrase::Test(_)))
        });
        let is_ranked_after = self.terms.iter().any(|other| other.extreme.is_some() && other.start > term.start);
        let is_tested = self
            .tests
            .iter()
            .map(|(_, test)| test)
            .chain(&self.question.sides)
            .any(|test| test.field().is_some_and(|tested| tested.expr == field.expr));
        let is_plural = mention.is_plural || names::is_plural(&field.name) || field.kind == Kind::Thing;
        let is_counted_elsewhere = self.terms.iter().any(|other| other.count && other.field() == Some(&mention.field));
        let is_compared =
            !self.question.sides.is_empty() || self.has_any(|cue| matches!(cue, Cue::More(_) | Cue::Anomalies));
        let is_set_against = term.is_listed()
            || self.has_link(Link::Versus) && self.question.sides.is_empty()
            || self.asks_for_chart()
            || term.link == Some(Link::By);
        let is_sorted = self.phrases.iter().any(|phrase| matches!(phrase, Phrase::Sort(..)));
        // "The average sales of orders", where an order has several rows.
        let averaged = self.terms.iter().find(|other| {
            other.end + 2 == term.start
                && matches!(other.statistics[..], [Statistic::Mean | Statistic::Median])
                && other.number().is_some_and(|it| it.kind == Kind::Amount)
        });
        let has_per = self.terms.iter().any(|other| matches!(other.head, Head::Per(_)));
        let has_rows = field.kind == Kind::Thing && !field.tells_rows_apart();
        if averaged.is_some() && has_rows && !has_per && matches!(term.link, Some(Link::Of | Link::Among)) {
            let (thing, row) = (&field.name, self.scope.cases().noun);
            return unclear(format!("That could be per {thing} or per {row}. Say which."));
        }
        if field.is_flag()
            && self.has_link(Link::Versus)
            && self.question.sides.is_empty()
            && self.terms.iter().filter_map(Term::field).filter(|it| it.is_flag()).count() > 1
        {
            return misfit(super::NO_SIDES);
        }
        if field.absence.is_some()
            && !field.is_flag()
            && matches!(term.link, Some(Link::With | Link::Have))
            && !self.compares()
            && !self.has(Cue::Relation)
        {
            return misfit(format!("Say which {} is meant.", field.name));
        }
        // "Which kind of day" asks for one thing.
        if term.link == Some(Link::Of)
            && !is_plural
            && self
                .terms
                .iter()
                .any(|it| it.which && it.end + 2 == term.start && it.field().is_some_and(|it| !it.is_time()))
        {
            return misfit(format!("vouch cannot tell what “{}” is to do here.", field.name));
        }
        // "Across all states, what is the average?"
        let is_pooled = term.start > 0
            && self.phrases[term.start - 1] == Phrase::Cue(Cue::All)
            && self.phrases.get(term.end + 1) == Some(&Phrase::Link(Link::Pause))
            && self.terms.iter().any(|other| other.aggregates() || other.extreme.is_some());
        // "What did all the firms invest in total?"
        let acts = is_plural
            && !measure_before
            && !is_ranked_after
            && !has_threshold
            && matches!(self.phrases.get(term.end + 1), Some(Phrase::Field(verb)) if verb.field.is_measure());
        let is_of_all = acts && term.start > 0 && self.phrases[term.start - 1] == Phrase::Cue(Cue::All);
        let is_summed_up = acts && self.phrases[term.end..].iter().any(|it| matches!(it, Phrase::Statistic(_)));
        if is_summed_up && !is_of_all {
            return one_or_each(&field);
        }
        if is_counted_elsewhere
            || is_pooled
            || is_of_all
            || (field.kind == Kind::Thing
                && is_compared
                && (self.terms.iter().any(|other| is_measure(&other))
                    || self.tests.iter().any(|(_, test)| test.is_event())
                    || self.has(Cue::Anomalies)))
        {
        } else if !measure_before
            || follows_extreme
            // "The lowest price and its month".
            || (term.link == Some(Link::And) && self.has(Cue::Their) && self.terms.iter().any(|it| it.extreme.is_some()))
            || (is_ranked_after
                && self
                    .phrases
                    .get(term.end + 1)
                    .is_some_and(|next| matches!(next, Phrase::Link(Link::With | Link::Relative))))
        {
            self.add_subject(&field, term);
        } else if term.link == Some(Link::With) && self.speaks_of_change() && field.order.is_some() {
            self.add_key(&field, Keyed::By, term.end);
        } else if term.link == Some(Link::With) || term.link == Some(Link::Have) {
            return misfit(format!("Say which {} is meant.", field.name));
        } else if is_tested
            || (has_threshold && is_plural)
            || (field.kind == Kind::Thing && !term.is_listed() && !is_sorted)
            || field.distinct == 1
        {
        } else if is_set_against
            || self.has(Cue::Distribution)
            || self.has(Cue::Relation)
            || self.has(Cue::Trend)
            || self.has(Cue::Compare)
            || self.has(Cue::Vary)
        {
            self.add_key(&field, Keyed::By, term.end);
        } else if self.terms.iter().any(|other| other.extreme.is_some() && other.aggregates()) {
            self.add_subject(&field, term);
        } else if !is_plural && !matches!(term.link, Some(Link::Of | Link::Place | Link::Among)) {
            return misfit(format!("vouch cannot tell what “{}” is to do here.", field.name));
        } else if !is_plural && self.tests.is_empty() {
            return misfit(format!("Say which {} is meant, or ask for each.", field.name));
        } else if self.tests.is_empty()
            && self.question.sides.is_empty()
            && self.keys.is_empty()
            && !field.is_unique
            && field.distinct <= MOST_GROUPS_UNASKED
            && !self.terms.iter().any(|other| matches!(other.head, Head::By(_) | Head::Per(_)))
            && !self.has(Cue::All)
        {
            if self
                .terms
                .iter()
                .any(|other| !other.statistics.is_empty() && matches!(&other.head, Head::Field(it) if !it.is_plural))
            {
                return one_or_each(&field);
            }
            self.add_key(&field, Keyed::By, term.end);
        }
        Ok(())
    }
}

fn one_or_each(field: &Field) -> Composed {
    unclear(format!("That could be one figure, or one for each {}. Say “all” or “each”.", field.name))
}
