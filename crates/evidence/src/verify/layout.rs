//! The shape of a sentence, and so which name goes with which figure. It never looks at a value, so a sentence cannot
//! be read in whichever way happens to make it true.

use std::ops::Range;

use super::amount::Amount;
use super::labels::TIME_UNITS;
use super::lean;
use super::text::{Around, Kind, Token, Words};

/// In words, between a figure and the "versus" after it.
const LONGEST_UNIT: usize = 3;
const CLAUSE_BREAKS: Words = Words("; but while whereas although though yet despite whilst");
const PHRASE_BREAKS: Words =
    Words(", : ( ) — | and versus vs against compared than followed ahead behind then before after");
/// Between two figures, each of these opens a phrase of its own.
const SECOND_FIGURE: Words = Words("to from of on across with in for over or at by above below per");
const BEFORE_FIGURE: Words = Words("a an the its their all just only out");
const LIST_LINKS: Words = Words(", and or to vs . versus against compared with - / the in on for");
const PLACES: Words = Words("for in on at among of by during");
/// After one of these, a name is what the subject is measured against.
pub const BASELINES: Words = Words("than versus vs against unlike compared relative from since over behind after");
pub const BEFORE_NAME: Words = Words("the with to . in on for that those of among at by");

#[derive(Default)]
pub struct Layout {
    phrase_of: Vec<usize>,
    clause_of: Vec<usize>,
}

/// The names that a figure or a word may belong to, as places in the list that was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachment {
    pub names: Vec<usize>,
    /// The names belong to another figure first, and this one only carries them on.
    pub is_borrowed: bool,
}

impl Layout {
    pub fn new(tokens: &[Token], taken: &[bool], figures: &[Amount], names: &[Range<usize>]) -> Self {
        let mut layout = Self::default();
        let (mut phrase, mut clause, mut has_figure) = (0, 0, false);
        let opens_figure = |at: usize| {
            let next = (at..tokens.len()).find(|&at| taken[at] || !BEFORE_FIGURE.has(tokens.word(at)));
            figures.iter().any(|figure| Some(figure.start) == next)
        };
        for (at, token) in tokens.iter().enumerate() {
            let is_of_time = Words("before after").has(&token.word) && TIME_UNITS.has(tokens.before(at, 1));
            let word = if taken[at] || is_of_time { "" } else { token.word.as_str() };
            let opens_name = || names.iter().any(|name| (at + 1..at + 3).contains(&name.start));
            let is_next = has_figure
                && ((SECOND_FIGURE.has(word) && opens_figure(at + 1))
                    || (Words("to from above below").has(word)
                        && opens_name()
                        && figures.iter().any(|f| (at..at + 6).contains(&f.start)))
                    || (figures.iter().any(|figure| figure.start == at) && tokens.before(at, 1) != "-"));
            // In "its 5% lagged that of B", the 5% is not B's.
            let is_verb = has_figure
                && !word.is_empty()
                && lean::comparative(tokens, at).is_some_and(|(_, is_direct)| is_direct)
                && !Words("above below short").has(word);
            let is_dash = word == "-" && !token.is_joined;
            clause += usize::from(CLAUSE_BREAKS.has(word));
            if CLAUSE_BREAKS.has(word)
                || PHRASE_BREAKS.has(word)
                || is_dash
                || is_verb
                || (is_next && !figures.iter().any(|f| f.start == at))
            {
                (phrase, has_figure) = (phrase + 1, false);
            }
            has_figure |= figures.iter().any(|figure| figure.start == at);
            layout.phrase_of.push(phrase);
            layout.clause_of.push(clause);
        }
        layout
    }

    pub fn phrase(&self, at: usize) -> Range<usize> {
        run_around(&self.phrase_of, at)
    }

    pub fn clause(&self, at: usize) -> Range<usize> {
        run_around(&self.clause_of, at)
    }

    /// Gives each anchor, a figure or a word such as "highest", the names that it speaks of. Both lists are in order.
    pub fn attach(&self, tokens: &[Token], anchors: &[Range<usize>], names: &[Range<usize>]) -> Vec<Attachment> {
        let mut found = vec![Attachment::default(); anchors.len()];
        for at in 0..anchors.len() {
            found[at].names = self.in_own_phrase(tokens, anchors, at, names, &found[..at]);
        }
        for (anchor, name) in self.in_parallel(tokens, anchors, names) {
            found[anchor].names = vec![name];
        }
        for at in 0..anchors.len() {
            if found[at].names.is_empty() {
                found[at] = self.by_context(tokens, anchors, at, names, &found);
            }
        }
        found
    }

    fn in_own_phrase(
        &self,
        tokens: &[Token],
        anchors: &[Range<usize>],
        at: usize,
        names: &[Range<usize>],
        earlier: &[Attachment],
    ) -> Vec<usize> {
        let (anchor, phrase) = (&anchors[at], self.phrase(anchors[at].start));
        let (floor, ceiling) = neighbours(anchors, at, tokens.len());
        let mut before = within(names, floor.max(phrase.start)..anchor.start);
        before.retain(|name| earlier.iter().all(|other| !other.names.contains(name)));
        let after = within(names, anchor.end..ceiling.min(phrase.end)).first().copied();
        let is_placed = after.is_some_and(|name| {
            let leads_on = ceiling < phrase.end && ceiling <= names[name].end + 2 && !before.is_empty();
            names[name].start <= anchor.end + 4
                && PLACES.has(tokens.lead_in(names[name].start, Words("the")))
                && !leads_on
        });
        match (before.last(), after) {
            (Some(&last), _) if tokens.word(names[last].end) == "'s" && names[last].end + 1 == anchor.start => {
                vec![last]
            }
            (None, Some(name)) => vec![name],
            (Some(_), Some(name)) if is_placed && tokens.before(anchor.start, 1) == "the" && anchor.len() > 1 => {
                vec![name]
            }
            (Some(_), Some(name))
                if is_placed && tokens.lead_in(names[name].start, Words("the")) != "on" && anchor.len() > 1 =>
            {
                vec![name]
            }
            _ => before,
        }
    }

    /// Pairs a run of figures with as many names: "A and B have 1 and 2", "A beats B, 2 to 1".
    pub fn in_parallel(
        &self,
        tokens: &[Token],
        anchors: &[Range<usize>],
        names: &[Range<usize>],
    ) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        let mut last: Vec<usize> = Vec::new();
        for run in runs(tokens, anchors, names) {
            let (floor, _) = neighbours(anchors, run.start, tokens.len());
            let (_, ceiling) = neighbours(anchors, run.end - 1, tokens.len());
            // A name in the phrase of the figure before belongs to that figure.
            let floor = if run.start > 0 { self.phrase(floor - 1).end.min(anchors[run.start].start) } else { 0 };
            let mut before = within(names, floor..anchors[run.start].start);
            let after = within(names, anchors[run.end - 1].end..ceiling);
            let compares = before.last().is_some_and(|&name| tokens.lead_in(names[name].start, BEFORE_NAME) == "than");
            if before.len() < run.len()
                && (compares || tokens.holds(anchors[run.end - 1].end..ceiling, Words("respectively")))
            {
                before = within(names, 0..anchors[run.start].start);
            }
            let chosen = if before.len() >= run.len() {
                let mut chosen = before.split_off(before.len() - run.len());
                // "Compared with B, A is higher (2 against 1)."
                let is_baseline = |name: &usize| {
                    Words("compared unlike against versus relative than")
                        .has(tokens.lead_in(names[*name].start, BEFORE_NAME))
                };
                chosen.sort_by_key(is_baseline);
                chosen
            } else if before.is_empty() && after.len() >= run.len() && is_list(tokens, names, &after[..run.len()]) {
                after
            } else if before.is_empty() && last.len() == run.len() {
                // "A is larger than B (2 against 1) and older (9 against 7)."
                last
            } else {
                continue;
            };
            last = chosen.clone();
            pairs.extend(run.zip(chosen));
        }
        pairs
    }

    fn by_context(
        &self,
        tokens: &[Token],
        anchors: &[Range<usize>],
        at: usize,
        names: &[Range<usize>],
        found: &[Attachment],
    ) -> Attachment {
        let (anchor, phrase) = (&anchors[at], self.phrase(anchors[at].start));
        let (floor, ceiling) = neighbours(anchors, at, tokens.len());
        let is_free = |name: &usize| found.iter().all(|other| !other.names.contains(name));
        let own = |names| Attachment { names, is_borrowed: false };
        let recent = within(names, floor..anchor.start);
        let next = within(names, anchor.end..ceiling).first().copied();
        // "18% (mobile)" and "mobile (18%)".
        if let Some(name) = next.filter(|&name| {
            names[name].start <= phrase.end + 1 && tokens.word(phrase.end) == "(" && tokens.word(names[name].end) == ")"
        }) {
            return own(vec![name]);
        }
        if let Some(&name) = recent.last().filter(|&&name| {
            Words("( :").has(tokens.word(phrase.start)) && self.phrase(names[name].start).end == phrase.start
        }) {
            let is_close = names[name].end + 2 >= phrase.start;
            if is_close || recent.len() == 1 {
                return own(vec![name]);
            }
        }
        let mut free: Vec<usize> = recent.iter().copied().filter(is_free).collect();
        let clause = self.clause(anchor.start);
        if free.iter().any(|&name| clause.contains(&names[name].start)) {
            free.retain(|&name| clause.contains(&names[name].start));
        }
        // "..., and at 7%, tablet is last."
        let opens =
            Words("at with").has(tokens.before(anchor.start, 1)) && !Words(", (").has(tokens.word(phrase.start));
        let ahead = next.filter(|name| is_free(name) && names[*name].start <= phrase.end + 2);
        if free.is_empty() && opens && ahead.is_some() {
            return own(ahead.into_iter().collect());
        }
        if !free.is_empty() {
            return own(free);
        }
        let Some(previous) = found[..at].iter().rev().find(|other| !other.names.is_empty()) else {
            let first: Vec<usize> = within(names, anchor.end..tokens.len()).into_iter().take(1).collect();
            return Attachment { is_borrowed: !first.iter().all(is_free), names: first };
        };
        // "A is above B (1), at 2."
        let mut names_so_far = previous.names.clone();
        names_so_far.extend(within(names, 0..anchor.start).into_iter().filter(is_free));
        let was_object = previous.names.iter().any(|&name| {
            BASELINES.has(tokens.lead_in(names[name].start, BEFORE_NAME)) || is_in_brackets(tokens, names[name].start)
        });
        if was_object && !is_in_brackets(tokens, anchor.start) {
            names_so_far.push(0);
        }
        Attachment { names: names_so_far, is_borrowed: true }
    }
}

pub fn is_in_brackets(tokens: &[Token], at: usize) -> bool {
    tokens[..at].iter().rfind(|token| Words("( )").has(&token.word)).is_some_and(|token| token.word == "(")
}

fn run_around(ids: &[usize], at: usize) -> Range<usize> {
    ids.partition_point(|id| *id < ids[at])..ids.partition_point(|id| *id <= ids[at])
}

/// Where the anchor before ends, and where the one after starts.
pub fn neighbours(anchors: &[Range<usize>], at: usize, length: usize) -> (usize, usize) {
    (at.checked_sub(1).map_or(0, |at| anchors[at].end), anchors.get(at + 1).map_or(length, |next| next.start))
}

fn within(names: &[Range<usize>], range: Range<usize>) -> Vec<usize> {
    (0..names.len()).filter(|&at| range.contains(&names[at].start)).collect()
}

pub fn is_list(tokens: &[Token], names: &[Range<usize>], chosen: &[usize]) -> bool {
    chosen.windows(2).all(|pair| {
        let gap = names[pair[0]].end..names[pair[1]].start;
        gap.clone().filter(|&at| !LIST_LINKS.has(tokens.word(at))).count() <= 1
            && tokens.holds(gap, Words(", and or to - vs versus /"))
    })
}

/// The runs of two or more figures with only links, or one repeated unit, between them.
pub fn runs(tokens: &[Token], anchors: &[Range<usize>], names: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_linked = |at: usize| {
        let (first, second) = (&anchors[at], &anchors[at + 1]);
        let unit = tokens.word(first.end);
        let has_unit = tokens.get(first.end).is_some_and(Token::is_content)
            && (unit == tokens.word(second.end)
                || !tokens.get(second.end).is_some_and(|next| next.is_content() && next.word != "respectively"));
        // "29 minutes a trip against 12."
        let versus = (first.end..second.start)
            .take(LONGEST_UNIT + 1)
            .take_while(|&at| tokens[at].kind == Kind::Word)
            .find(|&at| Words("vs versus against compared rather").has(tokens.word(at)));
        let gap = versus.unwrap_or(first.end + usize::from(has_unit)).min(second.start)..second.start;
        let is_alike = (tokens.before(first.end, 1) == "%") == (tokens.before(second.end, 1) == "%")
            || tokens.holds(second.end..tokens.len(), Words("respectively"))
            || Words("- to").has(tokens.word(gap.start));
        is_alike
            && tokens.holds(gap.clone(), Words(", and or to vs versus against compared rather - /"))
            && gap
                .clone()
                .all(|at| LIST_LINKS.has(tokens.word(at)) || Words("just only rather than").has(tokens.word(at)))
            && within(names, first.end..second.start).is_empty()
    };
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in (0..anchors.len().saturating_sub(1)).filter(|&at| is_linked(at)) {
        match found.last_mut() {
            Some(run) if run.end == at + 1 => run.end = at + 2,
            _ => found.push(at..at + 2),
        }
    }
    found
}
