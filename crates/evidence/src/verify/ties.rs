//! A sentence is correct only if each word that could make it false was held against a cell. This finds one that was
//! not.

use itertools::Itertools;

use super::amount::{cardinal, ordinal, past_hyphen};
use super::bind::{Binding, Cell};
use super::columns::Place;
use super::directions::Directions;
use super::labels::TIME_UNITS;
use super::lean::{self, LOSSES};
use super::names::{DENIALS, Mention};
use super::reading::Reading;
use super::table::Key;
use super::text::{Around, Token, Words};

/// Words that may give an order or a direction, and that no check reads.
const UNCHECKED: Words = Words(
    "minority standout backwards forwards backward boom bust reversal superior inferior doubles halves triples \
     excels struggles struggled thrives thrived suffers suffered languishes languished flourished stalled",
);
const NEGATIONS: Words = Words("not no never nor neither none nobody nothing without");

impl Reading<'_> {
    /// Why a sentence whose figures are bound and whose words are not contradicted is still in doubt.
    pub fn loose_end(&self, bindings: &[Binding], directions: &Directions) -> Option<String> {
        let cells = bindings.iter().map(Binding::any_cell).collect_vec();
        let used = cells.iter().flatten().chain(&directions.cells).map(|cell| cell.place).unique().collect_vec();
        let is_loose = |&at: &usize| {
            !self.taken[at]
                && !directions.confirmed.contains(&at)
                && !self.is_supposed(at)
                && (self.is_loose_direction(at, &cells, &used, directions)
                    || self.is_loose_negation(at, bindings, directions)
                    || self.is_unread(at, &cells, directions)
                    || self.is_stray(at, &used)
                    || self.belies(at, &cells))
        };
        if let Some(words) = self.all().find(is_loose).map(|at| at..at + 1).or(self.unheld.clone()) {
            return Some(format!("The result does not settle \"{}\".", self.words(words)));
        }
        self.loose_name(bindings, directions).map(|name| format!("Nothing that it says of \"{name}\" was checked."))
    }

    /// Might the word give an order, a direction or a sign?
    fn may_direct(&self, at: usize, directions: &Directions) -> bool {
        let tokens = &self.tokens[..];
        let (word, before, next) = (tokens.word(at), tokens.before(at, 1), tokens.word(at + 1));
        let is_bare = |end: usize| tokens.word(end) != "-" && !tokens.get(end).is_some_and(Token::is_content);
        let is_confirmed = |at: usize| directions.confirmed.contains(&at);
        match (word, ordinal(tokens, at)) {
            // "Third and fourth" and "second highest" are each one rank.
            (_, Some((_, end)))
                if (end..end + 4).any(is_confirmed) || (before == "and" && is_confirmed(at.saturating_sub(2))) =>
            {
                false
            }
            (_, Some((2.., end))) if is_bare(end) => true,
            _ if lean::is_direction(tokens, at) || UNCHECKED.has(word) => true,
            ("first" | "last", _) => {
                is_bare(at + 1) && self.layout.phrase(at).end <= at + 2 && !Words("the at").has(before)
            }
            ("than", _) => {
                !Words("rather other").has(before) && (0..at).all(|at| lean::comparative(tokens, at).is_none())
            }
            // A change is from the time before, and never from "the year after".
            ("after" | "later", _) => {
                TIME_UNITS.has(before) && tokens.holds(at.saturating_sub(3)..at, Words("than on from over"))
            }
            ("over" | "under", _) => next == "-" && tokens.word(at + 2).ends_with("ed"),
            ("adds" | "helps" | "hurts" | "saves" | "harms", _) => {
                self.figures.iter().all(|it| !(at..at + 3).contains(&it.start))
            }
            // Where nothing has a sign, what is lost is customers or time, unless it is a contest.
            _ if LOSSES.has(word) && self.measured().all(|place| !self.measure(place).is_signed) => {
                tokens.get(at + 1).is_some_and(|next| next.is_capitalised)
                    || (Words("in to the out").has(next) && !tokens.word(at + 2).ends_with("st"))
            }
            _ => self.sign_word(at).is_some(),
        }
    }

    /// A word of direction that was not confirmed, and is no part of a name or a bound.
    fn is_loose_direction(&self, at: usize, cells: &[Option<Cell>], used: &[Place], directions: &Directions) -> bool {
        let tokens = &self.tokens[..];
        let is_term = |at: usize| at < tokens.len() && self.is_term(at);
        let is_name = is_term(at)
            && (!self.is_term_of_column(at)
                || is_term(at + 1)
                || lean::superlative(tokens, at).is_none()
                || used.iter().any(|&place| self.weight(place, at) > 0));
        if is_name || directions.disputed.contains(&at) {
            return !is_name;
        }
        // "Longer than 30 days" gives a side to a bound of the query, to one for all rows, or to a percentile.
        let is_bound = tokens.word(at + 1) == "than"
            && match self.figures.iter().position(|figure| figure.start == at + 2) {
                Some(figure) => {
                    self.quantifier(figure).is_some()
                        || cells[figure].is_some_and(|cell| self.measure(cell.place).quantile().is_some())
                }
                None => !self.figures.is_empty() && (at + 2..at + 4).any(|at| cardinal(tokens, at).is_some()),
            };
        let is_counted = tokens.word(at) == "top" && cardinal(tokens, past_hyphen(tokens, at + 1)).is_some();
        let is_of_figure =
            self.is_sign(at, cells) || cells.iter().flatten().any(|cell| self.is_word_for(cell.place, at));
        self.may_direct(at, directions) && !(is_bound || is_counted || is_of_figure)
    }

    /// A "not" that is part of no name, no bound and no column.
    fn is_loose_negation(&self, at: usize, bindings: &[Binding], directions: &Directions) -> bool {
        let (tokens, clause) = (&self.tokens[..], self.layout.clause(at));
        if !NEGATIONS.has(tokens.word(at))
            || tokens.before(at, 1) == "or"
            || (tokens.word(at + 1) == "only" && tokens.holds(at..tokens.len(), Words("also too")))
        {
            return false;
        }
        let is_negative = |cell: Cell| {
            let table = self.tables[cell.place.0];
            cell.value == 0.0
                || self.measure(cell.place).is_negative
                || (self.measure(cell.place).is_difference && self.measured().any(|it| self.measure(it).is_negative))
                || table.dimensions.iter().enumerate().any(|(at, dimension)| {
                    let is_said = !self.mentions_of(cell.place.0, at).is_empty() && !dimension.is_flag();
                    let key = dimension.key(cell.row).or(dimension.keys.first()).filter(|_| !is_said);
                    dimension.is_negated
                        || matches!(key, Some(Key::Flag(false) | Key::Missing | Key::Number(0.0)))
                        || matches!(key, Some(Key::Name { tokens, .. }) if DENIALS.has(tokens.word(0)))
                })
        };
        let figures = (0..self.figures.len()).filter(|&figure| clause.contains(&self.figures[figure].start));
        let is_read = directions.confirmed.iter().any(|&word| self.denial(word) == Some(at))
            || figures.clone().any(|figure| self.quantifier(figure) == Some(at))
            || bindings.iter().filter_map(Binding::cell).chain(directions.cells.iter().copied()).any(is_negative);
        !is_read && (figures.count() > 0 || directions.confirmed.iter().any(|at| clause.contains(at)))
    }

    /// A name whose rows gave no figure, and bore out no word of direction.
    fn loose_name(&self, bindings: &[Binding], directions: &Directions) -> Option<&str> {
        let bounded = bindings.iter().flat_map(|it| if let Binding::Bound(cells) = it { &cells[..] } else { &[] });
        let used = bounded.chain(&directions.cells).collect_vec();
        let is_tied = |own: &Mention| {
            let table = self.tables[own.table];
            let dimension = &table.dimensions[own.dimension];
            let rows = table.rows().filter(|&row| dimension.holds(row, &own.keys)).collect_vec();
            // A figure may be said of two rows at once, and a change is one from the row before.
            let has_figure = self.figures.iter().zip(bindings).any(|(amount, binding)| {
                let Some(cell) = binding.cell().filter(|cell| cell.place.0 == own.table) else { return false };
                let measure = self.measure(cell.place);
                rows.iter().any(|&row| {
                    table.number(row, cell.place.1).is_some_and(|value| measure.shows(amount, value))
                        || (measure.is_change && dimension.field.is_some() && row.abs_diff(cell.row) == 1)
                })
            });
            // "From 2019 to 2023" may only say what the table covers.
            let is_in_span = Words("from between since to through and - until")
                .has(self.tokens.before(own.tokens.start, 1))
                || Words("to through -").has(self.tokens.word(own.tokens.end));
            let is_baseline = dimension.field.is_some()
                && self.figures.iter().zip(bindings).any(|(amount, binding)| {
                    let is_lagged = binding
                        .cell()
                        .is_some_and(|cell| self.measure(cell.place).formula.iter().any(|it| it.word == "lag"));
                    is_lagged
                        && self.comparative_after(amount).is_some_and(|at| (at..at + 4).contains(&own.tokens.start))
                });
            let is_edge = |row: &usize| *row == 0 || row + 1 == table.rows().len();
            dimension.column.is_none()
                || dimension.keys.len() < 2
                || (own.keys.len() > 1 && dimension.field.is_some())
                || (own.keys.is_empty() && table.source.kept_end(table.evidence).is_none())
                || has_figure
                || (!is_baseline && used.iter().any(|cell| cell.place.0 == own.table && rows.contains(&cell.row)))
                || (dimension.field.is_some() && is_in_span && rows.iter().any(is_edge))
        };
        let spans = self.mentions.iter().chunk_by(|mention| mention.tokens.clone());
        let loose = spans.into_iter().find_map(|(span, same)| {
            // The fields of one date must all be tied, and of two tables or two keys, any one.
            let columns = same.into_group_map_by(|m| (m.table, self.tables[m.table].dimensions[m.dimension].column));
            (!columns.values().any(|fields| fields.iter().all(|field| is_tied(field)))).then_some(span)
        });
        loose.map(|span| self.words(span))
    }
}
