//! A run in brief, for an assistant whose context is scarce.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value as Json, json};
use vouch_analyst::citation;
use vouch_evidence::{Claim, Evidence, Finding, Method, Run};
use vouch_query::Catalog;
use vouch_render::text::{self, Terminal};

/// The rows of one result that an assistant is shown. `row_count` says how many there are.
const SHOWN_ROWS: usize = 50;
const SHOWN_VALUES: usize = 12;
const PLAIN: Terminal = Terminal { width: 160, colour: false };

pub fn of(run: &Run) -> CallToolResult {
    let table = run.answer.as_ref().and_then(|answer| answer.table.as_ref());
    let claims = run.claims();
    let is_cited =
        |id: &String| table == Some(id) || claims.iter().flat_map(|c| c.figures()).any(|f| f.evidence == *id);
    let evidence: Vec<&Evidence> = run.evidence.iter().map(|item| &**item).filter(|item| is_cited(&item.id)).collect();

    let mut words = text::run(run, &PLAIN).trim_end().to_owned();
    if let Some(catalog) = &run.profile {
        words += &format!("\n\nSQL dialect: {:?}", catalog.dialect);
    }
    words += &format!("\n\nRun: {}", run.id);
    for item in &evidence {
        words += &format!("\nEvidence {}: {}", citation(run, item), text::clean(&item.purpose));
    }

    let mut brief = json!({
        "run": run.id,
        "status": run.status,
        "message": run.message,
        "reading": run.reading,
        "notes": run.notes,
        "findings": run.findings.iter().map(|found| finding(run, found)).collect::<Vec<_>>(),
        "answer": run.answer.as_ref().map(|answer| json!({"text": answer.text, "evidence": cited(run, &answer.claims)})),
        "rulings": run.rulings,
        "profile": run.profile.as_ref().map(profile),
        "suggestions": run.suggestions,
        "evidence": evidence.iter().map(|item| preview(run, item)).collect::<Vec<_>>(),
    });
    if let Some(fields) = brief.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    }
    let mut result = CallToolResult::structured(brief);
    result.content = vec![ContentBlock::text(words)];
    result
}

fn cited(run: &Run, claims: &[Claim]) -> Vec<String> {
    let is_cited = |item: &Evidence| claims.iter().flat_map(Claim::figures).any(|figure| figure.evidence == item.id);
    run.evidence.iter().filter(|item| is_cited(item)).map(|item| citation(run, item)).collect()
}

fn finding(run: &Run, finding: &Finding) -> Json {
    json!({
        "kind": finding.kind,
        "headline": finding.headline,
        "explanation": finding.explanation,
        "why_it_matters": finding.why_it_matters,
        "evidence": cited(run, &finding.claims),
    })
}

fn preview(run: &Run, evidence: &Evidence) -> Json {
    let (name, source) = match &evidence.method {
        Method::Sql { sql } => ("sql", sql),
        Method::Python { code, .. } => ("code", code),
    };
    json!({
        "id": citation(run, evidence),
        "purpose": evidence.purpose,
        name: source,
        "columns": evidence.columns,
        "rows": evidence.rows[..evidence.rows.len().min(SHOWN_ROWS)],
        "row_count": evidence.row_count,
    })
}

fn profile(catalog: &Catalog) -> Json {
    let tables = catalog.tables.iter().map(|table| {
        let columns = table.columns.iter().map(|column| match &column.stats {
            None => json!({"name": column.name, "type": column.ty}),
            Some(stats) => json!({
                "name": column.name,
                "type": column.ty,
                "role": column.role,
                "mask": column.mask,
                "meaning": column.meaning,
                "range": [stats.min, stats.max],
                "distinct": stats.distinct,
                "common": stats.common.iter().take(SHOWN_VALUES).map(|(value, _)| value).collect::<Vec<_>>(),
            }),
        });
        json!({"name": table.name, "rows": table.row_count, "columns": columns.collect::<Vec<_>>()})
    });
    json!({"dialect": catalog.dialect, "tables": tables.collect::<Vec<_>>(), "joins": catalog.joins})
}
