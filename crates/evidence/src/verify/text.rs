//! Text as sentences, and a sentence as tokens.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
pub use vouch_query::names::WordList as Words;

/// Where a word is in a list.
pub fn place_in(list: Words, word: &str) -> Option<usize> {
    list.0.split(' ').position(|listed| listed == word)
}

/// Words that name nothing.
pub const GRAMMAR: Words = Words(
    "a an the this that these those it its they their them there we our us you your he she his her i is are was were \
     be been being has have had do does did of in on at for to from by with without within among amongst across per \
     as and or but nor not no while whereas although though yet than then so if when where which who whose what how \
     also only just still even both each every all any some such other others another either neither 's about over \
     under above below between during since until through after before into out up down against versus vs compared \
     respectively very much far well here now however meanwhile unlike like despite because",
);

/// A full stop after one of these ends no sentence.
const ABBREVIATIONS: Words = Words(
    "vs approx e.g i.e no inc ltd co corp dept st sta mt ft mr mrs ms dr jr avg est jan feb mar apr jun jul aug sep \
     sept oct nov dec u.s u.k",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Mark,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub bytes: Range<usize>,
    pub kind: Kind,
    /// In lower case, with every dash as `-`.
    pub word: String,
    pub stem: String,
    pub is_capitalised: bool,
    /// No space stands between it and the token before.
    pub is_joined: bool,
}

impl Token {
    pub fn number(&self) -> Option<f64> {
        (self.kind == Kind::Number).then(|| self.word.replace(',', "").parse().ok())?
    }

    pub fn is_content(&self) -> bool {
        self.kind == Kind::Word && !GRAMMAR.has(&self.word)
    }
}

/// Looks around a place without minding the ends of the sentence.
pub trait Around {
    fn word(&self, at: usize) -> &str;
    /// The word `back` places before `at`.
    fn before(&self, at: usize, back: usize) -> &str;
    fn is_joined(&self, at: usize) -> bool;
    fn holds(&self, range: Range<usize>, words: Words) -> bool;
    /// The place of the last word before `at` that is not one of `skipped`.
    fn back_over(&self, at: usize, skipped: Words) -> Option<usize>;

    fn lead_in(&self, at: usize, skipped: Words) -> &str {
        self.back_over(at, skipped).map_or("", |at| self.word(at))
    }

    /// The word that leads to the figure at `at`: the `to` of "to just 4%".
    fn before_figure(&self, at: usize) -> &str {
        self.lead_in(at, Words("a an just only"))
    }
}

impl Around for [Token] {
    fn word(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| &token.word)
    }

    fn before(&self, at: usize, back: usize) -> &str {
        at.checked_sub(back).map_or("", |at| self.word(at))
    }

    fn is_joined(&self, at: usize) -> bool {
        self.get(at).is_some_and(|token| token.is_joined)
    }

    fn holds(&self, mut range: Range<usize>, words: Words) -> bool {
        range.any(|at| words.has(self.word(at)))
    }

    fn back_over(&self, at: usize, skipped: Words) -> Option<usize> {
        (0..at).rev().find(|&at| !skipped.has(self.word(at)))
    }
}

pub fn stem(word: &str) -> String {
    match word {
        "women" | "woman" => "femal".into(),
        "men" | "man" => "male".into(),
        "children" | "kids" | "kid" => "child".into(),
        "people" => "person".into(),
        "survivors" | "survivor" => "surviv".into(),
        _ => Stemmer::create(Algorithm::English).stem(word).into_owned(),
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut found: Vec<Token> = Vec::new();
    let (mut at, mut is_joined) = (0, false);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let after_word = is_joined && found.last().is_some_and(|last| last.kind != Kind::Mark);
        let (kind, length) = if first.is_ascii_digit() || (first == '.' && !after_word && starts_with_digit(&rest[1..]))
        {
            (Kind::Number, number_length(rest))
        } else if first.is_alphabetic() {
            (Kind::Word, word_length(rest))
        } else if after_word && matches!(first, '\'' | '’') && is_possessive(&rest[first.len_utf8()..]) {
            (Kind::Word, first.len_utf8() + 1)
        } else {
            (Kind::Mark, first.len_utf8())
        };
        let bytes = at..at + length;
        at += length;
        if first.is_whitespace() || first == '_' {
            is_joined = false;
        } else if kind != Kind::Mark || !"*`\"'“”‘’".contains(first) {
            let word = match text[bytes.clone()].to_lowercase().replace('’', "'") {
                dash if ["–", "−", "‑", "‐"].contains(&dash.as_str()) => "-".into(),
                negated if negated.ends_with("n't") => "not".into(),
                ampersand if ampersand == "&" => "and".into(),
                word => word,
            };
            let stem = if kind == Kind::Word { stem(&unaccented(&word)) } else { word.replace(',', "") };
            found.push(Token { bytes, kind, word, stem, is_capitalised: first.is_uppercase(), is_joined });
            is_joined = true;
        }
    }
    found
}

/// A writer may leave out the accent of "São Paulo".
fn unaccented(word: &str) -> String {
    word.nfd().filter(|it| !is_combining_mark(*it)).collect()
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn is_possessive(after_apostrophe: &str) -> bool {
    after_apostrophe.strip_prefix('s').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn word_length(text: &str) -> usize {
    let length = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
    let negation =
        ["'t", "’t"].into_iter().find(|end| text[..length].ends_with('n') && text[length..].starts_with(end));
    length + negation.map_or(0, str::len)
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    while text[end..].starts_with(',') && digits(end + 1) == 3 {
        end += 4;
    }
    if text[end..].starts_with('.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    match ["e-", "e+", "E-", "E+"].iter().any(|exponent| text[end..].starts_with(exponent)) {
        true if digits(end + 2) > 0 => end + 2 + digits(end + 2),
        _ if text[end..].starts_with('e') && digits(end + 1) == 1 => end + 2,
        _ => end,
    }
}

/// The sentences of a text, without the marks of a Markdown list, heading or quotation.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for line in text.lines() {
        let line = without_list_mark(line);
        let mut start = 0;
        for (at, mark) in line.match_indices(['.', '!', '?']) {
            let end = line.len() - line[at + 1..].trim_start_matches([')', '"', '”', '*']).len();
            let opens_another =
                line[end..].starts_with(' ') && !line[end..].trim_start().starts_with(char::is_lowercase);
            let last_word = line[..at].rsplit([' ', '(']).next().unwrap_or_default().to_lowercase();
            let is_initial = last_word.len() == 1
                && last_word.starts_with(char::is_alphabetic)
                && line[..at].rsplit(' ').nth(1).is_none_or(|name| name.starts_with(char::is_uppercase));
            if opens_another && (mark != "." || !(is_initial || ABBREVIATIONS.has(&last_word))) {
                found.push(line[start..end].trim());
                start = end;
            }
        }
        found.push(line[start..].trim());
    }
    found.retain(|sentence| sentence.contains(char::is_alphanumeric));
    found
}

fn without_list_mark(line: &str) -> &str {
    let line = line.trim();
    let Some((mark, rest)) = line.split_once(' ') else { return line };
    let is_numbered = mark.strip_suffix(['.', ')']).is_some_and(|n| n.len() <= 2 && n.parse::<u8>().is_ok());
    if is_numbered || mark.chars().all(|c| "-*+•#>".contains(c)) { rest.trim_start() } else { line }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_sentences_but_not_numbers_or_abbreviations() {
        let text = "# Sales\n1. They rose 4.5% vs. 2023. John F. Smith led (by far.) Why?\n- Acme Inc. 12 orders";
        let expected =
            ["Sales", "They rose 4.5% vs. 2023.", "John F. Smith led (by far.)", "Why?", "Acme Inc. 12 orders"];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn keeps_a_number_whole() {
        let words: Vec<_> = tokens("Ann’s **$1,234.50**, 1,2 and 3e-5 don't").into_iter().map(|t| t.word).collect();
        assert_eq!(words, ["ann", "'s", "$", "1,234.50", ",", "1", ",", "2", "and", "3e-5", "not"]);
    }
}
