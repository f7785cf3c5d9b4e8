//! Rules for the small words between phrases.

use vouch_query::plan::Grain;

use super::conditions::{is_all_but, test};
use super::fields::{GRAINS, column, rows};
use super::idle::{asides, idle, is_asked_for, is_opening, verbs};
use super::numbers::number;
use super::parses::{At, Parses};
use super::{Cue, Link, Phrase, Phrases, cost, one, time};
use crate::question::Kind;
use crate::scope::Sense;
use crate::text::PAUSE;
use crate::vocabulary::*;

pub fn links(at: At<'_>) -> Phrases<'_> {
    // `US` and `OR` are values, and a question that starts by asking where, or which region, cannot pass over that.
    let asks_which = at.expect("which").next(column).when(|field, _| !field.is_number() && !field.is_flag()).is_some();
    if at.is_capitalised_name()
        || at.starts_value() || is_a_code(at)
        // "A different room" sets two columns against each other, and names no groups.
        || at.expect("a different").next(column).is_some()
        || at.expect("in all").when(|(), end| end.is_at_end()).is_some()
        // "Was the largest tip from a smoker?" is not the largest tip from a smoker.
        || (at.place == 0 && at.sees("is|was|are|were|do|does|did") && asks_about_the_top(at))
        || (at.place == 0 && (asks_which || at.sees("where|when|who|what sold|what sells") && !opens_with_a_test(at)))
    {
        return at.yields_each([]);
    }
    let links = at.choose(&[
        (BE, Link::Verb),
        (HAVE, Link::Have),
        (WITH, Link::With),
        (RELATIVE, Link::Relative),
        (PLACE, Link::Place),
        (AMONG, Link::Among),
        (OF, Link::Of),
        ("by|based on|according to", Link::By),
        (AND, Link::And),
        (OR, Link::Or),
        (PAUSE, Link::Pause),
        (VERSUS, Link::Versus),
    ]);
    let links = links.when(|link, end| *link != Link::Verb || !is_asked_for(at, end));
    let links = links.when(|_, end| !at.sees("within") || number(end).is_empty() || time::test(end).is_some());
    // In "what share are late when it rains", the rain says of which rows.
    let is_condition = at.sees("when|while|where")
        && at.has_behind(SHARE)
        && (at.has_behind("are|were|do|did") || at.has_behind(HAVE))
        || opens_with_a_test(at);
    let links = links.map(|link| if is_condition { Link::Among } else { link });
    let slash = at.expect("/").when(|(), _| at.has_behind(RELATION) || at.has_ahead(RELATION));
    let links = links.or(at.expect("but").when(|(), _| !is_all_but(at)).or(slash).map(|()| Link::And));
    let is_before_groups = |_: &(), end: At<'_>| {
        end.maybe("the").next(column).when(|field, _| field.kind == Kind::Category && !field.is_flag()).is_some()
    };
    let all = at.expect(ALL).or(at.expect("across the")).when(is_before_groups).map(|()| Cue::All);

    let marks = at
        .choose(&[(THEM, Cue::Them), (EXISTS, Cue::Exists), (INSTEAD, Cue::Instead), (ONLY, Cue::Only)])
        .or(at.expect(SAME).when(|(), _| is_opening(at)).map(|()| Cue::Instead))
        // "Spain or Italy, what is it in each?"
        .or(at
            .expect("in each|for each|each")
            .when(|(), end| end.is_at_end() && at.has_behind("or|and"))
            .map(|()| Cue::Compare))
        .or(all)
        .map(Phrase::Cue);
    let idle = idle(at).map(|()| Vec::new()).cost(u32::from(marks.is_some()));
    // A small word that is also a column's whole name, such as `make`, yields to any phrase that needs the column.
    let is_name = at
        .name(|sense| matches!(sense, Sense::Field(_)).then_some(()))
        .when(|(), end| end.place == at.place + 1)
        .is_some();
    let than = at.expect("than").map(|()| vec![Phrase::Cue(Cue::Than), Phrase::Link(Link::Versus)]);
    let small = links.when(|_, _| !at.sees("than")).map(Phrase::Link).or(marks).map(one).or(than).or(idle).then(
        |phrases, end| {
            end.yields(phrases).cost(if is_name && end.place == at.place + 1 && at.place > 0 {
                cost::KEYWORD
            } else {
                cost::LINK
            })
        },
    );
    let all = small.or(verbs(at).or(asides(at).map(|()| Vec::new())).cost(cost::LIGHT));
    let is_once = at.sees("ever")
        || (at.sees(ONCE) && [HIGHEST, LOWEST].iter().any(|class| at.has_behind(class) || at.has_ahead(class)));
    let all = all.map(|phrases| if is_once { [one(Phrase::Cue(Cue::Once)), phrases].concat() } else { phrases });
    let all = all.then(|phrases, end| end.yields(phrases.into_iter().chain(sequel(at, end)).collect()));
    all.or(once(at).map(|()| one(Phrase::Cue(Cue::Once))).cost(cost::KEYWORD))
}

/// In "sales in me", the last word is a state's code.
fn is_a_code(at: At<'_>) -> bool {
    let code = at.name(|sense| matches!(sense, Sense::Value { .. }).then_some(()));
    at.follows("in|from|vs") && code.when(|(), end| end.is_at_end() || end.sees("in|by|vs|and|for")).is_some()
}

/// "When it rains, what share are late?" does not ask when.
pub fn opens_with_a_test(at: At<'_>) -> bool {
    at.place == 0 && at.has_ahead("what|how|which") && at.expect("when|where").maybe("the").next(test).is_some()
}

fn asks_about_the_top(at: At<'_>) -> bool {
    let is_next =
        |end: At<'_>| [HIGHEST, LOWEST, MOST, LONGEST, SHORTEST, TOP, BEST, WORST].iter().any(|it| end.sees(it));
    at.take(|_| Some(())).maybe("the").when(|(), end| is_next(end)).is_some() && !at.has_ahead("than|or")
}

/// What the words after an "and" or a pause say of what came before it.
fn sequel(at: At<'_>, end: At<'_>) -> Option<Phrase> {
    let is_theirs = end.maybe("what").maybe(BE).expect("their|its").is_some();
    let is_again = end.maybe("also").expect("what|how").is_some() && !at.sees("what");
    let cue = if is_theirs { Cue::Their } else { Cue::Again };
    ((at.sees(AND) || at.sees(PAUSE)) && at.place > 0 && (is_theirs || is_again)).then_some(Phrase::Cue(cue))
}

/// `at least once`, `in a single row`. In a table of years, "in any year" says the same.
fn once(at: At<'_>) -> Parses<'_, ()> {
    let finest = at.scope().clock.as_ref().map(|clock| clock.finest);
    let is_periodic = |grain| Some(grain) == finest && (grain > Grain::Day || at.scope().is_series());
    let row = |at| rows(at).map(|_| ()).or(At::choose(at, &GRAINS).keep(|grain| is_periodic(grain).then_some(())));
    let single = at.expect("single").when(|(), _| at.follows(HIGHEST) || at.follows(LOWEST));
    // "The highest sale by any clerk".
    let anyone = at
        .expect("by|for|of|in|from")
        .expect(SINGLE)
        .when(|(), end| end.is_after("any") && (at.has_behind(HIGHEST) || at.has_behind(LOWEST)));
    let anyone = anyone
        .next(column)
        .keep(|field| (!field.is_measure() && !field.is_time() && field.absence.is_none()).then_some(()));
    at.expect(AT_ONE_TIME).or(anyone).or(at.expect("in|on|for").expect(SINGLE).next(row)).or(single)
}
