//! The parser's machinery. A rule gives every way in which it can read the words from a place, each with a cost.

use std::rc::Rc;

use vouch_query::names;

use crate::lexicon::cost;
use crate::question::Field;
use crate::scope::{Name, Scope, Sense};
use crate::text::{PAUSE, Text, Word};
use crate::vocabulary::{ARTICLE, is_in};

pub struct Input<'a> {
    pub text: &'a Text,
    pub scope: &'a Scope<'a>,
    pub names: Vec<Name>,
}

/// A place in the question, and what it took to get there.
#[derive(Clone, Copy)]
pub struct At<'a> {
    input: &'a Input<'a>,
    pub place: usize,
    cost: u32,
    /// A bit for each of the input's names that was used.
    names: u128,
}

#[derive(Clone)]
pub struct Parses<'a, T>(Vec<(T, At<'a>)>);

impl<'a> At<'a> {
    pub fn scope(self) -> &'a Scope<'a> {
        self.input.scope
    }

    pub fn text(self) -> &'a Text {
        self.input.text
    }

    pub fn word(self) -> Option<&'a Word> {
        self.input.text.words.get(self.place)
    }

    pub fn word_before(self) -> Option<&'a Word> {
        self.input.text.words.get(self.place.checked_sub(1)?)
    }

    /// The words from here to `end`, as they were typed.
    pub fn said_up_to(self, end: Self) -> &'a str {
        self.input.text.said(self.place..end.place)
    }

    pub fn yields<T>(self, value: T) -> Parses<'a, T> {
        Parses(vec![(value, self)])
    }

    pub fn yields_each<T>(self, values: impl IntoIterator<Item = T>) -> Parses<'a, T> {
        Parses(values.into_iter().map(|value| (value, self)).collect())
    }

    /// One word, of which `read` makes something.
    pub fn take<T>(self, read: impl FnOnce(&'a Word) -> Option<T>) -> Parses<'a, T> {
        Self { place: self.place + 1, ..self }.yields_each(self.word().and_then(read))
    }

    /// Any wording of a class.
    pub fn expect(self, class: &str) -> Parses<'a, ()> {
        let words = &self.input.text.words[self.place..];
        if !words.first().is_some_and(|word| class.contains(word.text.as_str())) {
            return Parses(Vec::new());
        }
        let length = |wording: &str| {
            let mut said = words.iter();
            let fits = wording.split(' ').all(|wanted| said.next().is_some_and(|word| word.text == wanted));
            fits.then(|| words.len() - said.len())
        };
        let wordings = class.split('|').filter(|wording| wording.starts_with(words[0].text.as_str()));
        Parses(wordings.filter_map(length).map(|length| ((), Self { place: self.place + length, ..self })).collect())
    }

    pub fn sees(self, class: &str) -> bool {
        !self.expect(class).is_empty()
    }

    /// The value of any class that is here.
    pub fn choose<T: Clone>(self, classes: &[(&str, T)]) -> Parses<'a, T> {
        Parses(classes.iter().flat_map(|(class, value)| self.expect(class).map(|()| value.clone()).0).collect())
    }

    pub fn maybe(self, class: &str) -> Parses<'a, ()> {
        self.yields(()).maybe(class)
    }

    pub fn skip(self, class: &str) -> Parses<'a, ()> {
        self.yields(()).skip(class)
    }

    /// Is the word here in capitals, in a question that is not, and so a value or a name?
    pub fn is_capitalised_name(self) -> bool {
        let is_capitals = |text: &str| text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
        let said = self.word().map_or("", |_| self.input.text.said(self.place..self.place + 1));
        let is_known = self.name(|_| Some(())).is_some() || self.sees("us") || (self.sees("a") && !self.follows(PAUSE));
        self.place > 0 && is_known && said != "I" && is_capitals(said) && !is_capitals(&self.input.text.raw)
    }

    /// Does a column's own name start here, and not just a word that could stand for it?
    pub fn sees_close_name(self, other_than: &Field) -> bool {
        let is_other = |name: &&Name| matches!(&name.sense, Sense::Field(field) if field != other_than);
        self.input.names.iter().filter(is_other).any(|name| name.words.start == self.place && name.cost < cost::SYNONYM)
    }

    /// Is a word of this class just before, or before `the`?
    pub fn follows(self, class: &str) -> bool {
        let mut before = self.input.text.words[..self.place].iter().rev().filter(|word| word.text != "the");
        before.next().is_some_and(|word| is_in(class, &word.text))
    }

    /// Is a word of this class among the two before?
    pub fn is_after(self, class: &str) -> bool {
        self.input.text.words[..self.place].iter().rev().take(2).any(|word| is_in(class, &word.text))
    }

    /// Has a word of this class come anywhere before?
    pub fn has_behind(self, class: &str) -> bool {
        self.input.text.words[..self.place].iter().any(|word| is_in(class, &word.text))
    }

    pub fn follows_plural(self) -> bool {
        self.word_before().is_some_and(|word| names::singular(&word.text) != word.text)
    }

    /// Does a clause, or the question, end here?
    pub fn is_at_end(self) -> bool {
        self.word().is_none() || self.sees(PAUSE)
    }

    /// Is the word here the first of a value that is spelled out, as in `Same Day`?
    pub fn starts_value(self) -> bool {
        let is_long = |name: &&Name| name.words.start == self.place && name.words.len() > 1 && name.cost == 0;
        let is_plain = self.sees(ARTICLE);
        !is_plain
            && self
                .input
                .names
                .iter()
                .filter(is_long)
                .any(|name| matches!(name.sense, Sense::Value { needs_column: false, .. }))
    }

    /// Does a word of this class come anywhere further on? A costly rule asks this first.
    pub fn has_ahead(self, class: &str) -> bool {
        self.input.text.words.iter().skip(self.place + 1).any(|word| is_in(class, &word.text))
    }

    pub fn has_name(self, test: impl Fn(&Sense) -> bool) -> bool {
        self.input.names.iter().any(|name| test(&name.sense))
    }

    /// Has a name of such a sense come before?
    pub fn has_name_behind(self, test: impl Fn(&Sense) -> bool) -> bool {
        self.input.names.iter().any(|name| name.words.end <= self.place && test(&name.sense))
    }

    /// Does a field's name start within so many words from here?
    pub fn nears_field(self, words: usize) -> bool {
        let is_near = |name: &Name| (self.place + 1..=self.place + words).contains(&name.words.start);
        self.input.names.iter().any(|name| is_near(name) && matches!(name.sense, Sense::Field(_)))
    }

    pub fn follows_field(self, test: fn(&Field) -> bool) -> bool {
        let is_it = |name: &Name| matches!(&name.sense, Sense::Field(field) if test(field));
        self.input.names.iter().any(|name| name.words.end == self.place && is_it(name))
    }

    pub fn follows_rows(self) -> bool {
        self.input.names.iter().any(|name| name.words.end == self.place && matches!(name.sense, Sense::Rows(_)))
    }

    /// Each field that is named further on, once. No word is taken.
    pub fn fields_ahead(self) -> Parses<'a, Field> {
        let mut fields: Vec<Field> = Vec::new();
        for name in self.input.names.iter().filter(|name| name.words.start > self.place) {
            match &name.sense {
                Sense::Field(field) if !fields.contains(field) => fields.push(field.clone()),
                _ => {}
            }
        }
        self.yields_each(fields)
    }

    /// Any name that starts here, and of whose sense `read` makes something.
    pub fn name<T>(self, read: impl Fn(&'a Sense) -> Option<T>) -> Parses<'a, T> {
        let here = self.input.names.iter().enumerate().filter(|(_, name)| name.words.start == self.place);
        let parses = here.filter_map(|(bit, name)| {
            let end = Self { place: name.words.end, cost: self.cost + name.cost, names: self.names | 1 << bit, ..self };
            Some((read(&name.sense)?, end))
        });
        Parses(parses.collect())
    }
}

/// So many idle words in a row are passed over inside a phrase.
const MOST_SKIPPED: usize = 3;

impl<'a, T: Clone> Parses<'a, T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_some(&self) -> bool {
        !self.is_empty()
    }

    pub fn first(self) -> Option<T> {
        self.0.into_iter().next().map(|(value, _)| value)
    }

    pub fn then<U>(self, mut rule: impl FnMut(T, At<'a>) -> Parses<'a, U>) -> Parses<'a, U> {
        Parses(self.0.into_iter().flat_map(|(value, at)| rule(value, at).0).collect())
    }

    /// Goes on with a rule, and keeps both values.
    pub fn and<U: Clone>(self, rule: impl Fn(At<'a>) -> Parses<'a, U>) -> Parses<'a, (T, U)> {
        self.then(|first, at| rule(at).map(|second| (first.clone(), second)))
    }

    /// Goes on with a rule, and keeps its value.
    pub fn next<U>(self, rule: impl Fn(At<'a>) -> Parses<'a, U>) -> Parses<'a, U> {
        self.then(|_, at| rule(at))
    }

    /// Goes on with a rule, and keeps this value.
    pub fn past<U: Clone>(self, rule: impl Fn(At<'a>) -> Parses<'a, U>) -> Self {
        self.and(rule).map(|(value, _)| value)
    }

    pub fn maybe_past<U: Clone>(self, rule: impl Fn(At<'a>) -> Parses<'a, U>) -> Self {
        self.clone().or(self.past(rule))
    }

    pub fn expect(self, class: &str) -> Self {
        self.past(|at| at.expect(class))
    }

    pub fn maybe(self, class: &str) -> Self {
        self.maybe_past(|at| at.expect(class))
    }

    pub fn skip(self, class: &str) -> Self {
        let (mut all, mut last) = (self.clone(), self);
        for _ in 0..MOST_SKIPPED {
            last = last.expect(class);
            all.0.extend(last.0.iter().cloned());
        }
        all
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Parses<'a, U> {
        Parses(self.0.into_iter().map(|(value, at)| (change(value), at)).collect())
    }

    /// Keeps the parses of which `change` makes something.
    pub fn keep<U>(self, mut change: impl FnMut(T) -> Option<U>) -> Parses<'a, U> {
        Parses(self.0.into_iter().filter_map(|(value, at)| Some((change(value)?, at))).collect())
    }

    pub fn when(mut self, test: impl Fn(&T, At<'a>) -> bool) -> Self {
        self.0.retain(|(value, at)| test(value, *at));
        self
    }

    pub fn unless_before(self, class: &str) -> Self {
        self.when(|_, at| !at.sees(class))
    }

    pub fn or(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn cost(mut self, more: u32) -> Self {
        self.0.iter_mut().for_each(|(_, at)| at.cost += more);
        self
    }
}

/// One way to read all the words so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Cover<T> {
    pub phrases: Vec<Rc<T>>,
    pub cost: u32,
    pub names: u128,
}

/// A reading that costs this much more than the best is not tried, even when the best makes no sense.
const MARGIN: u32 = 4;
const MOST_COVERS: usize = 24;

impl<'a> Input<'a> {
    pub fn at(&'a self, place: usize) -> At<'a> {
        At { input: self, place, cost: 0, names: 0 }
    }

    /// The cheapest ways to read every word as a row of phrases, or else the place of the word that none gets past.
    pub fn covers<T: Clone + PartialEq>(
        &'a self,
        rule: impl Fn(At<'a>) -> Parses<'a, Vec<T>>,
    ) -> Result<Vec<Cover<T>>, usize> {
        let length = self.text.words.len();
        let mut reaching: Vec<Vec<Cover<T>>> = vec![Vec::new(); length + 1];
        reaching[0].push(Cover { phrases: Vec::new(), cost: 0, names: 0 });
        let mut furthest = 0;
        for place in 0..length {
            let covers = cheapest(std::mem::take(&mut reaching[place]));
            if covers.is_empty() {
                continue;
            }
            furthest = place;
            for (phrases, end) in rule(self.at(place)).0.into_iter().filter(|(_, end)| end.place > place) {
                let phrases: Vec<Rc<T>> = phrases.into_iter().map(Rc::new).collect();
                reaching[end.place].extend(covers.iter().map(|cover| Cover {
                    phrases: cover.phrases.iter().chain(&phrases).cloned().collect(),
                    cost: cover.cost + end.cost,
                    names: cover.names | end.names,
                }));
            }
        }
        Some(cheapest(reaching.pop().unwrap_or_default())).filter(|covers| !covers.is_empty()).ok_or(furthest)
    }
}

fn cheapest<T: PartialEq>(mut covers: Vec<Cover<T>>) -> Vec<Cover<T>> {
    covers.sort_by_key(|cover| cover.cost);
    let most = covers.first().map_or(0, |best| best.cost + MARGIN);
    let is_same = |a: &Cover<T>, b: &Cover<T>| {
        a.phrases.len() == b.phrases.len()
            && a.phrases.iter().zip(&b.phrases).rev().all(|(a, b)| Rc::ptr_eq(a, b) || a == b)
    };
    let mut kept: Vec<Cover<T>> = Vec::new();
    for cover in covers.into_iter().take_while(|cover| cover.cost <= most) {
        if kept.len() < MOST_COVERS && !kept.iter().any(|other| is_same(other, &cover)) {
            kept.push(cover);
        }
    }
    kept
}
