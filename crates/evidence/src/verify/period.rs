//! Dates and parts of dates, in a sentence and in a cell.

use std::ops::Range;

use chrono::{Datelike, NaiveDateTime, Timelike};

use super::amount::{cardinal, ordinal, past_hyphen};
use super::text::{Around, Kind, Token, Words, place_in};

const MONTHS: Words = Words("january february march april may june july august september october november december");
const SHORT_MONTHS: Words = Words("jan feb mar apr may jun jul aug sep oct nov dec");
const WEEKDAYS: Words = Words("monday tuesday wednesday thursday friday saturday sunday");
pub const YEARS: Range<i32> = 1800..2101;

/// From the coarsest to the finest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Year,
    Quarter,
    Month,
    Day,
    /// Monday is 1.
    Weekday,
    Hour,
}

impl Field {
    pub const ALL: [Self; 6] = [Self::Year, Self::Quarter, Self::Month, Self::Day, Self::Weekday, Self::Hour];
}

/// The fields of a date that are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period([Option<i32>; 6]);

impl Period {
    pub fn get(self, field: Field) -> Option<i32> {
        self.0[field as usize]
    }

    pub fn with(mut self, field: Field, value: i32) -> Self {
        self.0[field as usize] = Some(value);
        self
    }

    pub fn of(moment: NaiveDateTime) -> Self {
        let weekday = moment.weekday().number_from_monday();
        let fields = [moment.year() as u32, moment.quarter(), moment.month(), moment.day(), weekday, moment.hour()];
        Self(fields.map(|field| Some(field as i32)))
    }

    /// Does `other` agree on every field that both know?
    pub fn agrees_with(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| own.zip(other).is_none_or(|(own, other)| own == other))
    }

    /// The period that a whole cell spells: `2024-03`, `Q1 2024`, `Mon`.
    pub fn spelled_by(tokens: &[Token]) -> Option<Self> {
        let mut tokens = tokens.to_vec();
        tokens.iter_mut().for_each(|token| token.is_capitalised = true);
        read(&tokens, 0).filter(|(_, end)| *end == tokens.len()).map(|(period, _)| period)
    }

    pub fn is_only_a_year(self) -> bool {
        self.0[1..].iter().all(Option::is_none)
    }
}

/// The periods among the tokens that are not `taken`. One that is only a year may yet be a count.
pub fn periods(tokens: &[Token], taken: &[bool]) -> Vec<(Range<usize>, Period)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        match read(tokens, at).filter(|_| !taken[at]) {
            Some((period, end)) => {
                found.push((at..end, period));
                at = end;
            }
            None => at += 1,
        }
    }
    found
}

/// The length of "three straight months" or "3 weeks in a row", if one starts here.
pub fn streak(tokens: &[Token], at: usize) -> Option<usize> {
    let (count, end) = cardinal(tokens, at)?;
    let is_streak = Words("straight consecutive successive").has(tokens.word(end))
        || Words("straight running").has(tokens.word(end + 1))
        || [1, 2, 3].map(|ahead| tokens.word(end + ahead)) == ["in", "a", "row"];
    is_streak.then_some(count as usize)
}

fn whole(tokens: &[Token], at: usize, range: Range<i32>) -> Option<i32> {
    let number = tokens.get(at).filter(|token| token.kind == Kind::Number)?.word.parse().ok()?;
    let has_unit = Words("% percent k million billion x ×").has(tokens.word(at + 1));
    (range.contains(&number) && !has_unit && !Words("$ € £").has(tokens.before(at, 1))).then_some(number)
}

fn year(tokens: &[Token], at: usize) -> Option<i32> {
    let fiscal = || tokens.word(at).strip_prefix("fy")?.parse().ok().map(|n: i32| if n < 100 { n + 2000 } else { n });
    whole(tokens, at, YEARS).or_else(fiscal)
}

fn month(tokens: &[Token], at: usize) -> Option<i32> {
    let (word, is_capitalised) = (tokens.word(at), tokens.get(at)?.is_capitalised);
    let short = || place_in(SHORT_MONTHS, if word == "sept" { "sep" } else { word });
    let place = place_in(MONTHS, word).or_else(short)?;
    (is_capitalised || word.len() > 5).then_some(place as i32 + 1)
}

/// `5` or `5th`, with the place after it.
fn day(tokens: &[Token], at: usize) -> Option<(i32, usize)> {
    Some((whole(tokens, at, 1..32)?, ordinal(tokens, at).map_or(at + 1, |(_, end)| end)))
}

fn quarter(tokens: &[Token], at: usize) -> Option<(i32, usize)> {
    if let Some(place) = place_in(Words("q1 q2 q3 q4"), tokens.word(at)) {
        return Some((place as i32 + 1, at + 1));
    }
    let (place, end) = ordinal(tokens, at).or((tokens.word(at) == "final").then_some((4, at + 1)))?;
    let end = past_hyphen(tokens, end);
    (place <= 4 && tokens.word(end) == "quarter").then_some((place as i32, end + 1))
}

fn hour(tokens: &[Token], at: usize) -> Option<(i32, usize)> {
    match tokens.word(at) {
        "noon" | "midday" => return Some((12, at + 1)),
        "midnight" => return Some((0, at + 1)),
        _ => {}
    }
    let (hour, mut end) = (whole(tokens, at, 0..25)?, at + 1);
    while tokens.word(end) == ":" && tokens.is_joined(end + 1) && whole(tokens, end + 1, 0..60).is_some() {
        end += 2;
    }
    let noon = |word: &str| if word.starts_with('p') { 12 } else { 0 };
    match (tokens.word(end), tokens.word(end + 1), tokens.word(end + 2)) {
        (half @ ("am" | "pm"), ..) => Some((hour % 12 + noon(half), end + 1)),
        ("o", "clock", _) => Some((hour, end + 2)),
        ("in", "the", "morning") if hour < 12 && Words("at by around until").has(tokens.before(at, 1)) => {
            Some((hour, end + 3))
        }
        ("in", "the", "afternoon" | "evening") | ("at", "night", _)
            if hour < 12 && Words("at by around until").has(tokens.before(at, 1)) =>
        {
            Some((hour + 12, end + 2))
        }
        (half @ ("a" | "p"), ".", "m") => Some((hour % 12 + noon(half), end + 3)),
        _ => (end > at + 1 && tokens.word(at + 2).len() == 2).then_some((hour, end)),
    }
}

fn read(tokens: &[Token], at: usize) -> Option<(Period, usize)> {
    let none = Period::default();
    let is_link = |at: usize| Words("- /").has(tokens.word(at)) && tokens.is_joined(at) && tokens.is_joined(at + 1);
    let and_year = |period: Period, end: usize| {
        let is_linked = Words("of -").has(tokens.word(end)) || (tokens.word(end) == "," && period.0[3].is_some());
        let at = end + usize::from(is_linked);
        Some(year(tokens, at).map_or((period, end), |year| (period.with(Field::Year, year), at + 1)))
    };
    if let Some(year) = year(tokens, at) {
        let period = none.with(Field::Year, year);
        if let Some((quarter, end)) = quarter(tokens, past_hyphen(tokens, at + 1)) {
            return Some((period.with(Field::Quarter, quarter), end));
        }
        let Some(month) = whole(tokens, at + 2, 1..13).filter(|_| is_link(at + 1)) else {
            // `2016–17` names two years, of which the second is only a label.
            let is_span = is_link(at + 1) && whole(tokens, at + 2, 13..100).is_some();
            return Some(if is_span { (none, at + 3) } else { (period, at + 1) });
        };
        let period = period.with(Field::Month, month);
        let day = whole(tokens, at + 4, 1..32).filter(|_| is_link(at + 3));
        return Some(day.map_or((period, at + 3), |day| (period.with(Field::Day, day), at + 5)));
    }
    if let Some((quarter, end)) = quarter(tokens, at) {
        return and_year(none.with(Field::Quarter, quarter), end);
    }
    if let Some((hour, end)) = hour(tokens, at) {
        return Some((none.with(Field::Hour, hour), end));
    }
    if let Some(month) = month(tokens, at) {
        let period = none.with(Field::Month, month);
        let counts = |end: usize| tokens.get(end).is_some_and(|next| next.is_content() && next.word.ends_with('s'));
        let next = at + 1 + usize::from(tokens.word(at + 1) == "." && tokens.word(at).len() <= 4);
        return match day(tokens, next).filter(|(_, end)| !counts(*end) || *end > next + 1) {
            Some((day, end)) => and_year(period.with(Field::Day, day), end),
            None => and_year(period, next),
        };
    }
    if let Some((day, end)) = day(tokens, at) {
        // Which of the first two is the month depends on the writer.
        if is_link(at + 1) && is_link(at + 3) && whole(tokens, at + 2, 1..32).is_some() {
            return year(tokens, at + 4).map(|year| (none.with(Field::Year, year), at + 5));
        }
        if tokens.word(at + 1) == "/"
            && is_link(at + 1)
            && Words("on of beginning starting ending").has(tokens.before(at, 1))
            && whole(tokens, at + 2, 1..32).is_some()
        {
            return Some((none, at + 3));
        }
        let at = end + usize::from(tokens.word(end) == "of" && end > at + 1);
        return and_year(none.with(Field::Month, month(tokens, at)?).with(Field::Day, day), at + 1);
    }
    let token = tokens.get(at)?;
    let is_short_for = |day: &str| token.is_capitalised && token.word.len() >= 3 && day.starts_with(&token.word);
    let short = || WEEKDAYS.0.split(' ').position(is_short_for);
    let weekday = place_in(WEEKDAYS, token.word.trim_end_matches('s')).or_else(short)?;
    Some((none.with(Field::Weekday, weekday as i32 + 1), at + 1))
}
