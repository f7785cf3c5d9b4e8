//! Odds from a list of weighted signs. The weights are fitted to tables with known findings, as `docs/findings.md` says.

/// Something that makes a case more or less likely.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sign {
    weight: f64,
    value: f64,
}

impl Sign {
    pub fn new(weight: f64, value: impl Into<f64>) -> Self {
        Self { weight, value: value.into() }
    }
}

pub(crate) fn log_odds(signs: impl IntoIterator<Item = Sign>) -> f64 {
    signs.into_iter().map(|sign| sign.weight * sign.value).sum()
}
