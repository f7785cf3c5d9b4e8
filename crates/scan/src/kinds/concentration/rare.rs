//! Rare groups that hold much of a total. A sample has few of their rows or none, so they are sought over all rows.

use itertools::Itertools;
use vouch_evidence::{Querier, QueryFailed};
use vouch_query::{Expr, Role, Unit};

use super::FewGroups;
use crate::study::{Dimension, Level, Nature, Order};
use crate::{Lead, Study};

/// A group is rare below this share of the rows, and costly from this share of the total.
const RARE: f64 = 0.003;
const COSTLY: f64 = 0.03;
/// Fewer rows than this are outliers, and no group.
const LEAST_ROWS: i64 = 5;
/// Each column costs a query over all rows.
const MOST_CHECKED: usize = 6;

pub(crate) fn rare_and_costly(study: &Study, querier: &mut dyn Querier) -> Result<Vec<Lead>, QueryFailed> {
    let main = study.targets().iter().position(|it| it.nature == Nature::Amount && it.importance >= 0.4);
    let Some(at) = main.filter(|_| study.frame.is_sample()) else { return Ok(Vec::new()) };
    let target = &study.measures[at];
    let is_checked = |by: &&Dimension| {
        let column = study.table.column(&by.columns[0]).filter(|_| !study.is_from_parent(by));
        column.is_some_and(|it| it.role != Role::Entity && it.role != Role::Outcome && it.event.is_none())
    };
    let mut leads = Vec::new();
    let splits = study.categories().map(|(_, by)| by).filter(is_checked);
    for by in splits.sorted_by_key(|by| usize::MAX - by.levels.len()).take(MOST_CHECKED) {
        let totals = (study.plan().group("name", by.expr.clone()))
            .output("rows", study.count(), Unit::Count)
            .output("share_of_rows", study.count().share_of_total(), Unit::Share)
            .output("share_of_total", target.expr.clone().sum().share_of_total(), Unit::Share);
        let [name, rows, share_of_rows, share] = ["name", "rows", "share_of_rows", "share_of_total"].map(Expr::field);
        let tests =
            [name.clone().present(), rows.at_least(LEAST_ROWS), share_of_rows.below(RARE), share.clone().above(COSTLY)];
        let plan = totals.then().filter(Expr::All(tests.into())).output("name", name, Unit::Label);
        let plan = plan.output("share_of_total", share.clone(), Unit::Share).descending(share).limit(1);
        let found =
            querier.query(&format!("Does any rare {} hold much of {}?", by.name, study.total_name(target)), &plan)?;
        if let Some(share) = found.number(0, "share_of_total") {
            let (value, mut by) = (found.value(0, "name").clone(), Dimension { order: Order::None, ..by.clone() });
            by.levels.retain(|level| level.value != value);
            by.levels.push(Level { label: value.to_string(), value, rows: 0 });
            leads.push(FewGroups::lead(study, at, &by, vec![by.levels.len() - 1], share.sqrt()));
        }
    }
    Ok(leads)
}
