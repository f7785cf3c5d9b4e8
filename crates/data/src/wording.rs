//! Small phrases for notes and messages about sources.

use itertools::Itertools;
use vouch_query::names;

/// A longer list ends with how many more there are.
const MOST_LISTED: usize = 4;
/// A longer text is cut. Whole words are dropped, so that half of an address cannot slip past the masks.
const MOST_QUOTED: usize = 60;

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {}", if count == 1 { noun.to_owned() } else { names::plural(noun) })
}

/// `"a", "b" and "c"`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut items = items.into_iter().map(|item| format!("\"{}\"", item.as_ref())).collect_vec();
    if items.len() > MOST_LISTED + 1 {
        let more = items.drain(MOST_LISTED..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// A cell in quotes, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    let mut length = 0;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let fits = words.take_while_inclusive(|word| {
        length += word.len() + 1;
        length <= MOST_QUOTED
    });
    let mut words = fits.collect_vec();
    if let Some(last) = words.last_mut().filter(|_| length > MOST_QUOTED) {
        *last = "…";
    }
    format!("\"{}\"", words.join(" "))
}
