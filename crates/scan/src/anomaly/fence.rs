//! How far the values of a column can be expected to reach.
//!
//! Three quantiles, at even steps of the normal scale, show how fast a tail lengthens, and the fence is where that tail
//! would put the furthest of all the rows. This is Tukey's g distribution, of which the normal and the lognormal are
//! cases, so a long tail alone is no outlier.

use statrs::function::erf::erfc_inv;

use crate::stats;

/// With fewer values, a tail cannot be judged.
pub const FEWEST_VALUES: usize = 20;

/// The chance that clean data has any row beyond a fence, if its tails are known exactly.
const FALSE_ALARMS: f64 = 0.02;

/// A signed measure is crowded near zero, which would make its tails look as if they never end.
const STEEPEST_SIGNED_TAIL: f64 = 3.0;

/// Where nearly all values are one number, a row stands out at this many times that, or this many times less.
const FROM_A_CONSTANT: f64 = 5.0;

/// A value that occurs this often in a group is one of its habits.
const HABIT: usize = 5;

/// Three quantiles of a tail.
struct Gauge {
    fewest_values: usize,
    /// On the normal scale.
    first: f64,
    step: f64,
    /// About the standard error of the tail's growth, times the root of the number of values.
    error: f64,
}

/// The first suits few values. The second is not moved by up to 2% of outliers. The third reads the far tail itself.
const GAUGES: [Gauge; 3] = [
    Gauge { fewest_values: FEWEST_VALUES, first: 0.0, step: 0.67, error: 4.5 },
    Gauge { fewest_values: 300, first: 0.0, step: 1.0, error: 4.5 },
    Gauge { fewest_values: 3_000, first: 1.3, step: 0.7, error: 14.0 },
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fence {
    pub low: f64,
    pub high: f64,
}

/// Are values on both sides of zero usual?
pub fn is_signed(sorted: &[f64]) -> bool {
    stats::quantile(sorted, 0.05) < 0.0 && stats::quantile(sorted, 0.95) > 0.0
}

impl Fence {
    /// `tried` counts every value that will be held against a fence. A measure that `is_signed` gets the same room on
    /// both sides, as a group may happen to have had no losses.
    pub fn around(sorted: &[f64], tried: f64, is_signed: bool) -> Option<Self> {
        let furthest = std::f64::consts::SQRT_2 * erfc_inv(FALSE_ALARMS / tried.max(1.0));
        let median = stats::quantile(sorted, 0.5);
        let usable = GAUGES.iter().filter(|gauge| sorted.len() >= gauge.fewest_values).count();
        let gauges = &GAUGES[usize::from(usable > 1)..usable];
        let reach = |side: f64| {
            let distance =
                |z: f64| side * (stats::quantile(sorted, 0.5 + side * (0.5 - stats::normal(z) / 2.0)) - median);
            let reaches = gauges.iter().filter_map(|gauge| gauge.reach(distance, sorted.len(), furthest, is_signed));
            reaches.reduce(f64::min).unwrap_or(match side * median {
                0.0 => f64::INFINITY,
                outward if outward > 0.0 => median.abs() * (FROM_A_CONSTANT - 1.0),
                _ => median.abs() * (1.0 - 1.0 / FROM_A_CONSTANT),
            })
        };
        let reach = |side: f64| if is_signed { reach(side).max(reach(-side)) } else { reach(side) };
        let edge = |side: f64| rounded_outward(median + side * reach(side), reach(side), side);
        (usable > 0).then(|| Self { low: edge(-1.0), high: edge(1.0) })
    }

    pub fn holds(self, value: f64) -> bool {
        value.is_nan() || (self.low..=self.high).contains(&value)
    }

    /// Widened to a group's values that recur and that are ordinary `elsewhere`, as they are a kind of row and no slip.
    pub fn with_habits(self, sorted: &[f64], elsewhere: Self) -> Self {
        let habits = sorted.chunk_by(|a, b| a == b).filter(|same| same.len() >= HABIT && elsewhere.holds(same[0]));
        habits.fold(self, |fence, same| fence.widened(Self { low: same[0], high: same[0] }))
    }

    pub fn widened(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Gauge {
    /// The distance from the median to the value at `furthest` on the normal scale. None where the tail is one value.
    fn reach(&self, distance: impl Fn(f64) -> f64, values: usize, furthest: f64, is_signed: bool) -> Option<f64> {
        let [near, middle, far] = [0.0, 1.0, 2.0].map(|steps| distance(self.first + steps * self.step));
        // Whole numbers can tie two quantiles, and a step of nothing would make the next look endless.
        let inner = if middle > near { middle - near } else { (far - near) / 2.0 };
        let steepest = if is_signed { STEEPEST_SIGNED_TAIL.powf(self.step) } else { f64::INFINITY };
        let growth = ((far - near - inner) / inner).clamp(1.0, steepest) * (self.error / (values as f64).sqrt()).exp();
        let outer = (far - near - inner).max(inner);
        let steps = (furthest - self.first) / self.step - 2.0;
        (inner > 0.0).then(|| far + outer * growth * (growth.powf(steps) - 1.0) / (growth - 1.0))
    }
}

/// To two significant digits of `scale`, so that the query reads well.
fn rounded_outward(value: f64, scale: f64, side: f64) -> f64 {
    if !scale.is_finite() {
        return value;
    }
    let decimals = 1 - scale.log10().floor() as i32;
    let steps = side * (side * value * 10_f64.powi(decimals)).ceil();
    if decimals > 0 { steps / 10_f64.powi(decimals) } else { steps * 10_f64.powi(-decimals) }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rand_distr::{Distribution, Exp, LogNormal, Normal, Poisson, Uniform};

    use super::*;

    fn outside(values: Vec<f64>) -> usize {
        let sorted = stats::sorted(values);
        let fence = Fence::around(&sorted, sorted.len() as f64, is_signed(&sorted)).unwrap();
        sorted.iter().filter(|&&value| !fence.holds(value)).count()
    }

    fn false_alarms(shape: impl Distribution<f64> + Copy) -> usize {
        let mut rng = StdRng::seed_from_u64(1);
        let sizes = [30, 150, 400, 3_500].into_iter().flat_map(|size| [size; 25]);
        sizes.filter(|&size| outside(shape.sample_iter(&mut rng).take(size).collect()) > 0).count()
    }

    #[test]
    fn clean_data_of_any_shape_seldom_has_an_outlier() {
        let alarms = [
            false_alarms(Normal::new(50.0, 10.0).unwrap()),
            false_alarms(Normal::new(0.0, 10.0).unwrap()),
            false_alarms(LogNormal::new(4.0, 0.6).unwrap()),
            false_alarms(LogNormal::new(4.0, 1.8).unwrap()),
            false_alarms(Exp::new(0.1).unwrap()),
            false_alarms(Poisson::new(2.0).unwrap()),
            false_alarms(Uniform::new(1.0, 9.0).unwrap()),
        ];
        assert!(alarms.iter().all(|&of_a_hundred| of_a_hundred <= 5), "{alarms:?}");
    }

    #[test]
    fn many_outliers_do_not_hide_each_other() {
        let clean = LogNormal::new(4.0, 0.6).unwrap().sample_iter(StdRng::seed_from_u64(2)).take(5_000);
        assert_eq!(outside(clean.chain([4_000.0; 40]).collect()), 40);
    }

    #[test]
    fn a_slip_from_a_list_price_stands_out_on_either_side() {
        assert_eq!(outside([[20.0; 200].as_slice(), &[0.2, 18.0, 2_000.0]].concat()), 2);
    }

    #[test]
    fn too_few_values_have_no_fence() {
        assert_eq!(Fence::around(&[1.0, 2.0, 900.0], 3.0, false), None);
    }
}
