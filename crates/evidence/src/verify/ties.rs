//! A sentence is correct only if each word that could make it false was held against a cell. This finds one that was not.

use std::cmp::Ordering;

use itertools::Itertools;

use super::amount::{cardinal, ordinal, past_hyphen};
use super::bind::{Binding, Cell};
use super::directions::Directions;
use super::labels::TIME_UNITS;
use super::layout::is_in_brackets;
use super::lean::{self, LOSSES};
use super::names::{DENIALS, Mention};
use super::reading::Reading;
use super::table::Key;
use super::text::{self, Around, Token, Words};
use super::vocabulary::side_taken;

/// Words that may give an order or a direction, and that no check reads.
const UNCHECKED: Words = Words(
    "minority standout backwards forwards backward boom bust reversal superior inferior doubles halves triples \
     excels struggles struggled thrives thrived suffers suffered languishes languished flourished stalled",
);
const NEGATIONS: Words = Words("not no never nor neither none nobody nothing without");
const MUCH: Words = Words("high large big huge strong heavy steep long expensive hefty");
const LITTLE: Words = Words("low small tiny weak light slight short cheap meagre negligible");
const LEVEL: Words = Words("flat steady unchanged stable tied identical parity");
/// Where a correlation turns from weak to strong.
const FAIR_CORRELATION: f64 = 0.45;
/// Two values are not level, and a change is not flat, beyond this share.
const LEVEL_WITHIN: f64 = 0.15;

impl Reading<'_> {
    /// Why a sentence whose figures are bound and whose words are not contradicted is still in doubt.
    pub fn loose_end(&self, bindings: &[Binding], directions: &Directions) -> Option<String> {
        let cells = bindings.iter().map(Binding::any_cell).collect_vec();
        let is_loose = |&at: &usize| {
            !self.taken[at]
                && !directions.confirmed.contains(&at)
                && !self.is_supposed(at)
                && ((directions.disputed.contains(&at) && !self.is_term(at))
                    || self.is_loose_direction(at, &cells, directions)
                    || self.is_loose_negation(at, bindings, directions)
                    || self.is_unread(at, &cells, directions)
                    || self.belies(at, &cells))
        };
        let word = self.all().find(is_loose).map(|at| self.words(at..at + 1));
        let name = || self.loose_name(bindings, directions);
        let word = word.or(self.unheld.clone().map(|span| self.words(span)));
        word.map(|word| format!("The result does not settle \"{word}\"."))
            .or_else(|| name().map(|name| format!("Nothing that it says of \"{name}\" was checked.")))
    }

    fn is_loose_direction(&self, at: usize, cells: &[Option<Cell>], directions: &Directions) -> bool {
        let tokens = &self.tokens[..];
        let word = tokens.word(at);
        let is_ordinal = ordinal(tokens, at).is_some_and(|(place, end)| {
            let is_used = (end..end + 4).any(|at| directions.confirmed.contains(&at));
            place > 1
                && !is_used
                && tokens.before(at, 1) != "and"
                && tokens.word(end) != "-"
                && !tokens.get(end).is_some_and(Token::is_content)
        });
        // Where nothing has a sign, what is lost is customers or time.
        let is_signed = self.sign_word(at).is_some()
            && (!LOSSES.has(word) || self.measured().any(|place| self.measure(place).is_signed));
        let is_than = word == "than"
            && !Words("rather other").has(tokens.before(at, 1))
            && (0..at).all(|at| lean::comparative(tokens, at).is_none());
        // A change is from the time before, and never from "the year after".
        let is_forward = Words("after later").has(word)
            && TIME_UNITS.has(tokens.before(at, 1))
            && tokens.holds(at.saturating_sub(3)..at, Words("than on from over"));
        if !(lean::is_direction(tokens, at) || is_forward || is_signed || is_than || is_ordinal || UNCHECKED.has(word))
        {
            return false;
        }
        let is_counted = word == "top" && cardinal(tokens, past_hyphen(tokens, at + 1)).is_some();
        let is_bound = tokens.word(at + 1) == "than" && (at + 2..at + 4).any(|at| cardinal(tokens, at).is_some());
        let is_idle = self.is_term(at)
            || cells.iter().flatten().any(|cell| self.is_word_for(cell.place, at))
            || (is_bound && !self.figures.is_empty())
            || is_counted;
        !self.is_sign(at, cells) && !is_idle
    }

    /// A "not" that is part of no name, no bound and no column.
    fn is_loose_negation(&self, at: usize, bindings: &[Binding], directions: &Directions) -> bool {
        let (tokens, clause) = (&self.tokens[..], self.layout.clause(at));
        if !NEGATIONS.has(tokens.word(at)) || Words("only just").has(tokens.word(at + 1)) {
            return false;
        }
        let is_negative = |cell: Cell| {
            let table = self.tables[cell.place.0];
            cell.value == 0.0
                || self.measure(cell.place).is_negative
                || table.dimensions.iter().any(|dimension| {
                    let key = dimension.key(cell.row).or(dimension.keys.first());
                    dimension.is_negated
                        || matches!(key, Some(Key::Flag(false) | Key::Missing | Key::Number(0.0)))
                        || matches!(key, Some(Key::Name { tokens, .. }) if DENIALS.has(tokens.word(0)))
                })
        };
        let figures = (0..self.figures.len()).filter(|&figure| clause.contains(&self.figures[figure].start));
        let is_read = figures.clone().any(|figure| self.quantifier(figure) == Some(at))
            || bindings.iter().filter_map(Binding::cell).chain(directions.cells.iter().copied()).any(is_negative);
        !is_read && (figures.count() > 0 || directions.confirmed.iter().any(|at| clause.contains(at)))
    }

    /// A word that is on no list, but stands where one of direction would.
    fn is_unread(&self, at: usize, cells: &[Option<Cell>], directions: &Directions) -> bool {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(at));
        let (word, before) = (tokens.word(at), tokens.before(at, 1));
        if !self.unknown[at] || (at > 0 && tokens[at].is_capitalised) {
            return false;
        }
        let has_degree = (word.ends_with("est") && word.len() > 5)
            || (word.ends_with("ier") && Words("is are was were get gets got").has(before))
            || (word.ends_with("er") && Words("much far slightly considerably").has(before));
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
        moves || goes || signs || compares || (is_verb && Words(", .").has(tokens.word(at + 1)) && is_timed)
    }

    /// Does the word say the opposite of the cell nearest to it: "died" of a survival rate, "low" of the highest value?
    fn belies(&self, at: usize, cells: &[Option<Cell>]) -> bool {
        let (tokens, clause) = (&self.tokens[..], self.layout.clause(at));
        let near = self.figures.iter().zip(cells).filter(|(figure, _)| clause.contains(&figure.start));
        let near = near.filter_map(|(figure, cell)| Some((figure.start, (*cell)?))).collect_vec();
        let phrase = self.layout.phrase(at);
        let nearest = near.iter().min_by_key(|(start, _)| (!phrase.contains(start), start.abs_diff(at)));
        let Some(&(start, cell)) = nearest.filter(|_| !self.is_term(at)) else { return false };
        let (word, table, measure) = (tokens.word(at), self.tables[cell.place.0], self.measure(cell.place));
        let is_other_side = side_taken(&tokens[at].stem).is_some_and(|(matter, side)| {
            let is_opposite = |stem: &str| side_taken(stem) == Some((matter, !side));
            let filters = table.evidence.analysis.filters.iter().flat_map(|filter| &filter.values);
            let mut filters = filters.flat_map(|value| text::tokens(&value.to_string()));
            measure.side_of(matter).map_or_else(|| filters.any(|token| is_opposite(&token.stem)), |own| own != side)
                && cell.value >= 0.0
                && !tokens.holds(at.saturating_sub(3)..at, DENIALS)
                && (phrase.contains(&start) || is_in_brackets(tokens, start))
                && !tokens.iter().any(|token| is_opposite(&token.stem))
        });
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
        is_other_side
            || (MUCH.has(word) && is_at(Ordering::Less))
            || (LITTLE.has(word) && tokens.word(at + 1) != "of" && is_at(Ordering::Greater))
            || (LEVEL.has(word) && has_moved)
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
                || own.keys.len() != 1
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
