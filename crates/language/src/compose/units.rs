//! Keeps amounts in different currencies, or quantities in different units, from being added together.

use super::{Composed, unclear};
use crate::question::{Field, Intent, Quantity, Question, Test};
use crate::scope::Scope;

/// A plain figure is given for each unit. Any other question must say which is meant.
pub(super) fn keep_apart(scope: &Scope, question: &mut Question) -> Composed {
    let Some((number, unit)) = mixed(scope, question) else { return Ok(()) };
    if question.intent == Intent::Summary
        && question.rank.is_none()
        && question.thresholds.is_empty()
        && question.sides.is_empty()
    {
        question.groups.push(unit);
        return Ok(());
    }
    unclear(format!(
        "Rows give {} in more than one {}. Name one, as in “where {} is …”.",
        number.name, unit.name, unit.name
    ))
}

/// A number that the question would take over several units, and the column of those.
fn mixed(scope: &Scope, question: &Question) -> Option<(Field, Field)> {
    let quantities = question.measures.iter().chain(question.thresholds.iter().map(|it| &it.quantity));
    let by_intent = match &question.intent {
        Intent::Rows { by, .. } => by.as_ref(),
        Intent::Distribution(field, _) => Some(field),
        _ => None,
    };
    quantities.flat_map(Quantity::statistics).map(|(_, field)| field).chain(by_intent).find_map(|number| {
        let unit = scope.field(number.unit_from.as_ref()?)?;
        let picks = |test: &Test| matches!(test, Test::Is(own, values) if own.expr == unit.expr && values.len() == 1);
        let is_apart = question.groups.iter().any(|key| key.expr == unit.expr)
            || question.filters.iter().any(picks)
            || (!question.sides.is_empty() && question.sides.iter().all(picks));
        (!is_apart).then(|| (number.clone(), unit))
    })
}
