//! Why a model gave no reply. Each message names the cause and the next step, and none holds a key or a request.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The model's name, its URL or its key cannot be used. Nothing was sent.
    #[error("{0}")]
    Setup(String),
    #[error("{0}")]
    Key(String),
    #[error("{0}")]
    UnknownModel(String),
    #[error("cannot reach {url}: {cause}. {cure}")]
    Unreachable { url: String, cause: String, cure: &'static str },
    #[error("{url} gave no reply in the time allowed. Check the server, or raise --time-limit.")]
    TimedOut { url: String },
    #[error("{url} is busy or failing ({status}: {said}). Try again later.")]
    Busy { url: String, status: u16, said: String },
    #[error("the conversation no longer fits the context of {model}. Ask a narrower question, or use a larger model.")]
    ContextOverflow { model: String },
    /// The server understood the request, and will not serve it.
    #[error("{url} refused the request: {said}")]
    Refused { url: String, said: String },
    #[error("{url} does not answer as a model server does ({cause}). Check --base-url and the provider in --model.")]
    Unintelligible { url: String, cause: String },
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// Whether the server refused the request in words that include `subject`.
    pub(crate) fn refuses(&self, subject: &str) -> bool {
        matches!(self, Self::Refused { said, .. } | Self::Busy { said, .. } if said.to_lowercase().contains(subject))
    }
}
