//! The last guard: whatever a phrase names must have a part in the question that was made of it.

use vouch_query::Expr;

use super::{Composed, misfit};
use crate::grammar::{Cue, Phrase};
use crate::question::{Bound, Field, Intent, Kind, Quantity, Question, Statistic, Test};

/// Everything that a question computes with.
#[derive(Default)]
struct Used<'a> {
    exprs: Vec<&'a Expr>,
    statistics: Vec<Statistic>,
    tests: Vec<&'a Test>,
    has_share: bool,
}

impl<'a> Used<'a> {
    fn of(question: &'a Question) -> Self {
        let mut used = Self::default();
        question.measures.iter().for_each(|measure| used.quantity(measure));
        question.groups.iter().for_each(|key| used.field(key));
        question.filters.iter().chain(&question.sides).for_each(|test| used.test(test));
        for threshold in &question.thresholds {
            used.field(&threshold.key);
            used.quantity(&threshold.quantity);
        }
        match &question.intent {
            Intent::Rows { columns, .. } => columns.iter().for_each(|column| used.field(column)),
            Intent::Distribution(field, _) => used.field(field),
            Intent::Relation(y, x) => [y, x].into_iter().for_each(|field| used.field(field)),
            _ => {}
        }
        used
    }

    fn field(&mut self, field: &'a Field) {
        self.exprs.extend(field.shown.iter().map(|(_, expr)| expr).chain([&field.expr]));
    }

    fn quantity(&mut self, quantity: &'a Quantity) {
        match quantity {
            Quantity::Count | Quantity::Metric(_) => {}
            Quantity::Distinct(field) => self.field(field),
            Quantity::Of(statistic, field) => {
                self.statistics.push(*statistic);
                self.field(field);
            }
            Quantity::Share(whole, test) => {
                self.has_share = true;
                self.quantity(whole);
                self.test(test);
            }
            Quantity::GroupShare(whole) => {
                self.has_share = true;
                self.quantity(whole);
            }
            Quantity::Ratio(a, b) | Quantity::Proportion(a, b) => [a, b].into_iter().for_each(|it| self.quantity(it)),
            Quantity::Per(statistic, each, key) => {
                self.statistics.push(*statistic);
                self.quantity(each);
                self.field(key);
            }
        }
    }

    fn test(&mut self, test: &'a Test) {
        for leaf in leaves(test) {
            self.tests.push(leaf);
            leaf.field().into_iter().for_each(|field| self.field(field));
            match leaf {
                Test::During(clock, _) => self.exprs.push(&clock.moment),
                Test::Compare(_, _, Bound::Field(other)) => self.field(other),
                _ => {}
            }
        }
    }

    fn reads(&self, field: &Field) -> bool {
        let read: Vec<_> = self.exprs.iter().flat_map(|expr| expr.source_columns()).collect();
        field.expr.source_columns().iter().all(|column| read.contains(column))
    }

    /// A list of values may have been split or joined, and a bound moved to a group's total.
    fn tests(&self, wanted: &Test, question: &Question) -> bool {
        let on_field = || self.tests.iter().filter(|test| test.tests_same_as(wanted));
        match wanted {
            Test::Is(field, _) if field.is_flag() || field.is_time() => self.reads(field),
            Test::Is(_, values) => values.iter().all(|value| on_field().any(|test| test.values().contains(value))),
            Test::Compare(_, _, Bound::Number(bound)) if question.thresholds.iter().any(|it| it.bound == *bound) => {
                true
            }
            _ => self.tests.contains(&wanted),
        }
    }
}

fn leaves(test: &Test) -> Vec<&Test> {
    match test {
        Test::Not(inner) | Test::Except(inner) => leaves(inner),
        Test::Any(tests) | Test::All(tests) => tests.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

pub fn account_for(phrases: &[Phrase], question: &Question) -> Composed {
    let used = Used::of(question);
    let is_drawn = matches!(question.intent, Intent::Relation(..) | Intent::Distribution(..));
    let is_listed = matches!(question.intent, Intent::Rows { .. });
    let is_paired = !question.sides.is_empty() || question.measures.len() > 1;
    // "How many rooms does the cheapest house have?"
    let asks_for_a_cell = question.rank.is_some()
        && phrases.windows(2).any(|pair| matches!(pair, [Phrase::Count, Phrase::Field(it)] if it.field.is_number()));
    for phrase in phrases {
        let left_out = match phrase {
            // A plural or a thing may only say whose rows are meant: "the sales of customers in Texas".
            Phrase::Field(named) if !named.field.is_number() && (named.is_plural || named.field.is_owner()) => None,
            Phrase::By(field) | Phrase::Per(field) if field.kind == Kind::Thing && (is_drawn || field.is_unique) => {
                None
            }
            Phrase::Field(crate::grammar::Mention { field, .. }) | Phrase::By(field) | Phrase::Per(field) => {
                (!used.reads(field)).then(|| field.name.clone())
            }
            Phrase::Test(test) => leaves(test).into_iter().find(|leaf| !used.tests(leaf, question)).map(Test::label),
            // A total of counts is a count, the mean of a flag is a rate, and points are rows.
            Phrase::Statistic(Statistic::Sum) => None,
            Phrase::Statistic(Statistic::Mean) if used.has_share || is_drawn => None,
            Phrase::Statistic(Statistic::Range) if used.statistics.contains(&Statistic::Min) => None,
            Phrase::Statistic(statistic) => (!used.statistics.contains(statistic)).then(|| statistic.name()),
            Phrase::Extreme(_) => {
                let has_end = used.statistics.iter().any(|statistic| statistic.ignores_repeats());
                (question.rank.is_none() && question.sort.is_none() && !has_end).then(|| "the highest or lowest".into())
            }
            Phrase::Share if !matches!(question.intent, Intent::Change(_) | Intent::Steps(_) | Intent::Trend) => {
                (!used.has_share).then(|| "the percentage".into())
            }
            Phrase::Count if is_listed && !asks_for_a_cell => Some("the count".into()),
            Phrase::Cue(Cue::Than) => (!is_paired).then(|| "than".into()),
            _ => None,
        };
        if let Some(words) = left_out {
            return misfit(format!("vouch cannot tell what “{words}” is to do here."));
        }
    }
    Ok(())
}
