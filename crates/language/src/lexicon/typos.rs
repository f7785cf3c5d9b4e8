//! Mends a word that is one slip away from exactly one known word.

use itertools::Itertools;
use vouch_query::{Table, calendar, names};

use super::thesaurus;
use crate::text::Text;
use crate::vocabulary::{self, *};

/// Below these lengths, a word with a letter changed, or with two slips, is too often another word.
const LEAST_FOR_A_CHANGED_LETTER: usize = 6;
const LEAST_FOR_TWO_SLIPS: usize = 10;
/// And below this, one with a letter more or less.
const LEAST_FOR_A_LOST_LETTER: usize = 5;

/// With more slips than this, the words are more likely about something else.
pub const MOST_MENDED: usize = 3;

/// The text with the words at these places mended where they can be, and a note on each.
pub fn mended(text: &Text, stray: &[usize], tables: &[&Table]) -> (Text, Vec<String>) {
    let mend = |at: &usize| Some((*at..at + 1, mend(&text.words[*at].text, tables)?));
    let mended = stray.iter().take(MOST_MENDED).filter_map(mend).collect_vec();
    let notes = mended.iter().map(|(words, word)| format!("“{}” is read as “{word}”", text.said(words.clone())));
    let fixed =
        mended.iter().rev().fold(text.clone(), |text, (words, word)| Text::new(&text.replacing(words.clone(), word)));
    (fixed, notes.unique().collect())
}

/// The word that was meant. A name in the data comes before a word of the grammar.
fn mend(word: &str, tables: &[&Table]) -> Option<String> {
    if thesaurus::is_word(&names::singular(word)) || !word.chars().all(char::is_alphabetic) {
        return None;
    }
    let columns = || tables.iter().flat_map(|table| &table.columns);
    let in_names =
        columns().flat_map(|column| names::words(&column.name).into_iter().chain(names::terms(&column.name)));
    let joined = columns().map(|column| crate::text::key(&column.name));
    let of_tables = tables.iter().flat_map(|table| names::words(&table.name));
    let values = columns().flat_map(|column| &column.stats).flat_map(|stats| &stats.common);
    let in_values = values.filter_map(|(value, _)| value.as_str()).flat_map(|value| value.split(' '));
    let calendar = calendar::MONTHS.into_iter().chain(calendar::WEEKDAYS).map(str::to_lowercase);
    // Names of places and people are often a letter apart, so a value must be longer to be mended.
    let near_values =
        in_values.filter(|value| word.len() >= LEAST_FOR_A_CHANGED_LETTER && value.len().abs_diff(word.len()) <= 1);
    nearest(
        word,
        in_names
            .chain(joined)
            .chain(of_tables)
            .flat_map(|name| [names::plural(name.strip_suffix("ed").unwrap_or(&name)), name]),
    )
    .or_else(|| {
        nearest(word, vocabulary::keywords().filter(|word| !is_passed_over(word)).map(str::to_owned).chain(calendar))
    })
    .or_else(|| nearest(word, near_values.map(str::to_lowercase)))
    // A plural that named nothing is no slip.
    .filter(|meant| *meant != names::singular(word) || word.ends_with("ves"))
}

/// To mend a word into one that has no effect would be to drop it.
fn is_passed_over(word: &str) -> bool {
    // A long idle word is often a letter from a noun: `provide`, `provider`.
    (word.len() > LEAST_FOR_A_LOST_LETTER && word != "please" && is_in(IDLE, word))
        || [LIGHT, LINKING, ASIDE, AFTER_NAME, AFTER_NUMBER, AFTER_FLAG, CHAT, REQUEST, GREETING]
            .iter()
            .any(|class| is_in(class, word))
}

fn nearest(word: &str, known: impl Iterator<Item = String>) -> Option<String> {
    let near = known.filter_map(|other| Some((slips(word, &other)?, other))).min_set_by_key(|(slips, _)| *slips);
    near.into_iter().map(|(_, other)| other).unique_by(|other| names::singular(other)).exactly_one().ok()
}

fn slips(word: &str, meant: &str) -> Option<usize> {
    if word.chars().next() != meant.chars().next() || word.len().abs_diff(meant.len()) > 2 {
        return None;
    }
    // An inspector is no slip for an inspection, nor a designer for a design.
    let is_doer = |word: &str| ["or", "er", "ist", "ee"].iter().any(|end| names::singular(word).ends_with(end));
    if is_doer(word) && !is_doer(meant) && !word.chars().sorted().eq(meant.chars().sorted()) {
        return None;
    }
    let slips = strsim::osa_distance(word, meant);
    let least = match slips {
        1 if word.chars().sorted().eq(meant.chars().sorted()) => 3,
        1 if word.len() != meant.len() => LEAST_FOR_A_LOST_LETTER,
        1 => LEAST_FOR_A_CHANGED_LETTER,
        2 => LEAST_FOR_TWO_SLIPS,
        _ => return None,
    };
    (word.len().max(meant.len()) >= least).then_some(slips)
}
