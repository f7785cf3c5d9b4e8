//! Rules for the things that a question names.

use std::rc::Rc;

use vouch_query::plan::{Grain, Part};
use vouch_query::roles::hints::RESULTS;
use vouch_query::{Type, Unit, names};

use super::numbers::{is_in_unit, needs_stating, unit};
use super::parses::{At, Parses};
use super::phrase::Mention;
use crate::lexicon::thesaurus;
use crate::question::{Facts, Field, Kind, Statistic};
use crate::scope::Sense;
use crate::text::Word;
use crate::vocabulary::*;

pub const GRAINS: [(&str, Grain); 5] =
    [(DAY, Grain::Day), (WEEK, Grain::Week), (MONTH, Grain::Month), (QUARTER, Grain::Quarter), (YEAR, Grain::Year)];

/// Passing over a word beside a name costs this much, so that a column of that whole name comes first.
const IDLE_WORD: u32 = 3;

fn named_field(at: At<'_>) -> Parses<'_, Field> {
    at.name(|sense| if let Sense::Field(field) = sense { Some(field.clone()) } else { None })
}

/// A column with no more values than this may be called a type, a level or a status.
pub const FEW_KINDS: u64 = 40;
/// So many words at most stand before a name: "square feet of".
const MOST_QUALIFIERS: usize = 3;

/// A column, with any words around it that add nothing: `product category`, `education level`, `weight in grams`.
pub fn column(at: At<'_>) -> Parses<'_, Field> {
    let named = named_field(at).or(qualified(at).cost(IDLE_WORD));
    named.clone().or(named.then(|field, at| trailing(at, &field).map(|()| field.clone())).cost(IDLE_WORD))
}

fn qualified(at: At<'_>) -> Parses<'_, Field> {
    if !at.nears_field(MOST_QUALIFIERS) || at.word().is_some_and(|word| is_function_word(&word.text)) {
        return at.yields_each([]);
    }
    // Words that say what the table is about, and that name nothing in it.
    let about = |at| {
        let is_about = |word: &Word| thesaurus::is_qualifier(&word.text) || At::scope(at).is_named_after(&word.text);
        At::take(at, |word| {
            (is_about(word)
                && named_field(at).is_empty()
                && at.name(|sense| matches!(sense, Sense::Value { .. }).then_some(())).is_empty())
            .then_some(())
        })
    };
    let of_table = about(at)
        .maybe_past(about)
        .next(named_field)
        .when(|field, _| (field.kind != Kind::Thing || field.name.ends_with("title")) && !field.is_inherited);
    // "Customer segment" is the segment, and "artist name" the name in that table.

    let owners = named_field(at).when(|owner, end| {
        !end.follows_plural() && (owner.kind == Kind::Thing || thesaurus::is_qualifier(&owner.name)) && !owner.is_flag()
    });
    let of_owner = owners.and(named_field).keep(|(owner, field)| {
        let table = |field: &Field| field.column.as_ref().map(|at| at.table.clone());
        let is_own = if owner.is_inherited { table(&owner) == table(&field) } else { !field.is_inherited };
        (is_own
            && owner.expr != field.expr
            && (owner.is_inherited || (!field.is_number() && field.kind != Kind::Thing)))
            .then_some(field)
    });
    let of_units = unit(at).then(|unit, at| {
        let is_joined = at.sees(OF);
        at.maybe(OF)
            .next(named_field)
            .when(|field, _| field.is_number() && is_in_unit(field, unit).unwrap_or(is_joined))
    });
    let of_rows = rows(at)
        .when(|(_, is_plural), _| !is_plural)
        .next(named_field)
        .when(|field, _| !field.is_inherited && !field.is_number() && field.kind != Kind::Thing);
    of_table.or(of_rows).or(of_owner).or(of_units)
}

fn trailing<'a>(at: At<'a>, field: &Field) -> Parses<'a, ()> {
    let is_other_name = at.sees_close_name(field);
    let words = match field.kind {
        _ if field.is_flag()
            && at.sees(AFTER_FLAG)
            && (!is_other_name || at.is_after("with|without|have|has|no|a|in")) =>
        {
            at.expect(AFTER_FLAG)
        }
        Kind::Category if field.name == "age" => at.expect(AFTER_NAME),
        _ if is_other_name || (field.is_money() && at.sees(NOT_OF_MONEY)) => at.yields_each([]),
        Kind::Level => at
            .expect(AFTER_NUMBER)
            .or(at.expect("price|prices"))
            .or(at.expect("type").when(|(), _| !field.is_continuous())),
        // The claim amount is not the number of claims.
        Kind::Amount
            if RESULTS.has(&field.name) && !at.follows_plural() && at.sees("amount|amounts|value|values|size") =>
        {
            at.yields_each([])
        }
        Kind::Amount => at.expect(AFTER_NUMBER),
        Kind::Category if field.distinct <= FEW_KINDS || at.sees("airport|airports") => {
            at.expect(AFTER_NAME).or(at.expect(NAME))
        }
        _ => at.expect(NAME),
    };
    let name = names::words(&field.name);
    // A count of deaths is not a death rate, but a level with decimals can be called a rate.
    let is_rate = field.kind == Kind::Level && field.ty == Type::Decimal && !thesaurus::MONEY.has_any(&name);
    let is_duration = field.is_measure() && name.last().is_some_and(|last| thesaurus::DURATIONS.has(last));
    let measured = at.choose(&[("rate|rates", is_rate), ("time|times", is_duration)]);
    let measured = measured.keep(|fits| (fits && !is_other_name).then_some(()));
    // In "the highest sales day" the day is what is asked for.
    let may_be_unit = !is_other_name && !at.sees("day|days|month|months|person|people");
    let in_unit = at
        .maybe("in")
        .next(unit)
        .when(|unit, _| is_in_unit(field, *unit).unwrap_or(may_be_unit && !needs_stating(*unit)));
    words.or(measured).or(in_unit.map(|_| ()).or(at.expect("in").expect(MONEY)).when(|(), _| field.is_number()))
}

/// A period or a part of the calendar, of the date that is named or else the main one.
fn time_key(at: At<'_>) -> Parses<'_, Field> {
    let scope = at.scope();
    let parts = [
        (WEEKDAY, Part::Weekday),
        (HOUR, Part::Hour),
        (MONTH_OF_YEAR, Part::Month),
        (QUARTER_OF_YEAR, Part::Quarter),
        (DAY_OF_MONTH, Part::Day),
    ];
    // "Which day of the year" asks for no year.
    let before = &at.text().words[..at.place];
    let is_cycle = matches!(before, [.., part, of, the] if of.text == "of" && the.text == "the"
        && [DAY, WEEK].iter().any(|class| is_in(class, &part.text)));
    let own_month = |grain| scope.part(Part::Month).filter(|month| grain == Grain::Month && month.column.is_some());
    let of_main = at
        .choose(&GRAINS)
        .when(|grain, _| !(*grain == Grain::Year && is_cycle))
        .keep(|grain| own_month(grain).or_else(|| scope.period(grain)))
        .or(at.choose(&parts).keep(|part| scope.part(part)))
        .or(at.expect(DECADE).keep(|()| Some(scope.clock.as_ref()?.decade())));
    let of_named = at
        .choose(&GRAINS)
        .expect(OF)
        .maybe(ARTICLE)
        .and(column)
        .keep(|(grain, date)| date.clock.as_ref()?.period(grain));
    // Where several columns hold years, their names must settle it.
    of_main.when(|field, _| field.clock.is_none() || scope.rival_years(at.text()).is_empty()).or(of_named).cost(2)
}

/// What is computed from two columns in each row.
fn derived(at: At<'_>) -> Parses<'_, Field> {
    let numbers = |at| column(at).when(|field, _| field.is_measure());
    let signs = [(PLUS, "plus"), (MINUS, "minus"), (TIMES, "times")];
    let sum = numbers(at).and(|at| at.choose(&signs)).and(numbers).map(|((a, sign), b)| {
        let (x, y) = (a.expr.clone(), b.expr.clone());
        let expr = match sign {
            "plus" => x + y,
            "minus" => x - y,
            _ => x * y,
        };
        let kind = if a.kind == Kind::Amount || b.kind == Kind::Amount { Kind::Amount } else { Kind::Level };
        let unit = if a.unit == b.unit && sign != "times" { a.unit.clone() } else { Unit::Plain };
        let is_inherited = a.is_inherited && b.is_inherited;
        Rc::new(Facts {
            unit,
            is_inherited,
            ..Facts::derived(format!("{} {sign} {}", a.name, b.name), kind, expr, Type::Decimal)
        })
    });
    let dates = |at| At::maybe(at, ARTICLE).next(column).when(|field, _| field.kind == Kind::Moment);
    let days = at.expect("days|time|number of days").expect(BETWEEN).next(dates).expect(UP_TO).and(dates).map(
        |(start, end)| {
            let name = format!("time from {} to {}", start.name, end.name);
            let facts =
                Facts::derived(name, Kind::Level, start.expr.clone().days_until(end.expr.clone()), Type::Decimal);
            Rc::new(Facts {
                unit: Unit::Named("days".into()),
                is_inherited: start.is_inherited && end.is_inherited,
                ..facts
            })
        },
    );
    sum.or(days)
}

pub fn field(at: At<'_>) -> Parses<'_, Field> {
    // "Paid by the hour" names no groups.
    let follows_the = at.word_before().is_some_and(|word| word.text == "the");
    if follows_the && at.follows("by") && at.sees("hour|day|week|month|year") && at.has_behind("paid|billed|charged") {
        return at.yields_each([]);
    }
    column(at).or(time_key(at)).or(derived(at))
}

pub fn mention(at: At<'_>) -> Parses<'_, Mention> {
    let hints = [
        ("total|number|sum", Statistic::Sum),
        (MEAN, Statistic::Mean),
        ("maximum|max", Statistic::Max),
        ("minimum|min", Statistic::Min),
    ];
    let hint = hints.into_iter().find(|(class, _)| at.sees(class)).map(|(_, statistic)| statistic);
    // In "how many were sold" the verb measures nothing.
    let is_passive = at.word_before().is_some_and(|word| is_in(BE, &word.text)) && at.sees(LIGHT);
    // "What percentage of bills" counts them, where a bill is a row as well as a column.
    let is_rows = at.follows(OF)
        && at.has_behind(SHARE)
        && !at.has_behind("total|sum")
        && rows(at)
            .when(|(noun, is_plural), _| {
                *is_plural && noun != "sale" && !thesaurus::HEAD_COUNTS.has(&names::plural(noun))
            })
            .is_some();
    field(at)
        .when(|_, end| !is_rows || end.place == at.place + 1)
        .cost(if is_passive || is_rows { IDLE_WORD + 1 } else { 0 })
        .then(|field, end| {
            let last = end.word_before().map_or("", |word| word.text.as_str());
            let hint = match last {
                _ if !field.is_number() => None,
                _ if hint.is_some() && end.place > at.place + 1 => hint,
                "high" => Some(Statistic::Max),
                "low" => Some(Statistic::Min),
                _ => {
                    (field.ty == Type::Integer && (RESULTS.has(last) || last == "population")).then_some(Statistic::Sum)
                }
            };
            let is_single = thesaurus::SINGLE_SUMS.has(last);
            end.yields(Mention { hint, field, is_single, is_plural: end.follows_plural() })
        })
}

/// A verb that says which date is meant: `shipped`.
pub fn dated(at: At<'_>) -> Parses<'_, Field> {
    at.name(|sense| if let Sense::Dated(field) = sense { Some(field.clone()) } else { None })
}

/// A noun for the rows, and whether it is in the plural.
pub fn rows(at: At<'_>) -> Parses<'_, (String, bool)> {
    let noun = |at| At::name(at, |sense| if let Sense::Rows(noun) = sense { Some(noun.clone()) } else { None });
    // "Taxi trips" are all the trips of a table of that name.
    let is_about = |word: &Word| is_in("menu|trading", &word.text) || at.scope().is_named_after(&word.text);
    let about = at.take(|word| (is_about(word) && at.name(|_| Some(())).is_empty()).then_some(()));
    // "Three times higher" counts nothing, and tips that "come from" somewhere may be their sum.
    let is_other = |end: At<'_>| {
        (at.sees("times") && [MORE, LESS, "as"].iter().any(|class| end.sees(class)))
            || (end.sees("come|comes|came") && named_field(at).when(|field, _| field.kind == Kind::Amount).is_some())
    };
    noun(at)
        .or(about.next(noun).cost(IDLE_WORD))
        .when(|_, end| !is_other(end))
        .then(|noun, end| end.yields((noun, end.follows_plural())))
}

/// An adjective of this degree: the field that it measures, and whether more of it is more of that.
pub fn adjective(at: At<'_>, wanted: usize) -> Parses<'_, (Field, bool)> {
    at.name(|sense| match sense {
        Sense::Adjective { field, degree, rises } if *degree == wanted => Some((field.clone(), *rises)),
        _ => None,
    })
}

/// `heavier`, `more expensive`, `less expensive`.
pub fn comparative(at: At<'_>) -> Parses<'_, (Field, bool)> {
    let graded = at.choose(&[("more", true), ("less", false)]).and(|at| adjective(at, 0));
    adjective(at, 1).or(graded.map(|(is_more, (field, rises))| (field, is_more == rises)))
}
