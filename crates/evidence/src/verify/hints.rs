//! Words that only resemble the name of a row: "misty" for `mist`, "mail" for `direct mail`, "unbelted" for not
//! `belted`.
//!
//! A likeness is too weak to refute a sentence. So it counts only where the row has one of the sentence's figures, and
//! the word is like no other row's name. Any other such word stays unknown, and leaves the sentence in doubt.

use std::ops::Range;

use itertools::Itertools;
use vouch_query::names;

use super::lean;
use super::names::{DENIALS, Mention, has_letters_of, is_skeleton};
use super::reading::Reading;
use super::table::{Dimension, Key, Table};
use super::text::{Around, Token, Words};
use super::vocabulary::{is_akin, is_plain, side_taken};

/// Among more names than these, any word is like one.
const MOST_KEYS: usize = 100;

/// A stem without the `non` or `un` before it, and whether it had one.
fn undenied(stem: &str) -> (&str, bool) {
    let bare =
        stem.strip_prefix("non").or(stem.strip_prefix("un")).filter(|bare| bare.len() > 3 && !bare.starts_with('i'));
    (bare.unwrap_or(stem), bare.is_some())
}

fn is_like(word: &Token, part: &Token) -> bool {
    let ((own, _), (theirs, _)) = (undenied(&word.stem), undenied(&part.stem));
    let is_short = own.len() >= 3 && !is_plain(word) && theirs.starts_with(own);
    let is_long = theirs.len() >= 3 && own.starts_with(theirs) && own.len() <= theirs.len() + 3;
    let is_same_side = side_taken(own).is_some_and(|side| side_taken(theirs) == Some(side));
    is_same_side
        || (part.is_content()
            && (is_akin(own, theirs) || is_short || is_long || (theirs.len() > 3 && own.ends_with(theirs))))
}

impl Reading<'_> {
    pub fn hints(&self) -> Vec<Mention> {
        let mut found: Vec<Mention> = Vec::new();
        for (place, index, dimension) in self.dimensions().filter(|(_, _, key)| key.field.is_none()) {
            for at in self.all().filter(|&at| self.may_hint(at)) {
                let Some((start, key)) = self.hinted(at, dimension) else { continue };
                let is_named =
                    |mention: &Mention| (mention.table, mention.dimension) == (place, index) && mention.keys == [key];
                let is_new = !self.mentions.iter().chain(&found).any(is_named)
                    && found.iter().all(|it| !it.tokens.contains(&at));
                if is_new && self.has_a_figure(self.tables[place], dimension, key) {
                    found.push(Mention { tokens: start..at + 1, table: place, dimension: index, keys: vec![key] });
                }
            }
        }
        found
    }

    /// The keys that these words resemble, whether or not their rows have a figure.
    pub fn hinted_keys(&self, words: Range<usize>, dimension: &Dimension) -> impl Iterator<Item = usize> {
        words.filter(|&at| self.may_hint(at)).filter_map(|at| Some(self.hinted(at, dimension)?.1))
    }

    fn may_hint(&self, at: usize) -> bool {
        // "Ann Miller" is not Sean.
        let is_proper = |at: usize| {
            self.tokens
                .get(at)
                .is_some_and(|it| it.is_capitalised && it.is_content() && !is_plain(it) && !self.taken[at])
        };
        let is_foreign = |at: usize| is_proper(at) && !self.is_known(at);
        let is_in_another = is_proper(at) && (is_foreign(at + 1) || (at > 0 && is_foreign(at - 1)));
        !is_in_another
            && !self.taken[at]
            && self.tokens[at].is_content()
            && !self.is_term_of_column(at)
            && !lean::is_direction(&self.tokens, at)
    }

    /// The one key that a word is like, and where the word starts with its "not".
    fn hinted(&self, at: usize, dimension: &Dimension) -> Option<(usize, usize)> {
        let tokens = &self.tokens[..];
        let denial =
            tokens.back_over(at, Words("a an the -")).filter(|&at| DENIALS.has(tokens.word(at)) && !self.taken[at]);
        let is_denied = denial.is_some() != undenied(&tokens[at].stem).1;
        let keys = if dimension.keys.len() > MOST_KEYS { &[] } else { &dimension.keys[..] };
        let alike = keys.iter().enumerate().filter_map(|(key, value)| {
            let Key::Name { tokens: name, text } = value else { return None };
            let is_cut = || {
                names::words(text).iter().any(|part| {
                    part.len() > 3
                        && is_skeleton(part)
                        && part.chars().next() == tokens[at].word.chars().next()
                        && has_letters_of(tokens[at].word.chars(), part)
                })
            };
            let part =
                name.iter().find(|part| is_like(&tokens[at], part)).or_else(|| name.first().filter(|_| is_cut()))?;
            Some((key, is_denied == (undenied(&part.stem).1 || DENIALS.has(name.word(0)))))
        });
        let alike = alike.collect_vec();
        let key = match alike.iter().filter(|(_, agrees)| *agrees).exactly_one() {
            Ok((key, _)) => *key,
            Err(_) if alike.len() == 1 && dimension.keys.len() == 2 && dimension.column.is_some() => 1 - alike[0].0,
            Err(_) => return None,
        };
        Some((denial.unwrap_or(at), key))
    }

    fn has_a_figure(&self, table: &Table, dimension: &Dimension, key: usize) -> bool {
        let rows = table.rows().filter(|&row| dimension.holds(row, &[key]));
        rows.cartesian_product(0..table.measures.len()).any(|(row, measure)| {
            let shows = |cell| self.figures.iter().any(|amount| table.measures[measure].shows(amount, cell));
            table.number(row, measure).is_some_and(shows)
        })
    }
}
