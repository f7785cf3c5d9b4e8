//! Numbers, their units, and the bounds that they make.

use vouch_query::names::WordList;
use vouch_query::plan::Comparison;
use vouch_query::{Unit, names};

use super::fields::column;
use super::parses::{At, Parses};
use crate::lexicon::thesaurus::{IN_PERCENT_OF_ANOTHER, UNITS};
use crate::question::Facts;
use crate::text::key;
use crate::vocabulary::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    None,
    Percent,
    Money,
    /// Its place in [`UNITS`].
    Unit(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    One(Comparison, Number),
    Between(Number, Number),
}

fn place_in(class: &str, word: &str) -> Option<usize> {
    class.split('|').position(|other| other == word)
}

fn digits(at: At<'_>) -> Parses<'_, f64> {
    at.take(|word| {
        word.number.filter(|number| number.is_finite()).or(place_in(SMALL_NUMBER, &word.text).map(|place| place as f64))
    })
}

/// No list is asked for by a larger count than this.
const MOST_WHOLE: f64 = 1e6;

/// A count of places or periods, from 1.
pub fn whole(at: At<'_>) -> Parses<'_, u64> {
    digits(at).keep(|number| (number.fract() == 0.0 && (1.0..=MOST_WHOLE).contains(&number)).then_some(number as u64))
}

/// The 3 of "top 3 cities", but not of "cheapest 3 bedroom home".
pub fn places(at: At<'_>) -> Parses<'_, u64> {
    let is_graded = |end: At<'_>| {
        let fields = column(end).when(|field, after| {
            field.is_number()
                && !field.is_continuous()
                && (field.is_measure() || !(after.follows_plural() || after.follows("ids")))
        });
        fields.is_some()
    };
    whole(at).when(|_, end| !at.starts_value() && !is_graded(end))
}

pub fn ordinal(at: At<'_>) -> Parses<'_, u64> {
    at.take(|word| place_in(ORDINAL, &word.text).map(|place| place as u64 + 1)).or(whole(at).expect(ORDINAL_ENDING))
}

/// `1.5`, `$20k`, `30%`, `12 kg`.
pub fn number(at: At<'_>) -> Parses<'_, Number> {
    let signed = at.choose(&[(CURRENCY, Mark::Money)]).or(at.yields(Mark::None));
    let scaled = signed.and(digits).unless_before(ORDINAL_ENDING).then(|(mark, value), at| {
        let short = if mark == Mark::Money { "m" } else { "" };
        let scales = at.choose(&[(THOUSAND, 1e3), (MILLION, 1e6), (short, 1e6), (BILLION, 1e9), ("hundred", 1e2)]);
        scales.or(at.yields(1.0)).map(|scale| Number { value: value * scale, mark })
    });
    scaled.then(|number, at| {
        let marks =
            at.choose(&[(PERCENT, Mark::Percent), (MONEY, Mark::Money)]).or(unit(at).maybe("old|long").map(Mark::Unit));
        // A unit after a number is that number's, unless it names a column.
        let is_bare = unit(at).is_empty() || at.name(|_| Some(())).is_some();
        marks.map(|mark| Number { mark, ..number }).or(at.yields_each(is_bare.then_some(number)))
    })
}

/// A unit of up to three words.
pub fn unit(at: At<'_>) -> Parses<'_, usize> {
    if at
        .word()
        .is_none_or(|word| word.text.len() > 1 && is_function_word(&word.text) && !is_in("min|second", &word.text))
    {
        return at.yields_each([]);
    }
    let one = |at| At::take(at, |word| word.number.is_none().then_some(()));
    let ends = one(at).or(one(at).next(one)).or(one(at).next(one).next(one));
    ends.then(|(), end| {
        let said = names::singular(&key(at.said_up_to(end)));
        let is_clean = end.word_before().is_some_and(|word| word.text.chars().all(char::is_alphabetic));
        end.yields_each(UNITS.iter().position(|spellings| is_clean && WordList(spellings).has(&said)))
    })
}

pub fn comparison(at: At<'_>) -> Parses<'_, Comparison> {
    at.choose(&[
        (ABOVE, Comparison::Greater),
        (BELOW, Comparison::Less),
        (AT_LEAST, Comparison::AtLeast),
        (AT_MOST, Comparison::AtMost),
        (EQUAL, Comparison::Equal),
        (UNEQUAL, Comparison::NotEqual),
    ])
}

pub fn trailing_comparison(at: At<'_>) -> Parses<'_, Comparison> {
    at.choose(&[(OR_MORE, Comparison::AtLeast), (OR_LESS, Comparison::AtMost)]).unless_before("than")
}

/// `above 5`, `5 or more`, `between 5 and 9`.
pub fn limit(at: At<'_>) -> Parses<'_, Limit> {
    let leading = comparison(at).and(number).map(|(comparison, number)| Limit::One(comparison, number));
    let trailing = number(at).and(trailing_comparison).map(|(number, comparison)| Limit::One(comparison, number));
    let low = at.expect(BETWEEN).next(number).expect(UP_TO).or(number(at).expect("to"));
    let between = low.then(|low, at| {
        // In "200 to 300k" the scale is said once.
        let plain = at.maybe(CURRENCY).next(digits).first();
        number(at).then(|high, end| {
            let scale =
                plain.map(|plain| high.value / plain).filter(|scale| low.value * scale <= high.value).unwrap_or(1.0);
            end.yields((Number { value: low.value * scale, ..low }, high))
        })
    });
    let between =
        between.maybe("inclusive").keep(|(low, high)| (low.value <= high.value).then_some(Limit::Between(low, high)));
    leading.or(trailing).or(between)
}

/// No one counts more hours than a week has, or as many months, so a column that goes higher holds something else.
const MOST_HOURS: f64 = 168.0;
/// A column that stays within this may hold ratios, of which 80% is 0.8.
const MOST_RATIO: f64 = 5.0;

impl Number {
    /// The number on a field's own scale. None where its unit is not the field's, or may not be.
    pub fn on_scale_of(self, field: &Facts) -> Option<f64> {
        let (least, most) = field.range.unwrap_or((f64::MIN, f64::MAX));
        match self.mark {
            Mark::None => Some(self.value),
            Mark::Money => (!matches!(field.unit, Unit::Named(_) | Unit::Share | Unit::Percent)).then_some(self.value),
            Mark::Percent
                if field.unit != Unit::Share
                    && most <= 1.0
                    && IN_PERCENT_OF_ANOTHER.has_any(&names::terms(&field.name)) =>
            {
                None
            }
            Mark::Percent
                if field.unit == Unit::Share
                    || (field.unit != Unit::Percent
                        && least >= -MOST_RATIO
                        && most <= MOST_RATIO
                        && (most <= 1.0 || self.value > most)) =>
            {
                // Dividing would give 0.07000000000000001.
                format!("{}e-2", self.value).parse().ok()
            }
            Mark::Percent => {
                let says_percent =
                    WordList("percent percentage pct rate share margin").has_any(&names::terms(&field.name));
                (field.unit == Unit::Percent || says_percent || !field.is_money()).then_some(self.value)
            }
            Mark::Unit(unit) => {
                let is_likely = (least..=most).contains(&self.value)
                    && match UNITS[unit].split(' ').next() {
                        Some("hour" | "month") => most <= MOST_HOURS,
                        _ => !needs_stating(unit),
                    };
                is_in_unit(field, unit).unwrap_or(is_likely).then_some(self.value)
            }
        }
    }
}

/// Is this a unit that a column is rarely in unless its name says so?
pub fn needs_stating(unit: usize) -> bool {
    UNITS[unit].split(' ').next().is_some_and(|name| WordList("second hour week year kilogram kilometre").has(name))
}

/// Is the field in this unit? None where neither its name nor its cells say.
pub fn is_in_unit(field: &Facts, unit: usize) -> Option<bool> {
    let mut words = field.column.as_ref().map(|at| names::words(&at.column)).unwrap_or_default();
    if let Unit::Named(word) = &field.unit {
        words = vec![word.clone()];
    }
    let mut words: Vec<String> =
        words.iter().map(|word| if word == "yrs" { "yr".into() } else { names::singular(word) }).collect();
    if WordList("age experience education schooling").has_any(&words)
        && !words.iter().any(|word| word == "day" || word == "month")
    {
        words.push("year".into());
    }
    if WordList("sodium cholesterol caffeine").has_any(&words) && !WordList("g gram").has_any(&words) {
        words.push("milligram".into());
    }
    let stated: Vec<usize> = (0..UNITS.len()).filter(|place| WordList(UNITS[*place]).has_any(&words)).collect();
    (!stated.is_empty()).then(|| stated.contains(&unit))
}
