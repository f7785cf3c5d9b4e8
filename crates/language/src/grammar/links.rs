//! Rules for the small words between phrases, and for the words that change no answer.

use super::fields::{column, dated, rows};
use super::parses::At;
use super::{Cue, Link, Phrase, Phrases, cost, one};
use crate::question::Kind;
use crate::scope::Sense;
use crate::text::PAUSE;
use crate::vocabulary::*;

pub fn links(at: At<'_>) -> Phrases<'_> {
    // `US` and `OR` are values, and a question cannot start by asking where.
    if at.is_capitalised_name() || (at.place == 0 && at.sees("where|when|who")) {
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
        ("but", Link::And),
        (OR, Link::Or),
        (PAUSE, Link::Pause),
        (VERSUS, Link::Versus),
    ]);
    let is_before_groups = |_: &(), end: At<'_>| {
        end.maybe("the").next(column).when(|field, _| field.kind == Kind::Category && !field.is_flag()).is_some()
    };
    let all = at.expect(ALL).when(is_before_groups).map(|()| Cue::All);
    let marks =
        at.choose(&[(THEM, Cue::Them), (EXISTS, Cue::Exists), (INSTEAD, Cue::Instead)]).or(all).map(Phrase::Cue);
    let opening = at.expect("return|report|get|name").when(|(), end| at.place == 0 && end.sees("the|all"));
    let idle =
        at.expect(IDLE).or(at.expect(WHOLE_TABLE)).or(opening).map(|()| Vec::new()).cost(u32::from(marks.is_some()));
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
        .or(at
            .expect(LINKING)
            .or(dated(at).keep(|date| (!date.has_gaps).then_some(())))
            .when(|(), end| leads_on(at, end)))
        .map(|()| one(Phrase::Link(Link::Verb)));
    let asides = at.expect(ASIDE).or(at.expect(TYPE_OF)).map(|()| Vec::new());
    small.or(verbs.or(asides).cost(cost::LIGHT))
}

/// Does the verb between these places lead to something? In "used cars" and "how many were paid" it does not.
fn leads_on(start: At<'_>, end: At<'_>) -> bool {
    let is_last = end.word().is_none() || end.sees(PAUSE) || end.sees("per|for each|in each");
    let follows_subject = start.word_before().is_some_and(|word| is_in(BE, &word.text) || start.follows_rows());
    let is_adjective =
        rows(end).is_some() && !follows_subject && start.word().is_some_and(|word| word.text.ends_with("ed"));
    !(is_adjective || (is_last && follows_subject))
}
