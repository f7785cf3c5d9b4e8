//! Keeps rows that sum up the others from being counted along with them.

use itertools::Itertools;
use vouch_query::{ColumnRef, Expr, Totals};

use super::{Composed, beyond};
use crate::question::{Field, Intent, Quantity, Question, Statistic, Test};
use crate::scope::Scope;

/// Unless the question picks its own values of such a column, it takes the parts. Where those do not add up to the total,
/// a plain sum takes the total's rows instead.
pub fn count_once(scope: &Scope, question: &mut Question) -> Composed {
    question.filters.retain(Test::is_asked_for);
    let mut added = Vec::new();
    for column in &scope.table.columns {
        let Some(totals) = &column.totals else { continue };
        let Some(field) = scope.field(&ColumnRef::new(&scope.table.name, &column.name)) else { continue };
        let picks = |test: &Test| matches!(test, Test::Is(own, _) if own.expr == field.expr || is_a_twin(own, totals));
        if question.filters.iter().any(picks) || (!question.sides.is_empty() && question.sides.iter().all(picks)) {
            continue;
        }
        let is_listed = question.groups.iter().any(|key| key.expr == field.expr || is_a_twin(key, totals));
        let excluded = question.filters.iter().filter(|it| matches!(it, Test::Not(_) | Test::Except(_)));
        let excluded = excluded.flat_map(Test::leaves).filter(|it| picks(it)).flat_map(Test::values).collect_vec();
        let compared = question.measures.iter().filter_map(Quantity::part).chain(&question.sides);
        let mut set_apart = compared.filter(|it| picks(it)).flat_map(Test::values).collect_vec();
        set_apart.extend(excluded.iter().filter(|it| !is_listed && **it != totals.whole).cloned());
        if let Some(total) = set_apart.iter().find(|value| totals.values().contains(value)) {
            return beyond(format!(
                "{total} sums up other rows, and the table does not say which. Compare it with another {} by name.",
                field.name
            ));
        }
        if totals.values().iter().all(|it| excluded.contains(it)) {
            continue;
        }
        added.push(if !totals.add_up && is_given(scope, question, totals) {
            Test::Once(Box::new(Test::Is(field, vec![totals.whole.clone()])), totals.whole.to_string())
        } else {
            let parts = Test::Except(Box::new(Test::Is(field, totals.values())));
            Test::Once(Box::new(parts), format!("not {totals}"))
        });
    }
    question.filters.extend(added);
    Ok(())
}

fn is_a_twin(field: &Field, totals: &Totals) -> bool {
    field.column.as_ref().is_some_and(|at| totals.twins.contains(&at.column))
}

/// Do the total's own rows answer the question?
fn is_given(scope: &Scope, question: &Question, totals: &Totals) -> bool {
    let is_a_sum = |it: &Quantity| matches!(it, Quantity::Of(Statistic::Sum, _));
    let tests = question.filters.iter().chain(&question.sides).map(Test::expr);
    let keys = question.groups.iter().chain(question.thresholds.iter().map(|it| &it.key)).map(|it| it.expr.clone());
    let mut cuts = tests.chain(keys).flat_map(|it| Expr::source_columns(&it));
    !matches!(question.intent, Intent::Values | Intent::Rows { .. } | Intent::Why | Intent::Report | Intent::Anomalies)
        && !question.measures.is_empty()
        && question.measures.iter().all(is_a_sum)
        && cuts.all(|at| at.table == scope.table.name && totals.given_by.contains(&at.column))
}
