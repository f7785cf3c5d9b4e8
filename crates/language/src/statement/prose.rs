//! Takes the flourishes out of a sentence of prose. Each is known by its place, so that no name in the data is lost.

use crate::text::Text;
use crate::vocabulary::{LESS, MORE};

/// At the start of a sentence.
const OPENERS: &str = "notably|interestingly|however|meanwhile|by contrast|in contrast|by comparison|in comparison|\
    additionally|furthermore|moreover|importantly|surprisingly|unsurprisingly|in fact|in addition|similarly|likewise|\
    finally|lastly|conversely|on the other hand|as expected|in summary|in short|over the period|over the whole period|\
    over the full period|over the entire period|during the period|across the board";
/// Whoever the data belongs to, as a sentence's subject.
const OWNERS: &str = "the store|the business|the company|the shop|the firm|the organization|the organisation";
const DEEDS: &str = "generated|made|earned|recorded|has|had|brought|posted|achieved|sold|reported|employs";
/// Before a comparison, whose direction alone is checked.
const DEGREES: &str = "slightly|significantly|considerably|substantially|noticeably|marginally|somewhat|far|markedly";
/// Before a figure.
const PRAISE: &str =
    "a whopping|an impressive|a staggering|a healthy|a modest|a mere|a solid|a strong|a remarkable|a hefty";
/// Before a figure, with the plain words for them.
const LEADS: [(&str, &str); 6] = [
    (
        "stands at|stand at|stood at|sits at|comes in at|came in at|comes to|came to|works out to|amounts to|\
         amounting to|reaching|hit|hitting|posted|posting|contributing|generating|bringing in|delivering|totaling|\
         totalling",
        "at",
    ),
    ("r =", ""),
    ("accounting for|representing|making up|comprising|comprise|comprises|constitute|constitutes", "with"),
    ("averaging", "with an average of"),
    ("earning", "earn"),
    ("lost|losing|made a loss of|a loss of", "profit of"),
];
/// These say where a figure stands among others, which is the verifier's to judge.
const PLACINGS: &str = "lagged behind|lags behind|lagged|trailed|trails|followed closely|follows closely|followed|\
    follows|came next|improved|close behind";
const WHOLES: &str = "of the workforce|of the dataset|of the sample";

/// The sentence in words that a question could have.
pub fn plain(raw: &str) -> Text {
    let mut text = Text::new(raw);
    // From the end, so that a change moves no word that is still to be read.
    for at in (0..text.words.len()).rev() {
        if let Some((length, words)) = flourish(&text, at) {
            text = Text::new(&text.replacing(at..at + length, words));
        }
    }
    text
}

/// How many words from here are a flourish, and what stands for them.
fn flourish(text: &Text, at: usize) -> Option<(usize, &'static str)> {
    let is_figure = |from: usize| text.words.iter().skip(from).take(3).any(|word| word.number.is_some());
    let before =
        |class: &str, test: &dyn Fn(usize) -> bool| text.length_from(at, class).filter(|length| test(at + length));
    let precedes = |classes: &[&str], end: usize| classes.iter().any(|class| text.length_from(end, class).is_some());
    let opens_clause = at == 0 || text.length_to(at, ",").is_some();
    let span = (at == 0 && text.length_from(0, "over the|across the|during the").is_some())
        .then(|| text.length_from(3, "year period ,|years ,").map(|length| 3 + length))
        .flatten();
    let dropped = [
        span,
        before(OPENERS, &|end| at == 0 && precedes(&[","], end)).map(|length| length + 1),
        before(OWNERS, &|end| opens_clause && precedes(&[DEEDS], end)),
        before(DEGREES, &|end| precedes(&[MORE, LESS], end)),
        before(PRAISE, &is_figure),
        before(PLACINGS, &|end| at > 0 && precedes(&[",|at|with"], end)),
    ];
    let reworded = [
        (WHOLES, "of rows"),
        ("making it|making them", "and is"),
        (", while|, whereas", ", and"),
        (", with a median", ", and median"),
    ];
    (dropped.into_iter().flatten().next().map(|length| (length, "")))
        .or_else(|| LEADS.iter().find_map(|(class, words)| Some((before(class, &is_figure)?, *words))))
        .or_else(|| reworded.iter().find_map(|(class, words)| Some((text.length_from(at, class)?, *words))))
}
