//! A few rows, entities or groups hold most of a total.

mod groups;
mod largest;
mod leaders;
mod rare;
mod skew;
mod tail;

pub(crate) use groups::FewGroups;
pub(crate) use largest::LargestGroup;
pub(crate) use leaders::Leaders;
pub(crate) use rare::rare_and_costly;
pub(crate) use skew::Skew;
pub(crate) use tail::Tail;

use crate::Study;
use crate::study::{Measure, Nature};

/// With fewer groups than this, it is no news that a few of them hold much.
const MANY_GROUPS: usize = 8;

/// The targets that have a total to hold a share of. A signed amount has none.
fn amounts(study: &Study) -> impl Iterator<Item = (usize, &Measure)> {
    let is_unsigned = |it: &Measure| {
        let known = it.values.iter().filter(|x| !x.is_nan());
        let (negative, all) = known.fold((0.0, 0.0), |(negative, all), x| (negative - x.min(0.0), all + x));
        all > 0.0 && negative < 0.02 * all
    };
    study.targets().iter().enumerate().filter(move |(_, it)| it.nature == Nature::Amount && is_unsigned(it))
}
