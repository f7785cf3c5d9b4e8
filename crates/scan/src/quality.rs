//! Gaps, duplicates and impossible values.

use crate::{Lead, Study};

pub fn search(_study: &Study) -> Vec<Lead> {
    Vec::new()
}
