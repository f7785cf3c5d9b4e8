//! Rules for statistics, rates and ratios, and for bounds on them.

use vouch_query::Unit;
use vouch_query::plan::Comparison;

use super::bounds::is_before_a_measure;
use super::conditions::test;
use super::fields::{column, rows};
use super::idle::asks_for_a_share;
use super::numbers::{self, Limit, Mark, limit, number, ordinal, whole};
use super::parses::{At, Parses};
use super::{Cue, Phrase, Phrases, cost, one};
use crate::question::{Field, Kind, Quantity, Statistic, Test};
use crate::scope::Sense;
use crate::vocabulary::*;

pub fn statistic(at: At<'_>) -> Parses<'_, Statistic> {
    let percentile = ordinal(at)
        .or(whole(at))
        .expect(PERCENTILE)
        .keep(|place| (place < 100).then_some(Statistic::Percentile(place as f64)));
    let named = at.choose(&[
        (SUM, Statistic::Sum),
        (MEAN, Statistic::Mean),
        (MEDIAN, Statistic::Median),
        (DEVIATION, Statistic::Deviation),
        (VARIANCE, Statistic::Variance),
        (RANGE, Statistic::Range),
        ("first quartile|lower quartile", Statistic::Percentile(25.0)),
        ("third quartile|upper quartile", Statistic::Percentile(75.0)),
    ]);
    let ends = at.choose(&[("max|maximum|peak", Statistic::Max), ("min|minimum", Statistic::Min)]);
    // "What do they come to?"
    let sum = at.expect("come to|comes to|came to|amount to").when(|(), end| end.is_at_end()).map(|()| Statistic::Sum);
    named.or(sum).or(percentile).or(ends.when(|_, _| names_a_statistic(at)))
}

/// In "by max price" and "the lowest max price" the word is a statistic of each group, and ranks nothing.
pub fn names_a_statistic(at: At<'_>) -> bool {
    at.sees("max|maximum|peak|min|minimum")
        && ["by", HIGHEST, LOWEST].iter().any(|class| at.follows(class))
        && at.take(|_| Some(())).maybe(OF).next(column).is_some()
}

pub fn statistics(at: At<'_>) -> Phrases<'_> {
    let amount_of = at.expect("how much|amount of").when(|(), end| {
        rows(end).when(|(_, is_plural), _| *is_plural).is_some() && column(end).when(|it, _| it.is_measure()).is_empty()
    });
    // Two towns can share a name.
    let is_of_names =
        at.expect(COUNT).next(column).when(|field, end| field.names_rows && end.follows("names")).is_some();
    let count = at.expect(COUNT).or(amount_of);
    let count = count.map(|()| [Phrase::Count].into_iter().chain(is_of_names.then_some(Phrase::Distinct)).collect());
    let distinct = at.maybe(COUNT).expect(DISTINCT).or(at.expect(COUNT).maybe(DISTINCT).expect("types of|kinds of"));
    let is_value = |at: At<'_>| at.name(|sense| matches!(sense, Sense::Value { .. }).then_some(())).is_some();
    let distinct = distinct
        .or(at.expect(COUNT).when(|(), end| !is_value(end)).expect("individual|separate"))
        .maybe("values of|values in|values for|values does|values are in|values are there in|types of|kinds of")
        .map(|()| if at.sees(COUNT) { vec![Phrase::Count, Phrase::Distinct] } else { one(Phrase::Distinct) });
    // The sign of "20%" belongs to its number.
    let is_of_a_number = at.sees(PERCENT) && at.word_before().is_some_and(|word| word.number.is_some());
    let share = at
        .maybe("market")
        .expect(SHARE)
        .when(|(), _| !is_of_a_number && !asks_for_a_share(at))
        .maybe("of all|of all the")
        .or(at.expect(HOW_OFTEN).maybe(BE))
        .map(|()| one(Phrase::Share));
    let share = share
        .or(at.expect("how much of").when(|(), _| at.place == 0 && asks_for_a_share(at)).map(|()| one(Phrase::Share)));
    let rate_of = at.expect("rate of").map(|()| one(Phrase::Share)).cost(3);
    // "The sum of A and B" may be one figure.
    let measure = |at| column(at).when(|field, _| field.is_measure());
    let is_joint =
        at.expect("sum of|total of").maybe("the").next(measure).expect("and").maybe("the").next(measure).is_some();
    let strong = statistic(at)
        .map(|statistic| {
            is_joint.then_some(Phrase::Cue(Cue::Combined)).into_iter().chain([Phrase::Statistic(statistic)]).collect()
        })
        .or(count)
        .or(distinct)
        .or(share)
        .or(rate_of);
    strong.cost(cost::KEYWORD).or(at.expect(BARE_COUNT).map(|()| one(Phrase::Count)).cost(cost::WEAK_KEYWORD))
}

/// A rate, a margin or a metric.
pub fn quantity(at: At<'_>) -> Parses<'_, Quantity> {
    let scope = at.scope();
    let event = |at| {
        test(at)
            .when(|test, _| matches!(test, Test::Is(..) | Test::Not(_)) && !test.is_about_time())
            .or(column(at).keep(|field| Test::event(&field)).cost(1))
    };
    let events = at.yields(()).when(|(), _| at.has_ahead(RATE)).next(event);
    // In "the ratio of A to B" the word starts a phrase of its own.
    let rates = events.expect(RATE).when(|_, end| !(end.follows("ratio") && (end.sees("of|to") || at.follows("to"))));
    let margin = at.maybe("profit").expect(MARGIN).keep(|()| {
        let total = |words| Some(Box::new(Quantity::Of(Statistic::Sum, scope.measuring(words)?)));
        Some(Quantity::Proportion(total("profit")?, total("sales revenue")?))
    });
    let metric =
        at.name(|sense| if let Sense::Metric(metric) = sense { Some(Quantity::Metric(metric.clone())) } else { None });
    rates.map(Quantity::rate).or(margin).cost(2).or(metric)
}

pub fn quantities(at: At<'_>) -> Phrases<'_> {
    let chance =
        at.expect("chance of|chances of|probability of|likelihood of").next(test).when(|test, _| test.is_event());
    let likely = at.expect(LIKELY).skip(DENIED).next(test).or(chance.unless_before("and|or")).map(Quantity::rate);
    let measure = |at| column(at).when(|field, _| field.is_measure());
    let divided =
        measure(at).expect(DIVIDED).maybe("total").and(measure).map(|(a, b)| vec![Phrase::mention(a), Phrase::Per(b)]);
    let total = |field: Field| Box::new(Quantity::Of(Statistic::Sum, field));
    let proportion = at.maybe(SUM).next(measure).expect(AS_SHARE_OF).maybe(ARTICLE).maybe(SUM).and(measure);
    let proportion =
        proportion.when(|(a, b), _| a != b && !at.follows(MEAN)).map(|(a, b)| Quantity::Proportion(total(a), total(b)));
    let things = column(at).keep(|field| (field.kind == Kind::Thing).then(|| Phrase::mention(field)));
    let order_value = things
        .or(rows(at).map(|(noun, is_plural)| Phrase::Rows { noun, is_plural }))
        .expect("value")
        .keep(|thing| Some(vec![thing, Phrase::mention(at.scope().measuring("value sales revenue price")?)]));
    quantity(at)
        .or(likely)
        .or(proportion)
        .map(|quantity| one(Phrase::Quantity(quantity)))
        .or(divided)
        .or(order_value.cost(2))
        .cost(cost::NAMED)
}

/// `more than 10 orders`, `an average price above 50`.
pub fn thresholds(at: At<'_>) -> Phrases<'_> {
    let counted = |at| {
        let things =
            column(at).keep(|field| (!field.is_number() && !field.is_flag()).then(|| Quantity::count_of(&field)));
        rows(at).map(|_| Quantity::Count).or(things)
    };
    let counts = limit(at).maybe(DISTINCT).and(counted).or(number(at)
        .and(counted)
        .and(numbers::trailing_comparison)
        .map(|((number, counted), comparison)| (Limit::One(comparison, number), counted)));
    let measured = statistic(at)
        .maybe(OF)
        .maybe(NUMBER_OF)
        .and(column)
        .keep(|(statistic, field)| field.is_number().then_some(Quantity::Of(statistic, field)));
    let numbered = at.expect(NUMBER_OF).when(|(), _| at.has_name_behind(|_| true)).next(counted);
    let measured = measured.or(quantity(at)).or(numbered).skip(COPULA).and(limit);
    let measured = measured
        .when(|(quantity, _), end| !is_before_a_measure(end, quantity.field()))
        .map(|(quantity, limit)| (limit, quantity));
    let amount = |at| column(at).keep(|field| field.is_measure().then_some(Quantity::Of(Statistic::Sum, field)));
    let totals = limit(at).and(amount).or(amount(at).skip(COPULA).and(limit).map(|(total, limit)| (limit, total)));
    let thresholds =
        counts.or(measured).or(totals.expect("in total|altogether|in all|combined")).keep(|(limit, quantity)| {
            let Limit::One(comparison, number) = limit else { return None };
            let bound = match (quantity.field(), number.mark) {
                (Some(field), _) => number.on_scale_of(field)?,
                (None, Mark::Percent) if quantity.unit() == Unit::Share => number.value / 100.0,
                (None, Mark::None | Mark::Money) => number.value,
                _ => return None,
            };
            Some(one(Phrase::Threshold(quantity, comparison, bound)))
        });
    let only = at
        .expect("only|just")
        .next(whole)
        .and(counted)
        .map(|(count, counted)| one(Phrase::Threshold(counted, Comparison::Equal, count as f64)));
    thresholds.or(only).cost(cost::KEYWORD)
}
