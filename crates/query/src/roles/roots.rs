//! The words that a terse name probably stands for: `health` for `hlth`, `wage` for `lnwage2`.
//!
//! These are guesses. They weigh how prominent a column is, and are never shown or matched to a question's words.

use std::sync::LazyLock;

use itertools::Itertools;

use super::hints::*;
use super::leanings::{EXPLAINED, GIVEN};
use crate::names::{self, WordList};

/// What gets run together with a word, before it or after.
const BEFORE: WordList = WordList(
    "l ln log n no non t tot total avg av mean med real r net p pct per in out un high low big free hh fam own v sq",
);
const AFTER: WordList = WordList("s sq rt rate pc day days cat grp group gp lvl level ed er ers ing");
/// Too short or too common to be known inside another word, unless the rest is an affix.
const SHORTEST_INSIDE: usize = 5;
const SHORTEST_CUT: usize = 4;

static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let lists = [EARNINGS, MONEY, PRICE, RESULTS, PERFORMANCE, DESCRIPTIVE, TRAITS, EXPLAINED, GIVEN];
    lists.iter().flat_map(|list| list.0.split(' ')).sorted_unstable().dedup().collect()
});

/// The terms, with the known word that the last stands for. Those before it only qualify it, as in `trans fat`.
pub(super) fn roots(terms: &[String]) -> Vec<String> {
    let bare = |term: &String| term.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let mut terms = terms.iter().map(bare).filter(|term| !term.is_empty()).collect_vec();
    if let Some(last) = terms.last_mut()
        && let Some(root) = whole(last).or_else(|| inside(last))
    {
        *last = root.into();
    }
    terms
}

fn known(word: &str) -> Option<&'static str> {
    KNOWN.binary_search(&word).ok().map(|at| KNOWN[at])
}

/// The word itself, its plural, or the only word that it can be short for.
fn whole(term: &str) -> Option<&'static str> {
    let cut = || {
        let is_a_word = [ENTITY, GROUPING, NUMBERED, LISTED].iter().any(|list| list.has(term));
        let initial = term.get(..1).filter(|_| term.len() >= SHORTEST_CUT && !is_a_word)?;
        let from = KNOWN.partition_point(|word| *word < initial);
        let mut words =
            KNOWN[from..].iter().take_while(|word| word.starts_with(initial)).filter(|word| is_short_for(term, word));
        let first = *words.next()?;
        words.all(|other| other.get(..5) == first.get(..5)).then_some(first)
    };
    known(term).or_else(|| known(&names::singular(term))).or_else(cut)
}

/// Is it the start of the word, with some vowels left out?
fn is_short_for(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    short.chars().all(|wanted| letters.find(|&letter| letter == wanted || !"aeiou".contains(letter)) == Some(wanted))
}

/// The known word in a compound. The last part of one says what it is.
fn inside(term: &str) -> Option<&'static str> {
    let halves = || (1..term.len()).filter_map(|at| term.split_at_checked(at));
    let part = |part: &str, is_affixed: bool| match is_affixed {
        true => whole(part).filter(|_| part.len() >= 3),
        false => known(part).filter(|_| part.len() >= SHORTEST_INSIDE),
    };
    let last = halves().find_map(|(before, rest)| part(rest, BEFORE.has(before)));
    last.or_else(|| halves().rev().find_map(|(rest, after)| part(rest, AFTER.has(after))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_word_behind_a_terse_name() {
        for (term, root) in [
            ("lnprice2", "price"),
            ("mnrty", "minority"),
            ("satisf", "satisfaction"),
            ("nonurban", "urban"),
            ("sitevisits", "visits"),
            ("agesq", "age"),
        ] {
            assert_eq!(roots(&[term.into()]), [root]);
        }
    }

    #[test]
    fn leaves_a_word_that_only_holds_another_or_could_be_several() {
        for term in ["current", "spread", "billion", "comp", "größe"] {
            assert_eq!(roots(&[term.into()]), [term]);
        }
    }
}
