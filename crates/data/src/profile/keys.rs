//! Finds the columns that tell a table's rows apart.

use foldhash::{HashSet, HashSetExt};
use itertools::Itertools;
use vouch_query::plan::quote_name;
use vouch_query::{Frame, FrameColumn, Table, Type};

use super::Profiler;
use crate::Result;

/// Keys stand near the front of a table, so pairs are tried among this many columns.
const PAIRED_COLUMNS: usize = 6;
/// Each key that a sample suggests costs a pass over the table, so only this many are tried.
const MOST_CONFIRMED: usize = 3;

impl Profiler<'_> {
    /// Adds the keys that `frame` shows. Those of a sample count only if `confirm` lets all rows be read.
    pub(super) fn find_keys(&mut self, table: &mut Table, frame: &Frame, confirm: bool) -> Result<()> {
        if frame.rows == 0 || (frame.is_sample() && !confirm) {
            return Ok(());
        }
        let most = if frame.is_sample() { MOST_CONFIRMED } else { usize::MAX };
        let fresh = candidates(frame).into_iter().filter(|key| !table.keys.contains(key)).take(most).collect_vec();
        for key in fresh {
            if !frame.is_sample() || self.is_unique(&table.name, &key)? {
                table.keys.push(key);
            }
        }
        Ok(())
    }

    /// Nulls join nothing, so they do not count as repeats.
    pub fn is_unique(&mut self, table: &str, key: &[String]) -> Result<bool> {
        let columns = key.iter().map(|column| quote_name(column)).collect_vec();
        let repeats = self.one_row(&format!(
            "SELECT 1 FROM {} WHERE {} IS NOT NULL GROUP BY {} HAVING count(*) > 1 LIMIT 1",
            quote_name(table),
            columns.join(" IS NOT NULL AND "),
            columns.join(", ")
        ))?;
        Ok(repeats.is_empty())
    }
}

/// Each column that is unique in the frame, then each such pair among the first of the others.
fn candidates(frame: &Frame) -> Vec<Vec<String>> {
    let usable = frame.columns.iter().filter(|column| can_be_key(column.ty));
    let (single, others): (Vec<_>, Vec<_>) =
        usable.partition(|column| is_unique(frame.rows, |row| column.cells.key(row)));
    let pairs = others.iter().take(PAIRED_COLUMNS).array_combinations();
    let pairs = pairs.filter(|[a, b]| is_unique(frame.rows, |row| a.cells.key(row).zip(b.cells.key(row))));
    let name = |column: &FrameColumn| column.source.column.clone();
    single.iter().map(|column| vec![name(column)]).chain(pairs.map(|[a, b]| vec![name(a), name(b)])).collect()
}

pub(super) fn can_be_key(ty: Type) -> bool {
    matches!(ty, Type::Integer | Type::Text | Type::Date | Type::Timestamp)
}

fn is_unique<K: std::hash::Hash + Eq>(rows: usize, key: impl Fn(usize) -> Option<K>) -> bool {
    let mut seen = HashSet::new();
    (0..rows).all(|row| key(row).is_some_and(|key| seen.insert(key)))
}
