//! Text that is safe to show in any medium.

use itertools::Itertools;
use vouch_evidence::numbers;
use vouch_query::names;

/// `text` on one line, with nothing in it that could steer a terminal or reorder what is around it.
pub fn clean(text: &str) -> String {
    let shown = |c: char| match c {
        '\n' | '\t' | '\u{2028}' | '\u{2029}' => Some(' '),
        '\r' | '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => None,
        '\u{fffe}' | '\u{ffff}' => Some(char::REPLACEMENT_CHARACTER),
        _ if c.is_control() => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    };
    text.chars().filter_map(shown).collect()
}

/// Like [`clean`], but line ends are kept.
pub fn clean_lines(text: &str) -> String {
    text.split('\n').map(clean).join("\n")
}

/// Like [`clean_lines`], but tabs are kept too.
pub fn clean_code(text: &str) -> String {
    text.split('\t').map(clean_lines).join("\t")
}

/// A column's name as the title of an axis or a table's column.
pub fn titled(name: &str) -> String {
    let name = clean(name).replace('_', " ");
    let mut letters = name.trim().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `1 row`, `2,500 rows`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or_default() {
        1 => format!("1 {noun}"),
        count => format!("{} {}", numbers::grouped(count as f64, 0), names::plural(noun)),
    }
}

pub fn duration(millis: f64) -> String {
    match millis {
        ..10.0 => format!("{millis:.1} ms"),
        ..1000.0 => format!("{millis:.0} ms"),
        _ => format!("{:.1} s", millis / 1000.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_dropped() {
        assert_eq!(clean("a\x1b[2J\u{9b}b\u{202e}c\r\nd"), "a\u{fffd}[2J\u{fffd}bc d");
        assert_eq!(clean_code("if a:\r\n\tb\x07"), "if a:\n\tb\u{fffd}");
    }
}
