//! What the checks of ranks, comparisons, trends and signs share: the side that a word means, and how its readings add
//! up to a verdict.

use std::cmp::Ordering;
use std::ops::Range;

use super::Fault;
use super::amount::ordinal;
use super::bind::Cell;
use super::columns::Place;
use super::lean::{self, LOSSES, Lean};
use super::names::DENIALS;
use super::output::UNWELCOME;
use super::reading::Reading;
use super::text::{Around, Words};
use super::vocabulary::side_taken;

/// What the table says of one reading of a word.
pub enum Outcome {
    /// With the cells that bear it out.
    Holds(Vec<Cell>),
    Fails(Fault),
    /// The word may mean either side of this measure.
    Open,
}

/// What came of a sentence's words of direction, where none is contradicted. Each is known by its place.
#[derive(Default)]
pub struct Directions {
    pub confirmed: Vec<usize>,
    /// Words that one reading bears out and another does not.
    pub disputed: Vec<usize>,
    /// The cells that the confirmed words were held against.
    pub cells: Vec<Cell>,
}

impl Directions {
    /// A word is confirmed if each of its likely readings holds, and wrong only if no possible one does either.
    pub fn add(
        &mut self,
        at: usize,
        likely: Vec<Outcome>,
        possible: impl FnOnce() -> Vec<Outcome>,
    ) -> Result<(), Fault> {
        let holds = |outcome: &Outcome| matches!(outcome, Outcome::Holds(_));
        match likely.first() {
            None => {}
            Some(_) if likely.iter().all(holds) => {
                self.confirmed.push(at);
                let cells = |outcome| if let Outcome::Holds(cells) = outcome { cells } else { Vec::new() };
                self.cells.extend(likely.into_iter().flat_map(cells));
            }
            Some(Outcome::Fails(fault))
                if likely.iter().chain(&possible()).all(|it| matches!(it, Outcome::Fails(_))) =>
            {
                return Err(fault.clone());
            }
            Some(_) => self.disputed.push(at),
        }
        Ok(())
    }
}

/// The side of the others on which a word puts its subject.
#[derive(Clone, Copy)]
pub struct Side {
    pub end: Ordering,
    /// The word cannot mean the other side, so the table can refute it.
    is_sure: bool,
}

impl Side {
    pub fn reversed(self, is_reversed: bool) -> Self {
        Self { end: if is_reversed { self.end.reverse() } else { self.end }, ..self }
    }

    pub fn unsure(self) -> Self {
        Self { is_sure: false, ..self }
    }

    pub fn outcome(self, holds: bool, cells: Vec<Cell>, why_not: impl FnOnce() -> String) -> Outcome {
        match (holds, self.is_sure) {
            (true, _) => Outcome::Holds(cells),
            (false, true) => Outcome::Fails(Fault::new(why_not())),
            (false, false) => Outcome::Open,
        }
    }
}

impl Reading<'_> {
    /// Holds the words of direction against the tables.
    pub fn check_directions(&self, cells: &[Option<Cell>]) -> Result<Directions, Fault> {
        let mut directions = Directions::default();
        self.check_correlation(cells, &mut directions)?;
        self.check_majority(cells, &mut directions)?;
        self.check_ranks(cells, &mut directions)?;
        self.check_comparisons(cells, &mut directions)?;
        self.check_trends(cells, &mut directions)?;
        self.check_signs(cells, &mut directions)?;
        Ok(directions)
    }

    /// The places of the words that a check may take up.
    pub fn stated(&self, directions: &Directions) -> Vec<usize> {
        let is_free = |at: &usize| !self.taken[*at] && !directions.confirmed.contains(at);
        self.all().filter(is_free).filter(|&at| self.denial(at).is_none() && !self.is_supposed(at)).collect()
    }

    /// The place of the "not" or "nothing" that turns a word around.
    pub fn denial(&self, at: usize) -> Option<usize> {
        let start = self.layout.phrase(at.saturating_sub(1)).start;
        (start..at).filter(|&other| !self.taken[other]).rfind(|&other| {
            let is_near = other + 3 >= at || other <= start + 1;
            let (word, next) = (self.tokens.word(other), self.tokens.word(other + 1));
            let is_negation = Words("not no never nor neither none nobody nothing nowhere").has(word) && next != "-";
            is_near && (is_negation || (Words("yet fail fails failed").has(word) && next == "to"))
        })
    }

    /// None where the word at this place may mean either side of the measure.
    pub fn side(&self, at: usize, lean: Lean, place: Place) -> Option<Side> {
        let (tokens, measure, table) = (&self.tokens[..], self.measure(place), self.tables[place.0]);
        let word = tokens.word(at);
        let sure =
            |is_more: bool| Side { end: if is_more { Ordering::Greater } else { Ordering::Less }, is_sure: true };

        // "Crime was at its worst" says that less is better, where the column's name does not.
        let is_of_ill = !measure.is_welcome && tokens.holds(self.layout.phrase(at), UNWELCOME);
        let is_unwelcome = measure.is_unwelcome || measure.is_duration || is_of_ill;
        // "Most often late" is either end of a rate of being on time.
        let is_opposed = self.layout.phrase(at).any(|other| self.is_opposed(other, place));
        let is_unfit = measure.has_quality(word) == Some(false)
            && lean::is_degree_of(
                Words("old young hot warm cold cool chilly wet rainy dry windy calm deadly sunny"),
                word,
            );
        if (is_opposed && matches!(lean, Lean::More | Lean::Less)) || (is_unfit && !measure.is_total()) {
            return None;
        }
        let is_strength = lean::is_degree_of(Words("strong weak soft"), word);
        Some(match lean {
            // A mild fall is small, and a mild winter is not.
            Lean::More | Lean::Less if lean::is_degree_of(Words("mild gentle slight hard"), word) => {
                Some(sure(lean == Lean::More))
                    .filter(|_| measure.is_signed || measure.is_fall || measure.is_unwelcome)?
            }
            Lean::More | Lean::Less => sure(lean == Lean::More),
            Lean::Better if is_strength && (measure.is_correlation || !is_unwelcome) => sure(true),
            Lean::Better if is_unwelcome || measure.is_welcome => sure(!is_unwelcome),
            Lean::Better => return None,
            Lean::Ahead if is_unwelcome && lean::is_judgement(word) => sure(false).unsure(),
            // "Worst, with B close behind" says which end is ahead, and else the order of the result may.
            Lean::Ahead if is_unwelcome => {
                let ends = self.all().filter_map(|other| Some((other, lean::superlative(tokens, other)?.0)));
                let mut ends = ends.filter(|(_, lean)| !matches!(lean, Lean::Ahead | Lean::Behind));
                let order = table.source.order(table.evidence).filter(|(column, _)| *column == measure.column);
                match ends.next() {
                    Some((other, lean)) => self.side(other, lean, place)?.unsure(),
                    None if order?.1 == Ordering::Greater && !measure.is_duration => sure(true),
                    None if ordinal(tokens, at).is_some() && measure.is_duration => sure(order?.1 == Ordering::Greater),
                    None => Some(sure(order?.1 == Ordering::Greater).unsure()).filter(|_| measure.is_duration)?,
                }
            }
            Lean::Ahead
                if lean::is_judgement(word) && !(measure.is_welcome || measure.is_count || measure.is_total()) =>
            {
                return None;
            }
            Lean::Ahead => sure(true),
            Lean::Faster if Words("earlier later").has(word) && !measure.is_duration => return None,
            Lean::Faster => sure(!measure.is_duration),
            // "The most sceptical" has the most scepticism.
            Lean::Either
                if tokens.word(at + 2) != "-"
                    && self.spoken_of(at + 1..(at + 2).min(tokens.len())).contains(&place) =>
            {
                sure(Words("more most").has(word))
            }
            Lean::Either => return None,
            Lean::Worse | Lean::Behind | Lean::Slower => self.side(at, lean.flipped(), place)?.reversed(true),
        })
    }

    /// Does the word name the opposite of what a column measures, with no word for the thing itself?
    pub fn is_opposed(&self, at: usize, place: Place) -> bool {
        let (tokens, measure) = (&self.tokens[..], self.measure(place));
        let stem = &tokens[at].stem;
        let is_other_side = side_taken(stem).is_some_and(|(matter, side)| {
            measure.side_of(matter) == Some(!side)
                && tokens.iter().all(|token| side_taken(&token.stem) != Some((matter, !side)))
        });
        let bare = ["un", "dis", "non"].iter().find_map(|prefix| stem.strip_prefix(prefix));
        let is_undone = bare.is_some_and(|bare| bare.len() > 3 && measure.weight(bare) > 0 && !measure.is_negative);
        // "Shows up", of a rate of no-shows.
        let is_undenied = measure.denied.contains(&self.concepts[at])
            && measure.is_named(Words("no non not"))
            && self.denial(at).is_none();
        (((is_other_side || is_undone) && !self.is_term(at)) || is_undenied)
            && !self.taken[at]
            && !measure.is_duration
            && !tokens.holds(at.saturating_sub(3)..at, DENIALS)
    }

    /// The measures that the words before a word of direction speak of. A count is among them only as the subject of
    /// "is": "orders were higher", but not "people were admitted more often".
    pub fn spoken_before(&self, words: Range<usize>, at: usize) -> Vec<Place> {
        let verb = self.tokens.back_over(at, Words("the much far slightly still also second third - even marginally"));
        let is_subject = verb.is_some_and(|verb| {
            Words("is are was were at").has(self.tokens.word(verb)) || !self.spoken_of(verb..verb + 1).is_empty()
        }) && !Words("often likely").has(self.tokens.word(at + 1));
        let all = self.spoken_of(words.clone());
        let others = self.measured().filter(|&place| !self.measure(place).is_count);
        match all.iter().any(|&place| self.measure(place).is_count) && !is_subject {
            true => others
                .filter(|&place| words.clone().any(|at| self.measure(place).weight(&self.concepts[at]) > 0))
                .collect(),
            false => all,
        }
    }

    /// Do the words speak of a loss or a fall, of which the larger is the lower number?
    pub fn speaks_of_fall(&self, mut words: Range<usize>) -> bool {
        words.any(|at| {
            let word = self.tokens.word(at);
            LOSSES.has(word) || (lean::movement(word) == Some(-1.0) && !lean::is_idiom(&self.tokens, at))
        })
    }

    /// The measures of the figures that start among these words.
    pub fn shown(&self, words: Range<usize>, cells: &[Option<Cell>]) -> Vec<Place> {
        let within = self.figures.iter().zip(cells).filter(|(figure, _)| words.contains(&figure.start));
        within.filter_map(|(_, cell)| cell.map(|cell| cell.place)).collect()
    }
}
