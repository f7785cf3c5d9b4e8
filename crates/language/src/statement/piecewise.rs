//! Recomputes a long sentence figure by figure. Each clause takes from those before it what it leaves unsaid, as in
//! "The West leads with $7M in sales, or 32% of the total".

use std::ops::Range;

use chrono::NaiveDate;
use itertools::Itertools;
use vouch_evidence::{Piece, Querier, QueryFailed, Sentence};
use vouch_query::{Catalog, Direction, Unit};

use super::clauses::{Clause, Placing, SUCCESSORS, claims_more, clauses, placing};
use super::{Figure, Recomputed, can_yield, figures, leans_back, prose, without_owners, wordings};
use crate::compose::{check, compose, keep_true_rows};
use crate::grammar::{Cue, Input, Link, Phrase};
use crate::lexicon::Matcher;
use crate::question::{Field, Intent, Quantity, Question, Sort, Test};
use crate::scope::{Name, Scope, Sense};
use crate::text::Text;
use crate::vocabulary::CURRENCY;

/// A figure that is off by more than this factor is more likely about something else.
const MOST_OFF: f64 = 2.0;

/// One figure of a sentence, with what it was taken to measure.
#[derive(Clone, Debug)]
pub struct Part {
    pub recomputed: Recomputed,
    /// vouch's own sentence with the draft's figure in it, for the verifier to rule on.
    pub restated: String,
    /// Where the figure starts in the draft's sentence and in the restated one, in bytes.
    pub starts: (usize, usize),
    /// The reading is sure enough for a mismatch to make the sentence incorrect.
    pub is_sure: bool,
}

#[derive(Clone, Debug)]
pub struct Piecewise {
    pub parts: Vec<Part>,
    /// Whatever else the sentence says of the data was found to hold.
    pub is_whole: bool,
}

/// None where a figure's clause has a word that is not understood. With `year`, that is the time where none is named.
pub fn piecewise(
    catalog: &Catalog,
    raw: &str,
    year: Option<&str>,
    today: NaiveDate,
    querier: &mut dyn Querier,
) -> Result<Option<Piecewise>, QueryFailed> {
    let text = Text::new(if raw.len() > crate::read::MOST_BYTES { "" } else { raw });
    let tables = crate::relevant_tables(catalog, &text.raw);
    let table = tables.iter().exactly_one().ok().and_then(|name| catalog.table(name)).filter(|it| it.is_profiled());
    let Some(table) = table.filter(|_| text.words.len() <= crate::read::MOST_WORDS) else { return Ok(None) };
    let mut reading = Reading {
        scope: &Scope::new(catalog, table, today),
        text: &text,
        figures: &figures(&text),
        setting: Vec::new(),
        subject: Vec::new(),
        asked: Vec::new(),
        placing: None,
        spoken_of: Vec::new(),
        is_whole: true,
    };
    match reading.read(year) {
        Some(()) => reading.recompute(querier),
        None => Ok(None),
    }
}

/// What one figure answers.
struct Asked {
    question: Question,
    figure: usize,
    is_sure: bool,
    is_loss: bool,
    /// Which way it is said to differ from the figure before it.
    differs: Option<Direction>,
    /// Its subject is said to come next in the ranking.
    is_next: bool,
}

struct Reading<'a> {
    scope: &'a Scope<'a>,
    text: &'a Text,
    figures: &'a [Figure],
    /// They hold for every figure: "In 2024, …".
    setting: Vec<Test>,
    /// The rows that an opening clause with no figure speaks of.
    subject: Vec<Test>,
    asked: Vec<Asked>,
    placing: Option<Placing>,
    /// The measures that the opening clause names.
    spoken_of: Vec<Field>,
    is_whole: bool,
}

fn tests_in(phrases: &[Phrase]) -> Vec<Test> {
    phrases
        .iter()
        .filter_map(|phrase| if let Phrase::Test(test) = phrase { Some(test.clone()) } else { None })
        .collect()
}

fn is_like(a: &Test, b: &Test) -> bool {
    a.tests_same_as(b) || (a.is_about_time() && b.is_about_time())
}

impl Reading<'_> {
    fn read(&mut self, year: Option<&str>) -> Option<()> {
        if let Some(year) = year {
            self.setting = self.picked(year)?;
        }
        for clause in clauses(self.text, self.figures)? {
            match clause.figure {
                Some(figure) => self.take_figure(&clause, figure)?,
                None => self.take_remark(clause.words)?,
            }
            if let Some(figure) = clause.aside {
                let question = self.amended(&[], &self.figures[figure])?;
                self.asked.push(Asked {
                    question,
                    figure,
                    is_sure: false,
                    is_loss: false,
                    differs: None,
                    is_next: false,
                });
            }
        }
        let is_anchored = !leans_back(self.text) || !self.asked.first()?.question.filters.is_empty();
        (is_anchored && !self.asked.is_empty() && self.asked.len() == self.figures.len()).then_some(())
    }

    /// The cheapest ways to read some words.
    fn phrasings(&self, wording: &str) -> Vec<Vec<Phrase>> {
        let text = Text::new(wording);
        let input = Input { text: &text, names: self.names(&text), scope: self.scope };
        let covers = input.phrasings().ok().filter(|_| input.tested_as_sets().is_none()).unwrap_or_default();
        let cheapest = covers.into_iter().min_set_by_key(|cover| cover.cost).into_iter();
        cheapest.map(|cover| cover.phrases.iter().map(|phrase| Phrase::clone(phrase)).collect()).collect()
    }

    fn names(&self, text: &Text) -> Vec<Name> {
        self.scope.names(text, &Matcher::new(text).matches(self.scope.catalog, &[self.scope.table], &[]))
    }

    fn plain(&self, raw: &str) -> Text {
        prose::plain(raw, self.scope.catalog, &[self.scope.table])
    }

    /// The tests of words that do nothing but pick rows.
    fn picked(&self, wording: &str) -> Option<Vec<Test>> {
        let picks = |phrase: &Phrase| match phrase {
            Phrase::Field(named) => !named.field.is_number(),
            other => matches!(other, Phrase::Test(_) | Phrase::Range(..) | Phrase::Link(_) | Phrase::Rows { .. }),
        };
        let readings = self.phrasings(wording).into_iter().filter(|phrases| phrases.iter().all(picks));
        let spelled = readings.filter_map(|phrases| crate::compose::spell_out(self.scope, phrases).ok());
        spelled.map(|phrases| tests_in(&phrases)).all_equal_value().ok()
    }

    /// A clause with no figure sets the scene, or names the subject and says something of it.
    fn take_remark(&mut self, words: Range<usize>) -> Option<()> {
        let said = self.plain(&format!("{},", self.text.said(words.clone())));
        let is_opening = self.asked.is_empty() && self.subject.is_empty();
        if let Some(tests) = self.picked(&said.raw) {
            let is_new = !tests.is_empty();
            self.setting.extend(tests);
            return (is_opening || !is_new).then_some(());
        }
        let verb = words.clone().find(|at| *at > words.start && prose::is_verb(self.text, *at));
        let remark = verb.filter(|_| is_opening).unwrap_or(words.start)..words.end;
        let is_heading = self.text.words.get(words.end).is_some() && self.text.said(words.end..words.end + 1) == ":";
        if is_opening && !is_heading {
            self.subject = self.picked(self.text.said(words.start..verb?)).filter(|tests| !tests.is_empty())?;
            self.placing = placing(self.text, remark.clone());
        }
        let placed = self.placing.as_ref().filter(|_| is_opening);
        self.is_whole &= !claims_more(self.text, remark.clone(), placed);
        // A value or a number in a remark may narrow what the figures are of.
        let names = self.names(self.text);
        let mut named = names.iter().filter(|name| remark.contains(&name.words.start));
        self.spoken_of.extend(named.clone().filter_map(|name| match &name.sense {
            Sense::Field(field) | Sense::Adjective { field, .. } if field.is_measure() => Some(field.clone()),
            _ => None,
        }));
        let is_narrowed = named.any(|name| matches!(name.sense, Sense::Value { needs_column: false, .. }))
            || self.text.words[remark]
                .iter()
                .any(|word| word.number.is_some() || crate::grammar::is_calendar_word(&word.text));
        (!is_narrowed).then_some(())
    }

    fn take_figure(&mut self, clause: &Clause, figure: usize) -> Option<()> {
        let mut raw = self.text.said(clause.words.clone()).to_owned();
        if let Some(aside) = clause.aside.map(|aside| self.text.said(self.figures[aside].words.clone())) {
            raw = raw.replacen(&format!("({aside}"), "", 1);
        }
        let plain = self.plain(&raw);
        let names = self.names(&plain);
        let text = prose::plainer(&plain, |at| names.iter().any(|name| name.words.contains(&at)));
        let own = figures(&text);
        let [stated] = &own[..] else { return None };
        let says = |class: &str| clause.words.clone().any(|at| self.text.length_from(at, class).is_some());
        let (question, phrases, is_own) = wordings(&text, &own).iter().find_map(|wording| {
            let readings = self.phrasings(wording).into_iter().filter_map(|mut phrases| {
                let said = phrases.clone();
                phrases.retain(|phrase| !matches!(phrase, Phrase::Cue(Cue::More(_))));
                let composed = self.composed(&phrases).filter(|question| can_yield(question, &own));
                let is_own = composed.is_some();
                let guessed =
                    || self.amended(&phrases, stated).or_else(|| self.earned(&phrases).filter(|_| says(CURRENCY)));
                Some((composed.or_else(guessed)?, said, is_own))
            });
            readings.dedup_by(|a, b| a.0 == b.0).exactly_one().ok()
        })?;
        let differs =
            phrases.iter().find_map(|it| if let Phrase::Cue(Cue::More(way)) = it { Some(*way) } else { None });
        self.is_whole &= differs.is_some() || !says(prose::FRACTIONS);
        let is_next = self.text.length_to(clause.words.start, SUCCESSORS).is_some();
        let is_sure = is_own
            && text.raw == plain.raw
            && !clause.is_contrast
            && self.text.words[clause.words.start].text != "and"
            && (self.asked.is_empty() || !says("overall|all"));
        self.asked.push(Asked { question, figure, is_sure, is_loss: says("lost|losing|loss"), differs, is_next });
        Some(())
    }

    /// The question of a clause that names its own measure.
    fn composed(&self, phrases: &[Phrase]) -> Option<Question> {
        let mut question = compose(self.scope, without_owners(phrases.to_vec())).ok()?;
        let is_plain = question.intent == Intent::Summary && question.groups.is_empty() && question.sides.is_empty();
        let [measure] = &question.measures[..] else { return None };
        let mut own: Vec<Test> = question.filters.iter().filter(|test| test.is_asked_for()).cloned().collect();
        let is_new_subject =
            !self.asked.is_empty() && tests_in(phrases).iter().any(|test| !test.is_about_time() && !test.is_event());
        own.extend(if let Quantity::Share(_, part) = measure { Some(part.clone()) } else { None });
        let before = self.asked.last().map_or(&self.subject, |asked| &asked.question.filters);
        for test in before.iter().filter(|test| !is_new_subject || test.is_about_time()).chain(&self.setting) {
            if !own.iter().any(|other| is_like(other, test)) {
                own.push(test.clone());
                question.filters.push(test.clone());
            }
        }
        keep_true_rows(self.scope, &mut question).ok()?;
        (is_plain && check(self.scope, &question).is_ok()).then_some(question)
    }

    /// A first sum of money with no name may be the revenue.
    fn earned(&self, phrases: &[Phrase]) -> Option<Question> {
        let field = self.scope.earnings().filter(|_| self.asked.is_empty())?.field()?.clone();
        let is_bare = phrases.iter().all(|phrase| matches!(phrase, Phrase::Test(_) | Phrase::Link(_)));
        self.composed(&[&[Phrase::mention(field)], phrases].concat()).filter(|_| is_bare)
    }

    /// The last figure's question, for other rows, with another statistic, or as a share.
    fn amended(&self, phrases: &[Phrase], figure: &Figure) -> Option<Question> {
        let mut question = self.asked.last()?.question.clone();
        let mut measure = question.measures.pop()?;
        let is_share = figure.is_percent && measure.unit() != Unit::Share;
        for phrase in phrases {
            match (phrase, &mut measure) {
                (Phrase::Test(test), Quantity::Share(_, part)) if is_like(test, part) => *part = test.clone(),
                (Phrase::Test(test), _) => {
                    *question.filters.iter_mut().find(|old| is_like(old, test))? = test.clone();
                }
                (Phrase::Rest, _) => {
                    let only = question.filters.iter_mut().filter(|test| !test.is_about_time()).exactly_one().ok()?;
                    *only = only.clone().negated();
                }
                (Phrase::Statistic(_), _) if is_share => {}
                (Phrase::Statistic(new), Quantity::Of(statistic, _)) => *statistic = *new,
                (Phrase::Link(link), _) if *link != Link::By => {}
                (Phrase::Share | Phrase::Rows { .. }, _) => {}
                _ => return None,
            }
        }
        if is_share && (measure.adds_up() || measure.is_count()) {
            question.filters.retain(Test::is_asked_for);
            let (times, part): (Vec<Test>, Vec<Test>) = question.filters.drain(..).partition(Test::is_about_time);
            question.filters = times;
            measure = Quantity::Share(Box::new(measure), (!part.is_empty()).then(|| Test::all(part))?);
        }
        question.measures = vec![measure];
        keep_true_rows(self.scope, &mut question).ok()?;
        let is_new = question != self.asked.last()?.question;
        (is_new && can_yield(&question, std::slice::from_ref(figure)) && check(self.scope, &question).is_ok())
            .then_some(question)
    }

    fn recompute(mut self, querier: &mut dyn Querier) -> Result<Option<Piecewise>, QueryFailed> {
        let (mut parts, mut before) = (Vec::new(), None);
        for asked in &self.asked {
            let Ok(drafted) = asked.question.answer(querier)? else { return Ok(None) };
            let (figure, column) = (&self.figures[asked.figure], &drafted.table.columns[0]);
            let bytes = figure.bytes(self.text);
            let lead = if asked.is_loss { "a loss of " } else { "" };
            let restated = drafted.sentences.first().and_then(|it| restate(it, lead, &self.text.raw[bytes.clone()]));
            let Some((value, (restated, start))) = drafted.table.number(0, column).zip(restated) else {
                return Ok(None);
            };
            self.is_whole &= asked.differs.is_none_or(|way| {
                before.is_some_and(|(it, before): (&Question, f64)| {
                    it.measures[0].field() == asked.question.measures[0].field()
                        && (value > before) == (way == Direction::Rose)
                })
            });
            before = Some((&asked.question, value));
            let is_near = (1.0 / MOST_OFF..=MOST_OFF).contains(&(figure.size / value).abs());
            parts.push(Part {
                recomputed: Recomputed::new(&asked.question, asked.question.reading(), drafted, 1),
                restated,
                starts: (bytes.start, start),
                is_sure: asked.is_sure && is_near,
            });
        }
        let is_whole = self.is_whole && self.is_placed(querier)?;
        Ok(Some(Piecewise { parts, is_whole }))
    }

    /// Do the subject and those that follow it stand where the sentence puts them, by the measure of the first figure?
    fn is_placed(&self, querier: &mut dyn Querier) -> Result<bool, QueryFailed> {
        let followers = || self.asked.iter().filter(|asked| asked.is_next);
        let Some(placing) = &self.placing else { return Ok(followers().count() == 0) };
        let mut question = self.asked[0].question.clone();
        let [subject @ Test::Is(field, _)] = &self.subject[..] else { return Ok(false) };
        let measured = question.measures[0].field();
        if self.spoken_of.iter().any(|field| Some(field) != measured) || !question.filters.contains(subject) {
            return Ok(false);
        }
        question.filters.retain(|test| test != subject);
        question.groups = vec![field.clone()];
        question.sort = Some(Sort { is_by_key: false, is_descending: placing.is_descending });
        let Ok(ranked) = question.answer(querier)? else { return Ok(false) };
        Ok([&self.asked[0]].into_iter().chain(followers()).zip(placing.place..).all(|(asked, place)| {
            let key = ranked.table.rows.get(place).map(|row| &row[0]);
            let holds = |test: &Test| test.tests_same_as(subject) && key.is_some_and(|key| test.values().contains(key));
            asked.question.measures == question.measures && asked.question.filters.iter().any(holds)
        }))
    }
}

/// A sentence with these words in place of its figure, and where they start.
fn restate(sentence: &Sentence, lead: &str, figure: &str) -> Option<(String, usize)> {
    let at = sentence.0.iter().position(|piece| matches!(piece, Piece::Figure { .. }))?;
    let [before, after] = [&sentence.0[..at], &sentence.0[at + 1..]].map(|it| it.iter().map(Piece::text).join(""));
    Some((format!("{before}{lead}{figure}{after}"), before.len() + lead.len()))
}
