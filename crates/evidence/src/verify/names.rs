//! Finds the keys of a table's rows among the words of a sentence.

use std::ops::Range;

use itertools::Itertools;
use vouch_query::names;

use super::amount::{cardinal, ordinal, past_hyphen};
use super::lean;
use super::table::{Dimension, Key, Table};
use super::text::{self, Around, GRAMMAR, Kind, Token, Words};
use super::vocabulary::side_taken;

pub const NEGATIONS: Words = Words("non not no without never excluding except outside other besides apart");
/// Just before a name, each of these makes it the name of all else.
pub const DENIALS: Words = Words("non not no none without never lacking outside off neither nor");
const MISSING: Words = Words("missing unknown blank null unspecified unrecorded unassigned");
/// What follows the stem of a place in the word for its people: Canad-ian, West-ern.
const PEOPLES: Words = Words("n an ian ern erner er ese ish i ic");

/// In bytes. A longer name is quoted, not respelled.
const LONGEST_RESPELLED: usize = 24;
/// Places whose people or short name are spelled quite otherwise, each with the place's name and codes.
const OTHER_NAMES: [(&str, &str); 12] = [
    ("scottish scots", "scotland"),
    ("welsh", "wales"),
    ("irish", "ireland"),
    ("swiss", "switzerland"),
    ("danish danes", "denmark"),
    ("autumn", "fall"),
    ("fall", "autumn"),
    ("british britain", "unitedkingdom uk gb gbr"),
    ("american americans america", "unitedstates us usa"),
    ("french", "france fr"),
    ("spanish", "spain es"),
    ("dutch", "netherlands nl"),
];

/// Words that name some keys of a dimension. With no keys, they name a value that it does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub tokens: Range<usize>,
    pub table: usize,
    pub dimension: usize,
    pub keys: Vec<usize>,
}

/// How surely some words name a key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    /// The key is some of the words' letters: `asst`.
    Letters,
    Guess,
    Part,
    Whole,
}

/// The keys that are named in words. Where names overlap, the longest and surest wins.
pub fn mentions(sentence: &str, tokens: &[Token], tables: &[&Table]) -> Vec<Mention> {
    let mut found: Vec<(Mention, Match)> = Vec::new();
    for (place, table) in tables.iter().enumerate() {
        for (at, dimension) in table.dimensions.iter().enumerate() {
            let mut matches = flags(tokens, dimension);
            for (key, value) in dimension.keys.iter().enumerate() {
                let spans = match value {
                    Key::Name { text, tokens: name } => {
                        let mut spans = spans_of(sentence, tokens, text, name, table);
                        spans.extend(respellings(tokens, text, table));
                        spans.extend(before_or_after(tokens, name));
                        if matches!(&name[..], [only] if Words("no none").has(&only.word)) {
                            spans.extend(lacking(tokens, dimension, Words("")));
                        }
                        spans
                    }
                    Key::Number(1.0) => single(tokens, dimension),
                    Key::Missing => lacking(tokens, dimension, MISSING),
                    Key::Number(0.0) => lacking(tokens, dimension, Words("")),
                    _ => continue,
                };
                matches.extend(spans.into_iter().map(|(span, sureness)| (span, sureness, key)));
            }
            let is_sure = matches.iter().any(|(_, sureness, _)| *sureness > Match::Guess);
            for (span, sureness, key) in matches {
                let same = found.iter_mut().find(|(other, other_sureness)| {
                    (other.table, other.dimension, &other.tokens, *other_sureness) == (place, at, &span, sureness)
                });
                match same {
                    Some((mention, _)) if mention.keys.contains(&key) => {}
                    Some((mention, _)) => mention.keys.push(key),
                    // Any word is capitalised at the start, so only initials say anything there.
                    None if sureness == Match::Guess
                        && is_sure
                        && span == (0..1)
                        && !is_code(&sentence[tokens[0].bytes.clone()]) => {}
                    None => {
                        found.push((Mention { tokens: span, table: place, dimension: at, keys: vec![key] }, sureness))
                    }
                }
            }
        }
    }
    let rank = |(mention, sureness): &(Mention, Match)| (*sureness > Match::Guess, mention.tokens.len(), *sureness);
    let is_beaten = |own: &(Mention, Match)| {
        let overlaps = |other: &Mention| other.tokens.start < own.0.tokens.end && own.0.tokens.start < other.tokens.end;
        found.iter().any(|other| overlaps(&other.0) && rank(other) > rank(own))
    };
    // A word that most of the keys share names none of them.
    let is_shared = |it: &Mention| {
        it.keys.len() > 1 && it.keys.len() * 3 > tables[it.table].dimensions[it.dimension].keys.len() * 2
    };
    let kept = found.iter().filter(|own| !is_beaten(own) && !is_shared(&own.0)).map(|(mention, _)| mention.clone());
    let all = kept.map(|mention| turned_by_denial(tokens, tables, mention)).collect_vec();
    let is_within = |own: &Mention, other: &Mention| {
        (own.table, own.dimension, own.tokens.start) == (other.table, other.dimension, other.tokens.start)
            && own.tokens.end < other.tokens.end
    };
    all.iter().filter(|own| !all.iter().any(|other| is_within(own, other))).cloned().collect()
}

/// Of two keys, "not" one is the other: "without an airbag".
fn turned_by_denial(tokens: &[Token], tables: &[&Table], mention: Mention) -> Mention {
    let dimension = &tables[mention.table].dimensions[mention.dimension];
    let denial = tokens
        .back_over(mention.tokens.start, Words("a an the any - on in be been being yet"))
        .filter(|&at| DENIALS.has(tokens.word(at)) && tokens.word(at) != "off");
    match (denial, &mention.keys[..]) {
        (Some(start), &[key]) if dimension.keys.len() == 2 && dimension.column.is_some() && !dimension.is_flag() => {
            Mention { tokens: start..mention.tokens.end, keys: vec![1 - key], ..mention }
        }
        _ => mention,
    }
}

fn is_code(text: &str) -> bool {
    (2..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Has it no vowel after its first letter, as `mgr` has none?
pub fn is_skeleton(word: &str) -> bool {
    word.len() >= 3 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() && !b"aeiouy".contains(&byte))
}

pub fn has_letters_of(long: impl IntoIterator<Item = char>, short: &str) -> bool {
    let mut letters = long.into_iter();
    short.chars().dedup().all(|letter| letters.any(|other| other == letter))
}

/// `two` is also `2`.
fn is_same(tokens: &[Token], at: usize, part: &Token) -> bool {
    let number = |token: &Token| cardinal(std::slice::from_ref(token), 0).map(|(number, _)| number);
    let token = &tokens[at];
    token.stem == part.stem || (token.kind != part.kind && number(token).is_some() && number(token) == number(part))
}

/// A name whose words are parted otherwise or written out: "Old Town" for `OldTown`, "unpaid" for `not_paid`, and
/// "assistant manager" for `AsstMgr`.
fn respellings(tokens: &[Token], text: &str, table: &Table) -> Vec<(Range<usize>, Match)> {
    let parts = if text.len() <= LONGEST_RESPELLED { names::words(text) } else { Vec::new() };
    let Some((first, rest)) = parts.split_first().filter(|_| !text.contains(|c: char| c.is_ascii_digit())) else {
        return Vec::new();
    };
    let (whole, denied) = (parts.concat(), Words("not non").has(first).then(|| rest.concat()));
    let is_name = |said: &str| {
        let undone = || ["un", "non", "not"].iter().find_map(|prefix| said.strip_prefix(prefix));
        said == whole || said.strip_suffix('s') == Some(&whole) || (denied.is_some() && undone() == denied.as_deref())
    };
    let written_out = |(token, part): (&Token, &String)| match token.word.strip_prefix(part.as_str()) {
        _ if !token.is_content() || !token.word.starts_with(part.chars().next()?) || part.len() < 2 => None,
        // A few more letters make another form of a whole word, as in "highest".
        Some(more)
            if !rest.is_empty() || (part.len() == 4 && more.len() > 4 && !table.source.has_stem(&token.stem)) =>
        {
            Some(Match::Guess)
        }
        _ => ((!rest.is_empty() || (is_skeleton(part) && part.len() > 3)) && has_letters_of(token.word.chars(), part))
            .then_some(Match::Letters),
    };
    let others = OTHER_NAMES.iter().find(|(_, own)| Words(own).has(&whole)).map_or("", |(others, _)| others);
    let mut found = (0..tokens.len())
        .filter(|&at| Words(others).has(tokens.word(at)))
        .map(|at| (at..at + 1, Match::Part))
        .collect_vec();
    let may_open = |at: &usize| denied.is_some() || tokens[*at].word.chars().next() == whole.chars().next();
    for start in (0..tokens.len()).filter(may_open) {
        let mut said = String::new();
        for (at, token) in tokens.iter().enumerate().skip(start).take(5).filter(|(_, token)| token.word != "-") {
            said += token.word.trim_start_matches('\'');
            if is_name(&said) && (at > start || !rest.is_empty()) {
                found.push((start..at + 1, Match::Whole));
            }
        }
        let words = tokens.get(start..start + parts.len()).filter(|_| !text.contains(' '));
        let sureness = words.and_then(|words| words.iter().zip(&parts).map(written_out).min()?);
        found.extend(sureness.map(|sureness| (start..start + parts.len(), sureness)));
    }
    found
}

/// The tokens that count in a name: `18-24` is also `18 to 24`, and `R&D` is `R and D`.
fn is_significant(token: &Token) -> bool {
    token.kind != Kind::Mark && !Words("and to the 's").has(&token.word)
}

fn spans_of(sentence: &str, tokens: &[Token], text: &str, name: &[Token], table: &Table) -> Vec<(Range<usize>, Match)> {
    let parts: Vec<&Token> = name.iter().filter(|token| is_significant(token)).collect();
    // A bound such as `60+` is read with the amounts.
    if matches!(parts[..], [only] if only.kind == Kind::Number) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (start, first) in tokens.iter().enumerate() {
        let Some(offset) = parts
            .iter()
            .position(|part| if parts.len() > 1 { is_same(tokens, start, part) } else { part.stem == first.stem })
        else {
            found.extend(guess(sentence, tokens, start, text, &parts).map(|span| (span, Match::Guess)));
            continue;
        };
        let (mut end, mut matched) = (start + 1, 1);
        for part in &parts[offset + 1..] {
            let next = (end..tokens.len().min(end + 4)).find(|&at| is_significant(&tokens[at]));
            let is_apart = |at: usize| tokens.holds(end..at, Words(", ; (")) && !text.contains([',', ';', '(']);
            let Some(next) = next.filter(|&at| is_same(tokens, at, part) && !is_apart(at)) else { break };
            (end, matched) = (next + 1, matched + 1);
        }
        let written = &sentence[first.bytes.start..tokens[end - 1].bytes.end];
        if matched == parts.len() {
            // `A`, `IN` and `No` are names only when they are written as the data has them.
            let is_common = matched == 1 && (GRAMMAR.has(&first.word) || first.word.len() == 1);
            if !is_common
                || (written == text && (start > 0 || text.len() > 1))
                || Words("other others before after").has(&first.word)
            {
                found.push((start..end + usize::from(tokens.word(end) == "%"), Match::Whole));
            }
        } else if parts[offset].stem == first.stem
            && !is_place(tokens, start)
            && is_telling(tokens, start..end, offset == 0, &parts, table)
        {
            found.push((start..end, Match::Part));
        }
    }
    found
}

/// "The second most popular" is not `Second Class`.
fn is_place(tokens: &[Token], at: usize) -> bool {
    ordinal(tokens, at).is_some_and(|(_, end)| lean::superlative(tokens, past_hyphen(tokens, end)).is_some())
}

/// Is a part of a name enough: "Miller" for "Sean Miller", but not in "Ann Miller"?
fn is_telling(tokens: &[Token], span: Range<usize>, is_start: bool, name: &[&Token], table: &Table) -> bool {
    let is_schema = |token: &Token| {
        let titles = table.evidence.analysis.tables.iter();
        titles
            .flat_map(|title| names::words(title))
            .chain(table.title_words.iter().cloned())
            .any(|word| text::stem(&word) == token.stem)
    };
    let is_another_name = |at: usize| {
        let token = tokens.get(at).filter(|token| token.is_capitalised && token.is_content() && !is_schema(token));
        token.is_some_and(|token| {
            name.iter().all(|part| !part.stem.starts_with(&token.stem) && !token.stem.starts_with(&part.stem))
        })
    };
    let words = &tokens[span.clone()];
    // A column made for one value, such as `device_mobile`, goes by that value.
    let is_made = name.iter().all(|part| !part.is_capitalised)
        && name.len() <= 3
        && words.last().zip(name.last()).is_some_and(|(a, b)| a.stem == b.stem)
        && name.first().is_some_and(|first| table.source.has_stem(&first.stem));
    let is_short = name.len() <= 2;
    // In `travel_rarely`, under the title `travel`, only the second word tells.
    let is_all_that_tells = name.iter().all(|part| is_schema(part) || words.iter().any(|word| word.stem == part.stem));
    (words.iter().any(|token| {
        token.is_content()
            && !is_schema(token)
            && (token.is_capitalised || is_made || is_all_that_tells || (is_start && is_short))
    }) || words.iter().filter(|token| token.kind == Kind::Number).count() > 1)
        && !is_another_name(span.end)
        && !(span.start > 1 && is_another_name(span.start - 1))
        && !(span.start == 1 && !is_start && is_another_name(0))
}

/// A name in another form: its initials, what its code stands for, or the word for its people.
fn guess(sentence: &str, tokens: &[Token], at: usize, text: &str, name: &[&Token]) -> Option<Range<usize>> {
    let token = tokens.get(at).filter(|token| token.is_capitalised)?;
    if !token.word.starts_with(name.first()?.word.chars().next()?) {
        return None;
    }
    let initials: String = name.iter().filter_map(|part| part.word.chars().next()).collect();
    // "R&D".
    if tokens.is_joined(at + 1) && tokens.word(at + 1) == "and" {
        return (initials == [tokens.word(at), tokens.word(at + 2)].concat()).then_some(at..at + 3);
    }
    if is_code(&sentence[token.bytes.clone()]) {
        let is_short_for =
            |long: &str| long.len() > 1 && (token.word.starts_with(long) || long.starts_with(&token.word));
        return (is_short_for(&initials) || (text == "USA" && token.word == "us")).then_some(at..at + 1);
    }
    let is_ticker = text.len() <= 5 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    if ((is_ticker && text.len() > 1) || (text.len() == 3 && is_skeleton(text))) && token.is_content() {
        let end = (at..tokens.len()).find(|&at| !tokens[at].is_capitalised).unwrap_or(tokens.len());
        let letters = tokens[at..end].iter().flat_map(|token| token.word.chars());
        return has_letters_of(letters, &name[0].word).then_some(at..end);
    }
    let [place] = name else { return None };
    let word = token.word.trim_end_matches('s');
    let shared = place.word.bytes().zip(word.bytes()).take_while(|(a, b)| a == b).count();
    let ending = word.get(shared..)?;
    (shared >= 4 && shared + 2 >= place.word.len() && (ending.is_empty() || PEOPLES.has(ending))).then_some(at..at + 1)
}

/// `before law` also goes by "before", "pre-" and "prior to".
fn before_or_after(tokens: &[Token], name: &[Token]) -> Vec<(Range<usize>, Match)> {
    let words = match name.word(0) {
        "before" | "pre" => Words("before pre prior beforehand"),
        "after" | "post" => Words("after post following afterwards once"),
        _ => return Vec::new(),
    };
    (0..tokens.len()).filter(|&at| words.has(tokens.word(at))).map(|at| (at..at + 1, Match::Part)).collect()
}

/// "No discount", "undiscounted", or one of `words`.
fn lacking(tokens: &[Token], dimension: &Dimension, words: Words) -> Vec<(Range<usize>, Match)> {
    let is_name = |stem: &str| dimension.stems.iter().any(|name| name == stem);
    let lacks = |at: usize| {
        (Words("no without never lacking").has(tokens.word(at))
            && tokens[at..].iter().take(4).any(|token| is_name(&token.stem)))
            || tokens[at].stem.strip_prefix("un").is_some_and(is_name)
    };
    let places = (0..tokens.len()).filter(|&at| words.has(tokens.word(at)) || lacks(at));
    places.map(|at| (at..at + 1, Match::Part)).collect()
}

/// "Called once", "a single item", "one-bedroom". Elsewhere "one" is a pronoun.
fn single(tokens: &[Token], dimension: &Dimension) -> Vec<(Range<usize>, Match)> {
    let is_name = |at: usize| tokens.get(at).is_some_and(|token| dimension.stems.contains(&token.stem));
    let is_single = |at: &usize| match tokens.word(*at) {
        "once" => (at.saturating_sub(3)..*at).any(is_name),
        "one" | "single" => is_name(past_hyphen(tokens, at + 1)),
        _ => false,
    };
    (0..tokens.len()).filter(is_single).map(|at| (at..at + 1, Match::Part)).collect()
}

/// A yes-or-no column is named by its own name: "smokers", "non-smokers", "those who do not".
fn flags(tokens: &[Token], dimension: &Dimension) -> Vec<(Range<usize>, Match, usize)> {
    let Some(name) = dimension.stems.first().filter(|_| dimension.is_flag()) else { return Vec::new() };
    // `on_display` goes by its second word.
    let bare = dimension
        .stems
        .get(2)
        .filter(|_| Words("on in at with").has(&dimension.stems[1]) && name.starts_with(&dimension.stems[1]));
    let name = bare.unwrap_or(name);
    let is_name = |stem: &str| stem == name || (name.len().min(stem.len()) >= 5 && stem.get(..5) == name.get(..5));
    let mut said: Vec<(Range<usize>, bool)> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_prefixed = ["un", "non", "in"].iter().any(|prefix| token.stem.strip_prefix(prefix).is_some_and(is_name));
        if is_name(&token.stem) || is_prefixed {
            let reach =
                (at.saturating_sub(3)..at).rev().take_while(|&at| !Words(", and than but").has(tokens.word(at)));
            let negation = reach.into_iter().find(|&at| DENIALS.has(tokens.word(at)));
            let value = at + 1 + usize::from(Words("= is :").has(tokens.word(at + 1)));
            let is_set = Words("0 1 true false yes no").has(tokens.word(value)) && value > at + 1;
            let is_denied = (is_set && Words("0 false no").has(tokens.word(value)))
                || tokens.word(past_hyphen(tokens, at + 1)) == "free";
            said.retain(|(span, _)| Some(span.start) != negation);
            let span = negation.unwrap_or(at)..if is_set { value + 1 } else { at + 1 };
            said.push((span, negation.is_none() && !is_prefixed && !is_denied));
        } else if let Some(((_, own), (_, said_so))) =
            side_taken(name).zip(side_taken(&token.stem)).filter(|(a, b)| a.0 == b.0)
        {
            // The verb of "returning customers return less" names no one.
            if token.stem != "return" || token.word == "returning" {
                said.push((
                    at..at + 1,
                    (own == said_so) != tokens.holds(at.saturating_sub(2)..at, Words("not non never")),
                ));
            }
        } else if Words("not without others rest otherwise else").has(&token.word) && !said.is_empty() {
            said.push((at..at + 1, !said[0].1));
        }
    }
    let key = |value: bool| dimension.keys.iter().position(|key| matches!(key, Key::Flag(flag) if *flag == value));
    said.into_iter().filter_map(|(span, value)| Some((span, Match::Whole, key(value)?))).collect()
}
