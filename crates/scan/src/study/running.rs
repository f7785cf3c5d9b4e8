//! What the scan makes of running totals, such as the cases to date or the balance after each sale.

use itertools::Itertools;
use vouch_query::names::{self, WordList};
use vouch_query::{ColumnRef, roles};

use super::{Measure, Nature, Study};

const OF_A_WINDOW: WordList = WordList("rolling moving trailing smoothed ytd mtd yoy qoq mom wow");

impl Study {
    /// Such a total explains nothing, and is never summed over time. Beside its own steps it has nothing to add, unless
    /// they go both ways.
    pub(super) fn weigh_running_totals(&mut self, is_a_ledger: bool) {
        let totals = self.table.columns.iter().filter(|it| it.is_running_total);
        for source in totals.map(|it| ColumnRef::new(&self.table.name, &it.name)).collect_vec() {
            let is_a_balance =
                self.measures.iter().any(|it| it.sources[0] == source && it.is_named(WordList("balance")));
            let is_a_step = |it: &Measure| it.nature == Nature::Amount && it.is_named(WordList("new daily weekly"));
            let is_a_meter = roles::METERS.has_any(&names::terms(&source.column));
            let has_steps = if is_a_balance { !is_a_ledger } else { is_a_meter || self.measures.iter().any(is_a_step) };
            for measure in self.measures.iter_mut().filter(|it| it.sources.contains(&source)) {
                measure.importance *= f64::from(!has_steps && measure.sources[0] == source);
                measure.is_cumulative = true;
                if measure.nature == Nature::Amount {
                    measure.nature = if is_a_balance { Nature::Level } else { Nature::Stock };
                }
            }
            self.dimensions.iter_mut().filter(|it| it.sources.contains(&source)).for_each(|it| it.interest = 0.0);
        }
        // Nor does a moving average or a change on last year explain the series that it is computed from.
        if self.is_series || self.panel.is_some() {
            let has_series = self.measures.iter().any(|it| it.adds_up() && !it.is_flag() && !it.is_named(OF_A_WINDOW));
            self.measures
                .iter_mut()
                .filter(|it| it.is_named(OF_A_WINDOW))
                .for_each(|it| it.importance *= f64::from(!has_series));
            self.dimensions.iter_mut().filter(|it| it.is_named(OF_A_WINDOW)).for_each(|it| it.interest = 0.0);
        }
    }
}
