//! Rows that hold the total of other rows, as statistical tables have under a group named `Total` or after the country.

use std::collections::HashMap;

use itertools::Itertools;

use super::hints::TOTALS;
use crate::names::{self, WordList};
use crate::{Cells, Frame, FrameColumn, Role, Table};

/// Beside the words for a total, these name the group that holds all others.
const WHOLES: WordList = WordList("world all");
/// Rounding, and parts that are too small to list, leave a total this far from the sum.
const SLACK: f64 = 0.02;
/// A group with an ordinary name must often come this close to the sum of the others, and always about this close.
const EXACT: f64 = 1e-4;
const ROUGH: f64 = 0.15;
/// Smaller sums than this are often equal by chance.
const LARGE: f64 = 1_000.0;
const MANY: usize = 20;
/// That it is never less than the others says nothing in fewer places than this.
const FEWEST_PLACES: usize = 6;
/// Of two or three groups, one may be as large as the others by design.
const FEWEST_PARTS: usize = 4;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let own = || frame.columns.iter().filter(|it| it.source.table == table.name);
    let role = |column: &FrameColumn| table.column(&column.source.column).map(|it| it.role);
    let amounts = own().filter(|it| matches!(role(it), Some(Role::Amount | Role::Weight)));
    let amounts =
        amounts.filter_map(|it| if let Cells::Numbers(numbers) = &it.cells { Some(&numbers[..]) } else { None });
    // A total is in the row with the largest amount.
    let amounts = amounts.filter_map(|it| Some((it, largest(it)?))).collect_vec();
    let is_a_key =
        |it: &&FrameColumn| !matches!(role(it), Some(Role::Amount | Role::Weight | Role::Level | Role::Text));
    let keys = own().filter(is_a_key).map(|it| &it.cells).collect_vec();
    let totals = own().filter(|_| !amounts.is_empty()).filter_map(|column| {
        let Cells::Labels { codes, labels } = &column.cells else { return None };
        let named = labels.iter().position(|label| label.as_str().is_some_and(names_the_whole));
        let whole = amounts.iter().find_map(|&(amounts, row)| {
            let whole = named.or(codes.get(row).map(|&code| code as usize))?;
            let group = Group { codes, whole: whole as u32, amounts };
            let is_total = match named {
                Some(_) => group.holds_the_rest() || (!frame.is_sample() && group.covers_the_rest(&keys)),
                None => !frame.is_sample() && group.sums_the_rest(labels.len(), &keys),
            };
            is_total.then_some(whole)
        })?;
        Some((&column.source.column, labels.get(whole)?.clone()))
    });
    for (name, total) in totals.collect_vec() {
        table.columns.iter_mut().filter(|it| it.name == *name).for_each(|it| it.total = Some(total.clone()));
    }
}

fn largest(amounts: &[f64]) -> Option<usize> {
    amounts.iter().enumerate().filter(|(_, it)| **it > 0.0).max_by(|a, b| a.1.total_cmp(b.1)).map(|(row, _)| row)
}

/// `Total`, `Grand total`, `All regions`.
fn names_the_whole(label: &str) -> bool {
    label.len() < 30
        && match &names::words(label)[..] {
            [only] => TOTALS.has(only) || WHOLES.has(only),
            [first, last] => first == "total" || last == "total" || (first == "all" && names::is_plural(last)),
            [first, ..] => first == "total",
            [] => false,
        }
}

/// One value of a column, which may stand for all of the others.
struct Group<'a> {
    codes: &'a [u32],
    whole: u32,
    amounts: &'a [f64],
}

/// The rows that differ in nothing but the group's column, such as those of one year and one cause of death.
#[derive(Default)]
struct Place {
    /// Of the others, and of the group.
    sums: [f64; 2],
    rows: [usize; 2],
}

impl Place {
    fn add(&mut self, is_whole: bool, amount: f64) {
        self.sums[usize::from(is_whole)] += amount;
        self.rows[usize::from(is_whole)] += 1;
    }

    /// The others' sum as a multiple of the group's.
    fn times(&self) -> f64 {
        self.sums[0] / self.sums[1]
    }
}

impl Group<'_> {
    fn known(&self) -> impl Iterator<Item = (usize, bool, f64)> {
        let rows = self.codes.iter().zip(self.amounts).enumerate().filter(|(_, (_, amount))| !amount.is_nan());
        rows.map(|(row, (code, amount))| (row, *code == self.whole, *amount))
    }

    fn overall(&self) -> Place {
        let mut all = Place::default();
        self.known().for_each(|(_, is_whole, amount)| all.add(is_whole, amount));
        all
    }

    /// Does its sum match that of the others? They count more than once where they have subtotals of their own.
    fn holds_the_rest(&self) -> bool {
        let all = self.overall();
        let times = all.times();
        // A group like any other holds about its share of the rows.
        let is_larger = times < 0.75 * all.rows[0] as f64 / all.rows[1] as f64;
        is_larger && (1.0..=4.0).contains(&times.round()) && (times / times.round() - 1.0).abs() < SLACK
    }

    /// Is it never less than the others together, as `All causes` is beside the ten leading ones?
    fn covers_the_rest(&self, keys: &[&Cells]) -> bool {
        let places = self.places(keys, 2);
        places.len() >= FEWEST_PLACES && places.iter().all(|place| place.times() < 1.0 + SLACK)
    }

    /// Is it the sum of the others, place by place? No large member is that by chance.
    fn sums_the_rest(&self, groups: usize, keys: &[&Cells]) -> bool {
        let all = self.overall();
        let is_near = |place: &Place, slack: f64| (place.times() - 1.0).abs() < slack;
        let parts = all.rows[0] / all.rows[1].max(1);
        if !is_near(&all, ROUGH) || !(FEWEST_PARTS..groups).contains(&parts) {
            return false;
        }
        let places = self.places(keys, FEWEST_PARTS);
        let exact = places.iter().filter(|it| it.sums[1] >= LARGE && is_near(it, EXACT)).count();
        // With some parts missing it is a little more than their sum, wherever that is large or small.
        let (least, most) = places.iter().map(|it| it.sums[1]).minmax().into_option().unwrap_or_default();
        let keeps_above = parts.min(places.len()) >= MANY
            && most > 10.0 * least
            && places.iter().all(|it| (1.0 - ROUGH..=1.0).contains(&it.times()));
        4 * places.iter().filter(|it| is_near(it, ROUGH)).count() >= 3 * all.rows[1]
            && (5 * exact > all.rows[1] || keeps_above)
    }

    /// Those where the group has one row, and the others at least `parts`.
    fn places(&self, keys: &[&Cells], parts: usize) -> Vec<Place> {
        let cell = |cells: &Cells, row: usize| match cells {
            Cells::Numbers(numbers) => numbers[row].to_bits(),
            Cells::Labels { codes, .. } => codes[row].into(),
        };
        // What is the same in all of the group's rows, such as its code, is no way to line them up with the others.
        let own = self.known().filter(|row| row.1).map(|row| row.0).collect_vec();
        let keys = keys.iter().filter(|cells| !own.iter().map(|&row| cell(cells, row)).all_equal()).collect_vec();
        let mut places: HashMap<Vec<u64>, Place> = HashMap::new();
        for (row, is_whole, amount) in self.known() {
            places.entry(keys.iter().map(|cells| cell(cells, row)).collect()).or_default().add(is_whole, amount);
        }
        places.into_values().filter(|it| it.rows[1] == 1 && it.rows[0] >= parts && it.sums[1] > 0.0).collect()
    }
}
