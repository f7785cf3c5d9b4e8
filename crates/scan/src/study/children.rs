//! Reads how many children each row has, or whether it has any.

use vouch_query::names::{self, Event};
use vouch_query::{Children, Column, ColumnRef, Type, Unit};

use super::columns::{Reader, Reading};
use super::evaluate::evaluate;
use super::levels::Levels;
use super::{Nature, Order};

impl Reader<'_> {
    pub(super) fn children(&self, at: &ColumnRef, column: &Column, children: &Children) -> Option<Reading> {
        let (values, importance) = (evaluate(&at.expr(), self.frame)?, self.importance(at, column));
        let mut reading = Reading::new(self.name_of(at), vec![at.clone()]);
        reading.variable.columns = children.join.on.iter().map(|(key, _)| key.clone()).collect();
        reading.variable.counts_children = true;
        if children.is_flag {
            let thing = column.name.trim_start_matches("has ");
            let label = match Event::named(thing) {
                None if !children.are_unwanted => format!("share with {}", names::with_article(thing)),
                _ => format!("{thing} rate"),
            };
            reading = reading.split_by(at.expr(), Order::None, 1.0, Levels::of_numbers(&values, Type::Integer));
            let yes = reading.dimension.as_ref()?.levels.iter().position(|level| names::is_yes(&level.value))?;
            reading.with_rate(&[yes], label, children.are_unwanted.then_some(false), importance);
        } else {
            reading = reading.measuring(at.expr(), Nature::Level, Unit::Plain, importance, values);
            let measure = reading.measures.first_mut()?;
            measure.label = format!("{} per {}", column.name, self.catalog.noun(&at.table));
            measure.more_is_better = if children.are_unwanted { Some(false) } else { measure.more_is_better };
        }
        Some(reading)
    }
}
