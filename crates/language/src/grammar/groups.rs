//! Rules for what a question is about, how it is split, and which rows it picks.

use vouch_query::plan::{Grain, Part};

use super::bounds::SIGNS;
use super::conditions::{Joiner, listed, presence, test};
use super::fields::{GRAINS, adjective, column, dated, field, mention, rows};
use super::links::asks_for_units_sold;
use super::numbers::{number, whole};
use super::parses::{At, Parses};
use super::{Cue, Link, Phrase, Phrases, cost, one, time};
use crate::question::{self, Bound, Field, Kind, Test};
use crate::vocabulary::*;

pub const PERIODIC: [(&str, Grain); 5] = [
    (DAILY, Grain::Day),
    (WEEKLY, Grain::Week),
    (MONTHLY, Grain::Month),
    (QUARTERLY, Grain::Quarter),
    (YEARLY, Grain::Year),
];

fn noun(at: At<'_>) -> Parses<'_, Phrase> {
    let rows = rows(at).when(|_, _| !asks_for_units_sold(at)).map(|(noun, is_plural)| Phrase::Rows { noun, is_plural });
    // Alone, a flag first of all stands for the rows in which it is set.
    let flags = mention(at).when(|named, _| named.field.is_flag()).cost(1);
    rows.or(mention(at).when(|named, _| !named.field.is_flag()).or(flags).map(Phrase::Field))
}

/// `states`, `which 3 states`, `when`, `how old`.
pub fn things(at: At<'_>) -> Phrases<'_> {
    let scope = at.scope();
    // "What price did it fetch?" asks for a figure, and not for one of several.
    let is_choice =
        |noun: &Phrase| !matches!(noun, Phrase::Field(named) if named.field.is_continuous() && at.sees("what"));
    let which = at.expect(WHICH).maybe("of the|one of the|of these").maybe(TYPE_OF).next(|at| {
        let counted = whole(at).and(noun).map(|(count, noun)| vec![Phrase::Take(count), Phrase::Which, noun]);
        noun(at).when(|noun, _| is_choice(noun)).map(|noun| vec![Phrase::Which, noun]).or(counted)
    });
    let opening = |word| at.expect(word).when(|(), _| at.place == 0);
    let when = opening("when")
        .keep(|()| Some(vec![Phrase::Which, Phrase::mention(scope.period(scope.clock.as_ref()?.finest)?)]));
    let who = opening("who").map(|()| Phrase::Cue(Cue::Who));
    let take = whole(at).when(|_, end| noun(end).is_some()).map(Phrase::Take).cost(3);
    let how = at.expect("how").next(|at| adjective(at, 0)).map(|(field, _)| Phrase::mention(field));
    let described = at.expect(TYPE_OF).next(mention).map(Phrase::Field).cost(2);
    // "How much do nurses make?" and "who makes the most?" ask for pay.
    let is_of_pay = |end: At<'_>| {
        let amount = end.expect("the most|the least|more|less").or(end.yields(()).when(|(), _| at.has_behind("much")));
        amount.when(|(), end| end.is_at_end() || end.sees("than|on average")).is_some() && scope.earnings().is_none()
    };
    let pay = at.expect("make|makes").when(|(), end| is_of_pay(end)).keep(|()| scope.measuring("salary"));
    let how = how.or(pay.map(Phrase::mention));
    let single = noun(at).or(who).or(take).or(described).map(one).cost(cost::NAMED);
    single.or(which.or(when).cost(cost::NAMED)).or(how.map(one).cost(cost::LINK - 1))
}

fn key(at: At<'_>) -> Parses<'_, Field> {
    let counted = at.expect(NUMBER_OF).next(column);
    let counted = counted.when(|field, _| field.is_number() && (!field.is_continuous() || field.counts_things()));
    field(at).or(counted).or(at.expect(TYPE_OF).next(column).cost(2))
}

/// `by region`, `per order`, `for each row`.
pub fn groups(at: At<'_>) -> Phrases<'_> {
    let lead = at.expect(BY).or(at.expect(COLOURED_BY).cost(1)).or(at.expect(VARIOUS).cost(2));
    let by = lead.skip(BEFORE_GROUP).next(key).or(column(at).expect(WISE)).map(Phrase::By);
    let per = at.expect(PER).next(key).map(Phrase::Per);
    // A row may stand for several people, as a restaurant's bill does.
    let per_row = at.expect(PER).next(rows).when(|(noun, _), _| !is_in(ONE_OF_A_PARTY, noun)).map(|_| Phrase::PerRow);
    let each_row = at
        .expect("for each|each|every|individual")
        .next(rows)
        .map(|(noun, _)| at.scope().row_labels().pop().map_or(Phrase::Rows { noun, is_plural: true }, Phrase::By));
    by.or(per).or(per_row).or(each_row).map(one).cost(cost::NAMED)
}

/// `monthly`, `over the years`, `opened per week`.
pub fn periods(at: At<'_>) -> Phrases<'_> {
    let scope = at.scope();
    let over = at.expect("over|through").maybe("the").maybe("ascending").next(field);
    let over = over.when(|field, _| field.is_time() || field.name == "year").map(Phrase::By);
    let over_time = at.expect(OVER_TIME).map(|()| Phrase::Cue(Cue::OverTime));
    let hourly = at.expect(HOURLY).keep(|()| scope.part(Part::Hour)).map(Phrase::By);
    let of_date = dated(at).and(|at| at.choose(&[(BY, false), (PER, true)])).and(|at| at.choose(&GRAINS));
    let of_date = of_date.keep(|((date, is_per), grain)| {
        date.clock.as_ref()?.period(grain).map(if is_per { Phrase::Per } else { Phrase::By })
    });
    let periodic = at.choose(&PERIODIC).then(|grain, end| {
        let phrase = if end.sees(MEAN) || end.sees(MEDIAN) { Phrase::By } else { Phrase::Per };
        end.yields_each(if restates_the_rows(at, end, grain) {
            Some(Vec::new())
        } else {
            scope.period(grain).map(phrase).map(one)
        })
    });
    over.or(over_time).or(hourly).or(of_date).map(one).or(periodic).cost(cost::NAMED)
}

/// In a table of days, "the average daily temperature" is just the average temperature. So is "annual income" with no dates.
fn restates_the_rows(at: At<'_>, end: At<'_>, grain: Grain) -> bool {
    let follows_statistic = at
        .word_before()
        .is_some_and(|word| [MEAN, MEDIAN, HIGHEST, LOWEST].iter().any(|class| is_in(class, &word.text)));
    match &at.scope().clock {
        Some(clock) => {
            clock.finest == grain
                && follows_statistic
                && column(end).when(|field, _| field.kind == Kind::Level).is_some()
        }
        None => {
            let is_of_another = |field: &Field| {
                let says = |class| field.name.split(' ').any(|word| is_in(class, word));
                says(HOURLY) || PERIODIC.iter().any(|(class, other)| *other != grain && says(class))
            };
            at.place > 0
                && matches!(grain, Grain::Day | Grain::Year)
                && column(end).when(|field, _| !is_of_another(field)).is_some()
        }
    }
}

/// `between week 3 and 8`, `from step 1 to step 5`.
fn numbered_range(at: At<'_>) -> Parses<'_, (Test, Test)> {
    at.expect(BETWEEN).next(column).when(|field, _| field.ty.is_number() && field.clock.is_none()).then(|field, at| {
        let numbered = |at| number(at).keep(|number| number.on_scale_of(&field));
        let ends =
            numbered(at).expect(UP_TO).maybe_past(|at| column(at).when(|other, _| *other == field)).and(numbered);
        let test = |number| Test::Is(field.clone(), vec![question::number(number)]);
        ends.when(|(first, last), _| first < last).map(|(first, last)| (test(first), test(last)))
    })
}

/// A test, or several that are set side by side.
pub fn conditions(at: At<'_>) -> Phrases<'_> {
    let apart = listed(at).keep(|listed| {
        let sides = listed.values.iter().map(|value| Phrase::Test(Test::Is(listed.field.clone(), value.clone())));
        let link = match listed.joiner {
            Joiner::Or => return None,
            Joiner::And => Link::And,
            Joiner::Versus => Link::Versus,
        };
        Some(itertools::intersperse(sides, Phrase::Link(link)).collect())
    });
    let having = at.choose(&[(HAVE, Link::Have), (WITH, Link::With)]).maybe("a|an|any|some").and(presence);
    let having = having.map(|(link, test)| vec![Phrase::Link(link), Phrase::Test(test)]).cost(7);
    let ranges = time::range(at).or(numbered_range(at)).map(|(first, last)| one(Phrase::Range(first, last)));
    let the_rest = || [Phrase::Link(Link::Versus), Phrase::Rest];
    let rest = at.expect(VERSUS).or(at.expect("and|or")).maybe("for|in|among").expect(REST).map(|()| the_rest().into());
    let whether = at.expect(WHETHER).maybe("they|it|the").maybe_past(rows).maybe(BE).maybe(HAVE);
    let both_ways =
        whether.or(at.expect(WITH_AND_WITHOUT)).maybe(ARTICLE).next(|at| test(at).or(presence(at))).maybe("or not");
    let both_ways = both_ways.map(|test| [Phrase::Test(test)].into_iter().chain(the_rest()).collect());
    // "The average negative profit" both picks the rows and names what is measured.
    let is_measured =
        [MEAN, MEDIAN, SUM].iter().any(|class| at.has_behind(class)) && !at.has_behind("with|where|for|have|has");
    let signed = at.choose(&SIGNS).when(|_, _| is_measured).and(column).when(|(_, field), _| field.is_measure());
    let signed = signed.cost(1).map(|(sign, field)| {
        vec![Phrase::Test(Test::Compare(field.clone(), sign, Bound::Number(0.0))), Phrase::mention(field)]
    });
    let single = test(at).map(Phrase::Test).map(one);
    single.or(signed).or(apart).or(having).or(ranges).or(rest.cost(2)).or(both_ways).cost(cost::NAMED)
}
