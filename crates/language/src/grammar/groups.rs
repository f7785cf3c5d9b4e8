//! Rules for what a question is about, how it is split, and which rows it picks.

use vouch_query::plan::{Grain, Part};

use super::bounds::SIGNS;
use super::conditions::{Joiner, listed, presence, test};
use super::fields::{GRAINS, adjective, column, dated, field, mention, rows};
use super::idle::asks_for_units_sold;
use super::links::opens_with_a_test;
use super::numbers::{number, places};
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
        let counted = places(at).and(noun).map(|(count, noun)| vec![Phrase::Take(count), Phrase::Which, noun]);
        noun(at).when(|noun, _| is_choice(noun)).map(|noun| vec![Phrase::Which, noun]).or(counted)
    });
    let opening = |word| at.expect(word).when(|(), _| at.place == 0);
    let when = opening("when")
        .when(|(), _| !opens_with_a_test(at))
        .keep(|()| Some(vec![Phrase::Which, Phrase::mention(scope.period(scope.clock.as_ref()?.finest)?)]));
    let who = opening("who").or(opening("what").when(|(), end| end.sees("has|had"))).map(|()| Phrase::Cue(Cue::Who));
    let take = places(at).when(|_, end| noun(end).is_some()).map(Phrase::Take).cost(3);
    let how = at.expect("how").next(|at| adjective(at, 0)).map(|(field, _)| Phrase::mention(field));
    let described = at.expect(TYPE_OF).next(mention).map(Phrase::Field).cost(2);
    // "How much do nurses make?" and "who makes the most?" ask for pay.
    let is_of_pay = |end: At<'_>| {
        let amount = end
            .expect("the most|the least|more|less")
            .or(end.yields(()).when(|(), _| at.has_behind("much|what|most|least")));
        amount.when(|(), end| end.is_at_end() || end.sees("than|on average|in")).is_some() && scope.earnings().is_none()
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

/// Does a word anywhere ask to see groups side by side?
fn is_split(at: At<'_>) -> bool {
    [COMPARE, VARY, DISTRIBUTION, DIFFERENCE, TREND, CHANGE, CHART, "each|split"]
        .iter()
        .any(|class| at.has_behind(class) || at.has_ahead(class))
}

/// `by region`, `per order`, `for each row`.
pub fn groups(at: At<'_>) -> Phrases<'_> {
    let lead = at.expect(BY).or(at.expect(COLOURED_BY).cost(1)).or(at.expect(VARIOUS).cost(2));
    // "Above 5 in every year" and "does every store…" ask about all at once.
    let is_universal = (at.sees("every|for every") || at.sees("each") && at.follows("in") && at.has_behind("which"))
        && (at.has_behind("than|over|above|under|below|least") || (at.place == 1 && at.follows(BE)));
    // What is "held by students" or "left by a smoker" is theirs.
    let is_passive = at.sees("by a|by an")
        || at.sees("by") && (at.follows(LINKING) || at.follows(LIGHT) || at.follows("paid|left|given|made|received"));
    // "What is the average across the states?" asks for one figure.
    let is_pooled = at.sees("across") && (at.has_behind("what") || at.has_ahead("what")) && !is_split(at);
    let keys = lead.when(|(), _| !is_universal && !is_pooled).skip(BEFORE_GROUP).next(key);
    let keys = keys.when(|field, _| !(at.sees("across") && field.tells_rows_apart() && !is_split(at)));
    let by = keys.when(|field, _| !(is_passive && field.is_flag())).or(column(at).expect(WISE)).map(Phrase::By);
    let per = at.expect(PER).next(key).map(Phrase::Per);
    // A row may stand for several people, as a restaurant's bill does.
    let per_row = at.expect(PER).next(rows).when(|(noun, _), _| !is_in(ONE_OF_A_PARTY, noun)).map(|_| Phrase::PerRow);
    let each_row = at
        .expect("for each|each|every|individual")
        .next(rows)
        .when(|_, _| !at.has_behind("many") || !at.scope().row_labels().is_empty())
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
                && column(end)
                    .when(|field, _| {
                        // Beside monthly charges, annual charges are not just any charges.
                        let is_alike = |other: &&Field| other.name.rsplit(' ').next() == field.name.rsplit(' ').next();
                        !at.scope().fields().iter().filter(is_alike).any(is_of_another)
                    })
                    .is_some()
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
    let having = at
        .choose(&[(HAVE, Link::Have), ("include|includes|included|contain|use|uses", Link::Have), (WITH, Link::With)])
        .maybe("a|an|any|some|both")
        .and(presence);
    // "With backup and tech support" names no groups.
    let also =
        at.expect("and").when(|(), _| at.has_behind("have|has|had|with|use|both") && !at.has_behind("by|per|each"));
    let also = also.map(|()| Link::And).maybe("a|an").and(presence).when(|(_, test), _| {
        test.field().is_some_and(|it| !it.is_number() || at.has_behind("many|percent|percentage|share"))
    });
    let having = having.cost(7).or(also.cost(2)).map(|(link, test)| vec![Phrase::Link(link), Phrase::Test(test)]);
    let ranges = time::range(at).or(numbered_range(at)).map(|(first, last)| one(Phrase::Range(first, last)));
    let the_rest = || [Phrase::Link(Link::Versus), Phrase::Rest];
    let rest = at.expect(VERSUS).or(at.expect("and|or")).maybe("for|in|among").expect(REST).map(|()| the_rest().into());
    let whether = at.expect(WHETHER).maybe("they|it|the").maybe_past(rows).maybe(BE).maybe(HAVE);
    let both_ways =
        whether.or(at.expect(WITH_AND_WITHOUT)).maybe(ARTICLE).next(|at| test(at).or(presence(at))).maybe("or not");
    let both_ways = both_ways.map(|test| [Phrase::Test(test)].into_iter().chain(the_rest()).collect());
    // "The average negative profit" both picks the rows and names what is measured.
    let is_measured = [MEAN, MEDIAN, SUM, HIGHEST, LOWEST].iter().any(|class| at.has_behind(class))
        && !at.has_behind("with|where|for|have|has");
    let signed = at.choose(&SIGNS).when(|_, _| is_measured).and(column).when(|(_, field), _| field.is_measure());
    let signed = signed.cost(1).map(|(sign, field)| {
        vec![Phrase::Test(Test::Compare(field.clone(), sign, Bound::Number(0.0))), Phrase::mention(field)]
    });
    // "Deaths by sex" asks how many, where "survival by sex" asks for a rate.
    let single = test(at).then(|test, end| {
        let is_counted = test.is_event()
            && (end.follows_plural() || end.follows("men|women"))
            && (at.follows("most|fewest|least") || (at.place == 0 && (end.sees(BY) || end.sees(PER))));
        // In "what share of nurses with a degree earn over 50k", the test starts with the main verb.
        let is_verb = at.sees(MEASURING)
            && matches!(test, Test::Compare(..) | Test::Between(..))
            && at.has_behind(SHARE)
            && !at.follows(RELATIVE)
            && !at.follows(WITH)
            && !at.follows(OF)
            && !at.follows("a|and|or");
        let lead = is_counted.then_some(Phrase::Count).or(is_verb.then_some(Phrase::Link(Link::Verb)));
        end.yields(lead.into_iter().chain([Phrase::Test(test)]).collect())
    });
    single.or(signed).or(apart).or(having).or(ranges).or(rest.cost(2)).or(both_ways).cost(cost::NAMED)
}
