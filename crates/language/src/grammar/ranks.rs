//! Rules for superlatives: `highest`, `top 5`, `third cheapest`, `most recent`.

use vouch_query::plan::Grain;

use super::fields::{adjective, column, rows};
use super::measures::{names_a_statistic, statistic};
use super::numbers::{ordinal, places, whole};
use super::parses::{At, Parses};
use super::{Extreme, Phrase, Phrases, Superlative, cost};
use crate::question::{Field, Kind, Places};
use crate::scope::Sense;
use crate::vocabulary::*;

/// A superlative, and the field that it measures by itself, as `oldest` does.
type Graded = (Extreme, Option<Field>);

const fn extreme(is_descending: bool, word: Superlative) -> Extreme {
    Extreme { is_descending, places: None, word }
}

const WORDS: [(&str, Extreme); 8] = [
    (HIGHEST, extreme(true, Superlative::Highest)),
    (LOWEST, extreme(false, Superlative::Highest)),
    (MOST, extreme(true, Superlative::Most)),
    (FEWEST, extreme(false, Superlative::Most)),
    (COMMONEST, extreme(true, Superlative::Commonest)),
    (RAREST, extreme(false, Superlative::Commonest)),
    (BEST, extreme(true, Superlative::Best)),
    (WORST, extreme(false, Superlative::Best)),
];
const ENDS: [(&str, Extreme); 2] = [(TOP, extreme(true, Superlative::Top)), (BOTTOM, extreme(false, Superlative::Top))];

fn is_before_measure(at: At<'_>) -> bool {
    at.yields(()).maybe_past(statistic).maybe(OF).next(column).when(|field, _| field.is_measure()).is_some()
}

/// `heaviest`, `least expensive`. In "the longest delay" the adjective adds no measure of its own.
fn by_adjective(at: At<'_>) -> Parses<'_, Graded> {
    let graded = at.choose(&WORDS).or(at.choose(&ENDS)).and(|at| adjective(at, 0));
    let graded = graded.map(|(word, (field, rises))| (field, word.is_descending == rises));
    // "Who has stayed the longest" speaks of time, whatever else is long.
    let is_adverb = |end: At<'_>| {
        let is_last = end.is_at_end() && at.place > 1 && !at.follows(BE);
        at.sees("longest|shortest") && (is_last || end.sees("anyone|anybody|someone|i|we|you|they|it|a|that"))
    };
    let own = adjective(at, 2).or(graded).when(|_, end| !is_adverb(end));
    // "The oldest worker's wage" is not the highest wage.
    let is_owned = |end: At<'_>| {
        rows(end).is_some() && end.name(|sense| matches!(sense, Sense::Field(_)).then_some(())).is_empty()
    };
    let own = own.when(|_, end| !is_before_measure(end) || is_owned(end)).map(|(field, rises)| (rises, Some(field)));
    let sizes = at.choose(&[(LONGEST, true), (SHORTEST, false)]).when(|_, end| {
        is_before_measure(end)
            && (!at.sees(PRICED) || column(end).when(|field, _| !field.is_money()).is_empty())
            && !(is_owned(end) && adjective(at, 2).is_some())
    });
    let restated = adjective(at, 2).when(|(own, _), end| column(end).when(|field, _| field == own).is_some());
    let sizes = sizes.or(restated.map(|(_, rises)| rises));
    let speaks_of_growth = |end: At<'_>| end.sees(GROWTH) || at.follows(GROWTH);
    let speeds = at.choose(&[("fastest", true), ("slowest", false)]).when(|_, end| speaks_of_growth(end));
    own.or(sizes.or(speeds).map(|rises| (rises, None)))
        .map(|(rises, field)| (extreme(rises, Superlative::Highest), field))
}

/// `latest order date`, `first order`.
fn by_date(at: At<'_>) -> Parses<'_, Graded> {
    let scope = at.scope();
    // A year alone does not order the rows of a table that has months too.
    let clock = scope.clock.as_ref().filter(|clock| clock.year.is_none() || clock.finest == Grain::Year);
    let ends = at
        .choose(&[(LATEST, true), (EARLIEST, false), ("oldest", false)])
        .map(|is_latest| extreme(is_latest, Superlative::Highest));
    let of_date =
        ends.clone().when(|_, end| end.sees("and") || column(end).when(|field, _| field.clock.is_some()).is_some());
    // "Sales in the first year" are not the lowest sales.
    let of_date = of_date.when(|_, _| !at.follows("in|during|for|of"));
    let of_rows =
        ends.when(|_, end| rows(end).is_some() || column(end).when(|field, _| field.kind == Kind::Thing).is_some());
    let of_rows = of_rows.keep(|end| Some((end, Some(scope.field(&clock?.column)?))));
    of_date.map(|end| (end, None)).or(of_rows).cost(4)
}

fn superlative(at: At<'_>) -> Parses<'_, Graded> {
    let is_merit = at.has_ahead("mileage|mpg|economy|efficiency|score|scores|paid|paying");
    // A menu does not say what people order.
    let is_of_demand = at.sees("most popular|least popular|busiest|quietest") && at.scope().is_catalogue();
    let words = at
        .choose(&WORDS)
        .when(|_, _| {
            !(names_a_statistic(at)
                || is_of_demand
                || (at.sees("least|most") && at.word_before().is_some_and(|word| word.text == "at")))
        })
        .map(|word| match word.word {
            Superlative::Best if is_merit => extreme(word.is_descending, Superlative::Highest),
            _ => word,
        });
    let reach =
        at.choose(&[("how high", true), ("how low", false)]).when(|_, _| at.has_ahead("go|goes|gone|get|got|gotten"));
    words
        .or(reach.map(|is_high| extreme(is_high, Superlative::Highest)))
        .map(|word| (word, None))
        .or(by_adjective(at))
        .or(by_date(at))
}

pub fn extremes(at: At<'_>) -> Phrases<'_> {
    let placed = |places, (word, field): Graded| (Extreme { places: Some(places), ..word }, field);
    let plain = superlative(at).or(at.choose(&ENDS).map(|end| (end, None)));
    let count_last = plain.clone().and(places).map(|(graded, count)| placed(Places::First(count), graded));
    let count_first =
        at.maybe(TOP).next(whole).and(superlative).map(|(count, graded)| placed(Places::First(count), graded));
    let nth = ordinal(at).and(superlative).map(|(place, graded)| placed(Places::At(place), graded));
    let phrases =
        |(word, field): Graded| [Phrase::Extreme(word)].into_iter().chain(field.map(Phrase::mention)).collect();
    plain.or(count_last).or(count_first).or(nth).map(phrases).cost(cost::KEYWORD)
}
