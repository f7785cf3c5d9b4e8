//! Keeps a code for "unknown" from passing for a high or a low number.

use itertools::Itertools;

use crate::question::{Intent, Quantity, Question, Test};

/// An age of `999` is not over 65, and not among those of whom a share is. A list of rows shows them as they are.
pub fn leave_out_codes(question: &mut Question) {
    if matches!(question.intent, Intent::Rows { .. }) {
        return;
    }
    let code = |test: &Test| test.field()?.code.filter(|_| test.interval().is_some());
    let passes =
        |test: &&Test| test.interval().zip(code(test)).is_some_and(|((low, high), it)| (low..=high).contains(&it.0));
    let parts = question.measures.iter().filter_map(Quantity::part).flat_map(Test::leaves);
    let picks = question.filters.iter().chain(&question.sides).flat_map(Test::leaves).collect_vec();
    let ranges =
        picks.iter().copied().filter(passes).chain(parts).filter(|it| code(it).is_some() && !it.names_the_code());
    let added = ranges.filter_map(Test::field).dedup().filter_map(|field| {
        let is_settled = picks.iter().any(|it| it.field() == Some(field) && it.names_the_code());
        let real = Test::real(field, &[]).filter(|_| !is_settled)?;
        Some(Test::Once(Box::new(real), format!("not the likely code {}", field.code?)))
    });
    let added = added.collect_vec();
    question.filters.extend(added);
}
