//! Decides which columns are masked, from their values and their names.

use std::net::IpAddr;

use itertools::Itertools;
use vouch_query::gate::mask_by_name;
use vouch_query::names::{WordList, words};
use vouch_query::{Cells, FrameColumn, Mask, Type};

use super::patterns::{self, Care, digits, is_card};

/// Enough distinct values to judge a column by. Every result is swept for what they miss.
const TEXTS_READ: usize = 2_000;
/// A column of numbers is all of one kind, which a few show.
const NUMBERS_READ: usize = 50;
/// Up to this many values, each repeated, are categories.
const FEW_VALUES: usize = 12;
/// Longer values are prose about the thing that the column is named for.
const LONGEST_VALUE: usize = 200;
/// One long id in ten passes a card's checksum, so it takes several, and most of the column.
const FEWEST_CARDS: usize = 3;
/// Titles and product names now and then read like an address, so it takes one value in this many.
const VALUES_PER_ADDRESS: usize = 50;

/// These also stand for other things, so the values must be addresses.
const IP: WordList = WordList("ip ipv");

pub(super) fn names_an_id(name: &str) -> bool {
    const IDS: WordList = WordList(
        "id sku code isbn ean upc gtin imei serial part invoice order tracking ticket ref reference \
         version build release firmware",
    );
    const NUMBER: WordList = WordList("number num no nbr");
    words(name).iter().rev().find(|word| !NUMBER.has(word)).is_some_and(|word| IDS.has(word))
        && mask_by_name(name).is_none()
}

pub(super) fn mask_of(column: &FrameColumn) -> Option<Mask> {
    if !matches!(column.ty, Type::Text | Type::Other | Type::Integer | Type::Decimal) {
        return None;
    }
    let name = &column.source.column;
    let named = mask_by_name(name);
    let (values, is_few) = match &column.cells {
        Cells::Labels { codes, labels } => {
            let values = spread(labels, TEXTS_READ).map(|label| label.to_string().trim().to_owned());
            let filled = || codes.iter().filter(|code| (**code as usize) < labels.len()).count();
            (
                values.filter(|value| !value.is_empty()).collect_vec(),
                labels.len() <= FEW_VALUES && 2 * labels.len() <= filled(),
            )
        }
        Cells::Numbers(numbers) => {
            // Unless the name hints at something, only a number as long as a card's can matter.
            let numbers = numbers.iter().filter(|number| !number.is_nan()).take(NUMBERS_READ);
            if numbers.clone().any(|number| number.fract() != 0.0 || *number < if named.is_some() { 0.0 } else { 1e12 })
            {
                return None;
            }
            (numbers.map(f64::to_string).collect(), false)
        }
    };
    if values.is_empty() {
        // The rows that were not read may hold some.
        return named.filter(|_| column.ty == Type::Text);
    }
    let most = |fits: &dyn Fn(&str) -> bool| 2 * values.iter().filter(|value| fits(value)).count() >= values.len();
    let is_number = column.ty.is_number();
    if let Some(mask) = named.filter(|_| column.ty != Type::Other) {
        let by_name_alone = !is_number
            && !is_few
            && !IP.has_any(&words(name))
            && (matches!(mask, Mask::Email | Mask::Address) || (mask == Mask::Secret && is_plainly_secret(name)));
        let fits = |value: &str| bears_out(mask, value, is_number, name) || (by_name_alone && is_any_value(value));
        if most(&fits) && (!is_number || mask == Mask::Secret || has_even_length(&values)) {
            return Some(mask);
        }
    }
    let is_bare_card = |value: &&String| value.bytes().all(|byte| byte.is_ascii_digit()) && is_card(value);
    let cards = values.iter().filter(is_bare_card).unique().count();
    if cards >= FEWEST_CARDS && 2 * values.iter().filter(is_bare_card).count() > values.len() {
        return Some(Mask::Card);
    }
    if is_number {
        return None;
    }
    by_content(&values, if names_an_id(name) { Care::AmongIds } else { Care::Plain })
        .or_else(|| named.filter(|_| column.ty == Type::Other))
}

fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}

fn by_content(values: &[String], care: Care) -> Option<Mask> {
    let (mut whole, mut addresses, mut has_other) = (Vec::new(), 0, false);
    for value in values {
        let found = patterns::find(value, care);
        match &found[..] {
            [(part, mask)] if part.len() == value.len() => whole.push(*mask),
            // A town and a postcode may follow the street.
            [(part, Mask::Address)] if part.start == 0 && value[part.end..].split(' ').count() <= 7 => {
                whole.push(Mask::Address);
            }
            _ => {}
        }
        addresses += usize::from(found.iter().any(|(_, mask)| *mask == Mask::Address));
        has_other |= found.iter().any(|(_, mask)| *mask != Mask::Address);
    }
    if 2 * whole.len() >= values.len() {
        let counts = whole.iter().counts();
        return whole.iter().max_by_key(|mask| counts[mask]).copied();
    }
    (has_other || addresses * VALUES_PER_ADDRESS >= values.len()).then_some(Mask::FreeText)
}

/// `token`, `salt` and `pin` are also ordinary words.
fn is_plainly_secret(name: &str) -> bool {
    let parts = ["passw", "passphrase", "passcode", "pwd", "secret", "key", "answer", "credential"];
    parts.iter().any(|part| name.to_lowercase().contains(part))
}

fn is_any_value(value: &str) -> bool {
    const FLAGS: WordList = WordList("yes no y n true false t f 0 1 none null unknown");
    value.len() <= LONGEST_VALUE && !FLAGS.has(&value.to_lowercase())
}

/// Phone and identity numbers are of about one length. Amounts and counts are not.
fn has_even_length(values: &[String]) -> bool {
    let lengths = values.iter().map(String::len).sorted().collect_vec();
    lengths[lengths.len() * 9 / 10] - lengths[lengths.len() / 10] <= 2
}

/// Could this be a value of the kind that its column's name suggests?
fn bears_out(mask: Mask, value: &str, is_number: bool, name: &str) -> bool {
    let digits = digits(value);
    let letters = value.chars().filter(|c| c.is_alphabetic()).count();
    let is_moment = || value.get(..10).is_some_and(|day| day.parse::<chrono::NaiveDate>().is_ok());
    match mask {
        Mask::Email => value.contains('@') && value.split(' ').count() <= 4,
        Mask::Phone => (7..=20).contains(&digits) && letters <= 6 && !is_moment(),
        Mask::Address if value.parse::<IpAddr>().is_ok() => true,
        Mask::Address if IP.has_any(&words(name)) => false,
        Mask::Address => digits > 0 && letters >= 4 && value.contains(' ') && value.len() <= LONGEST_VALUE,
        Mask::NationalId => (6..=18).contains(&digits) && letters <= digits + 2 || (value.len() == 10 && digits == 4),
        Mask::Card => (12..=19).contains(&digits) && letters == 0,
        Mask::BankAccount => digits >= 6 && (digits >= 8 || !name.to_lowercase().starts_with("acc")),
        Mask::Secret if digits == value.len() => {
            let is_code = WordList("pin cvv cvv2 cvc otp totp security").has_any(&words(name));
            digits >= 3 && (is_code || (digits >= 4 && is_plainly_secret(name)) || (!is_number && digits >= 16))
        }
        Mask::Secret => !value.contains(' ') && (value.len() >= 20 || (value.len() >= 6 && digits > 0)),
        Mask::FreeText | Mask::Requested => false,
    }
}
