//! From a row of phrases to a question. Each step takes the phrases that it understands, and refuses any that would
//! otherwise be left without effect.

mod account;
mod bare;
mod change;
mod check;
mod codes;
mod follow_up;
mod intent;
mod measures;
mod names;
mod order;
mod per;
mod ranking;
mod relation;
mod rivals;
mod rows;
mod shares;
mod sides;
mod terms;
mod thresholds;
mod totals;
mod units;

use itertools::Itertools;
use vouch_evidence::ChartKind;
use vouch_query::Direction;
use vouch_query::plan::Grain;

use crate::answer::{NO_GROUPS, TWO_QUESTIONS};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Field, Quantity, Question, Test};
use crate::scope::Scope;
pub use check::check;
pub use follow_up::{follow_up, is_fragment};
pub use sides::spell_out;
use terms::Term;

/// Why phrases make no question, in a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Another way to read the words may do.
    Misfit(String),
    /// The words were rightly taken, and ask for what no question can hold.
    Beyond(String),
    /// The words can mean two things, and the user must say which.
    Unclear(String),
}

const NO_SIDES: &str = "vouch cannot tell what to compare. Name both sides, as in “A vs B”.";
const NO_CAUSE: &str = "vouch explains a change over time, as in “why did it fall in March?”, and no other cause.";

const NOTHING_CHANGES: &str = "Say which measure grew or fell.";

type Composed<T = ()> = Result<T, Trouble>;

/// Keeps out the rows that would falsify a figure: totals beside their parts, and codes for "unknown".
pub fn keep_true_rows(scope: &Scope, question: &mut Question) -> Composed {
    totals::count_once(scope, question)?;
    codes::leave_out_codes(question);
    Ok(())
}

fn beyond<T>(why: impl Into<String>) -> Composed<T> {
    Err(Trouble::Beyond(why.into()))
}

fn unclear<T>(why: impl Into<String>) -> Composed<T> {
    Err(Trouble::Unclear(why.into()))
}

fn misfit<T>(why: impl Into<String>) -> Composed<T> {
    Err(Trouble::Misfit(why.into()))
}

/// A question while it is being put together.
struct Draft<'a> {
    scope: &'a Scope<'a>,
    phrases: Vec<Phrase>,
    terms: Vec<Term>,
    /// The tests that have no part yet, each with its place among the phrases.
    tests: Vec<(usize, Test)>,
    measures: Vec<Measured>,
    keys: Vec<Key>,
    question: Question,
}

#[derive(Clone, Debug)]
struct Measured {
    quantity: Quantity,
    /// The question named a column, and left the statistic to its role.
    is_implied: bool,
    term: Term,
}

#[derive(Clone, Debug)]
struct Key {
    field: Field,
    how: Keyed,
    place: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Keyed {
    /// It is what the question asks for: "which state", "top 5 states", "states with…".
    Subject,
    By,
    Per,
}

pub fn compose(scope: &Scope, phrases: Vec<Phrase>) -> Composed<Question> {
    let mut draft = Draft::new(scope, phrases)?;
    if !draft.take_relation()? {
        draft.take_terms()?;
        draft.take_ranking()?;
        draft.take_per()?;
        draft.take_thresholds()?;
        draft.settle_intent()?;
    }
    draft.finish()
}

impl<'a> Draft<'a> {
    fn new(scope: &'a Scope<'a>, phrases: Vec<Phrase>) -> Composed<Self> {
        let phrases = sides::spell_out(scope, phrases)?;
        let tests = phrases.iter().enumerate().filter_map(|(place, phrase)| match phrase {
            Phrase::Test(test) => Some((place, test.clone())),
            _ => None,
        });
        let mut cases = scope.cases();
        let mut nouns =
            phrases.iter().filter_map(|phrase| if let Phrase::Rows { noun, .. } = phrase { Some(noun) } else { None });
        if let Some(noun) = nouns.next() {
            if crate::lexicon::thesaurus::LITERAL_ROWS.has(noun) {
                cases.weight = None;
            }
            if !crate::lexicon::thesaurus::ANY_ROWS.has(noun) {
                cases.noun = noun.clone();
            }
        }
        let question =
            Question { table: scope.table.name.clone(), cases, chart: chart(&phrases), ..Question::default() };
        let (terms, tests) = (terms::gather(&phrases), tests.collect());
        let mut draft = Self { scope, phrases, terms, tests, measures: Vec::new(), keys: Vec::new(), question };
        draft.check_order()?;
        draft.take_shares()?;
        draft.take_sides()?;
        Ok(draft)
    }

    fn has(&self, cue: Cue) -> bool {
        self.phrases.contains(&Phrase::Cue(cue))
    }

    fn cue<T>(&self, read: impl Fn(Cue) -> Option<T>) -> Option<T> {
        self.phrases.iter().find_map(|phrase| if let Phrase::Cue(cue) = phrase { read(*cue) } else { None })
    }

    fn has_any(&self, is_wanted: fn(Cue) -> bool) -> bool {
        self.cue(|cue| is_wanted(cue).then_some(())).is_some()
    }

    /// Which way "more" or "less" points.
    fn more(&self) -> Option<Direction> {
        self.cue(|cue| if let Cue::More(direction) = cue { Some(direction) } else { None })
    }

    fn steps(&self) -> Option<Grain> {
        self.cue(|cue| if let Cue::Steps(grain) = cue { Some(grain) } else { None })
    }

    fn has_subject(&self) -> bool {
        self.keys.iter().any(|key| key.how == Keyed::Subject)
    }

    fn has_link(&self, link: Link) -> bool {
        self.phrases.contains(&Phrase::Link(link))
    }

    fn asks_for_chart(&self) -> bool {
        self.phrases.iter().any(|phrase| matches!(phrase, Phrase::Chart(_)))
    }

    /// The links just before a place, the nearest first.
    fn links_before(&self, place: usize) -> Vec<Link> {
        let links = self.phrases[..place].iter().rev();
        links.map_while(|phrase| if let Phrase::Link(link) = phrase { Some(*link) } else { None }).collect()
    }

    fn add_key(&mut self, field: &Field, how: Keyed, place: usize) {
        match self.keys.iter_mut().find(|key| key.field.expr == field.expr) {
            Some(key) if how == Keyed::Subject => key.how = how,
            Some(_) => {}
            None => self.keys.push(Key { field: field.clone(), how, place }),
        }
    }

    fn finish(mut self) -> Composed<Question> {
        self.check_measures()?;
        self.check_rates()?;
        self.check_traits()?;
        (self.question.rivals, self.question.settled) = (self.rivals(), self.settled());
        self.question.owners = self.idle_owners().unwrap_or_default();
        self.question.measures = self.measures.drain(..).map(|it| it.quantity).dedup().collect();
        // "Every state but Texas, combined" is one figure.
        if self.has(Cue::Combined) && self.question.rank.is_none() {
            self.keys.retain(|key| self.tests.iter().all(|(_, test)| test.field() != Some(&key.field)));
        }
        self.question.groups = self.keys.into_iter().map(|key| key.field).collect();
        self.question.filters = self.tests.into_iter().map(|(_, test)| test).collect();
        account::account_for(&self.phrases, &self.question)?;

        units::keep_apart(self.scope, &mut self.question)?;
        check(self.scope, &self.question)?;
        keep_true_rows(self.scope, &mut self.question)?;
        Ok(self.question)
    }
}

/// The most particular kind that is named: a stacked bar chart is named as a bar chart too.
fn chart(phrases: &[Phrase]) -> Option<ChartKind> {
    let kinds = phrases.iter().filter_map(|phrase| if let Phrase::Chart(kind) = phrase { *kind } else { None });
    kinds.min_by_key(|kind| *kind == ChartKind::Bar)
}
