//! Text cut into spans at its figures and its uncertain claims.

use std::ops::Range;

use vouch_evidence::{Claim, Figure, Statement, Verdict};

use crate::plain::clean_lines;

#[derive(Clone, Debug, Default)]
pub struct Prose<'a>(pub Vec<Passage<'a>>);

/// A claim, or the words between two claims.
#[derive(Clone, Debug)]
pub struct Passage<'a> {
    pub spans: Vec<Span<'a>>,
    /// Why the passage is uncertain, if it is.
    pub doubt: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub struct Span<'a> {
    /// Cleaned. It may hold line ends.
    pub text: String,
    pub figure: Option<&'a Figure>,
}

impl<'a> Prose<'a> {
    pub fn plain(text: &str) -> Self {
        Self::with_figures(text, &[])
    }

    pub fn with_figures(text: &str, figures: &'a [Figure]) -> Self {
        Self(vec![Passage { spans: spans(text, figures), doubt: None }])
    }

    /// Words that all stand for one figure.
    pub fn figure(figure: &'a Figure) -> Self {
        let spans = vec![Span { text: clean_lines(&figure.shown), figure: Some(figure) }];
        Self(vec![Passage { spans, doubt: None }])
    }

    /// `text`, with those of `claims` that are part of it.
    pub fn new(text: &str, claims: &'a [Claim]) -> Self {
        let mut longest_first: Vec<&Claim> = claims.iter().filter(|claim| !claim.text().is_empty()).collect();
        longest_first.sort_by_key(|claim| (std::cmp::Reverse(claim.text().len()), claim.verdict()));
        let mut placed: Vec<(Range<usize>, &Claim)> = Vec::new();
        for claim in longest_first {
            for (start, found) in text.match_indices(claim.text()) {
                let end = start + found.len();
                if placed.iter().all(|(other, _)| end <= other.start || other.end <= start) {
                    placed.push((start..end, claim));
                }
            }
        }
        placed.sort_by_key(|(range, _)| range.start);
        let (mut prose, mut done) = (Self::default(), 0);
        for (range, claim) in placed {
            prose = prose.then(Self::plain(&text[done..range.start])).then(Self::claim(claim));
            done = range.end;
        }
        prose.then(Self::plain(&text[done..]))
    }

    pub fn claim(claim: &'a Claim) -> Self {
        let reason = claim.reason().unwrap_or("It could not be checked against the data.");
        let doubt = (claim.verdict() != Verdict::Correct).then_some(reason);
        Self(vec![Passage { spans: spans(claim.text(), claim.figures()), doubt }])
    }

    pub fn statement(statement: &'a Statement) -> Self {
        Self::new(&statement.text, &statement.claims)
    }

    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|passage| passage.spans.is_empty())
    }
}

/// A figure whose place does not hold its text, as in an edited run, stays plain words.
fn spans<'a>(text: &str, figures: &'a [Figure]) -> Vec<Span<'a>> {
    let mut in_order: Vec<&Figure> = figures.iter().collect();
    in_order.sort_by_key(|figure| figure.start);
    let (mut spans, mut done) = (Vec::new(), 0);
    for figure in in_order {
        if figure.start >= done && text.get(figure.start..).is_some_and(|rest| rest.starts_with(&figure.shown)) {
            spans.push(Span { text: clean_lines(&text[done..figure.start]), figure: None });
            spans.push(Span { text: clean_lines(&figure.shown), figure: Some(figure) });
            done = figure.start + figure.shown.len();
        }
    }
    spans.push(Span { text: clean_lines(&text[done..]), figure: None });
    spans.retain(|span| !span.text.is_empty());
    spans
}
