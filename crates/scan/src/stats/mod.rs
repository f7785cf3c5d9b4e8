//! The statistical tests. Every p-value is two-sided, and is 1 where there is too little to test.

use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc;
use statrs::function::factorial::ln_binomial;
use statrs::function::gamma::checked_gamma_ur;

/// The chance of a standard normal value at least this far from zero.
pub fn normal(z: f64) -> f64 {
    if z.is_nan() { 1.0 } else { erfc(z.abs() / std::f64::consts::SQRT_2) }
}

/// The same for Student's t.
pub fn student(t: f64, freedom: f64) -> f64 {
    let x = freedom / (freedom + t * t);
    if x.is_nan() { 1.0 } else { checked_beta_reg(freedom / 2.0, 0.5, x).unwrap_or(1.0) }
}

/// The chance of a chi-squared value at least this large.
pub fn chi_squared(statistic: f64, freedom: f64) -> f64 {
    checked_gamma_ur(freedom / 2.0, statistic / 2.0).ok().filter(|p| !p.is_nan()).unwrap_or(1.0)
}

/// Tests a correlation over `rows` independent rows.
pub fn correlation_test(r: f64, rows: f64) -> f64 {
    if rows < 4.0 {
        return 1.0;
    }
    // A few rows in perfect order are still only one of their `rows!` orders.
    let by_order = if rows < 20.0 { 2.0 / statrs::function::gamma::gamma(rows + 1.0) } else { 0.0 };
    student(r * ((rows - 2.0) / (1.0 - r * r).max(1e-15)).sqrt(), rows - 2.0).max(by_order)
}

/// The rank-sum test of `group` rows among `rows`, from the correlation of membership with the ranks. Ties can skew
/// the ranks, and the sum of a small group then has a longer tail than the normal's on that side.
pub fn rank_sum(effect: f64, group: f64, rows: f64, skew: f64) -> f64 {
    if group < 1.0 || rows - group < 1.0 {
        return 1.0;
    }
    let z = effect * (rows - 1.0).sqrt();
    let share = group / rows;
    let skew_of_sum = skew * z.signum() * (1.0 - 2.0 * share) / (group * (1.0 - share)).sqrt();
    if skew_of_sum < 1e-3 {
        return normal(z);
    }
    // The tail of a gamma distribution with that skewness, by the Wilson-Hilferty transform.
    let as_normal = 6.0 / skew_of_sum * ((1.0 + skew_of_sum * z.abs() / 2.0).cbrt() - 1.0) + skew_of_sum / 6.0;
    normal(as_normal.min(z.abs()))
}

/// The exact rank-sum test of rows with no ties. In `pairs` of a row of the `group` and one of the `rest`, the order
/// is the rarer one.
pub fn exact_rank_sum(pairs: usize, group: usize, rest: usize) -> f64 {
    // The orders with each number of such pairs are the coefficients of a Gaussian binomial.
    let (few, many) = (group.min(rest), group.max(rest));
    let mut orders = vec![0.0; pairs + 1];
    orders[0] = 1.0;
    for row in 1..=few {
        (many + row..=pairs).rev().for_each(|at| orders[at] -= orders[at - many - row]);
        (row..=pairs).for_each(|at| orders[at] += orders[at - row]);
    }
    (2.0 * orders.iter().sum::<f64>() / ln_binomial((few + many) as u64, few as u64).exp()).min(1.0)
}

/// The upper tail of the F distribution, with these degrees of freedom.
pub fn variance_ratio(ratio: f64, between: f64, within: f64) -> f64 {
    let x = within / (within + between * ratio);
    if x.is_nan() { 1.0 } else { checked_beta_reg(within / 2.0, between / 2.0, x).unwrap_or(1.0) }
}

/// Fisher's exact test of two groups, each given as its events and non-events. It is twice the smaller tail.
pub fn fisher(group: [u64; 2], rest: [u64; 2]) -> f64 {
    // With the group's events at or above their expectation, only the upper tail is needed.
    let is_high = u128::from(group[0]) * u128::from(rest[1]) >= u128::from(group[1]) * u128::from(rest[0]);
    let ([a, b], [c, d]) = if is_high { (group, rest) } else { (rest, group) };
    let ln_first = ln_binomial(a + b, a) + ln_binomial(c + d, c) - ln_binomial(a + b + c + d, a + c);
    let steps = (0..b.min(c)).map(|k| ((b - k) as f64 * (c - k) as f64) / ((a + k + 1) as f64 * (d + k + 1) as f64));
    twice_the_tail(ln_first, steps)
}

/// The exact test of `events` among `trials` that each have this `chance`. It is twice the smaller tail.
pub fn binomial(events: u64, trials: u64, chance: f64) -> f64 {
    if !(chance > 0.0 && chance < 1.0) || events > trials {
        return 1.0;
    }
    let is_high = events as f64 >= trials as f64 * chance;
    let (events, chance) = if is_high { (events, chance) } else { (trials - events, 1.0 - chance) };
    let ln_first =
        ln_binomial(trials, events) + events as f64 * chance.ln() + (trials - events) as f64 * (-chance).ln_1p();
    twice_the_tail(ln_first, (events..trials).map(|k| (trials - k) as f64 / (k + 1) as f64 * chance / (1.0 - chance)))
}

/// Adds up a falling tail from its first term and the ratio of each term to the one before.
fn twice_the_tail(ln_first: f64, steps: impl Iterator<Item = f64>) -> f64 {
    let terms = steps.scan(1.0, |term, step| {
        *term *= step;
        Some(*term).filter(|term| *term > 1e-14)
    });
    (2.0 * ln_first.exp() * (1.0 + terms.sum::<f64>())).min(1.0)
}

/// Ranks from 1, with ties sharing their mean rank. NaN stays NaN.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<(f64, u32)> = values.iter().copied().zip(0..).filter(|(value, _)| !value.is_nan()).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut before) = (vec![f64::NAN; values.len()], 0);
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let rank = before as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|&(_, row)| ranks[row as usize] = rank);
        before += tied.len();
    }
    ranks
}

/// The sums behind a correlation and a least-squares line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    pub rows: f64,
    pub mean_x: f64,
    pub mean_y: f64,
    /// Sums of products of distances from the means.
    pub xx: f64,
    pub yy: f64,
    pub xy: f64,
}

impl Moments {
    /// Over the pairs in which neither is NaN.
    pub fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut pairs = pairs.into_iter().filter(|(x, y)| !x.is_nan() && !y.is_nan()).peekable();
        // Measuring from the first pair keeps the sums small when the values are large, as dates are.
        let Some(&(x0, y0)) = pairs.peek() else { return Self::default() };
        let [rows, x, y, xx, yy, xy] = pairs.fold([0.0; 6], |[rows, sx, sy, xx, yy, xy], (x, y)| {
            let (x, y) = (x - x0, y - y0);
            [rows + 1.0, sx + x, sy + y, xx + x * x, yy + y * y, xy + x * y]
        });
        let (mean_x, mean_y) = (x0 + x / rows, y0 + y / rows);
        Self { rows, mean_x, mean_y, xx: xx - x * x / rows, yy: yy - y * y / rows, xy: xy - x * y / rows }
    }

    /// Zero where either side is constant.
    pub fn correlation(self) -> f64 {
        let scale = self.xx * self.yy;
        if scale > 0.0 { (self.xy / scale.sqrt()).clamp(-1.0, 1.0) } else { 0.0 }
    }

    /// Of y on x.
    pub fn slope(self) -> f64 {
        if self.xx > 0.0 { self.xy / self.xx } else { 0.0 }
    }
}

/// Pearson's correlation, over the places where neither is NaN.
pub fn correlation(x: &[f64], y: &[f64]) -> f64 {
    Moments::of(x.iter().copied().zip(y.iter().copied())).correlation()
}

/// Of the values that are not NaN. Zero where they are all the same.
pub fn skewness(values: &[f64]) -> f64 {
    let known = || values.iter().filter(|value| !value.is_nan());
    let rows = known().count() as f64;
    let mean = known().sum::<f64>() / rows;
    let [second, third] = [2, 3].map(|power| known().map(|value| (value - mean).powi(power)).sum::<f64>() / rows);
    if second > 0.0 { third / second.powf(1.5) } else { 0.0 }
}

/// The correlation of each value with the one before it.
pub fn autocorrelation(series: &[f64]) -> f64 {
    correlation(series, series.get(1..).unwrap_or_default())
}

/// The quantile of sorted values, interpolated between neighbours. NaN when there are none.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (low, high) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    low + (high - low) * place.fract()
}

/// The values that are not NaN, from low to high.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

#[cfg(test)]
mod tests;
