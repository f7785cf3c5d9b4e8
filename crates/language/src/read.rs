//! Reads a text as a question: finds its names, tries each table and each phrasing, and says why where none will do.

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_evidence::{Querier, QueryFailed, Status};
use vouch_query::{Catalog, Example, Table, names};

use crate::compose::{Trouble, compose, follow_up, is_fragment};
use crate::grammar::{Cover, Input, Phrase};
use crate::lexicon::{self, Found, Match, Matcher, typos};
use crate::question::{Quantity, Question, list};
use crate::scope::{Name, Scope, Sense};
use crate::text::{Text, Word, key};
use crate::vocabulary::{SIZED, is_in};
use crate::{Declined, tables};

/// No plain question is longer.
pub const MOST_WORDS: usize = 80;
pub const MOST_BYTES: usize = 2000;

/// So few words make no question of their own.
const FRAGMENT_WORDS: usize = 3;

/// A question that was wholly understood.
#[derive(Clone, Debug)]
pub struct Understood {
    pub question: Question,
    /// How it was read, with each mended word.
    pub reading: String,
}

/// Reads texts about the profiled tables of a catalog.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    catalog: &'a Catalog,
    today: NaiveDate,
    earlier: Option<&'a Question>,
    /// Changes the phrases before they are composed, for a text that is not a question.
    adjust: fn(Vec<Phrase>) -> Vec<Phrase>,
}

/// What one table makes of a text.
struct Attempt {
    cost: u32,
    outcome: Result<Understood, Declined>,
    /// The words in no phrase.
    stray: Vec<usize>,
}

impl Attempt {
    fn declined(status: Status, message: impl Into<String>) -> Self {
        Self { cost: 0, outcome: Err(Declined::new(status, message)), stray: Vec::new() }
    }
}

impl<'a> Reader<'a> {
    pub fn new(catalog: &'a Catalog, today: NaiveDate) -> Self {
        Self { catalog, today, earlier: None, adjust: |phrases| phrases }
    }

    /// With an earlier question, a few words may change that one.
    pub fn following(self, earlier: Option<&'a Question>) -> Self {
        Self { earlier, ..self }
    }

    pub(crate) fn adjusting(self, adjust: fn(Vec<Phrase>) -> Vec<Phrase>) -> Self {
        Self { adjust, ..self }
    }

    /// The question of the notes file that has the same words.
    pub fn approved(&self, text: &str) -> Option<&'a Example> {
        self.catalog.examples.iter().find(|example| key(&example.question) == key(text))
    }

    /// Does the text open as a follow-up does, or point back at an earlier answer?
    pub fn is_fragment(&self, text: &str) -> bool {
        let text = Text::new(text);
        let has = |class: &str| text.words.iter().any(|word| is_in(class, &word.text));
        text.words.len() <= FRAGMENT_WORDS
            || text.words.first().is_some_and(|word| is_in("and|but|now|only|just|also|by|as", &word.text))
            || has("instead|about|same|them|those|these|it|they")
    }

    /// Reads a text with the values that the profile lists.
    pub fn read(&self, text: &str) -> Result<Understood, Declined> {
        self.read_with(text, |_, _, _| Ok(Vec::new()))
            .unwrap_or_else(|failure| Err(Declined::new(Status::NeedsModel, failure.0)))
    }

    /// As [`Self::read`], and searches the data for words that the profile does not know.
    pub fn read_searching(
        &self,
        text: &str,
        querier: &mut dyn Querier,
    ) -> Result<Result<Understood, Declined>, QueryFailed> {
        self.read_with(text, |tables, text, unknown| lexicon::look_up(tables, text, unknown, querier))
    }

    fn read_with(
        &self,
        raw: &str,
        mut look_up: impl FnMut(&[&Table], &Text, &[usize]) -> Result<Vec<Found>, QueryFailed>,
    ) -> Result<Result<Understood, Declined>, QueryFailed> {
        let text = Text::new(if raw.len() > MOST_BYTES { "" } else { raw });
        if raw.len() > MOST_BYTES || text.words.len() > MOST_WORDS {
            return Ok(Err(Declined::new(Status::NeedsModel, "That is too long for a plain question.")));
        }
        let names = tables::tables_following(self.catalog, raw, self.earlier);
        let tables: Vec<&Table> =
            names.iter().filter_map(|name| self.catalog.table(name)).filter(|table| table.is_profiled()).collect();
        let mut attempt = self.attempt(&text, &tables, &[]);
        if attempt.stray.is_empty() {
            return Ok(attempt.outcome);
        }
        let found = look_up(&tables, &text, &attempt.stray)?;
        if !found.is_empty() {
            attempt = self.attempt(&text, &tables, &found);
        }
        let (fixed, notes) = typos::mended(&text, &attempt.stray, &tables);
        if notes.is_empty() {
            return Ok(attempt.outcome);
        }
        let outcome = self.attempt(&fixed, &tables, &found).outcome;
        Ok(outcome.map(|it| Understood { reading: format!("{}; {}", it.reading, notes.join("; ")), ..it }))
    }

    /// The best that any table makes of the text. A reading comes before a failure, and then the cheapest.
    fn attempt(&self, text: &Text, tables: &[&Table], found: &[Found]) -> Attempt {
        let matches = Matcher::new(text).matches(self.catalog, tables, found);
        let mut attempts: Vec<(&Table, Attempt)> =
            tables.iter().map(|table| (*table, self.attempt_on(table, text, &matches))).collect();
        let standing = |(table, attempt): &(&Table, Attempt)| {
            let has_failed = attempt.outcome.as_ref().is_err_and(|declined| declined.status == Status::NeedsModel);
            let is_new = self.earlier.is_some_and(|earlier| earlier.table != table.name);
            (has_failed, attempt.stray.len(), attempt.cost, is_new, self.catalog.parents(&table.name, &[]).len())
        };
        attempts.sort_by_cached_key(standing);
        if let [first, second, ..] = &attempts[..]
            && standing(first) == standing(second)
            && first.1.outcome.is_ok()
        {
            let message = format!("That could be asked of {} or of {}. Name the table.", first.0.name, second.0.name);
            return Attempt::declined(Status::NeedsClarification, message);
        }
        let nothing = || Attempt::declined(Status::NeedsModel, "No table fits the question.");
        attempts.into_iter().next().map_or_else(nothing, |(_, attempt)| attempt)
    }

    fn attempt_on(&self, table: &Table, text: &Text, matches: &[Match]) -> Attempt {
        let scope = Scope::new(self.catalog, table, self.today);
        let input = Input { text, names: scope.names(text, matches), scope: &scope };
        match input.phrasings() {
            Ok(_) if let Some(things) = input.tested_as_sets() => {
                let (why, things) = ("vouch tests one row at a time", things.plural());
                Attempt::declined(
                    Status::NeedsModel,
                    format!("{why}, so it cannot tell which {things} have both, only one or none."),
                )
            }
            Ok(covers) => Attempt { cost: covers[0].cost, outcome: self.choose(&input, &covers), stray: Vec::new() },
            Err(stuck) => {
                let is_named = |at: &usize| {
                    let is_qualifier = lexicon::thesaurus::is_qualifier(&text.words[*at].text);
                    input
                        .names
                        .iter()
                        .any(|name| name.words.contains(at) || (is_qualifier && name.words.start == at + 1))
                };
                let stray: Vec<usize> =
                    (0..text.words.len()).filter(|at| !is_named(at) && lexicon::is_unknown(&text.words[*at])).collect();
                Attempt { cost: u32::MAX - stuck as u32, outcome: Err(not_understood(&input, &stray, stuck)), stray }
            }
        }
    }

    /// The cheapest phrasing that makes a question, unless one as cheap takes a name another way.
    fn choose(&self, input: &Input, covers: &[Cover<Phrase>]) -> Result<Understood, Declined> {
        let (mut chosen, mut first_misfit): (Option<(&Cover<Phrase>, Question)>, _) = (None, None);
        // A test that fitted nowhere is not to be got rid of by taking its words for something else.
        let tests = |cover: &Cover<Phrase>| cover.phrases.iter().filter(|it| matches!(***it, Phrase::Test(_))).count();
        for cover in covers.iter().filter(|cover| cover.cost == covers[0].cost || tests(cover) >= tests(&covers[0])) {
            if chosen.as_ref().is_some_and(|(best, _)| best.cost < cover.cost) {
                break;
            }
            let phrases = (self.adjust)(cover.phrases.iter().map(|phrase| Phrase::clone(phrase)).collect());
            let composed = match self.earlier.filter(|earlier| {
                is_fragment(&phrases)
                    && (earlier.table == input.scope.table.name
                        || !phrases.iter().any(|it| matches!(it, Phrase::Rows { .. })))
            }) {
                Some(earlier) if earlier.table != input.scope.table.name => {
                    Err(Trouble::Misfit("That does not fit the last question.".into()))
                }
                Some(earlier) => follow_up(input.scope, phrases, earlier),
                None => compose(input.scope, phrases),
            };
            match (composed, &chosen) {
                (Ok(question), None) => chosen = Some((cover, question)),
                (Ok(question), Some((best, other))) if question != *other => {
                    if let Some(declined) = ambiguity(input, best, cover, covers) {
                        return Err(declined);
                    }
                }
                (Err(Trouble::Unclear(message)), None) => {
                    return Err(Declined::new(Status::NeedsClarification, message));
                }
                (Err(Trouble::Beyond(message)), None) => return Err(Declined::new(Status::NeedsModel, message)),
                (Err(Trouble::Misfit(message)), None) => drop(first_misfit.get_or_insert(message)),
                _ => {}
            }
        }
        let Some((cover, question)) = chosen else {
            return Err(Declined::new(Status::NeedsModel, first_misfit.unwrap_or_default()));
        };
        let rivals = input.scope.rival_years(input.text);
        let is_dated_by_name = used(input, cover)
            .any(|name| matches!(&name.sense, Sense::Dated(field) | Sense::Field(field) if field.clock.is_some()));
        let is_timed = question
            .filters
            .iter()
            .chain(&question.sides)
            .any(|test| matches!(test, crate::question::Test::During(..)))
            || question.groups.iter().any(|key| key.clock.is_some());
        if is_timed && !rivals.is_empty() && !is_dated_by_name && self.earlier.is_none() {
            return Err(Declined::new(
                Status::NeedsClarification,
                format!("The year could be {}. Say which.", rivals.join(" or ")),
            ));
        }
        let asks_for_size = |[size, rows]: [&Word; 2]| is_in(SIZED, &size.text) && names::is_plural(&rows.text);
        if question.measures.iter().all(Quantity::is_count)
            && input.text.words.iter().array_windows().any(asks_for_size)
        {
            let message = "Say which column gives their size, as in “a higher average …”.";
            return Err(Declined::new(Status::NeedsClarification, message));
        }
        Ok(Understood {
            reading: [question.reading()].into_iter().chain(loose_names(input, cover)).join("; "),
            question,
        })
    }
}

/// What each word that is not a name's own was taken for.
pub fn loose_names<T>(input: &Input, cover: &Cover<T>) -> Vec<String> {
    let note = |name: &Name| format!("“{}” is read as {}", input.text.said(name.words.clone()), name.sense.spelling());
    used(input, cover).filter(|name| name.is_loose).map(note).unique().collect()
}

fn used<'i, T>(input: &'i Input, cover: &Cover<T>) -> impl Iterator<Item = &'i Name> + Clone + use<'i, T> {
    let bits = cover.names;
    input.names.iter().enumerate().filter(move |(bit, _)| bits & (1 << bit) != 0).map(|(_, name)| name)
}

/// Where two phrasings take the same words for different things: those words, and a rewording for each thing.
pub fn ambiguity<T>(input: &Input, a: &Cover<T>, b: &Cover<T>, covers: &[Cover<T>]) -> Option<Declined> {
    let rivals = |name: &&Name| used(input, b).any(|other| other.words == name.words && other.sense != name.sense);
    let words = used(input, a).find(rivals)?.words.clone();
    let tied = covers.iter().filter(|cover| cover.cost == a.cost).flat_map(|cover| used(input, cover));
    let senses: Vec<String> =
        tied.filter(|name| name.words == words).map(|name| name.sense.spelling()).unique().collect();
    Some(Declined {
        status: Status::NeedsClarification,
        message: format!("“{}” could mean {}. Say which.", input.text.said(words.clone()), senses.join(" or ")),
        suggestions: senses.iter().map(|sense| input.text.replacing(words.clone(), sense)).collect(),
    })
}

pub fn not_understood(input: &Input, stray: &[usize], stuck: usize) -> Declined {
    let text = input.text;
    let runs = stray
        .iter()
        .map(|at| *at..at + 1)
        .coalesce(|a, b| if a.end == b.start { Ok(a.start..b.end) } else { Err((a, b)) });
    let quoted: Vec<String> =
        runs.map(|run| format!("“{}”", text.said(run))).unique().take(typos::MOST_MENDED).collect();
    let mut message = match quoted.len() {
        0 => format!("vouch cannot tell what “{}” is to do here.", text.said(stuck..stuck + 1)),
        1 => format!("{} matches no column or value.", quoted[0]),
        _ => format!("{} match no column or value.", list(quoted)),
    };
    let columns = input.scope.table.columns.iter().map(|column| column.name.as_str());
    let is_near = |name: &&str| {
        stray.first().is_some_and(|at| strsim::jaro_winkler(&text.words[*at].text, &name.to_lowercase()) > NEAR_NAME)
    };
    if let Some(near) =
        stray.first().and_then(|at| names::nearest(&text.words[*at].text, columns.filter(is_near), 1).pop())
    {
        message += &format!(" The nearest column is {near}.");
    }
    Declined::new(Status::NeedsModel, message)
}

/// Above this similarity, a column is worth naming beside a word that matched nothing.
const NEAR_NAME: f64 = 0.85;
