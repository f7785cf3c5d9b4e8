//! The last guard: whatever a phrase names must have a part in the question that was made of it.

use vouch_query::Expr;

use super::{Composed, misfit};
use crate::grammar::{Cue, Extreme, Mention, Phrase};
use crate::question::{Bound, Field, Intent, Kind, Quantity, Question, Statistic, Test, number_name};

/// Everything that a question computes with.
#[derive(Default)]
struct Used<'a> {
    exprs: Vec<&'a Expr>,
    statistics: Vec<Statistic>,
    tests: Vec<&'a Test>,
    has_share: bool,
    has_ratio: bool,
    has_distinct: bool,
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
            Quantity::Distinct(field) => {
                self.has_distinct = true;
                self.field(field);
            }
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
            Quantity::Ratio(a, b) | Quantity::Proportion(a, b) => {
                self.has_ratio = true;
                [a, b].into_iter().for_each(|it| self.quantity(it));
            }
            Quantity::Per(statistic, each, key) => {
                self.statistics.push(*statistic);
                self.quantity(each);
                self.field(key);
            }
        }
    }

    fn test(&mut self, test: &'a Test) {
        for leaf in test.leaves() {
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

/// The word for a cue that has left no trace. Each cue is listed, so that a new one cannot be passed over.
fn idle_cue(cue: Cue, question: &Question, used: &Used) -> Option<&'static str> {
    let intent = &question.intent;
    let is_analysis = matches!(intent, Intent::Trend | Intent::Why | Intent::Report | Intent::Anomalies);
    let is_moving = is_analysis || matches!(intent, Intent::Change(_) | Intent::Steps(_) | Intent::Relation(..));
    let is_paired = !question.sides.is_empty() || question.measures.len() > 1;
    let is_split = is_paired || is_moving || !question.groups.is_empty();
    let (word, has_trace) = match cue {
        Cue::Than => ("than", is_paired),
        Cue::Compare | Cue::Vary => {
            ("compare", is_split || used.has_ratio || matches!(intent, Intent::Distribution(..)))
        }
        Cue::More(_) => ("more or less", is_split),
        Cue::Difference => {
            let is_taken = |it: &Quantity| matches!(it, Quantity::Of(statistic, field) if *statistic == Statistic::Range || field.column.is_none());
            ("difference", is_split || question.measures.iter().any(is_taken))
        }
        Cue::Ratio => ("ratio", *intent == Intent::Ratio || used.has_ratio),
        Cue::Relation => ("related", is_moving || !question.groups.is_empty() || !question.sides.is_empty()),
        Cue::Correlation => ("correlation", matches!(intent, Intent::Relation(..)) || question.chart.is_some()),
        Cue::Distribution => ("distribution", is_split || matches!(intent, Intent::Distribution(..))),
        Cue::Running => ("cumulative", *intent == Intent::RunningTotal),
        Cue::Growth | Cue::Steps(_) => ("growth", is_moving),
        Cue::Change(_) => ("change", is_split),
        Cue::OverTime | Cue::Trend => ("over time", is_moving || !question.groups.is_empty()),
        Cue::Why => ("why", *intent == Intent::Why),
        Cue::Anomalies => ("unusual", *intent == Intent::Anomalies),
        Cue::Alphabetical => ("alphabetical", question.sort.is_some()),
        // These only choose between readings.
        Cue::List | Cue::Exists | Cue::Describe | Cue::Report | Cue::Combined | Cue::Who | Cue::Once | Cue::Only => {
            return None;
        }
        Cue::All | Cue::Instead | Cue::Them | Cue::Again | Cue::Their => return None,
    };
    (!has_trace).then_some(word)
}

pub fn account_for(phrases: &[Phrase], question: &Question) -> Composed {
    let used = Used::of(question);
    let is_drawn = matches!(question.intent, Intent::Relation(..) | Intent::Distribution(..));
    let is_listed = matches!(question.intent, Intent::Rows { .. } | Intent::Values);
    let is_counted = question.measures.iter().any(Quantity::counts_rows);
    let is_split = !question.groups.is_empty() || !question.sides.is_empty();
    let has_end = used.statistics.iter().any(|statistic| statistic.ignores_repeats());
    // "How many rooms does the cheapest house have?"
    let asks_for_a_cell =
        phrases.windows(2).any(|pair| matches!(pair, [Phrase::Count, Phrase::Field(it)] if it.field.is_number()));
    let unless = |has_trace: bool, words: &str| (!has_trace).then(|| words.to_owned());
    for phrase in phrases {
        let left_out = match phrase {
            // A plural or a thing may only say whose rows are meant: "the sales of customers in Texas".
            Phrase::Field(named)
                if !named.field.is_measure()
                    && !named.field.is_flag()
                    && (named.is_plural || named.field.is_owner()) =>
            {
                None
            }
            Phrase::By(field) | Phrase::Per(field)
                if field.kind == Kind::Thing && (is_drawn || field.tells_rows_apart()) =>
            {
                None
            }
            Phrase::Field(Mention { field, .. }) | Phrase::By(field) | Phrase::Per(field) => {
                unless(used.reads(field), &field.name)
            }
            Phrase::Test(test) => test.leaves().into_iter().find(|leaf| !used.tests(leaf, question)).map(Test::label),
            Phrase::Threshold(_, _, bound) => {
                unless(question.thresholds.iter().any(|it| it.bound == *bound), &number_name(*bound))
            }
            Phrase::Quantity(quantity) => unless(!question.measures.is_empty(), &quantity.name(&question.cases)),
            // A total of counts is a count, the mean of a flag is a rate, and points are rows.
            Phrase::Statistic(Statistic::Sum) if !is_drawn || question.chart.is_some() => None,
            Phrase::Statistic(Statistic::Mean)
                if used.has_share
                    || matches!(question.intent, Intent::Relation(..))
                    || (is_drawn && question.chart.is_some()) =>
            {
                None
            }
            Phrase::Statistic(Statistic::Mean)
                if matches!(question.measures[..], [Quantity::Ratio(..)])
                    && phrases.iter().any(|it| matches!(it, Phrase::Per(_))) =>
            {
                None
            }
            Phrase::Statistic(Statistic::Range) if used.statistics.contains(&Statistic::Min) => None,
            Phrase::Statistic(statistic) => unless(used.statistics.contains(statistic), &statistic.name()),
            Phrase::Extreme(Extreme { places: Some(_), .. }) | Phrase::Take(_) => {
                unless(question.rank.is_some(), "the number of places")
            }
            Phrase::Extreme(_) => {
                unless(question.rank.is_some() || question.sort.is_some() || has_end, "the highest or lowest")
            }
            Phrase::Share => {
                let is_growth = matches!(question.intent, Intent::Change(_) | Intent::Steps(_) | Intent::Trend);
                unless(used.has_share || is_growth, "the percentage")
            }
            Phrase::Count => unless(!matches!(question.intent, Intent::Rows { .. }) || asks_for_a_cell, "the count"),
            Phrase::Distinct => {
                unless(used.has_distinct || is_listed || is_counted && !is_drawn || is_split, "distinct")
            }
            Phrase::PerRow => unless(!used.statistics.contains(&Statistic::Sum) || used.has_ratio, "per"),
            Phrase::Sort(..) => unless(is_split || is_listed, "rank or sort"),
            Phrase::Which => unless(is_split || is_listed || has_end || question.analysis().is_some(), "which"),
            Phrase::Cue(cue) => idle_cue(*cue, question, &used).map(str::to_owned),
            Phrase::Bins(_) => unless(is_drawn, "bins"),
            // Ranges and "the rest" have been spelled out as tests.
            Phrase::Link(_) | Phrase::Rows { .. } | Phrase::Chart(_) | Phrase::Range(..) | Phrase::Rest => None,
        };
        if let Some(words) = left_out {
            return misfit(format!("vouch cannot tell what “{words}” is to do here."));
        }
    }
    Ok(())
}
