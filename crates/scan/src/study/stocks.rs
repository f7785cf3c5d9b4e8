//! Amounts that say how much there is at one moment, which add up across accounts or sites and never across time.

use foldhash::HashSet;
use itertools::Itertools;
use vouch_query::names::WordList;
use vouch_query::roles::hints;

use super::{ABSENT, Measure, Nature, Study};

/// A bare count may be either. Its mean over time is at worst less useful than its sum, and its sum can be nonsense.
const UNCLEAR: WordList = WordList("count seats");

/// In snapshots, at least this share of the rows is of a member that was also there the time before.
const CARRIED_OVER: f64 = 0.6;

/// A few members may stand twice at one moment.
const ONCE_A_MOMENT: f64 = 0.98;

impl Study {
    /// `is_regular` says that the table is already known to be a series or a panel.
    pub(super) fn mark_stocks(&mut self, is_regular: bool) {
        let is_named = |it: &Measure| {
            it.nature == Nature::Amount
                && [hints::STOCKS, hints::STANDINGS, UNCLEAR].into_iter().any(|words| it.is_named(words))
                && !it.is_named(hints::MOVEMENTS)
        };
        if self.measures.iter().any(is_named) && (is_regular || holds_snapshots(self)) {
            self.measures.iter_mut().filter(|it| is_named(it)).for_each(|it| it.nature = Nature::Stock);
        }
    }
}

/// Does the table list its members again at each moment, however many of them join and leave?
fn holds_snapshots(study: &Study) -> bool {
    let Some(axis) = study.times.first() else { return false };
    let moments = axis.values.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
    let places = axis.values.iter().map(|value| moments.partition_point(|moment| moment < value)).collect_vec();
    // A sample holds only its own share of the rows of the time before.
    let sampled = (study.frame.rows as f64 / study.frame.table_rows as f64).min(1.0);
    let are_members = |codes: Vec<u32>| {
        let seen: HashSet<(u32, usize)> = codes.into_iter().zip(places.iter().copied()).collect();
        let carried = seen.iter().filter(|&&(code, place)| seen.contains(&(code, place + 1))).count();
        let rows = study.rows as f64;
        seen.len() as f64 >= ONCE_A_MOMENT * rows && carried as f64 >= CARRIED_OVER * sampled * rows
    };
    let entities = study.clusters.iter().filter(|it| it.is_entity).map(|it| it.codes.clone());
    let groups = study.categories().map(|(_, by)| by).filter(|by| !by.codes.contains(&ABSENT));
    entities.chain(groups.map(|by| by.codes.iter().map(|&code| code.into()).collect())).any(are_members)
}
