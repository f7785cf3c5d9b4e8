//! Who may ask: only this machine, from this page, with the token.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN, SET_COOKIE};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponse, Response};
use constant_time_eq::constant_time_eq;

use super::{App, Fault, unguessable};

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

pub struct Guard {
    port: u16,
    token: String,
    /// Lets a browser load the page again, but opens no data: cookies also go to other servers on this machine.
    cookie: String,
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self { port, token: unguessable(), cookie: format!("vouch-{port}={}", unguessable()) }
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    fn check(&self, request: &Request) -> Result<(), Fault> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let forbidden = |message| Err(Fault::new(StatusCode::FORBIDDEN, "forbidden", message));
        // Any port will do, as a tunnel may change it. Another name means that a web site has pointed its own here.
        let host = header(HOST).unwrap_or_default();
        let is_local = |host: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host());
        if host.contains('@') || !host.parse().is_ok_and(is_local) {
            return forbidden("vouch answers only at 127.0.0.1 and localhost.");
        }
        if header(ORIGIN).is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return forbidden("vouch answers only its own page.");
        }
        let matches = |secret: &str, given: &str| constant_time_eq(secret.as_bytes(), given.as_bytes());
        let in_address =
            request.uri().query().unwrap_or_default().split('&').filter_map(|pair| pair.strip_prefix("token="));
        let mut tokens = in_address.chain(header(AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer ")));
        let mut cookies = header(COOKIE).unwrap_or_default().split(';');
        let has_cookie = !is_api(request) && cookies.any(|cookie| matches(&self.cookie, cookie.trim()));
        if has_cookie || tokens.any(|token| matches(&self.token, token)) {
            return Ok(());
        }
        let message = "Open the address that `vouch serve` printed. It holds a token, which changes at each start.";
        Err(Fault::new(StatusCode::UNAUTHORIZED, "no_token", message))
    }
}

fn is_api(request: &Request) -> bool {
    request.uri().path().starts_with("/api/")
}

pub async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match (app.guard.check(&request), is_api(&request)) {
        (Ok(()), true) => next.run(request).await,
        (Ok(()), false) => {
            let cookie = format!("{}; Path=/; HttpOnly; SameSite=Lax", app.guard.cookie);
            (AppendHeaders([(SET_COOKIE, cookie)]), next.run(request).await).into_response()
        }
        (Err(fault), true) => fault.into_response(),
        (Err(fault), false) => (fault.status, fault.message).into_response(),
    };
    let headers = HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    response
}
