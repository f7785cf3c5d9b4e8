//! What is true by definition between a parent and its children.

use vouch_query::names::WordList;

use super::{Sketch, correlation, is_money};
use crate::study::{ABSENT, Measure, Nature, ROWS_COMPARED, Study};

/// Children gather over a parent's life when their number falls at least this closely with its date.
const GATHERED: f64 = -0.08;
/// A total that follows the number of children this closely is made of them.
const SUMMED: f64 = 0.5;
/// A group has no children by rule when it has none, and chance would have given it this many.
const MISSED: f64 = 12.0;
const LIFETIMES: WordList = WordList("tenure nights days months years duration length term");

impl Study {
    /// Is it an order's total, beside the price or the quantity of one of its lines?
    pub(super) fn is_its_parents_total(&self, total: &Sketch, part: &Sketch) -> bool {
        let is_a_part =
            |it: &Measure| !self.is_from_parent(it) && (is_money(it) || it.is_named(WordList("price quantity")));
        self.is_from_parent(total.variable)
            && total.measure.is_some_and(|it| it.is_named(WordList("total subtotal amount")))
            && part.measure.is_some_and(is_a_part)
    }

    /// Is it a count of children that follows from the other? `r` is their rank correlation. Time is never that, so
    /// that it stays free to explain a gap away.
    pub(super) fn children_follow(&self, count: &Sketch, other: &Sketch, r: f64) -> bool {
        if !count.variable.counts_children || other.is_time {
            return false;
        }
        let gathers = |it: &Sketch| {
            it.variable.counts_children
                && self.times.first().is_some_and(|axis| correlation(it, &self.sketch(axis.id)) < GATHERED)
        };
        // Those who left, or came late, have had less time.
        let is_a_lifetime = || {
            self.measures.iter().any(|it| it.id == other.id && (it.is_leaving() || it.is_duration())) || gathers(other)
        };
        let is_made_of_them = |it: &Measure| {
            (r > SUMMED && (it.nature == Nature::Amount || it.counts_children || it.name.starts_with("number of")))
                || (r > 0.1 && it.is_named(LIFETIMES) && !count.variable.is_named(WordList("return returns")))
        };
        other.is_calendar()
            || other.measure.is_some_and(is_made_of_them)
            || has_a_group_with_none(count, other)
            || (is_a_lifetime() && gathers(count))
    }
}

/// A visit that was missed has no prescription, and a loan that was on time no fine.
fn has_a_group_with_none(count: &Sketch, other: &Sketch) -> bool {
    let (Some(counts), Some(by)) = (count.dimension, other.dimension) else { return false };
    let group = |row: usize| match other.measure {
        Some(number) if by.is_binned => usize::from(number.values[row] == 0.0),
        _ => usize::from(by.codes[row]),
    };
    let mut groups = vec![[0.0; 2]; by.levels.len()];
    for row in (0..by.codes.len().min(4 * ROWS_COMPARED)).filter(|&row| by.codes[row] != ABSENT) {
        groups[group(row)][usize::from(counts.codes[row] > 0)] += 1.0;
    }
    let [none, some] = [0, 1].map(|side| groups.iter().map(|group| group[side]).sum::<f64>());
    groups.iter().any(|[without, with]| *with == 0.0 && without * some / (none + some) >= MISSED)
}
