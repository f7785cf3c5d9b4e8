//! Database servers, which are queried in place.

use vouch_query::Catalog;

use crate::engine::Engine;
use crate::{Cancel, Result};

pub(crate) struct Server {
    pub engine: Box<dyn Engine>,
    /// Every table with its columns, comments, estimated row count, and declared keys and joins.
    pub catalog: Catalog,
    /// The URL without its password.
    pub source: String,
}

pub(crate) fn is_url(source: &str) -> bool {
    source.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+'))
}

pub(crate) fn open(_url: &str, _cancel: &Cancel) -> Result<Server> {
    todo!()
}
