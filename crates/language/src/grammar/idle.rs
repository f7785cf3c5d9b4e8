//! Rules for the words that change no answer. Each is passed over only where it is known to be idle.

use vouch_query::roles::hints::RESULTS;

use super::conditions::listed;
use super::fields::{dated, rows};
use super::numbers::number;
use super::parses::{At, Parses};
use super::{Link, Phrase, Phrases, time};
use crate::lexicon::thesaurus::SALES;
use crate::question::Kind;
use crate::scope::Sense;
use crate::text::PAUSE;
use crate::vocabulary::*;

/// Has the question yet to name anything?
pub fn is_opening(at: At<'_>) -> bool {
    !at.has_name_behind(|_| true) && !at.has_behind("many|which")
}

pub fn idle(at: At<'_>) -> Parses<'_, ()> {
    let is_free = at.name(|_| Some(())).is_empty();
    let command =
        at.expect("return|report|get|name|state|estimate").when(|(), end| at.place == 0 && end.sees("the|all"));
    let greeting =
        at.expect(GREETING).when(|(), end| (at.place == 0 || at.is_after(GREETING)) && (end.sees(PAUSE) || is_free));
    let chat = at.expect(CHAT).or(at.expect(REQUEST).when(|(), _| is_opening(at))).when(|(), _| is_free);
    let wish = at.expect(WISHING).when(|(), _| is_opening(at) || at.is_after("i|we|you|me|look|looks"));
    let wish = wish.or(at
        .expect("like")
        .when(|(), end| at.has_behind("what") && (end.is_at_end() || end.sees(PLACE) || end.sees(AMONG))));
    // "If we doubled it" supposes what the data does not hold.
    let condition = at.expect("if").when(|(), end| {
        let supposed = end.expect("i|we|you");
        supposed.is_empty()
            || supposed.maybe(ONLY).next(|at| at.expect(EXCEPT).or(at.expect("leave out|drop|look|count"))).is_some()
    });
    let split = at.expect("break|split").when(|(), _| at.has_ahead("down|out|up"));
    let split = split.or(at.expect("down|out|up").when(|(), _| at.has_behind("break|split|broken|spread")));
    let in_percent = at.expect(SHARE).when(|(), end| end.is_at_end() && asks_for_a_share(at));
    let others = [command, greeting, chat, wish, condition, split, in_percent, vague(at), at.expect(WHOLE_TABLE)];
    let all = others.into_iter().fold(at.expect(IDLE).or(at.expect("to|into")), Parses::or);
    // "To 1980" and "from 2000 to whenever" are not "in" those years.
    let is_open_ended = |end| at.sees(TOWARDS) && !is_compared(at) && at.place > 1 && time::test(end).is_some();
    let is_dangling = |end: At<'_>| at.sees("to") && end.is_at_end() && at.follows("come|comes|came|amount");
    let is_of_rows = |end: At<'_>| {
        at.sees("much") && rows(end).is_some() && end.name(|it| matches!(it, Sense::Field(_)).then_some(())).is_empty()
    };
    all.when(|(), end| {
        !(is_open_ended(end) || is_of_rows(end) || is_dangling(end) || (at.place == 0 && asks_for_a_share(at)))
    })
}

/// "How much of it is theirs, as a percentage?"
pub fn asks_for_a_share(at: At<'_>) -> bool {
    at.text().length_from(0, "how much of").is_some() && at.text().words.iter().any(|word| is_in(SHARE, &word.text))
}

fn is_compared(at: At<'_>) -> bool {
    let cues = [DIFFERENCE, COMPARE, VARY, RELATION, RATIO, CHANGE, DISTRIBUTION];
    cues.iter().any(|class| at.has_behind(class) || at.has_ahead(class))
}

pub fn is_counted(at: At<'_>) -> bool {
    at.follows("many") || (at.follows(OF) && at.is_after("number|count"))
}

/// Do the words between these places stand where the question says what to count or to group by? To pass over them
/// would be to count the rows for "how many places", and to lose a group in "by sex and field".
pub fn is_asked_for(at: At<'_>, end: At<'_>) -> bool {
    let is_counted = is_counted(at) || at.follows(DISTINCT);
    let is_key = at.follows("by|per|each")
        || (at.follows("and") && at.has_behind("by") && !at.sees(BE) && end.expect(BY).is_empty());
    let is_chosen = at.follows("which") && at.sees(ASIDE) && !at.has_ahead("or");
    let is_noun = at.sees(ASIDE) || (end.follows_plural() && !at.sees("does|has|was|is"));
    let qualifies = end.name(|_| Some(())).is_some() && at.sees(ASIDE);
    !qualifies && (is_key || is_chosen || (is_counted && is_noun))
}

/// Words about the data, and not about the rows.
pub fn asides(at: At<'_>) -> Parses<'_, ()> {
    // "The value of all houses" is not their number.
    let kinds =
        at.expect(TYPE_OF).when(|(), end| !at.sees("value|values") || end.skip("the|all").next(rows).is_empty());
    // No column holds the bands that "by age group" asks for.
    let is_banded = at.sees("group|groups") && !at.sees("group by") && at.follows_field(|field| field.is_continuous());
    at.expect(ASIDE).when(|(), end| !is_banded && !is_asked_for(at, end)).or(kinds)
}

/// Verbs that only link the rows to what is said of them.
pub fn verbs(at: At<'_>) -> Phrases<'_> {
    let linking = at.expect(LINKING).or(dated(at).keep(|date| (!date.has_gaps).then_some(())));
    let verbs = at.expect(LIGHT).or(makes_a_row(at)).or(linking.when(|(), end| leads_on(at, end)));
    let verbs = verbs.when(|(), end| {
        !((at.sees(SELLING) && sells_other_than_rows(at)) || is_what_is_measured(at, end) || is_asked_for(at, end))
    });
    // "What share of cars made by Ford are red" has its main verb further on.
    let is_clause =
        at.has_behind(SHARE) && is_participle(at) && ![BE, HAVE, RELATIVE, AND].iter().any(|it| at.follows(it));
    verbs.map(|()| is_clause.then_some(Link::Relative).into_iter().chain([Link::Verb]).map(Phrase::Link).collect())
}

/// "Which works the most" counts no rows, and what was "paid on claims" is not their number.
fn is_what_is_measured(at: At<'_>, end: At<'_>) -> bool {
    let is_measure = |sense: &Sense| matches!(sense, Sense::Field(field) if field.is_measure());
    let is_count =
        |sense: &Sense| matches!(sense, Sense::Field(field) if field.kind == Kind::Amount && RESULTS.has(&field.name));
    let degree = end.expect("the most|the least|most|least|more|less");
    let is_bare = |end: At<'_>| end.name(|_| Some(())).is_empty() && !end.sees("often|frequently|common|than");
    let may_count = at.sees(LIGHT) || at.sees(SELLING) || at.sees("used|booked") || at.has_name_behind(is_measure);
    let names_it = at.name(|sense| is_measure(sense).then_some(())).is_some();
    let is_money = at.sees(MEASURING) && !at.sees("make|makes") && at.has_behind("much");
    (degree.is_some() && names_it && degree.clone().next(rows).is_empty())
        || (!may_count && degree.when(|(), end| is_bare(end)).is_some())
        || (is_money && at.has_name(is_count))
}

fn is_participle(at: At<'_>) -> bool {
    let is_regular = at.word().is_some_and(|word| word.text.ends_with("ed") || word.text.ends_with("ing"));
    is_regular
        || at.sees("made|sold|built|paid|sent|taken|taught|held|given|found|seen|written|driven|flown|bought|left|fed")
}

/// "Over all years" and "under diet 2" only lead on, where "over grade B" and "about 30" set a bound.
fn vague(at: At<'_>) -> Parses<'_, ()> {
    at.expect(VAGUE).when(|(), end| {
        let is_ordered = |sense: &Sense| matches!(sense, Sense::Value { field, .. } if field.order.is_some());
        let is_bound = (number(end).is_some() && time::test(end).is_empty())
            || end.name(|sense| is_ordered(sense).then_some(())).is_some()
            || at.follows_field(|field| field.kind == Kind::Category) && listed(end).is_some()
            || (at.sees("over") && listed(end).when(|listed, _| !listed.field.is_time()).is_some());
        if at.sees("between") {
            is_compared(at) || (!is_bound && listed(end).when(|it, _| it.field.order.is_some()).is_empty())
        } else {
            !is_bound
        }
    })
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
    // "How many chairs were sold" names nothing that a row is.
    let names_the_count = |sense: &Sense| match sense {
        Sense::Rows(noun) => noun.split(' ').any(|word| SALES.has(word)),
        other => matches!(other, Sense::Field(_)),
    };
    let has_units =
        scope.measuring("quantity").is_some() || scope.measuring("sales").is_some_and(|it| it.name == "sales");
    (has_units && at.has_behind("many|number") && !at.has_name_behind(names_the_count))
        || scope.has_sales_elsewhere()
        || asks_for_units_sold(at)
        || (is_ranked && at.sees("sold|sell|sells") && !scope.tells_of_sales())
}

/// Does the verb between these places lead to something? In "used cars" and "how many were paid" it does not.
fn leads_on(start: At<'_>, end: At<'_>) -> bool {
    // The data covers its years and regions.
    if start.sees("covered") && !start.has_name_behind(|sense| !matches!(sense, Sense::Field(_))) {
        return true;
    }
    let is_last = end.is_at_end() || end.sees("per|for each|in each");
    let follows_things = start.follows_field(|field| field.kind == Kind::Thing) && !start.has_behind("do|does|did");
    let follows_subject =
        start.word_before().is_some_and(|word| is_in(BE, &word.text)) || start.follows_rows() || follows_things;
    let is_adjective =
        rows(end).is_some() && !follows_subject && start.word().is_some_and(|word| word.text.ends_with("ed"));
    !(is_adjective || (is_last && follows_subject))
}
