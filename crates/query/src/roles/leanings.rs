//! Whether the words of a name lean towards a result or towards a circumstance, by the list in `leanings.txt`.
//!
//! A terse name counts as the words that it probably stands for: `hlth` as `health`, `lnwage2` as `wage`. These are
//! guesses. They weigh a column as the thing to explain, and are never shown or matched to a question's words.

use std::sync::LazyLock;

use itertools::Itertools;

use crate::names::{self, WordList};

/// The digit of a word that says nothing either way.
pub const NO_LEAN: f64 = 3.0;
/// How much of a word's lean counts for what is probably short for it, or holds it.
const TRUST_IN_A_GUESS: f64 = 0.8;
const SHORTEST_CUT: usize = 4;
/// A shorter word is too often inside another by chance, unless the rest is known too.
const SHORTEST_INSIDE: usize = 5;

/// These say how a thing is counted, and not what it is.
const MEASURING: WordList = WordList(
    "total average mean median number count rate ratio percent percentage index level value amount net real adjusted \
     annual yearly monthly weekly daily log all per flag is has no of the in on at by to for and usd",
);
/// What gets run together with a word, before it or after.
const AFFIXES: WordList = WordList(
    "l ln log n no non num t tot total avg av mean med real r net p pct per v s sq rt rate pc cat grp gp lvl ed er ers ing",
);

static WORDS: LazyLock<Vec<(&str, u8)>> = LazyLock::new(|| {
    let lines = include_str!("leanings.txt").lines().filter_map(|line| line.split_once(' '));
    let rated = lines.filter_map(|(digit, words)| Some((digit.parse::<u8>().ok()?, words)));
    rated.flat_map(|(digit, words)| words.split(' ').map(move |word| (word, digit))).sorted_unstable().collect()
});

/// From 0 to 9, halfway between the words of the name that lean most each way. None where no word is known.
pub fn leaning(terms: &[String]) -> Option<f64> {
    let words = terms.iter().map(|term| term.trim_matches(|c: char| c.is_ascii_digit())).filter(|word| word.len() > 1);
    let (own, measuring): (Vec<_>, Vec<_>) = words.partition(|word| !MEASURING.has(word));
    let digits = if own.is_empty() { measuring } else { own }.into_iter().filter_map(of_word);
    digits.minmax().into_option().map(|(least, most)| least.midpoint(most))
}

fn of_word(word: &str) -> Option<f64> {
    let guess = || of_short_form(word).or_else(|| of_compound(word));
    listed(word).or_else(|| Some(NO_LEAN + TRUST_IN_A_GUESS * (guess()? - NO_LEAN)))
}

fn listed(word: &str) -> Option<f64> {
    let digit = |word: &str| WORDS.binary_search_by_key(&word, |it| it.0).ok().map(|at| f64::from(WORDS[at].1));
    digit(word).or_else(|| digit(&names::singular(word))).or_else(|| digit(&names::plural(word)))
}

/// The mean of the words that it can be short for.
fn of_short_form(short: &str) -> Option<f64> {
    let initial = short.get(..1).filter(|_| short.len() >= SHORTEST_CUT)?;
    let from = WORDS.partition_point(|(word, _)| *word < initial);
    let words = WORDS[from..].iter().take_while(|(word, _)| word.starts_with(initial));
    let digits = words.filter(|(word, _)| is_short_for(short, word)).map(|it| f64::from(it.1)).collect_vec();
    (!digits.is_empty()).then(|| digits.iter().sum::<f64>() / digits.len() as f64)
}

/// Is it the start of the word, with some vowels left out?
fn is_short_for(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    short.chars().all(|wanted| letters.find(|&letter| letter == wanted || !"aeiou".contains(letter)) == Some(wanted))
}

/// By the longest known word at either end.
fn of_compound(compound: &str) -> Option<f64> {
    let ends = (3..compound.len()).rev().flat_map(|length| {
        let last = compound.split_at_checked(compound.len() - length).map(|(rest, word)| (word, rest));
        last.into_iter().chain(compound.split_at_checked(length))
    });
    ends.filter(|(word, _)| !AFFIXES.has(word)).find_map(|(word, rest)| {
        let own = listed(word)?;
        match listed(rest) {
            _ if AFFIXES.has(rest) => Some(own),
            Some(other) => Some(own.midpoint(other)),
            None => (word.len() >= SHORTEST_INSIDE).then_some(own),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(name: &str) -> Option<f64> {
        leaning(&names::terms(name))
    }

    #[test]
    fn lists_each_word_once_and_in_lower_case() {
        assert!(WORDS.len() > 5_000 && WORDS.iter().map(|(word, _)| word).all_unique());
        assert!(WORDS.iter().all(|(word, digit)| *digit <= 9 && word.bytes().all(|it| it.is_ascii_lowercase())));
    }

    #[test]
    fn a_terse_name_leans_as_the_words_behind_it_do() {
        for result in ["lnwage2", "mrtlty", "satisfac", "total_fatalities", "avgyield", "relapses"] {
            assert!(of(result) > Some(6.0), "{result}");
        }
        for circumstance in ["mnrty", "nonurban", "agesq", "number of bedrooms"] {
            assert!(of(circumstance).is_some_and(|it| it < 2.0), "{circumstance}");
        }
    }

    #[test]
    fn a_trait_holds_back_a_result_and_an_unknown_word_says_nothing() {
        assert!(of("father_salary") < of("salary") && of("father_salary") > of("father"));
        assert_eq!([of("xqz7"), of("größe"), of("")], [None; 3]);
        assert_eq!(of("xqz_salary"), of("salary"));
    }
}
