//! The user's own defaults, from `config.toml` in vouch's home folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::Deserialize;

use crate::Failure;
use crate::cli::{BudgetName, Format};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub budget: Option<BudgetName>,
    pub time_limit: Option<std::num::NonZeroU32>,
    pub judge: Option<bool>,
    pub format: Option<Format>,
    pub python: Option<PathBuf>,
}

impl Config {
    pub fn read(home: &Path) -> Result<Self, Failure> {
        let path = home.join("config.toml");
        match fs::read_to_string(&path) {
            Ok(text) => toml::from_str(&text).map_err(|cause| format!("{}: {cause}", path.display()).into()),
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Self::default())
            }
            Err(cause) => Err(format!("cannot read {}: {cause}", path.display()).into()),
        }
    }
}

/// A path from the environment. An empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder for all that vouch stores.
pub fn home() -> Result<PathBuf, Failure> {
    let home = path_variable("VOUCH_HOME").or_else(|| Some(env::home_dir()?.join(".vouch")));
    Ok(std::path::absolute(home.ok_or("there is no home folder to keep runs in. Set VOUCH_HOME to a folder.")?)?)
}
