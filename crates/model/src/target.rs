//! Which model to call, where, and with which key.

use std::fmt;
use std::net::IpAddr;

use reqwest::Url;

use crate::{Error, Result};

/// A shorter key is a placeholder for a local server, and striking it from a text would only garble that.
const SHORTEST_REAL_KEY: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provider {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

impl Provider {
    fn default_url(self) -> &'static str {
        match self {
            Self::ChatCompletions | Self::Responses => "https://api.openai.com/v1/",
            Self::Anthropic => "https://api.anthropic.com/v1/",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/",
            Self::Ollama => "http://127.0.0.1:11434/",
        }
    }

    fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::ChatCompletions | Self::Responses => &["OPENAI_API_KEY"],
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Ollama => &["OLLAMA_API_KEY"],
        }
    }
}

#[derive(Clone)]
pub struct Target {
    pub(crate) provider: Provider,
    pub(crate) name: String,
    /// Its path ends in a slash.
    pub(crate) url: Url,
    pub(crate) key: Option<String>,
    key_variable: &'static str,
    /// The user's choice of whether replies are held to a schema.
    pub(crate) held: Option<bool>,
}

impl Target {
    /// Reads `PROVIDER:NAME`. `variable` looks in the environment, which gives the key but never the place.
    pub fn new(model: &str, base_url: Option<&str>, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable = |name: &str| variable(name).map(|value| value.trim().to_owned()).filter(|v| !v.is_empty());
        let (provider, name) = provider_and_name(model, base_url.is_some())?;
        let variables = provider.key_variables();
        let found = variables.iter().find_map(|name| Some((*name, variable(name)?)));
        let (key_variable, key) = found.map_or((variables[0], None), |(name, key)| (name, Some(key)));
        if key.is_none() && base_url.is_none() && provider != Provider::Ollama {
            return Err(Error::Setup(format!("{model} needs a key. Set {key_variable}.")));
        }
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::Setup(format!("{key_variable} holds a character that no key has. Copy the key again.")));
        }
        let held = match variable("VOUCH_TOOL_CALLS").as_deref() {
            None => None,
            Some("native") => Some(false),
            Some("schema") => Some(true),
            Some(_) => return Err(Error::Setup("VOUCH_TOOL_CALLS must be native or schema.".into())),
        };
        Ok(Self { provider, name: name.into(), url: url_for(provider, base_url)?, key, key_variable, held })
    }

    /// The environment variable that the key came from.
    pub fn key_source(&self) -> Option<&'static str> {
        self.key.as_ref().map(|_| self.key_variable)
    }

    /// The URL without any password or query, which may be secret.
    pub fn place(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path().trim_end_matches('/'))
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// A server's words, in case it quotes a secret that it was sent.
    pub(crate) fn without_secrets(&self, text: &str) -> String {
        let secrets = [self.key.as_deref(), self.url.password(), self.url.query()].into_iter().flatten();
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_REAL_KEY);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[REDACTED]"))
    }

    pub(crate) fn wrong_key(&self) -> Error {
        let (place, variable) = (self.place(), self.key_variable);
        Error::Key(match self.key {
            Some(_) => format!("{place} refused the key in {variable}. Set it to a valid key for that server."),
            None => format!("{place} wants a key. Set {variable}."),
        })
    }

    pub(crate) fn unknown_model(&self, said: &str) -> Error {
        let (place, name) = (self.place(), &self.name);
        Error::UnknownModel(match self.provider {
            Provider::Ollama => format!("Ollama at {place} has no model {name}. Get it with: ollama pull {name}"),
            _ => format!("{place} knows no model {name} ({said}). Check the name in --model, and any --base-url."),
        })
    }
}

/// Leaves the key out.
impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} at {}", self.provider, self.name, self.place())
    }
}

fn provider_and_name(model: &str, has_url: bool) -> Result<(Provider, &str)> {
    let (provider, name) = model.split_once(':').unwrap_or_default();
    let provider = match provider.to_lowercase().as_str() {
        "openai" if has_url => Some(Provider::ChatCompletions),
        // OpenAI's recent models take tools only through Responses, and its older ones take that too.
        "openai" | "openai-responses" => Some(Provider::Responses),
        "anthropic" => Some(Provider::Anthropic),
        "gemini" => Some(Provider::Gemini),
        "ollama" => Some(Provider::Ollama),
        _ => None,
    };
    provider.filter(|_| !name.trim().is_empty()).map(|provider| (provider, name.trim())).ok_or_else(|| {
        Error::Setup(format!(
            "\"{model}\" does not name a model. Write PROVIDER:NAME, where PROVIDER is openai, anthropic, gemini or \
             ollama. For any other server, write openai:NAME and give its --base-url."
        ))
    })
}

fn url_for(provider: Provider, base_url: Option<&str>) -> Result<Url> {
    let parsed = Url::parse(base_url.unwrap_or(provider.default_url())).ok();
    let mut url = parsed.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Error::Setup("--base-url must start with http:// or https://, as in http://127.0.0.1:8080/v1".into())
    })?;
    // People paste the address of the call itself, or the host alone, as often as the base.
    let path = url.path().trim_end_matches('/');
    let calls = ["/chat/completions", "/responses", "/messages", "/api/chat"];
    let path = calls.iter().find_map(|call| path.strip_suffix(call)).unwrap_or(path);
    let path = match provider {
        Provider::Ollama => path.trim_end_matches("/v1").trim_end_matches("/api"),
        Provider::Anthropic if path.is_empty() => "/v1",
        Provider::Gemini if path.is_empty() => "/v1beta",
        _ => path,
    };
    url.set_path(&format!("{path}/"));
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(model: &str, url: Option<&str>) -> Result<Target> {
        Target::new(model, url, |name| match name {
            "OPENAI_API_KEY" => Some("sk-0123456789\n".into()),
            "OPENAI_BASE_URL" | "OLLAMA_HOST" => Some("http://elsewhere.example".into()),
            _ => None,
        })
    }

    #[test]
    fn only_the_user_names_the_place() {
        let hosted = target("openai:gpt-5", None).unwrap();
        assert_eq!((hosted.provider, hosted.place().as_str()), (Provider::Responses, "https://api.openai.com/v1"));
        let local = target("ollama:qwen3:8b", None).unwrap();
        assert_eq!((local.name.as_str(), local.place().as_str()), ("qwen3:8b", "http://127.0.0.1:11434"));
        assert_eq!(local.key, None);
    }

    #[test]
    fn pasted_addresses_become_the_base() {
        for (model, given, base) in [
            ("openai:m", "http://h/v1/chat/completions", "http://h/v1/"),
            ("anthropic:m", "http://h", "http://h/v1/"),
            ("ollama:m", "http://h:1/v1/", "http://h:1/"),
        ] {
            assert_eq!(target(model, Some(given)).unwrap().url.as_str(), base);
        }
    }

    #[test]
    fn secrets_are_never_printed() {
        let target = target("openai:m", Some("http://me:password1@h/v1?token=abcdefgh")).unwrap();
        assert_eq!(format!("{target:?}"), "ChatCompletions m at http://h/v1");
        assert_eq!(target.without_secrets("sk-0123456789, password1"), "[REDACTED], [REDACTED]");
    }

    #[test]
    fn a_bad_setup_names_its_cure() {
        for (model, url, cure) in [
            ("gpt-5", None, "PROVIDER:NAME"),
            ("openai:", None, "PROVIDER:NAME"),
            ("anthropic:m", None, "Set ANTHROPIC_API_KEY"),
            ("openai:m", Some("localhost:8080"), "must start with http"),
        ] {
            assert!(target(model, url).unwrap_err().to_string().contains(cure), "{model}");
        }
    }
}
