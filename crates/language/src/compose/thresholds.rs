//! Bounds on a group's own figure: "customers with more than ten orders", "states with sales above 1,000".

use vouch_query::plan::Comparison;

use super::terms::Head;
use super::{Composed, Draft, misfit};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Bound, Field, Kind, Quantity, Statistic, Test, Threshold};

/// A name that a bound could be about.
struct Owner {
    place: usize,
    field: Field,
    /// It is not just "by" or "per" it.
    is_subject: bool,
}

impl Draft<'_> {
    pub(super) fn take_thresholds(&mut self) -> Composed {
        let owners = self.owners();
        for (place, phrase) in self.phrases.clone().into_iter().enumerate() {
            let before = owners.iter().rfind(|owner| owner.place < place);
            match (phrase, before) {
                // "Customers with more than 100 calls in total", where each row is a customer.
                (Phrase::Threshold(Quantity::Of(Statistic::Sum | Statistic::Mean, field), comparison, bound), _)
                    if before.map_or_else(|| self.follows_rows(place), |it| it.field.tells_rows_apart()) =>
                {
                    self.phrases[place] = Phrase::Test(Test::Compare(field.clone(), comparison, Bound::Number(bound)));
                    self.tests.push((place, Test::Compare(field, comparison, Bound::Number(bound))));
                }
                (Phrase::Threshold(quantity, comparison, bound), _) => {
                    let Some(Owner { field: key, .. }) = before.or(owners.first()) else {
                        let name = quantity.name(&self.question.cases);
                        return misfit(format!("Say whose {name} is meant, as in “customers with …”."));
                    };
                    if key.is_inherited && quantity.is_count() && is_met_by_zero(comparison, bound) {
                        return misfit(format!("That would leave out the {} that have none.", key.plural()));
                    }
                    self.question.thresholds.push(Threshold {
                        key: key.clone(),
                        quantity,
                        comparison,
                        bound,
                        is_guessed: false,
                    });
                }
                (Phrase::Test(Test::Compare(field, comparison, Bound::Number(bound))), Some(owner))
                    if self.bounds_total(owner, &field, place) =>
                {
                    self.tests.retain(|(other, _)| *other != place);
                    let (key, quantity) = (owner.field.clone(), Quantity::usual(&field));
                    let is_guessed = !self.adds_up(&field);
                    self.question.thresholds.push(Threshold { key, quantity, comparison, bound, is_guessed });
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn follows_rows(&self, place: usize) -> bool {
        let rows = self.terms.iter().rfind(|term| term.start < place);
        rows.is_some_and(|term| matches!(term.head, Head::Rows { is_plural: true, .. }))
            && self.links_before(place).iter().any(|link| matches!(link, Link::Have | Link::With | Link::Verb))
    }

    fn owners(&self) -> Vec<Owner> {
        let owners = self.terms.iter().filter_map(|term| {
            let (field, is_subject) = match &term.head {
                Head::Field(named) if !named.field.is_measure() => (self.whole_date(&named.field).ok()?, true),
                Head::By(field) | Head::Per(field) => (field.clone(), false),
                _ => return None,
            };
            Some(Owner { place: term.end, field, is_subject })
        });
        owners.collect()
    }

    /// Is the test at this place said of an amount that the owner has in several rows?
    fn bounds_total(&self, owner: &Owner, field: &Field, place: usize) -> bool {
        let has_several_rows = owner.is_subject && !owner.field.tells_rows_apart();
        let is_next =
            self.phrases[owner.place + 1..place].iter().all(|it| matches!(it, Phrase::Link(_) | Phrase::Test(_)));
        // "Which state has the most sales but a negative profit?"
        let is_next = is_next
            || (self.links_before(place).contains(&Link::And) && self.question.rank.is_some() && self.tests.len() == 1);
        let is_filter = self.tests.iter().any(|(other, _)| *other == place);
        has_several_rows
            && is_next
            && is_filter
            && !self.has(Cue::Once)
            && field.kind == Kind::Amount
            && !field.is_inherited
    }
}

fn is_met_by_zero(comparison: Comparison, bound: f64) -> bool {
    match comparison {
        Comparison::Greater => bound < 0.0,
        Comparison::AtLeast | Comparison::Equal => bound <= 0.0,
        Comparison::Less | Comparison::AtMost | Comparison::NotEqual => true,
    }
}
