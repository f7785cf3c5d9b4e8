//! Decides of each term whether it is measured or names the groups.

use std::rc::Rc;

use vouch_evidence::ChartKind;
use vouch_query::plan::{Grain, Part};
use vouch_query::{Type, Unit, names};

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, Measured, misfit};
use crate::grammar::{Cue, Link, Mention, Phrase, Superlative};
use crate::lexicon::thesaurus::MONEY;
use crate::question::{Bound, Facts, Field, Kind, Quantity, Statistic, Test, Threshold};

/// With more values than this, "revenue per order" asks for an average and not for a list.
const MOST_LISTED_PER: u64 = 200;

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
    fn as_key(&self, field: &Field) -> Field {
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
            _ if term.count || (term.distinct && is_rows) => self.measure(Quantity::Count, false, term.clone()),
            ([], _) if !term.distinct => {}
            ([Statistic::Mean], Some(event)) if !is_rows => {
                let (_, test) = self.tests.remove(event);
                self.measure(Quantity::rate(test), false, Term { statistics: Vec::new(), ..term.clone() });
            }
            ([Statistic::Sum], _) if term.head.is_countable() || event.is_some() => {
                self.measure(Quantity::Count, false, term.clone())
            }
            ([_], _) if is_rows && self.terms.iter().any(|other| matches!(other.head, Head::Per(_))) => {
                self.measure(Quantity::Count, false, term.clone())
            }
            _ => return misfit("vouch cannot tell which column to sum up."),
        }
        Ok(())
    }

    fn take_number(&mut self, mention: &Mention, term: &Term) -> Composed {
        let field = &mention.field;
        let is_commonest = term.extreme.is_some_and(|extreme| extreme.word == Superlative::Commonest);
        if term.which && !field.is_continuous() || is_commonest || (term.distinct && !term.count) {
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
            let is_money =
                matches!(field.unit, Unit::Currency(_)) || MONEY.has_any(&names::words(&names::singular(&field.name)));
            if field.ty != Type::Integer || is_money || field.kind == Kind::Category {
                return misfit(format!(
                    "“{}” is not a number of things. Ask for its total, or for the number of {}.",
                    field.name,
                    self.scope.cases().plural()
                ));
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

    /// A column of numbers with no statistic, in a question that has one for another.
    fn take_bare_number(&mut self, field: &Field, term: &Term) -> Composed {
        let is_repeated = self
            .terms
            .iter()
            .any(|other| other.start != term.start && other.field() == Some(field) && other.aggregates());
        let is_set_against = self.has_link(Link::Versus)
            || self.asks_for_chart()
            || self.has(Cue::Distribution)
            || self.has(Cue::Relation)
            || self.has(Cue::Compare);
        let is_first = self.terms.first().is_some_and(|first| first.start == term.start);
        let is_joined =
            term.is_listed() || self.terms.iter().any(|other| other.start == term.end + 2 && other.is_listed());
        let is_ranked = self.terms.iter().any(|other| other.extreme.is_some());
        if is_repeated {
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
        let is_counted = term.count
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
                let field = self.as_key(field);
                self.within_month(&field, term.start);
                self.add_key(&field, Keyed::Subject, term.end);
            }
            [] => self.take_bare_name(mention, term)?,
            _ => return misfit(format!("“{}” holds no numbers to sum up.", field.name)),
        }
        Ok(())
    }

    /// "Which day" asks for a date, where the day of the month is a column of its own.
    fn within_month(&mut self, field: &Field, place: usize) {
        if field.kind == Kind::Part(Part::Day) && field.column.is_some() {
            let years = self.scope.period(Grain::Year).filter(|year| year.distinct > 1);
            for larger in years.into_iter().chain(self.scope.part(Part::Month)) {
                self.add_key(&larger, Keyed::Subject, place);
            }
        }
    }

    /// "How many days" and "per day" mean dates, and not the numbers from 1 to 31.
    fn whole_date(&self, field: &Field) -> Composed<Field> {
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
        let is_compared = !self.question.sides.is_empty()
            || self.cue(|cue| matches!(cue, Cue::More(_) | Cue::Anomalies).then_some(())).is_some();
        let is_set_against = term.is_listed()
            || self.has_link(Link::Versus) && self.question.sides.is_empty()
            || self.asks_for_chart()
            || term.link == Some(Link::By);
        let is_sorted = self.phrases.iter().any(|phrase| matches!(phrase, Phrase::Sort(..)));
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
            self.add_key(&field, Keyed::Subject, term.end);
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
            self.add_key(&field, Keyed::Subject, term.end);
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

    /// "Per" names groups, divides by a measure, or takes a total for each thing before the statistic.
    pub(super) fn take_per(&mut self) -> Composed {
        // "How many orders does each customer place on average?"
        let is_averaged =
            self.measures.iter().any(|it| it.quantity.is_count() && it.term.statistics.contains(&Statistic::Mean));
        let is_unit = |key: &super::Key| {
            is_averaged && self.keys.len() == 1 && key.how == Keyed::By && key.field.kind == Kind::Thing
        };
        let pers: Vec<Field> =
            self.keys.iter().filter(|key| key.how == Keyed::Per || is_unit(key)).map(|key| key.field.clone()).collect();
        let is_ranked_by = self.question.rank.is_some() && self.keys.iter().all(|key| key.how != Keyed::Subject);
        for key in pers.into_iter().filter(|_| !is_ranked_by) {
            let has_other_groups = self.keys.len() > 1 || !self.question.sides.is_empty();
            let is_counted = self.measures.iter().any(|it| {
                it.quantity.is_count() && it.term.statistics.iter().any(|it| *it != Statistic::Sum)
                    || it.term.statistics.len() > 1
            });
            let unit = if is_counted { self.whole_date(&key)? } else { key.clone() };
            let per: Vec<Option<Quantity>> =
                self.measures.iter().map(|measured| per(measured, &unit, has_other_groups)).collect();
            if per.iter().all(Option::is_none) {
                continue;
            }
            for (measured, quantity) in self.measures.iter_mut().zip(per) {
                if let Some(quantity) = quantity {
                    (measured.quantity, measured.is_implied) = (quantity, false);
                    measured.term.statistics.clear();
                }
            }
            self.keys.retain(|other| other.field != key);
        }
        let is_left = |measured: &&Measured| {
            measured.term.statistics.len() > 1
                || (measured.quantity.is_count() && measured.term.statistics.iter().any(|it| *it != Statistic::Sum))
        };
        match self.measures.iter().find(is_left) {
            Some(measured) => {
                misfit(format!("Say what the {} is taken over, as in “per month”.", measured.term.statistics[0].name()))
            }
            None => Ok(()),
        }
    }

    /// "Customers with more than ten orders", and "states with sales above 1,000", which means their totals.
    pub(super) fn take_thresholds(&mut self) -> Composed {
        let subjects: Vec<(usize, Field, bool)> = (self.terms.iter())
            .filter_map(|term| match &term.head {
                Head::Field(named) if !named.field.is_number() => {
                    Some((term.end, self.whole_date(&named.field).unwrap_or_else(|_| named.field.clone()), true))
                }
                Head::By(field) | Head::Per(field) => Some((term.end, field.clone(), false)),
                _ => None,
            })
            .collect();
        for (place, phrase) in self.phrases.clone().into_iter().enumerate() {
            let before = subjects.iter().rfind(|(at, ..)| *at < place);
            match (phrase, before) {
                (Phrase::Threshold(quantity, comparison, bound), _) => {
                    let Some((_, key, _)) = before.or(subjects.first()) else {
                        return misfit(format!(
                            "Say whose {} is meant, as in “customers with …”.",
                            quantity.name(&self.question.cases)
                        ));
                    };
                    let is_met_by_none = quantity.is_count()
                        && !matches!(
                            comparison,
                            vouch_query::plan::Comparison::Greater
                                | vouch_query::plan::Comparison::AtLeast
                                | vouch_query::plan::Comparison::Equal
                        )
                        || bound == 0.0 && quantity.is_count() && comparison != vouch_query::plan::Comparison::Greater;
                    if key.is_inherited && is_met_by_none {
                        return misfit(format!("That would leave out the {} that have none.", key.plural()));
                    }
                    self.question.thresholds.push(Threshold { key: key.clone(), quantity, comparison, bound });
                }
                (Phrase::Test(Test::Compare(field, comparison, Bound::Number(bound))), Some((at, key, true)))
                    if field.kind == Kind::Amount
                        && !field.is_inherited
                        && !key.is_unique
                        && !key.names_rows
                        && self.tests.iter().any(|(other, _)| *other == place)
                        && self.phrases[at + 1..place]
                            .iter()
                            .all(|phrase| matches!(phrase, Phrase::Link(_) | Phrase::Test(_))) =>
                {
                    self.tests.retain(|(other, _)| *other != place);
                    self.question.thresholds.push(Threshold {
                        key: key.clone(),
                        quantity: Quantity::usual(&field),
                        comparison,
                        bound,
                    });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Two columns of numbers set against each other. With one, the question is whole.
    pub(super) fn take_relation(&mut self) -> Composed<bool> {
        let is_named = self.has(Cue::Relation) || self.question.chart == Some(ChartKind::Scatter);
        let named = |term: &Term| match &term.head {
            Head::Field(Mention { field, .. }) | Head::By(field) | Head::Per(field) => Some(field.clone()),
            _ => None,
        };
        let fields: Vec<Field> =
            itertools::Itertools::unique_by(self.terms.iter().filter_map(named), |field| field.name.clone()).collect();
        let continuous: Vec<&Field> = fields.iter().filter(|field| field.is_continuous()).collect();
        let numbers: Vec<&Field> =
            fields.iter().filter(|field| field.is_number() || (field.ty.is_number() && field.is_time())).collect();
        let is_hinted = self.compares()
            && !self.has(Cue::Ratio)
            && !self.has(Cue::Difference)
            && (!self.has(Cue::Compare) || !self.has_link(Link::And))
            || self.has(Cue::Change(None))
            || self.terms.iter().any(|term| matches!(&term.head, Head::By(field) if field.is_continuous()));
        let is_summary = self.terms.iter().any(|term| {
            term.extreme.is_some()
                || term.which
                || matches!(term.head, Head::Quantity(_))
                || (term.count && term.number().is_none())
        }) || (self.question.chart != Some(ChartKind::Scatter)
            && self.terms.iter().any(|term| !term.statistics.is_empty())
            && (!is_named || continuous.len() < 2));
        let is_series =
            fields.iter().any(|field| field.is_time()) || self.has(Cue::OverTime) || self.question.chart.is_some();
        let (y, x) = match (&continuous[..], &numbers[..]) {
            _ if is_summary => return Ok(false),
            ([y, x], _)
                if is_named
                    || (is_hinted
                        && !is_series
                        && self
                            .cue(|cue| matches!(cue, Cue::More(_)).then_some(()))
                            .is_none_or(|()| self.question.sides.is_empty())) =>
            {
                (*y, *x)
            }
            (_, [y, x]) if is_named => (*y, *x),
            _ => return Ok(false),
        };
        if x.is_inherited && y.is_inherited {
            return misfit("Both columns belong to another table.");
        }
        self.question.intent = crate::question::Intent::Relation(y.clone(), x.clone());
        self.question.presumed = None;
        for term in self.terms.clone() {
            // Each point is one row, so "for each model" adds nothing.
            let key = named(&term).filter(|field| field != x && field != y && field.kind != Kind::Thing);
            key.into_iter().for_each(|key| self.add_key(&self.as_key(&key), Keyed::By, term.start));
        }
        Ok(true)
    }
}

/// "The profits of the regions" names groups only where there are no more than this.
const MOST_GROUPS_UNASKED: u64 = 12;

/// What a measure becomes "per" this key. None where the key just names groups.
fn per(measured: &Measured, key: &Field, has_other_groups: bool) -> Option<Quantity> {
    let outer = measured.term.statistics.first().copied().filter(|statistic| *statistic != Statistic::Sum);
    let total = |field: &Field| Box::new(Quantity::Of(Statistic::Sum, field.clone()));
    let is_many = key.kind == Kind::Thing
        && (has_other_groups || key.distinct > MOST_LISTED_PER)
        && measured.term.statistics.is_empty();
    let is_unit = (key.kind == Kind::Thing || matches!(key.kind, Kind::Period(_))) && !key.is_unique;
    match (&measured.quantity, outer) {
        (Quantity::Of(statistic, field), _)
            if key.is_measure() && (key.is_continuous() || key.kind == Kind::Amount) =>
        {
            let name = format!("{} per {}", field.name, names::singular(&key.name));
            let each = Facts::derived(name, Kind::Level, field.expr.clone() / key.expr.clone(), Type::Decimal);
            let each = Rc::new(Facts { unit: field.unit.clone(), is_inherited: field.is_inherited, ..each });
            Some(match outer.is_none() && (field.kind == Kind::Amount || *statistic == Statistic::Sum) {
                true => Quantity::Ratio(total(field), total(key)),
                false => Quantity::Of(*statistic, each),
            })
        }
        (count, Some(outer)) if count.is_count() || measured.term.statistics.len() == 2 => {
            Some(Quantity::Per(outer, Box::new(count.clone()), key.clone()))
        }
        (Quantity::Of(Statistic::Mean | Statistic::Median, field), Some(outer))
            if field.kind == Kind::Amount && (is_unit) =>
        {
            Some(Quantity::Per(outer, total(field), key.clone()))
        }
        (Quantity::Of(statistic, field), Some(_)) if key.is_unique && key.kind == Kind::Thing => {
            Some(Quantity::Of(*statistic, field.clone()))
        }
        (Quantity::Of(Statistic::Sum, field), None) if is_many && measured.is_implied => {
            Some(Quantity::Per(Statistic::Mean, total(field), key.clone()))
        }
        _ => None,
    }
}
