//! How alike two rows are when they share something. One idea measures clusters, drift and dependence.

use super::{ABSENT, Dimension, Order};
use crate::stats::Moments;

/// A variable's rows, as it is best compared.
#[derive(Clone, Copy, Debug)]
pub(super) enum Encoded<'a> {
    Scores(&'a [f64]),
    Codes(&'a Dimension),
}

/// Up to `most` pairs of a row and the last one before it with the same code.
pub(super) fn neighbours(codes: impl Iterator<Item = usize>, count: usize, most: usize) -> Vec<(usize, usize)> {
    let mut last = vec![None; count];
    codes.enumerate().filter_map(|(row, code)| Some((last.get_mut(code)?.replace(row)?, row))).take(most).collect()
}

impl Encoded<'_> {
    /// 0 when the rows of a pair are no more alike than any two, and 1 when they are the same.
    pub fn likeness(self, pairs: &[(usize, usize)]) -> f64 {
        let likeness = match self {
            Self::Scores(scores) => Moments::of(pairs.iter().map(|&(a, b)| (scores[a], scores[b]))).correlation(),
            Self::Codes(dimension) => {
                let codes = pairs.iter().map(|&(a, b)| (dimension.codes[a], dimension.codes[b]));
                let codes = codes.filter(|&(a, b)| a != ABSENT && b != ABSENT);
                if dimension.order == Order::Numeric {
                    Moments::of(codes.map(|(a, b)| (a.into(), b.into()))).correlation()
                } else {
                    let (mut rows, mut known, mut same) = (vec![0.0; dimension.levels.len()], 0.0, 0.0);
                    for (a, b) in codes {
                        rows[usize::from(a)] += 1.0;
                        rows[usize::from(b)] += 1.0;
                        (known, same) = (known + 1.0, same + f64::from(a == b));
                    }
                    let by_chance: f64 = rows.iter().map(|rows: &f64| (rows / (2.0 * known)).powi(2)).sum();
                    (same / known - by_chance) / (1.0 - by_chance)
                }
            }
        };
        likeness.max(0.0)
    }

    /// A number for each of the first rows, where the values have an order or there are only two.
    pub fn numbers(self, rows: usize) -> Option<Vec<f64>> {
        match self {
            Self::Scores(scores) => Some(scores.iter().copied().take(rows).collect()),
            Self::Codes(dimension) if dimension.order == Order::Numeric || dimension.levels.len() == 2 => Some(
                dimension
                    .codes
                    .iter()
                    .take(rows)
                    .map(|&code| if code == ABSENT { f64::NAN } else { code.into() })
                    .collect(),
            ),
            Self::Codes(_) => None,
        }
    }
}
