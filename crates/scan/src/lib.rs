//! The statistical scan, from columns to ranked leads.
//!
//! A [`Study`] is a table as an analyst understands it. Each kind of finding is a [`Pattern`], which searches the study
//! for [`Lead`]s and proves one with queries over all rows. Nothing here touches an engine or does I/O.

pub mod analysis;
pub mod anomaly;
mod appeal;
mod budget;
mod companion;
mod contrast;
mod hypothesis;
mod kinds;
mod lead;
mod odds;
pub mod quality;
mod rank;
mod search;
pub mod series;
pub mod stats;
pub mod study;
pub mod tables;
pub mod tally;
pub mod words;

pub use budget::Test;
pub use hypothesis::Supposition;
pub use lead::{Lead, Pattern, Proved, Writeup};
pub use rank::Ranking;
pub use study::{Focus, Study};
