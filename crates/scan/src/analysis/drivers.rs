//! Finds the way of grouping the rows that says most about a change.

use vouch_evidence::{Querier, QueryFailed};

use super::stock;
use crate::series::contrast::{Breakdown, Contrast};
use crate::series::track::{Split, Track};

/// A group that is nearly none or nearly all of the rows counts as this far from it, lest chance single it out.
const SMALLEST_SHARE: f64 = 0.03;

/// A group that held the change back says less about it than one that drove it.
const HOLDING_BACK: f64 = 0.6;

/// How far one group strays from moving as the whole did, for a group of its size.
fn surprise(track: &Track, whole: &Contrast, group: &Contrast) -> f64 {
    let (share, own) = (Breakdown::share_of_rows(group), group.difference().unwrap_or(0.0));
    let all = whole.difference().unwrap_or(0.0);
    let excess = if track.has_parts() {
        let earlier = |it: &Contrast| it.number(&it.pair.earlier.label).unwrap_or(0.0);
        let before = earlier(group) / earlier(whole);
        let excess = (own - all * if (0.0..=1.0).contains(&before) { before } else { share }) * all.signum();
        excess.max(-HOLDING_BACK * excess)
    } else {
        (share * (own - all)).abs()
    };
    let share = share.clamp(SMALLEST_SHARE, 1.0 - SMALLEST_SHARE);
    excess / (share * (1.0 - share)).sqrt()
}

/// The `whole` change by each of `splits`, the most telling first.
pub fn ranked(
    track: &Track,
    whole: &Contrast,
    splits: &[Split],
    querier: &mut dyn Querier,
) -> Result<Vec<Breakdown>, QueryFailed> {
    Ok(scored(track, whole, splits, querier)?.into_iter().map(|(_, breakdown)| breakdown).collect())
}

/// The same, each with how telling it is.
pub fn scored(
    track: &Track,
    whole: &Contrast,
    splits: &[Split],
    querier: &mut dyn Querier,
) -> Result<Vec<(f64, Breakdown)>, QueryFailed> {
    let (mut scored, (track, pair)) = (Vec::new(), &stock::by_groups(track, &whole.pair));
    for by in splits {
        let breakdown = track.breakdown(pair, by, querier)?;
        if breakdown.groups.evidence.rows.len() > 1 {
            scored.push((breakdown.each().map(|group| surprise(track, whole, &group)).fold(0.0, f64::max), breakdown));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(scored)
}
