//! Runs as Markdown.

use vouch_evidence::Run;

pub struct Document {
    pub text: String,
    pub files: Vec<(String, Vec<u8>)>,
}

pub fn run(_run: &Run) -> String {
    todo!()
}

pub fn document(_run: &Run, _stem: &str) -> Document {
    todo!()
}
