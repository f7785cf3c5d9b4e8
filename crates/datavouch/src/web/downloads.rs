//! A run, one of its tables or one of its charts as a file.

use std::fs::File;
use std::io::Seek;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use tokio_util::io::ReaderStream;
use vouch_analyst::{Cancel, Watch};
use vouch_evidence::{Evidence, Run};
use vouch_render::{chart, csv, html, markdown};

use super::jobs::Job;
use super::{App, Fault, runs};
use crate::output::CsvSink;

pub async fn file(State(app): State<Arc<App>>, Path((id, name)): Path<(String, String)>) -> Result<Response, Fault> {
    let work = move |app: &App, cancel| {
        let run = runs::load(app, &id)?;
        let (kind, body) = content(app, &run, &name, cancel)?;
        let saved_as = format!("attachment; filename=\"vouch-{}-{name}\"", run.id);
        Ok(([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &saved_as)], body).into_response())
    };
    Job::admit(&app)?.run(work).await
}

fn content(app: &App, run: &Run, name: &str, cancel: Cancel) -> Result<(&'static str, Body), Fault> {
    let missing = || Fault::not_found("The run has no such file.");
    let charted = |stem: &str| {
        let place = stem.strip_prefix("chart-")?.parse::<usize>().ok()?;
        chart::all(run).get(place).copied()
    };
    let undrawn = |error: chart::Error| Fault::not_found(error.to_string());
    Ok(match name.rsplit_once('.').ok_or_else(missing)? {
        ("run", "html") => ("text/html; charset=utf-8", html::page(run).into()),
        ("run", "md") => ("text/markdown; charset=utf-8", markdown::run(run).into()),
        (stem, "svg") => {
            let (chart, evidence) = charted(stem).ok_or_else(missing)?;
            ("image/svg+xml", chart::svg(chart, evidence).map_err(undrawn)?.into())
        }
        (stem, "png") => {
            let (chart, evidence) = charted(stem).ok_or_else(missing)?;
            ("image/png", chart::png(chart, evidence).map_err(undrawn)?.into())
        }
        (stem, "csv") => {
            let file = table(app, run, run.evidence.get(stem).ok_or_else(missing)?, cancel)?;
            ("text/csv; charset=utf-8", Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file))))
        }
        _ => return Err(missing()),
    })
}

/// All rows, in a nameless file, so that a failure is known before the first byte is sent. The rows that a run does
/// not keep come from its source again.
fn table(app: &App, run: &Run, evidence: &Evidence, cancel: Cancel) -> Result<File, Fault> {
    let mut file = tempfile::tempfile_in(&app.sources.options.home)?;
    let mut sink = CsvSink(csv::Writer::new(file.try_clone()?));
    if evidence.is_truncated() {
        let gone = "The run keeps only the first rows of this table, and this server does not have its data.";
        let (source, watch) = (app.sources.of(run).ok_or_else(|| Fault::not_found(gone))?, Watch::new(cancel, |_| {}));
        let dates = run.dates.as_deref().and_then(|order| order.parse().ok());
        app.sources.analyst(&source, dates, &watch)?.stream_evidence(run, evidence, &mut sink, &watch)?;
    } else {
        sink.0.header(&evidence.columns)?;
        evidence.rows.iter().try_for_each(|row| sink.0.row(row))?;
    }
    sink.0.finish()?;
    file.rewind()?;
    Ok(file)
}
