//! Checks the words that give a figure its sign: "lost", "a 5% drop", "in the red", "negatively".

use itertools::Itertools;

use super::Fault;
use super::amount::{Amount, Form};
use super::bind::Cell;
use super::directions::{Directions, Outcome};
use super::lean::{self, LOSSES, Lean};
use super::reading::Reading;
use super::rows::Objection;
use super::text::{Around, Token, Words};

const BEFORE_CHANGE: Words = Words("by of a an another further only just net was is sharply slightly modest");
const CHANGES: Words =
    Words("increase rise gain jump drop decline decrease fall dip reduction rally slump plunge slide");
const NEGATIVE: Words = Words("negative negatively inverse inversely");
const POSITIVE: Words = Words("positive positively");
const GAINS: Words = Words("profit earned made earns makes earn earning surplus added adds adding");
/// Each of these may be why a negative figure is written with no sign.
const HIDES_A_SIGN: Words = Words("gap disparity difference apart early penalty cost costs discount subtracts hole");

impl Reading<'_> {
    /// 1 or -1 where the figure is the size of a rise or a fall: "rose 5%", "a 5% drop".
    pub fn movement_at(&self, amount: &Amount) -> Option<f64> {
        let tokens = &self.tokens[..];
        let verb = tokens.back_over(amount.start, BEFORE_CHANGE).filter(|&at| !lean::is_idiom(tokens, at));
        let before = verb.map_or("", |at| tokens.word(at));
        let after = [0, 1].map(|ahead| tokens.word(amount.tokens.end + ahead));
        let reach = if Words("a an the its 's").has(tokens.before(amount.start, 1)) { 2 } else { 1 };
        let noun = after.iter().take(reach).find(|word| CHANGES.has(word));
        let by =
            amount.shift.filter(|_| tokens.before(amount.start, 1) == "by" && self.comparative_after(amount).is_none());
        lean::movement(before).or(by).or_else(|| lean::movement(noun?)).or((after[0] == "growth").then_some(1.0))
    }

    /// The place of the word that makes the figure a difference: "6 points higher", "3 days longer".
    pub fn comparative_after(&self, amount: &Amount) -> Option<usize> {
        let end = amount.tokens.end;
        // The word between is a unit, and no verb as in "$13 sits above".
        let has_unit = amount.form == Form::Plain || !self.tokens.word(end).ends_with('s');
        let end = end + usize::from(self.tokens.word(end) == "°");
        let reach = if has_unit && self.tokens.get(end).is_some_and(Token::is_content) { 2 } else { 1 };
        let is_verb = |at: usize| {
            lean::comparative(&self.tokens, at).is_some_and(|(_, direct)| direct)
                && !Words("above below ahead behind short").has(self.tokens.word(at))
        };
        (end..end + reach).find(|&at| lean::comparative(&self.tokens, at).is_some() && !is_verb(at) && !self.taken[at])
    }

    /// Holds a cell against the words next to its figure.
    pub fn wrong_sign(&self, amount: &Amount, cell: Cell) -> Option<Objection> {
        let (tokens, measure) = (&self.tokens[..], self.measure(cell.place));
        let (phrase, clause) = (self.layout.phrase(amount.start), self.layout.clause(amount.start));
        let around = [tokens.lead_in(amount.start, BEFORE_CHANGE), tokens.word(amount.tokens.end)];
        let verb = tokens.back_over(amount.start, BEFORE_CHANGE);
        let compared = self.comparative_after(amount).and_then(|at| lean::comparative(tokens, at));
        let said = if let Some(sign) = self.movement_at(amount) {
            Some(if measure.is_fall { -sign } else { sign })
        } else if let Some((lean @ (Lean::More | Lean::Less), _)) =
            compared.filter(|(_, is_direct)| measure.is_shift() || (*is_direct && !measure.is_difference))
        {
            Some(if (lean == Lean::More) != measure.is_fall { 1.0 } else { -1.0 })
        } else if let Some(side) = verb.filter(|_| measure.is_change).and_then(|at| {
            self.side(
                at,
                lean::course(tokens, at).filter(|lean| matches!(lean, Lean::Better | Lean::Worse))?,
                cell.place,
            )
        }) {
            Some(f64::from(side.end as i8))
        } else if around.iter().any(|word| LOSSES.has(word)) {
            (!measure.is_fall && !measure.is_unwelcome).then_some(-1.0)
        } else {
            let is_gain = around.iter().any(|word| GAINS.has(word))
                && !tokens.holds(phrase.clone(), LOSSES)
                && compared.is_none();
            let is_gain = is_gain || tokens.holds(amount.tokens.end..amount.tokens.end + 2, Words("late"));
            (is_gain && amount.sign.is_none()).then_some(1.0)
        };
        if said.is_some_and(|sign| sign * cell.value < 0.0) && (measure.is_signed || measure.is_fall) {
            return Some(Objection::Contradicted("the sentence gives it the other sign".into()));
        }
        let tells = |at: usize| {
            NEGATIVE.has(tokens.word(at))
                || HIDES_A_SIGN.has(tokens.word(at))
                || (Words("off under").has(tokens.word(at))
                    && (amount.start.saturating_sub(2)..amount.tokens.end + 3).contains(&at))
                || lean::comparative(tokens, at).is_some()
                || lean::course(tokens, at) == Some(Lean::Worse)
        };
        let is_told = amount.sign.is_some() || said.is_some() || self.speaks_of_fall(clause.clone());
        if cell.value >= 0.0 || is_told || clause.clone().any(tells) {
            return None;
        }
        let may_tell = |at: usize| {
            self.unknown[at] || lean::is_direction(tokens, at) || Words("back up away off").has(tokens.word(at))
        };
        Some(match clause.into_iter().any(may_tell) {
            true => Objection::Doubted(" negative".into()),
            false => Objection::Contradicted("the sentence does not say that it is negative".into()),
        })
    }

    /// The sign that the word at this place gives, wherever it stands.
    pub fn sign_word(&self, at: usize) -> Option<f64> {
        let (word, before) = (self.tokens.word(at), self.tokens.before(at, 1));
        let is_gain = POSITIVE.has(word)
            || word == "surplus"
            || (word == "money" && Words("make makes made making earn earns earned").has(before))
            || (word == "profit" && self.is_a_profit(at))
            || (word == "black" && self.tokens.before(at, 2) == "in" && before == "the")
            || (word == "directly" && self.tokens.word(at + 1).contains("relat"))
            || (word == "profitable" && !Words("more most less least as").has(before));
        if NEGATIVE.has(word) || (LOSSES.has(word) && (word != "red" || before == "the")) {
            Some(-1.0)
        } else {
            is_gain.then_some(1.0)
        }
    }

    /// "At a slight profit", but not "a profit margin of -3%".
    fn is_a_profit(&self, at: usize) -> bool {
        let next = self.tokens.get(at + 1);
        self.tokens.holds(at.saturating_sub(2)..at, Words("a"))
            && !next.is_some_and(|it| it.is_content() || it.word == "of")
    }

    /// The cell with a sign whose figure is nearest to a word, in the word's own clause.
    fn signed_near(&self, at: usize, cells: &[Option<Cell>]) -> Option<Cell> {
        let (phrase, clause) = (self.layout.phrase(at), self.layout.clause(at));
        let signed = self.figures.iter().zip(cells).filter_map(|(figure, cell)| {
            let cell = cell.filter(|cell| self.measure(cell.place).is_signed || self.measure(cell.place).is_fall)?;
            let is_level = lean::movement(self.tokens.word(at)).is_some()
                && Words("to from").has(self.tokens.before(figure.start, 1));
            (clause.contains(&figure.start) && !is_level).then_some((figure.start, cell))
        });
        signed.min_by_key(|(start, _)| (!phrase.contains(start), *start < at, start.abs_diff(at))).map(|(_, cell)| cell)
    }

    pub(super) fn check_signs(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        for at in self.stated(directions) {
            let Some(sign) = self.sign_word(at) else { continue };
            let outcome = |cell: Cell| {
                let measure = self.measure(cell.place);
                let is_turned = measure.is_fall || (measure.is_unwelcome && LOSSES.has(self.tokens.word(at)));
                match sign * cell.value > 0.0 || is_turned {
                    true => Outcome::Holds(vec![cell]),
                    false => Outcome::Fails(self.wrong_way(at, cell)),
                }
            };
            let near = self.signed_near(at, cells);
            // With no figure of its own, it speaks of the row that is named, and it may be of any row if none is.
            let of_named = |words| {
                let signed = self
                    .measured()
                    .filter(|&place| near.map_or(self.measure(place).is_signed, |cell| cell.place == place));
                let cells = signed.flat_map(|place| {
                    let rows = self.named_rows(place.0, std::ops::Range::clone(words));
                    rows.into_iter().filter_map(move |row| Cell::of(self.tables[place.0], place, row))
                });
                cells.map(outcome).collect_vec()
            };
            let (phrase, clause) = (self.layout.phrase(at), self.layout.clause(at));
            let likely = near.map_or_else(|| of_named(&clause), |cell| vec![outcome(cell)]);
            let is_term =
                self.is_term(at) && !self.is_a_profit(at) && likely.iter().any(|it| !matches!(it, Outcome::Holds(_)));
            if !is_term {
                let is_one_row = self.mentions.iter().map(|mention| (mention.table, mention.dimension)).all_unique();
                directions.add(at, likely, || of_named(if is_one_row { &clause } else { &phrase }))?;
            }
        }
        Ok(())
    }

    /// "A majority (56%)".
    pub(super) fn check_majority(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let tokens = &self.tokens[..];
        for at in self.stated(directions) {
            let is_most =
                tokens.word(at) == "most" && (at == 0 || tokens.word(at + 1) == "of") && tokens.before(at, 1) != "the";
            if !(is_most || Words("majority minority").has(tokens.word(at))) {
                continue;
            }
            let shares = self.figures.iter().zip(cells).filter(|(figure, _)| figure.is_share());
            let Ok(cell) = shares.filter_map(|(_, cell)| *cell).exactly_one() else { continue };
            if (self.measure(cell.place).as_fraction(cell.value) > 0.5) == (tokens.word(at) != "minority") {
                directions.confirmed.push(at);
            } else if self.figures.len() == 1 && !is_most {
                return Err(self.wrong_way(at, cell));
            }
        }
        Ok(())
    }

    pub fn wrong_way(&self, at: usize, cell: Cell) -> Fault {
        Fault::new(format!("\"{}\" is the wrong way round: {}", self.words(at..at + 1), self.describe(cell)))
    }

    /// "The more a pupil misses, the lower the score (r = -0.4)": two words that together give a correlation's sign.
    pub(super) fn check_correlation(&self, cells: &[Option<Cell>], directions: &mut Directions) -> Result<(), Fault> {
        let tokens = &self.tokens[..];
        let correlations = cells.iter().flatten().filter(|cell| self.measure(cell.place).is_correlation);
        let Ok(&cell) = correlations.exactly_one() else { return Ok(()) };
        let words = self.stated(directions).into_iter().filter_map(|at| {
            match lean::course(tokens, at).or(lean::comparative(tokens, at).map(|(lean, _)| lean))? {
                Lean::More => Some((at, 1.0)),
                Lean::Less => Some((at, -1.0)),
                _ => None,
            }
        });
        let words = words.collect_vec();
        let is_along = words.len() == 1 && tokens.holds(words[0].0..tokens.len(), Words("with per each every"));
        if !(words.len() == 2 || is_along) || tokens.holds(self.all(), Words("than")) {
            return Ok(());
        }
        if words.iter().map(|(_, sign)| sign).product::<f64>() * cell.value < 0.0 {
            return Err(self.wrong_way(words[words.len() - 1].0, cell));
        }
        directions.confirmed.extend(words.iter().map(|(at, _)| at));
        Ok(())
    }

    /// Is a word of movement or comparison the sign of a figure, with which it was bound?
    pub fn is_sign(&self, at: usize, cells: &[Option<Cell>]) -> bool {
        let movement = lean::movement(self.tokens.word(at));
        let sign = |cell: Cell| cell.value.signum() * if self.measure(cell.place).is_fall { -1.0 } else { 1.0 };
        let is_shift = self.figures.iter().zip(cells).any(|(amount, cell)| {
            let Some(cell) = cell else { return false };
            let (measure, is_after) = (self.measure(cell.place), self.comparative_after(amount) == Some(at));
            let is_scaled = (amount.shift.is_some() && is_after) || movement == Some((cell.value - 1.0).signum());
            let is_signed =
                |is_direct| measure.is_shift() || (is_direct && measure.is_signed && !measure.is_difference);
            let compared =
                lean::comparative(&self.tokens, at).filter(|(lean, _)| matches!(lean, Lean::More | Lean::Less));
            (measure.is_factor && is_scaled)
                || (is_after && compared.is_some_and(|(_, is_direct)| is_signed(is_direct)))
        });
        is_shift || self.signed_near(at, cells).is_some_and(|cell| movement == Some(sign(cell)))
    }
}
