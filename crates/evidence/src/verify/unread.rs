//! Words that no check reads, and that may make a sentence false all the same.

use std::cmp::Ordering;

use itertools::Itertools;

use super::bind::Cell;
use super::columns::Place;
use super::directions::Directions;
use super::layout::is_in_brackets;
use super::lean;
use super::measure::SUMMARIES;
use super::reading::Reading;
use super::text::{self, Around, Token, Words};
use super::vocabulary::side_taken;

const MUCH: Words = Words("high large big huge strong heavy steep long expensive hefty");
const LITTLE: Words = Words("low small tiny weak light slight short cheap meagre negligible");
const LEVEL: Words = Words("flat steady unchanged stable tied identical parity");
/// Where a correlation turns from weak to strong.
const FAIR_CORRELATION: f64 = 0.45;
/// Two values are not level, and a change is not flat, beyond this share.
const LEVEL_WITHIN: f64 = 0.15;

impl Reading<'_> {
    /// A word that is on no list, but stands where one of direction would.
    pub fn is_unread(&self, at: usize, cells: &[Option<Cell>], directions: &Directions) -> bool {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(at));
        let (word, before) = (tokens.word(at), tokens.before(at, 1));
        if !self.unknown[at] || (at > 0 && tokens[at].is_capitalised) {
            return false;
        }
        let has_degree = (word.ends_with("est") && word.len() > 5)
            || (word.ends_with("ier") && Words("is are was were get gets got").has(before))
            || (word.ends_with("er")
                && (Words("much far slightly considerably").has(before) || tokens.word(at + 1) == "than")
                && (0..at).all(|at| lean::comparative(tokens, at).is_none()));
        let is_predicate =
            Words("is was are were").has(tokens.before(at, 2)) && before == "the" && phrase.end == at + 1;
        if has_degree || is_predicate {
            return true;
        }
        if phrase.clone().any(|at| directions.confirmed.contains(&at) || self.is_sign(at, cells)) {
            return false;
        }
        let next = (at + 1..tokens.len())
            .find(|&at| {
                !(Words(", back off away out a an the").has(tokens.word(at)) || tokens.word(at).ends_with("ly"))
            })
            .unwrap_or(tokens.len());
        let is_unit = self.figures.iter().any(|figure| figure.tokens.end == at);
        let is_verb = word.ends_with("ed") || (word.ends_with('s') && self.mentions.iter().any(|m| m.tokens.end == at));
        let is_timed = self.dimensions().any(|(_, _, key)| key.field.is_some() && key.column.is_some());
        let moves = Words("from to by").has(tokens.word(next))
            && (is_verb
                || word.ends_with("ing")
                || word.ends_with('s')
                || tokens.word(next) == "from"
                || Words("went goes").has(before))
            && self.figures.iter().any(|figure| (next + 1..next + 3).contains(&figure.start));
        let goes = is_timed
            && word.ends_with("ed")
            && before != ","
            && Words("at in over every each for").has(tokens.word(next));
        let signs = self.figures.iter().zip(cells).any(|(figure, cell)| {
            (figure.start == next || (figure.tokens.end == at && Words("a an").has(tokens.before(figure.start, 1))))
                && figure.sign.is_none()
                && cell.is_some_and(|cell| self.measure(cell.place).is_signed && cell.value > 0.0)
        });
        // "A outguns B".
        let object = self.mentions.iter().find(|mention| mention.tokens.start == next && tokens.word(at + 1) != ",");
        let compares = object.is_some_and(|object| {
            let mut rivals = self.mentions_of(object.table, object.dimension).into_iter();
            (word.ends_with('s') || is_verb) && rivals.any(|rival| rival.tokens.end <= at && rival.keys != object.keys)
        });
        (moves && !is_unit)
            || goes
            || signs
            || compares
            || (is_verb && Words(", .").has(tokens.word(at + 1)) && is_timed)
    }

    /// Does the word name a column that nothing was read from, while one that was read has no word of its own?
    pub fn is_stray(&self, at: usize, used: &[Place]) -> bool {
        let (tokens, concept) = (&self.tokens[..], &self.concepts[at]);
        let is_median = |place: &Place| self.measure(*place).weight("median") > 0;
        match tokens.word(at) {
            _ if used.is_empty() || used.iter().any(|&place| self.weight(place, at) > 0) => return false,
            "median" => return used.iter().any(|&place| self.measure(place).weight("averag") > 0),
            "mean" | "average" => return used.iter().all(is_median) && !tokens.holds(self.all(), Words("median")),
            _ if SUMMARIES.has(concept) || lean::is_direction(tokens, at) => return false,
            _ if Words("a an per each every").has(tokens.before(at, 1)) || self.is_of_rows(at) => return false,
            // The unit of a label.
            _ if at > 0
                && self.taken[at - 1]
                && tokens[at - 1].number().is_some()
                && self.figures.iter().all(|it| it.tokens.end != at) =>
            {
                return false;
            }
            _ => {}
        }
        let is_unit = |at: usize| self.figures.iter().any(|figure| figure.tokens.end == at);
        // A unit does not make up for the wrong name.
        let is_unspoken = |place: Place, rival: Place| {
            let is_own = |other: usize| {
                self.preference(place, rival, other) > 0
                    && (is_unit(at) || !is_unit(other) || tokens.word(other).len() > 3)
            };
            place.0 == rival.0 && !self.measure(place).is_difference && !self.all().any(is_own)
        };
        self.measured().any(|rival| {
            let (measure, table) = (self.measure(rival), self.tables[rival.0]);
            // The name of a count is also the word for the rows, so it tells only where a measure's name would stand.
            let is_subject = lean::course(tokens, at + 1).is_some()
                || lean::superlative(tokens, at.saturating_sub(1)).is_some() && !tokens.word(at).ends_with('s');
            let is_placed =
                !measure.is_count || is_subject || self.figures.iter().any(|it| it.tokens.end == at && !it.is_share());
            self.weight(rival, at)
                > i32::from(!is_unit(at) || used.iter().all(|&place| !self.measure(place).is_like(measure)))
                && is_placed
                && !measure.is_named(Words("rank"))
                && table.keys().all(|(_, key)| !key.stems.contains(&tokens[at].stem))
                && used.iter().any(|&place| is_unspoken(place, rival))
        })
    }

    /// Does the word say the opposite of the cell nearest to it: "died" of a survival rate, "low" of the highest value?
    pub fn belies(&self, at: usize, cells: &[Option<Cell>]) -> bool {
        let (tokens, clause) = (&self.tokens[..], self.layout.clause(at));
        let near = self.figures.iter().zip(cells).filter(|(figure, _)| clause.contains(&figure.start));
        let near = near.filter_map(|(figure, cell)| Some((figure.start, (*cell)?))).collect_vec();
        let phrase = self.layout.phrase(at);
        let nearest = near.iter().min_by_key(|(start, _)| (!phrase.contains(start), start.abs_diff(at)));
        let Some(&(start, cell)) = nearest else { return false };
        let (word, table, measure) = (tokens.word(at), self.tables[cell.place.0], self.measure(cell.place));
        let is_left_out = side_taken(&tokens[at].stem).is_some_and(|(matter, side)| {
            let is_opposite = |token: &Token| side_taken(&token.stem) == Some((matter, !side));
            let mut kept = table
                .evidence
                .analysis
                .filters
                .iter()
                .filter(|filter| !filter.negated)
                .flat_map(|filter| &filter.values);
            kept.any(|value| text::tokens(&value.to_string()).iter().any(is_opposite))
                && !tokens.iter().any(is_opposite)
        });
        let is_by = phrase.contains(&start) || is_in_brackets(tokens, start) || self.figures.len() == 1;
        if is_by && cell.value >= 0.0 && self.is_opposed(at, cell.place) {
            return true;
        }
        let others = || table.rows().filter(|&row| row != cell.row).filter_map(|row| table.number(row, cell.place.1));
        let is_at = |end: Ordering| match measure.is_correlation {
            true => cell.value.abs().partial_cmp(&FAIR_CORRELATION) == Some(end),
            false => others().count() > 0 && others().all(|other| cell.value.abs().total_cmp(&other.abs()) == end),
        };
        let is_apart = |((_, a), (_, b)): (&(usize, Cell), &(usize, Cell))| {
            a.place == b.place && (a.value - b.value).abs() > LEVEL_WITHIN * a.value.abs().max(b.value.abs())
        };
        let has_moved =
            (measure.is_change && measure.is_rate && measure.as_fraction(cell.value).abs() > LEVEL_WITHIN / 3.0)
                || (near.len() == 2 && near.iter().tuple_windows().any(is_apart));
        let is_unfair = (MUCH.has(word) && is_at(Ordering::Less))
            || (LITTLE.has(word) && tokens.word(at + 1) != "of" && is_at(Ordering::Greater))
            || (LEVEL.has(word) && has_moved);
        (is_left_out || is_unfair) && !self.is_term(at)
    }
}
