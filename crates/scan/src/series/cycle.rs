//! Finds the months of the year, or the days of the week, that stand out again and again.

use itertools::Itertools;
use statrs::function::factorial::binomial;

use super::points::{Point, Points};
use crate::stats::variance_ratio;

/// A peak is easier to act on than a trough, so a trough must explain this many times as much to be told instead.
const PREFERENCE_FOR_PEAKS: f64 = 1.4;

/// One run of months is easier to keep in mind than a list.
const PREFERENCE_FOR_RUNS: f64 = 1.15;

/// Most positions must show this share of the effect in each half of the data, so that one event is no season.
const IN_EACH_HALF: f64 = 0.35;

#[derive(Clone, Debug)]
pub struct Cycle {
    /// The positions that stand out, in order.
    pub marked: Vec<usize>,
    pub is_peak: bool,
    /// One point for each position.
    pub profile: Points,
    /// The sum of squares between positions.
    pub explained: f64,
    pub p: f64,
    pub comparisons: usize,
}

impl Cycle {
    /// From one point for each position, which chance alone is taken to move.
    pub fn in_profile(profile: Points) -> Option<Self> {
        let all = profile.total();
        let known = (0..profile.points.len()).filter(|&at| profile.points[at].weight > 0.0);
        let rising: Vec<usize> =
            known.sorted_by(|&a, &b| profile.points[a].mean().total_cmp(&profile.points[b].mean())).collect();
        let most = rising.len().div_ceil(3).min(rising.len() / 2);
        let sets = (1..=most).flat_map(|size| [&rising[rising.len() - size..], &rising[..size]]);
        let mut sets: Vec<(Vec<usize>, f64)> = sets.map(|set| (set.to_vec(), 1.0)).collect();
        let (count, longest) = (profile.points.len(), rising.len().saturating_sub(1) / 2);
        let runs = (0..count)
            .cartesian_product(3..=longest)
            .map(|(start, length)| (start..start + length).map(|at| at % count).collect_vec());
        sets.extend(runs.filter(|run| run.iter().all(|at| rising.contains(at))).map(|run| (run, PREFERENCE_FOR_RUNS)));
        let total = |set: &[usize]| Point::total(set.iter().map(|&at| &profile.points[at]));
        let is_peak = |set: &[usize]| total(set).mean() > all.mean();
        let worth = |(set, preference): &(Vec<usize>, f64)| {
            total(set).contrast(all) * preference * if is_peak(set) { PREFERENCE_FOR_PEAKS } else { 1.0 }
        };
        let (set, _) = sets.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
        let (is_peak, marked) = (is_peak(&set), set.into_iter().sorted().collect_vec());
        let outline: Vec<f64> = (0..profile.points.len()).map(|at| f64::from(marked.contains(&at))).collect();
        let line = profile.regress(&outline);
        Some(Self {
            p: profile.test_rows(&outline, profile.deflation),
            comparisons: (1..=most).map(|size| binomial(rising.len() as u64, size as u64) as usize).sum::<usize>()
                + count,
            explained: line.explained + line.residual,
            marked,
            is_peak,
            profile,
        })
    }

    /// Do this many periods hold two cycles? Data that starts and ends in mid-month loses two months.
    pub fn can_repeat(periods: usize, length: usize) -> bool {
        periods + length / 6 >= 2 * length
    }

    /// From consecutive periods, of which the first is at position `first` in a cycle of `length`.
    pub fn in_series(points: &Points, first: usize, length: usize) -> Option<Self> {
        let count = points.points.len();
        if !Self::can_repeat(count, length) {
            return None;
        }
        let level = points.without(&moving_average(points, length));
        let position = |at: usize| (first + at) % length;
        let mut profile = vec![Point::default(); length];
        for (at, point) in level.points.iter().enumerate() {
            profile[position(at)] = profile[position(at)].plus(*point);
        }
        let mut cycle = Self::in_profile(Points { points: profile, ..level })?;

        let outline: Vec<f64> = (0..count).map(|at| f64::from(cycle.marked.contains(&position(at)))).collect();
        let slope = level.regress(&outline).slope;
        let middle = (count / 2 + length / 2) / length * length;
        let repeats_at = |marked: &&usize| {
            [0..middle, middle..count].into_iter().all(|half| {
                let of = |keep: &dyn Fn(usize) -> bool| {
                    Point::total(half.clone().filter(|&at| keep(at)).map(|at| &level.points[at])).mean()
                };
                (of(&|at| position(at) == **marked) - of(&|at| outline[at] == 0.0)) / slope >= IN_EACH_HALF
            })
        };
        let repeats = 2 * cycle.marked.iter().filter(repeats_at).count() >= cycle.marked.len();

        let line = level.regress(&cycle.baseline(first, count));
        let positions = cycle.profile.known() as f64;
        let freedom = level.known() as f64 - positions - (count / length) as f64;
        if level.is_restless(line.residual, freedom) {
            let persistence = level.persistence(&line.fitted);
            let variance = line.residual / freedom * (1.0 + persistence) / (1.0 - persistence);
            let by_periods = variance_ratio(line.explained / (positions - 1.0) / variance, positions - 1.0, freedom);
            let by_rows = level.row_variance().map_or(0.0, |row| level.test_rows(&outline, (variance / row).max(1.0)));
            // The F test tries no sets of positions, so it is the bar only where it is the higher one.
            if by_periods > by_rows * cycle.comparisons as f64 {
                (cycle.p, cycle.comparisons) = (by_periods, 1);
            } else {
                cycle.p = by_rows;
            }
        }
        repeats.then_some(cycle)
    }

    /// The usual level of each of `count` consecutive periods.
    pub fn baseline(&self, first: usize, count: usize) -> Vec<f64> {
        let usual = |point: &Point| if point.weight > 0.0 { point.mean() } else { self.profile.total().mean() };
        self.profile.points.iter().cycle().skip(first).take(count).map(usual).collect()
    }

    pub fn corrected(&self) -> f64 {
        self.p * self.comparisons as f64
    }
}

/// The mean of the `length` points around each. Near the ends it carries on along its own slope, or growth would
/// pass for a peak late in the cycle.
fn moving_average(points: &Points, length: usize) -> Vec<f64> {
    let running = points.running();
    let means: Vec<f64> = running.iter().zip(&running[length..]).map(|(start, end)| end.minus(*start).mean()).collect();
    let (last, reach) = (means.len() - 1, length.min(means.len() - 1));
    let at_place = |place: f64| {
        let (from, to) = match place {
            _ if place <= 0.0 => (0, reach),
            _ if place >= last as f64 => (last, last - reach),
            _ => (place as usize, place as usize + 1),
        };
        means[from] + (means[to] - means[from]) * (place - from as f64) / (to as f64 - from as f64)
    };
    (0..points.points.len()).map(|at| at_place(at as f64 - (length - 1) as f64 / 2.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::points::Noise;
    use super::super::points::tests::series;
    use super::*;

    fn months(count: u32, value: impl Fn(u32) -> f64) -> Points {
        series((0..count).map(|at| value(at) + (f64::from(at * at) * 1.7).sin()), 1.0, Noise::Unknown)
    }

    #[test]
    fn finds_a_yearly_peak_under_growth() {
        let points = months(24, |at| 3.0 * f64::from(at) + if (at + 3) % 12 >= 10 { 15.0 } else { 0.0 });
        let cycle = Cycle::in_series(&points, 3, 12).unwrap();
        assert!(cycle.is_peak && cycle.corrected() < 1e-4, "{cycle:?}");
        assert_eq!(cycle.marked, [10, 11]);
    }

    #[test]
    fn neither_growth_nor_one_event_is_a_season() {
        for points in [months(36, |at| 5.0 * f64::from(at)), months(36, |at| if at == 7 { 40.0 } else { 0.0 })] {
            assert!(Cycle::in_series(&points, 0, 12).is_none_or(|cycle| cycle.corrected() > 0.05));
        }
    }
}
