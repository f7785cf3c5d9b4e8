//! Runs in a terminal.

use vouch_evidence::{Run, Step};

#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub width: usize,
    pub colour: bool,
}

pub fn run(_run: &Run, _terminal: &Terminal) -> String {
    todo!()
}

pub fn trail(_run: &Run, _terminal: &Terminal) -> String {
    todo!()
}

pub fn step(_step: &Step, _terminal: &Terminal) -> String {
    todo!()
}

pub fn table(_headers: &[&str], _rows: &[Vec<String>], _terminal: &Terminal) -> String {
    todo!()
}

pub fn clean(_text: &str) -> String {
    todo!()
}
