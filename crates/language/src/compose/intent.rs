//! Decides what sort of answer a question wants, and fills in what it leaves unsaid.

use std::rc::Rc;

use vouch_evidence::ChartKind;
use vouch_query::Type;

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, Measured, NO_SIDES, TWO_QUESTIONS, misfit};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Facts, Field, Intent, Kind, Quantity, Statistic, Test};

/// With more values than this, numbers are counted in bins.
const MOST_COUNTED_VALUES: u64 = 100;

impl Draft<'_> {
    pub(super) fn settle_intent(&mut self) -> Composed {
        self.question.ranked_within =
            self.question.ranked_within.min(self.keys.iter().filter(|key| key.how != Keyed::Subject).count());
        if self.question.intent != Intent::Summary {
            return self.refuse_cues(&[
                Cue::Why,
                Cue::Anomalies,
                Cue::Report,
                Cue::Trend,
                Cue::Difference,
                Cue::Ratio,
                Cue::Compare,
            ]);
        }
        self.swap_measure_and_key();
        // "Which stores grew?" and "which have more women than men?" ask to leave the others out.
        let is_picked = self.terms.iter().any(|term| term.which) && self.has_subject() && self.question.rank.is_none();
        let is_directed = self.has(Cue::Than) || self.has_any(|cue| matches!(cue, Cue::Change(Some(_))));
        if is_picked && is_directed && !self.question.sides.is_empty() {
            return super::beyond("vouch cannot pick groups by a comparison. Ask for it by group.");
        }
        if self.take_analysis()? || self.take_change()? || self.take_distribution()? || self.take_list()? {
            return Ok(());
        }
        self.imply_measure()?;
        self.take_time_axis()?;
        self.take_comparison()
    }

    fn refuse_cues(&self, cues: &[Cue]) -> Composed {
        if cues.iter().any(|cue| self.has(*cue)) { misfit(TWO_QUESTIONS) } else { Ok(()) }
    }

    pub(super) fn imply(&mut self, quantity: Quantity) {
        self.measure(quantity, true, Term::default());
    }

    /// "Region by sales" is sales by region.
    fn swap_measure_and_key(&mut self) {
        let by_measure = self.keys.iter().position(|key| {
            key.how == Keyed::By
                && key.field.is_measure()
                && (key.field.is_continuous() || key.field.kind == Kind::Amount)
        });
        let Some(at) = by_measure else { return };
        if let [only] = &self.measures[..]
            && let Some(field) = only
                .quantity
                .field()
                .filter(|field| only.is_implied && !field.is_continuous() && self.keys[at].field.is_continuous())
                .cloned()
        {
            self.measures.clear();
            self.add_key(&field, Keyed::Subject, 0);
        }
        let has_subject = self.keys.iter().any(|key| key.how == Keyed::Subject && !key.field.is_unique);
        if self.measures.is_empty()
            && has_subject
            && !self.has(Cue::Distribution)
            && self.question.chart != Some(ChartKind::Histogram)
            && (self.keys[at].field.is_continuous() || self.question.sort.is_some())
        {
            let field = self.keys.remove(at).field;
            self.imply(Quantity::usual(&field));
        }
    }

    pub(super) fn speaks_of_change(&self) -> bool {
        self.has_any(|cue| matches!(cue, Cue::Growth | Cue::Change(_) | Cue::Steps(_)))
    }

    /// What is counted, or which event's rate is taken, where the question names no measure.
    pub(super) fn spoken_measure(&mut self) -> Option<Quantity> {
        let thing = self.keys.iter().position(|key| key.how == Keyed::Subject && key.field.kind == Kind::Thing);
        let noun = self.terms.iter().find(|term| term.head.is_countable()).map(|term| term.start);
        let more = self.phrases.iter().position(|phrase| matches!(phrase, Phrase::Cue(Cue::More(_))));
        // "Churn by state" and "do they return more" ask for a rate; "returned orders by state" for a count.
        let is_measured = |(place, test): &(usize, Test)| {
            let is_adjective = matches!(self.phrases.get(place + 1), Some(Phrase::Rows { .. } | Phrase::Field(_)))
                && more.is_none_or(|more| more < *place);
            test.is_event() && !is_adjective && more.map_or(noun.is_none() && thing.is_none(), |more| more > *place)
        };
        let event = if more.is_some() {
            self.tests.iter().rposition(is_measured)
        } else {
            self.tests.iter().position(is_measured)
        };
        match (event, thing) {
            (Some(event), _) => {
                self.keys.retain(|key| key.how != Keyed::Subject || key.field.kind != Kind::Thing);
                Some(Quantity::rate(self.tests.remove(event).1))
            }
            // "Do large accounts have more tickets?" counts the tickets.
            (_, Some(thing)) if more.is_some_and(|more| noun == Some(more + 1)) && !self.question.sides.is_empty() => {
                self.keys.remove(thing);
                Some(Quantity::Count)
            }
            (_, Some(thing))
                if self.keys.len() > 1
                    || !self.question.sides.is_empty()
                    || self.speaks_of_change()
                    || self.has(Cue::OverTime)
                    || self.has(Cue::Trend)
                    || self.has(Cue::Exists) =>
            {
                Some(Quantity::count_of(&self.keys.remove(thing).field))
            }
            _ => noun.map(|_| Quantity::Count),
        }
    }

    fn take_distribution(&mut self) -> Composed<bool> {
        let bins =
            self.phrases.iter().find_map(|phrase| if let Phrase::Bins(bins) = phrase { Some(*bins) } else { None });
        let is_drawn = matches!(self.question.chart, Some(ChartKind::Histogram | ChartKind::Box)) || bins.is_some();
        let is_asked = is_drawn || self.has(Cue::Distribution);
        let is_counted = self.measures.iter().all(|measured| measured.quantity.is_count());
        let implied = match &self.measures[..] {
            [only] if only.is_implied => only.quantity.field().filter(|field| field.is_number()).cloned(),
            _ => None,
        };
        let binned = self
            .keys
            .iter()
            .position(|key| key.field.is_continuous() && (is_asked || key.field.distinct > MOST_COUNTED_VALUES));
        let is_lone = self.asks_for_chart()
            && self.keys.is_empty()
            && self.question.sides.is_empty()
            && !self.has(Cue::OverTime)
            && !matches!(self.question.chart, Some(ChartKind::Line | ChartKind::Area));
        // "The breakdown of sales by region" adds up.
        let is_split = |field: &Field| field.kind == Kind::Amount && !is_drawn && !self.keys.is_empty();
        let field = match (implied, binned) {
            _ if self.question.rank.is_some() => return Ok(false),
            (Some(field), _) if (is_asked || is_lone) && !is_split(&field) => field,
            (None, Some(at)) if is_counted && (self.keys.len() == 1 || is_asked) => self.keys.remove(at).field,
            _ => {
                return if bins.is_some() { misfit("Only a column of numbers can be put in bins.") } else { Ok(false) };
            }
        };
        self.keys.retain(|key| key.how != Keyed::Subject || key.field.kind != Kind::Thing);
        self.measures.retain(|measured| measured.quantity.is_count());
        if self.measures.is_empty() {
            self.imply(Quantity::Count);
        }
        if field.is_continuous() || bins.is_some() || self.question.chart == Some(ChartKind::Box) {
            self.question.intent = Intent::Distribution(field, bins);
            return Ok(true);
        }
        self.keys.insert(0, super::Key { field, how: Keyed::By, place: 0 });
        Ok(false)
    }

    /// Rows, or the values that a column takes.
    fn take_list(&mut self) -> Composed<bool> {
        // Two rows may share the name that is asked about, and their total is that of neither.
        let names_a_row =
            |test: &Test| test.field().is_some_and(|it| it.names_rows && !it.is_unique && test.is_one_of(it));
        let is_bare =
            |it: &Measured| it.quantity.field().is_some() && it.term.statistics.is_empty() && it.term.extreme.is_none();
        let has_namesakes = self.tests.iter().any(|(_, test)| names_a_row(test));
        let is_summed = self.asks_for_chart()
            || self.compares()
            || !self.question.sides.is_empty()
            || self.question.rank.is_some()
            || [Cue::Distribution, Cue::OverTime, Cue::Exists, Cue::Describe, Cue::Running, Cue::Relation]
                .into_iter()
                .any(|cue| self.has(cue))
            || !self.measures.iter().all(|measured| measured.is_implied || (has_namesakes && is_bare(measured)));
        let sorted_by = self.keys.iter().position(|key| {
            self.question.sort.is_some()
                && key.how == Keyed::By
                && self.keys.len() == 1
                && self.terms.iter().any(|term| matches!(term.head, Head::Rows { .. }))
                && (key.field.is_measure() || key.field.clock.is_some())
        });
        if is_summed || (sorted_by.is_none() && self.keys.iter().any(|key| key.how != Keyed::Subject)) {
            return Ok(false);
        }
        let has_threshold = self.phrases.iter().any(|phrase| matches!(phrase, Phrase::Threshold(..)))
            || !self.question.thresholds.is_empty();
        let rows = self.terms.iter().find(|term| matches!(term.head, Head::Rows { .. }));
        let is_requested = self.has(Cue::List)
            || self.has(Cue::Who)
            || self.terms.iter().any(|term| term.which || term.distinct)
            || has_threshold
            || self.question.sort.is_some()
            || self.has_link(Link::Verb);
        // "Orders in March" asks how many there were.
        if !is_requested
            && self.measures.is_empty()
            && !self.tests.is_empty()
            && self.tests.iter().all(|(_, test)| test.is_about_time())
        {
            let things =
                self.keys.pop_if(|key| key.field.kind == Kind::Thing).map(|key| Quantity::count_of(&key.field));
            if let Some(count) = things.or(rows.map(|_| Quantity::Count)) {
                self.imply(count);
                return Ok(false);
            }
        }
        let is_asked = is_requested || !self.tests.is_empty();
        let asks_for_each = |measured: &Measured| matches!(&measured.term.head, Head::Field(named) if named.field.kind == Kind::Level && named.is_plural && named.hint.is_none() && !vouch_query::names::is_plural(&named.field.name));
        let is_of_rows = match self.measures.first() {
            Some(first) => {
                self.keys.iter().all(|key| key.field.is_unique)
                    && (asks_for_each(first)
                        || has_namesakes
                        || !self.keys.is_empty()
                        || (rows.is_some_and(|rows| {
                            rows.which || rows.start < first.term.start || first.term.head == Head::None
                        }) && (self.has(Cue::List)
                            || self.question.sort.is_some()
                            || rows.is_some_and(|rows| rows.which))))
            }
            None if self.keys.is_empty() || sorted_by.is_some() => {
                let is_narrowed = self.has(Cue::List) || self.question.sort.is_some() || !self.tests.is_empty();
                is_narrowed && (rows.is_some() || self.has(Cue::Who))
            }
            None => is_asked && self.keys.iter().any(|key| key.field.is_unique),
        };
        if is_of_rows && !has_threshold {
            let by = sorted_by
                .map(|at| self.keys.remove(at).field)
                .or_else(|| self.measures.first().filter(|_| self.question.sort.is_some())?.quantity.field().cloned());
            let measured = self
                .measures
                .drain(..)
                .filter(|it| it.term.head != Head::None)
                .filter_map(|it| it.quantity.field().cloned());
            let asked = self.keys.drain(..).map(|key| key.field).chain(measured).collect();
            self.question.intent = Intent::Rows { columns: self.row_columns(asked, by.as_ref()), by };
            return Ok(true);
        }
        if !self.measures.is_empty()
            || self.keys.is_empty()
            || self.question.sort.is_some_and(|sort| !sort.is_by_key) && !has_threshold
        {
            return Ok(false);
        }
        if !is_asked {
            return misfit(format!("Say what you want to know about {}.", self.keys[0].field.plural()));
        }
        let shown = self.question.thresholds.first().map_or(Quantity::Count, |threshold| threshold.quantity.clone());
        self.imply(shown);
        self.question.intent = Intent::Values;
        Ok(true)
    }

    fn imply_measure(&mut self) -> Composed {
        if self.has(Cue::Describe)
            && let [only] = &self.measures[..]
            && let Some(field) = only.quantity.field().filter(|_| only.is_implied).cloned()
        {
            self.measures.clear();
            for statistic in [Statistic::Mean, Statistic::Median, Statistic::Min, Statistic::Max, Statistic::Deviation]
            {
                self.imply(Quantity::Of(statistic, field.clone()));
            }
        }
        if !self.measures.is_empty() {
            return Ok(());
        }
        if let [(place, Test::Is(field, _))] = &self.tests[..]
            && field.is_flag()
            && (self.has(Cue::Distribution) || self.question.chart == Some(ChartKind::Pie))
            && self.keys.is_empty()
        {
            let (place, field) = (*place, field.clone());
            self.tests.clear();
            self.add_key(&field, Keyed::By, place);
        }
        let is_split = !self.keys.is_empty() || !self.question.sides.is_empty() || self.has(Cue::OverTime);
        let is_compared = self.compares() && self.tests.len() + self.keys.len() + self.question.sides.len() > 1;
        let quantity = match self.spoken_measure() {
            _ if self.has(Cue::Exists) && self.keys.is_empty() => Some(Quantity::Count),
            Some(quantity) if is_split || is_compared => Some(quantity),
            None if self.question.sort.is_some() && is_split && !self.asks_for_chart() => {
                Some(self.scope.main_quantity())
            }
            // "Compare West and East" does not say in what.
            None if self.has(Cue::Compare) || self.has(Cue::Vary) || self.has(Cue::Difference) => None,
            None if is_split => Some(Quantity::Count),
            _ => None,
        };
        match quantity {
            Some(quantity) => self.imply(quantity),
            None => return misfit("The question names nothing to measure."),
        }
        Ok(())
    }

    fn take_time_axis(&mut self) -> Composed {
        let is_line = matches!(self.question.chart, Some(ChartKind::Line | ChartKind::Area))
            && self.keys.iter().all(|key| key.field.order.is_none());
        let wants_time =
            self.has(Cue::OverTime) || self.has(Cue::Running) || (is_line && self.scope.timeline().is_some());
        if wants_time && self.keys.iter().all(|key| !key.field.is_time()) {
            let span = self.tests.iter().find_map(|(_, test)| {
                if let Test::During(clock, span) = test { Some((clock, span.period())) } else { None }
            });
            let within =
                span.and_then(|(clock, period)| clock.period(clock.fitting_grain(clock.covered?.overlap(period))));
            let Some(field) = within.or_else(|| self.scope.timeline()) else { return misfit("No column holds dates.") };
            self.keys.insert(0, super::Key { field, how: Keyed::By, place: 0 });
        }
        if self.has(Cue::Running) {
            self.question.intent = Intent::RunningTotal;
        }
        Ok(())
    }

    fn take_comparison(&mut self) -> Composed {
        let has_sides = !self.question.sides.is_empty();
        // "Men's average pay to women's average pay" names one measure.
        if has_sides {
            self.measures.dedup_by(|a, b| a.quantity == b.quantity);
        }
        match &self.measures[..] {
            [a, b] if !has_sides && self.has(Cue::Ratio) => {
                let cue = self.phrases.iter().position(|phrase| *phrase == Phrase::Cue(Cue::Ratio)).unwrap_or(0);
                if a.term.start < cue && !a.term.statistics.is_empty() && a.term.end > cue {
                    return misfit(
                        "vouch takes the ratio of two totals or two averages, and not the average of a ratio.",
                    );
                }
                let ratio = Quantity::Ratio(Box::new(like(a, b)), Box::new(like(b, a)));
                self.measures.truncate(1);
                self.measures[0].quantity = ratio;
            }
            [a, b] if !has_sides && self.has(Cue::Difference) => {
                let Some(difference) = difference(a, b) else {
                    return misfit("vouch cannot take one of those from the other.");
                };
                self.measures.truncate(1);
                self.measures[0].quantity = difference;
            }
            [_] if self.question.sides.len() == 2 && self.has(Cue::Ratio) => self.question.intent = Intent::Ratio,
            [_] if self.question.sides.len() == 2 && self.has(Cue::Difference) => {
                self.question.intent = Intent::Difference
            }
            _ if self.has(Cue::Ratio) => return misfit("Name both parts of the ratio, as in “the ratio of A to B”."),
            [_] if !has_sides
                && self.keys.is_empty()
                && (self.compares() || self.has(Cue::Relation) || self.has(Cue::Change(None))) =>
            {
                if self.has_link(Link::Versus) {
                    return misfit(NO_SIDES);
                }
                self.take_lone_side()?;
                if self.has(Cue::Difference) {
                    self.question.intent = Intent::Difference;
                }
            }
            _ if !has_sides
                && self.has_link(Link::Versus)
                && !self.tests.is_empty()
                && self.phrases.windows(2).any(|pair| {
                    matches!(
                        pair,
                        [Phrase::Link(Link::Versus), Phrase::Test(_)] | [Phrase::Test(_), Phrase::Link(Link::Versus)]
                    )
                }) =>
            {
                return misfit(NO_SIDES);
            }
            [_] if !has_sides
                && self.keys.iter().any(|key| key.how == Keyed::Subject)
                && self.more().is_some()
                && !self.tests.is_empty() =>
            {
                return misfit(NO_SIDES);
            }
            _ => {}
        }
        // "Do members spend more?" may mean in all or each, so both are given.
        if let [only] = &self.measures[..]
            && let Quantity::Of(Statistic::Sum, field) = &only.quantity
            && only.is_implied
            && self.more().is_some()
            && self.question.intent == Intent::Summary
            && !self.question.sides.is_empty()
        {
            self.imply(Quantity::Of(Statistic::Mean, field.clone()));
        }
        Ok(())
    }
}

/// One part of a ratio, with the statistic of the other where it has none of its own. A total over a mean says nothing.
fn like(part: &Measured, other: &Measured) -> Quantity {
    match (&part.quantity, &other.quantity) {
        (Quantity::Of(_, field), Quantity::Of(statistic, _))
            if part.is_implied && (!other.is_implied || *statistic == Statistic::Mean) =>
        {
            Quantity::Of(*statistic, field.clone())
        }
        (own, _) => own.clone(),
    }
}

fn difference(a: &Measured, b: &Measured) -> Option<Quantity> {
    let (Quantity::Of(first, x), Quantity::Of(second, y)) = (&a.quantity, &b.quantity) else { return None };
    match (first, second) {
        (Statistic::Max, Statistic::Min) | (Statistic::Min, Statistic::Max) if x == y => {
            Some(Quantity::Of(Statistic::Range, x.clone()))
        }
        (Statistic::Sum | Statistic::Mean, _)
            if (first == second || b.is_implied) && x.is_number() && y.is_number() && !x.has_gaps && !y.has_gaps
                || (*first == Statistic::Mean && first == second) =>
        {
            let facts = Facts::derived(
                format!("{} minus {}", x.name, y.name),
                x.kind,
                x.expr.clone() - y.expr.clone(),
                Type::Decimal,
            );
            Some(Quantity::Of(
                *first,
                Rc::new(Facts { unit: x.unit.clone(), is_inherited: x.is_inherited || y.is_inherited, ..facts }),
            ))
        }
        _ => None,
    }
}
