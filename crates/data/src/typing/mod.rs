//! Decides what each column is, for every source whose values carry no type that can be trusted.
//!
//! A [`Survey`] counts which [`Form`]s a column's cells fit, [`decide`] picks a [`Reading`] from the surveys of a
//! table, and [`convert`] holds every cell to it. A cell that does not fit is never coerced: its block is surveyed,
//! and the reading is decided again.

mod convert;
mod decide;
mod form;
mod missing;
mod moment;
mod notes;
mod number;
mod survey;

pub(crate) use convert::{Tally, convert};
pub(crate) use decide::{Conventions, Reading, decide};
pub(crate) use form::{Cell, Shape};
pub(crate) use notes::{Outcome, describe, kept_as_text};
pub(crate) use number::{DecimalMark, is_unit, unit};
pub(crate) use survey::{Heading, Survey};

#[cfg(test)]
mod tests;
