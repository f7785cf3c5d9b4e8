//! A column of numbers: what it measures, and the words that speak of it.

use std::cmp::Ordering;

use super::lean;
use super::method::Source;
use super::names::{has_letters_of, is_skeleton};
use super::output::{IMPLIED, IN_PERCENT, NAMED, Output, RATES};
use super::period::{Field, Period};
use super::scale::Scale;
use super::text::{Around, GRAMMAR, Token, Words};
use super::vocabulary::{is_akin, side_taken};
use crate::Evidence;

/// The ways of summarising a column, as [`concept`] gives them.
pub const SUMMARIES: Words = Words("averag total median max min count share");

pub struct Measure {
    pub column: usize,
    pub name: Vec<String>,
    pub formula: Vec<Token>,
    cues: Vec<(String, i32)>,
    /// What its rows are not, as in `without_plan` or `FILTER (region <> 'south')`.
    pub denied: Vec<String>,
    pub scale: Scale,
    /// What a name such as `revenue_millions` has divided by.
    pub magnitude: f64,
    pub is_rate: bool,
    pub is_count: bool,
    pub is_change: bool,
    /// A change, or a difference or ratio of two groups.
    pub is_difference: bool,
    /// Its sign tells a gain from a loss.
    pub is_signed: bool,
    pub is_fall: bool,
    /// More of it is better.
    pub is_welcome: bool,
    /// Less of it is better.
    pub is_unwelcome: bool,
    pub is_duration: bool,
    /// A correlation or a slope, whose sign says whether two things go together.
    pub is_correlation: bool,
    /// It counts what did not happen, so a "not" may be part of its name.
    pub is_negative: bool,
    /// The stems of the columns that its own filter picks values of.
    split_by: Vec<String>,
    /// A factor against a baseline, such as an odds ratio, so that 1.2 is "20% higher".
    pub is_factor: bool,
}

/// One spelling for the words that mean the same in a column's name.
pub fn concept(token: &Token) -> String {
    let month = || Period::spelled_by(std::slice::from_ref(token))?.get(Field::Month);
    match token.stem.as_str() {
        "avg" | "mean" | "typic" | "per" | "each" | "apiec" => "averag",
        "sum" | "altogeth" | "combin" => "total",
        "maximum" => "max",
        "minimum" => "min",
        "pct" | "percent" | "percentag" | "proport" | "fraction" => "share",
        "n" | "cnt" | "num" | "number" => "count",
        "qti" | "qty" | "unit" => "quantiti",
        "sale" | "turnov" => "revenu",
        "amt" => "amount",
        "corr" | "r" | "rho" => "correl",
        "std" | "stddev" | "sd" | "stdev" => "deviat",
        "prev" | "prior" | "earlier" => "previous",
        "diff" | "gap" | "delta" => "differ",
        "grew" | "grow" | "grown" => "growth",
        "spent" | "spender" => "spend",
        "loss" | "lost" | "lose" | "unprofit" => "profit",
        "paid" | "salari" | "wage" | "earn" => "pay",
        "left" | "leaver" | "quit" => "leav",
        "stayer" | "remain" => "stay",
        "owe" => "balanc",
        stem => return month().map_or_else(|| stem.to_owned(), |month| format!("month {month}")),
    }
    .to_owned()
}

impl Measure {
    pub fn new(evidence: &Evidence, column: usize, source: &Source) -> Self {
        let output = Output::new(evidence, column, source);
        let is_more_better = output.is_more_better();
        Self {
            column,
            cues: output.cues(),
            denied: output.denied(),
            scale: output.scale(),
            magnitude: output.magnitude(),
            is_rate: output.is_rate(),
            is_count: output.is_count(),
            is_change: output.is_change(),
            is_difference: output.is_difference(),
            is_signed: output.is_signed(),
            is_fall: output.is_fall(),
            is_welcome: is_more_better == Some(true),
            is_unwelcome: is_more_better == Some(false),
            is_duration: output.is_duration(),
            is_correlation: output.is_correlation(),
            is_negative: output.is_negative(),
            split_by: output.split_by(),
            is_factor: output.is_factor(),
            name: output.name,
            formula: output.formula,
        }
    }

    /// How strongly a word speaks of this column. A name may cut a word short, as `dep` does.
    pub fn weight(&self, concept: &str) -> i32 {
        let is_short_for = |cue: &str| (3..=4).contains(&cue.len()) && concept.starts_with(cue) && !SUMMARIES.has(cue);
        let matching = self.cues.iter().filter(|(cue, _)| cue == concept || is_short_for(cue));
        let is_like = || {
            let is_form = |cue: &str| is_akin(cue, concept) && !SUMMARIES.has(cue) && !GRAMMAR.has(cue);
            let is_cut = |cue: &str| {
                cue.chars().next() == concept.chars().next() && is_skeleton(cue) && has_letters_of(concept.chars(), cue)
            };
            (!concept.contains(' ') && self.cues().any(|cue| is_form(cue) || is_cut(cue)))
                || side_taken(concept).is_some_and(|(matter, side)| self.side_of(matter) == Some(side))
        };
        matching.map(|(_, weight)| *weight).max().unwrap_or_else(|| IMPLIED * i32::from(is_like()))
    }

    /// Its side of a matter such as leaving or staying. Its name says more than its formula.
    pub fn side_of(&self, matter: usize) -> Option<bool> {
        let mut sides = self.cues().filter_map(|cue| Some((cue, side_taken(cue).filter(|side| side.0 == matter)?.1)));
        sides.next().map(|(cue, side)| side != self.denied.iter().any(|denied| denied == cue))
    }

    fn cues(&self) -> impl Iterator<Item = &str> {
        self.cues.iter().map(|(cue, _)| cue.as_str())
    }

    pub fn is_split_by(&self, stem: &str) -> bool {
        self.split_by.iter().any(|own| own == stem)
    }

    /// Is it a sum, or a share of one, and so a measure of size?
    pub fn is_total(&self) -> bool {
        (self.formula.word(0) == "sum" && !self.is_rate)
            || self.weight("total") == NAMED
            || (self.is_rate && self.formula.holds(0..self.formula.len(), Words("over")) && !self.is_change)
    }

    /// The end that each of its cells is, if they are maxima or minima.
    pub fn own_end(&self) -> Option<Ordering> {
        let ends = [
            ("max highest largest peak longest oldest hottest", Ordering::Greater),
            ("min lowest smallest shortest youngest coldest", Ordering::Less),
        ];
        let is_picked = self.formula.holds(0..self.formula.len(), Words("filter"));
        // A last word `min` is minutes.
        let is_it = |words: Words| {
            self.name.iter().enumerate().any(|(at, word)| words.has(word) && (word != "min" || at == 0))
                || words.has(self.formula.word(0))
                || (self.formula.len() == 2 && words.has(self.formula.word(1)))
        };
        ends.into_iter().find(|(words, _)| is_it(Words(words)) && !is_picked).map(|(_, end)| end)
    }

    /// Does its sign say "more" or "less"?
    pub fn is_shift(&self) -> bool {
        self.is_change || self.is_correlation || (self.is_fall && self.is_rate)
    }

    /// Is the word in the column's own name, and not only in its formula?
    pub fn is_called(&self, concept: &str) -> bool {
        self.weight(concept) == NAMED
    }

    /// Can a cell of one be set against a cell of the other?
    pub fn is_like(&self, other: &Self) -> bool {
        (self.is_rate, self.is_count, self.is_difference) == (other.is_rate, other.is_count, other.is_difference)
    }

    /// Do both summarise the same thing, as a total and an average of revenue do?
    pub fn shares_subject(&self, other: &Self) -> bool {
        let subjects = |measure: &Self| measure.cues.iter().filter(|(cue, _)| !SUMMARIES.has(cue)).count();
        self.cues.iter().any(|(cue, _)| !SUMMARIES.has(cue) && other.weight(cue) > 0)
            || subjects(self) + subjects(other) == 0
    }

    /// The share of the rows that lie below its cells, if it is a median or a percentile.
    pub fn quantile(&self) -> Option<f64> {
        match self.formula.word(0) {
            "median" => Some(0.5),
            "quantile" | "percentile" | "approx" => self.formula.iter().filter_map(Token::number).find(|n| *n < 1.0),
            _ => None,
        }
    }

    /// Does it measure what an adjective such as "cheaper" or "oldest" speaks of? None for any other word.
    pub fn has_quality(&self, adjective: &str) -> Option<bool> {
        let nouns = lean::quality(adjective)?;
        let is_it = self.cues().any(|cue| nouns.has(cue)) || (self.is_duration && nouns.has("time"));
        Some(
            is_it
                && (!self.is_count && !self.is_named(RATES) && !self.is_named(IN_PERCENT) && !self.is_change
                    || nouns.has("fatal")),
        )
    }

    pub fn is_named(&self, words: Words) -> bool {
        self.name.iter().any(|word| words.has(word))
    }
}
