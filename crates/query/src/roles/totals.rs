//! Rows that hold the total of other rows, as statistical tables have under a group named `Total` or after the country.

use std::collections::HashMap;

use itertools::Itertools;

use super::hints::{TOTALS, is_money};
use crate::names::{self, WordList};
use crate::{Cells, Frame, FrameColumn, Role, Table};

/// Beside the words for a total, these name the group that holds all others.
const WHOLES: WordList = WordList("world all");
/// Rounding, and parts that are too small to list, leave a total this far from the sum.
const SLACK: f64 = 0.02;
/// A group with an ordinary name must come this close to the sum of the others in one place, or that close in many.
const EXACT: f64 = 2e-4;
const CLOSE: f64 = 0.005;
/// With some of its parts missing, it is still this close.
const ROUGH: f64 = 0.15;
const MANY: usize = 20;
/// That it is never less than the others says nothing in fewer places than this.
const FEWEST_PLACES: usize = 6;
/// In a single place it takes this many parts.
const FEWEST_PARTS: usize = 8;
const FEW_LEVELS: usize = 4;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let own = || frame.columns.iter().filter(|it| it.source.table == table.name);
    let role = |column: &FrameColumn| table.column(&column.source.column).map(|it| it.role);
    // Among a few numbers, one whose name says nothing may add up as well.
    let are_few = own().filter(|it| role(it) == Some(Role::Level)).count() <= FEW_LEVELS;
    let amounts = own().filter(|it| {
        matches!(role(it), Some(Role::Amount | Role::Weight)) || (are_few && role(it) == Some(Role::Level))
    });
    // A total is in the row with the largest amount.
    let amounts = amounts.filter_map(|it| match &it.cells {
        Cells::Numbers(numbers) => Some((&numbers[..], largest(numbers)?, role(it) != Some(Role::Level))),
        Cells::Labels { .. } => None,
    });
    let amounts = amounts.collect_vec();
    let is_a_key = |it: &&FrameColumn| {
        !matches!(role(it), Some(Role::Amount | Role::Weight | Role::Level | Role::Text | Role::Identifier))
    };
    let keys = own().filter(is_a_key).map(|it| &it.cells).collect_vec();
    let totals = own().filter(|_| !amounts.is_empty()).filter_map(|column| {
        let Cells::Labels { codes, labels } = &column.cells else { return None };
        let named = labels.iter().position(|label| label.as_str().is_some_and(names_the_whole));
        let (whole, is_more) = amounts.iter().find_map(|&(amounts, row, adds_up)| {
            let whole = named.or(codes.get(row).map(|&code| code as usize))?;
            let group = Group { codes, whole: whole as u32, amounts };
            let is_total = match named {
                Some(_) if adds_up => group.holds_the_rest() || (!frame.is_sample() && group.covers_the_rest(&keys)),
                // Revenue is the sum of the costs and the profit, and is a figure in its own right.
                _ if labels.get(whole).is_some_and(|it| is_money(&names::terms(&it.to_string()))) => false,
                _ => !frame.is_sample() && group.sums_the_rest(labels.len(), &keys),
            };
            is_total.then(|| (whole, group.overall().times() < 1.0 - CLOSE))
        })?;
        let rows = codes.iter().positions(|&code| code as usize == whole).collect_vec();
        Some((rows, (&column.source.column, labels.get(whole)?.clone(), is_more)))
    });
    for alike in totals.into_group_map().into_values() {
        for column in &mut table.columns {
            let Some((_, total, is_more)) = alike.iter().find(|it| *it.0 == column.name) else { continue };
            (column.total, column.has_unlisted_parts) = (Some(total.clone()), *is_more);
            column.shares_total_with = alike.iter().map(|it| it.0.clone()).filter(|it| *it != column.name).collect();
        }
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
            [first, last] => last == "total" || (WordList("all both").has(first) && names::is_plural(last)),
            _ => false,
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
        let places = self.places(keys);
        places.len() >= FEWEST_PLACES && places.iter().all(|place| place.times() < 1.0 + SLACK)
    }

    /// Is it the sum of the others, place by place? No large member is that by chance.
    fn sums_the_rest(&self, groups: usize, keys: &[&Cells]) -> bool {
        let all = self.overall();
        let is_near = |place: &Place, slack: f64| (place.times() - 1.0).abs() < slack;
        let parts = all.rows[0] / all.rows[1].max(1);
        if !is_near(&all, ROUGH) || !(2..groups).contains(&parts) || parts * all.rows[1] < FEWEST_PARTS {
            return false;
        }
        let places = self.places(keys);
        let step = [1_000.0, 100.0, 10.0].into_iter().find(|step| self.known().all(|row| row.2 % step == 0.0));
        // A match counts as far as chance would seldom come so close.
        let matches = |chance: f64| {
            let (step, gap) = (step.unwrap_or(1.0), |it: &Place| (it.sums[0] - it.sums[1]).abs());
            let is_rounding = |it: &&Place| gap(it) <= step * parts as f64;
            places.iter().filter(is_rounding).filter(|it| gap(it) + step / 2.0 <= chance * it.sums[1]).count()
        };
        let is_rounded = places.len() >= FEWEST_PLACES && 4 * matches(CLOSE) >= 3 * places.len();
        // With some parts missing it is a little more than their sum, wherever that is large or small.
        let (least, most) = places.iter().map(|it| it.sums[1]).minmax().into_option().unwrap_or_default();
        let keeps_above = parts.min(places.len()) >= MANY
            && most > 10.0 * least
            && places.iter().all(|it| (1.0 - ROUGH..=1.0).contains(&it.times()));
        4 * places.iter().filter(|it| is_near(it, ROUGH)).count() >= 3 * all.rows[1]
            && (2 * matches(EXACT) > all.rows[1] || is_rounded || keeps_above)
    }

    /// Those where the group has one row, and the others several.
    fn places(&self, keys: &[&Cells]) -> Vec<Place> {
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
        places.into_values().filter(|it| it.rows[1] == 1 && it.rows[0] >= 2 && it.sums[1] > 0.0).collect()
    }
}
