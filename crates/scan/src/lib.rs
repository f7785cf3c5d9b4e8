//! The statistical scan, from columns to ranked leads.
//!
//! A [`Study`] is a table as an analyst understands it. Each kind of finding is a [`Pattern`], which searches the study
//! for [`Lead`]s and proves one with queries over all rows. Nothing here touches an engine or does I/O.

pub mod anomaly;
mod lead;
pub mod quality;
pub mod series;
pub mod stats;
pub mod study;
pub mod tally;

pub use lead::{Lead, Pattern, Proved, Test, Writeup};
pub use study::Study;
