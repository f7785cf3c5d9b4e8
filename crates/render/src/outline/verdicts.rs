//! What `check` and `replay` say of each claim.

use itertools::Itertools;
use vouch_evidence::{Change, Replayed, Ruling, Verdict};

use super::{Block, Item, Prose, Tone};
use crate::plain::counted;

pub fn verdict(verdict: Verdict) -> (&'static str, Tone) {
    match verdict {
        Verdict::Correct => ("correct", Tone::Good),
        Verdict::Uncertain => ("uncertain", Tone::Doubtful),
        Verdict::Incorrect => ("incorrect", Tone::Bad),
    }
}

pub fn rulings(rulings: &[Ruling]) -> Vec<Block<'_>> {
    let items = rulings.iter().map(|ruling| {
        let correction = ruling.correction.as_ref().map(Prose::statement);
        Item::labelled(verdict(ruling.verdict), Prose::with_figures(&ruling.text, &ruling.figures))
            .detail(ruling.reason.as_deref().filter(|_| correction.is_none()).map(Prose::plain))
            .detail(correction.map(|right| Prose::plain("The data says: ").then(right)))
    });
    tallied(items.collect())
}

pub fn replayed(claims: &[Replayed]) -> Vec<Block<'_>> {
    let items = claims.iter().map(|claim| {
        let label = match claim.change {
            Change::Holds => ("holds", Tone::Good),
            Change::Moved => ("moved", Tone::Doubtful),
            Change::Reversed => ("reversed", Tone::Bad),
            Change::Unavailable => ("unavailable", Tone::Bad),
        };
        let moves = claim.moved.iter().map(|(then, now)| Prose::plain(&format!("{then} → ")).then(Prose::figure(now)));
        Item::labelled(label, Prose::plain(&claim.text))
            .detail(moves.reduce(|all, next| all.then(Prose::plain("; ")).then(next)))
            .detail(claim.reason.as_deref().map(Prose::plain))
    });
    tallied(items.collect())
}

/// The list, after a line that counts its labels.
fn tallied(items: Vec<Item<'_>>) -> Vec<Block<'_>> {
    if items.is_empty() {
        return Vec::new();
    }
    let labels: Vec<_> = items.iter().filter_map(|item| item.label).collect();
    let tally = labels.iter().sorted_by_key(|(label, tone)| (*tone as u8, *label)).dedup_with_count();
    let mut tally = tally.map(|(count, (label, _))| match *label {
        "holds" if count > 1 => format!("{count} hold"),
        label => format!("{count} {label}"),
    });
    let line = format!("{}: {}.", counted(items.len(), "claim"), tally.join(", "));
    vec![Block::Lead(Prose::plain(&line)), Block::List(items)]
}
