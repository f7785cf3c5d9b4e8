//! Reads a column of numbers as one measure, or as several where another column says what each row measures.

use vouch_query::names::{self, WordList};
use vouch_query::roles::{self, hints};
use vouch_query::{Column, ColumnRef, Expr, Role, Value};

use super::Nature;
use super::columns::{Reader, Reading};
use super::evaluate::evaluate;

/// A named group is easier to act on than a range of numbers.
const NUMBER_AS_SPLIT: f64 = 0.95;
const MOST_INDICATORS: usize = 6;

impl Reader<'_> {
    pub(super) fn numbers(&self, at: &ColumnRef, column: &Column) -> Vec<Reading> {
        let (name, importance) = (self.name_of(at), self.importance(at, column));
        let Some(units) = column.unit_from.as_ref().map(|units| ColumnRef::new(&at.table, units)) else {
            return Vec::from_iter(self.number(name, at.expr(), importance, (at, column)));
        };
        let in_unit = |(place, (unit, _)): (usize, &(Value, u64))| {
            let name = match roles::UnitColumn::of(self.catalog.column(&units)?)? {
                roles::UnitColumn::Currency if place > 0 || roles::has_converted(self.table) => return None,
                roles::UnitColumn::Currency => format!("{name} in {}", unit.to_string().to_uppercase()),
                roles::UnitColumn::Unit => format!("{name} in {unit}"),
                roles::UnitColumn::Period => format!("{} {name}", roles::period_named(&unit.to_string())?),
                roles::UnitColumn::Indicator => names::spoken(&unit.to_string()),
            };
            let expr = Expr::Case(vec![(units.expr().equals(unit.clone()), at.expr())], None);
            self.number(name, expr, importance * 0.99_f64.powi(place as i32), (at, column))
        };
        let stats = self.catalog.column(&units).and_then(|it| it.stats.as_ref());
        stats.iter().flat_map(|it| &it.common).take(MOST_INDICATORS).enumerate().filter_map(in_unit).collect()
    }

    fn number(
        &self,
        name: String,
        expr: Expr,
        importance: f64,
        (at, column): (&ColumnRef, &Column),
    ) -> Option<Reading> {
        let (terms, is_own) = (names::terms(&column.name), at.table == self.table.name);
        let nature = if column.role == Role::Amount && is_own { Nature::Amount } else { Nature::Level };
        // Some systems write every fee with a minus, so that more of it would read as less.
        let is_never_positive = column.stats.as_ref().and_then(|it| it.max.as_f64()).is_some_and(|most| most <= 0.0);
        let is_deducted =
            is_never_positive && WordList("fee fees discount discounts cost costs refunds").has_any(&terms);
        let expr = if is_deducted { Expr::from(0) - expr } else { expr };
        let values = evaluate(&expr, self.frame)?;
        let mut reading =
            Reading::new(name, vec![at.clone()]).measuring(expr, nature, column.unit.clone(), importance, values);
        let is_aside = !is_own
            || hints::COORDINATE.has_any(&terms)
            || terms == ["rank"]
            || (terms.len() > 1 && hints::SECONDARY.has_any(&terms));
        reading.dimension.as_mut()?.interest = match () {
            () if roles::is_apparatus(self.table, column) => 0.0,
            () if !is_own && hints::DESCRIPTIVE.has_any(&terms) && terms != ["age"] => 0.35,
            () if is_aside => 0.6,
            () if column.name.len() <= 2 => 0.85,
            () => NUMBER_AS_SPLIT,
        };
        Some(reading)
    }
}
