//! A server's URL, with its password kept apart from all that may be shown.

use std::collections::BTreeMap;

use itertools::Itertools;
use percent_encoding::percent_decode_str;

use crate::{Error, Result};

const SECRET_OPTIONS: [&str; 3] = ["password", "sslpassword", "token"];

/// It has no `Debug`, as its options may hold a password.
pub(super) struct Address {
    pub scheme: String,
    /// `user`, `password`, `host` and `port` where the URL has them, and its query options.
    pub options: BTreeMap<String, String>,
    pub path: Vec<String>,
    /// The URL without its secrets.
    pub public: String,
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Address {
    /// A URL parser would end the password at a `/`, `#` or `?` that was not escaped, and the rest of it would
    /// then show in messages as a host or a path. So the user's part runs to the last `@` that is not in an option.
    pub fn parse(url: &str) -> Result<Self> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let in_option = |before: &str| {
            let query = before.split_once('?').map_or("", |(_, query)| query);
            query.split('&').any(|pair| ["user=", "password=", "token="].iter().any(|key| pair.starts_with(key)))
        };
        let at = rest.rmatch_indices('@').map(|(at, _)| at).find(|at| !in_option(&rest[..*at]));
        let (credentials, rest) = at.map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = place.split_once('/').unwrap_or((place, ""));
        let (host, port) =
            authority.rsplit_once(':').filter(|(_, port)| !port.contains(']')).unwrap_or((authority, ""));
        if !port.is_empty() && port.parse::<u16>().is_err() {
            return Err(Error::Source(format!(
                "the {scheme}:// address has no valid port. Write it as USER@HOST:PORT/NAME."
            )));
        }

        let pairs = query.split('&').filter(|pair| !pair.is_empty());
        let pairs: Vec<(&str, &str)> = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
        let parts = [("user", user), ("password", password), ("host", host.trim_matches(['[', ']'])), ("port", port)];
        let given = parts.iter().chain(&pairs).filter(|(_, value)| !value.is_empty());
        let shown = pairs.iter().filter(|(key, _)| !SECRET_OPTIONS.contains(&decoded(key).to_lowercase().as_str()));
        let shown = shown.map(|(key, value)| format!("{key}={value}")).join("&");
        let (after_user, before_query) =
            (if user.is_empty() { "" } else { "@" }, if shown.is_empty() { "" } else { "?" });
        Ok(Self {
            // SQLAlchemy writes `postgresql+psycopg://`.
            scheme: scheme.split('+').next().unwrap_or_default().to_lowercase(),
            options: given.map(|(key, value)| (decoded(key), decoded(value))).collect(),
            path: path.split('/').filter(|part| !part.is_empty()).map(decoded).collect(),
            public: format!("{scheme}://{user}{after_user}{place}{before_query}{shown}"),
        })
    }

    /// An option from the URL, or else from the environment.
    pub fn setting(&self, key: &str, variable: &str) -> Option<String> {
        self.options.get(key).cloned().or_else(|| std::env::var(variable).ok().filter(|value| !value.is_empty()))
    }

    /// A misspelt `sslmode` must not pass in silence.
    pub fn allow_only(&self, known: &[&str]) -> Result<()> {
        match self.options.keys().find(|key| !known.contains(&key.as_str())) {
            Some(_) => Err(Error::Source(format!(
                "the {}:// address has an option that vouch does not know. It knows {}.",
                self.scheme,
                known.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_stays_out_of_the_public_form() {
        for password in ["plain", "a/b", "a#b", "a?b", "a@b", "12/34", "a:b=c", "x?y=z"] {
            let address =
                Address::parse(&format!("postgres://ann:{password}@db.test:5433/sales?sslmode=require")).unwrap();
            assert_eq!(address.public, "postgres://ann@db.test:5433/sales?sslmode=require");
            assert_eq!(address.options["password"], password);
        }
        let address = Address::parse("postgresql:///sales?host=%2Ftmp&password=a@b&user=ann").unwrap();
        assert_eq!(address.public, "postgresql:///sales?host=%2Ftmp&user=ann");
        assert_eq!((address.options["host"].as_str(), address.options["password"].as_str()), ("/tmp", "a@b"));
    }

    #[test]
    fn reads_an_ipv6_host() {
        let address = Address::parse("trino://[::1]:8080/tpch/tiny").unwrap();
        assert_eq!((address.options["host"].as_str(), address.options["port"].as_str()), ("::1", "8080"));
        assert_eq!(address.path, ["tpch", "tiny"]);
    }
}
