//! Tests the user's own hypothesis.

use itertools::Itertools;
use vouch_evidence::{Hypothesis, Outcome, Status};
use vouch_language::{Comparison, Declined};
use vouch_query::Expr;
use vouch_scan::{Focus, Supposition};

use super::proof::{Questions, accept};
use crate::Result;
use crate::inquiry::Inquiry;

/// Tests the run's question. False when it is no plain comparison and is left to the model.
pub(super) fn test(inquiry: &mut Inquiry) -> Result<bool> {
    let (statement, options) = (inquiry.run.question.clone().unwrap_or_default(), &inquiry.analyst.options);
    let catalog = inquiry
        .profile_with_children(&vouch_language::relevant_tables(&inquiry.analyst.database.catalog(), &statement))?;
    let comparison = match vouch_language::hypothesis(&catalog, &statement, options.today) {
        Ok(comparison) => comparison,
        Err(_) if options.model.is_some() => return Ok(false),
        Err(Declined { status, message, suggestions }) => {
            (inquiry.run.status, inquiry.run.message, inquiry.run.suggestions) = (status, Some(message), suggestions);
            return Ok(true);
        }
    };
    let Comparison { table, measure, value, per, filters, supposed, reading, .. } = comparison.clone();
    inquiry.run.reading = Some(reading);
    let focus = Focus {
        filters: filters.into_iter().map(|filter| filter.expr).collect(),
        targets: value.iter().flat_map(Expr::source_columns).unique().collect(),
        groups: comparison.compared_by(),
        picks_groups: comparison.names_both_sets(),
        is_exclusive: true,
        ..Focus::default()
    };
    let Some(study) = super::study(inquiry, Some(&table), &focus)? else {
        let message = "The hypothesis has a condition that the scan cannot compute. Leave it out, or name a model.";
        (inquiry.run.status, inquiry.run.message) = (Status::NeedsModel, Some(message.into()));
        return Ok(true);
    };
    let (supposition, mut questions) = (Supposition { measure, value, per, supposed }, Questions::new(inquiry));
    let ranked = comparison.groups().map(|groups| supposition.ranked(&study, &mut questions, groups)).transpose()?;
    let picked = comparison.sets(&ranked.unwrap_or_default());
    let values =
        picked.iter().flat_map(|it| &it.0).flat_map(|set| &set.values).take(3).map(ToString::to_string).collect();
    let (outcome, draft) = match picked {
        Some((sets, pairs)) => {
            supposition.test(&study, &mut questions, &sets.map(|set| (set.expr, set.name)), pairs)?
        }
        None => (Outcome::Inconclusive, None),
    };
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
