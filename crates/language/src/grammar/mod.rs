//! The grammar: which runs of words make which phrases.
//!
//! Every word must lie in a phrase. Of the ways to cover a question, those with the fewest phrases and the closest
//! names come first, so `total bill` is one column where the table has such a column, and a total where it has not.

mod bounds;
pub mod claims;
mod conditions;
mod cues;
mod fields;
mod groups;
mod idle;
mod links;
mod measures;
mod numbers;
mod parses;
mod phrase;
mod ranks;
mod sets;
mod time;
pub mod ways;

use crate::vocabulary::ANOMALY;
pub use parses::{Cover, Input};
pub use phrase::{Cue, Extreme, Link, Mention, Phrase, Superlative};
pub use time::{is_calendar_word, is_year};

type Phrases<'a> = parses::Parses<'a, Vec<Phrase>>;

/// What a phrase costs beyond its names.
mod cost {
    pub const LINK: u32 = 3;
    pub const NAMED: u32 = 10;
    pub const KEYWORD: u32 = 11;
    /// A word that is more often a column's name than a word of the grammar.
    pub const WEAK_KEYWORD: u32 = 13;
    /// Passing over a word that has a meaning of its own is dearer than any close name.
    pub const LIGHT: u32 = 15;
}

impl Input<'_> {
    /// The ways to read the whole question, or the place of the word that stops them.
    pub fn phrasings(&self) -> Result<Vec<Cover<Phrase>>, usize> {
        let rules = [
            links::links,
            groups::things,
            groups::groups,
            groups::periods,
            groups::conditions,
            measures::statistics,
            measures::quantities,
            measures::thresholds,
            ranks::extremes,
            remarks,
        ];
        self.covers(|at| rules.into_iter().fold(at.yields_each([]), |all, rule| all.or(rule(at))))
    }
}

/// The words about the answer itself. In "how many lines" and "how many reports", they name what is counted.
fn remarks(at: parses::At<'_>) -> Phrases<'_> {
    let all = cues::cues(at).or(cues::sorts(at)).or(cues::charts(at));
    all.when(|_, end| !(idle::is_counted(at) && end.follows_plural()) || at.sees(ANOMALY))
}

fn one(phrase: Phrase) -> Vec<Phrase> {
    vec![phrase]
}
