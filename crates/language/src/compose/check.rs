//! Refuses a finished question that would run but mislead.

use itertools::Itertools;
use vouch_query::{Type, Unit, names};

use super::{Composed, TWO_QUESTIONS, Trouble, misfit, unclear};
use crate::lexicon::thesaurus::is_person;
use crate::question::{Bound, Field, Intent, Kind, Quantity, Question, Span, Statistic, Test, number_name};
use crate::scope::Scope;

/// A bound so many times beyond a column's values is most likely in another unit than they are.
const FAR_BEYOND: f64 = 20.0;
/// A column of decimals with more values than this makes a group of nearly every row.
const MOST_DECIMAL_GROUPS: u64 = 100;
/// A table has no more groups than this side by side, nor a question in earnest.
const MOST_GROUPS: usize = 4;

/// Is each total taken over the rows of one period of the data? An analysis sees to that by itself.
fn is_of_one_moment(scope: &Scope, question: &Question) -> bool {
    let Some(clock) = &scope.clock else { return true };
    let is_one = |test: &Test| matches!(test, Test::During(_, Span::In(period)) if period.grain().is_some_and(|grain| grain <= clock.finest));
    let is_finest = |key: &Field| key.kind == Kind::Period(clock.finest);
    let is_per_period = |measure: &Quantity| matches!(measure, Quantity::Per(_, _, key) if is_finest(key));
    let is_split = question.groups.iter().any(is_finest) && question.intent != Intent::RunningTotal;
    clock.covered.is_some_and(|covered| covered.grain() == Some(clock.finest))
        || question.analysis().is_some()
        || question.filters.iter().any(is_one)
        || (!question.sides.is_empty() && question.sides.iter().all(is_one))
        || is_split
        || question.measures.iter().all(is_per_period)
}

pub fn check(scope: &Scope, question: &Question) -> Composed {
    check_statistics(scope, question)?;
    check_counts(scope, question)?;
    check_tests(question)?;
    check_groups(question)?;
    crate::answer::can_plan(question).map_err(|why| Trouble::Misfit(why.into()))
}

fn check_statistics(scope: &Scope, question: &Question) -> Composed {
    for (statistic, field) in
        question.measures.iter().chain(question.thresholds.iter().map(|it| &it.quantity)).flat_map(Quantity::statistics)
    {
        let is_weighed = matches!(statistic, Statistic::Sum | Statistic::Mean);
        let is_ratio = matches!(field.unit, Unit::Share | Unit::Percent)
            || (field.column.is_some() && field.name.contains(" per "));
        if statistic == Statistic::Sum && field.kind == Kind::Level && is_ratio {
            return misfit(format!("“{}” is a rate, which does not add up. Ask for its average.", field.name));
        }
        // Two totals over the same periods are in the ratio of their averages.
        let is_divided = matches!(&question.measures[..], [Quantity::Ratio(a, b) | Quantity::Proportion(a, b)] if a.adds_up() && b.adds_up());
        if statistic == Statistic::Sum && scope.is_stock(field) && !is_divided && !is_of_one_moment(scope, question) {
            return unclear(format!(
                "Adding up {} over time would count the same ones again and again. Name one period, or ask for the current or the average one.",
                field.name
            ));
        }
        if field.is_inherited && !statistic.ignores_repeats() {
            let (name, rows) = (&field.name, question.cases.plural());
            return misfit(format!("Each {name} would be counted once for each of its {rows}."));
        }
        if question.cases.weight.as_ref().is_some_and(|weight| *weight != field.expr)
            && !is_weighed
            && !statistic.ignores_repeats()
        {
            return misfit(format!(
                "Each row stands for several cases, which vouch cannot allow for in a {}.",
                statistic.name()
            ));
        }
    }
    Ok(())
}

/// Rows must be the things that the question counts.
fn check_counts(scope: &Scope, question: &Question) -> Composed {
    let (cases, things) = (&question.cases, question.cases.plural());
    if !question.measures.iter().any(Quantity::counts_rows) {
        return Ok(());
    }
    if cases.weight.is_none() && is_person(&names::words(&cases.noun)) && scope.rows_are_not_people() {
        return misfit(format!("A row is not one of the {things}. Name the column that counts them, or count rows."));
    }
    if question.filters.iter().any(|test| test.field().is_some_and(|field| Some(&field.expr) == cases.weight.as_ref()))
    {
        return unclear("That could count the rows or the cases that they stand for. Ask for rows, or for a total.");
    }
    Ok(())
}

fn check_tests(question: &Question) -> Composed {
    let parts = question.measures.iter().filter_map(Quantity::part);
    for test in question.filters.iter().chain(&question.sides).chain(parts.clone()).flat_map(Test::leaves) {
        let (Test::Compare(field, _, Bound::Number(bound)) | Test::Between(field, bound, _)) = test else { continue };
        let Some((least, most)) = field.range.filter(|_| field.is_continuous()) else { continue };
        if bound.abs() > FAR_BEYOND * most.abs().max(least.abs())
            || (*bound > 1.0 && bound * FAR_BEYOND * FAR_BEYOND < least)
        {
            let (name, bound) = (&field.name, number_name(*bound));
            return unclear(format!(
                "No {name} comes near {bound}, so the column may be in other units. Give the bound in those."
            ));
        }
    }
    let is_ruled_out = |measure: &Quantity| matches!(measure, Quantity::Share(_, part) if question.filters.iter().any(|whole| whole.excludes(part)));
    if question.measures.iter().any(is_ruled_out) {
        return misfit("No row can be in both that part and that whole.");
    }
    let is_all = |measure: &Quantity| matches!(measure, Quantity::Share(_, part) if question.filters.contains(part));
    if question.measures.iter().any(is_all) {
        return unclear(TWO_QUESTIONS);
    }
    let in_part = parts.take(usize::from(question.measures.len() == 1));
    let required = question.filters.iter().chain(in_part).flat_map(|test| match test {
        Test::All(tests) => &tests[..],
        other => std::slice::from_ref(other),
    });
    if required.array_combinations().any(|[a, b]| a.excludes(b)) {
        return misfit("No row can pass all of those tests.");
    }
    Ok(())
}

fn check_groups(question: &Question) -> Composed {
    if question.groups.len() > MOST_GROUPS {
        return misfit("That is more groups than one table can show.");
    }
    let is_fine = |key: &&Field| key.is_measure() && key.ty == Type::Decimal && key.distinct > MOST_DECIMAL_GROUPS;
    if let Some(key) = question.groups.iter().find(is_fine)
        && question.chart.is_none()
        && (question.rank.is_none() || question.ranked_within > 0)
        && question.intent == Intent::Summary
    {
        return misfit(format!("vouch makes no bands of {}.", key.name));
    }
    let is_split = |key: &Field| {
        !question.sides.is_empty() || question.groups.iter().any(|other| other.is_time() && other.name != key.name)
    };
    match question.thresholds.iter().find(|threshold| is_split(&threshold.key)) {
        Some(threshold) => unclear(format!(
            "That bound could hold for each {} over all its rows, or within each group.",
            threshold.key.name
        )),
        None => Ok(()),
    }
}
