//! Turns a statement of someone's draft into the question that its figures answer.

use std::ops::Range;
use std::sync::Arc;

use chrono::NaiveDate;
use vouch_evidence::{Evidence, Querier, QueryFailed, Sentence, Status};
use vouch_query::{Catalog, Unit};

use crate::grammar::{Link, Phrase, is_calendar_word};
use crate::question::{Intent, Question, Sort, Span, Test};
use crate::text::Text;
use crate::vocabulary::*;
use crate::{Declined, Reader};

/// A statement of someone's draft, computed afresh without its figures.
#[derive(Clone, Debug)]
pub struct Recomputed {
    /// The cells that its figures should round to, with each group's key beside them.
    pub evidence: Vec<Arc<Evidence>>,
    /// What the data says, for a correction.
    pub answer: Vec<Sentence>,
    pub reading: String,
}

/// A number that the statement asserts, with its signs and hedges.
struct Figure {
    words: Range<usize>,
    is_percent: bool,
}

/// Computes what a statement such as "Sales in the West were $725K in 2019." speaks of.
pub fn statement(
    catalog: &Catalog,
    raw: &str,
    today: NaiveDate,
    querier: &mut dyn Querier,
) -> Result<Result<Recomputed, Declined>, QueryFailed> {
    let text = Text::new(raw);
    let figures = figures(&text);
    let reader = Reader::new(catalog, today).adjusting(rank_the_named);
    let mut first_failure = None;
    for wording in wordings(&text, &figures) {
        let mut understood = match reader.read_searching(&wording, querier)? {
            Ok(understood) if can_yield(&understood.question, &figures) => understood,
            Ok(_) => continue,
            Err(declined) => {
                first_failure.get_or_insert(declined);
                continue;
            }
        };
        // The whole ranking shows where the named group stands.
        if let Some(rank) = understood
            .question
            .rank
            .filter(|_| understood.question.ranked_within == 0 && !understood.question.groups.is_empty())
        {
            understood.question.rank = None;
            understood.question.sort = Some(Sort { is_by_key: false, is_descending: rank.is_descending });
        }
        let recomputed = |drafted: crate::Drafted| Recomputed {
            evidence: vec![drafted.table],
            answer: drafted.sentences,
            reading: understood.reading,
        };
        return Ok(understood.question.answer(querier)?.map(recomputed));
    }
    Ok(Err(first_failure
        .unwrap_or_else(|| Declined::new(Status::NeedsModel, "vouch cannot tell what its figures measure."))))
}

fn figures(text: &Text) -> Vec<Figure> {
    let word = |at: usize| text.words.get(at).map_or("", |word| word.text.as_str());
    let leads = |at: usize, class: &str| {
        class
            .split('|')
            .map(|wording| wording.split(' ').collect::<Vec<_>>())
            .filter(|words| words.len() <= at && (at - words.len()..at).map(word).eq(words.iter().copied()))
            .map(|words| words.len())
            .max()
    };
    let mut figures = Vec::new();
    for (at, number) in text.words.iter().enumerate().filter_map(|(at, word)| Some((at, word.number?))) {
        let (mut start, mut end) = (at - usize::from(leads(at, CURRENCY).is_some()), at + 1);
        let is_year = start == at
            && text.said(at..at + 1).len() == 4
            && crate::grammar::is_year(&crate::question::number(number));
        let is_day = number <= 31.0 && (is_calendar_word(word(at + 1)) || is_calendar_word(word(at.wrapping_sub(1))));
        if is_year
            || is_day
            || is_in(ORDINAL_ENDING, word(end))
            || [TOP, BOTTOM, LAST].iter().any(|class| leads(at, class).is_some())
        {
            continue;
        }
        let is_percent = is_in(PERCENT, word(end));
        end += usize::from(
            is_percent || [THOUSAND, MILLION, BILLION, MONEY, "m|b"].iter().any(|class| is_in(class, word(end))),
        );
        let bound = [ABOVE, BELOW, AT_LEAST, AT_MOST].iter().filter_map(|class| leads(start, class)).max();
        start -= bound.unwrap_or(0);
        start -= leads(start, ROUGHLY).unwrap_or(0);
        // "With a discount above 20%" picks rows, where "were above $1M" asserts.
        let is_asserted = start == 0
            || [BE, HAVE, SUM, MEAN, RISE, FALL, GROWTH, ",|at|by|for|to"]
                .iter()
                .any(|class| leads(start, class).is_some())
            || word(start - 1).ends_with("ed");
        if bound.is_none() || is_asserted {
            figures.push(Figure { words: start..end, is_percent });
        }
    }
    figures
}

/// The statement with each figure left out or asked for, the likeliest first.
fn wordings(text: &Text, figures: &[Figure]) -> Vec<String> {
    let follows = |figure: &Figure, words: &str| {
        text.words[figure.words.end..]
            .iter()
            .map(|word| word.text.as_str())
            .take(words.split(' ').count())
            .eq(words.split(' '))
    };
    let with = |first: &str, extra: usize| {
        figures
            .iter()
            .enumerate()
            .rev()
            .fold(text.clone(), |text, (place, figure)| {
                let (words, asked) = if place == 0 {
                    (figure.words.start..figure.words.end + extra, first)
                } else {
                    (figure.words.clone(), "")
                };
                Text::new(&text.replacing(words, &format!(" {asked} ")))
            })
            .raw
    };
    match figures.first() {
        None => vec![text.raw.clone()],
        Some(first) if first.is_percent && follows(first, "of the time") => vec![format!("how often {}", with("", 3))],
        Some(first) if first.is_percent && follows(first, "of") => vec![with("what percent", 0)],
        Some(first) if first.is_percent => vec![with("", 0)],
        Some(first)
            if text
                .words
                .get(first.words.end)
                .is_some_and(|next| !is_keyword(&next.text) || is_in(DISTINCT, &next.text))
                && first.words.len() < 3 =>
        {
            vec![with("how many", 0), with("number of", 0), with("", 0)]
        }
        Some(_) => vec![with("", 0)],
    }
}

/// Could the question's result hold these figures? If not it was misread, and they are not wrong for that.
fn can_yield(question: &Question, figures: &[Figure]) -> bool {
    let is_share = |unit: &Unit| matches!(unit, Unit::Share | Unit::Percent);
    let units: Vec<Unit> = question.measures.iter().map(|measure| measure.unit()).collect();
    let is_change = matches!(question.intent, Intent::Change(_));
    let is_checkable = is_change || matches!(question.intent, Intent::Summary | Intent::Relation(..));
    let cells = if is_change {
        4
    } else if question.groups.is_empty() {
        units.len().max(1) * question.sides.len().max(1)
    } else {
        1
    };
    // "20% more than" states a gap that a plain comparison does not hold.
    let states_gap = !is_change && question.presumed.is_some() && figures.len() == 1;
    let fits = |figure: &Figure| {
        is_change
            || if figure.is_percent {
                units.iter().any(is_share)
            } else {
                !units.iter().all(is_share) || units.is_empty()
            }
    };
    let has_claim = !figures.is_empty() || question.rank.is_some() || question.presumed.is_some();
    is_checkable
        && has_claim
        && !states_gap
        && figures.len() <= cells
        && figures.iter().all(fits)
        && (question.groups.is_empty() || question.rank.is_some())
}

/// "The West had the highest sales" is checked by asking which region had.
fn rank_the_named(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    let Some(extreme) = phrases.iter().position(|phrase| matches!(phrase, Phrase::Extreme(_))) else { return phrases };
    let verb = phrases.iter().position(|phrase| matches!(phrase, Phrase::Link(Link::Verb | Link::Have)));
    let key = |place: usize| match &phrases[place] {
        Phrase::Test(Test::Is(field, values)) if values.len() == 1 && !field.is_flag() => Some((place, field.clone())),
        Phrase::Test(Test::During(clock, Span::In(period))) => Some((place, clock.period(period.grain()?)?)),
        _ => None,
    };
    let is_led = |place: &usize| *place > 0 && matches!(phrases[place - 1], Phrase::Link(Link::Place | Link::Among));
    let named = match verb {
        Some(verb) if verb > extreme => (verb..phrases.len()).find_map(key),
        _ => {
            (0..extreme).filter(|place| !is_led(place)).find_map(key).or_else(|| (extreme..phrases.len()).find_map(key))
        }
    };
    if let Some((place, field)) = named {
        phrases.remove(place);
        phrases.splice(..0, [Phrase::Which, Phrase::mention(field), Phrase::Link(Link::Have)]);
    }
    phrases
}
