//! Reads the numbers in a sentence, however they are spelled, and says which cells round to one.

use std::ops::Range;

use super::hedges::{MARKS, read_hedge};
use super::lean::{self, Lean};
use super::text::{Around, Kind, Token, Words, place_in};

/// How far a hedged or spelled-out figure may be from its cell.
const HEDGE_SLACK: f64 = 0.1;
/// "More than half", "over 20%" and "well over 150" promise less than "over 62%" does.
const WIDE_SLACK: f64 = 0.3;
/// "About" always allows this much, however many digits follow it.
const LEAST_SLACK: f64 = 0.02;
/// Below this, the zeros that end a count are digits like any other: 790 orders are not 786.
const ROUND_COUNTS_FROM: f64 = 10_000.0;
const ROUND_AMOUNTS_FROM: f64 = 1_000.0;

const UNITS: Words = Words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen \
     eighteen nineteen",
);
const TENS: Words = Words("twenty thirty forty fifty sixty seventy eighty ninety");
const ORDINALS: Words = Words("first second third fourth fifth sixth seventh eighth ninth tenth");
const CURRENCY_CODES: Words = Words("usd eur gbp jpy cad aud chf inr");
const CURRENCY_NAMES: Words = Words("dollars dollar euros euro yen rupees");
/// After one of these, "half" is a part of a period or a list.
const NAMES_A_HALF: Words = Words("first second latter last top bottom upper lower back the each other either");
const FOLLOWS_A_FRACTION: Words = Words("higher lower more less fewer larger smaller came come went go");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Money,
    Percent,
    Points,
    Times,
    /// `a third`, `one in five`.
    Fraction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hedge {
    None,
    About,
    Nearly,
    Over,
    Under,
}

#[derive(Clone, Debug)]
pub struct Amount {
    pub tokens: Range<usize>,
    /// Where it starts, with its hedge.
    pub start: usize,
    /// Without its sign. 18 for `18%`, and 0.25 for `a quarter`.
    pub size: f64,
    /// The place value of its last digit.
    step: f64,
    pub form: Form,
    /// -1 or 1 where a sign is written.
    pub sign: Option<f64>,
    pub hedge: Hedge,
    pub is_spelled: bool,
    /// What `K` or `million` multiplied it by.
    magnitude: f64,
    /// "Well over" promises less than "over" does.
    pub is_emphatic: bool,
    /// "Just over" promises more than "over" does.
    pub is_tight: bool,
    /// It follows a verb such as "exceeded", and so is a mark that was passed, by however much.
    pub is_mark: bool,
    /// 1 for "5% higher" and "raises it by 5%", and -1 for their opposites.
    pub shift: Option<f64>,
    /// The word after it.
    pub unit: String,
}

impl Amount {
    pub fn span(&self) -> Range<usize> {
        self.start..self.tokens.end
    }

    pub fn bytes(&self, tokens: &[Token]) -> Range<usize> {
        tokens[self.tokens.start].bytes.start..tokens[self.tokens.end - 1].bytes.end
    }

    /// The currency symbol that it is written with.
    pub fn symbol<'t>(&self, tokens: &'t [Token]) -> &'t str {
        let marks = tokens[self.tokens.clone()].iter().filter(|token| token.kind == Kind::Mark);
        marks.map(|token| token.word.as_str()).find(|word| is_currency(word)).unwrap_or_default()
    }

    pub fn is_share(&self) -> bool {
        matches!(self.form, Form::Percent | Form::Points | Form::Fraction)
    }

    /// Could it count things?
    pub fn is_whole(&self) -> bool {
        matches!(self.form, Form::Plain | Form::Times) && self.size.fract() == 0.0
    }

    /// Is it exactly this constant? `20%` is both 20 and 0.2.
    pub fn equals(&self, constant: f64) -> bool {
        let same = |size: f64| (size - constant.abs()).abs() <= 1e-9 * size;
        same(self.size) || (self.form == Form::Percent && same(self.size / 100.0))
    }

    /// Does a size, in this amount's own scale, round to it?
    pub fn fits(&self, size: f64) -> bool {
        let off = size - self.size;
        let noise = 1e-9 * self.size.max(self.step);
        let is_vague = self.form == Form::Fraction || (self.is_spelled && self.form == Form::Times);
        let slack = |share: f64| share * self.size.max(size) + noise;
        let is_round =
            self.size >= 10.0 * self.step && self.size < 10.0 * self.roundness() && off.abs() < self.roundness() / 2.0;
        // "Nearly 90" may be 84, and "nearly 88" may not.
        let close = if is_vague {
            slack(HEDGE_SLACK)
        } else {
            (self.looseness() / 0.75).clamp(slack(LEAST_SLACK), slack(HEDGE_SLACK))
        };
        let one_sided = match self.is_tight {
            true if is_vague => slack(1.5 * HEDGE_SLACK),
            true => close,
            false => slack(if is_vague || is_round || self.is_emphatic { WIDE_SLACK } else { HEDGE_SLACK }),
        };
        let reach = if self.is_tight { self.step / 2.0 } else { self.step };
        let rounds = off.abs() <= self.last_place(size) / 2.0 + noise;
        match self.hedge {
            Hedge::None | Hedge::About if is_vague => off.abs() <= HEDGE_SLACK * self.size + noise,
            Hedge::None => rounds,
            Hedge::About => rounds || off.abs() <= self.looseness().clamp(slack(LEAST_SLACK), slack(HEDGE_SLACK)),
            Hedge::Nearly => off <= noise && (-off <= close || (rounds && !is_vague)),
            Hedge::Over => off >= -noise && (off <= one_sided || (off < reach && self.size >= 1.0 && !is_vague)),
            Hedge::Under => off <= noise && (-off <= one_sided || (-off < reach && !is_vague && self.magnitude <= 1.0)),
        }
    }

    /// Has it two digits at most, but for zeros? A bound is such a number, and any other is meant as a value.
    pub fn is_round(&self) -> bool {
        self.size < 100.0 * self.roundness() && !self.is_tight
    }

    /// The place value of the last digit that is not zero.
    fn roundness(&self) -> f64 {
        let mut place = self.step;
        while place * 10.0 <= self.size && (self.size / place).round() % 10.0 == 0.0 {
            place *= 10.0;
        }
        place
    }

    /// Final zeros may stand for rounding, so long as two digits are left.
    fn last_place(&self, cell: f64) -> f64 {
        let least = if cell.fract() == 0.0 { ROUND_COUNTS_FROM } else { ROUND_AMOUNTS_FROM };
        if self.size < least || self.step < self.magnitude {
            return self.step;
        }
        self.roundness().min(10_f64.powf(self.size.log10().floor() - 1.0)).max(self.step)
    }

    /// "About 600" is looser than "about 640", and "about 65" may be a step of five.
    fn looseness(&self) -> f64 {
        let place = self.roundness();
        place * if (self.size / place).round() % 5.0 == 0.0 { 2.5 } else { 0.75 }
    }

    fn scale(&mut self, by: f64) {
        self.size *= by;
        self.step *= by;
        self.magnitude *= by;
    }
}

/// The amounts among the tokens that are not `taken`.
pub fn amounts(tokens: &[Token], taken: &[bool]) -> Vec<Amount> {
    let mut found: Vec<Amount> = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let amount = if taken[at] { None } else { fraction(tokens, at).or_else(|| number(tokens, at)) };
        let Some(mut amount) = amount else {
            at += 1;
            continue;
        };
        let floor = found.last().map_or(0, |last| last.tokens.end);
        read_prefix(tokens, floor, &mut amount);
        read_hedge(tokens, &mut amount);
        amount.start = amount.start.max(floor);
        amount.unit = tokens.word(amount.tokens.end).into();
        amount.shift = shift(tokens, floor, &amount);
        if let Some(last) = found.last_mut() {
            share_units(tokens, last, &mut amount);
        }
        at = amount.tokens.end;
        found.push(amount);
    }
    found
}

fn shift(tokens: &[Token], floor: usize, amount: &Amount) -> Option<f64> {
    match lean::comparative(tokens, amount.tokens.end) {
        Some((Lean::More, _)) => Some(1.0),
        Some((Lean::Less, _)) => Some(-1.0),
        _ if tokens.before(amount.start, 1) == "by" => {
            let words = (floor..amount.start)
                .rev()
                .take_while(|&at| tokens[at].kind != Kind::Mark || tokens.is_joined(at + 1) || at + 2 == amount.start);
            words.filter(|&at| !lean::is_idiom(tokens, at)).find_map(|at| lean::movement(tokens.word(at)))
        }
        _ => lean::movement(&amount.unit),
    }
}

/// `third` and `3rd`, with the place after it.
pub fn ordinal(tokens: &[Token], at: usize) -> Option<(usize, usize)> {
    if tokens.is_joined(at + 1) && Words("st nd rd th").has(tokens.word(at + 1)) {
        return Some((tokens[at].number()? as usize, at + 2));
    }
    place_in(ORDINALS, tokens.word(at)).map(|place| (place + 1, at + 1))
}

/// A number in digits or in words, with the place after it.
pub fn cardinal(tokens: &[Token], at: usize) -> Option<(f64, usize)> {
    if let Some(number) = tokens.get(at)?.number() {
        return Some((number, at + 1));
    }
    if let Some(tens) = place_in(TENS, tokens.word(at)) {
        let next = past_hyphen(tokens, at + 1);
        let units = place_in(UNITS, tokens.word(next)).filter(|units| (1..10).contains(units));
        return Some(((20 + 10 * tens + units.unwrap_or(0)) as f64, if units.is_some() { next + 1 } else { at + 1 }));
    }
    place_in(UNITS, tokens.word(at)).map(|units| (units as f64, at + 1))
}

pub fn past_hyphen(tokens: &[Token], at: usize) -> usize {
    at + usize::from(tokens.word(at) == "-" && tokens.is_joined(at))
}

fn bare(tokens: Range<usize>, size: f64, form: Form, is_spelled: bool) -> Amount {
    let (start, hedge) = (tokens.start, Hedge::None);
    Amount {
        tokens,
        start,
        size,
        step: 1.0,
        form,
        sign: None,
        hedge,
        is_spelled,
        magnitude: 1.0,
        is_emphatic: false,
        is_tight: false,
        is_mark: false,
        shift: None,
        unit: String::new(),
    }
}

fn magnitude(word: &str, is_joined: bool) -> Option<f64> {
    match word {
        "hundred" => Some(1e2),
        "dozen" => Some(12.0),
        "thousand" | "k" => Some(1e3),
        "million" | "mn" | "mln" => Some(1e6),
        "billion" | "bn" => Some(1e9),
        "trillion" | "tn" => Some(1e12),
        "m" | "mm" if is_joined => Some(1e6),
        "b" if is_joined => Some(1e9),
        "t" if is_joined => Some(1e12),
        _ => None,
    }
}

/// `half`, `two thirds`, `one in five`, `twice`.
fn fraction(tokens: &[Token], at: usize) -> Option<Amount> {
    let spelled = |end, size, form| Some(bare(at..end, size, form, true));
    let next = past_hyphen(tokens, at + 1);
    let is_compound = next > at + 1 || Words("down check counting counted digits digit").has(tokens.word(next));
    match tokens.word(at) {
        "half" if tokens.word(at + 1) == "a" && magnitude(tokens.word(at + 2), false).is_some() => {
            let mut amount = Amount { step: 0.1, ..bare(at..at + 3, 0.5, Form::Plain, true) };
            amount.scale(magnitude(tokens.word(at + 2), false)?);
            return Some(amount);
        }
        "half" if tokens.word(at + 1) == "a" && Words("percent point percentage").has(tokens.word(at + 2)) => {
            let form = if tokens.word(at + 2) == "percent" { Form::Percent } else { Form::Points };
            return Some(Amount { step: 0.2, ..bare(at..at + 3, 0.5, form, true) });
        }
        "half" if is_compound || NAMES_A_HALF.has(tokens.lead_in(at, Words("-"))) => return None,
        "half" | "halved" | "halves" => return spelled(at + 1, 0.5, Form::Fraction),
        "twice" | "double" | "doubled" | "doubles" | "doubling" | "twofold" if !is_compound => {
            return spelled(at + 1, 2.0, Form::Times);
        }
        "triple" | "tripled" | "triples" | "tripling" | "threefold" if !is_compound => {
            return spelled(at + 1, 3.0, Form::Times);
        }
        "quadruple" | "quadrupled" => return spelled(at + 1, 4.0, Form::Times),
        word => {
            if let Some(times) = word.strip_suffix("fold").and_then(|count| place_in(UNITS, count)) {
                return spelled(at + 1, times as f64, Form::Times);
            }
        }
    }
    let is_article = Words("a an").has(tokens.word(at));
    let (parts, end) = if is_article { (1.0, at + 1) } else { cardinal(tokens, at)? };
    let next = past_hyphen(tokens, end);
    let name = tokens.word(next).trim_end_matches('s');
    let whole = if name == "quarter" { Some(3) } else { place_in(ORDINALS, name).filter(|place| *place > 1) };
    if let Some(whole) = whole.map(|place| place as f64 + 1.0).filter(|whole| parts < *whole) {
        // "A quarter of a million".
        if let Some(by) = magnitude(tokens.word(next + 3), false).filter(|_| tokens.word(next + 2) == "a") {
            let mut amount = Amount { step: 0.05, ..bare(at..next + 4, parts / whole, Form::Plain, true) };
            amount.scale(by);
            return Some(amount);
        }
        let after = tokens.get(next + 1);
        let names_a_thing = after.is_some_and(|after| after.is_content() && !FOLLOWS_A_FRACTION.has(&after.word));
        let is_period = name == "quarter"
            && (parts == 2.0 || Words("first last past next for in the").has(tokens.before(at, 1)))
            && tokens.word(next + 1) != "of";
        let is_rate = is_article && at > 0 && tokens[at.saturating_sub(2)..at].iter().any(|t| t.kind == Kind::Number);
        let counts_periods = Words("first last").has(tokens.before(at, 1)) || tokens[at].kind == Kind::Number;
        let is_fraction = !(names_a_thing && is_article || is_period || counts_periods || is_rate && name == "quarter");
        return if is_fraction { spelled(next + 1, parts / whole, Form::Fraction) } else { None };
    }
    let is_spelled = tokens[at].kind == Kind::Word;
    // "One loan in six".
    let has_noun = is_spelled
        && tokens.get(next).is_some_and(Token::is_content)
        && tokens.word(next + 1) == "in"
        && tokens.get(next + 2).is_some_and(|it| it.kind == Kind::Word);
    let next = next + usize::from(has_noun && !tokens.word(next).starts_with("time"));
    let mut link = match (tokens.word(next), tokens.word(next + 1)) {
        ("in", _) => past_hyphen(tokens, next + 1),
        ("out", "of") if is_spelled || tokens.word(next + 2) == "every" => next + 2,
        ("of", "every") => next + 1,
        _ => return None,
    };
    link += usize::from(tokens.word(link) == "every");
    let (whole, end) = cardinal(tokens, link)?;
    let is_odds =
        !is_article && parts.fract() == 0.0 && parts < whole && parts < 10.0 && !(1900.0..2100.0).contains(&whole);
    is_odds.then(|| bare(at..end, parts / whole, Form::Fraction, is_spelled))
}

fn number(tokens: &[Token], at: usize) -> Option<Amount> {
    let token = &tokens[at];
    let is_article = token.word == "a" || (token.word == "the" && tokens.holds(at + 2..at + 5, MARKS));
    let is_one_of = is_article && Words("hundred thousand million billion dozen").has(tokens.word(at + 1));
    let (size, mut end) = if is_one_of { (1.0, at + 1) } else { cardinal(tokens, at)? };
    if token.kind == Kind::Number && ordinal(tokens, at).is_some() {
        return None;
    }
    let mut amount = bare(at..end, size, Form::Plain, token.kind == Kind::Word);
    if token.kind == Kind::Number {
        let (digits, exponent) = token.word.split_once('e').unwrap_or((&token.word, "0"));
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        amount.step = 10_f64.powf(exponent.parse().unwrap_or(0.0) - decimals as f64);
    }
    let has_symbol = is_currency(tokens.before(at, 1));
    while let Some(by) = magnitude(tokens.word(end), tokens.is_joined(end) || has_symbol) {
        // Without a currency, `5mm` is a length.
        if tokens.word(end) == "mm" && !has_symbol {
            break;
        }
        amount.scale(by);
        end += 1;
    }
    if amount.is_spelled && amount.magnitude > 1.0 {
        amount.step /= 10.0;
    }
    let next = past_hyphen(tokens, end);
    let after = past_hyphen(tokens, next + 1);
    (amount.form, end) = match (tokens.word(next), tokens.word(after)) {
        ("percentage" | "percent" | "%", "points" | "point" | "pts") => (Form::Points, after + 1),
        ("basis", "points" | "point") => {
            amount.scale(0.01);
            (Form::Points, after + 1)
        }
        ("per", "cent") => (Form::Percent, after + 1),
        ("%" | "percent" | "pct", _) => (Form::Percent, next + 1),
        ("points" | "point" | "pp" | "pts" | "ppt", _) => (Form::Points, next + 1),
        ("times" | "×" | "fold", _) => (Form::Times, next + 1),
        ("x", _) if tokens.is_joined(next) => (Form::Times, next + 1),
        ("cents" | "cent" | "¢", _) => {
            amount.scale(0.01);
            (Form::Money, next + 1)
        }
        (word, _) if CURRENCY_NAMES.has(word) || CURRENCY_CODES.has(word) => (Form::Money, next + 1),
        _ => (Form::Plain, end),
    };
    amount.tokens.end = end;
    // "One" is a pronoun far more often than a count.
    let is_pronoun = token.word == "one" && amount.form == Form::Plain && amount.magnitude == 1.0;
    let is_bound = tokens.before(at, 1) == "than" && tokens.get(end).is_some_and(Token::is_content);
    let is_count = (Words("only just exactly").has(tokens.before(at, 1)) && tokens.word(end) != "of") || is_bound;
    (amount.size.is_finite() && (!is_pronoun || is_count)).then_some(amount)
}

fn is_currency(word: &str) -> bool {
    Words("$ € £ ¥ ₹ ₩ ₽ ₺ ₪ ₫ ₦ ฿").has(word) || CURRENCY_CODES.has(word)
}

/// A currency and a sign, in either order.
fn read_prefix(tokens: &[Token], floor: usize, amount: &mut Amount) {
    while amount.tokens.start > floor {
        let at = amount.tokens.start - 1;
        let stands_apart = !tokens.is_joined(at) || (tokens[at - 1].kind == Kind::Mark && at > floor);
        match tokens.word(at) {
            word if is_currency(word) && amount.form == Form::Plain => amount.form = Form::Money,
            "-" if stands_apart && tokens.is_joined(at + 1) => amount.sign = Some(-1.0),
            "+" if stands_apart && tokens.is_joined(at + 1) => amount.sign = Some(1.0),
            "minus" | "negative" if at > floor || floor == 0 => amount.sign = Some(-1.0),
            _ => break,
        }
        amount.tokens.start = at;
    }
    amount.start = amount.tokens.start;
}

/// The ends of a range share their units: `12–18%`, `$1.2 to 1.5 million`.
fn share_units(tokens: &[Token], first: &mut Amount, second: &mut Amount) {
    let is_range = second.start == first.tokens.end + 1
        && match tokens.word(first.tokens.end) {
            "-" | "to" => true,
            "and" => Words("between of").has(tokens.before(first.start, 1)),
            _ => false,
        };
    if !is_range {
        return;
    }
    if !first.is_share()
        && first.magnitude == 1.0
        && second.magnitude > 1.0
        && first.size * second.magnitude <= second.size
    {
        first.scale(second.magnitude);
    }
    match (first.form, second.form) {
        (Form::Plain, Form::Percent | Form::Points | Form::Times) => first.form = second.form,
        (Form::Money, Form::Plain) if tokens.word(first.tokens.end) == "-" => second.form = Form::Money,
        _ => {}
    }
    if second.hedge == Hedge::None && first.hedge == Hedge::About {
        second.hedge = Hedge::About;
    }
}
