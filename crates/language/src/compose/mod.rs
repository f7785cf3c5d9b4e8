//! From a row of phrases to a question. Each step takes the phrases that it understands, and refuses any that would
//! otherwise be left without effect.

mod account;
mod change;
mod follow_up;
mod intent;
mod measures;
mod per;
mod ranking;
mod relation;
mod shares;
mod sides;
mod terms;
mod thresholds;

use itertools::Itertools;
use vouch_evidence::ChartKind;
use vouch_query::plan::Grain;
use vouch_query::{Direction, Unit};

use crate::answer::{NO_GROUPS, TWO_QUESTIONS};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Field, Intent, Kind, Quantity, Question, Span, Statistic, Test};
use crate::scope::Scope;
pub use follow_up::{follow_up, is_fragment};
pub use sides::spell_out;
use terms::{Head, Term};

/// Why phrases make no question, in a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Another way to read the words may do.
    Misfit(String),
    /// The words can mean two things, and the user must say which.
    Unclear(String),
}

const NO_SIDES: &str = "vouch cannot tell what to compare. Name both sides, as in “A vs B”.";
const NO_CAUSE: &str = "vouch explains a change over time, as in “why did it fall in March?”, and no other cause.";

const NOTHING_CHANGES: &str = "Say which measure grew or fell.";

type Composed<T = ()> = Result<T, Trouble>;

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
        draft.check_links()?;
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

    /// An `or` or a `by` that no phrase took up has something after it that was not understood.
    fn check_links(&self) -> Composed {
        let is_choice = self.has_any(|cue| matches!(cue, Cue::More(_) | Cue::Change(_) | Cue::Growth));
        let is_bound = |three: &[Phrase]| {
            matches!(three, [Phrase::Test(_), Phrase::Link(Link::Or | Link::And), Phrase::Cue(Cue::More(_))])
        };
        if self.phrases.windows(3).any(is_bound) {
            return misfit("vouch cannot tell which values are higher or lower than that. Name each of them.");
        }
        // "The lowest price, and when?"
        let last_links = self.links_before(self.phrases.len());
        if last_links.windows(2).any(|pair| pair == [Link::Relative, Link::And]) {
            return misfit(TWO_QUESTIONS);
        }
        if self.has_link(Link::Or) && !is_choice {
            return misfit("vouch cannot tell what the “or” chooses between.");
        }
        if self.phrases.windows(2).any(|pair| pair == [Phrase::Link(Link::By), Phrase::Link(Link::Pause)])
            || self.phrases.last() == Some(&Phrase::Link(Link::By))
        {
            return misfit("Say what to group by.");
        }
        let is_by_row = |term: &&Term| {
            matches!(term.head, Head::Rows { is_plural: false, .. }) && term.link == Some(Link::By) && !term.count
        };
        match self.terms.iter().find(is_by_row).map(|term| &term.head) {
            Some(Head::Rows { noun, .. })
                if self.question.chart != Some(ChartKind::Scatter) && self.scope.row_labels().is_empty() =>
            {
                misfit(format!("No column says which {noun} a row is."))
            }
            _ => Ok(()),
        }
    }

    fn add_key(&mut self, field: &Field, how: Keyed, place: usize) {
        match self.keys.iter_mut().find(|key| key.field.expr == field.expr) {
            Some(key) if how == Keyed::Subject => key.how = how,
            Some(_) => {}
            None => self.keys.push(Key { field: field.clone(), how, place }),
        }
    }

    fn finish(mut self) -> Composed<Question> {
        self.question.measures = self.measures.drain(..).map(|it| it.quantity).dedup().collect();
        // "Every state but Texas, combined" is one figure.
        if self.has(Cue::Combined) && self.question.rank.is_none() {
            self.keys.retain(|key| self.tests.iter().all(|(_, test)| test.field() != Some(&key.field)));
        }
        self.question.groups = self.keys.into_iter().map(|key| key.field).collect();
        self.question.filters = self.tests.into_iter().map(|(_, test)| test).collect();
        account::account_for(&self.phrases, &self.question)?;

        check(self.scope, &self.question)?;
        Ok(self.question)
    }
}

/// The most particular kind that is named: a stacked bar chart is named as a bar chart too.
fn chart(phrases: &[Phrase]) -> Option<ChartKind> {
    let kinds = phrases.iter().filter_map(|phrase| if let Phrase::Chart(kind) = phrase { *kind } else { None });
    kinds.min_by_key(|kind| *kind == ChartKind::Bar)
}

/// A table has no more groups than this side by side, nor a question in earnest.
const MOST_GROUPS: usize = 4;

/// Is each total taken over the rows of one period of the data? An analysis sees to that by itself.
fn is_of_one_moment(scope: &Scope, question: &Question) -> bool {
    let Some(clock) = &scope.clock else { return true };
    let is_one = |test: &Test| matches!(test, Test::During(_, Span::In(period)) if period.grain().is_some_and(|grain| grain <= clock.finest));
    let is_finest = |key: &Field| key.kind == Kind::Period(clock.finest);
    let is_per_period = |measure: &Quantity| matches!(measure, Quantity::Per(_, _, key) if is_finest(key));
    let is_split = question.groups.iter().any(is_finest) && question.intent != Intent::RunningTotal;
    clock.covered.is_some_and(|covered| covered.grain() == Some(clock.finest))
        || question.analysis().is_some()
        || question.filters.iter().any(is_one)
        || (!question.sides.is_empty() && question.sides.iter().all(is_one))
        || is_split
        || question.measures.iter().all(is_per_period)
}

/// Refuses what would run but mislead.
pub fn check(scope: &Scope, question: &Question) -> Composed {
    for (statistic, field) in
        question.measures.iter().chain(question.thresholds.iter().map(|it| &it.quantity)).flat_map(Quantity::statistics)
    {
        let is_weighed = matches!(statistic, Statistic::Sum | Statistic::Mean);
        let is_ratio = matches!(field.unit, Unit::Share | Unit::Percent) || field.name.contains(" per capita");
        if statistic == Statistic::Sum && field.kind == Kind::Level && is_ratio {
            return misfit(format!("“{}” is a rate, which does not add up. Ask for its average.", field.name));
        }
        if statistic == Statistic::Sum && scope.is_stock(field) && !is_of_one_moment(scope, question) {
            return Err(Trouble::Unclear(format!(
                "Adding up {} over time would count the same ones again and again. Name one period, or ask for the current or the average one.",
                field.name
            )));
        }
        if field.is_inherited && !statistic.ignores_repeats() {
            let (name, rows) = (&field.name, question.cases.plural());
            return misfit(format!("Each {name} would be counted once for each of its {rows}."));
        }
        if question.cases.weight.as_ref().is_some_and(|weight| *weight != field.expr)
            && !is_weighed
            && !statistic.ignores_repeats()
        {
            return misfit(format!(
                "Each row stands for several cases, which vouch cannot allow for in a {}.",
                statistic.name()
            ));
        }
    }
    let is_ruled_out = |measure: &Quantity| matches!(measure, Quantity::Share(_, part) if question.filters.iter().any(|whole| whole.excludes(part)));
    if question.measures.iter().any(is_ruled_out) {
        return misfit("No row can be in both that part and that whole.");
    }
    let is_all = |measure: &Quantity| matches!(measure, Quantity::Share(_, part) if question.filters.contains(part));
    if question.measures.iter().any(is_all) {
        return Err(Trouble::Unclear(TWO_QUESTIONS.into()));
    }
    let required = question.filters.iter().flat_map(|test| match test {
        Test::All(tests) => &tests[..],
        other => std::slice::from_ref(other),
    });
    if required.array_combinations().any(|[a, b]| a.excludes(b)) {
        return misfit("No row can pass all of those tests.");
    }
    if question.groups.len() > MOST_GROUPS {
        return misfit("That is more groups than one table can show.");
    }
    crate::answer::can_plan(question).map_err(|why| Trouble::Misfit(why.into()))
}
