//! Numbers as a person would write them.

use vouch_query::{Unit, Value};

/// Amounts that differ by less than this share of their size are the same to a reader.
const LEAST_SPAN: f64 = 1e-5;

/// A number for a sentence: about three significant digits, and whole numbers in full below a million.
pub fn in_prose(number: f64, unit: &Unit) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    let size = number.abs();
    let digits = match unit {
        Unit::Label => return number.to_string(),
        Unit::Share => format!("{}%", hundredths(size * 100.0)),
        Unit::Percent => format!("{}%", hundredths(size)),
        Unit::Points => with_word(&hundredths(size * 100.0), "points"),
        Unit::Times => format!("{} times", rounded(size, if size < 10.0 { 1 } else { 0 })),
        Unit::Currency(symbol) if size < 100.0 && size.fract() != 0.0 && size >= 0.1 => format!("{symbol}{size:.2}"),
        Unit::Currency(symbol) => format!("{symbol}{}", amount(size)),
        Unit::Named(word) => with_word(&amount(size), word),
        Unit::Plain | Unit::Count => amount(size),
    };
    format!("{sign}{digits}")
}

/// One of some amounts that run from `low` to `high`, with the decimals that it takes to tell those two apart.
pub fn in_prose_between(number: f64, (low, high): (f64, f64), unit: &Unit) -> String {
    let (span, size) = (high - low, low.abs().max(high.abs()));
    if in_prose(low, unit) != in_prose(high, unit) || span <= LEAST_SPAN * size {
        return in_prose(number, unit);
    }
    let digits = grouped(number.abs(), (-span.log10()).ceil().max(0.0) as usize);
    let sign = if number < 0.0 { "-" } else { "" };
    match unit {
        Unit::Plain => format!("{sign}{digits}"),
        Unit::Currency(symbol) => format!("{sign}{symbol}{digits}"),
        Unit::Named(word) => format!("{sign}{}", with_word(&digits, word)),
        _ => in_prose(number, unit),
    }
}

/// Any cell for a sentence.
pub fn cell_in_prose(value: &Value, unit: &Unit) -> String {
    match value.as_f64() {
        Some(number) if *unit != Unit::Label => in_prose(number, unit),
        _ => value.to_string(),
    }
}

/// `number` with thousands marks and exactly `decimals` decimals.
pub fn grouped(number: f64, decimals: usize) -> String {
    let text = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let is_zero = text.chars().all(|c| c == '0' || c == '.');
    let mut out = String::from(if number < 0.0 && !is_zero { "-" } else { "" });
    for (at, digit) in whole.chars().enumerate() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
    out + fraction
}

fn rounded(size: f64, decimals: usize) -> String {
    let text = grouped(size, decimals);
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

fn significant(size: f64, digits: i32) -> String {
    if size > 0.0 && size < 1e-9 {
        return format!("{size:.1e}");
    }
    // A sum's last bits turn on the order of its rows, and must not decide which way a half is rounded.
    let size = format!("{size:.11e}").parse().unwrap_or(size);
    let whole_digits = if size > 0.0 { size.log10().floor() as i32 + 1 } else { digits };
    rounded(size, (digits - whole_digits).clamp(0, 12) as usize)
}

fn amount(size: f64) -> String {
    let large = [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")].into_iter().find(|(scale, _)| size >= *scale);
    match large {
        Some((scale, word)) => format!("{} {word}", significant(size / scale, 3)),
        None => significant(size, if size < 1.0 { 2 } else { 3 }),
    }
}

/// A percentage never rounds to 0 or 100 unless it is that.
fn hundredths(size: f64) -> String {
    let short_of_all = 100.0 - size;
    if short_of_all > 1e-9 && short_of_all < 1.0 {
        rounded(size, (-short_of_all.log10()).ceil().max(1.0) as usize)
    } else {
        significant(size, 2)
    }
}

fn with_word(digits: &str, word: &str) -> String {
    let singular = word.strip_suffix('s').filter(|stem| digits == "1" && stem.len() > 2);
    format!("{digits} {}", singular.unwrap_or(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_as_a_person_would() {
        for (number, unit, written) in [
            (0.1075, Unit::Share, "11%"),
            (0.0137, Unit::Share, "1.4%"),
            (0.9996, Unit::Share, "99.96%"),
            (1.0, Unit::Share, "100%"),
            (-135_376.06, Unit::Plain, "-135,376"),
            (2_297_201.0, Unit::Currency("$".into()), "$2.3 million"),
            (4.5, Unit::Currency("€".into()), "€4.50"),
            (12.639, Unit::Plain, "12.6"),
            (7.5e-83, Unit::Plain, "7.5e-83"),
            (1.0, Unit::Named("days".into()), "1 day"),
            (0.06, Unit::Points, "6 points"),
            (2.04, Unit::Times, "2 times"),
            (2019.0, Unit::Label, "2019"),
        ] {
            assert_eq!(in_prose(number, &unit), written);
        }
    }

    #[test]
    fn the_last_bits_of_a_half_do_not_show() {
        assert_eq!(
            in_prose(4.305_f64.next_up().next_up(), &Unit::Plain),
            in_prose(4.305_f64.next_down(), &Unit::Plain)
        );
    }

    #[test]
    fn amounts_that_would_round_alike_get_more_decimals() {
        let both = |low, high, unit: Unit| [low, high].map(|it| in_prose_between(it, (low, high), &unit));
        assert_eq!(both(176.81, 177.36, Unit::Plain), ["176.8", "177.4"]);
        assert_eq!(both(-25.031, -25.008, Unit::Named("mm".into())), ["-25.03 mm", "-25.01 mm"]);
        assert_eq!(both(12.639, 14.2, Unit::Plain), ["12.6", "14.2"]);
        assert_eq!(both(0.3, 0.1 + 0.2, Unit::Plain), ["0.3", "0.3"]);
        assert_eq!(both(0.501, 0.503, Unit::Share), ["50%", "50%"]);
    }
}
