//! Rules for the tests that hold a number to a bound.

use itertools::Itertools;
use vouch_query::plan::Comparison;
use vouch_query::{Unit, names};

use super::fields::{column, comparative, field, rows};
use super::numbers::{self, Limit, Mark, Number, comparison, limit, number, trailing_comparison, whole};
use super::parses::{At, Parses};
use crate::lexicon::thesaurus::{HEAD_COUNTS, UNITS};
use crate::question::{Bound, Field, Kind, Test};
use crate::scope::Sense;
use crate::vocabulary::*;

/// Enough to lose to a column and a period, as two phrases.
const DATED_BOUND: u32 = 13;
/// A bare number from this size on is no year, and may be a price.
const LEAST_PRICE: f64 = 10_000.0;
pub const SIGNS: [(&str, Comparison); 3] =
    [(POSITIVE, Comparison::Greater), (NEGATIVE, Comparison::Less), (NONZERO, Comparison::NotEqual)];
const MIDDLES: [(&str, Bound); 2] = [(MEAN, Bound::Mean), (MEDIAN, Bound::Median)];

fn limited(field: &Field, limit: Limit) -> Option<Test> {
    let on_scale = |number: Number| number.on_scale_of(field);
    Some(match limit {
        _ if !field.ty.is_number() || field.is_flag() || field.kind == Kind::Thing => return None,
        Limit::One(comparison, number) => Test::Compare(field.clone(), comparison, Bound::Number(on_scale(number)?)),
        Limit::Between(low, high) => {
            let low = if low.mark == Mark::None { Number { mark: high.mark, ..low } } else { low };
            Test::Between(field.clone(), on_scale(low)?, on_scale(high)?)
        }
    })
}

/// Would a number here belong to the column that follows it, as in "above 2 carats"?
pub fn is_before_a_measure(at: At<'_>, other_than: Option<&Field>) -> bool {
    !column(at).when(|field, _| field.is_number() && Some(field) != other_than).is_empty()
}

/// "Above the average for their rank" and "above the average man" are not about the average of all.
fn is_narrowed(at: At<'_>) -> bool {
    let named = |at| {
        At::skip(at, "the|a|an|their|its|each")
            .next(|at| at.name(|sense| (!matches!(sense, Sense::Rows(_))).then_some(())))
    };
    named(at).or(at.expect("for|of|in|among|within").next(named)).is_some()
}

/// `price above 100 and below 200`, `more than 3 rooms`, `older than 30`, `under $5`.
pub fn bounded(at: At<'_>) -> Parses<'_, Test> {
    let scope = at.scope();
    // "How many members are under 25" sets no bound on the number of members.
    let is_counted = |field: &Field| {
        (at.follows("many")
            || (at.follows(OF) && (at.is_after("number|count") || at.is_after(SHARE)))
                && !at.has_behind("with|where|whose|have|has"))
            && field.kind == Kind::Amount
            && HEAD_COUNTS.has_any(&names::words(&field.name))
    };
    let after_field = field(at).when(|field, _| !is_counted(field)).skip(COPULA).then(|field, at| {
        // In "20% of the bill" the bound is another column's part.
        let is_part = |end: At<'_>| {
            end.follows(PERCENT)
                && end.expect(OF).skip("the|its|their|total").next(column).when(|it, _| it.is_measure()).is_some()
        };
        let bound = |at| {
            // "Days hotter than 80" sets no bound on the day.
            limit(at)
                .when(|_, _| field.is_measure() || comparative(at).when(|(other, _), _| *other != field).is_empty())
                .keep(|limit| limited(&field, limit))
                .when(|_, end| !is_before_a_measure(end, Some(&field)) && !is_part(end))
        };
        let both = bound(at).expect("and|but").maybe(BE).and(bound);
        let both = both.keep(|(low, high)| (!low.excludes(&high)).then(|| Test::All(vec![low, high])));
        let either = bound(at).expect(OR).and(bound).map(|(low, high)| Test::Any(vec![low, high]));
        let own_name = |at| column(at).when(|other, _| *other == field);
        let denied = at.expect("not").next(bound).map(Test::negated);
        // "Weight over year" is no comparison.
        let is_over = at.sees("over");
        let relative = comparison(at).skip("the|its|their|overall").and(|at| {
            let others = column(at).when(|other, _| other.is_number() && *other != field && !is_over).map(Bound::Field);
            at.choose(&MIDDLES).maybe_past(own_name).when(|_, end| !is_narrowed(end)).or(others)
        });
        let signs = at.choose(&SIGNS);
        let relative = relative.or(signs.map(|sign| (sign, Bound::Number(0.0)))).when(|_, _| field.is_number());
        // "The high between 2000 and 2005" speaks of years.
        let is_of_change = [GROWTH, CHANGE, RISE, FALL].iter().any(|it| at.has_behind(it) || at.has_ahead(it));
        let is_dated = |test: &Test| {
            let is_year = |end: &f64| {
                let is_beyond = field.range.is_some_and(|(least, most)| !(least..=most).contains(end));
                let may_be = scope.clock.is_some() && super::is_year(&crate::question::number(*end));
                field.is_measure() && (scope.covers_year(*end) || (may_be && (is_of_change || is_beyond)))
            };
            matches!(test, Test::Between(_, low, high) if is_year(low) && is_year(high))
        };
        let plain = bound(at)
            .when(|test, _| !is_dated(test))
            .or(bound(at).when(|test, _| is_dated(test) && !is_of_change).cost(DATED_BOUND));
        let tests = plain.or(both).or(either).or(denied).maybe_past(own_name);
        tests.or(relative.map(|(comparison, bound)| Test::Compare(field.clone(), comparison, bound)))
    });
    let measure = |at| At::skip(at, "of|in").next(column).when(|field, _| field.is_number());
    // "Fewer than 12 bills" counts them, and sets no bound on a bill.
    let is_counted = |(limit, field): &(Limit, Field), end: At<'_>| {
        let (Limit::One(_, number) | Limit::Between(_, number)) = limit;
        let is_direct = !end.is_after("of|in") && matches!(number.mark, Mark::None);
        is_direct && field.is_money() && end.follows_plural() && !vouch_query::names::is_plural(&field.name)
    };
    let before_field =
        limit(at).and(measure).when(|said, end| !is_counted(said, end)).keep(|(limit, field)| limited(&field, limit));
    let around_field = number(at).and(measure).and(trailing_comparison);
    let around_field =
        around_field.keep(|((number, field), comparison)| limited(&field, Limit::One(comparison, number)));

    let leading = at
        .choose(&SIGNS)
        .map(|sign| (sign, Bound::Number(0.0)))
        .or(comparison(at).maybe("the").and(|at| at.choose(&MIDDLES)));
    let leading = leading
        .and(column)
        .when(|((_, bound), _), end| matches!(bound, Bound::Number(_)) || !is_narrowed(end))
        .keep(|((comparison, bound), field)| field.is_number().then_some(Test::Compare(field, comparison, bound)));
    let by_adjective = comparative(at).expect("than").and(number).keep(|((field, rises), number)| {
        limited(&field, Limit::One(if rises { Comparison::Greater } else { Comparison::Less }, number))
    });
    let loss = at
        .expect(LOSS)
        .keep(|()| Some(Test::Compare(scope.measuring("profit")?, Comparison::Less, Bound::Number(0.0))));
    // "Houses with more baths than bedrooms".
    let ways = [("more", Comparison::Greater), ("fewer|less", Comparison::Less)];
    let owned = at.expect(HAVE).or(at.expect(WITH)).when(|(), _| at.follows_rows()).next(|at| at.choose(&ways));
    let crossed = owned.and(measure).expect("than").and(measure).when(|((_, a), b), _| a != b);
    let crossed = crossed.map(|((comparison, a), b)| Test::Compare(a, comparison, Bound::Field(b)));
    // "After week 10", where weeks are numbered.
    let steps = at.choose(&[(AFTER, Comparison::Greater), (BEFORE, Comparison::Less), (SINCE, Comparison::AtLeast)]);
    let steps = steps
        .and(column)
        .when(|(_, field), _| field.clock.is_none() && (!field.is_measure() || field.name == "hour"))
        .and(number);
    let steps = steps.keep(|((comparison, field), number)| limited(&field, Limit::One(comparison, number)));
    after_field
        .or(steps)
        .or(crossed)
        .or(before_field)
        .or(around_field)
        .or(leading)
        .or(by_adjective.cost(1))
        .or(loss)
        .or(unnamed(at))
}

/// A bound whose column goes unsaid: an age, a price, or the one column in that unit.
fn unnamed(at: At<'_>) -> Parses<'_, Test> {
    let scope = at.scope();
    let exact = |at| number(at).map(|number| Limit::One(Comparison::Equal, number));
    let aged = at.expect("aged").next(|at| limit(at).or(exact(at)));
    let of_age = comparison(at).expect(AGED).and(number).map(|(comparison, number)| Limit::One(comparison, number));
    // "The over-50s".
    let banded = comparison(at).and(number).expect("s").map(|(comparison, number)| Limit::One(comparison, number));
    let ages = aged
        .or(of_age)
        .or(banded.when(|it, _| matches!(it, Limit::One(_, age) if age.value < 100.0)))
        .or(limit(at).or(exact(at)).expect(YEARS_OLD));
    let ages = ages.keep(|limit| limited(&scope.measuring("age")?, limit));
    let others = limit(at).when(|_, end| !is_before_a_measure(end, None) && rows(end).is_empty()).keep(|limit| {
        let (Limit::One(_, number) | Limit::Between(_, number)) = limit;
        let only = |test: &dyn Fn(&Field) -> bool| {
            scope.fields().into_iter().filter(|field| field.is_measure() && test(field)).exactly_one().ok()
        };
        let age = || {
            scope
                .measuring("age")
                .filter(|age| age.range.is_some_and(|(least, most)| (least..=most).contains(&number.value)))
        };
        let field = match number.mark {
            Mark::Money if at.follows("orders|invoices|transactions|purchases") && scope.earnings().is_some() => {
                scope.earnings().and_then(|earnings| earnings.field().cloned())
            }
            // Beside revenue, "orders over $500" does not speak of a price.
            Mark::Money => {
                (scope.measuring("price").filter(|price| scope.earnings().is_none_or(|it| it.field() == Some(price))))
                    .or_else(|| only(&|field| matches!(field.unit, Unit::Currency(_))))
            }
            Mark::None => age().or_else(|| {
                let reaches = |field: &Field| field.range.is_some_and(|(_, most)| most >= number.value);
                only(&reaches).filter(|field| field.is_money() && at.follows_rows() && number.value >= LEAST_PRICE)
            }),
            Mark::Unit(unit) => {
                only(&|field| numbers::is_in_unit(field, unit) == Some(true)).or_else(|| match UNITS[unit] {
                    "year yr" => age(),
                    "mile mi" => scope.measuring("distance"),
                    "minute min" => scope.measuring("duration time"),
                    "degree degreesfahrenheit" => scope.measuring("temperature"),
                    _ => None,
                })
            }
            Mark::Percent => None,
        };
        limited(&field?, limit)
    });
    // "Parties of four".
    let sizes = at
        .expect(OF)
        .when(|(), _| at.follows_rows())
        .next(|at| limit(at).or(exact(at)))
        .when(|_, end| !is_before_a_measure(end, None));
    let sizes = sizes.keep(|limit| limited(&scope.measuring("size").filter(|size| !size.is_continuous())?, limit));
    ages.or(decades(at)).or(earning(at)).or(others.or(sizes).cost(6))
}

/// `in their 30s`.
fn decades(at: At<'_>) -> Parses<'_, Test> {
    let tens = at.expect("in their").next(whole).expect("s").when(|age, _| age % 10 == 0);
    tens.keep(|age| Some(Test::Between(at.scope().measuring("age")?, age as f64, age as f64 + 9.0)))
}

/// `make over 50k`, `earn under $10 an hour`. Pay may be kept in any unit, so the bound must lie within the data's.
fn earning(at: At<'_>) -> Parses<'_, Test> {
    let spans = [("hour", "hourly"), ("week", "weekly"), ("month", "monthly"), ("year", "annual")];
    let bounds = at.expect("make|makes|making|earn|earns|earning").next(limit).then(|limit, at| {
        at.expect("a|an|per").next(|at| at.choose(&spans)).map(Some).or(at.yields(None)).map(|span| (limit, span))
    });
    let bounds = bounds.when(|_, end| !is_before_a_measure(end, None) && rows(end).is_empty());
    bounds.cost(6).keep(|(limit, span)| {
        let pay = at.scope().measuring("salary")?;
        let (Limit::One(_, number) | Limit::Between(_, number)) = limit;
        let is_other = |(unit, adjective): &(&str, &str)| {
            span.is_some_and(|span| span != *adjective) && (pay.name.contains(unit) || pay.name.contains(adjective))
        };
        let is_within = pay.range.is_some_and(|(least, most)| (least..=most).contains(&number.value));
        limited(&pay, limit).filter(|_| is_within && !spans.iter().any(is_other))
    })
}
