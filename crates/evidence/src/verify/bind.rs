//! Binds each figure of a sentence to a cell.

use itertools::Itertools;
use vouch_query::names;

use super::amount::{Amount, Form, Hedge};
use super::columns::Place;

use super::reading::Reading;
use super::rows::{Context, Objection, Rows};
use super::table::Table;
use super::text::{Around, GRAMMAR, Words};
use super::{Cause, Fault};
use crate::{Sentence, say};

/// Of the cells of one column that round to a figure, those of the named rows come first, and the rest add nothing.
const MOST_CANDIDATES: usize = 32;
/// A loose figure within this share of a cell gives that cell, whatever the others are.
const NEAR: f64 = 0.015;
/// One that is further than this is within its hedge, but only just.
const FAR: f64 = 0.075;
/// Further than this from a share, another simple fraction is nearer.
const FURTHEST_FRACTION: f64 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub place: Place,
    pub row: usize,
    pub value: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// With the reason for doubt, where the sentence may or may not mean this cell.
    Cell(Cell, Option<String>),
    /// The number of rows of this table.
    RowCount(usize),
    /// A bound that these cells keep, as in "all are above 5%".
    Bound(Vec<Cell>),
    /// A bound that a cell keeps, too loosely to stand for it. It holds the reason for doubt.
    Unchecked(String),
}

/// The cells that round to one figure.
pub struct Fits {
    /// None where the words speak against them all.
    pub binding: Option<Binding>,
    pub refused: Vec<(Cell, Objection)>,
}

impl Cell {
    /// None where the cell holds no number. `table` is the one that `place` points to.
    pub fn of(table: &Table, place: Place, row: usize) -> Option<Self> {
        Some(Self { place, row, value: table.number(row, place.1)? })
    }
}

impl Binding {
    fn doubted(cell: Cell, name: &str) -> Self {
        Self::Cell(cell, Some(format!("The figure is{name}, which the sentence does not make plain.")))
    }

    /// The cell, or the first of those that keep the bound.
    pub fn any_cell(&self) -> Option<Cell> {
        if let Self::Bound(cells) = self { cells.first().copied() } else { self.cell() }
    }

    pub fn cell(&self) -> Option<Cell> {
        if let Self::Cell(cell, _) = self { Some(*cell) } else { None }
    }
}

impl Reading<'_> {
    pub fn fits(&self, figure: usize, context: &Context) -> Fits {
        let amount = &self.figures[figure];
        let (mut accepted, mut refused) = (Vec::new(), Vec::new());
        for (place, table) in self.tables.iter().enumerate() {
            let rows = Rows::new(self, place, figure);
            for (at, measure) in table.measures.iter().enumerate() {
                let cells = table.rows().filter_map(|row| Cell::of(table, (place, at), row));
                let cells =
                    cells.filter(|cell| measure.shows(amount, cell.value)).sorted_by_key(|cell| !rows.names(cell.row));
                let of_column = (cells.len() > 0).then(|| self.wrong_column(figure, (place, at))).flatten();
                for cell in cells.take(MOST_CANDIDATES) {
                    let others = [self.wrong_sign(amount, cell), rows.objection(cell.row, at, context)];
                    let other = others.into_iter().flatten().min_by_key(|other| matches!(other, Objection::Doubted(_)));
                    let objection = match (of_column.clone(), other) {
                        // Wrong in two ways, it is no near miss.
                        (Some(Objection::OtherColumn(rival)), Some(other))
                            if !matches!(other, Objection::Doubted(_))
                                && !self.is_loosely_called(figure, cell.place, rival) =>
                        {
                            Some(Objection::Contradicted(self.speaks_of(rival)))
                        }
                        (Some(Objection::OtherColumn(_)), Some(other)) if !matches!(other, Objection::Doubted(_)) => {
                            Some(other)
                        }
                        (of_column, other) => of_column.or(other),
                    };
                    match objection {
                        Some(objection) => refused.push((cell, objection)),
                        None => accepted.push((cell, rows.names_any() && rows.names(cell.row))),
                    }
                }
            }
        }
        let spoken = self.spoken_of(self.layout.phrase(amount.start));
        let best = accepted.iter().min_by(|a, b| {
            let fit = |(cell, is_named): &(Cell, bool)| {
                (!self.measured().contains(&cell.place), !is_named, !spoken.contains(&cell.place))
            };
            fit(a).cmp(&fit(b)).then(self.distance(amount, a.0).total_cmp(&self.distance(amount, b.0)))
        });
        let is_for_all = self.quantifier(figure).is_some();
        let is_kept = |cell: &Cell| {
            (!is_for_all || self.within_bound(figure, cell.place).is_some()) && !self.was_passed_before(figure, *cell)
        };
        let best = best.map(|(cell, _)| *cell).filter(is_kept);
        // A bound for all rows names none of them.
        let doubted = refused.iter().find_map(|(cell, objection)| match objection {
            Objection::Doubted(_) if is_for_all && is_kept(cell) => Some(Binding::Cell(*cell, None)),
            Objection::Doubted(name) if is_kept(cell) => Some(Binding::doubted(*cell, name)),
            _ => None,
        });
        let bound = self.as_bound(figure).filter(|_| self.expected(figure).is_some_and(|cell| is_kept(&cell)));
        let (bound, far) = if matches!(bound, Some(Binding::Bound(_))) { (bound, None) } else { (None, bound) };
        let sure = |cell: Cell| {
            if self.is_stretched(amount, cell) { self.doubted(cell) } else { Binding::Cell(cell, None) }
        };
        let binding = (best.map(sure))
            .or_else(|| self.counted_table(amount).map(Binding::RowCount))
            .or(bound)
            .or(doubted)
            .or(far)
            .or_else(|| self.as_passed(figure));
        Fits { binding, refused }
    }

    /// "About 756,000" is loose enough for 770,000, but it was hardly meant for that where another row has 755,849. And
    /// "three-quarters" is a poor word for 69%.
    fn is_stretched(&self, amount: &Amount, cell: Cell) -> bool {
        let (table, own) = (self.tables[cell.place.0], self.distance(amount, cell));
        let mut others = table.rows().filter_map(|row| Cell::of(table, cell.place, row));
        let is_loose = matches!(amount.hedge, Hedge::About | Hedge::Nearly) && amount.form != Form::Fraction
            || amount.hedge == Hedge::About
            || (amount.hedge == Hedge::None && amount.form == Form::Fraction);
        let mut exact = amount.clone();
        exact.hedge = Hedge::None;
        let is_share = amount.form == Form::Fraction && !self.measure(cell.place).is_change;
        let is_far = matches!(amount.hedge, Hedge::About | Hedge::Nearly)
            && amount.form != Form::Fraction
            && own > FAR
            && !self.measure(cell.place).shows(&exact, cell.value);
        is_far
            || is_loose
                && ((is_share && own * amount.size > FURTHEST_FRACTION)
                    || (own > NEAR
                        && (is_share || !self.measure(cell.place).shows(&exact, cell.value))
                        && others.any(|other| {
                            self.distance(amount, other) < own / 4.0
                                && self.measure(cell.place).shows(amount, other.value)
                        })))
    }

    pub fn doubted(&self, cell: Cell) -> Binding {
        let table = self.tables[cell.place.0];
        Binding::doubted(cell, &format!(" {}{}", table.title(cell.place.1), table.name_of(cell.row)))
    }

    fn speaks_of(&self, (table, measure): Place) -> String {
        format!("the sentence speaks of {}", self.tables[table].title(measure))
    }

    fn distance(&self, amount: &Amount, cell: Cell) -> f64 {
        (cell.value.abs() / self.measure(cell.place).in_own_scale(amount).abs()).ln().abs()
    }

    fn wrong_column(&self, figure: usize, place: Place) -> Option<Objection> {
        if let Some(why) = self.tables[place.0].unsound(place.1) {
            return Some(Objection::Unclear(format!("that column cannot back a claim: {why}")));
        }
        let unit = &self.figures[figure].unit;
        if self.measure(place).is_named(Words("id key code")) && names::is_plural(unit) && !GRAMMAR.has(unit) {
            return Some(Objection::Contradicted("that is a name, and counts nothing".into()));
        }
        let has_rate = self.tables[place.0].measures.iter().any(|measure| measure.is_rate);
        let is_no_rate = matches!(self.figures[figure].form, Form::Percent | Form::Fraction)
            && has_rate
            && !self.measure(place).is_rate
            && !self.measure(place).is_quotient();
        if is_no_rate && self.concepts.iter().all(|concept| !self.measure(place).is_called(concept)) {
            return Some(Objection::Contradicted("that is no percentage".into()));
        }
        self.rival_of(figure, place).map(Objection::OtherColumn)
    }

    fn counted_table(&self, amount: &Amount) -> Option<usize> {
        let (tokens, phrase) = (&self.tokens[..], self.layout.phrase(amount.start));
        let noun = tokens.get(amount.tokens.end).filter(|noun| noun.is_content() || Words("of such").has(&noun.word));
        let counts = noun.is_some() || tokens.holds(self.layout.clause(amount.start), Words("number count there"));
        self.tables.iter().enumerate().position(|(place, table)| {
            let names_rows = (amount.tokens.end..phrase.end)
                .take(3)
                .any(|at| table.keys().any(|(_, key)| key.stems.contains(&tokens[at].stem)));
            let names_one = self.mentions.iter().any(|mention| {
                let dimension =
                    &table.dimensions[if mention.table == place { mention.dimension } else { return false }];
                dimension.column.is_some() && dimension.keys.len() > 1 && phrase.contains(&mention.tokens.start)
            });
            let is_summary = table.evidence.analysis.outputs.iter().any(|output| output.aggregated);
            let is_another_count = is_summary
                && self
                    .spoken_of(amount.tokens.end..phrase.end.min(amount.tokens.end + 1))
                    .iter()
                    .any(|spoken| spoken.0 == place);
            let is_of_data = !table.evidence.analysis.tables.is_empty() || table.evidence.analysis.outputs.is_empty();
            let is_cut = table.source.kept_end(table.evidence).is_some() && !table.evidence.is_truncated();
            let is_countable =
                is_of_data && !(is_summary && table.evidence.row_count == 1 && table.keys().next().is_none());
            amount.form == Form::Plain
                && amount.is_whole()
                && amount.fits(table.evidence.row_count as f64)
                && counts
                && is_countable
                && (names_rows || !(names_one || is_another_count || is_cut))
        })
    }

    /// The columns that suit a figure, and that the words do not speak against.
    pub fn unopposed(&self, figure: usize) -> Vec<Place> {
        let sound = || self.measured().filter(|place| self.tables[place.0].unsound(place.1).is_none());
        let suited: Vec<Place> = sound().filter(|&place| self.measure(place).suits(&self.figures[figure])).collect();
        let places = if suited.is_empty() { sound().collect() } else { suited };
        let is_unopposed =
            |own: &Place| places.iter().all(|&rival| rival == *own || self.leaning(figure, *own, rival) >= 0);
        places.iter().copied().filter(is_unopposed).collect()
    }

    /// The cell that the sentence should have read for a figure, where its words point at one.
    pub fn expected(&self, figure: usize) -> Option<Cell> {
        let amount = &self.figures[figure];
        let cells = self.unopposed(figure).into_iter().flat_map(|place| {
            let (table, rows) = (self.tables[place.0], Rows::new(self, place.0, figure));
            let is_vague = !rows.names_any() && table.rows().len() > 1;
            let named: Vec<usize> = table.rows().filter(|&row| rows.names(row)).collect();
            named.into_iter().filter_map(move |row| Some((is_vague, Cell::of(table, place, row)?)))
        });
        let distance = |cell: &Cell| self.distance(amount, *cell);
        cells.min_by(|a, b| a.0.cmp(&b.0).then(distance(&a.1).total_cmp(&distance(&b.1)))).map(|(_, cell)| cell)
    }

    pub fn describe(&self, cell: Cell) -> String {
        let table = self.tables[cell.place.0];
        format!("in {}, {}", table.evidence.id, table.describe(cell.row, cell.place.1))
    }

    pub fn unbound(&self, figure: usize, refused: Option<(Cell, Objection)>) -> Fault {
        let (amount, expected) = (&self.figures[figure], self.expected(figure));
        let shown = self.words(amount.span());
        let but = |cell: &Cell, why: &str| format!("{shown} fits one cell ({}), but {why}", self.describe(*cell));
        let mut reason = match &refused {
            Some((cell, Objection::Contradicted(why) | Objection::Unclear(why))) => but(cell, why),
            Some((cell, Objection::OtherRow)) => but(cell, "it is another row's"),
            Some((cell, Objection::OtherColumn(rival))) => but(cell, &self.speaks_of(*rival)),
            _ if self.tables.is_empty() => format!("no query gave {shown}"),
            _ => format!("{shown} matches no cell"),
        };
        let other = expected.filter(|cell| refused.as_ref().is_none_or(|(own, _)| own != cell));
        reason.extend(other.map(|cell| format!("; {}", self.describe(cell))));
        let is_derived = matches!(amount.form, Form::Times | Form::Points)
            || self.movement_at(amount).is_some()
            || self.comparative_after(amount).is_some();
        let is_computed = expected.is_some_and(|cell| {
            let measure = self.measure(cell.place);
            measure.suits(amount) && (!is_derived || measure.is_difference)
        });
        let cause = match refused {
            Some((_, Objection::Unclear(_))) => Cause::Unclear,
            None if !is_computed => {
                reason += ". Compute a total, a ratio or a difference in a query, and cite that";
                Cause::Unclear
            }
            _ => Cause::WrongFigure(expected.map(|cell| self.correction(amount, cell))),
        };
        if expected.is_some_and(|cell| self.tables[cell.place.0].evidence.is_truncated()) {
            reason += ". Only the first rows of a long result can be cited";
        }
        Fault { reason, cause }
    }

    fn correction(&self, amount: &Amount, cell: Cell) -> Sentence {
        let table = self.tables[cell.place.0];
        let (title, symbol) = (table.title(cell.place.1), amount.symbol(&self.tokens));
        let shown = self.measure(cell.place).written_like(amount, symbol, cell.value);
        let figure = table.evidence.figure_as(cell.row, title, shown);
        say!("The data gives {} as the {}{}.", figure, names::spoken(title), table.name_of(cell.row))
    }
}
