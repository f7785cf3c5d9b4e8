//! Answers whose rows are in different currencies or units, so that none is higher than another.

use itertools::Itertools;
use vouch_evidence::{Evidence, Sentence, say};

use super::Answering;
use super::grouped::{Grouped, Key};
use super::summary::{MOST_NAMED, article};
use crate::question::Quantity;

impl Answering<'_> {
    /// None unless the first measure has figures in several units.
    pub(super) fn in_each_unit(&self, grouped: &Grouped, table: &Evidence) -> Option<Vec<Sentence>> {
        let numbers = self.question.measures.iter().take(1).flat_map(Quantity::statistics);
        let column_of_units = numbers.filter_map(|(_, number)| number.unit_from.as_ref()).next();
        let is_unit = |key: &&Key| column_of_units.is_some() && key.field.column.as_ref() == column_of_units;
        let (unit, column) = (grouped.keys.iter().find(is_unit)?, &grouped.measures[0]);
        let known = (0..table.rows.len()).filter(|row| table.number(*row, column).is_some());
        let by_unit = known.into_group_map_by(|row| unit.label(table, *row)).into_iter().sorted().collect_vec();
        if by_unit.len() < 2 {
            return None;
        }
        let (name, scope) = (self.measure_name(), self.question.scope(false));
        let subject = say!("{}{}{} {}", article(&name), &name, scope, self.verb(&name));
        let others = |row| grouped.keys.iter().filter(|key| !is_unit(key)).map(|key| key.label(table, row)).join(", ");
        let in_unit = |(place, (label, rows)): (usize, &(String, Vec<usize>))| {
            let size = |row: &&usize| table.number(**row, column).unwrap_or(0.0);
            let top = *rows.iter().max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(&rows[0]);
            let clause = format!("where {} is {label}", if place == 0 { &unit.field.name } else { "it" });
            match grouped.keys.len() {
                1 => say!("{} {}", table.figure(top, column), clause),
                _ => say!("for {} ({}) {}", others(top), table.figure(top, column), clause),
            }
        };
        let named = Sentence::list(by_unit.iter().take(MOST_NAMED).enumerate().map(in_unit));
        let highest = if grouped.keys.len() > 1 && !table.is_truncated() { "highest " } else { "" };
        let rest = if by_unit.len() > MOST_NAMED || table.is_truncated() { "; the table has the rest" } else { "" };
        Some(vec![
            say!("{} {}{}{}.", subject, highest, named, rest),
            say!("Each {} is kept apart, as its figures cannot be compared with another's.", &unit.field.name),
        ])
    }
}
