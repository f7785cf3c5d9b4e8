//! The web page and its JSON API. Every answer is the analyst library's, shown by the render crate.

mod downloads;
mod fault;
mod guard;
mod jobs;
mod runs;
mod sources;
mod uploads;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::routing::{delete, get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use serde_json::{Value, json};
use vouch_analyst::{Options, Store};
use vouch_render::html;

use self::fault::Fault;
use self::guard::Guard;
use self::jobs::Jobs;
use self::sources::Sources;
use crate::Failure;

/// A question or a query is never this long. Uploads have a limit of their own.
const LARGEST_JSON: usize = 256 * 1024;
/// How long stopped runs get to store their work when the server ends.
const PARTING: Duration = Duration::from_secs(2);

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";
const PAGE: (&str, &str) = ("text/html; charset=utf-8", include_str!("page/index.html"));
const FILES: [(&str, (&str, &str)); 13] = [
    ("/", PAGE),
    ("/runs/{id}", PAGE),
    ("/icon.svg", ("image/svg+xml", include_str!("page/icon.svg"))),
    ("/run.css", (STYLE, html::STYLE)),
    ("/page.css", (STYLE, include_str!("page/page.css"))),
    ("/run.js", (SCRIPT, html::SCRIPT)),
    ("/api.js", (SCRIPT, include_str!("page/api.js"))),
    ("/app.js", (SCRIPT, include_str!("page/app.js"))),
    ("/conversation.js", (SCRIPT, include_str!("page/conversation.js"))),
    ("/dom.js", (SCRIPT, include_str!("page/dom.js"))),
    ("/evidence.js", (SCRIPT, include_str!("page/evidence.js"))),
    ("/history.js", (SCRIPT, include_str!("page/history.js"))),
    ("/turn.js", (SCRIPT, include_str!("page/turn.js"))),
];

pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

/// What all requests share.
struct App {
    guard: Guard,
    sources: Sources,
    jobs: Jobs,
    store: Store,
}

impl Server {
    /// Fails if one of the `given` sources cannot be read.
    pub fn new(listener: TcpListener, given: &[String], options: Options, upload_limit: u64) -> Result<Self, Failure> {
        let (guard, store) = (Guard::new(listener.local_addr()?.port()), Store::open(&options.home)?);
        let sources = Sources::new(given, options, upload_limit)?;
        Ok(Self { listener, app: Arc::new(App { guard, sources, jobs: Jobs::default(), store }) })
    }

    /// With the token.
    pub fn address(&self) -> String {
        self.app.guard.address()
    }

    /// Serves until Ctrl-C.
    pub fn run(self) -> io::Result<()> {
        let runtime = tokio::runtime::Runtime::new()?;
        self.listener.set_nonblocking(true)?;
        let served = runtime.block_on(async {
            // Each step is a small write that should not wait for the next.
            let listener = tokio::net::TcpListener::from_std(self.listener)?.tap_io(|tcp| drop(tcp.set_nodelay(true)));
            tokio::select! {
                served = axum::serve(listener, routes(&self.app)) => served,
                stopped = tokio::signal::ctrl_c() => stopped,
            }
        });
        // Dropping a request cancels its run.
        runtime.shutdown_timeout(PARTING);
        served
    }
}

fn routes(app: &Arc<App>) -> Router {
    let files = FILES.into_iter().fold(Router::new(), |router, (path, (kind, content))| {
        router.route(path, get(move || async move { ([(CONTENT_TYPE, kind)], content) }))
    });
    files
        .route("/api/server", get(describe))
        .route("/api/sources", post(uploads::receive))
        .route("/api/sources/{id}", delete(uploads::remove))
        .route("/api/runs", get(runs::list).post(runs::start))
        .route("/api/runs/{id}", get(runs::show).delete(runs::delete))
        .route("/api/runs/{id}/ratings", post(runs::rate))
        .route("/api/runs/{id}/files/{name}", get(downloads::file))
        .route("/api/jobs/{id}", delete(jobs::stop))
        .fallback(async || Fault::not_found("There is nothing at this address."))
        .layer(DefaultBodyLimit::max(LARGEST_JSON))
        .layer(middleware::from_fn_with_state(Arc::clone(app), guard::admit))
        .with_state(Arc::clone(app))
}

async fn describe(State(app): State<Arc<App>>) -> Result<Json<Value>, Fault> {
    jobs::blocking(move || {
        Ok(Json(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "model": app.sources.options.model,
            "upload_limit": app.sources.uploads.limit,
            "sources": app.sources.list(),
        })))
    })
    .await
}

/// 128 random bits in hexadecimal.
fn unguessable() -> String {
    format!("{:032x}", rand::random::<u128>())
}
