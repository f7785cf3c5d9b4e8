//! A lead: something that the search found and tested, and that no query has proved yet.

use std::fmt;
use std::sync::Arc;

use vouch_evidence::{FindingDraft, Kind, Querier, QueryFailed, numbers};

use crate::study::{Measure, Study, Variable, VariableId};

/// The chance that a table of unrelated columns gives any false finding. It is kept under 1 in 20.
const FALSE_ALARMS: f64 = 0.04;
/// The share of a main target's further drivers that may be false, in a table that is not noise.
const FALSE_AMONG_FURTHER: f64 = 0.05;

/// One kind of finding.
pub trait Pattern: fmt::Debug + Send + Sync {
    /// Every lead of this kind that passes its test.
    fn search(study: &Study) -> Vec<Lead>
    where
        Self: Sized;

    /// Computes the figures over all rows and writes the finding. Each query's purpose is the question that it answers.
    fn prove(&self, study: &Study, querier: &mut dyn Querier) -> Proved;
}

/// None when the figures over all rows do not bear the lead out.
pub type Proved = Result<Option<Writeup>, QueryFailed>;

/// A finding in words. Its kind and test come from its lead, and so do its columns and values where it leaves them empty.
#[derive(Clone, Debug, Default)]
pub struct Writeup {
    /// What was supposed before the queries ran, with no figure.
    pub hypothesis: String,
    pub draft: FindingDraft,
}

#[derive(Clone, Debug)]
pub struct Lead {
    pub kind: Kind,
    /// Importance times the square root of the effect. The ranking starts from this, and never from a p-value.
    pub score: f64,
    /// Like a correlation over all rows.
    pub effect: f64,
    /// What is measured. None for the number of rows.
    pub target: Option<VariableId>,
    /// What it varies with, the main one first.
    pub explainers: Vec<VariableId>,
    /// The categories that it singles out, as the data spells them.
    pub values: Vec<String>,
    /// None for a share of a total, which is a fact.
    pub test: Option<Test>,
    pub pattern: Arc<dyn Pattern>,
}

impl Lead {
    /// `effect` runs from 0 to 1 like a rank correlation over all rows, so it grows with the share of rows touched:
    /// 0.1 is modest, 0.3 strong and 0.6 overwhelming.
    pub fn new(kind: Kind, importance: f64, effect: f64, pattern: impl Pattern + 'static) -> Self {
        let effect = effect.abs().min(1.0);
        Self {
            kind,
            score: importance * effect.sqrt(),
            effect,
            target: None,
            explainers: Vec::new(),
            values: Vec::new(),
            test: None,
            pattern: Arc::new(pattern),
        }
    }

    pub fn of(mut self, target: &Variable) -> Self {
        self.target = Some(target.id);
        self
    }

    pub fn by(mut self, explainer: &Variable) -> Self {
        self.explainers.push(explainer.id);
        self
    }

    pub fn naming(mut self, values: impl IntoIterator<Item = String>) -> Self {
        self.values.extend(values);
        self
    }

    pub fn tested(mut self, test: Test) -> Self {
        self.test = Some(test);
        self
    }
}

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
        let bar = FALSE_ALARMS * share_of_false_alarms(kind) * study.share_of_attention(target);
        (p * comparisons.max(1) as f64 <= bar).then_some(Self { name, p, comparisons })
    }
}

/// The bar for one target's contrasts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bar {
    /// The target's part of the whole table's budget, shared by this many dimensions.
    Strict(usize),
    /// Once any contrast has cleared the strict bar, the table is known not to be noise. The drivers of a main target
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

/// These add up to one. Most goes where small tables have their findings.
fn share_of_false_alarms(kind: Kind) -> f64 {
    match kind {
        Kind::Gap => 0.34,
        Kind::Relation => 0.2,
        Kind::Trend => 0.1,
        Kind::Threshold => 0.08,
        Kind::Season => 0.06,
        Kind::Segment | Kind::Reversal | Kind::Shift | Kind::Spike => 0.04,
        Kind::Loss | Kind::Anomaly | Kind::Concentration => 0.02,
        Kind::DataQuality => 0.01,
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
