//! Measures over time: trends, shifts, spikes and seasons.
//!
//! A [`clock::Clock`] cuts time into periods and a [`grid::Grid`] sums the rows into [`points::Points`], to which a
//! shape or a cycle is fitted. A [`track::Track`] then writes the plans that prove it. The analyses fit the same shapes
//! to the results of those plans.

pub(crate) mod clock;
pub(crate) mod context;
pub(crate) mod contrast;
pub(crate) mod cycle;
pub(crate) mod days;
mod divergence;
pub(crate) mod grid;
pub(crate) mod movement;
pub(crate) mod points;
mod search;
pub(crate) mod season;
pub(crate) mod shape;
mod shift;
mod source;
pub(crate) use source::is_followed;
pub(crate) mod spike;
pub(crate) mod track;
pub(crate) mod trend;

use crate::{Lead, Pattern, Study};

/// Fewer separate cases than this leave most periods empty, and any few of them together look like an event.
pub(crate) const FEWEST_CASES: usize = 60;

pub fn search(study: &Study) -> Vec<Lead> {
    if study.rows < FEWEST_CASES && !study.is_regular() {
        return Vec::new();
    }
    let (movements, seasons) = rayon::join(|| movement::Movement::search(study), || season::Season::search(study));
    [movements, seasons, divergence::Divergence::search(study)].concat()
}
