//! Refuses phrases that stand in an order which the other steps would misread.
//!
//! Those steps give every test and every group to every measure, and join tests with "and". That is right only where
//! no word has a narrower or a wider reach.

use itertools::Itertools;
use vouch_evidence::ChartKind;

use super::terms::{Head, Term};
use super::{Composed, Draft, TWO_QUESTIONS, beyond, misfit, unclear};
use crate::grammar::{Cue, Link, Phrase};
use crate::question::{Intent, Kind, Span, Statistic, Test};

impl Draft<'_> {
    pub(super) fn check_order(&self) -> Composed {
        self.check_links()?;
        self.check_runs()?;
        self.tests.iter().tuple_windows().try_for_each(|(first, second)| self.check_neighbours(first, second))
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
        // "The lowest price, and when?" and "for women and overall" ask for more than one figure.
        let last_links = self.links_before(self.phrases.len()).into_iter().filter(|link| *link != Link::Pause);
        let last_links: Vec<Link> = last_links.collect();
        if matches!(last_links[..], [Link::And, ..] | [Link::Relative | Link::Among | Link::Place, Link::And, ..]) {
            return misfit(TWO_QUESTIONS);
        }
        if self.has_link(Link::Or) && !is_choice {
            return misfit("vouch cannot tell what the “or” chooses between.");
        }
        if self
            .phrases
            .windows(2)
            .any(|pair| matches!(pair, [Phrase::Link(Link::By), Phrase::Link(Link::Pause | Link::And)]))
            || last_links.contains(&Link::By)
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

    /// Runs of phrases that each mean something which no question can hold.
    fn check_runs(&self) -> Composed {
        use Phrase::{Cue as Word, Extreme, Field, Link as Joint, Per, Statistic as Stat, Test as Tested};
        let is_asked_of_each = self.terms.iter().any(|term| term.which);
        if self.has(Cue::Than) && !self.has_any(|cue| matches!(cue, Cue::More(_) | Cue::Vary | Cue::Difference)) {
            return misfit("vouch cannot tell what “than” is to do here.");
        }
        for start in 0..self.phrases.len() {
            return beyond(match &self.phrases[start..] {
                [Stat(_), Joint(Link::Of), Extreme(_), ..] => super::ranking::RANKED_AND_SUMMED,
                [Stat(Statistic::Mean | Statistic::Median), Extreme(_), Field(_), ..] if !is_asked_of_each => {
                    super::ranking::RANKED_AND_SUMMED
                }
                [Stat(Statistic::Mean), Word(Cue::Growth), ..]
                | [Stat(Statistic::Mean), Per(_), Word(Cue::Growth), ..]
                    if !is_asked_of_each =>
                {
                    "vouch does not average growth. Ask for it from one period to another, or for each."
                }
                [Joint(Link::Verb | Link::Have | Link::With), Word(Cue::Only), Tested(test), ..]
                | [Joint(Link::Have | Link::With), Tested(test), Word(Cue::Only), ..]
                    if start > 0 && test.field().is_some_and(|field| field.absence.is_some()) =>
                {
                    "vouch cannot tell what else “only” rules out."
                }
                [Phrase::Count, Word(Cue::Change(_)), ..] if start == 0 => "vouch does not count changes.",
                [Phrase::By(key) | Per(key), Joint(Link::Place), Tested(Test::During(_, span @ Span::In(_))), ..]
                    if span.period().grain().map(Kind::Period) == Some(key.kind) =>
                {
                    "That is a single period. For those that follow it, say “since”."
                }
                [Phrase::By(_), Joint(Link::Pause), Tested(test), rest @ ..]
                    if test.set_flag().is_some() && rest.iter().all(|it| *it == Joint(Link::Pause)) =>
                {
                    "That could be one more group, or a test. Put “and” or “only” before it."
                }
                [Joint(Link::By), Tested(Test::During(..)), ..] => "Say “in” that period, or “until” it.",
                _ => continue,
            });
        }
        Ok(())
    }

    /// Two tests with no other between them.
    fn check_neighbours(&self, (start, first): &(usize, Test), (end, second): &(usize, Test)) -> Composed {
        let links = self.links_before(*end);
        let is_next = start + links.len() + 1 == *end;
        let is_mixed =
            |test: &Test| matches!(test, Test::Any(_)) && test.field().is_none() && !test.leaves()[0].is_about_time();
        let is_timed = first.is_about_time() || second.is_about_time();
        let share_a_field = first.leaves().iter().any(|a| second.leaves().iter().any(|b| a.tests_same_as(b)));
        // "A and B or C".
        if (is_mixed(first) || is_mixed(second)) && !is_timed && (share_a_field || (is_next && links == [Link::And])) {
            return unclear("It is not clear how far the “or” reaches. Ask about each case by itself.");
        }
        // "Except women in Texas".
        let is_attached = is_next
            && matches!(links[..], [] | [Link::Place | Link::With | Link::Of | Link::And] | [_, Link::Relative]);
        let is_denial = |test: &Test| matches!(test, Test::Not(_) | Test::Except(_));
        let reaches = if share_a_field {
            is_denial(first) && !self.compares()
        } else {
            matches!(first, Test::Except(_)) && !is_timed
        };
        if reaches && is_attached && !is_denial(second) && !first.excludes(second) {
            return unclear("It is not clear how much is left out. Put what is left out last.");
        }
        // "From grade B to D" names more than its ends.
        let is_joined =
            self.phrases[*start..*end].iter().any(|it| matches!(it, Phrase::Link(Link::And | Link::Or | Link::Pause)));
        let is_paired = self.compares() || self.speaks_of_change() || self.has(Cue::Relation);
        if !is_joined && first.tests_same_as(second) && first.excludes(second) && !is_paired {
            return beyond("vouch cannot tell how those values go together. List them with “and” or “or”.");
        }
        Ok(())
    }

    /// Several measures must be listed together, so that the same tests and groups are said of them all.
    pub(super) fn check_measures(&self) -> Composed {
        let said = self.measures.iter().filter(|it| it.term.head != Head::None || it.term.aggregates());
        let said: Vec<_> =
            said.sorted_by_key(|it| it.term.start).dedup_by(|a, b| a.term.start == b.term.start).collect();
        let is_narrowing = |phrase: &Phrase| matches!(phrase, Phrase::Test(_) | Phrase::By(_) | Phrase::Per(_));
        let again = self.phrases.iter().rposition(|phrase| *phrase == Phrase::Cue(Cue::Again));
        if let (Some(first), Some(again)) = (said.first(), again)
            && said.len() > 1
            && first.term.start < again
            && self.phrases[again..].iter().any(is_narrowing)
        {
            return beyond(TWO_QUESTIONS);
        }
        if self.question.rank.is_some()
            && said.len() > 1
            && self.has_link(Link::Versus)
            && self.question.sides.is_empty()
        {
            return beyond(
                "To rank by one figure against another, ask for their ratio, as in “most claims per holder”.",
            );
        }
        if self.question.rank.is_some() || self.question.intent != Intent::Summary || self.asks_for_chart() {
            return Ok(());
        }
        if self.has(Cue::Combined)
            && self.keys.is_empty()
            && self.question.sides.is_empty()
            && self.tests.iter().all(|(_, it)| it.values().len() < 2)
            && said.iter().filter_map(|it| it.quantity.field()).unique_by(|field| &field.name).count() > 1
        {
            return unclear("That could be one figure or one for each column. Ask for “A plus B”, or “total A and B”.");
        }
        for (a, b) in said.into_iter().tuple_windows() {
            let between = self.phrases.get(a.term.start..b.term.start).unwrap_or_default();
            let is_repeated = a.quantity == b.quantity && !self.question.sides.is_empty();
            let is_split = between.iter().any(is_narrowing) && !between.contains(&Phrase::Cue(Cue::Their));
            let is_listed = between.iter().any(|it| matches!(it, Phrase::Link(Link::And | Link::Pause | Link::Versus)));
            let is_restated = a.quantity == b.quantity && !is_listed;
            if !is_repeated && !is_restated && (is_split || !(is_listed || self.compares())) {
                return beyond(TWO_QUESTIONS);
            }
        }
        Ok(())
    }
}
