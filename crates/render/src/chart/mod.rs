//! Charts as SVG and PNG.

pub(crate) mod data;

use vouch_evidence::{Chart, Evidence};

pub(crate) use self::data::is_among;
pub use crate::outline::charts as all;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the chart names a column, {0}, that its result does not have")]
    NoColumn(String),
    #[error("the result holds no numbers to chart")]
    NoNumbers,
}

pub fn svg(_chart: &Chart, _evidence: &Evidence) -> Result<String, Error> {
    todo!()
}

pub fn png(_chart: &Chart, _evidence: &Evidence) -> Result<Vec<u8>, Error> {
    todo!()
}
