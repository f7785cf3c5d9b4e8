//! One HTTP exchange, retried while its fault may pass, and dropped at once when the user interrupts.

use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout};

use crate::target::Provider;
use crate::{Error, Result, Target};

const MOST_ATTEMPTS: u32 = 5;
/// It doubles with each attempt.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// A remote server that is silent for this long has hung. One on this machine may only be slow.
const LONGEST_REMOTE_SILENCE: Duration = Duration::from_secs(180);
/// Short enough that an interruption feels immediate.
const CANCEL_CHECK: Duration = Duration::from_millis(20);
/// Of a server's own message, in characters. Some quote the whole request.
const LONGEST_QUOTE: usize = 300;

/// How long to wait for a reply, retries included.
pub struct Patience<'a> {
    pub time: Duration,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// Why one attempt failed.
pub(crate) enum Fault {
    Status {
        status: StatusCode,
        headers: Box<HeaderMap>,
        body: String,
    },
    Network(reqwest::Error),
    /// The body is not what this provider sends.
    Shape(String),
}

pub(crate) struct Transport {
    pub target: Target,
    pub http: reqwest::Client,
    runtime: Option<Runtime>,
}

impl Transport {
    pub fn new(target: Target) -> Result<Self> {
        // A redirect would carry the key and the data to a place that the user did not name.
        let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        http = if target.is_loopback() { http.no_proxy() } else { http.read_timeout(LONGEST_REMOTE_SILENCE) };
        if target.url.scheme() == "http" {
            // Reading the system's certificates takes longer than all the rest of a step.
            http = http.tls_certs_only([]);
        }
        let cannot = |cause: String| Error::Setup(format!("cannot start the model client: {cause}"));
        let http = http.connect_timeout(CONNECT_TIME).build().map_err(|error| cannot(root_cause(&error)))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self { target, http, runtime: Some(runtime.map_err(|error| cannot(error.to_string()))?) })
    }

    pub fn send<T>(&self, patience: &Patience, attempt: impl AsyncFn() -> Result<T, Fault>) -> Result<T> {
        let started = Instant::now();
        let attempts = async {
            let mut made = 0;
            loop {
                let fault = match attempt().await {
                    Ok(reply) => return Ok(reply),
                    Err(fault) => fault,
                };
                made += 1;
                let error = self.explain(&fault);
                match fault.wait_after(made).filter(|_| may_pass(&error)) {
                    Some(wait) if started.elapsed().saturating_add(wait) < patience.time => sleep(wait).await,
                    _ => return Err(error),
                }
            }
        };
        let cancelled = async {
            while !(patience.is_cancelled)() {
                sleep(CANCEL_CHECK).await;
            }
        };
        self.runtime.as_ref().ok_or(Error::Cancelled)?.block_on(async {
            tokio::select! {
                biased;
                () = cancelled => Err(Error::Cancelled),
                outcome = timeout(patience.time, attempts) => {
                    outcome.unwrap_or_else(|_| Err(Error::TimedOut { url: self.target.place() }))
                }
            }
        })
    }

    fn explain(&self, fault: &Fault) -> Error {
        let url = self.target.place();
        match fault {
            Fault::Status { status, body, .. } => self.explain_status(*status, body),
            Fault::Network(error) => {
                let cure = match self.target.provider {
                    Provider::Ollama => "Start it with `ollama serve`, or give its address with --base-url.",
                    _ => "Check the network, the server and any --base-url.",
                };
                Error::Unreachable { url, cause: self.quote(&root_cause(error)), cure }
            }
            Fault::Shape(cause) => Error::Unintelligible { url, cause: self.quote(cause) },
        }
    }

    /// Providers agree on few statuses, so their words decide too.
    fn explain_status(&self, status: StatusCode, body: &str) -> Error {
        let (url, lower) = (self.target.place(), body.to_lowercase());
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let said = self.quote(&message_in(body).unwrap_or_else(|| status.to_string()));
        let too_long = ["context length", "context_length", "context window", "context size", "prompt is too long"];
        match status.as_u16() {
            300..400 => Error::Refused { url, said: "it redirects elsewhere. Give that address as --base-url.".into() },
            401 => self.target.wrong_key(),
            400 | 403 if says(&["api key", "api_key", "api-key"]) => self.target.wrong_key(),
            404 => self.target.unknown_model(&said),
            400 if says(&["model_not_found", "invalid model", "not a valid model"]) => self.target.unknown_model(&said),
            429 if says(&["insufficient_quota"]) => Error::Refused { url, said },
            status @ (408 | 429) => Error::Busy { url, status, said },
            413 => Error::ContextOverflow { model: self.target.name.clone() },
            _ if says(&too_long) || says(&["exceeds the maximum number of tokens"]) => {
                Error::ContextOverflow { model: self.target.name.clone() }
            }
            status @ 500.. => Error::Busy { url, status, said },
            _ => Error::Refused { url, said },
        }
    }

    fn quote(&self, said: &str) -> String {
        let said = self.target.without_secrets(said);
        said.chars().map(|c| if c.is_control() { ' ' } else { c }).take(LONGEST_QUOTE).collect()
    }
}

/// A name look-up that hangs would otherwise hold up the exit.
impl Drop for Transport {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn may_pass(error: &Error) -> bool {
    matches!(error, Error::Busy { .. } | Error::Unreachable { .. })
}

impl Fault {
    /// How long to wait before another attempt, if one is due.
    fn wait_after(&self, attempts: u32) -> Option<Duration> {
        let (most, asked) = match self {
            // Nothing listens there, which a second try rarely changes and a fifth never.
            Self::Network(error) if error.is_connect() => (2, None),
            Self::Status { headers, body, .. } => (MOST_ATTEMPTS, wait_asked(headers, body)),
            _ => (MOST_ATTEMPTS, None),
        };
        (attempts < most).then(|| asked.unwrap_or(FIRST_WAIT * (1 << (attempts - 1))))
    }
}

/// `Retry-After` holds seconds or a date, OpenAI adds milliseconds, and Gemini puts its wish in the body.
fn wait_asked(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let until = |date: &str| {
        let date = chrono::DateTime::parse_from_rfc2822(date).ok()?;
        Some((date.to_utc() - chrono::Utc::now()).as_seconds_f64().max(0.0))
    };
    let in_body = || {
        let body: Value = serde_json::from_str(body).ok()?;
        let delay = body["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
        delay.trim_end_matches('s').parse().ok()
    };
    let seconds = (header("retry-after-ms").and_then(|millis| millis.parse().ok()).map(|millis: f64| millis / 1e3))
        .or_else(|| header("retry-after").and_then(|after| after.parse().ok().or_else(|| until(after))))
        .or_else(in_body)?;
    Duration::try_from_secs_f64(seconds).ok()
}

fn message_in(body: &str) -> Option<String> {
    let body: Value = serde_json::from_str(body).ok()?;
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| body.pointer(place)?.as_str()).map(str::to_owned)
}

/// The outer errors name the URL, and say little else.
fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or_else(|| "the connection failed".to_owned(), ToString::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_asking_to_wait_is_read() {
        let wait = |name: &'static str, value: &str, body: &str| {
            wait_asked(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]), body)
        };
        assert_eq!(wait("retry-after", "7", ""), Some(Duration::from_secs(7)));
        assert_eq!(wait("retry-after-ms", "250", ""), Some(Duration::from_millis(250)));
        assert_eq!(wait("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT", ""), Some(Duration::ZERO));
        assert_eq!(
            wait("a", "", r#"{"error": {"details": [{}, {"retryDelay": "3s"}]}}"#),
            Some(Duration::from_secs(3))
        );
        assert_eq!(wait("retry-after", "-1e400", ""), None);
    }
}
