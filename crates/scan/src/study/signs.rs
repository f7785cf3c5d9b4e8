//! How likely a table is to be about each of its measures, by the measure's name and by what its values show.

use itertools::Itertools;
use vouch_query::names;
use vouch_query::roles::{self, NO_LEAN};

use super::drivers::Drivers;
use super::links::is_money;
use super::{Dimension, Measure, ROWS_COMPARED, Study, Variable};
use crate::odds::{Sign, log_odds};

const FEW_VALUES: usize = 6;

impl Study {
    /// The logarithm of how likely the table is to be about this measure, beside its others. `by_name` is its prominence.
    pub(super) fn signs_of_a_result(&self, measure: &Measure, by_name: f64, drivers: &Drivers) -> f64 {
        let values = measure.values.iter().take(ROWS_COMPARED).filter(|it| !it.is_nan()).collect_vec();
        let (drivers, is_flag, lean) = (drivers.of(measure), measure.is_flag(), measure.leaning());
        let count =
            |is_flag: bool| self.measures.iter().filter(|it| it.is_flag() == is_flag).unique_by(|it| it.id).count();
        let (flags, numbers) = (count(true) as f64, count(false) as f64);
        let distinct = values.iter().unique_by(|it| it.to_bits()).count();
        let zeros = values.iter().filter(|it| ***it == 0.0).count();
        let is_signed = values.iter().any(|it| **it < 0.0);
        let (own, table) = (letters(&measure.columns[0]), letters(&self.table.name));
        let of_a_flag = |value: f64| if is_flag { value } else { 0.0 };
        let of_a_number = |value: f64| if is_flag { 0.0 } else { value };
        let signs = [
            Sign::new(1.38, (by_name + 0.03).ln()),
            Sign::new(0.35, lean.unwrap_or(NO_LEAN) - NO_LEAN),
            Sign::new(0.46, lean.is_none()),
            Sign::new(-0.63, is_money(measure)),
            Sign::new(0.64, own.len() > 2 && table.contains(&own)),
            Sign::new(1.29, own.get(..3).is_some_and(|start| table.contains(start))),
            Sign::new(-0.79, self.is_one_of_a_set(measure)),
            Sign::new(-1.10, self.variables.iter().any(|other| measure.is_named_after(other))),
            Sign::new(0.44, measure.more_is_better.is_some()),
            // What a table is about needs the fewest words.
            Sign::new(-0.34, (measure.columns[0].chars().count().max(1) as f64).ln()),
            // People make copies and bands of what they care about.
            Sign::new(0.71, (self.family_size(measure) as f64).ln()),
            // A result has several drivers, which differ from each other and are often set by an experimenter.
            Sign::new(1.66, drivers.breadth(values.len())),
            Sign::new(1.63, drivers.added()),
            Sign::new(0.75, drivers.separateness()),
            Sign::new(0.85, drivers.strongest(Dimension::is_balanced)),
            // What is the same in every row of a customer or a country describes them.
            Sign::new(-2.41, measure.likeness.iter().any(|likeness| *likeness > 0.97)),
            Sign::new(-0.68, self.dimension_of(measure.id).is_some_and(Dimension::is_balanced)),
            Sign::new(1.08, of_a_number(distinct as f64 / values.len().max(1) as f64)),
            Sign::new(0.56, is_signed),
            // Counts of events, and sums that are spent on them, are zero wherever there was none.
            Sign::new(0.72, 10 * zeros > values.len() && !is_signed && distinct > FEW_VALUES),
            // One flag among many numbers is what they were taken to tell. Many flags are a list of features.
            Sign::new(0.56, of_a_flag((by_name + 0.03).ln())),
            Sign::new(0.53, is_flag && flags == 1.0),
            Sign::new(-0.70, of_a_flag(flags.ln_1p())),
            Sign::new(1.09, of_a_flag(numbers.ln_1p())),
        ];
        log_odds(signs)
    }

    /// Three names that start alike are a battery of features: `lag1` to `lag5`, or a price for each brand.
    fn is_one_of_a_set(&self, measure: &Measure) -> bool {
        let start = |it: &Measure| it.name.to_lowercase().chars().take(3).collect::<String>();
        let alike = self.measures.iter().filter(|it| it.sources.len() == 1 && start(it) == start(measure));
        let alike = alike.unique_by(|it| it.id).collect_vec();
        alike.len() >= 3 && !alike.iter().all(|it| it.name.starts_with(&measure.name))
    }
}

impl Variable {
    /// From 0 for a name that is surely a circumstance's to 9 for a result's. None where no word of it is known.
    fn leaning(&self) -> Option<f64> {
        roles::leaning(&names::terms(&self.columns[0]))
    }
}

impl Dimension {
    /// Only an experimenter gives each value the same number of rows.
    pub(crate) fn is_balanced(&self) -> bool {
        let rows = self.levels.iter().map(|level| level.rows).minmax().into_option();
        !self.is_binned && rows.is_some_and(|(least, most)| least > 2 && most as f64 <= 1.15 * least as f64)
    }
}

fn letters(name: &str) -> String {
    name.to_lowercase().chars().filter(|it| it.is_alphabetic()).collect()
}
