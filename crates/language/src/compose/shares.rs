//! Tells the part from the whole: in "what share of women survived", the survivors are the part of all women.

use vouch_query::roles::hints;

use super::terms::Head;
use super::{Composed, Draft, Trouble, misfit};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Kind, Quantity, Statistic, Test};

impl Draft<'_> {
    pub(super) fn take_shares(&mut self) -> Composed {
        let is_of_a_change =
            self.has_any(|cue| matches!(cue, Cue::Change(_) | Cue::Growth | Cue::Steps(_) | Cue::Difference));
        let Some(at) = self.terms.iter().position(|term| term.share) else { return Ok(()) };
        let term = self.terms[at].clone();
        let is_before_cue = matches!(
            self.phrases.get(term.start + 1),
            Some(Phrase::Cue(Cue::Change(_) | Cue::Growth | Cue::Steps(_) | Cue::Difference))
        );
        let is_of_nothing = term.head == Head::None || term.number().is_some();
        let is_by_what = self.links_before(term.start).contains(&Link::By) && term.start == 1
            || self.phrases.get(term.start + 1) == Some(&Phrase::Link(Link::Verb)) && !self.has(Cue::Difference);
        if is_before_cue
            || is_of_a_change
                && is_of_nothing
                && (is_by_what || self.tests.iter().all(|(_, test)| test.is_about_time()))
        {
            // "By what percent did sales grow?" asks for no share.
            self.terms[at].share = false;
            self.phrases.push(Phrase::Cue(Cue::Growth));
            self.terms.retain(|term| term.head != Head::None || term.aggregates() || term.extreme.is_some());
            return Ok(());
        }
        if self.terms.iter().filter(|term| term.share).count() > 1 {
            return misfit("vouch takes one share at a time.");
        }
        let is_grouped = self.terms.iter().any(|term| {
            matches!(term.head, Head::By(_) | Head::Per(_))
                || term.which
                || (term.start < self.terms[at].start && term.field().is_some_and(|field| !field.is_number()))
        });
        let first = self
            .terms
            .first()
            .filter(|first| matches!(&first.head, Head::Field(it) if it.is_plural && !it.field.is_measure()));
        if first.is_some_and(|first| {
            first.is_empty()
                && term.head == Head::None
                && term.extreme.is_none()
                && self.tests.iter().any(|(place, _)| (first.end..term.start).contains(place))
        }) {
            return super::beyond("Put the share first, as in “what share of … are …”.");
        }
        let parts = self.part_of_share(term.start, is_grouped)?;
        let is_total = term.statistics.contains(&Statistic::Sum);
        let whole = match &term.head {
            Head::Field(named)
                if named.field.kind == Kind::Amount
                    || (named.field.is_measure()
                        && (is_total
                            || named.hint == Some(Statistic::Sum)
                            || hints::STANDINGS.has(&named.field.name)
                            || named.field.name == "distance")) =>
            {
                Quantity::Of(Statistic::Sum, named.field.clone())
            }
            Head::Field(named) if named.field.is_measure() => {
                return misfit(format!("A share of {} has no meaning, as it does not add up.", named.field.name));
            }
            Head::Field(named) if parts.is_empty() && !is_grouped => {
                self.terms.push(super::Term {
                    head: Head::By(named.field.clone()),
                    start: term.end,
                    end: term.end,
                    ..Default::default()
                });
                Quantity::Count
            }
            Head::Field(named) => Quantity::count_of(&self.whole_date(&named.field)?),
            Head::None
                if self
                    .terms
                    .iter()
                    .any(|other| other.number().is_some() && other.end + 1 == term.start && !other.aggregates()) =>
            {
                let before = self.terms.iter().position(|other| other.end + 1 == term.start).unwrap_or(at);
                let field = self.terms[before].number().cloned().filter(|field| field.kind == Kind::Amount);
                let is_share = is_grouped || !parts.is_empty();
                match field {
                    Some(field) if is_share && !crate::lexicon::thesaurus::IN_PERCENT_OF_ANOTHER.has(&field.name) => {
                        self.terms[before].head = Head::None;
                        Quantity::Of(Statistic::Sum, field)
                    }
                    _ => return misfit("vouch cannot tell what that is a percentage of."),
                }
            }
            Head::None => self.count_after(&term),
            Head::Rows { .. } => Quantity::Count,
            _ => return misfit("vouch cannot tell what that is a share of."),
        };
        if term.statistics.iter().any(|statistic| *statistic != Statistic::Sum) {
            return misfit("vouch cannot tell what that is a percentage of.");
        }
        let mut shares: Vec<Quantity> =
            parts.into_iter().map(|part| Quantity::Share(Box::new(whole.clone()), part)).collect();
        if shares.is_empty() {
            shares.push(Quantity::GroupShare(Box::new(whole)));
        }
        let as_term = |share| super::Term {
            head: Head::Quantity(share),
            share: false,
            count: false,
            distinct: false,
            statistics: Vec::new(),
            ..term.clone()
        };
        self.terms.splice(at..=at, shares.into_iter().map(as_term));
        self.terms.retain(|term| term.head != Head::None || term.aggregates() || term.extreme.is_some());
        Ok(())
    }

    /// Takes the tests that make the part. Several values of one field make a share each.
    fn part_of_share(&mut self, share: usize, is_grouped: bool) -> Composed<Vec<Test>> {
        let is_main_verb = |place: &usize| {
            matches!(self.phrases[*place], Phrase::Link(Link::Verb | Link::Have))
                && !self.links_before(*place).contains(&Link::Relative)
        };
        let after: Vec<usize> = self.tests.iter().map(|(place, _)| *place).filter(|place| *place > share).collect();
        let verb = (share..self.phrases.len()).find(is_main_verb);
        let is_led = |place| self.links_before(place).iter().any(|link| matches!(link, Link::Among | Link::Place));
        // "Women's share of managers" and "Texas % of orders returned" put the part at different ends.
        let before =
            self.tests.iter().find(|(place, test)| place + 1 == share && !test.is_about_time() && !is_led(*place));
        let rest = after.iter().map(|place| self.test_at(*place)).find(|test| !test.is_about_time());
        if let (Some((_, before)), Some(rest), None) = (before, rest, verb) {
            return Err(unclear(before, rest));
        }
        let places = match verb {
            None if is_grouped && let Some((place, _)) = before => vec![*place],
            Some(verb) if after.iter().any(|place| *place > verb) => {
                self.predicate(after.into_iter().filter(|place| *place > verb).collect(), is_grouped)?
            }
            Some(_) if is_grouped => Vec::new(),
            _ if after.iter().all(|place| self.test_at(*place).is_about_time()) && !is_grouped => {
                let all: Vec<usize> = self.tests.iter().map(|(place, _)| *place).collect();
                self.likeliest_part(all, is_grouped)?
            }
            _ => self.likeliest_part(after, is_grouped)?,
        };
        let parts: Vec<Test> = places.iter().map(|place| self.test_at(*place).clone()).collect();
        self.tests.retain(|(place, _)| !places.contains(place));
        let is_of_one_field =
            parts.len() > 1 && parts.iter().all(|part| matches!(part, Test::Is(..)) && part.tests_same_as(&parts[0]));
        Ok(match parts.len() {
            0 => parts,
            _ if is_of_one_field && self.has(Cue::Combined) => vec![Test::Any(parts)],
            _ if is_of_one_field => {
                self.phrases
                    .iter_mut()
                    .filter(|phrase| **phrase == Phrase::Link(Link::Versus))
                    .for_each(|link| *link = Phrase::Link(Link::And));
                parts
            }
            _ => vec![Test::all(parts)],
        })
    }

    fn test_at(&self, place: usize) -> &Test {
        let found = self.tests.iter().find(|(other, _)| *other == place);
        &found.unwrap_or(&self.tests[0]).1
    }

    /// Does this test only say where or when, after the groups are named?
    fn is_setting(&self, place: usize) -> bool {
        let follows_groups =
            self.phrases[..place].iter().any(|phrase| matches!(phrase, Phrase::By(_) | Phrase::Per(_) | Phrase::Which));
        let links = self.links_before(place);
        self.test_at(place).is_about_time()
            || (follows_groups
                && matches!(links[..], [Link::Place | Link::Among] | [Link::Place | Link::Among, Link::Pause]))
    }

    /// Of the tests after the main verb, those that it says of the part.
    fn predicate(&self, places: Vec<usize>, is_grouped: bool) -> Composed<Vec<usize>> {
        let first = self.test_at(places[0]);
        let has_groups_between = matches!(
            self.phrases[..places[0]].iter().rfind(|phrase| !matches!(phrase, Phrase::Link(Link::Place | Link::Among))),
            Some(Phrase::By(_))
        );
        if is_grouped && has_groups_between && self.is_setting(places[0]) {
            return Ok(Vec::new());
        }
        let mut part = vec![places[0]];
        for place in &places[1..] {
            let (links, test) = (self.links_before(*place), self.test_at(*place));
            let is_joined = part.last().is_some_and(|last| last + links.len() + 1 == *place) || links.is_empty();
            match links.last() {
                _ if test.is_about_time() && !links.contains(&Link::And) => break,
                Some(Link::With) if first.is_event() && matches!(test, Test::Compare(..)) => {
                    return Err(unclear(first, test));
                }
                None | Some(Link::And | Link::Versus | Link::With | Link::Have | Link::Relative) if is_joined => {
                    part.push(*place)
                }
                Some(Link::Pause) if test.tests_same_as(first) => part.push(*place),
                Some(Link::Among | Link::Pause) => break,
                Some(Link::Place)
                    if first.is_event() || matches!(first, Test::Compare(..)) || self.is_setting(*place) =>
                {
                    break;
                }
                _ => return Err(unclear(first, test)),
            }
        }
        Ok(part)
    }

    /// With no verb to go by: the one test, or the one that tells what happened.
    fn likeliest_part(&self, mut places: Vec<usize>, is_grouped: bool) -> Composed<Vec<usize>> {
        let is_whole = |place: &usize| self.is_setting(*place) || self.links_before(*place).contains(&Link::Among);
        if is_grouped || !places.iter().all(is_whole) {
            // "For A and B" covers both.
            let wholes: Vec<usize> = places.iter().copied().filter(is_whole).collect();
            places.retain(|place| {
                !wholes.iter().any(|whole| {
                    whole == place || (whole < place && self.test_at(*whole).tests_same_as(self.test_at(*place)))
                })
            });
        }
        let (Some(first), Some(last)) = (places.first().copied(), places.last().copied()) else { return Ok(places) };
        let last_links = self.links_before(last);
        if places.iter().all(|place| self.test_at(*place).tests_same_as(self.test_at(first))) {
            Ok(places)
        } else if last_links.contains(&Link::And)
            && !self.test_at(last).tests_same_as(self.test_at(places[places.len() - 2]))
        {
            Err(unclear(self.test_at(first), self.test_at(last)))
        } else if last_links.iter().any(|link| matches!(link, Link::Relative | Link::With))
            || (self.test_at(last).is_event() && !last_links.contains(&Link::Place))
        {
            Ok(vec![last])
        } else if let Ok(event) =
            itertools::Itertools::exactly_one(places.iter().filter(|place| self.test_at(**place).is_event()))
        {
            Ok(vec![*event])
        } else {
            Err(unclear(self.test_at(first), self.test_at(last)))
        }
    }
}

fn unclear(a: &Test, b: &Test) -> Trouble {
    let (a, b) = (a.label(), b.label());
    Trouble::Unclear(format!(
        "It is not clear which of {a} and {b} is the part and which the whole. Ask “what share of … are …”, or put the whole after “among”."
    ))
}
