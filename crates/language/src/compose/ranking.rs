//! Decides what a superlative picks: the top groups, the top rows, or just the largest value.

use vouch_query::names::WordList;
use vouch_query::{Direction, names, roles};

use super::terms::{Head, Term};
use super::{Composed, Draft, Keyed, Measured, NO_GROUPS, NOTHING_CHANGES, Trouble, misfit};
use crate::grammar::{Cue, Extreme, Link, Phrase, Superlative};
use crate::lexicon::thesaurus::MERITS;
use crate::question::{Field, Intent, Kind, Places, Quantity, Rank, Sort, Statistic};

/// "The top customers", with no number, are so many.
const USUAL_TOP: u64 = 10;
const RANKED_AND_SUMMED: &str = "vouch cannot both rank and then sum up the ranked in one question.";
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
            [_, second] if extreme.word == Superlative::Top => {
                let stated = second.extreme.unwrap_or(extreme);
                extreme = Extreme { places: extreme.places, ..stated };
                second.clone()
            }
            [_] => term,
            _ => return self.take_both_ends(&ranked),
        };
        self.measure_ranked_by(&term, extreme)?;
        if self.measures[0].quantity.field().is_some_and(|field| field.is_time())
            && self.keys.iter().any(|key| key.field.is_time())
        {
            // "When was the first order?" asks for the date itself.
            self.keys.retain(|key| key.how != Keyed::Subject);
        }
        let is_plural = self.terms.iter().any(|other| self.is_ranked_plural(other, &term, extreme));
        let is_of_many_rows = |other: &Term| {
            matches!(other.head, Head::Rows { .. }) && !other.which && self.is_ranked_plural(other, &term, extreme)
        };
        if self.measures[0].is_implied
            && self.measures[0].quantity.field().is_some()
            && extreme.places.is_none()
            && self.terms.iter().any(|other| other.which && other.field().is_some())
            && self.terms.iter().any(is_of_many_rows)
        {
            return Err(Trouble::Unclear("That could mean the average or the single most extreme. Say which.".into()));
        }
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
            _ if !self.measures.is_empty() => self.measures.remove(0),
            _ if is_of_change => implied(self.scope.sure_quantity().ok_or(Trouble::Misfit(NOTHING_CHANGES.into()))?),
            (.., Superlative::Most) if term.head == Head::None || term.extreme.is_none() => {
                implied(self.counted_thing(term))
            }
            (.., Superlative::Highest | Superlative::Best) if term.head == Head::None && event.is_some() => {
                implied(Quantity::rate(self.tests.remove(event.unwrap_or(0)).1))
            }
            (.., word)
                if let Some(earnings) = self.scope.earnings()
                    && (word != Superlative::Highest || is_about_deals(term)) =>
            {
                implied(earnings)
            }
            _ => return misfit("Say what to rank by, as in “by total sales” or “by number of rows”."),
        };
        let is_good = first.quantity.field().is_none_or(|field| {
            roles::more_is_better(&field.name).unwrap_or_else(|| MERITS.has_any(&names::words(&field.name)))
        }) && !matches!(first.quantity, Quantity::Share(..));
        if extreme.word == Superlative::Best && !is_good {
            return misfit("vouch cannot tell whether more is better here. Ask for the highest or the lowest.");
        }
        let is_summed_after =
            first.term.start < term.start && !first.term.statistics.is_empty() && term.link == Some(Link::Of);
        if is_summed_after && extreme.places.is_some() {
            return misfit(RANKED_AND_SUMMED);
        }
        self.measures.insert(0, first);
        Ok(())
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

    /// The field that single rows are ranked by, where the question asks for rows.
    fn ranked_rows(&self, term: &Term, rank: Rank) -> Option<Field> {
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
            Head::Rows { .. } if self.has_subject() => is_next(other) || other.start == term.start,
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
        let has_other_column =
            self.measures.len() > 1 && self.measures.iter().all(|it| it.is_implied) && term.link == Some(Link::Of);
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

    fn rank_rows(&mut self, by: Field, rank: Rank) -> Composed {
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
                || (self.terms.iter().any(|other| other.which && other.start > term.end && other.start > 0)
                    && self.has_link(Link::And));
            if is_value
                && first.quantity.field().is_some_and(|field| field.is_time() || (is_once && field.kind == Kind::Level))
            {
                to_extreme_value(&mut self.measures[0]);
            }
            self.question.is_guessed = is_value && self.has_rival(&self.measures[0]);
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

    /// "The highest price" of a group may be its average or its top one. In a list of named things, such as a menu,
    /// a group's total says more about how many it has.
    fn has_rival(&self, measured: &Measured) -> bool {
        let is_catalogue = || self.scope.clock.is_none() && self.scope.fields().iter().any(|field| field.names_rows);
        measured.is_implied
            && match &measured.quantity {
                Quantity::Of(Statistic::Mean, _) => true,
                Quantity::Of(Statistic::Sum, field) => {
                    let is_earned = self.scope.earnings().is_some_and(|it| it == measured.quantity);
                    is_catalogue() && !field.is_money() && !is_earned && !self.scope.is_stock(field)
                }
                _ => false,
            }
    }

    fn rank_subjects(&mut self, rank: Rank) -> Composed {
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
