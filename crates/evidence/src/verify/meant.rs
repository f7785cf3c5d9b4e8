//! Which measures a rank or a comparison is of.

use std::ops::Range;

use itertools::Itertools;

use super::amount::past_hyphen;
use super::bind::Cell;
use super::columns::Place;
use super::comparisons::Comparison;
use super::lean::{self, Lean, NUMEROUS};
use super::ranks::Rank;
use super::reading::Reading;
use super::text::{Around, Words};

const GROUPS: Words = Words("group segment category class band tier market team cohort");

impl Reading<'_> {
    /// No count is "cheapest", only a change is "the biggest drop", and places and running totals are in order already.
    fn may_rank(&self, rank: &Rank, place: Place) -> bool {
        let (measure, tokens) = (self.measure(place), &self.tokens[..]);
        let is_of_quality = lean::quality(tokens.word(rank.at)).is_some() && rank.lean != Lean::Slower;
        let is_of_change = lean::movement(tokens.word(rank.at + 1)).is_some();
        let is_unfit = (is_of_quality && measure.is_count && measure.has_quality(tokens.word(rank.at)) != Some(true))
            || (is_of_change && !(measure.is_difference || measure.is_signed || measure.is_fall));
        !is_unfit && !measure.is_named(Words("rank rnk cum cumulative running"))
    }

    /// The words that a rank leads, up to its figure or its verb.
    fn words_after(&self, rank: &Rank) -> Range<usize> {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let phrase = self.layout.phrase(at);
        let ends = |at: &usize| {
            Words("with at is was are were").has(tokens.word(*at)) || self.figures.iter().any(|f| f.start == *at)
        };
        at + 1..(at + 1..phrase.end).find(ends).unwrap_or(phrase.end)
    }

    /// "The biggest rise", or "grew fastest".
    fn is_of_a_move(&self, rank: &Rank) -> bool {
        let (tokens, at) = (&self.tokens[..], rank.at);
        (at.saturating_sub(3).max(self.layout.phrase(at).start)..self.words_after(rank).end).any(|other| {
            lean::course(tokens, other).is_some()
                && (other > at || Words("most fastest slowest least furthest").has(tokens.word(at)))
        })
    }

    /// Whether a rank is of how large or common a group is, and the measures that could say that.
    fn sizes(&self, rank: &Rank) -> (bool, Vec<Place>) {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let (word, next) = (tokens.word(at), past_hyphen(tokens, at + 1));
        let is_numerous = NUMEROUS.has(tokens.word(next))
            || lean::is_degree_of(Words("busy quiet common rare"), word)
            || (at == 0 && word == "most");
        let is_of_group = GROUPS.has(tokens.word(next))
            || tokens.get(next).is_some_and(|noun| {
                self.dimensions().any(|(_, _, key)| key.keys.len() > 1 && key.stems.contains(&noun.stem))
            });
        let is_size = |place: Place| {
            let measure = self.measure(place);
            measure.is_count || measure.is_total() || (is_numerous && measure.is_rate && !is_of_group)
        };
        let is_of_size = is_numerous || (is_of_group && (lean::is_degree_of(Words("large big small"), word)));
        (is_of_size, self.those(is_size))
    }

    /// The measures that a rank's own words point to, the plainest reading first.
    fn named_by_rank(&self, rank: &Rank, own: Option<Place>) -> [Vec<Place>; 7] {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let (phrase, word, next) = (self.layout.phrase(at), tokens.word(at), past_hyphen(tokens, at + 1));
        let (after, (is_of_size, sizes)) = (self.words_after(rank), self.sizes(rank));
        // "Highest for new homes" and "the largest order" count neither homes nor orders.
        let is_of_number = Words("most least fewest").has(word)
            || after.clone().any(|at| Words("count volum").has(&self.concepts[at]));
        let is_plural = after.clone().any(|at| {
            tokens.word(at).ends_with('s')
                && (at == next || tokens.before(at, 1) == "of")
                && !self.spoken_of(at..at + 1).is_empty()
        }) && !Words("for among").has(tokens.word(at + 1));
        let is_subject = own.is_some_and(|own| self.spoken_before(phrase.start..at, at).contains(&own));
        let is_in_terms_of = Words("in on by").has(tokens.word(at + 1)) && !is_subject;
        let counts = own.is_none() || is_of_number || is_plural || is_in_terms_of;
        let named_after =
            self.spoken_of(after.clone()).into_iter().filter(|&place| counts || !self.measure(place).is_count);
        let named_before = self
            .spoken_before(phrase.start..at, at)
            .into_iter()
            .filter(|&place| own.is_none() || !self.measure(place).is_count);
        let moves = self.is_of_a_move(rank);
        let qualities = self.those(|place| self.measure(place).has_quality(word) == Some(true));
        [
            self.those(|place| {
                moves && self.measure(place).is_difference && (self.measure(place).is_change || !self.has_changes())
            }),
            qualities
                .iter()
                .copied()
                .filter(|_| self.spoken_of(next..tokens.len().min(next + 1)).is_empty())
                .filter(|place| named_after.clone().all(|it| !qualities.contains(&it) || it == *place))
                .collect(),
            named_after.clone().collect(),
            qualities.clone(),
            own.into_iter().filter(|&place| is_of_size && sizes.contains(&place)).collect(),
            named_before.collect(),
            self.those(|place| is_of_size && self.measure(place).is_count),
        ]
    }

    /// The measures that a rank may be of where its words name none, the likeliest first.
    fn left_for_rank(
        &self,
        rank: &Rank,
        own: Option<Place>,
        free: &[Option<Cell>],
        cells: &[Option<Cell>],
    ) -> [Vec<Place>; 9] {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let (clause, word, next) = (self.layout.clause(at), tokens.word(at), past_hyphen(tokens, at + 1));
        let (mut claimed, left) = (self.shown(self.all(), cells), self.shown(self.all(), free));
        claimed.retain(|place| !left.contains(place));
        let unclaimed = |places: Vec<Place>| places.into_iter().filter(|place| !claimed.contains(place)).collect_vec();
        let is_unknown = self.unknown.get(next) == Some(&true);
        [
            own.into_iter().collect(),
            self.shown(clause.clone(), free),
            self.likeliest(true)
                .into_iter()
                .filter(|_| Words("top bottom").has(word) && rank.places.len() > 1)
                .collect(),
            unclaimed(self.spoken_of(clause.clone())),
            unclaimed(self.those(|place| is_unknown && !self.measure(place).is_count)),
            unclaimed(self.spoken_of(self.all())),
            unclaimed(self.likeliest(rank.of_size || word == "most")),
            unclaimed(self.measured().collect()),
            claimed.clone(),
        ]
    }

    fn those(&self, test: impl Fn(Place) -> bool) -> Vec<Place> {
        self.measured().filter(|&place| test(place)).collect()
    }

    /// The measures that a rank is likely to be of, and those that it may be of. `free` leaves out the figures of
    /// other ranks.
    pub fn ranked_measures(
        &self,
        rank: &Rank,
        figure: Option<Cell>,
        free: &[Option<Cell>],
        cells: &[Option<Cell>],
    ) -> (Vec<Place>, Vec<Place>) {
        let (tokens, at) = (&self.tokens[..], rank.at);
        let (phrase, clause) = (self.layout.phrase(at), self.layout.clause(at));
        let (own, next) = (figure.map(|cell| cell.place), past_hyphen(tokens, at + 1));
        let (after, is_unknown) = (self.words_after(rank), self.unknown.get(next) == Some(&true));
        let (is_of_size, sizes) = self.sizes(rank);
        let (by_words, by_default) = (self.named_by_rank(rank, own), self.left_for_rank(rank, own, free, cells));
        let first = |choices: &[Vec<Place>]| {
            let fitting = choices.iter().map(|places| {
                places.iter().copied().filter(|&place| self.may_rank(rank, place)).unique().collect_vec()
            });
            fitting.into_iter().find(|places| !places.is_empty())
        };
        let worded = first(&by_words);
        let likely = worded.clone().or_else(|| first(&by_default)).unwrap_or_default();
        let is_plain = likely.iter().any(|&place| self.is_plainly_named(place, phrase.clone()));
        let shown = self.shown(clause, free);
        let narrowed =
            likely.iter().copied().filter(|place| own.map_or(shown.contains(place), |own| own == *place)).collect_vec();
        let possible = match (narrowed.is_empty(), is_plain) {
            // "The highest rated, with 15 orders" may be of any column.
            (false, false) if worded.is_none() && (own.is_none() || is_unknown && !rank.of_size && next > at + 1) => {
                self.measured().collect()
            }
            (false, false) if rank.of_size && worded.is_none() && !own.is_some_and(|own| sizes.contains(&own)) => {
                self.likeliest(true)
            }
            // "The best value, at 88 points for $16".
            (false, false) if worded.is_none() && matches!(rank.lean, Lean::Better | Lean::Worse) => shown,
            (false, _) => Vec::new(),
            (true, true) => own
                .into_iter()
                .filter(|&own| likely.iter().any(|&place| self.measure(own).shares_subject(self.measure(place))))
                .collect(),
            (true, false) => self.measured().collect(),
        };
        let possible = possible.into_iter().filter(|&place| self.may_rank(rank, place)).collect();
        if !narrowed.is_empty() {
            return (narrowed, possible);
        }
        // A figure that has no name of its own is the rank's value, whatever else the words speak of.
        let is_bare = |own: &Place| {
            let words = self.figure_of_rank(at).map_or(0..0, |figure| self.layout.phrase(self.figures[figure].start));
            !is_of_size
                && !self.is_plainly_named(*own, words)
                && !likely.iter().any(|&place| self.is_plainly_named(place, after.clone()))
                && self.may_rank(rank, *own)
                && !self.measure(*own).is_count
                && !self.is_of_a_move(rank)
        };
        (likely.iter().copied().chain(own.filter(is_bare)).collect(), possible)
    }

    /// The words that are one comparison's own: its clause, up to the phrases of the comparisons before and after it.
    fn reach(&self, comparison: &Comparison, all: &[Comparison]) -> Range<usize> {
        let (at, clause) = (comparison.at, self.layout.clause(comparison.at));
        let others = all.iter().map(|other| self.layout.phrase(other.at)).filter(|phrase| !phrase.contains(&at));
        let (before, after): (Vec<_>, Vec<_>) =
            others.filter(|phrase| clause.contains(&phrase.start)).partition(|phrase| phrase.start < at);
        let start = if before.is_empty() { clause.start } else { self.layout.phrase(at).start };
        start..after.iter().map(|phrase| phrase.start).min().unwrap_or(clause.end)
    }

    /// The measures that are likely to be compared, and whether a figure or a name leaves no doubt of them.
    pub fn compared_measures(
        &self,
        comparison: &Comparison,
        all: &[Comparison],
        cells: &[Option<Cell>],
    ) -> (Vec<Place>, bool) {
        let (tokens, at, object) = (&self.tokens[..], comparison.at, &comparison.object);
        let (word, reach) = (tokens.word(at), self.reach(comparison, all));
        // A fall can be larger than another, but "5% more" is not what is compared.
        let is_gap = |figure: usize| {
            self.is_difference(figure)
                && (self.movement_at(&self.figures[figure]).is_none() || self.figures[figure].start > at)
        };
        let levels = (0..cells.len())
            .filter(|&figure| !is_gap(figure))
            .filter_map(|figure| Some((self.figures[figure].start, cells[figure]?)))
            .collect_vec();
        let shown = |within: &Range<usize>| {
            levels.iter().filter(|(start, _)| within.contains(start)).map(|(_, cell)| cell.place).collect_vec()
        };
        let named_after = |Comparison { at, object, .. }: &Comparison| {
            let end = if object.is_empty() { self.layout.phrase(*at).end } else { object.start };
            self.spoken_of(
                at + 1..(at + 1..end).find(|&at| self.figures.iter().any(|it| it.start == at)).unwrap_or(end),
            )
        };
        let after = named_after(comparison);
        let on = (object.start..object.end).find(|&at| Words("on in for by").has(tokens.word(at)));
        // "Tickets wait longer" and "homes sell for more" are not about how many there are.
        let is_of_amount =
            Words("for pay pays cost costs earn earns spend spends").has(tokens.before(at, 1)) && after.is_empty();
        let is_level = |place: &Place| {
            let measure = self.measure(*place);
            let is_no_count = is_of_amount || measure.has_quality(word) == Some(false);
            let is_gap = measure.is_named(Words("gap diff difference"))
                && !self.is_plainly_named(*place, self.layout.phrase(at));
            !(is_gap || (is_no_count && measure.is_count))
        };
        let is_of_size = Words("group segment cohort class").has(tokens.word(at + 1))
            || word.starts_with("outnumber")
            || (lean::is_degree_of(Words("large big small"), word)
                && Words("group segment cohort class").has(tokens.before(at, 2)));
        // Two figures of one column are what is compared, whatever else is counted in passing.
        let paired = shown(&reach).into_iter().duplicates().collect_vec();
        let elsewhere = [shown(&self.all()), self.spoken_before(self.all(), at)].concat();
        let likeliest = self.likeliest(Words("fewer larger bigger smaller").has(word));
        let claimed = all.iter().flat_map(named_after).collect_vec();
        let choices = [
            self.measured().filter(|&place| is_of_size && self.measure(place).is_count).collect(),
            after.iter().copied().filter(|place| shown(&reach).contains(place)).collect(),
            after.iter().copied().filter(|&place| paired.is_empty() || !self.measure(place).is_count).collect(),
            paired.clone(),
            on.map(|on| self.spoken_of(on..object.end)).unwrap_or_default(),
            self.measured().filter(|&place| self.measure(place).has_quality(word) == Some(true)).collect(),
            shown(&reach),
            self.spoken_before(self.layout.phrase(at), at),
            self.spoken_before(reach.clone(), at),
            // Its own words do not say, so it is what no other comparison speaks of.
            likeliest.iter().copied().filter(|place| !claimed.is_empty() && !claimed.contains(place)).collect(),
            [elsewhere.clone(), likeliest.clone()].concat(),
        ];
        let mut choices = choices.into_iter().map(|places| places.into_iter().filter(is_level).unique().collect_vec());
        let places = choices.find(|places| !places.is_empty()).unwrap_or_default();
        let is_pinned = |place: &Place| {
            shown(&reach).contains(place)
                || (self.is_plainly_named(*place, reach.clone()) && paired.is_empty())
                || if self.measure(*place).is_count { is_of_size } else { after.contains(place) && paired.is_empty() }
                || (self.measure(*place).has_quality(word) == Some(true) && paired.is_empty())
        };
        let is_pinned = places.iter().any(is_pinned);
        (places, is_pinned)
    }
}
