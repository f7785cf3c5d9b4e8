//! Trino's client protocol: a POST, and then a chain of pages.

use std::path::Path;
use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, StatusCode, Url, redirect};
use serde::Deserialize;

use crate::server::address::Address;
use crate::server::tls::{self, Trust};
use crate::server::{CONNECT_TIME, root_cause};
use crate::{Error, Result};

const OPTIONS: [&str; 7] = ["host", "port", "user", "password", "token", "ssl", "sslrootcert"];
/// The protocol asks for a retry after 50 to 100 ms. Each further one waits twice as long: 13 s in all.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MOST_RETRIES: u32 = 7;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page {
    pub next_uri: Option<String>,
    pub columns: Option<Vec<PageColumn>>,
    pub data: Option<Vec<Vec<serde_json::Value>>>,
    pub error: Option<PageError>,
}

#[derive(Deserialize)]
pub(super) struct PageColumn {
    pub name: String,
    pub r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct PageError {
    pub message: String,
    pub error_name: String,
}

enum Secret {
    Password(String),
    Token(String),
}

pub(super) struct Client {
    http: reqwest::Client,
    statements: Url,
    user: Option<String>,
    secret: Option<Secret>,
    session: [(&'static str, String); 5],
}

impl Client {
    pub fn new(address: &Address, catalog: &str, schema: &str) -> Result<Self> {
        address.allow_only(&OPTIONS)?;
        let option = |key: &str| address.options.get(key).map(String::as_str);
        let password = address.setting("password", "TRINO_PASSWORD").map(Secret::Password);
        let secret = address.setting("token", "TRINO_TOKEN").map(Secret::Token).or(password);
        let roots = option("sslrootcert").map(Path::new);
        let secure = match option("ssl") {
            Some("false") if secret.is_some() => {
                return Err(Error::Source(
                    "vouch sends Trino a password or a token only over TLS. Drop ssl=false.".into(),
                ));
            }
            Some(asked) => asked != "false",
            None => secret.is_some() || roots.is_some() || matches!(option("port"), Some("443" | "8443")),
        };
        let host = option("host").unwrap_or("localhost");
        let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        let (scheme, usual_port) = if secure { ("https", "443") } else { ("http", "8080") };
        let statements = format!("{scheme}://{host}:{}/v1/statement", option("port").unwrap_or(usual_port));
        let statements = statements.parse().map_err(|cause| Error::Source(format!("{}: {cause}", address.public)))?;

        let trust = if secure { Trust::IssuerAndName } else { Trust::Anyone };
        let http = reqwest::Client::builder().tls_backend_preconfigured(tls::config(trust, roots, None)?);
        let http = http.connect_timeout(CONNECT_TIME).redirect(redirect::Policy::none()).build();
        let http = http.map_err(|error| Error::Connection(format!("cannot set up HTTP: {}", root_cause(&error))))?;
        // A token names its own user.
        let own_name = || std::env::var("USER").unwrap_or("vouch".into());
        let user = option("user").map(str::to_owned);
        let user = user.or_else(|| (!matches!(secret, Some(Secret::Token(_)))).then(own_name));
        let session = [
            ("X-Trino-Catalog", catalog.into()),
            ("X-Trino-Schema", schema.into()),
            ("X-Trino-Source", "vouch".into()),
            ("X-Trino-Time-Zone", "UTC".into()),
            // Without this, timestamps are rounded to milliseconds.
            ("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME".into()),
        ];
        Ok(Self { http, statements, user, secret, session })
    }

    fn request(&self, method: Method, url: Url) -> RequestBuilder {
        let mut request = self.http.request(method, url);
        if let Some(user) = &self.user {
            request = request.header("X-Trino-User", user);
        }
        match &self.secret {
            Some(Secret::Password(password)) => {
                request.basic_auth(self.user.as_deref().unwrap_or_default(), Some(password))
            }
            Some(Secret::Token(token)) => request.bearer_auth(token),
            None => request,
        }
    }

    pub async fn start(&self, sql: &str, time: Duration) -> Result<Page> {
        let limit = format!("query_max_run_time={}ms", time.as_millis());
        self.page(|| {
            let request = self.request(Method::POST, self.statements.clone()).header("X-Trino-Session", &limit);
            self.session
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, value))
                .body(sql.to_owned())
        })
        .await
    }

    pub async fn follow(&self, next: &str) -> Result<Page> {
        let url = self.on_this_server(next)?;
        self.page(|| self.request(Method::GET, url.clone())).await
    }

    pub async fn cancel(&self, next: &str) -> Option<()> {
        self.request(Method::DELETE, self.on_this_server(next).ok()?).send().await.ok().map(drop)
    }

    /// A page's address, on the server that the user named: a secret goes nowhere else, whatever a reply says.
    fn on_this_server(&self, next: &str) -> Result<Url> {
        let told: Url = next.parse().map_err(|_| self.failure("its reply is not Trino's"))?;
        let mut url = self.statements.clone();
        url.set_path(told.path());
        url.set_query(told.query());
        Ok(url)
    }

    async fn page(&self, request: impl Fn() -> RequestBuilder) -> Result<Page> {
        let unreachable = |error: reqwest::Error| {
            self.failure(&format!("{}. Check the host, the port and TLS, and that it is running", root_cause(&error)))
        };
        for retry in 0..=MOST_RETRIES {
            let reply = request().send().await.map_err(unreachable)?;
            match reply.status() {
                StatusCode::OK => {
                    let body = reply.bytes().await.map_err(unreachable)?;
                    return serde_json::from_slice(&body).map_err(|_| self.failure("its reply is not Trino's"));
                }
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                    return Err(self.failure("it refused the user. Give the right TRINO_PASSWORD or TRINO_TOKEN"));
                }
                status if matches!(status.as_u16(), 429 | 502..=504) => {
                    let asked = reply.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
                    tokio::time::sleep(asked.map_or(FIRST_PAUSE * (1 << retry), Duration::from_secs)).await;
                }
                status => return Err(self.failure(&format!("it answered {status}"))),
            }
        }
        Err(self.failure("it stays busy. Try again later"))
    }

    fn failure(&self, cause: &str) -> Error {
        Error::Connection(format!("cannot query Trino at {}: {cause}.", self.statements.origin().ascii_serialization()))
    }
}
