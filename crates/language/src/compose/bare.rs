//! A column of names with no word that says what to do with it, as in "the profits of the regions".

use vouch_query::names;

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, misfit, unclear};
use crate::grammar::{Cue, Link, Mention, Phrase};
use crate::question::{Field, Kind, Statistic};

/// Such a name makes groups only where there are no more than this.
const MOST_GROUPS_UNASKED: u64 = 12;

enum Purpose {
    /// It is what the question asks for.
    Subject,
    Groups,
    /// It only says whose rows are meant.
    Owner,
}

struct Bare<'a> {
    draft: &'a Draft<'a>,
    term: &'a Term,
    mention: &'a Mention,
    field: &'a Field,
}

impl Draft<'_> {
    pub(super) fn take_bare_name(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = self.as_key(&mention.field);
        match (Bare { draft: self, term, mention, field: &field }).purpose()? {
            Purpose::Subject => self.add_subject(&field, term),
            Purpose::Groups => self.add_key(&field, Keyed::By, term.end),
            Purpose::Owner => {}
        }
        Ok(())
    }
}

impl Bare<'_> {
    fn purpose(&self) -> Composed<Purpose> {
        let Self { draft, term, field, .. } = *self;
        self.check()?;
        Ok(match () {
            () if self.is_pooled() => Purpose::Owner,
            () if self.is_asked_for() => Purpose::Subject,
            () if term.link == Some(Link::With) && draft.speaks_of_change() && field.order.is_some() => Purpose::Groups,
            () if matches!(term.link, Some(Link::With | Link::Have)) => return self.which(),
            () if self.is_owner() => Purpose::Owner,
            () if self.is_set_against() => Purpose::Groups,
            () if self.any(|other| other.extreme.is_some() && other.aggregates()) => Purpose::Subject,
            () => return self.by_its_number(),
        })
    }

    /// Refuses the places in which the name has no one meaning.
    fn check(&self) -> Composed {
        let Self { draft, term, field, .. } = *self;
        let is_of = |other: &Term| other.end + 2 == term.start;
        // "The average sales of orders", where an order has several rows.
        let is_averaged = |other: &Term| {
            matches!(other.statistics[..], [Statistic::Mean | Statistic::Median])
                && other.number().is_some_and(|it| it.kind == Kind::Amount)
        };
        if matches!(term.link, Some(Link::Of | Link::Among))
            && self.any(|other| is_of(other) && is_averaged(other))
            && (field.kind == Kind::Thing && !field.tells_rows_apart())
            && !self.any(|other| matches!(other.head, Head::Per(_)))
        {
            let (thing, row) = (&field.name, draft.scope.cases().noun);
            return unclear(format!("That could be per {thing} or per {row}. Say which."));
        }
        let flags = draft.terms.iter().filter_map(Term::field).filter(|it| it.is_flag());
        if field.is_flag() && self.is_versus() && flags.count() > 1 {
            return misfit(super::NO_SIDES);
        }
        let is_had = matches!(term.link, Some(Link::With | Link::Have));
        if is_had && field.absence.is_some() && !field.is_flag() && !draft.compares() && !draft.has(Cue::Relation) {
            return self.which();
        }
        // "Which kind of day" asks for one thing.
        let asks_which = |other: &Term| other.which && is_of(other) && other.field().is_some_and(|it| !it.is_time());
        if term.link == Some(Link::Of) && !self.is_plural() && self.any(asks_which) {
            return self.aimless();
        }
        let is_summed_up = draft.phrases[term.end..].iter().any(|it| matches!(it, Phrase::Statistic(_)));
        if self.acts() && is_summed_up && !self.follows_all() { self.one_or_each() } else { Ok(()) }
    }

    /// Are all of them taken together, or told apart by other words?
    fn is_pooled(&self) -> bool {
        let Self { draft, mention, field, .. } = *self;
        // "Across all states, what is the average?"
        let is_a_preface = self.next() == Some(&Phrase::Link(Link::Pause))
            && self.any(|other| other.aggregates() || other.extreme.is_some());
        let is_compared =
            !draft.question.sides.is_empty() || draft.has_any(|cue| matches!(cue, Cue::More(_) | Cue::Anomalies));
        let counts_more = |pair: &[Phrase]| {
            matches!(
                pair,
                [Phrase::Cue(Cue::More(_)), Phrase::Rows { .. } | Phrase::Field(Mention { is_plural: true, .. })]
            )
        };
        let is_measured = self.any(is_measure)
            || draft.phrases.windows(2).any(counts_more)
            || draft.tests.iter().any(|(_, test)| test.is_event())
            || draft.has(Cue::Anomalies);
        self.any(|other| other.count && other.field() == Some(&mention.field))
            || (self.follows_all() && (is_a_preface || self.acts()))
            || (field.kind == Kind::Thing && is_compared && is_measured)
    }

    fn is_asked_for(&self) -> bool {
        let Self { draft, term, .. } = *self;
        let leads_up_to_it = |other: &Term| {
            other.end < term.start
                && draft.phrases[other.end + 1..term.start].iter().all(|it| matches!(it, Phrase::Test(_)))
        };
        !self.follows_a_measure()
            || self.any(|other| other.extreme.is_some() && leads_up_to_it(other))
            // "The lowest price and its month".
            || (term.link == Some(Link::And) && draft.has(Cue::Their) && self.any(|other| other.extreme.is_some()))
            || (self.is_ranked_after() && matches!(self.next(), Some(Phrase::Link(Link::With | Link::Relative))))
    }

    fn is_owner(&self) -> bool {
        let Self { draft, term, field, .. } = *self;
        let mut tests = draft.tests.iter().map(|(_, test)| test).chain(&draft.question.sides);
        let is_sorted = draft.phrases.iter().any(|phrase| matches!(phrase, Phrase::Sort(..)));
        tests.any(|test| test.field().is_some_and(|tested| tested.expr == field.expr))
            || (self.has_threshold() && self.is_plural())
            || (field.kind == Kind::Thing && !term.is_listed() && !is_sorted)
            || field.distinct == 1
    }

    fn is_set_against(&self) -> bool {
        let cues = [Cue::Distribution, Cue::Relation, Cue::Trend, Cue::Compare, Cue::Vary];
        self.term.is_listed()
            || self.term.link == Some(Link::By)
            || self.is_versus()
            || self.draft.asks_for_chart()
            || cues.into_iter().any(|cue| self.draft.has(cue))
    }

    /// With nothing else to go by, a plural may make groups, and a singular needs a value.
    fn by_its_number(&self) -> Composed<Purpose> {
        let Self { draft, term, field, .. } = *self;
        let is_all_there_is = draft.tests.is_empty()
            && draft.question.sides.is_empty()
            && draft.keys.is_empty()
            && !self.any(|other| matches!(other.head, Head::By(_) | Head::Per(_)))
            && !draft.has(Cue::All);
        let is_one_figure =
            |other: &Term| !other.statistics.is_empty() && matches!(&other.head, Head::Field(it) if !it.is_plural);
        match () {
            () if !self.is_plural() && !matches!(term.link, Some(Link::Of | Link::Place | Link::Among)) => {
                self.aimless()
            }
            () if !self.is_plural() && draft.tests.is_empty() => {
                misfit(format!("Say which {} is meant, or ask for each.", field.name))
            }
            () if !is_all_there_is || field.is_unique || field.distinct > MOST_GROUPS_UNASKED => Ok(Purpose::Owner),
            () if self.any(is_one_figure) => self.one_or_each(),
            () => Ok(Purpose::Groups),
        }
    }

    /// Is the measure its verb, as in "What did the firms invest?"
    fn acts(&self) -> bool {
        matches!(self.next(), Some(Phrase::Field(verb)) if verb.field.is_measure())
            && self.is_plural()
            && !(self.follows_a_measure() || self.is_ranked_after() || self.has_threshold())
    }

    fn any(&self, test: impl Fn(&Term) -> bool) -> bool {
        self.draft.terms.iter().any(test)
    }

    fn next(&self) -> Option<&Phrase> {
        self.draft.phrases.get(self.term.end + 1)
    }

    fn is_plural(&self) -> bool {
        self.mention.is_plural || names::is_plural(&self.field.name) || self.field.kind == Kind::Thing
    }

    fn is_versus(&self) -> bool {
        self.draft.has_link(Link::Versus) && self.draft.question.sides.is_empty()
    }

    fn is_ranked_after(&self) -> bool {
        self.any(|other| other.extreme.is_some() && other.start > self.term.start)
    }

    fn has_threshold(&self) -> bool {
        self.draft.phrases.iter().any(|phrase| matches!(phrase, Phrase::Threshold(..)))
    }

    fn follows_a_measure(&self) -> bool {
        self.any(|other| is_measure(other) && other.start < self.term.start)
    }

    fn follows_all(&self) -> bool {
        self.draft.phrases[..self.term.start].last() == Some(&Phrase::Cue(Cue::All))
    }

    fn which<T>(&self) -> Composed<T> {
        misfit(format!("Say which {} is meant.", self.field.name))
    }

    fn aimless<T>(&self) -> Composed<T> {
        misfit(format!("vouch cannot tell what “{}” is to do here.", self.field.name))
    }

    fn one_or_each<T>(&self) -> Composed<T> {
        unclear(format!("That could be one figure, or one for each {}. Say “all” or “each”.", self.field.name))
    }
}

fn is_measure(term: &Term) -> bool {
    term.aggregates() || term.field().is_some_and(|it| it.is_measure())
}
