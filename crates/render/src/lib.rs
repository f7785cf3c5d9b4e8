//! Runs as text, Markdown, HTML, CSV and charts.
//!
//! Nothing here touches an engine or a model, or computes a statistic.

pub mod chart;
pub mod csv;
pub mod html;
pub mod markdown;
pub mod text;
