//! Chooses the shape that describes a series best: a line, swings, a step or a window.

use std::ops::Range;

use vouch_evidence::Kind;
use vouch_query::calendar::MONTHS;

use super::points::{Points, Regression};
use super::{shift, spike, trend};
use crate::stats;

/// Fewer periods than this show no shape.
pub const FEWEST_PERIODS: usize = 3;

/// No test is passed by a shape that explains less than this many times the variance of chance, so none is made.
const WORTH_TESTING: f64 = 6.0;

/// A shape that explains this much of the movement between periods describes it.
const CLOSE_FIT: f64 = 0.6;

const LONGEST_OFF_A_LINE: usize = 3;

/// Places are those of the points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Line,
    /// It rises and falls in turn.
    Swings,
    /// The first period at the new level.
    Step(usize),
    Window(Range<usize>),
}

/// The best of one family of shapes.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub shape: Shape,
    /// Its height at each point.
    pub outline: Vec<f64>,
    /// The degrees of freedom that fitting it takes.
    pub parameters: usize,
    /// How many of its family were tried.
    pub comparisons: usize,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub best: Candidate,
    pub line: Regression,
    pub p: f64,
}

impl Shape {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Line | Self::Swings => Kind::Trend,
            Self::Step(_) => Kind::Shift,
            Self::Window(_) => Kind::Spike,
        }
    }

    pub fn test_name(&self) -> &'static str {
        match self {
            Self::Line => "Test of a linear trend",
            Self::Swings => "Test of turning points",
            Self::Step(_) => "Change-point test",
            Self::Window(_) => "Scan of all windows",
        }
    }
}

/// Ones at `places` and noughts elsewhere.
pub fn outline(length: usize, places: Range<usize>) -> Vec<f64> {
    (0..length).map(|at| f64::from(places.contains(&at))).collect()
}

impl Fit {
    /// The shape that fits best for the number of its like that were tried.
    pub fn best(points: &Points) -> Option<Self> {
        let candidates = [Some(trend::line(points)), shift::step(points), spike::window(points), trend::swings(points)];
        Self::among(points, candidates.into_iter().flatten())
    }

    /// The same once a season is taken out. In under three years a step cannot be told from the season's own edges.
    pub fn best_apart_from_season(points: &Points, is_seasonal: bool) -> Option<Self> {
        if is_seasonal && points.known() < 3 * MONTHS.len() {
            return Self::among(points, [trend::line(points)].into_iter().chain(spike::window(points)));
        }
        Self::best(points)
    }

    pub fn among(points: &Points, candidates: impl IntoIterator<Item = Candidate>) -> Option<Self> {
        let known = points.known();
        let fits: Vec<(Regression, Candidate)> = (candidates.into_iter())
            .filter(|candidate| known >= FEWEST_PERIODS && known > candidate.parameters)
            .map(|candidate| (points.regress(&candidate.outline), candidate))
            .collect();
        let scatter = fits.iter().map(|(line, it)| line.residual / (known - it.parameters) as f64).reduce(f64::min)?;
        let chance = points.chance().unwrap_or(0.0);
        let variance = scatter.max(chance).max(f64::MIN_POSITIVE.sqrt());
        let cost = |(line, it): &(Regression, Candidate)| {
            line.residual / variance + 2.0 * (it.comparisons as f64).ln() + it.parameters as f64
        };
        let (line, best) = fits.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        // Rounding alone gives a constant series a shape.
        let rounding = 1e-18 * points.total().weight * points.total().mean().powi(2);
        let is_worth_testing = line.explained > (WORTH_TESTING * chance).max(rounding);
        is_worth_testing.then(|| Self { p: points.test(&best.outline, best.parameters), best, line })
    }

    /// The best window in what this fit leaves over, with the points that it was fitted to.
    pub fn further_window(&self, points: &Points) -> Option<(Points, Self)> {
        let rest = points.without(&self.line.fitted);
        let fit = Self::among(&rest, spike::window(&rest))?;
        let is_apart = match (&self.best.shape, &fit.best.shape) {
            (Shape::Window(first), Shape::Window(second)) => second.start > first.end || second.end < first.start,
            (Shape::Step(at), Shape::Window(window)) => *at < window.start || *at > window.end,
            // A longer run off a line only shows that the course is not straight.
            (Shape::Line, Shape::Window(window)) => window.len() <= LONGEST_OFF_A_LINE,
            _ => true,
        };
        is_apart.then_some((rest, fit))
    }

    /// Does the shape describe the movement between periods, if that is real at all?
    pub fn is_close(&self) -> bool {
        self.closeness() >= CLOSE_FIT
    }

    /// A smooth series has too few independent periods to confirm its own shape, but that each period follows from the
    /// last shows that its movement is real.
    pub fn or_persistent(mut self, points: &Points) -> Self {
        let means: Vec<f64> = points.points.iter().map(|point| point.mean()).collect();
        let p = stats::correlation_test(stats::autocorrelation(&means).max(0.0), points.known() as f64);
        if self.is_close() {
            self.p = self.p.min(p / self.best.comparisons as f64);
        }
        self
    }

    /// The share of the variation between periods that the shape explains.
    pub fn closeness(&self) -> f64 {
        self.line.explained / (self.line.explained + self.line.residual)
    }

    /// Its p-value, allowing for the others of its family.
    pub fn corrected(&self) -> f64 {
        self.p * self.best.comparisons as f64
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rand_distr::{Distribution, Poisson};

    use super::super::points::Noise;
    use super::super::points::tests::series;
    use super::*;

    fn arrivals(rng: &mut StdRng, periods: usize, rate: impl Fn(f64) -> f64) -> Points {
        let counts = (0..periods).map(|at| Poisson::new(rate(at as f64)).unwrap().sample(rng));
        series(counts, 1.0, Noise::Arrivals)
    }

    fn shape_of(rate: impl Fn(f64) -> f64) -> Shape {
        let points = arrivals(&mut StdRng::seed_from_u64(1), 36, rate);
        let fit = Fit::best(&points).unwrap().or_persistent(&points);
        assert!(fit.corrected() < 1e-4, "{fit:?}");
        fit.best.shape
    }

    #[test]
    fn tells_the_shapes_apart() {
        assert_eq!(shape_of(|at| 200.0 + 5.0 * at), Shape::Line);
        assert_eq!(shape_of(|at| 50.0 * 1.06_f64.powf(at)), Shape::Line);
        assert_eq!(shape_of(|at| if at < 20.0 { 200.0 } else { 120.0 }), Shape::Step(20));
        assert_eq!(shape_of(|at| if (9.0..11.0).contains(&at) { 330.0 } else { 200.0 }), Shape::Window(9..11));
        assert_eq!(shape_of(|at| 900.0 - 30.0 * (at - 16.0).abs()), Shape::Swings);
    }

    #[test]
    fn finds_a_spike_on_top_of_growth() {
        let rate = |at: f64| 300.0 + 20.0 * at + if at == 12.0 { 250.0 } else { 0.0 };
        let points = arrivals(&mut StdRng::seed_from_u64(2), 36, rate);
        let (_, spike) = Fit::best(&points).unwrap().further_window(&points).unwrap();
        assert_eq!(spike.best.shape, Shape::Window(12..13));
    }

    #[test]
    fn steady_counts_seldom_pass() {
        let mut rng = StdRng::seed_from_u64(3);
        for rate in [0.7, 6.0, 400.0] {
            let fits = (0..500).filter_map(|_| Fit::best(&arrivals(&mut rng, 24, |_| rate)));
            // Each of three families may pass one series in a hundred.
            assert!(fits.filter(|fit| fit.corrected() < 0.01).count() <= 15, "at {rate} a period");
        }
    }

    #[test]
    fn a_constant_has_no_shape() {
        assert!(Fit::best(&series([0.1; 12], 3.0, Noise::Unknown)).is_none());
    }
}
