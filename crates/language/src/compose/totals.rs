//! Keeps rows that sum up the others from being counted along with them.

use vouch_query::{Column, ColumnRef};

use crate::question::{Field, Intent, Quantity, Question, Statistic, Test};
use crate::scope::Scope;

/// Unless the question picks its own values of such a column, it takes the parts. Where those do not add up to the total,
/// a plain sum takes the total's rows instead.
pub(super) fn count_once(scope: &Scope, question: &mut Question) {
    let is_a_sum = |it: &Quantity| matches!(it, Quantity::Of(Statistic::Sum, _));
    let is_summed = question.intent == Intent::Summary && question.measures.iter().all(is_a_sum);
    for column in &scope.table.columns {
        let field = scope.field(&ColumnRef::new(&scope.table.name, &column.name));
        let Some((field, total)) = field.zip(column.total.clone()) else { continue };
        let whole = Test::Is(field, vec![total]);
        let parts = Test::Except(Box::new(whole.clone()));
        let is_its = |test: &Test| test.field().is_some_and(|field| stands_for(field, column));
        let is_split = question.groups.iter().any(|field| stands_for(field, column))
            || question.filters.iter().chain(&question.sides).any(|test| is_its(test) && *test != whole);
        if column.has_unlisted_parts && is_split {
            question.filters.retain(|test| *test != whole);
        }
        let is_left_out = |test: &Test| matches!(test, Test::Except(inner) if is_a_total(scope, inner));
        let settles_it = |test: &Test| is_its(test) && (matches!(test, Test::Is(..)) || is_left_out(test));
        if !question.filters.iter().chain(&question.sides).any(settles_it) {
            question.filters.push(if column.has_unlisted_parts && is_summed && !is_split { whole } else { parts });
        }
    }
}

fn stands_for(field: &Field, column: &Column) -> bool {
    field.column.as_ref().is_some_and(|at| at.column == column.name || column.shares_total_with.contains(&at.column))
}

fn is_a_total(scope: &Scope, test: &Test) -> bool {
    let Test::Is(field, values) = test else { return false };
    let total = field.column.as_ref().and_then(|at| scope.catalog.column(at)?.total.as_ref());
    total.is_some_and(|total| values.contains(total))
}
