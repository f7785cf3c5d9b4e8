//! Starts, lists, shows, rates and deletes runs.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, State};
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use vouch_analyst::{Explore, Watch};
use vouch_evidence::{Command, Rating, Run};
use vouch_render::{html, source_names};

use super::jobs::{Job, blocking};
use super::sources::Source;
use super::{App, Fault};

const LINES_OF_JSON: &str = "application/x-ndjson";
/// Older runs still open at their own addresses.
const MOST_LISTED: usize = 100;

#[derive(Deserialize)]
pub struct Request {
    source: String,
    dates: Option<String>,
    #[serde(flatten)]
    task: Task,
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum Task {
    Explore { goal: Option<String>, hypothesis: Option<String> },
    Ask { question: String, follows: Option<String> },
    Sql { sql: String },
    Report { about: Option<String> },
    Profile,
}

/// A run, and what the page needs to show it.
#[derive(Serialize)]
pub struct Shown {
    run: Run,
    html: String,
    /// None if this server does not offer the run's data.
    source: Option<Source>,
}

impl Shown {
    fn new(run: Run, source: Option<Source>) -> Self {
        Self { html: html::fragment(&run), run, source }
    }
}

/// The last line of a stream.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Ending {
    Done(Box<Shown>),
    Failed(Fault),
}

pub async fn start(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    request: Result<Json<Request>, JsonRejection>,
) -> Result<Response, Fault> {
    let (Json(request), job) = (request?, Job::admit(&app)?);
    if headers.get(ACCEPT).is_none_or(|accepted| accepted != LINES_OF_JSON) {
        let work = |app: &App, cancel| Ok(Json(perform(app, request, &Watch::new(cancel, |_| {}))?).into_response());
        return job.run(work).await;
    }
    // A run's budget bounds its steps. A send fails only when the client has left, which stops the run.
    let (sender, lines) = mpsc::unbounded_channel();
    let _ = sender.send(line(&json!({ "event": "queued", "job": job.id })));
    let steps = sender.clone();
    let work = move |app: &App, cancel| {
        perform(app, request, &Watch::new(cancel, move |event| drop(steps.send(line(&event)))))
    };
    tokio::spawn(async move {
        tokio::select! {
            () = sender.closed() => {}
            outcome = job.run(work) => {
                let _ = sender.send(line(&outcome.map_or_else(Ending::Failed, |shown| Ending::Done(shown.into()))));
            }
        }
    });
    let body = Body::from_stream(UnboundedReceiverStream::new(lines).map(Ok::<_, Infallible>));
    Ok(([(CONTENT_TYPE, LINES_OF_JSON)], body).into_response())
}

fn line(event: &impl Serialize) -> String {
    serde_json::to_string(event).unwrap_or_default() + "\n"
}

fn perform(app: &App, Request { source, dates, task }: Request, watch: &Watch) -> Result<Shown, Fault> {
    let source = app.sources.named(&source)?;
    let dates = dates.map(|order| order.parse()).transpose().map_err(Fault::bad_request)?;
    let run = app.sources.analyst(&source, dates, watch).and_then(|analyst| match task {
        Task::Explore { goal, hypothesis } => {
            analyst.explore(&Explore { goal, hypothesis, ..Explore::default() }, watch)
        }
        Task::Ask { question, follows } => {
            let earlier = follows.map(|id| analyst.earlier_run(&id)).transpose()?;
            analyst.ask(&question, earlier.as_ref(), watch)
        }
        Task::Sql { sql } => analyst.sql(&sql, watch),
        Task::Report { about } => analyst.report(about.as_deref(), watch),
        // The page asks for one each time that it shows a source, which is nothing to keep.
        Task::Profile => analyst.profile(&[], watch).and_then(|run| app.store.delete(&run.id).map(|()| run)),
    });
    let run = run
        .map_err(Fault::from)
        .map_err(|fault| Fault { message: app.sources.uploads.unplaced(&fault.message, &source), ..fault })?;
    Ok(Shown::new(run, Some(source)))
}

pub fn load(app: &App, id: &str) -> Result<Run, Fault> {
    app.store.load(id).map_err(|_| Fault::not_found("There is no such run. It may have been deleted."))
}

pub async fn show(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Json<Shown>, Fault> {
    let work = move |app: &App, _| {
        let run = load(app, &id)?;
        let source = app.sources.of(&run);
        Ok(Json(Shown::new(run, source)))
    };
    Job::admit(&app)?.run(work).await
}

pub async fn list(State(app): State<Arc<App>>) -> Result<Json<Vec<Value>>, Fault> {
    blocking(move || {
        let runs = app.store.list()?.filter(|run| run.command != Command::Profile).take(MOST_LISTED);
        let entries = runs.map(|run| {
            json!({
                "id": run.id, "status": run.status, "command": run.command, "started": run.started,
                "question": run.question, "source": source_names(&run.sources),
            })
        });
        Ok(Json(entries.collect()))
    })
    .await
}

pub async fn rate(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    rating: Result<Json<Rating>, JsonRejection>,
) -> Result<Json<Vec<Rating>>, Fault> {
    blocking(move || Ok(Json(app.store.rate(&load(&app, &id)?.id, rating?.0)?.ratings))).await
}

pub async fn delete(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<StatusCode, Fault> {
    blocking(move || Ok(app.store.delete(&load(&app, &id)?.id).map(|()| StatusCode::NO_CONTENT)?)).await
}
