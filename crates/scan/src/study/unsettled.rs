//! Rows whose outcome is still open, such as deals that are neither won nor lost. Counted as failures, they would make
//! every success rate too low, and the newest rows' most of all.

use itertools::Itertools;

use super::links::FORECAST;
use super::{Dimension, Measure, Study};
use crate::words::either;

impl Study {
    /// Takes such rows out of the rates of a status with a good end and a bad one, and of the flags that restate it.
    pub(super) fn leave_out_unsettled(&mut self) {
        let Some((status, open)) = self.dimensions.iter().find_map(|by| Some((by.clone(), self.open_levels(by)?)))
        else {
            return;
        };
        let is_open = |row: usize| open.contains(&usize::from(status.codes[row]));
        let restates = |it: &Measure| {
            let rows = || (0..self.rows).filter(|&row| it.values[row] == 1.0);
            it.more_is_better.is_some()
                && it.is_flag()
                && rows().map(|row| status.codes[row]).all_equal()
                && !rows().any(is_open)
        };
        for at in self.measures.iter().positions(restates).collect_vec() {
            let values = self.measures[at].values.iter().enumerate();
            let values = values.map(|(row, value)| if is_open(row) { f64::NAN } else { *value }).collect_vec();
            let measure = &mut self.measures[at];
            measure.expr = vouch_query::Expr::Case(vec![(!status.condition(&open), measure.expr.clone())], None);
            measure.is_of_settled_rows = true;
            (measure.skew, measure.scores, measure.values) = (crate::stats::skewness(&values), values.clone(), values);
        }
        // A forecast of the outcome differs from it only in the open rows.
        self.measures.iter_mut().filter(|it| it.is_named(FORECAST)).for_each(|it| it.importance = 0.0);
        let labels = open.iter().map(|&level| status.levels[level].label.as_str()).collect_vec();
        self.left_out.push(format!(
            "The rates of {} leave out the {} that are still open: {}.",
            status.name,
            self.nouns(),
            either(&labels, "and")
        ));
    }

    fn open_levels(&self, status: &Dimension) -> Option<Vec<usize>> {
        let column = self.table.column(&status.columns[0]).filter(|_| !self.is_from_parent(status))?;
        let open = status.levels.iter().positions(|level| column.open.contains(&level.value)).collect_vec();
        (!open.is_empty()).then_some(open)
    }
}
