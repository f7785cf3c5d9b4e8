//! Runs as text, Markdown, HTML, CSV and charts.
//!
//! A run becomes an outline, which says what is shown and in what order. Each medium only decides how that looks.
//! Nothing here touches an engine or a model, or computes a statistic.

mod cells;
pub mod chart;
pub mod csv;
pub mod html;
pub mod markdown;
mod outline;
pub mod picture;
mod plain;
mod sql;
pub mod text;

pub use outline::source_names;
