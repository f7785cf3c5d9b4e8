//! Measures over time.

use crate::{Lead, Study};

pub fn search(_study: &Study) -> Vec<Lead> {
    Vec::new()
}
