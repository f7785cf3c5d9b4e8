//! Where and how to connect: the URL, then the `PG*` variables, then the password file, as libpq has it.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::server::CONNECT_TIME;
use crate::server::address::Address;
use crate::server::tls::{self, Trust};
use crate::{Error, Result};

const OPTIONS: [&str; 14] = [
    "host",
    "port",
    "user",
    "password",
    "dbname",
    "passfile",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "channel_binding",
    "connect_timeout",
    "options",
    "application_name",
];
/// Where Debian's and PostgreSQL's own builds put the server's socket.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
/// So that a server that vanished is noticed in about a minute, not in hours.
const KEEPALIVE: Duration = Duration::from_secs(15);

pub(super) struct Settings {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    pub connect_time: Duration,
    /// `host:port`, for messages.
    pub place: String,
}

impl Settings {
    pub fn new(address: &Address) -> Result<Self> {
        address.allow_only(&OPTIONS)?;
        let port = number(address, "port", "PGPORT")?.unwrap_or(5432);
        let socket =
            || SOCKET_FOLDERS.into_iter().find(|folder| Path::new(&format!("{folder}/.s.PGSQL.{port}")).exists());
        let host = address.setting("host", "PGHOST").unwrap_or_else(|| socket().unwrap_or("localhost").into());
        let is_socket = host.starts_with('/');
        let user = address.setting("user", "PGUSER").or_else(|| env::var("USER").ok()).unwrap_or("postgres".into());
        let database = address.path.first().cloned().or_else(|| address.setting("dbname", "PGDATABASE"));
        let database = database.unwrap_or_else(|| user.clone());

        let mut config = Config::new();
        config.host(&host).port(port).user(&user).dbname(&database);
        config.application_name(address.setting("application_name", "PGAPPNAME").unwrap_or("vouch".into()));
        config.keepalives_idle(KEEPALIVE).keepalives_interval(KEEPALIVE).keepalives_retries(3);
        if let Some(options) = address.setting("options", "PGOPTIONS") {
            config.options(options);
        }
        if address.setting("channel_binding", "PGCHANNELBINDING").is_some_and(|mode| mode == "require") {
            config.channel_binding(ChannelBinding::Require);
        }
        let stored = || {
            let path = file(address, "passfile", "PGPASSFILE", ".pgpass")?;
            // libpq ignores a password file that others can read.
            fs::metadata(&path).ok().filter(|file| file.permissions().mode() & 0o077 == 0)?;
            let host = if is_socket { "localhost" } else { &host };
            stored_password(&fs::read_to_string(path).ok()?, [host, &port.to_string(), &database, &user])
        };
        if let Some(password) = address.setting("password", "PGPASSWORD").or_else(stored) {
            config.password(password);
        }

        let roots = file(address, "sslrootcert", "PGSSLROOTCERT", ".postgresql/root.crt");
        let (mode, trust) = security(address.setting("sslmode", "PGSSLMODE").as_deref(), roots.as_deref())?;
        config.ssl_mode(if is_socket { SslMode::Disable } else { mode });
        let certificate = file(address, "sslcert", "PGSSLCERT", ".postgresql/postgresql.crt");
        let key = file(address, "sslkey", "PGSSLKEY", ".postgresql/postgresql.key");
        let roots = roots.filter(|path| path != Path::new("system"));
        let tls = tls::config(trust, roots.as_deref(), certificate.as_deref().zip(key.as_deref()))?;

        let seconds = number(address, "connect_timeout", "PGCONNECT_TIMEOUT")?.filter(|seconds| *seconds > 0);
        let connect_time = seconds.map_or(CONNECT_TIME, |seconds| Duration::from_secs(seconds.into()));
        Ok(Self { config, tls: MakeRustlsConnect::new(tls), connect_time, place: format!("{host}:{port}") })
    }
}

fn number(address: &Address, key: &str, variable: &str) -> Result<Option<u16>> {
    let parsed = address.setting(key, variable).map(|text| text.parse()).transpose();
    parsed.map_err(|_| Error::Source(format!("{key} (or {variable}) must be a whole number")))
}

/// The file that is named, or else the usual one in the user's home folder if it exists.
fn file(address: &Address, key: &str, variable: &str, usual: &str) -> Option<PathBuf> {
    let at_home = || env::home_dir().map(|home| home.join(usual)).filter(|path| path.is_file());
    address.setting(key, variable).map(PathBuf::from).or_else(at_home)
}

fn security(mode: Option<&str>, roots: Option<&Path>) -> Result<(SslMode, Trust)> {
    let usual = if roots == Some(Path::new("system")) { "verify-full" } else { "prefer" };
    Ok(match mode.unwrap_or(usual) {
        "disable" => (SslMode::Disable, Trust::Anyone),
        "allow" | "prefer" => (SslMode::Prefer, Trust::Anyone),
        "require" if roots.is_none() => (SslMode::Require, Trust::Anyone),
        // Anyone can get a certificate that the system's roots sign, so with those the name must fit too.
        "require" | "verify-ca" if roots.is_some_and(|path| path != Path::new("system")) => {
            (SslMode::Require, Trust::Issuer)
        }
        "require" | "verify-ca" | "verify-full" => (SslMode::Require, Trust::IssuerAndName),
        other => {
            let known = "disable, allow, prefer, require, verify-ca or verify-full";
            return Err(Error::Source(format!("there is no sslmode {other}. Use {known}.")));
        }
    })
}

/// The password on the first line whose host, port, database and user fit.
fn stored_password(text: &str, wanted: [&str; 4]) -> Option<String> {
    text.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let (mut fields, mut letters) = (vec![String::new()], line.chars());
        while let Some(letter) = letters.next() {
            match letter {
                ':' => fields.push(String::new()),
                '\\' => fields.last_mut()?.extend(letters.next()),
                _ => fields.last_mut()?.push(letter),
            }
        }
        let fits = fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(4).filter(|_| fits)
    })
}

#[cfg(test)]
mod tests {
    use super::stored_password;

    #[test]
    fn the_first_line_that_fits_gives_the_password() {
        let file = "# comment\nother:*:*:*:no\n*:5432:sales:ann:a\\:b\\\\c\n*:*:*:*:last\n";
        assert_eq!(stored_password(file, ["db", "5432", "sales", "ann"]).unwrap(), "a:b\\c");
        assert_eq!(stored_password(file, ["db", "5432", "sales", "bob"]).unwrap(), "last");
        assert_eq!(stored_password("db:5432:sales", ["db", "5432", "sales", "ann"]), None);
    }
}
