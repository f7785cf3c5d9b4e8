//! Takes the flourishes out of a sentence of prose. Each is known by its place, so that no name in the data is lost.

use vouch_query::{Catalog, Table};

use crate::lexicon::{Matcher, cost, is_unknown};
use crate::text::Text;
use crate::vocabulary::{BE, CURRENCY, HAVE, LESS, LIGHT, LINKING, MORE, RELATION, ROUGHLY};

/// At the start of a sentence.
const OPENERS: &str = "notably|interestingly|however|meanwhile|by contrast|in contrast|by comparison|in comparison|\
    additionally|furthermore|moreover|importantly|surprisingly|unsurprisingly|in fact|in addition|similarly|likewise|\
    finally|lastly|conversely|on the other hand|as expected|in summary|in short|over the period|over the whole period|\
    over the full period|over the entire period|during the period|across the board";
/// Whoever the data belongs to, as a sentence's subject.
const OWNERS: &str = "the store|the business|the company|the shop|the firm|the organization|the organisation";
const DEEDS: &str = "generated|made|earned|recorded|has|had|brought|posted|achieved|sold|reported|employs|\
    processed|handled|served|received|fulfilled|shipped|saw|delivered|have";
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
    ("earning", "earned"),
    ("lost|losing|made a loss of|a loss of", "profit of"),
];
/// These say where a figure stands among others, which is the verifier's to judge.
const PLACINGS: &str = "lagged behind|lags behind|lagged|trailed|trails|followed closely|follows closely|followed|\
    follows|came next|improved|close behind";
const WHOLES: &str = "of the workforce|of the dataset|of the sample";
/// A share in words, beside which a sentence may give the percentage.
pub const FRACTIONS: &str = "half of|a third of|one third of|two thirds of|a quarter of|three quarters of|a fifth of";
const VERBS: &str = "shows|show|showed|showing|exhibits|exhibit|experiences|experience|experienced|boasts|boast|\
    enjoys|enjoy|maintains|maintain|maintained|posts|posted|posting|drives|drive|drove|driving|commands|command|\
    carries|carry|delivers|deliver|delivering|yields|yielded|yielding|produces|producing|generate|generating|\
    attracts|attracted|registers|registered|sees|faces|face|suffers from|suffers|processed|fulfilled|taking home|\
    take home|takes home|bringing in|brings in|bring in|resulting in|translating to|corresponding to|giving|\
    consists of|comprises|totaling|totalling|contributing|reaching|equivalent to|used for|used in|used by";
const COPULAS: &str = "remains|remain|remained|stands out as|stand out as|emerges as|emerged as|continues to be|\
    ranks as|proves to be|proved to be|appears to be";
/// Anywhere, unless the data has such a name, with the plain words for them.
const WORDY: [(&str, &str); 12] = [
    (VERBS, "have"),
    (COPULAS, "is"),
    (
        "alone|by far|clearly|steadily|sharply|strongly|dramatically|significantly|substantially|consistently|\
         regularly|especially|particularly|notably|relatively|still|collectively|remaining|strong|solid|healthy|robust|\
         impressive|modest|moderate|weak|for the period|over the period|during the period|in the period|records for|\
         records of|data for|data on|information on|information about|company wide|at the company level",
        "",
    ),
    ("climbed|climbing|surged|surging|soared|soaring", "rose"),
    ("slipped|slipping|slid|plunged|plummeted", "fell"),
    ("steepest", "highest"),
    ("customer base", "customers"),
    ("left the company|leave the company|left the organization|leaving the company", "left"),
    ("this analysis|the analysis|this report|the report", "the data"),
    ("signed up for|subscribe to|subscribed to|are enrolled in|opted for", "have"),
    ("this translates to|that translates to|this represents|that represents|this amounts to|this equates to", "with"),
    ("of those who do not|of those who did not|of those who are not|of those that do not", "vs the rest"),
];

/// Does the verb of a clause start here?
pub fn is_verb(text: &Text, at: usize) -> bool {
    let placings =
        "leads|lead|led|dominates|dominate|ranks|rank|ranked|tops|top|topped|performs|performed|stands|stand";
    [BE, HAVE, LIGHT, LINKING, VERBS, COPULAS, PLACINGS, placings].iter().any(|it| text.length_from(at, it).is_some())
}

/// The sentence in words that a question could have.
pub fn plain(raw: &str, catalog: &Catalog, tables: &[&Table]) -> Text {
    let mut text = Text::new(raw);
    let mut names = Matcher::new(&text).matches(catalog, tables, &[]);
    names.retain(|name| name.cost <= cost::ENDING);
    // From the end, so that a change moves no word that is still to be read.
    for at in (0..text.words.len()).rev() {
        let wordy = WORDY.iter().find_map(|(class, words)| Some((text.length_from(at, class)?, *words)));
        let is_free = |(length, _): &(usize, &str)| {
            names.iter().all(|name| !name.words.contains(&at) || name.words.end < at + length)
        };
        if let Some((length, words)) = flourish(&text, at).or(wordy.filter(is_free)) {
            text = Text::new(&text.replacing(at..at + length, words));
        }
    }
    text
}

/// The sentence without the unknown words whose place shows that they pick no rows: the verb of "logging an average
/// of 200 minutes", the adjective of "an alarming rate". This is a guess, so it may confirm a figure but not refute one.
pub fn plainer(text: &Text, is_named: impl Fn(usize) -> bool) -> Text {
    let is_stray = |at: &usize| is_unknown(&text.words[*at]) && !is_named(*at);
    let leads_to_figure = |at: usize| {
        let from = at + text.length_from(at, "to|for|in|at").unwrap_or(0);
        let is_figure = text.words.get(from).is_some_and(|word| word.number.is_some());
        is_figure || [CURRENCY, ROUGHLY, "a|an"].iter().any(|class| text.length_from(from, class).is_some())
    };
    (0..text.words.len()).rev().filter(is_stray).fold(text.clone(), |plainer, at| {
        let word = &text.words[at].text;
        let is_verb =
            (word.ends_with("ing") && at == 0) || (word.ends_with('s') && text.length_to(at, "which").is_some());
        let is_verb = is_verb || (word.ends_with("ed") && at > 0 && is_named(at - 1));
        let has_figure_after = text.words[at..].iter().any(|word| word.number.is_some());
        let precedes_figure = text.words.get(at + 1).is_some_and(|word| word.number.is_some())
            || text.length_from(at + 1, &format!("{CURRENCY}|rate|average")).is_some();
        match () {
            () if is_verb && has_figure_after && leads_to_figure(at + 1) => {
                Text::new(&plainer.replacing(at..at + 1, "have"))
            }
            () if text.length_to(at, "a|an").is_some() && precedes_figure => {
                Text::new(&plainer.replacing(at..at + 1, ""))
            }
            () => plainer,
        }
    })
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
        before("positive|negative", &|end| precedes(&[RELATION], end)),
        before("net", &|end| precedes(&["profit|loss"], end)).filter(|_| text.length_to(at, "a").is_some()),
        before(PLACINGS, &|end| at > 0 && precedes(&[",|at|with"], end)),
    ];
    let reworded = [
        (WHOLES, "of rows"),
        ("making it|making them", "and is"),
        (", while|, whereas", ", and"),
        (", with a median", ", and median"),
    ];
    (dropped.into_iter().flatten().next().map(|length| (length, "")))
        .or_else(|| Some((before(FRACTIONS, &|_| text.raw.contains('%'))?, "what percent of")))
        .or_else(|| LEADS.iter().find_map(|(class, words)| Some((before(class, &is_figure)?, *words))))
        .or_else(|| reworded.iter().find_map(|(class, words)| Some((text.length_from(at, class)?, *words))))
}
