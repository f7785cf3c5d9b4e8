//! Counts that run up from the start of a series, such as the cases to date.

use itertools::Itertools;
use vouch_query::names::WordList;

use super::{Measure, Nature, Study};

const TO_DATE: WordList = WordList("total cumulative cum cumul confirmed");
/// Corrections take a few steps back.
const RISING: f64 = 0.98;
const FEWEST_STEPS: usize = 30;

impl Study {
    /// Such a count is never summed over time. Beside its own steps, it and its rates have nothing to add.
    pub(super) fn mark_cumulative(&mut self) {
        let is_candidate = |it: &Measure| it.nature == Nature::Amount && it.is_named(TO_DATE);
        let Some(axis) = self.times.first().filter(|_| self.is_series || self.panel.is_some()) else { return };
        if !self.measures.iter().any(is_candidate) {
            return;
        }
        let member = |row: usize| self.panel.map_or(0, |at| self.dimensions[at].codes[row]);
        let in_order = (0..self.rows)
            .sorted_by(|&a, &b| member(a).cmp(&member(b)).then(axis.values[a].total_cmp(&axis.values[b])));
        let steps = in_order.tuple_windows().filter(|&(a, b)| member(a) == member(b)).collect_vec();
        let holds = |of: &Measure, test: &dyn Fn(f64, usize) -> bool| {
            let rises =
                steps.iter().map(|&(a, b)| (of.values[b] - of.values[a], b)).filter(|it| !it.0.is_nan()).collect_vec();
            rises.len() >= FEWEST_STEPS
                && rises.iter().filter(|it| test(it.0, it.1)).count() as f64 >= RISING * rises.len() as f64
        };
        let has_steps = |total: &Measure| {
            let matches = |it: &Measure| {
                holds(total, &|rise, row| it.values[row].is_nan() || (rise - it.values[row]).abs() < 0.01)
            };
            self.measures.iter().any(|it| it.id != total.id && !it.is_flag() && !it.is_binary && matches(it))
        };
        let totals = self.measures.iter().filter(|it| is_candidate(it) && holds(it, &|rise, _| rise >= 0.0));
        for (source, has_steps) in totals.map(|it| (it.sources[0].clone(), has_steps(it))).collect_vec() {
            for measure in self.measures.iter_mut().filter(|it| it.sources.contains(&source)) {
                measure.importance *= f64::from(!has_steps && measure.sources[0] == source);
                measure.is_cumulative = true;
                if measure.nature == Nature::Amount {
                    measure.nature = Nature::Stock;
                }
            }
            self.dimensions.iter_mut().filter(|it| it.sources.contains(&source)).for_each(|it| it.interest = 0.0);
        }
    }
}
