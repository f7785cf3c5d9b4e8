//! Figures that are true of cells without rounding to one: "all are above 5%", "March exceeded 100".

use std::cmp::Ordering;

use itertools::Itertools;

use super::amount::Hedge;
use super::bind::{Binding, Cell};
use super::columns::Place;
use super::labels::side_of;
use super::lean::{self, Lean};
use super::reading::Reading;
use super::rows::Rows;
use super::text::{Around, Words};

/// A figure that is more times than this from a cell was not meant for it.
const FURTHEST: f64 = 4.0;
const EVERY: Words = Words("every each all both");
const NONE: Words = Words("no none nobody neither never");

impl Reading<'_> {
    /// The place of the word that sets a bound for all rows, as in "every region is above 5%".
    pub fn quantifier(&self, figure: usize) -> Option<usize> {
        let (tokens, amount) = (&self.tokens[..], &self.figures[figure]);
        side_of(tokens, amount)?;
        let phrase = self.layout.phrase(amount.start);
        let start =
            self.layout.phrase(phrase.start.saturating_sub(usize::from(tokens.word(phrase.start) == "than"))).start;
        (start..phrase.end).filter(|&at| !self.taken[at]).find(|&at| {
            let is_word = EVERY.has(tokens.word(at)) || NONE.has(tokens.word(at));
            let names_rows = (at + 1..tokens.len().min(at + 6)).any(|at| {
                self.dimensions().any(|(_, _, key)| key.column.is_some() && key.stems.contains(&tokens[at].stem))
                    || self.measured().any(|place| self.measure(place).is_split_by(&tokens[at].stem))
            });
            let is_subject = at == start
                && (NONE.has(tokens.word(at))
                    || self.mentions.iter().all(|mention| !phrase.contains(&mention.tokens.start)));
            let is_placed = match at < amount.start {
                true => !Words("of across in").has(tokens.before(at, 1)) || tokens.word(at) != "all",
                false => Words("in for").has(tokens.before(at, 1)),
            };
            let lasts = Words("stayed remained").has(tokens.word(at))
                && at + 1 == amount.start
                && self.dimensions().any(|(_, _, key)| key.field.is_some());
            lasts
                || is_word
                    && is_placed
                    && (names_rows || is_subject || (tokens.word(at) == "never" && self.mentions.is_empty()))
        })
    }

    /// The cells that a one-sided figure is said of, if they all lie on its side.
    pub fn within_bound(&self, figure: usize, place: Place) -> Option<Vec<Cell>> {
        let (tokens, amount, table) = (&self.tokens[..], &self.figures[figure], self.tables[place.0]);
        let quantifier = self.quantifier(figure);
        let is_denied = quantifier.is_some_and(|at| NONE.has(tokens.word(at)));
        let is_over = (side_of(tokens, amount)? == Ordering::Greater) != is_denied;
        let rows = Rows::new(self, place.0, figure);
        let is_across = quantifier.is_some_and(|at| {
            (at..tokens.len().min(at + 4)).any(|at| self.measure(place).is_split_by(&tokens[at].stem))
        });
        let places = self.measured().filter(|&other| other == place || (is_across && self.is_twin(place, other)));
        let named = table.rows().filter(|&row| rows.names(row)).collect_vec();
        let cells =
            places.cartesian_product(named).filter_map(|(place, row)| Cell::of(table, place, row)).collect_vec();
        let is_fall =
            amount.sign.is_none() && self.speaks_of_fall(self.layout.phrase(amount.start).start..amount.span().end + 3);
        let is_turned = is_fall && cells.iter().any(|cell| cell.value < 0.0) && !amount.is_mark;
        let bound = self.measure(place).in_own_scale(amount);
        let is_kept = |cell: &Cell| {
            let value = if is_turned { -cell.value } else { cell.value };
            if is_over { value >= bound } else { value <= bound }
        };
        // That no value is above a bound does not follow from the minimum.
        let is_other_end = is_denied
            && self.measure(place).own_end() == Some(if is_over { Ordering::Greater } else { Ordering::Less });
        let is_whole = quantifier.is_none() || !table.evidence.is_truncated();
        (is_whole && !is_other_end && !cells.is_empty() && cells.iter().all(is_kept)).then_some(cells)
    }

    /// "March exceeded 100" and "p < 0.05" hold however far past the mark the cell is. "Over 100" for 900 is true too,
    /// but is no way to give that cell.
    pub fn as_bound(&self, figure: usize) -> Option<Binding> {
        let amount = &self.figures[figure];
        let place = side_of(&self.tokens, amount).and_then(|_| self.expected(figure))?.place;
        if self.denial(amount.start).is_some() && self.quantifier(figure).is_none() {
            return None;
        }
        let cells =
            self.within_bound(figure, place).filter(|_| amount.is_round() && self.measure(place).suits(amount))?;
        let is_chance = amount.hedge == Hedge::Under && self.measure(place).is_named(Words("p pvalue pval"));
        let is_near = |cell: Cell| {
            (1.0 / FURTHEST..FURTHEST).contains(&(cell.value / self.measure(cell.place).in_own_scale(amount)).abs())
        };
        let is_of_several =
            cells.len() > 1 && amount.hedge != Hedge::None && Rows::new(self, place.0, figure).names_any();
        if amount.is_mark || is_chance || self.quantifier(figure).is_some() || is_of_several {
            // The words must leave no other column that breaks it.
            let breaks = |other: Place| {
                let mut column = cells.iter().filter_map(|cell| Cell::of(self.tables[other.0], other, cell.row));
                other.0 == place.0 && column.any(is_near) && self.within_bound(figure, other).is_none()
            };
            let is_open = self.unopposed(figure).into_iter().any(breaks)
                || !(is_chance || amount.size == 0.0 || cells.iter().copied().any(is_near));
            return Some(if is_open { self.unchecked(figure) } else { Binding::Bound(cells) });
        }
        let is_far = matches!(amount.hedge, Hedge::Over | Hedge::Under) && !amount.is_spelled && is_near(cells[0]);
        let shown = self.words(amount.span());
        is_far.then(|| Binding::Unchecked(format!("\"{shown}\" is far from the value: {}.", self.describe(cells[0]))))
    }

    /// "It first topped 10% in 2018" is false if an earlier row did.
    pub fn was_passed_before(&self, figure: usize, cell: Cell) -> bool {
        let (amount, table) = (&self.figures[figure], self.tables[cell.place.0]);
        let phrase = self.layout.phrase(amount.start);
        let is_first = phrase.into_iter().any(|at| self.tokens.word(at) == "first" && !self.taken[at]);
        let mark = self.measure(cell.place).in_own_scale(amount);
        let side = side_of(&self.tokens, amount);
        let is_series = table.keys().all(|(_, key)| key.field.is_some());
        let mut earlier = table.rows().filter(|&row| table.moment(row) < table.moment(cell.row));
        is_first
            && is_series
            && side.is_some()
            && earlier.any(|row| table.number(row, cell.place.1).and_then(|value| value.partial_cmp(&mark)) == side)
    }

    fn unchecked(&self, figure: usize) -> Binding {
        Binding::Unchecked(format!("No cell gives \"{}\".", self.words(self.figures[figure].span())))
    }

    /// A round number that a cell has passed, as in "exceeded a mean length of 50".
    pub fn as_passed(&self, figure: usize) -> Option<Binding> {
        let (tokens, amount) = (&self.tokens[..], &self.figures[figure]);
        let cell = self.expected(figure).filter(|_| amount.is_round() && tokens.before(amount.start, 1) == "of")?;
        let side = cell.value.partial_cmp(&self.measure(cell.place).in_own_scale(amount))?;
        let mut words =
            (self.layout.phrase(amount.start).start..amount.start).filter_map(|at| lean::comparative(tokens, at));
        let is_passed = words.any(|(lean, is_direct)| {
            is_direct && side == if lean == Lean::More { Ordering::Greater } else { Ordering::Less }
        });
        is_passed.then(|| self.unchecked(figure))
    }
}
