//! Numbers as people write them: `1.234,50`, `($10.00)`, `12%`, `5 kg`.

use serde::Deserialize;
use vouch_query::Unit;

use super::form::{Parsed, Quirks, Scalar};

/// A float keeps this many digits. A longer whole number is an id.
pub(super) const MOST_DIGITS: usize = 15;
/// After a plus sign, this many digits are a phone number.
const PHONE_DIGITS: usize = 8;

const CURRENCY_SIGNS: &str = "$€£¥￥₹₩₽₺₪₫₴₦฿₱";
const CURRENCY_NAMES: [&str; 30] = [
    "US$", "A$", "C$", "CA$", "AU$", "NZ$", "HK$", "S$", "R$", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD",
    "CNY", "INR", "BRL", "MXN", "SEK", "NOK", "DKK", "PLN", "CZK", "ZAR", "kr", "zł", "Kč",
];
const MEASURES: [&str; 35] = [
    "kg", "g", "mg", "t", "lb", "lbs", "oz", "km", "m", "cm", "mm", "mi", "ft", "l", "L", "ml", "m²", "m³", "km/h",
    "mph", "kWh", "kW", "°C", "°F", "ms", "s", "sec", "min", "h", "hours", "days", "months", "years", "pcs", "units",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum DecimalMark {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl DecimalMark {
    /// The mark itself, and the one that then separates thousands.
    fn signs(self) -> (char, char) {
        match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        }
    }
}

pub(crate) fn is_unit(text: &str) -> bool {
    text == "%" || is_currency(text) || MEASURES.contains(&text)
}

fn is_currency(text: &str) -> bool {
    (text.chars().count() == 1 && CURRENCY_SIGNS.contains(text)) || CURRENCY_NAMES.contains(&text)
}

pub(crate) fn unit(text: &str) -> Unit {
    match text {
        "" => Unit::Plain,
        "%" => Unit::Percent,
        _ if is_currency(text) => Unit::Currency(text.into()),
        _ => Unit::Named(text.into()),
    }
}

#[inline]
pub(super) fn read(text: &str, mark: DecimalMark) -> Option<Parsed<'_>> {
    read_plain(text, mark).map(Parsed::new).or_else(|| read_decorated(text, mark))
}

/// Nearly every number is a few digits with perhaps a minus and a point. Such a one is exact after one division.
#[inline]
fn read_plain(text: &str, mark: DecimalMark) -> Option<Scalar> {
    const POWERS_OF_TEN: [f64; MOST_DIGITS] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (sign, digits) = match text.as_bytes() {
        [b'-', rest @ ..] => (-1, rest),
        all => (1, all),
    };
    if digits.len() > MOST_DIGITS || matches!(digits, [] | [b'.'] | [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    let (mut whole, mut decimals) = (0_i64, None);
    for (at, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
            b'.' if mark == DecimalMark::Point && decimals.is_none() => decimals = Some(digits.len() - at - 1),
            _ => return None,
        }
    }
    match decimals {
        None => Some(Scalar::Narrow(sign * whole)),
        Some(decimals) => Scalar::number((sign * whole) as f64 / POWERS_OF_TEN[decimals]),
    }
}

fn read_decorated(text: &str, mark: DecimalMark) -> Option<Parsed<'_>> {
    let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let text = bracketed.unwrap_or(text);
    let (first, last) = (text.find(|c| digit(c).is_some())?, text.rmatch_indices(|c| digit(c).is_some()).next()?);
    let start = text[..first].strip_suffix(mark.signs().0).map_or(first, str::len);
    let end = last.0 + last.1.len();
    let (before, after) = (Margin::of(&text[..start])?, Margin::of(&text[end..])?);

    let mut quirks = Quirks::NONE;
    let digits = normalise(&text[start..end], mark, &mut quirks)?;
    let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_code =
        is_whole && (digits.len() > MOST_DIGITS || (before.sign == Some('+') && digits.len() >= PHONE_DIGITS));
    // With no space before it, one letter may as well be a multiplier or part of a name: 5m, 1990s.
    let is_suffix = after.unit.len() == 1 && text[end..].starts_with(char::is_alphabetic);
    let signs = [before.sign.is_some(), after.sign.is_some(), bracketed.is_some()];
    let sound_margins = (before.unit.is_empty() || (after.unit.is_empty() && !MEASURES.contains(&before.unit)))
        && after.sign != Some('+')
        && signs.iter().filter(|present| **present).count() <= 1;
    if is_code || is_suffix || !sound_margins {
        return None;
    }
    if bracketed.is_some() || after.sign.is_some() {
        quirks.add(Quirks::ACCOUNTING_NEGATIVE);
    }
    let size: f64 = digits.parse().ok()?;
    let is_negative = before.sign == Some('-') || quirks.has(Quirks::ACCOUNTING_NEGATIVE);
    let unit = if before.unit.is_empty() { after.unit } else { before.unit };
    Some(Parsed { value: Scalar::number(if is_negative { -size } else { size })?, unit, quirks })
}

/// What stands on one side of the digits.
struct Margin<'a> {
    sign: Option<char>,
    unit: &'a str,
}

impl<'a> Margin<'a> {
    fn of(text: &'a str) -> Option<Self> {
        const SIGNS: [char; 5] = ['+', '-', '−', '–', '－'];
        let text = text.trim();
        let signed = text.strip_prefix(SIGNS).or_else(|| text.strip_suffix(SIGNS));
        let unit = signed.unwrap_or(text).trim();
        let sign = signed.map(|_| if text.contains('+') { '+' } else { '-' });
        (unit.is_empty() || is_unit(unit)).then_some(Self { sign, unit })
    }
}

/// The digits as Rust reads them, if the marks among them stand where marks can.
fn normalise(text: &str, mark: DecimalMark, quirks: &mut Quirks) -> Option<String> {
    let (decimal, thousands) = mark.signs();
    let (mantissa, exponent) = text.split_once(['e', 'E']).map_or((text, None), |(a, b)| (a, Some(b)));
    let (whole, fraction) = mantissa.split_once([decimal, '．']).map_or((mantissa, None), |(a, b)| (a, Some(b)));
    // 12E3 is more often a code than a number. Programs write 1.2E4 or 12e+03.
    if fraction.is_none() && exponent.is_some_and(|exponent| !exponent.starts_with(['+', '-'])) {
        return None;
    }
    let mut digits = String::with_capacity(text.len());
    let (mut groups, mut previous, mut length) = (0, 0, 0);
    for c in whole.chars() {
        if let Some(digit) = digit(c) {
            digits.push(digit);
            length += 1;
            continue;
        }
        // Lakhs and crores are grouped in twos: 12,34,567.
        let fits =
            length == 3 || (groups == 0 && length > 0 && length < 3) || (length == 2 && c == ',' && previous < 3);
        if !fits || !(c == thousands || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')) {
            return None;
        }
        (groups, previous, length) = (groups + 1, length, 0);
    }
    if (groups > 0 && length != 3) || (digits.len() > 1 && digits.starts_with('0')) {
        return None;
    }
    if groups > 0 {
        quirks.add(Quirks::THOUSANDS);
    }
    if let Some(fraction) = fraction {
        digits.push('.');
        for c in fraction.chars() {
            digits.push(digit(c)?);
        }
        if mark == DecimalMark::Comma {
            quirks.add(Quirks::DECIMAL_COMMA);
        }
    }
    if let Some(exponent) = exponent {
        digits.extend(["e", exponent]);
    }
    Some(digits)
}

/// East Asian keyboards type digits in full width.
fn digit(c: char) -> Option<char> {
    match c {
        '0'..='9' => Some(c),
        '０'..='９' => char::from_digit(c as u32 - '０' as u32, 10),
        _ => None,
    }
}
