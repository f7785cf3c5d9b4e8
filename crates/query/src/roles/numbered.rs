//! Finds whole numbers that stand for things, such as a pen or a batch, where the name does not say so.

use itertools::Itertools;

use super::numbers::is_measure;
use super::prominence::says_nothing;
use super::{FEW_IDS, hints};
use crate::{Cells, Column, Frame, MISSING, Role, Table, Unit, names};

/// Fewer values than this are as likely to be the steps of a scale.
const FEWEST: usize = 12;
/// Numbered things leave few numbers out, unless some of them were.
const LEAST_USED: f64 = 0.4;
/// A column that is computed from a number turns once or twice along it. A trait of numbered things turns at random.
const LEAST_TURNS: usize = 4;

pub(super) fn mark(table: &mut Table, frame: &Frame) {
    let own = || frame.columns.iter().filter(|it| it.source.table == table.name);
    let role = |column: &Column| {
        let Cells::Numbers(numbers) = frame.cells(&table.name, &column.name)? else { return None };
        let things = Things::of(numbers)?;
        let others = own().filter(|it| it.source.column != column.name);
        let is_numbered = things.are_balanced() || others.into_iter().any(|it| things.have_trait(&it.cells));
        is_numbered.then_some(if things.rows.len() as u64 <= FEW_IDS { Role::Category } else { Role::Entity })
    };
    let roles = table.columns.iter().map(|it| is_open(it).then(|| role(it)).flatten()).collect_vec();
    for (column, role) in table.columns.iter_mut().zip(roles) {
        if let Some(role) = role {
            (column.role, column.unit) = (role, Unit::Label);
        }
    }
}

/// Was it taken for a measure only for want of any other sign?
fn is_open(column: &Column) -> bool {
    let terms = names::terms(&column.name);
    let repeats = |stats: &crate::Stats| stats.distinct >= FEWEST as u64 && 2 * stats.distinct <= stats.rows;
    column.role == Role::Level
        && !column.role_is_declared
        && column.unit == Unit::Plain
        && column.stats.as_ref().is_some_and(repeats)
        && (terms == ["index"] || !is_measure(&terms) && !hints::COORDINATE.has_any(&terms) && says_nothing(&terms))
}

/// The rows of each value of a column of whole numbers, from the least value up.
struct Things {
    rows: Vec<Vec<usize>>,
    /// The share of the numbers in its range that are used.
    used: f64,
}

impl Things {
    fn of(numbers: &[f64]) -> Option<Self> {
        let known = || numbers.iter().enumerate().filter(|(_, it)| !it.is_nan());
        known().all(|(_, it)| it.fract() == 0.0 && *it >= 0.0).then_some(())?;
        let by_value = known().map(|(row, it)| (*it as u64, row)).into_group_map();
        let (values, rows): (Vec<u64>, Vec<_>) = by_value.into_iter().sorted_unstable_by_key(|it| it.0).unzip();
        Some(Self { used: values.len() as f64 / (values.last()? - values.first()? + 1) as f64, rows })
    }

    /// Most have just the same number of rows, which no measured value has.
    fn are_balanced(&self) -> bool {
        let usual = self.rows.iter().map(Vec::len).filter(|rows| *rows > 2).counts().into_values().max().unwrap_or(0);
        self.rows.len() > 2 * FEWEST && 5 * usual >= 4 * self.rows.len()
    }

    /// Does each have one value of the other column, and do those follow no order?
    fn have_trait(&self, cells: &Cells) -> bool {
        let value = |row: &usize| match cells {
            Cells::Numbers(numbers) => Some(numbers[*row]).filter(|it| !it.is_nan()),
            Cells::Labels { codes, .. } => codes.get(*row).filter(|it| **it != MISSING).map(|it| f64::from(*it)),
        };
        let known = || self.rows.iter().map(|rows| rows.iter().filter_map(value));
        if self.used < LEAST_USED || !known().all(|mut values| values.all_equal()) {
            return false;
        }
        let steps = known().filter_map(|mut values| values.next()).dedup().collect_vec();
        let turns = match cells {
            Cells::Numbers(_) => steps.iter().tuple_windows().filter(|(a, b, c)| (a < b) != (b < c)).count(),
            // Bands of a number are each met once on the way up.
            Cells::Labels { .. } => steps.len() - steps.iter().map(|it| it.to_bits()).unique().count(),
        };
        let agreeing: usize = known().map(|values| values.count().saturating_sub(1)).sum();
        turns >= LEAST_TURNS.max(self.rows.len() / 10) && agreeing >= self.rows.len()
    }
}
