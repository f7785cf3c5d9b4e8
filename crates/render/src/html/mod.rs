//! Runs as HTML.

use vouch_evidence::Run;

pub fn page(_run: &Run) -> String {
    todo!()
}
