//! Turns a statement of someone's draft into the question that its figures answer.

mod clauses;
mod piecewise;
mod prose;

use std::ops::Range;
use std::sync::Arc;

use chrono::NaiveDate;
use vouch_evidence::{Evidence, Querier, QueryFailed, Sentence, Status};
use vouch_query::{Catalog, Table, Unit, names};

use crate::grammar::{Link, Phrase, is_calendar_word};
use crate::lexicon::thesaurus::UNITS;
use crate::question::{Intent, Kind, Question, Sort, Span, Statistic, Test};
use crate::text::Text;
use crate::vocabulary::*;
use crate::{Declined, Drafted, Reader};
pub use piecewise::{Part, Piecewise, piecewise};

const RANGES: &str = "range from|ranges from|ranged from|ranging from";

/// A statement of someone's draft, computed afresh without its figures.
#[derive(Clone, Debug)]
pub struct Recomputed {
    /// The cells that its figures should round to, with each group's key beside them.
    pub evidence: Arc<Evidence>,
    /// What the data says, for a correction.
    pub answer: Vec<Sentence>,
    pub reading: String,
    /// What it measures, in words that a next sentence may leave unsaid.
    pub measure: Option<String>,
    /// How many numbers were taken for what it asserts.
    pub figures: usize,
    /// It may be about the rows that an earlier sentence named, so a mismatch proves nothing.
    pub leans_back: bool,
}

impl Recomputed {
    fn new(question: &Question, reading: String, drafted: Drafted, figures: usize) -> Self {
        let measure = question.measures.first().map(|it| it.name(&question.cases));
        Self { evidence: drafted.table, answer: drafted.sentences, reading, measure, figures, leans_back: false }
    }
}

/// A number that the statement asserts, with its signs and hedges.
struct Figure {
    words: Range<usize>,
    is_percent: bool,
    /// The plural after it, in the singular: what it counts.
    noun: Option<String>,
    /// With its scale applied, and a percentage as a fraction.
    size: f64,
}

impl Figure {
    fn bytes(&self, text: &Text) -> Range<usize> {
        text.words[self.words.start].span.start..text.words[self.words.end - 1].span.end
    }
}

/// "Its margin is 4%" speaks of whatever the last sentence did.
fn leans_back(text: &Text) -> bool {
    text.length_from(0, "it|its|they|their|this|that|these").is_some()
        && text.length_from(1, "data|dataset|table|sample|file|report|analysis").is_none()
}

/// Computes what a statement such as "Sales in the West were $725K in 2019." speaks of.
pub fn statement(
    catalog: &Catalog,
    raw: &str,
    today: NaiveDate,
    querier: &mut dyn Querier,
) -> Result<Result<Recomputed, Declined>, QueryFailed> {
    let raw = if raw.len() > crate::read::MOST_BYTES { "" } else { raw };
    let names = crate::relevant_tables(catalog, raw);
    let tables: Vec<&Table> =
        names.iter().filter_map(|name| catalog.table(name)).filter(|it| it.is_profiled()).collect();
    let text = prose::plain(raw, catalog, &tables);
    let is_leaning = leans_back(&Text::new(raw));
    let figures = figures(&text);
    let reader =
        Reader::new(catalog, today).adjusting(|phrases| rank_the_named(without_owners(without_last_links(phrases))));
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
        let question = &understood.question;
        let has_subject = !(question.filters.is_empty() && question.sides.is_empty() && question.groups.is_empty());
        let recomputed = |drafted| Recomputed {
            leans_back: is_leaning && !has_subject,
            ..Recomputed::new(question, understood.reading, drafted, figures.len())
        };
        return Ok(question.answer(querier)?.map(recomputed));
    }
    Ok(Err(first_failure
        .unwrap_or_else(|| Declined::new(Status::NeedsModel, "vouch cannot tell what its figures measure."))))
}

fn figures(text: &Text) -> Vec<Figure> {
    let word = |at: usize| text.words.get(at).map_or("", |word| word.text.as_str());
    let leads = |at: usize, class: &str| text.length_to(at, class);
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
        let scales = [(PERCENT, 0.01), (THOUSAND, 1e3), (MILLION, 1e6), ("m", 1e6), (BILLION, 1e9), ("b", 1e9)];
        let size = number * scales.iter().find(|(class, _)| is_in(class, word(end))).map_or(1.0, |(_, scale)| *scale);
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
        // So does the 4 of "homes with 4 rooms cost $300K".
        let is_filter = leads(start, WITH).is_some()
            && leads(start, ", with").is_none()
            && text.words[end..].iter().any(|word| word.number.is_some())
            && !is_percent
            && word(start) == word(at)
            && !is_function_word(word(end));
        if (bound.is_none() || is_asserted) && !is_filter {
            let noun = (!is_percent && !is_function_word(word(end)) && names::is_plural(word(end)))
                .then(|| names::singular(word(end)));
            figures.push(Figure { words: start..end, is_percent, noun, size });
        }
    }
    figures
}

/// The statement with each figure left out or asked for, the likeliest first.
fn wordings(text: &Text, figures: &[Figure]) -> Vec<String> {
    let follows = |figure: &Figure, class: &str| text.length_from(figure.words.end, class).is_some();
    let with = |first: &str, extra: usize| {
        figures
            .iter()
            .enumerate()
            .rev()
            .fold(text.clone(), |text, (place, figure)| {
                let (words, asked) = if place == 0 {
                    (figure.words.start..figure.words.end + extra, first)
                } else {
                    // "$5M in sales and $1M in profit" lists two measures.
                    let is_listed = text.length_to(figure.words.start, "and").is_some() && follows(figure, "in");
                    (figure.words.start..figure.words.end + usize::from(is_listed), "")
                };
                Text::new(&text.replacing(words, &format!(" {asked} ")))
            })
            .raw
    };
    match figures.first() {
        None => vec![text.raw.clone()],
        Some(first)
            if figures.len() == 2
                && let Some(length) = text.length_to(first.words.start, RANGES) =>
        {
            let ends = first.words.start - length..figures[1].words.end;
            vec![format!("minimum and maximum {}", text.replacing(ends, ""))]
        }
        Some(first)
            if figures.len() == 1
                && let Some(length) = text.length_to(first.words.start, "at a rate of") =>
        {
            vec![format!("how often {}", text.replacing(first.words.start - length..first.words.end, ""))]
        }
        Some(first) if first.is_percent && follows(first, "of the time") => vec![format!("how often {}", with("", 3))],
        Some(first) if first.is_percent && follows(first, "of") => vec![with("what percent", 0)],
        Some(first) if first.is_percent => vec![with("", 0)],
        Some(first) if follows(first, "years old") => vec![with("age", 2)],
        Some(first) if follows(first, "years") && text.words.iter().any(|word| word.text == "age") => vec![with("", 1)],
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
    // "Only 263 orders" is no total of something else.
    let is_counted = |figure: &Figure| {
        let names_it = |noun: &String| {
            question.measures.iter().any(|it| it.is_count() || it.name(&question.cases).contains(noun.as_str()))
        };
        figure.noun.as_ref().is_none_or(|noun| names_it(noun) || is_unit(noun))
    };
    let has_claim = !figures.is_empty() || question.rank.is_some() || question.presumed.is_some();
    is_checkable
        && has_claim
        && !states_gap
        && figures.len() <= cells
        && figures.iter().all(|figure| fits(figure) && is_counted(figure))
        && (question.groups.is_empty() || question.rank.is_some())
}

fn is_unit(noun: &str) -> bool {
    is_in(MONEY, noun) || UNITS.iter().any(|spellings| names::WordList(spellings).has(noun))
}

/// What is left of "were 5 and 7" when the figures are gone.
fn without_last_links(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    while phrases.pop_if(|last| matches!(last, Phrase::Link(Link::And | Link::Pause))).is_some() {}
    phrases
}

/// "Corporate customers spent $5,000" is one total, and not one for each customer.
fn without_owners(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    let has_amount = phrases.iter().any(|it| matches!(it, Phrase::Field(named) if named.field.kind == Kind::Amount));
    let is_one_figure = |phrase: &Phrase| match phrase {
        Phrase::Statistic(statistic) => *statistic == Statistic::Sum || !has_amount,
        Phrase::Field(_) | Phrase::Test(_) | Phrase::Link(_) | Phrase::Count | Phrase::Rows { .. } => true,
        _ => false,
    };
    let is_owner = |pair: &[Phrase]| {
        matches!(pair, [Phrase::Field(named), Phrase::Link(Link::Verb | Link::Have)] if named.is_plural && !named.field.is_number())
            || matches!(pair, [Phrase::Field(named), Phrase::Field(_)] if named.is_plural && !named.field.is_number())
    };
    let owner = phrases.windows(2).position(is_owner).filter(|at| !phrases[..*at].contains(&Phrase::Count));
    if let Some(at) = owner.filter(|_| phrases.iter().all(is_one_figure)) {
        phrases.remove(at);
    }
    phrases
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
