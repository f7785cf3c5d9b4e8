//! Tests the user's own hypothesis.

use vouch_evidence::{Hypothesis, Status};
use vouch_language::{Comparison, Declined};
use vouch_scan::{Focus, Supposition};

use super::proof::{Questions, accept};
use crate::Result;
use crate::inquiry::Inquiry;

/// Tests the run's question. False when it is no plain comparison and is left to the model.
pub(super) fn test(inquiry: &mut Inquiry) -> Result<bool> {
    let (statement, options) = (inquiry.run.question.clone().unwrap_or_default(), &inquiry.analyst.options);
    let catalog = inquiry.profile(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), &statement))?;
    let Comparison { table, measure, column, event, first, second, filters, direction, reading } =
        match vouch_language::hypothesis(&catalog, &statement, options.today) {
            Ok(comparison) => comparison,
            Err(_) if options.model.is_some() => return Ok(false),
            Err(Declined { status, message, suggestions }) => {
                (inquiry.run.status, inquiry.run.message, inquiry.run.suggestions) =
                    (status, Some(message), suggestions);
                return Ok(true);
            }
        };
    inquiry.run.reading = Some(reading);
    let is_number = column.as_ref().and_then(|at| catalog.column(at)).is_some_and(|column| column.ty.is_number());
    let value =
        event.map(|event| event.expr.indicator()).or_else(|| column.as_ref().filter(|_| is_number).map(|at| at.expr()));
    let focus = Focus {
        filters: filters.into_iter().map(|filter| filter.expr).collect(),
        targets: column.into_iter().collect(),
        groups: [&first, &second].iter().flat_map(|set| set.expr.source_columns()).collect(),
        is_exclusive: true,
        ..Focus::default()
    };
    let Some(study) = super::study(inquiry, Some(&table), &focus)? else {
        let message = "The hypothesis has a condition that the scan cannot compute. Leave it out, or name a model.";
        (inquiry.run.status, inquiry.run.message) = (Status::NeedsModel, Some(message.into()));
        return Ok(true);
    };
    let values = first.values.iter().chain(&second.values).take(3).map(ToString::to_string).collect();
    let supposition = Supposition { measure, value, sets: [first, second].map(|set| (set.expr, set.name)), direction };
    let mut questions = Questions::new(inquiry);
    let (outcome, draft) = supposition.test(&study, &mut questions)?;
    let hypothesis = Hypothesis { statement, outcome, ..questions.into_hypothesis() };
    let finding = draft.and_then(|mut draft| {
        draft.rest.values = values;
        accept(inquiry, draft, hypothesis.clone())
    });
    if finding.is_none() {
        inquiry.run.hypotheses.push(hypothesis);
        inquiry.run.message = Some("One of the two sets has too few rows for a comparison.".into());
    }
    inquiry.run.findings.extend(finding);
    Ok(true)
}
