//! What the values of a table say about which of its measures is a result, and which are its settings and traits.
//!
//! The weights start from a logistic fit of which column is the main measure, beside its name, in about 340 public
//! tables. They are rounded, and a few are adjusted.

use itertools::Itertools;

use super::{Measure, ROWS_COMPARED, Study};
use crate::stats;
use crate::tally::Tally;

const MOST_COMPARED: usize = 45;

impl Study {
    /// How many times likelier than its name alone says that the table is about this measure.
    pub(super) fn signs_of_a_result(&self, measure: &Measure) -> f64 {
        let [closest, third] = self.closest_drivers(measure);
        let signs = [
            (closest, 0.35),
            (third, 1.2),
            (f64::from(self.is_fixed_for_an_entity(measure)), -0.5),
            (f64::from(self.is_one_of_a_set(measure)), -0.76),
            (f64::from(self.is_set_by_design(measure)), -0.65),
            (f64::from(self.is_made_from_another(measure)), -0.9),
            (f64::from(is_often_zero(measure)), 0.2),
        ];
        signs.iter().map(|(sign, weight)| sign * weight).sum::<f64>().exp()
    }

    /// How strongly its closest and its third closest column bear on it. A result has several drivers.
    fn closest_drivers(&self, measure: &Measure) -> [f64; 2] {
        let others = self.dimensions.iter().filter(|by| by.family == by.id && !self.by_definition(measure, by));
        let strengths = others.take(MOST_COMPARED).map(|by| {
            let codes = by.codes.iter().take(ROWS_COMPARED).map(|&code| code.into());
            Tally::strength(&Tally::by(measure, codes, by.levels.len()))
        });
        let strengths = stats::sorted(strengths);
        // Two values cannot follow anything as closely as many can.
        let scale = if measure.is_binary { 1.3 } else { 1.0 };
        [1, 3].map(|place| scale * strengths.get(strengths.len().saturating_sub(place)).copied().unwrap_or(0.0))
    }

    /// What is the same in every row of a customer or a country describes them.
    fn is_fixed_for_an_entity(&self, measure: &Measure) -> bool {
        measure.likeness.iter().any(|likeness| *likeness > 0.97)
    }

    /// Three names that start alike are a battery of features: `lag1` to `lag5`, or a price for each brand.
    fn is_one_of_a_set(&self, measure: &Measure) -> bool {
        let start = |it: &Measure| it.name.to_lowercase().chars().take(3).collect::<String>();
        let alike = self.measures.iter().filter(|it| it.sources.len() == 1 && start(it) == start(measure));
        let alike = alike.unique_by(|it| it.id).collect_vec();
        alike.len() >= 3 && !alike.iter().all(|it| it.name.starts_with(&measure.name))
    }

    /// Only an experimenter gives each value the same number of rows.
    fn is_set_by_design(&self, measure: &Measure) -> bool {
        let levels = self.dimension_of(measure.id).filter(|by| !by.is_binned).map(|by| &by.levels);
        let rows = levels.and_then(|levels| levels.iter().map(|level| level.rows).minmax().into_option());
        rows.is_some_and(|(least, most)| least > 2 && most as f64 <= 1.15 * least as f64)
    }

    /// `cost_1` and `logcost` are made from `cost`.
    fn is_made_from_another(&self, measure: &Measure) -> bool {
        self.variables.iter().any(|other| measure.is_named_after(other))
    }
}

/// Counts of events, and sums that are spent on them, are zero wherever there was none.
fn is_often_zero(measure: &Measure) -> bool {
    let first = || measure.values.iter().take(ROWS_COMPARED).filter(|value| !value.is_nan());
    let zeros = first().filter(|value| **value == 0.0).count();
    10 * zeros > first().count() && first().all(|it| *it >= 0.0) && first().map(|it| it.to_bits()).unique().count() > 6
}
