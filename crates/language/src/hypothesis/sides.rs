//! Finds the two sets of rows that a hypothesis compares.

use std::cmp::Ordering;

use itertools::Itertools;
use vouch_query::plan::{Comparison, Grain};
use vouch_query::roles::hints::EARNINGS;
use vouch_query::{Supposed, Type, names};

use super::moves::{Claim, Move, NO_COMPARISON};
use super::periods;
use crate::grammar::claims::Part;
use crate::grammar::ways::Form;
use crate::question::{Bound, Clock, Field, Kind, Quantity, Span, Statistic, Test};
use crate::scope::Scope;
use crate::text::Text;

/// Among more groups than this, the highest and the lowest are too small to say anything.
const MOST_GROUPS: u64 = 100;
const ONE_PAIR: &str = "vouch compares one pair of things at a time.";

#[derive(Clone, Debug, PartialEq)]
pub enum Sides {
    Named(Test, Test),
    /// One group of a field, and whichever other comes nearest to being first.
    AgainstNext(Test, Field),
    /// The highest group of a field and the lowest.
    Ends(Field),
}

pub struct Compared {
    pub quantity: Quantity,
    pub supposed: Supposed,
    pub sides: Sides,
    pub filters: Vec<Test>,
}

impl Sides {
    pub fn field(&self) -> Option<&Field> {
        match self {
            Self::Named(first, _) => first.field(),
            Self::AgainstNext(_, key) | Self::Ends(key) => Some(key),
        }
    }

    fn against_the_rest(test: Test) -> Self {
        Self::Named(test.clone(), test.negated())
    }
}

/// A condition, with how it stands in the sentence.
struct Set {
    test: Test,
    place: usize,
    /// It follows `in`, `among` or the like.
    is_led: bool,
}

/// What is left of a hypothesis once its moves are found.
struct Left<'a> {
    scope: &'a Scope<'a>,
    parts: Vec<Option<Part>>,
    sets: Vec<Set>,
    numbers: Vec<Field>,
    clock: Option<Clock>,
    text: &'a Text,
}

pub fn compared(text: &Text, Claim { scope, mut moves, parts }: Claim) -> Result<Compared, String> {
    let mut left = Left::new(scope, text, parts)?;
    if left.has(&Part::Majority).is_some() {
        return if moves.is_empty() { left.majority() } else { Err(NO_COMPARISON.into()) };
    }
    // Of two moves, the result is an event, or else the one that no `when` leads to, or else the second.
    moves.sort_by_key(|it| (it.form != Form::Plain, it.quantity.field().is_none(), !it.is_led));
    let main = moves.pop().filter(|it| it.form != Form::Plain).ok_or(NO_COMPARISON)?;
    let event_clock = main.quantity.part().and_then(|event| scope.event_clock(event));
    left.date_by(event_clock.as_ref());
    let sides = match &moves[..] {
        [] => left.sides(&main)?,
        // "Sales grew faster" compares two changes.
        [driver] if matches!(driver.form, Form::Changes | Form::Changed) && !driver.is_led => {
            return Err(NO_COMPARISON.into());
        }
        [driver] if main.form != Form::Superlative => {
            let field =
                driver.quantity.field().filter(|_| matches!(driver.supposed, Supposed::Higher | Supposed::Lower));
            halves(scope, field.ok_or(NO_COMPARISON)?, driver.supposed == Supposed::Higher)?
        }
        _ => return Err(ONE_PAIR.into()),
    };
    let measured = main.quantity.field().or(main.quantity.part().and_then(Test::field));
    left.numbers.retain(|it| Some(it) != measured && Some(it) != sides.field());
    let is_compared = |set: &Set| sides.field().is_some() && set.test.field() == sides.field();
    let is_an_idle_flag = |part: &Option<Part>| matches!(part, Some(Part::Field(field)) if field.is_flag() && ![measured, sides.field()].contains(&Some(field)));
    if !left.numbers.is_empty()
        || left.parts.iter().any(is_an_idle_flag)
        || left.sets.iter().any(is_compared)
        || (measured.is_some() && measured == sides.field())
    {
        return Err(NO_COMPARISON.into());
    }
    if left.sets.iter().array_combinations().any(|[a, b]| a.test.excludes(&b.test)) {
        return Err(ONE_PAIR.into());
    }
    // An event with a date of its own is counted by that date. Its rate would go by when each row began.
    let is_dated = event_clock.is_some() && matches!(sides, Sides::Named(Test::During(..), _));
    let counted = main.quantity.part().filter(|_| is_dated).cloned();
    let quantity = if is_dated { Quantity::Count } else { left.quantity(&main, &sides) };
    if let Sides::Named(Test::During(clock, first), Test::During(_, second)) = &sides
        && (quantity.adds_up() || quantity.is_count())
        && !periods::are_as_long(clock, *first, *second)
    {
        return Err("The data covers more of one period than of the other, so their totals cannot be compared.".into());
    }
    let filters = left.sets.into_iter().map(|set| set.test).chain(counted).dedup().collect();
    Ok(Compared { quantity, supposed: main.supposed, sides, filters })
}

impl<'a> Left<'a> {
    fn new(scope: &'a Scope<'a>, text: &'a Text, parts: Vec<Option<Part>>) -> Result<Self, String> {
        let (mut sets, mut numbers) = (Vec::new(), Vec::new());
        for (place, part) in parts.iter().enumerate() {
            let is_led = place > 0 && matches!(parts[place - 1], Some(Part::Lead | Part::When));
            match part.clone() {
                Some(Part::Set(test)) => sets.push(Set { test, place, is_led }),
                Some(Part::Range(first, last)) => sets.extend([last, first].map(|test| Set { test, place, is_led })),
                Some(Part::Field(field)) if field.is_number() => numbers.push(field),
                Some(Part::Quantity(_) | Part::Not) => return Err(NO_COMPARISON.into()),
                _ => {}
            }
        }
        Ok(Self { scope, parts, sets, numbers, clock: scope.clock.clone(), text })
    }

    fn says(&self, word: &str) -> bool {
        self.text.words.iter().any(|it| it.text == word)
    }

    fn date_by(&mut self, clock: Option<&Clock>) {
        let Some(clock) = clock else { return };
        self.clock = Some(clock.clone());
        for set in &mut self.sets {
            if let Test::During(own, _) = &mut set.test {
                **own = clock.clone();
            }
        }
    }

    /// "Most smokers are men": among the smokers, men against the rest.
    fn majority(mut self) -> Result<Compared, String> {
        let verb = self.parts.iter().rposition(|it| matches!(it, Some(Part::Be | Part::Verb)));
        let said =
            self.sets.iter().positions(|set| verb.map_or(set.place == self.parts.len() - 1, |verb| set.place > verb));
        let ([at], quantity) = (
            &said.collect_vec()[..],
            match &self.numbers[..] {
                [] => Quantity::Count,
                [amount] if amount.kind == Kind::Amount && amount.range.is_some_and(|(least, _)| least >= 0.0) => {
                    Quantity::Of(Statistic::Sum, amount.clone())
                }
                _ => return Err(NO_COMPARISON.into()),
            },
        ) else {
            return Err(ONE_PAIR.into());
        };
        let is_idle = |part: &Part| {
            matches!(part, Part::Than | Part::Unknown(_)) || matches!(part, Part::Field(it) if it.is_flag())
        };
        if self.parts.iter().flatten().any(is_idle) {
            return Err(NO_COMPARISON.into());
        }
        let sides = Sides::against_the_rest(self.sets.remove(*at).test);
        Ok(Compared {
            quantity,
            supposed: Supposed::Higher,
            sides,
            filters: self.sets.into_iter().map(|set| set.test).collect(),
        })
    }

    fn has(&self, part: &Part) -> Option<usize> {
        self.parts.iter().position(|it| it.as_ref() == Some(part))
    }

    fn sides(&mut self, main: &Move) -> Result<Sides, String> {
        if let Some(than) = self.has(&Part::Than) {
            return self.across(than, main.quantity.is_count());
        }
        let is_a_pair = |[a, b]: &[usize; 2]| self.sets[*a].test.excludes(&self.sets[*b].test);
        if let Some([first, second]) = (0..self.sets.len()).array_combinations().find(is_a_pair) {
            // "A and B are higher" compares neither with the other.
            let is_a_range = self.sets[first].place == self.sets[second].place;
            let has_no_order = matches!(main.supposed, Supposed::Same | Supposed::Different);
            if !is_a_range && !has_no_order && self.sets[first].place + 1 != self.sets[second].place {
                return Err(NO_COMPARISON.into());
            }
            let second = self.sets.remove(second).test;
            let first = self.sets.remove(first).test;
            let sides = Sides::Named(first.clone(), second.clone());
            return Ok(if is_a_range || has_no_order {
                sides
            } else {
                Sides::against_the_rest(Test::either(vec![first, second]))
            });
        }
        if let [number] = &self.numbers[..]
            && main.form != Form::Superlative
        {
            return halves(self.scope, number, true);
        }
        if self.has(&Part::OverTime).is_some() || (main.form == Form::Changed && main.is_subject) {
            return self.over_time();
        }
        let Some(own) = self.take_own_set() else { return self.of_a_category(main) };
        // One group has fewer rows than all the others together, however large it is.
        let key = own.field().filter(|key| matches!(own, Test::Is(..)) && key.distinct > 2).cloned();
        match key {
            Some(key) if main.form == Form::Superlative || main.quantity.is_count() => Ok(Sides::AgainstNext(own, key)),
            None if main.quantity.is_count() && own.is_about_time() => Err(NO_COMPARISON.into()),
            _ => Ok(Sides::against_the_rest(own)),
        }
    }

    /// The set that the hypothesis is about, where any others only say where or when.
    fn take_own_set(&mut self) -> Option<Test> {
        let unled = self.sets.iter().positions(|set| !set.is_led && !set.test.is_about_time()).collect_vec();
        let timeless = self.sets.iter().positions(|set| !set.test.is_about_time()).collect_vec();
        let all = (0..self.sets.len()).collect_vec();
        let [at] = [unled, timeless, all].into_iter().find(|places| !places.is_empty())?[..] else { return None };
        Some(self.sets.remove(at).test)
    }

    /// The sets on the two sides of `than`.
    fn across(&mut self, than: usize, are_counted: bool) -> Result<Sides, String> {
        let (before, after): (Vec<usize>, Vec<usize>) =
            (0..self.sets.len()).partition(|at| self.sets[*at].place < than);
        let are_apart = |(a, b): &(usize, usize)| {
            let (a, b) = (&self.sets[*a].test, &self.sets[*b].test);
            a.excludes(b) || (a != b && a.set_flag().and(b.set_flag()).is_some())
        };
        let pair = before.iter().copied().rev().cartesian_product(after.iter().copied()).find(are_apart);
        let Some((first, second)) = pair else {
            let names_the_rest = self.parts[than..].contains(&Some(Part::Rest));
            let own = self.take_own_set().filter(|_| after.is_empty()).ok_or(NO_COMPARISON)?;
            let has_one_other = own.field().is_some_and(|field| field.distinct == 2);
            return if names_the_rest || has_one_other {
                Ok(Sides::against_the_rest(own))
            } else {
                Err(NO_COMPARISON.into())
            };
        };
        // In "male smokers pay more than women", only one side smokes.
        let is_one_sided = |set: &Set| {
            let is_beside = [first, second].iter().any(|at| self.sets[*at].place.abs_diff(set.place) == 1);
            // In "more men than women died", both did.
            let is_the_verb = are_counted && set.test.is_event() && set.place > self.sets[first].place;
            is_beside && !is_the_verb && self.sets.iter().filter(|other| other.test == set.test).count() == 1
        };
        if self.sets.iter().enumerate().any(|(at, set)| ![first, second].contains(&at) && is_one_sided(set)) {
            return Err(ONE_PAIR.into());
        }
        let second = self.sets.remove(second).test;
        Ok(Sides::Named(self.sets.remove(first).test, second))
    }

    fn over_time(&mut self) -> Result<Sides, String> {
        let dated = self.sets.iter().position(|set| matches!(set.test, Test::During(..)));
        let (clock, span) = match (dated.map(|at| self.sets.remove(at).test), &self.clock) {
            (Some(Test::During(clock, span)), _) => (*clock, Some(span)),
            (_, Some(clock)) => (clock.clone(), None),
            (_, None) => {
                let index = self.scope.timeline().filter(|field| field.is_number());
                return halves(self.scope, &index.ok_or("The table has no dates to follow that over.")?, true);
            }
        };
        let both = periods::later_and_earlier(&clock, span, self.says("after"))
            .ok_or("The data does not reach over enough of that time.")?;
        let [later, earlier] = both.map(|period| Test::During(Box::new(clock.clone()), Span::In(period)));
        Ok(Sides::Named(later, earlier))
    }

    /// "Price depends on the region."
    fn of_a_category(&self, main: &Move) -> Result<Sides, String> {
        let fields =
            self.parts.iter().filter_map(|it| if let Some(Part::Field(field)) = it { Some(field) } else { None });
        let key = fields.filter(|it| it.distinct <= MOST_GROUPS || matches!(it.kind, Kind::Part(_))).exactly_one().ok();
        match key.filter(|_| self.sets.is_empty() && matches!(main.supposed, Supposed::Same | Supposed::Different)) {
            Some(key) if key.is_flag() => Test::event(key).map(Sides::against_the_rest).ok_or(NO_COMPARISON.into()),
            Some(key) => Ok(Sides::Ends(key.clone())),
            None if self.sets.len() > 1 => Err(ONE_PAIR.into()),
            None => Err(NO_COMPARISON.into()),
        }
    }

    /// A larger group has the larger total whatever its members do, so they are compared row by row. The earnings of a
    /// period or a named group are a total all the same.
    fn quantity(&self, main: &Move, sides: &Sides) -> Quantity {
        // "The most medals" are a country's in all, and not those of each athlete.
        let is_counted =
            |it: &&Field| self.scope.is_often_zero(it) && it.ty == Type::Integer && !self.scope.counts_children(it);
        let names_rows = self.parts.iter().flatten().any(|it| matches!(it, Part::Mean | Part::Rows { .. }));
        if let Some(count) = main.quantity.field().filter(is_counted)
            && matches!(sides, Sides::AgainstNext(..))
            && (self.says("most") || self.says("fewest"))
            && !names_rows
        {
            return Quantity::Of(Statistic::Sum, count.clone());
        }
        let Some(amount) = main.quantity.field().filter(|it| it.kind == Kind::Amount && !self.scope.is_stock(it))
        else {
            return main.quantity.clone();
        };
        let is_earned = EARNINGS.has_any(&names::words(&amount.name))
            || self.scope.earnings().is_some_and(|it| it.field() == Some(amount));
        // "Web orders have higher sales" speaks of each order, and "the web has higher sales" of them all.
        let is_a_noun = |part: &Part| {
            matches!(part, Part::Rows { .. } | Part::Unknown(_))
                || matches!(part, Part::Field(it) if it.kind == Kind::Thing && Some(it) != sides.field())
        };
        let are_wholes = match sides {
            Sides::Named(Test::During(clock, _), Test::During(..)) => {
                clock.finest == Grain::Day && !self.scope.is_series()
            }
            Sides::Named(first @ Test::Is(field, own), Test::Is(_, other)) => {
                !field.is_flag()
                    && !first.is_about_time()
                    && own.len() == other.len()
                    && !self.parts.iter().flatten().any(is_a_noun)
            }
            Sides::AgainstNext(..) => true,
            _ => false,
        };
        // "Order amounts" are each order's.
        let last = amount.name.rsplit(' ').next().unwrap_or_default();
        let are_single = !names::is_plural(last) && !EARNINGS.has(last) && self.says(&names::plural(last));
        let is_implied = is_earned && are_wholes && !are_single && self.has(&Part::Mean).is_none();
        let is_total = is_implied || self.has(&Part::Total).is_some();
        if is_total { Quantity::Of(Statistic::Sum, amount.clone()) } else { main.quantity.clone() }
    }
}

/// The rows above a number's median and the others, or the other way round.
fn halves(scope: &Scope, field: &Field, upper_first: bool) -> Result<Sides, String> {
    let stats = scope.stats(field).ok_or(NO_COMPARISON)?;
    let median = stats.median.ok_or(NO_COMPARISON)?;
    let rows = |side: Ordering| -> u64 {
        stats
            .common
            .iter()
            .filter(|(it, _)| it.as_f64().is_some_and(|it| it.total_cmp(&median) == side))
            .map(|it| it.1)
            .sum()
    };
    // The rows at the median go with the smaller side.
    let (comparison, cut) = match field.range {
        _ if stats.common.len() as u64 == stats.distinct && rows(Ordering::Less) > rows(Ordering::Greater) => {
            (Comparison::AtLeast, median)
        }
        Some((least, most)) if median < most => (Comparison::Greater, roughly(median, most - least)),
        _ => (Comparison::AtLeast, median),
    };
    let upper = Test::Compare(field.clone(), comparison, Bound::Number(cut));
    Ok(Sides::against_the_rest(if upper_first { upper } else { upper.negated() }))
}

/// Without the digits that are small beside both the number and the range that it lies in.
fn roughly(number: f64, range: f64) -> f64 {
    let place = number.abs().min(range).log10().floor() as i32 - 2;
    match place {
        _ if number == 0.0 => number,
        0.. => (number / 10_f64.powi(place)).round() * 10_f64.powi(place),
        _ => (number * 10_f64.powi(-place)).round() / 10_f64.powi(-place),
    }
}
