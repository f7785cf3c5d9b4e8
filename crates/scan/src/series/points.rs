//! A measure period by period, and the test of whether it follows a given shape.
//!
//! A shape must stand out from two kinds of noise. One is the chance in which rows fell into a period. The other is
//! whatever else moves the periods, which is measured from what the shape leaves unexplained and is deflated for its
//! autocorrelation.

use crate::stats;

/// The periods are taken to move by more than chance when what a shape leaves over is this unlikely.
const RESTLESS: f64 = 0.02;

/// Above this, an estimate of autocorrelation from so short a series says little.
const MOST_PERSISTENCE: f64 = 0.9;

/// One period. Its value is `sum / weight`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub weight: f64,
    pub sum: f64,
}

impl Point {
    pub fn mean(self) -> f64 {
        self.sum / self.weight
    }

    pub fn total<'a>(points: impl IntoIterator<Item = &'a Self>) -> Self {
        points.into_iter().fold(Self::default(), |all, point| all.plus(*point))
    }

    pub fn plus(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, sum: self.sum + other.sum }
    }

    pub fn minus(self, other: Self) -> Self {
        Self { weight: self.weight - other.weight, sum: self.sum - other.sum }
    }

    /// The sum of squares that is explained by setting this part of `all` against the rest.
    pub fn contrast(self, all: Self) -> f64 {
        let scale = self.weight * (all.weight - self.weight) / all.weight;
        if scale > 1e-9 { (self.sum - self.weight * all.mean()).powi(2) / scale } else { 0.0 }
    }
}

/// How much a period would vary by chance alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise {
    /// Each point adds up the ranks of `weight` rows.
    Ranks { variance: f64, skew: f64 },
    /// Each point counts the events among `weight` rows.
    Events,
    /// Each point counts the rows in `weight` days.
    Arrivals,
    /// Only the periods' own scatter can tell.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Points {
    pub points: Vec<Point>,
    pub noise: Noise,
    /// How many rows are worth one independent row.
    pub deflation: f64,
}

/// The weighted least-squares line of the points on a shape.
#[derive(Clone, Debug)]
pub struct Regression {
    pub slope: f64,
    pub fitted: Vec<f64>,
    /// Sums of squares.
    pub explained: f64,
    pub residual: f64,
}

impl Points {
    /// Values that come with no rows behind them, such as totals from a query. A missing one has no weight.
    pub fn of_values(values: &[Point]) -> Self {
        let known = || values.iter().filter(|point| point.weight > 0.0);
        // Amounts move by percentages, which logarithms make even.
        let in_logs = known().all(|point| point.sum > 0.0);
        let scaled = |point: &Point| match in_logs && point.weight > 0.0 {
            true => Point { weight: point.weight, sum: point.weight * point.mean().ln() },
            false => *point,
        };
        Self { points: values.iter().map(scaled).collect(), noise: Noise::Unknown, deflation: 1.0 }
    }

    pub fn total(&self) -> Point {
        Point::total(&self.points)
    }

    /// How many periods have a value.
    pub fn known(&self) -> usize {
        self.points.iter().filter(|point| point.weight > 0.0).count()
    }

    /// The total of the points before each place, and then of all.
    pub fn running(&self) -> Vec<Point> {
        let totals = self.points.iter().scan(Point::default(), |all, point| {
            *all = all.plus(*point);
            Some(*all)
        });
        std::iter::once(Point::default()).chain(totals).collect()
    }

    /// The variance of one row.
    pub fn row_variance(&self) -> Option<f64> {
        let mean = self.total().mean();
        match self.noise {
            Noise::Ranks { variance, .. } => Some(variance),
            Noise::Events => Some(mean * (1.0 - mean)),
            Noise::Arrivals => Some(mean),
            Noise::Unknown => None,
        }
    }

    /// The variance that chance gives a point of unit weight.
    pub fn chance(&self) -> Option<f64> {
        self.row_variance().map(|variance| variance * self.deflation)
    }

    pub fn regress(&self, shape: &[f64]) -> Regression {
        let all = self.total();
        let known = || self.points.iter().zip(shape).filter(|(point, _)| point.weight > 0.0);
        let centre = known().map(|(point, x)| point.weight * x).sum::<f64>() / all.weight;
        let [xx, xy, yy] = known().fold([0.0; 3], |[xx, xy, yy], (point, x)| {
            let (x, y) = (x - centre, point.mean() - all.mean());
            [xx + point.weight * x * x, xy + point.weight * x * y, yy + point.weight * y * y]
        });
        let slope = if xx > 0.0 { xy / xx } else { 0.0 };
        let fitted = shape.iter().map(|x| all.mean() + slope * (x - centre)).collect();
        Regression { slope, fitted, explained: slope * xy, residual: (yy - slope * xy).max(0.0) }
    }

    /// What is left once each point is measured from its `baseline` instead of from the overall mean.
    pub fn without(&self, baseline: &[f64]) -> Self {
        let mean = self.total().mean();
        let level = |(point, &base): (&Point, &f64)| match self.noise {
            _ if !base.is_finite() => *point,
            // A busy period is a longer exposure, which keeps the counts whole for the exact test.
            Noise::Arrivals if base <= 0.0 => Point::default(),
            Noise::Arrivals => Point { weight: point.weight * base / mean, sum: point.sum },
            _ => Point { weight: point.weight, sum: point.sum - point.weight * (base - mean) },
        };
        Self { points: self.points.iter().zip(baseline).map(level).collect(), ..*self }
    }

    /// What is left of `all` without these rows.
    pub fn others(&self, all: &Self) -> Self {
        Self { points: all.points.iter().zip(&self.points).map(|(all, own)| all.minus(*own)).collect(), ..*all }
    }

    /// Without the movement that it shares with `rest`, where that has any beyond chance.
    pub fn apart_from(self, rest: &Self) -> Self {
        let means: Vec<f64> = rest.points.iter().map(|point| point.mean()).collect();
        if !rest.is_restless(rest.regress(&means).explained, rest.known() as f64 - 1.0) {
            return self;
        }
        // The rest bring their own chance with them.
        let (own, theirs) = (self.total(), rest.total());
        let deflation = self.deflation * (1.0 + own.weight / theirs.weight);
        let baseline: Vec<f64> = means.iter().map(|mean| mean - theirs.mean() + own.mean()).collect();
        Self { deflation, ..self.without(&baseline) }
    }

    /// The variance that chance gives a point of unit weight, or else that of the steps between neighbours.
    pub fn jitter(&self) -> f64 {
        self.chance().unwrap_or_else(|| {
            let steps = self.points.windows(2).map(|pair| pair[0].contrast(pair[0].plus(pair[1])));
            let steps: Vec<f64> = steps.filter(|step| *step > 0.0).collect();
            steps.iter().sum::<f64>() / steps.len() as f64
        })
    }

    /// Does a residual sum of squares exceed what chance would leave?
    pub fn is_restless(&self, residual: f64, freedom: f64) -> bool {
        self.chance().is_none_or(|chance| freedom >= 1.0 && stats::chi_squared(residual / chance, freedom) < RESTLESS)
    }

    /// The lag-1 autocorrelation of what `fitted` leaves over.
    pub fn persistence(&self, fitted: &[f64]) -> f64 {
        let known = self.points.iter().zip(fitted).filter(|(point, _)| point.weight > 0.0);
        let residuals: Vec<f64> = known.map(|(point, fit)| (point.mean() - fit) * point.weight.sqrt()).collect();
        stats::autocorrelation(&residuals).clamp(0.0, MOST_PERSISTENCE)
    }

    /// The chance of following `shape` this closely, where choosing it used up `parameters` degrees of freedom.
    pub fn test(&self, shape: &[f64], parameters: usize) -> f64 {
        let line = self.regress(shape);
        let freedom = self.known() as f64 - parameters as f64;
        if !self.is_restless(line.residual, freedom) {
            return self.test_rows(shape, self.deflation);
        }
        if freedom < 1.0 || line.explained <= 0.0 {
            return 1.0;
        }
        let persistence = self.persistence(&line.fitted) * stats::autocorrelation(shape).max(0.0);
        let inflation = (1.0 + persistence) / (1.0 - persistence);
        let variance = line.residual / freedom * inflation;
        let by_periods =
            stats::student((line.explained / variance).sqrt(), (freedom / inflation).max(freedom.min(3.0)));
        // Bunched rows give the periods a long tail, which the exact test of fewer, larger rows allows for.
        let by_rows = self.row_variance().map_or(0.0, |of_row| self.test_rows(shape, (variance / of_row).max(1.0)));
        by_periods.max(by_rows)
    }

    /// The same against chance alone. A shape of noughts and ones gets the exact test of two groups.
    pub fn test_rows(&self, shape: &[f64], deflation: f64) -> f64 {
        let (Some(variance), all) = (self.row_variance().filter(|variance| *variance > 0.0), self.total()) else {
            return 1.0;
        };
        let line = self.regress(shape);
        if shape.iter().any(|&x| x != 0.0 && x != 1.0) {
            return stats::normal((line.explained / variance / deflation).sqrt());
        }
        let part = Point::total(self.points.iter().zip(shape).filter(|(_, x)| **x == 1.0).map(|(point, _)| point));
        let whole = |rows: f64| (rows / deflation).round() as u64;
        let events = |point: Point| [whole(point.sum), whole(point.weight - point.sum)];
        match self.noise {
            Noise::Ranks { skew, .. } => {
                let effect = (line.explained / variance / all.weight).sqrt().copysign(line.slope);
                stats::rank_sum(effect, part.weight / deflation, all.weight / deflation, skew)
            }
            Noise::Events => stats::fisher(events(part), events(all.minus(part))),
            _ => stats::binomial(whole(part.sum), whole(all.sum), part.weight / all.weight),
        }
    }

    /// How large a movement with this sum of squares is, on the scale of a correlation over `rows` rows.
    pub fn effect(&self, explained: f64, rows: f64) -> f64 {
        let all = self.total();
        let size = (explained / all.weight).sqrt();
        match self.row_variance() {
            Some(_) if self.noise == Noise::Arrivals => size / all.mean(),
            Some(variance) => (explained / variance / rows).sqrt(),
            // These points are in logarithms, and a level that moves by a tenth of itself is already news.
            None => (2.5 * size * (all.weight / rows).sqrt()).min(0.7),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn series(values: impl IntoIterator<Item = f64>, weight: f64, noise: Noise) -> Points {
        Points { points: values.into_iter().map(|sum| Point { weight, sum }).collect(), noise, deflation: 1.0 }
    }

    fn places(count: usize) -> Vec<f64> {
        (0..count).map(|at| at as f64).collect()
    }

    fn assert_near(p: f64, expected: f64) {
        assert!((p / expected - 1.0).abs() < 1e-6, "{p} is not {expected}");
    }

    #[test]
    fn a_line_through_values_agrees_with_scipy() {
        // scipy.stats.linregress. The residuals alternate, so nothing is deflated.
        let values = series([3.0, 5.5, 4.0, 7.5, 6.0, 9.0, 7.0, 11.0], 1.0, Noise::Unknown);
        assert_near(values.test(&places(8), 2), 5.7736720e-03);
    }

    #[test]
    fn a_line_through_rates_agrees_with_statsmodels() {
        // The score test of a binomial GLM, which is the Cochran-Armitage test.
        let rates = series([10.0, 14.0, 13.0, 20.0, 24.0, 27.0], 200.0, Noise::Events);
        assert_near(rates.test(&places(6), 2), 3.1467000e-04);
    }

    #[test]
    fn a_line_through_counts_agrees_with_statsmodels() {
        // The score test of a Poisson GLM.
        let counts = series([4.0, 9.0, 12.0, 21.0, 24.0, 33.0], 30.0, Noise::Arrivals);
        assert_near(counts.test(&places(6), 2), 9.4313839e-09);
    }

    #[test]
    fn a_window_of_counts_agrees_with_scipy() {
        // Twice scipy.stats.binom.sf.
        let counts = series([3.0, 2.0, 19.0, 4.0, 1.0, 3.0], 30.0, Noise::Arrivals);
        assert_near(counts.test(&[0.0, 0.0, 1.0, 0.0, 0.0, 0.0], 3), 1.2216991e-07);
    }

    #[test]
    fn a_drifting_residual_is_deflated() {
        // statsmodels' OLS, with its variance and degrees of freedom scaled by (1 + r) / (1 - r).
        let values = series((0..30).map(|at| 0.1 * f64::from(at) + (f64::from(at) / 2.0).sin()), 1.0, Noise::Unknown);
        assert_near(values.test(&places(30), 2), 2.1348443e-01);
    }

    #[test]
    fn periods_that_jump_about_hide_a_line_that_rows_alone_would_show() {
        let jumpy = series([900.0, 1400.0, 800.0, 1500.0, 950.0, 1600.0], 10_000.0, Noise::Events);
        assert!(jumpy.test_rows(&places(6), 1.0) < 1e-9);
        assert!(jumpy.test(&places(6), 2) > 0.1);
    }
}
