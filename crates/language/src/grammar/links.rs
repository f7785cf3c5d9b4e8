//! Rules for the small words between phrases, and for the words that change no answer.

use super::conditions::is_all_but;
use super::fields::{column, dated, rows};
use super::parses::{At, Parses};
use super::{Cue, Link, Phrase, Phrases, cost, one};
use crate::question::Kind;
use crate::scope::Sense;
use crate::text::PAUSE;
use crate::vocabulary::*;

pub fn links(at: At<'_>) -> Phrases<'_> {
    // `US` and `OR` are values, and a question that starts by asking where, or which region, cannot pass over that.
    let asks_which = at.expect("which").next(column).when(|field, _| !field.is_number() && !field.is_flag()).is_some();
    if at.is_capitalised_name()
        || at.starts_value()
        // "A different room" sets two columns against each other, and names no groups.
        || at.expect("a different").next(column).is_some()
        || at.expect("in all").when(|(), end| end.is_at_end()).is_some()
        || (at.place == 0 && (asks_which || at.sees("where|when|who|what sold|what sells")))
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
    let links = links.or(at.expect("but").when(|(), _| !is_all_but(at)).map(|()| Link::And));
    let is_before_groups = |_: &(), end: At<'_>| {
        end.maybe("the").next(column).when(|field, _| field.kind == Kind::Category && !field.is_flag()).is_some()
    };
    let all = at.expect(ALL).when(is_before_groups).map(|()| Cue::All);
    let marks = at
        .choose(&[(THEM, Cue::Them), (EXISTS, Cue::Exists), (INSTEAD, Cue::Instead), (ONLY, Cue::Only)])
        .or(all)
        .map(Phrase::Cue);
    let opening = at.expect("return|report|get|name").when(|(), end| at.place == 0 && end.sees("the|all"));
    let greeting = at.expect(GREETING).when(|(), end| {
        (at.place == 0 || at.is_after(GREETING)) && (end.sees(PAUSE) || at.name(|_| Some(())).is_empty())
    });
    let chat = at.expect(CHAT).when(|(), _| at.name(|_| Some(())).is_empty());
    let idle = at
        .expect(IDLE)
        .or(greeting)
        .or(chat)
        .or(at.expect(WHOLE_TABLE))
        .or(opening)
        .map(|()| Vec::new())
        .cost(u32::from(marks.is_some()));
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
    let verbs = at
        .expect(LIGHT)
        .or(makes_a_row(at))
        .or(at
            .expect(LINKING)
            .or(dated(at).keep(|date| (!date.has_gaps).then_some(())))
            .when(|(), end| leads_on(at, end)))
        .when(|(), _| !(at.sees(SELLING) && sells_other_than_rows(at)))
        // In "which pays the most" the verb is the measure.
        .when(|(), end| {
            !(end.sees("the most|the least|most|least|more|less")
                && column(at).when(|field, _| field.is_measure()).is_some()
                && end.skip("the|most|least|more|less").next(rows).is_empty())
        })
        .map(|()| one(Phrase::Link(Link::Verb)));
    // "The value of all houses" is not their number.
    let kinds =
        at.expect(TYPE_OF).when(|(), end| !at.sees("value|values") || end.skip("the|all").next(rows).is_empty());
    // No column holds the bands that "by age group" asks for.
    let is_banded = at.sees("group|groups") && !at.sees("group by") && at.follows_field(|field| field.is_continuous());
    let asides = at.expect(ASIDE).when(|(), _| !is_banded).or(kinds).map(|()| Vec::new());
    let all = small.or(verbs.or(asides).cost(cost::LIGHT));
    let is_once = at.sees(ONCE) && [HIGHEST, LOWEST].iter().any(|class| at.has_behind(class) || at.has_ahead(class));
    all.map(|phrases| if is_once { [one(Phrase::Cue(Cue::Once)), phrases].concat() } else { phrases })
}

/// "Inspected", in a table of inspections.
fn makes_a_row(at: At<'_>) -> Parses<'_, ()> {
    let is_stem = |stem: &&str| {
        at.scope().table.row_noun.strip_prefix(*stem).is_some_and(|end| ["ion", "ation", "ment"].contains(&end))
    };
    let is_free = at.name(|_| Some(())).is_empty();
    at.take(|word| word.text.strip_suffix("ed").filter(is_stem).filter(|_| is_free).map(|_| ()))
}

/// "How many products were sold" may ask for units, or for different products.
pub fn asks_for_units_sold(at: At<'_>) -> bool {
    at.sees(SELLING)
        && at.has_behind("many|number")
        && at.is_after("products|goods|tracks|songs|books|articles")
        && !at.has_behind(DISTINCT)
        && at.scope().measuring("quantity").is_some()
}

/// Would a count of rows, or of different things, be taken for the number sold?
fn sells_other_than_rows(at: At<'_>) -> bool {
    let scope = at.scope();
    let is_ranked = at.take(|_| Some(())).maybe("the").expect("most|fewest|least|more|fewer").is_some();
    scope.has_sales_elsewhere()
        || asks_for_units_sold(at)
        || (is_ranked && at.sees("sold|sell|sells") && !scope.tells_of_sales())
}

/// Does the verb between these places lead to something? In "used cars" and "how many were paid" it does not.
fn leads_on(start: At<'_>, end: At<'_>) -> bool {
    let is_last = end.is_at_end() || end.sees("per|for each|in each");
    let follows_things = start.follows_field(|field| field.kind == Kind::Thing) && !start.has_behind("do|does|did");
    let follows_subject =
        start.word_before().is_some_and(|word| is_in(BE, &word.text)) || start.follows_rows() || follows_things;
    let is_adjective =
        rows(end).is_some() && !follows_subject && start.word().is_some_and(|word| word.text.ends_with("ed"));
    !(is_adjective || (is_last && follows_subject))
}
