//! Rules for years, months, days and the spans that they make.

use chrono::{Datelike, NaiveDate};
use vouch_query::Value;
use vouch_query::calendar::{MONTHS, Period, WEEKDAYS};
use vouch_query::plan::{Comparison, Grain, Part};

use super::fields::{GRAINS, column, dated};
use super::numbers::{ordinal, whole};
use super::parses::{At, Parses};
use crate::question::{Bound, Clock, Span, Test};
use crate::text::iso_date;
use crate::vocabulary::*;

/// Four digits in this range are a year.
const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2199.0;

/// The place from 0 of a name, in full, in the plural or cut to three letters or more.
fn place_among(names: &[&str], word: &str) -> Option<usize> {
    let starts = |name: &str, word: &str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let is_name =
        |name: &&str| starts(name, word) || word.strip_suffix('s').is_some_and(|one| name.eq_ignore_ascii_case(one));
    names.iter().position(is_name).filter(|_| word.len() >= 3)
}

fn quarter_number(word: &str) -> Option<u32> {
    word.strip_prefix('q')?.parse().ok().filter(|quarter| (1..=4).contains(quarter))
}

pub fn is_calendar_word(word: &str) -> bool {
    place_among(&MONTHS, word).or(place_among(&WEEKDAYS, word)).is_some()
        || iso_date(word).is_some()
        || quarter_number(word).is_some()
}

pub fn is_year(value: &Value) -> bool {
    matches!(value, Value::Int(year) if YEARS.contains(&(*year as f64)))
}

fn year(at: At<'_>) -> Parses<'_, i32> {
    let digits = at.take(|word| word.number.filter(|year| word.text.len() == 4 && YEARS.contains(year)));
    digits.when(|_, _| !at.word_before().is_some_and(|word| is_in(CURRENCY, &word.text))).map(|year| year as i32)
}

/// From 1.
fn month(at: At<'_>) -> Parses<'_, u32> {
    at.maybe("the month of|month of")
        .next(|at| at.take(|word| place_among(&MONTHS, &word.text).map(|place| place as u32 + 1)))
}

fn quarter(at: At<'_>) -> Parses<'_, u32> {
    let spelled =
        ordinal(at).or(at.expect("last|final").map(|()| 4).when(|_, at| at.sees("quarter of"))).expect("quarter");
    at.take(|word| quarter_number(&word.text)).or(spelled.keep(|place| (place <= 4).then_some(place as u32)))
}

fn months_from(year: i32, month: u32, length: i64) -> Option<Period> {
    let start = NaiveDate::from_ymd_opt(year, month, 1)?;
    Some(Period { start, end: Grain::Month.add(start, length) })
}

/// `2019`, `March 2019`, `Q1 of last year`, `4 March 2019`, `the 1990s`.
fn named_period(at: At<'_>) -> Parses<'_, Period> {
    let today = at.scope().today;
    let of_year = |at| {
        let relative = |at| At::choose(at, &[("this year", today.year()), ("last year", today.year() - 1)]);
        At::maybe(at, "of|,|in").next(|at| year(at).or(relative(at)))
    };
    let day = |at| whole(at).maybe(ORDINAL_ENDING).map(|day| day as u32);
    let dates = month(at).and(day).or(day(at).maybe(OF).and(month).map(|(day, month)| (month, day))).and(of_year);
    let dates =
        dates.keep(|((month, day), year)| Some(Period::of(Grain::Day, NaiveDate::from_ymd_opt(year, month, day)?)));
    let halves = at.choose(&[("first", 1), ("second", 7)]).expect(HALF).map(|month| (month, 6));
    let parts = month(at).map(|month| (month, 1)).or(quarter(at).map(|quarter| (quarter * 3 - 2, 3))).or(halves);
    let parts = parts.and(of_year).or(year(at).and(quarter).map(|(year, quarter)| ((quarter * 3 - 2, 3), year)));
    let iso = at.take(|word| {
        Some(Period::of(if word.text.len() == 7 { Grain::Month } else { Grain::Day }, iso_date(&word.text)?))
    });
    let years = at.maybe("year|calendar year").next(year).unless_before("s").keep(|year| months_from(year, 1, 12));
    let decades = year(at).expect("s").keep(|year| months_from(year, 1, 120).filter(|_| year % 10 == 0));
    // "The 80s", where the data has only one such decade.
    let tens = whole(at)
        .expect("s")
        .when(|tens, _| tens % 10 == 0 && *tens < 100 && at.follows("in|during|for|of") && at.is_after("the"));
    let decades = decades.or(tens.keep(|tens| {
        let held = [1800, 1900, 2000].into_iter().filter_map(|century| months_from(century + tens as i32, 1, 120));
        let covered = at.scope().clock.as_ref()?.covered?;
        itertools::Itertools::exactly_one(held.filter(|decade| decade.overlap(covered).is_some())).ok()
    }));
    dates.or(parts.keep(|((month, length), year)| months_from(year, month, length))).or(iso).or(years).or(decades)
}

/// `last month` is the calendar's, and `the latest month` the data's.
fn relative_period<'a>(at: At<'a>, clock: &Clock) -> Parses<'a, Period> {
    let today = at.scope().today;
    let grain = |at| At::choose(at, &GRAINS).when(|_, _| !At::sees(at, "date|dates"));
    let back = |grain: Grain, from: NaiveDate, count: u64| {
        let last = Period::of(grain, from);
        Period { start: grain.add(last.start, 1 - count as i64), end: last.end }
    };
    let this = at.expect(THIS).next(grain).map(|grain| Period::of(grain, today));
    let count = |at| whole(at).or(At::yields(at, 1));
    // Days are counted up to today, and longer periods up to the last whole one.
    let last =
        at.expect(LAST).next(count).and(grain).unless_before("of").unless_before(OF_THE_DATA).map(|(count, grain)| {
            back(grain, if grain == Grain::Day && count > 1 { today } else { grain.add(today, -1) }, count)
        });
    let latest = at
        .expect("latest|most recent|final")
        .next(count)
        .and(grain)
        .or(at.expect(LAST).next(count).and(grain).expect(OF_THE_DATA))
        .when(|_, _| clock.is_covered_exactly || clock.year.is_some());
    let latest = latest.keep(|(count, grain)| {
        Some(back(grain, clock.covered.filter(|_| clock.is_covered_exactly || grain == Grain::Year)?.last_day(), count))
    });
    let ago =
        whole(at).and(grain).expect(AGO).map(|(count, grain)| Period::of(grain, grain.add(today, -(count as i64))));
    let days =
        at.choose(&[(TODAY, 0), (YESTERDAY, -1)]).map(|days| Period::of(Grain::Day, Grain::Day.add(today, days)));
    let so_far = at.expect(YEAR_TO_DATE).map(|()| Period::of(Grain::Year, today).through(today));
    this.or(last).or(latest).or(ago).or(days).or(so_far)
}

fn period<'a>(at: At<'a>, clock: &Clock) -> Parses<'a, Period> {
    at.maybe("the").next(|at| named_period(at).or(relative_period(at, clock))).when(|period, _| clock.resolves(*period))
}

/// The date that the words here name, or else the main one.
fn clock(at: At<'_>) -> Parses<'_, Clock> {
    let by_verb = dated(at).keep(|field| field.clock.clone());
    let named = column(at).keep(|field| field.clock.clone()).skip("is|was|=|of").or(by_verb).maybe(PLACE);
    // In "by quarter in 2005" the name is that of the groups.
    let named = named.when(|_, _| !at.follows("by|per|each|every|which"));

    named.or(at.yields_each(at.scope().clock.clone()).cost(1))
}

fn span<'a>(at: At<'a>, clock: &Clock) -> Parses<'a, Span> {
    let scope = at.scope();
    let after = |period: Period| Period::of(period.grain().unwrap_or(Grain::Day), period.end);
    let point = |at| {
        period(at, clock)
            .or(month(at).keep(|month| scope.latest_month(month)).cost(1).when(|period, _| clock.resolves(*period)))
    };
    let leads = [(SINCE, 0), (">=", 0), (AFTER, 1), (">", 1), (BEFORE, 2), ("<", 2), (UNTIL, 3), ("<=", 3)];
    let trailing =
        period(at, clock).and(|at| at.choose(&[(OR_LATER, 0), (OR_EARLIER, 3)])).map(|(period, side)| (side, period));
    // "The year before 1950" is one year.
    let is_adjacent = at.follows("year|month|day|week|quarter") && at.is_after("the") && at.sees("before|after");
    let onward = period(at, clock).expect("on").when(|_, end| at.follows("from") && (end.is_at_end() || end.sees(BY)));
    let open =
        at.choose(&leads).when(|_, _| !is_adjacent).and(point).or(trailing).or(onward.map(|period| (0, period))).map(
            |(side, period)| match side {
                0 => Span::Since(period),
                1 => Span::Since(after(period)),
                2 => Span::Before(period),
                _ => Span::Before(after(period)),
            },
        );
    period(at, clock).map(Span::In).or(open)
}

/// Months, quarters and weekdays of any year.
fn recurring(at: At<'_>) -> Parses<'_, Test> {
    let scope = at.scope();
    let weekday = |at| At::take(at, |word| place_among(&WEEKDAYS, &word.text).map(|place| vec![place]));
    let weekdays = weekday(at).or(at.choose(&[(WEEKEND, vec![5, 6]), (WORKDAYS, vec![0, 1, 2, 3, 4])]).cost(4));
    let places = weekdays
        .map(|places| (Part::Weekday, places))
        .or(month(at).map(|month| (Part::Month, vec![month as usize - 1])));
    let quarters = quarter(at).map(|quarter| (Part::Month, (quarter as usize * 3 - 3..quarter as usize * 3).collect()));
    let tests = places.or(quarters.cost(2)).keep(|(part, places)| {
        let field = scope.part(part)?;
        let values = places.iter().filter_map(|place| field.calendar.get(*place)).filter(|value| !value.is_null());
        let values: Vec<Value> = values.cloned().collect();
        (!values.is_empty()).then_some(Test::Is(field, values))
    });
    let day = |at| whole(at).maybe(ORDINAL_ENDING);
    let dates =
        month(at).and(day).or(day(at).maybe(OF).and(month).map(|(day, month)| (month, day))).keep(|(month, day)| {
            let (months, days) = (scope.part(Part::Month)?, scope.part(Part::Day).filter(|_| day <= 31)?);
            let month = months.calendar.get(month as usize - 1)?.clone();
            Some(Test::All(vec![Test::Is(months, vec![month]), Test::Is(days, vec![Value::Int(day as i64)])]))
        });
    let of_quarters = quarter(at).when(|_, _| scope.part(Part::Month).is_none());
    let of_quarters =
        of_quarters.keep(|place| Some(Test::Is(scope.part(Part::Quarter)?, vec![Value::Int(place.into())])));
    tests.or(dates).or(of_quarters.cost(2)).cost(3)
}

/// `at 9 am`, `after 6 pm`, `6 pm or later`. The hour from six to seven is after six.
fn time_of_day(at: At<'_>) -> Parses<'_, Test> {
    let hour = |at| {
        let halves = whole(at).when(|hour, _| *hour <= 12).and(|at| at.choose(&[("am", 0), ("pm", 12)]));
        halves.map(|(hour, half)| (hour % 12 + half) as f64)
    };
    let leading = at.choose(&[(AFTER, Comparison::AtLeast), (BEFORE, Comparison::Less)]).and(hour);
    let trailing =
        hour(at).and(|at| at.expect(OR_LATER).map(|()| Comparison::AtLeast).or(at.yields(Comparison::Equal)));
    // "From 6 pm" and "until 6 pm" name no single hour.
    let trailing = trailing.when(|(_, comparison), _| *comparison != Comparison::Equal || at.follows("at"));
    leading.or(trailing.map(|(hour, comparison)| (comparison, hour))).keep(|(comparison, hour)| {
        let field = at.scope().part(Part::Hour).filter(|field| field.range.is_none_or(|(_, most)| most > 12.0))?;
        Some(Test::Compare(field, comparison, Bound::Number(hour)))
    })
}

/// The current value of a stock is that of the data's last period.
fn current(at: At<'_>) -> Parses<'_, Test> {
    let scope = at.scope();
    let of_stock = at.expect(CURRENT).when(|(), end| {
        let stock = end.maybe("total|number of").next(column).when(|field, _| scope.is_stock(field));
        stock.is_some() && column(at).is_empty()
    });
    of_stock.keep(|()| {
        let clock = scope.clock.clone().filter(|clock| clock.is_covered_exactly)?;
        let last = Period::of(clock.finest, clock.covered?.last_day());
        Some(Test::During(Box::new(clock), Span::In(last)))
    })
}

/// A list in a question names no more periods than this.
const MOST_LISTED: usize = 6;

/// One test of time, or a choice of them: `June, July or August`.
pub fn test(at: At<'_>) -> Parses<'_, Test> {
    let first = one_test(at);
    let (mut listed, mut all) = (first.clone().when(|_, _| at.has_ahead("or")).map(|test| vec![test]), first);
    for _ in 1..MOST_LISTED {
        let longer = |joiner| {
            let next = listed
                .clone()
                .expect(joiner)
                .and(one_test)
                .when(|(tests, next), _| tests.iter().all(|it| it.excludes(next)));
            next.map(|(tests, next)| [tests, vec![next]].concat())
        };
        all = all.or(longer("or|, or").map(Test::either));
        listed = longer(",");
    }
    all
}

fn one_test(at: At<'_>) -> Parses<'_, Test> {
    let spans = clock(at).then(|clock, at| span(at, &clock).map(|span| Test::During(Box::new(clock.clone()), span)));
    spans.or(recurring(at)).or(time_of_day(at)).or(current(at))
}

/// `from 2018 to 2020`, `between March and June 2019`, `June to August`.
pub fn range(at: At<'_>) -> Parses<'_, (Test, Test)> {
    let joined =
        |at| At::expect(at, "between").map(|()| UP_TO).or(At::maybe(at, "from").map(|()| "to|through|until|till|thru"));
    let periods = clock(at).and(joined).then(|(clock, joiner), at| {
        let both = period(at, &clock).expect(joiner).and(|at| period(at, &clock));
        let shared_year = month(at).expect(joiner).and(|at| period(at, &clock)).keep(|(month, last)| {
            Some((months_from(last.start.year(), month, 1)?, last)).filter(|_| last.grain() == Some(Grain::Month))
        });
        let during = |period| Test::During(Box::new(clock.clone()), Span::In(period));
        both.or(shared_year)
            .when(|(first, last), _| first.start < last.start)
            .map(|(first, last)| (during(first), during(last)))
    });
    let recurring = joined(at).then(|joiner, at| recurring(at).expect(joiner).and(recurring));
    periods.or(recurring.when(|(first, last), _| first.tests_same_as(last) && matches!(first, Test::Is(..))))
}
