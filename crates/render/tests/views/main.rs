//! What each medium makes of whole runs and charts.

mod awkward;
mod charts;
mod gallery;
mod runs;
