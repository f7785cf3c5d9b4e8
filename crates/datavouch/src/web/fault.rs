//! Why a request gave no result, as JSON.

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::Serialize;
use vouch_analyst::{DataError, Error};

#[derive(Debug, Serialize)]
pub struct Fault {
    #[serde(skip)]
    pub status: StatusCode,
    /// A word for programs.
    pub error: &'static str,
    pub message: String,
}

impl Fault {
    pub fn new(status: StatusCode, error: &'static str, message: impl Into<String>) -> Self {
        Self { status, error, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", cause.to_string())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let unfit = |word| (StatusCode::UNPROCESSABLE_ENTITY, word);
        let (status, word) = match &error {
            // The command line's wording names an option. The page has buttons.
            Error::Data(DataError::AmbiguousDates { column, example, .. }) => {
                let message = format!("The dates in “{column}”, such as {example}, could be day first or month first.");
                return Self::new(StatusCode::UNPROCESSABLE_ENTITY, "ambiguous_dates", message);
            }
            Error::Data(DataError::Cancelled) => unfit("stopped"),
            Error::Data(DataError::Source(_)) => unfit("bad_source"),
            Error::Data(DataError::Refused(_)) => unfit("refused"),
            Error::Data(DataError::Connection(_)) | Error::Model(_) => (StatusCode::BAD_GATEWAY, "unreachable"),
            Error::Data(DataError::Io { .. }) | Error::Unverified(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
            _ => unfit("failed"),
        };
        Self::new(status, word, error.to_string())
    }
}

impl From<std::io::Error> for Fault {
    fn from(cause: std::io::Error) -> Self {
        Self::internal(format!("The server could not use its folder: {cause}."))
    }
}

impl From<JsonRejection> for Fault {
    fn from(rejection: JsonRejection) -> Self {
        Self::new(rejection.status(), "bad_request", rejection.body_text())
    }
}

impl From<QueryRejection> for Fault {
    fn from(rejection: QueryRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let retry = (self.status == StatusCode::TOO_MANY_REQUESTS).then_some((RETRY_AFTER, "1"));
        (self.status, AppendHeaders(retry), Json(self)).into_response()
    }
}
