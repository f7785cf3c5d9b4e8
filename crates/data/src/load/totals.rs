//! Tells rows of totals from rows of data. A label makes a row a suspect, and the numbers above it decide.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{Float64Type, Int64Type};
use vouch_query::Type;
use vouch_query::names::WordList;
use vouch_query::roles::hints::TOTALS;

use super::block::{Block, Row};
use crate::typing::{Cell, Reading, Shape};

/// Parts of the labels that are looked for in every row. They are few, as each costs a pass over the text.
const KEY_WORDS: [&str; 4] = ["otal", "OTAL", "esamt", "umme"];
const MEANS: WordList = WordList("average mean");
/// No label of a total is longer, in bytes.
const LONGEST_LABEL: usize = 60;
/// A label is looked for in this many cells of a row.
const MOST_KEYS: usize = 4;
/// A labelled total may be off by this share, since the figures above it were rounded.
const ROUNDING_SHARE: f64 = 0.001;
/// Any total may be off by a cent.
const ROUNDING: f64 = 0.011;
/// A sum of this many rows is not matched by chance. With fewer, every number of the row must match.
const TELLING_ROWS: usize = 3;
/// A smaller whole number is matched by chance, as in the row of a firm that is called Total Fitness.
const TELLING_SUM: f64 = 100.0;

/// A suspect has a label such as "Total" and is first, last or has gaps, or has just that word among its first
/// cells. Or it is last and has only numbers.
pub(super) fn mark_suspects(block: &mut Block, is_last_block: bool) {
    let mut filled_above = 0;
    let has_key_words = KEY_WORDS.iter().any(|word| block.holds(word));
    for at in 0..block.rows.len() {
        let row = block.rows[at];
        let (filled, is_last) = (block.count_filled(&row), is_last_block && at + 1 == block.rows.len());
        let has_gaps = filled < filled_above;
        let is_suspect = match block.filled(&row).next() {
            Some((_, Cell::Text(text)))
                if (at == 0 || is_last || has_gaps || text.ends_with("ubtotal") || text.ends_with(" Total"))
                    && is_label(text) =>
            {
                filled > 1
            }
            Some((column, _)) if is_last && has_gaps && column > 0 => {
                block.filled(&row).all(|(_, cell)| cell.shape() == Shape::Number)
            }
            _ => false,
        } || (has_key_words && label_among_keys(block, &row).is_some());
        block.rows[at].is_suspect = is_suspect;
        if !is_suspect {
            filled_above = filled;
        }
    }
}

fn is_label(text: &str) -> bool {
    let is_one = |word: Option<&str>| word.is_some_and(|word| is_among(word, TOTALS) || is_among(word, MEANS));
    text.len() <= LONGEST_LABEL && (is_one(text.split(' ').next()) || is_one(text.rsplit(' ').next()))
}

fn is_among(word: &str, words: WordList) -> bool {
    words.has(&word.trim_matches([':', '*']).to_lowercase())
}

/// The label of a suspect, which is empty if it has only numbers.
pub(super) fn label<'a>(block: &'a Block, row: &Row) -> &'a str {
    match block.filled(row).next() {
        Some((_, Cell::Text(text))) if is_label(text) => text,
        _ => label_among_keys(block, row).unwrap_or_default(),
    }
}

/// A subtotal may repeat the keys of its group: `2024, North, Total, 310`.
fn label_among_keys<'a>(block: &'a Block, row: &Row) -> Option<&'a str> {
    block.filled(row).take(MOST_KEYS).find_map(|(_, cell)| match cell {
        Cell::Text(text) if is_bare(text) && KEY_WORDS.iter().any(|word| text.contains(word)) => Some(text),
        _ => None,
    })
}

/// The running sums of the columns of one file or sheet.
#[derive(Default)]
pub(super) struct Sums {
    whole: Vec<Sum>,
    since_last_total: Vec<Sum>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    count: usize,
}

impl Sums {
    pub fn add(&mut self, arrays: &[ArrayRef], rows: std::ops::Range<usize>) {
        self.whole.resize(arrays.len(), Sum::default());
        self.since_last_total.resize(arrays.len(), Sum::default());
        for (column, array) in arrays.iter().enumerate() {
            // A missing number is stored as 0.
            let total = match (array.as_primitive_opt::<Int64Type>(), array.as_primitive_opt::<Float64Type>()) {
                (Some(wholes), _) => wholes.values()[rows.clone()].iter().map(|n| *n as f64).sum(),
                (_, Some(decimals)) => decimals.values()[rows.clone()].iter().sum::<f64>(),
                _ => continue,
            };
            let count = rows.len() - array.slice(rows.start, rows.len()).null_count();
            for sum in [&mut self.whole[column], &mut self.since_last_total[column]] {
                *sum = Sum { total: sum.total + total, count: sum.count + count };
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.whole.iter().all(|sum| sum.count == 0)
    }

    /// Whether a suspect sums up the rows added so far, or those since the last total.
    pub fn is_total(&mut self, suspect: &Suspect) -> bool {
        let is_total =
            suspect.cannot_be_data || suspect.matches(&self.whole) || suspect.matches(&self.since_last_total);
        if is_total || is_bare(&suspect.label) {
            self.since_last_total.fill(Sum::default());
        }
        is_total
    }
}

pub(super) struct Suspect {
    /// Empty if the row has only numbers.
    pub label: String,
    numbers: Vec<Option<f64>>,
    cannot_be_data: bool,
}

impl Suspect {
    /// `cells` and `readings` are in the order of the arrays that are summed.
    pub fn new(label: &str, cells: &[Cell<'_>], readings: &[Reading]) -> Self {
        Self {
            label: label.to_owned(),
            numbers: cells.iter().zip(readings).map(|(cell, reading)| reading.number(*cell)).collect(),
            cannot_be_data: !label.is_empty() && cannot_be_data(label, cells, readings),
        }
    }

    fn matches(&self, sums: &[Sum]) -> bool {
        let is_mean = self.label.split(' ').any(|word| is_among(word, MEANS));
        let (share, fewest_rows) = if self.label.is_empty() { (0.0, 2) } else { (ROUNDING_SHARE, 1) };
        let is_near = |number: f64, expected: f64| (number - expected).abs() <= ROUNDING + share * expected.abs();
        let pairs = || self.numbers.iter().zip(sums).filter_map(|(number, sum)| Some(((*number)?, sum)));
        let is_the_mean = |(number, sum): (f64, &Sum)| is_near(number, sum.total / sum.count as f64);
        let adds_up =
            |(number, sum): (f64, &Sum)| if is_mean { is_the_mean((number, sum)) } else { is_near(number, sum.total) };
        let matched = || pairs().filter(|pair| pair.0 != 0.0 && adds_up(*pair));
        let is_unlikely = matched().any(|(number, _)| number.abs() >= TELLING_SUM || number.fract() != 0.0);
        matched().map(|(_, sum)| sum.count).max().is_some_and(|rows| {
            let is_telling =
                rows >= TELLING_ROWS && !self.label.is_empty() && !is_mean && (is_unlikely || is_bare(&self.label));
            is_telling || (rows >= fewest_rows && pairs().all(|pair| adds_up(pair) || is_the_mean(pair)))
        })
    }
}

/// A total may be stale or filtered, and still be known by a label among dates or ids, or by all else being blank.
fn cannot_be_data(label: &str, cells: &[Cell<'_>], readings: &[Reading]) -> bool {
    let used = || cells.iter().zip(readings).filter(|(_, reading)| !reading.is_blank());
    let is_misplaced = used().any(|(cell, reading)| *cell == Cell::Text(label) && reading.ty != Type::Text);
    let (blank, filled): (Vec<_>, Vec<_>) =
        used().filter(|(_, reading)| !reading.ty.is_number()).partition(|(cell, _)| cell.is_empty());
    let is_first = cells.iter().find(|cell| !cell.is_empty()) == Some(&Cell::Text(label));
    is_misplaced || (is_first && is_bare(label) && filled.len() == 1 && blank.len() > 1)
}

/// It says "total" and no more.
fn is_bare(label: &str) -> bool {
    label.split(' ').all(|word| is_among(word, TOTALS) || word.eq_ignore_ascii_case("grand"))
}
