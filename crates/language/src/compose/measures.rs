//! Decides of each term whether it is measured or names the groups.

use vouch_query::Type;
use vouch_query::names::Event;
use vouch_query::plan::Part;
use vouch_query::roles::hints;

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, Measured, Trouble, misfit};
use crate::grammar::{Cue, Link, Mention, Phrase, Superlative};
use crate::lexicon::thesaurus::ANY_ROWS;
use crate::question::{Field, Kind, Quantity, Statistic};

impl Draft<'_> {
    pub(super) fn take_terms(&mut self) -> Composed {
        for term in self.terms.clone() {
            match &term.head {
                Head::By(field) => self.add_key(&self.as_key(field), Keyed::By, term.start),
                Head::Per(field) => self.add_key(&self.as_key(field), Keyed::Per, term.start),
                Head::Quantity(quantity)
                    if term.count
                        || term.statistics.iter().any(|it| !matches!(it, Statistic::Mean | Statistic::Sum)) =>
                {
                    return misfit(format!(
                        "The {} is one number, which vouch cannot sum up further.",
                        quantity.name(&self.question.cases)
                    ));
                }
                Head::Quantity(quantity) => {
                    self.measure(quantity.clone(), false, Term { statistics: Vec::new(), ..term.clone() })
                }
                // A number that only says which, as a week's does, is a name unless a statistic is asked of it.
                Head::Field(mention)
                    if mention.field.is_measure() || (mention.field.is_number() && is_summed(&term)) =>
                {
                    self.take_number(mention, &term)?
                }
                Head::Field(mention) => self.take_name(mention, &term)?,
                Head::None | Head::Rows { .. } => self.take_rows(&term)?,
            }
        }
        if self.phrases.contains(&Phrase::PerRow) {
            for measured in
                self.measures.iter_mut().filter(|it| it.is_implied || it.term.statistics.is_empty() && it.term.count)
            {
                measured.quantity = measured
                    .quantity
                    .field()
                    .map_or(Quantity::Count, |field| Quantity::Of(Statistic::Mean, field.clone()));
                measured.is_implied = false;
            }
            if self.measures.iter().any(|measured| measured.quantity == Quantity::Count) {
                return misfit("No column says which rows belong together.");
            }
        }
        Ok(())
    }

    pub(super) fn measure(&mut self, quantity: Quantity, is_implied: bool, term: Term) {
        self.measures.push(Measured { quantity, is_implied, term });
    }

    /// A date groups by a period that suits its span.
    pub(super) fn as_key(&self, field: &Field) -> Field {
        let is_exact = !self.asks_for_chart() || self.terms.iter().any(|term| term.extreme.is_some());
        let periods =
            field.clock.as_ref().filter(|_| field.kind == Kind::Moment).and_then(|clock| {
                clock.period(if is_exact { clock.finest } else { clock.fitting_grain(clock.covered) })
            });
        let hours = || self.scope.part(Part::Hour).filter(|_| field.name == "hour" && field.is_continuous());
        periods.or_else(hours).unwrap_or_else(|| field.clone())
    }

    fn is_measured_elsewhere(&self, term: &Term) -> bool {
        self.terms.iter().any(|other| {
            other.start != term.start
                && other.aggregates()
                && !(other.count && other.statistics.is_empty() && other.number().is_some())
        })
    }

    fn take_rows(&mut self, term: &Term) -> Composed {
        let is_rows = term.head != Head::None;
        let is_items =
            matches!(&term.head, Head::Rows { noun, .. } if noun == "item" && *noun != self.scope.table.row_noun);
        if let Some(units) = self.scope.measuring("quantity").filter(|_| is_items && term.count) {
            let (units, rows) = (&units.name, self.scope.cases().plural());
            return Err(Trouble::Unclear(format!(
                "That could be the total {units} or the number of {rows}. Say which."
            )));
        }
        let follows_number = self.terms.iter().any(|other| {
            other.end + 1 == term.start
                && matches!(&other.head, Head::By(field) | Head::Field(Mention { field, .. }) if field.is_number())
        });
        let is_measured = self.terms.iter().any(|other| {
            other.start != term.start
                && (!other.statistics.is_empty() || other.number().is_some_and(|field| field.is_continuous()))
        });
        let event = self.tests.iter().position(|(place, test)| *place > term.start && test.is_event());
        match (&term.statistics[..], event) {
            // "Cylinder count" names that column.
            _ if term.count && !is_rows && follows_number && is_measured => {}
            _ if term.count && !is_rows => self.measure(self.count_after(term), false, term.clone()),
            _ if term.distinct && is_rows => self.measure(self.count_apart(term)?, false, term.clone()),
            _ if term.count => self.measure(Quantity::Count, false, term.clone()),
            ([_], Some(event))
                if !is_rows
                    && let Some(field) = self.tests[event]
                        .1
                        .field()
                        .filter(|it| it.is_money() || (term.statistics == [Statistic::Mean] && is_a_trait(it))) =>
            {
                return super::beyond(format!("“{}” says only whether there was one, and not how much.", field.name));
            }
            ([], _) if !term.distinct => {}
            ([Statistic::Mean], Some(event)) if !is_rows => {
                let (_, test) = self.tests.remove(event);
                self.measure(Quantity::rate(test), false, Term { statistics: Vec::new(), ..term.clone() });
            }
            ([Statistic::Sum], _) if term.head.is_countable() || event.is_some() => {
                self.measure(Quantity::Count, false, term.clone())
            }
            ([_], _)
                if term.head.is_countable() && self.terms.iter().any(|other| matches!(other.head, Head::Per(_))) =>
            {
                self.measure(Quantity::Count, false, term.clone())
            }
            _ => return misfit("vouch cannot tell which column to sum up."),
        }
        Ok(())
    }

    /// "Different items", where each row is an item and a few share a name.
    fn count_apart(&self, term: &Term) -> Composed<Quantity> {
        let Head::Rows { noun, .. } = &term.head else { return Ok(Quantity::Count) };
        let fields = self.scope.fields();
        match fields.iter().find(|field| field.name == *noun && !field.is_unique) {
            Some(name) => Ok(Quantity::Distinct(name.clone())),
            None if (fields.iter().any(|field| field.is_unique) && !ANY_ROWS.has(noun))
                || (*noun == self.scope.table.row_noun && noun != "row") =>
            {
                Ok(Quantity::Count)
            }
            None => misfit(format!("No column tells one {noun} from another.")),
        }
    }

    /// "How many new customers" counts customers, though its words name a flag of the rows.
    pub(super) fn count_after(&self, term: &Term) -> Quantity {
        let tests = self.phrases.iter().skip(term.start + 1).skip_while(|it| **it == Phrase::Link(Link::Of));
        let mut tests = tests.map_while(|it| if let Phrase::Test(test) = it { Some(test) } else { None });
        tests.find_map(|test| self.scope.flagged(test.field()?)).map_or(Quantity::Count, |it| Quantity::count_of(&it))
    }

    fn take_number(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = &mention.field;
        let is_commonest = term.extreme.is_some_and(|extreme| extreme.word == Superlative::Commonest);
        let names_groups = !self.as_key(field).is_continuous()
            || (field.kind == Kind::Level && field.ty == Type::Integer && self.is_measured_elsewhere(term));
        let is_most = term.extreme.is_some_and(|extreme| extreme.word == Superlative::Most) && mention.is_plural;
        let is_counted = (term.count && !self.asks_for_chart() && !self.has(Cue::Distribution)) || is_most;
        let is_level = field.kind == Kind::Level && field.is_continuous();
        if term.distinct && !term.count && !term.statistics.is_empty() {
            return super::beyond("vouch takes a statistic over all rows, and not over different values.");
        }
        if mention.is_single
            && field.ty == Type::Integer
            && hints::RESULTS.has(&field.name)
            && !term.count
            && (term.extreme.is_some() || !term.statistics.is_empty())
        {
            return misfit(format!("“{}” holds how many there were, and not how large each was.", field.name));
        }
        let counts_things = field.counts_things() || mention.hint == Some(Statistic::Sum);
        let is_miscounted =
            (term.statistics.is_empty() && is_level && !counts_things) || (term.count && field.is_money());
        if is_counted && is_miscounted && !term.distinct {
            return self.not_things(field);
        }
        if term.which && names_groups || is_commonest || (term.distinct && !term.count) {
            self.add_key(&self.as_key(field), Keyed::Subject, term.start);
        } else if term.distinct {
            self.measure(Quantity::Distinct(field.clone()), false, term.clone());
        } else if let Some(statistic) = term.statistics.last() {
            self.measure(Quantity::Of(*statistic, field.clone()), false, term.clone());
        } else if term.extreme.is_none() && self.is_measured_elsewhere(term) {
            return self.take_bare_number(field, term);
        } else if term.count
            && term.extreme.is_none()
            && !self.asks_for_chart()
            && !self.has(Cue::Distribution)
            && !self.compares()
        {
            if field.ty != Type::Integer || field.is_money() || field.kind == Kind::Category {
                return self.not_things(field);
            }
            self.measure(Quantity::Of(Statistic::Sum, field.clone()), false, term.clone());
        } else if self.has(Cue::Combined)
            && field.kind == Kind::Level
            && term.extreme.is_none()
            && mention.hint.is_none()
        {
            if !field.is_money() || self.phrases.get(term.end.wrapping_sub(1)) != Some(&Phrase::Cue(Cue::Combined)) {
                return Err(Trouble::Unclear(format!(
                    "That could be the total or the average {}. Say which.",
                    field.name
                )));
            }
            self.measure(Quantity::Of(Statistic::Sum, field.clone()), false, term.clone());
        } else {
            let quantity = mention
                .hint
                .filter(|_| field.is_measure())
                .map_or(Quantity::usual(field), |hint| Quantity::Of(hint, field.clone()));
            self.measure(quantity, true, term.clone());
        }
        Ok(())
    }

    fn not_things(&self, field: &Field) -> Composed {
        let (name, rows) = (&field.name, self.scope.cases().plural());
        misfit(format!("“{name}” is not a number of things. Ask for its total, or for the number of {rows}."))
    }

    /// A column of numbers with no statistic, in a question that has one for another.
    fn take_bare_number(&mut self, field: &Field, term: &Term) -> Composed {
        let is_repeated = self
            .terms
            .iter()
            .any(|other| other.start != term.start && other.field() == Some(field) && other.aggregates());
        let is_set_against = self.has_link(Link::Versus) && self.more().is_none() && self.question.sides.is_empty()
            || self.asks_for_chart()
            || self.has(Cue::Distribution)
            || self.has(Cue::Relation)
            || self.has(Cue::Compare);
        let is_first = self.terms.first().is_some_and(|first| first.start == term.start);
        let is_joined =
            term.is_listed() || self.terms.iter().any(|other| other.start == term.end + 2 && other.is_listed());
        let is_ranked = self.terms.iter().any(|other| other.extreme.is_some());
        // "Stores that advertise" picks rows.
        if is_repeated && term.link != Some(Link::Relative) {
        } else if self.has(Cue::Ratio)
            || (is_joined && (field.is_continuous() || field.kind == Kind::Amount))
            || (is_first && is_ranked && field.is_continuous())
        {
            self.measure(Quantity::usual(field), true, term.clone());
        } else if is_set_against || term.link == Some(Link::By) || (is_first && !field.is_continuous()) {
            self.add_key(field, if is_ranked { Keyed::Subject } else { Keyed::By }, term.start);
        } else {
            return misfit(format!("vouch cannot tell what “{}” is to do here.", field.name));
        }
        Ok(())
    }
}

fn is_summed(term: &Term) -> bool {
    let is_extreme = term.extreme.is_some_and(|it| it.word == Superlative::Highest && it.places.is_none());
    (!term.statistics.is_empty() && !term.count) || is_extreme
}

/// A yes or no that is no outcome, so that "average tenure" is not its rate.
fn is_a_trait(field: &Field) -> bool {
    field.ty == Type::Text
        && field.is_yes_or_no()
        && !hints::ACTIONS.has(&field.name)
        && Event::named(&field.name).is_none()
}
