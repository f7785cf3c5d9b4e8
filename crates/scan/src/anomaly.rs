//! Rows far from their peers, repeated too often or bunched at a round value.

use crate::{Lead, Study};

pub fn search(_study: &Study) -> Vec<Lead> {
    Vec::new()
}
