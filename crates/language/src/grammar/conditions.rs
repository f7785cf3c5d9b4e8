//! Rules for the tests that pick out rows.

use vouch_query::plan::Comparison;
use vouch_query::roles::hints::GROUPING;
use vouch_query::{Type, Value, names};

use super::bounds::{bounded, is_before_a_measure};
use super::fields::{FEW_KINDS, column, rows};
use super::numbers::{limit, number, ordinal};
use super::parses::{At, Parses};
use super::time;
use crate::lexicon::thesaurus::{DESTINATIONS, ORIGINS};
use crate::question::{self, Bound, Field, Kind, Test};
use crate::scope::Sense;
use crate::text::{PAUSE, Word};
use crate::vocabulary::*;

/// What stands between the last two values of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joiner {
    Or,
    And,
    Versus,
}

/// Values of one field.
#[derive(Clone, Debug)]
pub struct Listed {
    pub field: Field,
    /// Each in all its spellings.
    pub values: Vec<Vec<Value>>,
    pub joiner: Joiner,
}

impl Listed {
    pub fn test(self) -> Test {
        Test::Is(self.field, self.values.concat())
    }
}

/// A list in a question holds no more values than this.
const MOST_LISTED: usize = 12;

/// A value that names its field, or with `of` one that needs that field beside it.
fn value<'a>(at: At<'a>, of: Option<&Field>) -> Parses<'a, (Field, Vec<Value>)> {
    // In "which countries are there" no word is a country's code, as it is in "country is are".
    let is_stated = at.follows("is|was|=|equals")
        || at.word().is_some_and(|word| word.text.len() == 1)
            && at
                .take(|_| Some(()))
                .when(|(), end| end.word().is_none_or(|next| is_function_word(&next.text) || next.text == PAUSE))
                .is_some();
    // "A different room" has an article, and no room `a`.
    let is_article = at
        .expect("a")
        .when(|(), end| [DISTINCT, MORE, LESS, MEAN, MEDIAN, SUM, HIGHEST, LOWEST].iter().any(|it| end.sees(it)))
        .is_some();
    let is_link = (!is_stated || is_article)
        && [IDLE, BE, HAVE, WITH, RELATIVE, PLACE, AMONG, OF, AND, OR, BY, PER].iter().any(|class| at.sees(class));
    // "By manager" asks for groups, even where no column has them and `manager` is a value.
    let is_key = |value: &Value| {
        let is_common = |word: &&Word| {
            let is_lower = !(value.to_string() + at.text().said(at.place..at.place + 1)).contains(char::is_uppercase);
            GROUPING.has(&word.text)
                || (is_lower && at.follows("by|per") && !names::is_plural(&word.text) && !at.sees("men|women"))
        };
        at.follows("by|per|each|which")
            && !(at.is_after(LINKING) || at.is_after(LIGHT) || at.starts_value())
            && at.word().filter(is_common).is_some()
    };
    let named = at.name(|sense| match sense {
        Sense::Value { field, values: value, needs_column }
            if !needs_column && of.is_none() && !is_key(&value[0])
                || of.is_some_and(|of| shows(of, field)) && !(*needs_column && is_link) =>
        {
            Some((field.clone(), value.clone()))
        }
        _ => None,
    });
    // `36 months`, for a value such as `term_36`.
    let in_unit = at.name(|sense| match sense {
        Sense::Value { field, values: value, .. } if of.is_none_or(|of| of == field) && at.word()?.number.is_some() => {
            Some((field.clone(), value.clone()))
        }
        _ => None,
    });
    let named = named.or(in_unit.expect("month|months|year|years").cost(1));
    let Some(field) = of else { return named };
    let answers = at.choose(&[(YES, &field.event), (NO, &field.absence)]).keep(|value| value.clone());
    let numbers = number(at).keep(|number| number.on_scale_of(field)).or(ordinal(at)
        .when(|_, _| !matches!(field.kind, Kind::Amount | Kind::Thing) && !field.is_continuous())
        .map(|place| place as f64)
        .cost(1));
    let numbers = numbers.when(|_, _| field.ty.is_number() && field.clock.is_none()).map(question::number);
    named.or(answers.or(numbers).map(|value| (field.clone(), vec![value])))
}

/// Is `part` the field, or one of the columns that show it, as a customer's name is?
fn shows(field: &Field, part: &Field) -> bool {
    field.expr == part.expr || field.shown.iter().any(|(_, expr)| *expr == part.expr)
}

fn values<'a>(at: At<'a>, of: Option<&Field>) -> Parses<'a, Listed> {
    let mut last = value(at, of).map(|(field, value)| Listed { field, values: vec![value], joiner: Joiner::Or });
    let mut all = last.clone();
    let joiners =
        [(OR, Joiner::Or), (", or", Joiner::Or), ("and|, and|,", Joiner::And), ("vs|versus|v", Joiner::Versus)];
    for _ in 1..MOST_LISTED {
        last = last.and(|at| at.choose(&joiners)).skip("the|in|from").then(|(listed, joiner), at| {
            let next = value(at, Some(&listed.field)).when(|(_, value), _| !listed.values.contains(value));
            next.map(|(_, value)| Listed { values: [&listed.values[..], &[value]].concat(), joiner, ..listed.clone() })
        });
        all = all.or(last.clone());
    }
    all
}

/// `West`, `the West region`, `region is West or East`, `4 or 6 doors`.
pub fn listed(at: At<'_>) -> Parses<'_, Listed> {
    let is_likely = |listed: &Listed| {
        let range = listed.field.range.unwrap_or((f64::MIN, f64::MAX));
        listed.values.iter().flatten().filter_map(Value::as_f64).all(|number| (range.0..=range.1).contains(&number))
    };
    let after_field = column(at).then(|field, at| {
        let is_stated = at.sees("is|are|was|were|=|equals|equal|of|exactly");
        // "Counties in Ohio" are not those named Ohio.
        if at.follows_plural() && at.maybe(BE).expect("in").is_some() && field.kind == Kind::Thing {
            return at.yields_each([]);
        }
        let listed = at.skip(COPULA).maybe(EQUAL).maybe("named|called").next(|at| values(at, Some(&field)));
        // "Sales of 2019" speaks of a year.
        let is_year = |listed: &Listed| {
            at.scope().clock.is_some() && listed.values.iter().flatten().any(time::is_year) && field.is_measure()
        };
        // In "store 7 sales" the number is the store's.
        let is_numbered = field.kind == Kind::Thing && !at.follows_plural() && number(at).is_some();
        listed.when(|listed, end| {
            let is_counted = field.ty.is_number()
                && !is_numbered
                && (is_before_a_measure(end, None)
                    || (field.kind == Kind::Thing && (rows(end).is_some() || column(end).is_some())));
            !is_year(listed)
                && !is_counted
                && (is_stated || !field.ty.is_number() || (!field.is_continuous() && is_likely(listed)))
        })
    });
    let may_start_value = at.name(|sense| matches!(sense, Sense::Value { .. }).then_some(())).is_some()
        || number(at).is_some()
        || ordinal(at).is_some()
        || at.sees(YES)
        || at.sees(NO);
    let before_field = at.yields(()).when(|(), _| may_start_value).next(At::fields_ahead).then(|field, _| {
        let listed = values(at, Some(&field)).maybe("of").past(|at| column(at).when(|other, _| *other == field));
        let is_count = |listed: &Listed| is_likely(listed) && !listed.values.iter().flatten().any(time::is_year);
        let is_ordinal = ordinal(at).is_some();
        listed
            .when(|listed, _| !field.ty.is_number() || is_ordinal || (field.is_number() && is_count(listed)))
            .cost(u32::from(field.is_number()) * 2)
    });
    let aged = at.expect("aged|ages").next(|at| values(at, None));
    let aged = aged.when(|listed, _| names::words(&listed.field.name).iter().any(|word| word == "age"));
    values(at, None).or(aged).or(after_field).or(before_field).or(directed(at))
}

/// `to Boston` means the destination, whichever column holds that value.
fn directed(at: At<'_>) -> Parses<'_, Listed> {
    let scope = at.scope();
    let ways = [
        ("to|into|arriving at|arriving in|bound for", true),
        ("from|out of|leaving|departing|departing from|departed from|left", false),
    ];
    at.choose(&ways).maybe("the").and(|at| values(at, None)).keep(|(is_to, listed)| {
        let (wanted, other) = if is_to { (DESTINATIONS, ORIGINS) } else { (ORIGINS, DESTINATIONS) };
        let is = |field: &Field, words: names::WordList| words.has_any(&names::words(&field.name));
        let twin = scope.fields().into_iter().find(|field| {
            is(field, if is(&listed.field, wanted) { other } else { wanted }) && field.ty == Type::Text
        })?;
        match (is(&listed.field, wanted), is(&listed.field, other)) {
            (true, _) => Some(listed),
            (_, true) => Some(Listed { field: twin, ..listed }),
            _ => None,
        }
    })
}

/// The rows that have some of a thing: a flag that is set, a count above zero, or any value but `none`.
pub fn presence(at: At<'_>) -> Parses<'_, Test> {
    let is_recorded = |end: At<'_>| end.sees(RECORDED) || end.follows(RECORDED);
    let named =
        column(at).then(|field, end| end.yields((field.is_measure() && field.has_gaps && is_recorded(end), field)));
    named.keep(|(is_recorded, field)| match (&field.absence, field.range) {
        _ if field.is_flag()
            || (!field.is_number() && field.affirmation.is_none() && at.word()?.text.ends_with("ed")) =>
        {
            None
        }
        _ if is_recorded => Some(Test::Missing(field).negated()),
        _ if let Some(yes) = &field.affirmation => Some(Test::Is(field.clone(), vec![yes.clone()])),
        (Some(none), _) => Some(Test::Is(field.clone(), vec![none.clone()]).negated()),
        (_, Some((0.0, _))) if field.is_number() => Some(Test::Compare(field, Comparison::Greater, Bound::Number(0.0))),
        _ => None,
    })
}

fn flag(at: At<'_>) -> Parses<'_, Test> {
    let set = column(at).when(|field, _| field.is_yes_or_no() && !at.sees("gender|sex"));
    // Those who "were refused credit" are not those who were refused and have credit.
    let is_passive = at.follows("was|were|been|got") && at.word().is_some_and(|word| word.text.ends_with("ed"));
    let has_object =
        |end| column(end).when(|field, after| field.is_flag() && !after.follows_plural() && rows(after).is_empty());
    let set = set.when(|_, end| !is_passive || has_object(end).is_empty()).keep(|field| Test::event(&field));
    let unset = at.name(|sense| if let Sense::Opposite(field) = sense { Test::event(field) } else { None });
    set.or(unset.map(Test::negated))
}

fn missing(at: At<'_>) -> Parses<'_, Test> {
    let states = [(MISSING, true), (KNOWN, false), ("no recorded|no known|no value for", true)];
    let before = at
        .choose(&states)
        .skip("a|an|the|their|value|values|data|for|in|of|are|there")
        .and(column)
        .maybe("value|values");
    let after = column(at).skip(COPULA).maybe("values|value").skip(COPULA).and(|at| {
        at.choose(&states[..2])
            .when(|is_missing, _| *is_missing || at.follows(COPULA))
            .or(at.expect("not").expect(MISSING).map(|()| false))
    });
    // With no value that says none, "no composer" can only be a gap.
    let none = at.expect("no|without|without a|without an").next(column);
    let none = none.when(|field, _| {
        let has_no_zero = field.is_measure() && field.range.is_some_and(|(least, _)| least > 0.0);
        field.has_gaps
            && (has_no_zero || (field.ty == Type::Text && field.absence.is_none() && field.distinct > FEW_KINDS))
    });
    let tests =
        before.or(none.map(|field| (true, field))).or(after.map(|(field, is_missing)| (is_missing, field))).cost(1);
    tests.map(|(is_missing, field)| if is_missing { Test::Missing(field) } else { Test::Missing(field).negated() })
}

fn containing(at: At<'_>) -> Parses<'_, Test> {
    let quoted = |at| At::take(at, |word| word.is_quoted.then_some(()));
    column(at).maybe("that").expect(CONTAINS).maybe("the word").then(|field, start| {
        let (mut run, mut ends) =
            (quoted(start), start.take(|word| (!word.is_quoted && !is_keyword(&word.text)).then_some(())));
        while !run.is_empty() {
            ends = ends.or(run.clone().when(|(), end| quoted(end).is_empty()));
            run = run.next(quoted);
        }
        let is_text = field.ty == Type::Text && field.kind != Kind::Moment;
        ends.when(|(), _| is_text)
            .then(|(), end| end.yields(Test::Contains(field.clone(), start.said_up_to(end).into())))
    })
}

/// A test with no `not` or `or` around it.
fn simple(at: At<'_>) -> Parses<'_, Test> {
    let any_of = listed(at).keep(|listed| (listed.joiner == Joiner::Or).then(|| listed.test()));
    any_of.or(flag(at)).or(bounded(at)).or(missing(at)).or(containing(at)).or(time::test(at))
}

/// In "all regions but West" the `but` leaves out.
pub fn is_all_but(at: At<'_>) -> bool {
    at.is_after("all|every|any|each|everything|everyone|anything|anyone|everywhere") && !at.sees("but not|but only")
}

/// Does a word that has other uses leave something out here?
pub fn is_leaving_out(at: At<'_>) -> bool {
    let is_command = at.sees("drop|dropping") && at.follows(",|we|you|i|and|but");
    is_command
        || (at.sees("minus|less")
            && at.follows_field(|field| field.is_measure())
            && !at.has_behind("is|are|was|were|do|does|did"))
}

/// "Not female managers" and "without a pool and a garage" may deny one thing or both.
fn may_deny_more(start: At<'_>, end: At<'_>) -> bool {
    let is_kind = |sense: &Sense| matches!(sense, Sense::Value { needs_column: false, .. });
    let next = end.expect("and").maybe(ARTICLE).next(|at| flag(at).or(presence(at)));
    let is_listed = next.when(|_, end| {
        end.is_at_end()
            || end.word().is_some_and(|word| is_function_word(&word.text)) && !end.sees(OF) && limit(end).is_empty()
    });
    (start.sees("not") && end.name(|sense| is_kind(sense).then_some(())).is_some())
        || (!start.sees("non|zero") && is_listed.is_some())
}

fn denied(at: At<'_>) -> Parses<'_, Test> {
    let target = |at| simple(at).or(listed(at).keep(|listed| (listed.joiner == Joiner::And).then(|| listed.test())));
    let not = at
        .expect(NOT)
        .skip(DENIED)
        .maybe_past(|at| at.expect(LIGHT).or(at.expect(LINKING)).or(at.expect(BE)).skip(DENIED))
        .next(|at| target(at).or(presence(at).cost(1)))
        .when(|_, end| !may_deny_more(at, end) && at.expect("no|zero").expect(PLACE).is_empty())
        .map(Test::negated);
    let neither = at.expect(NOT).skip(DENIED).next(simple).expect(OR).skip(DENIED).and(simple);
    let neither = neither.when(|(a, b), _| !a.tests_same_as(b)).map(|(a, b)| Test::All(vec![a.negated(), b.negated()]));
    let not_on_field = column(at).skip(COPULA).expect("not|!=|other than|not equal to").skip(COPULA);
    // In "price other than in 2009" the number is no price.
    let own_values = |field: Field, at| {
        let is_year = |listed: &Listed| {
            field.is_measure() && At::scope(at).clock.is_some() && listed.values.iter().flatten().any(time::is_year)
        };
        values(at, Some(&field)).when(|listed, _| !is_year(listed))
    };
    let not_on_field = not_on_field.then(own_values).map(|listed| listed.test().negated());
    let leaving_out = |at| {
        At::expect(at, EXCEPT)
            .or(at.expect("leave out"))
            .or(at.expect("drop|dropping").when(|(), _| is_leaving_out(at)))
            .or(at.expect("but").when(|(), _| is_all_but(at)))
            .skip(DENIED)
    };
    let except = leaving_out(at).maybe_past(|at| rows(at).skip("in|from|with|the|a")).next(target);
    let of_field = column(at).past(leaving_out).then(own_values).map(Listed::test);
    let except = except.or(of_field.when(|test, _| test.field().is_some_and(|field| field.ty.is_number())));
    not.or(neither.cost(1)).or(not_on_field).or(except.map(|test| Test::Except(Box::new(test))))
}

pub fn test(at: At<'_>) -> Parses<'_, Test> {
    let one = |at| simple(at).or(denied(at));
    let first = one(at);
    let either = first.clone().expect(OR).skip("a|an|the|in|are|is|were|was|have|has|had|with").and(one);
    // "Not A or B" denies both, and a list of values is read as one.
    let either = either.when(|(a, b), _| match a {
        _ if at.sees(NOT) => false,
        Test::Not(_) | Test::Except(_) => false,
        Test::Is(..) => !a.tests_same_as(b),
        _ => true,
    });
    let some = at.yields(()).when(|(), _| at.follows(HAVE) || at.follows(WITH)).next(presence).expect(OR).and(presence);
    first.or(either.or(some).map(|(a, b)| Test::Any(vec![a, b])).cost(2))
}
