//! A question as a row of words.

use std::ops::Range;

use chrono::NaiveDate;
use vouch_query::names::WordList;

/// Any mark that ends a clause reads as this word.
pub const PAUSE: &str = ",";
const DENIED_VERBS: WordList = WordList("is are was were do does did has have had");
/// A full stop after one of these ends no clause.
const CUT_SHORT: WordList = WordList("no num avg max min pct excl std dev corr approx qty amt dept");

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// In lower case, without a possessive ending.
    pub text: String,
    pub span: Range<usize>,
    pub number: Option<f64>,
    pub is_quoted: bool,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub raw: String,
    pub words: Vec<Word>,
}

impl Text {
    pub fn new(raw: &str) -> Self {
        let mut text = Self { raw: raw.to_owned(), words: Vec::new() };
        let (mut at, mut is_quoted) = (0, false);
        while let Some(first) = raw[at..].chars().next() {
            let (before, rest) = (raw[..at].chars().next_back(), &raw[at..]);
            let follows_word = before.is_some_and(char::is_alphanumeric);
            let (length, mut spelled) = next_word(rest, before);
            if first == '.' && text.words.last().is_some_and(|last| last.span.end == at && CUT_SHORT.has(&last.text)) {
                spelled.retain(|word| word != PAUSE);
            }
            if "\"“”`'‘’".contains(first) {
                is_quoted = !follows_word && !is_quoted;
            }
            let number = spelled.first().filter(|word| starts_number(word)).and_then(|word| word.parse().ok());
            let span = at..at + length;
            text.words.extend(spelled.into_iter().map(|text| Word { text, span: span.clone(), number, is_quoted }));
            at += length;
        }
        text
    }

    /// These words as the user typed them.
    pub fn said(&self, words: Range<usize>) -> &str {
        &self.raw[self.words[words.start].span.start..self.words[words.end - 1].span.end]
    }

    /// How many words the longest wording of a class has that starts at this place.
    pub fn length_from(&self, start: usize, class: &str) -> Option<usize> {
        self.longest(class, |_| Some(start))
    }

    /// The same for one that ends just before it.
    pub fn length_to(&self, end: usize, class: &str) -> Option<usize> {
        self.longest(class, |length| end.checked_sub(length))
    }

    /// Does a wording of the class end just before this place, or before `the`?
    pub fn follows(&self, at: usize, class: &str) -> bool {
        self.length_to(at - self.length_to(at, "the|their|our").unwrap_or(0), class).is_some()
    }

    fn longest(&self, class: &str, start: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        let length = |wording: &str| {
            let length = wording.split(' ').count();
            let words = self.words.get(start(length)?..)?.iter().take(length);
            words.map(|word| word.text.as_str()).eq(wording.split(' ')).then_some(length)
        };
        class.split('|').filter_map(length).max()
    }

    /// The text with these words spelled another way.
    pub fn replacing(&self, words: Range<usize>, with: &str) -> String {
        let (start, end) = (self.words[words.start].span.start, self.words[words.end - 1].span.end);
        format!("{}{with}{}", &self.raw[..start], &self.raw[end..])
    }
}

/// How many bytes the next word or mark takes, and the words that it stands for.
fn next_word(rest: &str, before: Option<char>) -> (usize, Vec<String>) {
    let one = |length: usize, word: &str| (length, vec![word.to_owned()]);
    let mut letters = rest.chars();
    let (first, second) = (letters.next().unwrap_or(' '), letters.next().unwrap_or(' '));
    let follows_word = before.is_some_and(char::is_alphanumeric);
    let marks = [(">=", ">="), ("<=", "<="), ("!=", "!="), ("<>", "!="), ("==", "="), ("≥", ">="), ("≤", "<=")];
    let marks = marks.into_iter().chain([
        ("v/s", "vs"),
        ("vs.", "vs"),
        ("w/o", "without"),
        ("w/", "with"),
        ("&", "and"),
        ("#", "number"),
    ]);
    if let Some((mark, word)) = marks.into_iter().find(|(mark, _)| rest.starts_with(mark)) {
        return one(mark.len(), word);
    }
    if let Some(length) = iso_date_length(rest) {
        return one(length, &rest[..length]);
    }
    if first.is_ascii_digit() || (!follows_word && starts_number(rest)) {
        let length = number_length(rest);
        // `2008's` is a possessive, where `1990's` is a decade.
        let owner =
            ["'s", "’s"].into_iter().find(|end| rest[length..].starts_with(end) && !rest[..length].ends_with('0'));
        return one(length + owner.map_or(0, str::len), &rest[..length].replace(',', ""));
    }
    if first.is_alphanumeric() {
        return spelled_word(rest);
    }
    let length = first.len_utf8();
    match first {
        '-' | '–' if before.is_some_and(|c| c.is_ascii_digit()) && second.is_ascii_digit() => one(length, "to"),
        '.' if follows_word && second.is_alphanumeric() => (length, Vec::new()),
        ',' | ';' | ':' | '.' | '?' | '!' | '—' => one(length, PAUSE),
        _ if first.is_whitespace() || "\"“”`'‘’()[]_-–".contains(first) => (length, Vec::new()),
        _ => one(length, &rest[..length]),
    }
}

fn spelled_word(rest: &str) -> (usize, Vec<String>) {
    let run = |text: &str| text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
    let word = rest[..run(rest)].to_lowercase();
    // `didnt`.
    if let Some(verb) = word.strip_suffix("nt").filter(|verb| DENIED_VERBS.has(verb)) {
        return (run(rest), vec![verb.to_owned(), "not".into()]);
    }
    if let Some(word) = word.strip_suffix('s').filter(|word| ["what", "how", "who", "there", "that"].contains(word)) {
        return (run(rest), vec![word.to_owned()]);
    }
    let Some(ending) = rest[run(rest)..].strip_prefix(['\'', '’']) else { return (run(rest), vec![word]) };
    let whole = rest.len() - ending.len() + run(ending);
    match (ending[..run(ending)].to_lowercase().as_str(), word.strip_suffix('n')) {
        ("t", Some(verb)) => (whole, vec![verb.to_owned(), "not".into()]),
        ("s" | "d" | "re" | "ve" | "m", _) => (whole, vec![word]),
        _ => (run(rest), vec![word]),
    }
}

fn starts_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit())
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = usize::from(text.starts_with('-'));
    end += digits(end);
    while text[end..].starts_with(',') && digits(end + 1) == 3 {
        end += 4;
    }
    if text[end..].starts_with('.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    end
}

/// The length of a leading `2024-03-01` or `2024-03`.
fn iso_date_length(text: &str) -> Option<usize> {
    let fits = |length: &usize| {
        text.get(..*length).is_some_and(|date| iso_date(date).is_some())
            && !text[*length..].starts_with(|c: char| c.is_ascii_digit())
    };
    [10, 7].into_iter().find(fits)
}

/// The day, or the first day of the month, that an ISO date names.
pub fn iso_date(word: &str) -> Option<NaiveDate> {
    let is_shaped =
        word.bytes().enumerate().all(|(at, c)| if at == 4 || at == 7 { c == b'-' } else { c.is_ascii_digit() });
    match word.len() {
        10 if is_shaped => word.parse().ok(),
        7 if is_shaped => format!("{word}-01").parse().ok(),
        _ => None,
    }
}

/// What is left of a name or a value when its case, spacing and idle punctuation are gone.
pub fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    write_key(text, &mut key);
    key
}

/// [`key`], into a buffer that is used again for thousands of values.
pub fn write_key(text: &str, key: &mut String) {
    key.clear();
    let (mut letters, mut before) = (text.chars().peekable(), ' ');
    while let Some(letter) = letters.next() {
        let is_in_number = !before.is_alphabetic() && letters.peek().is_some_and(char::is_ascii_digit);
        match letter {
            '&' => key.push_str("and"),
            '<' | '>' | '+' | '#' => key.push(letter),
            '.' | '-' if is_in_number => key.push(letter),
            _ if letter.is_ascii_alphanumeric() => key.push(letter.to_ascii_lowercase()),
            _ if letter.is_alphanumeric() => key.extend(letter.to_lowercase()),
            _ => {}
        }
        before = letter;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_words_numbers_and_marks() {
        for (raw, words) in [
            ("Who didn't pay >= $1,200.50?", "who did not pay >= $ 1200.50 ,"),
            ("net_weight vs. box.size, 2019-2021", "net weight vs box size , 2019 to 2021"),
            ("a buyer's loss below -5% on 2024-03-01", "a buyer loss below -5 % on 2024-03-01"),
            ("no. of seats w/o belts. Thanks", "no of seats without belts , thanks"),
            ("whats left if it didnt sell", "what left if it did not sell"),
            ("Q1 of the 1990s, 1,2", "q1 of the 1990 s , 1 , 2"),
        ] {
            let found: Vec<String> = Text::new(raw).words.into_iter().map(|word| word.text).collect();
            assert_eq!(found.join(" "), words);
        }
    }

    #[test]
    fn a_key_keeps_what_tells_values_apart() {
        assert_eq!(key("Sub-Type (R&D)"), "subtyperandd");
        assert_ne!(key("<25"), key("25"));
        assert_ne!(key("1.5"), key("15"));
    }
}
