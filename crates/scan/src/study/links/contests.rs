//! A result that only says which of two numbers is the larger, as a win does of the goals for and against.

use itertools::Itertools;

use super::{MOST_PAIRED, Pair};
use crate::study::{ABSENT, Dimension, Measure, Study};

const ROWS: usize = 300;
/// Each of the two must be the larger in this many rows, or the match could be chance.
const FEWEST_WINS: usize = 12;
const LIKE_SCALE: f64 = 2.0;

impl Study {
    /// Pairs of such a result and each of its two numbers.
    pub(super) fn contests(&self) -> Vec<Pair> {
        let numbers = self.plain_measures().into_iter().take(MOST_PAIRED).collect_vec();
        let results = self.dimensions.iter().filter(|by| by.levels.len() <= 3 && !by.is_binned).take(MOST_PAIRED);
        let decided = |by: &Dimension| {
            let mut pairs = numbers.iter().array_combinations();
            let [a, b] = pairs.find(|[a, b]| {
                a.id != by.id && b.id != by.id && decide(a, b, by) && a.is_on_a_scale_with(b, LIKE_SCALE)
            })?;
            Some([(by.id, a.id), (by.id, b.id)])
        };
        results.filter_map(decided).flatten().collect()
    }
}

fn decide(a: &Measure, b: &Measure, by: &Dimension) -> bool {
    // The result where `a` is below `b`, level with it and above it, and how often each was seen.
    let mut seen = [(ABSENT, 0); 3];
    for (a, b, &code) in itertools::izip!(&a.values, &b.values, &by.codes).take(ROWS).filter(|row| *row.2 != ABSENT) {
        let Some(order) = a.partial_cmp(b) else { continue };
        let (result, rows) = &mut seen[(order as i8 + 1) as usize];
        if *rows > 0 && *result != code {
            return false;
        }
        (*result, *rows) = (code, *rows + 1);
    }
    seen[0].0 != seen[2].0 && seen[0].1.min(seen[2].1) >= FEWEST_WINS
}
