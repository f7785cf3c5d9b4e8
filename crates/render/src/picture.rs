//! The pictures that Python steps drew.

use base64::prelude::*;
use vouch_evidence::{Evidence, Method, Run};

use crate::plain::clean;

#[derive(Debug)]
pub struct Picture {
    pub png: Vec<u8>,
    pub(crate) title: String,
    pub(crate) run: String,
}

/// The last picture that a run's own steps drew, as any before it were drafts.
pub fn of_run(run: &Run) -> Option<Picture> {
    let mut made = run.steps.iter().rev().filter_map(|step| run.evidence.get(step.evidence.as_ref()?));
    made.find_map(|evidence| {
        Some(Picture { png: png(evidence)?, title: clean(&evidence.purpose), run: clean(&run.id) })
    })
}

pub(crate) fn png(evidence: &Evidence) -> Option<Vec<u8>> {
    let Method::Python { picture, .. } = &evidence.method else { return None };
    BASE64_STANDARD.decode(picture.as_ref()?).ok()
}

pub(crate) fn data_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}
