//! A sentence is correct only if each word of direction and each name of a row in it was held against a cell.

use std::cmp::Ordering;

use itertools::Itertools;

use super::Fault;
use super::amount::cardinal;
use super::bind::{Binding, Cell};
use super::lean::{self, Lean};
use super::reading::Reading;
use super::rows::Context;
use super::text::{Around, Words};

/// So many other keys are tried in a name's place, those that the sentence names first.
const STAND_INS: usize = 4;
const NO_DIRECTION: Words = Words(
    "rather other earlier later latest earliest newest interest forest harvest request contest modest ranged varied moved \
     changed shifted amounted compared opposed followed reported used chosen rounded added summed totalled totaled",
);

/// What came of a sentence's words of direction, where none is contradicted. Each is known by its place.
#[derive(Default, PartialEq)]
pub struct Directions {
    pub confirmed: Vec<usize>,
    /// Words that one reading bears out and another does not.
    pub disputed: Vec<usize>,
    /// Words for which a check found no cells.
    pub unchecked: Vec<usize>,
}

impl Directions {
    /// A word is wrong only if it is wrong however it is read.
    pub fn add(&mut self, at: usize, readings: impl IntoIterator<Item = Result<(), Fault>>) -> Result<(), Fault> {
        let (held, failed): (Vec<()>, Vec<Fault>) = readings.into_iter().partition_result();
        match (held.is_empty(), failed.into_iter().next()) {
            (true, Some(fault)) => return Err(fault),
            (true, None) => self.unchecked.push(at),
            (false, Some(_)) => self.disputed.push(at),
            (false, None) => self.confirmed.push(at),
        }
        Ok(())
    }
}

impl Reading<'_> {
    /// Holds the words of direction against the tables.
    pub fn check_directions(&self, cells: &[Option<Cell>]) -> Result<Directions, Fault> {
        let mut directions = Directions::default();
        self.check_ranks(cells, &mut directions)?;
        self.check_comparisons(cells, &mut directions)?;
        self.check_trends(cells, &mut directions)?;
        Ok(directions)
    }

    /// A word of direction that the table neither bears out nor contradicts.
    pub fn loose_direction(&self, directions: &Directions, cells: &[Option<Cell>]) -> Option<String> {
        let is_loose = |at: &&usize| {
            !directions.confirmed.contains(at) && !self.is_sign(**at, cells) && !self.is_idle(**at, cells)
        };
        let known = directions.disputed.iter().chain(directions.unchecked.iter().filter(is_loose)).next().copied();
        let at = known.or_else(|| {
            self.all().find(|&at| self.is_other_end(at) || (self.is_unread(at) && !self.is_idle(at, cells)))
        })?;
        Some(format!("The result does not settle \"{}\".", self.words(at..at + 1)))
    }

    pub fn is_direction(&self, at: usize) -> bool {
        let tokens = &self.tokens[..];
        lean::comparative(tokens, at).or(lean::superlative(tokens, at)).is_some() || lean::course(tokens, at).is_some()
    }

    /// "The bottom five", of a result that keeps the five highest.
    fn is_other_end(&self, at: usize) -> bool {
        let tokens = &self.tokens[..];
        let end = match lean::superlative(tokens, at) {
            Some((Lean::More, _)) if tokens.word(at) != "top" => Ordering::Greater,
            Some((Lean::Less, _)) => Ordering::Less,
            _ => return false,
        };
        let counts = [at + 1, at.saturating_sub(1)].map(|at| cardinal(tokens, at).map(|(count, _)| count));
        self.tables.iter().any(|table| {
            counts.contains(&Some(table.evidence.row_count as f64))
                && table.source.kept_end(table.evidence).is_some_and(|(_, kept)| kept != end)
        })
    }

    /// A word that is on no list, but stands where one of direction would: "milder than", "the mildest", "nosedived from".
    fn is_unread(&self, at: usize) -> bool {
        let tokens = &self.tokens[..];
        let (word, end) = (tokens.word(at), self.layout.phrase(at).end);
        let is_than = |at: usize| tokens.word(at) == "than" && !self.taken[at];
        let compares = word.ends_with("er")
            && is_than(end)
            && end <= at + 3
            && (self.layout.phrase(at).start..end).all(|at| lean::comparative(tokens, at).is_none());
        let ranks = word.ends_with("est") && word.len() > 5 && tokens.before(at, 1) == "the";
        let moves = word.ends_with("ed")
            && Words("from to by").has(tokens.word(at + 1))
            && self.figures.iter().any(|figure| figure.start == at + 2);
        (compares || ranks || moves) && !self.taken[at] && !self.is_direction(at) && !NO_DIRECTION.has(word)
    }

    /// Is the word the sign of a figure, with which it was bound?
    fn is_sign(&self, at: usize, cells: &[Option<Cell>]) -> bool {
        let movement = lean::movement(self.tokens.word(at));
        self.figures.iter().zip(cells).any(|(amount, cell)| {
            let Some(cell) = cell else { return false };
            let measure = self.measure(cell.place);
            let is_after = self.comparative_after(amount) == Some(at);
            let sign = cell.value.signum() * if measure.is_fall { -1.0 } else { 1.0 };
            (measure.is_factor && amount.shift.is_some() && (is_after || movement == amount.shift))
                || (measure.is_change && is_after)
                || ((measure.is_signed || measure.is_fall) && movement == Some(sign))
        })
    }

    /// Does the word name a column or a bound, and so give no direction: "peak demand", "longer than 30 days"?
    fn is_idle(&self, at: usize, cells: &[Option<Cell>]) -> bool {
        let tokens = &self.tokens[..];
        let is_figure = |at: usize| self.figures.iter().any(|figure| figure.span().contains(&at));
        let is_bound = tokens.word(at + 1) == "than" && tokens.get(at + 2).is_some_and(|next| next.number().is_some());
        is_figure(at)
            || (Words("top bottom").has(tokens.word(at)) && cardinal(tokens, at + 1).is_some())
            || (is_bound && cells.iter().any(Option::is_some))
            || (tokens.word(at + 1) == "in"
                && Words("fall falls").has(tokens.word(at))
                && tokens.word(at + 2).len() < 4)
            || Words("up down").has(tokens.word(at + 1))
            || tokens.before(at, 1) == "-"
            || cells.iter().flatten().any(|cell| {
                self.is_word_for(cell.place, at) || self.tables[cell.place.0].source.has_stem(&tokens[at].stem)
            })
    }

    /// A name that no figure belongs to, and in whose place any other would fare the same.
    pub fn loose_name(&mut self, cells: &[Option<Cell>], context: &Context) -> Option<String> {
        let spans = self.mentions.iter().map(|mention| mention.tokens.clone()).dedup().collect_vec();
        for span in spans {
            let same = self.mentions.iter().positions(|mention| mention.tokens == span).collect_vec();
            if !same.into_iter().any(|at| self.is_tied_name(at, cells, context)) {
                return Some(format!("Nothing that it says of \"{}\" was checked.", self.words(span)));
            }
        }
        None
    }

    fn is_tied_name(&mut self, at: usize, cells: &[Option<Cell>], context: &Context) -> bool {
        let own = self.mentions[at].clone();
        let table = self.tables[own.table];
        let dimension = &table.dimensions[own.dimension];
        let has_figure = self.figures.iter().zip(cells).any(|(amount, cell)| {
            let Some(cell) = cell.filter(|cell| cell.place.0 == own.table) else { return false };
            let measure = self.measure(cell.place);
            // A figure may be said of two rows at once, and a change is one from the row before.
            table.rows().filter(|&row| dimension.holds(row, &own.keys)).any(|row| {
                table.number(row, cell.place.1).is_some_and(|value| measure.shows(amount, value))
                    || (measure.is_change && dimension.field.is_some() && row.abs_diff(cell.row) == 1)
            })
        });
        if has_figure || dimension.column.is_none() || dimension.keys.len() < 2 || own.keys.len() != 1 {
            return true;
        }
        let named = self.mentions_of(own.table, own.dimension).into_iter().flat_map(|mention| mention.keys.clone());
        let others =
            named.chain(0..dimension.keys.len()).filter(|key| !own.keys.contains(key)).unique().take(STAND_INS);
        let stand_ins = others.map(|key| vec![key]).chain([Vec::new()]).collect_vec();
        let outcome = |reading: &Self| {
            let bindings = reading.bind_all(context).ok()?;
            let directions = reading.check_directions(&bindings.iter().map(Binding::cell).collect_vec()).ok()?;
            Some((bindings, directions))
        };
        let as_written = outcome(self);
        let matters = stand_ins.into_iter().any(|keys| {
            self.mentions[at].keys = keys;
            outcome(self) != as_written
        });
        self.mentions[at] = own;
        matters
    }
}
