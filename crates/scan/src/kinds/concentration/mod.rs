//! A few rows, entities or groups hold most of a total.

mod groups;
mod tail;

pub(crate) use groups::{FewGroups, rare_and_costly};
pub(crate) use tail::Tail;

use crate::Study;
use crate::study::{Measure, Nature};

/// The targets that have a total to hold a share of. A signed amount has none.
fn amounts(study: &Study) -> impl Iterator<Item = (usize, &Measure)> {
    let is_unsigned = |it: &Measure| {
        let (negative, all) = it
            .values
            .iter()
            .filter(|x| !x.is_nan())
            .fold((0.0, 0.0), |(negative, all), x| (negative - x.min(0.0), all + x));
        all > 0.0 && negative < 0.02 * all
    };
    study.targets().iter().enumerate().filter(move |(_, it)| it.nature == Nature::Amount && is_unsigned(it))
}
