//! Labels that may name a whole or a subtotal. A name alone never makes a row one.

use super::hints::TOTALS;
use crate::names::{self, WordList};

/// Beside the words for a total, these name the group that holds all others.
const WHOLES: WordList = WordList("world all");
const CONTINENTS: WordList = WordList("africa asia europe america americas oceania caribbean pacific");
/// Groups of countries or states, as the statistical offices name them.
const BLOCS: WordList = WordList(
    "income countries economies regions region division union area world oecd opec asean brics eu eu27 eu28 g7 g20 \
     ida ibrd dividend situations members",
);
const QUARTERS: WordList = WordList("north south east west northeast northwest southeast southwest midwest middle");

/// `Total`, `Grand total`, `All regions`.
pub(super) fn names_the_whole(label: &str) -> bool {
    label.len() < 30
        && match &names::words(label)[..] {
            [only] => TOTALS.has(only) || WHOLES.has(only),
            [first, last] => last == "total" || (WordList("all both").has(first) && names::is_plural(last)),
            _ => false,
        }
}

/// `Asia`, `High income`, `Midwest`, `North total`.
pub(super) fn names_a_subtotal(label: &str) -> bool {
    let words = names::words(label);
    let has_pair = |first: &str, second: &str| words.windows(2).any(|it| it[0] == first && it[1] == second);
    // What is left over is listed nowhere else.
    let is_a_remainder = words.first().is_some_and(|first| WordList("other others rest").has(first));
    let is_a_country = has_pair("south", "africa") || has_pair("united", "states") || has_pair("soviet", "union");
    has_pair("small", "states")
        || (!is_a_remainder && !is_a_country)
            && ([CONTINENTS, BLOCS, TOTALS].iter().any(|list| list.has_any(&words))
                || (!words.is_empty() && words.iter().all(|word| QUARTERS.has(word))))
}
