//! Finds the sets of rows that a question puts side by side: "West vs East", "2018 and 2019".

use vouch_query::calendar::Period;
use vouch_query::plan::Part;

use super::terms::Head;
use super::{Composed, Draft, Keyed, NO_SIDES, beyond, misfit};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Kind, Span, Statistic, Test};
use crate::scope::Scope;
use crate::text::key;

/// Turns ranges, "the rest" and a flag among the groups into the phrases that they stand for.
pub fn spell_out(scope: &Scope, phrases: Vec<Phrase>) -> Composed<Vec<Phrase>> {
    let has = |test: fn(&Cue) -> bool| phrases.iter().any(|phrase| matches!(phrase, Phrase::Cue(cue) if test(cue)));
    let is_series = has(|cue| matches!(cue, Cue::Trend | Cue::OverTime | Cue::Steps(_)))
        || phrases
            .iter()
            .any(|phrase| matches!(phrase, Phrase::By(key) | Phrase::Per(key) if matches!(key.kind, Kind::Period(_))));
    let is_change = has(|cue| matches!(cue, Cue::Change(_) | Cue::Growth | Cue::Why));
    let wants_ends = !is_series && (is_change || has(|cue| matches!(cue, Cue::Difference | Cue::Compare | Cue::Vary)));
    let wants_one_month = is_change || has(|cue| matches!(cue, Cue::Report));
    let dated = |test: Test| if wants_one_month { latest(scope, &test).unwrap_or(test) } else { test };
    let mut spelled: Vec<Phrase> = Vec::new();
    for (place, phrase) in phrases.iter().cloned().enumerate() {
        match phrase {
            Phrase::Range(first, last) if wants_ends => {
                let (first, last) = match (dated(first), dated(last)) {
                    (Test::During(clock, Span::In(first)), Test::During(_, Span::In(last))) => {
                        let first = if first.start > last.start { first.year_before() } else { first };
                        (Test::During(clock.clone(), Span::In(first)), Test::During(clock, Span::In(last)))
                    }
                    others => others,
                };
                spelled.extend([Phrase::Test(first), Phrase::Link(Link::Versus), Phrase::Test(last)]);
            }
            Phrase::Range(first, last) => spelled.push(Phrase::Test(whole_range(first, last)?)),
            Phrase::Rest => {
                let last = spelled
                    .iter()
                    .rev()
                    .find_map(|phrase| if let Phrase::Test(test) = phrase { Some(test) } else { None });
                let Some(last) = last.cloned() else {
                    return misfit("vouch cannot tell what the rest is the rest of.");
                };
                spelled.push(Phrase::Test(last.negated()));
            }
            Phrase::Test(Test::Is(field, values))
                if field.is_flag()
                    && field.event.as_ref() == values.first()
                    && (!field.speaks_for_itself(&values[0]) || key(&values[0].to_string()) == key(&field.name))
                    && let [.., Phrase::By(_) | Phrase::Per(_), Phrase::Link(link)] = spelled[..]
                    && (link == Link::And
                        || link == Link::Pause && phrases.get(place + 1) == Some(&Phrase::Link(Link::And))) =>
            {
                spelled.push(Phrase::By(field));
            }
            // "Except 2009 and 2010" leaves out both.
            Phrase::Test(test @ (Test::Is(..) | Test::During(..)))
                if let [
                    ..,
                    Phrase::Test(Test::Except(first) | Test::Not(first)),
                    Phrase::Link(Link::And | Link::Or | Link::Pause),
                ] = &spelled[..]
                    && first.tests_same_as(&test)
                    && first.excludes(&test) =>
            {
                spelled.pop();
                spelled.extend([Phrase::Link(Link::And), Phrase::Test(Test::Except(Box::new(test)))]);
            }
            Phrase::Test(test) => spelled.push(Phrase::Test(dated(test))),
            other => spelled.push(other),
        }
    }
    Ok(spelled)
}

/// To keep the rows of all these tests would be to keep every row, or to mix different columns.
fn is_no_filter(set: &[Test]) -> bool {
    set[0].field().is_some_and(|field| field.distinct == set.len() as u64 || field.is_flag())
}

/// "March" or "Q1" as the last such period in the data.
fn latest(scope: &Scope, test: &Test) -> Option<Test> {
    let Test::Is(field, values) = test else { return None };
    let place = field
        .calendar
        .iter()
        .position(|month| Some(month) == values.first())
        .filter(|_| field.kind == Kind::Part(Part::Month))?;
    let first = scope.latest_month(place as u32 + 1)?;
    let grain = [(1, vouch_query::plan::Grain::Month), (3, vouch_query::plan::Grain::Quarter)]
        .into_iter()
        .find(|(months, _)| *months == values.len())?
        .1;
    let (clock, period) = (scope.clock.clone()?, Period::of(grain, first.start));
    clock.resolves(period).then(|| Test::During(Box::new(clock), Span::In(period)))
}

fn whole_range(first: Test, last: Test) -> Composed<Test> {
    match (first, last) {
        (Test::During(clock, first), Test::During(_, last)) => {
            Ok(Test::During(clock, Span::In(Period { start: first.period().start, end: last.period().end })))
        }
        (Test::Is(field, first), Test::Is(_, last))
            if field.calendar.is_empty()
                && let Some((low, high)) = first[0].as_f64().zip(last[0].as_f64()) =>
        {
            Ok(Test::Between(field, low, high))
        }
        (Test::Is(field, first), Test::Is(_, last)) => {
            let from_first = field
                .calendar
                .iter()
                .cycle()
                .skip_while(|value| Some(*value) != first.first())
                .take(field.calendar.len());
            let values = itertools::Itertools::take_while_inclusive(from_first, |value| Some(*value) != last.last());
            Ok(Test::Is(field.clone(), values.filter(|value| !value.is_null()).cloned().collect()))
        }
        _ => misfit("vouch cannot tell where that range starts and ends."),
    }
}

impl Draft<'_> {
    /// Does the question set things against each other?
    pub(super) fn compares(&self) -> bool {
        let is_comparing =
            |cue| matches!(cue, Cue::Compare | Cue::More(_) | Cue::Difference | Cue::Ratio | Cue::Vary).then_some(());
        self.has_link(Link::Versus) || self.cue(is_comparing).is_some()
    }

    /// "Spring vs summer", where each is a column of its own, and the second test is at this place.
    fn sets_flags_apart(&self, first: &Test, second: &Test, place: usize) -> bool {
        let links = self.links_before(place);
        let Some(start) = self.phrases[..place - links.len()].iter().rposition(|it| !matches!(it, Phrase::Cue(_)))
        else {
            return false;
        };
        let is_next = self.phrases[start] == Phrase::Test(first.clone());
        // Those "who are A and B" are both, where "for A and B" names two sets.
        let is_in_list = |it: &&Phrase| {
            matches!(it, Phrase::Link(Link::And | Link::Pause))
                || matches!(it, Phrase::Test(test) if test.set_flag().is_some())
        };
        let is_lead = |link: &Link| matches!(link, Link::Of | Link::Among | Link::Place);
        let lead = self.phrases[..start].iter().rfind(|it| !is_in_list(it));
        let is_named = lead.is_some_and(|it| *it == Phrase::Count || matches!(it, Phrase::Link(link) if is_lead(link)));
        let goes_on = self.phrases.get(place + 1) == Some(&Phrase::Link(Link::And));
        let is_joined = match links[..] {
            [Link::And] | [Link::And, Link::Pause] => true,
            [again, Link::And] => is_lead(&again),
            [Link::Pause] => goes_on,
            _ => false,
        };
        let is_listed = is_joined && (is_named || self.has(Cue::Compare) || self.has(Cue::Difference));
        first.set_flag().and(second.set_flag()).is_some() && is_next && (links.contains(&Link::Versus) || is_listed)
    }

    pub(super) fn take_sides(&mut self) -> Composed {
        let mut sets: Vec<(usize, Vec<Test>)> = Vec::new();
        let tests = std::mem::take(&mut self.tests);
        for (place, test) in tests.iter().cloned() {
            let joins = |set: &[Test]| {
                set.iter().all(|other| other.excludes(&test))
                    || self.sets_flags_apart(&set[set.len() - 1], &test, place)
            };
            match sets.iter_mut().find(|(_, set)| set.contains(&test) || joins(set)) {
                Some((_, set)) if set.contains(&test) => {}
                Some((_, set)) => set.push(test),
                None => sets.push((place, vec![test])),
            }
        }
        // In "male smokers vs women", only one side smokes.
        for (start, set) in sets.iter().filter(|(_, set)| set.len() > 1) {
            let end = tests.iter().rfind(|(_, test)| set.contains(test)).map_or(*start, |(place, _)| *place);
            let is_repeated = |test: &Test| tests.iter().filter(|(_, other)| other == test).count() > 1;
            // In "do men smoke more than women", both do.
            let is_compared = |place: usize| {
                self.phrases[place - 1..=place + 1].iter().any(|it| matches!(it, Phrase::Cue(Cue::More(_) | Cue::Than)))
            };
            let is_one_sided = |(place, test): &(usize, Test)| {
                (start + 1..end).contains(place) && !set.contains(test) && !is_repeated(test) && !is_compared(*place)
            };
            if tests.iter().any(is_one_sided) {
                return beyond("vouch compares one pair of things at a time.");
            }
        }
        let has_key = self.terms.iter().any(|term| match &term.head {
            Head::By(key) | Head::Per(key) => !key.is_time() && key.kind != Kind::Thing && !key.is_measure(),
            _ => term.which || (term.extreme.is_some() && term.field().is_some_and(|field| !field.is_number())),
        });
        let is_choice = !has_key
            && self.terms.iter().any(|term| term.extreme.is_some())
            && self.phrases.first() == Some(&Phrase::Link(Link::Relative));
        if (self.compares() || is_choice) && sets.iter().all(|(_, set)| set.len() == 1) {
            // "Do A or B pay more?" chooses between them.
            for (_, set) in &mut sets {
                *set = match &set[0] {
                    Test::Is(field, values)
                        if field.calendar.is_empty() || values.len() == 2 && !self.has_link(Link::Versus) =>
                    {
                        values.iter().map(|value| Test::Is(field.clone(), vec![value.clone()])).collect()
                    }
                    Test::Any(tests) if tests[0].excludes(&tests[1]) => tests.clone(),
                    _ => continue,
                };
            }
        }
        let is_change = self.has_any(|cue| matches!(cue, Cue::Change(_) | Cue::Growth | Cue::Why));
        sets.sort_by_key(|(place, set)| (!(is_change && set[0].is_about_time()), *place));
        // "How many Fords and Dodges in total?"
        let last = self.phrases.iter().rfind(|phrase| !matches!(phrase, Phrase::Link(_)));
        let is_combined =
            self.has(Cue::Combined) || (last == Some(&Phrase::Statistic(Statistic::Sum)) && !self.compares());
        for (place, set) in sets {
            let is_apart = set.len() > 1
                && !is_combined
                && (self.compares()
                    || !has_key
                    || is_no_filter(&set)
                    || set[0].is_about_time() && !self.terms.iter().any(|term| term.extreme.is_some()));
            match set[0].field().cloned() {
                _ if is_apart && self.question.sides.is_empty() => self.question.sides = set,
                Some(field)
                    if is_apart && set.iter().all(|test| matches!(test, Test::Is(_, values) if values.len() == 1)) =>
                {
                    self.add_key(&field, Keyed::By, place);
                    self.tests.push((place, Test::either(set)));
                }
                _ if is_apart => return misfit("vouch compares one pair of things at a time."),
                _ if set.len() == 1 => self.tests.extend(set.into_iter().map(|test| (place, test))),
                _ => self.tests.push((place, Test::either(set))),
            }
        }
        self.tests.sort_by_key(|(place, _)| *place);
        self.question.presumed = self.cue(|cue| match cue {
            Cue::More(direction) => Some(direction),
            Cue::Change(direction) => direction,
            _ => None,
        });
        Ok(())
    }

    /// "Do members spend more?" sets one test against the rest.
    pub(super) fn take_lone_side(&mut self) -> Composed {
        let untimed: Vec<usize> = (0..self.tests.len()).filter(|at| !self.tests[*at].1.is_about_time()).collect();
        let (([at], _) | ([], [at])) = (&untimed[..], &(0..self.tests.len()).collect::<Vec<_>>()[..]) else {
            return misfit(NO_SIDES);
        };
        let (_, test) = self.tests.remove(*at);
        if matches!(test, Test::During(..)) {
            return misfit("vouch cannot tell what to compare that period with. Name both, as in “2023 vs 2024”.");
        }
        self.question.sides = vec![test.clone(), test.negated()];
        Ok(())
    }
}
