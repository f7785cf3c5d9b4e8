//! Cuts a long sentence into clauses with one figure at most, and finds what a clause with none claims.

use std::ops::Range;

use super::Figure;
use crate::text::{PAUSE, Text};
use crate::vocabulary::*;

/// These start a clause that is set against the one before.
const CONTRASTS: &str = "while|whereas|although|though|but|versus|vs|compared to|compared with|against";
/// These start a clause whose subject comes next in the ranking.
pub const SUCCESSORS: &str = "followed by|followed closely by|closely followed by";
/// The last of these between two figures parts them, unless an `and` does.
const JOINTS: &str = "with|from|across|in|for|on";
/// A sentence that opens with one of these names its subject in its second clause.
const LEAD_INS: &str = "despite|with|at";

const HIGH: &str = "highest|largest|biggest|greatest|top|tops|topped|leading|leads|lead|led|leader|dominates|dominate|dominant|\
    best|strongest|most popular|most common|most profitable|most valuable|most lucrative|ranks|rank|ranked|comes|came";
const LOW: &str = "lowest|smallest|bottom|last|worst|weakest|bring up the rear|brings up the rear|least popular|least common|least profitable";
/// What else a clause may assert of the data, which no single figure confirms.
const CLAIMS: [&str; 10] = [
    MORE,
    LESS,
    RISE,
    FALL,
    GROWTH,
    NOT,
    MOST,
    FEWEST,
    "half|third|thirds|quarter|fifth|twice|double|triple|times|majority|minority|above|below|ahead|exceeds|exceeded",
    "outperforms|outperformed|outperforming|outpaces|outpaced|outsells|outsold|beats|beat|negative|positive",
];

#[derive(Clone, Debug)]
pub struct Clause {
    pub words: Range<usize>,
    /// Its place among the sentence's figures.
    pub figure: Option<usize>,
    /// A second figure, in brackets: "416 employees (28%)".
    pub aside: Option<usize>,
    pub is_contrast: bool,
}

/// None where two figures cannot be told apart.
pub fn clauses(text: &Text, figures: &[Figure]) -> Option<Vec<Clause>> {
    let mut clauses = Vec::new();
    let mut open = Clause { words: 0..0, figure: None, aside: None, is_contrast: false };
    let mut close = |open: &mut Clause, end: usize, next: usize, is_contrast: bool| {
        let next = Clause { words: next..next, figure: None, aside: None, is_contrast };
        let closed = std::mem::replace(open, next);
        clauses.extend((closed.words.start < end).then_some(Clause { words: closed.words.start..end, ..closed }));
    };
    for at in 0..text.words.len() {
        let figure = figures.iter().position(|figure| figure.words.start == at);
        if text.words[at].text == PAUSE {
            close(&mut open, at, at + 1, false);
        } else if let Some(length) = text.length_from(at, CONTRASTS).or(text.length_from(at, SUCCESSORS)) {
            close(&mut open, at, at + length, true);
        } else if is_in("with|at", &text.words[at].text)
            && open.figure.is_none()
            && placing(text, open.words.start..at).is_some()
        {
            close(&mut open, at, at, false);
        } else if let (Some(figure), Some(earlier)) = (figure, open.figure) {
            let between = figures[open.aside.unwrap_or(earlier)].words.end..at;
            let joint = |class: &str| between.clone().rfind(|at| is_in(class, &text.words[*at].text));
            if let Some(joint) =
                joint("and").or_else(|| joint(JOINTS).filter(|_| !is_bracketed(text, &figures[figure])))
            {
                close(&mut open, joint, joint + 1, false);
                open.figure = Some(figure);
            } else if !is_bracketed(text, &figures[figure]) || open.aside.replace(figure).is_some() {
                return None;
            }
        } else {
            open.figure = open.figure.or(figure);
        }
    }
    close(&mut open, text.words.len(), 0, false);
    if clauses.len() > 1 && clauses[0].figure.is_some() && is_in(LEAD_INS, &text.words[0].text) {
        clauses[0].words.start += 1;
        clauses.swap(0, 1);
    }
    Some(clauses)
}

fn is_bracketed(text: &Text, figure: &Figure) -> bool {
    let bytes = figure.bytes(text);
    text.raw[..bytes.start].ends_with('(') && text.raw[bytes.end..].starts_with(')')
}

/// Where some words put their subject among its peers.
#[derive(Clone, Debug)]
pub struct Placing {
    pub is_descending: bool,
    /// From 0.
    pub place: usize,
    /// The words that say so.
    said: Vec<usize>,
}

pub fn placing(text: &Text, words: Range<usize>) -> Option<Placing> {
    let found = |class: &str| words.clone().find_map(|at| Some(at..at + text.length_from(at, class)?));
    let ordinal = found(ORDINAL);
    let (is_descending, said) = found(LOW).map(|said| (false, said)).or_else(|| Some((true, found(HIGH)?)))?;
    if ordinal.is_none() && is_in("ranks|rank|ranked|comes|came", &text.words[said.start].text) {
        return None;
    }
    let place = ordinal.clone().and_then(|it| ORDINAL.split('|').position(|word| word == text.words[it.start].text));
    Some(Placing {
        is_descending,
        place: place.unwrap_or(0),
        said: said.chain(ordinal.into_iter().flatten()).collect(),
    })
}

/// Do these words compare, deny or measure anything, besides a placing?
pub fn claims_more(text: &Text, mut words: Range<usize>, placing: Option<&Placing>) -> bool {
    words.any(|at| {
        let word = &text.words[at].text;
        let is_degree = word.ends_with("est") || word == "than" || CLAIMS.iter().any(|class| is_in(class, word));
        is_degree
            && text.length_to(at + 1, "make up|makes up|made up|making up").is_none()
            && placing.is_none_or(|placing| !placing.said.contains(&at))
    })
}
