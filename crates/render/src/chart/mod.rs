//! Charts as SVG and PNG.

use vouch_evidence::{Chart, Evidence};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub fn svg(_chart: &Chart, _evidence: &Evidence) -> Result<String, Error> {
    todo!()
}

pub fn png(_chart: &Chart, _evidence: &Evidence) -> Result<Vec<u8>, Error> {
    todo!()
}
