//! Binds each figure of a sentence to a cell.

use std::cmp::Ordering;

use itertools::Itertools;
use vouch_query::names;

use super::amount::{Amount, Form, Hedge};
use super::columns::Place;
use super::labels::side_of;
use super::lean::{self, LOSSES, Lean};
use super::reading::Reading;
use super::rows::{Context, EVERY, Objection, Rows};
use super::table::Table;
use super::text::{Around, GRAMMAR, Token, Words};
use super::{Cause, Fault};
use crate::{Sentence, say};

/// Of the cells of one column that round to a figure, those of the named rows come first, and the rest add nothing.
const MOST_CANDIDATES: usize = 32;
const BEFORE_CHANGE: Words = Words("by of a an another further only just net was is");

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
    /// A bound that every row keeps, as in "all are above 5%".
    Bound,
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

    pub fn cell(&self) -> Option<Cell> {
        if let Self::Cell(cell, _) = self { Some(*cell) } else { None }
    }
}

impl Reading<'_> {
    /// 1 or -1 where the figure is the size of a rise or a fall: "rose 5%", "a 5% drop".
    pub fn movement_at(&self, amount: &Amount) -> Option<f64> {
        let tokens = &self.tokens[..];
        let verb = tokens.back_over(amount.start, BEFORE_CHANGE).filter(|&at| !lean::is_phrasal(tokens, at));
        let before = verb.map_or("", |at| tokens.word(at));
        let is_noun = |word: &&str| Words("increase rise gain jump drop decline decrease fall dip reduction").has(word);
        let after = [0, 1].map(|ahead| tokens.word(amount.tokens.end + ahead));
        let noun = after
            .iter()
            .take(if Words("a an").has(tokens.before(amount.start, 1)) { 2 } else { 1 })
            .copied()
            .find(is_noun);
        lean::movement(before).or_else(|| lean::movement(noun?)).or((after[0] == "growth").then_some(1.0))
    }

    /// The place of the word that makes the figure a difference: "6 points higher", "3 days longer".
    pub fn comparative_after(&self, amount: &Amount) -> Option<usize> {
        let end = amount.tokens.end;
        // The word between is a unit, and no verb as in "$13 sits above".
        let has_unit = amount.form == Form::Plain || !self.tokens.word(end).ends_with('s');
        let reach = if has_unit && self.tokens.get(end).is_some_and(Token::is_content) { 2 } else { 1 };
        let is_verb = |at: usize| {
            lean::comparative(&self.tokens, at).is_some_and(|(_, direct)| direct)
                && !Words("above below ahead behind short").has(self.tokens.word(at))
        };
        (end..end + reach).find(|&at| lean::comparative(&self.tokens, at).is_some() && !is_verb(at) && !self.taken[at])
    }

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
                    let of_sign = || self.wrong_sign(amount, cell).map(Objection::Contradicted);
                    let objection =
                        match (of_column.clone(), of_sign().or_else(|| rows.objection(cell.row, at, context))) {
                            // Wrong in two ways, it is no near miss.
                            (Some(Objection::OtherColumn(rival)), Some(other))
                                if !matches!(other, Objection::Doubted(_)) =>
                            {
                                Some(Objection::Contradicted(self.speaks_of(rival)))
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
        let is_kept = |cell: &Cell| self.is_kept_by_all(amount, cell.place) != Some(false);
        let best = best.map(|(cell, _)| *cell).filter(is_kept);
        let doubted = refused.iter().find_map(|(cell, objection)| match objection {
            Objection::Doubted(name) if is_kept(cell) => Some(Binding::doubted(*cell, name)),
            _ => None,
        });
        let is_bound =
            |cell: Cell| self.is_kept_by_all(amount, cell.place).unwrap_or_else(|| self.is_past_mark(figure, cell));
        let sure = |cell: Cell| match self.has_twin(figure, cell.place) {
            true => self.doubted(cell),
            false => Binding::Cell(cell, None),
        };
        let binding = (best.map(sure))
            .or_else(|| self.counted_table(amount).map(Binding::RowCount))
            .or(doubted)
            .or_else(|| self.expected(figure).is_some_and(is_bound).then_some(Binding::Bound));
        Fits { binding, refused }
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
            && !self.measure(place).is_rate;
        if is_no_rate && self.concepts.iter().all(|concept| !self.measure(place).is_called(concept)) {
            return Some(Objection::Contradicted("that is no percentage".into()));
        }
        self.rival_of(figure, place).map(Objection::OtherColumn)
    }

    fn wrong_sign(&self, amount: &Amount, cell: Cell) -> Option<String> {
        let (tokens, measure) = (&self.tokens[..], self.measure(cell.place));
        let (phrase, clause) = (self.layout.phrase(amount.start), self.layout.clause(amount.start));
        let around = [tokens.lead_in(amount.start, BEFORE_CHANGE), tokens.word(amount.tokens.end)];
        let compared = self.comparative_after(amount).and_then(|at| lean::comparative(tokens, at));
        let is_signed_by = |words: Words| {
            tokens.holds(
                if measure.is_named(Words("corr correlation r rho slope")) { clause.clone() } else { phrase.clone() },
                words,
            )
        };
        let said = if let Some(sign) = self.movement_at(amount) {
            Some(if measure.is_fall { -sign } else { sign })
        } else if let Some((lean @ (Lean::More | Lean::Less), _)) = compared.filter(|_| measure.is_change) {
            Some(if (lean == Lean::More) != measure.is_fall { 1.0 } else { -1.0 })
        } else if around.iter().any(|word| LOSSES.has(word)) {
            (!measure.is_fall && !measure.is_unwelcome).then_some(-1.0)
        } else if is_signed_by(Words("negative negatively inverse inversely"))
            != is_signed_by(Words("positive positively"))
        {
            Some(if is_signed_by(Words("positive positively")) { 1.0 } else { -1.0 })
        } else {
            (around.iter().any(|word| Words("profit earned made earns makes").has(word))
                && amount.sign.is_none()
                && !tokens.holds(phrase.clone(), LOSSES))
            .then_some(1.0)
        };
        if said.is_some_and(|sign| sign * cell.value < 0.0) && (measure.is_signed || measure.is_fall) {
            return Some("the sentence gives it the other sign".into());
        }
        let is_negative = |at: usize| {
            LOSSES.has(tokens.word(at))
                || lean::movement(tokens.word(at)) == Some(-1.0)
                || lean::comparative(tokens, at).is_some()
                || Words("negative negatively inverse inversely gap difference apart early penalty cost costs reduces reduced lowers cuts cut").has(tokens.word(at))
        };
        let is_told = amount.sign.is_some() || said.is_some() || clause.into_iter().any(is_negative);
        (cell.value < 0.0 && !is_told).then(|| "the sentence does not say that it is negative".into())
    }

    /// For "every region is above 5%": do all rows keep the bound? None for any other sentence.
    fn is_kept_by_all(&self, amount: &Amount, (table, measure): Place) -> Option<bool> {
        let (tokens, table) = (&self.tokens[..], self.tables[table]);
        let quantifier = (self.layout.phrase(amount.start).start..amount.start).find(|&at| {
            let names_rows = |at: usize| {
                table.keys().any(|(_, key)| tokens.get(at).is_some_and(|token| key.stems.contains(&token.stem)))
            };
            let is_of_rows = at == 0 && tokens.holds(1..3, Words("of")) && self.mentions.is_empty();
            EVERY.has(tokens.word(at))
                && (is_of_rows || (at + 1..at + 6).any(names_rows))
                && !Words("of across").has(tokens.before(at, 1))
        })?;
        let is_over = (side_of(tokens, amount)? == Ordering::Greater) != Words("no none").has(tokens.word(quantifier));
        let bound = table.measures[measure].in_own_scale(amount);
        let is_loss = amount.sign.is_none() && tokens.holds(self.layout.phrase(amount.start), LOSSES);
        let sign = if is_loss && table.measures[measure].is_signed { -1.0 } else { 1.0 };
        let is_kept = |cell: f64| if is_over { cell * sign >= bound } else { cell * sign <= bound };
        let keeps = |row| table.number(row, measure).is_none_or(is_kept);
        Some(!table.evidence.is_truncated() && table.rows().all(keeps))
    }

    /// "March exceeded 100" and "p < 0.05" hold however far past the mark the cell is.
    fn is_past_mark(&self, figure: usize, cell: Cell) -> bool {
        let (amount, measure, table) = (&self.figures[figure], self.measure(cell.place), self.tables[cell.place.0]);
        let rows = Rows::new(self, cell.place.0, figure);
        let mark = measure.in_own_scale(amount);
        let is_past = |row| {
            table
                .number(row, cell.place.1)
                .is_some_and(|cell| if amount.hedge == Hedge::Over { cell > mark } else { cell < mark })
        };
        (amount.is_mark || (amount.hedge == Hedge::Under && measure.is_named(Words("p pvalue pval"))))
            && table.rows().filter(|&row| rows.names(row)).all(is_past)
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

    /// The cell that the sentence should have read for a figure, where its words point at one.
    pub fn expected(&self, figure: usize) -> Option<Cell> {
        let amount = &self.figures[figure];
        let sound = || self.measured().filter(|place| self.tables[place.0].unsound(place.1).is_none());
        let suited: Vec<Place> = sound().filter(|&place| self.measure(place).suits(amount)).collect();
        let places = if suited.is_empty() { sound().collect() } else { suited };
        let unopposed = places
            .iter()
            .filter(|&&own| places.iter().all(|&rival| rival == own || self.leaning(figure, own, rival) >= 0));
        let cells = unopposed.flat_map(|&place| {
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
