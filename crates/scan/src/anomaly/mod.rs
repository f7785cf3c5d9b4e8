//! Rows that lie far from their peers, that repeat too often, or that bunch at a round value.

mod bunching;
pub(crate) mod check;
mod fence;
pub(crate) mod outliers;
pub(crate) mod repeats;
mod traits;

use crate::{Lead, Pattern, Study};

pub fn search(study: &Study) -> Vec<Lead> {
    let (outliers, others) = rayon::join(
        || outliers::Outliers::search(study),
        || [repeats::Repeats::search(study), bunching::Bunching::search(study)].concat(),
    );
    [outliers, others].concat()
}
