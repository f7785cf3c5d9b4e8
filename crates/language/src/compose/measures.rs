//! Decides of each term whether it is measured or names the groups.

use std::rc::Rc;

use vouch_query::plan::{Grain, Part};
use vouch_query::{Type, names};

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, Measured, Trouble, misfit};
use crate::grammar::{Cue, Link, Mention, Phrase, Superlative};
use crate::question::{Facts, Field, Kind, Quantity, Statistic};

/// "The profits of the regions" names groups only where there are no more than this.
const MOST_GROUPS_UNASKED: u64 = 12;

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
                Head::Field(mention) if mention.field.is_number() => self.take_number(mention, &term)?,
                Head::Field(mention) => self.take_name(mention, &term)?,
                Head::None | Head::Rows { .. } => self.take_rows(&term)?,
            }
        }
        if self.phrases.contains(&Phrase::PerRow) {
            for measured in self.measures.iter_mut().filter(|measured| measured.is_implied) {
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
        periods.unwrap_or_else(|| field.clone())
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
            _ if term.count || (term.distinct && is_rows) => self.measure(Quantity::Count, false, term.clone()),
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

    /// "How many new customers" counts customers, though its words name a flag of the rows.
    pub(super) fn count_after(&self, term: &Term) -> Quantity {
        let tests = self.phrases.iter().skip(term.start + 1).skip_while(|it| **it == Phrase::Link(Link::Of));
        let mut tests = tests.map_while(|it| if let Phrase::Test(test) = it { Some(test) } else { None });
        tests.find_map(|test| self.scope.flagged(test.field()?)).map_or(Quantity::Count, |it| Quantity::count_of(&it))
    }

    fn take_number(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = &mention.field;
        let is_commonest = term.extreme.is_some_and(|extreme| extreme.word == Superlative::Commonest);
        let names_groups = !field.is_continuous()
            || (field.kind == Kind::Level && field.ty == Type::Integer && self.is_measured_elsewhere(term));
        let is_most = term.extreme.is_some_and(|extreme| extreme.word == Superlative::Most) && mention.is_plural;
        let is_counted = (term.count && !self.asks_for_chart() && !self.has(Cue::Distribution)) || is_most;
        let is_level = field.kind == Kind::Level && field.is_continuous();
        if is_counted && is_level && !term.distinct && term.statistics.is_empty() && !field.counts_things() {
            return self.not_things(field);
        }
        if term.which && names_groups || is_commonest || (term.distinct && !term.count) {
            self.add_key(field, Keyed::Subject, term.start);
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
        } else if self.has(Cue::Combined) && field.kind == Kind::Level && term.extreme.is_none() {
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
        let is_set_against = self.has_link(Link::Versus) && self.more().is_none()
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

    fn take_name(&mut self, mention: &Mention, term: &Term) -> Composed {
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
            || (mention.is_plural && (term.statistics == [Statistic::Sum] || (!term.statistics.is_empty() && has_per)));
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
            // "How many payments were cash?" counts the rows that hold that value.
            () if field.kind == Kind::Category && (is_pinned || is_key) => Quantity::Count,
            () => Quantity::count_of(&self.whole_date(field)?),
        })
    }

    /// A column of names with no word that says what to do with it.
    fn take_bare_name(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = self.as_key(&mention.field);
        let is_measure = |other: &&Term| other.aggregates() || other.number().is_some();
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
        let has_rows = field.kind == Kind::Thing && !field.is_unique && !field.names_rows;
        if averaged.is_some() && has_rows && !has_per && matches!(term.link, Some(Link::Of | Link::Among)) {
            let (thing, row) = (&field.name, self.scope.cases().noun);
            return Err(Trouble::Unclear(format!("That could be per {thing} or per {row}. Say which.")));
        }
        if is_counted_elsewhere
            || (field.kind == Kind::Thing
                && is_compared
                && (self.terms.iter().any(|other| is_measure(&other))
                    || self.tests.iter().any(|(_, test)| test.is_event())
                    || self.has(Cue::Anomalies)))
        {
        } else if !measure_before
            || follows_extreme
            || (is_ranked_after
                && self
                    .phrases
                    .get(term.end + 1)
                    .is_some_and(|next| matches!(next, Phrase::Link(Link::With | Link::Relative))))
        {
            self.add_subject(&field, term);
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
            self.add_key(&field, Keyed::By, term.end);
        }
        Ok(())
    }
}
