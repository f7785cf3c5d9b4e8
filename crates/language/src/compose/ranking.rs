//! Decides what a superlative picks: the top groups, the top rows, or just the largest value.

use vouch_query::names::{Event, WordList};
use vouch_query::plan::{Grain, Part};
use vouch_query::{Direction, names, roles};

use super::terms::{Head, Term};
use super::{Composed, Draft, Key, Keyed, Measured, NO_GROUPS, NOTHING_CHANGES, Trouble, misfit, unclear};
use crate::grammar::{Cue, Extreme, Link, Phrase, Superlative};
use crate::lexicon::thesaurus::MERITS;
use crate::question::{Field, Kind, Places, Quantity, Rank, Sort, Statistic, Test};

/// "The top customers", with no number, are so many.
const USUAL_TOP: u64 = 10;
pub const RANKED_AND_SUMMED: &str = "vouch cannot both rank and then sum up the ranked in one question.";
const RANKED_BY_WHAT: &str = "Say what to rank by, as in “by total sales” or “by number of rows”.";
/// Things that are as large as their amount.
const DEALS: WordList = WordList("order invoice sale purchase transaction payment deal customer account");

impl Draft<'_> {
    pub(super) fn take_ranking(&mut self) -> Composed {
        self.take_sort();
        let take = self
            .phrases
            .iter()
            .find_map(|phrase| if let Phrase::Take(count) = phrase { Some(Places::First(*count)) } else { None });
        let mut ranked: Vec<Term> = self.terms.iter().filter(|term| term.extreme.is_some()).cloned().collect();
        // "Which sex earns more?" asks for the top one.
        if let (true, Some(direction)) = (
            ranked.is_empty()
                && self.has_subject()
                && self.question.sides.is_empty()
                && self.terms.iter().any(|term| term.which),
            self.more(),
        ) {
            let extreme =
                Extreme { is_descending: direction == Direction::Rose, places: None, word: Superlative::Most };
            ranked.push(Term {
                extreme: Some(extreme),
                start: self.phrases.len(),
                end: self.phrases.len(),
                ..Term::default()
            });
            self.phrases
                .iter_mut()
                .filter(|phrase| matches!(phrase, Phrase::Cue(Cue::More(_))))
                .for_each(|cue| *cue = Phrase::Link(Link::Verb));
            self.question.presumed = None;
        }
        let (Some(term), Some(mut extreme)) = (ranked.first().cloned(), ranked.first().and_then(|term| term.extreme))
        else {
            return if take.is_some() { misfit("vouch cannot tell what that number is to pick.") } else { Ok(()) };
        };
        extreme.places = ranked.iter().find_map(|term| term.extreme?.places).or(take);
        // "The top 5 states with the highest sales" says it twice.
        let term = match &ranked[..] {
            [_, second]
                if extreme.word == Superlative::Top && second.extreme.is_some_and(|it| it.word != Superlative::Top) =>
            {
                let stated = second.extreme.unwrap_or(extreme);
                extreme = Extreme { places: extreme.places, ..stated };
                second.clone()
            }
            [_] => term,
            _ => return self.take_both_ends(&ranked),
        };
        self.measure_ranked_by(&term, extreme)?;
        if extreme.word == Superlative::Best && !self.is_more_better()? {
            extreme.is_descending = !extreme.is_descending;
            self.measures[0].term.extreme = Some(extreme);
        }
        let term = Term { extreme: term.extreme.map(|_| extreme), ..term };
        if self.measures[0].quantity.field().is_some_and(|field| field.is_time())
            && self.keys.iter().any(|key| key.field.is_time())
        {
            // "When was the first order?" asks for the date itself.
            self.keys.retain(|key| key.how != Keyed::Subject);
        }
        let is_one = self.terms.iter().any(|it| it.which && matches!(&it.head, Head::Field(named) if !named.is_plural));
        let is_plural = !is_one && self.terms.iter().any(|other| self.is_ranked_plural(other, &term, extreme));
        let is_of_many_rows = |other: &Term| {
            let is_thing =
                matches!(other.head, Head::Rows { .. }) || other.field().is_some_and(|it| it.kind == Kind::Thing);
            is_thing && !other.which && self.is_ranked_plural(other, &term, extreme)
        };
        if self.measures[0].is_implied
            && self.measures[0].quantity.field().is_some()
            && extreme.places.is_none()
            && self.terms.iter().any(|other| other.which && other.field().is_some())
            && self.terms.iter().any(is_of_many_rows)
        {
            return Err(Trouble::Unclear("That could mean the average or the single most extreme. Say which.".into()));
        }
        self.check_month()?;
        let places = extreme.places.unwrap_or(if is_plural { Places::First(USUAL_TOP) } else { Places::At(1) });
        let rank = Rank {
            is_descending: extreme.is_descending,
            places: if places == Places::First(1) { Places::At(1) } else { places },
        };
        match self.ranked_rows(&term, rank) {
            Some(by) => self.rank_rows(by, rank),
            None => self.rank_groups(&term, rank),
        }
    }

    /// Where years and months are columns, "which month had the highest bill" may mean one month or all Januaries.
    fn check_month(&self) -> Composed {
        let is_month = |key: &Key| {
            key.how == Keyed::Subject && key.field.kind == Kind::Part(Part::Month) && key.field.column.is_some()
        };
        let has_years = self.scope.period(Grain::Year).is_some_and(|year| year.distinct > 1);
        let is_of_a_year = self.tests.iter().any(|(_, test)| matches!(test, Test::During(..)))
            || self.keys.iter().any(|key| key.field.kind == Kind::Period(Grain::Year));
        let is_unsaid = self.measures[0].is_implied && self.measures[0].quantity.field().is_some();
        if is_unsaid && has_years && !is_of_a_year && self.keys.iter().any(is_month) {
            return unclear(
                "That could be one month, or that month of all years. Ask “which year and month”, or for an average.",
            );
        }
        Ok(())
    }

    /// "Which states" and "the cheapest cars" ask for several; "the most cars" only counts them.
    fn is_ranked_plural(&self, term: &Term, ranked: &Term, extreme: Extreme) -> bool {
        match &term.head {
            _ if term.aggregates() => false,
            Head::Field(named) => {
                named.is_plural && self.keys.iter().any(|key| key.how == Keyed::Subject && key.field == named.field)
            }
            Head::Rows { is_plural: true, .. } if term.which => true,
            Head::Rows { is_plural: true, .. } => {
                extreme.word != Superlative::Most && (term.extreme.is_some() || term.start == ranked.end + 1)
            }
            _ => false,
        }
    }

    pub(super) fn take_sort(&mut self) {
        let sorts = || {
            self.phrases
                .iter()
                .filter_map(|phrase| if let Phrase::Sort(by, way) = phrase { Some((by.clone(), *way)) } else { None })
        };
        let (by, way) = (sorts().find_map(|(by, _)| by), sorts().find_map(|(_, way)| way));
        if self.has(Cue::Alphabetical) {
            self.question.sort = Some(Sort { is_by_key: true, is_descending: way.unwrap_or(false) });
        } else if sorts().next().is_some() {
            let is_by_key = by.as_ref().is_some_and(|field| !field.is_measure());
            self.question.sort = Some(Sort { is_by_key, is_descending: way.unwrap_or(!is_by_key) });
        }
        match by {
            Some(field) if field.is_measure() => {
                let at = self.measures.iter().position(|measured| measured.quantity.field() == Some(&field));
                let first = at.map(|at| self.measures.remove(at));
                self.measures.insert(
                    0,
                    first.unwrap_or(Measured {
                        quantity: Quantity::usual(&field),
                        is_implied: true,
                        term: Term::default(),
                    }),
                );
            }
            Some(field) => self.add_key(&field, Keyed::By, self.phrases.len()),
            None => {}
        }
    }

    /// "The minimum and maximum price", or the groups at both ends, which is all of them in order.
    fn take_both_ends(&mut self, ranked: &[Term]) -> Composed {
        let is_plain = ranked.iter().all(|term| term.extreme.is_some_and(|extreme| extreme.places.is_none()));
        // "The most sales and the fewest returns" are the ends of two rankings.
        let last = &ranked[ranked.len() - 1];
        let is_said_after = self.phrases[last.end + 1..].iter().any(|phrase| matches!(phrase, Phrase::Test(_)));
        let is_of_one = ranked.iter().all(|term| term.head == last.head || term.head == Head::None)
            || (last.head == Head::None && !is_said_after);
        if is_plain
            && is_of_one
            && self.has_subject()
            && self.measures.iter().all(|it| it.quantity == self.measures[0].quantity)
        {
            self.question.sort = Some(Sort { is_by_key: false, is_descending: true });
            return self.measure_ranked_by(
                last,
                ranked[0].extreme.unwrap_or(Extreme { is_descending: true, places: None, word: Superlative::Most }),
            );
        }
        let is_value = |term: &Term| self.measures.iter().any(|it| it.is_implied && it.term.start == term.start);
        if !is_plain || self.has_subject() || !ranked.iter().all(is_value) {
            return misfit("vouch ranks by one thing at a time.");
        }
        self.measures.iter_mut().for_each(to_extreme_value);
        Ok(())
    }

    /// Puts the measure that decides the ranking first.
    fn measure_ranked_by(&mut self, term: &Term, extreme: Extreme) -> Composed {
        let own = self
            .measures
            .iter()
            .position(|measured| measured.term.start == term.start && measured.term.extreme.is_some());
        let by_number =
            self.keys.iter().position(|key| key.how == Keyed::By && key.field.is_number() && key.place > term.start);
        let by_link = self.measures.iter().position(|measured| measured.term.link == Some(Link::By));
        let event = self.tests.iter().position(|(_, test)| test.is_event());
        let is_of_change = self.speaks_of_change();
        let implied = |quantity| Measured { quantity, is_implied: true, term: term.clone() };
        let first = match (own.or(by_link), by_number, extreme.word) {
            (Some(at), ..) => self.measures.remove(at),
            (_, Some(at), _) => implied(Quantity::usual(&self.keys.remove(at).field)),
            (.., Superlative::Commonest) if !self.measures.iter().any(|it| it.quantity.is_count()) => {
                match event.filter(|_| term.head == Head::None) {
                    Some(event) => implied(Quantity::rate(self.tests.remove(event).1)),
                    None => implied(self.counted_thing(term)),
                }
            }
            (.., Superlative::Most) if matches!(term.head, Head::Rows { .. }) => implied(Quantity::Count),
            // "Top agents by bookings".
            _ if self.measures.is_empty()
                && self.terms.iter().any(|it| it.head.is_countable() && it.link == Some(Link::By)) =>
            {
                implied(Quantity::Count)
            }
            // "The price of the biggest house" does not say what makes a house big.
            (.., Superlative::Highest)
                if term.head != Head::None
                    && matches!(term.link, Some(Link::Of | Link::Place))
                    && !self.measures.is_empty()
                    && self.measures[0].term.start < term.start =>
            {
                return misfit(RANKED_BY_WHAT);
            }
            _ if !self.measures.is_empty() => self.measures.remove(0),
            _ if is_of_change => implied(self.scope.sure_quantity().ok_or(Trouble::Misfit(NOTHING_CHANGES.into()))?),
            (.., Superlative::Most)
                if term.head == Head::None
                    && self
                        .tests
                        .iter()
                        .any(|(_, test)| test.field().is_some_and(|it| it.is_flag() && it.is_yes_or_no()))
                    && self.terms.iter().all(|it| !it.head.is_countable()) =>
            {
                return unclear("That could mean the number or the rate. Say which.");
            }
            (.., Superlative::Most) if term.head == Head::None || term.extreme.is_none() => {
                implied(self.counted_thing(term))
            }
            (.., Superlative::Highest | Superlative::Best) if term.head == Head::None && event.is_some() => {
                implied(Quantity::rate(self.tests.remove(event.unwrap_or(0)).1))
            }
            (.., word)
                if let Some(earnings) = self.scope.earnings()
                    && (is_about_deals(term)
                        || word == Superlative::Top
                        || (word != Superlative::Highest && self.scope.clock.is_some())) =>
            {
                implied(earnings)
            }
            _ => return misfit(RANKED_BY_WHAT),
        };
        let is_summed_after =
            first.term.start < term.start && !first.term.statistics.is_empty() && term.link == Some(Link::Of);
        if is_summed_after && extreme.places.is_some() {
            return misfit(RANKED_AND_SUMMED);
        }
        self.measures.insert(0, first);
        Ok(())
    }

    /// Of the measure that is ranked by.
    fn is_more_better(&self) -> Composed<bool> {
        let quantity = &self.measures[0].quantity;
        let of_field = |field: &Field| {
            roles::more_is_better(&field.name).or_else(|| MERITS.has_any(&names::words(&field.name)).then_some(true))
        };
        let known = match quantity {
            Quantity::Of(_, field) => of_field(field),
            Quantity::Share(_, test) => test
                .set_flag()
                .filter(|flag| !flag.name.contains(' '))
                .and_then(|flag| Event::named(&flag.name))
                .map(|(_, it)| it.is_good),
            _ => Some(true),
        };
        known.map_or_else(
            || misfit("vouch cannot tell whether more is better here. Ask for the highest or the lowest."),
            Ok,
        )
    }

    /// What is counted when no word says: a thing that the question speaks of, or else the rows.
    fn counted_thing(&self, term: &Term) -> Quantity {
        let is_spoken_of =
            |field: &&Field| field.kind == Kind::Thing && self.keys.iter().all(|key| key.field != **field);
        self.terms
            .iter()
            .filter_map(Term::field)
            .find(is_spoken_of)
            .map_or_else(|| self.count_after(term), Quantity::count_of)
    }

    fn rank_groups(&mut self, term: &Term, rank: Rank) -> Composed {
        if !self.has_subject() && self.has(Cue::Who) && self.question.sides.is_empty() {
            let Some(person) = self.scope.person() else { return misfit("No column says who that is.") };
            self.add_key(&person, Keyed::Subject, 0);
        }
        let first = &self.measures[0];
        let is_value = first.is_implied && first.quantity.field().is_some() && !self.speaks_of_change();
        // In "the highest monthly sales", the months are what is ranked.
        let is_per_inside = self.keys.iter().any(|key| {
            key.how == Keyed::Per && (term.start..term.end).contains(&key.place) && first.quantity.adds_up()
        });
        if self.has_subject() {
            if self.measures.len() > 1
                && self.measures[1..]
                    .iter()
                    .any(|it| it.quantity.is_count() && it.term.start < term.start && it.term.field().is_some())
            {
                return misfit("vouch cannot both rank and then count the ranked in one question.");
            }
            // "The highest price ever, and in which city" is one row's price, and not a city's average.
            let is_once = self.has(Cue::Once)
                || (self.has(Cue::Their)
                    && self.keys.iter().any(|key| key.how == Keyed::Subject && key.place > term.end))
                || (self.terms.iter().any(|other| other.which && other.start > term.end && other.start > 0)
                    && self.has_link(Link::And));
            let is_of_a_row = |field: &Field| {
                self.keys.iter().any(|key| key.how == Keyed::Subject && key.field.names_rows)
                    || (is_once && (field.kind == Kind::Level || self.has(Cue::Once) && !self.adds_up(field)))
            };
            if is_value && first.quantity.field().is_some_and(|field| field.is_time() || is_of_a_row(field)) {
                to_extreme_value(&mut self.measures[0]);
            }

            self.rank_subjects(rank)
        } else if is_value
            && !is_per_inside
            && rank.places == Places::At(1)
            && (self.question.sides.is_empty() || self.phrases.first() != Some(&Phrase::Link(Link::Relative)))
        {
            if self.measures[1..].iter().any(|it| {
                it.term.start < term.start
                    && !it.term.is_listed()
                    && it.quantity.field() != first.quantity.field()
                    && !self.measures[0].term.is_listed()
            }) {
                return misfit(RANKED_AND_SUMMED);
            }
            let field = first.quantity.field().cloned();
            self.measures.retain(|it| {
                it.term.extreme.is_some()
                    || !it.is_implied
                    || it.quantity.field() != field.as_ref()
                    || it.term.start == term.start
                    || term.head == Head::None
            });
            self.measures[0].term.extreme = term.extreme;
            to_extreme_value(&mut self.measures[0]);
            self.measures.sort_by_key(|measured| measured.term.start);
            Ok(())
        } else if self.keys.is_empty() && self.question.sides.is_empty() && self.steps().is_none() {
            // "The second highest price" is the second of the different prices.
            let Some(field) = first.quantity.field().filter(|_| is_value).cloned() else {
                return misfit(NO_GROUPS);
            };
            self.measures[0].quantity = Quantity::Of(Statistic::Max, field.clone());
            self.add_key(&field, Keyed::Subject, 0);
            self.rank_subjects(rank)
        } else {
            self.question.rank = Some(rank);
            Ok(())
        }
    }

    pub(super) fn rank_subjects(&mut self, rank: Rank) -> Composed {
        self.keys.sort_by_key(|key| key.how != Keyed::Subject);
        self.question.ranked_within = self.keys.iter().filter(|key| key.how != Keyed::Subject).count();
        self.question.rank = Some(rank);
        Ok(())
    }
}

/// "Highest price" as the maximum.
fn to_extreme_value(measured: &mut Measured) {
    if let (Some(extreme), Some(field)) = (measured.term.extreme, measured.quantity.field()) {
        let statistic = if extreme.is_descending { Statistic::Max } else { Statistic::Min };
        (measured.quantity, measured.is_implied) = (Quantity::Of(statistic, field.clone()), false);
    }
}

fn is_about_deals(term: &Term) -> bool {
    match &term.head {
        Head::Rows { noun, .. } => DEALS.has(noun),
        _ => term.field().is_some_and(|field| DEALS.has(&field.name)),
    }
}
