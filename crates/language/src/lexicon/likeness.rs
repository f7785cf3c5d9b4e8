//! How closely the words of a question fit a name: through endings, short forms, synonyms and another order.

use vouch_query::names;

use super::thesaurus::{self, IDLE_IN_NAMES, NEVER_IDLE, UNIT_SYMBOLS};
use crate::text::key;
use crate::vocabulary::{is_function_word, is_keyword};

/// What each departure from a name's own spelling costs. The cheapest reading of a question wins.
pub mod cost {
    pub const ENDING: u32 = 1;
    pub const IDLE_WORD_UNSAID: u32 = 1;
    pub const SHORT_FORM: u32 = 2;
    pub const SYNONYM: u32 = 3;
    /// `price` for `unit_price`.
    pub const QUALIFIER_UNSAID: u32 = 4;
    /// `speed` for `speed_limit`.
    pub const HEAD_UNSAID: u32 = 6;
}

/// A name with more words than this is matched only as it is spelled.
const MOST_PARTS: usize = 8;
const TELLING_ENDINGS: names::WordList = names::WordList("est iest ier less free");
/// What follows one of these in a name is not its head.
const AFTER_HEAD: names::WordList = names::WordList("of at in from since with per last to");

/// One word of a question, with the ways in which a name may spell it.
pub struct Said {
    pub text: String,
    root: String,
    /// Each with its cost, and whether it means the opposite.
    forms: Vec<(String, u32, bool)>,
    is_function_word: bool,
}

impl Said {
    pub fn new(word: &str) -> Self {
        let (one, is_function_word) = (names::singular(word), is_function_word(word));
        let mut forms = vec![(word.to_owned(), 0, false), (one.clone(), cost::ENDING, false)];
        let root = if is_function_word { one.clone() } else { root(word) };
        let mut add = |found: &mut dyn Iterator<Item = &str>, cost, is_opposite| {
            forms.extend(
                found.zip(0..).map(|(form, place)| (form.to_owned(), cost + u32::from(place > 2), is_opposite)),
            );
        };
        add(&mut thesaurus::abbreviations(&one), cost::SHORT_FORM, false);
        add(&mut (!is_function_word).then(|| names::plural(word)).as_deref().into_iter(), cost::ENDING, false);
        for base in [word, &one, &root] {
            add(&mut thesaurus::synonyms(base), cost::SYNONYM, false);
            add(&mut thesaurus::opposites(base), cost::SYNONYM, true);
        }
        let undone = ["non", "un", "in"].into_iter().filter_map(|prefix| word.strip_prefix(prefix));
        add(&mut undone.filter(|rest| rest.len() > 3), cost::SYNONYM, true);
        Self { text: word.to_owned(), root, forms, is_function_word }
    }

    /// Can it be left out between two words of a name, as in `length of the stay`?
    pub fn is_glue(&self) -> bool {
        matches!(self.text.as_str(), "of" | "the" | "in" | "per" | "to" | "a" | "on" | "their")
    }

    /// Each way in which this word spells the start of `rest`: the bytes taken, the cost and whether it is opposite.
    fn pieces(&self, rest: &str, part: &Part) -> Vec<(usize, u32, bool)> {
        let is_whole = rest.len() == part.text.len();
        let is_inflected = |form: &str| {
            is_whole
                && (part.one == form
                    || ((!is_function_word(rest) || form.ends_with("ing") || form.ends_with("ed"))
                        && part.root == root(form)
                        && part.one != "rate"
                        && form != "rate"))
        };
        let mut pieces = Vec::new();
        for (form, cost, is_opposite) in &self.forms {
            let is_in_compound = form.len() > 1 && rest.starts_with(form.as_str()) && !thesaurus::is_word(&part.one);
            if (is_whole && rest == form) || is_in_compound {
                pieces.push((form.len(), *cost, *is_opposite));
            }
            // One step is enough: an employee is a worker, and has nothing to do with `worked`.
            let is_far = *cost >= cost::SYNONYM && part.one != *form && form.ends_with("er");
            if !self.is_function_word && !is_far && is_inflected(form) {
                pieces.push((rest.len(), cost + cost::ENDING, *is_opposite));
            }
        }
        // A word that spells all the rest is not cut short, which would let `doctor or` spell `doct` and `or`.
        if !self.is_function_word
            && self.text.starts_with(char::is_alphabetic)
            && self.text != rest
            && names::singular(&self.text) != rest
        {
            // An initial at the end of a name: `solar_r`.
            if part.is_initial && self.text.starts_with(rest) && self.text.len() > 3 && !is_keyword(&self.text) {
                pieces.push((rest.len(), cost::SYNONYM, false));
            }
            let ends = rest.char_indices().map(|(at, _)| at).chain([rest.len()]).filter(|end| *end >= 3);
            let shortened = ends.filter(|end| self.shortens_to(&rest[..*end], is_whole && *end == rest.len()));
            pieces.extend(shortened.map(|end| (end, cost::SHORT_FORM, false)));
        }
        pieces
    }

    /// `displ`, `amnt`. A word in its own right is short for nothing.
    fn shortens_to(&self, short: &str, is_whole: bool) -> bool {
        let is_shorter = short.len() < self.text.len() && short.chars().next() == self.text.chars().next();
        // `windiest` and `sugarless` say more than `wind` and `sugar` do.
        let says_more = self.text.strip_prefix(short).is_some_and(|ending| TELLING_ENDINGS.has(ending));
        is_shorter
            && !says_more
            && (self.text.starts_with(short) || drops_vowels(&self.text, short))
            && !(is_whole && (thesaurus::is_word(short) || is_keyword(short)))
    }

    /// A quick test that passes every name which this word could be a part of.
    pub fn may_touch(&self, name: &Spelling) -> bool {
        let start = |form: &str| form.get(..3).unwrap_or(form).to_owned();
        let initial = self.text.chars().next();
        name.parts.iter().any(|part| part.text.chars().next() == initial)
            || self.forms.iter().any(|(form, ..)| name.key.contains(&start(form)))
    }
}

fn drops_vowels(word: &str, short: &str) -> bool {
    let (mut wanted, mut before) = (short.chars().peekable(), ' ');
    word.chars().all(|letter| {
        let is_idle = "aeiou".contains(letter) || letter == std::mem::replace(&mut before, letter);
        wanted.next_if_eq(&letter).is_some() || is_idle
    }) && wanted.peek().is_none()
}

/// What the forms of a word share: `ship`, `shipped` and `shipping`; `survived`, `survivor` and `survival`.
fn root(word: &str) -> String {
    let one = names::singular(word);
    let endings = [("ied", "y", 2), ("ing", "", 3), ("ed", "", 3), ("ation", "", 5), ("or", "", 5), ("al", "", 5)];
    let mut stems = endings
        .into_iter()
        .chain([("ance", "", 5), ("ely", "", 4), ("er", "", 4), ("e", "", 3)])
        .filter_map(|(ending, instead, least)| {
            one.strip_suffix(ending).filter(|stem| stem.len() >= least).map(|stem| format!("{stem}{instead}"))
        });
    let mut stem = stems.next().unwrap_or_else(|| one.clone());
    if matches!(stem.as_bytes(), [.., a, b] if a == b && a.is_ascii_alphabetic()) {
        stem.pop();
    }
    stem
}

struct Part {
    text: String,
    one: String,
    root: String,
    is_idle: bool,
    is_initial: bool,
}

/// The name of a column, or a value, word by word.
pub struct Spelling {
    pub key: String,
    parts: Vec<Part>,
}

/// How some words of a question fit a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    pub cost: u32,
    pub is_opposite: bool,
    /// Of the name's words that matter, how many were said, and how many there are.
    pub said: usize,
    pub of: usize,
    pub has_head: bool,
    pub has_first: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    part: usize,
    offset: usize,
    words_used: u32,
    parts_said: u32,
    cost: u32,
    is_opposite: bool,
}

impl Spelling {
    /// `idle` are words that can go unsaid besides the usual ones, such as those of the table's own name.
    pub fn new(words: Vec<String>, idle: &[String]) -> Self {
        let pieces = words.iter().flat_map(|word| letters_and_digits(word));
        let parts = pieces.enumerate().map(|(place, text)| Part {
            is_initial: place > 0 && text.len() == 1 && !IDLE_IN_NAMES.has(text) && !UNIT_SYMBOLS.has(text),
            is_idle: IDLE_IN_NAMES.has(text) || idle.iter().any(|word| word == text),
            one: names::singular(text),
            root: root(text),
            text: text.to_owned(),
        });
        Self { key: key(&words.concat()), parts: parts.collect() }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part.text.as_str())
    }

    /// The best way in which all of these words, bar glue, spell all or some of the name.
    pub fn fit(&self, words: &[&Said]) -> Option<Fit> {
        if self.parts.len() > MOST_PARTS {
            return None;
        }
        let initials = || words.iter().filter_map(|word| word.text.chars().next());
        if matches!(words, [first, joint, _] if !first.is_function_word && (joint.text == "per" || joint.text == "of"))
            && self.key.chars().eq(initials())
        {
            let cost = cost::SHORT_FORM;
            return Some(Fit { cost, is_opposite: false, said: 1, of: 1, has_head: true, has_first: true });
        }
        // "Purchases per week" is not the week of purchase.
        let is_joint = |word: &str| AFTER_HEAD.has(word);
        if let Some(joint) = words.iter().position(|word| word.is_glue() && is_joint(&word.text))
            && let Some(own) = self.parts.iter().position(|part| is_joint(&part.text))
            && words[..joint].iter().any(|word| self.parts[own..].iter().any(|part| part.root == word.root))
        {
            return None;
        }
        let mut best = None;
        self.search(words, Progress::default(), &mut best);
        best
    }

    fn search(&self, words: &[&Said], at: Progress, best: &mut Option<Fit>) {
        let Some(part) = self.parts.get(at.part) else {
            let is_used = |(place, word): (usize, &&Said)| at.words_used & (1 << place) != 0 || word.is_glue();
            if words.iter().enumerate().all(is_used) {
                *best = best.iter().copied().chain(self.judge(at)).min_by_key(|fit| fit.cost);
            }
            return;
        };
        if at.offset == 0 {
            self.search(words, Progress { part: at.part + 1, ..at }, best);
        }
        let rest = &part.text[at.offset..];
        for (place, word) in words.iter().enumerate().filter(|(place, _)| at.words_used & (1 << place) == 0) {
            let used =
                Progress { words_used: at.words_used | 1 << place, parts_said: at.parts_said | 1 << at.part, ..at };
            for (length, cost, is_opposite) in word.pieces(rest, part) {
                let (part, offset) =
                    if length == rest.len() { (at.part + 1, 0) } else { (at.part, at.offset + length) };
                let (cost, is_opposite) = (at.cost + cost, at.is_opposite != is_opposite);
                self.search(words, Progress { part, offset, cost, is_opposite, ..used }, best);
            }
            // One word for two of the name's: `voicemail`.
            let joined = self.parts.get(at.part + 1).filter(|next| {
                [&word.text, &word.root].iter().any(|form| form.strip_prefix(rest).is_some_and(|end| end == next.text))
            });
            if joined.is_some() {
                let parts_said = used.parts_said | 2 << at.part;
                self.search(words, Progress { part: at.part + 2, offset: 0, parts_said, ..used }, best);
            }
        }
    }

    fn judge(&self, at: Progress) -> Option<Fit> {
        let is_said = |place: &usize| at.parts_said & (1 << place) != 0;
        let all = 0..self.parts.len();
        let mut telling: Vec<usize> = all.clone().filter(|place| !self.parts[*place].is_idle).collect();
        if telling.is_empty() {
            telling = all.clone().collect();
        }
        let said = telling.iter().copied().filter(is_said).count();
        // In `length of stay` and `years at firm` the head comes first.
        let of = self.parts.iter().position(|part| AFTER_HEAD.has(&part.text)).filter(|at| *at > telling[0]);
        let head = telling.iter().rfind(|place| of.is_none_or(|of| **place < of))?;
        let unsaid = match (said == telling.len(), is_said(head)) {
            (true, _) if all.clone().all(|place| is_said(&place)) => 0,
            (true, _) => cost::IDLE_WORD_UNSAID,
            (false, true) => cost::QUALIFIER_UNSAID,
            (false, false) => cost::HEAD_UNSAID,
        };
        let is_initial_alone = all.clone().filter(is_said).all(|place| self.parts[place].is_initial);
        let says_less = all.clone().any(|place| !is_said(&place) && NEVER_IDLE.has(&self.parts[place].text));
        (!is_initial_alone && !says_less).then(|| Fit {
            cost: at.cost + unsaid,
            is_opposite: at.is_opposite,
            said,
            of: telling.len(),
            has_head: is_said(head),
            has_first: is_said(&telling[0]),
        })
    }
}

/// `2yrs` as `2` and `yrs`.
fn letters_and_digits(word: &str) -> Vec<&str> {
    let starts_with_digit = word.starts_with(|c: char| c.is_ascii_digit());
    match word.find(|c: char| c.is_ascii_digit() != starts_with_digit) {
        Some(at) => [&word[..at]].into_iter().chain(letters_and_digits(&word[at..])).collect(),
        None => vec![word],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_whole_fit(said: &str, name: &str) -> bool {
        let words: Vec<Said> = said.split(' ').map(Said::new).collect();
        let fit = Spelling::new(names::words(name), &["kg".into()]).fit(&words.iter().collect::<Vec<_>>());
        fit.is_some_and(|fit| fit.said == fit.of && !fit.is_opposite)
    }

    #[test]
    fn natural_words_fit_terse_names() {
        for (said, name) in [
            ("invoice amount", "inv_amnt"),
            ("length of the stay", "StayLength"),
            ("total precipitation", "preciptotal"),
            ("revolutions per minute", "rpm"),
            ("revenue", "Sales"),
            ("parcel weight", "parcel_weight_kg"),
            ("cancellation", "cancelled"),
            ("attended", "attendance"),
        ] {
            assert!(is_whole_fit(said, name), "{said}");
        }
    }

    #[test]
    fn a_word_is_not_short_for_another() {
        for (said, name) in [
            ("country", "count"),
            ("agent", "age"),
            ("capacity", "cty"),
            ("rating", "rate"),
            ("rating", "rates"),
            ("percentage of people", "pop"),
            ("windiest", "wind"),
            ("visits per week", "week_of_visit"),
            ("employees", "worked"),
            ("bachelor or", "Bachelor"),
        ] {
            assert!(!is_whole_fit(said, name), "{said}");
        }
    }
}
