//! The bar that a test must clear: one budget of false alarms, shared out among all that the search tries.

use std::fmt;

use vouch_evidence::{Kind, numbers};

use crate::rank::is_temporal;
use crate::study::{Measure, Order, Study};

/// The chance that a table of unrelated columns gives any false finding. It is kept under 1 in 20.
const FALSE_ALARMS: f64 = 0.04;
/// The share of a target's further drivers that may be false, in a table that is not noise.
const FALSE_AMONG_FURTHER: f64 = 0.05;

/// Most of the budget goes where small tables have their findings.
const SHARES: [(Kind, f64); 12] = [
    (Kind::Gap, 0.36),
    (Kind::Relation, 0.22),
    (Kind::Trend, 0.1),
    (Kind::Threshold, 0.08),
    (Kind::Season, 0.06),
    (Kind::Segment, 0.04),
    (Kind::Shift, 0.04),
    (Kind::Spike, 0.04),
    (Kind::Loss, 0.02),
    (Kind::Anomaly, 0.02),
    (Kind::Concentration, 0.02),
    (Kind::DataQuality, 0.01),
];

/// A test that was passed.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: &'static str,
    /// Before any correction.
    pub p: f64,
    /// How many comparisons it is the best of.
    pub comparisons: usize,
}

impl Test {
    /// The test, if `p` clears the bar. `comparisons` counts all that this kind tried on this target, each cut point
    /// and window included. With no `target`, the number of rows is what is measured.
    pub fn pass(
        study: &Study,
        kind: Kind,
        target: Option<&Measure>,
        name: &'static str,
        p: f64,
        comparisons: usize,
    ) -> Option<Self> {
        let bar = || FALSE_ALARMS * study.share_of_kind(kind) * study.share_of_target(kind, target);
        // Most tests miss even the whole budget, and need no look at the table's columns.
        let corrected = p * comparisons.max(1) as f64;
        (corrected <= FALSE_ALARMS && corrected <= bar()).then_some(Self { name, p, comparisons })
    }
}

/// The bar for one target's contrasts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bar {
    /// The target's part of the whole table's budget, shared by this many dimensions.
    Strict(usize),
    /// Once any contrast has cleared the strict bar, the table is known not to be noise. A target's drivers
    /// then share a budget of their own.
    Further(usize),
}

impl Bar {
    /// `tried` counts the comparisons made within one dimension.
    pub fn test(
        self,
        study: &Study,
        kind: Kind,
        target: &Measure,
        name: &'static str,
        p: f64,
        tried: usize,
    ) -> Option<Test> {
        match self {
            Self::Strict(dimensions) => {
                Test::pass(study, kind, Some(target), name, p, tried.saturating_mul(dimensions))
            }
            Self::Further(dimensions) => {
                let comparisons = tried.saturating_mul(dimensions) * (1 + study.focus.earlier_searches);
                (p * comparisons as f64 <= FALSE_AMONG_FURTHER).then_some(Test { name, p, comparisons })
            }
        }
    }
}

impl Study {
    /// A kind's part of the budget. One that this table has no column for needs none.
    fn share_of_kind(&self, kind: Kind) -> f64 {
        let splits = || self.dimensions.iter().filter(|by| by.interest > 0.0);
        let is_possible = |other: Kind| match other {
            _ if other == kind => true,
            Kind::Gap => splits().any(|by| by.order != Order::Numeric),
            Kind::Relation | Kind::Threshold => splits().any(|by| by.order != Order::None),
            Kind::Season if self.dimensions.iter().any(|by| self.is_season(by)) => true,
            _ => !is_temporal(other) || !self.times.is_empty(),
        };
        let share = |of: &dyn Fn(Kind) -> bool| SHARES.iter().filter(|it| of(it.0)).map(|it| it.1).sum::<f64>();
        share(&|other| other == kind) / share(&is_possible)
    }

    /// A target's part of that, by the square of its importance. None stands for the number of rows, which only time can explain.
    fn share_of_target(&self, kind: Kind, target: Option<&Measure>) -> f64 {
        let rows = if is_temporal(kind) || target.is_none() { self.count_importance } else { 0.0 };
        let all: f64 = self.targets().iter().map(|it| it.importance.powi(2)).sum();
        let share = target.map_or(rows, |it| it.importance.powi(2)) / (all + rows).max(1e-9);
        share / (1 + self.focus.earlier_searches) as f64
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let p = (self.p * self.comparisons.max(1) as f64).min(1.0);
        let p = if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
        match self.comparisons {
            0 | 1 => write!(f, "{}, {p}", self.name),
            many => write!(f, "{}, {p} after allowing for {} comparisons", self.name, numbers::grouped(many as f64, 0)),
        }
    }
}
