//! Sums of a measure by group, from which most comparisons are made without another pass over the rows.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use crate::stats;
use crate::study::Measure;

/// Below this p-value, a group of so few rows among so few pairs has an exact test.
const FAR_TAIL: f64 = 0.02;
const MOST_EXACT: f64 = 30.0;
const MOST_PAIRS: f64 = 10_000.0;
/// Ranks have few ties if they keep this much of the spread that they would have with none.
const UNTIED: f64 = 0.98;

/// A measure over some rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub rows: f64,
    pub score: f64,
    pub score_squared: f64,
    pub value: f64,
}

/// How one group differs from the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The correlation of being in the group with the measure's scores.
    pub effect: f64,
    pub p: f64,
}

impl Tally {
    /// The rows of some groups, how many of the groups have any, and the share of the spread that lies within them.
    fn apart(groups: &[Self]) -> (f64, f64, f64) {
        let all: Self = groups.iter().copied().sum();
        let filled = groups.iter().filter(|group| group.rows > 0.0).count() as f64;
        (all.rows, filled, groups.iter().map(|group| group.spread()).sum::<f64>() / all.spread())
    }

    /// The correlation ratio of some groups, less what that many would give by chance.
    pub fn strength(groups: &[Self]) -> f64 {
        let (rows, filled, unexplained) = Self::apart(groups);
        (1.0 - unexplained * (rows - 1.0) / (rows - filled)).max(0.0).sqrt()
    }

    /// The analysis of variance of some groups' scores, with `deflation` rows counting as one.
    pub fn differ(groups: &[Self], deflation: f64) -> f64 {
        let (rows, filled, unexplained) = Self::apart(groups);
        let (explained, between, within) = ((1.0 - unexplained) / deflation, filled - 1.0, rows - filled);
        stats::variance_ratio(explained / between / ((1.0 - explained).max(1e-15) / within), between, within)
    }

    /// One for each of `groups`. A row whose code is not below that, or whose measure is missing, is left out.
    pub fn by(measure: &Measure, codes: impl IntoIterator<Item = usize>, groups: usize) -> Vec<Self> {
        let mut tallies = vec![Self::default(); groups];
        for ((code, &score), &value) in codes.into_iter().zip(&measure.scores).zip(&measure.values) {
            if let Some(tally) = tallies.get_mut(code).filter(|_| !score.is_nan()) {
                *tally += Self { rows: 1.0, score, score_squared: score * score, value };
            }
        }
        tallies
    }

    pub fn of_row(measure: &Measure, row: usize) -> Self {
        let score = measure.scores[row];
        Self { rows: 1.0, score, score_squared: score * score, value: measure.values[row] }
    }

    pub fn mean(self) -> f64 {
        self.value / self.rows
    }

    pub fn mean_score(self) -> f64 {
        self.score / self.rows
    }

    /// The sum of the scores' squared distances from their mean.
    pub fn spread(self) -> f64 {
        if self.rows > 0.0 { (self.score_squared - self.score * self.score / self.rows).max(0.0) } else { 0.0 }
    }

    /// The correlation of being among these rows, which are part of `all`, with the scores.
    pub fn effect(self, all: Self) -> f64 {
        let scale = self.rows * (all.rows - self.rows) / all.rows * all.spread();
        if scale > 0.0 { (self.score - self.rows * all.mean_score()) / scale.sqrt() } else { 0.0 }
    }

    /// How far these rows lean from the rest in their ranks and their mean together, on no fixed scale. A finding shows
    /// means, so it should name a group that stands out in both.
    pub fn lean(self, all: Self) -> f64 {
        let of_values = (self.value - self.rows * all.mean()) / (self.rows * (all.rows - self.rows)).sqrt();
        (self.effect(all) * of_values).max(0.0).sqrt().copysign(self.effect(all))
    }

    /// Tests these rows against the rest of `all`, with `deflation` rows counting as one.
    pub fn against_rest(self, all: Self, measure: &Measure, deflation: f64) -> Difference {
        let effect = self.effect(all);
        let p = if measure.is_binary {
            let count = |rows: f64| (rows / deflation).round() as u64;
            let rest = all - self;
            stats::fisher(
                [count(self.score), count(self.rows - self.score)],
                [count(rest.score), count(rest.rows - rest.score)],
            )
        } else {
            let p = stats::rank_sum(effect, self.rows / deflation, all.rows / deflation, measure.skew);
            (p < FAR_TAIL).then(|| self.exactly_against_rest(all, deflation)).flatten().unwrap_or(p)
        };
        Difference { effect, p }
    }

    /// The normal tail is far too heavy for a few rows that lie beyond all others. None for many rows, or many ties.
    pub(crate) fn exactly_against_rest(self, all: Self, deflation: f64) -> Option<f64> {
        let [group, rest] = [self.rows, all.rows - self.rows].map(|rows| (rows / deflation).floor());
        let is_untied = all.spread() >= UNTIED * (all.rows.powi(3) - all.rows) / 12.0;
        let is_small = (1.0..=MOST_EXACT).contains(&group.min(rest)) && group * rest <= MOST_PAIRS;
        let rows = group + rest;
        let from_the_middle = self.effect(all).abs() * (group * rest * (rows * rows - 1.0) / 12.0).sqrt();
        let pairs = (group * rest / 2.0 - from_the_middle - 1e-6).ceil().max(0.0);
        (is_untied && is_small && deflation >= 1.0)
            .then(|| stats::exact_rank_sum(pairs as usize, group as usize, rest as usize))
    }
}

impl Measure {
    /// An effect as it counts in a score. A rare event cannot correlate strongly with anything, so its effects count
    /// for up to twice as much. A lesser measure that is all but fixed by another column is seldom news, so its
    /// effects have a ceiling.
    pub fn weigh(&self, effect: f64) -> f64 {
        let rarity = if self.is_binary { (1.0 + self.skew * self.skew / 4.0).powf(0.25).min(2.0) } else { 1.0 };
        let (effect, ceiling) = (effect.abs() * rarity, self.importance.powi(2).clamp(0.25, 0.6));
        effect.min(ceiling + 0.2 * (effect - ceiling))
    }

    /// The name of the test that [`Tally::against_rest`] makes.
    pub fn test_name(&self) -> &'static str {
        if self.is_binary { "Fisher's exact test" } else { "Rank-sum test" }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            score: self.score + other.score,
            score_squared: self.score_squared + other.score_squared,
            value: self.value + other.value,
        }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            rows: self.rows - other.rows,
            score: self.score - other.score,
            score_squared: self.score_squared - other.score_squared,
            value: self.value - other.value,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}
