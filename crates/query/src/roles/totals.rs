//! Rows that hold the total of other rows, as statistical tables have under a group named `Total`.

use super::hints::TOTALS;
use crate::names::{self, WordList};
use crate::{Cells, Frame, Role, Table};

/// Beside the words for a total, these name the group that holds all others.
const WHOLES: WordList = WordList("world all");
/// Rounding, and parts that are too small to list, leave a total this far from the sum.
const SLACK: f64 = 0.02;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let own = || frame.columns.iter().filter(|it| it.source.table == table.name);
    let adds_up = |name: &str| table.column(name).is_some_and(|it| matches!(it.role, Role::Amount | Role::Weight));
    let amounts: Vec<&Cells> = own().filter(|it| adds_up(&it.source.column)).map(|it| &it.cells).collect();
    if amounts.is_empty() {
        return;
    }
    let totals = own().filter_map(|column| {
        let Cells::Labels { codes, labels } = &column.cells else { return None };
        let whole = labels.iter().position(|label| label.as_str().is_some_and(names_the_whole))?;
        let is_total = amounts.iter().any(|amount| holds_the_rest(codes, whole, amount));
        is_total.then(|| (&column.source.column, labels[whole].clone()))
    });
    for (name, total) in totals.collect::<Vec<_>>() {
        table.columns.iter_mut().filter(|it| it.name == *name).for_each(|it| it.total = Some(total.clone()));
    }
}

/// `Total`, `Grand total`, `All regions`.
fn names_the_whole(label: &str) -> bool {
    label.len() < 30
        && match &names::words(label)[..] {
            [only] => TOTALS.has(only) || WHOLES.has(only),
            [first, last] => last == "total" || (first == "all" && names::is_plural(last)),
            _ => false,
        }
}

/// Does the group's sum match that of the others? They count more than once where they have subtotals of their own.
fn holds_the_rest(codes: &[u32], whole: usize, amount: &Cells) -> bool {
    let Cells::Numbers(amounts) = amount else { return false };
    let (mut sums, rows) = ([0.0; 2], codes.iter().filter(|&&code| code as usize == whole).count());
    let known = codes.iter().zip(amounts).filter(|(_, amount)| !amount.is_nan());
    known.for_each(|(&code, amount)| sums[usize::from(code as usize == whole)] += amount);
    let times = sums[0] / sums[1];
    // A group like any other holds about its share of the rows.
    let is_larger = times < 0.75 * (codes.len() - rows) as f64 / rows as f64;
    is_larger && (1.0..=4.0).contains(&times.round()) && (times / times.round() - 1.0).abs() < SLACK
}
